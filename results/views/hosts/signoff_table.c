/* The sign-offs of several hosts at a glance: each one's verdict, worst delays and unmet rules. */
#include "results/analysis/analysis.h"
#include "results/views/hosts/hosts.h"

#define HASH_DIGITS 8

static double worst_ns(const struct document *doc, int64_t host, enum latency_test test)
{
	double ns = NAN;

	list_for_each(latency, doc->latency)
		if (latency->host == host && text_equal(latency->test, latency_test_name(test)))
			ns = fmax(ns, latency->max_ns);
	return ns;
}

static void add_row(struct table *table, const struct document *doc, int64_t host,
		    const struct validation *validation, bool shows_policy)
{
	SCOPED_FREE char *rules = validation_deciding_rules(validation);

	table_row(table);
	table_text(table, COLUMN("host"), host_name(doc, host));
	table_text(table, COLUMN("verdict", tone_of_rule(validation->verdict)),
		   rule_status_name(validation->verdict));
	for (enum latency_test test = 0; test < LATENCY_TEST_COUNT; test++) {
		SCOPED_FREE char *title = alloc_printf("%s max", latency_test_name(test));
		const enum tone tone =
			validation_breaks(validation, &latency_tests[test],
					  latency_limits[LIMIT_MAX].key, UNKNOWN_COUNT)
				? TONE_BAD
				: TONE_PLAIN;

		table_time(table, COLUMN(title, tone, .optional = true), worst_ns(doc, host, test));
	}
	if (shows_policy)
		table_cell(table, COLUMN("policy"), "%.*s", HASH_DIGITS, validation->policy_sha256 ?: validation->policy ?: "default");
	table_text(table, PROSE("broken rules", .optional = true), rules);
}

/* The worst hosts come first. */
static void add_table(struct report *report, const struct document *doc, bool shows_policy)
{
	static const enum rule_status order[] = { RULE_FAIL, RULE_INCONCLUSIVE, RULE_PASS };
	struct table *table = report_table(report);

	for (size_t rank = 0; rank < COUNT_OF(order); rank++) {
		list_for_each(host, doc->hosts) {
			const struct validation *validation = host_validation(doc, host);

			if (validation && validation->verdict == order[rank])
				add_row(table, doc, host - doc->hosts.items, validation,
					shows_policy);
		}
	}
}

static void signoff_table_report(const struct document *doc, struct report *report)
{
	const struct validation *first = NULL;
	size_t counts[RULE_STATUS_COUNT] = { 0 }, judged = 0;
	enum rule_status worst = RULE_SKIPPED;
	SCOPED(text_free) struct text rest = { 0 };
	bool policies_differ = false;

	list_for_each(host, doc->hosts) {
		const struct validation *validation = host_validation(doc, host);

		if (!validation)
			continue;
		first = first ?: validation;
		policies_differ |= !text_equal(validation->policy_sha256, first->policy_sha256);
		worst = rule_status_worse(worst, validation->verdict);
		counts[validation->verdict]++;
		judged++;
	}
	if (doc->hosts.count < 2 || !judged)
		return;
	add_table(report, doc, policies_differ);
	if (policies_differ)
		report_note(report, TONE_WARN,
			    "The policies differ. The table has the start of each one's SHA-256.");
	if (counts[RULE_INCONCLUSIVE])
		text_add(&rest, ", %zu inconclusive", counts[RULE_INCONCLUSIVE]);
	report_verdict(report, tone_of_rule(worst),
		       "Sign-off of %zu host%s: %zu passed, %zu failed%s.", judged,
		       names_plural(judged), counts[RULE_PASS], counts[RULE_FAIL],
		       text_string(&rest));
}

const struct view signoff_table_view = { signoff_table_report };
