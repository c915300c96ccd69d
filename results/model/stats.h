/* Statistics over values in the order taken. Of too few values, each gives NaN. */
#pragma once

#include "results/model/figure.h"

#define STATS_BLOCKS 10U

double stats_mean(const double *values, size_t count);

double stats_variance(const double *values, size_t count); /* of the sample */

/* Student's t for a two-sided 95% interval, never too low. `freedom` is 1 or more. */
double stats_t95(double freedom);

/* The sample standard deviation over the size of the mean. */
double stats_cv_percent(const double *values, size_t count);

/*
 * The median, the minimum, and the median's interval: from the second lowest to the second
 * highest median of STATS_BLOCKS consecutive blocks. Neighbouring runs are alike, so an interval
 * that took them for independent would be many times too narrow.
 */
struct figure stats_figure(const double *values, size_t count);

/*
 * The median of independent values, with a 95% confidence sequence: an interval that may be looked
 * at after every value, and still misses the true median at any time in at most 5% of all series.
 * It is unknown for fewer than 17 values. Sorts `values`.
 */
struct figure stats_median_sequence(double *values, size_t count);
