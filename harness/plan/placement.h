/* Which CPUs a ring gets: a pure function of the topology and the CPUs to choose from. */
#pragma once

#include "envcheck/host/topology/topology.h"
#include "lat/ring/ring.h"
#include "results/model/schema.h"

enum placement {
	PLACEMENT_SAME_CPU,
	PLACEMENT_SMT,
	PLACEMENT_SAME_LLC,
	PLACEMENT_CROSS_LLC,
	PLACEMENT_CROSS_NODE,
	PLACEMENT_UNPINNED,
	PLACEMENT_SPREAD,
	PLACEMENT_COUNT, /* as a relation: the host does not show it */
};

choice_names placement_name;

/* Members take these CPUs in turn. */
struct cpu_assignment {
	LIST_OF(int) cpus;     /* none if unpinned */
	int64_t numa_distance; /* cross-node only */
};

/* One assignment; for cross-node one for each distance, nearest first; or none, and the reason. */
struct cpu_assignments {
	LIST_OF(struct cpu_assignment) list;
	const char *reason; /* static */
};

/* With `given`, the candidates are the user's own choice, and `spread` takes them all. */
struct cpu_assignments placement_choose(const struct topology *topology,
					const struct cpuset *candidates, bool given,
					enum placement placement);
void placement_free(struct cpu_assignments *assignments);

/* How two CPUs are related, and for cross-node their distance (else UNKNOWN_COUNT). */
enum placement placement_relation(const struct topology *topology, int a, int b);
int64_t placement_distance(const struct topology *topology, int a, int b);

/* -EOPNOTSUPP, with the reason, if the ring's transport cannot work with members pinned to `cpus`.
 */
int placement_check_transport(const struct ring_spec *spec, const struct cpuset *cpus,
			      struct error *err);

/* Which pairs of CPUs a matrix measures: a pure function of the topology. */

/* With more CPUs than this, or more groups of them, only representative pairs are taken. */
#define PAIRS_ALL_UP_TO 16U

struct cpu_pair {
	int cpus[2];
};

/* The caller frees the items. */
struct cpu_pairs {
	LIST_OF(struct cpu_pair) list;
};

/*
 * Pairs of `cpus`, in an order in which the CPUs first appear by node, cache and core. The
 * representative ones are a pair of each relation within each group (the CPUs of one class that
 * share a last cache), and a pair between groups. Fails past LIMIT_POINTS.
 */
int pairs_choose(const struct topology *topology, const struct cpuset *cpus, bool all,
		 struct cpu_pairs *pairs, struct error *err);
