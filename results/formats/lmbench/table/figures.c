/* What the cells of a table mean. A figure has the labels of its row, its column and the table. */
#include <inttypes.h>
#include <limits.h>

#include "common/limits.h"
#include "common/parse.h"
#include "results/formats/input/rows.h"
#include "results/formats/lmbench/table/table.h"

#define HOLDS_STATISTICS "it holds statistics or changes of other figures"

struct table_figure {
	const struct table_row *row;
	const struct table_column *column;
	const struct cell *cell;
	struct conditions conditions;
	enum statistic statistic;
	double ns;
};

struct table_series {
	LIST_OF(struct table_figure) figures;
};

struct reading {
	struct tables *tables;
	struct table *table;
	struct table_label title;
	LIST_OF(struct table_figure) figures;
	LIST_OF(struct table_series) series;
	struct map warned;
	bool has_changes;
};

static void add_word(struct text *text, const char *word)
{
	if (*word)
		text_add_item(text, " ", "%s", word);
}

/* Once for each label and reason. */
static void leave_out(struct reading *reading, const struct table_row *row, const char *label,
		      const char *why)
{
	SCOPED_FREE char *key = alloc_printf("%s\n%s", label, why);

	if (!(*map_add(&reading->warned, key, 0))++)
		input_leave_out(reading->tables->file, row->line, label, why);
}

/* The file ends in a figure without decimals, where the one above it, or beside it, has some. */
static bool is_cut_short(const struct table *table, const struct table_row *row)
{
	const struct cell *cell = &row->cells.items[table->last];
	const bool has_above = row > table->rows.items && row[-1].cells.count;
	const struct cell *other =
		has_above ? &row[-1].cells.items[table->last] : cell - (table->last > 0);

	return strchr(DIGITS ".", last_of(row->text)) && cell->kind == CELL_NUMBER &&
	       !cell->number.decimals && other->number.decimals;
}

static void place_cells(struct reading *reading, struct table_row *row, bool is_cut_off)
{
	const enum row_fit fit = table_place_cells(reading->table, row->text, &row->cells);

	if (is_cut_off && (fit != ROW_COMPLETE || is_cut_short(reading->table, row)))
		leave_out(reading, row, row->text, CUT_SHORT);
	else if (fit != ROW_COMPLETE && (fit != ROW_PARTIAL || row->may_have_moved))
		leave_out(reading, row, row->text,
			  strchr(row->text, '%') ? HOLDS_CHANGES
						 : "cannot tell which column each figure is in");
	else
		return;
	cells_free(&row->cells);
}

static bool holds_figures(const struct table *table, size_t index)
{
	const struct table_column *column = &table->columns.items[index];

	return index >= table->first && index <= table->last &&
	       (table->kind == TABLE_ALONG ? column->label.has_configuration
					   : column->role == COLUMN_OTHER);
}

/* A number beside the figures is a setting, such as HZ, unless its title says no. */
static bool is_label(const struct table *table, size_t index, const struct cell *cell)
{
	const struct table_column *column = &table->columns.items[index];

	if (cell->kind == CELL_BLANK || column->role == COLUMN_MEASURED ||
	    column->label.statistic || column->label.unit.is_factor)
		return false;
	return cell->kind == CELL_TEXT || column->role != COLUMN_OTHER ||
	       (cell->kind == CELL_NUMBER && !holds_figures(table, index) &&
		(index < table->first || !cell->number.decimals ||
		 (*column->title && column->label.unit.ns == 0)));
}

