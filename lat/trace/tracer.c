/* The instance, from mounting tracefs to removing it. */
#include "lat/trace/tracer.h"

#ifdef HAVE_LIBTRACEFS

#include <inttypes.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/vfs.h>
#include <tracefs.h>

#include "common/child.h"
#include "common/clock.h"
#include "common/random.h"
#include "common/text.h"
#include "common/units.h"

#define TRACER_PREFIX "ctxbench_"
#define INSTANCES TRACEFS "/instances"
#define MOST_BUFFER_BYTES (512 * MIB) /* on all watched CPUs together */
#define SWEEP_TRIES 100U
#define SWEEP_PAUSE_NS (50 * NS_PER_MS)

/* Left to itself, libtracefs would mount it for the whole host. */
static int mount_privately(struct error *err)
{
	if (unshare(CLONE_NEWNS) < 0 || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) < 0 ||
	    mount("tracefs", TRACEFS, "tracefs", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) < 0)
		return error_errno(err, "tracefs is not mounted, and mounting it%s",
				   errno == EPERM || errno == EACCES ? " needs root (CAP_SYS_ADMIN)"
								     : " privately failed");
	return 0;
}

int tracer_prepare(struct tracer *tracer, struct error *err)
{
	/* A process id would not do: tracefs is one for all PID namespaces. */
	uint64_t seed = clock_now_ns() ^ (uint64_t)getpid() << 40;
	struct statfs mounted;

	*tracer = (struct tracer){ .switch_fd = -1, .marker_fd = -1 };
	snprintf(tracer->name, sizeof(tracer->name), TRACER_PREFIX "%08" PRIx32,
		 (uint32_t)random_next(&seed));
	if (statfs(TRACEFS, &mounted) < 0)
		return error_errno(err, "tracing needs /sys, and a kernel with CONFIG_FTRACE: %s",
				   TRACEFS);

	const int rc = mounted.f_type == TRACEFS_MAGIC ? 0 : mount_privately(err);

	if (rc < 0)
		return rc;
	if (faccessat(AT_FDCWD, INSTANCES, R_OK | W_OK | X_OK, AT_EACCESS) < 0)
		return error_errno(err, "tracing needs root, or write access to %s", INSTANCES);
	tracefs_set_loglevel(TEP_LOG_NONE);
	return tracefs_set_tracing_dir(TRACEFS) < 0 ? error_errno(err, "%s", TRACEFS) : 0;
}

