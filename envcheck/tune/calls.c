/* The settings that a system call changes, and no file: a kernel thread's CPUs, and swap. */
#include <inttypes.h>
#include <sched.h>
#include <sys/swap.h>

#include "common/parse.h"
#include "envcheck/host/tasks.h"
#include "envcheck/tune/tune.h"

/* The name is "TID:START". A number alone could pass to another task before it is restored. */

static int tid_of(const char *name)
{
	uint64_t tid;

	return parse_digits(&name, &tid) && tid <= INT_MAX ? (int)tid : -1;
}

static char *name_thread(int tid)
{
	struct task_stat stat;

	return tasks_read_stat(sysroot_live(), tid, tid, &stat)
		       ? alloc_printf("%d:%" PRIu64, tid, stat.field[TASK_START_TICKS])
		       : NULL;
}

static char *read_thread(const char *name)
{
	const int tid = tid_of(name);
	SCOPED_FREE char *now = name_thread(tid);

	return text_equal(now, name)
		       ? tasks_read_status(sysroot_live(), tid, tid, "Cpus_allowed_list")
		       : NULL;
}

static int write_thread(const char *name, const char *value, struct error *err)
{
	struct cpuset cpus;
	const int rc = cpuset_parse_list(value, CPU_NONE, &cpus, err);

	if (rc == 0 &&
	    sched_setaffinity(tid_of(name), sizeof(cpus.words), (const cpu_set_t *)cpus.words) < 0)
		return error_errno(err, "cannot move thread %d", tid_of(name));
	return rc;
}

static void add_taskset(struct text *command, const char *name, const char *value)
{
	text_add(command, "taskset -pc %s %d", value, tid_of(name));
}

/* A user's task may be on a target on purpose, and its children would outlast a restore. */
static void plan_threads(struct tune_plan *plan)
{
	const struct subject *subject = plan->subject;
	SCOPED(task_list_free) struct task_list found = { 0 };
	struct error err;

	if (!sysroot_is_live(subject->root) ||
	    !tune_plan_read(
		    plan, tasks_find_movable(subject->root, &subject->targets, true, &found, &err),
		    &err))
		return;
	list_for_each(task, found.tasks) {
		SCOPED_FREE char *name = task->kernel_thread && !text_after(task->name, "irq/")
						 ? name_thread((int)task->tid)
						 : NULL;
		struct cpuset allowed;

		if (!name || cpuset_parse_list(task->cpus, CPU_NONE, &allowed, NULL) < 0)
			continue;

		SCOPED_FREE char *path = alloc_printf("%s%s", thread_call.prefix, name);

		tune_plan_move(plan, task->name, path, &allowed, TUNE_LIST);
	}
}

const struct setting_call thread_call = { "thread:", read_thread, write_thread, add_taskset };

const struct tune_knob thread_knob = {
	.name = "tasks",
	.effect = "kernel threads moved off the target CPUs",
	.plan = plan_threads,
	.needs_policy = true,
};

/* The name is a swap area as /proc/swaps has it, and the value its priority or SWAP_OFF. */

#define SWAP_OFF "off"
#define SWAP_NAME "%4095s"

struct swap_area {
	char name[4096];
	char used_kib[24];
	char priority[24];
};

/* `*line` is at the end of the line before. */
static bool next_area(const char **line, struct swap_area *area)
{
	*line = *line ? strchr(*line + 1, '\n') : NULL;
	return *line && sscanf(*line, SWAP_NAME " %*s %*s %23s %23s", area->name, area->used_kib,
			       area->priority) == 3;
}

static char *read_swap(const char *name)
{
	SCOPED_FREE char *table = NULL;
	struct swap_area area;

	sysroot_read(sysroot_live(), &table, NULL, "/proc/swaps");
	for (const char *line = table; next_area(&line, &area);)
		if (text_equal(area.name, name))
			return alloc_string(area.priority);
	return alloc_string(SWAP_OFF);
}

/* The kernel chooses the negative priorities itself. */
static int write_swap(const char *name, const char *value, struct error *err)
{
	SCOPED_FREE char *path = text_unescape_path(name);
	const int priority = (int)strtol(value, NULL, 10);

	if (text_equal(value, SWAP_OFF))
		return swapoff(path) < 0 ? error_errno(err, "cannot stop swapping to %s", path) : 0;
	if (swapon(path, priority < 0 ? 0 : SWAP_FLAG_PREFER | priority) < 0 && errno != EBUSY)
		return error_errno(err, "cannot swap to %s", path);
	return 0;
}

static void add_swapoff(struct text *command, const char *name, UNUSED const char *value)
{
	SCOPED_FREE char *path = text_unescape_path(name);

	text_add(command, "swapoff ");
	text_add_shell_word(command, path);
}

static bool wants_no_swap(const struct tune_plan *plan)
{
	return tune_plan_covers(plan, "memory") || !tune_plan_allows(plan, "swap", "1");
}

/* Taking pages back into a full memory would start the OOM killer, so half of it stays free. */
static void plan_swap(struct tune_plan *plan)
{
	struct sysroot *root = plan->subject->root;
	SCOPED_FREE char *table = NULL;
	SCOPED_FREE char *meminfo = NULL;
	struct swap_area area;

	if (!sysroot_is_live(root) || !TUNE_READ(plan, sysroot_read, &table, "/proc/swaps") ||
	    !TUNE_READ(plan, sysroot_read, &meminfo, "/proc/meminfo"))
		return;

	int64_t room_kib = meminfo_field_bytes(meminfo, "MemAvailable:") / (int64_t)KIB / 2;

	for (const char *line = table; next_area(&line, &area);) {
		SCOPED_FREE char *path = alloc_printf("%s%s", swap_call.prefix, area.name);

		room_kib -= strtoll(area.used_kib, NULL, 10);
		if (room_kib < 0)
			error_note("swap stays on in %s: its pages may not fit in memory",
				   area.name);
		else
			tune_plan_add(plan, area.name, path, SWAP_OFF);
	}
}

const struct setting_call swap_call = { "swap:", read_swap, write_swap, add_swapoff };

const struct tune_knob swap_knob = {
	.name = "swap",
	.effect = "turned off",
	.plan = plan_swap,
	.is_wanted = wants_no_swap,
	.needs_policy = true,
};
