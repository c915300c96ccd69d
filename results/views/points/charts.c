/* The pictures of a sweep, and of the runs of each point. */
#include <inttypes.h>
#include <string.h>

#include "results/views/points/points.h"

#define MOST_CHARTS 12U

#define NUMERIC_AXES (AXIS_BIT(AXIS_PROCESSES) | AXIS_BIT(AXIS_SIZE))

static const struct {
	const char *title;
	struct chart_axis axis;
} quantities[] = {
	[CHART_METRIC_SWITCH] = { "Switch cost", { "switch cost", CHART_NS } },
	[CHART_METRIC_HOP] = { "Hop time", { "hop time", CHART_NS } },
	[CHART_METRIC_CYCLES] = { "Switch cost in cycles", { "switch cost in cycles" } },
};

/* The axes that a line can run along. */
static const struct {
	const char *name;
	struct chart_axis axis;
} scales[AXIS_COUNT] = {
	[AXIS_PROCESSES] = { "process count", { "processes", .log = true } },
	[AXIS_SIZE] = { "working set", { "working set of each process", CHART_BYTES, true } },
	[AXIS_RINGS] = { "ring count", { "rings", .log = true } },
};

/* One chart shows `metric` along `x`, with a line for each value of `lines`, and for each host. */
struct plot {
	const struct document *doc;
	enum chart_metric metric;
	enum axis x;
	axis_set lines;
	axis_set of_the_host; /* dimensions that differ only between hosts */
	bool by_host;
};

/* Its y is NaN for a point without that quantity: no other ever stands in. */
static struct chart_dot dot_of(const struct point *point, enum chart_metric metric, double x)
{
	const struct figure *figure = metric == CHART_METRIC_HOP      ? &point->hop_ns
				      : metric == CHART_METRIC_SWITCH ? &point->switch_ns
								      : &point->switch_cycles;

	return (struct chart_dot){ x,
				   metric != CHART_METRIC_HOP && point_headline_is_hop(point)
					   ? NAN
					   : figure->median,
				   figure->ci_low,
				   figure->ci_high,
				   .marked = !point_is_trusted(point),
				   .contended = point->contended };
}

static size_t count_dots(const struct selection *selection, enum chart_metric metric)
{
	size_t count = 0;

	selection_for_each(point, selection)
		if (!isnan(dot_of(point, metric, 0).y))
			count++;
	return count;
}

/* Hop times get a chart only where some point has no switch cost. */
static bool needs_chart(const struct selection *selection, enum chart_metric metric)
{
	const size_t switches = count_dots(selection, CHART_METRIC_SWITCH);

	return metric == CHART_METRIC_HOP ? switches < selection->points.count : switches > 0;
}

static void explain_dots(struct chart *chart, const struct selection *selection,
			 enum chart_metric metric)
{
	chart->marked_means = "unstable";
	if (count_dots(selection, metric) < selection->points.count)
		chart->note = metric == CHART_METRIC_HOP
				      ? "Not drawn: points without a hop time."
				      : "Not drawn: points with no measurable switch cost.";
}

/* The point's values on `dimensions`, after its host if there are several. */
static char *name_of(const struct plot *plot, const struct point *point, axis_set dimensions)
{
	const char *host = plot->by_host ? host_name(plot->doc, point->host) : "";
	SCOPED_FREE char *words =
		dimension_words(point, dimensions | (plot->of_the_host & config_unusual(point)));

	return alloc_printf("%s%s%s", host, *host && *words ? ", " : "", words);
}

static void add_line(struct chart *chart, const struct plot *plot, struct selection *line)
{
	SCOPED_FREE char *name = name_of(plot, line->points.items[0], plot->lines);

	chart_series(chart, SERIES_LINE, name);
	selection_sort(line, AXIS_BIT(plot->x));
	selection_for_each(point, line) {
		struct config config = point->config;
		const int64_t x = *config_number(&config, plot->x);

		if (x != UNKNOWN_COUNT)
			chart_dot_within(chart, dot_of(point, plot->metric, (double)x));
	}
}

