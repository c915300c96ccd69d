/* The groups of --versus: points that differ in one axis, and are measured run for run. */
#include "harness/converge/rounds.h"

#include <stdlib.h>

#include "results/analysis/analysis.h"
#include "results/model/config.h"

const struct option_spec groups_options[] = {
	{ "versus", "AXIS", "compare each value of this axis with its first value, in paired runs",
	  axis_option_parse, offsetof(struct rule, versus), axis_option_name },
	{ "precision", "PCT", "measure until each difference has this precision (default 1)",
	  option_percent, offsetof(struct rule, precision_percent) },
	{ 0 },
};

int groups_plan(struct document *doc, const struct rule *rule, struct error *err)
{
	const axis_set axes = rule->versus;
	struct config_index groups = { .axes = AXES_ALL & ~axes };
	size_t *references = alloc_zeroed(doc->points.count, sizeof(*references));
	bool has_second_value = false;

	for (size_t i = 0; i < doc->points.count; i++) {
		struct point *point = &doc->points.items[i];
		const size_t known = groups.firsts.count;
		const size_t group = config_index_add(&groups, point);

		has_second_value |= group < known;
		if (group == known) {
			references[group] = i;
		} else {
			point->versus = schema_new(&versus_schema);
			point->versus->point = (int64_t)references[group];
			point->versus->precision_percent = rule->precision_percent;
			point->versus->pairs = 0;
		}
	}
	config_index_free(&groups);
	free(references);
	if (has_second_value)
		return 0;
	return error_set(err, -EINVAL, "--versus %s needs two or more values in --%s",
			 axis_spec(axes_first(axes))->option, axis_spec(axes_first(axes))->option);
}

void groups_link(const struct document *doc, struct measurement *measurements, size_t count)
{
	struct measurement **of_point = alloc_zeroed(doc->points.count, sizeof(void *));

	for (struct measurement *each = measurements; each < measurements + count; each++) {
		const struct versus *versus = each->point->versus;

		of_point[each->point - doc->points.items] = each;
		each->reference = versus ? of_point[versus->point] : NULL;
		if (each->reference) {
			each->next_in_group = each->reference->next_in_group;
			each->reference->next_in_group = each;
		}
	}
	free(of_point);
}

static void judge_group(struct measurement *reference)
{
	bool needs_more = reference->point->status == FIGURE_UNSTABLE;

	for (struct measurement *each = reference->next_in_group; each;
	     each = each->next_in_group) {
		if (!series_was_run(&each->point->series) ||
		    !series_was_run(&reference->point->series)) {
			each->point->versus->verdict = DIRECTION_INCONCLUSIVE;
			continue;
		}
		versus_judge(reference->point, each->point);
		needs_more |= each->point->status == FIGURE_UNSTABLE ||
			      !versus_is_settled(each->point->versus);
	}
	for (struct measurement *each = reference; each; each = each->next_in_group)
		each->is_awaited = needs_more;
}

void groups_judge(struct measurement *measurements, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!measurements[i].reference && measurements[i].next_in_group)
			judge_group(&measurements[i]);
}