static void read_label(const struct table *table, struct table_row *row, size_t index)
{
	const struct table_column *column = &table->columns.items[index];
	const struct cell *cell = &row->cells.items[index];
	const struct table_label label = label_parse(cell->text);
	const bool is_whole = cell->kind == CELL_NUMBER && !cell->number.decimals;
	const bool needs_title = is_whole || (cell->kind == CELL_NUMBER && index > table->last);
	struct text *words = index < table->first && table->kind != TABLE_DOWN &&
					     !table->has_hosts && column->role != COLUMN_RUN
				     ? &row->name
				     : &row->remark;

	if (label.has_configuration)
		row->label.conditions = label.conditions;
	if (index < table->first || label.has_configuration || !*label.name) {
		/* A host that has a system is no statistic, whatever its name. */
		if (column->role == COLUMN_SYSTEM || label.statistic > row->label.statistic)
			row->label.statistic = label.statistic;
		if (*label.unit.name && column->role != COLUMN_HOST)
			row->label.unit = label.unit;
	}
	if (column->role == COLUMN_UNIT)
		row->label.unit = unit_stated(cell->text);
	if ((column->role == COLUMN_RUN && cell->kind != CELL_TEXT) ||
	    column->role == COLUMN_UNIT || holds_figures(table, index))
		return;
	if (table->kind == TABLE_ABOVE && is_whole &&
	    (column->role == COLUMN_PROCESSES || !*column->title))
		row->label.conditions.processes = (int64_t)MIN(cell->number.value, LIMIT_TASKS);
	else if (table->kind == TABLE_ABOVE && column->role == COLUMN_SIZE)
		scan_size(&(const char *){ cell->text }, &row->label.conditions.size_bytes);
	else if (column->role == COLUMN_HOST)
		add_word(&row->host,
			 label.statistic && !*label.name && !*cell[1].text ? "" : cell->text);
	else if (column->role == COLUMN_SYSTEM)
		add_word(&row->system, label.name);
	else if (needs_title && *column->title)
		text_add_item(words, " ", "%s %s", column->title, label.name);
	else
		add_word(words, label.name);
}

/* What a row leaves blank is as in the row above. */
static void read_labels(const struct table *table, struct table_row *row)
{
	const struct table_row *above = row - (row > table->rows.items);

	row->label.conditions = CONDITIONS_UNKNOWN;
	for (size_t i = 0; i < MIN(row->cells.count, table->columns.count); i++)
		if (is_label(table, i, &row->cells.items[i]))
			read_label(table, row, i);
	if (table->kind == TABLE_DOWN && row->label.conditions.size_bytes == UNKNOWN_COUNT)
		row->label.conditions = above->label.conditions;
	if (row->group == above->group && !row->label.statistic && !row->host.length &&
	    !row->system.length && !row->name.length) {
		add_word(&row->host, text_string(&above->host));
		add_word(&row->system, text_string(&above->system));
		add_word(&row->name, text_string(&above->name));
	}
}

/* For a map. It has the names of the row, and the point, unless they are NULL. */
static char *key_of(size_t number, const struct table_row *row, const char *more,
		    const struct conditions *point)
{
	const struct table_row *named = row ?: &(struct table_row){ 0 };

	return alloc_printf("%zu %" PRId64 " %" PRId64 " %s%s%s\n%s", number,
			    point ? point->processes : 0, point ? point->size_bytes : 0,
			    text_string(&named->host), text_string(&named->system),
			    text_string(&named->name), more);
}

static void tell_rows_apart(struct table *table)
{
	SCOPED(rows_free) struct marked_rows marked = { 0 };

	list_for_each(row, table->rows) {
		const enum statistic statistic = row->label.statistic;
		const bool has_name = row->host.length || row->system.length || row->name.length;
		const bool has_figures = row->cells.count &&
					 (!statistic || (has_name && statistic != STATISTIC_NEVER));
		SCOPED_FREE char *remark = caption_with_date(text_string(&row->remark));
		SCOPED_FREE char *key =
			key_of(row->captions, row, (char[]){ (char)statistic, '\0' },
			       &row->label.conditions);

		rows_add(&marked, has_figures ? key : NULL, row->group, NULL);
		rows_add_remark(&marked, remark, true);
	}
	rows_tell_apart(&marked);
	for (size_t i = 0; i < marked.rows.count; i++)
		add_word(&table->rows.items[i].name, text_string(&marked.rows.items[i].name));
}

/*
 * What else the title of a configuration says counts only if two columns have the same one.
 * Other columns with one title, such as "mean" under "old" and under "new", are told apart too.
 * Under a title, 1, 2, 3... are runs, and other numbers may be the counts of its command.
 */
