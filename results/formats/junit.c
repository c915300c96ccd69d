/* JUnit XML: a suite for each section of each host. */
#include <stdlib.h>

#include "common/text.h"
#include "results/formats/format.h"
#include "results/report/report.h"
#include "results/views/names.h"
#include "results/views/view.h"

/* Jenkins's xUnit schema allows "skipped" on a suite, but not on the list of suites. */
static void put_counts(FILE *out, const struct test_case *tests, size_t count, bool is_suite)
{
	size_t counts[OUTCOME_SKIPPED + 1] = { 0 };

	for (size_t i = 0; i < count; i++)
		counts[tests[i].outcome]++;
	fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", count,
		counts[OUTCOME_FAILED], counts[OUTCOME_ERROR]);
	if (is_suite)
		fprintf(out, " skipped=\"%zu\"", counts[OUTCOME_SKIPPED]);
	fputs(">\n", out);
}

static void put_case(FILE *out, const struct document *doc, const struct test_case *test,
		     struct map *seen)
{
	static const char *const elements[] = {
		[OUTCOME_PASSED] = "system-out",
		[OUTCOME_FAILED] = "failure",
		[OUTCOME_ERROR] = "error",
		[OUTCOME_SKIPPED] = "skipped",
	};
	char *name = names_unique(seen, doc, test->host, test->name);

	markup_put_between(out, "    <testcase classname=\"", test->suite, "\"");
	markup_put_between(out, " name=\"", name, "\">\n");
	fprintf(out, "      <%s", elements[test->outcome]);
	if (test->outcome != OUTCOME_PASSED)
		markup_put_between(out, " message=\"", test->message, "\"");
	markup_put_between(out, ">", test->message, test->body ? "\n" : "");
	markup_put(out, test->body ? test->body : "");
	fprintf(out, "</%s>\n    </testcase>\n", elements[test->outcome]);
	free(name);
}

static void put_suite(FILE *out, const struct document *doc, const struct test_case *tests,
		      size_t count)
{
	char *host = printable_take(alloc_string(host_name(doc, tests->host)));
	struct map seen = { 0 };

	markup_put_between(out, "  <testsuite name=\"", tests->suite, "\"");
	if (document_host(doc, tests->host))
		markup_put_between(out, " hostname=\"", host, "\"");
	put_counts(out, tests, count, true);
	for (size_t i = 0; i < count; i++)
		put_case(out, doc, &tests[i], &seen);
	fputs("  </testsuite>\n", out);
	map_free(&seen);
	free(host);
}

int junit_write(FILE *out, const struct document *doc, UNUSED struct error *err)
{
	struct cases cases = { 0 };

	views_cases(doc, &cases);

	const struct test_case *tests = cases.list.items;

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ctxbench\"", out);
	put_counts(out, tests, cases.list.count, false);
	for (size_t first = 0, end = 0; first < cases.list.count; first = end) {
		while (end < cases.list.count && tests[end].host == tests[first].host &&
		       text_equal(tests[end].suite, tests[first].suite))
			end++;
		put_suite(out, doc, tests + first, end - first);
	}
	fputs("</testsuites>\n", out);
	cases_free(&cases);
	return 0;
}
