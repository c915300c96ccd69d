/* The table of checks, and running them. */
#include "envcheck/check/table.h"

#include "envcheck/check/check.h"
#include "envcheck/host/activity.h"

extern const struct check isolation_check, governor_check, cstates_check, irq_affinity_check,
	sched_fifo_check, smt_check, turbo_check, core_class_check, tickless_check,
	workqueues_check, irqbalance_check, boot_params_check, rt_throttling_check,
	preemption_check, load_check, virtualization_check, cpu_quota_check, clocksource_check,
	mitigations_check, numa_check, tasks_check, tick_check, memory_check, watchdogs_check,
	timers_check, smi_check, scheduler_check;

static const struct check *const checks[] = {
	&isolation_check,     &governor_check,	  &cstates_check,     &irq_affinity_check,
	&sched_fifo_check,    &smt_check,	  &turbo_check,	      &core_class_check,
	&tickless_check,      &workqueues_check,  &irqbalance_check,  &boot_params_check,
	&rt_throttling_check, &preemption_check,  &load_check,	      &virtualization_check,
	&cpu_quota_check,     &clocksource_check, &mitigations_check, &numa_check,
	&tasks_check,	      &tick_check,	  &memory_check,      &watchdogs_check,
	&timers_check,	      &smi_check,	  &scheduler_check,
};

const struct check_options check_defaults = { .idle_latency_ns = DEFAULT_EXIT_LATENCY_NS };

const struct check *check_at(size_t index)
{
	return index < COUNT_OF(checks) ? checks[index] : NULL;
}

const char *check_id(size_t index)
{
	return index < COUNT_OF(checks) ? checks[index]->id : NULL;
}

bool check_is_chosen(const struct check *check, const struct check_options *options)
{
	return (!options->only.count || list_has_word(&options->only, check->id)) &&
	       !list_has_word(&options->skip, check->id);
}

static bool needs_activity(const struct check_options *options)
{
	for (size_t i = 0; i < COUNT_OF(checks); i++)
		if (checks[i]->needs_activity && check_is_chosen(checks[i], options))
			return true;
	return false;
}

void checks_run(struct sysroot *root, const struct topology *topology, const struct cpuset *targets,
		const struct check_options *options, struct host *host)
{
	struct host_activity activity = { 0 };

	if (!options)
		options = &check_defaults;

	struct subject *subject = subject_read(root, topology, targets);

	subject->options = options;
	subject->activity = &activity;
	if (needs_activity(options))
		host_activity_sample(root, sysroot_is_capturing(root) ? &topology->online : targets,
				     &activity);
	for (size_t i = 0; i < COUNT_OF(checks); i++) {
		const struct check *check = checks[i];

		if (!check_is_chosen(check, options))
			continue;

		struct check_result *result = LIST_ADD_RECORD(host->checks, &check_result_schema);
		struct verdict verdict = { .lists = options == &check_defaults ? NULL : result };

		subject->is_named = list_has_word(&options->only, check->id) ||
				    list_has_word(&options->required, check->id);
		check->judge(subject, &verdict);
		verdict_conclude(&verdict, check, subject, result);
	}
	host_activity_free(&activity);
	subject_free(subject);
}
