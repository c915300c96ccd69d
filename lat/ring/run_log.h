/* What one run timed: its intervals, and the probes between them. */
#pragma once

#include "common/list.h"
#include "lat/ring/probe.h"

/* The most times that one run may probe its CPUs: the bits of a probe_set. */
#define RUN_LOG_PROBES 32U

enum interval_kind {
	INTERVAL_HOP,
	INTERVAL_OVERHEAD,
	INTERVAL_OP,
	INTERVAL_KINDS,
};

/* A probe runs on each CPU of the ring in turn. Probes are numbered from 0. */
struct cpu_probe {
	struct probe probe;
	uint16_t cpu;
	uint16_t number;
};

struct interval {
	double ns; /* of one hop or operation */
	enum interval_kind kind;
	unsigned next_probe; /* so it lies between this probe and the one before */
};

/* Start from { 0 }. Each ring_run() adds to it. */
struct run_log {
	LIST_OF(struct interval) intervals;
	LIST_OF(struct cpu_probe) probes; /* by number */
	unsigned next_probe;
	bool realtime;	      /* the members had a real-time policy */
	uint64_t window_ns;   /* what the members' reports cover, less rests */
	uint64_t window_hops; /* of all rings together */
};

void run_log_append(struct run_log *log, const struct run_log *more);

/* A bit for each probe of a run. */
typedef uint32_t probe_set;

#define ALL_PROBES UINT32_MAX

static inline bool interval_is_between(const struct interval *interval, probe_set probes)
{
	return (UINT64_C(3) << interval->next_probe >> 1 & ~probes) == 0;
}

/* Of the intervals of that kind that lie between two of those probes; NaN if there is none. */
double run_log_median_ns(const struct run_log *log, enum interval_kind kind, probe_set probes);

void run_log_free(struct run_log *log);
