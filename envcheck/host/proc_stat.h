/* /proc/stat: how each CPU has spent its time. */
#pragma once

#include "envcheck/host/sysroot/sysroot.h"

/* In the clock ticks of /proc/stat. Steal is not busy time. */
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

/* The caller frees `times->cpus`. On failure `times` is empty. */
int proc_stat_parse(const char *text, struct cpu_times *times, struct error *err);

/* `moment` is as for sysroot_sample(), or NULL for a reading that no capture keeps. */
int proc_stat_read(struct sysroot *root, const char *moment, struct cpu_times *times,
		   struct error *err);