/* Keeps one run from sweeping away an instance that another has made and not yet opened. */
static int lock_instances(void)
{
	const int fd = open(INSTANCES, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	while (fd >= 0 && flock(fd, LOCK_EX) < 0 && errno == EINTR)
		continue;
	return fd;
}

static bool tracer_name_is_ours(const char *name)
{
	const char *digits = text_after(name, TRACER_PREFIX);

	return digits && strlen(digits) == 8 && strspn(digits, "0123456789abcdef") == 8;
}

static int tracer_set(const struct tracer *tracer, const char *file, const char *value,
		      struct error *err)
{
	if (tracefs_instance_file_write(tracer->instance, file, value) < 0)
		return error_errno(err, "writing '%s' to the tracer's %s", value, file);
	return 0;
}

/* Every task of the host that sleeps in schedule() holds one of the return probe's slots. */
#define RETURN_SLOTS 4096U /* the most that the kernel allows */

/* By the file: libtracefs 1.6 misspells a return probe that has a number of slots. */
static int tell_kprobes(char *command, struct error *err)
{
	const int rc = tracefs_instance_file_append(NULL, "kprobe_events", command) < 0
			       ? error_errno(err, "adding '%s' to kprobe_events", command)
			       : 0;

	free(command);
	return rc;
}

/* Kprobes are the whole host's, but record only into the instances that enable them. */
static int use_kprobes(const struct tracer *tracer, struct error *err)
{
	const char *group = tracer->name;

	if (!tracefs_file_exists(NULL, "kprobe_events"))
		return error_set(err, -ENOENT, "the kernel has no kprobe events");

	int rc = tell_kprobes(alloc_printf("p:%s/" KPROBE_ENTRY " schedule", group), err);

	if (rc == 0)
		rc = tell_kprobes(
			alloc_printf("r%u:%s/" KPROBE_RETURN " schedule", RETURN_SLOTS, group),
			err);
	if (rc == 0 && tracefs_event_enable(tracer->instance, group, NULL) < 0) {
		rc = error_errno(err, "enabling the kprobes");
		tracefs_event_disable(tracer->instance, group, NULL);
	}
	return rc;
}

/* Traces schedule(), and `also` unless NULL. The filter comes first: without one, every function of
 * the kernel would be traced. */
static int use_tracer(const struct tracer *tracer, const char *name, const char *also,
		      struct error *err)
{
	SCOPED_FREE char *offered =
		tracefs_instance_file_read(tracer->instance, "available_tracers", NULL);

	if (!text_has_word(offered, name, " \n"))
		return error_set(err, -ENOENT, "an instance cannot have the %s tracer", name);

	const int rc = tracer_set(tracer, "set_ftrace_filter", "schedule", err);

	/* The kernel takes one name from each write. */
	if (rc == 0 && also &&
	    tracefs_instance_file_append(tracer->instance, "set_ftrace_filter", also) < 0)
		return error_errno(err, "adding '%s' to the tracer's filter", also);
	return rc < 0 ? rc : tracer_set(tracer, "current_tracer", name, err);
}

static int use_method(const struct tracer *tracer, struct error *err)
{
	if (tracer->method == SCHEDULE_KPROBE)
		return use_kprobes(tracer, err);
	return tracer->method == SCHEDULE_GRAPH
		       ? use_tracer(tracer, "function_graph", NULL, err)
		       : use_tracer(tracer, "function", "finish_task_switch*", err);
}

/* Sets tracer->method to the first that works of those which the request allows. */
static void schedule_watch(struct tracer *tracer, const struct tracer_request *request)
{
	SCOPED(text_free) struct text failures = { 0 };
	struct error err;

	for (tracer->method = SCHEDULE_KPROBE; tracer->method < SCHEDULE_OFF; tracer->method++) {
		if (request->method != SCHEDULE_AUTO && request->method != tracer->method)
			continue;
		if (use_method(tracer, &err) == 0)
			break;
		text_add_item(&failures, "; ", "%s", err.message);
	}
	error_format(&tracer->method_failure, "%s",
		     failures.length ? failures.bytes : "it was turned off");
}

/* Removes the kprobes whose instance is gone. False if some of this tracer's remain. */
static bool schedule_sweep(const struct tracer *tracer)
{
	SCOPED_FREE char *probes = tracefs_instance_file_read(NULL, "kprobe_events", NULL);
	struct error ignored;
	bool clean = true;

	/* Each line is KIND:GROUP/EVENT and the place. */
	for (char *rest = probes, *line; (line = strsep(&rest, "\n"));) {
		strsep(&line, ":");

		const char *group = strsep(&line, "/");
		const char *event = strsep(&line, " ");

		if (event && tracer_name_is_ours(group) && !tracefs_instance_exists(group) &&
		    tell_kprobes(alloc_printf("-:%s/%s", group, event), &ignored) < 0)
			clean &= !text_equal(group, tracer->name);
	}
	return clean;
}

/* The kernel refuses to remove one with an open file, which is how a live run keeps its own. */
static int remove_if_ours(const char *name, UNUSED void *context)
{
	SCOPED_FREE char *path = alloc_printf(INSTANCES "/%s", name);

	if (tracer_name_is_ours(name))
		rmdir(path);
	return 0;
}

/* Removes every instance of any run of ours that no process holds open, and its kprobes. */
static int tracer_sweep(const struct tracer *tracer, struct error *err)
{
	UNUSED SCOPED_CLOSE const int lock = lock_instances();

	tracefs_instances_walk(remove_if_ours, NULL);

	const bool clean = schedule_sweep(tracer) && !tracefs_instance_exists(tracer->name);

	return clean ? 0
		     : error_set(err, -EBUSY,
				 "the trace instance %s is in use and stays; the next trace will "
				 "remove it",
				 tracer->name);
}

/* The members of a killed command hold the instance open until they have died too. */
static void sweep_after_kill(void *tracer)
{
	struct error ignored;

	for (unsigned i = 0; i < SWEEP_TRIES && tracer_sweep(tracer, &ignored) < 0; i++)
		clock_sleep_ns(SWEEP_PAUSE_NS);
}

static int create_instance(struct tracer *tracer, struct error *err)
{
	UNUSED SCOPED_CLOSE const int lock = lock_instances();

	tracer->instance = tracefs_instance_create(tracer->name);
	if (tracer->instance)
		tracer->switch_fd = tracefs_trace_on_get_fd(tracer->instance);
	if (tracer->switch_fd >= 0)
		tracer->marker_fd =
			tracefs_instance_file_open(tracer->instance, "trace_marker", O_WRONLY);
	if (tracer->marker_fd < 0)
		return error_errno(err, "making the trace instance %s%s", tracer->name,
				   errno == EPERM ? " (is the kernel locked down?)" : "");
	return 0;
}

/* The CPUs that are not watched keep the kernel's usual buffer. */
static int shape_buffers(struct tracer *tracer, const struct tracer_request *request,
			 struct error *err)
{
	const uint64_t bytes =
		MIN(request->buffer_bytes, MOST_BUFFER_BYTES / cpuset_count(&tracer->cpus));
	SCOPED_FREE char *mask =
		tracefs_instance_file_read(tracer->instance, "tracing_cpumask", NULL);
	int rc = mask ? cpuset_parse_mask(text_trim(mask), &tracer->all_cpus, err)
		      : error_errno(err, "reading the tracer's tracing_cpumask");

	if (rc == 0)
		rc = tracer_set(tracer, "trace_clock", "mono", err);
	if (rc == 0)
		rc = tracer_set(tracer, "options/overwrite", request->overwrites ? "1" : "0", err);
	cpuset_for_each(cpu, &tracer->cpus)
		if (rc == 0 && tracefs_instance_set_buffer_size(tracer->instance,
								(size_t)(bytes / KIB), cpu) < 0)
			rc = error_errno(err, "making a trace buffer of %s for CPU %d",
					 units_memory((double)bytes).text, cpu);
	return rc;
}

/*
 * Keeps those of `events` whose `field` is a watched CPU, and of which `also` is true. A filter
 * only saves room in the buffers, since decode.c drops the same events. So it may fail.
 */
static void filter_events(const struct tracer *tracer, const char *events, const char *field,
			  const char *also)
{
	SCOPED_FREE char *file = alloc_printf("events/%s/filter", events);
	SCOPED(text_free) struct text ranges = { 0 };

	cpuset_for_each(cpu, &tracer->cpus) {
		if (!cpu || !cpuset_has(&tracer->cpus, cpu - 1))
			text_add_item(&ranges, "||", "(%s>=%d", field, cpu);
		if (cpuset_next(&tracer->cpus, cpu) != cpu + 1)
			text_add(&ranges, "&&%s<=%d)", field, cpu);
	}

	SCOPED_FREE char *filter =
		also ? alloc_printf("(%s)&&(%s)", ranges.bytes, also) : text_take(&ranges);

	tracefs_instance_file_write(tracer->instance, file, filter);
}

static int enable_events(struct tracer *tracer, bool sees_wake_ups, struct error *err)
{
	const bool names_ipis = tracefs_dir_exists(tracer->instance, "events/csd"); /* Linux 6.5 */
	SCOPED_FREE char *not_members = alloc_printf("prev_comm!=\"%.15s\"||next_comm!=\"%.15s\"",
						     tracer->name, tracer->name);
	const struct {
		const char *system;
		const char
			*name; /* a basic regular expression: "_e[nx]" is for entries and exits */
		const char
			*cpu_field; /* NULL for an event of every CPU; "CPU" is where it happens */
		const char *also;
		bool is_required, is_left_out;
	} wanted[] = {
		{ "sched", "sched_switch", "CPU", tracer->hides_members ? not_members : NULL,
		  true },
		{ "sched", "sched_waking", "CPU", NULL, true, !sees_wake_ups },
		{ "irq", ".*_e[nx].*", "CPU", .is_required = true },
		{ "irq_vectors", ".*_e[nx].*", "CPU" }, /* x86 */
		{ "nmi", "nmi_handler", "CPU" },
		{ "timer", ".*timer_expire_entry", "CPU" },
		{ "workqueue", "workqueue_queue_work" },
		{ "workqueue", "workqueue_execute_.*" },
		{ "csd", "csd_function_entry", "CPU" },
		{ "csd", "csd_queue_cpu", "cpu" },
		{ "ipi", "ipi_send_cpu", "cpu", "callback==0" },
		{ "tlb", "tlb_flush", "CPU", "reason==1", .is_left_out = names_ipis },
	};

	tracer->names_ipis = names_ipis;
	for (size_t i = 0; i < COUNT_OF(wanted); i++) {
		const char *system = wanted[i].system, *name = wanted[i].name;
		SCOPED_FREE char *events = strchr(name, '*') ? alloc_string(system)
							     : alloc_printf("%s/%s", system, name);

		if (wanted[i].is_left_out)
			continue;
		if (wanted[i].cpu_field)
			filter_events(tracer, events, wanted[i].cpu_field, wanted[i].also);
		if (tracefs_event_enable(tracer->instance, system, name) < 0 &&
		    wanted[i].is_required)
			return error_errno(err, "enabling the trace event %s:%s", system, name);
	}
	return 0;
}

/* This also reads the kernel's symbols, which takes too long to do while a test runs. */
static int load_formats(struct tracer *tracer, struct error *err)
{
	const char *const systems[] = { "sched", "irq",	      "irq_vectors", "nmi",
					"timer", "workqueue", "csd",	     "ipi",
					"tlb",	 "ftrace",    tracer->name,  NULL };

	tracer->formats = tracefs_local_events_system(TRACEFS, systems);
	if (!tracer->formats)
		return error_errno(err, "reading the formats of the trace events");
	tep_find_function(tracer->formats, 0); /* the first search sorts them */
	return 0;
}

/* The file's first line is "monotonic SECONDS NANOSECONDS". Older kernels have none. */
static int64_t time_namespace_offset_ns(void)
{
	FILE *file = fopen("/proc/self/timens_offsets", "re");
	char line[80], *rest = file && fgets(line, sizeof(line), file) ? strchr(line, ' ') : NULL;
	const int64_t seconds = rest ? strtoll(rest, &rest, 10) : 0;

	if (file)
		fclose(file);
	return seconds * (int64_t)NS_PER_S + (rest ? strtoll(rest, NULL, 10) : 0);
}

int tracer_open(struct tracer *tracer, const struct tracer_request *request, struct error *err)
{
	int rc = guardian_start("trace-guardian", sweep_after_kill, tracer, &tracer->guardian, err);

	tracer->cpus = request->cpus;
	tracer->clock_ahead_ns = time_namespace_offset_ns();
	tracer->hides_members = request->hides_members;
	if (rc == 0)
		rc = tracer_sweep(tracer, err);
	if (rc == 0)
		rc = create_instance(tracer, err);
	if (rc == 0)
		rc = tracer_record(tracer, false, err);
	if (rc == 0)
		rc = shape_buffers(tracer, request, err);
	if (rc == 0)
		rc = enable_events(tracer, request->sees_wake_ups, err);
	if (rc < 0)
		return rc;
	schedule_watch(tracer, request);
	if (tracer->method == SCHEDULE_KPROBE)
		filter_events(tracer, tracer->name, "CPU", NULL);
	return load_formats(tracer, err);
}

int tracer_record(const struct tracer *tracer, bool on, struct error *err)
{
	if (on && tracefs_instance_file_clear(tracer->instance, "trace") < 0)
		return error_errno(err, "emptying the trace buffer");
	if ((on ? tracefs_trace_on_fd : tracefs_trace_off_fd)(tracer->switch_fd) < 0)
		return error_errno(err, "turning the tracer %s", on ? "on" : "off");
	return 0;
}

int tracer_mark_member(void *context, unsigned task, UNUSED const struct working_set *set,
		       struct error *err)
{
	const struct tracer *tracer = context;
	char mark[32];
	const int length = snprintf(mark, sizeof(mark), MEMBER_MARK "%u", task);

	if (tracer->hides_members)
		prctl(PR_SET_NAME, tracer->name);
	if (write(tracer->marker_fd, mark, (size_t)length) < 0)
		return error_errno(err, "marking member %u in the trace", task);
	return 0;
}

int tracer_close(struct tracer *tracer, struct error *err)
{
	close_if_open(&tracer->switch_fd);
	close_if_open(&tracer->marker_fd);
	tracefs_instance_free(tracer->instance);
	tracer->instance = NULL;
	tracer->switch_fd = tracer->marker_fd = -1;
	tep_free(tracer->formats);
	tracer->formats = NULL;
	free(tracer->early.items);
	tracer->early = (struct trace_events){ 0 };

	const int rc = tracer_sweep(tracer, err);

	if (tracer->guardian > 0)
		guardian_dismiss(tracer->guardian);
	tracer->guardian = 0;
	return rc;
}

#endif
