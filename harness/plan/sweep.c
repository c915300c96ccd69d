#include "harness/plan/sweep.h"

#include <inttypes.h>

#include "common/text.h"
#include "harness/plan/nodes.h"
#include "lat/ring/ring.h"
#include "results/model/config.h"

static int add_counts(struct sweep_axis *given, const char *text, struct error *err)
{
	const uint64_t least = axis_spec(given->axis)->least;
	const struct number_list *counts = &given->numbers;
	int rc = list_parse_counts(text, &given->numbers, err);

	for (size_t i = 0; i < counts->count && rc == 0; i++) {
		if (counts->items[i] < least)
			return error_set(err, -EINVAL, "the least is %" PRIu64 ", not %" PRIu64,
					 least, counts->items[i]);
		if (given->axis == AXIS_PROCESSES || given->axis == AXIS_RINGS)
			rc = rlimits_check_size(counts->items[i], 1, 0, 0, err);
	}
	return rc;
}

static int add_variant(struct sweep_axis *given, const char *text, struct error *err)
{
	const int rc = variants_add(&given->variants, text, err);

	if (rc == 0)
		list_add_word(&given->words, given->variants.items[given->variants.count - 1].name);
	return rc;
}

static int option_axis(void *field, const char *value, struct error *err)
{
	struct sweep_axis *given = field;

	switch (axis_spec(given->axis)->kind) {
	case AXIS_KIND_WORD:
		if (given->axis == AXIS_VARIANT)
			return add_variant(given, value, err);
		return settings_add_words(given->axis, value, &given->words, err);
	case AXIS_KIND_BYTES:
		return list_parse_sizes(value, &given->numbers, err);
	default:
		return add_counts(given, value, err);
	}
}

static char *describe_default(UNUSED const void *target, const void *field)
{
	return alloc_string(((const struct sweep_axis *)field)->usual);
}

void sweep_init(struct sweep *sweep, const char *processes)
{
	struct option_spec *option = sweep->options;

	*sweep = (struct sweep){ 0 };
	for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
		const struct axis_spec *spec = axis_spec(axis);

		sweep->axes[axis].axis = axis;
		sweep->axes[axis].usual = axis == AXIS_PROCESSES ? processes : spec->usual;
		if (spec->option)
			*option++ = (struct option_spec){
				.name = spec->option,
				.value = axis == AXIS_VARIANT ? "NAME=COMMAND" : "LIST",
				.help = spec->help,
				.set = option_axis,
				.offset =
					offsetof(struct sweep, axes) + axis * sizeof(*sweep->axes),
				.choices = settings_choices(axis),
				.describe_default = describe_default,
			};
	}
}

static size_t value_count(const struct sweep_axis *given)
{
	return given->words.count + given->numbers.count;
}

axis_set sweep_given(const struct sweep *sweep)
{
	axis_set given = 0;

	axes_for_each(axis, AXES_ALL)
		if (value_count(&sweep->axes[axis]))
			given |= AXIS_BIT(axis) | axis_spec(axis)->detail;
	return given;
}

/* The first axis changes fastest; but the memory policies of one placement stay together. */
static enum axis axis_of_digit(unsigned digit)
{
	return digit == AXIS_PLACEMENT ? AXIS_MEM : digit == AXIS_MEM ? AXIS_PLACEMENT : digit;
}

/* `index` is a number with a digit for each axis. `point` owns nothing, and has the other values.
 */
static int add_combination(const struct sweep *sweep, size_t index, struct point point,
			   struct plan *plan, struct error *err)
{
	for (unsigned digit = 0; digit < AXIS_COUNT; digit++) {
		const struct sweep_axis *given = &sweep->axes[axis_of_digit(digit)];
		const size_t count = value_count(given);

		if (!count)
			continue;
		if (given->words.count)
			*config_word(&point.config, given->axis) =
				given->words.items[index % count];
		else
			*config_number(&point.config, given->axis) =
				(int64_t)given->numbers.items[index % count];
		axes_for_each(detail, axis_spec(given->axis)->detail)
			*config_number(&point.config, detail) = UNKNOWN_COUNT;
		index /= count;
	}
	return plan_add_like(plan, &point, err);
}

/* Expands "all", and tells the plan the distances. Without remote memory, a skipped point says so.
 */
