/* What other work is on the host's CPUs. */
#include <stdlib.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/host/sched_policy.h"
#include "envcheck/host/activity.h"
#include "envcheck/host/tasks.h"
#include "harness/invocation/machine.h"

/* Five of /proc/stat's ticks. One of them can be our own, or rounding. */
#define PAUSE_NS (50 * NS_PER_MS)
#define BUSY_TICKS 2U
#define BUSY_ONE_IN 5U /* of the ticks, which a capture has more of */

bool cpu_use_find_busy(struct sysroot *root, struct cpuset *busy, struct cpuset *never_idle)
{
	const bool is_live = sysroot_is_live(root);
	struct cpu_times before, after;
	bool counted = false;

	proc_stat_read(root, is_live ? NULL : "before", &before, NULL);
	if (is_live)
		clock_sleep_ns(PAUSE_NS);
	proc_stat_read(root, is_live ? NULL : "after", &after, NULL);
	*busy = *never_idle = (struct cpuset){ 0 };
	for (size_t cpu = 0; cpu < MIN(before.count, after.count); cpu++) {
		const uint64_t ticks = after.items[cpu].total - before.items[cpu].total;

		counted |= ticks > 0;
		if (after.items[cpu].busy >=
		    before.items[cpu].busy + MAX(BUSY_TICKS, ticks / BUSY_ONE_IN))
			cpuset_add(busy, (int)cpu);
		if (ticks >= BUSY_TICKS && after.items[cpu].busy >= before.items[cpu].busy + ticks)
			cpuset_add(never_idle, (int)cpu);
	}
	free(before.items);
	free(after.items);
	return counted;
}

char *cpu_use_name_running(struct sysroot *root, int cpu)
{
	SCOPED(task_list_free) struct task_list found;
	SCOPED_FREE char *wanted = alloc_printf("%d", cpu);

	tasks_find_runnable(root, NULL, false, &found, NULL);
	list_for_each(task, found.tasks)
		if (text_equal(task->cpus, wanted))
			return alloc_printf("%s (pid %d)", task->name, (int)task->tid);
	return NULL;
}

/*
 * Whether it only waits for this command: process 1; a shell or sudo that started it; or the rest
 * of its pipeline, which has the CPUs of such a shell.
 */
static bool waits_for_us(struct sysroot *root, const struct check_task *task)
{
	struct task_stat its, ours;

	if (!sysroot_is_live(root) || !tasks_read_stat(root, (int)task->pid, (int)task->tid, &its))
		return false;
	for (int pid = getpid(); pid && tasks_read_stat(root, pid, pid, &ours);) {
		const int parent = (int)ours.field[TASK_PARENT];
		SCOPED_FREE char *cpus =
			tasks_read_status(root, parent, parent, "Cpus_allowed_list");

		if (task->pid == parent || (its.field[TASK_PARENT] == ours.field[TASK_PARENT] &&
					    its.field[TASK_GROUP] == ours.field[TASK_GROUP] &&
					    text_equal(task->cpus, cpus)))
			return true;
		pid = parent;
	}
	return task->pid == 1;
}

/* A task that can run only on reserved CPUs was put there to work, even if it sleeps just now. */
static void find_bound(struct machine *machine)
{
	const struct topology *topology = &machine->topology;
	SCOPED(task_list_free) struct task_list found;

	tasks_find_movable(machine->root, &topology->reserved, true, &found, NULL);
	list_for_each(task, found.tasks) {
		struct cpuset cpus = cpuset_of_list(task->cpus);

		cpus = cpuset_and(&cpus, &topology->online);
		if (task->kernel_thread || !cpuset_is_subset(&cpus, &topology->reserved) ||
		    cpuset_is_subset(&cpus, &machine->taken) || waits_for_us(machine->root, task))
			continue;
		machine->taken = cpuset_or(&machine->taken, &cpus);
		LIST_ADD(machine->bound_tasks,
			 ((struct bound_task){
				 cpus, alloc_printf("%s (pid %d)", task->name, (int)task->pid) }));
	}
}