/* A host that has the caches of every point's host, or NULL. */
static const struct host *common_caches(const struct document *doc, const struct selection *facet)
{
	const struct host *first = document_host(doc, facet->points.items[0]->host);

	for (size_t i = 1; first && i < facet->points.count; i++) {
		const struct host *host = document_host(doc, facet->points.items[i]->host);

		if (!host || host->caches.count != first->caches.count ||
		    (host->caches.count &&
		     memcmp(host->caches.items, first->caches.items,
			    host->caches.count * sizeof(*host->caches.items)) != 0))
			return NULL;
	}
	return first;
}

/* Where a cache fills depends on the count, so with several counts its size is marked instead. */
static void add_cache_rules(struct chart *chart, const struct plot *plot,
			    const struct selection *facet)
{
	const struct point *first = facet->points.items[0];
	const struct host *host = common_caches(plot->doc, facet);
	const bool by_size = plot->x == AXIS_SIZE;
	const bool one_factor =
		!(selection_dimensions(facet) & AXIS_BIT(by_size ? AXIS_PROCESSES : AXIS_SIZE));
	const int64_t factor = !one_factor ? by_size
			       : by_size   ? first->config.processes
					   : first->config.size_bytes;

	if (!host || factor <= 0 || plot->x == AXIS_RINGS)
		return;
	chart->rules_mean = one_factor ? "processes × working set fills this cache"
				       : "one working set is as large as this cache";
	list_for_each(cache, host->caches) {
		SCOPED_FREE char *label = alloc_printf("L%" PRId64 " (%s)%s", cache->level,
						       units_size((uint64_t)cache->size_bytes).text,
						       one_factor ? " full" : "");

		if (cache->size_bytes > 0)
			chart_rule_x(chart, (double)cache->size_bytes / (double)factor, label);
	}
}

static struct chart *add_lines(struct report *report, const struct plot *plot,
			       const struct selection *facet, axis_set facets)
{
	SCOPED(groups_free) struct groups lines = selection_split(facet, plot->lines, true);
	SCOPED_FREE char *words = dimension_words(facet->points.items[0], facets);
	struct chart *chart = report_chart(
		report, scales[plot->x].axis, quantities[plot->metric].axis, "%s against %s%s%s",
		quantities[plot->metric].title, scales[plot->x].name, *words ? ": " : "", words);

	explain_dots(chart, facet, plot->metric);
	for (size_t i = 0; i < lines.list.count; i++)
		add_line(chart, plot, &lines.list.items[i]);
	add_cache_rules(chart, plot, facet);
	return chart;
}

/* A row for each point. Those of one line follow each other. */
static struct chart *add_rows(struct report *report, const struct plot *plot,
			      const struct selection *measured, axis_set named)
{
	SCOPED(groups_free) struct groups lines = selection_split(measured, plot->lines, true);
	struct chart *chart =
		report_chart(report, (struct chart_axis){ 0 }, quantities[plot->metric].axis, "%s",
			     quantities[plot->metric].title);

	explain_dots(chart, measured, plot->metric);
	list_for_each(line, lines.list) {
		selection_for_each(point, line) {
			const struct chart_dot dot = dot_of(point, plot->metric, 0);
			SCOPED_FREE char *name =
				name_of(plot, point,
					named || plot->by_host ? named : AXIS_BIT(AXIS_PROCESSES));
			SCOPED_FREE char *cycles = alloc_printf("%.0f", dot.y);

			chart_row(chart, name, dot,
				  plot->metric == CHART_METRIC_CYCLES ? cycles
								      : units_time(dot.y).text);
		}
	}
	return chart;
}

static void note_left_out(struct report *report, size_t count)
{
	if (count > MOST_CHARTS)
		report_note(report, TONE_FAINT,
			    "%zu more like these are not drawn; the tables hold every point.",
			    count - MOST_CHARTS);
}

/* The dimensions that vary within some host. */
static axis_set swept_dimensions(const struct selection *measured)
{
	SCOPED(groups_free) struct groups hosts = selection_split(measured, 0, true);
	axis_set swept = 0;

	list_for_each(host, hosts.list)
		swept |= selection_dimensions(host);
	return swept;
}

/* With a line for each host, and for each configuration apart from `x`. */
static struct plot plot_of(const struct document *doc, const struct selection *measured,
			   enum chart_metric metric, enum axis x)
{
	const axis_set varying = selection_dimensions(measured);
	const axis_set named = swept_dimensions(measured) | (varying & NUMERIC_AXES);
	struct plot plot = { doc, metric, x, named & ~AXIS_BIT(x), varying & ~named };

