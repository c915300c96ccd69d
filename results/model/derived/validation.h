/* How a host measures up to a site's policy: a row for each rule, and one verdict. */
#pragma once

#include "results/model/rule_result.h"

struct validation {
	enum rule_status verdict;
	char *policy; /* the file's name; NULL for the default rules */
	char *policy_text;
	char *policy_sha256; /* of the file's bytes, in hex */
	char *overridden;    /* the options that made the policy easier; NULL if none did */
	char *load;	     /* the command of --load, only ever to be shown */
	char *load_cpus;
	struct rule_results rules;
};

extern const struct schema validation_schema;

/* Copies `rule` in, and brings the verdict up to date. Without any rule it is inconclusive. */
void validation_add(struct validation *validation, const struct rule_result *rule);

/* Records an option that makes `rule` easier than `wanted`. The rule is then inconclusive. */
void validation_override(struct validation *validation, const char *section, const char *rule,
			 const char *wanted, const char *option, ...) PRINTF_LIKE(5);

/* "thp", or with the section where several tests have the rule: "[timer] max". */
ALLOCATES char *validation_rule_name(const struct rule_result *rule);