static void settle_memory(struct word_list *words, struct plan *plan)
{
	const struct cpuset all =
		nodes_remote_distances(&plan->machine->topology, &plan->machine->candidates);
	SCOPED(list_free_words) struct word_list given = *words;
	SCOPED(text_free) struct text list = { 0 };
	struct settings settings;
	struct error ignored; /* the words have been checked */

	list_for_each(word, given) {
		if (!text_equal(*word, SETTINGS_ALL)) {
			text_add_item(&list, ",", "%s", *word);
			continue;
		}
		text_add_item(&list, ",", "local%s", cpuset_is_empty(&all) ? ",remote" : "");
		cpuset_for_each(distance, &all)
			text_add(&list, ",remote:%d", distance);
	}
	*words = (struct word_list){ 0 };
	if (list.length)
		list_parse_words(list.bytes, words, &ignored);
	list_for_each(word, *words)
		if (settings_parse_word(AXIS_MEM, *word, &settings, &ignored) == 0 &&
		    settings.mem.distance)
			cpuset_add(&plan->distances, settings.mem.distance);
}

/* Gives the plan what it must know of the sweep before its first point. */
static void settle(struct sweep *sweep, struct plan *plan)
{
	settle_memory(&sweep->axes[AXIS_MEM].words, plan);
	plan->variants = sweep->axes[AXIS_VARIANT].variants;
	sweep->axes[AXIS_VARIANT].variants = (variant_list){ 0 };
}

static int add_product(const struct sweep *sweep, const struct point *base, struct plan *plan,
		       struct error *err)
{
	double combinations = 1;
	int rc = 0;

	for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
		combinations *= (double)MAX(value_count(&sweep->axes[axis]), 1);
	if (combinations > LIMIT_POINTS)
		return error_set(err, -E2BIG,
				 "a sweep of %.0f points is over the limit of %u points",
				 combinations, LIMIT_POINTS);
	for (size_t i = 0; i < (size_t)combinations && rc == 0; i++)
		rc = add_combination(sweep, i, *base, plan, err);
	return rc;
}

int sweep_plan(struct sweep *sweep, struct plan *plan, struct error *err)
{
	struct sweep_axis *processes = &sweep->axes[AXIS_PROCESSES];
	int rc = value_count(processes) ? 0 : add_counts(processes, processes->usual, err);
	struct point base;

	schema_init(&point_schema, &base);
	settle(sweep, plan);
	if (rc == 0)
		rc = add_product(sweep, &base, plan, err);
	return rc;
}

/* Adds just one point, so that it keeps its index: a cross-node one needs its distance for that. */
static int add_again(struct plan *plan, const struct point *point, struct error *err)
{
	if (point->config.numa_distance == UNKNOWN_COUNT && point->status == FIGURE_SKIPPED &&
	    text_equal(point->config.placement, placement_name(PLACEMENT_CROSS_NODE)))
		return plan_add_skipped(plan, &point->config, point->reason, err);
	return plan_add_like(plan, point, err);
}

/* The product of the given values with each configuration that the points have apart from those. */
static int add_products(const struct sweep *sweep, const struct document *earlier, axis_set ignored,
			struct plan *plan, struct error *err)
{
	SCOPED(config_index_free)
	struct config_index bases = { .axes = AXES_ALL & ~(sweep_given(sweep) | ignored) };
	int rc = 0;

	list_for_each(point, earlier->points)
		config_index_add(&bases, point);
	list_for_each(base, bases.firsts)
		if (rc == 0 && sweep_given(sweep))
			rc = add_product(sweep, base, plan, err);
	return rc;
}

int sweep_extend(struct sweep *sweep, const struct document *earlier, axis_set versus,
		 struct plan *plan, struct error *err)
{
	int rc = 0;

	settle(sweep, plan);
	list_for_each(point, earlier->points) {
		if (point->matrix && sweep_given(sweep) & AXIS_BIT(AXIS_PLACEMENT))
			return error_set(err, -EINVAL, "--placement does not apply to a matrix");
		if (variants_check_earlier(&plan->variants, point, err) < 0)
			return error_wrap(err, -EINVAL, "--resume");
		plan_reuse_cpus(plan, point);
	}
	list_for_each(point, earlier->points)
		rc = rc ?: add_again(plan, point, err);
	if (rc == 0 && sweep_given(sweep) & versus) {
		struct sweep references = *sweep; /* owns nothing */

		references.axes[axes_first(versus)] = (struct sweep_axis){ 0 };
		rc = add_products(&references, earlier, versus, plan, err);
	}
	rc = rc ?: add_products(sweep, earlier, 0, plan, err);
	plan_drop_repeats(plan, earlier->points.count);
	return rc;
}

void sweep_free(struct sweep *sweep)
{
	for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
		list_free_words(&sweep->axes[axis].words);
		list_free_numbers(&sweep->axes[axis].numbers);
		variants_free(&sweep->axes[axis].variants);
	}
}
