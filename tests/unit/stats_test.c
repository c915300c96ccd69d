/* Statistics on known answers. */
#include "tests/unit/unit.h"

#include "common/quantile.h"
#include "results/model/point.h"
#include "results/model/stats.h"

static const double published_us[] = { 1.60, 1.36, 1.50, 1.27, 1.40, 1.34, 1.39, 1.30, 1.17, 1.33 };

TEST(ten_published_runs_vary_by_8_7_percent)
{
	const struct figure figure = stats_figure(published_us, COUNT_OF(published_us));

	assert_near(stats_cv_percent(published_us, COUNT_OF(published_us)), 8.7, 0.05);
	assert_near(stats_cv_percent((const double[]){ -9, -10, -11 }, 3), 10, 1e-9);
	assert_near(figure.median, 1.35, 1e-12);
	assert_near(figure.min, 1.17, 0);
	assert_near(figure.ci_low, 1.27, 0);
	assert_near(figure.ci_high, 1.50, 0);
}

TEST(too_few_values_give_unknown_and_not_zero)
{
	assert_true(isnan(quantile_median(published_us, 0)));
	assert_true(isnan(stats_cv_percent(published_us, 1)));
	assert_true(isnan(stats_figure(published_us, 9).ci_low));
}

TEST(the_interval_sees_the_order_of_the_runs)
{
	double rising[30], mixed[30];

	for (size_t i = 0; i < 30; i++) {
		const size_t dealt = i % 3 * 10 + i / 3;

		rising[i] = (double)i;
		mixed[i] = (double)dealt;
	}
	assert_near(stats_figure(rising, 30).ci_low, 4, 0);
	assert_near(stats_figure(rising, 30).ci_high, 25, 0);
	assert_near(stats_figure(rising, 15).ci_low, 1.5, 0); /* blocks of one and of two */
	assert_near(stats_figure(mixed, 30).ci_low, 11, 0);
	assert_near(stats_figure(mixed, 30).ci_high, 18, 0);
}

/* Of 100 values, the surplus on one side is at most sqrt(125 log 2000) = 30.8. */
TEST(the_confidence_sequence_has_a_known_width)
{
	double values[100];

	for (size_t i = 0; i < 100; i++)
		values[i] = (double)(i * 37 % 100);

	const struct figure figure = stats_median_sequence(values, 100);

	assert_near(figure.median, 49.5, 0);
	assert_near(figure.ci_low, 34, 0);
	assert_near(figure.ci_high, 65, 0);
	assert_true(isnan(stats_median_sequence(values, 16).ci_low));
	assert_near(stats_median_sequence(values, 17).ci_low, 0, 0);
}

static void add_run(struct point *point, double hop_ns, double overhead_ns, bool disturbed)
{
	struct run *run = LIST_ADD_RECORD(point->runs, &run_schema);

	run->hop_ns = hop_ns;
	run->overhead_ns = overhead_ns;
	run->clock_hz = disturbed ? 1e9 : 3e9;
	run->disturbed = disturbed;
}

TEST(disturbed_runs_count_only_if_none_was_kept)
{
	struct point point;

	schema_init(&point_schema, &point);
	add_run(&point, 9000, 1000, true);
	point_summarise(&point);
	assert_near(point.switch_ns.median, 8000, 0);
	add_run(&point, 3000, 1000, false);
	point_summarise(&point);
	assert_near(point.clock_hz, 3e9, 0);
	for (const struct run_quantity *each = run_quantities; each->key; each++)
		assert_int_equal(series_quantity(&point.series, each) == 3e9,
				 !strcmp(each->key, "clock_hz"));
	add_run(&point, 3000, 1000, false);
	point_summarise(&point);
	assert_near(point.switch_ns.median, 2000, 0);
	assert_near(point.cv_percent, 0, 0);
	assert_near(point.cv_all_runs_percent, 86.6, 0.01);
	assert_ptr_equal(point_headline(&point), &point.switch_ns);
	schema_clear(&point_schema, &point);
}

TEST(a_negative_cost_is_kept_and_the_hop_is_judged)
{
	struct point point;

	schema_init(&point_schema, &point);
	add_run(&point, 1000, 1100, false);
	point_summarise(&point);
	assert_near(point.switch_ns.median, -100, 0);
	assert_true(point.below_resolution);
	assert_ptr_equal(point_headline(&point), &point.hop_ns);
	point.mixed_classes = true;
	point_summarise(&point);
	assert_true(isnan(point.switch_ns.median));
	schema_clear(&point_schema, &point);
}

TEST(a_cost_under_a_tenth_of_the_hop_is_below_resolution)
{
	for (int cost_ns = 99; cost_ns <= 101; cost_ns += 2) {
		struct point point;

		schema_init(&point_schema, &point);
		add_run(&point, 1000, 1000 - cost_ns, false);
		point_summarise(&point);
		assert_int_equal(point.below_resolution, cost_ns == 99);
		schema_clear(&point_schema, &point);
	}
}

TEST(a_disturbed_run_does_not_count_in_the_share_of_a_mode)
{
	struct point point;

	schema_init(&point_schema, &point);
	for (size_t i = 0; i < 5; i++) {
		add_run(&point, 3000, 1000, i == 4);
		point.runs.items[i].mode = i ? MODE_APART : MODE_ONE_CPU;
	}
	point_summarise(&point);
	assert_near(point.one_cpu->share, 0.25, 0);
	assert_near(point.apart->share, 0.75, 0);
	schema_clear(&point_schema, &point);
}

TEST(students_t_is_never_below_the_tables_and_at_most_2_percent_above)
{
	static const double tables[][2] = { { 1, 12.706 }, { 2, 4.3027 }, { 5, 2.571 },
					    { 8, 2.306 },  { 20, 2.086 }, { 120, 1.980 } };

	for (size_t i = 0; i < COUNT_OF(tables); i++)
		assert_near(stats_t95(tables[i][0]) / tables[i][1], 1.01, 0.01);
}

TEST(a_run_that_lacks_a_value_does_not_count_for_it)
{
	struct point point;

	schema_init(&point_schema, &point);
	add_run(&point, 3000, NAN, false);
	add_run(&point, 3000, 1100, false);
	add_run(&point, 3000, 900, false);
	point_summarise(&point);
	assert_near(point.switch_ns.median, 2000, 0);
	assert_near(point.cv_percent, 7.07, 0.01);
	schema_clear(&point_schema, &point);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ten_published_runs_vary_by_8_7_percent),
		cmocka_unit_test(too_few_values_give_unknown_and_not_zero),
		cmocka_unit_test(the_interval_sees_the_order_of_the_runs),
		cmocka_unit_test(a_cost_under_a_tenth_of_the_hop_is_below_resolution),
		cmocka_unit_test(a_disturbed_run_does_not_count_in_the_share_of_a_mode),
		cmocka_unit_test(the_confidence_sequence_has_a_known_width),
		cmocka_unit_test(disturbed_runs_count_only_if_none_was_kept),
		cmocka_unit_test(a_negative_cost_is_kept_and_the_hop_is_judged),
		cmocka_unit_test(students_t_is_never_below_the_tables_and_at_most_2_percent_above),
		cmocka_unit_test(a_run_that_lacks_a_value_does_not_count_for_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
