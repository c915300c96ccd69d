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

void check_options_free(struct check_options *options)
{
	list_free_words(&options->only);
	list_free_words(&options->skip);
	list_free_words(&options->required);
	list_free_words(&options->own_irqs);
}

static bool needs_activity(const struct check_options *options)
{
	for (size_t i = 0; i < COUNT_OF(checks); i++)
		if (checks[i]->needs_activity && check_is_chosen(checks[i], options))
			return true;
	return false;
}

static bool counts_as_failure(const struct check_result *result,
			      const struct check_options *options)
{
	if (options->required.count)
		return list_has_word(&options->required, result->id);
	return result->status == CHECK_FAIL || options->strict;
}

/* The lists of CPUs depend on one another, so they are worked out again for the joined line. */
static void join_boot_line(const struct verdict *verdict, struct check_result *result,
			   struct boot_line *line)
{
	const struct boot_line *own = &verdict->boot_line;

	result->brief_remedy =
		alloc_printf("use the boot line below%s", text_string(&verdict->other_steps));
	line->wanted |= own->wanted;
	line->cpus = cpuset_or(&line->cpus, &own->cpus);
	for (size_t i = 0; i < own->others.count; i++) {
		list_add_word(&line->others, own->others.items[i]);
		list_add_word(&line->notes, own->notes.items[i]);
	}
}

static void record_boot_line(struct boot_line *line, const struct subject *subject,
			     struct host *host)
{
	boot_line_add(line, subject, &line->cpus, line->wanted);
	host->boot_line = boot_line_format(line);
	for (size_t i = 0; host->boot_line && i < line->notes.count; i++)
		LIST_ADD(host->boot_notes, alloc_string(line->notes.items[i]));
}

void checks_run(struct sysroot *root, const struct topology *topology, const struct cpuset *targets,
		const struct check_options *options, struct host *host)
{
	struct host_activity activity = { 0 };
	SCOPED(boot_line_free) struct boot_line line = { 0 };

	if (!options)
		options = &check_defaults;

	struct subject *subject = subject_read(root, topology, targets);

	subject->options = options;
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
		subject->activity = check->counts_over_tests && options->whole_time
					    ? options->whole_time
					    : &activity;
		check->judge(subject, &verdict);
		verdict_conclude(&verdict, check, subject, result);
		if (result->boot_line && counts_as_failure(result, options))
			join_boot_line(&verdict, result, &line);
		verdict_free(&verdict);
	}
	host_activity_free(&activity);
	record_boot_line(&line, subject, host);
	subject_free(subject);
}
