/* Our CSV, as we wrote it or as a spreadsheet saved it, and tables of size_kb, processes, usec. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "results/formats/csv/cell.h"
#include "results/formats/csv/header.h"
#include "results/formats/input/import.h"
#include "results/formats/input/reader.h"
#include "results/formats/lmbench/log/caption_text.h"
#include "results/formats/lmbench/table/cells.h"

/* A column that we do not know. It may say what a row measured: "variant", with "old" and "new". */
struct unknown_column {
	size_t rows, values;
	bool parts_rows; /* two rows of one point differ in it */
	bool has_words, has_decimals;
	bool is_no_setting; /* by its title */
};

struct csv_parser {
	struct input_file *file;
	struct import import;
	struct csv_vocabulary vocabulary;
	struct csv_header header;
	struct csv_locale locale;
	struct csv_record record;
	LIST_OF(struct unknown_column) unknown;
	struct map unknown_by_title;
	struct map values;	    /* of each such column, and its first for each point */
	struct map groups, repeats; /* for each point: where it last was, and in how many groups */
	size_t group;		    /* a gap or a remark starts another */
	size_t blank_rows, row_spacing; /* since the last row; and under the header */
	char *title, *remark;		/* above the header, and above the group */
	bool is_remark;
	bool has_repeats;  /* some point is in two groups */
	bool has_decimals; /* in the last cell of the row above */
};

/* A header may come again further down, where files were joined. */
static bool take_header(struct csv_parser *csv)
{
	return csv_header_take(&csv->vocabulary, &csv->record, true, &csv->header);
}

static const char *cell_named(const struct csv_parser *csv, const char *name)
{
	return csv_record_cell(&csv->record, csv_header_find(&csv->header, name));
}

static int store_cells(const struct csv_parser *csv, struct host *host, struct point *point,
		       struct op_result *op, struct error *err)
{
	for (size_t i = 0; i < csv->header.headings.count; i++) {
		const struct csv_heading *heading = &csv->header.headings.items[i];
		const char *cell = csv_record_cell(&csv->record, i);
		const struct csv_column *column = heading->host
							  ?: op ? heading->op
								: heading->point;
		void *record = heading->host ? (void *)host : op ? (void *)op : point;
		const int rc = column ? csv_cell_store(&csv->locale, cell, column, heading->unit,
						       record, err)
				      : 0;

		if (heading->label && *cell)
			host_set_label(host, heading->label, csv_cell_text(cell));
		if (rc == -ENOENT)
			input_warn(csv->file, csv->record.line, "%s", err->message);
		else if (rc < 0)
			return error_wrap(err, -EINVAL, "column '%.40s'", heading->title);
	}
	return 0;
}

static bool is_number(const char *cell)
{
	return !cell[strspn(cell, "0123456789.,+-eE% ")] && strpbrk(cell, "0123456789");
}

/* The same for rows that would be runs of one point. */
static char *point_of_row(const struct csv_parser *csv)
{
	struct text key = { 0 };

	for (size_t i = 0; i < csv->header.headings.count; i++) {
		const struct csv_heading *heading = &csv->header.headings.items[i];

		if (csv_heading_names_point(heading))
			text_add(&key, "%s\n", csv_record_cell(&csv->record, i));
	}
	return text_take(&key);
}

static void learn_unknown_cell(struct csv_parser *csv, const char *title, const char *cell,
			       const char *point)
{
	const size_t index = *map_add(&csv->unknown_by_title, title, csv->unknown.count);
	struct unknown_column *column =
		index < csv->unknown.count ? &csv->unknown.items[index]
					   : ARRAY_PUSH(csv->unknown.items, csv->unknown.count);
	SCOPED_FREE char *timeless = is_number(cell) && strlen(cell) < strlen("2026-01-02")
					     ? alloc_string(cell)
					     : caption_of(csv_is_missing(cell) ? "" : cell).text;
	SCOPED_FREE char *value_key = alloc_printf("%zu=%s", index, timeless);
	SCOPED_FREE char *point_key = alloc_printf("%zu@%s", index, point);
	const size_t value = *map_add(&csv->values, value_key, column->values);

	if (!column->rows++) {
		const struct table_label label = label_parse(title);

		column->is_no_setting = label.statistic || column_role_of(title) >= COLUMN_RUN;
		free(label.name);
	}
	column->values += value == column->values;
	column->parts_rows |= *map_add(&csv->values, point_key, value) != value;
	column->has_words |= *timeless && !is_number(timeless);
	column->has_decimals |= strpbrk(timeless, ".,") != NULL;
}

