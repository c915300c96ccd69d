#include "common/list.h"

#include "common/limits.h"
#include "common/map.h"
#include "common/parse.h"
#include "common/text.h"
#include "common/units.h"

struct notation {
	int (*parse)(const char *text, uint64_t *value, struct error *err);
	uint64_t default_step;
};

struct range {
	uint64_t first, last, step;
	bool multiplies;
};

char *list_join(char *const *words, size_t count, const char *separator)
{
	struct text text = { 0 };

	for (size_t i = 0; i < count; i++)
		text_add_item(&text, separator, "%s", words[i] ?: "");
	return text_take(&text);
}

bool list_has_word(const struct word_list *list, const char *word)
{
	for (size_t i = 0; i < list->count; i++)
		if (text_equal(list->items[i], word))
			return true;
	return false;
}

bool list_has_number(const struct number_list *list, uint64_t number)
{
	list_for_each(item, *list)
		if (*item == number)
			return true;
	return false;
}

void list_add_word(struct word_list *list, const char *word)
{
	*LIST_PUSH(*list) = alloc_string(word);
}

int list_parse_words(const char *text, struct word_list *list, struct error *err)
{
	SCOPED_FREE char *copy = alloc_string(text);
	int rc = 0;

	for (char *rest = copy; rest && !rc;) {
		const char *word = text_trim(strsep(&rest, ","));

		if (!*word)
			rc = error_set(err, -EINVAL, "the list '%s' has an empty item", text);
		else if (!list_has_word(list, word))
			list_add_word(list, word);
	}
	return rc;
}

static int count_of(const char *text, uint64_t *value, struct error *err)
{
	if (parse_count(text, 0, INT64_MAX, value, err) < 0)
		return error_set(err, -EINVAL, "'%s' is not a count, such as 8, 2..16 or 2..64:x2",
				 text);
	return 0;
}

static int size_of(const char *text, uint64_t *value, struct error *err)
{
	return parse_size(text, KIB, value, err);
}

static int parse_step(const char *text, const struct notation *notation, struct range *range,
		      struct error *err)
{
	range->multiplies = *text == 'x';
	if (range->multiplies)
		return parse_count(text + 1, 2, UINT32_MAX, &range->step, err);
	if (*text != '+' || notation->parse(text + 1, &range->step, err) < 0 || !range->step)
		return error_set(err, -EINVAL, "'%s' is not a step, such as +8 or x2", text);
	return 0;
}

/* Cuts `item` into its parts. */
static int parse_range(char *item, const struct notation *notation, struct range *range,
		       struct error *err)
{
	char *dots = strstr(item, "..");
	char *step = dots ? dots + 2 : NULL;
	const char *last = dots ? strsep(&step, ":") : item;

	*range = (struct range){ .step = notation->default_step };
	if (dots)
		*dots = '\0';
	if (notation->parse(item, &range->first, err) < 0 ||
	    notation->parse(last, &range->last, err) < 0 ||
	    (step && parse_step(step, notation, range, err) < 0))
		return -EINVAL;
	if (range->first > range->last)
		return error_set(err, -EINVAL, "the range %s..%s runs backwards", item, last);
	if (range->multiplies && !range->first)
		return error_set(err, -EINVAL, "a range that multiplies cannot start at 0");
	return 0;
}

static int expand(const struct range *range, struct number_list *list, struct error *err)
{
	for (uint64_t value = range->first; value <= range->last;) {
		if (list->count == LIMIT_POINTS)
			return error_set(err, -EINVAL,
					 "the list is over the limit of %u points in one sweep",
					 LIMIT_POINTS);
		*LIST_PUSH(*list) = value;
		if (range->multiplies ? __builtin_mul_overflow(value, range->step, &value)
				      : __builtin_add_overflow(value, range->step, &value))
			break;
	}
	return 0;
}

static void drop_repeats(struct number_list *list)
{
	SCOPED(map_free) struct map seen = { 0 };
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++)
		if (*map_add(&seen, units_size(list->items[i]).text, i) == i)
			list->items[kept++] = list->items[i];
	list->count = kept;
}

static int parse_numbers(const char *text, const struct notation *notation,
			 struct number_list *list, struct error *err)
{
	SCOPED(list_free_words) struct word_list items = { 0 };
	int rc = list_parse_words(text, &items, err);

	for (size_t i = 0; i < items.count && !rc; i++) {
		struct range range;

		rc = parse_range(items.items[i], notation, &range, err);
		if (!rc)
			rc = expand(&range, list, err);
	}
	drop_repeats(list);
	return rc;
}

int list_parse_counts(const char *text, struct number_list *list, struct error *err)
{
	return parse_numbers(text, &(struct notation){ count_of, 1 }, list, err);
}

int list_parse_sizes(const char *text, struct number_list *list, struct error *err)
{
	return parse_numbers(text, &(struct notation){ size_of, KIB }, list, err);
}

void list_free_words(struct word_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct word_list){ 0 };
}

void list_free_numbers(struct number_list *list)
{
	free(list->items);
	*list = (struct number_list){ 0 };
}
