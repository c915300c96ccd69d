/* The points of a sweep. Matrix cells have a report of their own, but share the metrics and cases.
 */
#include "results/views/points/points.h"

#define USUAL_SWITCHES_PER_HOP 1.05

/* What a point's headline is the time of. */
enum kind {
	KIND_SWITCH,
	KIND_UNPINNED,
	KIND_SEVERAL_RINGS,
	KIND_WAKE_UP,
	KIND_NET_WAKE_UP, /* imported: between CPUs, and with the overhead taken off */
	KIND_UNRESOLVED,
};

static const char *const kind_phrases[] = {
	[KIND_SWITCH] = "a switch costs",
	[KIND_UNPINNED] = "an unpinned switch or wake-up costs",
	[KIND_SEVERAL_RINGS] = "including the wait for other rings, a switch takes",
	[KIND_WAKE_UP] = "a hop between CPUs takes",
	[KIND_NET_WAKE_UP] = "a wake-up between CPUs, without the overhead, takes",
};

static const char *const kind_notes[KIND_UNRESOLVED] = {
	[KIND_UNPINNED] =
		"Unpinned tasks may run on different CPUs, where a hop is a wake-up from idle.",
	[KIND_SEVERAL_RINGS] = "Rings that share a CPU wait for each other. As with lat_ctx -P, "
			       "their figures include that wait.",
	[KIND_NET_WAKE_UP] =
		POINT_WAKE_UP_NOTE " In an imported figure, the overhead is still subtracted.",
};

static enum kind kind_of(const struct point *point)
{
	const bool is_imported_apart = point->status == FIGURE_IMPORTED &&
				       point->config.placement &&
				       !text_equal(point->config.placement, "same-cpu") &&
				       !text_equal(point->config.placement, "balanced") &&
				       !text_equal(point->config.placement, "unpinned");

	if (point_is_wake_up(point))
		return KIND_WAKE_UP;
	if (is_imported_apart && !point_headline_is_hop(point))
		return KIND_NET_WAKE_UP;
	if (point->below_resolution)
		return KIND_UNRESOLVED;
	if (point->config.rings > 1)
		return KIND_SEVERAL_RINGS;
	return text_equal(point->config.placement, "unpinned") ? KIND_UNPINNED : KIND_SWITCH;
}

/* Of the trusted points of one kind: "a switch costs 2.28 µs to 3.10 µs". */
static void add_range(struct text *text, const struct selection *selection, enum kind kind,
		      bool contended)
{
	double least_ns = NAN;
	double most_ns = NAN;

	selection_for_each(point, selection) {
		if (!point_is_trusted(point) || kind_of(point) != kind ||
		    point->contended != contended)
			continue;
		least_ns = fmin(least_ns, point_headline(point)->median);
		most_ns = fmax(most_ns, point_headline(point)->median);
	}
	if (isnan(least_ns))
		return;
	text_add_item(text, "; ", "%s%s %s", contended ? "on a contended core, " : "",
		      kind_phrases[kind], units_time(least_ns).text);
	if (!text_equal(units_time(least_ns).text, units_time(most_ns).text))
		text_add(text, " to %s", units_time(most_ns).text);
}

static void add_verdict(struct report *report, const struct selection *selection)
{
	const struct status_count counts = point_count_statuses(selection, "point");
	SCOPED(text_free) struct text ranges = { 0 };

	for (enum kind kind = 0; kind < KIND_UNRESOLVED; kind++) {
		add_range(&ranges, selection, kind, false);
		add_range(&ranges, selection, kind, true);
	}
	if (!ranges.length)
		report_verdict(report, counts.tone, "%s.", counts.text);
	else
		report_verdict(report, counts.tone, "%s%s %s.", counts.text,
			       counts.tone >= TONE_WARN && !counts.all_stable ? ". Where stable,"
									      : ":",
			       text_string(&ranges));
}

static void note_kinds(struct report *report, const struct selection *selection)
{
	bool is_present[KIND_UNRESOLVED + 1] = { false };
	double most_per_hop = NAN;

	selection_for_each(point, selection) {
		is_present[kind_of(point)] |= point_is_measured(point);
		most_per_hop = fmax(most_per_hop, point->switches_per_hop);
	}
	if (report->is_verbose && most_per_hop > USUAL_SWITCHES_PER_HOP)
		report_note(report, TONE_FAINT,
			    "The kernel counted up to %.2f switches for each hop. If a woken task "
			    "preempts the sender, the sender needs one more switch before it can "
			    "sleep. The figures include these.",
			    most_per_hop);
	for (enum kind kind = 0; kind < KIND_UNRESOLVED; kind++)
		if (is_present[kind] && kind_notes[kind])
			report_note(report, TONE_FAINT, "%s", kind_notes[kind]);
}