static void rate_cpus(struct topology *topology, const struct cpuset *cpus, enum cpu_use use,
		      enum cpu_use of_siblings)
{
	const struct cpuset siblings = topology_siblings(topology, cpus);

	cpuset_for_each(cpu, &siblings)
		topology->cpus[cpu].use = of_siblings;
	cpuset_for_each(cpu, cpus)
		topology->cpus[cpu].use = use;
}

void cpu_use_read(struct machine *machine)
{
	struct topology *topology = &machine->topology;
	const bool may_take = cpuset_intersects(&machine->candidates, &topology->reserved);
	struct cpuset busy, never_idle;

	if (!may_take && cpuset_count(&machine->candidates) < 2)
		return;
	cpu_use_find_busy(machine->root, &busy, &never_idle);
	busy = cpuset_and(&busy, &topology->online);
	if (may_take)
		find_bound(machine);

	const struct cpuset busy_reserved = cpuset_and(&busy, &topology->reserved);

	machine->taken = cpuset_or(&machine->taken, &busy_reserved);
	rate_cpus(topology, &busy, CPU_BUSY, CPU_SIBLING_BUSY);
	rate_cpus(topology, &machine->taken, CPU_TAKEN, CPU_SIBLING_TAKEN);
}

int cpu_use_check(const struct machine *machine, const struct cpuset *cpus, struct error *err)
{
	const struct cpuset taken = cpuset_and(cpus, &machine->taken);
	const int cpu = cpuset_first(&taken);

	if (cpu == CPU_NONE)
		return 0;

	SCOPED_FREE char *running = cpu_use_name_running(machine->root, cpu);
	const char *name = running;

	list_for_each(task, machine->bound_tasks)
		if (!name && cpuset_has(&task->cpus, cpu))
			name = task->name;
	return error_set(
		err, -EBUSY,
		"CPU %d is reserved, and %s is using it; choose another CPU with --cpus, or "
		"add --force to measure it anyway",
		cpu, name ? name : "another task");
}

/* Changes whenever the task has run. The caller frees it. */
static char *schedstat_of(struct sysroot *root, const struct check_task *task)
{
	return tasks_read_file(root, (int)task->pid, (int)task->tid, "schedstat");
}

int cpu_use_check_bound(const struct machine *machine, const struct cpuset *cpus, struct error *err)
{
	SCOPED(task_list_free) struct task_list found;
	SCOPED(list_free_words) struct word_list before = { 0 };
	LIST_OF(const struct check_task *) bound = { 0 };
	int rc = 0;

	tasks_find_movable(machine->root, cpus, true, &found, NULL);
	list_for_each(task, found.tasks) {
		const struct cpuset allowed = cpuset_of_list(task->cpus);

		if (task->kernel_thread || !cpuset_is_subset(&allowed, cpus) ||
		    cpuset_is_subset(&machine->topology.permitted, &allowed) ||
		    waits_for_us(machine->root, task))
			continue;
		LIST_ADD(bound, task);
		LIST_ADD(before, schedstat_of(machine->root, task));
	}
	if (bound.count)
		clock_sleep_ns(PAUSE_NS);
	for (size_t i = 0; rc == 0 && i < bound.count; i++) {
		const struct check_task *task = bound.items[i];
		SCOPED_FREE char *after = schedstat_of(machine->root, task);

		/* A real-time task was put there to work, however long it sleeps. */
		if (sched_is_realtime((pid_t)task->tid) ||
		    (after && !text_equal(after, before.items[i])))
			rc = error_set(
				err, -EBUSY,
				"%s (pid %d) is bound to CPU %s, and is running; choose another "
				"CPU with --cpus, or add --force to measure it anyway",
				task->name, (int)task->pid, task->cpus);
	}
	free(bound.items);
	return rc;
}
