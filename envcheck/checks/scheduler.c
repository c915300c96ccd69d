#include "envcheck/check/check.h"

#define TRACING "/sys/kernel/tracing"
#define PROFILER TRACING "/function_profile_enabled"

static void judge_sched_ext(struct verdict *verdict)
{
	const char *name = verdict_fact(verdict, "sched_ext");

	if (!name || text_equal(name, FACT_NONE))
		return;
	verdict_add(verdict, CHECK_WARN, "the BPF scheduler '%.40s' runs the ordinary tasks", name);
	verdict_remedy(verdict, "stop the program that loaded it, such as scx_loader");
}

/* Such as rasdaemon enables. They cost nothing until something breaks. */
static bool has_only_error_events(struct sysroot *root, const char *folder)
{
	SCOPED_FREE char *events = NULL;
	bool is_error = sysroot_read(root, &events, NULL, "%s/set_event", folder) == 0 && *events;

	for (char *lines = events, *line; is_error && (line = strsep(&lines, "\r\n"));)
		is_error = TEXT_MATCHES(line, "", "ras:*", "mce:*", "cxl:*",
					"devlink:devlink_health_report*", "block:block_rq_error*",
					"net:net_dev_xmit_timeout*");
	return is_error;
}

/* A tracer's hooks stay in the kernel even while tracing_on is 0. `where` ends each finding. */
static void judge_buffer(struct sysroot *root, const char *folder, const char *where,
			 struct verdict *verdict)
{
	SCOPED_FREE char *tracer_path = alloc_printf("%s/current_tracer", folder);
	SCOPED_FREE char *events_path = alloc_printf("%s/events/enable", folder);
	SCOPED_FREE char *tracer = NULL;
	SCOPED_FREE char *events = NULL;

	if (READ_OPTIONAL(verdict, sysroot_read_line, &tracer, "%s", tracer_path) &&
	    !text_equal(tracer, "nop")) {
		verdict_add(verdict, CHECK_WARN, "the %.40s tracer is on%s", tracer, where);
		remedy_set(verdict, tracer_path, "nop", NULL);
	}
	if (READ_OPTIONAL(verdict, sysroot_read_line, &events, "%s", events_path) &&
	    !text_equal(events, "0") && !has_only_error_events(root, folder)) {
		verdict_add(verdict, CHECK_WARN, "trace events are on%s", where);
		verdict_remedy(verdict, "echo 0 > %s", verdict_quote(verdict, events_path));
	}
}

static void judge_tracing(const struct subject *subject, struct verdict *verdict)
{
	struct sysroot *root = subject->root;
	SCOPED(list_free_words) struct word_list instances = { 0 };
	SCOPED_FREE char *tracer = NULL;
	const char *top = TRACING;

	if (kernel_lacks(root, TRACING))
		return;
	/* These hook every function of the kernel, while the tracer shows as nop. */
	verdict_want_zero(verdict, "/proc/sys/kernel/stack_tracer_enabled",
			  "the stack tracer is on", NULL);
	if (sysroot_reads_as(root, "1", PROFILER)) /* which only root can read */
		verdict_want_zero(verdict, PROFILER, "the function profiler is on", NULL);

	int rc = sysroot_read_line(root, &tracer, NULL, "%s/current_tracer", top);

	/* On a running host, a look at the older place would mount tracefs there. */
	if (rc == -ENOENT && !sysroot_is_live(root))
		rc = sysroot_read_line(root, &tracer, NULL, "%s/current_tracer",
				       top = "/sys/kernel/debug/tracing");
	if (rc == -ENOENT || rc == -EACCES || rc == -EPERM) {
		verdict_unshown(verdict, "tracing shows only in a mounted " TRACING ", to root");
		return;
	}
	judge_buffer(root, top, "", verdict);
	sysroot_list(root, &instances, NULL, "%s/instances", top);
	list_for_each(name, instances)
		judge_buffer(root, verdict_text(verdict, "%s/instances/%s", top, *name),
			     verdict_text(verdict, " in the instance '%.60s'", *name), verdict);
}

