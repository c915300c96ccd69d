/* What full speed is on each CPU, from its probes and the kernel. See docs/reference/method.md. */
#pragma once

#include "common/histogram.h"
#include "envcheck/host/topology/topology.h"
#include "lat/ring/run_log.h"

/* By how much a clock, or a time that has no peak, may miss its level. */
#define CPU_SPEED_TOLERANCE 1.10

/* Set the first four fields and zero the rest. */
struct cpu_speed {
	const struct topology *topology;
	bool shows_siblings; /* no hypervisor runs work on these cores that the kernel cannot see */
	double least_width;  /* in NOPs a cycle: more than a core gives beside a busy sibling */
	double usual_hz;     /* a hint at the clock of a CPU that has no rated one; or 0 */
	size_t searches;
	LIST_OF(struct cpu_levels *) cpus; /* by number; NULL until one is probed */
};

struct x86_features {
	bool is_amd, avx2, avx512, sha;
};

double cpu_speed_least_width(struct x86_features features);

/*
 * From now on, a probe on `cpu` is also slow if its clock is far below the rated one, or if it
 * takes much longer than the baseline's. Either may be NaN.
 */
void cpu_speed_expect(struct cpu_speed *speed, int cpu, double rated_hz, double baseline_ns);

/*
 * `judge_clock` is false if the experiment itself lowers the clock: for example, the clock that a
 * mostly idle CPU gets is part of what a wake-up costs.
 */
void cpu_speed_add(struct cpu_speed *speed, const struct cpu_probe *probe, bool judge_clock);

/* After each search for interference: the CPUs that were, or may have been, busy. */
void cpu_speed_note_busy(struct cpu_speed *speed, const struct cpuset *busy);

/* The most that is within the tolerance of the fastest one in so many times. */
double cpu_speed_level_end(const struct histogram *times, uint64_t one_in);

/* Derives the levels anew from all probes so far. */
void cpu_speed_update(struct cpu_speed *speed);

/* Of a probe that has been added. All are slow on a CPU that has not yet shown its full speed. */
bool cpu_speed_is_slow(const struct cpu_speed *speed, const struct cpu_probe *probe,
		       bool judge_clock);

/* Whether the clock of some CPU is so low that it may yet rise. */
bool cpu_speed_may_rise(const struct cpu_speed *speed);

void cpu_speed_free(struct cpu_speed *speed);
