#include "harness/tasks/tasks.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <math.h>

#include "lat/methods/perf_counters.h"

#define TRACEFS "/sys/kernel/tracing"

/* Arguments of perf_event_open(): a thread on any CPU, or a cgroup's descriptor on one. */
struct target {
	int task_or_cgroup;
	int cpu;
};

struct targets {
	LIST_OF(struct target) list;
	bool is_cgroup;
};

static void close_event(struct service_event *event)
{
	for (size_t i = 0; i < event->fds.count; i++)
		close(event->fds.items[i]);
	free(event->fds.items);
	free(event->refusal);
	*event = (struct service_event){ 0 };
}

static char *explain(int cause)
{
	if (cause == EACCES)
		return alloc_string(
			"perf events are not permitted; run as root or with CAP_PERFMON");
	if (cause == EMFILE)
		return alloc_string(
			"perf events need four descriptors for each thread; raise 'ulimit -n'");
	return alloc_printf("perf events are not available: %s", strerror(cause));
}

/* A count of only some threads would look like a count of all, so it is all or none. */
static void open_event(struct service_event *event, uint32_t type, uint64_t config,
		       const struct targets *targets)
{
	struct perf_event_attr attr = {
		.type = type,
		.config = config,
		.inherit = !targets->is_cgroup,
	};

	list_for_each(target, targets->list) {
		const int fd = perf_open(&attr, target->task_or_cgroup, target->cpu,
					 targets->is_cgroup ? PERF_FLAG_PID_CGROUP : 0);

		if (fd >= 0) {
			LIST_ADD(event->fds, fd);
		} else if (fd != -ESRCH) {
			close_event(event);
			event->refusal = explain(-fd);
			return;
		}
	}
	if (!event->fds.count)
		event->refusal = explain(ESRCH);
}

static void open_syscalls(struct service_events *events, struct sysroot *root,
			  const struct targets *targets)
{
	struct service_event *event = &events->of[EVENT_SYSCALLS];
	int64_t id;

	if (events->of[EVENT_SWITCHES].refusal)
		event->refusal = alloc_string(events->of[EVENT_SWITCHES].refusal);
	else if (sysroot_read_number(root, &id, NULL, TRACEFS "/events/raw_syscalls/sys_enter/id") <
		 0)
		event->refusal =
			alloc_string("the tracepoint raw_syscalls:sys_enter cannot be read; run "
				     "as root, with tracefs mounted at " TRACEFS);
	else
		open_event(event, PERF_TYPE_TRACEPOINT, (uint64_t)id, targets);
}

/* Frees the targets. */
static void open_all(struct service_events *events, struct sysroot *root, struct targets *targets)
{
	/* Held while the events are opened, so that they leave us descriptors to read /proc with.
	 */
	int reserve[4];

	for (size_t i = 0; i < COUNT_OF(reserve); i++)
		reserve[i] = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	open_event(&events->of[EVENT_SWITCHES], PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES,
		   targets);
	open_event(&events->of[EVENT_CPU_NS], PERF_TYPE_SOFTWARE,
		   targets->is_cgroup ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_TASK_CLOCK,
		   targets);
	open_event(&events->of[EVENT_FAULTS], PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS,
		   targets);
	open_syscalls(events, root, targets);
	for (size_t i = 0; i < COUNT_OF(reserve); i++)
		close_if_open(&reserve[i]);
	free(targets->list.items);
}

void events_open_tasks(struct service_events *events, struct sysroot *root,
		       const struct polling *polling)
{
	struct targets targets = { 0 };

	list_for_each(task, polling->seen)
		if (task->is_running)
			LIST_ADD(targets.list, ((struct target){ (int)task->tid, -1 }));
	open_all(events, root, &targets);
}

bool events_open_cgroup(struct service_events *events, struct sysroot *root, const char *directory,
			const struct cpuset *cpus)
{
	SCOPED_CLOSE const int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct targets targets = { .is_cgroup = true };

	if (fd < 0)
		return false;
	cpuset_for_each(cpu, cpus)
		LIST_ADD(targets.list, ((struct target){ fd, cpu }));
	open_all(events, root, &targets);
	if (!events->of[EVENT_SWITCHES].refusal)
		return true;
	events_close(events);
	return false;
}

struct event_counts events_read(const struct service_events *events)
{
	struct event_counts counts;

	for (size_t kind = 0; kind < EVENT_KINDS; kind++) {
		const struct service_event *event = &events->of[kind];

		counts.of[kind] = event->refusal ? NAN : 0;
		for (size_t i = 0; i < event->fds.count; i++) {
			uint64_t count;

			counts.of[kind] +=
				read(event->fds.items[i], &count, sizeof(count)) == sizeof(count)
					? (double)count
					: NAN;
		}
	}
	return counts;
}

void events_close(struct service_events *events)
{
	for (size_t kind = 0; kind < EVENT_KINDS; kind++)
		close_event(&events->of[kind]);
}
