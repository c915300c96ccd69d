#include "common/text.h"

#include <ctype.h>
#include <fnmatch.h>

static char *reserve(struct text *text, size_t more_bytes)
{
	if (!text->bytes || text->length + more_bytes >= text->capacity) {
		text->capacity = MAX(2 * text->capacity, text->length + more_bytes + 32);
		text->bytes = alloc_resize(text->bytes, text->capacity, 1);
	}
	return text->bytes + text->length;
}

void text_add_bytes(struct text *text, const char *bytes, size_t length)
{
	memcpy(reserve(text, length), bytes, length);
	text->length += length;
	text->bytes[text->length] = '\0';
}

void text_add_va(struct text *text, const char *format, va_list args)
{
	char *end = reserve(text, 0);
	va_list again;

	va_copy(again, args);
	const int length = vsnprintf(end, text->capacity - text->length, format, args);

	if (length < 0)
		alloc_fail();
	if ((size_t)length >= text->capacity - text->length)
		vsnprintf(reserve(text, (size_t)length), (size_t)length + 1, format, again);
	va_end(again);
	text->length += (size_t)length;
}

void text_add(struct text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	text_add_va(text, format, args);
	va_end(args);
}

void text_add_item(struct text *text, const char *separator, const char *format, ...)
{
	va_list args;

	if (text->length)
		text_add_bytes(text, separator, strlen(separator));
	va_start(args, format);
	text_add_va(text, format, args);
	va_end(args);
}

void text_add_shell_word(struct text *text, const char *word)
{
	bool plain = *word != '\0';

	for (const char *c = word; *c; c++)
		plain = plain && (isalnum((unsigned char)*c) || strchr("_-+=.,:/@%", *c));
	if (plain) {
		text_add(text, "%s", word);
		return;
	}
	text_add(text, "'");
	for (const char *c = word; *c; c++)
		text_add(text, *c == '\'' ? "'\\%c'" : "%c", *c);
	text_add(text, "'");
}

void text_add_echo(struct text *text, const char *value, const char *path)
{
	text_add(text, "echo ");
	text_add_shell_word(text, value);
	text_add(text, " > ");
	text_add_shell_word(text, path);
}

const char *text_string(const struct text *text)
{
	return text->bytes ? text->bytes : "";
}

char *text_take(struct text *text)
{
	char *string = text->bytes ? text->bytes : alloc_zeroed(1, 1);

	*text = (struct text){ 0 };
	return string;
}

void text_free(struct text *text)
{
	free(text->bytes);
	*text = (struct text){ 0 };
}

bool text_equal(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *text_after(const char *string, const char *prefix)
{
	const size_t length = strlen(prefix);

	return strncmp(string, prefix, length) == 0 ? string + length : NULL;
}

bool text_matches(const char *string, const char *const *patterns)
{
	for (; string && *patterns; patterns++)
		if (fnmatch(*patterns, string, 0) == 0)
			return true;
	return false;
}

bool text_has_word(const char *list, const char *word, const char *separators)
{
	for (const char *at = list; at && *at && (at = strstr(at, word)); at++)
		if ((at == list || strchr(separators, at[-1])) &&
		    strchr(separators, at[strlen(word)]))
			return true;
	return false;
}

char *text_unescape_path(const char *path)
{
	struct text plain = { 0 };

	for (const char *c = path; *c; c++) {
		char byte = *c;

		if (*c == '\\' && strspn(c + 1, "01234567") >= 3) {
			byte = (char)((c[1] - '0') << 6 | (c[2] - '0') << 3 | (c[3] - '0'));
			c += 3;
		}
		text_add_bytes(&plain, &byte, 1);
	}
	return text_take(&plain);
}

char *text_trim(char *string)
{
	size_t length = strlen(string);

	while (length && isspace((unsigned char)string[length - 1]))
		string[--length] = '\0';
	while (isspace((unsigned char)*string))
		string++;
	return string;
}

char *text_lower(char *string)
{
	for (char *c = string; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return string;
}

char *text_field(const char *text, const char *key)
{
	for (const char *line = text; line; line = strchr(line, '\n')) {
		line += *line == '\n';

		const char *value = text_after(line, key);

		if (!value || value[strspn(value, " \t")] != ':')
			continue;
		value = strchr(value, ':') + 1;
		value += strspn(value, " \t");
		return alloc_substring(value, strcspn(value, "\r\n"));
	}
	return NULL;
}
