#include "common/parse.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <strings.h>

/* Anything larger is a typing error, and could overflow when added to another. */
#define LARGEST 4e18

bool parse_digits(const char **cursor, uint64_t *value)
{
	const char *c = *cursor;
	uint64_t sum = 0;

	for (; isdigit((unsigned char)*c); c++)
		if (__builtin_mul_overflow(sum, 10U, &sum) ||
		    __builtin_add_overflow(sum, (unsigned)(*c - '0'), &sum))
			return false;
	if (c == *cursor)
		return false;
	*cursor = c;
	*value = sum;
	return true;
}

int parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *value, struct error *err)
{
	const char *end = text;
	uint64_t count;

	if (!parse_digits(&end, &count) || *end || count < least || count > most)
		return error_set(err, -EINVAL,
				 "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text,
				 least, most);
	*value = count;
	return 0;
}

/* Returns what follows the number, or NULL. strtod() alone would take "nan", "0x1" and " 1". */
static const char *leading_number(const char *text, double *value)
{
	char *end;

	*value = strtod(text, &end);
	if (end == text || (size_t)(end - text) > strspn(text, "0123456789.eE+-"))
		return NULL;
	return isfinite(*value) ? end : NULL;
}

int parse_number(const char *text, double *value, struct error *err)
{
	const char *rest = leading_number(text, value);

	if (!rest || *rest)
		return error_set(err, -EINVAL, "'%s' is not a number", text);
	return 0;
}

int parse_percent(const char *text, double *percent, struct error *err)
{
	const char *rest = leading_number(text, percent);

	if (!rest || (*rest && strcmp(rest, "%") != 0) || *percent <= 0)
		return error_set(err, -EINVAL, "'%s' is not a percentage above 0", text);
	return 0;
}

/* 0 if `unit` is none. */
static uint64_t size_unit_bytes(const char *unit)
{
	static const char prefixes[] = "kmgt";
	const char *prefix = strchr(prefixes, tolower((unsigned char)unit[0]));

	if (strcasecmp(unit, "b") == 0)
		return 1;
	if (!prefix ||
	    (unit[1] && strcasecmp(unit + 1, "b") != 0 && strcasecmp(unit + 1, "ib") != 0))
		return 0;
	return KIB << 10 * (prefix - prefixes);
}

int parse_size(const char *text, uint64_t bare_bytes, uint64_t *bytes, struct error *err)
{
	double number;
	const char *unit = leading_number(text, &number);
	const uint64_t unit_bytes = !unit ? 0 : *unit ? size_unit_bytes(unit) : bare_bytes;

	if (!unit_bytes || signbit(number))
		return error_set(err, -EINVAL, "'%s' is not a size, such as 0, 64k or 1M", text);
	number *= (double)unit_bytes;
	if (number > LARGEST)
		return error_set(err, -EINVAL, "the size '%s' is too large for memory", text);
	*bytes = (uint64_t)number;
	if ((double)*bytes != number)
		return error_set(err, -EINVAL, "'%s' is not a whole number of bytes", text);
	return 0;
}

int parse_time(const char *text, double *ns, struct error *err)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = {
		{ "ns", 1 },  { "us", 1e3 }, { "µs", 1e3 },   { "μs", 1e3 },   { "ms", 1e6 },
		{ "s", 1e9 }, { "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 }, { "d", 86400e9 },
	};
	const char *unit = leading_number(text, ns);

	if (unit && !signbit(*ns)) {
		if (!*unit && *ns == 0)
			return 0;
		for (size_t i = 0; i < COUNT_OF(units); i++) {
			if (strcmp(unit, units[i].name) != 0)
				continue;
			*ns *= units[i].ns;
			if (*ns > LARGEST)
				return error_set(err, -EINVAL, "the time '%s' is too long", text);
			return 0;
		}
	}
	return error_set(err, -EINVAL,
			 "'%s' is not a time with a unit, such as 750ns, 1.8us, 3s or 2m", text);
}
