#include "envcheck/tune/tune.h"

static const struct tune_knob *const knobs[] = {
	&governor_knob, &idle_knob,   &irq_knob,  &workqueue_knob,
	&remedy_knob,	&thread_knob, &swap_knob,
};

bool tune_plan_covers(const struct tune_plan *plan, const char *check)
{
	if (plan->scope & TUNE_BY_POLICY)
		return list_has_word(&plan->subject->options->required, check);
	for (size_t i = 0; i < COUNT_OF(knobs); i++)
		if (text_equal(knobs[i]->name, check))
			return !knobs[i]->needs_policy;
	return false;
}

bool tune_plan_allows(const struct tune_plan *plan, const char *fact, const char *value)
{
	list_for_each(rule, plan->subject->options->facts) {
		SCOPED_FREE char *correction =
			text_equal(rule->fact->name, fact)
				? fact_rule_correction(rule, value, &plan->subject->targets)
				: NULL;

		if (correction)
			return false;
	}
	return true;
}

static bool is_wanted(const struct tune_plan *plan, const struct tune_knob *knob)
{
	if (!(plan->scope & TUNE_BY_POLICY))
		return !knob->needs_policy;
	if (knob->is_wanted)
		return knob->is_wanted(plan);
	return list_has_word(&plan->needs.unmet, knob->name) ||
	       (plan->scope & TUNE_LASTING && tune_plan_covers(plan, knob->name));
}

/* IRQs that were moved and CPUs that were isolated at run time pass, but only until a boot. */
static void add_lasting(const struct tune_plan *plan, struct boot_line *line)
{
	const struct subject *subject = plan->subject;
	const struct cpuset until_boot =
		cpuset_minus(&subject->topology->isolated, &subject->boot.isolation.by_boot);

	if (tune_plan_covers(plan, irq_knob.name))
		line->wanted |= boot_line_missing(subject, &subject->targets) & BOOT_IRQAFFINITY;
	if (tune_plan_covers(plan, "isolation") &&
	    cpuset_intersects(&until_boot, &subject->targets)) {
		line->wanted |= BOOT_ISOLCPUS;
		line->cpus = cpuset_or(&line->cpus, &subject->targets);
	}
}

static void plan_boot_line(struct tune_plan *plan)
{
	const struct subject *subject = plan->subject;
	const struct cpuset *cores = &subject->housekeeping.cores;
	struct boot_line *line = &plan->needs.boot_line;

	if (cpuset_is_empty(&subject->housekeeping.cpus)) {
		line->wanted = 0;
	} else if (!(plan->scope & TUNE_BY_POLICY)) {
		line->cpus = subject->targets;
		if (!cpuset_is_subset(cores, &subject->topology->isolated) ||
		    boot_line_missing(subject, cores))
			line->wanted = BOOT_ISOLCPUS | BOOT_IRQAFFINITY;
	} else if (plan->scope & TUNE_LASTING) {
		add_lasting(plan, line);
	}
	boot_line_add(line, subject, &line->cpus, line->wanted);
}

/* Tuning stops no service, so it tells of one that would undo it. */
static void warn_of_irqbalance(const struct subject *subject)
{
	struct check_options options = check_defaults;
	struct host host;

	list_add_word(&options.only, "irqbalance");
	schema_init(&host_schema, &host);
	checks_run(subject->root, subject->topology, &subject->targets, &options, &host);

	const struct check_result *check = host.checks.items;

	if (check->remedy)
		error_note("irqbalance can undo the tuning: it is %s. To stop it: %s",
			   check->summary, check->first_step);
	schema_clear(&host_schema, &host);
	check_options_free(&options);
}

void tune_plan_make(struct tune_plan *plan, struct sysroot *root, const struct topology *topology,
		    const struct cpuset *targets, const struct check_options *options,
		    unsigned scope)
{
	*plan = (struct tune_plan){ subject_read(root, topology, targets), scope };
	plan->subject->options = options;
	if (scope & TUNE_BY_POLICY)
		plan->needs = checks_find_needs(plan->subject);
	plan_boot_line(plan);
	if (cpuset_is_subset(&topology->online, targets))
		error_note(
			"every CPU is a target, so interrupts and workqueues stay where they are");
	for (size_t i = 0; i < COUNT_OF(knobs); i++) {
		if (!is_wanted(plan, knobs[i]))
			continue;
		plan->step = LIST_PUSH(plan->steps);
		plan->step->knob = knobs[i];
		knobs[i]->plan(plan);
	}
	if (is_wanted(plan, &irq_knob) && !(scope & TUNE_LASTING))
		warn_of_irqbalance(plan->subject);
}

