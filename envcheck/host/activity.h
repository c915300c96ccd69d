/* What happened on a host between two moments: for the checks, and around a latency test. */
#pragma once

#include "envcheck/host/interrupts.h"

/* How a CPU has spent its time, in the clock ticks of /proc/stat. Steal is not busy time. */
struct cpu_time {
	uint64_t busy;
	uint64_t steal;
	uint64_t total;
};

struct cpu_times {
	struct cpu_time *items; /* indexed by CPU; all 0 for one that is not listed */
	size_t count;
	uint64_t switches; /* of the whole host; 0 if it does not count them */
};

/* The caller frees `times->items`. On failure `times` is empty. */
int proc_stat_parse(const char *text, struct cpu_times *times, struct error *err);

/* `moment` is as for sysroot_sample(), or NULL for a reading that no capture keeps. */
int proc_stat_read(struct sysroot *root, const char *moment, struct cpu_times *times,
		   struct error *err);

#define HOST_ACTIVITY_NS (200 * NS_PER_MS)

struct idle_usage {
	int cpu;
	int state;
	int64_t entries;
};

/* Each part holds rises. Its code is -ENOENT in a tree that is no capture. */
struct host_activity {
	uint64_t began_ns;
	double seconds; /* between the two samples of the interrupts */
	struct interrupts interrupts;
	int interrupts_rc;
	struct error interrupts_err;

	struct cpu_times times;
	int times_rc;
	struct error times_err;

	int64_t smis; /* -1 if the host does not count them for us */
	int64_t smis_since_boot;

	struct cpuset watched;
	LIST_OF(int64_t) throttles_before; /* of each watched CPU */
	struct cpuset throttled;	   /* those that heat or a power limit slowed */

	LIST_OF(struct idle_usage)
	entered; /* the idle states that were used, in order of CPU and state */
};

/* Idle states and throttling are watched on `watched` alone. The activity can be read once it has
 * ended. */
void host_activity_begin(struct sysroot *root, const struct cpuset *watched,
			 struct host_activity *activity);
void host_activity_end(struct sysroot *root, struct host_activity *activity);

/* Both, around one short sleep if the host is the running one. */
void host_activity_sample(struct sysroot *root, const struct cpuset *watched,
			  struct host_activity *activity);
void host_activity_free(struct host_activity *activity);

/* How often a CPU has been throttled since boot; -1 if unknown. `moment` is sysroot_sample()'s. */
int64_t host_activity_throttles(struct sysroot *root, const char *moment, int cpu);

struct cpu_time host_activity_time_of(const struct host_activity *activity, int cpu);
struct cpu_time host_activity_time_on(const struct host_activity *activity,
				      const struct cpuset *cpus);
bool host_activity_entered(const struct host_activity *activity, int cpu, int state);
