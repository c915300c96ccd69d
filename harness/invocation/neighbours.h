/* Who else uses this host's CPUs and cores. */
#pragma once

#include "envcheck/host/topology/topology.h"
#include "harness/converge/interference.h"

/* Looks at the running host through `root`. */
struct interference_finder neighbours_finder(struct sysroot *root);

/* The CPUs that have no SMT sibling, and none that a hypervisor could hide. */
struct cpuset neighbours_own_cores(const struct topology *topology);
