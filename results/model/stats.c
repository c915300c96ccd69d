#include "results/model/stats.h"

#include "common/quantile.h"

double stats_mean(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return count ? sum / (double)count : NAN;
}

double stats_variance(const double *values, size_t count)
{
	const double mean = stats_mean(values, count);
	double squares = 0;

	for (size_t i = 0; i < count; i++)
		squares += (values[i] - mean) * (values[i] - mean);
	return count < 2 ? NAN : squares / (double)(count - 1);
}

/* Against 1 / freedom it is nearly a line, and lies below each chord. */
double stats_t95(double freedom)
{
	static const struct {
		double freedom, t;
	} known[] = { { 1, 12.707 }, { 1.5, 6.017 }, { 2, 4.303 },  { 3, 3.183 },      { 4, 2.777 },
		      { 6, 2.447 },  { 10, 2.229 },  { 30, 2.043 }, { INFINITY, 1.96 } };
	size_t i = 1;

	while (known[i].freedom < freedom)
		i++;

	const double share = (1 / freedom - 1 / known[i].freedom) /
			     (1 / known[i - 1].freedom - 1 / known[i].freedom);

	return known[i].t + share * (known[i - 1].t - known[i].t);
}

double stats_cv_percent(const double *values, size_t count)
{
	const double mean = stats_mean(values, count);

	return mean == 0 ? NAN : 100 * sqrt(stats_variance(values, count)) / fabs(mean);
}

struct figure stats_figure(const double *values, size_t count)
{
	struct figure figure = { quantile_median(values, count), NAN, NAN, NAN };
	double medians[STATS_BLOCKS];

	for (size_t i = 0; i < count; i++)
		figure.min = fmin(figure.min, values[i]);
	if (count < STATS_BLOCKS)
		return figure;
	for (size_t block = 0; block < STATS_BLOCKS; block++) {
		const size_t start = block * count / STATS_BLOCKS;

		medians[block] =
			quantile_median(values + start, (block + 1) * count / STATS_BLOCKS - start);
	}
	quantile_sort(medians, STATS_BLOCKS);
	figure.ci_low = fmin(medians[1], figure.median);
	figure.ci_high = fmax(medians[STATS_BLOCKS - 2], figure.median);
	return figure;
}

/*
 * Each value is above or below the true median like a tossed coin. Robbins's normal mixture bounds
 * the surplus of one side at all times; it is tightest at about ten times MIXTURE_WEIGHT values.
 */
#define MIXTURE_WEIGHT 25.0
#define MISS_CHANCE 0.05

struct figure stats_median_sequence(double *values, size_t count)
{
	const double spread = (double)count + MIXTURE_WEIGHT;
	const double surplus =
		sqrt(spread * log(spread / (MIXTURE_WEIGHT * MISS_CHANCE * MISS_CHANCE)));

	quantile_sort(values, count);

	struct figure figure = { quantile_of_sorted(values, count, 0.5), NAN, NAN, NAN };

	if (surplus <= (double)count) {
		const size_t outside = (size_t)(((double)count - surplus) / 2);

		figure.ci_low = values[outside];
		figure.ci_high = values[count - 1 - outside];
	}
	return figure;
}
