#include "results/formats/csv/header.h"

#include <ctype.h>

#include "results/formats/lmbench/table/cells.h"
#include "results/model/document.h"

#define SEPARATORS ",;\t|"
#define MOST_TITLE_LINES 100
#define MOST_COLUMNS 16384	 /* as in a spreadsheet */
#define LONGEST_GUESSED_TITLE 32 /* more is a sentence */

/* In lower case, with a blank around each word: "numProcs (µs)" gives " num procs us ". */
static char *words_of(const char *title)
{
	struct text words = { 0 };

	text_add(&words, " ");
	for (const char *at = title; *at; at++) {
		const bool is_micro = text_after(at, "µ") || text_after(at, "μ");

		if (at - title > 2 && is_letter(at[-3]) && islower((unsigned char)at[-1]) &&
		    isupper((unsigned char)*at))
			text_add(&words, " ");
		if (is_micro || isalnum((unsigned char)*at) || (unsigned char)*at >= 0xc3)
			text_add_bytes(&words, is_micro ? "u" : at, 1);
		else if (!(*at & 0x80))
			text_add(&words, " ");
	}
	text_add(&words, " ");
	return text_lower(text_take(&words));
}

/* Only letters and digits count. */
static bool is_named(const char *name, const char *words)
{
	while (*(name += strspn(name, "_")) == *(words += strspn(words, " _")) && *name)
		name++, words++;
	return *name == *words;
}

static void find_columns(struct csv_heading *heading, const char *words)
{
	static struct csv_columns known[OWNER_COUNT];

	if (!known->schema) {
		known[OF_POINT] = csv_columns_of(&point_schema);
		known[OF_OP] = csv_columns_of(&op_result_schema);
		known[OF_HOST] = csv_columns_of_host();
	}
	for (enum owner owner = 0; owner < OWNER_COUNT; owner++) {
		list_for_each(column, known[owner].list) {
			const bool is_as_in_json =
				column->unit != 1 && is_named(column->json_name, words);

			if (heading->columns[owner] ||
			    !(is_as_in_json || is_named(column->name, words)))
				continue;
			heading->columns[owner] = column;
			heading->name = column->name;
			heading->unit = is_as_in_json ? 1 : column->unit;
		}
	}
}

static struct csv_heading heading_of(const char *title)
{
	struct csv_heading heading = { alloc_string(title) };
	SCOPED_FREE char *words = words_of(title);
	const char *key = heading.title;

	if (scan_text(&key, CSV_LABEL_PREFIX))
		heading.name = heading.title, heading.label = key;
	else if (is_named("host_index", words))
		heading.name = "host_index";
	else if (column_role_of(title) == COLUMN_UNIT)
		heading.name = "unit";
	else
		find_columns(&heading, words);
	return heading;
}

size_t csv_header_place(const struct csv_header *header, const char *name)
{
	for (size_t i = 0; i < header->headings.count; i++)
		if (text_equal(header->headings.items[i].name, name))
			return i;
	return SIZE_MAX;
}

static bool has(const struct csv_header *header, const char *name)
{
	return csv_header_place(header, name) != SIZE_MAX;
}

/* Refuses a header that lacks a column, or has one twice. */
static int check_header(const struct csv_header *header, struct error *err)
{
	static const char *const needed[] = { "size_kb", "processes", "usec" };
	const bool is_of_ops = has(header, "op") && has(header, "ns") && !has(header, "processes");
	const struct csv_heading *headings = header->headings.items;

	for (size_t i = 0; i < COUNT_OF(needed) && !is_of_ops; i++)
		if (!has(header, needed[i]))
			return error_set(err, -EINVAL,
					 "no column '%s'; a CSV file of results has size_kb, "
					 "processes and usec, or op and ns",
					 needed[i]);
	for (size_t i = 0; i < header->headings.count; i++) {
		const size_t first =
			headings[i].name ? csv_header_place(header, headings[i].name) : i;

		if (first < i && !text_equal(headings[i].name, "unit"))
			return error_set(err, -EINVAL,
					 "columns %zu ('%.40s') and %zu ('%.40s') mean the same; "
					 "remove or rename one",
					 first + 1, headings[first].title, i + 1,
					 headings[i].title);
	}
	return 0;
}

/* The only unknown column whose words fit, or NULL. */
static struct csv_heading *find_by_words(struct csv_header *header, struct pattern *pattern)
{
	struct pattern *no_figure =
		EXACT("[0-9]| (ovr|overhead|stddev|stdev|std|sd|error|min|max|cache|per|"
		      "(ten|hundred)(th)?s) ");
	struct csv_heading *found = NULL;
	size_t count = 0;

