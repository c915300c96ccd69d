/* Reading which CPUs there are, and what they share. */
#include "envcheck/host/topology/topology.h"

#include "common/host/affinity.h"
#include "common/parse.h"
#include "common/quantile.h"
#include "envcheck/host/interrupts.h"

static struct cpuset read_ids(struct sysroot *root)
{
	SCOPED(list_free_numbers) struct number_list directories = { 0 };
	struct cpuset ids = { 0 };

	if (sysroot_read_cpus(root, &ids, NULL, SYS_NODE "/online") == 0 && !cpuset_is_empty(&ids))
		return ids;
	sysroot_list_numbered(root, "node", &directories, NULL, SYS_NODE);
	for (size_t i = 0; i < directories.count; i++)
		cpuset_add(&ids, (int)directories.items[i]);
	return ids;
}

static int64_t read_memory_bytes(struct sysroot *root, int id)
{
	struct cpuset with_memory;
	SCOPED_FREE char *meminfo = NULL;
	int64_t bytes = TOPOLOGY_UNKNOWN;

	if (sysroot_read(root, &meminfo, NULL, SYS_NODE "/node%d/meminfo", id) == 0)
		bytes = meminfo_field_bytes(meminfo, "MemTotal:");
	if (bytes < 0 && sysroot_read_cpus(root, &with_memory, NULL, SYS_NODE "/has_memory") == 0 &&
	    !cpuset_is_empty(&with_memory) && !cpuset_has(&with_memory, id))
		return 0;
	return bytes;
}

/* The file has an entry for each online node, by position. With any other count, none is used. */
static int *read_distances(struct sysroot *root, int id, size_t node_count)
{
	size_t count = 0;
	SCOPED_FREE char *text = NULL;

	if (sysroot_read_line(root, &text, NULL, SYS_NODE "/node%d/distance", id) < 0)
		return NULL;

	int *distances = alloc_zeroed(node_count, sizeof(*distances));
	const char *cursor = text;

	for (uint64_t distance; count < node_count && parse_digits(&cursor, &distance);) {
		distances[count++] = (int)MIN(distance, INT_MAX);
		cursor += strspn(cursor, " ");
	}
	if (count < node_count || *cursor) {
		free(distances);
		distances = NULL;
	}
	return distances;
}

static void read_nodes(struct sysroot *root, struct topology *topology)
{
	const struct cpuset ids = read_ids(root);
	const size_t node_count = cpuset_count(&ids);

	cpuset_for_each(id, &ids) {
		struct topology_node *node = LIST_PUSH(topology->nodes);

		if (sysroot_read_cpus(root, &node->cpus, NULL, SYS_NODE "/node%d/cpulist", id) < 0)
			sysroot_read_mask(root, &node->cpus, NULL, SYS_NODE "/node%d/cpumap", id);
		node->id = id;
		node->cpus = cpuset_and(&node->cpus, &topology->online);
		node->memory_bytes = read_memory_bytes(root, id);
		node->distances = read_distances(root, id, node_count);
		cpuset_for_each(cpu, &node->cpus)
			if (topology->cpus[cpu].node == TOPOLOGY_UNKNOWN)
				topology->cpus[cpu].node = id;
	}
}

const struct topology_node *topology_find_node(const struct topology *topology, int id)
{
	list_for_each(node, topology->nodes)
		if (node->id == id)
			return node;
	return NULL;
}

int topology_distance(const struct topology *topology, int from_node, int to_node)
{
	const struct topology_node *from = topology_find_node(topology, from_node);
	const struct topology_node *to = topology_find_node(topology, to_node);

	return from && to && from->distances ? from->distances[to - topology->nodes.items]
					     : TOPOLOGY_UNKNOWN;
}

