/* The points of one host: a row for each, or a grid if two dimensions vary. */
#include <inttypes.h>
#include <stdlib.h>

#include "results/analysis/analysis.h"
#include "results/views/points/points.h"

static bool size_cost_any(const struct document *doc, const struct selection *selection)
{
	selection_for_each(point, selection)
		if (size_cost_of(doc, point))
			return true;
	return false;
}

static void size_cost_cell(struct table *table, const char *title, const struct document *doc,
			   const struct point *point)
{
	const struct size_cost *cost = point ? size_cost_of(doc, point) : NULL;
	const bool is_unsure = cost && cost->is_unsure;

	table_figure(table, COLUMN(title, is_unsure ? TONE_WARN : TONE_PLAIN), cost, "%s%+.2f",
		     is_unsure ? "? " : "",
		     !cost || fabs(cost->rise_ns) < 5 ? 0 : cost->rise_ns / (double)NS_PER_US);
}

static void cache_cell(struct table *table, const char *title, const struct document *doc,
		       const struct point *point)
{
	const int64_t level = point ? size_cost_cache_passed(doc, point) : 0;

	table_figure(table, COLUMN(title), level, "L%" PRId64, level);
}

static void size_cost_explain(struct report *report, const struct document *doc,
			      const struct selection *selection)
{
	bool is_marked = false;

	selection_for_each(point, selection)
		is_marked |= size_cost_of(doc, point) && size_cost_of(doc, point)->is_unsure;
	if (report->is_verbose)
		report_note(
			report, TONE_FAINT,
			"The extra cost over size 0 is the time to refill the caches and the TLB.");
	if (is_marked)
		report_note(
			report, TONE_FAINT,
			"?: this size or size 0 is unstable, contended or too small to measure.");
}

static void size_cost_explain_caches(struct report *report, const struct host *host)
{
	SCOPED(text_free) struct text sizes = { 0 };

	list_for_each(cache, host->caches)
		if (cache->size_bytes > 0)
			text_add_item(&sizes, ", ", "L%" PRId64 " %s", cache->level,
				      units_memory((double)cache->size_bytes).text);
	if (sizes.length)
		report_note(report, TONE_FAINT,
			    "A cache is exceeded when processes × size is larger than it: %s.",
			    text_string(&sizes));
}

/* What the table needs to know of all its points before it can write the first. */
struct outline {
	axis_set dimensions;
	const struct document *doc;
	bool has_rise;
	bool cpus_vary, nodes_vary;
	bool switches, wake_ups, unresolved; /* the kinds of headline */
	bool hops, runs, caches;
	double most_ns;
};

/* Whether the measured points' places differ. Any place is shown if the axis itself varies. */
static bool shows_place(const struct selection *selection, char *(*text_of)(const struct point *),
			bool is_swept)
{
	SCOPED_FREE char *first = NULL;

	selection_for_each(point, selection) {
		SCOPED_FREE char *place = text_of(point);

		if (!point_is_measured(point) || !*place)
			continue;
		first = first ?: alloc_string(place);
		if (is_swept || !text_equal(place, first))
			return true;
	}
	return false;
}

static struct outline outline_of(const struct document *doc, const struct selection *selection)
{
	const axis_set varying = selection_dimensions(selection);
	struct outline outline = {
		varying ?: AXIS_BIT(AXIS_PROCESSES),
		doc,
		size_cost_any(doc, selection),
		shows_place(selection, point_cpus_text, varying & AXIS_BIT(AXIS_PLACEMENT)),
		shows_place(selection, point_nodes_text, varying & AXIS_BIT(AXIS_MEM)),
	};

