#include "harness/latency/activity.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/parse.h"
#include "envcheck/host/tasks.h"

#define MOST_TASKS 16U

struct task_time {
	uint64_t tid;
	uint64_t started; /* tells it from an earlier task with the same id */
	uint64_t run_ns;
	int64_t turns; /* unknown on a kernel without CONFIG_SCHED_INFO */
	int cpu;       /* where it last ran */
	char *name;
};

static double ticks_in_ns(uint64_t ticks)
{
	return (double)ticks * 1e9 / (double)sysconf(_SC_CLK_TCK);
}

static void add_thread(struct sysroot *root, int pid, int tid, void *times)
{
	SCOPED_FREE char *schedstat = tasks_read_file(root, pid, tid, "schedstat");
	uint64_t counts[3] = { 0 }; /* time on a CPU, time in its queue, and turns */
	const char *cursor = schedstat ? schedstat : "";
	struct task_stat stat;

	if (!tasks_read_stat(root, pid, tid, &stat))
		return;
	for (size_t i = 0; i < COUNT_OF(counts) && parse_digits(&cursor, &counts[i]); i++)
		cursor += *cursor == ' ';

	const uint64_t ticks = stat.field[TASK_USER_TICKS] + stat.field[TASK_SYSTEM_TICKS];

	/* Ticks miss the task that runs for microseconds. */
	const struct task_time task = {
		.tid = (uint64_t)tid,
		.started = stat.field[TASK_START_TICKS],
		.run_ns = counts[2] ? counts[0] : (uint64_t)ticks_in_ns(ticks),
		.turns = counts[2] ? (int64_t)counts[2] : UNKNOWN_COUNT,
		.cpu = (int)stat.field[TASK_CPU],
		.name = alloc_string(stat.name),
	};

	LIST_ADD(*(struct task_times *)times, task);
}

static int by_tid(const void *a, const void *b)
{
	const struct task_time *first = a, *second = b;

	return (first->tid > second->tid) - (first->tid < second->tid);
}

/* Of every thread that is visible, but the caller's. */
static struct task_times task_times_read(struct sysroot *root)
{
	struct task_times times = { 0 };

	tasks_visit(root, 0, add_thread, &times);
	LIST_SORT(times, by_tid);
	return times;
}

static void task_times_free(struct task_times *times)
{
	for (size_t i = 0; i < times->count; i++)
		free(times->items[i].name);
	free(times->items);
}

static void task_times_subtract(struct task_times *later, const struct task_times *earlier)
{
	for (size_t i = 0; earlier->count && i < later->count; i++) {
		struct task_time *task = &later->items[i];
		const struct task_time *before =
			bsearch(task, earlier->items, earlier->count, sizeof(*task), by_tid);

		if (!before || before->started != task->started)
			continue;
		task->run_ns -= MIN(before->run_ns, task->run_ns);
		if (task->turns != UNKNOWN_COUNT && before->turns != UNKNOWN_COUNT)
			task->turns -= MIN(before->turns, task->turns);
	}
}

static bool is_confined(struct sysroot *root, int tid, const struct cpuset *cpus)
{
	SCOPED_FREE char *list = tasks_read_status(root, tid, tid, "Cpus_allowed_list");
	struct cpuset allowed;

	return list && cpuset_parse_list(list, CPU_NONE, &allowed, NULL) == 0 &&
	       cpuset_is_subset(&allowed, cpus);
}

static int longest_first(const void *a, const void *b)
{
	const struct task_time *first = a, *second = b;

	return (first->run_ns < second->run_ns) - (first->run_ns > second->run_ns);
}

static void list_tasks(struct sysroot *root, const struct task_times *rise,
		       const struct cpuset *cpus, struct cpu_activity *seen)
{
	struct task_times ran = { 0 }; /* borrows the names */

	for (size_t i = 0; i < rise->count; i++)
		if (rise->items[i].run_ns && cpuset_has(cpus, rise->items[i].cpu))
			LIST_ADD(ran, rise->items[i]);
	LIST_SORT(ran, longest_first);
	for (size_t i = 0; i < MIN(ran.count, MOST_TASKS); i++) {
		const struct task_time *task = &ran.items[i];

		LIST_ADD(seen->tasks,
			 ((struct task_activity){ alloc_string(task->name), (int64_t)task->tid,
						  (double)task->run_ns, task->turns,
						  is_confined(root, (int)task->tid, cpus) }));
	}
	free(ran.items);
}

