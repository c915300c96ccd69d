#include "results/formats/lmbench/log/lines.h"

#include <jansson.h>
#include <string.h>

#include "common/utf8.h"
#include "results/formats/lmbench/scan.h"

/* A longer line is cut into several. */
#define LONGEST_LINE ((size_t)(256 * KIB))

#define ESCAPE '\x1b'
#define BREAKS "\n\r"
#define CELL_SEPARATORS ",;\t"
#define LONGEST_CELL 200

/* What clean() acts on, with the first bytes of the characters that plain_form() replaces. */
#define UNCLEAN "\x1b\x1a\a\b\f\x0f\xc2\xe2\xe3\xef"

/* `c` is at an ESC. ECMA-48: a control sequence, a control string, or a short escape. */
static const char *skip_escape(const char *c)
{
	const char kind = *++c;

	if (kind == '[') {
		for (c++; *c >= 0x20 && *c < 0x40;)
			c++;
	} else if (kind && strchr("]PX^_", kind)) {
		c += strcspn(c, "\a\x1b");
		return c;
	} else {
		while (*c >= 0x20 && *c < 0x30)
			c++;
	}
	return *c ? c + 1 : c;
}

/* What web pages, word processors and mail programs put in place of ASCII. 0: nothing; -1: keep. */
static int plain_form(uint32_t character)
{
	if (character == 0xa0 || (character >= 0x2000 && character <= 0x200a) ||
	    character == 0x202f || character == 0x3000)
		return ' ';
	if ((character >= 0x201c && character <= 0x201f) || character == 0x2033)
		return '"';
	if ((character >= 0x2010 && character <= 0x2015) || character == 0x2212)
		return '-';
	if (character >= 0x2500 && character <= 0x257f) /* the lines of a table */
		return character == 0x2502 || character == 0x2503 || character == 0x2551 ? '|'
											 : '-';
	if (character == 0xfeff || character == 0x200b || (character < 0x20 && character != '\t'))
		return 0;
	return -1;
}

static char *clean(char *text)
{
	char *to = text;

	for (const char *from = text; *from;) {
		const char *start = from;

		if (*from >= ' ' && *from <= '~') {
			*to++ = *from++;
			continue;
		}
		if (*from == ESCAPE) {
			from = skip_escape(from);
			continue;
		}

		const int plain = plain_form(utf8_next(&from));

		if (*start == '\b' && to > text)
			to--;
		else if (plain > 0)
			*to++ = (char)plain;
		while (plain < 0 && start < from)
			*to++ = *start++;
	}
	return to;
}

/* Also without the blank of quoted-printable mail, and the carriage return of `cat -v`. */
static char *trimmed_end(const char *text, char *end)
{
	for (;;) {
		if (end > text && is_blank(end[-1]))
			end--;
		else if (end - text >= 2 && memcmp(end - 2, "^M", 2) == 0)
			end -= 2;
		else if (end - text >= 3 && memcmp(end - 3, "=20", 3) == 0 &&
			 (end - text == 3 || !is_letter(end[-4])))
			end -= 3;
		else
			return end;
	}
}

/* Docker, journald and others log each line as a JSON object, whose message is never longer. */
static bool unwrap_json(char *text)
{
	static const char *const keys[] = { "log", "message", "MESSAGE", "msg" };
	json_t *record = *text == '{' ? json_loads(text, 0, NULL) : NULL;
	const char *message = NULL;

	for (size_t i = 0; record && !message && i < COUNT_OF(keys); i++)
		message = json_string_value(json_object_get(record, keys[i]));
	if (message)
		memmove(text, message, strlen(message) + 1);
	json_decref(record);
	return message;
}

/* Where the line at `text` ends, and whether it needs cleaning. */
static char *find_end(char *text, bool *unclean)
{
	char *end = text + strcspn(text, BREAKS UNCLEAN);

	*unclean = *end && *end != '\n' && *end != '\r';
	return *unclean ? end + strcspn(end, BREAKS) : end;
}

/* Whether `quote`, the last in its line, opens a cell. A ditto mark stands alone. */
static bool opens_cell(const char *line, const char *quote)
{
	bool is_open = true;

	if ((quote > line && !strchr(CELL_SEPARATORS, quote[-1])) ||
	    strchr(CELL_SEPARATORS BREAKS, quote[1]) || text_after(quote, "\"size="))
		return false;
	for (; line < quote; line++)
		is_open ^= *line == '"';
	return is_open;
}

/* A spreadsheet quotes a cell that has line breaks. Makes blanks of them, and counts them. */
static bool unwrap_cell(struct lines *lines, const char *text, char *end)
{
	const char *opening = memrchr(text, '"', (size_t)(end - text));
	const char *closing = opening && opens_cell(text, opening)
				      ? memchr(end, '"', strnlen(end, LONGEST_CELL))
				      : NULL;

	/* Other cells follow the first, but none follow a quotation. */
	if (!closing ||
	    !strchr(opening == text ? CELL_SEPARATORS : CELL_SEPARATORS BREAKS, closing[1] ?: '\n'))
		return false;
	for (; (end += strcspn(end, BREAKS "\"")) < closing; *end = ' ')
		lines->breaks += *end == '\n' || lines->counts_returns;
	return true;
}

