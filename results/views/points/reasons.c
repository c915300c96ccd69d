/* What a reader must know of some points besides their figures: modes, and reasons for a status. */
#include <inttypes.h>
#include <stdlib.h>

#include "results/views/points/points.h"

static const char *const places[] = { [MODE_ONE_CPU] = "on one CPU", [MODE_APART] = "apart" };

static const struct mode *mode_of(const struct point *point, enum run_mode which)
{
	return which == MODE_APART ? point->apart : point->one_cpu;
}

static void add_rows(struct table *table, const struct point *point, axis_set dimensions)
{
	for (enum run_mode which = MODE_ONE_CPU; which <= MODE_APART; which++) {
		const struct mode *mode = mode_of(point, which);

		if (!mode)
			continue;
		table_row(table);
		point_axis_cells(table, point, dimensions);
		table_cell(table, COLUMN("members"), "%s%s", places[which],
			   which == point->mode ? " *" : "");
		table_number(table, COLUMN("share"), 100 * mode->share, 0, "%");
		table_count(table, COLUMN("runs"), mode->run_count);
		point_us_cell(table, COLUMN("switch µs"), mode->switch_ns.median);
		point_us_cell(table, COLUMN("hop"), mode->hop_ns.median);
		table_number(table, COLUMN("CV of hop"), mode->cv_percent, 1, "%");
	}
}

static void modes_table(struct report *report, const struct document *doc,
			const struct selection *selection)
{
	const axis_set dimensions = selection_dimensions(selection) | AXIS_BIT(AXIS_PROCESSES);
	struct table *table = NULL;
	int64_t host = UNKNOWN_COUNT;

	selection_for_each(point, selection) {
		if (!point->one_cpu && !point->apart)
			continue;
		if (!table || point->host != host) {
			const char *name = host_name_among_many(doc, point->host);

			report_note(report, TONE_PLAIN,
				    "Where the scheduler put the tasks%s%s (* marks the reported "
				    "figure):",
				    name ? " of " : "", name ? name : "");
			host = point->host;
			table = report_table(report);
		}
		add_rows(table, point, dimensions);
	}
}

void modes_metrics(struct metrics *metrics, const struct point *point)
{
	for (enum run_mode which = MODE_ONE_CPU; which <= MODE_APART; which++) {
		const struct mode *mode = mode_of(point, which);

		if (!mode)
			continue;
		metric_label(point_metric(metrics, point, mode->share, "ctxbench_mode_share_ratio",
					  "The share of an unpinned ring's runs in one mode."),
			     "mode", run_mode_name(which));
		metric_label(point_metric(metrics, point, mode->hop_ns.median,
					  "ctxbench_mode_hop_ns",
					  "The hop time of an unpinned ring in one mode."),
			     "mode", run_mode_name(which));
	}
}

char *modes_sentence(const struct point *point)
{
	const enum run_mode rarer = point->mode == MODE_APART ? MODE_ONE_CPU : MODE_APART;
	const struct mode *other = mode_of(point, rarer);

	if (!point->mode || !other)
		return NULL;
	return alloc_printf("The figure is for members %s. In %.0f%% of the runs they were %s, and "
			    "a hop took %s.",
			    places[point->mode], 100 * other->share, places[rarer],
			    units_time(other->hop_ns.median).text);
}

#define MOST_POINTS_NAMED 4U
#define MOST_VALUES_NAMED 8U

/* What the groups are picked from. */
struct whole {
	const struct document *doc;
	size_t points;
	axis_set dimensions;
	size_t values[AXIS_COUNT]; /* how many each dimension has */
};

static struct groups group_by_reason(const struct selection *selection)
{
	SCOPED(map_free) struct map numbers = { 0 };
	struct groups groups = { 0 };