	for (size_t i = 0; i < header->headings.count; i++) {
		struct csv_heading *heading = &header->headings.items[i];
		const bool is_open =
			!heading->name && strlen(heading->title) <= LONGEST_GUESSED_TITLE &&
			!matches(heading->title, ANY_CASE("(switch|ctx|op)[a-z]*/(u|µ|μ|n)s"));
		SCOPED_FREE char *words = words_of(is_open ? heading->title : "");

		if (matches(words, pattern) && !matches(words, no_figure)) {
			found = heading;
			count++;
		}
	}
	return count == 1 ? found : NULL;
}

/* A column that is missing may have another name. A time must name its unit. */
static void guess_columns(struct csv_header *header)
{
	static struct guess {
		const char *name;
		double unit;
		struct pattern words; /* it is no mere guess if this is the whole title */
	} guesses[] = {
		{ "usec",
		  NS_PER_US,
		  { "^ *((latency|time|switch)? *us(ec)?|usecs|microseconds) *$" } },
		{ "usec", NS_PER_US, { " (us|usecs?|micros|microsec(onds?)?) " } },
		{ "usec", 1, { " (ns|nsec|nanoseconds) " } },
		{ "size_kb", KIB, { "^ *(size *(k|kib)?|kb) *$" } },
		{ "size_kb", 1, { " bytes " } },
		{ "size_kb", MIB, { " mi?b " } },
		{ "size_kb", KIB, { " (k|ki?b|k(ilo)?bytes|size) " } },
		{ "processes", 1, { "^ *(n? *procs|process *count) *$" } },
		{ "processes", 1, { " n?(procs?|process(es)?|tasks) " } },
		{ "host", 1, { "^ *host *name *$" } },
	};

	for (struct guess *guess = guesses; guess < guesses + COUNT_OF(guesses); guess++) {
		struct csv_heading *heading =
			has(header, guess->name) ? NULL : find_by_words(header, &guess->words);

		if (!heading)
			continue;
		find_columns(heading, guess->name);
		heading->unit = guess->unit;
		header->has_guesses |= *guess->words.text != '^';
	}
}

/* People have a "variant" and a "cpu" of their own. Ours come with a command, and with an "op". */
static void forget_namesakes(struct csv_header *header)
{
	const bool has_commands = has(header, "variant_command"), has_ops = has(header, "op");

	for (size_t i = 0; i < header->headings.count; i++) {
		struct csv_heading *heading = &header->headings.items[i];
		const bool is_of_ops = heading->columns[OF_OP] && !heading->columns[OF_POINT] &&
				       !heading->columns[OF_HOST];

		if (is_of_ops ? !has_ops : text_equal(heading->name, "variant") && !has_commands)
			*heading = (struct csv_heading){ heading->title };
	}
}

void csv_header_free(struct csv_header *header)
{
	list_for_each(heading, header->headings)
		free(heading->title);
	free(header->headings.items);
}

bool csv_header_take(const struct csv_record *record, bool only_whole, struct csv_header *header)
{
	struct csv_header found = { 0 };
	size_t count = record->cells.count, known = 0;

	if (record->numeric > 1 || count < 2 || count > MOST_COLUMNS)
		return false;
	while (count && !*csv_record_cell(record, count - 1))
		count--;
	for (size_t i = 0; i < count; i++)
		LIST_ADD(found.headings, heading_of(csv_record_cell(record, i)));
	forget_namesakes(&found);
	guess_columns(&found);
	list_for_each(heading, found.headings)
		known += heading->name != NULL;

	const bool is_header = check_header(&found, NULL) == 0 || (known >= 2 && !only_whole);

	csv_header_free(is_header ? header : &found);
	if (is_header)
		*header = found;
	return is_header;
}

int csv_header_find(const char *text, struct csv_header *header, struct csv_cursor *place,
		    struct error *err)
{
	SCOPED(csv_record_free) struct csv_record record = { 0 };

	place->at = NULL;
	for (struct csv_cursor line = { text, 1 }; *line.at && line.line <= MOST_TITLE_LINES;
	     csv_skip_line(&line)) {
		for (const char *separator = SEPARATORS; (line.separator = *separator);
		     separator++) {
			if (csv_record_read(&(struct csv_cursor){ line.at, line.line, *separator },
					    &record, NULL) < 0 ||
			    !csv_header_take(&record, place->at, header))
				continue;
			*place = line;
			if (check_header(header, err) == 0)
				return 0;
		}
	}
	if (place->at)
		return error_wrap(err, -EINVAL, "line %zu", place->line);
	return error_set(err, -EINVAL, "no CSV header in the first %d lines", MOST_TITLE_LINES);
}
