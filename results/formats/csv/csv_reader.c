/* Our CSV, as we wrote it or as a spreadsheet saved it, and tables of size_kb, processes, usec. */
#include "common/parse.h"
#include "results/formats/csv/header.h"
#include "results/formats/input/number.h"
#include "results/formats/input/reader.h"
#include "results/formats/input/rows.h"
#include "results/formats/lmbench/log/caption_text.h"
#include "results/formats/lmbench/table/cells.h"

/* From a cell to its member of a record. */

struct cell_type {
	const struct number_locale *locale;
	const struct csv_column *column;
	double unit;
};

/* `cell` without the guard that keeps a spreadsheet from running it. */
static const char *without_guard(const char *cell)
{
	return cell + (*cell == '\'' && csv_needs_guard(cell));
}

/* What 1 of a unit that is written in the cell itself is in the record, or NaN. */
static double written_unit(const char *key, const char *unit)
{
	const struct unit time = unit_find(unit, true);
	SCOPED_FREE char *one = alloc_printf("1%s", unit);
	uint64_t bytes;

	if (strstr(key, "_bytes"))
		return parse_size(one, 1, &bytes, NULL) < 0 ? NAN : (double)bytes;
	if (strstr(key, "_percent"))
		return text_equal(unit, "%") ? 1 : NAN;
	return matches(key, EXACT("_ns|^ns$")) && time.ns > 0 && text_equal(time.name, unit)
		       ? time.ns
		       : NAN;
}

static int parse_quantity(const struct cell_type *cell, const char *text, double *value,
			  struct error *err)
{
	const char *unit = text;
	struct number number;

	if (number_scan(&unit, cell->locale, &number, err) < 0)
		return -EINVAL;
	*value = number.value *
		 (*unit ? written_unit(cell->column->path[0]->key, skip_blanks(unit)) : cell->unit);
	return isfinite(*value) ? 0 : error_set(err, -EINVAL, "'%.40s' is not a number", text);
}

static int parse_whole(const struct cell_type *cell, const char *text, int64_t *count,
		       struct error *err)
{
	double value;

	if (parse_quantity(cell, text, &value, err) < 0)
		return -EINVAL;

	/* A spreadsheet keeps only some of the digits of a size in bytes, given in kilobytes. */
	if (value < 0 || value >= 0x1p63 || fabs(value - round(value)) > (cell->unit - 1) * 1e-5)
		return error_set(err, -EINVAL, "'%.40s' is not a whole number%s, 0 or more", text,
				 cell->unit == 1 ? "" : " of bytes");
	*count = (int64_t)round(value);
	return 0;
}

static int parse_flag(const char *text, bool *flag, struct error *err)
{
	*flag = matches(text, ANY_CASE("^(1([.,]0*)?|true|yes)$"));
	if (*flag || matches(text, ANY_CASE("^(0([.,]0*)?|false|no)$")))
		return 0;
	return error_set(err, -EINVAL, "'%.40s' is neither 1 nor 0", text);
}

static bool is_axis(const struct field *field)
{
	enum axis axis = 0;

	while (axis < AXIS_COUNT && !text_equal(field->key, axis_spec(axis)->key))
		axis++;
	return axis < AXIS_COUNT;
}

static int store_item(const struct cell_type *cell, const char *text, void *item, struct error *err)
{
	const struct field *field = csv_column_field(cell->column);
	SCOPED_FREE char *lower = text_lower(alloc_string(text));
	int index;

	switch (field->kind) {
	case FIELD_NUMBER:
		return parse_quantity(cell, text, item, err);
	case FIELD_COUNT:
		return parse_whole(cell, text, item, err);
	case FIELD_FLAG:
		return parse_flag(text, item, err);
	case FIELD_CHOICE:
		index = choice_find(field->names, field->key, text_trim(lower), err);
		*(unsigned *)item = (unsigned)MAX(index, 0);
		return index < 0 ? -ENOENT : 0;
	default:
		*(char **)item = alloc_string(is_axis(field) ? lower : text);
		return 0;
	}
}