	selection_for_each(point, selection) {
		if (!point_is_measured(point))
			continue;
		outline.wake_ups |= point_is_wake_up(point);
		outline.unresolved |= !point_is_wake_up(point) && point_headline_is_hop(point);
		outline.switches |= !point_is_wake_up(point) && !point_headline_is_hop(point);
		outline.hops |= !isnan(point->hop_ns.median) && !point_headline_is_hop(point);
		outline.runs |= point->runs.count > (point->status == FIGURE_IMPORTED);
		outline.caches |= size_cost_cache_passed(doc, point) > 0;
		outline.most_ns = fmax(outline.most_ns, point_headline(point)->median);
	}
	outline.caches &=
		(outline.dimensions & (AXIS_BIT(AXIS_SIZE) | AXIS_BIT(AXIS_PROCESSES))) != 0;
	return outline;
}

static bool is_mixed(const struct outline *outline)
{
	return outline->switches + outline->wake_ups + outline->unresolved > 1;
}

static bool shows_rise(const struct outline *outline)
{
	return outline->dimensions & AXIS_BIT(AXIS_SIZE) && outline->has_rise;
}

static void add_headline(struct table *table, const struct outline *outline,
			 const struct point *point)
{
	const struct figure *ns = point_headline(point);
	const bool all_hops = !outline->switches && (outline->wake_ups || outline->unresolved);

	if (is_mixed(outline))
		point_marked_cell(table, COLUMN("cost µs", .brief = "cost"), point);
	else
		point_us_cell(table,
			      COLUMN(all_hops ? "hop µs" : "switch µs",
				     series_figure_tone(&point->series),
				     .brief = all_hops ? "hop" : "switch"),
			      ns->median);
	point_range_cell(table, COLUMN("95% CI", .spare = 1, .optional = true), ns->ci_low,
			 ns->ci_high);
}

#define DETAIL(title, ...) COLUMN(title, __VA_ARGS__, .optional = true, .verbose = true)

static void add_figures(struct table *table, const struct outline *outline,
			const struct point *point)
{
	const bool is_measured = point_is_measured(point);
	const int64_t passed = is_measured ? size_cost_cache_passed(outline->doc, point) : 0;
	const int64_t kept = (int64_t)series_kept_runs(&point->series);
	SCOPED_FREE char *cache = passed ? alloc_printf("L%" PRId64, passed) : alloc_string("");

	table_number(table, DETAIL("cycles", .spare = 2),
		     point_headline_is_hop(point) ? NAN : point->switch_cycles.median, 0, "");
	if (shows_rise(outline))
		size_cost_cell(table, "vs size 0", outline->doc, is_measured ? point : NULL);
	if (outline->caches)
		table_text(table, COLUMN("exceeds"), is_measured ? cache : NULL);
	table_number(table, COLUMN("CV", .spare = 1, .optional = true), point->cv_percent, 1, "%");
	table_number(table, DETAIL("CV all", .spare = 6, "all"), point->cv_all_runs_percent, 1,
		     "%");
	if (outline->unresolved)
		point_us_cell(table,
			      COLUMN("switch", point->below_resolution ? TONE_FAINT : TONE_PLAIN,
				     .optional = true),
			      point_is_wake_up(point) ? NAN : point->switch_ns.median);
	if (outline->hops)
		point_us_cell(table, DETAIL("hop", .spare = 3), point->hop_ns.median);
	point_us_cell(table, DETAIL("overhead", .spare = 7, "ovr"), point->overhead_ns.median);
	for (const struct run_quantity *quantity = run_quantities; quantity->key; quantity++)
		if (quantity->heading)
			table_number(table, DETAIL(quantity->heading, .spare = 5),
				     series_quantity(&point->series, quantity) / quantity->unit, 2,
				     "");
	if (!outline->runs)
		return;
	table_count(table, DETAIL("kept", .spare = 4), is_measured ? kept : UNKNOWN_COUNT);
	table_count(table, DETAIL("disturbed", .spare = 4, "dist"),
		    is_measured ? (int64_t)point->runs.count - kept : UNKNOWN_COUNT);
}