void tune_plan_free(struct tune_plan *plan)
{
	for (size_t i = 0; i < plan->count; i++) {
		free(plan->items[i].subject);
		free(plan->items[i].path);
		free(plan->items[i].old);
		free(plan->items[i].wanted);
	}
	free(plan->items);
	free(plan->steps.items);
	needs_free(&plan->needs);
	subject_free(plan->subject);
}

size_t tune_plan_count(const struct tune_plan *plan, const struct tune_knob *knob,
		       enum tune_state state)
{
	size_t count = 0;

	for (size_t i = 0; i < plan->count; i++)
		count += plan->items[i].state == state && (!knob || plan->items[i].knob == knob);
	return count;
}

bool tune_plan_read(struct tune_plan *plan, int rc, const struct error *err)
{
	if (rc == -ENOENT)
		return false;
	plan->step->is_seen = true;
	if (rc < 0) {
		error_note("%s: %s", plan->step->knob->name, err->message);
		*LIST_PUSH(*plan) =
			(struct tune_change){ .knob = plan->step->knob, .state = TUNE_UNREADABLE };
	}
	return rc == 0;
}

void tune_plan_add(struct tune_plan *plan, const char *subject, const char *path,
		   const char *wanted)
{
	struct tune_change change = { .knob = plan->step->knob };
	const char *requested_in = plan->step->knob->requested_in;
	struct error err;
	int rc = requested_in ? setting_read(plan->subject->root, requested_in, &change.old, &err)
			      : -ENOENT;

	if (rc == -ENOENT)
		rc = setting_read(plan->subject->root, path, &change.old, &err);
	if (!tune_plan_read(plan, rc, &err))
		return;
	if (!wanted)
		change.state = TUNE_SIDE_EFFECT;
	else if (plan->step->knob->may_be_fixed && sysroot_is_read_only(plan->subject->root, path))
		change.state = TUNE_FIXED;
	list_for_each(setting, plan->needs.settings)
		if (text_equal(setting->path, path))
			change.caution = setting->caution;
	change.subject = alloc_string(subject);
	change.path = alloc_string(path);
	change.wanted = alloc_string(wanted);
	*LIST_PUSH(*plan) = change;
}

void tune_plan_move(struct tune_plan *plan, const char *subject, const char *path,
		    const struct cpuset *now, enum tune_notation notation)
{
	const struct housekeeping *housekeeping = &plan->subject->housekeeping;
	const struct cpuset spare = cpuset_and(&housekeeping->cores, &housekeeping->clear);
	const struct cpuset quiet = cpuset_or(&plan->subject->targets, &spare);

	if (!cpuset_intersects(now, &quiet))
		return;

	/* It keeps as much of what it has as is meant for housekeeping, if any is. */
	const struct cpuset kept = cpuset_and(now, &housekeeping->destination);
	const struct cpuset refuge = cpuset_is_empty(&kept) ? housekeeping->destination : kept;
	SCOPED_FREE char *wanted =
		notation == TUNE_LIST ? cpuset_format_list(&refuge) : cpuset_format_mask(&refuge);

	if (!cpuset_is_empty(&refuge))
		tune_plan_add(plan, subject, path, wanted);
}

bool tune_plan_evict(struct tune_plan *plan, const char *subject, const char *path,
		     enum tune_notation notation)
{
	struct cpuset now;
	struct error err;
	const int rc = notation == TUNE_LIST
			       ? sysroot_read_cpus(plan->subject->root, &now, &err, "%s", path)
			       : sysroot_read_mask(plan->subject->root, &now, &err, "%s", path);

	if (tune_plan_read(plan, rc, &err))
		tune_plan_move(plan, subject, path, &now, notation);
	return rc != -ENOENT;
}
