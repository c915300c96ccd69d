/* The choice of CPUs, nodes and matrix pairs, on topologies made for the purpose. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "harness/plan/nodes.h"
#include "harness/plan/placement.h"

static struct topology host;
static struct cpuset allowed_nodes;
static struct error err;

static struct cpuset cpus(const char *list)
{
	struct cpuset set;

	assert_int_equal(cpuset_parse_list(list, CPU_NONE, &set, &err), 0);
	return set;
}

static int forget_host(UNUSED void **state)
{
	topology_free(&host);
	return 0;
}

/* Nodes 0, 8, 16... with CPUs, 12 from the neighbour in their pair and else 32; then one without.
 */
static void build_host(int nodes, int llcs_per_node, int cores_per_llc, int threads)
{
	const int per_llc = cores_per_llc * threads;
	const int per_node = llcs_per_node * per_llc;
	struct cpuset online = { 0 };

	for (int cpu = 0; cpu < nodes * per_node; cpu++)
		cpuset_add(&online, cpu);
	topology_free(&host);
	topology_init(&host, &online);
	allowed_nodes = cpus("0-1023");
	host.nodes.count = (size_t)nodes + 1;
	host.nodes.items = alloc_zeroed(host.nodes.count, sizeof(*host.nodes.items));
	for (int i = 0; i <= nodes; i++) {
		host.nodes.items[i] = (struct topology_node){ .id = 8 * i, .memory_bytes = GIB };
		host.nodes.items[i].distances = alloc_zeroed(host.nodes.count, sizeof(int));
		for (int j = 0; j <= nodes; j++)
			host.nodes.items[i].distances[j] = i == j		? 10
							   : MAX(i, j) == nodes ? 11
							   : i / 2 == j / 2	? 12
										: 32;
	}
	cpuset_for_each(cpu, &online) {
		host.cpus[cpu] = (struct topology_cpu){
			.core = cpu - cpu % threads,
			.llc = cpu - cpu % per_llc,
			.node = 8 * (cpu / per_node),
		};
		cpuset_add(&host.nodes.items[cpu / per_node].cpus, cpu);
	}
}

/* `among` is NULL for all. `expected` is such as "3,1@12 7,1@32", or a part of the reason. */
static void assert_assigned(enum placement placement, const char *among, const char *expected)
{
	const struct cpuset candidates = among ? cpus(among) : host.online;
	struct cpu_assignments assignments =
		placement_choose(&host, &candidates, among != NULL, placement);
	struct text found = { 0 };

	for (size_t i = 0; i < assignments.list.count; i++) {
		const struct cpu_assignment *assignment = &assignments.list.items[i];

		for (size_t j = 0; j < assignment->cpus.count; j++)
			text_add_item(&found, j ? "," : " ", "%d", assignment->cpus.items[j]);
		if (assignment->numa_distance != UNKNOWN_COUNT)
			text_add(&found, "@%d", (int)assignment->numa_distance);
	}
	if (assignments.reason)
		assert_contains(assignments.reason, expected);
	else
		assert_string_equal(text_string(&found), expected);
	text_free(&found);
	placement_free(&assignments);
}

TEST(each_placement_gets_its_relation)
{
	build_host(4, 2, 2, 2);
	assert_assigned(PLACEMENT_SAME_CPU, NULL, "31");
	assert_assigned(PLACEMENT_SMT, NULL, "31,30");
	assert_assigned(PLACEMENT_SAME_LLC, NULL, "31,29");
	assert_assigned(PLACEMENT_CROSS_LLC, NULL, "31,27");
	assert_assigned(PLACEMENT_CROSS_NODE, NULL, "31,23@12 31,15@32");
	assert_assigned(PLACEMENT_UNPINNED, NULL, "");
	assert_assigned(PLACEMENT_SPREAD, "1,4-5", "1,4,5");
}

TEST(the_best_pairs_are_found_among_thousands_of_cpus)
{
	build_host(4, 8, 64, 4);
	assert_assigned(PLACEMENT_SMT, NULL, "8191,8190");
	assert_assigned(PLACEMENT_SAME_LLC, NULL, "8191,8187");
	assert_assigned(PLACEMENT_CROSS_LLC, NULL, "8191,7935");
	assert_assigned(PLACEMENT_CROSS_NODE, NULL, "8191,6143@12 8191,4095@32");
	host.cpus[8191].core = TOPOLOGY_UNKNOWN;
	assert_assigned(PLACEMENT_SAME_LLC, NULL, "8190,8187");
}

