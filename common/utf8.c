#include "common/utf8.h"

#include "common/text.h"

uint32_t utf8_next(const char **cursor)
{
	static const uint32_t smallest[] = { 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)(*cursor)++;
	const unsigned trailing = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
	uint32_t character = bytes[0] & (0x3fU >> trailing);

	if (bytes[0] < 0x80)
		return bytes[0];
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return UTF8_INVALID;
	for (unsigned i = 1; i <= trailing; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return UTF8_INVALID;
		character = character << 6 | (bytes[i] & 0x3fU);
	}
	if (character < smallest[trailing] || character > 0x10ffff ||
	    (character >= 0xd800 && character <= 0xdfff))
		return UTF8_INVALID;
	*cursor += trailing;
	return character;
}

bool utf8_is_printable(uint32_t character)
{
	const bool control = character < 0x20 || (character >= 0x7f && character < 0xa0);
	const bool reorders = (character >= 0x2028 && character <= 0x202e) ||
			      (character >= 0x2066 && character <= 0x2069);

	return !control && !reorders && (character & 0xfffe) != 0xfffe;
}

static bool is_kept(uint32_t character, enum utf8_keep keep)
{
	if (keep == UTF8_KEEP_VALID)
		return character != UTF8_INVALID;
	return utf8_is_printable(character) || (keep == UTF8_KEEP_LINES && character == '\n');
}

static void escape(const char *text, enum utf8_keep keep, FILE *out)
{
	while (*text) {
		const char *start = text;

		if (is_kept(utf8_next(&text), keep))
			fwrite(start, 1, (size_t)(text - start), out);
		else
			for (; start < text; start++)
				fprintf(out, "\\x%02x", (unsigned char)*start);
	}
}

char *utf8_take(char *text, enum utf8_keep keep)
{
	const char *cursor = text;
	bool is_clean = true;
	char *escaped;
	size_t length;

	while (is_clean && *cursor)
		is_clean = is_kept(utf8_next(&cursor), keep);
	if (is_clean)
		return text;

	FILE *out = open_memstream(&escaped, &length);

	if (!out)
		alloc_fail();
	escape(text, keep, out);
	if (fclose(out) != 0)
		alloc_fail();
	free(text);
	return escaped;
}

void utf8_put_printable(const char *text, FILE *out)
{
	escape(text, UTF8_KEEP_PRINTABLE, out);
}

void utf8_put_line(FILE *out, const char *prefix, const char *format, ...)
{
	SCOPED_FREE char *line = TEXT_FORMATTED(format);

	fputs(prefix, out);
	utf8_put_printable(line, out);
	fputc('\n', out);
}

char *utf8_repair(const char *text)
{
	return utf8_take(alloc_string(text), UTF8_KEEP_VALID);
}
