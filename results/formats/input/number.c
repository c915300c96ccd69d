#include "results/formats/input/number.h"

#include <math.h>

#include "common/parse.h"
#include "results/formats/lmbench/scan.h"

#define LONGEST_NUMBER 64
#define LARGEST_FIGURE 1e15 /* up to here a double is exact */
#define SPACE_MARK '_'

/* The digits and marks of a number, with SPACE_MARK for each mark that can only group digits. */
struct numeral {
	bool negative;
	char text[LONGEST_NUMBER + 1];
	const char *rest;
	bool fits_point, fits_comma; /* as its decimal mark */
};

static bool scan_space_mark(const char **c)
{
	static const char *const marks[] = { " ", "'", "’", "\u00a0", "\u202f", "\u2009" };

	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (scan_text(c, marks[i]))
			return true;
	return false;
}

/* Whether the numeral is well formed if `decimal` is the decimal mark, and the other groups. */
static bool fits(const char *text, char decimal)
{
	size_t digits = strspn(text, DIGITS);
	const char *c = text + digits;
	const char group = *c;

	if (group && group != decimal) {
		if (digits < 1 || digits > 3 || *text == '0')
			return false;
		for (; *c == group; c += 4)
			if (strspn(c + 1, DIGITS) != 3)
				return false;
	}
	if (*c == decimal) {
		digits += strspn(++c, DIGITS);
		c += strspn(c, DIGITS);
	}
	return digits && !*c;
}

/* In a spreadsheet, a ' in front keeps a number as text. Elsewhere a + marks a change. */
static struct numeral numeral_of(const char *c, bool is_of_sheet)
{
	c += is_of_sheet ? strspn(c, " '+") : 0;

	struct numeral numeral = { .negative = scan_text(&c, "-") || scan_text(&c, "−") };

	for (char *to = numeral.text; to < numeral.text + LONGEST_NUMBER; to++) {
		if (*c && strchr(DIGITS ".,", *c))
			*to = *c++;
		else if (is_of_sheet && scan_space_mark(&c) && is_digit(*c))
			*to = SPACE_MARK;
		else
			break;
	}
	numeral.rest = c;
	numeral.fits_point = fits(numeral.text, '.');
	numeral.fits_comma = fits(numeral.text, ',');
	return numeral;
}

void number_locale_learn(struct number_locale *locale, const char *cell)
{
	const struct numeral numeral = numeral_of(cell, true);

	locale->has_decimal_point |= numeral.fits_point && !numeral.fits_comma;
	locale->has_decimal_comma |= numeral.fits_comma && !numeral.fits_point;
}

bool number_is_missing(const char *cell)
{
	return !*cell ||
	       (!is_digit(*cell) && matches(cell, ANY_CASE("^(-|–|—|na|#?n/a|nan|null|none)$")));
}

/* For 1,234 or 1.234: by the file's other numbers, or else by its separator. 0 if neither tells. */
static int likely_decimal_mark(const struct number_locale *locale, char mark)
{
	if (locale && (locale->has_decimal_point || locale->has_decimal_comma))
		return !locale->has_decimal_comma ? '.' : !locale->has_decimal_point ? ',' : 0;
	return mark == (locale && locale->separator == ';' ? ',' : '.') ? mark : 0;
}

int number_scan(const char **cursor, const struct number_locale *locale, struct number *number,
		struct error *err)
{
	const struct numeral numeral = numeral_of(*cursor, locale);
	const char *mark = strpbrk(numeral.text, ".,"), *rest = numeral.rest;
	int decimal = numeral.fits_point ? '.' : ',';
	char plain[2 * LONGEST_NUMBER] = "-", *end = plain + numeral.negative;

	if (numeral.fits_point && numeral.fits_comma && mark &&
	    !(decimal = likely_decimal_mark(locale, *mark)))
		return error_set(err, -EINVAL,
				 "in '%.40s' the '%c' could mark decimals or thousands; "
				 "save the numbers without grouping, or with two decimals",
				 *cursor, *mark);
	for (const char *c = numeral.text; *c; c++)
		if (*c == decimal || is_digit(*c))
			*end++ = (char)(*c == decimal ? '.' : *c);
	*end = '\0';
	number->decimals = strchr(plain, '.') ? strlen(strchr(plain, '.') + 1) : 0;

	/* "2e5" in a log is more likely the id of a commit. */
	if ((*rest == 'e' || *rest == 'E') && (locale || strspn(rest + 1, "+-")))
		for (size_t left = MIN(strspn(rest + 1, "+-" DIGITS) + 1, 8); left; left--)
			*end++ = *rest++;
	if (!(numeral.fits_point || numeral.fits_comma) ||
	    parse_number(plain, &number->value, err) < 0 ||
	    (!locale && fabs(number->value) >= LARGEST_FIGURE))
		return error_set(err, -EINVAL, "'%.40s' is not a number", *cursor);
	*cursor = rest;
	return 0;
}
