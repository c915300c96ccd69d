/* Levels and steps, from both sides of each threshold. Without noise, it is taken as 0.005. */
#include "tests/unit/unit.h"

#include "results/analysis/change_points.h"

static struct fitted_value values[2000];

/* Of `count` values that rise by `slope` each, those from `from` up to `to` are higher by `rise`.
 */
static void plant(size_t count, double slope, size_t from, size_t to, double rise)
{
	for (size_t i = 0; i < count; i++)
		values[i] = (struct fitted_value){ slope * (double)i +
						   (i >= from && i < to ? rise : 0) };
}

/* Also checks that a fall from another level is fitted just as the rise is. */
static size_t steps(size_t count, double least_step)
{
	static struct fitted_value mirrored[COUNT_OF(values)];
	const double noise = change_points_fit(values, count, least_step);
	size_t found = 0;

	for (size_t i = 0; i < count; i++)
		mirrored[i].value = 7 - values[i].value;
	assert_near(change_points_fit(mirrored, count, least_step), noise, 1e-9);
	for (size_t i = 0; i < count; i++) {
		assert_int_equal(mirrored[i].step, values[i].step);
		if (!isnan(values[i].level))
			assert_near(mirrored[i].level, 7 - values[i].level, 1e-9);
		found += values[i].step;
	}
	return found;
}

/* A step of d in the middle of 20 values gains 5 d², and the penalty is 24 × 0.005². */
TEST(a_step_must_outweigh_the_penalty)
{
	plant(20, 0, 10, 20, 0.0108);
	assert_int_equal(steps(20, 0), 0);
	assert_false(values[10].sloping);
	values[20].level = NAN; /* an outlier adds no scatter */
	assert_near(change_points_scatter(values, 21), 0.0054 * sqrt(20 / 19.0), 1e-12);
	plant(20, 0, 10, 20, 0.0112);
	assert_int_equal(steps(20, 0), 1);
	assert_true(values[10].step);
	assert_near(values[10].level, 0.0112, 1e-12);
	assert_near(values[10].error, 1 / sqrt(10), 1e-12);
}

TEST(a_jump_under_the_least_step_is_no_step)
{
	plant(20, 0, 10, 20, 0.1);
	assert_int_equal(steps(20, 0.101), 0);
	assert_int_equal(steps(20, 0.099), 1);
}

TEST(an_outlier_is_five_sigmas_from_both_neighbours)
{
	for (int sign = -1; sign <= 1; sign += 2) {
		plant(20, 0, 10, 11, sign * 0.0245);
		assert_int_equal(steps(20, 0), 0);
		assert_true(!isnan(values[10].level));
		plant(20, 0, 10, 11, sign * 0.0255);
		assert_int_equal(steps(20, 0), 0);
		assert_true(isnan(values[10].level) != 0);
		assert_near(values[0].level, 0, 1e-12);
	}
	plant(20, 0, 10, 20, 1);
	values[10].value = 1.02; /* far from one neighbour only */
	assert_int_equal(steps(20, 0), 1);
	assert_true(values[10].step);
}

TEST(a_level_at_either_end_needs_two_values)
{
	plant(20, 0, 18, 20, 1);
	assert_int_equal(steps(20, 0), 1);
	plant(20, 0, 0, 2, 1);
	assert_int_equal(steps(20, 0), 1);
	for (size_t end = 0; end < 20; end += 19) {
		/* Too near its neighbours for an outlier, and too far from their level. */
		plant(20, 0, end, end + 1, 0.032);
		values[end ? end - 1 : 1].value = 0.008;
		assert_int_equal(steps(20, 0), 0);
		assert_true(isnan(values[end].level) != 0);
	}
}

TEST(a_slope_needs_eight_values)
{
	plant(7, 0.01, 0, 0, 0);
	change_points_fit(values, 7, 0);
	assert_false(values[3].sloping);
	plant(8, 0.01, 0, 0, 0);
	assert_int_equal(steps(8, 0), 0);
	assert_near(values[7].level, 0.07, 1e-12);
	assert_near(values[7].error, sqrt(1 / 8.0 + 3.5 * 3.5 / 42), 1e-12);
}

