#include "results/formats/csv/header.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "results/model/document.h"

#define SEPARATORS ",;\t|"
#define MOST_TITLE_LINES 100
#define MOST_COLUMNS 16384	 /* as in a spreadsheet */
#define LONGEST_GUESSED_TITLE 32 /* more is a sentence */

struct csv_vocabulary csv_vocabulary_new(void)
{
	return (struct csv_vocabulary){
		csv_columns_of(&point_schema),
		csv_columns_of(&op_result_schema),
		csv_columns_of_host(),
	};
}

void csv_vocabulary_free(struct csv_vocabulary *vocabulary)
{
	csv_columns_free(&vocabulary->point);
	csv_columns_free(&vocabulary->op);
	csv_columns_free(&vocabulary->host);
}

/* Letters and digits alone count, so that "Size (KB)" and "sizeKb" are both size_kb. */
static const char *next_letter(const char *text, char *letter)
{
	for (; *text; text++) {
		if (text_after(text, "µ") || text_after(text, "μ")) {
			*letter = 'u';
			return text + strlen("µ");
		}
		if (isalnum((unsigned char)*text) || (unsigned char)*text >= 0xc3) {
			*letter = (char)tolower((unsigned char)*text);
			return text + 1;
		}
	}
	*letter = '\0';
	return text;
}

static bool same_name(const char *a, const char *b)
{
	char in_a, in_b;

	do {
		a = next_letter(a, &in_a);
		b = next_letter(b, &in_b);
	} while (in_a && in_a == in_b);
	return in_a == in_b;
}

/* Other names that people give to the columns of the smallest file. A time must name its unit. */
static const char *usual_name(const char *title)
{
	static const char *const names[][12] = {
		{ "size_kb", "size", "size_k", "size_kib", "kb" },
		{ "processes", "procs", "nprocs", "process_count" },
		{ "usec", "usecs", "us", "microseconds", "latency_us", "latency_usec", "time_us",
		  "time_usec", "switch_us", "switch_usec" },
		{ "host", "hostname" },
	};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		for (const char *const *name = names[i]; *name; name++)
			if (same_name(title, *name))
				return names[i][0];
	return title;
}

static const struct csv_column *find_column(const struct csv_columns *columns, const char *name,
					    double *unit)
{
	list_for_each(column, columns->list) {
		if (same_name(name, column->name)) {
			*unit = column->unit;
			return column;
		}
		if (column->unit != 1 && same_name(name, column->json_name))
			return column;
	}
	return NULL;
}

static struct csv_heading heading_of(const struct csv_vocabulary *vocabulary, const char *title)
{
	struct csv_heading heading = { .title = alloc_string(title), .unit = 1 };
	const size_t label_length = strlen(CSV_LABEL_PREFIX);
	const char *name = usual_name(title);

	if (strncasecmp(title, CSV_LABEL_PREFIX, label_length) == 0) {
		heading.label = heading.title + label_length;
		return heading;
	}
	heading.is_host_index = same_name(name, "host_index");
	heading.point = find_column(&vocabulary->point, name, &heading.unit);
	heading.op = find_column(&vocabulary->op, name, &heading.unit);
	heading.host = find_column(&vocabulary->host, name, &heading.unit);
	return heading;
}

/* Whether a word of `title` is one of `words`, which stand between spaces: "num_procs", "numProcs".
 */
static bool has_word(const char *title, const char *words)
{
	struct text word = { 0 };
	bool found = false;
	char letter;

	for (const char *at = title; *at && !found;) {
		word.length = 0;
		text_add(&word, " ");
		do {
			at = next_letter(at, &letter);
			text_add(&word, "%c", letter);
		} while (letter && isalpha((unsigned char)*at) &&
			 !(word.length > 3 && islower((unsigned char)at[-1]) &&
			   isupper((unsigned char)*at)));
		text_add(&word, " ");
		found = letter && strstr(words, word.bytes);
	}
	text_free(&word);
	return found;
}

static const struct csv_column *column_of(const struct csv_heading *heading)
{
	return heading->point ? heading->point : heading->op ? heading->op : heading->host;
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
	for (size_t i = 0; i < header->headings.count; i++) {
		const struct csv_heading *heading = &header->headings.items[i];
		const size_t first =
			column_of(heading) ? csv_header_find(header, column_of(heading)->name) : i;

		if (first != i)
			return error_set(err, -EINVAL,
					 "columns %zu ('%.40s') and %zu ('%.40s') mean the same; "
					 "remove or rename one",
					 first + 1, header->headings.items[first].title, i + 1,
					 heading->title);
	}
	return 0;
}

