/* Numbers as programs print them, and as spreadsheets of any locale save them. */
#pragma once

#include "common/error.h"

/* What a spreadsheet's file shows of its decimal mark. Start from { separator }. */
struct number_locale {
	char separator;
	bool has_decimal_point;
	bool has_decimal_comma;
};

struct number {
	double value;
	size_t decimals;
};

/*
 * Steps over "2.29", "-0.10", "168.", "2,29" or "1.41E+01". "1,234" is refused unless the locale
 * says what the comma is. Only with a locale, which may be NULL, may blanks group the digits.
 */
int number_scan(const char **cursor, const struct number_locale *locale, struct number *number,
		struct error *err);

/* Learns from a cell that can be read in only one way, such as 2,29 or 1.234,5. */
void number_locale_learn(struct number_locale *locale, const char *cell);

/* Empty, or one of the words that programs write for a missing value. */
bool number_is_missing(const char *cell);
