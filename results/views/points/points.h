/* The parts of the views of points, and what other views say of points in the same words. */
#pragma once

#include "results/analysis/selection.h"
#include "results/views/view.h"

#define POINT_WAKE_UP_NOTE "Between CPUs a hop is a wake-up from idle, not a switch."

/* Its members were on different CPUs, so that a hop is a wake-up from idle. */
bool point_is_wake_up(const struct point *point);

/* The CPUs of a pinned ring and the nodes of its memory, with their distance; "" if unknown. */
ALLOCATES char *point_cpus_text(const struct point *point);
ALLOCATES char *point_nodes_text(const struct point *point);

/* A cell for each of `dimensions`. */
void point_axis_cells(struct table *table, const struct point *point, axis_set dimensions);

/* "2p/16k", as in LMbench's summaries. */
ALLOCATES char *point_short_title(const struct point *point, axis_set dimensions);

/* A time in microseconds, to two decimals, as lat_ctx's users know it. */
void point_us_cell(struct table *table, struct column_spec column, double ns);
void point_range_cell(struct table *table, struct column_spec column, double low_ns,
		      double high_ns);

/* The headline in microseconds, after a mark if it is no stable switch cost; or why it has none.
 * `point` may be NULL. */
void point_marked_cell(struct table *table, struct column_spec column, const struct point *point);

/* "Switch cost"; "Hop time" if that is every headline; "Cost" if they are mixed. */
const char *point_cost_name(const struct selection *selection);

/* A note that explains the marks which these points get. */
void point_explain_marks(struct report *report, const struct selection *selection);

/* A note of what all the points share: the dimensions outside `varying`. */
void point_describe_shared(struct report *report, const char *lead,
			   const struct selection *selection, axis_set varying);

struct status_count point_count_statuses(const struct selection *selection, const char *noun);

/* Says what a hop between CPUs is, if any of these points has such hops. */
void point_note_hops_between_cpus(struct report *report, const struct selection *selection);

/* One host's points, a row each. */
void sweep_table(struct report *report, const struct document *doc,
		 const struct selection *selection);

/* One host's points as a grid. Adds nothing, and gives false, unless just two dimensions vary. */
bool sweep_grid(struct report *report, const struct document *doc,
		const struct selection *selection);

/* Cost against count and against size, and the placements side by side; all hosts together. */
void sweep_charts(struct report *report, const struct document *doc);

/* The one chart that doc->chart asks for. */
int sweep_panel(struct report *report, const struct document *doc, struct error *err);

/* The modes of unpinned rings; an item for each cause, naming its points; and the contended. */
void reasons_list(struct report *report, const struct document *doc,
		  const struct selection *selection);

void modes_metrics(struct metrics *metrics, const struct point *point);

/* "The figure is for members on one CPU (70% of the runs)...", or NULL. The caller frees it. */
char *modes_sentence(const struct point *point);

void versus_report(const struct document *doc, struct report *report);
void versus_metrics(const struct document *doc, struct metrics *metrics);
void versus_rules(const struct document *doc, struct rule_results *results);

/* Several hosts: the table, and a verdict that names the host which stands out, if one does. */
void fleet_side_by_side(struct report *report, const struct document *doc,
			const struct selection *selection);
