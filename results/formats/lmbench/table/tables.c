/* Finding the tables among the lines of a text: their headers, their rows and their ends. */
#include <limits.h>

#include "results/formats/lmbench/table/table.h"

#define MOST_TEXT_LINES 3	/* mails put a remark between the rows of one table */
#define WATCHED_LINES 20	/* after more text, what would be a row is reported */
#define MOST_ROWS_AT_ONCE 10000 /* so that the limits on memory see a longer table */
#define HEADER_REACH_LINES 120	/* it may stand above the rows of other benchmarks */
#define TITLE_REACH_LINES 8

static bool is_empty(const char *text)
{
	return !text[strspn(text, "|,;>` \t")];
}

static bool is_ruler(const char *text)
{
	return !text[strspn(text, "-=+|:,;> \t")] && strpbrk(text, "-=");
}

static bool ends_sentence(const char *text)
{
	return last_of(text) == ':' || last_of(text) == '.';
}

static enum row_fit fit_of(const struct table *table, const char *text)
{
	SCOPED_CELLS row = { 0 };

	return table_place_cells(table, text, &row);
}

/* The text below a table is about it, unless something else starts there. */
static void end_table(struct tables *tables, bool owns_text_below)
{
	struct table *table = &tables->table;

	if (table->kind == TABLE_ALONG && !table->group &&
	    table->columns.items[0].role == COLUMN_HOST)
		input_warn(tables->file, table->header_line,
			   "a table of context switches without any row");
	if (!*table->unit.name && (owns_text_below || table->text_lines > MOST_TEXT_LINES))
		table->unit = table->unit_below;
	if (table->rows.count)
		table_import(tables);
	table_forget_columns(table);
	free(table->columns.items);
	free(table->rows.items);
	text_free(&table->header);
	*table = (struct table){ 0 };
}

void tables_finish(struct tables *tables)
{
	end_table(tables, true);
	list_free_words(&tables->loads);
	free(tables->title);
}

static void add_row(struct tables *tables, const struct line *line)
{
	struct table *table = &tables->table;
	const bool keeps_unit = table->rows.count && !*table->unit_below.name;
	const struct unit unit =
		keeps_unit ? table->rows.items[table->rows.count - 1].unit : table->unit_below;
	struct caption_subject subject = CAPTION_NO_SUBJECT;
	struct configuration above;

	if (table->kind == TABLE_ABOVE && configuration_find(tables->title, &above)) {
		subject = (struct caption_subject){ above.size_bytes / (int64_t)KIB,
						    above.processes };
		tables->title_line = line->number;
	}
	if (table->rows.count == MOST_ROWS_AT_ONCE)
		table_import(tables);
	if (!table->group || table->text_lines || table->blank_lines > table->line_spacing)
		table->group = line->number;
	LIST_ADD(table->rows,
		 ((struct table_row){
			 .text = alloc_string(shape_skip(&table->prefix, line->text) ?: line->text),
			 .line = line->number,
			 .captions =
				 captions_series(tables->captions, &table->prefix, NULL, subject),
			 .group = table->group,
			 .unit = unit,
			 .may_have_moved = table->is_wrapped || table->text_lines,
		 }));
	table->is_cut_off = line->cut_off;
	table->unit_below = (struct unit){ 0 };
	table->text_lines = table->blank_lines = 0;
	captions_line(tables->captions, 0)->role = ROLE_FIGURES;
}

/* Where "Host OS" starts, as it does above each table of LMbench's summary; or NULL. */
static const char *find_summary_header(const char *line)
{
	const char *host = find_by_mark(line, 'H', "Host ");

	return host && text_after(next_word(host), "OS ") ? host : NULL;
}

/* Its lines are no captions, and one such table states how many copies ran at once. */
static bool start_other_table(struct tables *tables, const struct line *line, const char *host)
{
	end_table(tables, false);
	tables->table = (struct table){ TABLE_OTHER, .prefix = shape_of(line->text, host) };
	if (strstr(host, " scal")) {
		list_free_words(&tables->loads);
		tables->table.load_end =
			(long)strlen(shape_skip(&tables->table.prefix, line->text) ?: host);
	}
	captions_line(tables->captions, 0)->role = ROLE_OTHER;
	if (is_ruler(captions_line(tables->captions, 1)->text))
		captions_line(tables->captions, 2)->role = ROLE_OTHER;
	return true;
}

