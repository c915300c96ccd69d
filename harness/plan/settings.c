#include "harness/plan/settings.h"

#include <inttypes.h>
#include <string.h>

#include "common/parse.h"
#include "common/text.h"
#include "lat/ring/mempolicy.h"

static CHOICE_NAMES(mem_name, "local", "remote", "interleave", "node");
static CHOICE_NAMES(tasks_name, "process", "thread");
static CHOICE_NAMES(method_name, "paired", "lat_ctx");

static const char *mem_or_all(size_t index)
{
	return index <= MEM_NODE ? mem_name(index) : index == MEM_NODE + 1 ? SETTINGS_ALL : NULL;
}

static const char *placement_or_all(size_t index)
{
	return index == PLACEMENT_COUNT ? SETTINGS_ALL : placement_name(index);
}

/* For NAME or NAME:ARGUMENT: the name's index or -EINVAL, and the argument or NULL. */
static int find(choice_names *names, const char *what, const char *text, const char **argument,
		struct error *err)
{
	const size_t length = strcspn(text, ":");
	SCOPED_FREE char *name = alloc_substring(text, length);
	const int index = choice_find(names, what, name, err);

	*argument = text[length] ? text + length + 1 : NULL;
	return index;
}

static int no_argument(const char *text, const char *argument, struct error *err)
{
	return argument ? error_set(err, -EINVAL, "in '%s', nothing may follow the name", text) : 0;
}

static int parse_access(const char *text, struct settings *settings, struct error *err)
{
	struct working_set_spec *spec = &settings->spec.working_set;
	const char *stride;
	const int index = find(access_name, "access", text, &stride, err);

	if (index < 0)
		return index;
	spec->access = access_at((size_t)index);
	spec->stride_bytes = 0;
	if (!spec->access->takes_stride)
		return no_argument(text, stride, err);
	if (!stride || parse_size(stride, 1, &spec->stride_bytes, err) < 0 || !spec->stride_bytes ||
	    spec->stride_bytes % sizeof(long))
		return error_set(err, -EINVAL,
				 "'%s' needs a multiple of %zu bytes, as in stride:64", text,
				 sizeof(long));
	return 0;
}

static char *format_access(const struct settings *settings)
{
	const struct working_set_spec *spec = &settings->spec.working_set;

	return spec->stride_bytes ? alloc_printf("stride:%" PRIu64, spec->stride_bytes) : NULL;
}

static int parse_placement(const char *text, struct settings *settings, struct error *err)
{
	const int index = choice_find(placement_name, "placement", text, err);

	settings->placement = (enum placement)MAX(index, 0);
	return MIN(index, 0);
}

static int parse_sched(const char *text, struct settings *settings, struct error *err)
{
	return sched_parse(text, &settings->sched, err);
}

static char *format_sched(const struct settings *settings)
{
	const struct sched_setting *sched = &settings->sched;

	return sched->priority ? alloc_printf("%s:%d", sched->name, sched->priority) : NULL;
}

static int parse_mem(const char *text, struct settings *settings, struct error *err)
{
	struct mem_setting *mem = &settings->mem;
	const char *argument;
	const int index = find(mem_name, "memory policy", text, &argument, err);
	uint64_t number;

	if (index < 0)
		return index;
	*mem = (struct mem_setting){ .kind = (unsigned)index };
	if (mem->kind == MEM_REMOTE && argument) {
		if (parse_count(argument, 1, UINT8_MAX, &number, err) < 0)
			return error_wrap(err, -EINVAL, "the distance in '%s'", text);
		mem->distance = (int)number;
		return 0;
	}
	if (mem->kind != MEM_NODE)
		return no_argument(text, argument, err);
	if (!argument || parse_count(argument, 0, MEMPOLICY_NODES - 1, &number, err) < 0)
		return error_set(err, -EINVAL, "'%s' needs a node from 0 to %u, as in node:1", text,
				 MEMPOLICY_NODES - 1);
	mem->node = (int)number;
	return 0;
}

static char *format_mem(const struct settings *settings)
{
	if (settings->mem.distance)
		return alloc_printf("remote:%d", settings->mem.distance);
	return settings->mem.kind == MEM_NODE ? alloc_printf("node:%d", settings->mem.node) : NULL;
}

static int parse_transport(const char *text, struct settings *settings, struct error *err)
{
	const int index = choice_find(transport_name, "transport", text, err);

	settings->spec.transport = index < 0 ? NULL : transport_at((size_t)index);
	return MIN(index, 0);
}

