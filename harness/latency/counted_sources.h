/* The sources of a spin test that could not be traced, from the counts in /proc. Pure. */
#pragma once

#include "results/model/latency.h"

/*
 * Fills in the sources and the interruptions from the record's activity. That also covers setting
 * the test up, and `settle_ns` of spinning before it began.
 */
void counted_sources_fill(struct latency *latency, double settle_ns);
