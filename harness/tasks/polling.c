#include "harness/tasks/tasks.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>

#include "common/clock.h"
#include "envcheck/host/tasks.h"

double ticks_in_ns(uint64_t ticks)
{
	return (double)ticks * 1e9 / (double)sysconf(_SC_CLK_TCK);
}

static double status_number(const char *status, const char *key)
{
	SCOPED_FREE char *value = text_field(status, key);

	return value ? strtod(value, NULL) : NAN;
}

static bool ignores_children(const char *status)
{
	SCOPED_FREE char *mask = text_field(status, "SigIgn");

	return mask && strtoull(mask, NULL, 16) >> (SIGCHLD - 1) & 1;
}

/* False if it has gone. `stat` is read last, and so proves that the others were there to read. */
static bool read_task(struct sysroot *root, struct task *task, double *start_ticks)
{
	const int pid = (int)task->pid, tid = (int)task->tid;
	SCOPED_FREE char *status = tasks_read_file(root, pid, tid, "status");
	SCOPED_FREE char *schedstat = tasks_read_file(root, pid, tid, "schedstat");
	struct task_stat stat;

	if (!status || !tasks_read_stat(root, pid, tid, &stat))
		return false;

	/* Ticks miss the task that runs for microseconds, but not every kernel has more. */
	const double run_ns = strtod(schedstat ?: "", NULL);
	const uint64_t ticks = stat.field[TASK_USER_TICKS] + stat.field[TASK_SYSTEM_TICKS];

	task->name = alloc_string(stat.name);
	task->cpu = (int)stat.field[TASK_CPU];
	task->is_running = stat.state != 'Z' && stat.state != 'X';
	task->discards_children = ignores_children(status);
	task->children_faults = (double)stat.field[TASK_CHILDREN_MINOR_FAULTS];
	task->latest = (struct task_counts){
		status_number(status, "voluntary_ctxt_switches"),
		status_number(status, "nonvoluntary_ctxt_switches"),
		(double)(stat.field[TASK_MINOR_FAULTS] + stat.field[TASK_MAJOR_FAULTS]),
		run_ns > 0 ? run_ns : ticks_in_ns(ticks),
	};
	*start_ticks = (double)stat.field[TASK_START_TICKS];
	return true;
}

/* Takes the name. A thread that started during the sample has done all its work in it. */
static void record(struct polling *polling, struct task now, double start_ticks)
{
	SCOPED_FREE char *key = alloc_printf("%" PRIu64 " %.0f", now.tid, start_ticks);
	const size_t index = *map_add(&polling->indexes, key, polling->seen.count);

	if (index == polling->seen.count) {
		if (polling->looks == 1 || start_ticks < polling->first_look_ticks)
			now.first = now.latest;
		LIST_ADD(polling->seen, now);
		return;
	}

	struct task *task = &polling->seen.items[index];

	polling->lost_some |= now.children_faults > task->children_faults;
	now.first = task->first;
	now.has_siblings |= task->has_siblings;
	free(task->name);
	*task = now;
}

static int look_at_process(struct polling *polling, struct sysroot *root, uint64_t pid,
			   struct error *err)
{
	SCOPED(list_free_numbers) struct number_list tids = { 0 };
	const uint64_t before_ns = clock_process_ns((pid_t)pid);
	double threads_ns = 0;
	int rc = 0;

	sysroot_list_numbered(root, "", &tids, NULL, "/proc/%" PRIu64 "/task", pid);
	for (size_t i = 0; i < tids.count; i++) {
		struct task now = { pid, tids.items[i], .look = polling->looks,
				    .has_siblings = tids.count > 1 };
		double start_ticks;

		if (!read_task(root, &now, &start_ticks))
			continue;
		if (isnan(now.latest.voluntary + now.latest.involuntary))
			rc = error_set(err, -ENODATA,
				       "/proc counts no switches for a process here; give --rate");
		polling->discards_children |= now.discards_children;
		polling->running += now.is_running;
		threads_ns += now.latest.cpu_ns;
		record(polling, now, start_ticks);
	}

	/* The threads run on meanwhile, so this is high at the first look, and later low. */
	const uint64_t whole_ns = polling->looks == 1 ? clock_process_ns((pid_t)pid) : before_ns;

	polling->ended_ns += fmax((double)whole_ns - threads_ns, 0);
	return rc;
}

static double ticks_since_boot(void)
{
	return floor((double)clock_read_ns(CLOCK_BOOTTIME) / NS_PER_S *
		     (double)sysconf(_SC_CLK_TCK));
}

int polling_look(struct polling *polling, struct sysroot *root, const struct number_list *pids,
		 struct error *err)
{
	SCOPED(list_free_numbers) struct number_list all = { 0 };
	int rc = 0;

	if (polling->looks++ == 0)
		polling->first_look_ticks = ticks_since_boot();
	polling->running = 0;
	polling->ended_ns = 0;
	if (!pids)
		sysroot_list_numbered(root, "", &all, NULL, "/proc");
	list_for_each(pid, pids ? *pids : all)
		if (*pid != (uint64_t)getpid())
			rc = look_at_process(polling, root, *pid, err) ?: rc;
	if (polling->looks == 1)
		polling->first_ended_ns = polling->ended_ns;
	polling->lost_some |= polling->ended_ns > polling->first_ended_ns;
	for (size_t i = 0; i < polling->seen.count && !polling->lost_some; i++)
		polling->lost_some = polling->seen.items[i].is_running &&
				     polling->seen.items[i].look < polling->looks;
	return rc;
}

struct task_counts task_counts(const struct task *task)
{
	return (struct task_counts){ task->latest.voluntary - task->first.voluntary,
				     task->latest.involuntary - task->first.involuntary,
				     task->latest.faults - task->first.faults,
				     task->latest.cpu_ns - task->first.cpu_ns };
}

struct task_counts polling_total(const struct polling *polling)
{
	struct task_counts total = { 0 };

	for (size_t i = 0; i < polling->seen.count; i++) {
		const struct task_counts counts = task_counts(&polling->seen.items[i]);

		total.voluntary += counts.voluntary;
		total.involuntary += counts.involuntary;
		total.faults += counts.faults;
		total.cpu_ns += counts.cpu_ns;
	}
	return total;
}

void polling_free(struct polling *polling)
{
	for (size_t i = 0; i < polling->seen.count; i++)
		free(polling->seen.items[i].name);
	free(polling->seen.items);
	map_free(&polling->indexes);
	*polling = (struct polling){ 0 };
}
