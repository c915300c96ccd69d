/* Paired differences, played against scripted hosts. */
#include "tests/unit/unit.h"

#include "results/analysis/analysis.h"
#include "results/model/stats.h"
#include "tests/unit/scripted_host.h"

#define HOP_IN_SWITCHES 1.5

static double planted_percent; /* of the hop */
static double scatter_percent; /* of the switch, either way */

static const struct versus *compare(script *play, uint64_t seed)
{
	const struct rule rule = host.rule;

	host_reset(NULL);
	host.rule = rule;
	host.seed = seed << 32;
	host.compares = true;
	assert_int_equal(host_play(play, 2), 0);
	return host.points[1].versus;
}

SCRIPT(planted)
{
	moment->switch_factor += scatter_percent / 100 * host_noise();
	if (moment->point == 1)
		moment->switch_factor += HOP_IN_SWITCHES * planted_percent / 100;
}

SCRIPT(planted_on_two_speeds_and_a_drifting_clock)
{
	planted(moment);
	moment->clock_hz *= 1 - 0.003 * host.now_ns / 1e9;
	if (fmod(host.now_ns, 730e6) > 300e6)
		host_contend(moment);
}

SCRIPT(planted_on_a_busy_host)
{
	planted(moment);
	host_contend(moment);
}

TEST(a_large_change_is_given_for_the_switch_and_for_the_hop)
{
	planted_percent = 100;
	scatter_percent = 2;

	const struct versus *versus = compare(planted, 0);

	assert_int_equal(versus->verdict, DIRECTION_SLOWER);
	assert_false(versus->contended);
	assert_near(versus->hop_percent.median, 100, 0.5);
	assert_near(versus->hop_ns.median, 3000, 10);
	assert_near(versus->switch_percent.median, 150, 1);
	assert_near(versus->switch_ns.median, 3000, 10);
	assert_int_equal(versus->pairs, host.runs / 2);
	assert_near(host.now_ns, 1e9, 0.1e9);
	planted_percent = -20;
	assert_int_equal(compare(planted, 0)->verdict, DIRECTION_FASTER);
}

TEST(a_wake_up_on_either_side_leaves_only_the_hop)
{
	planted_percent = scatter_percent = 2;
	for (size_t side = 0; side < 2; side++) {
		const struct versus *versus = compare(planted, 0);

		host.points[side].cross_cpu = true;
		versus_judge(&host.points[0], &host.points[1]);
		assert_true(isnan(versus->switch_ns.median) && versus->hop_ns.median > 0);
		assert_true(isnan(versus->switch_percent.median) != 0);
	}
	host.points[1].cross_cpu = false;
	host.points[0].below_resolution = true;
	versus_judge(&host.points[0], &host.points[1]);
	assert_true(isnan(host.points[1].versus->switch_percent.median) &&
		    host.points[1].versus->switch_ns.median > 0);
}

SCRIPT(only_the_second_of_three_scatters)
{
	if (moment->point == 1)
		planted(moment);
}

TEST(a_group_goes_on_until_each_of_its_differences_is_known)
{
	scatter_percent = 12;
	planted_percent = 5;
	host.rule.min_time_ns = 0;
	host.compares = true;
	assert_int_equal(host_play(only_the_second_of_three_scatters, 3), 0);
	assert_true(versus_is_settled(host.points[1].versus));
}

static unsigned count_verdicts(script *play, enum direction verdict)
{
	unsigned count = 0;

	for (uint64_t seed = 0; seed < 20; seed++)
		count += compare(play, seed)->verdict == verdict;
	return count;
}

TEST(one_percent_is_found_and_nothing_is_the_same)
{
	scatter_percent = 5;
	planted_percent = 1;
	assert_in_range(
		count_verdicts(planted_on_two_speeds_and_a_drifting_clock, DIRECTION_SLOWER), 19,
		20);
	planted_percent = 0;
	assert_in_range(count_verdicts(planted_on_two_speeds_and_a_drifting_clock, DIRECTION_SAME),
			18, 20);
}

