/* What a policy wants of a fact. */
#pragma once

#include "envcheck/host/facts.h"

#define POLICY_TARGETS "targets" /* a list of CPUs that holds every target */

struct fact_rule {
	const struct fact *fact;
	struct word_list allowed; /* for a list of CPUs, one item */
};

/* For a list of CPUs: those that `value` lacks, or has too many. Otherwise none. */
struct cpuset fact_rule_cpus_at_fault(const struct fact_rule *rule, const char *value,
				      const struct cpuset *targets);

/* A value that meets the rule, which the caller frees; NULL if `value` meets it. */
char *fact_rule_correction(const struct fact_rule *rule, const char *value,
			   const struct cpuset *targets);
