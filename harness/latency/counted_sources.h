/* The sources of a spin test, as far as the counts in /proc show them. Pure. */
#pragma once

#include "results/model/latency.h"

/*
 * Without a trace, fills in the sources and the interruptions from the record's activity. That also
 * covers setting the test up, and `settle_ns` of spinning before it began.
 */
void counted_sources_fill(struct latency *latency, double settle_ns);

/*
 * Some interrupts have no event, and another program can turn a trace off. So where the activity
 * has more than the `traced` interrupts, of a time that includes its own, the rest may count too.
 */
void counted_sources_check(struct latency *latency, uint64_t traced);
