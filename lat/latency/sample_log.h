/* What is kept of any number of hops, in constant memory. */
#pragma once

#include "common/histogram.h"

#define SAMPLE_LOG_SLOTS 256U
#define SAMPLE_LOG_OCTAVES 36U /* the last takes all that is longer than 34 s */
#define SAMPLE_LOG_RECENT 256U

struct spike {
	uint64_t at_ns; /* when the hop began, since the pass did */
	uint64_t ns;
};

/* The latest spikes from 2^n to 2^(n+1) ns, so that frequent small ones cannot evict rare ones. */
struct spike_octave {
	uint64_t count;
	struct spike recent[SAMPLE_LOG_RECENT]; /* circular */
};

/* A plain value, so it can live in shared memory. Start from zeros and a threshold. */
struct sample_log {
	uint64_t spike_threshold_ns;
	struct histogram hops;
	uint64_t spike_count;
	unsigned slot_bits; /* a slot covers 2^slot_bits ns, which grows with the pass */
	struct spike worst[SAMPLE_LOG_SLOTS];
	struct spike_octave octaves[SAMPLE_LOG_OCTAVES];
};

void sample_log_add_spike(struct sample_log *log, struct spike spike);

static inline void sample_log_add(struct sample_log *log, uint64_t at_ns, uint64_t ns)
{
	histogram_add(&log->hops, ns);
	if (ns > log->spike_threshold_ns)
		sample_log_add_spike(log, (struct spike){ at_ns, ns });
}
