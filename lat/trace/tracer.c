/* The instance, from mounting tracefs to removing it. */
#include "lat/trace/tracer.h"

#ifdef HAVE_LIBTRACEFS

#include <inttypes.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/vfs.h>
#include <tracefs.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/random.h"
#include "common/text.h"
#include "common/units.h"

#define TRACER_PREFIX "ctxbench_"
#define INSTANCES TRACEFS "/instances"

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
	char *offered = tracefs_instance_file_read(tracer->instance, "available_tracers", NULL);
	bool found = false;

	for (char *rest = offered, *word; (word = strsep(&rest, " \n"));)
		found |= text_equal(word, name);
	free(offered);
	if (!found)
		return error_set(err, -ENOENT, "an instance cannot have the %s tracer", name);

	const int rc = tracer_set(tracer, "set_ftrace_filter", "schedule", err);

	/* The kernel takes one name from each write. */
	if (rc == 0 && also &&
	    tracefs_instance_file_append(tracer->instance, "set_ftrace_filter", also) < 0)
		return error_errno(err, "adding '%s' to the tracer's filter", also);
	return rc < 0 ? rc : tracer_set(tracer, "current_tracer", name, err);
}

static int use_graph(const struct tracer *tracer, struct error *err)
{
	return use_tracer(tracer, "function_graph", NULL, err);
}

static int use_functions(const struct tracer *tracer, struct error *err)
{
	return use_tracer(tracer, "function", "finish_task_switch*", err);
}

/* Sets tracer->method to the first that works of those which the request allows. */
static void schedule_watch(struct tracer *tracer, const struct tracer_request *request)
{
	static int (*const methods[])(const struct tracer *tracer, struct error *err) = {
		[SCHEDULE_KPROBE] = use_kprobes,
		[SCHEDULE_GRAPH] = use_graph,
		[SCHEDULE_FUNCTION] = use_functions,
	};
	struct text failures = { 0 };
	struct error err;

	for (tracer->method = SCHEDULE_KPROBE; tracer->method < SCHEDULE_OFF; tracer->method++) {
		if (request->method != SCHEDULE_AUTO && request->method != tracer->method)
			continue;
		if (methods[tracer->method](tracer, &err) == 0)
			break;
		text_add_item(&failures, "; ", "%s", err.message);
	}
	error_format(&tracer->method_failure, "%s",
		     failures.length ? failures.bytes : "it was turned off");
	text_free(&failures);
}

/* Removes the kprobes whose instance is gone. False if some of this tracer's remain. */
static bool schedule_sweep(const struct tracer *tracer)
{
	char *probes = tracefs_instance_file_read(NULL, "kprobe_events", NULL);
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
	free(probes);
	return clean;
}

/* The kernel refuses to remove one with an open file, which is how a live run keeps its own. */
static int remove_if_ours(const char *name, UNUSED void *context)
{
	char *path = alloc_printf(INSTANCES "/%s", name);

	if (tracer_name_is_ours(name))
		rmdir(path);
	free(path);
	return 0;
}

int tracer_sweep(const struct tracer *tracer, struct error *err)
{
	const int lock = lock_instances();

	tracefs_instances_walk(remove_if_ours, NULL);

	const bool clean = schedule_sweep(tracer) && !tracefs_instance_exists(tracer->name);

	if (lock >= 0)
		close(lock);
	return clean ? 0
		     : error_set(err, -EBUSY,
				 "the trace instance %s is in use and stays; the next 'ctxbench "
				 "trace' will remove it",
				 tracer->name);
}

static int create_instance(struct tracer *tracer, struct error *err)
{
	const int lock = lock_instances();
	int rc = 0;

	tracer->instance = tracefs_instance_create(tracer->name);
	if (tracer->instance)
		tracer->switch_fd = tracefs_trace_on_get_fd(tracer->instance);
	if (tracer->switch_fd >= 0)
		tracer->marker_fd =
			tracefs_instance_file_open(tracer->instance, "trace_marker", O_WRONLY);
	if (tracer->marker_fd < 0)
		rc = error_errno(err, "making the trace instance %s%s", tracer->name,
				 errno == EPERM ? " (is the kernel locked down?)" : "");
	if (lock >= 0)
		close(lock);
	return rc;
}

