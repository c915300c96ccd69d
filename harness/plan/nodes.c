#include "harness/plan/nodes.h"

static struct cpuset nodes_with_memory(const struct topology *topology)
{
	struct cpuset nodes = { 0 };

	for (size_t i = 0; i < topology->nodes.count; i++)
		if (topology->nodes.items[i].memory_bytes != 0)
			cpuset_add(&nodes, topology->nodes.items[i].id);
	return nodes;
}

/* The one of `among` that is nearest to `from`, which is nearest to itself; or CPU_NONE. */
static int nearest(const struct topology *topology, int from, const struct cpuset *among)
{
	int best = CPU_NONE;

	if (cpuset_has(among, from))
		return from;
	cpuset_for_each(node, among)
		if (best == CPU_NONE || topology_distance(topology, from, node) <
						topology_distance(topology, from, best))
			best = node;
	return best;
}

/* The nodes with memory, less the one that is local to `home`. */
static struct cpuset remote_nodes(const struct topology *topology, int home)
{
	struct cpuset others = nodes_with_memory(topology);

	cpuset_remove(&others, nearest(topology, home, &others));
	return others;
}

/* Another socket's memory if there is any: a node without CPUs is often a slower kind. */
static int choose_remote(const struct topology *topology, const struct cpuset *allowed, int home,
			 int distance, struct cpuset *nodes, struct error *err)
{
	const struct cpuset remote = remote_nodes(topology, home);
	struct cpuset others = { 0 }, with_cpus = { 0 };

	if (home == TOPOLOGY_UNKNOWN)
		return error_set(err, -EOPNOTSUPP,
				 "remote memory needs members that are pinned to CPUs with a known "
				 "NUMA node");
	cpuset_for_each(node, &remote)
		if (!distance || topology_distance(topology, home, node) == distance)
			cpuset_add(&others, node);
	if (cpuset_is_empty(&others))
		return error_set(err, -EOPNOTSUPP,
				 "no remote memory is at distance %d from NUMA node %d", distance,
				 home);
	if (cpuset_intersects(&others, allowed))
		others = cpuset_and(&others, allowed);
	cpuset_for_each(node, &others)
		if (!cpuset_is_empty(&topology_find_node(topology, node)->cpus))
			cpuset_add(&with_cpus, node);
	*nodes = cpuset_of(
		nearest(topology, home, cpuset_is_empty(&with_cpus) ? &others : &with_cpus));
	return 0;
}

static int choose(const struct topology *topology, const struct cpuset *allowed,
		  const struct mem_setting *mem, int cpu, struct cpuset *nodes, struct error *err)
{
	const int home = cpu == CPU_NONE ? TOPOLOGY_UNKNOWN : topology->cpus[cpu].node;
	const struct cpuset usable = nodes_with_memory(topology);

	*nodes = (struct cpuset){ 0 };
	if (mem->kind == MEM_LOCAL) {
		if (home != TOPOLOGY_UNKNOWN)
			cpuset_add(nodes, nearest(topology, home, &usable));
		return 0;
	}
	if (mem->kind == MEM_NODE) {
		cpuset_add(nodes, mem->node);
		if (cpuset_has(&usable, mem->node))
			return 0;
		return error_set(err, -EOPNOTSUPP,
				 topology_find_node(topology, mem->node)
					 ? "NUMA node %d has no memory"
					 : "this host shows no NUMA node %d",
				 mem->node);
	}
	if (cpuset_count(&usable) < 2)
		return error_set(err, -EOPNOTSUPP,
				 "this host shows only one NUMA node with memory");
	if (mem->kind == MEM_REMOTE)
		return choose_remote(topology, allowed, home, mem->distance, nodes, err);
	*nodes = cpuset_and(&usable, allowed);
	if (cpuset_count(nodes) < 2)
		*nodes = usable; /* so that a node that is barred gets named */
	return 0;
}

int nodes_choose(const struct topology *topology, const struct cpuset *allowed,
		 const struct mem_setting *mem, int cpu, struct cpuset *nodes, struct error *err)
{
	const int rc = choose(topology, allowed, mem, cpu, nodes, err);
	const struct cpuset barred = cpuset_minus(nodes, allowed);

	if (rc == 0 && !cpuset_is_empty(&barred))
		return error_set(err, -EOPNOTSUPP, "NUMA node %d is outside this process's cpuset",
				 cpuset_first(&barred));
	return rc;
}

int64_t nodes_distance(const struct topology *topology, int cpu, const struct cpuset *nodes)
{
	int64_t longest = UNKNOWN_COUNT;

	if (cpu != CPU_NONE)
		cpuset_for_each(node, nodes)
			longest = MAX(longest,
				      topology_distance(topology, topology->cpus[cpu].node, node));
	return longest;
}

struct cpuset nodes_remote_distances(const struct topology *topology, const struct cpuset *cpus)
{
	struct cpuset distances = { 0 };

	for (size_t i = 0; i < topology->nodes.count; i++) {
		if (!cpuset_intersects(&topology->nodes.items[i].cpus, cpus))
			continue;

		const int home = topology->nodes.items[i].id;
		const struct cpuset remote = remote_nodes(topology, home);

		cpuset_for_each(node, &remote)
			cpuset_add(&distances, topology_distance(topology, home, node));
	}
	cpuset_remove(&distances, 0);
	return distances;
}

struct cpuset nodes_cpus_at(const struct topology *topology, const struct cpuset *distances)
{
	struct cpuset cpus = { 0 };

	for (size_t i = 0; i < topology->nodes.count; i++) {
		const struct cpuset has =
			nodes_remote_distances(topology, &topology->nodes.items[i].cpus);

		if (cpuset_is_subset(distances, &has))
			cpus = cpuset_or(&cpus, &topology->nodes.items[i].cpus);
	}
	return cpus;
}

struct cpuset nodes_fork_cpus(const struct topology *topology, const struct cpuset *nodes,
			      const struct cpuset *own, int cpu)
{
	const struct topology_node *node = topology_find_node(topology, cpuset_first(nodes));
	const struct cpuset choices[] = { *own,
					  cpuset_minus(&topology->permitted, &topology->reserved),
					  cpuset_of(cpu) };

	for (size_t i = 0; node && cpuset_count(nodes) == 1 && i < COUNT_OF(choices); i++)
		if (cpuset_intersects(&node->cpus, &choices[i]))
			return cpuset_and(&node->cpus, &choices[i]);
	return *own;
}