static bool read_in_other_table(struct tables *tables, const char *text)
{
	struct table *table = &tables->table;
	SCOPED_CELLS words = cells_split(text ?: "", AT_BLANKS);
	const struct cell *last = words.count ? &words.items[words.count - 1] : NULL;
	struct text load = { 0 };

	if (!text || strpbrk(text, ":=\"") ||
	    (table->group ? words.count < 2 || !strpbrk(text, "0123456789")
			  : last && ++table->text_lines > 4)) {
		end_table(tables, false);
		return false;
	}
	table->group += words.figures || is_ruler(text);
	captions_line(tables->captions, 0)->role = ROLE_OTHER;
	if (table->load_end && last && last->kind == CELL_NUMBER && !last->number.decimals &&
	    last->end + 2 >= table->load_end) {
		list_for_each(word, words)
			text_add(&load, " %s", word->text);
		LIST_ADD(tables->loads, text_take(&load));
	}
	return true;
}

/* What a logger or a mail program put before `end`: all up to the last word that is no name. */
static struct shape prefix_of(const char *line, const char *end)
{
	const char *stop = line;

	end = MIN(end, line + strcspn(line, "|,;*`\"("));
	for (const char *word = skip_blanks(line);
	     *word && next_word(word) <= end && !text_after(word, "Host"); word = next_word(word)) {
		const char *last = word + strcspn(word, " \t") - 1;

		if (!(*word & 0x80) && !(is_letter(*word) && (is_letter(*last) || is_digit(*last))))
			stop = last + 1;
	}
	return shape_of(line, stop);
}

/* It takes "Host", cells, or mostly configurations to be more than prose. */
static bool is_header(const char *text, char separator, bool is_command)
{
	SCOPED_CELLS cells = cells_split(text, separator);
	size_t labels = 0;

	list_for_each(cell, cells)
		labels += cell->has_configuration;
	if (!labels || cells.decimals || ends_sentence(text) ||
	    (is_command && (labels < 2 || strpbrk(text, ";&$"))))
		return false;
	if (column_role_of(cells.items[0].text) == COLUMN_HOST ||
	    (separator != AT_BLANKS && !strstr(text, ", ")))
		return true;
	return labels > 1 ? has_gap(text) ||
				    (3 * labels > cells.count - cells.label && cells.label <= 3)
			  : cells.label && has_gap(text) && cells.count <= 4;
}

static bool read_header(struct tables *tables, const struct line *line,
			const struct configuration *label, char separator)
{
	const struct shape prefix = prefix_of(line->text, label->start);
	const char *text = shape_skip(&prefix, line->text) ?: line->text;
	const char *host = find_summary_header(line->text);
	struct table *table = &tables->table;

	/* "16p/16K 16p/64K" on a line after the header. */
	if (table->kind == TABLE_ALONG && !table->group && !table->has_ruler &&
	    !table->text_lines && table->header.length < LONGEST_TEXT &&
	    skip_blanks(text) == label->start && !strchr(text, '.')) {
		table->is_wrapped = true;
	} else if (table->kind == TABLE_ALONG && !table->text_lines &&
		   text_equal(text, table->header.bytes)) {
		table->group = table->blank_lines = 0;
		table->has_ruler = false;
		captions_line(tables->captions, 0)->role = ROLE_OTHER;
		return true;
	} else if (!is_header(text, separator, label->is_command)) {
		return false;
	} else if (tables->has_main_table && host && strcasestr(label->end, " Pipe ")) {
		return start_other_table(tables, line, host);
	} else {
		end_table(tables, false);
		*table = (struct table){ TABLE_ALONG, separator, .prefix = prefix,
					 .header_line = line->number };
	}
	text_add_item(&table->header, " ", "%s", text);
	table_parse_header(table);
	table_name_repeats(table, captions_line(tables->captions, 1)->text);
	table->unit = captions_unit(tables->captions, 0, true);
	tables->has_main_table |= table->first < table->last;
	captions_line(tables->captions, 0)->role = ROLE_OTHER;
	return true;
}

/* A few words close together are a caption, unless there is one for each of several figures. */
static bool fits_as_header(struct tables *tables, const char *row, size_t back)
{
	struct table *table = &tables->table;
	const char *line = captions_line(tables->captions, back)->text;
	const char *below = captions_line(tables->captions, back - 1)->text;
	const char *text = shape_skip(&table->prefix, line) ?: line;
	const bool is_close = table->separator == AT_BLANKS && !has_gap(text) && !is_blank(*text);

	return !is_empty(text) && !is_ruler(text) && !ends_sentence(text) &&
	       !command_after_prompt(text) &&
	       captions_line(tables->captions, back)->role != ROLE_FIGURES &&
	       !(is_close && *unit_find(text, true).name && !strchr(text, '(')) &&
	       table_fit_header(table, text, row, is_ruler(below) && !strstr(below, "+-")) &&
	       !(is_close && table->first == table->last);
}

