/* The columns of a table, and which cell of a row is under which. */
#include "results/formats/lmbench/table/table.h"

/* LMbench 1 ends cells up to two places early. No column is narrower than twice this. */
#define SLACK 2

static void add_column(struct table *table, const char *title, long end)
{
	const enum column_role role = column_role_of(title);

	LIST_ADD(table->columns,
		 ((struct table_column){ alloc_string(title), label_parse(title), role, end }));
	table->has_hosts |= role == COLUMN_HOST || role == COLUMN_SYSTEM;
}

void table_forget_columns(struct table *table)
{
	table->has_hosts = false;
	while (table->columns.count)
		free(table->columns.items[--table->columns.count].title);
}

static struct bars bars_of(const char *line)
{
	struct bars bars = { *skip_blanks(line) == '|' };

	for (; (line = strchr(line, '|')); line++)
		bars.count += line[1] != '\0';
	return bars;
}

/* With the first bar if the table has one, and without if it has none. */
static struct cells split_line(const struct table *table, const char *line, char separator)
{
	const struct bars own = bars_of(line), usual = table->bars;
	SCOPED_FREE char *barred = alloc_printf("|%s", line);

	if (separator == '|' && own.is_first && !usual.is_first && own.count > usual.count)
		line = strchr(line, '|') + 1;
	else if (separator == '|' && !own.is_first && usual.is_first && own.count < usual.count &&
		 table->first != 1)
		line = barred;
	return cells_split(line, separator);
}

void table_parse_header(struct table *table)
{
	SCOPED_CELLS titles = cells_split(table->header.bytes, table->separator);

	table_forget_columns(table);
	table->bars = bars_of(table->header.bytes);
	if (table->separator == AT_BLANKS && titles.label == 0)
		add_column(table, "", 0);
	table->first = table->last = table->columns.count + titles.label;
	list_for_each(title, titles) {
		table->last = title->has_configuration ? table->columns.count : table->last;
		add_column(table, title->text, title->end);
	}
	add_column(table, "", 0);
}

/* `first` is the cell of the row's first figure. */
static bool take_separated_titles(struct table *table, const struct cells *titles,
				  const struct cells *row, size_t first)
{
	if (titles->count + (table->separator != '\t') < row->count ||
	    (table->separator == '\t' && titles->count > row->count))
		return false;
	if (titles->count < row->count && table->separator != '|')
		add_column(table, "", 0);
	list_for_each(title, *titles) {
		table->last = *title->text ? table->columns.count : table->last;
		add_column(table, title->text, 0);
	}
	table->first = first;
	return first <= table->last;
}

/* The last `count` titles are above the figures. Any others must be above the labels. */
static bool take_spaced_titles(struct table *table, const struct cells *titles,
			       const struct cells *row, size_t first, size_t count)
{
	const bool has_remark = row->end < row->count && titles->items[titles->count - 1].start >
								 row->items[row->end - 1].end;
	const size_t end = titles->count - has_remark;

	if (!count || end < count || end - count > first ||
	    (end > count && titles->items[end - count - 1].start > row->items[first - 1].end))
		return false;
	add_column(table, end > count ? titles->items[end - count - 1].text : "", 0);
	for (size_t i = end - count; i < end; i++)
		add_column(table, titles->items[i].text, titles->items[i].end);
	table->first = 1;
	table->last = count;
	return true;
}

/* A release such as 6.1 looks like a figure, so titles with one need more evidence. */
static bool are_titles(const struct table *table, const struct cells *titles, bool is_underlined)
{
	const struct table_column *corner =
		&table->columns.items[table->first - (table->first > 0)];
	size_t names = 0;

	for (size_t i = table->first; i <= table->last; i++)
		names += *table->columns.items[i].title &&
			 !holds_changes(&table->columns.items[i].label);
	return (names || table->first == table->last) && titles->label == titles->count &&
	       (!titles->figures || titles->end + 1 < titles->count || !*corner->title ||
		corner->role == COLUMN_NAME ||
		(is_underlined && titles->decimals && corner->role != COLUMN_MEASURED));
}

