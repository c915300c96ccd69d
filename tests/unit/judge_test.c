/* The judge of limits and changes, from both sides of each threshold. */
#include "tests/unit/unit.h"

#include "common/alloc.h"
#include "common/histogram.h"
#include "common/random.h"
#include "results/analysis/compare/compare.h"
#include "results/analysis/reproduce.h"

static enum rule_status limit_of_10(double low, double high, bool is_complete)
{
	return judge_limit((struct range){ low, high }, 10, is_complete);
}

TEST(a_limit_is_decided_by_the_whole_range)
{
	assert_int_equal(limit_of_10(1, 10, true), RULE_PASS);
	assert_int_equal(limit_of_10(1, 10.001, true), RULE_INCONCLUSIVE);
	assert_int_equal(limit_of_10(10, 20, true), RULE_INCONCLUSIVE);
	assert_int_equal(limit_of_10(10.001, 20, true), RULE_FAIL);
}

TEST(part_of_the_evidence_can_fail_but_cannot_pass)
{
	assert_int_equal(limit_of_10(1, 2, false), RULE_INCONCLUSIVE);
	assert_int_equal(limit_of_10(11, 12, false), RULE_FAIL);
	assert_int_equal(limit_of_10(11, NAN, false), RULE_FAIL);
	assert_int_equal(limit_of_10(1, NAN, true), RULE_INCONCLUSIVE);
	assert_int_equal(limit_of_10(1, INFINITY, true), RULE_INCONCLUSIVE);
	assert_int_equal(limit_of_10(NAN, NAN, true), RULE_INCONCLUSIVE);
	assert_int_equal(judge_limit((struct range){ 1, 2 }, NAN, true), RULE_INCONCLUSIVE);
}

TEST(a_change_has_a_status_and_a_direction)
{
	static const struct {
		struct range percent;
		bool is_complete;
		enum rule_status status;
		enum direction direction;
	} cases[] = {
		{ { -5, 5 }, true, RULE_PASS, DIRECTION_SAME },
		{ { -5, 5 }, false, RULE_INCONCLUSIVE, DIRECTION_INCONCLUSIVE },
		{ { -5.01, 1 }, true, RULE_PASS, DIRECTION_INCONCLUSIVE },
		{ { -1, 5.01 }, true, RULE_INCONCLUSIVE, DIRECTION_INCONCLUSIVE },
		{ { 0, 1 }, true, RULE_PASS, DIRECTION_SAME },
		{ { 0.01, 1 }, true, RULE_PASS, DIRECTION_SLOWER },
		{ { -1, 0 }, true, RULE_PASS, DIRECTION_SAME },
		{ { -1, -0.01 }, true, RULE_PASS, DIRECTION_FASTER },
		{ { 5, 9 }, true, RULE_INCONCLUSIVE, DIRECTION_SLOWER },
		{ { 5.01, 9 }, false, RULE_FAIL, DIRECTION_SLOWER },
		{ { NAN, NAN }, true, RULE_INCONCLUSIVE, DIRECTION_INCONCLUSIVE },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct change_judgement judgement =
			judge_change(cases[i].percent, 5, cases[i].is_complete);

		assert_int_equal(judgement.status, cases[i].status);
		assert_int_equal(judgement.direction, cases[i].direction);
	}
}

TEST(a_range_of_change_goes_from_the_best_case_to_the_worst)
{
	const struct range fresh = { 100, 120 };

	assert_near(range_of_change((struct range){ 80, 125 }, fresh).low, -20, 0);
	assert_near(range_of_change((struct range){ 80, 125 }, fresh).high, 50, 0);
	assert_true(range_of_change((struct range){ -1, 125 }, fresh).high == INFINITY);
}

/* Most samples take `ns`, and one each is far below and above, so that only the bin is known. */
TEST(a_percentile_over_its_limit_never_passes_and_one_a_percent_below_does)
{
	uint64_t seed = 1;

	for (unsigned i = 0; i < 200; i++) {
		SCOPED_FREE struct histogram *times = alloc_zeroed(1, sizeof(*times));
		const uint64_t ns = 100 + random_below(&seed, 200U << i % 16);

		for (unsigned sample = 0; sample < 1000; sample++)
			histogram_add(times, sample == 0 ? 1 : sample == 1 ? 2 * ns : ns);

		const struct range p99 =
			range_of_percentile(histogram_percentile_ns(times, 100), NAN);

		assert_int_not_equal(judge_limit(p99, (double)ns - 0.5, true), RULE_PASS);
		assert_int_not_equal(judge_limit(p99, (double)ns, true), RULE_FAIL);
		assert_int_equal(judge_limit(p99, (double)ns * 1.01, true), RULE_PASS);
		assert_int_equal(judge_limit(p99, (double)ns * 0.99, true), RULE_FAIL);
	}
}

TEST(the_worst_result_is_the_verdict_and_gives_the_exit_status)
{
	static const enum rule_status worse[] = { RULE_SKIPPED, RULE_PASS, RULE_INCONCLUSIVE,
						  RULE_FAIL, RULE_ERROR };
	static const int exits[] = { 0, 0, 3, 1, 2 };
	SCOPED(rule_results_free) struct rule_results results = { 0 };

	for (size_t i = 0; i < COUNT_OF(worse); i++) {
		rule_results_add(&results, &(struct rule_result){ .status = worse[i] });
		rule_results_add(&results, &(struct rule_result){ .status = worse[i ? i - 1 : 0] });
		assert_int_equal(rule_results_verdict(&results), worse[i]);
		assert_int_equal(rule_status_exit(worse[i]), exits[i]);
	}
	assert_int_equal(rule_results_count(&results, RULE_FAIL), 2);
}

