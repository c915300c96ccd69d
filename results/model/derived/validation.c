#include "results/model/derived/validation.h"

static const struct field validation_fields[] = {
	FIELD(struct validation, verdict, FIELD_CHOICE, .names = rule_status_name),
	FIELD(struct validation, policy, FIELD_STRING),
	FIELD(struct validation, rules, FIELD_RECORDS(&rule_result_schema), .always = true),
	{ 0 },
};
const struct schema validation_schema = { sizeof(struct validation), validation_fields };

void validation_add(struct validation *validation, const struct rule_result *rule)
{
	rule_results_add(&validation->rules, rule);
	validation->verdict = rule_results_verdict(&validation->rules);
}