/* Numbers are a setting, unless their title says otherwise, or there are many and most are new. */
static bool gives_caption(const struct csv_parser *csv, const struct csv_heading *heading)
{
	const size_t *index = map_find(&csv->unknown_by_title, heading->title);
	const struct unknown_column *column = index ? &csv->unknown.items[*index] : NULL;

	return column && column->parts_rows &&
	       (column->has_words ||
		(!column->is_no_setting && (column->values <= (column->has_decimals ? 3 : 8) ||
					    2 * column->values <= column->rows)));
}

/* Keeps track of the groups of rows. False unless the record is a gap or a remark. */
static bool starts_group(struct csv_parser *csv)
{
	const struct csv_record *record = &csv->record;
	const char *first = csv_record_cell(record, 0);

	if (!csv_record_filled_cells(record)) {
		csv->blank_rows++;
		return true;
	}
	csv->row_spacing = MIN(csv->row_spacing, csv->blank_rows);
	csv->group += csv->blank_rows > csv->row_spacing;
	csv->blank_rows = 0;

	/* A row that we wrote starts with a host's name, which may be anything, and has a status.
	 */
	if (!(*first == '#' && !*cell_named(csv, "status")) &&
	    (csv_record_filled_cells(record) > 1 || csv_record_numeric_cells(record)))
		return false;
	free(csv->remark);
	csv->remark = caption_of(first).text;
	csv->group++;
	return true;
}

/* What the unknown columns say of the row. */
static char *describe_row(const struct csv_parser *csv)
{
	struct text words = { 0 };

	for (size_t i = 0; i < csv->header.headings.count; i++) {
		const struct csv_heading *heading = &csv->header.headings.items[i];
		const char *cell = csv_record_cell(&csv->record, i);

		if (!*cell || !gives_caption(csv, heading))
			continue;
		if (is_number(cell))
			text_add_item(&words, ", ", "%s %s", heading->title, cell);
		else
			text_add_item(&words, ", ", "%s", csv_cell_text(cell));
	}
	return text_take(&words);
}

/* In how many earlier groups the row's point was. */
static size_t repeats_of_row(struct csv_parser *csv)
{
	SCOPED_FREE char *point = point_of_row(csv);
	SCOPED_FREE char *words = describe_row(csv);
	SCOPED_FREE char *key = alloc_printf("%s%s", point, words);

	size_t *latest = map_add(&csv->groups, key, csv->group);
	size_t *repeats = map_add(&csv->repeats, key, 0);

	*repeats += *latest != csv->group;
	*latest = csv->group;
	return *repeats;
}

static void add_caption(struct csv_parser *csv, struct host *host)
{
	SCOPED(text_free) struct text caption = { 0 };
	SCOPED_FREE char *words = describe_row(csv);

	text_add(&caption, "%s", host_label(host, LABEL_CAPTION) ?: "");
	if (*words)
		text_add_item(&caption, ", ", "%s", words);
	if (csv->has_repeats && csv->remark && *csv->remark)
		text_add_item(&caption, ", ", "%s", csv->remark);
	else if (csv->has_repeats)
		text_add_item(&caption, ", ", "group %zu", repeats_of_row(csv) + 1);
	if (caption.length)
		host_set_label(host, LABEL_CAPTION, caption.bytes);
}

static int64_t host_of_row(struct csv_parser *csv, struct host *host)
{
	const char *index = "";

	add_caption(csv, host);
	for (size_t i = 0; i < csv->header.headings.count; i++)
		if (csv->header.headings.items[i].is_host_index)
			index = csv_record_cell(&csv->record, i);

	char *distinction = alloc_printf("%s %s %s", index, host->source ? host->source : "",
					 host->started ? host->started : "");
	const int64_t found = import_host(&csv->import, host, distinction);

	free(distinction);
	return found;
}