/* The line that fits as the header may only have the units or statistics of the titles above it. */
static size_t find_top_of_header(struct tables *tables, const char *row, size_t back)
{
	struct table *table = &tables->table;
	const char *line = captions_line(tables->captions, back)->text;
	const size_t top = back + 1 + is_ruler(captions_line(tables->captions, back + 1)->text);

	for (size_t i = table->first; i <= table->last; i++)
		if (*table->columns.items[i].label.name)
			return back;
	if ((table->separator != AT_BLANKS ||
	     has_gap(captions_line(tables->captions, top)->text)) &&
	    fits_as_header(tables, row, top) &&
	    table_add_subtitles(table, shape_skip(&table->prefix, line) ?: line)) {
		captions_line(tables->captions, back)->role = ROLE_OTHER;
		return top;
	}
	fits_as_header(tables, row, back);
	return back;
}

/* Starts a table at its first row. Returns how many lines above that its header is, or 0. */
static size_t start_at_row(struct tables *tables, enum table_kind kind, const char *line,
			   char separator, size_t reach)
{
	const char *row = *line == '>' ? line + strspn(line, "> ") : line;
	struct table *table = &tables->table;

	end_table(tables, false);
	*table = (struct table){ kind, separator, .prefix = shape_of(line, row) };
	row = shape_skip(&table->prefix, line) ?: line;
	for (size_t back = 1; back <= reach; back++) {
		if (fits_as_header(tables, row, back)) {
			back = find_top_of_header(tables, row, back);
			text_add(&table->header, "%s", captions_line(tables->captions, back)->text);
			return back;
		}
	}
	if (separator == '\t')
		return start_at_row(tables, kind, line, AT_BLANKS, reach);
	if (!table_fit_header(table, NULL, row, false))
		end_table(tables, false);
	return 0;
}

/* The header, and the rows of other benchmarks below it, are no captions. */
static void accept_start(struct tables *tables, size_t header_back)
{
	for (size_t back = 1; back <= header_back; back++)
		if (back == header_back ||
		    (captions_line(tables->captions, back)->role == ROLE_TEXT &&
		     fit_of(&tables->table, captions_line(tables->captions, back)->text) ==
			     ROW_COMPLETE))
			captions_line(tables->captions, back)->role = ROLE_OTHER;
	tables->table.unit = captions_unit(tables->captions, header_back, true);
}

/* A whole number after a command is one of its arguments. */
static bool read_labelled_row(struct tables *tables, const struct line *line,
			      const struct configuration *label, char separator)
{
	struct table *table = &tables->table;
	const bool is_spaced = separator == AT_BLANKS || separator == '\t';
	SCOPED_CELLS cells = cells_split(line->text, (char)(is_spaced ? AT_BLANKS : separator));

	if (cells.label == cells.count || !cells.figures ||
	    configuration_find(label->end, &(struct configuration){ 0 }) ||
	    (is_spaced ? cells.is_prose || (label->is_command && !cells.decimals) ||
				 (cells.label >= cells.end && !has_gap(line->text))
		       : strstr(line->text, ", ") && separator == ',' &&
				 cells.start != cells.label + 1))
		return false;
	if (table->kind != TABLE_DOWN || table->text_lines)
		accept_start(tables, start_at_row(tables, TABLE_DOWN, line->text, separator,
						  HEADER_REACH_LINES));
	if (!table->kind)
		return false;
	table->label_end = is_spaced ? cells.items[cells.label].end : LONG_MAX;
	table->label_column = !is_spaced		? cells.label
			      : cells.label < cells.end ? 0
							: table->columns.count - 1;
	add_row(tables, line);
	return true;
}

/* Without a header, a row must look like nothing else: "before: 1.50 us", "old  1.50 1.54". */
static bool is_plain_row(const struct cells *cells, const char *text)
{
	for (size_t i = cells->start; i < cells->end; i++)
		if (cells->items[i].kind != CELL_BLANK && cells->items[i].number.decimals < 2 &&
		    !*cells->items[i].unit.name)
			return false;
	return cells->start <= 2 && column_role_of(cells->items[0].text) == COLUMN_OTHER &&
	       (!cells->start || cells->figures > 1 || has_gap(text) || strpbrk(text, ":|,;"));
}