TEST(stable_points_go_on_together_until_the_difference_is_known)
{
	scatter_percent = 12;
	planted_percent = 5;
	host.rule.min_time_ns = 0;

	const struct versus *versus = compare(planted, 0);

	assert_in_range(versus->pairs, 200, 1200);
	assert_int_equal(host.points[0].runs.count, host.points[1].runs.count);
	assert_near(versus->hop_percent.ci_low, 4, 0.8);
	assert_near(versus->hop_percent.ci_high, 6, 0.8);
	planted_percent = 0;
	scatter_percent = 5;
	host.rule.max_runs = 30;
	assert_int_equal(compare(planted, 0)->verdict, DIRECTION_INCONCLUSIVE);
	assert_int_equal(host.points[1].status, FIGURE_STABLE);
}

TEST(a_busy_host_still_gives_an_answer_and_says_so)
{
	scatter_percent = 2;
	planted_percent = 10;

	const struct versus *versus = compare(planted_on_a_busy_host, 0);

	assert_int_equal(versus->verdict, DIRECTION_SLOWER);
	assert_true(versus->contended);
	assert_near(versus->hop_percent.median, 10, 0.5);
}

/* What a save can do between two reviews: find the pairs enough, and then take a verdict back. */
SCRIPT(saved_while_the_second_point_turns_unstable)
{
	planted(moment);
	if (moment->run % 7 == 0 && moment->run > 100) {
		host.measurements[0].is_awaited = host.measurements[1].is_awaited = false;
		host.points[0].status = FIGURE_STABLE;
		host.points[1].status = FIGURE_UNSTABLE;
	}
}

TEST(saving_keeps_the_pairs_in_step)
{
	scatter_percent = 5;
	host.rule.max_time_ns = 8e9;
	host.rule.precision_percent = 0.01;
	compare(saved_while_the_second_point_turns_unstable, 0);
	assert_in_range(host.points[0].runs.count, 150, 5000);
	assert_in_range(host.points[1].runs.count, host.points[0].runs.count - 1,
			host.points[0].runs.count + 1); /* the time may end within a round */
}

SCRIPT(planted_beside_a_task)
{
	planted(moment);
	moment->has_interference = true;
}

SCRIPT(second_point_is_not_supported)
{
	moment->rc = moment->point == 1 ? -EOPNOTSUPP : 0;
}

TEST(a_shared_cpu_or_a_skipped_point_gives_no_difference)
{
	assert_int_equal(compare(planted_beside_a_task, 0)->pairs, 0);
	assert_int_equal(host.points[1].versus->verdict, DIRECTION_INCONCLUSIVE);
	assert_int_equal(compare(second_point_is_not_supported, 0)->verdict,
			 DIRECTION_INCONCLUSIVE);
	assert_int_equal(host.points[0].status, FIGURE_STABLE);
}

/* A reference with hops of 1000 ns, and a point whose hops spread evenly from `low` to `high`. */
static struct point pair[2];

static void plant_pairs(size_t count, double low_ns, double high_ns)
{
	for (size_t side = 0; side < 2; side++) {
		schema_clear(&point_schema, &pair[side]);
		for (size_t i = 0; i < count; i++)
			LIST_ADD_RECORD(pair[side].runs, &run_schema)->hop_ns =
				side ? low_ns + (high_ns - low_ns) * (double)i / (double)(count - 1)
				     : 1000;
	}
	pair[1].versus = schema_new(&versus_schema);
	pair[1].versus->precision_percent = 1;
}

static void disturb(size_t side, size_t count, enum disturbance disturbance)
{
	for (size_t i = 0; i < count; i++) {
		pair[side].runs.items[i].disturbed = true;
		pair[side].runs.items[i].disturbance = disturbance;
	}
}

