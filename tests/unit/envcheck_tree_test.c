/* Reading a tree: confinement, the topology and its ranking, and the memory that is left. */
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/host/host_files.h"
#include "envcheck/host/topology/topology.h"
#include "envcheck/tune/tune.h"
#include "harness/invocation/job.h"

/* Each test runs in a new directory, and the tree is "tree" within it. */
static struct sysroot *root;
static char *scratch;
static struct error err;

static int enter_scratch(UNUSED void **state)
{
	scratch = alloc_printf("%s/envcheck-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
	if (!mkdtemp(scratch) || chdir(scratch) < 0 || mkdir("tree", 0700) < 0)
		return -1;
	return sysroot_open("tree", &root, &err);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
			UNUSED struct FTW *place)
{
	return remove(path);
}

static int leave_scratch(UNUSED void **state)
{
	const int rc = nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);

	sysroot_close(root);
	free(scratch);
	return rc;
}

static void put(const char *path, const char *line)
{
	char *whole = alloc_printf("tree%s", path);

	for (char *slash = whole; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(whole, 0700);
	}

	FILE *out = fopen(whole, "w");

	assert_non_null(out);
	fprintf(out, "%s\n", line);
	assert_int_equal(fclose(out), 0);
	free(whole);
}

static int64_t number_at(const char *path)
{
	int64_t value = 0;
	const int rc = sysroot_read_number(root, &value, &err, "%s", path);

	return rc < 0 ? rc : value;
}

TEST(links_resolve_as_under_chroot)
{
	char *outside = alloc_printf("%s/value", scratch);

	put("/../value", "1");
	put("/value", "2");
	put("/a/b/value", "3");
	assert_int_equal(symlink("../../../value", "tree/a/climbs"), 0);
	assert_int_equal(symlink("/a/b", "tree/absolute"), 0);
	assert_int_equal(symlink(outside, "tree/outside"), 0);
	assert_int_equal(symlink("loop", "tree/loop"), 0);
	assert_int_equal(number_at("/../value"), 2);
	assert_int_equal(number_at("/a/climbs"), 2);
	assert_int_equal(number_at("/absolute/../b/./value"), 3);
	assert_int_equal(number_at("/outside"), -ENOENT);
	assert_int_equal(number_at("/value/below"), -ENOENT);
	assert_int_equal(number_at("/loop/value"), -ELOOP);
	assert_int_equal(sysroot_open_file(root, O_WRONLY | O_CREAT, &err, "/outside"), -ENOENT);
	free(outside);
}

TEST(a_recording_repeats_the_first_read_and_saves_it)
{
	struct sysroot *original = root;
	size_t file_count;

	put("/a/read", "1");
	put("/a/unread", "2");
	assert_int_equal(mkfifo("tree/a/pipe", 0600), 0);
	sysroot_start_capture(root);
	assert_int_equal(number_at("/a/read"), 1);
	assert_int_equal(number_at("/a/pipe"), -ENODEV);
	put("/a/read", "9");
	assert_int_equal(number_at("/a/read"), 1);
	assert_int_equal(sysroot_save(root, "copy", &file_count, &err), 0);
	assert_int_equal(sysroot_open("copy", &root, &err), 0);
	sysroot_close(original);
	assert_int_equal(file_count, 1);
	assert_int_equal(number_at("/a/read"), 1);
	assert_int_equal(number_at("/a/pipe"), -ENODEV);
	assert_int_equal(number_at("/a/unread"), -ENOENT);
}

TEST(sparse_cpus_and_nodes_keep_their_numbers)
{
	struct topology topology;

	put(SYS_CPU "/online", "1-2,1500");
	put(SYS_CPU "/cpu1/topology/thread_siblings_list", "0-1,1500");
	put(SYS_CPU "/cpu2/cache/index3/shared_cpu_map", "00000000,00000007");
	put(SYS_NODE "/online", "8,250");
	put(SYS_NODE "/node8/cpulist", "0-1,1500-1501");
	put(SYS_NODE "/node8/distance", "10 80");
	put(SYS_NODE "/node250/cpulist", "");
	put(SYS_NODE "/node250/distance", "80");
	put(SYS_NODE "/has_memory", "250");
	topology_read(root, &topology);
	assert_int_equal(topology.cpus[1500].core, 1);
	assert_int_equal(topology.cpus[2].core, TOPOLOGY_UNKNOWN);
	assert_int_equal(topology.cpus[2].llc, 1);
	assert_int_equal(topology.cpus[1500].node, 8);
	assert_int_equal(topology.cpus[2].node, TOPOLOGY_UNKNOWN);
	assert_int_equal(topology.cpus[1].core_class, TOPOLOGY_UNKNOWN);
	assert_int_equal(cpuset_count(&topology.nodes.items[0].cpus), 2);
	assert_int_equal(topology.nodes.items[0].memory_bytes, 0);
	assert_int_equal(topology.nodes.items[1].memory_bytes, TOPOLOGY_UNKNOWN);
	assert_int_equal(topology_distance(&topology, 8, 250), 80);
	assert_int_equal(topology_distance(&topology, 250, 8), TOPOLOGY_UNKNOWN);
	topology_free(&topology);
}

