/* How measuring commands notice each other on a CPU, whoever runs them, with no file to clean up.
 */
#pragma once

#include <sys/types.h>

#include "common/host/cpuset.h"

struct cpu_claim {
	int cpu;
	pid_t pid; /* 0 if it is in another namespace */
};

/*
 * Marks `cpus` as ours until this process ends, and tells whether another process has marked one
 * of them. Call it now and then, to see those that come later.
 */
bool cpu_claim_check(const struct cpuset *cpus, struct cpu_claim *other);