TEST(noise_comes_from_neighbours_but_not_from_a_step_or_a_steady_rise)
{
	for (size_t i = 0; i < 10; i++)
		values[i].value = (double)(i % 2) * 0.02 + (i >= 5 ? 0.0701 : 0);
	assert_near(change_points_fit(values, 10, 0), 0.02 / sqrt(2), 1e-12);
	for (size_t i = 5; i < 10; i++)
		values[i].value -= 0.0002;
	assert_true(change_points_fit(values, 10, 0) > 0.02);
	plant(6, 0.3, 0, 0, 0);
	assert_near(change_points_fit(values, 5, 0), 0.3 / sqrt(2), 1e-12);
	assert_near(change_points_fit(values, 6, 0), 0, 1e-12);
	steps(6, 0);
}

/* Each value differs from the next by more than the step does, so the evidence comes slowly. */
TEST(a_small_step_in_a_long_history_is_not_forgotten)
{
	plant(2000, 0, 1200, 2000, 0.02);
	for (size_t i = 0; i < 2000; i += 2)
		values[i].value += 0.1;
	assert_int_equal(steps(2000, 0), 1);
	assert_true(values[1200].step);
}

TEST(a_line_ends_in_a_step_only_if_the_values_jump_by_three_sigmas)
{
	plant(100, 0.001, 50, 100, 0.0135);
	assert_int_equal(steps(100, 0), 0);
	assert_near(values[50].level - values[49].level, 0.0145, 1e-9);
	plant(100, 0.001, 50, 100, 0.0145);
	assert_int_equal(steps(100, 0), 1);
}

TEST(one_value_is_a_level_on_the_way_from_one_to_another)
{
	plant(20, 0, 10, 20, 1);
	values[10].value = 0.5;
	assert_int_equal(steps(20, 0), 2);
	assert_near(values[10].level, 0.5, 1e-12);
	plant(20, 0, 0, 2, 1);
	values[0].value = 2;
	assert_int_equal(steps(20, 0), 1);
	assert_true(isnan(values[0].level) && values[2].step);
}

TEST(where_a_flat_level_meets_a_line_a_small_jump_is_no_step)
{
	for (size_t reversed = 0; reversed < 2; reversed++) {
		for (size_t is_step = 0; is_step < 2; is_step++) {
			const double jump = is_step ? 0.0155 : 0.0145;

			for (size_t i = 0; i < 100; i++)
				values[reversed ? 99 - i : i].value =
					i < 50 ? 0 : jump + 0.001 * (double)(i - 50);
			assert_int_equal(steps(100, 0), is_step);
		}
	}
	plant(100, 0.001, 50, 100, 0.017);
	values[49].value += 0.002;
	values[50].value -= 0.002; /* the lines jump by enough, but the values do not */
	assert_int_equal(steps(100, 0), 0);
}

/* The gaps are 0.01, 0.01, 0.02 and 0.08, and the last is over 4.5 times the lower middle one. */
TEST(the_noise_of_few_values_leaves_out_a_step)
{
	static const double few[] = { 0, 0.01, 0, 0.02, 0.1 };

	for (size_t i = 0; i < COUNT_OF(few); i++)
		values[i].value = few[i];
	assert_near(change_points_fit(values, COUNT_OF(few), 0), 0.01, 1e-12);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_step_must_outweigh_the_penalty),
		cmocka_unit_test(a_jump_under_the_least_step_is_no_step),
		cmocka_unit_test(an_outlier_is_five_sigmas_from_both_neighbours),
		cmocka_unit_test(a_level_at_either_end_needs_two_values),
		cmocka_unit_test(a_slope_needs_eight_values),
		cmocka_unit_test(noise_comes_from_neighbours_but_not_from_a_step_or_a_steady_rise),
		cmocka_unit_test(a_small_step_in_a_long_history_is_not_forgotten),
		cmocka_unit_test(a_line_ends_in_a_step_only_if_the_values_jump_by_three_sigmas),
		cmocka_unit_test(one_value_is_a_level_on_the_way_from_one_to_another),
		cmocka_unit_test(where_a_flat_level_meets_a_line_a_small_jump_is_no_step),
		cmocka_unit_test(the_noise_of_few_values_leaves_out_a_step),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
