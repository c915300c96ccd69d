/* Finding spikes that keep coming back, among others that come at random. Pure functions. */
#pragma once

#include "lat/latency/sample_log.h"
#include "results/model/latency.h"

/*
 * The period of some of `spikes`, which are in time order; false if there is none beyond chance.
 * Spikes may be missing, and their phase may drift. Leaves found->matches NULL.
 */
bool period_find(const struct spike *spikes, size_t count, struct spike_period *found);

/* Periods that have a known cause; NaN for one that does not apply. */
struct known_periods {
	double tick_ns;
	double throttling_ns;
	double lap_ns;
	double supervisor_ns;
};

/* Adds to `periods` each distinct period that the log shows among spikes of a size. */
void period_search(const struct sample_log *log, const struct known_periods *known,
		   struct spike_periods *periods);
