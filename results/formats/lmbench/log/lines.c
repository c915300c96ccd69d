#include "results/formats/lmbench/log/lines.h"

#include <jansson.h>
#include <string.h>

#include "common/utf8.h"
#include "results/formats/lmbench/scan.h"

/* A longer line is cut into several. */
#define LONGEST_LINE ((size_t)(256 * KIB))

#define ESCAPE '\x1b'
#define BREAKS "\n\r"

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

struct lines lines_start(struct source *source)
{
	return (struct lines){ source, .counts_returns = !strchr(source->text.bytes, '\n') };
}

/* Where the line at `text` ends, and whether it needs cleaning. */
static char *find_end(char *text, bool *unclean)
{
	char *end = text + strcspn(text, BREAKS UNCLEAN);

	*unclean = *end && *end != '\n' && *end != '\r';
	return *unclean ? end + strcspn(end, BREAKS) : end;
}

int lines_next(struct lines *lines, struct line *line, struct error *err)
{
	struct source *source = lines->source;
	char *text, *end, *next;
	bool unclean;

	for (;; lines->used_bytes = 0) {
		text = source->text.bytes + lines->used_bytes;
		end = find_end(text, &unclean);
		for (next = end; *next == '\r';)
			next++;
		if (*next || source->at_end || (size_t)(next - text) >= LONGEST_LINE)
			break;

		const int rc = source_advance(source, lines->used_bytes, err);

		if (rc < 0)
			return rc;
	}
	if (!*text)
		return 0;
	*line = (struct line){ text, lines->breaks + 1, !*end };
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
