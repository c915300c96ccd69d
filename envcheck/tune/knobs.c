/* The kinds of setting that tuning changes. */
#include <inttypes.h>

#include "envcheck/host/interrupts.h"
#include "envcheck/tune/tune.h"

/* The performance governor on the targets. */

#define WANTED "performance"

static void add(struct tune_plan *plan, int cpu, const char *file, const char *wanted)
{
	SCOPED_FREE char *subject = alloc_printf("CPU %d", cpu);
	SCOPED_FREE char *path = alloc_printf(SYS_CPU "/cpu%d/cpufreq/%s", cpu, file);

	tune_plan_add(plan, subject, path, wanted);
}

static void plan_cpu(struct tune_plan *plan, int cpu)
{
	SCOPED_FREE char *governor = NULL;

	if (TUNE_READ(plan, sysroot_read_line, &governor, SYS_CPU "/cpu%d/cpufreq/scaling_governor",
		      cpu) &&
	    (!text_equal(governor, WANTED) || plan->scope & TUNE_LASTING)) {
		/* A change of governor can lose these, and only the old one accepts them back. */
		add(plan, cpu, "energy_performance_preference", NULL);
		if (text_equal(governor, "userspace"))
			add(plan, cpu, "scaling_setspeed", NULL);
		add(plan, cpu, "scaling_governor", WANTED);
	}
}

/* The check warns of the other CPUs too, which breaks a policy that requires it. */
static void plan_governors(struct tune_plan *plan)
{
	const struct subject *subject = plan->subject;
	const bool all = plan->scope & TUNE_BY_POLICY && tune_plan_covers(plan, governor_knob.name);

	if (tune_plan_allows(plan, "governor", WANTED))
		cpuset_for_each(cpu, all ? &subject->topology->online : &subject->targets)
			plan_cpu(plan, cpu);
}

const struct tune_knob governor_knob = {
	.name = "governor",
	.effect = "set to " WANTED,
	.plan = plan_governors,
};

static void plan_state(struct tune_plan *plan, int cpu, uint64_t state)
{
	SCOPED_FREE char *folder = alloc_printf(SYS_CPU "/cpu%d/cpuidle/state%" PRIu64, cpu, state);
	int64_t latency_us = 0;
	int64_t disabled = 0;

	if (TUNE_READ(plan, sysroot_read_number, &latency_us, "%s/latency", folder) &&
	    (double)latency_us * NS_PER_US > plan->subject->options->idle_latency_ns &&
	    TUNE_READ(plan, sysroot_read_number, &disabled, "%s/disable", folder) &&
	    (!disabled || plan->scope & TUNE_LASTING)) {
		SCOPED_FREE char *subject =
			alloc_printf("CPU %d, disable state%" PRIu64 " (%" PRId64 " µs)", cpu,
				     state, latency_us);
		SCOPED_FREE char *path = alloc_printf("%s/disable", folder);

		tune_plan_add(plan, subject, path, "1");
	}
}

static void plan_states(struct tune_plan *plan)
{
	cpuset_for_each(cpu, &plan->subject->targets) {
		SCOPED(list_free_numbers) struct number_list states = { 0 };
		struct error err;
		const int rc = sysroot_list_numbered(plan->subject->root, "state", &states, &err,
						     SYS_CPU "/cpu%d/cpuidle", cpu);

		if (tune_plan_read(plan, rc, &err))
			for (size_t i = 0; i < states.count; i++)
				if (states.items[i]) /* state 0 is entered even if it is disabled */
					plan_state(plan, cpu, states.items[i]);
	}
}

int32_t idle_latency_to_hold_us(struct sysroot *root, const struct cpuset *siblings)
{
	int64_t most_us = 0;

	cpuset_for_each(cpu, siblings) {
		int64_t latency_us;

		if (sysroot_reads_as(root, "POLL", SYS_CPU "/cpu%d/cpuidle/state0/name", cpu) &&
		    sysroot_read_number(root, &latency_us, NULL,
					SYS_CPU "/cpu%d/cpuidle/state1/latency", cpu) == 0)
			most_us = MAX(most_us, MAX(latency_us, 1));
	}
	return (int32_t)MIN(most_us, INT32_MAX);
}

