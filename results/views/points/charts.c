/* The pictures of a sweep, and of the runs of each point. */
#include <inttypes.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"
#include "results/views/names.h"
#include "results/views/points/points.h"
#include "results/views/series_text.h"
#include "results/views/view.h"

#define MOST_CHARTS 12U

/* One chart shows cost along `x`, with a line for each host or each value of `lines`. */
struct plot {
	const struct document *doc;
	enum axis x;
	axis_set lines;
	bool by_host;
	axis_set of_the_host; /* dimensions that differ only between hosts */
};

static bool all_are_hops(const struct selection *selection)
{
	for (size_t i = 0; i < selection->points.count; i++)
		if (!point_headline_is_hop(selection->points.items[i]))
			return false;
	return true;
}

static const char *quantity_of(const struct selection *selection)
{
	return all_are_hops(selection) ? "Hop time" : "Switch cost";
}

/* The headline, as in the tables. Among switch costs, one that is a hop time is marked. */
static struct chart_dot dot_of(const struct point *point, double x, bool among_hops)
{
	const struct figure *figure = point_headline(point);

	return (struct chart_dot){ x,
				   figure->median,
				   figure->ci_low,
				   figure->ci_high,
				   .marked = !point_is_trusted(point),
				   .contended = point->contended,
				   .is_hop = !among_hops && point_headline_is_hop(point) };
}

static char *name_line(const struct plot *plot, const struct point *first)
{
	if (!plot->by_host)
		return dimension_words(first, plot->lines);

	const char *host = host_name(plot->doc, first->host);
	SCOPED_FREE char *words = dimension_words(first, plot->of_the_host & config_unusual(first));
	char *name = alloc_printf("%s%s%s", host, *words ? ", " : "", words);

	return name;
}