/* A missing value leaves the record as it is. An unknown word gives -ENOENT, and never a pass. */
static int store_cell(const struct cell_type *cell, const char *text, void *record,
		      struct error *err)
{
	const struct field *field = csv_column_field(cell->column);

	/* The number of runs is for people: the runs themselves are not in the file. */
	if (field->schema || (field->kind == FIELD_STRING ? !*text : number_is_missing(text)))
		return 0;

	void *member = csv_column_reach(cell->column, record);
	SCOPED_FREE char *copy = alloc_string(without_guard(text));
	int rc = 0;

	if (!field->is_list)
		return store_item(cell, copy, member, err);
	for (char *rest = copy; rest && rc == 0;) {
		const char *word = strsep(&rest, " ");
		void *item = any_list_append(member, field);

		rc = *word ? store_item(cell, word, item, err) : 0;
	}
	return rc;
}

/* The rows. A first pass learns the locale and what tells rows apart, and a second reads them. */

enum record_kind {
	RECORD_GAP, /* or "|---|--:|", under the header of a Markdown table */
	RECORD_REMARK,
	RECORD_HEADER, /* which may come again further down, where files were joined */
	RECORD_ROW,
};

struct csv_parser {
	struct input_file *file;
	struct import import;
	struct csv_header header;
	struct number_locale locale;
	struct csv_record record;
	struct marked_rows marked;
	size_t rows_read;
	size_t group;			/* a gap, a remark or a header starts another */
	char *remark;			/* the latest, or the title above the header */
	size_t blank_rows, row_spacing; /* since the last row; and under the header */
	bool has_decimals;		/* in the last cell of the row above */
};

static const char *cell_under(const struct csv_parser *csv, const struct csv_heading *heading)
{
	return csv_record_cell(&csv->record, (size_t)(heading - csv->header.headings.items));
}

static const char *cell_named(const struct csv_parser *csv, const char *name)
{
	return csv_record_cell(&csv->record, csv_header_place(&csv->header, name));
}

static bool is_number(const char *cell)
{
	return !cell[strspn(cell, DIGITS ".,+-eE% ")] && strpbrk(cell, DIGITS);
}

static enum record_kind classify_record(struct csv_parser *csv)
{
	const struct csv_record *record = &csv->record;
	bool is_ruler = true;

	list_for_each(cell, record->cells)
		is_ruler &= !(*cell)[strspn(*cell, ":-")];
	if (is_ruler)
		return RECORD_GAP;

	/* A row that we wrote has a status, and starts with a host's name, which may be anything.
	 */
	if ((*csv_record_cell(record, 0) == '#' && !*cell_named(csv, "status")) ||
	    (record->filled == 1 && !record->numeric))
		return RECORD_REMARK;
	return csv_header_take(record, true, &csv->header) ? RECORD_HEADER : RECORD_ROW;
}

/*
 * A column that we do not know may say what a row measured: "variant", with "old" and "new". A
 * time of day is only the stamp of a run, but another day is another measurement.
 */
static void add_remark(struct csv_parser *csv, const struct csv_heading *heading)
{
	const char *cell = without_guard(cell_under(csv, heading));
	const bool is_word = !is_number(cell) || matches(cell, EXACT("[0-9][-.][0-9]+[-.][0-9]"));
	SCOPED_FREE char *remark = !is_word ? alloc_printf("%s %s", heading->title, cell)
				   : strpbrk(cell, DIGITS) ? caption_with_date(cell)
							   : alloc_string(cell);

	rows_add_remark(&csv->marked, is_word || heading->may_be_setting ? remark : "",
			is_word && !number_is_missing(remark));
}

static void learn_row(struct csv_parser *csv)
{
	SCOPED(text_free) struct text key = { 0 };

	list_for_each(heading, csv->header.headings) {
		const struct csv_column *column =
			heading->columns[OF_POINT] ?: heading->columns[OF_OP];
		const struct field *field = column ? csv_column_field(column) : NULL;

		if (field && field->kind != FIELD_STRING && !field->is_list)
			number_locale_learn(&csv->locale, cell_under(csv, heading));
		if (column ? is_axis(column->path[0]) || text_equal(heading->name, "member_cpus")
			   : heading->name && !text_equal(heading->name, "unit"))
			text_add(&key, "%s\n", cell_under(csv, heading));
	}
	rows_add(&csv->marked, is_digit(*cell_named(csv, "processes")) ? key.bytes : NULL,
		 csv->group, csv->remark);
	list_for_each(heading, csv->header.headings)
		if (!heading->name)
			add_remark(csv, heading);
}

