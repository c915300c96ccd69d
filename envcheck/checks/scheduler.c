#include "envcheck/check/check.h"
#include "envcheck/host/facts.h"
#include "envcheck/host/tasks.h"

#define TRACING "/sys/kernel/tracing"

static void judge_sched_ext(const struct subject *subject, struct verdict *verdict)
{
	const char *name = verdict_fact(verdict, subject, "sched_ext");

	if (!name || text_equal(name, FACT_NONE))
		return;
	verdict_add(verdict, CHECK_WARN, "the BPF scheduler '%.40s' runs the ordinary tasks", name);
	verdict_remedy(verdict, "stop the program that loaded it, such as scx_loader");
}

/* A tracer's hooks stay in the kernel even while tracing_on is 0. */
static void judge_tracing(const struct subject *subject, struct verdict *verdict)
{
	struct error err;
	char *tracer;
	char *events;

	if (kernel_lacks(subject->root, TRACING))
		return;

	const int rc = sysroot_read_line(subject->root, &tracer, &err, TRACING "/current_tracer");

	if (rc == -ENOENT || rc == -EACCES || rc == -EPERM) {
		verdict_unshown(verdict, "tracing shows only in a mounted " TRACING ", to root");
		return;
	}
	if (verdict_required(verdict, rc, &err) &&
	    !text_equal(verdict_keep(verdict, tracer), "nop")) {
		verdict_add(verdict, CHECK_WARN, "the %.40s tracer is on", tracer);
		remedy_set(verdict, TRACING "/current_tracer", "nop", NULL);
	}
	if (verdict_optional(
		    verdict,
		    sysroot_read_line(subject->root, &events, &err, TRACING "/events/enable"),
		    &err) &&
	    !text_equal(verdict_keep(verdict, events), "0")) {
		verdict_add(verdict, CHECK_WARN, "trace events are on");
		verdict_remedy(verdict, "echo 0 > " TRACING "/events/enable");
	}
}

/* Only root could ask the kernel for its rules. Without auditd or audit=1, it has none. */
static void judge_audit(const struct subject *subject, struct verdict *verdict)
{
	struct error err;
	bool running = false;

	if (!verdict_needs_cmdline(verdict, subject))
		return;

	const bool is_off = cmdline_is_off(&subject->boot.cmdline, "audit");
	const bool is_on = !is_off && cmdline_value(&subject->boot.cmdline, "audit");

	if (is_off ||
	    !verdict_required(verdict, tasks_find_daemon(subject->root, "auditd", &running, &err),
			      &err))
		return;
	if (is_on || running) {
		verdict_add(verdict, CHECK_WARN, "auditing is on");
		remedy_boot_with(verdict, "audit=0", "if your security rules allow it");
	} else if (!tasks_all_visible(subject->root)) {
		verdict_unshown(verdict, "the host's processes, and so auditd, are not visible");
	}
}

static void judge_delay_accounting(const struct subject *subject, struct verdict *verdict)
{
	if (!kernel_is_before(&subject->boot.kernel, 5, 14)) {
		verdict_want_off(verdict, subject, "delayacct", "delay accounting", NULL);
	} else if (text_equal(verdict_fact(verdict, subject, "delayacct"), "1")) {
		verdict_add(verdict, CHECK_WARN, "delay accounting is on");
		remedy_boot_with(verdict, "nodelayacct", "iotop then shows no delays");
	}
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	judge_sched_ext(subject, verdict);
	judge_tracing(subject, verdict);
	verdict_want_off(verdict, subject, "schedstats", "schedstats", NULL);
	judge_delay_accounting(subject, verdict);
	judge_audit(subject, verdict);
	if (verdict_is_clean(verdict))
		verdict_add(verdict, CHECK_PASS,
			    "no BPF scheduler, tracing, statistics or auditing");
}

const struct check scheduler_check = {
	.id = "scheduler",
	.summary = "no BPF scheduler, tracing, statistics or auditing is on",
	.why = "each adds work to every switch or system call",
	.advisory = true,
	.judge = judge,
};
