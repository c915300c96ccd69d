#include "results/analysis/selection.h"

#include <stdlib.h>

#include "common/text.h"

struct selection selection_where(const struct document *doc, bool (*wanted)(const struct point *))
{
	struct selection selection = { 0 };

	list_for_each(point, doc->points)
		if (!wanted || wanted(point))
			LIST_ADD(selection.points, point);
	return selection;
}

struct selection selection_of(const struct document *doc, bool matrix)
{
	const size_t count = doc->kind == DOCUMENT_PLAN ? 0 : doc->points.count;
	struct selection selection = { 0 };

	for (size_t i = 0; i < count; i++)
		if (doc->points.items[i].matrix == matrix)
			LIST_ADD(selection.points, &doc->points.items[i]);
	return selection;
}

axis_set selection_dimensions(const struct selection *selection)
{
	const struct point *const *points = selection->points.items;
	axis_set varying = 0;

	for (size_t i = 1; i < selection->points.count; i++)
		varying |= config_differences(points[0], points[i]);
	for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
		if (varying & axis_spec(axis)->detail)
			varying = (varying & ~axis_spec(axis)->detail) | AXIS_BIT(axis);
	return varying;
}

axis_set dimension_axes(axis_set dimensions)
{
	axis_set axes = dimensions;

	for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
		axes |= dimensions & AXIS_BIT(axis) ? axis_spec(axis)->detail : 0;
	return axes;
}

char *dimension_value(const struct point *point, enum axis dimension)
{
	const struct axis_spec *spec = axis_spec(dimension);
	SCOPED_FREE char *value = config_value(point, dimension);
	SCOPED_FREE char *detail =
		spec->detail ? config_value(point, axes_first(spec->detail)) : NULL;

	return alloc_printf("%s%s%s", value ?: "unknown", detail ? spec->joint : "", detail ?: "");
}

char *dimension_words(const struct point *point, axis_set dimensions)
{
	struct text words = { 0 };

	axes_for_each(axis, dimensions & ~axes_details()) {
		const struct axis_spec *spec = axis_spec(axis);
		SCOPED_FREE char *value = dimension_value(point, axis);
		const char *after =
			spec->after_one && text_equal(value, "1") ? spec->after_one : spec->after;

		if (!text_equal(value, "unknown"))
			text_add_item(&words, ", ", "%s%s%s", spec->before ?: "", value,
				      after ?: "");
	}
	return text_take(&words);
}

struct groups selection_split(const struct selection *selection, axis_set dimensions, bool by_host)
{
	SCOPED(config_index_free)
	struct config_index index = { dimension_axes(dimensions), by_host };
	struct groups groups = { 0 };

	selection_for_each(point, selection) {
		const size_t number = config_index_add(&index, point);
		struct selection *group = number < groups.list.count ? &groups.list.items[number]
								     : LIST_PUSH(groups.list);

		LIST_ADD(group->points, point);
	}
	return groups;
}

static int compare_points(const void *left, const void *right, void *axes)
{
	const struct point *a = *(const struct point *const *)left;
	const struct point *b = *(const struct point *const *)right;
	const int order = config_compare(a, b, *(const axis_set *)axes);

	return order ? order : (a > b) - (a < b);
}

void selection_sort(struct selection *selection, axis_set dimensions)
{
	axis_set axes = dimension_axes(dimensions);

	if (selection->points.count)
		qsort_r(selection->points.items, selection->points.count,
			sizeof(const struct point *), compare_points, &axes);
}

const struct point *groups_first(const struct groups *groups, size_t group)
{
	return groups->list.items[group].points.items[0];
}

void groups_free(struct groups *groups)
{
	list_for_each(group, groups->list)
		free(group->points.items);
	free(groups->list.items);
}
