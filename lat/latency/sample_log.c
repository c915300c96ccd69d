#include "lat/latency/soak.h"

#include <stdatomic.h>

static struct spike longer(struct spike a, struct spike b)
{
	return b.ns > a.ns ? b : a;
}

static void widen_slots(struct sample_log *log)
{
	for (size_t i = 0; i < SAMPLE_LOG_SLOTS; i++)
		log->worst[i] = i < SAMPLE_LOG_SLOTS / 2
					? longer(log->worst[2 * i], log->worst[2 * i + 1])
					: (struct spike){ 0 };
	log->slot_bits++;
}

static void keep_by_size(struct sample_log *log, struct spike spike)
{
	const unsigned top_bit = 63U - (unsigned)__builtin_clzll(spike.ns | 1);
	struct spike_octave *octave = &log->octaves[MIN(top_bit, SAMPLE_LOG_OCTAVES - 1)];

	octave->recent[octave->count++ % SAMPLE_LOG_RECENT] = spike;
}

static void keep_if_worst(struct sample_log *log, struct spike spike)
{
	while (spike.at_ns >> log->slot_bits >= SAMPLE_LOG_SLOTS)
		widen_slots(log);

	struct spike *worst = &log->worst[spike.at_ns >> log->slot_bits];

	*worst = longer(*worst, spike);
}

void sample_log_add_spike(struct sample_log *log, struct spike spike)
{
	keep_by_size(log, spike);
	keep_if_worst(log, spike);
	log->spikes_ns += spike.ns;
	log->latest[log->spike_count % SAMPLE_LOG_LATEST] = spike;
	atomic_thread_fence(memory_order_release);
	log->spike_count++;
}

void sample_log_merge(struct sample_log *log, const struct sample_log *other)
{
	histogram_merge(&log->samples, &other->samples);
	log->spike_count += other->spike_count;
	log->spikes_ns += other->spikes_ns;
	for (size_t i = 0; i < SAMPLE_LOG_SLOTS; i++)
		keep_if_worst(log, other->worst[i]);
	for (const struct spike_octave *octave = other->octaves;
	     octave < other->octaves + SAMPLE_LOG_OCTAVES; octave++)
		for (uint64_t i = octave->count - MIN(octave->count, SAMPLE_LOG_RECENT);
		     i < octave->count; i++)
			keep_by_size(log, octave->recent[i % SAMPLE_LOG_RECENT]);
}