const struct tune_knob idle_knob = {
	.name = "cstates",
	.effect = "deep idle states turned off",
	.plan = plan_states,
};

/* Device interrupts, present and future, away from the targets. */

static void plan_irq(struct tune_plan *plan, int irq, const char *name)
{
	SCOPED_FREE char *subject =
		*name ? alloc_printf("IRQ %d (%s)", irq, name) : alloc_printf("IRQ %d", irq);
	SCOPED_FREE char *list = alloc_printf("/proc/irq/%d/smp_affinity_list", irq);
	SCOPED_FREE char *mask = alloc_printf("/proc/irq/%d/smp_affinity", irq);

	if (irq_is_own(plan->subject->root, &plan->subject->options->own_irqs, irq, name))
		return;
	if (!tune_plan_evict(plan, subject, list, TUNE_LIST))
		tune_plan_evict(plan, subject, mask, TUNE_MASK);
}

/* Without the table, nothing tells which interrupts are in use. */
static void plan_every_irq(struct tune_plan *plan)
{
	SCOPED(list_free_numbers) struct number_list irqs = { 0 };
	struct error err;

	if (tune_plan_read(plan,
			   sysroot_list_numbered(plan->subject->root, "", &irqs, &err, "/proc/irq"),
			   &err))
		for (size_t i = 0; i < irqs.count && irqs.items[i] <= INT_MAX; i++)
			plan_irq(plan, (int)irqs.items[i], "");
}

static void plan_irqs(struct tune_plan *plan)
{
	SCOPED(interrupts_free) struct interrupts table = { 0 };
	SCOPED(list_free_words)
	struct word_list queues =
		irqs_list_steering(plan->subject->root, &plan->subject->options->own_irqs);

	list_for_each(path, queues)
		tune_plan_evict(plan, *path, *path, TUNE_MASK);
	tune_plan_evict(plan, "mask of new IRQs", "/proc/irq/default_smp_affinity", TUNE_MASK);
	if (interrupts_read(plan->subject->root, NULL, &table, NULL) < 0) {
		plan_every_irq(plan);
		return;
	}
	list_for_each(row, table.rows)
		if (row->is_device)
			plan_irq(plan, row->irq, row->name);
}

/* An IRQ also keeps a sibling at work, and takes its thread along. */
static bool wants_irqs_moved(const struct tune_plan *plan)
{
	return tune_plan_covers(plan, irq_knob.name) || list_has_word(&plan->needs.unmet, "smt") ||
	       list_has_word(&plan->needs.unmet, "tasks");
}

const struct tune_knob irq_knob = {
	.name = "irq-affinity",
	.effect = "moved off the target CPUs",
	.plan = plan_irqs,
	.is_wanted = wants_irqs_moved,
	.may_be_fixed = true,
};

static void plan_workqueues(struct tune_plan *plan)
{
	tune_plan_evict(plan, "mask of unbound work", "/sys/devices/virtual/workqueue/cpumask",
			TUNE_MASK);
}

const struct tune_knob workqueue_knob = {
	.name = "workqueues",
	.effect = "moved off the target CPUs",
	.plan = plan_workqueues,
	/* A read of the mask leaves out the isolated CPUs. Writing that back would lose them. */
	.requested_in = "/sys/devices/virtual/workqueue/cpumask_requested",
};

/* Every file that the remedies of a policy's checks and facts would write. */

static bool has_remedies(const struct tune_plan *plan)
{
	return plan->needs.settings.count > 0;
}

static void plan_remedies(struct tune_plan *plan)
{
	list_for_each(setting, plan->needs.settings)
		if (journal_takes(setting->path))
			tune_plan_add(plan, setting->path, setting->path, setting->value);
}

const struct tune_knob remedy_knob = {
	.name = "other settings",
	.effect = "as the policy needs",
	.plan = plan_remedies,
	.is_wanted = has_remedies,
	.needs_policy = true,
};
