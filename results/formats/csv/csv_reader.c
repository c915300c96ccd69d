/* Our CSV, as we wrote it or as a spreadsheet saved it, and tables of size_kb, processes, usec. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/parse.h"
#include "results/formats/csv/csv.h"
#include "results/formats/input/import.h"
#include "results/formats/input/reader.h"
#include "results/formats/lmbench/log/caption_text.h"
#include "results/formats/lmbench/table/cells.h"

struct cell_type {
	const struct csv_locale *locale;
	const struct csv_column *column;
	double unit;
};

/* `cell` without the guard that keeps a spreadsheet from running it. */
static const char *without_guard(const char *cell)
{
	return cell + (*cell == '\'' && csv_needs_guard(cell));
}

/* What 1 of a unit that is written in the cell itself is in the record, or NaN. */
static double written_unit(const struct csv_column *column, const char *unit)
{
	const char *key = column->path[0]->key;
	const struct unit time = unit_find(unit, true);
	SCOPED_FREE char *one = alloc_printf("1%s", unit);
	uint64_t bytes;

	if (strstr(key, "_bytes"))
		return parse_size(one, 1, &bytes, NULL) < 0 ? NAN : (double)bytes;
	if (strstr(key, "_percent"))
		return text_equal(unit, "%") ? 1 : NAN;
	return (strstr(key, "_ns") || text_equal(key, "ns")) && time.ns > 0 &&
			       text_equal(time.name, unit)
		       ? time.ns
		       : NAN;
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
	if (field->schema || (field->kind == FIELD_STRING ? !*text : csv_is_missing(text)))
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

#define SEPARATORS ",;\t|"
#define MOST_TITLE_LINES 100
#define MOST_COLUMNS 16384	 /* as in a spreadsheet */
#define LONGEST_GUESSED_TITLE 32 /* more is a sentence */

/* A column of the file. One such as "status" is both a point's and an operation's. */
struct csv_heading {
	char *title; /* as the file has it */
	size_t place;
	const struct csv_column *point, *op, *host;
	double unit;	   /* what 1 in the column is in the record */
	const char *label; /* the key of a host's label */
	bool is_host_index, is_unit;
};

struct csv_header {
	LIST_OF(struct csv_heading) headings; /* up to the last that has a title */
	bool has_guesses;
};

/* Every column that we know. The first search for a header lists them. */
static struct csv_columns point_columns, op_columns, host_columns;

/* In lower case, with a blank around each word: "numProcs (µs)" gives " num procs us ". */
static char *words_of(const char *title, const char *blank)
{
	struct text words = { 0 };

	text_add(&words, "%s", blank);
	for (const char *at = title; *at; at++) {
		const bool is_micro = text_after(at, "µ") || text_after(at, "μ");

		if (at - title > 2 && is_letter(at[-3]) && islower((unsigned char)at[-1]) &&
		    isupper((unsigned char)*at))
			text_add(&words, "%s", blank);
		if (is_micro || isalnum((unsigned char)*at) || (unsigned char)*at >= 0xc3)
			text_add_bytes(&words, is_micro ? "u" : at, 1);
		else if (!(*at & 0x80))
			text_add(&words, "%s", blank);
	}
	text_add(&words, "%s", blank);
	return text_lower(text_take(&words));
}

/* Our names have only letters, digits and underscores. */
static bool is_named(const char *name, const char *letters)
{
	for (; *name; name++)
		if (*name != '_' && *name != *letters++)
			return false;
	return !*letters;
}

static const struct csv_column *find_column(const struct csv_columns *columns, const char *letters,
					    double *unit)
{
	list_for_each(column, columns->list) {
		*unit = is_named(column->name, letters) ? column->unit : *unit;
		if (is_named(column->name, letters) ||
		    (column->unit != 1 && is_named(column->json_name, letters)))
			return column;
	}
	return NULL;
}

static struct csv_heading heading_of(const char *title)
{
	/* Other names that people give to the columns of the smallest file. */
	static struct {
		const char *letters;
		struct pattern others;
	} names[] = {
		{ "sizekb", { "^(size(k|kib)?|kb)$" } },
		{ "processes", { "^(n?procs|processcount)$" } },
		{ "usec", { "^((latency|time|switch)?us(ec)?|usecs|microseconds)$" } },
		{ "host", { "^hostname$" } },
	};
	struct csv_heading heading = { .title = alloc_string(title), .unit = 1 };
	SCOPED_FREE char *own = words_of(title, "");
	const char *letters = own;

	if (strncasecmp(title, CSV_LABEL_PREFIX, strlen(CSV_LABEL_PREFIX)) == 0) {
		heading.label = heading.title + strlen(CSV_LABEL_PREFIX);
		return heading;
	}
	for (size_t i = 0; i < COUNT_OF(names); i++)
		letters = pattern_find(&names[i].others, own, NULL) ? names[i].letters : letters;
	heading.is_host_index = is_named("host_index", letters);
	heading.is_unit = text_after(letters, "unit");
	heading.point = find_column(&point_columns, letters, &heading.unit);
	heading.op = find_column(&op_columns, letters, &heading.unit);
	heading.host = find_column(&host_columns, letters, &heading.unit);
	return heading;
}

static const struct csv_column *column_of(const struct csv_heading *heading)
{
	return heading->point ?: heading->op ?: heading->host;
}

static bool is_known(const struct csv_heading *heading)
{
	return column_of(heading) || heading->label || heading->is_host_index || heading->is_unit;
}

/* The place of the column of that name, or SIZE_MAX. */
static size_t csv_header_find(const struct csv_header *header, const char *name)
{
	list_for_each(heading, header->headings)
		if (column_of(heading) && text_equal(column_of(heading)->name, name))
			return heading->place;
	return SIZE_MAX;
}

static bool has(const struct csv_header *header, const char *name)
{
	return csv_header_find(header, name) != SIZE_MAX;
}

/* Refuses a header that lacks a column, or has one twice. */
static int check_header(const struct csv_header *header, struct error *err)
{
	static const char *const needed[] = { "size_kb", "processes", "usec" };
	const bool is_of_ops = has(header, "op") && has(header, "ns") && !has(header, "processes");

	for (size_t i = 0; i < COUNT_OF(needed) && !is_of_ops; i++)
		if (!has(header, needed[i]))
			return error_set(
				err, -EINVAL,
				"no column '%s'; a CSV file of results has size_kb, processes "
				"and usec, or op and ns",
				needed[i]);
	list_for_each(heading, header->headings) {
		const size_t first = column_of(heading)
					     ? csv_header_find(header, column_of(heading)->name)
					     : SIZE_MAX;

		if (first < heading->place)
			return error_set(err, -EINVAL,
					 "columns %zu ('%.40s') and %zu ('%.40s') mean the same; "
					 "remove or rename one",
					 first + 1, header->headings.items[first].title,
					 heading->place + 1, heading->title);
	}
	return 0;
}

/* The only unknown column with one of these words, or NULL. */
static struct csv_heading *find_by_word(struct csv_header *header, struct pattern *words)
{
	static struct pattern no_figure = {
		"[0-9]| (ovr|overhead|stddev|stdev|std|sd|error|min|max|cache|per) "
	};
	struct csv_heading *found = NULL;
	size_t count = 0;

	for (size_t i = 0; i < header->headings.count; i++) {
		struct csv_heading *heading = &header->headings.items[i];
		const bool is_open =
			!is_known(heading) && strlen(heading->title) <= LONGEST_GUESSED_TITLE;
		SCOPED_FREE char *title = words_of(is_open ? heading->title : "", " ");

		if (is_open && pattern_find(words, title, NULL) &&
		    !pattern_find(&no_figure, title, NULL)) {
			found = heading;
			count++;
		}
	}
	return count == 1 ? found : NULL;
}

/* A column that is needed may have another name. A time must name its unit. */
static void guess_columns(struct csv_header *header)
{
	static struct {
		const char *letters;
		double unit;
		struct pattern words;
	} guesses[] = {
		{ "usec", NS_PER_US, { " (us|usecs?|micros|microsec(onds?)?) " } },
		{ "usec", 1, { " (ns|nsec|nanoseconds) " } },
		{ "sizekb", 1, { " bytes " } },
		{ "sizekb", MIB, { " mi?b " } },
		{ "sizekb", KIB, { " (k|ki?b|k(ilo)?bytes|size) " } },
		{ "processes", 1, { " n?(procs?|process(es)?|tasks) " } },
	};

	for (size_t i = 0; i < COUNT_OF(guesses); i++) {
		const struct csv_column *column =
			find_column(&point_columns, guesses[i].letters, &(double){ 0 });
		struct csv_heading *heading =
			has(header, column->name) ? NULL : find_by_word(header, &guesses[i].words);

		if (heading) {
			heading->point = column;
			heading->unit = guesses[i].unit;
			header->has_guesses = true;
		}
	}
}

static void csv_header_free(struct csv_header *header)
{
	list_for_each(heading, header->headings)
		free(heading->title);
	free(header->headings.items);
	*header = (struct csv_header){ 0 };
}

/* Replaces `header` by the record, if that is a whole one, or else has two columns of ours. */
static bool csv_header_take(const struct csv_record *record, bool only_complete,
			    struct csv_header *header)
{
	struct csv_header found = { 0 };
	size_t count = record->starts.count, known = 0;

	if (csv_record_numeric_cells(record) > 1 || count > MOST_COLUMNS)
		return false;
	while (count && !*csv_record_cell(record, count - 1))
		count--;
	for (size_t i = 0; i < count; i++) {
		LIST_ADD(found.headings, heading_of(csv_record_cell(record, i)));
		found.headings.items[i].place = i;
		known += is_known(&found.headings.items[i]);
	}

	/* People also call a column of captions "variant". The axis has its command beside it. */
	const size_t variant = csv_header_find(&found, "variant");

	if (variant < count && !has(&found, "variant_command"))
		found.headings.items[variant].point = NULL;
	guess_columns(&found);

	const bool is_header = check_header(&found, NULL) == 0 || (known >= 2 && !only_complete);

	csv_header_free(is_header ? header : &found);
	if (is_header)
		*header = found;
	return is_header;
}

/*
 * Takes the first complete header near the top of `text`, and sets `place` to its start and its
 * separator. After a failure `place` is at the first incomplete one, or at NULL.
 */
static int csv_header_search(const char *text, struct csv_header *header, struct csv_cursor *place,
			     struct error *err)
{
	SCOPED(csv_record_free) struct csv_record record = { 0 };
	int rc = -EINVAL;

	if (!point_columns.schema) {
		point_columns = csv_columns_of(&point_schema);
		op_columns = csv_columns_of(&op_result_schema);
		host_columns = csv_columns_of_host();
	}
	place->at = NULL;
	for (struct csv_cursor line = { text, 1 };
	     rc < 0 && *line.at && line.line <= MOST_TITLE_LINES; csv_skip_line(&line)) {
		for (const char *separator = SEPARATORS; rc < 0 && *separator; separator++) {
			const struct csv_cursor start = { line.at, line.line, *separator };
			struct csv_cursor cursor = start;

			if (csv_record_read(&cursor, &record, NULL) < 0 ||
			    record.starts.count < 2 || !csv_header_take(&record, place->at, header))
				continue;
			*place = start;
			rc = check_header(header, err);
		}
	}
	if (!place->at)
		return error_set(err, -EINVAL, "no CSV header in the first %d lines",
				 MOST_TITLE_LINES);
	return rc < 0 ? error_wrap(err, rc, "line %zu", place->line) : 0;
}

#define MOST_SETTINGS 8

/* A column that we do not know. It may say what a row measured: "variant", with "old" and "new". */
struct unknown_column {
	size_t rows, values;
	bool parts_rows; /* two rows of one point differ in it */
	bool has_words;
	bool is_no_setting; /* by its title */
};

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
	struct csv_locale locale;
	struct csv_record record;
	enum record_kind kind;
	LIST_OF(struct unknown_column) unknown;
	struct map unknown_by_title;
	struct map values;	    /* of each such column, and its first for each point */
	struct map groups, repeats; /* for each point: where it last was, and in how many groups */
	size_t group;		    /* a gap, a remark or a header under a row starts another */
	size_t blank_rows, row_spacing; /* since the last row; and under the header */
	char *title, *remark;		/* above the header, and above the group */
	bool has_repeats;		/* some point is in two groups */
	bool has_decimals;		/* in the last cell of the row above */
};

