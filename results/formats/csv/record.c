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

static int read_quoted(struct csv_cursor *cursor, struct text *cell, struct error *err)
{
	const size_t first_line = cursor->line;

	for (cursor->at++;;) {
		const size_t length = strcspn(cursor->at, "\"\r\n");

		text_add_bytes(cell, cursor->at, length);
		cursor->at += length;
		if (!*cursor->at)
			return error_set(err, -EINVAL, "line %zu: a quotation mark is never closed",
					 first_line);
		if (is_line_end(*cursor->at)) {
			skip_line_end(cursor);
			text_add_bytes(cell, "\n", 1);
		} else if (*++cursor->at == '"') {
			text_add_bytes(cell, cursor->at++, 1);
		} else {
			return 0;
		}
	}
}

static void read_plain(struct csv_cursor *cursor, struct text *cell)
{
	const char *start = cursor->at;
	const char *end = start;

	while (*cursor->at && *cursor->at != cursor->separator && !is_line_end(*cursor->at)) {
		end = ++cursor->at;
		skip_blanks(cursor);
	}
	for (const char *space; (space = memmem(start, (size_t)(end - start), NO_BREAK_SPACE, 2));
	     start = space + 2)
		text_add(cell, "%.*s ", (int)(space - start), start);
	text_add_bytes(cell, start, (size_t)(end - start));
}

int csv_record_read(struct csv_cursor *cursor, struct csv_record *record, struct error *err)
{
	csv_record_free(record);
	record->line = cursor->line;
	for (;; cursor->at++) {
		SCOPED(text_free) struct text cell = { 0 };

		skip_blanks(cursor);
		if (*cursor->at == '"' && read_quoted(cursor, &cell, err) < 0)
			return -EINVAL;
		skip_blanks(cursor);
		read_plain(cursor, &cell);
		record->filled += cell.length > 0;
		record->numeric += isdigit((unsigned char)*text_string(&cell)) != 0;
		LIST_ADD(record->cells, text_take(&cell));
		if (*cursor->at != cursor->separator)
			break;
	}
	record->cut_off = !*cursor->at;
	skip_line_end(cursor);
	return 0;
}

const char *csv_record_cell(const struct csv_record *record, size_t index)
{
	return index < record->cells.count ? record->cells.items[index] : "";
}

void csv_record_free(struct csv_record *record)
{
	list_free_words(&record->cells);
	*record = (struct csv_record){ 0 };
}