static void add_line(struct chart *chart, const struct plot *plot, struct selection *line,
		     bool among_hops)
{
	SCOPED_FREE char *name = name_line(plot, line->points.items[0]);

	chart_series(chart, SERIES_LINE, name);
	selection_sort(line, AXIS_BIT(plot->x));
	for (size_t i = 0; i < line->points.count; i++) {
		const struct point *point = line->points.items[i];
		const int64_t x =
			plot->x == AXIS_SIZE ? point->config.size_bytes : point->config.processes;

		if (x != UNKNOWN_COUNT)
			chart_dot_within(chart, dot_of(point, (double)x, among_hops));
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

	if (!host || factor <= 0)
		return;
	chart->rules_mean = one_factor ? "processes × working set fills this cache"
				       : "one working set is as large as this cache";
	for (size_t i = 0; i < host->caches.count; i++) {
		const struct host_cache *cache = &host->caches.items[i];
		SCOPED_FREE char *label = alloc_printf("L%" PRId64 " (%s)%s", cache->level,
						       units_size((uint64_t)cache->size_bytes).text,
						       one_factor ? " full" : "");

		if (cache->size_bytes > 0)
			chart_rule_x(chart, (double)cache->size_bytes / (double)factor, label);
	}
}

static void add_chart(struct report *report, const struct plot *plot, const struct selection *facet,
		      axis_set facets)
{
	SCOPED(groups_free)
	struct groups lines = selection_split(facet, plot->lines, plot->by_host);
	SCOPED_FREE char *words = dimension_words(facet->points.items[0], facets);
	const bool by_size = plot->x == AXIS_SIZE;
	const bool all_hops = all_are_hops(facet);
	struct chart *chart = report_chart(
		report,
		(struct chart_axis){ by_size ? "working set of each process" : "processes",
				     by_size ? CHART_BYTES : CHART_NUMBER, .log = true },
		(struct chart_axis){ all_hops ? "hop time" : "switch cost", CHART_NS },
		"%s against %s%s%s", quantity_of(facet), by_size ? "working set" : "process count",
		*words ? ": " : "", words);

	chart->marked_means = "unstable";
	for (size_t i = 0; i < lines.list.count; i++)
		add_line(chart, plot, &lines.list.items[i], all_hops);
	add_cache_rules(chart, plot, facet);
}

static void note_left_out(struct report *report, size_t count)
{
	if (count > MOST_CHARTS)
		report_note(report, TONE_FAINT,
			    "%zu more like these are not drawn; the tables hold every point.",
			    count - MOST_CHARTS);
}

/* The dimensions that vary within some host. The others go with the host's name. */
static axis_set swept_dimensions(const struct groups *hosts)
{
	axis_set swept = 0;

	for (size_t i = 0; i < hosts->list.count; i++)
		swept |= selection_dimensions(&hosts->list.items[i]);
	return swept;
}

static void add_charts(struct report *report, const struct document *doc,
		       const struct selection *measured, const struct groups *hosts, enum axis x)
{
	const axis_set swept = swept_dimensions(hosts);
	const bool by_host = hosts->list.count > 1;
	const axis_set varying = selection_dimensions(measured);
	const axis_set faceted =
		swept | (varying & (AXIS_BIT(AXIS_PROCESSES) | AXIS_BIT(AXIS_SIZE)));
	const axis_set others = faceted & ~AXIS_BIT(x);
	const struct plot plot = { doc, x, by_host ? 0 : others & AXIS_BIT(axes_first(others)),
				   by_host, varying & ~faceted };

	if (!(swept & AXIS_BIT(x)))
		return;

	SCOPED(groups_free)
	struct groups facets = selection_split(measured, others & ~plot.lines, false);

	for (size_t i = 0; i < MIN(facets.list.count, MOST_CHARTS); i++)
		add_chart(report, &plot, &facets.list.items[i], others & ~plot.lines);
	note_left_out(report, facets.list.count);
}

/* For points that differ in neither count nor size. One alone has the chart of its runs. */
static void add_rows(struct report *report, const struct document *doc,
		     const struct selection *measured, axis_set swept)
{
	const axis_set varying = selection_dimensions(measured);
	const bool all_hops = all_are_hops(measured);
	struct chart *chart =
		report_chart(report, (struct chart_axis){ 0 },
			     (struct chart_axis){ all_hops ? "hop time" : "switch cost", CHART_NS },
			     "%s", quantity_of(measured));

	chart->marked_means = "unstable";
	for (size_t i = 0; i < measured->points.count; i++) {
		const struct point *point = measured->points.items[i];
		const char *host = host_name_among_many(doc, point->host);
		const axis_set told =
			swept | (varying & (config_unusual(point) | AXIS_BIT(AXIS_PROCESSES) |
					    AXIS_BIT(AXIS_SIZE)));
		SCOPED_FREE char *words =
			dimension_words(point, told || host ? told : AXIS_BIT(AXIS_PROCESSES));
		SCOPED_FREE char *name =
			alloc_printf("%s%s%s", host ? host : "", host && *words ? ", " : "", words);

		chart_row(chart, name, dot_of(point, 0, all_hops),
			  units_time(point_headline(point)->median).text);
	}
}

static void add_placement_rows(struct table *table, const struct selection *group, const char *name,
			       double most_ns)
{
	for (size_t i = 0; i < group->points.count; i++) {
		const struct point *point = group->points.items[i];
		const bool either = text_equal(point->config.placement, "unpinned");
		const enum tone tone = series_figure_tone(&point->series);

		table_text(table, TONE_PLAIN, i ? "" : name);
		point_axis_cells(table, point, AXIS_BIT(AXIS_PLACEMENT));
		table_text(table, TONE_PLAIN,
			   text_equal(point->config.transport, "spin") ? "cache line"
			   : point_is_wake_up(point)		       ? "wake-up"
			   : either				       ? "switch or wake-up"
								       : "switch");
		point_us_cell(table, tone, point->hop_ns.median);
		point_range_cell(table, TONE_PLAIN, point->hop_ns.ci_low, point->hop_ns.ci_high);
		series_status_cell(table, &point->series);
		table_bar(table, tone, point->hop_ns.median / most_ns);
	}
}

/* A configuration that has only one placement has nothing to stand beside. */
static void drop_lone_points(struct groups *groups)
{
	size_t kept = 0;

	for (size_t i = 0; i < groups->list.count; i++) {
		if (groups->list.items[i].points.count > 1)
			groups->list.items[kept++] = groups->list.items[i];
		else
			selection_free(&groups->list.items[i]);
	}
	groups->list.count = kept;
}

static void add_placements(struct report *report, const struct document *doc,
			   const struct selection *measured)
{
	static const struct column_spec columns[] = {
		{ "a hop is a" }, { "hop µs", COLUMN_NUMBER }, { "95% CI", COLUMN_NUMBER },
		{ "status" },	  { "", COLUMN_BAR },	       { 0 },
	};
	const axis_set others = selection_dimensions(measured) & ~AXIS_BIT(AXIS_PLACEMENT);
	SCOPED(groups_free) struct groups groups = selection_split(measured, others, true);

	drop_lone_points(&groups);
	if (!groups.list.count) {
		return;
	}

	const size_t shown = MIN(groups.list.count, MOST_CHARTS);
	double most_ns = 0;

	report_heading(report, "Placements side by side");
	report_note(report, TONE_FAINT,
		    "These are hop times, so that a switch and a wake-up can be compared.");

	struct table *table = report_table(report, NULL);

	table_column(table, COLUMN_TEXT, "%s", "");
	point_axis_columns(table, AXIS_BIT(AXIS_PLACEMENT));
	table_columns(table, columns);
	for (size_t i = 0; i < shown; i++)
		for (size_t j = 0; j < groups.list.items[i].points.count; j++)
			most_ns =
				fmax(most_ns, groups.list.items[i].points.items[j]->hop_ns.median);
	for (size_t i = 0; i < shown; i++) {
		SCOPED_FREE char *name =
			names_point(doc, groups_first(&groups, i), dimension_axes(others));

		add_placement_rows(table, &groups.list.items[i], name, most_ns);
	}
	note_left_out(report, groups.list.count);
}

void sweep_charts(struct report *report, const struct document *doc,
		  const struct selection *selection)
{
	SCOPED(selection_free) struct selection measured = { 0 };

	for (size_t i = 0; i < selection->points.count; i++)
		if (point_is_measured(selection->points.items[i]))
			LIST_ADD(measured.points, selection->points.items[i]);

	SCOPED(groups_free) struct groups hosts = selection_split(&measured, 0, true);

	add_charts(report, doc, &measured, &hosts, AXIS_PROCESSES);
	add_charts(report, doc, &measured, &hosts, AXIS_SIZE);
	if (!(swept_dimensions(&hosts) & (AXIS_BIT(AXIS_PROCESSES) | AXIS_BIT(AXIS_SIZE))) &&
	    (measured.points.count > 1 ||
	     (measured.points.count && measured.points.items[0]->runs.count < 2)))
		add_rows(report, doc, &measured, swept_dimensions(&hosts));
	if (swept_dimensions(&hosts) & AXIS_BIT(AXIS_PLACEMENT))
		add_placements(report, doc, &measured);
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
	const struct point *points = doc->points.items;
	size_t total = 0;
	size_t unstable = 0;

	for (size_t i = 0; report->shows_detail && i < doc->points.count; i++) {
		total += has_runs(&points[i]);
		unstable += has_runs(&points[i]) && !point_is_trusted(&points[i]);
	}
	if (!total)
		return;

	/* Where there are too many, the unstable points have the first claim. */
	const axis_set varying = config_varying(points, doc->points.count);
	const bool is_alone = doc->points.count == 1;
	size_t room_unstable = MIN(unstable, MOST_RUN_CHARTS);
	size_t room_others = MOST_RUN_CHARTS - room_unstable;

	report->detail = true;
	if (!is_alone) {
		report_heading(report, "Runs in time order");
		report_note(
			report, TONE_FAINT,
			"Each dot is one freshly started ring, and the dashed line is the median. "
			"Crosses are disturbed runs, discarded because the CPU was slow or "
			"shared.");
	}
	for (size_t i = 0; i < doc->points.count; i++) {
		size_t *room = point_is_trusted(&points[i]) ? &room_others : &room_unstable;

		if (has_runs(&points[i]) && *room) {
			add_runs(report, doc, &points[i], varying, is_alone);
			(*room)--;
		}
	}
	if (total > MOST_RUN_CHARTS)
		report_note(report, TONE_FAINT,
			    "%zu more points are not drawn; JSON holds every run.",
			    total - MOST_RUN_CHARTS);
}

const struct view runs_view = { runs_report };