/* The first row under a title such as "Four runs of lat_ctx -s 0 2". */
static bool read_row_under_title(struct tables *tables, const struct line *line)
{
	const char *text = line->text,
		   *mark = strpbrk(text, strchr(text, '.') && !strstr(text, ", ") ? "|;," : "|;");
	const char separator = (char)(mark ? *mark : AT_BLANKS);
	SCOPED_CELLS cells = cells_split(text, separator);

	if (!cells.figures || (!mark && cells.is_prose)) {
		tables->title_has_text |=
			cells.count > 1 && !ends_sentence(text) && !is_ruler(text);
		return false;
	}

	/* A title and its row share a number if one line of the file holds both. */
	const size_t reach = MAX(line->number - tables->title_line, 1) - 1;
	const size_t back =
		start_at_row(tables, TABLE_ABOVE, text, separator,
			     tables->table.kind == TABLE_ABOVE ? HEADER_REACH_LINES : reach);
	const bool is_of_block = !mark && cells.end - cells.start >= 2 && cells.decimals &&
				 !cells.items[cells.end - 2].number.decimals;
	const bool is_row = back ? is_of_block ? tables->table.columns.items[0].role != COLUMN_OTHER
					       : cells.figures > 1 || cells.decimals > 1
				 : !tables->title_has_text &&
					    !command_after_prompt(tables->title) &&
					    is_plain_row(&cells, text);

	if (!is_row || !tables->table.kind) {
		end_table(tables, false);
		tables->title_line = is_of_block ? 0 : tables->title_line;
		return false;
	}
	accept_start(tables, back);
	add_row(tables, line);
	return true;
}

/* Numbers alone, under a row that lacks some. */
static bool read_rest_of_row(struct tables *tables, const struct line *line, const char *text)
{
	struct table *table = &tables->table;
	struct table_row *row =
		table->rows.count ? &table->rows.items[table->rows.count - 1] : NULL;

	if (table->kind != TABLE_ALONG || !row || table->text_lines || strlen(row->text) > KIB ||
	    text[strspn(text, "0123456789.K \t")] ||
	    (fit_of(table, row->text) == ROW_COMPLETE &&
	     (!table->is_wrapped || fit_of(table, text) == ROW_COMPLETE)))
		return false;

	SCOPED_FREE char *start = row->text;

	row->text = alloc_printf("%s %s", start, skip_blanks(text));
	row->may_have_moved = true;
	table->is_cut_off = line->cut_off;
	captions_line(tables->captions, 0)->role = ROLE_FIGURES;
	return true;
}

/* Among rows with configurations, one without is another benchmark's, unless it leaves that place
 * blank. */
static bool read_row(struct tables *tables, const struct line *line, const char *text)
{
	struct table *table = &tables->table;
	SCOPED_CELLS row = { 0 };
	const enum row_fit fit = table_place_cells(table, text, &row);

	if (fit == ROW_COMPLETE && table->text_lines > MOST_TEXT_LINES)
		input_leave_out(tables->file, line->number, text, APART_FROM_HEADER);
	if (fit == ROW_TEXT ||
	    table->text_lines > (table->kind == TABLE_ALONG ? MOST_TEXT_LINES : 0))
		return false;
	if (table->kind != TABLE_DOWN || (long)strspn(line->text, "> ") > table->label_end ||
	    (table->label_column < row.count && !*row.items[table->label_column].text &&
	     (fit != ROW_AMBIGUOUS || !is_letter(*skip_blanks(text))))) {
		add_row(tables, line);
		return true;
	}
	table->label_end = LONG_MAX;
	table->label_column = SIZE_MAX;
	return table->first < table->last || table->separator != AT_BLANKS || has_gap(text);
}

/* A ruler; or "ctxsw ctxsw" or "(us) (us)", which is more of the header. */
static bool read_ornament(struct tables *tables, const char *text)
{
	struct table *table = &tables->table;
	SCOPED_CELLS words = cells_split(text, AT_BLANKS);

	if (!table->group && !table->text_lines && !ends_sentence(text) && !is_ruler(text) &&
	    table_add_subtitles(table, text))
		return true;
	if (!is_ruler(text) &&
	    (table->group || table->has_ruler || table->text_lines || ends_sentence(text) ||
	     strpbrk(text, "0123456789") ||
	     !(strstr(text, "ctx") || has_gap(text) || (is_blank(*text) && words.count > 1))))
		return false;
	if (table->group) {
		table->blank_lines = table->line_spacing + 1;
		if (table->text_lines && table->kind == TABLE_ALONG)
			end_table(tables, false);
		return true;
	}

	const struct unit unit = unit_find(skip_blanks(text), false);

	/* The dashes under the header show best where the columns end. */
	for (size_t i = 0; is_ruler(text) && !table->is_wrapped &&
			   words.count + 1 == table->columns.count && i < words.count;
	     i++)
		table->columns.items[i].end = words.items[i].end;
	table->unit = *unit.name ? unit : table->unit;
	table->has_ruler |= is_ruler(text);
	table->line_spacing = table->blank_lines;
	table->blank_lines = 0;
	return true;
}