/* A row is one run, unless it says that it sums up several. */
static void add_point(struct csv_parser *csv, struct point *point)
{
	const char *runs = cell_named(csv, "runs");

	if (point->status == FIGURE_IMPORTED && isnan(point->switch_ns.ci_low) &&
	    isnan(point->cv_percent) && (csv_is_missing(runs) || text_equal(runs, "1"))) {
		struct run run = import_run_of(point->switch_ns.median, point->overhead_ns.median);

		run.hop_ns = point->hop_ns.median;
		run.switches_per_hop = point->switches_per_hop;
		import_run(&csv->import, point, run);
	} else {
		LIST_ADD(csv->file->doc->points, *point);
		schema_init(&point_schema, point);
	}
}

static void leave_out(struct csv_parser *csv, const char *why)
{
	struct text row = { 0 };

	for (size_t i = 0; i < csv->record.starts.count; i++)
		text_add_item(&row, ",", "%s", csv_record_cell(&csv->record, i));
	input_leave_out(csv->file, csv->record.line, text_string(&row), why);
	text_free(&row);
}

static void note_gaps(struct csv_parser *csv, const struct point *point)
{
	const bool has_figures = point->status == FIGURE_STABLE || point->status == FIGURE_IMPORTED;

	if (point->config.size_bytes == UNKNOWN_COUNT)
		input_warn(csv->file, csv->record.line,
			   "this row has no size_kb; it is left unknown");
	if (has_figures && !point->mixed_classes && isnan(point->switch_ns.median))
		input_warn(csv->file, csv->record.line, "this row has no usec; it is left unknown");
}

static int read_figures(struct csv_parser *csv, bool is_op, struct error *err)
{
	struct op_result op;
	struct point point;
	struct host host;

	schema_init(&host_schema, &host);
	schema_init(&point_schema, &point);
	schema_init(&op_result_schema, &op);
	point.status = op.status = FIGURE_IMPORTED;

	int rc = store_cells(csv, &host, &point, is_op ? &op : NULL, err);
	const bool has_time = !isnan(op.ns.median) || !isnan(point.switch_ns.median) ||
			      !isnan(point.hop_ns.median);

	if (rc == 0 && !is_op && point.config.processes < 1) {
		rc = error_set(err, -EINVAL, "column 'processes': a ring has at least one process");
	} else if (rc == 0 && !has_time && csv_is_missing(cell_named(csv, "status"))) {
		input_warn(csv->file, csv->record.line, "left out a row without a time");
	} else if (rc == 0 && point.switch_ns.median <= 0 &&
		   csv_is_missing(cell_named(csv, "status"))) {
		leave_out(csv, NOT_A_COST);
	} else if (rc == 0 && is_op) {
		op.host = host_of_row(csv, &host);
		LIST_ADD(csv->file->doc->ops, op);
		schema_init(&op_result_schema, &op);
	} else if (rc == 0) {
		note_gaps(csv, &point);
		point.host = host_of_row(csv, &host);
		add_point(csv, &point);
	}
	schema_clear(&host_schema, &host);
	schema_clear(&point_schema, &point);
	schema_clear(&op_result_schema, &op);
	return rc;
}

static int check_width(const struct csv_parser *csv, struct error *err)
{
	const struct csv_record *record = &csv->record;
	const size_t width = csv->header.headings.count;

	for (size_t i = width; i < record->starts.count; i++)
		if (*csv_record_cell(record, i))
			return error_set(err, -EINVAL, "%zu cells under a header of %zu%s", i + 1,
					 width,
					 csv->locale.separator == ','
						 ? "; a number with a comma in it needs quotes"
						 : "");
	return 0;
}

static void note_unknown_columns(struct csv_parser *csv)
{
	struct text unknown = { 0 };

	list_for_each(heading, csv->header.headings)
		if (*heading->title && !csv_heading_is_known(heading) &&
		    !gives_caption(csv, heading))
			text_add_item(&unknown, ", ", "'%.40s'", heading->title);
	if (unknown.length)
		input_warn(csv->file, csv->record.line, "left out the unknown column %s",
			   text_string(&unknown));
	text_free(&unknown);
}