static bool take_titles(struct table *table, const char *line, char separator,
			const struct cells *row, size_t first, bool is_underlined)
{
	SCOPED_CELLS titles = split_line(table, line, separator);
	size_t times = 0;
	bool names_change = false;

	table_forget_columns(table);
	table->last = 0;
	if (titles.count < 1U + (separator != AT_BLANKS))
		return false;
	if (table->separator != AT_BLANKS)
		return take_separated_titles(table, &titles, row, first) &&
		       are_titles(table, &titles, is_underlined);

	/* A change may have a title that says so, or none, or one that we do not know. */
	for (size_t i = first; i < row->end; i++)
		times += row->items[i].kind != CELL_CHANGE;
	list_for_each(title, titles) {
		const struct table_label label = label_parse(title->text);

		names_change |= holds_changes(&label) && !text_after(title->text, "%");
	}
	return ((!names_change && take_spaced_titles(table, &titles, row, first, times)) ||
		take_spaced_titles(table, &titles, row, first, row->end - first)) &&
	       are_titles(table, &titles, is_underlined);
}

/* The figures beside a name are its runs. */
static void make_up_titles(struct table *table, const struct cells *row, size_t first)
{
	const bool are_runs = table->kind == TABLE_ABOVE && first && *row->items[first - 1].text;

	table->first = table->separator == AT_BLANKS ? 1 : first;
	table->last = table->first + row->end - first - 1;
	for (size_t i = 0; i <= table->last || (table->separator != AT_BLANKS && i < row->count);
	     i++) {
		SCOPED_FREE char *title = alloc_printf("column %zu", i + 1 - table->first);

		add_column(table,
			   i < table->first || i > table->last || table->first == table->last ||
					   are_runs
				   ? ""
				   : title,
			   0);
	}
}

bool table_fit_header(struct table *table, const char *titles, const char *text, bool is_underlined)
{
	SCOPED_CELLS row = cells_split(text, table->separator);
	size_t first = row.start;

	if (!row.figures)
		return false;

	/* Under a title, a row may start with the number of a run or of processes. */
	while (table->kind == TABLE_ABOVE && table->separator != AT_BLANKS &&
	       row.items[first].kind == CELL_BLANK)
		first++;
	first += table->kind == TABLE_ABOVE && row.decimals &&
		 row.items[first].kind == CELL_NUMBER && !row.items[first].number.decimals;
	table_forget_columns(table);
	table->bars = bars_of(text);

	/* Names with blanks in them stand two blanks apart. */
	if (!titles)
		make_up_titles(table, &row, first);
	else if (!(table->separator == AT_BLANKS &&
		   take_titles(table, titles, AT_GAPS, &row, first, is_underlined)) &&
		 !take_titles(table, titles, table->separator, &row, first, is_underlined))
		return false;
	add_column(table, "", 0);
	return true;
}

struct cells table_split_names(const struct table *table, const char *line)
{
	return cells_split(line,
			   (char)(table->separator == AT_BLANKS ? AT_GAPS : table->separator));
}

void table_name_repeats(struct table *table, const char *line)
{
	SCOPED_CELLS names = table_split_names(table, line);
	struct table_column *first = &table->columns.items[table->first], *column = first;
	const struct table_column *end = &table->columns.items[table->last + 1];
	size_t width = 1, count = 0;

	while (first + width < end && !text_equal(first[width].title, first->title))
		width++;
	list_for_each(name, names)
		count += name->kind != CELL_BLANK;
	if (count < 2 || width < 2 || first + count * width != end)
		return;
	list_for_each(name, names)
		for (size_t i = 0; i < width && name->kind != CELL_BLANK; i++, column++)
			snprintf(column->label.name, sizeof(column->label.name), "%s", name->text);
}