static void tell_columns_apart(struct reading *reading)
{
	const struct table *table = reading->table;
	enum statistic best = STATISTIC_NEVER;
	SCOPED(map_free) struct map seen = { 0 };
	bool has_repeats = false;

	for (size_t i = table->first; i <= table->last; i++)
		best = MIN(best, table->columns.items[i].label.statistic);
	for (size_t i = table->first; i <= table->last; i++) {
		const char *title = table->columns.items[i].title;
		struct table_label *label = &table->columns.items[i].label;
		SCOPED_FREE char *key =
			key_of(label->statistic, NULL, label->has_configuration ? "" : title,
			       &label->conditions);
		const bool may_repeat =
			label->has_configuration ||
			(table->kind != TABLE_ALONG && *title && label->statistic == best);
		const size_t repeats = may_repeat ? (*map_add(&seen, key, 0))++ : 0;
		const size_t length = MIN(strlen(label->name), sizeof(label->name) / 2);
		uint64_t count;

		has_repeats |= repeats > 0;
		if (repeats && !(label->has_configuration && length))
			sprintf(label->name + length, "%scolumn %zu", length ? " " : "",
				repeats + 1);

		const char *rest = label->name;

		if (table->kind == TABLE_ABOVE && parse_digits(&rest, &count) &&
		    strchr(" p", *rest) && count <= LIMIT_TASKS &&
		    (reading->title.conditions.processes == UNKNOWN_COUNT ||
		     count == i + 1 - table->first)) {
			label->conditions.processes = (int64_t)count;
			*label->name = '\0';
		}
	}
	for (size_t i = table->first;
	     i <= table->last && table->kind == TABLE_ALONG && !has_repeats; i++)
		*table->columns.items[i].label.name = '\0';
}

/* That of a title above labels, unless they are amounts of it, as under "slice (ms)". */
static struct unit unit_of_corner(const struct table *table, const struct table_row *row)
{
	for (size_t i = 0; i < table->first; i++) {
		const struct table_column *column = &table->columns.items[i];
		const bool has_amount =
			row->cells.items[i].kind == CELL_NUMBER && *column->label.name;

		if (*column->label.unit.name &&
		    (column->role == COLUMN_NAME || (i < 2 && !has_amount)))
			return column->label.unit;
	}
	return (struct unit){ 0 };
}

/* The nearest that is stated. */
static struct unit unit_of(const struct table *table, const struct table_figure *figure)
{
	const struct unit stated[] = {
		figure->cell->unit, figure->column->label.unit,		figure->row->label.unit,
		figure->row->unit,  unit_of_corner(table, figure->row), table->unit
	};

	for (size_t i = 0; i < COUNT_OF(stated); i++)
		if (*stated[i].name)
			return stated[i];
	return (struct unit){ NS_PER_US, "us" };
}

/* A title's one count of processes holds for all; a row's size is its own. */
static struct conditions conditions_of(const struct conditions *title, const struct conditions *row,
				       const struct conditions *column)
{
	struct conditions conditions = title->size_bytes >= 0 ? *title
				       : row->size_bytes >= 0 ? *row
							      : *column;

	conditions.processes = title->processes >= 0 ? title->processes
			       : row->processes >= 0 ? row->processes
						     : column->processes;
	conditions.size_bytes = row->size_bytes >= 0 ? row->size_bytes : conditions.size_bytes;
	return conditions;
}

static const char *label_of_statistic(const struct table_figure *figure)
{
	const struct table_column *column = figure->column;

	return holds_changes(&column->label) || column->label.statistic ? column->title
									: figure->row->text;
}

static void add_figure(struct reading *reading, const struct table_row *row, size_t index)
{
	const enum table_kind kind = reading->table->kind;
	const struct table_column *column = &reading->table->columns.items[index];
	const struct cell *cell = &row->cells.items[index];
	struct table_figure figure = { row, column, cell,
				       conditions_of(&reading->title.conditions,
						     &row->label.conditions,
						     &column->label.conditions),
				       MAX(row->label.statistic, column->label.statistic) };
	const struct unit unit = unit_of(reading->table, &figure);
	const bool is_remark = cell->kind == CELL_CHANGE ||
			       (cell->kind == CELL_TEXT && !cell_looks_like_figure(cell));

	figure.ns = cell->number.value * unit.ns;
	reading->has_changes |= cell->kind == CELL_CHANGE;
	if (cell->kind == CELL_BLANK || (kind != TABLE_ALONG && is_remark) ||
	    (kind == TABLE_ABOVE && column_role_of(text_string(&row->name)) == COLUMN_MEASURED))
		return;
	if (cell->kind == CELL_TEXT)
		leave_out(reading, row, cell->text, "it is not plainly a time");
	else if (cell->kind == CELL_CHANGE || unit.is_factor)
		leave_out(reading, row, label_of_statistic(&figure), HOLDS_CHANGES);
	else if (figure.statistic == STATISTIC_NEVER)
		leave_out(reading, row, label_of_statistic(&figure), HOLDS_STATISTICS);
	else if (unit.ns == 0)
		leave_out(reading, row, unit.name, NOT_TIMES);
	else if (figure.conditions.processes < 1)
		leave_out(reading, row, row->text, "nothing says how many processes it is for");
	else
		LIST_ADD(reading->figures, figure);
}