TEST(the_ranking_is_by_isolation_class_and_clear_differences_in_interrupts)
{
	static const int64_t interrupts[] = { 1000000, 1000900, 5000000, 0, 9000000 };
	struct topology topology;
	struct cpuset online;
	size_t count;

	assert_int_equal(cpuset_parse_list("0-4", CPU_NONE, &online, &err), 0);
	topology_init(&topology, &online);
	topology.isolated = topology.reserved = cpuset_of(4);
	cpuset_for_each(cpu, &online) {
		topology.cpus[cpu].interrupts = interrupts[cpu];
		topology.cpus[cpu].core_class = cpu >= 3;
	}

	int *ranking = topology_rank(&topology, &online, &count);

	assert_int_equal(count, 5);
	assert_memory_equal(ranking, ((int[]){ 4, 1, 0, 2, 3 }), 5 * sizeof(int));
	assert_int_equal(topology_best_cpu(&topology, &(struct cpuset){ 0 }), CPU_NONE);
	free(ranking);
	topology_free(&topology);
}

TEST(available_memory_is_the_least_that_any_limit_leaves)
{
	assert_int_equal(meminfo_available_bytes(sysroot_files(root)), -1);
	put("/proc/meminfo", "MemFree: 1 kB\nMemAvailable: 1000 kB");
	put("/proc/self/cgroup", "4:memory:/gone/job\n0::/a/b");
	put("/sys/fs/cgroup/a/b/memory.max", "max");
	assert_int_equal(meminfo_available_bytes(sysroot_files(root)), 1024000);
	put("/sys/fs/cgroup/a/memory.max", "9000");
	put("/sys/fs/cgroup/a/memory.current", "5000");
	put("/sys/fs/cgroup/a/memory.stat", "inactive_file 300\nactive_file 20");
	assert_int_equal(meminfo_available_bytes(sysroot_files(root)), 4320);
	put("/proc/mounts", "none /v2 cgroup2 rw 0 0\nnone /v1 cgroup rw,memory 0 0");
	put("/v1/memory.limit_in_bytes", "700");
	put("/v1/memory.usage_in_bytes", "100");
	assert_int_equal(meminfo_available_bytes(sysroot_files(root)), 600);
}

TEST(tuning_lets_the_sibling_of_a_target_halt)
{
	const struct cpuset sibling = cpuset_of(1);

	assert_int_equal(idle_latency_to_hold_us(root, &sibling), 0);
	put(SYS_CPU "/cpu1/cpuidle/state0/name", "POLL");
	put(SYS_CPU "/cpu1/cpuidle/state1/latency", "2");
	assert_int_equal(idle_latency_to_hold_us(root, &sibling), 2);
	assert_int_equal(idle_latency_to_hold_us(root, &(struct cpuset){ 0 }), 0);
	put(SYS_CPU "/cpu1/cpuidle/state1/latency", "0");
	assert_int_equal(idle_latency_to_hold_us(root, &sibling), 1);
}

TEST(the_rated_clock_is_the_base_clock_or_a_lower_limit)
{
	static const struct {
		const char *file, *value;
		double hz;
	} steps[] = {
		{ "cpufreq/scaling_max_freq", "3900000", 0 }, /* this may be a turbo clock */
		{ "cpufreq/scaling_setspeed", "<unsupported>", 0 },
		{ "acpi_cppc/nominal_freq", "0", 0 },
		{ "cpufreq/scaling_available_frequencies", "3900000 1200000", 3.9e9 },
		{ "acpi_cppc/nominal_freq", "2600", 2.6e9 },
		{ "cpufreq/base_frequency", "2400000", 2.4e9 },
		{ "cpufreq/scaling_max_freq", "2000000", 2e9 },
		{ "cpufreq/scaling_setspeed", "1200000", 1.2e9 },
	};

	for (size_t i = 0; i < COUNT_OF(steps); i++) {
		SCOPED_FREE char *path = alloc_printf(SYS_CPU "/cpu1/%s", steps[i].file);

		put(path, steps[i].value);
		assert_near(fmax(full_speed_rated_hz(root, 1), 0), steps[i].hz, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(links_resolve_as_under_chroot, enter_scratch,
						leave_scratch),
		cmocka_unit_test_setup_teardown(a_recording_repeats_the_first_read_and_saves_it,
						enter_scratch, leave_scratch),
		cmocka_unit_test_setup_teardown(sparse_cpus_and_nodes_keep_their_numbers,
						enter_scratch, leave_scratch),
		cmocka_unit_test(
			the_ranking_is_by_isolation_class_and_clear_differences_in_interrupts),
		cmocka_unit_test_setup_teardown(available_memory_is_the_least_that_any_limit_leaves,
						enter_scratch, leave_scratch),
		cmocka_unit_test_setup_teardown(tuning_lets_the_sibling_of_a_target_halt,
						enter_scratch, leave_scratch),
		cmocka_unit_test_setup_teardown(the_rated_clock_is_the_base_clock_or_a_lower_limit,
						enter_scratch, leave_scratch),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
