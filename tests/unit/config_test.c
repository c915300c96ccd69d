#include "tests/unit/unit.h"

#include <stdlib.h>

#include "harness/plan/settings.h"
#include "results/model/config.h"

static struct point point_of(int64_t processes, int64_t size_bytes)
{
	struct point point;

	schema_init(&point_schema, &point);
	point.status = FIGURE_IMPORTED;
	point.config.processes = processes;
	point.config.size_bytes = size_bytes;
	return point;
}

static void assert_label(const struct point *point, axis_set axes, const char *expected)
{
	char *label = config_label(point, axes);

	assert_string_equal(label, expected);
	free(label);
}

static bool matches(const struct point *a, const struct point *b)
{
	return config_compare(a, b, config_stated(a) & config_stated(b)) == 0;
}

TEST(an_unstated_axis_matches_any_but_equals_none)
{
	const struct point imported = point_of(2, 0);
	struct point pipe = imported;
	struct point futex = imported;

	pipe.config.transport = "pipe";
	futex.config.transport = "futex";
	assert_true(matches(&imported, &pipe) && matches(&futex, &imported));
	assert_false(matches(&pipe, &futex));
	assert_true(config_compare(&imported, &futex, AXES_ALL) < 0);
	assert_int_equal(config_differences(&imported, &pipe), AXIS_BIT(AXIS_TRANSPORT));
}

TEST(a_measured_point_without_a_size_matches_no_size)
{
	const struct point sized = point_of(2, 0);
	struct point point = point_of(2, UNKNOWN_COUNT);

	assert_true(matches(&point, &sized));
	point.status = FIGURE_STABLE;
	assert_false(matches(&point, &sized));
}

/* So that a row which lacks its default or its parser fails here, and not in a user's sweep. */
TEST(every_axis_of_words_can_parse_its_default)
{
	for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
		const struct axis_spec *spec = axis_spec(axis);
		struct settings settings = { 0 };
		struct error why;

		assert_true(!spec->option || spec->help);
		if (spec->kind != AXIS_KIND_WORD || axis == AXIS_UNKNOWN || axis == AXIS_VARIANT)
			continue;
		assert_non_null(spec->usual);
		assert_non_null(settings_choices(axis));
		assert_int_equal(settings_parse_word(axis, spec->usual, &settings, &why), 0);
	}
}

TEST(having_no_priority_is_a_statement_only_where_the_policy_has_none)
{
	struct point point = point_of(2, 0);

	point.config.sched = "other";
	assert_true(config_stated(&point) & AXIS_BIT(AXIS_PRIORITY));
	point.config.sched = "fifo";
	assert_false(config_stated(&point) & AXIS_BIT(AXIS_PRIORITY));
}

TEST(cpus_count_only_in_a_matrix_and_in_either_order)
{
	struct point a = point_of(2, 0);
	struct point b = a;
	struct point c = a;

	a.member_cpus = (__typeof__(a.member_cpus)){ (int64_t[]){ 5, 1 }, 2 };
	b.member_cpus = (__typeof__(a.member_cpus)){ (int64_t[]){ 1, 5 }, 2 };
	c.member_cpus = (__typeof__(a.member_cpus)){ (int64_t[]){ 1, 4 }, 2 };
	assert_true(matches(&a, &c));
	a.matrix = true;
	assert_false(matches(&a, &b));
	b.matrix = c.matrix = true;
	assert_true(matches(&a, &b));
	assert_false(matches(&a, &c));
	assert_label(&a, AXIS_BIT(AXIS_CPUS), "cpus=1,5");
}

TEST(labels_name_what_varies_or_what_is_unusual)
{
	struct point *points = alloc_zeroed(2, sizeof(*points));

	points[0] = point_of(2, 65536);
	points[1] = point_of(2, 0);
	points[0].config.transport = points[1].config.transport = "futex";
	points[0].config.tasks = points[1].config.tasks = "process";
	assert_label(points, config_varying(points, 2), "size=64k");
	assert_label(points, config_unusual(points), "processes=2 size=64k transport=futex");
	free(points);
}

TEST(the_index_keeps_apart_words_that_join_alike)
{
	static char *const words[][2] = { { "a b", "c" }, { "a", "b c" }, { "-", NULL },
					  { NULL, "-" },  { "", NULL },	  { NULL, NULL } };
	struct config_index index = { .axes = AXIS_BIT(AXIS_MEM) | AXIS_BIT(AXIS_TRANSPORT) };
	struct point point = point_of(2, 0);

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		point.config.mem = words[i][0];
		point.config.transport = words[i][1];
		assert_int_equal(config_index_add(&index, &point), i);
	}
	config_index_free(&index);
}

TEST(the_index_numbers_configurations_as_they_first_appear)
{
	struct config_index index = { .axes = AXIS_BIT(AXIS_PROCESSES), .by_host = true };
	struct point point = point_of(0, 0);

	assert_true(config_index_find(&index, &point) == CONFIG_NONE);
	for (int64_t i = 0; i < 3000; i++) {
		point = point_of(i % 1000, i);
		assert_int_equal(config_index_add(&index, &point), i % 1000);
	}
	assert_int_equal(config_index_find(&index, &point), 999);
	point.host = 1;
	assert_true(config_index_find(&index, &point) == CONFIG_NONE);
	config_index_free(&index);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_unstated_axis_matches_any_but_equals_none),
		cmocka_unit_test(a_measured_point_without_a_size_matches_no_size),
		cmocka_unit_test(every_axis_of_words_can_parse_its_default),
		cmocka_unit_test(having_no_priority_is_a_statement_only_where_the_policy_has_none),
		cmocka_unit_test(cpus_count_only_in_a_matrix_and_in_either_order),
		cmocka_unit_test(labels_name_what_varies_or_what_is_unusual),
		cmocka_unit_test(the_index_numbers_configurations_as_they_first_appear),
		cmocka_unit_test(the_index_keeps_apart_words_that_join_alike),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
