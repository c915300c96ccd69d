/* Timing every hop of a ring, a chunk of laps at a time, with no time left unwatched in between. */
#pragma once

#include "lat/ring/leader.h"

struct stamped_hop {
	uint64_t from_ns;
	uint64_t to_ns;
	unsigned to_member;
	bool in_pause; /* no counted hop, but a stall that the leader saw between two chunks */
};

/* Each function returns whether the loop is to end. */
struct hop_sink {
	bool (*take)(void *context, const struct stamped_hop *hop);

	/* After each chunk. `paused_ns` is the time since the last call in which nothing stalled.
	 */
	bool (*advance)(void *context, uint64_t now_ns, uint64_t paused_ns);
	void *context;
};

/* For chunk_prepare() to fill in. */
struct chunk_loop {
	struct leader *leader;
	uint64_t laps;
	uint64_t nap_ns;
	uint64_t stall_ns; /* a longer delay in a pause is a stall */
};

/* The stamp_laps of a pass that runs the loop. */
size_t chunk_stamp_laps(const struct ring_spec *spec);

/* Warms the ring up. */
struct chunk_loop chunk_prepare(struct leader *leader);

/*
 * Gives the sink every hop from `from_ns` on. Between two chunks the leader reads the stamps out,
 * and a real-time ring rests. It goes on reading the clock meanwhile, and so sees a stall there
 * too. Rings that have not parted rest and end together.
 */
void chunk_run(const struct chunk_loop *loop, uint64_t from_ns, const struct hop_sink *sink);

/* How late the caller usually wakes from a sleep of this length: the median of a few. */
uint64_t chunk_usual_lateness_ns(uint64_t sleep_ns);
