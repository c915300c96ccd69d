#include "results/model/derived/validation.h"

#include <string.h>

#include "common/text.h"
#include "results/model/latency.h"

static const struct field validation_fields[] = {
	FIELD(struct validation, verdict, FIELD_CHOICE, .names = rule_status_name),
	FIELD(struct validation, policy, FIELD_STRING),
	FIELD(struct validation, policy_text, FIELD_STRING),
	FIELD(struct validation, policy_sha256, FIELD_STRING),
	FIELD(struct validation, overridden, FIELD_STRING),
	FIELD(struct validation, load, FIELD_STRING),
	FIELD(struct validation, load_cpus, FIELD_STRING),
	FIELD(struct validation, rules, FIELD_RECORDS(&rule_result_schema), .always = true),
	{ 0 },
};
const struct schema validation_schema = { sizeof(struct validation), validation_fields };

void validation_add(struct validation *validation, const struct rule_result *rule)
{
	rule_results_add(&validation->rules, rule);
	validation->verdict = rule_results_verdict(&validation->rules);
}

void validation_override(struct validation *validation, const char *section, const char *rule,
			 const char *wanted, const char *option, ...)
{
	SCOPED_FREE char *earlier = validation->overridden;
	SCOPED_FREE char *given = TEXT_FORMATTED(option);
	SCOPED_FREE char *observed = alloc_printf("overridden: %s", given);

	if (earlier && strstr(earlier, given)) /* one option can override several tests */
		validation->overridden = alloc_string(earlier);
	else
		validation->overridden =
			earlier ? alloc_printf("%s, %s", earlier, given) : alloc_string(given);
	validation_add(validation, &(struct rule_result){ .section = (char *)section,
							  .rule = (char *)rule,
							  .wanted = (char *)wanted,
							  .observed = observed });
}

char *validation_rule_name(const struct rule_result *rule)
{
	return latency_test_of_section(rule->section)
		       ? alloc_printf("[%s] %s", rule->section, rule->rule)
		       : alloc_printf("%s", rule->rule);
}
