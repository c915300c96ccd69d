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
	for (size_t i = 0; i < options->facts.count; i++)
		list_free_words(&options->facts.items[i].allowed);
	free(options->facts.items);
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

static void add_needs(const struct verdict *verdict, struct check_result *result,
		      struct needs *needs)
{
	list_add_word(&needs->unmet, result->id);
	list_for_each(setting, verdict->needs.settings)
		needs_add_setting(needs, setting->path, setting->value, setting->caution);
	if (!result->boot_line)
		return;
	result->brief_remedy =
		alloc_printf("use the boot line below%s", text_string(&verdict->other_steps));
	needs_add_boot_line(needs, &verdict->needs.boot_line);
}

/* The facts come first: where a check wants another value in the same file, theirs stands. */
static struct needs run_checks(struct subject *subject, struct host *host)
{
	const struct check_options *options = subject->options;
	struct sysroot *root = subject->root;
	const struct topology *topology = subject->topology;
	const struct cpuset *targets = &subject->targets;
	struct host_activity activity = { 0 };
	struct needs needs = { 0 };

	list_for_each(rule, options->facts)
		needs_add_fact(&needs, subject, rule);
	if (needs_activity(options))
		host_activity_sample(root, sysroot_is_capturing(root) ? &topology->online : targets,
				     &activity);
	for (size_t i = 0; i < COUNT_OF(checks); i++) {
		const struct check *check = checks[i];

		if (!check_is_chosen(check, options))
			continue;

		struct check_result *result = LIST_ADD_RECORD(host->checks, &check_result_schema);
		struct verdict verdict = { subject,
					   .lists = options == &check_defaults ? NULL : result };

		subject->is_named = list_has_word(&options->only, check->id) ||
				    list_has_word(&options->required, check->id);
		subject->activity = check->counts_over_tests && options->whole_time
					    ? options->whole_time
					    : &activity;
		free(sysroot_take_left_out(root));
		check->judge(subject, &verdict);
		verdict_conclude(&verdict, check, result);
		if (result->status != CHECK_PASS && counts_as_failure(result, options))
			add_needs(&verdict, result, &needs);
		verdict_free(&verdict);
	}
	host_activity_free(&activity);
	subject->activity = NULL;
	return needs;
}

void checks_run(struct sysroot *root, const struct topology *topology, const struct cpuset *targets,
		const struct check_options *options, struct host *host)
{
	struct subject *subject = subject_read(root, topology, targets);

	subject->options = options ? options : &check_defaults;

	SCOPED(needs_free) struct needs needs = run_checks(subject, host);
	struct boot_line *line = &needs.boot_line;

	boot_line_add(line, subject, &line->cpus, line->wanted);
	host->boot_line = boot_line_format(line);
	for (size_t i = 0; host->boot_line && i < line->notes.count; i++)
		LIST_ADD(host->boot_notes, alloc_string(line->notes.items[i]));
	subject_free(subject);
}

struct needs checks_find_needs(struct subject *subject)
{
	struct host host;

	schema_init(&host_schema, &host);

	const struct needs needs = run_checks(subject, &host);

	schema_clear(&host_schema, &host);
	return needs;
}