static void take_remark(struct csv_parser *csv)
{
	free(csv->remark);
	csv->remark = caption_with_date(csv_record_cell(&csv->record, 0));
}

static int learn_record(struct csv_parser *csv, enum record_kind kind, struct error *err)
{
	if (!csv->record.filled) {
		csv->blank_rows++;
		return 0;
	}
	csv->row_spacing = csv->group ? MIN(csv->row_spacing, csv->blank_rows) : SIZE_MAX;
	csv->group += kind == RECORD_REMARK || kind == RECORD_HEADER ||
		      csv->blank_rows > csv->row_spacing;
	csv->blank_rows = 0;
	for (size_t i = 0; kind == RECORD_HEADER && i < csv->header.headings.count; i++)
		csv->header.headings.items[i].may_be_setting =
			names_setting(csv->header.headings.items[i].title);
	if (kind == RECORD_REMARK)
		take_remark(csv);
	if (kind == RECORD_ROW)
		learn_row(csv);
	return import_check_limits(
		&(struct import){ csv->file->doc, .run_count = csv->marked.rows.count }, err);
}

static int64_t host_of_row(struct csv_parser *csv, struct host *host)
{
	const struct text *name = &csv->marked.rows.items[csv->rows_read - 1].name;
	const char *own = host_label(host, LABEL_CAPTION);
	SCOPED_FREE char *caption =
		alloc_printf("%s%s%s", own ?: "", own ? ", " : "", text_string(name));
	SCOPED_FREE char *distinction = alloc_printf(
		"%s %s %s", host->source ?: "", host->started ?: "", cell_named(csv, "host_index"));

	if (name->length)
		host_set_label(host, LABEL_CAPTION, caption);
	return import_host(&csv->import, host, distinction);
}

static void leave_out(struct csv_parser *csv, const char *why)
{
	SCOPED(text_free) struct text row = { 0 };

	list_for_each(cell, csv->record.cells)
		text_add_item(&row, ",", "%s", *cell);
	input_leave_out(csv->file, csv->record.line, text_string(&row), why);
}

/* A row is one run, unless it says that it sums up several. */
static void add_point(struct csv_parser *csv, struct point *point)
{
	const bool has_figures = point->status == FIGURE_STABLE || point->status == FIGURE_IMPORTED;
	const char *runs = cell_named(csv, "runs");
	struct run run = import_run_of(point->switch_ns.median, point->overhead_ns.median);

	if (point->config.size_bytes == UNKNOWN_COUNT)
		input_warn(csv->file, csv->record.line,
			   "this row has no size_kb; it is left unknown");
	if (has_figures && !point->mixed_classes && isnan(point->switch_ns.median))
		input_warn(csv->file, csv->record.line, "this row has no usec; it is left unknown");
	run.hop_ns = point->hop_ns.median;
	run.switches_per_hop = point->switches_per_hop;
	if (point->status == FIGURE_IMPORTED && isnan(point->switch_ns.ci_low) &&
	    isnan(point->cv_percent) && (number_is_missing(runs) || text_equal(runs, "1")))
		import_run(&csv->import, point, run);
	else
		schema_copy(&point_schema, LIST_ADD_RECORD(csv->file->doc->points, &point_schema),
			    point);
}

static int store_cells(const struct csv_parser *csv, enum owner owner, void *record,
		       struct error *err)
{
	list_for_each(heading, csv->header.headings) {
		const char *cell = cell_under(csv, heading);
		const struct cell_type type = { &csv->locale, heading->columns[owner],
						heading->unit };
		const int rc = type.column ? store_cell(&type, cell, record, err) : 0;

		if (owner == OF_HOST && heading->label && *cell)
			host_set_label(record, heading->label, without_guard(cell));
		if (rc == -ENOENT)
			input_warn(csv->file, csv->record.line, "%s", err->message);
		else if (rc < 0)
			return error_wrap(err, -EINVAL, "column '%.40s'", heading->title);
	}
	return 0;
}

