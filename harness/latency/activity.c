#include "harness/latency/record.h"

#include "common/clock.h"
#include "envcheck/host/tasks.h"

#define MOST_TASKS 16U

static bool is_confined(struct sysroot *root, int tid, const struct cpuset *cpus)
{
	SCOPED_FREE char *list = tasks_read_status(root, tid, tid, "Cpus_allowed_list");
	const struct cpuset allowed = cpuset_of_list(list);

	return list && cpuset_is_subset(&allowed, cpus);
}

static int longest_first(const void *a, const void *b)
{
	return COMPARE(task_counts(b).cpu_ns, task_counts(a).cpu_ns);
}

static void list_tasks(const struct activity_span *span, const struct cpuset *cpus,
		       struct cpu_activity *seen)
{
	LIST_OF(struct task) ran = { 0 }; /* borrows the names */

	list_for_each(task, span->tasks.seen)
		if (task_counts(task).cpu_ns > 0 && cpuset_has(cpus, task->cpu))
			LIST_ADD(ran, *task);
	LIST_SORT(ran, longest_first);
	for (size_t i = 0; i < MIN(ran.count, MOST_TASKS); i++) {
		const struct task *task = &ran.items[i];
		const struct task_counts counts = task_counts(task);
		const double turns = counts.voluntary + counts.involuntary;

		LIST_ADD(seen->tasks,
			 ((struct task_activity){ alloc_string(task->name), (int64_t)task->tid,
						  counts.cpu_ns,
						  isnan(turns) ? UNKNOWN_COUNT : (int64_t)turns,
						  is_confined(span->root, (int)task->tid, cpus) }));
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
	*span = (struct activity_span){ root };
	polling_look(&span->tasks, root, NULL, NULL);
	span->softirqs = read_softirqs(root);
	host_activity_begin(root, cpus, &span->host);
}

void activity_end(struct activity_span *span)
{
	SCOPED(interrupts_free) struct interrupts softirqs = span->softirqs;

	host_activity_end(span->root, &span->host);
	span->softirqs = read_softirqs(span->root);
	polling_look(&span->tasks, span->root, NULL, NULL);
	interrupts_subtract(&span->softirqs, &softirqs);
}

void activity_free(struct activity_span *span)
{
	host_activity_free(&span->host);
	interrupts_free(&span->softirqs);
	polling_free(&span->tasks);
}

DESCENDING(busiest_first, struct named_count, count)

/* Returns the total. */
static int64_t list_sources(const struct interrupts *rise, const struct cpuset *cpus,
			    struct named_counts *sources)
{
	int64_t total = 0;

	if (!rise->rows.count)
		return UNKNOWN_COUNT;
	list_for_each(row, rise->rows) {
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
	list_tasks(span, cpus, seen);
	if (cpuset_count(cpus) == 1)
		list_idle_states(span, cpuset_first(cpus), &seen->idle_states);
	return seen;
}

double activity_idle_ns(const struct activity_span *span, int cpu, double test_ns)
{
	const struct cpu_time time = host_activity_time_of(&span->host, cpu);

	return ticks_in_ns(time.total - MIN(time.busy + time.steal, time.total)) -
	       (1e9 * span->host.seconds - test_ns);
}