static void add_sweep(struct report *report, const struct document *doc,
		      const struct selection *selection)
{
	const bool is_evidence = report->detail;
	SCOPED(groups_free) struct groups hosts = selection_split(selection, 0, true);

	report->detail = true;
	if (report->shows_detail) {
		report_heading(report, "%s", point_cost_name(selection));
		sweep_charts(report, doc);
		if (hosts.list.count == 1)
			report_heading(report, "Figures");
	}
	report->detail = is_evidence;

	const bool in_one_table = hosts.list.count == 1 && !sweep_grid(report, doc, selection);

	if (in_one_table)
		sweep_table(report, doc, selection);
	else if (hosts.list.count > 1 && !is_evidence)
		fleet_side_by_side(report, doc, selection);
	note_kinds(report, selection);
	reasons_list(report, doc, selection);
	if (!is_evidence)
		add_verdict(report, selection);
	report->detail = true;
	for (size_t i = 0; !in_one_table && report->shows_detail && i < hosts.list.count; i++) {
		report_heading(report, "Every point of %s",
			       host_name(doc, groups_first(&hosts, i)->host));
		sweep_table(report, doc, &hosts.list.items[i]);
	}
	report->detail = is_evidence;
}

static void points_report(const struct document *doc, struct report *report)
{
	SCOPED_LIST struct selection selection = selection_of(doc, false);

	if (selection.points.count)
		add_sweep(report, doc, &selection);
	versus_report(doc, report);
}

static struct metric *add_figure(struct metrics *metrics, const struct point *point,
				 const struct figure *figure, const char *name, const char *help)
{
	struct metric *metric =
		series_metric(metrics, point->host, &point->series, figure, name, help);
	SCOPED_FREE char *benchmark = names_benchmark(point);

	names_label_point(metric, point);
	if (figure == point_headline(point))
		metric_track(metric, "%s %s", point_headline_is_hop(point) ? "hop" : "switch",
			     benchmark);
	return metric;
}

#define QUANTITY_METRIC(name, help, ...) \
	point_metric(metrics, point, point->name, "ctxbench_point_" #name, help);

static void add_point_metrics(struct metrics *metrics, const struct point *point)
{
	if (point->status != FIGURE_IMPORTED && point->status != FIGURE_PLANNED)
		point_metric(metrics, point, point->status == FIGURE_STABLE,
			     "ctxbench_point_stable",
			     "1 for a stable point; 0 for an unstable, skipped or failed one.");
	if (!point_is_measured(point))
		return;
	if (!point_is_wake_up(point))
		metric_label(add_figure(metrics, point, &point->switch_ns, "ctxbench_switch_ns",
					"The cost of a context switch: hop time less overhead."),
			     "below_resolution", point->below_resolution ? "true" : NULL);
	add_figure(metrics, point, &point->hop_ns, "ctxbench_hop_ns",
		   "The time of one hop; between CPUs, a wake-up from idle.");
	add_figure(metrics, point, &point->overhead_ns, "ctxbench_overhead_ns",
		   "A hop's calls and working-set walk, without a switch.");
	point_metric(metrics, point, point->cv_percent / 100, "ctxbench_point_cv_ratio",
		     "The coefficient of variation of a point's kept runs.");
	if (!point_is_wake_up(point))
		add_figure(metrics, point, &point->switch_cycles, "ctxbench_switch_cycles",
			   "The cost of a context switch, in cycles of the core's clock.");
	RUN_QUANTITIES(QUANTITY_METRIC)
	modes_metrics(metrics, point);
}

static void points_metrics(const struct document *doc, struct metrics *metrics)
{
	list_for_each(point, doc->points)
		add_point_metrics(metrics, point);
	versus_metrics(doc, metrics);
}

static void points_rules(const struct document *doc, struct rule_results *results)
{
	if (doc->kind == DOCUMENT_COMPARISON)
		return;
	list_for_each(point, doc->points) {
		SCOPED_FREE char *name = names_benchmark(point);
		struct rule_result *result = series_rule(results, "points", point->host, name,
							 &point->series, point_headline(point));
		SCOPED_FREE char *modes = modes_sentence(point);

		if (point_headline_is_hop(point))
			rule_result_explain(result,
					    "The figure is the hop time, not a switch cost.");
		rule_result_explain(result, modes);
	}
	versus_rules(doc, results);
}

const struct view points_view = { points_report, points_metrics, points_rules };
