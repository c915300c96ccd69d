#include "results/model/config.h"

#include <inttypes.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"

#define PAIR_SHIFT 32

static const void *member_of(const struct point *point, enum axis axis)
{
	return (const char *)&point->config + axis_spec(axis)->offset;
}

static const char *word_of(const struct point *point, enum axis axis)
{
	const char *word = *(char *const *)member_of(point, axis);

	return word ? word : axis_spec(axis)->older;
}

/* A pair of CPUs is packed into one number, the lower CPU first. */
static int64_t number_of(const struct point *point, enum axis axis)
{
	const int64_t *cpus = point->member_cpus.items;

	if (axis_spec(axis)->kind != AXIS_KIND_PAIR)
		return *(const int64_t *)member_of(point, axis);
	if (!(point->matrix || point->per_cpu) || point->member_cpus.count < 2)
		return UNKNOWN_COUNT;
	return (MIN(cpus[0], cpus[1]) & INT32_MAX) << PAIR_SHIFT |
	       (MAX(cpus[0], cpus[1]) & INT32_MAX);
}

static bool has_value(const struct point *point, enum axis axis)
{
	return axis_spec(axis)->kind == AXIS_KIND_WORD ? word_of(point, axis) != NULL
						       : number_of(point, axis) != UNKNOWN_COUNT;
}

char *config_exact_value(const struct point *point, enum axis axis)
{
	if (!has_value(point, axis))
		return NULL;
	if (axis_spec(axis)->kind == AXIS_KIND_WORD)
		return alloc_string(word_of(point, axis));

	const int64_t number = number_of(point, axis);

	if (axis_spec(axis)->kind == AXIS_KIND_PAIR && point->per_cpu)
		return alloc_printf("%" PRId64, number & INT32_MAX);
	if (axis_spec(axis)->kind == AXIS_KIND_PAIR)
		return alloc_printf("%" PRId64 ",%" PRId64, number >> PAIR_SHIFT,
				    number & INT32_MAX);
	return alloc_printf("%" PRId64, number);
}

char *config_value(const struct point *point, enum axis axis)
{
	if (axis_spec(axis)->kind == AXIS_KIND_BYTES && has_value(point, axis))
		return alloc_string(units_size((uint64_t)number_of(point, axis)).text);
	return config_exact_value(point, axis);
}

/* Whether the point's value on `axis` is one that has no detail. */
static bool lacks_detail(const struct point *point, enum axis axis)
{
	const struct axis_spec *detail = axis_spec(axes_first(axis_spec(axis)->detail));
	const char *word = word_of(point, axis);

	for (size_t i = 0; i < COUNT_OF(detail->only_for); i++)
		if (text_equal(word, detail->only_for[i]))
			return false;
	return word != NULL;
}

axis_set config_stated(const struct point *point)
{
	axis_set stated = AXIS_BIT(AXIS_CPUS);

	for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
		const struct axis_spec *spec = axis_spec(axis);

		if (has_value(point, axis) || (spec->essential && point->status != FIGURE_IMPORTED))
			stated |= AXIS_BIT(axis);
		if (spec->detail && lacks_detail(point, axis))
			stated |= spec->detail;
	}
	return stated;
}

static bool has_other_value(const struct point *point, enum axis axis, const char *than)
{
	SCOPED_FREE char *value = config_exact_value(point, axis);

	return value && !text_equal(value, than);
}

axis_set config_unusual(const struct point *point)
{
	axis_set unusual = 0;

	for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
		if (has_other_value(point, axis,
				    axis_spec(axis)->essential ? NULL : axis_spec(axis)->usual))
			unusual |= AXIS_BIT(axis);
	return unusual;
}

axis_set config_beyond_lat_ctx(const struct point *point)
{
	axis_set beyond = 0;

	for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
		if (axis_spec(axis)->lat_ctx &&
		    has_other_value(point, axis, axis_spec(axis)->lat_ctx))
			beyond |= AXIS_BIT(axis);
	return beyond;
}

axis_set config_as_in_older_files(const struct point *point)
{
	axis_set same = 0;

	for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
		if (axis_spec(axis)->older && !has_other_value(point, axis, axis_spec(axis)->older))
			same |= AXIS_BIT(axis);
	return same;
}

static int compare_axis(const struct point *a, const struct point *b, enum axis axis)
{
	if (axis_spec(axis)->kind != AXIS_KIND_WORD)
		return (number_of(a, axis) > number_of(b, axis)) -
		       (number_of(a, axis) < number_of(b, axis));
	if (!has_value(a, axis) || !has_value(b, axis))
		return has_value(a, axis) - has_value(b, axis);
	return strcmp(word_of(a, axis), word_of(b, axis));
}

int config_compare(const struct point *a, const struct point *b, axis_set axes)
{
	axes_for_each(axis, axes) {
		const int order = compare_axis(a, b, axis);

		if (order)
			return order;
	}
	return 0;
}

axis_set config_differences(const struct point *a, const struct point *b)
{
	axis_set different = 0;

	for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
		different |= compare_axis(a, b, axis) ? AXIS_BIT(axis) : 0;
	return different;
}

axis_set config_varying(const struct point *points, size_t count)
{
	axis_set varying = 0;

	for (size_t i = 1; i < count; i++)
		varying |= config_differences(&points[0], &points[i]);
	return varying;
}

char *config_label(const struct point *point, axis_set axes)
{
	struct text label = { 0 };

	axes_for_each(axis, axes) {
		SCOPED_FREE char *value = config_value(point, axis);

		if (value)
			text_add_item(&label, " ", "%s=%s", axis_spec(axis)->name, value);
	}
	return text_take(&label);
}

/* A word has its length before it, so that no two configurations make one key. */
static char *key_of(const struct config_index *index, const struct point *point)
{
	const axis_set axes = index->axes;
	struct text key = { 0 };

	text_add(&key, "%" PRId64, index->by_host ? point->host : 0);
	axes_for_each(axis, axes) {
		if (axis_spec(axis)->kind != AXIS_KIND_WORD)
			text_add(&key, " %" PRId64, number_of(point, axis));
		else if (has_value(point, axis))
			text_add(&key, " %zu:%s", strlen(word_of(point, axis)),
				 word_of(point, axis));
		else
			text_add(&key, " -");
	}
	return text_take(&key);
}

size_t config_index_add(struct config_index *index, const struct point *point)
{
	SCOPED_FREE char *key = key_of(index, point);
	const size_t number = *map_add(&index->numbers, key, index->firsts.count);

	if (number == index->firsts.count)
		LIST_ADD(index->firsts, *point);
	return number;
}

size_t config_index_find(const struct config_index *index, const struct point *point)
{
	SCOPED_FREE char *key = key_of(index, point);
	const size_t *number = map_find(&index->numbers, key);

	return number ? *number : CONFIG_NONE;
}

void config_index_free(struct config_index *index)
{
	free(index->firsts.items);
	map_free(&index->numbers);
	*index = (struct config_index){ .axes = index->axes, .by_host = index->by_host };
}
