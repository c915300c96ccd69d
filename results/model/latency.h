/* Single times, summarised, and what went on beside them. Times are in nanoseconds. */
#pragma once

#include "common/histogram.h"
#include "results/model/schema.h"

struct distribution_bucket {
	double from;
	double to; /* not included */
	int64_t count;
};

/* A percentile that the count cannot support is unknown. */
struct distribution {
	int64_t samples;
	double min;
	double mean;
	double p50;
	double p90;
	double p99;
	double p999;
	double p9999;
	double max;
	LIST_OF(struct distribution_bucket) histogram; /* eight to a doubling; none is empty */
};

extern const struct schema distribution_bucket_schema, distribution_schema;

/* `distribution` is as schema_init() left it. */
void distribution_summarise(struct distribution *distribution, const struct histogram *histogram);

struct latency_spike {
	double at; /* since the pass began */
	double ns;
};

/* Spikes of about one size that keep coming back. */
struct spike_period {
	double period;
	double spike;  /* their median */
	int64_t count; /* of those examined, the ones that another followed a period later */
	char *matches; /* "tick", "tick-multiple", "rt-throttling", "supervisor", "lap"; or unknown
			*/
};

struct named_count {
	char *name;
	int64_t count;
};

/* The busiest first. Laid out as a LIST_OF(). */
struct named_counts {
	struct named_count *items;
	size_t count;
};

/* A task that ran during the pass, and was last on one of the ring's CPUs. */
struct task_activity {
	char *name;
	int64_t pid; /* a thread's own id */
	double run_ns;
	int64_t count; /* of its turns on a CPU */
	bool confined; /* it may run on no other CPU, so all that time was the ring's loss */
};

/* What the ring's CPUs saw. A count is unknown where /proc does not show it. */
struct cpu_activity {
	char *cpus;
	double elapsed;
	double steal;
	int64_t interrupts;
	int64_t softirqs;
	struct named_counts interrupt_sources;
	struct named_counts softirq_sources;
	LIST_OF(struct task_activity) tasks; /* the busiest first */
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
	LIST_OF(struct latency_spike) spikes; /* the worst of each part of the pass, in order */
	LIST_OF(struct spike_period) periods; /* the longest spikes first */
	struct cpu_activity *activity;
};

#define TAIL_INTERFERENCE_RATIO 10

extern const struct schema cpu_activity_schema, tail_schema;

enum tail_verdict {
	TAIL_NO_LIMIT,
	TAIL_WITHIN,
	TAIL_OVER,
	TAIL_UNDECIDED, /* too few hops for P99.9, or within the limit in a pass that was cut short
			 */
};

enum tail_verdict tail_judge(const struct tail *tail);