/* Intel's hybrid parts have a PMU for each kind of core, listed here from the fastest. */
static bool classify_by_pmu(struct sysroot *root, const struct topology *topology, int *classes)
{
	static const char *const pmus[] = { "cpu_core", "cpu_atom", "cpu_lowpower" };
	struct cpuset left = topology->online;
	int next_class = 0;

	for (size_t i = 0; i < COUNT_OF(pmus); i++) {
		struct cpuset cpus = { 0 };

		sysroot_read_cpus(root, &cpus, NULL, "/sys/devices/%s/cpus", pmus[i]);
		cpus = cpuset_and(&cpus, &left);
		cpuset_for_each(cpu, &cpus)
			classes[cpu] = next_class;
		next_class += !cpuset_is_empty(&cpus);
		left = cpuset_minus(&left, &cpus);
	}
	return cpuset_is_empty(&left);
}

/*
 * A new class starts where the figure in `file` falls to under `ratio` of the next higher one.
 * Returns the number of classes; 0 unless every online CPU has the figure.
 */
static int classify_by_figure(struct sysroot *root, const struct topology *topology,
			      const char *file, double ratio, int *classes)
{
	SCOPED_FREE double *figures = alloc_zeroed(topology->cpu_count, sizeof(*figures));
	SCOPED_FREE double *sorted = alloc_zeroed(topology->cpu_count, sizeof(*sorted));
	size_t count = 0;

	cpuset_for_each(cpu, &topology->online) {
		int64_t figure;

		if (sysroot_read_number(root, &figure, NULL, SYS_CPU "/cpu%d/%s", cpu, file) < 0 ||
		    figure <= 0) {
			count = 0;
			break;
		}
		figures[cpu] = sorted[count++] = (double)figure;
		classes[cpu] = 0;
	}
	quantile_sort(sorted, count);

	int class_count = count > 0;

	for (size_t i = 1; i < count; i++) {
		if (sorted[i - 1] >= ratio * sorted[i])
			continue;
		class_count++;
		cpuset_for_each(cpu, &topology->online)
			classes[cpu] += figures[cpu] < sorted[i];
	}
	return class_count;
}

/*
 * Like cores differ by a few percent in capacity, and favoured ones by more in frequency. x86
 * with SMT reports one capacity for unlike cores, so an even capacity is the weakest evidence.
 */
static const char *classify(struct sysroot *root, const struct topology *topology, int *classes)
{
	if (classify_by_pmu(root, topology, classes))
		return "the hybrid PMUs";

	const int by_capacity = classify_by_figure(root, topology, "cpu_capacity", 0.93, classes);

	if (by_capacity > 1)
		return "cpu_capacity";
	if (classify_by_figure(root, topology, "cpufreq/cpuinfo_max_freq", 0.87, classes))
		return "maximum frequency";
	cpuset_for_each(cpu, &topology->online)
		classes[cpu] = 0;
	return by_capacity ? "cpu_capacity" : NULL;
}

static void read_classes(struct sysroot *root, struct topology *topology)
{
	if (!topology->cpu_count)
		return;

	SCOPED_FREE int *classes = alloc_zeroed(topology->cpu_count, sizeof(*classes));

	topology->class_source = classify(root, topology, classes);
	if (topology->class_source)
		cpuset_for_each(cpu, &topology->online)
			topology->cpus[cpu].core_class = classes[cpu];
}

#define CACHE_INDEX SYS_CPU "/cpu%d/cache/index%d"

static int observe_permitted(UNUSED const void *context, struct text *out)
{
	struct cpuset permitted;
	int rc = affinity_permitted(&permitted, NULL);

	if (rc < 0)
		rc = affinity_get(&permitted, NULL);
	if (rc < 0)
		return rc;

	SCOPED_FREE char *list = cpuset_format_list(&permitted);

	text_add(out, "%s\n", list);
	return 0;
}

/* Empty if unknown. */
static struct cpuset read_permitted(struct sysroot *root)
{
	SCOPED_FREE char *list = NULL;

	sysroot_observe(root, "permitted-cpus", observe_permitted, NULL, &list, NULL);
	return cpuset_of_list(list);
}