static int read_figures(struct csv_parser *csv, struct error *err)
{
	const bool is_op = number_is_missing(cell_named(csv, "processes"));
	const bool has_status = !number_is_missing(cell_named(csv, "status"));
	struct op_result op;
	struct point point;
	struct host host;

	schema_init(&host_schema, &host);
	schema_init(&point_schema, &point);
	schema_init(&op_result_schema, &op);
	point.status = op.status = FIGURE_IMPORTED;

	int rc = store_cells(csv, OF_HOST, &host, err)
			 ?: store_cells(csv, is_op ? OF_OP : OF_POINT, is_op ? (void *)&op : &point,
					err);

	if (rc == 0 && !is_op && point.config.processes < 1) {
		rc = error_set(err, -EINVAL, "column 'processes': a ring has at least one process");
	} else if (rc == 0 && !has_status && isnan(op.ns.median) && isnan(point.switch_ns.median) &&
		   isnan(point.hop_ns.median)) {
		input_warn(csv->file, csv->record.line, "left out a row without a time");
	} else if (rc == 0 && !has_status && point.switch_ns.median <= 0) {
		leave_out(csv, NOT_A_COST);
	} else if (rc == 0 && is_op) {
		op.host = host_of_row(csv, &host);
		schema_copy(&op_result_schema,
			    LIST_ADD_RECORD(csv->file->doc->ops, &op_result_schema), &op);
	} else if (rc == 0) {
		point.host = host_of_row(csv, &host);
		add_point(csv, &point);
	}
	schema_clear(&host_schema, &host);
	schema_clear(&point_schema, &point);
	schema_clear(&op_result_schema, &op);
	return rc;
}

static void name_unused_columns(struct csv_parser *csv)
{
	SCOPED(text_free) struct text unused = { 0 };
	size_t remark = 0;

	list_for_each(heading, csv->header.headings) {
		if (!heading->name && *heading->title &&
		    !(remark < csv->marked.columns.count &&
		      csv->marked.columns.items[remark].is_used))
			text_add_item(&unused, ", ", "'%.40s'", heading->title);
		remark += !heading->name;
	}
	if (unused.length)
		input_warn(csv->file, csv->record.line, "left out the unknown column %s",
			   unused.bytes);
}

/* A spreadsheet drops zeros and the last line end, so only a time without decimals is ambiguous. */
static bool is_cut_short(struct csv_parser *csv)
{
	const size_t count = csv->record.cells.count;
	const char *last = csv_record_cell(&csv->record, count - 1);
	const char *mark = strpbrk(last, ".,");
	const bool ends_in_time =
		csv->record.cut_off && count - 1 == csv_header_place(&csv->header, "usec");

	if (ends_in_time && !mark && csv->has_decimals)
		input_warn(csv->file, csv->record.line,
			   "the file ends at '%.40s', which may be cut short", last);
	csv->has_decimals = mark;
	return (csv->record.cut_off && count < csv->header.headings.count) ||
	       (ends_in_time && mark && !mark[1]);
}

/* Why the record is no row of figures, or NULL if it is one. */
static const char *why_not_figures(struct csv_parser *csv)
{
	const size_t time = csv_header_place(&csv->header, "usec");
	const struct unit unit = unit_stated(cell_named(csv, "unit"));
	bool sums_up = matches(csv_record_cell(&csv->record, 0),
			       ANY_CASE("^((grand |sub)?totals?|sum|average|avg|mean|median)$"));

	list_for_each(cell, csv->record.cells)
		sums_up |= !is_number(*cell) && names_deviation(*cell);

	/* A row that we wrote has a status, and any name for a host. */
	if (sums_up && !*cell_named(csv, "status"))
		return "it sums up other rows";
	if (*unit.name && time != SIZE_MAX && unit.ns != csv->header.headings.items[time].unit)
		return "its unit is not that of the column of times";
	if (is_cut_short(csv))
		return CUT_SHORT;
	if (number_is_missing(cell_named(csv, "processes")) && !*cell_named(csv, "op"))
		return "it has no process count";
	return NULL;
}

