/*
 * A view presents one section of the document, once for all formats: as report blocks (text,
 * Markdown, HTML), as metrics (Prometheus, Bencher, gha) and as rule results (JUnit, the exit
 * status).
 *
 * The table in view.c says which views each kind of document has. The document may come from a
 * file, so any field may be unknown and any list empty.
 */
#pragma once

#include "common/units.h"
#include "results/views/names.h"

/* Only `report` is required. */
struct view {
	void (*report)(const struct document *doc, struct report *report);
	void (*metrics)(const struct document *doc, struct metrics *metrics);
	void (*rules)(const struct document *doc, struct rule_results *results);
};

extern const struct view worst_hop_view, hosts_view, signoff_view, signoff_table_view,
	check_grid_view, comparison_view, drift_view, trend_view, reproduction_view, plan_view,
	points_view, odd_settings_view, matrix_view, tail_view, counters_view, ops_view, trace_view,
	budget_view, explanation_view, findings_view, runs_view, checks_view, validation_view,
	policy_view, partial_view, published_view, command_view, setup_view;

/* Each runs the views of the document's kind. */
void views_report(const struct document *doc, struct report *report);
void views_metrics(const struct document *doc, struct metrics *metrics);
void views_rules(const struct document *doc, struct rule_results *results);

/* The worst of the document's rule results. It needs no analysis. */
enum rule_status views_verdict(const struct document *doc);

/*
 * For a chart that is seen without its report. Adds notes, and nothing else: the hosts, what all
 * points share, the date and the command.
 */
void conditions_report(const struct document *doc, struct report *report);
