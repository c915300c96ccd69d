/* From what a soak has seen to the records of the document. Pure functions. */
#pragma once

#include "lat/latency/soak.h"
#include "results/model/latency.h"

/* Each fills in the figures of a record that is as schema_init() left it, but for its period. */
void summary_of_test(struct latency *latency, const struct soak *soak);
void summary_of_tail(struct tail *tail, const struct soak *soak, size_t rings);

/*
 * What RT throttling took from a real-time thread that never sleeps: the gaps of about its length,
 * or the time for which the CPU was idle. A tickless CPU is throttled late, and then for longer.
 */
double summary_throttled_ns(const struct soak *soak, double throttled_gap_ns, double idle_ns);