	selection_for_each(point, measured)
		plot.by_host |= point->host != measured->points.items[0]->host;
	return plot;
}

/* The hosts, or else one dimension, get the lines. Every other dimension gets charts. */
static void add_charts(struct report *report, struct plot plot, const struct selection *measured)
{
	const axis_set others = plot.lines;

	plot.lines = plot.by_host ? 0 : others & AXIS_BIT(axes_first(others));

	SCOPED(groups_free)
	struct groups facets = selection_split(measured, others & ~plot.lines, false);
	size_t count = 0;

	list_for_each(facet, facets.list)
		if (needs_chart(facet, plot.metric) && ++count <= MOST_CHARTS)
			add_lines(report, &plot, facet, others & ~plot.lines);
	note_left_out(report, count);
}

static void add_placement_rows(struct table *table, const struct selection *group, const char *name,
			       double most_ns)
{
	for (size_t i = 0; i < group->points.count; i++) {
		const struct point *point = group->points.items[i];
		const bool either = text_equal(point->config.placement, "unpinned");
		const enum tone tone = series_figure_tone(&point->series);

		table_row(table);
		table_text(table, COLUMN(""), i ? "" : name);
		point_axis_cells(table, point, AXIS_BIT(AXIS_PLACEMENT));
		table_text(table, COLUMN("a hop is a"),
			   text_equal(point->config.transport, "spin") ? "cache line"
			   : point_is_wake_up(point)		       ? "wake-up"
			   : either				       ? "switch or wake-up"
								       : "switch");
		point_us_cell(table, COLUMN("hop µs", tone), point->hop_ns.median);
		point_range_cell(table, COLUMN("95% CI"), point->hop_ns.ci_low,
				 point->hop_ns.ci_high);
		series_status_cell(table, COLUMN("status"), &point->series);
		table_bar(table, COLUMN("", tone), point->hop_ns.median / most_ns);
	}
}

static void add_placements(struct report *report, const struct document *doc,
			   const struct selection *measured)
{
	const axis_set others = selection_dimensions(measured) & ~AXIS_BIT(AXIS_PLACEMENT);
	SCOPED(groups_free) struct groups groups = selection_split(measured, others, true);
	const struct selection *shown[MOST_CHARTS];
	size_t count = 0;
	double most_ns = 0;

	/* A configuration that has only one placement has nothing to stand beside. */
	list_for_each(group, groups.list) {
		if (group->points.count < 2 || ++count > MOST_CHARTS)
			continue;
		shown[count - 1] = group;
		selection_for_each(point, group)
			most_ns = fmax(most_ns, point->hop_ns.median);
	}
	if (!count)
		return;
	report_heading(report, "Placements side by side");
	report_note(report, TONE_FAINT,
		    "These are hop times, so that a switch and a wake-up can be compared.");

	struct table *table = report_table(report);

	for (size_t i = 0; i < MIN(count, MOST_CHARTS); i++) {
		SCOPED_FREE char *name =
			names_point(doc, shown[i]->points.items[0], dimension_axes(others));

		add_placement_rows(table, shown[i], name, most_ns);
	}
	note_left_out(report, count);
}

static bool is_drawn(const struct point *point)
{
	return !point->matrix && point_is_measured(point);
}

void sweep_charts(struct report *report, const struct document *doc)
{
	SCOPED_LIST struct selection measured = selection_where(doc, is_drawn);
	const axis_set swept = swept_dimensions(&measured);

	/* One point alone has the chart of its runs. */
	if (measured.points.count == 1 && measured.points.items[0]->runs.count > 1)
		return;
	for (enum chart_metric metric = CHART_METRIC_SWITCH; metric <= CHART_METRIC_HOP; metric++) {
		const struct plot whole = plot_of(doc, &measured, metric, AXIS_COUNT);

		axes_for_each(x, swept & NUMERIC_AXES)
			add_charts(report, plot_of(doc, &measured, metric, x), &measured);
		if (!(swept & NUMERIC_AXES) && needs_chart(&measured, metric))
			add_rows(report, &whole, &measured, whole.lines);
	}
	if (swept & AXIS_BIT(AXIS_PLACEMENT))
		add_placements(report, doc, &measured);
}