/* A spreadsheet drops zeros and the last line end, so only a time without decimals is in doubt. */
static bool is_cut_short(struct csv_parser *csv)
{
	const size_t count = csv->record.starts.count;
	const char *last = csv_record_cell(&csv->record, count - 1);
	const char *mark = strpbrk(last, ".,");
	const bool ends_in_time =
		csv->record.cut_off && count - 1 == csv_header_find(&csv->header, "usec");

	if (ends_in_time && !mark && csv->has_decimals)
		input_warn(csv->file, csv->record.line,
			   "the file ends at '%.40s', which may be cut short", last);
	csv->has_decimals = mark;
	return (csv->record.cut_off && count < csv->header.headings.count) ||
	       (ends_in_time && mark && !mark[1]);
}

static bool states_other_unit(const struct csv_parser *csv)
{
	const struct csv_heading *headings = csv->header.headings.items;
	const size_t time = csv_header_find(&csv->header, "usec");

	for (size_t i = 0; time != SIZE_MAX && i < csv->header.headings.count; i++) {
		if (strncasecmp(headings[i].title, "unit", strlen("unit")) != 0)
			continue;

		const struct unit unit = unit_find(csv_record_cell(&csv->record, i), true);

		return *unit.name && unit.ns != headings[time].unit;
	}
	return false;
}

/* Why the record is no row of figures, or NULL if it is one. */
static const char *why_not_figures(struct csv_parser *csv)
{
	static struct pattern sum = {
		"^((grand |sub)?totals?|sum|average|avg|mean|median|s\\.?d\\.?|std ?dev|stdev)$"
	};

	if (!*cell_named(csv, "status") &&
	    pattern_find(&sum, csv_record_cell(&csv->record, 0), NULL))
		return "it sums up other rows";
	if (states_other_unit(csv))
		return "its unit is not that of the column of times";
	if (is_cut_short(csv))
		return CUT_SHORT;
	if (csv_is_missing(cell_named(csv, "processes")) && !*cell_named(csv, "op"))
		return "it has no process count";
	return NULL;
}

/* "|---|--:|", under the header of a Markdown table. */
static bool is_ruler(const struct csv_record *record)
{
	for (size_t i = 0; i < record->starts.count; i++) {
		const char *cell = csv_record_cell(record, i);

		if (cell[strspn(cell, ":-")])
			return false;
	}
	return true;
}

static int read_record(struct csv_parser *csv, struct error *err)
{
	if (csv->is_remark && !csv->has_repeats)
		leave_out(csv, "it is a remark");
	if (csv->is_remark || is_ruler(&csv->record))
		return 0;
	if (take_header(csv)) {
		note_unknown_columns(csv);
		return 0;
	}

	const char *why_not = why_not_figures(csv);

	if (why_not) {
		leave_out(csv, why_not);
		return 0;
	}

	const int rc = check_width(csv, err);

	return rc < 0 ? rc : read_figures(csv, csv_is_missing(cell_named(csv, "processes")), err);
}

static bool is_row(struct csv_parser *csv)
{
	return !csv->is_remark && !take_header(csv) &&
	       isdigit((unsigned char)*cell_named(csv, "processes"));
}

static int learn_columns(struct csv_parser *csv, UNUSED struct error *err)
{
	SCOPED_FREE char *point = is_row(csv) ? point_of_row(csv) : NULL;

	for (size_t i = 0; i < csv->header.headings.count; i++) {
		const struct csv_heading *heading = &csv->header.headings.items[i];
		const struct csv_column *column = heading->point ? heading->point : heading->op;
		const struct field *field = column ? csv_column_field(column) : NULL;
		const char *cell = csv_record_cell(&csv->record, i);

		if (field && field->kind != FIELD_STRING && !field->is_list)
			csv_locale_learn(&csv->locale, cell);
		if (point && *heading->title && !csv_heading_is_known(heading))
			learn_unknown_cell(csv, heading->title, cell, point);
	}
	return 0;
}

static int learn_groups(struct csv_parser *csv, UNUSED struct error *err)
{
	csv->has_repeats |= is_row(csv) && repeats_of_row(csv);
	return 0;
}

