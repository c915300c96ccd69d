#include "results/views/view.h"

static const struct view *const views[] = {
	&worst_hop_view,      &check_grid_view, &hosts_view,	    &signoff_view,
	&comparison_view,     &trend_view,	&reproduction_view, &plan_view,
	&points_view,	      &departures_view, &matrix_view,	    &tail_view,
	&counters_view,	      &ops_view,	&trace_view,	    &budget_view,
	&findings_view,	      &runs_view,	&validation_view,   &checks_view,
	&check_findings_view, &command_view,	&setup_view,
};

void views_report(const struct document *doc, struct report *report)
{
	report->is_verbose = report->shows_detail || report->is_for_others ||
			     doc->verbosity == VERBOSITY_VERBOSE;
	for (size_t i = 0; i < COUNT_OF(views); i++) {
		report->detail = false;
		if (views[i]->report)
			views[i]->report(doc, report);
	}
	for (size_t i = 0; i < report->blocks.count; i++)
		if (report->blocks.items[i]->kind == BLOCK_TABLE)
			table_finish(&report->blocks.items[i]->table, report->is_verbose);
}

void views_metrics(const struct document *doc, struct metrics *metrics)
{
	for (size_t i = 0; i < COUNT_OF(views); i++)
		if (views[i]->metrics)
			views[i]->metrics(doc, metrics);
}

void views_cases(const struct document *doc, struct cases *cases)
{
	for (size_t i = 0; i < COUNT_OF(views); i++)
		if (views[i]->cases)
			views[i]->cases(doc, cases);
}
