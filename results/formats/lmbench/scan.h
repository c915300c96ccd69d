/* Stepping through a line. A scan_* that returns false leaves `*cursor` where it was. */
#pragma once

#include <regex.h>
#include <string.h>

#include "common/text.h"

#define DIGITS "0123456789"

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
		if (at - line >= before && at[-before] == *word && at[1 - before] == word[1] &&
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

static inline char last_of(const char *text)
{
	return text[MAX(strlen(text), 1) - 1];
}

/* An extended regular expression. Make it static: it is compiled when first used. */
struct pattern {
	const char *text;
	bool heeds_case;
	bool is_compiled;
	regex_t regex;
};

#define PATTERN(...)                                              \
	({                                                        \
		static struct pattern pattern_ = { __VA_ARGS__ }; \
		&pattern_;                                        \
	})
#define ANY_CASE(regex) PATTERN(regex)
#define EXACT(regex) PATTERN(regex, .heeds_case = true)

#define MATCH_GROUPS 7

/* Group 0 is the whole match. One that took no part is "", and a long one is cut. */
struct match {
	bool found;
	regmatch_t at[MATCH_GROUPS];
	char group[MATCH_GROUPS][256];
};

bool matches(const char *text, struct pattern *pattern);
struct match match_of(const char *text, struct pattern *pattern);

/* A copy of `text` without any match of `pattern`, which must not match "". */
ALLOCATES char *without_matches(const char *text, struct pattern *pattern);

/* Steps over `literal`, in either case. */
bool scan_text(const char **cursor, const char *literal);

/* The same, unless a letter follows it. */
bool scan_word(const char **cursor, const char *word);

/* "64", "64k" or "64KB" (kilobytes), "1M". */
bool scan_size(const char **cursor, int64_t *bytes);

/* Parts of patterns. The last unit is as Latin-1 has it. */
#define RUN_WORDS \
	"(run|iteration|iter|trial|round|try|pass|attempt|rep|repeat|repetition|(durch)?lauf)"
#define MICROSECONDS "us|usecs?|µs|μs|µsecs?|microsec(ond)?s?|\xb5s"
