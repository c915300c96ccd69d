#include "results/views/view.h"

/* Sets of kinds. */
enum {
	CHECKS = 1 << DOCUMENT_CHECKS,
	PLAN = 1 << DOCUMENT_PLAN,
	FIGURES = 1 << DOCUMENT_FIGURES,
	TRACE = 1 << DOCUMENT_TRACE,
	SIGNOFF = 1 << DOCUMENT_SIGNOFF,
	SIGNOFFS = 1 << DOCUMENT_SIGNOFFS,
	BUDGET = 1 << DOCUMENT_BUDGET,
	COMPARISON = 1 << DOCUMENT_COMPARISON,
	DRIFT = 1 << DOCUMENT_DRIFT,
	TREND = 1 << DOCUMENT_TREND,
	PUBLISHED = 1 << DOCUMENT_PUBLISHED,
	REPRODUCTION = 1 << DOCUMENT_REPRODUCTION,
	EXPLANATION = 1 << DOCUMENT_EXPLANATION,
	ALL = (1 << DOCUMENT_KIND_COUNT) - 1,

	/* The figures are the answer; or they are the evidence for another section's answer. */
	MEASURED = FIGURES | TRACE | BUDGET,
	JUDGED = SIGNOFF | COMPARISON | TREND | PUBLISHED | REPRODUCTION | EXPLANATION,
};

/* Which views each kind has, in the order of the report. */
static const struct view_use {
	const struct view *view;
	unsigned shown;
	unsigned detail;     /* in HTML alone */
	unsigned unreported; /* only its metrics and rule results */
} uses[] = {
	{ &worst_hop_view, MEASURED | SIGNOFF },
	{ &signoff_table_view, SIGNOFFS | FIGURES },
	{ &check_grid_view, CHECKS, .detail = MEASURED | PLAN | EXPLANATION },
	{ &partial_view, ALL },
	{ &hosts_view, MEASURED | PLAN | EXPLANATION | SIGNOFFS,
	  .detail = CHECKS | COMPARISON | DRIFT | REPRODUCTION,
	  .unreported = SIGNOFF | TREND | PUBLISHED },
	{ &signoff_view, SIGNOFF, .unreported = SIGNOFFS | FIGURES | CHECKS },
	{ &comparison_view, COMPARISON },
	{ &drift_view, DRIFT },
	{ &trend_view, TREND },
	{ &published_view, PUBLISHED },
	{ &reproduction_view, REPRODUCTION },
	{ &explanation_view, EXPLANATION | FIGURES },
	{ &plan_view, PLAN },
	{ &points_view, MEASURED, .detail = JUDGED, .unreported = PLAN | SIGNOFFS },
	{ &odd_settings_view, MEASURED | PLAN | CHECKS | SIGNOFFS },
	{ &matrix_view, MEASURED, .detail = JUDGED },
	{ &tail_view, MEASURED, .detail = JUDGED, .unreported = SIGNOFFS },
	{ &counters_view, MEASURED, .detail = JUDGED },
	{ &ops_view, FIGURES | TRACE | PLAN, .detail = BUDGET | JUDGED },
	{ &trace_view, MEASURED | SIGNOFF },
	{ &budget_view, MEASURED },
	{ &findings_view, ALL & ~CHECKS },
	{ &policy_view, SIGNOFF },
	{ &runs_view, .detail = MEASURED | JUDGED },
	{ &validation_view, MEASURED | PLAN | CHECKS | SIGNOFFS, .unreported = SIGNOFF },
	{ &checks_view, ALL & ~(SIGNOFF | SIGNOFFS), .detail = SIGNOFF | SIGNOFFS },
	{ &findings_view, CHECKS },
	{ &command_view, .detail = ALL },
	{ &setup_view, ALL },
};

static bool is_used(const struct view_use *use, const struct document *doc)
{
	return (use->shown | use->detail | use->unreported) & 1U << doc->kind;
}

void views_report(const struct document *doc, struct report *report)
{
	report->is_verbose = report->shows_detail || report->is_for_others ||
			     doc->verbosity == VERBOSITY_VERBOSE;
	for (size_t i = 0; i < COUNT_OF(uses); i++) {
		report->detail = uses[i].detail & 1U << doc->kind;
		if (report->detail || uses[i].shown & 1U << doc->kind)
			uses[i].view->report(doc, report);
	}
	report_finish(report);
}

void views_metrics(const struct document *doc, struct metrics *metrics)
{
	for (size_t i = 0; i < COUNT_OF(uses); i++)
		if (is_used(&uses[i], doc) && uses[i].view->metrics)
			uses[i].view->metrics(doc, metrics);
}

/* A result that is only shown on the way to the document's own verdict does not count in it. */
static bool counts(const struct document *doc, const struct rule_result *result)
{
	if (doc->comparison)
		return text_equal(result->section, "comparison");
	if (doc->reproduction && result->host != UNKNOWN_COUNT)
		return result->host == doc->reproduction->measured_host;

	/* The rings count only through the parts. */
	if (doc->kind == DOCUMENT_EXPLANATION && result->status == RULE_INCONCLUSIVE)
		return !text_equal(result->section, "points") &&
		       !text_equal(result->section, "versus");

	/* A policy has a rule of its own for an unstable point. */
	return !doc->validation || result->status != RULE_INCONCLUSIVE ||
	       !text_equal(result->section, "points");
}

void views_rules(const struct document *doc, struct rule_results *results)
{
	for (size_t i = 0; i < COUNT_OF(uses); i++)
		if (is_used(&uses[i], doc) && uses[i].view->rules)
			uses[i].view->rules(doc, results);
	for (size_t i = 0; i < results->count; i++)
		if (results->items[i].status != RULE_PASS && !counts(doc, &results->items[i]))
			results->items[i].status = RULE_SKIPPED;
}

enum rule_status views_verdict(const struct document *doc)
{
	SCOPED(rule_results_free) struct rule_results results = { 0 };

	views_rules(doc, &results);
	return rule_results_verdict(&results);
}