static void add_row(struct table *table, const struct outline *outline, const struct point *point)
{
	SCOPED_FREE char *cpus = point_cpus_text(point), *nodes = point_nodes_text(point);
	struct point blank; /* so that every row has the same cells */
	const struct point *figures =
		point_is_measured(point) ? point : schema_init(&point_schema, &blank);

	table_row(table);
	point_axis_cells(table, point, outline->dimensions);
	if (outline->cpus_vary)
		table_text(table, COLUMN("CPUs", .spare = 2), *cpus ? cpus : NULL);
	if (outline->nodes_vary)
		table_text(table, COLUMN("nodes", .spare = 2), *nodes ? nodes : NULL);
	add_headline(table, outline, figures);
	add_figures(table, outline, figures);
	series_status_cell(table, COLUMN("status"), &point->series);
	table_bar(table, COLUMN("", series_figure_tone(&point->series), .spare = 8),
		  point_headline(figures)->median / outline->most_ns);
}

static void add_footnotes(struct report *report, const struct outline *outline,
			  const struct selection *selection)
{
	if (is_mixed(outline))
		point_explain_marks(report, selection);
	else if (outline->wake_ups)
		point_note_hops_between_cpus(report, selection);
	else if (outline->unresolved)
		report_note(
			report, TONE_FAINT,
			"The switch cost is too small to measure (under 10%% of the hop time), so "
			"the hop time is used instead.");
	if (shows_rise(outline))
		size_cost_explain(report, outline->doc, selection);
	if (outline->caches && report->is_verbose)
		size_cost_explain_caches(
			report, &outline->doc->hosts.items[selection->points.items[0]->host]);
}

void sweep_table(struct report *report, const struct document *doc,
		 const struct selection *selection)
{
	struct outline outline = outline_of(doc, selection);

	point_describe_shared(report, "Times in µs", selection, outline.dimensions);

	struct table *table = report_table(report);

	selection_for_each(point, selection)
		add_row(table, &outline, point);
	if (outline.runs)
		report_note(report, TONE_FAINT,
			    "CI: confidence interval. CV: variation between runs.%s",
			    report->is_verbose ? "" : " More columns: --verbose.");
	add_footnotes(report, &outline, selection);
}

#define SPARSEST 4U /* cells for each point */

struct grid {
	enum axis down, across;
	struct config_index rows, columns;
	const struct point **cells; /* NULL where there is no point */
	const struct document *doc;
};

/* `point` is NULL for a gap. */
typedef void cell_writer(struct table *table, const char *title, const struct document *doc,
			 const struct point *point);

static const struct point **cell_at(const struct grid *grid, size_t row, size_t column)
{
	return &grid->cells[row * grid->columns.firsts.count + column];
}

/* Numbers are put in order; words stay as the user gave them. */
static struct config_index index_of(const struct selection *selection, enum axis dimension)
{
	struct config_index index = { .axes = dimension_axes(AXIS_BIT(dimension)) };
	SCOPED_LIST struct selection sorted = { 0 };

	selection_for_each(point, selection)
		LIST_ADD(sorted.points, point);
	if (dimension == AXIS_PROCESSES || dimension == AXIS_SIZE)
		selection_sort(&sorted, AXIS_BIT(dimension));
	selection_for_each(point, &sorted)
		config_index_add(&index, point);
	return index;
}

/* Sizes run downwards, as the rise is read; otherwise the longer dimension does. */
static void orient(struct grid *grid)
{
	const struct grid before = *grid;

	if (grid->down == AXIS_SIZE ||
	    (grid->across != AXIS_SIZE && grid->rows.firsts.count >= grid->columns.firsts.count))
		return;
	*grid = (struct grid){ before.across, before.down, before.columns, before.rows,
			       .doc = before.doc };
}

