#include "common/histogram.h"

#include <math.h>

static unsigned width_bits(unsigned bin)
{
	return MAX(bin >> HISTOGRAM_STEP_BITS, 1) - 1;
}

uint64_t histogram_bin_start_ns(unsigned bin)
{
	return (uint64_t)(bin - (width_bits(bin) << HISTOGRAM_STEP_BITS)) << width_bits(bin);
}

void histogram_merge(struct histogram *histogram, const struct histogram *other)
{
	if (!other->count)
		return;
	histogram->min_ns =
		histogram->count ? MIN(histogram->min_ns, other->min_ns) : other->min_ns;
	histogram->max_ns = MAX(histogram->max_ns, other->max_ns);
	histogram->sum_ns += other->sum_ns;
	histogram->count += other->count;
	for (unsigned bin = 0; bin < HISTOGRAM_BINS; bin++)
		histogram->bins[bin] += other->bins[bin];
}

static double middle_ns(const struct histogram *histogram, unsigned bin)
{
	const uint64_t ns = histogram_bin_start_ns(bin) + (UINT64_C(1) << width_bits(bin)) / 2;

	return (double)MIN(MAX(ns, histogram->min_ns), histogram->max_ns);
}

double histogram_bin_time_ns(const struct histogram *histogram, unsigned bin)
{
	return (double)histogram->bins[bin] * middle_ns(histogram, bin);
}

static double bin_count(const struct histogram *histogram, unsigned bin)
{
	return (double)histogram->bins[bin];
}

/* The shortest time above which the samples weigh at most one part in `one_in` of `total`. */
static double percentile_ns(const struct histogram *histogram,
			    double (*weight)(const struct histogram *histogram, unsigned bin),
			    uint64_t total, uint64_t one_in)
{
	const unsigned lowest = histogram_bin(histogram->min_ns);
	unsigned bin = histogram_bin(histogram->max_ns);
	double beyond = weight(histogram, bin);

	if (histogram->count / one_in < HISTOGRAM_SUPPORT)
		return NAN;
	while (bin > lowest && beyond * (double)one_in <= (double)total)
		beyond += weight(histogram, --bin);
	return middle_ns(histogram, bin);
}

double histogram_percentile_ns(const struct histogram *histogram, uint64_t one_in)
{
	return percentile_ns(histogram, bin_count, histogram->count, one_in);
}

double histogram_time_percentile_ns(const struct histogram *histogram, uint64_t total_ns,
				    uint64_t one_in)
{
	return percentile_ns(histogram, histogram_bin_time_ns, total_ns, one_in);
}
