/* The hop time between pairs of CPUs: a heat map, and a summary by relation. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/limits.h"
#include "common/quantile.h"
#include "results/analysis/analysis.h"
#include "results/views/points/points.h"

#define OF_THE_PAIR (AXIS_BIT(AXIS_CPUS) | AXIS_BIT(AXIS_PLACEMENT))

static bool is_drawable(const struct point *point)
{
	const int64_t *cpus = point->member_cpus.items;

	return point->member_cpus.count >= 2 && MIN(cpus[0], cpus[1]) >= 0 &&
	       MAX(cpus[0], cpus[1]) < LIMIT_CPUS;
}

/* `places` holds each CPU's index plus one. The cells come in the order of the topology. */
static size_t place_of(struct heat_map *map, size_t *places, int64_t cpu)
{
	if (!places[cpu]) {
		LIST_ADD(map->ids, cpu);
		places[cpu] = map->ids.count;
	}
	return places[cpu] - 1;
}

static struct heat_map heat_map_of(const struct selection *cells)
{
	SCOPED_FREE size_t *places = alloc_zeroed(LIMIT_CPUS, sizeof(*places));
	struct heat_map map = { 0 };

	selection_for_each(point, cells) {
		if (!is_drawable(point))
			continue;

		const size_t a = place_of(&map, places, point->member_cpus.items[0]);
		const size_t b = place_of(&map, places, point->member_cpus.items[1]);
		const struct heat_cell cell = { a, b, point->hop_ns.median,
						!point_is_trusted(point), point->contended };

		if (!point_is_measured(point) || !(cell.ns > 0))
			continue;
		LIST_ADD(map.cells, cell);
		map.has_unstable |= cell.unstable;
		map.has_contended |= cell.contended;
	}
	return map;
}

static void add_heat_map(struct report *report, const struct selection *cells)
{
	struct heat_map map = heat_map_of(cells);
	const size_t side = map.ids.count;

	if (!map.cells.count || side > HEAT_MAP_MOST_IDS) {
		if (map.cells.count)
			report_note(report, TONE_FAINT,
				    "%zu CPUs are too many to draw; CSV and JSON hold every pair.",
				    side);
		heat_map_clear(&map);
		return;
	}
	*report_heat_map(report) = map;

	/* A picture has these in its legend. */
	if (map.has_unstable && !report->shows_detail)
		report_note(report, TONE_FAINT, "?: unstable.");
	if (map.has_contended && !report->shows_detail)
		report_note(report, TONE_FAINT, "c: contended (the core was not at full speed).");
	if (map.cells.count < side * (side - 1) / 2)
		report_note(report, TONE_FAINT, "%zu of the %zu pairs of these CPUs were measured.",
			    map.cells.count, side * (side - 1) / 2);
}

struct relation {
	const struct point *first;
	size_t pairs, trusted;
	double least_ns, median_ns, most_ns; /* of the stable pairs; without any, of the unstable */
};

static struct relation relation_of(const struct selection *pairs)
{
	struct relation relation = { pairs->points.items[0], pairs->points.count };
	SCOPED_FREE double *values = alloc_zeroed(pairs->points.count, sizeof(*values));
	size_t count = 0;

	selection_for_each(point, pairs)
		relation.trusted += point_is_trusted(point);
	selection_for_each(point, pairs)
		if ((relation.trusted ? point_is_trusted(point) : point_is_measured(point)) &&
		    !isnan(point->hop_ns.median))
			values[count++] = point->hop_ns.median;
	quantile_sort(values, count);
	relation.least_ns = quantile_of_sorted(values, count, 0);
	relation.median_ns = quantile_of_sorted(values, count, 0.5);
	relation.most_ns = quantile_of_sorted(values, count, 1);
	return relation;
}

static int compare_relations(const void *left, const void *right)
{
	const double a = fmin(((const struct relation *)left)->median_ns, INFINITY);
	const double b = fmin(((const struct relation *)right)->median_ns, INFINITY);

	return (a > b) - (a < b);
}

