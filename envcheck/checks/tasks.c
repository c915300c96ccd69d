#include "envcheck/host/tasks.h"
#include "envcheck/check/check.h"

#define MOST_NAMED 3U

/* Returns how many there are of this kind. */
static size_t report(const struct subject *subject, const struct task_list *found, bool kernel,
		     struct verdict *verdict)
{
	SCOPED(text_free) struct text names = { 0 };
	size_t count = 0;

	list_for_each(task, found->tasks)
		if (task->kernel_thread == kernel && verdict_blame_task(verdict, subject, task) &&
		    count++ < MOST_NAMED)
			text_add_item(&names, ", ", "%.40s %d", task->name, (int)task->tid);
	if (count > MOST_NAMED)
		text_add(&names, ", ...");
	if (count) {
		verdict_add(verdict, CHECK_WARN, "%zu %s%s may run on a target", count,
			    kernel ? "movable kernel thread" : "task", count == 1 ? "" : "s");
		verdict_examples(verdict, CHECK_WARN, text_string(&names));
	}
	return count;
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const struct cpuset *destination = &subject->housekeeping.destination;
	const struct cpuset *watched = sysroot_is_capturing(subject->root)
					       ? &subject->topology->online
					       : &subject->targets;
	SCOPED(task_list_free) struct task_list found;
	struct error err;

	verdict_required(
		verdict,
		tasks_find_movable(subject->root, watched, subject->is_named, &found, &err), &err);

	size_t count = report(subject, &found, false, verdict);

	count += report(subject, &found, true, verdict);
	if (found.is_partial)
		verdict_unshown(verdict, "there were too many tasks to search them all; use --only "
					 "tasks for a full search");
	else if (!tasks_all_visible(subject->root) || found.is_hidden)
		verdict_unshown(verdict, "the host's processes are not all visible");
	if (count && cpuset_is_empty(destination))
		remedy_make_room(verdict, subject);
	else if (count)
		verdict_remedy(verdict,
			       "taskset -apc %s PID   # each that is not meant to be there; -o "
			       "FILE.json lists them",
			       verdict_list(verdict, destination));
	if (verdict_is_clean(verdict))
		verdict_add(verdict, CHECK_PASS,
			    "only the targets' own kernel threads may run on them");
}

const struct check tasks_check = {
	.id = "tasks",
	.summary = "no task or movable kernel thread may run on a target",
	.why = "a sleeping task can wake on any CPU that its affinity allows",
	.advisory = true,
	.judge = judge,
};