static int for_each_record(struct csv_parser *csv, struct csv_cursor cursor,
			   int (*visit)(struct csv_parser *, struct error *), struct error *err)
{
	const size_t header_line = cursor.line;

	map_free(&csv->groups);
	map_free(&csv->repeats);
	free(csv->remark);
	csv->remark = alloc_string(csv->title);
	while (*cursor.at) {
		const int rc = csv_record_read(&cursor, &csv->record, err);

		if (rc < 0)
			return rc;
		csv->is_remark = starts_group(csv) && csv_record_filled_cells(&csv->record);
		if (csv->record.line == header_line)
			csv->row_spacing = SIZE_MAX;
		if (visit(csv, err) < 0)
			return error_wrap(err, -EINVAL, "line %zu", csv->record.line);
		if (import_check_limits(&csv->import, err) < 0)
			return -EFBIG;
	}
	return 0;
}

static bool has_lmbench_output(const char *text)
{
	struct configuration label;

	return strstr(text, "ovr=") || strstr(text, " processes:") ||
	       (configuration_find(text, &label) && !label.is_command);
}

/* Sorting a sheet can move the header down among the rows. */
static void check_titles(struct csv_parser *csv, const char *text, const struct csv_cursor *header)
{
	char *titles = alloc_substring(text, (size_t)(header->at - text));
	struct error ignored;

	if (has_lmbench_output(titles))
		input_warn(csv->file, header->line, "left out LMbench's output above this header");
	free(titles);
	for (struct csv_cursor line = { text, 1, header->separator }; line.at < header->at;
	     csv_skip_line(&line)) {
		struct csv_cursor cursor = line;

		if (csv_record_read(&cursor, &csv->record, &ignored) < 0)
			continue;
		if (csv_record_numeric_cells(&csv->record) > 2) {
			input_warn(csv->file, line.line,
				   "left out a row of numbers above the header");
		} else if (csv_record_filled_cells(&csv->record) == 1) {
			free(csv->title);
			csv->title = caption_of(csv_record_cell(&csv->record, 0)).text;
		}
	}
}

static int read_table(struct csv_parser *csv, const char *text, struct error *err)
{
	const struct document *doc = csv->file->doc;
	struct csv_cursor header;

	if (csv_header_search(&csv->vocabulary, text, &csv->header, &header, err) < 0)
		return -EINVAL;
	csv->locale.separator = header.separator;
	check_titles(csv, text, &header);

	int rc = for_each_record(csv, header, learn_columns, err);

	if (rc == 0 && csv->group)
		rc = for_each_record(csv, header, learn_groups, err);
	if (rc == 0)
		rc = for_each_record(csv, header, read_record, err);
	if (rc < 0 || doc->points.count || doc->ops.count)
		return rc;
	if (csv->file->warning_count)
		return error_set(err, -EINVAL, "%s; the file holds no figures",
				 csv->file->first_warning.message);
	return error_set(err, -EINVAL, "line %zu: a header, but no row of figures under it",
			 header.line);
}

static void parser_free(struct csv_parser *csv)
{
	csv_header_free(&csv->header);
	csv_record_free(&csv->record);
	free(csv->unknown.items);
	map_free(&csv->unknown_by_title);
	map_free(&csv->values);
	map_free(&csv->groups);
	map_free(&csv->repeats);
	free(csv->title);
	free(csv->remark);
	csv_vocabulary_free(&csv->vocabulary);
}

static int read_csv(struct input_file *file, struct error *err)
{
	struct csv_parser csv = { file, { file->doc }, csv_vocabulary_new() };
	int rc = source_read_all(&file->source, err);

	if (rc == 0)
		rc = read_table(&csv, text_string(&file->source.text), err);
	import_finish(&csv.import);
	parser_free(&csv);
	return rc;
}

static bool is_csv(const struct source *source)
{
	const char *head = text_string(&source->text);
	struct csv_parser csv = { .vocabulary = csv_vocabulary_new() };
	struct csv_cursor header;
	const bool is_whole = csv_header_search(&csv.vocabulary, head, &csv.header, &header,
						&(struct error){ "" }) == 0;
	const bool found = is_whole && !csv.header.has_guesses;

	parser_free(&csv);

	/* A line of a log can pass for an incomplete header, or for one in other words. */
	return found || (header.at && (is_whole || source->at_end) && !has_lmbench_output(head));
}

const struct reader csv_reader = { "csv", is_csv, read_csv, .imports = true };