bool table_add_subtitles(struct table *table, const char *line)
{
	const bool is_spaced = table->separator == AT_BLANKS;
	SCOPED_FREE char *words = without_matches(line, EXACT("[][()]"));
	SCOPED_CELLS titles = split_line(table, is_spaced ? words : line, table->separator);
	const size_t count = table->last + 1 - table->first;
	bool has_any = false;

	if (titles.figures || titles.count < (is_spaced ? count : table->last + 1) ||
	    (is_spaced && titles.count > count + 1))
		return false;

	const size_t first = is_spaced ? titles.count - count : table->first;
	const bool has_no_corner = !first || !*titles.items[first - 1].text;

	for (size_t i = 0; i < count; i++) {
		const struct table_label below = label_parse(titles.items[first + i].text);
		struct table_label *label = &table->columns.items[table->first + i].label;

		if (label->has_configuration && !*label->name && has_no_corner)
			memcpy(label->name, below.name, sizeof(below.name));
		has_any |= *below.unit.name || below.statistic;
		label->unit = *below.unit.name ? below.unit : label->unit;
		label->statistic = below.statistic ?: label->statistic;
	}
	return has_any;
}

static size_t count_role(const struct table *table, enum column_role role, size_t *place)
{
	for (size_t i = 0; i < table->first; i++)
		if (table->columns.items[i].role == role)
			return *place = i, 1U;
	return 0;
}

/* The words of a row, on their way into the columns. */
struct placing {
	const struct table *table;
	struct cells words;
	size_t start;  /* the first word that is no label */
	size_t first;  /* the first column that is not for labels */
	size_t system; /* the column that takes the labels left over */
	size_t least_numbers,
		most_numbers; /* that end the labels: a release, a clock speed, a run */
};

static void expect_labels(struct placing *placing)
{
	const struct table *table = placing->table;
	const struct cell *words = placing->words.items;
	const size_t start = placing->words.start;
	const size_t hosts = count_role(table, COLUMN_HOST, &(size_t){ 0 });
	const size_t systems = count_role(table, COLUMN_SYSTEM, &placing->system);
	const size_t others = table->first - hosts - systems;
	const bool lacks_release =
		systems && start <= hosts + 1 &&
		(start <= hosts || !strpbrk(words[start - 1].text, "0123456789"));
	const size_t named = start - (systems && start > hosts + 1);

	if (table->kind == TABLE_DOWN || start == placing->words.count ||
	    (table->kind == TABLE_ABOVE && start && placing->words.figures > 1 &&
	     words[start].number.decimals == words[start + 1].number.decimals))
		return;
	placing->most_numbers = others + lacks_release;
	if (*table->columns.items[0].title && words[0].start <= table->columns.items[0].end)
		placing->least_numbers =
			MIN(table->first - MIN(table->first, named), MAX(others, !start));

	/* "db1 SunOS 5.5 14 51" */
	placing->least_numbers += lacks_release && start > hosts && *words[start - 1].text <= 'Z' &&
				  words[start].number.decimals == 1;
}

/* The last figure is under column `last`. A change in brackets may have no column of its own. */
static bool place_in_order(struct placing *placing, size_t last)
{
	const struct table *table = placing->table;
	const size_t start = placing->words.start;
	size_t at = placing->words.end, column = last + 1;
	const bool skips_changes = at - start > column - table->first + placing->least_numbers;

	while (at > start && column > table->first) {
		struct cell *word = &placing->words.items[--at];

		word->column = word->kind == CELL_CHANGE && skips_changes ? SIZE_MAX : --column;
		if (word->kind == CELL_CHANGE && !skips_changes &&
		    table->columns.items[column].label.has_configuration)
			return false;
	}
	placing->start = at;
	placing->first = table->first;
	return column == table->first && at - start >= placing->least_numbers &&
	       at - start <= placing->most_numbers;
}

/* Puts each figure under the column at whose end it ends. What is too wide pushes the rest along.
 */
