/* What is kept of any number of samples, in constant memory. */
#pragma once

#include "common/histogram.h"

#define SAMPLE_LOG_SLOTS 256U
#define SAMPLE_LOG_OCTAVES 36U /* the last takes all that is longer than 34 s */
#define SAMPLE_LOG_RECENT 256U
#define SAMPLE_LOG_LATEST 32768U /* more than a second of them */

/* A sample above the log's threshold. */
struct spike {
	uint64_t at_ns; /* when it began, since the test did */
	uint64_t ns;
};

/* The latest spikes from 2^n to 2^(n+1) ns, so that frequent small ones cannot evict rare ones. */
struct spike_octave {
	uint64_t count;
	struct spike recent[SAMPLE_LOG_RECENT]; /* circular */
};

/*
 * A plain value, so it can live in shared memory. Start from zeros and a threshold. It has one
 * writer, who never waits: a reader in another process may find the latest samples half entered.
 */
struct sample_log {
	uint64_t spike_threshold_ns;
	struct histogram samples;
	uint64_t spike_count;
	uint64_t spikes_ns; /* their sum */
	unsigned slot_bits; /* a slot covers 2^slot_bits ns, which grows with the test */
	struct spike worst[SAMPLE_LOG_SLOTS];
	struct spike_octave octaves[SAMPLE_LOG_OCTAVES];

	/* Circular, for a reader that follows spike_count: each is in place before it is counted.
	 */
	struct spike latest[SAMPLE_LOG_LATEST];
};

/* Enters it among the spikes, and not among the samples. */
void sample_log_add_spike(struct sample_log *log, struct spike spike);

/* Adds all of `other`, which began at the same time. */
void sample_log_merge(struct sample_log *log, const struct sample_log *other);
