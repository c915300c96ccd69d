/* A described and checked host, against a policy's [checks] and [facts]. */

#include "envcheck/policy/policy.h"

static void judge_check(const struct check_result *check, struct validation *validation)
{
	static const enum rule_status statuses[] = {
		[CHECK_UNKNOWN] = RULE_INCONCLUSIVE,
		[CHECK_PASS] = RULE_PASS,
		[CHECK_WARN] = RULE_FAIL,
		[CHECK_FAIL] = RULE_FAIL,
	};

	validation_add(validation,
		       &(struct rule_result){
			       .rule = check->id,
			       .section = "checks",
			       .status = statuses[check->status],
			       .cpus = check->cpus,
			       .wanted = "pass",
			       .observed = check->observed,
			       .remedy = check->status == CHECK_PASS ? NULL : check->remedy,
		       });
}

static char *remedy_of(const struct fact *fact, const char *wanted)
{
	const char *gap = fact->set_by ? strstr(fact->set_by, FACT_WANTED) : NULL;
	struct text command = { 0 };

	if (fact->unset_by && (text_equal(wanted, FACT_NONE) || text_equal(wanted, "0")))
		return alloc_string(fact->unset_by);
	if (gap)
		return alloc_printf("%.*s%s%s", (int)(gap - fact->set_by), fact->set_by, wanted,
				    gap + strlen(FACT_WANTED));
	if (fact->set_by)
		return alloc_string(fact->set_by);
	text_add_echo(&command, wanted, fact->where);
	if (text_equal(fact->name, "rt_runtime_us"))
		text_add(&command, "   # without a limit, a real-time task can starve the host");
	return text_take(&command);
}

static void judge_fact(const struct fact_rule *rule, const struct host *host,
		       struct validation *validation)
{
	const char *value = host_fact(host, rule->fact->name);
	const struct cpuset targets = cpuset_of_list(host->cpus_target);
	const struct cpuset at_fault =
		value ? fact_rule_cpus_at_fault(rule, value, &targets) : (struct cpuset){ 0 };
	SCOPED(text_free) struct text wanted = { 0 };

	for (size_t i = 0; i < rule->allowed.count; i++)
		text_add_item(&wanted, ", ", "%s", rule->allowed.items[i]);

	SCOPED_FREE char *cpus = cpuset_format_list(&at_fault);
	SCOPED_FREE char *to_set = value ? fact_rule_correction(rule, value, &targets) : NULL;
	SCOPED_FREE char *remedy = to_set ? remedy_of(rule->fact, to_set) : NULL;

	validation_add(validation, &(struct rule_result){
					   .rule = (char *)rule->fact->name,
					   .section = "facts",
					   .status = !value   ? RULE_INCONCLUSIVE
						     : to_set ? RULE_FAIL
							      : RULE_PASS,
					   .cpus = *cpus ? cpus : host->cpus_target,
					   .wanted = wanted.bytes,
					   .observed = (char *)value,
					   .remedy = remedy,
				   });
}

static void judge_overrides(const struct policy *policy, const struct host *host,
			    struct validation *validation)
{
	const struct check_options *checks = &policy->checks;
	const struct cpuset online = cpuset_of_list(host->cpus_online);
	const struct cpuset targets = cpuset_of_list(host->cpus_target);
	SCOPED_FREE char *limit = alloc_printf("%g µs", policy->own_idle_latency_ns / NS_PER_US);
	struct cpuset wanted = online;

	if (policy->cpus && !text_equal(policy->cpus, "all") &&
	    cpuset_parse_list(policy->cpus, cpuset_last(&online), &wanted, NULL) < 0)
		cpuset_parse_list(policy->cpus, LIMIT_CPUS - 1, &wanted, NULL);
	if (policy->cpus && !cpuset_is_subset(&wanted, &targets))
		validation_override(validation, "checks", "cpus", policy->cpus, "--cpus %s",
				    host->cpus_target);
	if (checks->idle_latency_ns > policy->own_idle_latency_ns &&
	    list_has_word(&checks->required, "cstates"))
		validation_override(validation, "checks", "max-exit-latency", limit,
				    "--max-exit-latency %gus", checks->idle_latency_ns / NS_PER_US);
	if (policy->path && checks->own_irqs.count > policy->own_irq_count)
		validation_override(validation, "checks", "own-irqs", "those of the policy",
				    "--own-irqs %s", checks->own_irqs.items[policy->own_irq_count]);
	list_for_each(id, checks->required)
		if (!host_check(host, *id))
			validation_override(validation, "checks", *id, "pass", "%s skipped", *id);
}

struct validation *policy_judge(const struct policy *policy, const struct host *host)
{
	struct validation *validation = schema_new(&validation_schema);

	validation->policy = alloc_string(policy->path);
	validation->policy_text = alloc_string(policy->text);
	validation->policy_sha256 = alloc_string(policy->sha256);
	list_for_each(check, host->checks)
		if (list_has_word(&policy->checks.required, check->id))
			judge_check(check, validation);
	for (size_t i = 0; i < policy->checks.facts.count; i++)
		judge_fact(&policy->checks.facts.items[i], host, validation);
	judge_overrides(policy, host, validation);
	return validation;
}

void policy_note_idle_rules(const struct policy *policy, struct document *doc)
{
	const struct host *host = &doc->hosts.items[0];

	list_for_each(check, host->checks)
		if (!check->judged && list_has_word(&policy->checks.required, check->id))
			document_add_finding(doc, 0, "rule-only-reports", true,
					     "The check '%s' only reports, so any setting passes. "
					     "To require a setting, use [facts].",
					     check->id);
}
