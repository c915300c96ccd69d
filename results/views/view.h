/*
 * A view presents one section of the document, once for all formats: as report blocks (text,
 * Markdown, HTML), as metrics (Prometheus, Bencher, gha) and as test cases (JUnit).
 *
 * Every view sees every document, and adds nothing where its section is absent. The document may
 * come from a file, so any field may be unknown.
 */
#pragma once

#include "results/model/document.h"
#include "results/report/cases.h"
#include "results/report/metrics.h"
#include "results/report/report.h"

/* Ends the verdict of a plan, by which a later --dry-run knows the file. */
#define VIEW_PLAN_MARK "Nothing was measured."

/* Each hook is optional. */
struct view {
	void (*report)(const struct document *doc, struct report *report);
	void (*metrics)(const struct document *doc, struct metrics *metrics);
	void (*cases)(const struct document *doc, struct cases *cases);
};

extern const struct view worst_hop_view, hosts_view, signoff_view, check_grid_view, comparison_view,
	trend_view, reproduction_view, plan_view, points_view, departures_view, matrix_view,
	tail_view, counters_view, ops_view, trace_view, budget_view, findings_view, runs_view,
	checks_view, validation_view, check_findings_view, command_view, setup_view;

/* Each runs every view, in the order of the table in view.c. */
void views_report(const struct document *doc, struct report *report);
void views_metrics(const struct document *doc, struct metrics *metrics);
void views_cases(const struct document *doc, struct cases *cases);
