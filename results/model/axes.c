#include "results/model/axes.h"

#include <stdlib.h>

#include "common/text.h"

static const struct axis_spec axes[AXIS_COUNT] = {
#define AXIS(id, member, kind, ...) \
	{ #member, offsetof(struct config, member), AXIS_KIND_##kind, __VA_ARGS__ },
#include "results/model/axis_table.h"
#undef AXIS
	{ "cpus", .kind = AXIS_KIND_PAIR, .name = "cpus", .before = "CPUs " },
};

static const struct field config_fields[] = {
#define AXIS(id, member, kind, ...)                                                      \
	FIELD(struct config, member,                                                     \
	      AXIS_KIND_##kind == AXIS_KIND_WORD ? FIELD_STRING : FIELD_COUNT,           \
	      .required = AXIS_##id == AXIS_PROCESSES, .always = AXIS_##id == AXIS_SIZE, \
	      .is_derived = AXIS_##id == AXIS_UNKNOWN),
#include "results/model/axis_table.h"
#undef AXIS
	{ 0 },
};
const struct schema config_schema = { sizeof(struct config), config_fields };

const struct axis_spec *axis_spec(enum axis axis)
{
	return &axes[axis];
}

axis_set axes_details(void)
{
	axis_set details = 0;

	for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
		details |= axes[axis].detail;
	return details;
}

char *axes_names(axis_set set)
{
	struct text names = { 0 };

	axes_for_each(axis, set)
		text_add_item(&names, ", ", "%s", axes[axis].name);
	return names.bytes;
}

static enum axis swept_axis(size_t index)
{
	enum axis axis = 0;

	while (axis < AXIS_COUNT && (!axes[axis].option || index--))
		axis++;
	return axis;
}

const char *axis_option_name(size_t index)
{
	return swept_axis(index) < AXIS_COUNT ? axes[swept_axis(index)].option : NULL;
}

int axis_option_parse(void *set, const char *name, struct error *err)
{
	const int index = choice_find(axis_option_name, "axis", name, err);

	if (index < 0)
		return index;

	const enum axis axis = swept_axis((size_t)index);

	*(axis_set *)set = AXIS_BIT(axis) | axes[axis].detail;
	return 0;
}

char **config_word(struct config *config, enum axis axis)
{
	return (char **)((char *)config + axes[axis].offset);
}

int64_t *config_number(struct config *config, enum axis axis)
{
	return (int64_t *)((char *)config + axes[axis].offset);
}

static void fill(struct config *config, enum axis axis, const char *value)
{
	if (!value || axis == AXIS_UNKNOWN)
		return;
	if (axes[axis].kind == AXIS_KIND_WORD) {
		if (!*config_word(config, axis))
			*config_word(config, axis) = alloc_string(value);
	} else if (*config_number(config, axis) == UNKNOWN_COUNT) {
		*config_number(config, axis) = strtoll(value, NULL, 10);
	}
}

void config_fill_implied(struct config *config)
{
	for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
		if (!axes[axis].essential)
			fill(config, axis, axes[axis].older ? axes[axis].older : axes[axis].usual);
}

void config_fill_defaults(struct config *config)
{
	for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
		fill(config, axis, axes[axis].usual);
}

void config_fill_lat_ctx(struct config *config)
{
	for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
		fill(config, axis, axes[axis].lat_ctx);
}
