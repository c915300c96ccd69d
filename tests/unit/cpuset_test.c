/* The kernel's CPU lists and masks, and LMBENCH_SCHED. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "common/text.h"
#include "lat/lat_ctx/arguments.h"

static struct error err;

static void assert_set(const struct cpuset *set, const char *expected)
{
	char *list = cpuset_format_list(set);

	assert_string_equal(list, expected);
	free(list);
}

static void assert_parses(const char *text, int last_cpu, const char *expected)
{
	struct cpuset set;

	assert_int_equal(cpuset_parse_list(text, last_cpu, &set, &err), 0);
	assert_set(&set, expected);
}

TEST(lists_follow_the_kernels_grammar)
{
	assert_parses("", 7, "");
	assert_parses("0,2-3 5\n", 7, "0,2-3,5");
	assert_parses("1-8:2/4", 15, "1-2,5-6");
	assert_parses("ALL:1/2", 7, "0,2,4,6");
	assert_parses("6-N", 7, "6-7");
	assert_parses("63-64,8191", CPU_NONE, "63-64,8191");
}

TEST(one_bad_item_rejects_the_list)
{
	static const char *const bad[] = { "3-1", "0,8", "0-3:1/0", "0-3:3/2",
					   "1-",  "x",	 "1:1/2",   "-1" };
	struct cpuset set;

	for (size_t i = 0; i < COUNT_OF(bad); i++)
		assert_int_equal(cpuset_parse_list(bad[i], 7, &set, &err), -EINVAL);
	assert_int_equal(cpuset_parse_list("8192", CPU_NONE, &set, &err), -EINVAL);
	assert_contains(err.message, "limit of 8192 CPUs");
}

TEST(masks_go_both_ways)
{
	struct cpuset set;

	assert_int_equal(cpuset_parse_mask("1,0000010F\n", &set, &err), 0);
	assert_set(&set, "0-3,8,32");
	cpuset_add(&set, 2000);

	char *mask = cpuset_format_mask(&set);

	assert_int_equal(cpuset_parse_mask(mask, &set, &err), 0);
	assert_set(&set, "0-3,8,32,2000");
	free(mask);
	assert_int_equal(cpuset_parse_mask("", &set, &err), -EINVAL);
	assert_int_equal(cpuset_parse_mask("f,,f", &set, &err), -EINVAL);
	assert_int_equal(cpuset_parse_mask("123456789", &set, &err), -EINVAL);
}

/* Three rings of two members. */
static void assert_pins(const char *setting, unsigned online, const char *mask,
			const char *expected)
{
	struct text found = { 0 };
	struct cpuset set;

	assert_int_equal(cpuset_parse_list(mask, CPU_NONE, &set, &err), 0);

	int *cpus = lmbench_sched_choose(setting, 2, 3, online, &set);

	for (size_t task = 0; cpus && task < 6; task++)
		text_add_item(&found, " ", "%d", cpus[task]);
	assert_string_equal(text_string(&found), expected);
	text_free(&found);
	free(cpus);
}

TEST(lmbench_sched_picks_an_index_into_the_mask)
{
	assert_pins("single", 8, "2-7", "2 2 2 2 2 2");
	assert_pins("BALANCED", 8, "0-7", "0 0 1 1 2 2");
	assert_pins("UNIQUE", 4, "1-3", "1 2 3 1 1 2");
	assert_pins("BALANCED_SPREAD", 8, "0-7", "0 0 4 4 2 2");
	assert_pins("Unique_Spread", 6, "0-5", "0 4 2 0 1 5");
	assert_pins("CUSTOM 3 1", 8, "0-7", "3 3 1 1 3 3");
	assert_pins("CUSTOM_UNIQUE 0 9 2 3", 8, "0-7", "0 1 2 3 0 1");
	assert_pins("CUSTOM_SPREAD 31 1500", 2048, "0-2047", "31 1500 31 1500 31 1500");
}

TEST(any_other_lmbench_sched_pins_nothing)
{
	static const char *const others[] = {
		NULL, "", "DEFAULT", "SINGLES", "CUSTOM", "CUSTOM x"
	};

	for (size_t i = 0; i < COUNT_OF(others); i++)
		assert_pins(others[i], 8, "0-7", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_follow_the_kernels_grammar),
		cmocka_unit_test(one_bad_item_rejects_the_list),
		cmocka_unit_test(masks_go_both_ways),
		cmocka_unit_test(lmbench_sched_picks_an_index_into_the_mask),
		cmocka_unit_test(any_other_lmbench_sched_pins_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
