#include "envcheck/check/check.h"
#include "envcheck/host/activity.h"

#define BUSY_PERCENT 30.0
#define MOST_NAMED 4U

static double busy_percent(struct cpu_time time)
{
	return time.total ? 100.0 * (double)time.busy / (double)time.total : 0;
}

static void judge_tasks(struct verdict *verdict)
{
	SCOPED(task_list_free) struct task_list runnable;
	SCOPED(text_free) struct text names = { 0 };
	size_t count = 0;

	verdict_find_tasks(verdict, tasks_find_runnable, &runnable);
	list_for_each(task, runnable.tasks)
		if (verdict_blame_task(verdict, task) && count++ < MOST_NAMED)
			text_add_item(&names, ", ", "%.64s (%d) on CPU %s", task->name,
				      (int)task->tid, task->cpus);
	if (count > MOST_NAMED)
		text_add(&names, " and %zu more", count - MOST_NAMED);
	if (count)
		verdict_add(verdict, CHECK_WARN, "runnable: %s", text_string(&names));
}

static void judge_time(const struct subject *subject, struct verdict *verdict)
{
	const struct cpu_time host =
		host_activity_time_on(subject->activity, &subject->topology->online);
	struct cpuset uncounted = { 0 };
	struct cpuset busy = { 0 };
	double most_percent = 0;

	if (!host.total) {
		verdict_unshown(verdict, "the counters of /proc/stat do not advance");
		return;
	}
	cpuset_for_each(cpu, &subject->targets) {
		const struct cpu_time time = host_activity_time_of(subject->activity, cpu);
		const double percent = busy_percent(time);

		if (!time.total)
			cpuset_add(&uncounted, cpu);
		most_percent = MAX(most_percent, percent);
		if (percent > BUSY_PERCENT)
			cpuset_add(&busy, cpu);
	}
	if (!cpuset_is_empty(&uncounted))
		verdict_unshown(verdict, "/proc/stat counted no time for %s",
				verdict_cpus(verdict, &uncounted));
	else if (cpuset_is_empty(&busy))
		verdict_add(verdict, CHECK_PASS, "the busiest target is %.0f%% busy", most_percent);
	if (!cpuset_is_empty(&busy))
		verdict_add(verdict, CHECK_WARN, "%s %s %.0f%% busy", verdict_blame(verdict, &busy),
			    cpuset_count(&busy) == 1 ? "is" : "are up to", most_percent);
	verdict_add(verdict, busy_percent(host) > BUSY_PERCENT ? CHECK_WARN : CHECK_PASS,
		    "the host is %.0f%% busy", busy_percent(host));
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const struct host_activity *activity = subject->activity;
	const struct cpuset destination = subject->housekeeping.destination;

	if (activity->times_rc == -ENOENT && !sysroot_is_live(subject->root))
		verdict_unshown(
			verdict,
			"needs two samples, which only a running host or a capture can provide");
	else if (verdict_required(verdict, activity->times_rc, &activity->times_err))
		judge_time(subject, verdict);
	judge_tasks(verdict);
	if (!verdict->observed[CHECK_WARN].length)
		return;
	verdict_remedy(verdict, "stop the other work before measuring");
	if (!cpuset_is_empty(&destination) && !cpuset_is_empty(&verdict->cpus))
		verdict_remedy(verdict, "or move it: taskset -apc %s PID",
			       verdict_list(verdict, &destination));
}

const struct check load_check = {
	.id = "load",
	.summary = "the host is quiet, and nothing else runs on the targets",
	.why = "other work competes for the targets, and for the caches and memory that all share",
	.needs_activity = true,
	.judge = judge,
};
