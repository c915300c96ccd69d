/* Our CSV, as we wrote it or as a spreadsheet saved it, and tables of size_kb, processes, usec. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "results/formats/csv/cell.h"
#include "results/formats/csv/variants.h"
#include "results/formats/input/import.h"
#include "results/formats/input/reader.h"

struct csv_parser {
	struct input_file *file;
	struct import import;
	struct csv_vocabulary vocabulary;
	struct csv_header header;
	struct csv_locale locale;
	struct csv_record record;
	struct csv_variants variants;
	size_t last_decimals; /* the fewest in the last cell of any row so far */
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
		const struct csv_column *column = op ? heading->op : heading->point;
		void *record = heading->host ? (void *)host : op ? (void *)op : point;

		if (heading->label && *cell)
			host_set_label(host, heading->label, csv_cell_text(cell));
		if (heading->host)
			column = heading->host;
		if (column &&
		    csv_cell_store(&csv->locale, cell, column, heading->unit, record, err) < 0)
			return error_wrap(err, -EINVAL, "column '%.40s'", heading->title);
	}
	return 0;
}

static void add_caption(const struct csv_parser *csv, struct host *host)
{
	struct text caption = { 0 };

	if (host_label(host, LABEL_CAPTION))
		text_add(&caption, "%s", host_label(host, LABEL_CAPTION));
	csv_variants_describe(&csv->variants, &csv->header, &csv->record, &caption);
	if (caption.length)
		host_set_label(host, LABEL_CAPTION, text_string(&caption));
	text_free(&caption);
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
		    !csv_variants_has(&csv->variants, heading))
			text_add_item(&unknown, ", ", "'%.40s'", heading->title);
	if (unknown.length)
		input_warn(csv->file, csv->record.line, "left out the unknown column %s",
			   text_string(&unknown));
	text_free(&unknown);
}

/* The last row has no line end, and fewer cells, or fewer decimals in its last, than all above. */
static bool is_cut_short(struct csv_parser *csv)
{
	const size_t count = csv->record.starts.count;
	const char *mark = strpbrk(csv_record_cell(&csv->record, count - 1), ".,");
	const size_t decimals = mark ? strspn(mark + 1, "0123456789") : 0;
	const bool is_short = count < csv->header.headings.count ||
			      (csv->last_decimals != SIZE_MAX && decimals < csv->last_decimals &&
			       count - 1 == csv_header_find(&csv->header, "usec"));

	csv->last_decimals = MIN(csv->last_decimals, decimals);
	return csv->record.cut_off && is_short;
}

/* Why the record is no row of figures, or NULL if it is one. */
static const char *why_not_figures(struct csv_parser *csv)
{
	static const char *const sums[] = { "total",   "totals", "grand total", "subtotal", "sum",
					    "average", "avg",	 "mean",	"median" };
	const struct csv_record *record = &csv->record;
	const char *first = csv_record_cell(record, 0);

	/* A row that we wrote starts with a host's name, which may be anything, and has a status.
	 */
	const bool has_status = *cell_named(csv, "status");

	if ((*first == '#' && !has_status) ||
	    (csv_record_filled_cells(record) == 1 && !csv_record_numeric_cells(record)))
		return "it is a remark";
	for (size_t i = 0; i < COUNT_OF(sums) && !has_status; i++)
		if (strcasecmp(first, sums[i]) == 0)
			return "it sums up other rows";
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
	if (!csv_record_filled_cells(&csv->record) || is_ruler(&csv->record))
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

/* A row with a status is ours, and its unknown columns are a later version's figures. */
static void learn_variants(struct csv_parser *csv)
{
	if (*cell_named(csv, "status") || !isdigit((unsigned char)*cell_named(csv, "processes")))
		return;

	char *point = alloc_printf("%s,%s,%s", cell_named(csv, "size_kb"),
				   cell_named(csv, "processes"), cell_named(csv, "host"));

	csv_variants_learn(&csv->variants, &csv->header, &csv->record, point);
	free(point);
}

static int learn_columns(struct csv_parser *csv, UNUSED struct error *err)
{
	if (take_header(csv))
		return 0;
	learn_variants(csv);
	for (size_t i = 0; i < csv->header.headings.count; i++) {
		const struct csv_heading *heading = &csv->header.headings.items[i];
		const struct csv_column *column = heading->point ? heading->point : heading->op;
		const struct field *field = column ? csv_column_field(column) : NULL;

		if (field && field->kind != FIELD_STRING && !field->is_list)
			csv_locale_learn(&csv->locale, csv_record_cell(&csv->record, i));
	}
	return 0;
}

static int for_each_record(struct csv_parser *csv, struct csv_cursor cursor,
			   int (*visit)(struct csv_parser *, struct error *), struct error *err)
{
	while (*cursor.at) {
		const int rc = csv_record_read(&cursor, &csv->record, err);

		if (rc < 0)
			return rc;
		if (visit(csv, err) < 0)
			return error_wrap(err, -EINVAL, "line %zu", csv->record.line);
		if (import_check_limits(&csv->import, err) < 0)
			return -EFBIG;
	}
	return 0;
}

static bool has_lmbench_output(const char *text)
{
	return strstr(text, "ovr=") || strcasestr(text, "p/0K") || strcasestr(text, "p/16K") ||
	       strstr(text, "8-proc ") || strstr(text, " processes:");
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

		if (csv_record_read(&cursor, &csv->record, &ignored) == 0 &&
		    csv_record_numeric_cells(&csv->record) > 2)
			input_warn(csv->file, line.line,
				   "left out a row of numbers above the header");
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
	csv_variants_free(&csv->variants);
	csv_vocabulary_free(&csv->vocabulary);
}

static int read_csv(struct input_file *file, struct error *err)
{
	struct csv_parser csv = {
		file, { file->doc }, csv_vocabulary_new(), .last_decimals = SIZE_MAX
	};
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
