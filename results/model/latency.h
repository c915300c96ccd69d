/* Single times, summarised, and what went on beside them. Times are in nanoseconds. */
#pragma once

#include "common/histogram.h"
#include "common/units.h"
#include "results/model/schema.h"

struct distribution_bucket {
	double from;
	double to; /* not included */
	int64_t count;
	double time_percent; /* in a latency record, its weight in the percentiles */
};

/* In rising order, and none is empty. Laid out as a LIST_OF(). */
struct distribution_buckets {
	struct distribution_bucket *items;
	size_t count;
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
	struct distribution_buckets histogram; /* eight to a doubling */
};

extern const struct schema distribution_bucket_schema, distribution_schema;

/* `distribution` is as schema_init() left it. */
void distribution_summarise(struct distribution *distribution, const struct histogram *histogram);

/* Adds the buckets from `from_ns` on, which is 0 or a power of two. With a `total_ns`, by time. */
void distribution_add_buckets(struct distribution_buckets *buckets,
			      const struct histogram *histogram, uint64_t from_ns, double total_ns);

struct latency_spike {
	double at_ns; /* since the test began */
	double ns;
	char *source; /* its name, if a trace shows it */
};

/* In order: the worst of each part, and in a latency record the longest too.
 * Laid out as a LIST_OF(). */
struct latency_spikes {
	struct latency_spike *items;
	size_t count;
};

/* Spikes of about one size that keep coming back. */
struct spike_period {
	double period;
	double spike;  /* their median */
	int64_t count; /* of those examined, the ones that another followed a period later */
	char *matches; /* "tick", "tick-multiple", "rt-throttling", "supervisor", "lap"; or unknown
			*/
};

/* The longest spikes first. Laid out as a LIST_OF(). */
struct spike_periods {
	struct spike_period *items;
	size_t count;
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

/* What the CPUs of a test saw. A count is unknown where /proc does not show it. */
struct cpu_activity {
	char *cpus;
	double elapsed;
	double steal;
	int64_t smis;
	int64_t interrupts;
	int64_t softirqs;
	struct named_counts interrupt_sources;
	struct named_counts softirq_sources;
	struct named_counts idle_states;     /* how often each was entered, in the kernel's order */
	LIST_OF(struct task_activity) tasks; /* the busiest first */
};

/* The single hops of a point. Its percentiles are of hops, unless they say otherwise. */
struct tail {
	struct distribution hops; /* in JSON, its keys are the tail's own */
	char *reason;		  /* why the pass did not run to its end */
	double elapsed;
	double observed_percent; /* of that time, the part within counted hops */
	double clock_cost;
	double clock_resolution;
	bool interference;  /* P99.9 is over TAIL_INTERFERENCE_RATIO times the mean */
	double p99_by_time; /* as in a latency record */
	double p999_by_time;
	double max_p999; /* the limit of --max-p999, on the percentile by time */
	double spike_threshold;
	int64_t spike_count;
	struct latency_spikes spikes;
	struct spike_periods periods;
	struct cpu_activity *activity;
};

#define TAIL_INTERFERENCE_RATIO 10

/* The reason of a tail or a test that is saved while it runs. */
#define LATENCY_RUNNING "still running"

/* A task that set off an IPI or a work item. */
struct interference_sender {
	char *name;
	int64_t pid;
	int64_t count;
};

/* One source: all tasks, interrupts or the like of one name, less whatever interrupted them. */
struct interference {
	char *kind; /* in a trace "task", "interrupt" or "softirq" */
	char *name;
	int64_t count;
	double total_ns;
	double longest_ns;
	int64_t pid;	       /* of the task that took the most time; a thread's own id */
	LIST_OF(int64_t) pids; /* of all the tasks, in rising order */
	char *remedy;
	LIST_OF(struct interference_sender) senders;
};

/* The longest total first. Laid out as a LIST_OF(). */
struct interference_list {
	struct interference *items;
	size_t count;
};

enum latency_test {
	LATENCY_RING,
	LATENCY_TIMER,
	LATENCY_SPIN,
	LATENCY_TEST_COUNT,
};

struct latency_test_spec {
	const char *name;
	const char *section; /* of a policy, and of its rules */
	const char *sample;  /* what one is */
	const char *sched;   /* by default */
	double period_ns;    /* by default; 0 for a test that has none */
};

extern const struct latency_test_spec latency_tests[LATENCY_TEST_COUNT];
choice_names latency_test_name;

/* NULL for a section that is no test's. */
const struct latency_test_spec *latency_test_of_section(const char *section);

enum latency_limit {
	LIMIT_P99,
	LIMIT_P999,
	LIMIT_MAX,
	LIMIT_LOST,
	LIMIT_INTERRUPTIONS,
	LATENCY_LIMIT_COUNT,
};

/*
 * One test on one CPU. Its percentiles are of time: P99 is the delay that was not exceeded for 99%
 * of the time. For the timer, every period counts, a missed one with its own lateness.
 */
struct latency {
	int64_t host;
	int64_t cpu;
	char *test;
	char *sched;
	double period_ns;
	char *started; /* UTC, to the microsecond */
	char *reason;  /* why it has not run to its end */
	double elapsed_ns;
	double observed_percent;
	int64_t samples;
	int64_t missed;
	double lost_percent; /* of the time, in spikes */
	double throttled_ns; /* of a real-time spin test: the gaps that RT throttling explains */
	double min_ns;
	double mean_ns; /* of the samples */
	double p50_ns;
	double p99_ns;
	double p999_ns;
	double max_ns;
	double limits[LATENCY_LIMIT_COUNT]; /* that it was judged by */
	double clock_cost_ns;
	double clock_resolution_ns;
	bool memory_locked;
	struct distribution_buckets histogram; /* a timer's are 1 µs wide up to 1 ms */
	double spike_threshold_ns;
	int64_t spike_count;
	struct latency_spikes spikes;
	struct spike_periods periods;
	bool traced;		/* or else the sources are what /proc shows */
	char *trace_note;	/* what could not be seen, and why */
	int64_t lost_events;	/* of the tracer, and spikes that came too fast to be followed */
	double tracing_cost_ns; /* what it added to the median of a ring or a timer */
	double interruptions_per_s;	  /* of a spin test, by the kernel */
	double least_interruptions_per_s; /* where /proc counts: less what may not be the test's */
	struct interference_list sources;
	struct cpu_activity *activity;
};

enum limit_unit {
	LIMIT_IN_NS,
	LIMIT_IN_PERCENT,
	LIMIT_PER_SECOND,
};

/* Policies, options, the judge and the reports all go by this table. */
struct latency_limit_spec {
	const char *key;   /* in a policy, and the name of its rule */
	const char *title; /* of the figure */
	uint64_t one_in;   /* of the time may be over it; 0 for a limit that is no percentile */
	size_t offset;	   /* of the figure in a struct latency */
	enum limit_unit unit;
	bool is_only_for_spin;
};

extern const struct latency_limit_spec latency_limits[LATENCY_LIMIT_COUNT];

double latency_figure(const struct latency *latency, enum latency_limit limit);

/* A figure or a limit with its unit: "10.0 µs", "0.01%", "708 a second". */
struct quantity latency_limit_text(enum latency_limit limit, double value);

/* The moment `at_ns` into the test, in seconds since 1970; NaN if the record does not say. */
double latency_time_s(const struct latency *latency, double at_ns);

/* NULL if it has no spike. */
const struct latency_spike *latency_worst_spike(const struct latency *latency);

extern const struct schema cpu_activity_schema, tail_schema, interference_sender_schema,
	interference_schema, latency_schema;
