/* The hops of a traced ring beside the slices of its CPUs, and what follows from that. */
#pragma once

#include "common/atomic_file.h"
#include "common/histogram.h"
#include "harness/trace/replay.h"
#include "lat/trace/timed_hops.h"
#include "results/model/schema.h"
#include "results/model/trace.h"

/* A time in which hops followed each other without a gap. */
struct hop_span {
	uint64_t from_ns;
	uint64_t to_ns;
};

/* The histograms and counts hold only what lay within the hops. */
struct timeline {
	const struct stamped_hop *hops; /* borrowed: those of which no event was lost */
	size_t hop_count;
	unsigned members;
	uint32_t *switches; /* a hop each: those that gave a CPU to a member */
	uint64_t *woken_ns; /* a hop each: when its receiver was woken, or 0 */
	LIST_OF(struct hop_span) spans;
	LIST_OF(struct slice) slices; /* by CPU, then in time order */
	struct histogram wake_to_run;
	struct histogram on_cpu;
	struct histogram schedule;
	uint64_t preempted_by_member;
	uint64_t preempted_by_other;
};

/* The result borrows the hops. */
ALLOCATES struct timeline *timeline_replay(const struct cpuset *cpus,
					   const struct trace_events *events,
					   const struct timed_hops *timed);
void timeline_free(struct timeline *timeline);

#define ANALYSIS_WORST_HOPS 10U

/* Fills in the traced hops and their parts, the switches, the sources and the worst hops. */
void analysis_fill(struct trace *trace, const struct timeline *timeline);

/* `distribution` is as schema_init() left it. */
void analysis_summarise_hops(struct distribution *distribution, const struct stamped_hop *hops,
			     size_t count);

/* Chrome trace-event JSON, which Perfetto opens. Its context is a timeline with at least one hop.
 */
atomic_file_content chrome_write;