static bool place_by_position(struct placing *placing)
{
	const struct table_column *columns = placing->table->columns.items;
	const size_t end = placing->table->columns.count - 1;
	long shift = 0;

	if (placing->start && placing->system)
		shift = MAX(placing->words.items[placing->start - 1].end -
				    columns[placing->system].end,
			    0);

	for (size_t i = placing->start, column = placing->first; i < placing->words.end;
	     i++, column++) {
		struct cell *word = &placing->words.items[i];
		const bool is_pushed = i && word->start == word[-1].end + 1;

		if (i == placing->start && shift > SLACK && !is_pushed)
			return false;
		while (column < end && columns[column].end + shift + SLACK < word->end &&
		       !(is_pushed && i > placing->start))
			column++;
		if (column == end || word->end < columns[column].end + shift - SLACK)
			return false;
		word->column = column;
		shift = is_pushed ? MAX(shift, word->end - columns[column].end) : shift;
	}
	return true;
}

/* A row with a figure for every column is read in order. Only a column of remarks may lack one. */
static enum row_fit place_figures(struct placing *placing, bool is_aligned)
{
	const struct table *table = placing->table;

	expect_labels(placing);
	if (place_in_order(placing, MAX(table->columns.count - 2 -
						(placing->words.end < placing->words.count),
					table->last)))
		return ROW_COMPLETE;
	for (size_t numbers = 0; is_aligned && numbers <= placing->most_numbers; numbers++) {
		placing->start = placing->words.start + numbers;
		placing->first = placing->system ? placing->system + 1 : table->first;
		if (placing->start + (numbers && !placing->system) <= placing->words.end &&
		    place_by_position(placing))
			return ROW_PARTIAL;
	}
	return table->columns.items[table->last + 1].role != COLUMN_MEASURED &&
			       place_in_order(placing, table->last)
		       ? ROW_COMPLETE
		       : ROW_AMBIGUOUS;
}

static enum row_fit place_words(const struct table *table, const char *text, struct cells *row)
{
	SCOPED_CELLS words = cells_split(text, AT_BLANKS);
	struct placing placing = { table, words };
	const bool is_aligned = strstr(text_string(&table->header), "  ") && has_gap(text);
	const enum row_fit fit =
		words.is_prose ? ROW_AMBIGUOUS : place_figures(&placing, is_aligned);

	if (fit == ROW_AMBIGUOUS)
		return (words.figures > 1 && 3 * words.figures > words.count) ||
				       (words.figures && words.count <= 4 &&
					(words.count > 2 || has_gap(text)))
			       ? ROW_AMBIGUOUS
			       : ROW_TEXT;

	/* LMbench has a row of blank cells for a host on which lat_ctx failed. */
	if (placing.start == words.end && (!placing.system || words.count > 3 ||
					   !strpbrk(text, "0123456789") || strchr(text, ':')))
		return ROW_TEXT;

	const size_t spare = placing.start - MIN(placing.start, placing.first);

	for (size_t i = 0; i < words.count; i++) {
		const size_t label =
			i <= placing.system ? i : MAX(i - MIN(i, spare), placing.system);
		const size_t column = i < placing.start ? label
				      : i < words.end	? words.items[i].column
							: row->count - 1;

		if (column != SIZE_MAX)
			cell_extend(&row->items[column], words.items[i].text);
	}
	return fit;
}

enum row_fit table_place_cells(const struct table *table, const char *text, struct cells *row)
{
	const size_t width = table->columns.count - 1;
	const bool is_separated = table->separator != AT_BLANKS && strchr(text, table->separator);

	*row = is_separated ? split_line(table, text, table->separator) : (struct cells){ 0 };
	if (table->separator == '\t' && row->count != width)
		cells_free(row);

	const size_t count = row->count;

	while (row->count <= width)
		cell_extend(LIST_PUSH(*row), "");
	if (!count)
		return place_words(table, text, row);
	if ((!row->figures &&
	     !(table->kind == TABLE_ALONG && cell_looks_like_figure(&row->items[table->first]))) ||
	    (table->separator == ',' && count <= table->last && strstr(text, ", ")))
		return ROW_TEXT;
	for (size_t i = width + (table->separator == '|'); i < count; i++)
		if (*row->items[i].text)
			return ROW_AMBIGUOUS;
	return count > table->last ? ROW_COMPLETE : ROW_PARTIAL;
}
