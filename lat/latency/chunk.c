#include "lat/latency/chunk.h"

#define CHUNK_HOPS 8192U
#define LEAST_STAMP_LAPS 32U
#define LEAST_LAPS 2U
#define LONGEST_CHUNK_NS 100e6

size_t chunk_stamp_laps(const struct ring_spec *spec)
{
	size_t laps = LEAST_STAMP_LAPS;

	while (laps * spec->members < CHUNK_HOPS)
		laps *= 2;
	return laps;
}

uint64_t chunk_laps(size_t stamp_laps, double lap_ns)
{
	return MIN(MAX((uint64_t)(LONGEST_CHUNK_NS / lap_ns), LEAST_LAPS), stamp_laps - 1);
}

struct chunk chunk_take(struct leader *leader, uint64_t laps)
{
	const uint64_t spare_lap = leader_laps(leader);

	leader_pass(leader, laps + 1);
	return (struct chunk){
		.leader = leader,
		.members = leader_spec(leader)->members,
		.lap = spare_lap + 1,
		.end_lap = spare_lap + 1 + laps,
		.hop.to_ns = leader_stamp_ns(leader, 0, spare_lap),
	};
}

bool chunk_next(struct chunk *chunk)
{
	struct stamped_hop *hop = &chunk->hop;

	if (chunk->lap == chunk->end_lap)
		return false;
	if (++hop->to_member == chunk->members)
		hop->to_member = 0;

	const uint64_t stamp_ns = leader_stamp_ns(chunk->leader, hop->to_member, chunk->lap);

	hop->from_ns = hop->to_ns;
	hop->to_ns = MAX(stamp_ns, hop->from_ns);
	chunk->lap += hop->to_member == 0;
	return true;
}