static void add_summary(struct report *report, const struct selection *cells)
{
	const axis_set shown =
		(selection_dimensions(cells) & ~AXIS_BIT(AXIS_CPUS)) | AXIS_BIT(AXIS_PLACEMENT);
	SCOPED(groups_free) struct groups groups = selection_split(cells, shown, false);
	SCOPED_FREE struct relation *relations =
		alloc_zeroed(groups.list.count, sizeof(*relations));
	struct table *table = report_table(report);
	double most_ns = 0;

	for (size_t i = 0; i < groups.list.count; i++) {
		relations[i] = relation_of(&groups.list.items[i]);
		most_ns = fmax(most_ns, relations[i].median_ns);
	}
	qsort(relations, groups.list.count, sizeof(*relations), compare_relations);
	for (size_t i = 0; i < groups.list.count; i++) {
		const struct relation *relation = &relations[i];
		const enum tone tone = relation->trusted ? TONE_PLAIN : TONE_WARN;

		table_row(table);
		point_axis_cells(table, relation->first, shown);
		table_count(table, COLUMN("pairs"), (int64_t)relation->pairs);
		table_count(table, COLUMN("stable", tone), (int64_t)relation->trusted);
		table_time(table, COLUMN("fastest", tone), relation->least_ns);
		table_time(table, COLUMN("median", tone), relation->median_ns);
		table_time(table, COLUMN("slowest", tone), relation->most_ns);
		table_bar(table, COLUMN("", tone), relation->median_ns / most_ns);
	}
}

static void add_verdict(struct report *report, const struct selection *cells,
			const struct best_pair *best, bool names_transport)
{
	const struct status_count counts = point_count_statuses(cells, "CPU pair");
	SCOPED(text_free) struct text verdict = { 0 };

	if (names_transport)
		text_add(&verdict, "%s: ", cells->points.items[0]->config.transport);
	text_add(&verdict, "%s.", counts.text);
	if (best->cpus.count)
		text_add(&verdict,
			 " The fastest stable pair is CPUs %" PRId64 " and %" PRId64
			 ", at %s a hop.",
			 best->cpus.items[0], best->cpus.items[1], units_time(best->hop_ns).text);
	report_verdict(report, counts.tone, "%s", text_string(&verdict));
}

static bool is_part_of(const struct selection *matrix, const struct selection *cells)
{
	selection_for_each(point, cells)
		if (point == matrix->points.items[0])
			return true;
	return false;
}

/* A map has room for one figure a pair, so each transport gets its own. They share one summary. */
static void add_matrices(struct report *report, const struct document *doc,
			 const struct selection *cells, const struct groups *matrices)
{
	const char *host = host_name_among_many(doc, cells->points.items[0]->host);

	report_heading(report, "CPU pairs%s%s", host ? " of " : "", host ? host : "");
	list_for_each(matrix, matrices->list) {
		if (!is_part_of(matrix, cells))
			continue;
		point_describe_shared(report, "Hop time", matrix, OF_THE_PAIR);
		point_note_hops_between_cpus(report, matrix);
		add_heat_map(report, matrix);
	}
	add_summary(report, cells);
	if (report->detail)
		return;
	reasons_list(report, doc, cells);
	list_for_each(matrix, matrices->list)
		if (is_part_of(matrix, cells))
			add_verdict(report, matrix,
				    &doc->analysis.best_pairs.items[matrix - matrices->list.items],
				    matrix->points.count < cells->points.count);
}

static void matrix_report(const struct document *doc, struct report *report)
{
	SCOPED_LIST struct selection all = selection_of(doc, true);
	SCOPED(groups_free) struct groups matrices = best_pair_matrices(doc);
	SCOPED(groups_free)
	struct groups sections = selection_split(
		&all, selection_dimensions(&all) & ~(OF_THE_PAIR | AXIS_BIT(AXIS_TRANSPORT)), true);

	list_for_each(cells, sections.list)
		add_matrices(report, doc, cells, &matrices);
}

const struct view matrix_view = { matrix_report };
