#include "results/formats/lmbench/scan.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "common/alloc.h"
#include "common/parse.h"

/* No figure has more, and up to here a double is exact. */
#define MOST_DIGITS 15
#define LARGEST_SIZE_NUMBER UINT32_MAX

const char *next_word(const char *text)
{
	return skip_blanks(text + strcspn(text, " \t"));
}

char *copy_word(const char *text)
{
	const size_t length = strcspn(text, " \t]");

	return length ? alloc_substring(text, length) : NULL;
}

bool pattern_find(struct pattern *pattern, const char *text, regmatch_t match[PATTERN_GROUPS])
{
	if (!pattern->is_compiled && regcomp(&pattern->regex, pattern->text,
					     REG_EXTENDED | (pattern->heeds_case ? 0 : REG_ICASE)))
		alloc_fail();
	pattern->is_compiled = true;
	return regexec(&pattern->regex, text, match ? PATTERN_GROUPS : 0, match, 0) == 0;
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

static size_t scan_more_digits(const char **cursor, double *number)
{
	size_t count = 0;

	for (; is_digit(**cursor); count++)
		*number = *number * 10 + (*(*cursor)++ - '0');
	return count;
}

bool scan_microseconds(const char **cursor, struct microseconds *time)
{
	const char *c = *cursor;
	const bool negative = scan_text(&c, "-");
	double number = 0;
	const size_t digits = scan_more_digits(&c, &number);
	const bool has_comma = c[0] == ',' && is_digit(c[1]);
	size_t decimals = 0;

	if (*c == '.' || has_comma) {
		c++;
		decimals = scan_more_digits(&c, &number);
	}
	if (!digits || digits + decimals > MOST_DIGITS || (has_comma && decimals == 3))
		return false;
	*time = (struct microseconds){
		(negative ? -number : number) * NS_PER_US / pow(10, (double)decimals),
		decimals,
	};
	*cursor = c;
	return true;
}

bool scan_size(const char **cursor, int64_t *bytes)
{
	const char *c = *cursor;
	uint64_t number;

	if (!parse_digits(&c, &number) || number > LARGEST_SIZE_NUMBER)
		return false;

	const bool is_mega = scan_text(&c, "m");

	if ((is_mega || scan_text(&c, "k")) && !scan_text(&c, "b"))
		scan_text(&c, "ib");
	*bytes = (int64_t)(number * (is_mega ? MIB : KIB));
	*cursor = c;
	return true;
}

bool scan_microsecond_unit(const char **cursor)
{
	static const char *const units[] = {
		"microseconds", "microsecond", "microsecs", "usecs", "usec",
		"us",		"µsec",	       "µs",	    "μs",    "\xb5s",
	};

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (scan_word(cursor, units[i]))
			return true;
	return false;
}