static const struct versus *judged(void)
{
	versus_judge(&pair[0], &pair[1]);
	return pair[1].versus;
}

/* The CI of 17 pairs goes from the lowest to the highest. */
TEST(same_needs_the_whole_ci_within_the_precision)
{
	plant_pairs(17, 990.1, 1009.9);
	assert_int_equal(judged()->verdict, DIRECTION_SAME);
	assert_true(versus_is_settled(judged()));
	plant_pairs(17, 999, 1010.1);
	assert_int_equal(judged()->verdict, DIRECTION_INCONCLUSIVE);
	assert_false(versus_is_settled(judged()));
	plant_pairs(17, 989.9, 1001);
	assert_int_equal(judged()->verdict, DIRECTION_INCONCLUSIVE);
	plant_pairs(17, 1009, 1009);
	pair[1].runs.items[0].hop_ns = 991; /* far from the median, but within the precision of 0 */
	assert_true(versus_is_settled(judged()));
	plant_pairs(16, 1000, 1000);
	assert_int_equal(judged()->verdict, DIRECTION_INCONCLUSIVE);
}

TEST(the_precision_of_a_change_is_a_share_of_the_slower_hop)
{
	plant_pairs(17, 1980.1, 2019.9);
	assert_true(versus_is_settled(judged()));
	plant_pairs(17, 1979.9, 2020.1);
	assert_false(versus_is_settled(judged()));
	plant_pairs(17, 490.1, 509.9);
	assert_true(versus_is_settled(judged()));
	pair[1].runs.items[0].hop_ns = 489.9;
	assert_false(versus_is_settled(judged()));
	plant_pairs(17, 490.1, 509.9);
	pair[1].runs.items[16].hop_ns = 510.1;
	assert_false(versus_is_settled(judged()));
}

TEST(a_pair_needs_both_runs_and_a_quarter_at_full_speed_is_enough)
{
	for (size_t side = 0; side < 2; side++) {
		plant_pairs(100, 1000, 1000);
		disturb(side, 75, DISTURBANCE_HOST_SPEED);
		assert_int_equal(judged()->pairs, 25);
		assert_false(judged()->contended);
		disturb(side, 76, DISTURBANCE_HOST_SPEED);
		assert_int_equal(judged()->pairs, 100);
		assert_true(judged()->contended);
		disturb(side, 2, DISTURBANCE_CPU_SHARED);
		assert_int_equal(judged()->pairs, 98);
		pair[side].runs.count--;
		assert_int_equal(judged()->pairs, 97);
	}
}

/* An ordinary 95% interval would miss in about 40% of these. */
TEST(the_interval_holds_however_often_it_is_looked_at)
{
	unsigned missed = 0;

	for (unsigned series = 0; series < 200; series++) {
		double values[300];
		bool has_missed = false;

		for (size_t count = 1; count <= COUNT_OF(values); count++) {
			values[count - 1] = host_noise();

			const struct figure figure = stats_median_sequence(values, count);

			assert_int_equal(isnan(figure.ci_low) != 0, count < 17);
			has_missed |= figure.ci_low > 0 || figure.ci_high < 0;
		}
		missed += has_missed;
	}
	assert_in_range(missed, 1, 10);
}

static size_t slow_point, full_speed_pairs; /* of 100 */

SCRIPT(one_point_is_slow_at_last)
{
	if (moment->point == slow_point && moment->run >= full_speed_pairs)
		host_contend(moment);
}

TEST(only_pairs_of_two_kept_runs_count_if_they_are_a_quarter_of_all)
{
	host.rule.min_time_ns = 10e9;
	host.rule.max_runs = 100;
	for (slow_point = 0; slow_point < 2; slow_point++) {
		full_speed_pairs = 25;

		const struct versus *versus = compare(one_point_is_slow_at_last, 0);

		assert_int_equal(versus->pairs, 25);
		assert_false(versus->contended);
		assert_near(versus->hop_percent.median, 0, 0.5);
		full_speed_pairs = 24;
		versus = compare(one_point_is_slow_at_last, 0);
		assert_int_equal(versus->pairs, 100);
		assert_true(versus->contended);
	}
}

