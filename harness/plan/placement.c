#include "harness/plan/placement.h"

#include <stdlib.h>
#include <string.h>

static const struct {
	const char *name;
	const char *lacking;  /* why it is skipped, if this host cannot do it */
	const char *narrowed; /* ... if only the candidates cannot; NULL unless it is a pair */
} placements[PLACEMENT_COUNT] = {
	{ "same-cpu", "no CPU can be used" },
	{ "smt", "this host shows no SMT siblings", "no two of the usable CPUs are SMT siblings" },
	{ "same-llc", "this host shows no two cores that share their last-level cache",
	  "no two of the usable cores share their last-level cache" },
	{ "cross-llc", "this host shows no node with two last-level caches",
	  "no two of the usable CPUs are on one node with different last-level caches" },
	{ "cross-node", "this host shows only one NUMA node with CPUs",
	  "the usable CPUs are all on one NUMA node" },
	{ "unpinned" },
	{ "spread", "there is only one CPU to choose from" },
};

struct pair {
	int first, second;
	int64_t distance;
	uint64_t cost;
};

const char *placement_name(size_t index)
{
	return index < PLACEMENT_COUNT ? placements[index].name : NULL;
}

static bool same(int a, int b)
{
	return a != TOPOLOGY_UNKNOWN && a == b;
}

static bool differ(int a, int b)
{
	return a != TOPOLOGY_UNKNOWN && b != TOPOLOGY_UNKNOWN && a != b;
}

enum placement placement_relation(const struct topology *topology, int a, int b)
{
	const struct topology_cpu *x = &topology->cpus[a];
	const struct topology_cpu *y = &topology->cpus[b];

	if (a == b)
		return PLACEMENT_SAME_CPU;
	if (same(x->core, y->core))
		return PLACEMENT_SMT;
	if (differ(x->node, y->node))
		return PLACEMENT_CROSS_NODE;
	if (same(x->llc, y->llc) && differ(x->core, y->core))
		return PLACEMENT_SAME_LLC;
	if (differ(x->llc, y->llc) && (same(x->node, y->node) || !topology->nodes.count))
		return PLACEMENT_CROSS_LLC;
	return PLACEMENT_COUNT;
}

/* The token goes both ways, so of two unequal distances the longer one counts. */
int64_t placement_distance(const struct topology *topology, int a, int b)
{
	if (placement_relation(topology, a, b) != PLACEMENT_CROSS_NODE)
		return UNKNOWN_COUNT;

	const int there =
		topology_distance(topology, topology->cpus[a].node, topology->cpus[b].node);
	const int back =
		topology_distance(topology, topology->cpus[b].node, topology->cpus[a].node);

	return MAX(there, back);
}

/* Idle CPUs count most, then isolated ones, then two of one class, then their places in the
 * ranking. */
static uint64_t pair_cost(const struct topology *topology, const int *ranked, size_t i, size_t j)
{
	const uint64_t use =
		(uint64_t)topology->cpus[ranked[i]].use + topology->cpus[ranked[j]].use;
	const uint64_t shared = (uint64_t)!cpuset_has(&topology->isolated, ranked[i]) +
				!cpuset_has(&topology->isolated, ranked[j]);
	const uint64_t mixed =
		differ(topology->cpus[ranked[i]].core_class, topology->cpus[ranked[j]].core_class);

	return use << 56 | shared << 48 | mixed << 40 | (uint64_t)(i + j) << 16 | i;
}

static int by_distance(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	return (a->distance > b->distance) - (a->distance < b->distance);
}

static struct cpu_assignment *add_assignment(struct cpu_assignments *assignments,
					     int64_t numa_distance)
{
	LIST_ADD(assignments->list, ((struct cpu_assignment){ .numa_distance = numa_distance }));
	return &assignments->list.items[assignments->list.count - 1];
}

/* A CPU's place, by which CPUs that are alike for a relation are sorted together. */
struct place {
	int group[5];
	int core;
	size_t rank;
};

static int by_group(const void *left, const void *right)
{
	const struct place *a = left, *b = right;
	const int order = memcmp(a->group, b->group, sizeof(a->group));

	return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

static bool in_one_group(const struct place *a, const struct place *b)
{
	return memcmp(a->group, b->group, sizeof(a->group)) == 0;
}

/*
 * Keeps the best CPU of each of a group's first cores, and returns how many are left. Of three
 * cores, one is known and is not the partner's, so no later CPU can make a better pair.
 */
static size_t keep_best(struct place *places, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0, head = 0; i < count; i++) {
		if (kept && !in_one_group(&places[head], &places[i]))
			head = kept;

		bool is_needed = kept - head < 3;

		for (size_t j = head; j < kept; j++)
			is_needed &= places[j].core != places[i].core;
		if (is_needed)
			places[kept++] = places[i];
	}
	return kept;
}

/* For SMT a group is a core. Otherwise it is a node's CPUs of one cache, class, isolation and use.
 */
static struct place *group_places(const struct topology *topology, const int *ranked, size_t *count,
				  enum placement relation)
{
	struct place *places = alloc_zeroed(*count, sizeof(*places));

