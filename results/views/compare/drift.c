/* How two hosts differ: beside a comparison, or as the whole of it, if they were only checked. */
#include "results/views/compare/comparison.h"
#include "results/views/view.h"

void changes_heading(struct report *report, const struct comparison *comparison)
{
	report_heading(report, "%s → %s", comparison->base_file ?: "BASE",
		       comparison->new_file ?: "NEW");
}

const char *changes_value(const struct host_difference *difference, const char *value)
{
	if (!value && text_equal(difference->kind, "fact"))
		return "unknown";
	return value && *value ? value : "(none)";
}

void changes_differences(struct report *report, const struct document *doc, bool many_hosts)
{
	const struct comparison *comparison = doc->comparison;

	if (!comparison->differences.count) {
		const struct host *host = doc->hosts.items;
		const bool is_blind =
			host && host->facts.count && !host_fact(host, "sched_features");

		report_note(report, TONE_FAINT, "The files show no difference between the hosts.%s",
			    is_blind ? " They lack the scheduler's features, which only root can "
				       "read in debugfs."
				     : "");
		return;
	}
	report_heading(report, "What differs between the hosts");
	list_for_each(difference, comparison->differences) {
		const bool named = many_hosts && document_host(doc, difference->new_host);
		const bool plain = text_equal(difference->kind, "host");
		const char *host = named ? host_name(doc, difference->new_host) : NULL;
		SCOPED_FREE char *tag = alloc_printf("%s%s%s", plain ? "" : difference->kind,
						     plain ? "" : " ", difference->name);

		report_item(report, difference->drift ? TONE_BAD : TONE_PLAIN, tag, "%s%s%s → %s",
			    host ? host : "", host ? ": " : "",
			    changes_value(difference, difference->base_value),
			    changes_value(difference, difference->new_value));
	}
}

static size_t count_drift(const struct comparison *comparison)
{
	size_t count = 0;

	list_for_each(difference, comparison->differences)
		count += difference->drift;
	return count;
}

static void drift_rules(const struct document *doc, struct rule_results *results)
{
	SCOPED(text_free) struct text lines = { 0 };

	list_for_each(at, doc->comparison->differences) {
		if (at->drift)
			text_add_item(&lines, "\n", "%s: %s %s: %s → %s",
				      host_name(doc, at->new_host), at->kind, at->name,
				      changes_value(at, at->base_value),
				      changes_value(at, at->new_value));
	}
	rule_result_explain(rule_results_printf(results, "comparison", UNKNOWN_COUNT, "drift",
						doc->comparison->overall,
						"settings that differ: %zu",
						count_drift(doc->comparison)),
			    lines.bytes);
}

static void drift_report(const struct document *doc, struct report *report)
{
	const enum rule_status overall = doc->comparison->overall;
	const size_t count = count_drift(doc->comparison);

	changes_heading(report, doc->comparison);
	changes_differences(report, doc, doc->hosts.count > 2);
	if (count)
		report_verdict(report, TONE_BAD, "Drift: %zu setting%s.", count,
			       count == 1 ? " differs" : "s differ");
	else
		report_verdict(report, tone_of_rule(overall), "No drift%s.",
			       overall == RULE_PASS ? " in what both files show"
						    : ", but not every host could be compared");
}

static void drift_metrics(const struct document *doc, struct metrics *metrics)
{
	metrics_add(metrics, UNKNOWN_COUNT, (double)count_drift(doc->comparison),
		    "ctxbench_drifted_settings",
		    "How many settings differ between two checked hosts.");
}

const struct view drift_view = { drift_report, drift_metrics, drift_rules };