	selection_for_each(point, selection) {
		if (!point->reason)
			continue;

		SCOPED_FREE char *key = series_reason_key(&point->series);
		const size_t number = *map_add(&numbers, key, groups.list.count);

		if (number >= groups.list.count)
			LIST_ADD(groups.list, (struct selection){ 0 });
		LIST_ADD(groups.list.items[number].points, point);
	}
	return groups;
}

static void add_values(struct text *name, const struct groups *values, enum axis dimension)
{
	text_add_item(name, " ", "%s=", axis_spec(dimension)->name);
	for (size_t i = 0; i < values->list.count; i++) {
		SCOPED_FREE char *value = dimension_value(groups_first(values, i), dimension);

		text_add(name, "%s%s", i ? "," : "", value);
	}
}

/*
 * A group that is a sweep in itself is named as one, less the dimensions of which it has every
 * value: "placement=smt,cross-llc". Any other gives "".
 */
static char *name_as_sweep(const struct whole *whole, const struct selection *group)
{
	struct text name = { 0 };
	double product = 1;

	axes_for_each(axis, whole->dimensions) {
		SCOPED(groups_free)
		struct groups values = selection_split(group, AXIS_BIT(axis), false);
		const size_t count = values.list.count;

		product *= (double)count;
		if (count < whole->values[axis] && count > MOST_VALUES_NAMED)
			product = 0;
		else if (count < whole->values[axis])
			add_values(&name, &values, axis);
	}
	if (product != (double)group->points.count)
		text_free(&name);
	return text_take(&name);
}

static char *name_one_by_one(const struct whole *whole, const struct selection *group)
{
	const size_t count = group->points.count;
	struct text names = { 0 };

	for (size_t i = 0; i < MIN(count, MOST_POINTS_NAMED); i++) {
		SCOPED_FREE char *name = names_point(whole->doc, group->points.items[i],
						     dimension_axes(whole->dimensions));

		text_add_item(&names, ", ", "%s", name);
	}
	if (count > MOST_POINTS_NAMED)
		text_add(&names, " and %zu more", count - MOST_POINTS_NAMED);
	return text_take(&names);
}

static char *name_group(const struct whole *whole, const struct selection *group)
{
	if (group->points.count > 1 && group->points.count == whole->points)
		return alloc_printf("all %zu %s", whole->points,
				    group->points.items[0]->matrix ? "CPU pairs" : "points");
	if (group->points.count > 1 && whole->doc->hosts.count < 2) {
		char *name = name_as_sweep(whole, group);

		if (*name)
			return name;
		free(name);
	}
	return name_one_by_one(whole, group);
}

static void add_item(struct report *report, const struct whole *whole,
		     const struct selection *group)
{
	const struct point *first = group->points.items[0];
	SCOPED_FREE char *names = name_group(whole, group);
	const axis_set axes = dimension_axes(whole->dimensions);
	SCOPED_FREE char *first_name =
		first->host == group->points.items[group->points.count - 1]->host
			? names_point_alone(first, axes)
			: names_point(whole->doc, first, axes);
	bool alike = true;

	for (size_t i = 1; i < group->points.count; i++)
		alike &= text_equal(group->points.items[i]->reason, first->reason);
	series_reason_item(report, &first->series, names, alike ? NULL : first_name);
}

void reasons_list(struct report *report, const struct document *doc,
		  const struct selection *selection)
{
	struct whole whole = { doc, selection->points.count, selection_dimensions(selection) };
	SCOPED(groups_free) struct groups groups = group_by_reason(selection);
	size_t contended = 0;

	axes_for_each(axis, groups.list.count ? whole.dimensions : 0) {
		SCOPED(groups_free)
		struct groups values = selection_split(selection, AXIS_BIT(axis), false);

		whole.values[axis] = values.list.count;
	}
	modes_table(report, doc, selection);
	list_for_each(group, groups.list)
		add_item(report, &whole, group);
	selection_for_each(point, selection)
		contended += point->contended;
	series_contended_item(report, contended, selection->points.count);
}