/* A CPU that cannot be taken offline has no "online" file. */
static void online_by_directories(struct sysroot *root, struct cpuset *online)
{
	SCOPED(list_free_numbers) struct number_list cpus;
	struct cpuset offline = { 0 };

	sysroot_list_numbered(root, "cpu", &cpus, NULL, SYS_CPU);
	sysroot_read_cpus(root, &offline, NULL, SYS_CPU "/offline");
	list_for_each(number, cpus) {
		const int cpu = (int)*number;
		int64_t is_online = !cpuset_has(&offline, cpu);

		sysroot_read_number(root, &is_online, NULL, SYS_CPU "/cpu%d/online", cpu);
		if (is_online)
			cpuset_add(online, cpu);
	}
}

static void online_by_cpuinfo(struct sysroot *root, struct cpuset *online)
{
	SCOPED_FREE char *text = NULL;

	sysroot_read(root, &text, NULL, "/proc/cpuinfo");
	for (char *lines = text, *line; (line = strsep(&lines, "\n"));) {
		const char *digits = text_after(line, "processor");
		uint64_t cpu;

		if (digits)
			digits += strspn(digits, " \t:");
		if (digits && parse_digits(&digits, &cpu) && cpu < LIMIT_CPUS)
			cpuset_add(online, (int)cpu);
	}
}

static struct cpuset read_online(struct sysroot *root, const struct interrupts *interrupts)
{
	struct cpuset online = { 0 };

	sysroot_read_cpus(root, &online, NULL, SYS_CPU "/online");
	if (cpuset_is_empty(&online))
		for (size_t i = 0; i < interrupts->cpus.count; i++)
			cpuset_add(&online, interrupts->cpus.items[i]);
	if (cpuset_is_empty(&online))
		online_by_directories(root, &online);
	if (cpuset_is_empty(&online))
		online_by_cpuinfo(root, &online);
	return online;
}

/* The lowest online CPU of a list that has `cpu`, in `directory`'s `list` file or `mask` file. */
static int read_group(struct sysroot *root, const struct topology *topology, int cpu,
		      const char *directory, const char *list, const char *mask,
		      struct cpuset *group)
{
	if (sysroot_read_cpus(root, group, NULL, "%s/%s", directory, list) < 0 &&
	    sysroot_read_mask(root, group, NULL, "%s/%s", directory, mask) < 0)
		return TOPOLOGY_UNKNOWN;
	*group = cpuset_and(group, &topology->online);
	return cpuset_has(group, cpu) ? cpuset_first(group) : TOPOLOGY_UNKNOWN;
}

static void read_core(struct sysroot *root, struct topology *topology, int cpu)
{
	SCOPED_FREE char *directory = alloc_printf(SYS_CPU "/cpu%d/topology", cpu);
	struct cpuset group;
	int64_t package;
	int core = read_group(root, topology, cpu, directory, "thread_siblings_list",
			      "thread_siblings", &group);

	if (core == TOPOLOGY_UNKNOWN)
		core = read_group(root, topology, cpu, directory, "core_cpus_list", "core_cpus",
				  &group);
	if (core != TOPOLOGY_UNKNOWN)
		cpuset_for_each(sibling, &group)
			topology->cpus[sibling].core = core;
	if (sysroot_read_number(root, &package, NULL, "%s/physical_package_id", directory) == 0 &&
	    package >= 0 && package <= INT_MAX)
		topology->cpus[cpu].package = (int)package;
}

/* The kernel lists a CPU's caches by rising level. */
static void read_last_cache(struct sysroot *root, struct topology *topology, int cpu)
{
	SCOPED(list_free_numbers) struct number_list indexes;
	struct cpuset group;

	sysroot_list_numbered(root, "index", &indexes, NULL, SYS_CPU "/cpu%d/cache", cpu);
	if (indexes.count) {
		SCOPED_FREE char *directory =
			alloc_printf(CACHE_INDEX, cpu, (int)indexes.items[indexes.count - 1]);
		const int llc = read_group(root, topology, cpu, directory, "shared_cpu_list",
					   "shared_cpu_map", &group);

		if (llc != TOPOLOGY_UNKNOWN)
			cpuset_for_each(sharer, &group)
				topology->cpus[sharer].llc = llc;
	}
}