static int parse_tasks(const char *text, struct settings *settings, struct error *err)
{
	const int index = choice_find(tasks_name, "kind of task", text, err);

	settings->spec.threads = index == 1;
	return MIN(index, 0);
}

static int parse_method(const char *text, struct settings *settings, struct error *err)
{
	const int index = choice_find(method_name, "method", text, err);

	settings->lmbench_method = index == 1;
	settings->spec.working_set.small_pages = !settings->lmbench_method;
	return MIN(index, 0);
}

static int parse_with(const char *text, struct settings *settings, struct error *err)
{
	return with_parse(text, &settings->with, &settings->spec, err);
}

static char *format_with(const struct settings *settings)
{
	return with_format(&settings->with);
}

static int parse_unknown(const char *text, UNUSED struct settings *settings, struct error *err)
{
	return text ? error_set(err, -EINVAL, "only a later release can measure %s", text) : 0;
}

static const struct word_parser {
	choice_names *choices;
	int (*parse)(const char *text, struct settings *settings, struct error *err);

	/* Optional, where one value can be typed in several ways. NULL keeps the word as typed. */
	char *(*format)(const struct settings *settings);
} parsers[AXIS_COUNT] = {
	[AXIS_ACCESS] = { access_name, parse_access, format_access },
	[AXIS_PLACEMENT] = { placement_or_all, parse_placement },
	[AXIS_MEM] = { mem_or_all, parse_mem, format_mem },
	[AXIS_TRANSPORT] = { transport_name, parse_transport },
	[AXIS_TASKS] = { tasks_name, parse_tasks },
	[AXIS_SCHED] = { sched_name, parse_sched, format_sched },
	[AXIS_METHOD] = { method_name, parse_method },
	[AXIS_WITH] = { with_name, parse_with, format_with },
	[AXIS_UNKNOWN] = { NULL, parse_unknown },
};

choice_names *settings_choices(enum axis axis)
{
	return parsers[axis].choices;
}

int settings_parse_word(enum axis axis, const char *word, struct settings *settings,
			struct error *err)
{
	return parsers[axis].parse(word, settings, err);
}

static void add_once(struct word_list *words, const char *word)
{
	if (!list_has_word(words, word))
		list_add_word(words, word);
}

static int add_placements(const char *word, struct word_list *words, struct error *err)
{
	const int index = choice_find(placement_or_all, "placement", word, err);

	for (int i = 0; i < PLACEMENT_COUNT; i++)
		if (index == i || index == PLACEMENT_COUNT)
			add_once(words, placement_name((size_t)i));
	return MIN(index, 0);
}

static int add_word(enum axis axis, const char *word, struct word_list *words, struct error *err)
{
	struct settings settings = { 0 };

	if (axis == AXIS_PLACEMENT)
		return add_placements(word, words, err);
	if (!(axis == AXIS_MEM && text_equal(word, SETTINGS_ALL)) &&
	    settings_parse_word(axis, word, &settings, err) < 0)
		return -EINVAL;

	SCOPED_FREE char *formatted = parsers[axis].format ? parsers[axis].format(&settings) : NULL;

	add_once(words, formatted ? formatted : word);
	return 0;
}

int settings_add_words(enum axis axis, const char *list, struct word_list *words, struct error *err)
{
	SCOPED(list_free_words) struct word_list given = { 0 };
	int rc = list_parse_words(list, &given, err);

	list_for_each(word, given)
		rc = rc ?: add_word(axis, *word, words, err);
	return rc;
}

int settings_parse(struct config *config, axis_set set, struct settings *settings,
		   struct error *err)
{
	struct sched_setting *sched = &settings->sched;

	config_fill_defaults(config);
	config->rings = MAX(config->rings, 1);
	*settings = (struct settings){ .spec = {
					       .members = (unsigned)config->processes,
					       .rings = (unsigned)config->rings,
					       .working_set.bytes = (uint64_t)config->size_bytes,
				       } };
	axes_for_each(axis, set)
		if (parsers[axis].parse &&
		    settings_parse_word(axis, *config_word(config, axis), settings, err) < 0)
			return -EINVAL;
	if (sched->priority && config->priority != UNKNOWN_COUNT)
		sched->priority = (int)MIN(config->priority, INT16_MAX);
	free(config->sched);
	config->sched = alloc_string(sched->name);
	config->priority = sched->priority ?: UNKNOWN_COUNT;
	return 0;
}
