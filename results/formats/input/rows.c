#include "results/formats/input/rows.h"

#include "common/map.h"

#define MOST_SETTINGS 8

void rows_add(struct marked_rows *marked, const char *key, size_t group, const char *heading)
{
	LIST_ADD(marked->rows,
		 ((struct marked_row){ alloc_string(key), group, alloc_string(heading) }));
}

void rows_add_remark(struct marked_rows *marked, const char *remark, bool is_word)
{
	struct word_list *remarks = &marked->rows.items[marked->rows.count - 1].remarks;

	if (remarks->count == marked->columns.count)
		LIST_ADD(marked->columns, (struct remark_column){ 0 });
	marked->columns.items[remarks->count].has_words |= is_word;
	list_add_word(remarks, remark);
}

static const char *remark_at(const struct marked_row *row, size_t column)
{
	return column < row->remarks.count ? row->remarks.items[column] : "";
}

/* Numbers are a setting, unless there are many and most are new, as measurements are. */
static bool parts_rows(const struct marked_rows *marked, size_t column)
{
	const struct marked_row *rows = marked->rows.items;
	SCOPED(map_free) struct map firsts = { 0 };
	SCOPED(map_free) struct map seen = { 0 };
	size_t values = 0;
	bool differs = false;

	for (size_t i = 0; i < marked->rows.count; i++) {
		const char *remark = remark_at(&rows[i], column);
		const size_t first = rows[i].key ? *map_add(&firsts, rows[i].key, i) : i;

		differs |= !text_equal(remark, remark_at(&rows[first], column));
		values += *map_add(&seen, remark, i) == i;
	}
	return differs && (marked->columns.items[column].has_words || values <= MOST_SETTINGS ||
			   2 * values <= marked->rows.count);
}

void rows_tell_apart(struct marked_rows *marked)
{
	struct marked_row *rows = marked->rows.items;
	SCOPED_FREE size_t *repeats = alloc_zeroed(marked->rows.count, sizeof(*repeats));
	SCOPED(map_free) struct map latest = { 0 };

	for (size_t column = 0; column < marked->columns.count; column++)
		marked->columns.items[column].is_used = parts_rows(marked, column);
	for (size_t i = 0; i < marked->rows.count; i++) {
		for (size_t column = 0; column < rows[i].remarks.count; column++)
			if (marked->columns.items[column].is_used && *remark_at(&rows[i], column))
				text_add_item(&rows[i].name, ", ", "%s",
					      remark_at(&rows[i], column));

		SCOPED_FREE char *key =
			alloc_printf("%s\n%s", rows[i].key ?: "", text_string(&rows[i].name));
		size_t *before = rows[i].key ? map_add(&latest, key, i) : &i;

		repeats[i] = repeats[*before] + (rows[*before].group != rows[i].group);
		marked->has_groups |= repeats[i] > 0;
		*before = i;
	}
	for (size_t i = 0; marked->has_groups && i < marked->rows.count; i++)
		if (rows[i].heading && *rows[i].heading)
			text_add_item(&rows[i].name, ", ", "%s", rows[i].heading);
		else
			text_add_item(&rows[i].name, ", ", "group %zu", repeats[i] + 1);
}

void rows_free(struct marked_rows *marked)
{
	for (size_t i = 0; i < marked->rows.count; i++) {
		free(marked->rows.items[i].key);
		free(marked->rows.items[i].heading);
		list_free_words(&marked->rows.items[i].remarks);
		text_free(&marked->rows.items[i].name);
	}
	free(marked->rows.items);
	free(marked->columns.items);
}