int lines_next(struct lines *lines, struct line *line, struct error *err)
{
	struct source *source = lines->source;
	const size_t number = lines->breaks + 1;
	char *text, *end, *next;
	bool unclean;

	if (!lines->used_bytes)
		lines->counts_returns = !strchr(source->text.bytes, '\n');
	for (;; lines->used_bytes = 0) {
		text = source->text.bytes + lines->used_bytes;
		do
			end = find_end(text, &unclean);
		while (unwrap_cell(lines, text, end));
		for (next = end; *next == '\r';)
			next++;
		if (source->text.bytes + source->text.length - next > LONGEST_CELL ||
		    source->at_end || (size_t)(next - text) >= LONGEST_LINE)
			break;

		const int rc = source_advance(source, lines->used_bytes, err);

		if (rc < 0)
			return rc;
	}
	if (!*text)
		return 0;
	*line = (struct line){ text, number, !*end };
	if (*next == '\n') {
		lines->breaks++;
		next++;
	} else if (lines->counts_returns && next > end) {
		lines->breaks++;
		next = end + 1;
	}
	lines->used_bytes = (size_t)(next - source->text.bytes);
	*end = '\0';
	unclean |= unwrap_json(text);
	*trimmed_end(text, unclean ? clean(text) : end) = '\0';
	return 1;
}

bool is_part_of_date(const char *word, size_t length)
{
	static const char words[] = "JanFebMarAprMayJunJulAugSepOctNovDecMonTueWedThuFriSatSun";

	for (const char *known = words; length == 3 && *known; known += 3)
		if (memcmp(word, known, 3) == 0)
			return true;
	return length == 2 && (memcmp(word, "AM", 2) == 0 || memcmp(word, "PM", 2) == 0);
}

/* The length of the IPv4 address at `text`, or 0. */
static size_t address_length(const char *text)
{
	const char *c = text + strspn(text, DIGITS);

	for (int dots = 0; dots < 3; dots++) {
		if (*c != '.' || !is_digit(c[1]))
			return 0;
		c += 1 + strspn(c + 1, DIGITS);
	}
	return (size_t)(c - text);
}

/* Steps over a name, a number or one other byte. True for a name. */
static bool step(const char **cursor, char *stand_in)
{
	const char *start = *cursor;
	const char *c = start + 1;
	bool is_name = false;

	/* grep -n marks the line that matched with one and the lines after it with the other. */
	*stand_in = (char)(*start == ':' ? '-' : *start);
	if (*start == '&' && text_after(start, "&gt;")) {
		c = start + strlen("&gt;"); /* a quoted mail, as a web archive has it */
		*stand_in = '>';
	} else if (is_letter(*start)) {
		while (is_letter(*c) || is_digit(*c) ||
		       (*c && strchr("._-", *c) && (is_letter(c[1]) || is_digit(c[1]))))
			c++;
		is_name = !is_part_of_date(start, (size_t)(c - start));
		*stand_in = '0';
	} else if (is_digit(*start)) {
		is_name = address_length(start) > 0;
		c = start + (is_name ? address_length(start) : strspn(start, DIGITS));

		/* The T and the Z of ISO 8601, or the unit of a duration. */
		while (!is_name && is_letter(*c))
			c += 1 + strspn(c + 1, DIGITS);
		*stand_in = '0';
	}
	*cursor = c;
	return is_name;
}

bool shape_extend(struct shape *shape, const char **cursor)
{
	const char *start = skip_blanks(*cursor);
	const char *end = start;
	char stand_in;

	if (!*start)
		return false;

	const bool is_name = step(&end, &stand_in);
	const size_t length = is_name ? (size_t)(end - start) : 1;

	if (shape->length + length >= SHAPE_BYTES)
		return false;
	memcpy(shape->text + shape->length, is_name ? start : &stand_in, length);
	shape->length += length;
	shape->text[shape->length] = '\0';
	*cursor = end;
	return true;
}

struct shape shape_of(const char *line, const char *end)
{
	struct shape shape = { 0 };

	while (skip_blanks(line) < end && shape_extend(&shape, &line))
		continue;
	return shape;
}

const char *shape_skip(const struct shape *shape, const char *line)
{
	struct shape found = { 0 };

	while (found.length < shape->length && shape_extend(&found, &line))
		continue;
	return text_equal(found.text, shape->text) ? line : NULL;
}

char *prefix_names(const char *line, const char *end)
{
	struct text names = { 0 };
	char stand_in;

	while (line < end) {
		const char *start = line;

		if (step(&line, &stand_in))
			text_add_item(&names, " ", "%.*s", (int)(line - start), start);
	}
	return text_take(&names);
}
