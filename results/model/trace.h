/* A hop taken apart by the kernel's tracer. */
#pragma once

#include "results/model/latency.h"

struct worst_hop {
	double at_ns; /* since the first traced hop began */
	double hop_ns;
	int64_t to_member;
	int64_t switches;
	struct interference_list sources; /* within this hop */
};

/* A switch is counted when it gives a CPU to a member. */
struct trace_switches {
	double per_hop;
	int64_t extra; /* those after the first of their hop */
	int64_t hops_with_extra;
	int64_t preempted_by_member; /* a member lost its CPU while it could still run */
	int64_t preempted_by_other;
};

/* The watch of --stop-at, of which the trace holds only the end. */
struct trace_stop {
	double limit_ns;
	bool stopped; /* by a hop over the limit, which is the last one traced */
	double elapsed_ns;
	double observed_percent; /* of that time, the part within hops */
	int64_t hops;
	double max_hop_ns;
};

struct trace {
	int64_t host;
	char *ring; /* the point that was traced, in words */
	char *cpus;
	int64_t events;
	int64_t lost_events;
	double elapsed_ns; /* the sum of the hops */
	struct distribution hop_ns;
	struct distribution untraced_hop_ns;
	double tracing_cost_ns;	  /* the difference of their medians */
	double untraced_drift_ns; /* of the median, from before the trace to after it */
	struct distribution wake_to_run_ns;
	struct distribution on_cpu_ns;
	struct distribution schedule_ns;
	char *schedule_method; /* "kprobe", "graph" or "function" */
	char *schedule_reason; /* why schedule_ns has no samples */
	struct trace_switches switches;
	struct interference_list sources;
	LIST_OF(struct worst_hop) worst_hops;
	struct trace_stop *stop;
};

extern const struct schema trace_stop_schema, trace_schema;