TEST(isolated_cpus_come_first)
{
	build_host(2, 1, 4, 2);
	host.isolated = cpus("2-4,9");
	assert_assigned(PLACEMENT_SAME_CPU, NULL, "9");
	assert_assigned(PLACEMENT_SMT, NULL, "3,2");
	assert_assigned(PLACEMENT_SAME_LLC, NULL, "4,3");
	assert_assigned(PLACEMENT_CROSS_NODE, NULL, "9,4@12");
	assert_assigned(PLACEMENT_SPREAD, NULL, "9,4,3,2");
	assert_assigned(PLACEMENT_SAME_CPU, "0-1", "1");
}

TEST(a_pair_is_of_one_class_where_it_can_be)
{
	build_host(1, 1, 4, 1);
	for (int cpu = 1; cpu < 4; cpu++)
		host.cpus[cpu].core_class = 1;
	assert_assigned(PLACEMENT_SAME_CPU, NULL, "0");
	assert_assigned(PLACEMENT_SAME_LLC, NULL, "3,2");
}

TEST(a_skip_blames_the_host_or_the_choice)
{
	build_host(1, 1, 2, 2);
	assert_assigned(PLACEMENT_CROSS_NODE, NULL, "this host shows only one NUMA node");
	assert_assigned(PLACEMENT_SMT, "0,2", "no two of the usable CPUs");
	assert_assigned(PLACEMENT_SPREAD, "0", "only one CPU");
}

TEST(an_unknown_topology_is_not_guessed)
{
	const struct cpuset online = cpus("0-3");

	topology_free(&host);
	topology_init(&host, &online);
	assert_assigned(PLACEMENT_SAME_CPU, NULL, "3");
	for (enum placement pair = PLACEMENT_SMT; pair <= PLACEMENT_CROSS_NODE; pair++)
		assert_assigned(pair, NULL, "this host shows");
}

TEST(masks_go_past_1024_cpus)
{
	build_host(4, 8, 16, 4);
	host.isolated = cpus("1030-1031,2040");
	assert_assigned(PLACEMENT_SMT, NULL, "1031,1030");
	assert_assigned(PLACEMENT_CROSS_NODE, "0,1031,2040", "2040,1031@12 2040,0@32");
}

static void assert_nodes(const char *mem_text, int cpu, const char *expected)
{
	struct settings settings;
	struct cpuset nodes;

	assert_int_equal(settings_parse_word(AXIS_MEM, mem_text, &settings, &err), 0);
	if (nodes_choose(&host, &allowed_nodes, &settings.mem, cpu, &nodes, &err) == -EOPNOTSUPP) {
		assert_contains(err.message, expected);
		return;
	}

	char *list = cpuset_format_list(&nodes);

	assert_string_equal(list, expected);
	free(list);
}

TEST(memory_goes_where_it_is_told)
{
	build_host(4, 1, 2, 1);
	assert_nodes("local", 2, "8");
	assert_nodes("local", CPU_NONE, "");
	assert_nodes("remote", 2, "0");
	assert_nodes("remote", CPU_NONE, "pinned");
	assert_nodes("interleave", 2, "0,8,16,24,32");
	assert_nodes("node:32", 2, "32");
	assert_nodes("node:1", 2, "shows no NUMA node 1");
}

TEST(remote_memory_can_be_chosen_by_its_distance)
{
	const struct cpuset expected = cpus("11,12,32");
	struct cpuset distances = { 0 };

	build_host(4, 1, 2, 1);
	distances = cpuset_of(2);
	distances = nodes_remote_distances(&host, &distances);
	assert_memory_equal(&distances, &expected, sizeof(expected));
	assert_nodes("remote:11", 2, "32");
	assert_nodes("remote:12", 2, "0");
	assert_nodes("remote:32", 2, "16");
	assert_nodes("remote:10", 2, "no remote memory");
}

static void assert_forked_on(const char *nodes, const char *own, int cpu, const char *expected)
{
	const struct cpuset wanted = cpus(nodes), mask = cpus(own);
	const struct cpuset found = nodes_fork_cpus(&host, &wanted, &mask, cpu);
	char *list = cpuset_format_list(&found);

	assert_string_equal(list, expected);
	free(list);
}