static void add_figures(struct reading *reading, const struct table_row *row)
{
	bool is_blank = row->cells.count;

	for (size_t i = 0; row->cells.count && i < reading->table->columns.count; i++) {
		if (holds_figures(reading->table, i)) {
			is_blank &= row->cells.items[i].kind == CELL_BLANK;
			add_figure(reading, row, i);
		}
	}
	if (is_blank)
		input_warn(reading->tables->file, row->line,
			   "the context switch cells of '%.80s' are all blank", row->text);
}

enum {
	BY_ROW = 1,
	BY_COLUMN = 2,
	BY_POINT = 4
};

static size_t *look_up(struct map *map, const struct table_figure *figure, unsigned by,
		       size_t first_value)
{
	SCOPED_FREE char *key = key_of(figure->row->captions, by & BY_ROW ? figure->row : NULL,
				       by & BY_COLUMN ? figure->column->label.name : "",
				       by & BY_POINT ? &figure->conditions : NULL);

	return map_add(map, key, first_value);
}

/* A mean, say, stands in for the runs only if the table has nothing better under its name. */
static void gather_series(struct reading *reading)
{
	SCOPED(map_free) struct map best = { 0 };
	SCOPED(map_free) struct map places = { 0 };

	list_for_each(figure, reading->figures) {
		for (unsigned by = 0; by <= (BY_ROW | BY_COLUMN); by++) {
			size_t *kind = look_up(&best, figure, by | BY_POINT, figure->statistic);

			*kind = MIN(*kind, figure->statistic);
		}
	}
	list_for_each(figure, reading->figures) {
		if (figure->statistic !=
		    *look_up(&best, figure, BY_ROW | BY_COLUMN | BY_POINT, 0)) {
			leave_out(reading, figure->row, label_of_statistic(figure),
				  HOLDS_STATISTICS);
			continue;
		}

		const size_t place =
			*look_up(&places, figure, BY_ROW | BY_COLUMN, reading->series.count);

		if (place == reading->series.count)
			LIST_ADD(reading->series, (struct table_series){ 0 });
		LIST_ADD(reading->series.items[place].figures, *figure);
	}
}

/* LMbench marks the best of its factors. A series that is 1 or 100 throughout is the others' base.
 */
static bool holds_factors(const struct reading *reading)
{
	list_for_each(series, reading->series) {
		const double first = series->figures.items[0].cell->number.value;
		size_t same = 0;

		list_for_each(figure, series->figures) {
			if (figure->cell->kind == CELL_BEST)
				return true;
			same += figure->cell->number.value == first;
		}
		if (reading->series.count > 1 && same > 1 && same == series->figures.count &&
		    (first == 1 || first == 100))
			return true;
	}
	return reading->has_changes && !reading->series.count;
}

/* Whether each figure of `change` is the same difference, ratio or percentage of the two others. */
static bool is_derived(const struct table_series *change, const struct table_series *first,
		       const struct table_series *second)
{
	const size_t count = change->figures.count;
	unsigned formulas =
		first->figures.count == count && second->figures.count == count ? ~0U : 0;

	for (size_t i = 0; i < count && formulas; i++) {
		const struct cell *cell = change->figures.items[i].cell;
		const double a = first->figures.items[i].cell->number.value;
		const double b = second->figures.items[i].cell->number.value;
		const double results[] = {
			b - a,	     b / a,	 a / b, 100 * (b - a) / a, 100 * (b - a) / b,
			100 * b / a, 100 * a / b
		};

		for (size_t j = 0; j < CHAR_BIT * sizeof(formulas); j++)
			if (j >= COUNT_OF(results) ||
			    fabs(fabs(results[j]) - fabs(cell->number.value)) >
				    0.51 * pow(10, -(double)cell->number.decimals))
				formulas &= ~(1U << j);
	}
	return formulas && !change->figures.items[0].row->system.length;
}