static int read_record(struct csv_parser *csv, enum record_kind kind, struct error *err)
{
	const size_t width = csv->header.headings.count;

	if (kind == RECORD_REMARK && !csv->marked.has_groups)
		leave_out(csv, "it is a remark");
	if (kind == RECORD_HEADER)
		name_unused_columns(csv);
	if (kind != RECORD_ROW)
		return 0;
	csv->rows_read++;

	const char *why_not = why_not_figures(csv);

	if (why_not) {
		leave_out(csv, why_not);
		return 0;
	}
	for (size_t i = width; i < csv->record.cells.count; i++)
		if (*csv_record_cell(&csv->record, i))
			return error_set(err, -EINVAL, "%zu cells under a header of %zu%s", i + 1,
					 width,
					 csv->locale.separator == ','
						 ? "; a number with a comma in it needs quotes"
						 : "");
	return read_figures(csv, err) ?: import_check_limits(&csv->import, err);
}

static int for_each_record(struct csv_parser *csv, struct csv_cursor cursor,
			   int (*visit)(struct csv_parser *, enum record_kind, struct error *),
			   struct error *err)
{
	while (*cursor.at) {
		if (csv_record_read(&cursor, &csv->record, err) < 0)
			return -EINVAL;

		const int rc = visit(csv, classify_record(csv), err);

		if (rc < 0)
			return error_wrap(err, rc, "line %zu", csv->record.line);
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
static void read_titles(struct csv_parser *csv, const char *text, const struct csv_cursor *header)
{
	SCOPED_FREE char *titles = alloc_substring(text, (size_t)(header->at - text));

	if (has_lmbench_output(titles))
		input_warn(csv->file, header->line, "left out LMbench's output above this header");
	for (struct csv_cursor line = { titles, 1 }; *line.at; csv_skip_line(&line)) {
		csv_record_read(&(struct csv_cursor){ line.at, 1, header->separator }, &csv->record,
				NULL);
		if (csv->record.numeric > 2)
			input_warn(csv->file, line.line,
				   "left out a row of numbers above the header");
		else if (csv->record.filled == 1)
			take_remark(csv);
	}
}

static int read_table(struct csv_parser *csv, const char *text, struct error *err)
{
	const struct document *doc = csv->file->doc;
	struct csv_cursor header;

	if (csv_header_find(text, &csv->header, &header, err) < 0)
		return -EINVAL;
	csv->locale.separator = header.separator;
	read_titles(csv, text, &header);

	int rc = for_each_record(csv, header, learn_record, err);

	rows_tell_apart(&csv->marked);
	rc = rc ?: for_each_record(csv, header, read_record, err);
	if (rc < 0 || doc->points.count || doc->ops.count)
		return rc;
	if (csv->file->warning_count)
		return input_refuse_empty(csv->file, err);
	return error_set(err, -EINVAL, "line %zu: a header, but no row of figures under it",
			 header.line);
}

static int read_csv(struct input_file *file, struct error *err)
{
	struct csv_parser csv = { file, { file->doc } };
	const int rc = source_read_all(&file->source, err)
			       ?: read_table(&csv, text_string(&file->source.text), err);

	import_finish(&csv.import);
	csv_header_free(&csv.header);
	csv_record_free(&csv.record);
	rows_free(&csv.marked);
	free(csv.remark);
	return rc;
}

static bool is_csv(const struct source *source)
{
	const char *head = text_string(&source->text);
	SCOPED(csv_header_free) struct csv_header header = { 0 };
	struct csv_cursor place;
	const bool is_whole = csv_header_find(head, &header, &place, &(struct error){ "" }) == 0;

	/* A line of a log can pass for an incomplete header, or for one in other words. */
	return (is_whole && !header.has_guesses) ||
	       (place.at && (is_whole || source->at_end) && !has_lmbench_output(head));
}

const struct reader csv_reader = { "csv", is_csv, read_csv };
