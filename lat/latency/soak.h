/* The tail pass: every hop timed by itself, for any length of time. */
#pragma once

#include "lat/latency/sample_log.h"
#include "lat/ring/ring.h"

/* It goes on until it has both. */
struct soak_goal {
	uint64_t hops;
	uint64_t elapsed_ns;
};

/* Start from zeros and log.spike_threshold_ns. */
struct soak {
	struct sample_log log;
	uint64_t began_ns;
	uint64_t elapsed_ns; /* without the time for which it was stopped */
	double clock_cost_ns;
	double clock_resolution_ns;
};

/*
 * Goes on with `soaks` in fresh rings, with a counter window. `count` is 1, for all rings together;
 * or that of the rings, which then each have their own and never wait for one another.
 *
 * Returns as ring_run() does; after RING_STOPPED, call it again. Unless it returns 0, the soaks
 * lack the last second or two, since a hop in them may have been hit by a stop.
 */
int soak_run(struct soak *soaks, size_t count, const struct ring_spec *spec,
	     const struct soak_goal *goal, struct member_report *reports, struct error *err);
