#include "results/formats/csv/csv.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "common/parse.h"
#include "common/text.h"

#define LONGEST_NUMBER 64
#define SPACE_MARK '_'

/* The digits and marks of a number, with SPACE_MARK for each mark that can only group digits. */
struct numeral {
	bool negative;
	char text[LONGEST_NUMBER + 1];
	const char *rest;
};

static const char *after_space_mark(const char *text)
{
	static const char *const marks[] = { " ",	    "'", "’", "\xc2\xa0", "\xe2\x80\xaf",
					     "\xe2\x80\x89" };

	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (text_after(text, marks[i]))
			return text_after(text, marks[i]);
	return NULL;
}

static struct numeral numeral_of(const char *cell)
{
	/* A ' in front makes a spreadsheet keep a number as text. */
	const char *c = cell + strspn(cell, " '");
	const char *after_minus = *c == '-' ? c + 1 : text_after(c, "−");
	struct numeral numeral = { .negative = after_minus };

	c = after_minus ? after_minus : c + (*c == '+');
	for (size_t length = 0; length < LONGEST_NUMBER; length++) {
		if (isdigit((unsigned char)*c) || *c == '.' || *c == ',') {
			numeral.text[length] = *c++;
			continue;
		}

		const char *after = after_space_mark(c);

		if (!after || !isdigit((unsigned char)*after))
			break;
		numeral.text[length] = SPACE_MARK;
		c = after;
	}
	numeral.rest = c;
	return numeral;
}

/* Whether the numeral is well formed if `decimal` is the decimal mark, and the other groups. */
static bool fits(const char *text, char decimal)
{
	size_t digits = strspn(text, "0123456789");
	const char *c = text + digits;
	const char group = *c;

	if (group && group != decimal) {
		if (digits < 1 || digits > 3 || *text == '0')
			return false;
		for (; *c == group; c += 4)
			if (strspn(c + 1, "0123456789") != 3)
				return false;
	}
	if (*c == decimal) {
		digits += strspn(++c, "0123456789");
		c += strspn(c, "0123456789");
	}
	return digits && !*c;
}

void csv_locale_learn(struct csv_locale *locale, const char *cell)
{
	const struct numeral numeral = numeral_of(cell);
	const bool as_point = fits(numeral.text, '.');
	const bool as_comma = fits(numeral.text, ',');

	locale->has_decimal_point |= as_point && !as_comma;
	locale->has_decimal_comma |= as_comma && !as_point;
}

bool csv_is_missing(const char *cell)
{
	static const char *const words[] = { "",    "-",    "–",   "—",	   "na",
					     "n/a", "#n/a", "nan", "null", "none" };

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (strcasecmp(cell, words[i]) == 0)
			return true;
	return false;
}

/* For 1,234 or 1.234: by the file's other numbers, or else by its separator. 0 if neither tells. */
static char likely_decimal_mark(const struct csv_locale *locale, char mark)
{
	if (locale->has_decimal_point || locale->has_decimal_comma)
		return (char)(!locale->has_decimal_comma   ? '.'
			      : !locale->has_decimal_point ? ','
							   : 0);
	return (char)(mark == (locale->separator == ';' ? ',' : '.') ? mark : 0);
}

int csv_number_parse(const struct csv_locale *locale, const char *cell, double *value,
		     const char **unit, struct error *err)
{
	const struct numeral numeral = numeral_of(cell);
	const char *mark = strpbrk(numeral.text, ".,");
	const bool as_point = fits(numeral.text, '.');
	const bool as_comma = fits(numeral.text, ',');
	char decimal = as_point ? '.' : ',';
	char plain[2 * LONGEST_NUMBER] = "-";
	size_t length = numeral.negative;

	if (as_point && as_comma && mark && !(decimal = likely_decimal_mark(locale, *mark)))
		return error_set(err, -EINVAL,
				 "in '%.40s' the '%c' could mark decimals or thousands; "
				 "save the numbers without grouping, or with two decimals",
				 cell, *mark);
	for (const char *c = numeral.text; *c; c++)
		if (*c == decimal || isdigit((unsigned char)*c))
			plain[length++] = (char)(*c == decimal ? '.' : *c);
	*unit = numeral.rest;
	if (**unit == 'e' || **unit == 'E')
		for (size_t left = MIN(strspn(*unit + 1, "+-0123456789") + 1, 8); left; left--)
			plain[length++] = *(*unit)++;
	plain[length] = '\0';
	while (after_space_mark(*unit))
		*unit = after_space_mark(*unit);
	if ((!as_point && !as_comma) || parse_number(plain, value, err) < 0)
		return error_set(err, -EINVAL, "'%.40s' is not a number", cell);
	return 0;
}
