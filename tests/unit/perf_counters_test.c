/* Which PMU counts for a member, in made-up folders of devices. */
#include "tests/unit/unit.h"

#include "lat/methods/perf_counters.h"

static int pmu_for(const char *host, const char *list)
{
	SCOPED_FREE char *devices = alloc_printf("tests/fixtures/pmus/%s", host);
	struct cpuset cpus;

	assert_int_equal(cpuset_parse_list(list, CPU_NONE, &cpus, NULL), 0);
	return perf_core_pmu(devices, &cpus);
}

TEST(each_class_of_core_has_its_own_pmu)
{
	assert_int_equal(pmu_for("hybrid", "11"), 4);
	assert_int_equal(pmu_for("hybrid", "12-19"), 10);
	assert_int_equal(pmu_for("hybrid", "11-12"), -EOPNOTSUPP);
}

TEST(one_pmu_is_left_to_the_kernel)
{
	assert_int_equal(pmu_for("uniform", "0"), 0);
	assert_int_equal(pmu_for("none", "0"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_class_of_core_has_its_own_pmu),
		cmocka_unit_test(one_pmu_is_left_to_the_kernel),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
