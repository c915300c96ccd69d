/* The distribution of single hops, and what went on beside them. Times are in nanoseconds. */
#pragma once

#include "results/model/distribution.h"

struct tail_spike {
	double at; /* since the pass began */
	double ns;
};

/* Spikes of about one size that keep coming back. */
struct tail_period {
	double period;
	double spike;  /* their median */
	int64_t count; /* of those examined, the ones that another followed a period later */
	char *matches; /* "tick", "tick-multiple", "rt-throttling", "supervisor", "lap"; or unknown
			*/
};

struct tail_source {
	char *name;
	int64_t count;
};

/* The busiest first. Laid out as a LIST_OF(). */
struct tail_sources {
	struct tail_source *items;
	size_t count;
};

/* A task that ran during the pass, and was last on one of the ring's CPUs. */
struct tail_task {
	char *name;
	int64_t pid; /* a thread's own id */
	double run_ns;
	int64_t count; /* of its turns on a CPU */
	bool confined; /* it may run on no other CPU, so all that time was the ring's loss */
};

/* What the ring's CPUs saw. A count is unknown where /proc does not show it. */
struct tail_activity {
	char *cpus;
	double elapsed;
	double steal;
	int64_t interrupts;
	int64_t softirqs;
	struct tail_sources interrupt_sources;
	struct tail_sources softirq_sources;
	LIST_OF(struct tail_task) tasks; /* the busiest first */
};

struct tail {
	struct distribution hops; /* in JSON, its keys are the tail's own */
	char *reason;		  /* why the pass did not run to its end */
	double elapsed;
	double observed_percent; /* of that time, the part within counted hops */
	double clock_cost;
	double clock_resolution;
	bool interference; /* P99.9 is over TAIL_INTERFERENCE_RATIO times the mean */
	double max_p999;   /* the limit of --max-p999 */
	double spike_threshold;
	int64_t spike_count;
	LIST_OF(struct tail_spike) spikes;   /* the worst of each part of the pass, in order */
	LIST_OF(struct tail_period) periods; /* the longest spikes first */
	struct tail_activity *activity;
};

#define TAIL_INTERFERENCE_RATIO 10

extern const struct schema tail_activity_schema, tail_schema;

enum tail_verdict {
	TAIL_NO_LIMIT,
	TAIL_WITHIN,
	TAIL_OVER,
	TAIL_UNDECIDED, /* too few hops for P99.9, or within the limit in a pass that was cut short
			 */
};

enum tail_verdict tail_judge(const struct tail *tail);