TEST(members_are_forked_on_the_node_of_their_memory)
{
	build_host(3, 1, 2, 1);
	host.reserved = cpus("3-5");
	assert_forked_on("0", "1-2", 5, "1");
	assert_forked_on("8", "0", 3, "2");
	assert_forked_on("16", "0", 5, "5");
	assert_forked_on("16", "0", 3, "0"); /* all its CPUs are reserved, and not ours */
	assert_forked_on("24", "0", 3, "0"); /* it has none */
	assert_forked_on("0,8", "1", 3, "1");
}

TEST(nodes_without_cpus_or_memory)
{
	build_host(1, 1, 2, 1);
	assert_nodes("remote", 0, "8");
	host.nodes.items[0].memory_bytes = 0;
	assert_nodes("local", 0, "8");
	assert_nodes("node:0", 0, "has no memory");
	assert_nodes("remote", 0, "only one NUMA node");
	assert_nodes("interleave", 0, "only one NUMA node");
}

TEST(nodes_that_the_cpuset_bars_are_skipped_or_left_out)
{
	build_host(4, 1, 2, 1);
	allowed_nodes = cpus("8,16");
	assert_nodes("local", 0, "node 0 is outside this process's cpuset");
	assert_nodes("remote", 2, "16");
	assert_nodes("interleave", 2, "8,16");
	allowed_nodes = cpus("8");
	assert_nodes("remote", 2, "outside this process's cpuset");
	assert_nodes("interleave", 2, "outside this process's cpuset");
}

/* Returns how many there are; asserts that the CPUs first appear in rising order. */
static size_t count_pairs(bool all, size_t by_relation[PLACEMENT_COUNT])
{
	struct cpuset seen = { 0 };
	struct cpu_pairs pairs;

	assert_int_equal(pairs_choose(&host, &host.online, all, &pairs, &err), 0);
	for (size_t i = 0; i < pairs.list.count; i++) {
		const int *pair = pairs.list.items[i].cpus;

		by_relation[placement_relation(&host, pair[0], pair[1])]++;
		for (size_t side = 0; side < 2; side++) {
			assert_true(cpuset_has(&seen, pair[side]) ||
				    pair[side] > cpuset_last(&seen));
			cpuset_add(&seen, pair[side]);
		}
	}
	free(pairs.list.items);
	return pairs.list.count;
}

TEST(a_large_matrix_takes_representative_pairs)
{
	size_t by_relation[PLACEMENT_COUNT] = { 0 };
	struct cpu_pairs pairs;

	build_host(2, 2, 8, 4);
	assert_int_equal(count_pairs(false, by_relation), 14);
	assert_int_equal(by_relation[PLACEMENT_SMT], 4);
	assert_int_equal(by_relation[PLACEMENT_SAME_LLC], 4);
	assert_int_equal(by_relation[PLACEMENT_CROSS_LLC], 2);
	assert_int_equal(by_relation[PLACEMENT_CROSS_NODE], 4);
	assert_int_equal(count_pairs(true, by_relation), 128 * 127 / 2);
	build_host(2, 1, 4, 2);
	assert_int_equal(count_pairs(false, by_relation), 120);
	build_host(4, 8, 16, 4);
	assert_in_range(count_pairs(false, by_relation), 64, 200);
	assert_int_equal(pairs_choose(&host, &host.online, true, &pairs, &err), -E2BIG);
	free(pairs.list.items);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_placement_gets_its_relation),
		cmocka_unit_test(the_best_pairs_are_found_among_thousands_of_cpus),
		cmocka_unit_test(isolated_cpus_come_first),
		cmocka_unit_test(a_pair_is_of_one_class_where_it_can_be),
		cmocka_unit_test(a_skip_blames_the_host_or_the_choice),
		cmocka_unit_test(an_unknown_topology_is_not_guessed),
		cmocka_unit_test(masks_go_past_1024_cpus),
		cmocka_unit_test(memory_goes_where_it_is_told),
		cmocka_unit_test(remote_memory_can_be_chosen_by_its_distance),
		cmocka_unit_test(members_are_forked_on_the_node_of_their_memory),
		cmocka_unit_test(nodes_without_cpus_or_memory),
		cmocka_unit_test(nodes_that_the_cpuset_bars_are_skipped_or_left_out),
		cmocka_unit_test(a_large_matrix_takes_representative_pairs),
	};

	return cmocka_run_group_tests(tests, NULL, forget_host);
}