/* These slow every lock, allocation or switch. Distributions build them into debug kernels only. */
static void judge_build(const struct subject *subject, struct verdict *verdict)
{
	static const char *const options[] = {
		"CONFIG_PROVE_LOCKING",
		"CONFIG_LOCKDEP",
		"CONFIG_DEBUG_LOCK_ALLOC",
		"CONFIG_LOCK_STAT",
		"CONFIG_KASAN",
		"CONFIG_KCSAN",
		"CONFIG_KMSAN",
		"CONFIG_KCOV",
		"CONFIG_DEBUG_KMEMLEAK",
		"CONFIG_DEBUG_OBJECTS",
		"CONFIG_DEBUG_PREEMPT",
		"CONFIG_DEBUG_ATOMIC_SLEEP",
		"CONFIG_DEBUG_SPINLOCK",
		"CONFIG_DEBUG_RT_MUTEXES",
		"CONFIG_SLUB_DEBUG_ON",
		"CONFIG_DEBUG_PAGEALLOC_ENABLE_DEFAULT",
	};
	const struct kernel *kernel = &subject->boot.kernel;
	SCOPED(text_free) struct text signs = { 0 };
	int rc = 0;

	for (size_t i = 0; rc >= 0 && i < COUNT_OF(options); i++) {
		rc = kernel_has_option(kernel, options[i]);
		if (rc > 0)
			text_add_item(&signs, ", ", "%s", options[i]);
	}
	if (rc < 0 && sysroot_has(subject->root, "/proc/lockdep_stats"))
		text_add(&signs, "CONFIG_LOCKDEP");
	else if (rc < 0 && kernel->release && strstr(kernel->release, "debug"))
		text_add(&signs, "%.80s", kernel->release);
	if (!signs.length)
		return;
	verdict_add(verdict, CHECK_WARN, "the kernel is built for debugging: %s", signs.bytes);
	verdict_remedy(verdict, "boot a kernel that is built without debug options");
}

static bool is_running(const struct subject *subject, const char *daemon, struct verdict *verdict)
{
	struct error err;
	bool running = false;

	verdict_required(verdict, tasks_find_daemon(subject->root, daemon, &running, &err), &err);
	return running;
}

/* Once auditing has been on, every new task has its hook, with or without rules. */
static void judge_audit(const struct subject *subject, struct verdict *verdict)
{
	const struct boot *boot = &subject->boot;

	if (!verdict_needs_cmdline(verdict) || cmdline_is_off(&boot->cmdline, "audit"))
		return;
	if (cmdline_value(&boot->cmdline, "audit") || is_running(subject, "auditd", verdict)) {
		verdict_add(verdict, CHECK_WARN, "auditing is on");
	} else if (is_running(subject, "systemd-journal", verdict) &&
		   kernel_has_option(&boot->kernel, "CONFIG_AUDITSYSCALL")) {
		verdict_add(verdict, CHECK_WARN, "auditing may be on: journald can turn it on");
	} else {
		if (!tasks_all_visible(subject->root))
			verdict_unshown(verdict,
					"the host's processes, and so auditd, are not visible");
		return;
	}
	remedy_boot_with(verdict, "audit=0", "if your security rules allow it");
}

static void judge_delay_accounting(const struct subject *subject, struct verdict *verdict)
{
	if (!kernel_is_before(&subject->boot.kernel, 5, 14)) {
		verdict_want_off(verdict, "delayacct", "delay accounting", NULL);
	} else if (text_equal(verdict_fact(verdict, "delayacct"), "1")) {
		verdict_add(verdict, CHECK_WARN, "delay accounting is on");
		remedy_boot_with(verdict, "nodelayacct", "iotop then shows no delays");
	}
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	judge_build(subject, verdict);
	judge_sched_ext(verdict);
	judge_tracing(subject, verdict);
	verdict_want_off(verdict, "schedstats", "schedstats", NULL);
	judge_delay_accounting(subject, verdict);
	judge_audit(subject, verdict);
	verdict_else_pass(verdict, "no BPF scheduler, tracing, statistics or auditing");
}

const struct check scheduler_check = {
	.id = "scheduler",
	.summary = "no debug build, sched_ext, tracing, statistics or auditing",
	.why = "each adds work to every switch or system call",
	.judge = judge,
};