static const char *cell_under(const struct csv_parser *csv, const struct csv_heading *heading)
{
	return csv_record_cell(&csv->record, heading->place);
}

static const char *cell_named(const struct csv_parser *csv, const char *name)
{
	return csv_record_cell(&csv->record, csv_header_find(&csv->header, name));
}

static int store_cells(const struct csv_parser *csv, struct host *host, struct point *point,
		       struct op_result *op, struct error *err)
{
	list_for_each(heading, csv->header.headings) {
		const char *cell = cell_under(csv, heading);
		const struct cell_type type = { &csv->locale,
						heading->host
							?: op ? heading->op
							      : heading->point,
						heading->unit };
		void *record = heading->host ? (void *)host : op ? (void *)op : point;
		const int rc = type.column ? store_cell(&type, cell, record, err) : 0;

		if (heading->label && *cell)
			host_set_label(host, heading->label, without_guard(cell));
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
static struct text point_of_row(const struct csv_parser *csv)
{
	struct text key = { 0 };

	list_for_each(heading, csv->header.headings) {
		const struct field *field = heading->point ? heading->point->path[0] : NULL;

		if (heading->host || heading->label || heading->is_host_index ||
		    (field && (is_axis(field) || text_equal(field->key, "member_cpus"))))
			text_add(&key, "%s\n", cell_under(csv, heading));
	}
	return key;
}

static void learn_unknown_cell(struct csv_parser *csv, const char *title, const char *cell,
			       const char *point)
{
	const size_t index = *map_add(&csv->unknown_by_title, title, csv->unknown.count);
	struct unknown_column *column =
		index < csv->unknown.count ? &csv->unknown.items[index] : LIST_PUSH(csv->unknown);
	SCOPED_FREE char *timeless = is_number(cell) && strlen(cell) < strlen("2026-01-02")
					     ? alloc_string(cell)
					     : caption_of(cell).text;
	const char *text = strpbrk(cell, "0123456789") ? timeless : cell;
	SCOPED_FREE char *value_key = alloc_printf("%zu=%s", index, text);
	SCOPED_FREE char *point_key = alloc_printf("%zu@%s", index, point);
	const size_t value = *map_add(&csv->values, value_key, column->values);

	if (!column->rows++) {
		const struct table_label label = label_parse(title);

		column->is_no_setting = !*title || label.statistic || label.unit.ns > 0 ||
					column_role_of(title) >= COLUMN_RUN;
		free(label.name);
	}
	column->values += value == column->values;
	column->parts_rows |= *map_add(&csv->values, point_key, value) != value;
	column->has_words |= !csv_is_missing(text) && !is_number(text);
}

/* Numbers are a setting, unless their title says otherwise, or there are many and most are new. */
static bool gives_caption(const struct csv_parser *csv, const struct csv_heading *heading)
{
	const size_t *index = map_find(&csv->unknown_by_title, heading->title);
	const struct unknown_column *column = index ? &csv->unknown.items[*index] : NULL;

	return column && column->parts_rows &&
	       (column->has_words ||
		(!column->is_no_setting &&
		 (column->values <= MOST_SETTINGS || 2 * column->values <= column->rows)));
}

/* Keeps track of the header, and of the groups of rows. */
static enum record_kind classify_record(struct csv_parser *csv)
{
	const struct csv_record *record = &csv->record;
	const char *first = csv_record_cell(record, 0);
	bool is_ruler = true;

	if (!csv_record_filled_cells(record)) {
		csv->blank_rows++;
		return RECORD_GAP;
	}
	csv->row_spacing = MIN(csv->row_spacing, csv->blank_rows);
	csv->group += csv->blank_rows > csv->row_spacing;
	csv->blank_rows = 0;

	/* A row that we wrote has a status, and starts with a host's name, which may be anything.
	 */
	if ((*first == '#' && !*cell_named(csv, "status")) ||
	    (csv_record_filled_cells(record) == 1 && !csv_record_numeric_cells(record))) {
		free(csv->remark);
		csv->remark = caption_of(first).text;
		csv->group++;
		return RECORD_REMARK;
	}
	for (size_t i = 0; is_ruler && i < record->cells.length; i++)
		is_ruler = strchr(":-", record->cells.bytes[i]);
	if (is_ruler)
		return RECORD_GAP;
	if (!csv_header_take(record, true, &csv->header))
		return RECORD_ROW;
	csv->group += csv->kind == RECORD_ROW;
	return RECORD_HEADER;
}

/* What the unknown columns say of the row. */
static void describe_row(const struct csv_parser *csv, struct text *words)
{
	list_for_each(heading, csv->header.headings) {
		const char *cell = cell_under(csv, heading);

		if (!*cell || !gives_caption(csv, heading))
			continue;
		if (is_number(cell))
			text_add_item(words, ", ", "%s %s", heading->title, cell);
		else
			text_add_item(words, ", ", "%s", without_guard(cell));
	}
}

/* In how many earlier groups the row's point was. */
static size_t repeats_of_row(struct csv_parser *csv)
{
	SCOPED(text_free) struct text key = point_of_row(csv);

	describe_row(csv, &key);

	size_t *latest = map_add(&csv->groups, key.bytes, csv->group);
	size_t *repeats = map_add(&csv->repeats, key.bytes, 0);

	*repeats += *latest != csv->group;
	*latest = csv->group;
	return *repeats;
}

static int64_t host_of_row(struct csv_parser *csv, struct host *host)
{
	SCOPED(text_free) struct text caption = { 0 };
	SCOPED(text_free) struct text distinction = { 0 };

	text_add(&caption, "%s", host_label(host, LABEL_CAPTION) ?: "");
	describe_row(csv, &caption);
	if (csv->has_repeats && csv->remark && *csv->remark)
		text_add_item(&caption, ", ", "%s", csv->remark);
	else if (csv->has_repeats)
		text_add_item(&caption, ", ", "group %zu", repeats_of_row(csv) + 1);
	if (caption.length)
		host_set_label(host, LABEL_CAPTION, caption.bytes);
	text_add(&distinction, "%s %s ", host->source ?: "", host->started ?: "");
	list_for_each(heading, csv->header.headings)
		if (heading->is_host_index)
			text_add(&distinction, "%s", cell_under(csv, heading));
	return import_host(&csv->import, host, distinction.bytes);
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
	SCOPED(text_free) struct text row = { 0 };

	for (size_t i = 0; i < csv->record.starts.count; i++)
		text_add_item(&row, ",", "%s", csv_record_cell(&csv->record, i));
	input_leave_out(csv->file, csv->record.line, text_string(&row), why);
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

static int read_figures(struct csv_parser *csv, struct error *err)
{
	const bool is_op = csv_is_missing(cell_named(csv, "processes"));
	const bool has_status = !csv_is_missing(cell_named(csv, "status"));
	struct op_result op;
	struct point point;
	struct host host;

	schema_init(&host_schema, &host);
	schema_init(&point_schema, &point);
	schema_init(&op_result_schema, &op);
	point.status = op.status = FIGURE_IMPORTED;

	int rc = store_cells(csv, &host, &point, is_op ? &op : NULL, err);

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
	SCOPED(text_free) struct text unknown = { 0 };

	list_for_each(heading, csv->header.headings)
		if (*heading->title && !is_known(heading) && !gives_caption(csv, heading))
			text_add_item(&unknown, ", ", "'%.40s'", heading->title);
	if (unknown.length)
		input_warn(csv->file, csv->record.line, "left out the unknown column %s",
			   text_string(&unknown));
}

/* A spreadsheet drops zeros and the last line end, so only a time without decimals is ambiguous. */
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

/* A row that we wrote has a status, and any name for a host. */
static bool sums_up_rows(const struct csv_parser *csv)
{
	static struct pattern sum = { "^((grand |sub)?totals?|sum|average|avg|mean|median)$" };

	if (*cell_named(csv, "status"))
		return false;
	for (size_t i = 0; i < csv->record.starts.count; i++)
		if (!is_number(csv_record_cell(&csv->record, i)) &&
		    names_deviation(csv_record_cell(&csv->record, i)))
			return true;
	return pattern_find(&sum, csv_record_cell(&csv->record, 0), NULL);
}

static bool states_other_unit(const struct csv_parser *csv)
{
	const size_t time = csv_header_find(&csv->header, "usec");

	list_for_each(heading, csv->header.headings) {
		if (!heading->is_unit || time == SIZE_MAX)
			continue;

		const struct unit unit = unit_stated(cell_under(csv, heading));

		return *unit.name && unit.ns != csv->header.headings.items[time].unit;
	}
	return false;
}

/* Why the record is no row of figures, or NULL if it is one. */
static const char *why_not_figures(struct csv_parser *csv)
{
	if (sums_up_rows(csv))
		return "it sums up other rows";
	if (states_other_unit(csv))
		return "its unit is not that of the column of times";
	if (is_cut_short(csv))
		return CUT_SHORT;
	if (csv_is_missing(cell_named(csv, "processes")) && !*cell_named(csv, "op"))
		return "it has no process count";
	return NULL;
}

static int read_record(struct csv_parser *csv, struct error *err)
{
	if (csv->kind == RECORD_REMARK && !csv->has_repeats)
		leave_out(csv, "it is a remark");
	if (csv->kind == RECORD_HEADER)
		note_unknown_columns(csv);
	if (csv->kind != RECORD_ROW)
		return 0;

	const char *why_not = why_not_figures(csv);

	if (!why_not)
		return check_width(csv, err) ?: read_figures(csv, err);
	leave_out(csv, why_not);
	return 0;
}

static bool is_row(const struct csv_parser *csv)
{
	return csv->kind == RECORD_ROW && is_digit(*cell_named(csv, "processes"));
}

static int learn_columns(struct csv_parser *csv, UNUSED struct error *err)
{
	SCOPED(text_free) struct text point = point_of_row(csv);
	const bool has_point = is_row(csv);

	list_for_each(heading, csv->header.headings) {
		const struct csv_column *column = heading->point ? heading->point : heading->op;
		const struct field *field = column ? csv_column_field(column) : NULL;
		const char *cell = cell_under(csv, heading);

		if (field && field->kind != FIELD_STRING && !field->is_list)
			csv_locale_learn(&csv->locale, cell);
		if (has_point && (*heading->title || *cell) && !is_known(heading))
			learn_unknown_cell(csv, heading->title, cell, point.bytes);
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
		csv->kind = classify_record(csv);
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
	SCOPED_FREE char *titles = alloc_substring(text, (size_t)(header->at - text));

	if (has_lmbench_output(titles))
		input_warn(csv->file, header->line, "left out LMbench's output above this header");

	for (struct csv_cursor line = { text, 1, header->separator }; line.at < header->at;
	     csv_skip_line(&line)) {
		struct csv_cursor cursor = line;

		if (csv_record_read(&cursor, &csv->record, NULL) < 0)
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

	if (csv_header_search(text, &csv->header, &header, err) < 0)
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
		return input_refuse_empty(csv->file, err);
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
}

static int read_csv(struct input_file *file, struct error *err)
{
	SCOPED(parser_free) struct csv_parser csv = { file, { file->doc } };
	const int rc = source_read_all(&file->source, err)
			       ?: read_table(&csv, text_string(&file->source.text), err);

	import_finish(&csv.import);
	return rc;
}

static bool is_csv(const struct source *source)
{
	const char *head = text_string(&source->text);
	SCOPED(csv_header_free) struct csv_header header = { 0 };
	struct csv_cursor place;
	const bool is_whole = csv_header_search(head, &header, &place, &(struct error){ "" }) == 0;

	/* A line of a log can pass for an incomplete header, or for one in other words. */
	return (is_whole && !header.has_guesses) ||
	       (place.at && (is_whole || source->at_end) && !has_lmbench_output(head));
}

const struct reader csv_reader = { "csv", is_csv, read_csv, .imports = true };
