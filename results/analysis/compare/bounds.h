/* How far a figure can have changed, given all that is known against the two measurements. */
#pragma once

#include "results/model/derived/comparison.h"
#include "results/model/latency.h"
#include "results/model/series.h"

/* One figure, and the runs that it came from. */
struct measured {
	struct figure figure;
	const struct series *series;
};

/* NEW over BASE, from the best case to the worst: 0 to INFINITY. */
struct ratio_bounds {
	double low, high;
};

/* What the host's own speed does to a time: NEW's is multiplied by `slowdown`, or by up to it. */
struct host_speed {
	double slowdown; /* NaN if it is not known */
	bool exact;
};

/* By the two intervals alone; a median stands in for a missing one. Both medians are above 0. */
struct ratio_bounds bounds_measured(const struct figure *base, const struct figure *fresh);

/*
 * The same, less the host's speed, and widened by what that, contention and instability can
 * explain. `widened_by` is the gravest of these that applies, or CAUSE_NONE.
 */
struct ratio_bounds bounds_judged(const struct measured *base, const struct measured *fresh,
				  struct host_speed speed, enum change_cause *widened_by);

/* A percentile of single hops, with an interval if the tail has its histogram. 1 is the maximum. */
struct figure bounds_of_percentile(const struct distribution *hops, double fraction, double ns);