	for (size_t i = 0; i < *count; i++) {
		const struct topology_cpu *at = &topology->cpus[ranked[i]];
		const int isolated = cpuset_has(&topology->isolated, ranked[i]);

		if (relation == PLACEMENT_SMT)
			places[i] =
				(struct place){ { at->core,
						  at->core == TOPOLOGY_UNKNOWN ? ranked[i] : 0 },
						at->core,
						i };
		else
			places[i] = (struct place){ { at->node, at->llc, at->core_class, isolated,
						      (int)at->use },
						    at->core,
						    i };
	}
	qsort(places, *count, sizeof(*places), by_group);
	if (relation != PLACEMENT_SMT)
		*count = keep_best(places, *count);
	return places;
}

/* The best pair of that relation at each distance. */
static void assign_pairs(const struct topology *topology, const struct cpuset *candidates,
			 enum placement relation, struct cpu_assignments *assignments)
{
	size_t count;
	SCOPED_FREE int *ranked = topology_rank(topology, candidates, &count);
	SCOPED_FREE struct place *places = group_places(topology, ranked, &count, relation);
	LIST_OF(struct pair) best = { 0 };

	for (size_t a = 0; a < count; a++) {
		for (size_t b = a + 1; b < count; b++) {
			const size_t i = MIN(places[a].rank, places[b].rank);
			const size_t j = MAX(places[a].rank, places[b].rank);

			if (relation == PLACEMENT_SMT && !in_one_group(&places[a], &places[b]))
				break;
			if (placement_relation(topology, ranked[i], ranked[j]) != relation)
				continue;

			const struct pair pair = { ranked[i], ranked[j],
						   placement_distance(topology, ranked[i],
								      ranked[j]),
						   pair_cost(topology, ranked, i, j) };
			size_t at = 0;

			while (at < best.count && best.items[at].distance != pair.distance)
				at++;
			if (at == best.count)
				LIST_ADD(best, pair);
			else if (pair.cost < best.items[at].cost)
				best.items[at] = pair;
		}
	}
	if (best.count)
		qsort(best.items, best.count, sizeof(*best.items), by_distance);
	list_for_each(pair, best) {
		struct cpu_assignment *assignment = add_assignment(assignments, pair->distance);

		LIST_ADD(assignment->cpus, pair->first);
		LIST_ADD(assignment->cpus, pair->second);
	}
	free(best.items);
}

static void assign_by_number(const struct cpuset *cpus, struct cpu_assignments *assignments)
{
	struct cpu_assignment *assignment = add_assignment(assignments, UNKNOWN_COUNT);

	cpuset_for_each(cpu, cpus)
		LIST_ADD(assignment->cpus, cpu);
}

static void assign_by_rank(const struct topology *topology, const struct cpuset *cpus,
			   struct cpu_assignments *assignments)
{
	struct cpu_assignment *assignment = add_assignment(assignments, UNKNOWN_COUNT);

	assignment->cpus.items = topology_rank(topology, cpus, &assignment->cpus.count);
}

static bool host_has(const struct topology *topology, enum placement relation)
{
	SCOPED(placement_free) struct cpu_assignments pairs = { 0 };

	assign_pairs(topology, &topology->online, relation, &pairs);
	return pairs.list.count > 0;
}

struct cpu_assignments placement_choose(const struct topology *topology,
					const struct cpuset *candidates, bool given,
					enum placement placement)
{
	const struct cpuset isolated = cpuset_and(candidates, &topology->isolated);
	const struct cpuset best = cpuset_of(topology_best_cpu(topology, candidates));
	const bool spreads = placement == PLACEMENT_SPREAD && cpuset_count(candidates) > 1;
	struct cpu_assignments assignments = { 0 };

	if (placement == PLACEMENT_UNPINNED)
		add_assignment(&assignments, UNKNOWN_COUNT);
	else if (placement == PLACEMENT_SAME_CPU && !cpuset_is_empty(&best))
		assign_by_number(&best, &assignments);
	else if (spreads && given)
		assign_by_number(candidates, &assignments);
	else if (spreads)
		assign_by_rank(topology, cpuset_count(&isolated) > 1 ? &isolated : candidates,
			       &assignments);
	else if (placements[placement].narrowed)
		assign_pairs(topology, candidates, placement, &assignments);
	if (!assignments.list.count)
		assignments.reason = placements[placement].narrowed && host_has(topology, placement)
					     ? placements[placement].narrowed
					     : placements[placement].lacking;
	return assignments;
}

void placement_free(struct cpu_assignments *assignments)
{
	list_for_each(assignment, assignments->list)
		free(assignment->cpus.items);
	free(assignments->list.items);
	*assignments = (struct cpu_assignments){ 0 };
}

/* With a third task, a yield need not reach the member that has the token. */
int placement_check_transport(const struct ring_spec *spec, const struct cpuset *cpus,
			      struct error *err)
{
	const enum waiting waiting = spec->transport->waiting;

	if (waiting == WAITING_YIELDS && (ring_tasks(spec) != 2 || cpuset_count(cpus) != 1))
		return error_set(
			err, -EOPNOTSUPP,
			"yield needs two members on one CPU: --procs 2 --placement same-cpu");
	if (waiting == WAITING_SPINS && cpuset_count(cpus) < ring_tasks(spec))
		return error_set(
			err, -EOPNOTSUPP,
			"spin needs a CPU for each member, as with --procs 2 --placement spread");
	return 0;
}
