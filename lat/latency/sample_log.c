#include "lat/latency/sample_log.h"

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

void sample_log_add_spike(struct sample_log *log, struct spike spike)
{
	const unsigned top_bit = 63U - (unsigned)__builtin_clzll(spike.ns | 1);
	struct spike_octave *octave = &log->octaves[MIN(top_bit, SAMPLE_LOG_OCTAVES - 1)];

	log->spike_count++;
	octave->recent[octave->count++ % SAMPLE_LOG_RECENT] = spike;
	while (spike.at_ns >> log->slot_bits >= SAMPLE_LOG_SLOTS)
		widen_slots(log);

	struct spike *worst = &log->worst[spike.at_ns >> log->slot_bits];

	*worst = longer(*worst, spike);
}
