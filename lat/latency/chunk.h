/* Stamped laps, taken a chunk at a time so that the leader can read them out in between. */
#pragma once

#include "lat/ring/leader.h"

struct stamped_hop {
	uint64_t from_ns;
	uint64_t to_ns;
	unsigned to_member;
};

/* The hops of a chunk that chunk_next() has yet to give. */
struct chunk {
	const struct leader *leader;
	unsigned members;
	uint64_t lap;
	uint64_t end_lap;
	struct stamped_hop hop;
};

/* The stamp_laps for chunks of some thousands of hops. */
size_t chunk_stamp_laps(const struct ring_spec *spec);

/* The laps of a chunk: what the stamps hold, but no more than a real-time ring may do at once. */
uint64_t chunk_laps(size_t stamp_laps, double lap_ns);

/*
 * Passes the token for `laps`, after one more lap that is not counted: that one holds whatever the
 * leader did since the last chunk, and refills the caches that this emptied.
 */
struct chunk chunk_take(struct leader *leader, uint64_t laps);

/* Puts the next hop into chunk->hop; false after the last. Each begins where the last one ended. */
bool chunk_next(struct chunk *chunk);
