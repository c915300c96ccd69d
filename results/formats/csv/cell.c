#include "results/formats/csv/cell.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/parse.h"
#include "common/text.h"
#include "results/model/config.h"

struct cell_type {
	const struct csv_locale *locale;
	const struct csv_column *column;
	double unit;
};

const char *csv_cell_text(const char *cell)
{
	return cell + (*cell == '\'' && csv_needs_guard(cell));
}

/* What 1 of a unit that is written in the cell itself is in the record; NaN if it is no such unit.
 */
static double written_unit(const struct csv_column *column, const char *unit)
{
	const char *key = column->path[0]->key;
	char *one = alloc_printf("1%s", strncasecmp(unit, "usec", 4) == 0 ? "us" : unit);
	double ns, worth = NAN;
	struct error ignored;
	uint64_t bytes;

	if (strstr(key, "_bytes") && parse_size(one, 1, &bytes, &ignored) == 0)
		worth = (double)bytes;
	else if (strstr(key, "_percent") && text_equal(unit, "%"))
		worth = 1;
	else if ((strstr(key, "_ns") || text_equal(key, "ns")) && strchr(unit, 's') &&
		 parse_time(one, &ns, &ignored) == 0)
		worth = ns;
	free(one);
	return worth;
}

static int parse_quantity(const struct cell_type *cell, const char *text, double *value,
			  struct error *err)
{
	const char *unit;
	const int rc = csv_number_parse(cell->locale, text, value, &unit, err);

	if (rc < 0)
		return rc;
	*value *= *unit ? written_unit(cell->column, unit) : cell->unit;
	return isfinite(*value) ? 0 : error_set(err, -EINVAL, "'%.40s' is not a number", text);
}

static int parse_whole(const struct cell_type *cell, const char *text, int64_t *count,
		       struct error *err)
{
	double value;
	const int rc = parse_quantity(cell, text, &value, err);

	if (rc < 0)
		return rc;

	/* A spreadsheet keeps only some of the digits of a size in bytes, given in kilobytes. */
	if (value < 0 || value >= 0x1p63 || fabs(value - round(value)) > (cell->unit - 1) * 1e-5)
		return error_set(err, -EINVAL, "'%.40s' is not a whole number%s, 0 or more", text,
				 cell->unit == 1 ? "" : " of bytes");
	*count = (int64_t)round(value);
	return 0;
}

static int parse_flag(const char *text, bool *flag, struct error *err)
{
	static const char *const words[] = { "0", "1", "false", "true", "no", "yes" };
	double number;

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		*flag = i % 2;
		if (strcasecmp(text, words[i]) == 0)
			return 0;
	}
	if (parse_number(text, &number, err) < 0 || (number != 0 && number != 1))
		return error_set(err, -EINVAL, "'%.40s' is neither 1 nor 0", text);
	*flag = number == 1;
	return 0;
}

static int parse_choice(const struct field *field, const char *text, unsigned *choice,
			struct error *err)
{
	char *name = text_lower(alloc_string(text));
	const int index = choice_find(field->names, field->key, text_trim(name), err);

	free(name);
	*choice = (unsigned)MAX(index, 0);
	return index < 0 ? -ENOENT : 0;
}

static char *copy_text(const struct field *field, const char *text)
{
	char *copy = alloc_printf("%s", text);

	for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
		if (text_equal(field->key, axis_key(axis)))
			text_lower(copy);
	return copy;
}

static int store_item(const struct cell_type *cell, const char *text, void *item, struct error *err)
{
	const struct field *field = csv_column_field(cell->column);

	switch (field->kind) {
	case FIELD_NUMBER:
		return parse_quantity(cell, text, item, err);
	case FIELD_COUNT:
		return parse_whole(cell, text, item, err);
	case FIELD_FLAG:
		return parse_flag(text, item, err);
	case FIELD_CHOICE:
		return parse_choice(field, text, item, err);
	default:
		*(char **)item = copy_text(field, text);
		return 0;
	}
}

static int store_list(const struct cell_type *cell, const char *text, struct any_list *list,
		      struct error *err)
{
	const struct field *field = csv_column_field(cell->column);
	char *copy = alloc_string(text);
	int rc = 0;

	for (char *rest = copy; rest && rc == 0;) {
		const char *word = strsep(&rest, " ");
		void *item = any_list_append(list, field);

		if (*word)
			rc = store_item(cell, word, item, err);
	}
	free(copy);
	return rc;
}

int csv_cell_store(const struct csv_locale *locale, const char *cell,
		   const struct csv_column *column, double unit, void *record, struct error *err)
{
	const struct cell_type how = { locale, column, unit };
	const struct field *field = csv_column_field(column);

	/* The number of runs is for people: the runs themselves are not in the file. */
	if (field->schema || (field->kind == FIELD_STRING ? !*cell : csv_is_missing(cell)))
		return 0;

	void *member = csv_column_reach(column, record);

	cell = csv_cell_text(cell);

	return field->is_list ? store_list(&how, cell, member, err)
			      : store_item(&how, cell, member, err);
}