SCRIPT(one_point_fails_after_1_s)
{
	planted(moment);
	moment->rc = moment->point == slow_point && host.now_ns > 1e9 ? -EXDEV : 0;
}

TEST(a_failure_on_either_side_takes_the_verdict_back)
{
	scatter_percent = 2;
	planted_percent = 10;
	host.rule.min_time_ns = 2e9;
	for (slow_point = 0; slow_point < 2; slow_point++)
		assert_int_equal(compare(one_point_fails_after_1_s, 0)->verdict,
				 DIRECTION_INCONCLUSIVE);
}

/* Two ring sizes, each with three sizes of data. */
TEST(each_point_is_compared_with_the_first_that_differs_only_in_the_axis)
{
	SCOPED(document_clear) struct document doc;
	struct measurement all[6] = { 0 };
	struct error err;

	document_init(&doc);
	host.rule.versus = AXIS_BIT(AXIS_SIZE);
	for (size_t i = 0; i < COUNT_OF(all); i++) {
		struct point *point = LIST_ADD_RECORD(doc.points, &point_schema);

		point->config.processes = 2 + (int64_t)(i % 2);
		point->config.size_bytes = 1024 * (int64_t)(i / 2);
		if (i < 2)
			assert_int_equal(groups_plan(&doc, &host.rule, &err), -EINVAL);
	}
	assert_int_equal(groups_plan(&doc, &host.rule, &err), 0);
	for (size_t i = 0; i < COUNT_OF(all); i++)
		all[i].point = &doc.points.items[i];
	groups_link(&doc, all, COUNT_OF(all));
	for (size_t first = 0; first < 2; first++) {
		size_t others = 0;

		assert_null(all[first].point->versus);
		for (const struct measurement *each = all[first].next_in_group; each;
		     each = each->next_in_group, others++) {
			assert_ptr_equal(each->reference, &all[first]);
			assert_int_equal(each->point->config.processes, 2 + first);
			assert_int_equal(each->point->versus->pairs, 0);
			assert_near(each->point->versus->precision_percent, 1, 0);
		}
		assert_int_equal(others, 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_A_NEW_HOST(a_large_change_is_given_for_the_switch_and_for_the_hop),
		ON_A_NEW_HOST(a_wake_up_on_either_side_leaves_only_the_hop),
		ON_A_NEW_HOST(a_group_goes_on_until_each_of_its_differences_is_known),
		ON_A_NEW_HOST(one_percent_is_found_and_nothing_is_the_same),
		ON_A_NEW_HOST(stable_points_go_on_together_until_the_difference_is_known),
		ON_A_NEW_HOST(a_busy_host_still_gives_an_answer_and_says_so),
		ON_A_NEW_HOST(saving_keeps_the_pairs_in_step),
		ON_A_NEW_HOST(a_shared_cpu_or_a_skipped_point_gives_no_difference),
		cmocka_unit_test(same_needs_the_whole_ci_within_the_precision),
		cmocka_unit_test(the_precision_of_a_change_is_a_share_of_the_slower_hop),
		cmocka_unit_test(a_pair_needs_both_runs_and_a_quarter_at_full_speed_is_enough),
		ON_A_NEW_HOST(the_interval_holds_however_often_it_is_looked_at),
		ON_A_NEW_HOST(only_pairs_of_two_kept_runs_count_if_they_are_a_quarter_of_all),
		ON_A_NEW_HOST(a_failure_on_either_side_takes_the_verdict_back),
		ON_A_NEW_HOST(each_point_is_compared_with_the_first_that_differs_only_in_the_axis),
	};

	return cmocka_run_group_tests(tests, NULL, host_reset);
}
