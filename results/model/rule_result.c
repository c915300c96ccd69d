#include "results/model/rule_result.h"

#include <stdlib.h>

#include "common/text.h"
#include "common/units.h"

CHOICE_NAMES(rule_status_name, "inconclusive", "pass", "fail");
CHOICE_NAMES(direction_name, "inconclusive", "same", "slower", "faster");

#define RESULT(...) FIELD(struct rule_result, __VA_ARGS__)

static const struct field result_fields[] = {
	RESULT(rule, FIELD_STRING, .required = true),
	RESULT(section, FIELD_STRING),
	RESULT(subject, FIELD_STRING),
	RESULT(status, FIELD_CHOICE, .names = rule_status_name),
	RESULT(cpus, FIELD_STRING, .always = true),
	RESULT(wanted, FIELD_STRING, .always = true),
	RESULT(observed, FIELD_STRING, .always = true),
	RESULT(remedy, FIELD_STRING),
	{ 0 },
};
const struct schema rule_result_schema = { sizeof(struct rule_result), result_fields };

static const struct {
	int rank;
	enum status exit;
} statuses[] = {
	[RULE_SKIPPED] = { 0, STATUS_FINE },
	[RULE_PASS] = { 1, STATUS_FINE },
	[RULE_INCONCLUSIVE] = { 2, STATUS_INCONCLUSIVE },
	[RULE_FAIL] = { 3, STATUS_FINDING },
	[RULE_ERROR] = { 4, STATUS_ERROR },
};

enum rule_status rule_status_worse(enum rule_status a, enum rule_status b)
{
	return statuses[a].rank >= statuses[b].rank ? a : b;
}

enum status rule_status_exit(enum rule_status status)
{
	return statuses[status].exit;
}

struct rule_result *rule_results_add(struct rule_results *results, const struct rule_result *result)
{
	struct rule_result *copy = LIST_ADD_RECORD(*results, &rule_result_schema);

	schema_copy(&rule_result_schema, copy, result);
	return copy;
}

struct rule_result *rule_results_printf(struct rule_results *results, const char *section,
					int64_t host, const char *subject, enum rule_status status,
					const char *format, ...)
{
	struct rule_result *result = rule_results_add(
		results,
		&(struct rule_result){ host, (char *)section, (char *)subject, .status = status });

	result->observed = TEXT_FORMATTED(format);
	return result;
}

struct rule_result *rule_results_add_figure(struct rule_results *results, const char *section,
					    int64_t host, const char *subject,
					    const struct figure *figure, enum figure_status status,
					    const char *reason)
{
	static const enum rule_status of_figure[] = {
		[FIGURE_UNSTABLE] = RULE_INCONCLUSIVE, [FIGURE_STABLE] = RULE_PASS,
		[FIGURE_SKIPPED] = RULE_SKIPPED,       [FIGURE_FAILED] = RULE_ERROR,
		[FIGURE_IMPORTED] = RULE_PASS,	       [FIGURE_PLANNED] = RULE_SKIPPED,
	};
	const bool has_figure = !isnan(figure->median) && status != FIGURE_FAILED;

	return rule_results_printf(results, section, host, subject, of_figure[status], "%s%s%s%s%s",
				   figure_status_name(status), has_figure ? " at " : "",
				   has_figure ? units_time(figure->median).text : "",
				   reason ? ": " : "", reason ?: "");
}

void rule_result_explain(struct rule_result *result, const char *lines)
{
	char *before = result->remedy;

	if (!lines)
		return;
	result->remedy = alloc_printf("%s%s%s", before ?: "", before ? "\n" : "", lines);
	free(before);
}

enum rule_status rule_results_verdict(const struct rule_results *results)
{
	enum rule_status verdict = RULE_SKIPPED;

	list_for_each(result, *results)
		verdict = rule_status_worse(verdict, result->status);
	return verdict;
}

size_t rule_results_count(const struct rule_results *results, enum rule_status status)
{
	size_t count = 0;

	list_for_each(result, *results)
		count += result->status == status;
	return count;
}

void rule_results_free(struct rule_results *results)
{
	for (size_t i = 0; i < results->count; i++)
		schema_clear(&rule_result_schema, &results->items[i]);
	free(results->items);
	*results = (struct rule_results){ 0 };
}
