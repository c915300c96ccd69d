/* Stepping through a line. A scan_* that returns false leaves `*cursor` where it was. */
#pragma once

#include <regex.h>
#include <string.h>

#include "common/base.h"

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

/* As strstr(), but far faster on short lines: it goes from one `mark` of `word` to the next. */
static inline const char *find_by_mark(const char *line, char mark, const char *word)
{
	const ptrdiff_t before = strchr(word, mark) - word;

	for (const char *at = line; (at = strchr(at, mark)); at++)
		if (at - line >= before && at[-before] == *word &&
		    strncmp(at - before, word, strlen(word)) == 0)
			return at - before;
	return NULL;
}

static inline const char *skip_blanks(const char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

const char *next_word(const char *text);

/* Up to a blank or a closing bracket; NULL if that is nothing. The caller frees it. */
char *copy_word(const char *text);

/* An extended regular expression that ignores case. Make it static: it is compiled when first used.
 */
struct pattern {
	const char *text;
	bool heeds_case;
	bool is_compiled;
	regex_t regex;
};

#define PATTERN_GROUPS 7

/* `match`, unless NULL, gets the whole match and the first groups. */
bool pattern_find(struct pattern *pattern, const char *text, regmatch_t match[PATTERN_GROUPS]);

/* Steps over `literal`, in either case. */
bool scan_text(const char **cursor, const char *literal);

/* The same, unless a letter follows it. */
bool scan_word(const char **cursor, const char *word);

/* A time as LMbench prints it. */
struct microseconds {
	double ns;
	size_t decimals;
};

/* "2.29", "-0.10", "179", "168."; and "2,29", but not "2,290", which could be thousands. */
bool scan_microseconds(const char **cursor, struct microseconds *time);

/* "64", "64k" or "64KB" (kilobytes), "1M". */
bool scan_size(const char **cursor, int64_t *bytes);

/* "us", "usec", "µs", "microseconds"... */
bool scan_microsecond_unit(const char **cursor);
