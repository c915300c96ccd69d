/* JUnit XML: a suite for each section of each host. */
#include "common/text.h"
#include "common/utf8.h"
#include "results/formats/format.h"
#include "results/views/names.h"
#include "results/views/view.h"

/* JUnit has no other word than "skipped" for what is inconclusive. */
static const char *const elements[RULE_STATUS_COUNT] = {
	[RULE_INCONCLUSIVE] = "skipped", [RULE_PASS] = "system-out", [RULE_FAIL] = "failure",
	[RULE_SKIPPED] = "skipped",	 [RULE_ERROR] = "error",
};

static void put_counts(FILE *out, const struct rule_results *results)
{
	fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", results->count,
		rule_results_count(results, RULE_FAIL), rule_results_count(results, RULE_ERROR));
}

static void put_case(FILE *out, const struct document *doc, const struct rule_result *result,
		     struct map *seen)
{
	SCOPED_FREE char *own_name = printable_take(
		alloc_printf("%s%s%s", result->subject ?: "",
			     result->subject && result->rule ? " " : "", result->rule ?: ""));
	SCOPED_FREE char *name = names_unique(seen, doc, result->host, own_name);
	SCOPED_FREE char *message = printable_copy(result->observed ?: "unknown");
	SCOPED_FREE char *remedy = utf8_take(alloc_string(result->remedy ?: ""), UTF8_KEEP_LINES);

	markup_put_between(out, "    <testcase classname=\"", result->section, "\"");
	markup_put_between(out, " name=\"", name, "\">\n");
	fprintf(out, "      <%s", elements[result->status]);
	if (result->status != RULE_PASS)
		markup_put_between(out, " message=\"", message, "\"");
	markup_put_between(out, ">", message, *remedy ? "\n" : "");
	markup_put(out, remedy);
	fprintf(out, "</%s>\n    </testcase>\n", elements[result->status]);
}

/* Jenkins's xUnit schema allows "skipped" on a suite, but not on the list of suites. */
static void put_suite(FILE *out, const struct document *doc, const struct rule_results *suite)
{
	SCOPED_FREE char *host = printable_copy(host_name(doc, suite->items->host));
	SCOPED(map_free) struct map seen = { 0 };

	markup_put_between(out, "  <testsuite name=\"", suite->items->section, "\"");
	if (document_host(doc, suite->items->host))
		markup_put_between(out, " hostname=\"", host, "\"");
	put_counts(out, suite);
	fprintf(out, " skipped=\"%zu\">\n",
		rule_results_count(suite, RULE_SKIPPED) +
			rule_results_count(suite, RULE_INCONCLUSIVE));
	list_for_each(result, *suite)
		put_case(out, doc, result, &seen);
	fputs("  </testsuite>\n", out);
}

int junit_write(FILE *out, const struct document *doc, UNUSED struct error *err)
{
	SCOPED(rule_results_free) struct rule_results results = { 0 };

	views_rules(doc, &results);
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ctxbench\"", out);
	put_counts(out, &results);
	fputs(">\n", out);
	for (size_t first = 0, end = 0; first < results.count; first = end) {
		while (end < results.count &&
		       results.items[end].host == results.items[first].host &&
		       text_equal(results.items[end].section, results.items[first].section))
			end++;
		put_suite(out, doc, &(struct rule_results){ results.items + first, end - first });
	}
	fputs("</testsuites>\n", out);
	return 0;
}