static int shape_buffers(const struct tracer *tracer, uint64_t bytes, struct error *err)
{
	char *mask = cpuset_format_mask(&tracer->cpus);
	int rc = tracer_set(tracer, "tracing_cpumask", mask, err);

	free(mask);
	if (rc == 0)
		rc = tracer_set(tracer, "trace_clock", "mono", err);
	if (rc == 0)
		rc = tracer_set(tracer, "options/overwrite", tracer->overwrites ? "1" : "0", err);
	cpuset_for_each(cpu, &tracer->cpus)
		if (rc == 0 && tracefs_instance_set_buffer_size(tracer->instance,
								(size_t)(bytes / KIB), cpu) < 0)
			rc = error_errno(err, "making a trace buffer of %s for CPU %d",
					 units_memory((double)bytes).text, cpu);
	return rc;
}

static int enable_events(const struct tracer *tracer, struct error *err)
{
	/* Names are regular expressions. Only x86 has the last two systems. */
	static const struct {
		const char *system, *name;
		bool required;
	} wanted[] = {
		{ "sched", "sched_switch", true },    { "sched", "sched_waking", true },
		{ "irq", "irq_handler_e.*", true },   { "irq", "softirq_e.*", true },
		{ "irq_vectors", ".*_entry", false }, { "irq_vectors", ".*_exit", false },
		{ "nmi", "nmi_handler", false },
	};

	for (size_t i = 0; i < COUNT_OF(wanted); i++)
		if (tracefs_event_enable(tracer->instance, wanted[i].system, wanted[i].name) < 0 &&
		    wanted[i].required)
			return error_errno(err, "enabling the trace event %s:%s", wanted[i].system,
					   wanted[i].name);
	return 0;
}

int tracer_open(struct tracer *tracer, const struct tracer_request *request, struct error *err)
{
	int rc = tracer_sweep(tracer, err);

	tracer->cpus = request->cpus;
	tracer->overwrites = request->overwrites;
	if (rc == 0)
		rc = create_instance(tracer, err);
	if (rc == 0)
		rc = tracer_record(tracer, false, err);
	if (rc == 0)
		rc = shape_buffers(tracer, request->buffer_bytes, err);
	if (rc == 0)
		rc = enable_events(tracer, err);
	if (rc == 0)
		schedule_watch(tracer, request);
	return rc;
}

int tracer_record(const struct tracer *tracer, bool on, struct error *err)
{
	if (on && tracefs_instance_file_clear(tracer->instance, "trace") < 0)
		return error_errno(err, "emptying the trace buffer");
	if ((on ? tracefs_trace_on_fd : tracefs_trace_off_fd)(tracer->switch_fd) < 0)
		return error_errno(err, "turning the tracer %s", on ? "on" : "off");
	return 0;
}

int tracer_mark_member(const struct tracer *tracer, unsigned task, struct error *err)
{
	char mark[32];
	const int length = snprintf(mark, sizeof(mark), MEMBER_MARK "%u", task);

	if (write(tracer->marker_fd, mark, (size_t)length) < 0)
		return error_errno(err, "marking member %u in the trace", task);
	return 0;
}

int tracer_close(struct tracer *tracer, struct error *err)
{
	if (tracer->switch_fd >= 0)
		close(tracer->switch_fd);
	if (tracer->marker_fd >= 0)
		close(tracer->marker_fd);
	tracefs_instance_free(tracer->instance);
	tracer->instance = NULL;
	tracer->switch_fd = tracer->marker_fd = -1;
	return tracer_sweep(tracer, err);
}

#endif
