/* The results that one side has of one figure, with the boot as the unit. */
#pragma once

#include "results/model/document.h"

/* A point or an operation. */
struct boot_result {
	size_t boot; /* a number that only the results of one boot share */
	const struct series *series;
	const struct point *point;
	const struct op_result *op;
	const struct explanation *explanation; /* of the point, if every result has one */
};

/* Laid out as a LIST_OF(). The results of one boot are neighbours. */
struct boot_results {
	struct boot_result *items;
	size_t count;
};

/* A value over boots, each of which counts once. */
struct boots {
	size_t count;
	double mean;	 /* geometric; but the least value, if that is not above 0 */
	double variance; /* of the logarithms; unknown for one boot */
};

/* Something that a result gives, or NaN. */
typedef double boot_value(const struct boot_result *result, const void *which);

struct boots boots_of(const struct boot_results *results, boot_value *value, const void *which);

/* Both sides have a mean, and there are boots enough to tell how much boots vary. */
bool boots_show_variation(struct boots base, struct boots fresh);

/* A side with one boot is taken to vary at least as the other does. */
double boots_variance(struct boots own, struct boots other);

/*
 * Only for such boots: the ratio of their means is known to within this factor, by Welch's 95%
 * interval on the logarithms.
 */
double boots_reach(struct boots base, struct boots fresh);
