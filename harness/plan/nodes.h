/* Which NUMA nodes a member's memory belongs on: pure functions of the topology. */
#pragma once

#include "envcheck/host/topology/topology.h"
#include "harness/plan/settings.h"

/*
 * For a member on `cpu`, or CPU_NONE if it is unpinned. The set is empty where "local" has no node
 * to name. Returns 0, or -EOPNOTSUPP with the reason why this host cannot do it.
 */
int nodes_choose(const struct topology *topology, const struct cpuset *allowed,
		 const struct mem_setting *mem, int cpu, struct cpuset *nodes, struct error *err);

/* From `cpu` to the furthest of `nodes`, or UNKNOWN_COUNT. */
int64_t nodes_distance(const struct topology *topology, int cpu, const struct cpuset *nodes);

/* As a set of numbers: each distance at which one of `cpus` has remote memory. */
struct cpuset nodes_remote_distances(const struct topology *topology, const struct cpuset *cpus);

/* The CPUs that have remote memory at all of these distances. */
struct cpuset nodes_cpus_at(const struct topology *topology, const struct cpuset *distances);

/*
 * Where a parent with the mask `own` should run to fork a member that is bound for `cpu`, with its
 * memory on `nodes`: on that node if it can be, but on no isolated CPU other than the member's.
 */
struct cpuset nodes_fork_cpus(const struct topology *topology, const struct cpuset *nodes,
			      const struct cpuset *own, int cpu);
