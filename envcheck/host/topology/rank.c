/* Choosing among CPUs: pure functions of a topology. */
#include "envcheck/host/topology/topology.h"

/* Added to each count, so that a handful of interrupts at boot tells no CPU from another. */
#define FEW_INTERRUPTS 10000

struct candidate {
	int cpu;
	int use;
	int balanced;
	int core_class;
	int noise; /* doublings of the interrupt count over the quietest of its kind */
};

static int compare_kinds(const struct candidate *a, const struct candidate *b)
{
	return a->balanced != b->balanced ? a->balanced - b->balanced
					  : a->core_class - b->core_class;
}

/* The higher number wins a tie: CPU 0 keeps time, and takes what has no other place. */
static int compare_candidates(const void *first, const void *second)
{
	const struct candidate *a = first;
	const struct candidate *b = second;
	const int kind = compare_kinds(a, b);

	if (a->use != b->use)
		return a->use - b->use;
	return kind ? kind : a->noise != b->noise ? a->noise - b->noise : b->cpu - a->cpu;
}

static int64_t padded_interrupts(const struct topology *topology, int cpu)
{
	return MAX(topology->cpus[cpu].interrupts, 0) + FEW_INTERRUPTS;
}

static void rate_noise(const struct topology *topology, struct candidate *kind, size_t count)
{
	int64_t least = INT64_MAX;

	for (size_t i = 0; i < count; i++)
		least = MIN(least, padded_interrupts(topology, kind[i].cpu));
	for (size_t i = 0; i < count; i++)
		for (int64_t n = padded_interrupts(topology, kind[i].cpu) / 2; n >= least; n /= 2)
			kind[i].noise++;
}

int *topology_rank(const struct topology *topology, const struct cpuset *among, size_t *count)
{
	const struct cpuset cpus = cpuset_and(among, &topology->online);
	SCOPED_FREE struct candidate *candidates =
		alloc_zeroed(cpuset_count(&cpus) + 1, sizeof(*candidates));
	int *ranking = alloc_zeroed(cpuset_count(&cpus) + 1, sizeof(*ranking));

	*count = 0;
	cpuset_for_each(cpu, &cpus)
		candidates[(*count)++] = (struct candidate){
			.cpu = cpu,
			.balanced = !cpuset_has(&topology->isolated, cpu),
			.core_class = topology->cpus[cpu].core_class,
		};
	qsort(candidates, *count, sizeof(*candidates), compare_candidates);
	for (size_t first = 0, end = 0; first < *count; first = end) {
		while (end < *count && !compare_kinds(&candidates[first], &candidates[end]))
			end++;
		rate_noise(topology, candidates + first, end - first);
	}
	for (size_t i = 0; i < *count; i++)
		candidates[i].use = (int)topology->cpus[candidates[i].cpu].use;
	qsort(candidates, *count, sizeof(*candidates), compare_candidates);
	for (size_t i = 0; i < *count; i++)
		ranking[i] = candidates[i].cpu;
	return ranking;
}

int topology_best_cpu(const struct topology *topology, const struct cpuset *among)
{
	size_t count;
	SCOPED_FREE int *ranking = topology_rank(topology, among, &count);

	return count ? ranking[0] : CPU_NONE;
}

static int refuse_offline(const struct topology *topology, const struct cpuset *offline,
			  struct error *err)
{
	SCOPED_FREE char *missing = cpuset_format_list(offline);
	SCOPED_FREE char *online = cpuset_format_list(&topology->online);

	return error_set(err, -EINVAL, "--cpus: %s %.200s %s not online (online: %.200s)",
			 cpuset_count(offline) == 1 ? "CPU" : "CPUs", missing,
			 cpuset_count(offline) == 1 ? "is" : "are", online);
}

struct cpuset topology_siblings(const struct topology *topology, const struct cpuset *cpus)
{
	struct cpuset cores = { 0 }, cores_with_two = { 0 }, siblings = { 0 };

	cpuset_for_each(cpu, &topology->online) {
		const int core = topology->cpus[cpu].core;

		if (cpuset_has(cpus, cpu) && core != TOPOLOGY_UNKNOWN)
			cpuset_add(cpuset_has(&cores, core) ? &cores_with_two : &cores, core);
	}
	cpuset_for_each(cpu, &topology->online)
		if (cpuset_has(cpuset_has(cpus, cpu) ? &cores_with_two : &cores,
			       topology->cpus[cpu].core))
			cpuset_add(&siblings, cpu);
	return siblings;
}

/* CPU 0 keeps time and takes what has no other place, so it and its core come last. */
static int best_to_reserve(const struct topology *topology)
{
	struct cpuset others = topology->permitted;
	struct cpuset other_cores = { 0 };

	cpuset_remove(&others, 0);
	cpuset_for_each(cpu, &others)
		if (topology->cpus[cpu].core != 0)
			cpuset_add(&other_cores, cpu);
	if (cpuset_is_empty(&others))
		return 0;
	return topology_best_cpu(topology, cpuset_is_empty(&other_cores) ? &others : &other_cores);
}

int topology_choose_targets(const struct topology *topology, const char *list,
			    struct cpuset *targets, struct error *err)
{
	if (cpuset_is_empty(&topology->online))
		return error_set(err, -ENOENT, "no CPU is shown under " SYS_CPU " or /proc");
	if (!list) {
		*targets = cpuset_is_empty(&topology->reserved)
				   ? cpuset_of(best_to_reserve(topology))
				   : topology->reserved;
		return 0;
	}
	if (text_equal(list, "all")) {
		*targets = topology->online;
		return 0;
	}

	/* The second try needs no last CPU, and lets the message name the ones that are absent. */
	int rc = cpuset_parse_list(list, cpuset_last(&topology->online), targets, err);

	if (rc < 0)
		rc = cpuset_parse_list(list, CPU_NONE, targets, err);
	if (rc < 0)
		return error_wrap(err, rc, "--cpus");
	if (cpuset_is_empty(targets))
		return error_set(err, -EINVAL, "--cpus: '%.80s' names no CPU", list);

	const struct cpuset offline = cpuset_minus(targets, &topology->online);

	return cpuset_is_empty(&offline) ? 0 : refuse_offline(topology, &offline, err);
}
