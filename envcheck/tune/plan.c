
#include <stdlib.h>

#include "envcheck/tune/tune.h"

const struct tune_knob *const tune_knobs[] = {
	&governor_knob, &idle_knob, &irq_knob, &workqueue_knob, NULL,
};

static unsigned bit_of(const struct tune_knob *knob)
{
	unsigned index = 0;

	while (tune_knobs[index] != knob)
		index++;
	return 1U << index;
}

void tune_plan_make(struct tune_plan *plan, struct sysroot *root, const struct topology *topology,
		    const struct cpuset *targets, const struct check_options *options)
{
	*plan = (struct tune_plan){ subject_read(root, topology, targets), options };
	if (cpuset_is_subset(&topology->online, targets))
		error_note(
			"every CPU is a target, so interrupts and workqueues stay where they are");
	for (size_t i = 0; tune_knobs[i]; i++) {
		plan->knob = tune_knobs[i];
		plan->knob->plan(plan);
	}
}

void tune_plan_free(struct tune_plan *plan)
{
	for (size_t i = 0; i < plan->count; i++) {
		free(plan->changes[i].subject);
		free(plan->changes[i].path);
		free(plan->changes[i].old);
		free(plan->changes[i].wanted);
	}
	free(plan->changes);
	subject_free(plan->subject);
}

size_t tune_plan_count(const struct tune_plan *plan, const struct tune_knob *knob,
		       enum tune_state state)
{
	size_t count = 0;

	for (size_t i = 0; i < plan->count; i++)
		count +=
			plan->changes[i].state == state && (!knob || plan->changes[i].knob == knob);
	return count;
}

bool tune_plan_saw(const struct tune_plan *plan, const struct tune_knob *knob)
{
	return plan->knobs_seen & bit_of(knob);
}

bool tune_plan_read(struct tune_plan *plan, int rc, const struct error *err)
{
	if (rc == -ENOENT)
		return false;
	plan->knobs_seen |= bit_of(plan->knob);
	if (rc < 0) {
		error_note("%s: %s", plan->knob->name, err->message);
		*ARRAY_PUSH(plan->changes, plan->count) =
			(struct tune_change){ .knob = plan->knob, .state = TUNE_UNREADABLE };
	}
	return rc == 0;
}

void tune_plan_add(struct tune_plan *plan, const char *subject, const char *path,
		   const char *wanted)
{
	struct tune_change change = { .knob = plan->knob };
	const char *requested_in = plan->knob->requested_in;
	struct error err;
	int rc = requested_in ? setting_read(plan->subject->root, requested_in, &change.old, &err)
			      : -ENOENT;

	if (rc == -ENOENT)
		rc = setting_read(plan->subject->root, path, &change.old, &err);
	if (!tune_plan_read(plan, rc, &err))
		return;
	if (!wanted)
		change.state = TUNE_SIDE_EFFECT;
	else if (plan->knob->may_be_fixed && sysroot_is_read_only(plan->subject->root, path))
		change.state = TUNE_FIXED;
	change.subject = alloc_string(subject);
	change.path = alloc_string(path);
	change.wanted = alloc_string(wanted);
	*ARRAY_PUSH(plan->changes, plan->count) = change;
}

/* Work that may run on `now` keeps as much of that as is meant for housekeeping, if any is. */
static struct cpuset choose_refuge(const struct tune_plan *plan, const struct cpuset *now)
{
	const struct cpuset kept = cpuset_and(now, &plan->subject->housekeeping.destination);

	return cpuset_is_empty(&kept) ? plan->subject->housekeeping.destination : kept;
}

bool tune_plan_evict(struct tune_plan *plan, const char *subject, const char *path,
		     enum tune_notation notation)
{
	struct cpuset now;
	struct error err;
	const int rc = notation == TUNE_LIST
			       ? sysroot_read_cpus(plan->subject->root, &now, &err, "%s", path)
			       : sysroot_read_mask(plan->subject->root, &now, &err, "%s", path);
	const struct housekeeping *housekeeping = &plan->subject->housekeeping;
	const struct cpuset spare = cpuset_and(&housekeeping->cores, &housekeeping->clear);
	const struct cpuset quiet = cpuset_or(&plan->subject->targets, &spare);

	if (!tune_plan_read(plan, rc, &err) || !cpuset_intersects(&now, &quiet))
		return rc != -ENOENT;

	const struct cpuset refuge = choose_refuge(plan, &now);
	SCOPED_FREE char *wanted =
		notation == TUNE_LIST ? cpuset_format_list(&refuge) : cpuset_format_mask(&refuge);

	if (!cpuset_is_empty(&refuge))
		tune_plan_add(plan, subject, path, wanted);
	return true;
}
