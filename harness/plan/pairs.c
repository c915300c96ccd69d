#include "harness/plan/placement.h"

#include <stdlib.h>
#include <string.h>

enum level {
	NODE,
	PACKAGE,
	LLC,
	CLASS,
	UNFAVOURED, /* in use, or else not isolated, where representatives are chosen */
	CORE,
	CPU,
	LEVELS
};

struct place {
	int key[LEVELS];
};

static int by_place(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	for (size_t level = 0; level < LEVELS; level++)
		if (a->key[level] != b->key[level])
			return a->key[level] - b->key[level];
	return 0;
}

static bool together(const struct place *a, const struct place *b, enum level down_to)
{
	return memcmp(a->key, b->key, (down_to + 1) * sizeof(a->key[0])) == 0;
}

static bool starts(const struct place *places, size_t index, enum level level)
{
	return index == 0 || !together(&places[index - 1], &places[index], level);
}

static struct place *sort_places(const struct topology *topology, const struct cpuset *cpus,
				 bool best_first)
{
	struct place *places = alloc_zeroed(cpuset_count(cpus), sizeof(*places));
	size_t count = 0;

	cpuset_for_each(cpu, cpus) {
		const struct topology_cpu *at = &topology->cpus[cpu];
		const int unfavoured = 2 * (int)at->use + !cpuset_has(&topology->isolated, cpu);

		places[count++] = (struct place){ { at->node, at->package, at->llc, at->core_class,
						    best_first ? unfavoured : 0, at->core, cpu } };
	}
	qsort(places, count, sizeof(*places), by_place);
	return places;
}

static void add_pair(struct cpu_pairs *pairs, const struct place *a, const struct place *b)
{
	if (pairs->list.count <= LIMIT_POINTS)
		LIST_ADD(pairs->list, ((struct cpu_pair){ { a->key[CPU], b->key[CPU] } }));
}

static void choose_representatives(const struct place *places, size_t count,
				   struct cpu_pairs *pairs)
{
	size_t groups = 0;
	size_t head = 0; /* of the group that we are in */

	for (size_t i = 0; i < count; i++)
		groups += starts(places, i, CLASS);
	for (size_t i = 1; i < count; i++) {
		if (!starts(places, i, CLASS)) {
			const bool second_core = starts(places, i, CORE) &&
						 together(&places[head], &places[i - 1], CORE);

			if (i == head + 1 || second_core)
				add_pair(pairs, &places[head], &places[i]);
			continue;
		}
		head = i;
		/* Of many groups, each is paired only with the first of every node. */
		for (size_t other = 0; other < i; other++)
			if (starts(places, other, groups <= PAIRS_ALL_UP_TO ? CLASS : NODE))
				add_pair(pairs, &places[other], &places[i]);
	}
}

int pairs_choose(const struct topology *topology, const struct cpuset *cpus, bool all,
		 struct cpu_pairs *pairs, struct error *err)
{
	const size_t count = cpuset_count(cpus);
	const bool takes_all = all || count <= PAIRS_ALL_UP_TO;
	SCOPED_FREE struct place *places = sort_places(topology, cpus, !takes_all);

	*pairs = (struct cpu_pairs){ 0 };
	if (takes_all)
		for (size_t j = 1; j < count; j++)
			for (size_t i = 0; i < j; i++)
				add_pair(pairs, &places[i], &places[j]);
	else
		choose_representatives(places, count, pairs);
	if (pairs->list.count > LIMIT_POINTS)
		return error_set(err, -E2BIG,
				 "the pairs of %zu CPUs are over the limit of %u points", count,
				 LIMIT_POINTS);
	return 0;
}
