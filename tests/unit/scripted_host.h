/*
 * A host that a test scripts, with a clock that only runs move. Its runs have the intervals and
 * probes of real ones, and go through the real rounds and the real estimator.
 */
#pragma once

#include "harness/converge/rounds.h"

#define HOST_MOST_POINTS 5
#define HOST_CORES 64 /* with two CPUs each: N and N + HOST_CORES */
#define HOST_HZ 3e9
#define HOST_WIDTH 5.9
#define HOST_SWITCH_CYCLES 6000.0
#define HOST_SWITCH_NS 2000.0

/* The host during one interval or one probe. A script changes that of a quiet host. */
struct moment {
	size_t point, run;
	int cpu;
	unsigned probe; /* its number; for an interval, that of the next one */
	bool is_interval;
	double clock_hz, width, call_cycles;
	double slowdown;      /* of the hop, the overhead and the probe's calls */
	double switch_factor; /* of the switch alone; read once a run, like the rest */
	double cpu_share;
	double yields_per_hop;
	bool has_interference, realtime, migrated, uses_vectors;
	bool across_cpus, unpinned, lmbench_method;
	int first_cpu;
	enum {
		SIBLING_IDLE,
		SIBLING_BUSY,
		SIBLING_NEVER_IDLE
	} sibling; /* as the kernel shows it */
	enum intended_load load;
	double step_ns;
	int rc;
};

typedef void script(struct moment *moment);

#define SCRIPT(name) static void name(UNUSED struct moment *moment)

extern struct scripted_host {
	script *script;
	double now_ns, interrupt_at_ns;
	uint64_t seed;
	int busy_cpu;
	bool without_proc;
	bool compares; /* the other points with the first */
	struct rule rule;
	struct topology topology;
	struct cpu_speed speed; /* at first, that of a guest */
	struct point points[HOST_MOST_POINTS];
	struct measurement measurements[HOST_MOST_POINTS];
	size_t led[HOST_MOST_POINTS]; /* rounds in which each went first */
	size_t point_count, runs;
	double limit_ns;

	/* Replaces the script. */
	int (*take_run)(const struct measurement *, struct sample *, struct run *, struct error *);
} host;

/* Even over -1 to 1, which has a standard deviation of 0.577. */
double host_noise(void);

/* A busy thread on the same core: a third slower, with probes that scatter. */
void host_contend(struct moment *moment);

/* For cmocka's set-up and tear-down. */
int host_reset(void **state);

#define ON_A_NEW_HOST(test) cmocka_unit_test_setup(test, host_reset)

/* Measures so many points. Returns as rounds_run() does. */
int host_play(script *play, size_t points);