int sweep_panel(struct report *report, const struct document *doc, struct error *err)
{
	SCOPED_LIST struct selection measured = selection_where(doc, is_drawn);
	const axis_set swept = swept_dimensions(&measured);
	const enum axis x = axes_first(doc->chart.axis ?: swept);
	const enum chart_metric metric = doc->chart.metric
						 ?: needs_chart(&measured, CHART_METRIC_SWITCH)
						    ? CHART_METRIC_SWITCH
						    : CHART_METRIC_HOP;
	const struct plot plot = plot_of(doc, &measured, metric, x);

	if (!count_dots(&measured, metric))
		return error_set(err, -EINVAL, "no point of a sweep here has a %s",
				 measured.points.count ? quantities[metric].axis.title : "figure");
	if (x < AXIS_COUNT && !(selection_dimensions(&measured) & AXIS_BIT(x)))
		return error_set(err, -EINVAL,
				 "--chart %s: all measured points have the same value",
				 axis_spec(x)->option);

	struct chart *chart =
		x < AXIS_COUNT && scales[x].name
			? add_lines(report, &plot, &measured, 0)
			: add_rows(report, &plot, &measured, (plot.lines | AXIS_BIT(x)) & AXES_ALL);

	chart->for_paper = true;
	return 0;
}

#define MOST_RUN_CHARTS 192U

static bool has_runs(const struct point *point)
{
	return point_is_measured(point) && point->runs.count > 1;
}

static void add_runs(struct report *report, const struct document *doc, const struct point *point,
		     axis_set varying, bool is_alone)
{
	const struct run *runs = point->runs.items;
	const bool timed = !isnan(runs[0].at_ns) && !isnan(runs[point->runs.count - 1].at_ns);
	SCOPED_FREE char *name = names_point(doc, point, varying);
	struct chart *chart = report_chart(
		report,
		(struct chart_axis){ timed ? "time into the measurement" : "run",
				     timed ? CHART_NS : CHART_NUMBER },
		(struct chart_axis){ point_headline_is_hop(point) ? "hop time" : "switch cost",
				     CHART_NS },
		"%s%s%s%s", is_alone ? "Runs in time order: " : "", name,
		point_headline_is_hop(point) ? ", hop time" : "",
		!point_is_trusted(point) ? ", unstable"
		: point->contended	 ? ", contended"
					 : "");

	chart->small = !is_alone;
	chart->marked_means = "a disturbed run, discarded";
	chart->rules_mean = "the median";
	chart_series(chart, SERIES_SCATTER, "a run");
	for (size_t i = 0; i < point->runs.count; i++)
		chart_dot(chart, timed ? runs[i].at_ns : (double)i + 1,
			  point_run_headline(point)(&runs[i]), runs[i].disturbed);
	chart_rule_y(chart, point_headline(point)->median, "");
}

static void runs_report(const struct document *doc, struct report *report)
{
	SCOPED_LIST struct selection drawn = selection_where(doc, has_runs);
	size_t unstable = 0;

	if (!report->shows_detail || !drawn.points.count)
		return;
	selection_for_each(point, &drawn)
		unstable += !point_is_trusted(point);

	/* Where there are too many, the unstable points have the first claim. */
	size_t room_unstable = MIN(unstable, MOST_RUN_CHARTS),
	       room_others = MOST_RUN_CHARTS - room_unstable;
	const axis_set varying = config_varying(doc->points.items, doc->points.count);
	const bool is_alone = doc->points.count == 1;

	if (!is_alone) {
		report_heading(report, "Runs in time order");
		report_note(report, TONE_FAINT,
			    "Each dot is one freshly started ring, and the dashed line is the "
			    "median. Crosses are disturbed runs, discarded because the CPU was "
			    "slow or shared.");
	}
	selection_for_each(point, &drawn) {
		size_t *room = point_is_trusted(point) ? &room_others : &room_unstable;

		if (*room) {
			add_runs(report, doc, point, varying, is_alone);
			(*room)--;
		}
	}
	if (drawn.points.count > MOST_RUN_CHARTS)
		report_note(report, TONE_FAINT,
			    "%zu more points are not drawn; JSON holds every run.",
			    drawn.points.count - MOST_RUN_CHARTS);
}

const struct view runs_view = { runs_report };