/* Each run of a host has a row in both tables, in the same order. */
static int64_t rings_of(const struct tables *tables, const struct table_row *row)
{
	SCOPED_FREE char *start =
		alloc_printf(" %s %s ", text_string(&row->host), text_string(&row->system));
	size_t rank = 0, rows = 0, found = 0;
	int64_t in_order = UNKNOWN_COUNT, shared = UNKNOWN_COUNT;

	if (!tables->loads.count || MAX(tables->loads.count, tables->table.rows.count) > KIB)
		return UNKNOWN_COUNT;
	list_for_each(other, tables->table.rows) {
		rank = other == row ? rows : rank;
		rows += text_equal(other->host.bytes, row->host.bytes) &&
			text_equal(other->system.bytes, row->system.bytes);
	}
	list_for_each(load, tables->loads) {
		const int64_t rings = MIN(strtoll(strrchr(*load, ' '), NULL, 10), INT32_MAX);

		if (!text_after(*load, start) || rings < 1)
			continue;
		in_order = found == rank ? rings : in_order;
		shared = !found++ || shared == rings ? rings : UNKNOWN_COUNT;
	}
	return found == rows ? in_order : shared;
}

static void import_series(struct tables *tables, const struct table_series *series,
			  const char *name)
{
	const struct table_row *row = series->figures.items[0].row;
	const bool has_host = row->host.length || row->system.length;
	int64_t index = UNKNOWN_COUNT;
	struct host host;

	schema_init(&host_schema, &host);
	host.name = alloc_string(has_host ? row->host.bytes : name);
	host.kernel = import_kernel(text_string(&row->system));
	if (has_host && name)
		host_set_label(&host, LABEL_CAPTION, name);
	if (!has_host && !name && tables->table.kind == TABLE_ALONG &&
	    series->figures.items[series->figures.count - 1].row != row)
		input_warn(tables->file, row->line,
			   "the rows of this table name no host, and are taken for runs on one");
	list_for_each(figure, series->figures) {
		struct conditions conditions = figure->conditions;

		if (figure->ns <= 0) {
			input_warn(tables->file, figure->row->line,
				   "left out the %s under %" PRId64 "p/%" PRId64 "K: " NOT_A_COST,
				   figure->cell->text, conditions.processes,
				   conditions.size_bytes / (int64_t)KIB);
			continue;
		}
		if (index == UNKNOWN_COUNT)
			index = captions_host(tables->captions, tables->import, &host, "",
					      row->captions);
		if (conditions.rings == UNKNOWN_COUNT)
			conditions.rings = rings_of(tables, figure->row);
		conditions_import(&conditions, tables->import, index,
				  import_run_of(figure->ns, NAN));
	}
	schema_clear(&host_schema, &host);
}

static void import_times(struct reading *reading)
{
	const struct table_series *series = reading->series.items;
	size_t last = 0, before_last = 0; /* of those that hold times */

	for (size_t i = 0; i < reading->series.count; i++) {
		const struct table_figure *first = series[i].figures.items;
		SCOPED(text_free) struct text name = { 0 };

		add_word(&name, text_string(&first->row->name));
		add_word(&name, first->column->label.name);
		if (last && (is_derived(&series[i], &series[0], &series[last]) ||
			     is_derived(&series[i], &series[before_last], &series[last]))) {
			leave_out(reading, first->row, text_string(&name),
				  "it holds the changes between two others");
			continue;
		}
		import_series(reading->tables, &series[i], name.bytes);
		before_last = last;
		last = i;
	}
}

static void reading_free(struct reading *reading)
{
	while (reading->table->rows.count) {
		struct table_row *row = &reading->table->rows.items[--reading->table->rows.count];

		free(row->text);
		cells_free(&row->cells);
		text_free(&row->host);
		text_free(&row->system);
		text_free(&row->name);
		text_free(&row->remark);
	}
	list_for_each(series, reading->series)
		free(series->figures.items);
	free(reading->figures.items);
	free(reading->series.items);
	map_free(&reading->warned);
}

void table_import(struct tables *tables)
{
	struct table *table = &tables->table;
	const char *title = table->kind == TABLE_ABOVE ? tables->title : "";
	SCOPED(reading_free) struct reading reading = { tables, table, label_parse(title) };

	for (size_t i = 0; i < table->rows.count; i++) {
		place_cells(&reading, &table->rows.items[i],
			    table->is_cut_off && i + 1 == table->rows.count);
		read_labels(table, &table->rows.items[i]);
	}
	tell_rows_apart(table);
	tell_columns_apart(&reading);
	list_for_each(row, table->rows)
		add_figures(&reading, row);
	gather_series(&reading);
	if (holds_factors(&reading))
		leave_out(&reading, table->rows.items, table->rows.items->text, HOLDS_CHANGES);
	else
		import_times(&reading);
}
