/* The counters' pass: each member counts its own events, through perf_event_open(). */
#pragma once

#include "common/cli/choice.h"
#include "lat/ring/ring.h"

#define COUNTING_EVENTS 9U

choice_names perf_counters_event_name;

struct perf_event_attr;

/*
 * perf_event_open() for an event in no group, with as many descriptors allowed as can be. Returns
 * one; -EACCES if it is not permitted; -EOPNOTSUPP if the host lacks the event; or another -errno.
 */
int perf_open(struct perf_event_attr *attr, int task_or_cgroup, int cpu, unsigned long flags);

/*
 * A hybrid CPU has a PMU for each class of core, listed in `devices`. Gives the type of the one
 * that counts on all of `cpus`, or -EOPNOTSUPP; and 0 if the host has no more than one.
 */
int perf_core_pmu(const char *devices, const struct cpuset *cpus);

/* As the kernel gives them, summed over the members. */
struct event_count {
	uint64_t count;
	uint64_t enabled_ns;
	uint64_t running_ns;
};

struct counting {
	int refusals[COUNTING_EVENTS]; /* 0; -EOPNOTSUPP if the host lacks it; -EACCES */
	struct event_count events[COUNTING_EVENTS];
	uint64_t hops;
	double hop_ns;
};

/* Passes the token for about `least_ns`, with a counter window. Returns as ring_run() does. */
int perf_counters_run(const struct ring_spec *spec, double least_ns, struct counting *counting,
		      struct member_report *reports, struct error *err);
