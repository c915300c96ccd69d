
#include <stdlib.h>

#include "common/units.h"
#include "results/report/report.h"

void table_row(struct table *table)
{
	table->rows++;
}

static struct cell *add_cell(struct table *table, struct column_spec column, enum column_kind kind,
			     const char *text)
{
	struct cell *cell = LIST_PUSH(table->cells);

	*cell = (struct cell){ printable_copy(text ?: "-"), text ? column.tone : TONE_FAINT };
	if (table->rows == 1) {
		column.title = printable_copy(column.title);
		column.kind = kind;
		LIST_ADD(table->columns, column);
	}
	return cell;
}

void table_text(struct table *table, struct column_spec column, const char *text)
{
	add_cell(table, column, column.kind, text);
}

void table_cell(struct table *table, struct column_spec column, const char *format, ...)
{
	SCOPED_FREE char *text = TEXT_FORMATTED(format);

	add_cell(table, column, column.kind, text);
}

void table_figure(struct table *table, struct column_spec column, bool is_known, const char *format,
		  ...)
{
	SCOPED_FREE char *text = is_known ? TEXT_FORMATTED(format) : NULL;

	add_cell(table, column, COLUMN_NUMBER, text);
}

void table_time(struct table *table, struct column_spec column, double ns)
{
	table_figure(table, column, !isnan(ns), "%s", units_time(ns).text);
}

void table_number(struct table *table, struct column_spec column, double value, int decimals,
		  const char *suffix)
{
	table_figure(table, column, !isnan(value), "%.*f%s", decimals, value, suffix);
}

void table_count(struct table *table, struct column_spec column, int64_t count)
{
	table_figure(table, column, count >= 0, "%lld", (long long)count);
}

void table_bar(struct table *table, struct column_spec column, double fraction)
{
	add_cell(table, column, COLUMN_BAR, "")->bar = fraction > 0 ? MIN(fraction, 1) : 0;
}

void table_pair(struct table *table, const char *name, const char *value)
{
	if (!value || !*value)
		return;
	table_row(table);
	table_text(table, COLUMN("", TONE_FAINT), name);
	table_text(table, PROSE(""), value);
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
	for (size_t row = 0; row < table->rows; row++) {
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
