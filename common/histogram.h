/* Any number of times in constant memory, with percentiles that are exact to 0.4%. */
#pragma once

#include "common/base.h"

#define HISTOGRAM_STEP_BITS 7U /* each doubling is cut into 128 bins */
#define HISTOGRAM_BINS ((65U - HISTOGRAM_STEP_BITS) << HISTOGRAM_STEP_BITS)

/* A percentile is given only if this many samples lie beyond it. */
#define HISTOGRAM_SUPPORT 10U

/* A plain value, so it can live in shared memory. { 0 } is empty. */
struct histogram {
	uint64_t count;
	uint64_t sum_ns;
	uint64_t min_ns;
	uint64_t max_ns;
	uint64_t bins[HISTOGRAM_BINS];
};

static inline unsigned histogram_bin(uint64_t ns)
{
	const unsigned top_bit = 63U - (unsigned)__builtin_clzll(ns | 1U << HISTOGRAM_STEP_BITS);
	const unsigned shift = top_bit - HISTOGRAM_STEP_BITS;

	return (shift << HISTOGRAM_STEP_BITS) + (unsigned)(ns >> shift);
}

static inline void histogram_add(struct histogram *histogram, uint64_t ns)
{
	histogram->min_ns = histogram->count ? MIN(histogram->min_ns, ns) : ns;
	histogram->max_ns = MAX(histogram->max_ns, ns);
	histogram->sum_ns += ns;
	histogram->count++;
	histogram->bins[histogram_bin(ns)]++;
}

void histogram_merge(struct histogram *histogram, const struct histogram *other);

/* The shortest time that falls into `bin`. */
uint64_t histogram_bin_start_ns(unsigned bin);

/*
 * The time that at most one sample in `one_in` exceeds: 2 gives the median, 1000 gives P99.9.
 * NaN if the count cannot support it.
 */
double histogram_percentile_ns(const struct histogram *histogram, uint64_t one_in);

/*
 * The same by time, where each sample weighs as much as it lasted: the length that is exceeded for
 * at most one part in `one_in` of `total_ns`. The time that the samples do not fill counts as
 * short.
 */
double histogram_time_percentile_ns(const struct histogram *histogram, uint64_t total_ns,
				    uint64_t one_in);

/* About how long the samples of `bin` lasted together. */
double histogram_bin_time_ns(const struct histogram *histogram, unsigned bin);
