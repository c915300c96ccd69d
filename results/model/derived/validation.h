/* How a host measures up to a site's policy: a row for each rule, and one verdict. */
#pragma once

#include "results/model/rule_result.h"

struct validation {
	enum rule_status verdict;
	char *policy; /* the file's name; NULL for the default rules */
	struct rule_results rules;
};

extern const struct schema validation_schema;

/* Copies `rule` in, and brings the verdict up to date. Without any rule it is inconclusive. */
void validation_add(struct validation *validation, const struct rule_result *rule);