/* Titles alone are the header of a table that is not ours. */
static void read_text(struct tables *tables, const char *text)
{
	struct table *table = &tables->table;
	SCOPED_CELLS titles = table_split_names(table, text);
	const struct unit unit = unit_in_text(text, true);

	if (*unit.name && table->text_lines <= MOST_TEXT_LINES)
		table->unit_below = unit;
	if (strstr(text, " is better") ||
	    (table->group && table->blank_lines && !titles.figures && !strstr(text, ", ") &&
	     titles.count > MAX(table->last - table->first, 1)))
		end_table(tables, false);
	else if (++table->text_lines >
		 (table->kind == TABLE_ALONG ? WATCHED_LINES : MOST_TEXT_LINES))
		end_table(tables, true);
}

static bool read_in_table(struct tables *tables, const struct line *line)
{
	struct table *table = &tables->table;
	const char *text = shape_skip(&table->prefix, line->text);

	if (table->kind == TABLE_OTHER)
		return read_in_other_table(tables, text);

	/* A mail program does not always quote the lines that it has wrapped. */
	if (!text &&
	    (!*line->text || ((table->is_wrapped || !table->group) && !strpbrk(line->text, ":>"))))
		text = line->text;
	captions_line(tables->captions, 0)->role = ROLE_OTHER;
	table->blank_lines += text && is_empty(text);
	if (text && (is_empty(text) || read_ornament(tables, text) ||
		     read_rest_of_row(tables, line, text) || read_row(tables, line, text)))
		return true;
	captions_line(tables->captions, 0)->role = ROLE_TEXT;
	read_text(tables, text ?: line->text);
	return false;
}

/* The mark that is nearest to the label. A comma may also be a decimal mark. */
static char separator_of(const char *line, const struct configuration *label)
{
	const char *after = label->end + strcspn(label->end, ",;0123456789");

	if (strchr(label->end, '|') || (!*after && strchr(line + strspn(line, "|> "), '|')))
		return '|';
	if (!*after)
		after = strpbrk(line, ",;") ?: after;
	return (char)(*after == ',' || *after == ';' ? *after
		      : strchr(line, '\t')	     ? '\t'
						     : AT_BLANKS);
}

static bool read_labelled_line(struct tables *tables, const struct line *line,
			       const struct configuration *label)
{
	static struct pattern figure = { "(^|[^0-9.a-z-])[0-9]+[.,][0-9]+($|[^0-9.,-])" };
	const char separator = separator_of(line->text, label);
	const bool is_in_table =
		tables->table.kind == TABLE_DOWN && !tables->table.text_lines && !label->is_command;

	if (read_labelled_row(tables, line, label, separator) ||
	    read_header(tables, line, label, separator))
		return true;
	if (is_in_table ? strpbrk(label->end, "0123456789") != NULL
			: !label->is_command && matches(label->end, &figure))
		input_leave_out(tables->file, line->number, line->text,
				"it is not plainly a row of times");
	if (is_in_table && !ends_sentence(line->text)) {
		captions_line(tables->captions, 0)->role = ROLE_OTHER;
		return true;
	}
	end_table(tables, tables->table.text_lines == 0);
	free(tables->title);
	tables->title = alloc_string(line->text);
	tables->title_line = line->number;
	tables->title_has_text = false;
	return false;
}

bool tables_read(struct tables *tables, const struct line *line)
{
	struct configuration label;
	const char *text = line->text;
	const bool has_label = configuration_find(text, &label);
	const char *host = find_summary_header(text);
	const bool has_title =
		tables->title_line && line->number <= tables->title_line + TITLE_REACH_LINES;

	if (!tables->table.kind && !has_label && !host && !has_title)
		return false;

	/* A block of lat_ctx, or the output of another command. */
	if (strlen(text) > LONGEST_TEXT || strstr(text, "\"size=") || strstr(text, "ovr=") ||
	    (!has_label && !tables->table.kind &&
	     (strstr(text, " processes:") || command_after_prompt(text)))) {
		end_table(tables, false);
		tables->title_line = 0;
		return false;
	}
	if (has_label)
		return read_labelled_line(tables, line, &label);
	if (host)
		return start_other_table(tables, line, host);
	if (tables->table.kind && read_in_table(tables, line))
		return true;
	return has_title && (!tables->table.kind || tables->table.kind == TABLE_ABOVE) &&
	       read_row_under_title(tables, line);
}
