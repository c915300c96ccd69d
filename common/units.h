/* Quantities written for people. Each result is a value: use `units_size(n).text` in one call. */
#pragma once

#include "common/base.h"

struct quantity {
	char text[32];
};

/* Exact, in the form that parse_size() reads: "0", "64k", "1M", "100B". */
struct quantity units_size(uint64_t bytes);

/* Rounded: "512 B", "18.4 GiB". */
struct quantity units_memory(double bytes);

/* Three digits: "0.31 ns", "103 ns", "2.28 µs", "3.00 s", "12.0 h". NaN is "unknown". */
struct quantity units_time(double ns);

/* For a column of microseconds: two, or three where two would leave one digit. */
static inline int units_us_decimals(double ns)
{
	return ns > 0 && ns < 99.5 ? 3 : 2;
}
