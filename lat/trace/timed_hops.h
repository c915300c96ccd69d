/* The pass of `ctxbench trace`: a list of hops, each with its times, traced or not. */
#pragma once

#include "lat/latency/chunk.h"
#include "lat/trace/tracer.h"

struct timed_hops_goal {
	size_t hops;
	uint64_t elapsed_ns; /* it ends then at the latest */

	/* Unless 0, it goes on until a hop is longer than this, and keeps the latest `hops`. */
	uint64_t stop_at_ns;
};

/* Hops in time order, by the tracer's clock. There is a gap after each chunk. */
struct timed_hops {
	struct stamped_hop *items; /* the owner frees it */
	size_t count;

	/* Of all hops, kept or not. */
	struct hop_totals {
		uint64_t count;
		uint64_t sum_ns;
		uint64_t max_ns;     /* with stop_at_ns */
		uint64_t elapsed_ns; /* with the gaps */
		bool stopped;	     /* by the last hop, which was over stop_at_ns */
	} all;
};

/*
 * Runs one ring, with a counter window. `tracer` is NULL or open. Returns as ring_run() does, and
 * gives the totals after a failure too.
 */
int timed_hops_run(const struct ring_spec *spec, const struct tracer *tracer,
		   const struct timed_hops_goal *goal, struct timed_hops *timed,
		   struct member_report *reports, struct error *err);
