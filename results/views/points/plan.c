/* What --dry-run would have measured. */
#include "results/views/points/points.h"

static void add_plan(struct report *report, const struct selection *selection)
{
	const axis_set varying = selection_dimensions(selection) & ~AXIS_BIT(AXIS_CPUS);
	const axis_set shown = varying ? varying : AXIS_BIT(AXIS_PROCESSES);
	double most_bytes = 0;

	point_describe_shared(report, "Plan", selection, shown | AXIS_BIT(AXIS_CPUS));

	struct table *table = report_table(report);

	selection_for_each(point, selection) {
		const bool planned = point->status == FIGURE_PLANNED;
		SCOPED_FREE char *cpus = point_cpus_text(point), *nodes = point_nodes_text(point);

		table_row(table);
		point_axis_cells(table, point, shown);
		table_text(table, COLUMN("CPUs"), *cpus ? cpus : planned ? "any" : NULL);
		table_text(table, COLUMN("memory nodes", .brief = "nodes"), *nodes ? nodes : NULL);
		table_text(table, COLUMN("status", names_status_tone(point->status)),
			   figure_status_name(point->status));
		most_bytes = fmax(most_bytes, planned ? config_memory_bytes(&point->config) : 0);
	}
	if (most_bytes > 0)
		report_note(report, TONE_PLAIN,
			    "Memory needed: %s, for the working sets of the largest point.",
			    units_memory(most_bytes).text);
	point_note_hops_between_cpus(report, selection);
}

static void plan_report(const struct document *doc, struct report *report)
{
	if (!doc->points.count)
		return;

	SCOPED_LIST struct selection selection = selection_where(doc, NULL);
	const struct status_count counts = point_count_statuses(
		&selection, selection.points.items[0]->matrix ? "CPU pair" : "point");
	const double limit_ns = doc->rule ? doc->rule->max_time_ns : NAN;

	add_plan(report, &selection);
	reasons_list(report, doc, &selection);
	report_verdict(report, counts.tone, "%s. Nothing was measured.", counts.text);
	if (doc->estimated_ns > 0)
		report_verdict(report, TONE_PLAIN, "Estimated time: %s%s%s.",
			       units_time(doc->estimated_ns).text,
			       isnan(limit_ns) ? "" : "; the limit is ",
			       isnan(limit_ns) ? "" : units_time(limit_ns).text);
}

const struct view plan_view = { plan_report };