/* A column that is needed and has another name is the only unknown one with a word that fits. */
static void guess_columns(const struct csv_vocabulary *vocabulary, struct csv_header *header)
{
	static const struct {
		const char *name, *words;
		double unit;
	} guesses[] = {
		{ "usec", " us usec usecs microsec microsecond microseconds micros ", NS_PER_US },
		{ "usec", " ns nsec nanoseconds ", 1 },
		{ "size_kb", " bytes ", 1 },
		{ "size_kb", " mb mib ", MIB },
		{ "size_kb", " kb kib kbytes kilobytes k size ", KIB },
		{ "processes", " proc procs nproc nprocs process processes tasks ntasks ", 1 },
	};
	static const char not_figures[] = " ovr overhead stddev stdev std sd error min max cache ";

	for (size_t i = 0; i < COUNT_OF(guesses); i++) {
		struct csv_heading *only = NULL;
		size_t count = 0;
		double ignored;

		for (size_t j = 0; j < header->headings.count; j++) {
			struct csv_heading *heading = &header->headings.items[j];

			if (!csv_heading_is_known(heading) &&
			    strlen(heading->title) <= LONGEST_GUESSED_TITLE &&
			    !strpbrk(heading->title, "0123456789") &&
			    has_word(heading->title, guesses[i].words) &&
			    !has_word(heading->title, not_figures)) {
				only = heading;
				count++;
			}
		}
		if (count != 1 || csv_header_find(header, guesses[i].name) != SIZE_MAX)
			continue;
		only->point = find_column(&vocabulary->point, guesses[i].name, &ignored);
		only->unit = guesses[i].unit;
		only->is_guessed = header->has_guesses = true;
	}

	/* Guesses that do not make it whole would only make prose look like a header. */
	if (!header->has_guesses || check_header(header, &(struct error){ "" }) == 0)
		return;
	for (size_t i = 0; i < header->headings.count; i++)
		if (header->headings.items[i].is_guessed)
			header->headings.items[i].point = NULL;
}

static struct csv_header header_of(const struct csv_vocabulary *vocabulary,
				   const struct csv_record *record)
{
	struct csv_header header = { 0 };
	size_t count = record->starts.count;

	while (count && !*csv_record_cell(record, count - 1))
		count--;
	for (size_t i = 0; i < count; i++)
		LIST_ADD(header.headings, heading_of(vocabulary, csv_record_cell(record, i)));
	guess_columns(vocabulary, &header);
	return header;
}

void csv_header_free(struct csv_header *header)
{
	for (size_t i = 0; i < header->headings.count; i++)
		free(header->headings.items[i].title);
	free(header->headings.items);
	*header = (struct csv_header){ 0 };
}

bool csv_heading_is_known(const struct csv_heading *heading)
{
	return column_of(heading) || heading->label || heading->is_host_index;
}

bool csv_heading_names_point(const struct csv_heading *heading)
{
	const char *key = heading->point ? heading->point->path[0]->key : "";

	for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
		if (text_equal(key, axis_key(axis)))
			return true;
	return heading->host || heading->label || heading->is_host_index ||
	       text_equal(key, "member_cpus");
}

size_t csv_header_find(const struct csv_header *header, const char *name)
{
	for (size_t i = 0; i < header->headings.count; i++) {
		const struct csv_column *column = column_of(&header->headings.items[i]);

		if (column && text_equal(column->name, name))
			return i;
	}
	return SIZE_MAX;
}

bool csv_header_take(const struct csv_vocabulary *vocabulary, const struct csv_record *record,
		     bool only_complete, struct csv_header *header)
{
	if (csv_record_numeric_cells(record) > 1 || record->starts.count > MOST_COLUMNS)
		return false;

	struct csv_header found = header_of(vocabulary, record);
	size_t known = 0;

	list_for_each(heading, found.headings)
		known += csv_heading_is_known(heading);

	const bool is_header =
		known >= 2 && (!only_complete || check_header(&found, &(struct error){ "" }) == 0);

	csv_header_free(is_header ? header : &found);
	if (is_header)
		*header = found;
	return is_header;
}

int csv_header_search(const struct csv_vocabulary *vocabulary, const char *text,
		      struct csv_header *header, struct csv_cursor *place, struct error *err)
{
	struct csv_record record = { 0 };
	int rc = -EINVAL;

	place->at = NULL;
	for (struct csv_cursor line = { text, 1 };
	     rc < 0 && *line.at && line.line <= MOST_TITLE_LINES; csv_skip_line(&line)) {
		for (const char *separator = SEPARATORS; rc < 0 && *separator; separator++) {
			const struct csv_cursor start = { line.at, line.line, *separator };
			struct csv_cursor cursor = start;

			if (csv_record_read(&cursor, &record, &(struct error){ "" }) < 0 ||
			    record.starts.count < 2 ||
			    !csv_header_take(vocabulary, &record, place->at, header))
				continue;
			*place = start;
			rc = check_header(header, err);
		}
	}
	csv_record_free(&record);
	if (!place->at)
		return error_set(err, -EINVAL, "no CSV header in the first %d lines",
				 MOST_TITLE_LINES);
	return rc < 0 ? error_wrap(err, rc, "line %zu", place->line) : 0;
}
