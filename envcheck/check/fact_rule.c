#include "envcheck/check/table.h"

#include <strings.h>

/* A list that must hold the targets keeps the CPUs that it has. */
static struct cpuset cpus_wanted(const struct fact_rule *rule, const struct cpuset *present,
				 const struct cpuset *targets)
{
	const char *wanted = rule->allowed.items[0];

	return strcasecmp(wanted, POLICY_TARGETS) == 0 ? cpuset_or(present, targets)
						       : cpuset_of_list(wanted);
}

struct cpuset fact_rule_cpus_at_fault(const struct fact_rule *rule, const char *value,
				      const struct cpuset *targets)
{
	if (rule->fact->kind != FACT_CPUS)
		return (struct cpuset){ 0 };

	const struct cpuset present = cpuset_of_list(value);
	const struct cpuset wanted = cpus_wanted(rule, &present, targets);
	const struct cpuset missing = cpuset_minus(&wanted, &present);
	const struct cpuset extra = cpuset_minus(&present, &wanted);

	return cpuset_or(&missing, &extra);
}

static bool is_listed(const struct word_list *allowed, const char *value, size_t length)
{
	SCOPED_FREE char *part = alloc_printf("%.*s", (int)length, value);

	list_for_each(word, *allowed)
		if (strcasecmp(*word, part) == 0 || fact_compare(*word, part) == 0)
			return true;
	return false;
}

/* Where the targets differ, as in "performance+powersave", each of their values must be allowed. */
static bool is_allowed(const struct word_list *allowed, const char *value)
{
	const size_t first = strcspn(value, "+");

	return is_listed(allowed, value, strlen(value)) ||
	       (value[first] && is_listed(allowed, value, first) &&
		is_allowed(allowed, value + first + 1));
}

char *fact_rule_correction(const struct fact_rule *rule, const char *value,
			   const struct cpuset *targets)
{
	if (rule->fact->kind != FACT_CPUS)
		return is_allowed(&rule->allowed, value)
			       ? NULL
			       : text_lower(alloc_string(rule->allowed.items[0]));

	const struct cpuset present = cpuset_of_list(value);
	const struct cpuset wanted = cpus_wanted(rule, &present, targets);

	if (cpuset_equal(&wanted, &present))
		return NULL;
	return cpuset_is_empty(&wanted) ? alloc_string(FACT_NONE) : cpuset_format_list(&wanted);
}
