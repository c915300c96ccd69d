#include "results/report/cases.h"

#include <stdlib.h>

#include "common/units.h"
#include "results/report/report.h"

struct test_case *cases_add(struct cases *cases, const char *suite, int64_t host, const char *name,
			    enum outcome outcome, const char *format, ...)
{
	struct test_case *test = ARRAY_PUSH(cases->list.items, cases->list.count);
	va_list args;

	va_start(args, format);
	*test = (struct test_case){ suite, host, printable_take(alloc_string(name)), outcome,
				    printable_format(format, args) };
	va_end(args);
	return test;
}

struct test_case *cases_add_figure(struct cases *cases, const char *suite, int64_t host,
				   const char *name, const struct figure *figure,
				   enum figure_status status, const char *reason)
{
	static const enum outcome outcomes[] = {
		[FIGURE_UNSTABLE] = OUTCOME_SKIPPED, [FIGURE_STABLE] = OUTCOME_PASSED,
		[FIGURE_SKIPPED] = OUTCOME_SKIPPED,  [FIGURE_FAILED] = OUTCOME_ERROR,
		[FIGURE_IMPORTED] = OUTCOME_PASSED,  [FIGURE_PLANNED] = OUTCOME_SKIPPED,
	};
	const bool has_figure = !isnan(figure->median) && status != FIGURE_FAILED;

	return cases_add(cases, suite, host, name, outcomes[status], "%s%s%s%s%s",
			 figure_status_name(status), has_figure ? " at " : "",
			 has_figure ? units_time(figure->median).text : "", reason ? ": " : "",
			 reason ? reason : "");
}

void case_explain(struct test_case *test, const char *body)
{
	char *before = test->body;

	if (!body)
		return;
	test->body = printable_take_lines(
		alloc_printf("%s%s%s", before ? before : "", before ? "\n" : "", body));
	free(before);
}

void cases_free(struct cases *cases)
{
	for (size_t i = 0; i < cases->list.count; i++) {
		free(cases->list.items[i].name);
		free(cases->list.items[i].message);
		free(cases->list.items[i].body);
	}
	free(cases->list.items);
	*cases = (struct cases){ 0 };
}