void topology_read_caches(struct sysroot *root, int cpu, uint64_t bytes[TOPOLOGY_CACHE_LEVELS])
{
	SCOPED(list_free_numbers) struct number_list indexes;

	memset(bytes, 0, TOPOLOGY_CACHE_LEVELS * sizeof(*bytes));
	sysroot_list_numbered(root, "index", &indexes, NULL, SYS_CPU "/cpu%d/cache", cpu);
	for (size_t i = 0; i < indexes.count; i++) {
		const int index = (int)indexes.items[i];
		int64_t level = 0;
		SCOPED_FREE char *type = NULL;
		SCOPED_FREE char *size = NULL;

		sysroot_read_number(root, &level, NULL, CACHE_INDEX "/level", cpu, index);
		sysroot_read_line(root, &type, NULL, CACHE_INDEX "/type", cpu, index);
		sysroot_read_line(root, &size, NULL, CACHE_INDEX "/size", cpu, index);
		if (level >= 1 && level <= TOPOLOGY_CACHE_LEVELS && size &&
		    size[strspn(size, "0123456789")] &&
		    (text_equal(type, "Data") || text_equal(type, "Unified")))
			parse_size(size, 1, &bytes[level - 1], NULL);
	}
}

static void add_interrupts(struct topology *topology, const struct interrupts *table)
{
	SCOPED_FREE uint64_t *sums = alloc_zeroed(table->cpus.count + 1, sizeof(*sums));

	for (size_t row = 0; row < table->rows.count; row++)
		for (size_t i = 0; table->rows.items[row].is_device && i < table->cpus.count; i++)
			sums[i] += table->rows.items[row].counts[i];
	for (size_t i = 0; i < table->cpus.count; i++)
		if (cpuset_has(&topology->online, table->cpus.items[i]))
			topology->cpus[table->cpus.items[i]].interrupts = (int64_t)sums[i];
}

void topology_read(struct sysroot *root, struct topology *topology)
{
	const struct cpuset permitted = read_permitted(root);
	struct interrupts interrupts;
	SCOPED_FREE struct boot *boot = alloc_zeroed(1, sizeof(*boot));

	interrupts_read(root, NULL, &interrupts, NULL);

	const struct cpuset online = read_online(root, &interrupts);

	topology_init(topology, cpuset_is_empty(&online) ? &permitted : &online);
	add_interrupts(topology, &interrupts);
	interrupts_free(&interrupts);
	if (cpuset_intersects(&permitted, &topology->online))
		topology->permitted = cpuset_and(&permitted, &topology->online);

	boot_read(root, &topology->online, boot);
	topology->isolated = boot_isolated(boot, &topology->online);
	topology->reserved = boot_reserved(boot, &topology->online);
	boot_free(boot);

	cpuset_for_each(cpu, &topology->online) {
		read_core(root, topology, cpu);
		if (topology->cpus[cpu].llc == TOPOLOGY_UNKNOWN)
			read_last_cache(root, topology, cpu);
	}
	read_nodes(root, topology);
	read_classes(root, topology);
}

void topology_init(struct topology *topology, const struct cpuset *online)
{
	*topology = (struct topology){ .online = *online, .permitted = *online };
	topology->cpu_count = cpuset_is_empty(online) ? 0 : (size_t)cpuset_last(online) + 1;
	topology->cpus = alloc_zeroed(topology->cpu_count + 1, sizeof(*topology->cpus));
	for (size_t i = 0; i < topology->cpu_count; i++)
		topology->cpus[i] = (struct topology_cpu){
			.core = TOPOLOGY_UNKNOWN,
			.llc = TOPOLOGY_UNKNOWN,
			.package = TOPOLOGY_UNKNOWN,
			.node = TOPOLOGY_UNKNOWN,
			.core_class = TOPOLOGY_UNKNOWN,
			.interrupts = TOPOLOGY_UNKNOWN,
		};
}

void topology_free(struct topology *topology)
{
	for (size_t i = 0; i < topology->nodes.count; i++)
		free(topology->nodes.items[i].distances);
	free(topology->nodes.items);
	free(topology->cpus);
	*topology = (struct topology){ 0 };
}