/* With a published 100 ns, whose bounds are 85 and 115. */
static enum agreement agreement_of(double low_ns, double high_ns)
{
	SCOPED(document_clear) struct document doc, theirs;
	struct document *const both[] = { &doc, &theirs };

	for (size_t i = 0; i < COUNT_OF(both); i++) {
		document_init(both[i]);
		LIST_ADD_RECORD(both[i]->hosts, &host_schema);
		LIST_ADD_RECORD(both[i]->points, &point_schema)->host = 0;
	}
	doc.points.items->switch_ns = (struct figure){ (low_ns + high_ns) / 2, low_ns, high_ns };
	theirs.points.items->switch_ns.median = 100;
	agreement_add_row(&theirs, 0)->measured_index = 0;
	agreement_conclude(&doc, &theirs, "theirs");
	return doc.reproduction->figures.items->agreement;
}

TEST(a_figure_is_reproduced_only_if_its_whole_ci_is_within_the_bounds)
{
	assert_int_equal(agreement_of(85, 115), AGREEMENT_WITHIN);
	assert_int_equal(agreement_of(84.9, 100), AGREEMENT_UNKNOWN);
	assert_int_equal(agreement_of(100, 115.1), AGREEMENT_UNKNOWN);
	assert_int_equal(agreement_of(115, 130), AGREEMENT_UNKNOWN);
	assert_int_equal(agreement_of(115.1, 130), AGREEMENT_ABOVE);
	assert_int_equal(agreement_of(70, 85), AGREEMENT_UNKNOWN);
	assert_int_equal(agreement_of(70, 84.9), AGREEMENT_BELOW);
}

/* Welch's degrees of freedom: 1 and 10 where one side has all the variance, and 4 for like sides.
 */
TEST(the_side_that_varies_gives_the_degrees_of_freedom)
{
	const struct boots two = { 2, 1, 0.02 }, three = { 3, 1, 0.015 }, eleven = { 11, 1, 0.11 };

	assert_near(log(boots_reach(two, (struct boots){ 11, 1, 0 })), 1.2706, 1e-3);
	assert_near(log(boots_reach((struct boots){ 2, 1, 0 }, eleven)), 0.2228, 1e-3);
	assert_near(log(boots_reach(three, three)), 0.2776, 1e-3);
}

TEST(a_sign_needs_the_whole_range_on_one_side_of_zero)
{
	assert_int_equal(judge_sign((struct range){ 0.01, 1 }), DIRECTION_SLOWER);
	assert_int_equal(judge_sign((struct range){ -1, -0.01 }), DIRECTION_FASTER);
	assert_int_equal(judge_sign((struct range){ 0, 0 }), DIRECTION_INCONCLUSIVE);
}

TEST(a_figure_passes_only_if_it_is_stable_or_imported)
{
	static const struct {
		enum figure_status figure;
		enum rule_status status;
		double ns;
		const char *reason;
		const char *observed;
	} cases[] = {
		{ FIGURE_STABLE, RULE_PASS, 500, NULL, "stable at 500 ns" },
		{ FIGURE_IMPORTED, RULE_PASS, 500, NULL, "imported at 500 ns" },
		{ FIGURE_UNSTABLE, RULE_INCONCLUSIVE, 500, "drift", "unstable at 500 ns: drift" },
		{ FIGURE_FAILED, RULE_ERROR, 500, NULL, "failed" },
		{ FIGURE_SKIPPED, RULE_SKIPPED, NAN, NULL, "skipped" },
		{ FIGURE_PLANNED, RULE_SKIPPED, NAN, NULL, "planned" },
	};
	SCOPED(rule_results_free) struct rule_results results = { 0 };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct rule_result *result = rule_results_add_figure(
			&results, "run", 7, "ring", &(struct figure){ cases[i].ns },
			cases[i].figure, cases[i].reason);

		assert_int_equal(result->status, cases[i].status);
		assert_string_equal(result->observed, cases[i].observed);
		assert_int_equal(result->host, 7);
	}
	rule_result_explain(results.items, "first");
	rule_result_explain(results.items, NULL);
	rule_result_explain(results.items, "second");
	assert_string_equal(results.items->remedy, "first\nsecond");
}

TEST(samples_that_fill_little_of_the_time_give_the_shortest_as_its_percentile)
{
	SCOPED_FREE struct histogram *times = alloc_zeroed(1, sizeof(*times));

	for (unsigned i = 0; i < 1000; i++)
		histogram_add(times, 100 + i % 2);
	assert_near(histogram_time_percentile_ns(times, 1000000000, 100), 100, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_limit_is_decided_by_the_whole_range),
		cmocka_unit_test(part_of_the_evidence_can_fail_but_cannot_pass),
		cmocka_unit_test(a_change_has_a_status_and_a_direction),
		cmocka_unit_test(a_range_of_change_goes_from_the_best_case_to_the_worst),
		cmocka_unit_test(
			a_percentile_over_its_limit_never_passes_and_one_a_percent_below_does),
		cmocka_unit_test(the_worst_result_is_the_verdict_and_gives_the_exit_status),
		cmocka_unit_test(a_figure_is_reproduced_only_if_its_whole_ci_is_within_the_bounds),
		cmocka_unit_test(the_side_that_varies_gives_the_degrees_of_freedom),
		cmocka_unit_test(a_sign_needs_the_whole_range_on_one_side_of_zero),
		cmocka_unit_test(a_figure_passes_only_if_it_is_stable_or_imported),
		cmocka_unit_test(
			samples_that_fill_little_of_the_time_give_the_shortest_as_its_percentile),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
