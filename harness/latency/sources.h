/* The sources of a test's spikes: from a trace that is read while it runs, or else from /proc. */
#pragma once

#include "lat/latency/soak.h"
#include "results/model/host.h"
#include "results/model/latency.h"

struct source_watch;

/*
 * Starts tracing a test that has a soak on each of `cpus`, and adds a hook to its ring. Where that
 * is not possible, the records will say why. This and sources_stop() interrupt every CPU.
 */
ALLOCATES struct source_watch *sources_start(enum latency_test test, const struct cpuset *cpus,
					     const struct soaks *soaks, struct ring_spec *spec);

/* These two take NULL. The first is for each second while the test runs, and once after it. */
void sources_follow(struct source_watch *watch);
void sources_stop(struct source_watch *watch);

/* Adds to the record of soak `index`, which has its figures and, at the end, its activity. */
void sources_record(struct source_watch *watch, size_t index, const struct host *host,
		    struct latency *latency);
