/* Charging the spikes of one CPU to the slices that lay within them, as both come in. */
#pragma once

#include "harness/trace/tally.h"

/* The way into an interrupt and out of it is in no event. With a hypervisor it takes this long. */
#define ATTRIBUTION_EDGE_NS 10000

/* Start from zeros and the test. Its owner keeps the two times up to date. */
struct attribution {
	enum latency_test test;
	uint64_t began_ns; /* of the test, or of its part since it was stopped; 0 until then */
	uint64_t unknown_until_ns; /* events from before this were lost */
	struct tally tally;
	uint64_t interruptions; /* one spike counts once, however many visits it holds */

	LIST_OF(struct slice) waiting; /* for their spikes */
	size_t counted;		       /* of those, so many were looked at for the interruptions */
	uint64_t counted_visit;
	uint64_t outside_visits;
};

void attribution_add_slice(struct attribution *attribution, const struct slice *slice);

/*
 * Charges `lost_ns` of a spike, all of whose slices have been added. Only a ring's come out of
 * order. Returns the name of the source that took the most, until the next call; or NULL if events
 * of that time were lost.
 */
const char *attribution_charge(struct attribution *attribution, uint64_t from_ns, uint64_t to_ns,
			       double lost_ns);

/* No further spike begins before this time. */
void attribution_settle(struct attribution *attribution, uint64_t until_ns);

void attribution_free(struct attribution *attribution);
