#include "results/formats/lmbench/scan.h"

#include <stdio.h>

#include "common/parse.h"

const char *next_word(const char *text)
{
	return skip_blanks(text + strcspn(text, " \t"));
}

static const regex_t *regex_of(struct pattern *pattern)
{
	if (!pattern->is_compiled && regcomp(&pattern->regex, pattern->text,
					     REG_EXTENDED | (pattern->heeds_case ? 0 : REG_ICASE)))
		alloc_fail();
	pattern->is_compiled = true;
	return &pattern->regex;
}

bool matches(const char *text, struct pattern *pattern)
{
	return regexec(regex_of(pattern), text, 0, NULL, 0) == 0;
}

struct match match_of(const char *text, struct pattern *pattern)
{
	struct match match = { 0 };

	if (regexec(regex_of(pattern), text, MATCH_GROUPS, match.at, 0) != 0)
		return (struct match){ .found = false };
	match.found = true;
	for (size_t i = 0; i < MATCH_GROUPS; i++)
		snprintf(match.group[i], sizeof(match.group[i]), "%.*s",
			 match.at[i].rm_eo - match.at[i].rm_so, text + MAX(match.at[i].rm_so, 0));
	return match;
}

char *without_matches(const char *text, struct pattern *pattern)
{
	struct text rest = { 0 };

	for (regmatch_t at; regexec(regex_of(pattern), text, 1, &at, 0) == 0; text += at.rm_eo)
		text_add_bytes(&rest, text, (size_t)at.rm_so);
	text_add(&rest, "%s", text);
	return text_take(&rest);
}

bool scan_text(const char **cursor, const char *literal)
{
	if (strncasecmp(*cursor, literal, strlen(literal)) != 0)
		return false;
	*cursor += strlen(literal);
	return true;
}

bool scan_word(const char **cursor, const char *word)
{
	const char *c = *cursor;

	if (!scan_text(&c, word) || is_letter(*c))
		return false;
	*cursor = c;
	return true;
}

bool scan_size(const char **cursor, int64_t *bytes)
{
	const char *c = *cursor;
	uint64_t number;

	if (!parse_digits(&c, &number) || number > UINT32_MAX)
		return false;

	const bool is_mega = scan_text(&c, "m");

	if ((is_mega || scan_text(&c, "k")) && !scan_text(&c, "b"))
		scan_text(&c, "ib");
	*bytes = (int64_t)(number * (is_mega ? MIB : KIB));
	*cursor = c;
	return true;
}