static struct interrupts read_softirqs(struct sysroot *root)
{
	struct interrupts softirqs = { 0 };
	SCOPED_FREE char *text = NULL;

	if (sysroot_read(root, &text, NULL, "/proc/softirqs") == 0)
		interrupts_parse(text, &softirqs, NULL);
	return softirqs;
}

/* The search of the tasks is slow, and stays outside the time in which interrupts are counted. */
void activity_begin(struct activity_span *span, struct sysroot *root, const struct cpuset *cpus)
{
	*span = (struct activity_span){ root, .tasks = task_times_read(root) };
	span->softirqs = read_softirqs(root);
	host_activity_begin(root, cpus, &span->host);
}

void activity_end(struct activity_span *span)
{
	SCOPED(interrupts_free) struct interrupts softirqs = span->softirqs;
	SCOPED(task_times_free) struct task_times tasks = span->tasks;

	host_activity_end(span->root, &span->host);
	span->softirqs = read_softirqs(span->root);
	span->tasks = task_times_read(span->root);
	interrupts_subtract(&span->softirqs, &softirqs);
	task_times_subtract(&span->tasks, &tasks);
}

void activity_free(struct activity_span *span)
{
	host_activity_free(&span->host);
	interrupts_free(&span->softirqs);
	task_times_free(&span->tasks);
}

DESCENDING(busiest_first, struct named_count, count)

/* Returns the total. */
static int64_t list_sources(const struct interrupts *rise, const struct cpuset *cpus,
			    struct named_counts *sources)
{
	int64_t total = 0;

	if (!rise->rows.count)
		return UNKNOWN_COUNT;
	for (const struct interrupt *row = rise->rows.items;
	     row < rise->rows.items + rise->rows.count; row++) {
		const int64_t count = (int64_t)interrupts_on(rise, row, cpus);
		const char *name =
			row->irq != INTERRUPT_NAMED && *row->name ? row->name : row->label;

		if (count)
			LIST_ADD(*sources, ((struct named_count){ alloc_string(name), count }));
		total += count;
	}
	LIST_SORT(*sources, busiest_first);
	return total;
}

static void list_idle_states(const struct activity_span *span, int cpu, struct named_counts *states)
{
	for (size_t i = 0; i < span->host.entered.count; i++) {
		const struct idle_usage *usage = &span->host.entered.items[i];
		char *name = NULL;

		if (usage->cpu == cpu && sysroot_read_line(span->root, &name, NULL,
							   SYS_CPU "/cpu%d/cpuidle/state%d/name",
							   cpu, usage->state) == 0)
			LIST_ADD(*states, ((struct named_count){ name, usage->entries }));
	}
}

struct cpu_activity *activity_on(const struct activity_span *span, const struct cpuset *cpus)
{
	struct cpu_activity *seen = schema_new(&cpu_activity_schema);
	const struct host_activity *host = &span->host;

	seen->cpus = cpuset_format_list(cpus);
	seen->elapsed = round(1e9 * host->seconds);
	if (host->times_rc == 0)
		seen->steal = ticks_in_ns(host_activity_time_on(host, cpus).steal);
	seen->smis = host->smis;
	seen->interrupts = list_sources(&host->interrupts, cpus, &seen->interrupt_sources);
	seen->softirqs = list_sources(&span->softirqs, cpus, &seen->softirq_sources);
	list_tasks(span->root, &span->tasks, cpus, seen);
	if (cpuset_count(cpus) == 1)
		list_idle_states(span, cpuset_first(cpus), &seen->idle_states);
	return seen;
}

double activity_idle_ns(const struct activity_span *span, int cpu, double test_ns)
{
	const struct cpuset cpus = cpuset_of(cpu);
	const struct cpu_time time = host_activity_time_on(&span->host, &cpus);

	return ticks_in_ns(time.total - MIN(time.busy + time.steal, time.total)) -
	       (1e9 * span->host.seconds - test_ns);
}
