
#include <stdlib.h>

#include "common/units.h"
#include "results/report/report.h"

struct column_spec *table_column(struct table *table, enum column_kind kind, const char *format,
				 ...)
{
	LIST_ADD(table->columns,
		 ((struct column_spec){ printable_take(TEXT_FORMATTED(format)), kind }));
	return &table->columns.items[table->columns.count - 1];
}

void table_columns(struct table *table, const struct column_spec *specs)
{
	for (; specs && specs->title; specs++) {
		struct column_spec column = *specs;

		column.title = alloc_string(column.title);
		LIST_ADD(table->columns, column);
	}
}

static void keep_columns(struct table *table, const bool *used)
{
	const size_t width = table->columns.count, cell_count = table->cells.count;
	struct cell *cells = table->cells.items;

	table->columns.count = table->cells.count = 0;
	for (size_t i = 0; width && i < cell_count; i++) {
		if (used[i % width])
			cells[table->cells.count++] = cells[i];
		else
			free(cells[i].text);
	}
	for (size_t i = 0; i < width; i++) {
		if (used[i])
			table->columns.items[table->columns.count++] = table->columns.items[i];
		else
			free((char *)table->columns.items[i].title);
	}
}

static bool says_something(const struct table *table, size_t column)
{
	for (size_t row = 0; row < table_rows(table); row++) {
		const char *text = table_at(table, row, column)->text;

		if (*text && !text_equal(text, "-"))
			return true;
	}
	return false;
}

void table_finish(struct table *table, bool is_verbose)
{
	const size_t width = table->columns.count;
	SCOPED_FREE bool *used = alloc_zeroed(width, sizeof(*used));

	for (size_t i = 0; i < width; i++) {
		const struct column_spec *column = &table->columns.items[i];

		used[i] = (is_verbose || !column->verbose) &&
			  (!column->optional || says_something(table, i));
	}
	keep_columns(table, used);
}

void table_cell(struct table *table, enum tone tone, const char *format, ...)
{
	LIST_ADD(table->cells, ((struct cell){ printable_take(TEXT_FORMATTED(format)), tone }));
}

void table_text(struct table *table, enum tone tone, const char *text)
{
	LIST_ADD(table->cells, ((struct cell){ printable_take(alloc_string(text ? text : "-")),
					       text ? tone : TONE_FAINT }));
}

void table_cell_if(struct table *table, bool is_known, enum tone tone, const char *format, ...)
{
	SCOPED_FREE char *text = is_known ? TEXT_FORMATTED(format) : NULL;

	table_text(table, tone, text);
}

void table_time(struct table *table, enum tone tone, double ns)
{
	table_text(table, tone, isnan(ns) ? NULL : units_time(ns).text);
}

void table_number(struct table *table, enum tone tone, double value, int decimals,
		  const char *suffix)
{
	table_cell_if(table, !isnan(value), tone, "%.*f%s", decimals, value, suffix);
}

void table_count(struct table *table, int64_t count)
{
	table_number(table, TONE_PLAIN, count < 0 ? NAN : (double)count, 0, "");
}

void table_bar(struct table *table, enum tone tone, double fraction)
{
	LIST_ADD(table->cells,
		 ((struct cell){ alloc_string(""), tone, fraction > 0 ? MIN(fraction, 1) : 0 }));
}

const struct column_spec table_pair_columns[] = { { "" }, { "", COLUMN_PROSE }, { 0 } };

void table_pair(struct table *table, const char *name, const char *value)
{
	if (!value || !*value)
		return;
	table_text(table, TONE_FAINT, name);
	table_text(table, TONE_PLAIN, value);
}

size_t table_rows(const struct table *table)
{
	return table->columns.count ? table->cells.count / table->columns.count : 0;
}

const struct cell *table_at(const struct table *table, size_t row, size_t column)
{
	return &table->cells.items[row * table->columns.count + column];
}

bool table_has_header(const struct table *table)
{
	list_for_each(column, table->columns)
		if (*column->title)
			return true;
	return false;
}

void table_clear(struct table *table)
{
	list_for_each(column, table->columns)
		free((char *)column->title);
	list_for_each(cell, table->cells)
		free(cell->text);
	free(table->columns.items);
	free(table->cells.items);
	*table = (struct table){ 0 };
}