/* False if most cells would be empty, or if one would have to hold two points. */
static bool fill(struct grid *grid, const struct selection *selection)
{
	const size_t columns = grid->columns.firsts.count;

	if (!columns || grid->rows.firsts.count > SPARSEST * selection->points.count / columns)
		return false;
	grid->cells = alloc_zeroed(grid->rows.firsts.count * columns, sizeof(const struct point *));
	selection_for_each(point, selection) {
		const struct point **cell = cell_at(grid, config_index_find(&grid->rows, point),
						    config_index_find(&grid->columns, point));

		if (*cell)
			return false;
		*cell = point;
	}
	return true;
}

static void write_headline(struct table *table, const char *title,
			   UNUSED const struct document *doc, const struct point *point)
{
	point_marked_cell(table, COLUMN(title), point);
}

static void add_grid(struct report *report, const struct grid *grid, cell_writer *write,
		     size_t first_row)
{
	struct table *table = report_table(report);

	table->key_columns = 1;
	for (size_t row = first_row; row < grid->rows.firsts.count; row++) {
		table_row(table);
		point_axis_cells(table, &grid->rows.firsts.items[row], AXIS_BIT(grid->down));
		for (size_t column = 0; column < grid->columns.firsts.count; column++) {
			SCOPED_FREE char *title = point_short_title(
				&grid->columns.firsts.items[column], AXIS_BIT(grid->across));

			write(table, title, grid->doc, *cell_at(grid, row, column));
		}
	}
}

/* A grid has no room for each point's variation, so it gives the worst. */
static void add_variation(struct report *report, const struct selection *selection)
{
	double worst_percent = NAN;
	size_t runs = 0;
	size_t kept = 0;

	selection_for_each(point, selection) {
		if (point->status == FIGURE_STABLE)
			worst_percent = fmax(worst_percent, point->cv_percent);
		runs += point->runs.count;
		kept += series_kept_runs(&point->series);
	}

	SCOPED_FREE char *counts = alloc_printf(" Of %zu runs, %zu were kept and %zu disturbed.",
						runs, kept, runs - kept);

	if (!isnan(worst_percent)) /* CSV has no runs */
		report_note(report, TONE_FAINT, "Stable points have a CV of %.1f%% or less.%s",
			    worst_percent, runs && report->is_verbose ? counts : "");
}

static void add_grids(struct report *report, const struct grid *grid,
		      const struct selection *selection)
{
	SCOPED_FREE char *lead =
		alloc_printf("%s in µs, by %s and %s", point_cost_name(selection),
			     axis_spec(grid->down)->name, axis_spec(grid->across)->name);

	point_describe_shared(report, lead, selection,
			      AXIS_BIT(grid->down) | AXIS_BIT(grid->across));
	add_grid(report, grid, write_headline, 0);
	point_explain_marks(report, selection);
	add_variation(report, selection);
	if (grid->down != AXIS_SIZE)
		return;
	if (size_cost_any(grid->doc, selection)) {
		report_heading(report, "Extra cost compared with size 0, in µs");
		add_grid(report, grid, size_cost_cell, 1);
		size_cost_explain(report, grid->doc, selection);
	}

	const struct host *host = &grid->doc->hosts.items[selection->points.items[0]->host];

	if (report->is_verbose && host->caches.count) {
		report_heading(report, "Largest cache that is exceeded");
		add_grid(report, grid, cache_cell, 0);
		size_cost_explain_caches(report, host);
	}
}

bool sweep_grid(struct report *report, const struct document *doc,
		const struct selection *selection)
{
	const axis_set dimensions = selection_dimensions(selection);
	struct grid grid = { axes_first(dimensions), .doc = doc };

	if (__builtin_popcount(dimensions) != 2)
		return false;
	grid.across = axes_next(dimensions, grid.down);
	grid.rows = index_of(selection, grid.down);
	grid.columns = index_of(selection, grid.across);
	orient(&grid);

	const bool fits = fill(&grid, selection);

	if (fits)
		add_grids(report, &grid, selection);
	config_index_free(&grid.rows);
	config_index_free(&grid.columns);
	free(grid.cells);
	return fits;
}
