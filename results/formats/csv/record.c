#include "results/formats/csv/csv.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf" /* in the middle of files that were joined */

static bool is_line_end(char c)
{
	return c == '\n' || c == '\r';
}

/* Also CR CR LF, which a CRLF written through a text stream on Windows becomes. */
static void skip_line_end(struct csv_cursor *cursor)
{
	const size_t returns = strspn(cursor->at, "\r");

	cursor->at += cursor->at[returns] == '\n' ? returns + 1 : MAX(returns, !!*cursor->at);
	cursor->line++;
}

void csv_skip_line(struct csv_cursor *cursor)
{
	cursor->at += strcspn(cursor->at, "\r\n");
	skip_line_end(cursor);
}

/* The length of the blank at `text`, or 0. DOS ends a file with Ctrl-Z. */
static size_t blank_length(const char *text, char separator)
{
	if (*text == ' ' || *text == '\x1a' || (*text == '\t' && separator != '\t'))
		return 1;
	return text_after(text, NO_BREAK_SPACE) ? 2 : text_after(text, BYTE_ORDER_MARK) ? 3 : 0;
}

static void skip_blanks(struct csv_cursor *cursor)
{
	for (size_t length; (length = blank_length(cursor->at, cursor->separator));)
		cursor->at += length;
}

static int read_quoted(struct csv_cursor *cursor, struct text *cells, struct error *err)
{
	const size_t first_line = cursor->line;

	for (cursor->at++;;) {
		const size_t length = strcspn(cursor->at, "\"\r\n");

		text_add_bytes(cells, cursor->at, length);
		cursor->at += length;
		if (!*cursor->at)
			return error_set(err, -EINVAL, "line %zu: a quotation mark is never closed",
					 first_line);
		if (is_line_end(*cursor->at)) {
			skip_line_end(cursor);
			text_add_bytes(cells, "\n", 1);
		} else if (*++cursor->at == '"') {
			text_add_bytes(cells, cursor->at++, 1);
		} else {
			return 0;
		}
	}
}

static void read_plain(struct csv_cursor *cursor, struct text *cells)
{
	const char *start = cursor->at;
	const char *end = start;

	while (*cursor->at && *cursor->at != cursor->separator && !is_line_end(*cursor->at)) {
		end = ++cursor->at;
		skip_blanks(cursor);
	}
	for (const char *space; (space = memmem(start, (size_t)(end - start), NO_BREAK_SPACE, 2));
	     start = space + 2)
		text_add(cells, "%.*s ", (int)(space - start), start);
	text_add_bytes(cells, start, (size_t)(end - start));
}

int csv_record_read(struct csv_cursor *cursor, struct csv_record *record, struct error *err)
{
	record->line = cursor->line;
	record->cells.length = 0;
	record->starts.count = 0;
	for (;; cursor->at++) {
		LIST_ADD(record->starts, record->cells.length);
		skip_blanks(cursor);

		const int rc = *cursor->at == '"' ? read_quoted(cursor, &record->cells, err) : 0;

		if (rc < 0)
			return rc;
		skip_blanks(cursor);
		read_plain(cursor, &record->cells);
		text_add_bytes(&record->cells, "", 1);
		if (*cursor->at != cursor->separator)
			break;
	}
	record->cut_off = !*cursor->at;
	skip_line_end(cursor);
	return 0;
}

const char *csv_record_cell(const struct csv_record *record, size_t index)
{
	return index < record->starts.count ? record->cells.bytes + record->starts.items[index]
					    : "";
}

size_t csv_record_filled_cells(const struct csv_record *record)
{
	size_t count = 0;

	for (size_t i = 0; i < record->starts.count; i++)
		count += *csv_record_cell(record, i) != '\0';
	return count;
}

size_t csv_record_numeric_cells(const struct csv_record *record)
{
	size_t count = 0;

	for (size_t i = 0; i < record->starts.count; i++)
		count += isdigit((unsigned char)*csv_record_cell(record, i)) != 0;
	return count;
}

void csv_record_free(struct csv_record *record)
{
	text_free(&record->cells);
	free(record->starts.items);
	*record = (struct csv_record){ 0 };
}
