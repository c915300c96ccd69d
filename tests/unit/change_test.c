/* The range and the verdict of one compared figure, on known answers. The threshold is 10%. */
#include "tests/unit/unit.h"

#include "common/alloc.h"
#include "results/analysis/compare/compare.h"

#define MOST_RESULTS 4

static struct side {
	struct point points[MOST_RESULTS];
	struct boot_result results[MOST_RESULTS];
	size_t count;
} base, fresh;

static struct point *const before = base.points, *const after = fresh.points;
static struct judging judging;
static struct change change;

static int reset(UNUSED void **state)
{
	while (base.count)
		schema_clear(&point_schema, &base.points[--base.count]);
	while (fresh.count)
		schema_clear(&point_schema, &fresh.points[--fresh.count]);
	schema_clear(&change_schema, &change);
	schema_init(&change_schema, &change);
	judging = (struct judging){ 10, 1U << QUANTITY_SWITCH, .same_cpu_model = true,
				    .same_estimator = true };
	return 0;
}

static struct figure exactly(double ns)
{
	return (struct figure){ ns, ns, ns, ns };
}

/* A stable result of a small ring. */
static struct point *add(struct side *side, size_t boot, double ns)
{
	struct point *point = &side->points[side->count];

	schema_init(&point_schema, point);
	point->status = FIGURE_STABLE;
	point->config.processes = 2;
	point->config.size_bytes = 0;
	point->switch_ns = exactly(ns);
	side->results[side->count++] = (struct boot_result){ boot, &point->series, point };
	return point;
}

/* Starts again, with one result a side, of the same boot. */
static void start(double base_ns, double new_ns)
{
	reset(NULL);
	add(&base, 0, base_ns);
	add(&fresh, 0, new_ns);
}

static struct run *add_run(struct point *point, double hop_ns)
{
	struct run *run = LIST_ADD_RECORD(point->runs, &run_schema);

	run->hop_ns = hop_ns;
	run->overhead_ns = 0;
	return run;
}

static void unsettle(struct point *point, enum series_cause cause, size_t kept_runs)
{
	point->status = FIGURE_UNSTABLE;
	point->cause = cause;
	while (kept_runs--)
		add_run(point, point->switch_ns.median);
}

static enum rule_status verdict(void)
{
	schema_clear(&change_schema, &change);
	schema_init(&change_schema, &change);
	change_of_results(&judging, &(struct boot_results){ base.results, base.count },
			  &(struct boot_results){ fresh.results, fresh.count }, QUANTITY_SWITCH,
			  &change);
	return change.verdict;
}

/* The range is that of NEW over BASE. */
#define assert_judged(status, cause_, low, high)                                             \
	do {                                                                                 \
		assert_int_equal(verdict(), status);                                         \
		assert_int_equal(change.cause, cause_);                                      \
		assert_near(1 + change.judged_low_percent / 100, low, 1e-4);                 \
		assert_near(1 / (1 + change.judged_high_percent / 100), 1.0 / (high), 1e-4); \
	} while (0)

#define assert_withheld(status, cause_, words)          \
	do {                                            \
		assert_int_equal(verdict(), status);    \
		assert_int_equal(change.cause, cause_); \
		assert_contains(change.reason, words);  \
	} while (0)

TEST(both_intervals_count_and_a_median_stands_in_for_a_missing_one)
{
	start(100, 105);
	before->switch_ns = (struct figure){ 100, 96, 125 };
	after->switch_ns = (struct figure){ 105, 100, 120 };
	assert_judged(RULE_INCONCLUSIVE, CAUSE_STRADDLES, 0.8, 1.25);
	assert_true(change.base_ns == 100 && change.new_ns == 105 && change.change_percent == 5);
	assert_true(change.change_low_percent == -20 && change.change_high_percent == 25);
	assert_false(change.by_medians);
	for (size_t i = 0; i < 4; i++) {
		double *const ends[] = { &before->switch_ns.ci_low, &before->switch_ns.ci_high,
					 &after->switch_ns.ci_low, &after->switch_ns.ci_high };

		start(100, 105);
		*ends[i] = NAN;
		assert_judged(RULE_PASS, CAUSE_NONE, 1.05, 1.05);
		assert_true(change.by_medians && change.change_high_percent == 5);
		*ends[3 - i] = NAN;
		verdict();
		assert_true(isnan(change.change_high_percent) != 0);
	}
}

TEST(without_an_interval_the_spread_of_the_kept_runs_counts)
{
	start(100, 100);
	add_run(after, 90);
	add_run(after, 120);
	add_run(after, 105);
	add_run(after, 500)->disturbed = true;
	add_run(after, 50)->disturbed = true;
	assert_judged(RULE_PASS, CAUSE_NONE, 1, 1);
	after->switch_ns.ci_low = after->switch_ns.ci_high = NAN;
	assert_judged(RULE_INCONCLUSIVE, CAUSE_STRADDLES, 0.9, 1.2);
	after->runs.items[0].disturbed = after->runs.items[1].disturbed = true;
	assert_judged(RULE_PASS, CAUSE_NONE, 1, 1);
}

TEST(the_same_means_within_5_percent_however_high_the_threshold)
{
	start(100, 100);
	after->switch_ns.ci_high = 104.9;
	assert_true(verdict() == RULE_PASS && change.direction == DIRECTION_SAME);
	after->switch_ns.ci_high = 105.1;
	assert_true(verdict() == RULE_PASS && change.direction == DIRECTION_INCONCLUSIVE);
}

TEST(an_unstable_figure_is_widened_by_its_noise_and_by_what_disturbed_it)
{
	static const struct {
		enum series_cause cause;
		enum series_lack lacks;
		size_t kept_runs;
		double cv_percent, low, high;
	} cases[] = {
		{ SERIES_DRIFT, LACKS_NARROW_INTERVAL, 20, 3, 1 / 1.2, 1.2 },
		{ SERIES_DRIFT, LACKS_LOW_CV, 20, 25, 1 / 1.5, 1.5 },
		{ SERIES_TOO_FEW_RUNS, LACKS_RUNS, 19, 3, 0.5 / 1.2, 1.2 },
		{ SERIES_TOO_FEW_RUNS, LACKS_RUNS, 0, 3, 0, 1.2 },
		{ SERIES_HOST_SPEED, LACKS_LOW_CV, 20, 3, 0.5 / 1.2, 1.2 },
		{ SERIES_HOST_SPEED, LACKS_RUNS, 0, 3, 0.5 / 1.2, 1.2 },
		{ SERIES_CPU_SHARED, LACKS_LOW_CV, 20, 3, 0, 1.2 },
		{ SERIES_CPU_UNCHECKED, LACKS_NOTHING, 20, 3, 0, 1.2 },
		{ SERIES_DRIFT, LACKS_FREE_CPU, 20, 3, 0, 1.2 },
	};

	for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
		struct point *point = i % 2 ? before : after;
		const double low = cases[i / 2].low, high = cases[i / 2].high;

		start(100, 100);
		unsettle(point, cases[i / 2].cause, cases[i / 2].kept_runs);
		point->lacks = cases[i / 2].lacks;
		point->cv_percent = cases[i / 2].cv_percent;
		assert_judged(RULE_INCONCLUSIVE, CAUSE_UNSTABLE, i % 2 ? 1 / high : low,
			      i % 2 ? 1 / low : high);
		assert_string_equal(change.reason, i % 2 ? "unstable in BASE" : "unstable in NEW");
	}
	start(100, 100);
	unsettle(after, SERIES_DRIFT, 20);
	after->switch_ns = (struct figure){ 100, 50, 150 };
	assert_judged(RULE_INCONCLUSIVE, CAUSE_UNSTABLE, 0.5, 1.5);
}

TEST(a_contended_figure_is_an_upper_bound_unless_both_are)
{
	start(100, 200);
	after->contended = true;
	assert_judged(RULE_INCONCLUSIVE, CAUSE_CONTENDED, 0, 2);
	assert_true(change.new_contended && !change.base_contended);
	assert_contains(change.reason, "in NEW");
	before->contended = true;
	assert_judged(RULE_FAIL, CAUSE_NONE, 2 / 1.1, 2 * 1.1);
	after->switch_ns = exactly(105);
	assert_withheld(RULE_INCONCLUSIVE, CAUSE_CONTENDED, "in either");
	after->contended = false;
	assert_judged(RULE_INCONCLUSIVE, CAUSE_CONTENDED, 1.05, INFINITY);
	assert_true(!change.new_contended && change.base_contended);
	assert_contains(change.reason, "in BASE");
}

TEST(the_range_covers_both_time_and_cycles)
{
	start(100, 120);
	before->clock_hz = 3e9;
	after->clock_hz = 2.4e9;
	assert_judged(RULE_INCONCLUSIVE, CAUSE_HOST_SPEED, 0.96, 1.2);
	assert_contains(change.reason, "the clock fell by 20%");
	after->clock_hz = 3.6e9;
	assert_judged(RULE_FAIL, CAUSE_NONE, 1.2, 1.44);
	after->switch_ns = exactly(80);
	assert_judged(RULE_PASS, CAUSE_NONE, 0.8, 0.96);
	after->switch_ns = exactly(100);
	assert_judged(RULE_FAIL, CAUSE_NONE, 1.2, 1.2);
	assert_true(change.in_cycles);
	assert_contains(change.reason, "in cycles");
	judging.same_cpu_model = false;
	assert_judged(RULE_PASS, CAUSE_NONE, 1, 1);
}

TEST(only_what_stays_on_the_core_can_fail_in_cycles_alone)
{
	for (size_t i = 0; i < 2; i++) {
		struct point *point = i ? before : after;

		start(100, 100);
		before->clock_hz = 3e9;
		after->clock_hz = 3.6e9;
		point->config.size_bytes = 128 * KIB + 1;
		assert_judged(RULE_INCONCLUSIVE, CAUSE_HOST_SPEED, 1, 1.2);
		point->config.size_bytes = 128 * KIB;
		assert_int_equal(verdict(), RULE_FAIL);
		point->cross_cpu = true;
		assert_int_equal(verdict(), RULE_INCONCLUSIVE);
		point->cross_cpu = false;
		point->mixed_classes = true;
		assert_int_equal(verdict(), RULE_INCONCLUSIVE);
		point->mixed_classes = false;
		point->config.size_bytes = -1;
		assert_int_equal(verdict(), RULE_INCONCLUSIVE);
		point->config.size_bytes = 0;
		point->config.placement = alloc_string("unpinned");
		assert_int_equal(verdict(), RULE_INCONCLUSIVE);
	}
}

TEST(without_a_clock_the_same_probe_on_the_same_model_gives_the_speed)
{
	start(100, 100);
	before->probe_quiet_ns = 1200;
	after->probe_quiet_ns = 1000;
	assert_judged(RULE_INCONCLUSIVE, CAUSE_HOST_SPEED, 1, 1.2);
	assert_contains(change.reason, "own speed rose by 20%");
	judging.same_estimator = false;
	assert_judged(RULE_PASS, CAUSE_NONE, 1, 1);
	judging.same_estimator = true;
	judging.same_cpu_model = false;
	assert_judged(RULE_PASS, CAUSE_NONE, 1, 1);
	judging.same_cpu_model = true;
	after->clock_hz = 3e9;
	assert_judged(RULE_PASS, CAUSE_NONE, 1, 1);
	before->clock_hz = 3e9;
	after->clock_hz = after->probe_quiet_ns = 0;
	assert_judged(RULE_PASS, CAUSE_NONE, 1, 1);
}

TEST(only_a_figure_that_the_baseline_never_had_may_be_missing)
{
	static const struct {
		enum figure_status base, fresh;
		enum rule_status verdict;
		enum change_cause cause;
		const char *reason;
	} cases[] = {
		{ FIGURE_SKIPPED, FIGURE_STABLE, RULE_SKIPPED, CAUSE_ADDED, "skipped in BASE" },
		{ FIGURE_SKIPPED, FIGURE_SKIPPED, RULE_SKIPPED, CAUSE_SKIPPED, "skipped in BASE" },
		{ FIGURE_FAILED, FIGURE_STABLE, RULE_INCONCLUSIVE, CAUSE_MISSING,
		  "failed in BASE" },
		{ FIGURE_STABLE, FIGURE_FAILED, RULE_INCONCLUSIVE, CAUSE_MISSING, "failed in NEW" },
		{ FIGURE_STABLE, FIGURE_SKIPPED, RULE_INCONCLUSIVE, CAUSE_MISSING,
		  "skipped in NEW" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		start(100, 100);
		before->status = cases[i].base;
		after->status = cases[i].fresh;
		assert_withheld(cases[i].verdict, cases[i].cause, cases[i].reason);
		assert_int_equal(!isnan(change.base_ns), cases[i].base == FIGURE_STABLE);
		assert_int_equal(!isnan(change.new_ns), cases[i].fresh == FIGURE_STABLE);
	}
	start(100, NAN);
	assert_withheld(RULE_INCONCLUSIVE, CAUSE_MISSING, "no figure in NEW");
	reset(NULL);
	add(&base, 0, 100);
	assert_withheld(RULE_INCONCLUSIVE, CAUSE_MISSING, "not in NEW");
	reset(NULL);
	add(&fresh, 0, 100)->status = FIGURE_FAILED;
	after->clock_hz = 3e9;
	after->probe_quiet_ns = 1000;
	assert_withheld(RULE_SKIPPED, CAUSE_ADDED, "not in BASE");
}

TEST(figures_of_different_things_are_not_compared)
{
	for (size_t i = 0; i < 2; i++) {
		struct point *one = i ? before : after, *other = i ? after : before;

		start(100, 100);
		one->mode = MODE_APART;
		one->variant_command = alloc_string("a");
		assert_int_equal(verdict(), RULE_PASS);
		other->mode = MODE_ONE_CPU;
		assert_withheld(RULE_INCONCLUSIVE, CAUSE_INCOMPARABLE, "shared a CPU");
		add(i ? &fresh : &base, 0, 100)->mode =
			MODE_APART; /* a side with both modes has none */
		assert_int_equal(verdict(), RULE_PASS);
		other[1].variant_command = alloc_string("a");
		other->variant_command = alloc_string("a");
		assert_int_equal(verdict(), RULE_PASS);
		one->variant_command[0] = 'b';
		assert_withheld(RULE_INCONCLUSIVE, CAUSE_INCOMPARABLE, "different commands");
		one->variant_command[0] = 'a';
		add(i ? &base : &fresh, 0, 100)->variant_command = alloc_string("b");
		add(i ? &base : &fresh, 0, 100)->variant_command = alloc_string("a");
		assert_withheld(RULE_INCONCLUSIVE, CAUSE_INCOMPARABLE, "different commands");
		start(100, 100);
		add(i ? &base : &fresh, 0, 100)->below_resolution = true;
		add(i ? &base : &fresh, 0, 100);
		assert_withheld(RULE_INCONCLUSIVE, CAUSE_INCOMPARABLE, "below resolution");
		start(100, 100);
		one->switch_ns = exactly(0);
		assert_withheld(RULE_INCONCLUSIVE, CAUSE_INCOMPARABLE, i ? "BASE's" : "NEW's");
		assert_int_equal(isnan(change.change_low_percent) != 0, i);
	}
}

/* Of 10,000 hops, the slowest 200 are spread evenly over 1,000 to 1,200 ns. */
static void add_tail(struct point *point)
{
	struct distribution *hops = &(point->tail_ns = schema_new(&tail_schema))->hops;

	hops->samples = 10000;
	hops->p99 = 1100;
	hops->p999 = 1190;
	hops->max = 1200;
	LIST_ADD(hops->histogram, ((struct distribution_bucket){ 500, 600, 9800 }));
	LIST_ADD(hops->histogram, ((struct distribution_bucket){ 1000, 1200, 200 }));
}

TEST(a_percentile_is_as_unsure_as_the_count_of_hops_beyond_it)
{
	start(100, 100);
	assert_true(isnan(change_side_of(after, NULL, QUANTITY_P99).figure.median) != 0);
	add_tail(after);
	after->tail_ns->hops.p99 *= 1.01; /* it is more exact than the buckets */

	const struct figure p99 = change_side_of(after, NULL, QUANTITY_P99).figure,
			    p999 = change_side_of(after, NULL, QUANTITY_P999).figure,
			    max = change_side_of(after, NULL, QUANTITY_MAX).figure;

	assert_near(p99.ci_low, 1.01 * (1100 - 2 * sqrt(99)), 1e-6);
	assert_near(p99.ci_high, 1.01 * (1100 + 2 * sqrt(99)), 1e-6);
	assert_near(p999.ci_high, 1190 + 2 * sqrt(9.99), 1e-6);
	assert_true(max.median == 1200 && isnan(max.ci_high));
	after->tail_ns->reason = alloc_string("interrupted");
	assert_true(isnan(change_side_of(after, NULL, QUANTITY_P99).figure.median) != 0);
}

TEST(one_boot_a_side_gets_an_allowance_and_its_results_span_the_range)
{
	start(100, 108);
	assert_judged(RULE_PASS, CAUSE_NONE, 1.08, 1.08);
	fresh.results[0].boot = 1;
	assert_judged(RULE_INCONCLUSIVE, CAUSE_ONE_BOOT, 1.08 / 1.05, 1.08 * 1.05);
	assert_true(change.across_boots);
	start(100, 100);
	after->switch_ns = (struct figure){ 80, 70, 80 };
	add(&fresh, 0, 125)->switch_ns.ci_high = 130;
	assert_judged(RULE_INCONCLUSIVE, CAUSE_STRADDLES, 0.7, 1.3);
	assert_near(change.new_ns, 100, 1e-9);
	assert_int_equal(change.new_boots, 1);
}

/* The logarithms of the two boots are 0.02 apart, so their variance is 0.0002. */
TEST(each_boot_counts_once_and_a_single_boot_varies_like_the_other_side)
{
	const double reach = exp(12.707 * sqrt(0.0002 + 0.0002 / 2));

	for (size_t i = 0; i < 2; i++) {
		struct side *side = i ? &base : &fresh;

		reset(NULL);
		add(i ? &fresh : &base, 0, 100);
		add(side, 1, 100 * exp(-0.01));
		add(side, 2, 100 * exp(0.01) * 2);
		add(side, 2, 100 * exp(0.01) / 2);
		add(side, 2, 100 * exp(0.01));
		assert_judged(RULE_INCONCLUSIVE, CAUSE_STRADDLES, 1 / reach, reach);
		assert_int_equal(i ? change.base_boots : change.new_boots, 2);
		assert_int_equal(i ? change.new_boots : change.base_boots, 1);
		assert_int_equal(change.more_boots, 2); /* three a side give 3.3% */
		side->points[0].switch_ns = exactly(-1);
		assert_withheld(RULE_INCONCLUSIVE, CAUSE_INCOMPARABLE, "not above 0");
		assert_false(boots_show_variation((struct boots){ 2, i ? -1 : 1 },
						  (struct boots){ 2, i ? 1 : -1 }));
	}
}

/* A CI is four standard deviations wide. */
TEST(boots_that_agree_are_no_surer_than_their_own_intervals)
{
	const double reach = exp(12.707 * sqrt(0.0001 + 0.0001 / 2));

	start(100, 100);
	add(&fresh, 1, 100);
	assert_judged(RULE_PASS, CAUSE_NONE, 1, 1);
	for (size_t i = 0; i < 2; i++)
		after[i].switch_ns = (struct figure){ 100, 100 * exp(-0.02), 100 * exp(0.02) };
	assert_judged(RULE_INCONCLUSIVE, CAUSE_STRADDLES, 1 / reach, reach);
}

TEST(a_disturbed_result_is_left_out_unless_it_is_too_slow_for_that)
{
	start(100, 100);
	add(&fresh, 0, 90);
	add(&fresh, 0, 500)->contended = true;
	unsettle(add(&fresh, 0, 199), SERIES_HOST_SPEED, 0);
	assert_judged(RULE_PASS, CAUSE_NONE, 0.9, 1);
	assert_int_equal(change.disturbed_results, 2);
	after[3].switch_ns = exactly(201);
	assert_withheld(RULE_INCONCLUSIVE, CAUSE_UNSTABLE, "in NEW");
	assert_int_equal(change.disturbed_results, 1);
	start(100, 100);
	add(&base, 0, 500)->contended = true;
	assert_judged(RULE_PASS, CAUSE_NONE, 1, 1);
	assert_int_equal(change.disturbed_results, 1);
	add(&fresh, 0, 500)->contended = true;
	verdict();
	assert_int_equal(change.disturbed_results, 2);
}

TEST(a_side_is_trusted_as_little_as_its_worst_result)
{
	start(100, 100);
	unsettle(add(&fresh, 0, 100), SERIES_DRIFT, 20);
	assert_judged(RULE_INCONCLUSIVE, CAUSE_UNSTABLE, 1 / 1.2, 1.2);
	fresh.results[1].boot = 1; /* now its noise would show between the boots */
	assert_judged(RULE_PASS, CAUSE_NONE, 1, 1);
	start(100, 100);
	unsettle(after, SERIES_CPU_SHARED, 20);
	unsettle(add(&fresh, 1, 100), SERIES_HOST_SPEED, 20);
	assert_judged(RULE_INCONCLUSIVE, CAUSE_UNSTABLE, 0, 1.2);
	assert_int_equal(change.disturbed_results, UNKNOWN_COUNT);
	start(100, 100);
	unsettle(after, SERIES_DRIFT, 20);
	add(&fresh, 0, 100);
	assert_judged(RULE_INCONCLUSIVE, CAUSE_UNSTABLE, 1 / 1.2, 1.2);
	start(100, 100);
	after->contended = true;
	unsettle(add(&fresh, 1, 100), SERIES_HOST_SPEED, 20);
	assert_judged(RULE_INCONCLUSIVE, CAUSE_UNSTABLE, 0, 1.2);
}

TEST(a_failed_result_of_new_forbids_a_pass_but_not_a_failure)
{
	start(100, 100);
	add(&base, 0, NAN)->status = FIGURE_FAILED;
	add(&base, 0, 500)->status = FIGURE_FAILED;
	add(&fresh, 0, NAN)->status = FIGURE_SKIPPED;
	assert_int_equal(verdict(), RULE_PASS);
	add(&fresh, 0, NAN)->status = FIGURE_FAILED;
	add(&fresh, 0, 100);
	assert_withheld(RULE_INCONCLUSIVE, CAUSE_MISSING, "failed in 1 of NEW's");
	assert_int_equal(change.direction, DIRECTION_INCONCLUSIVE);
	assert_int_equal(change.disturbed_results, UNKNOWN_COUNT);
	before->switch_ns = exactly(50);
	assert_judged(RULE_FAIL, CAUSE_NONE, 2, 2);
}

TEST(a_large_change_of_the_tail_is_pointed_out_if_the_clock_does_not_explain_it)
{
	static const struct {
		double ratio, clock_ratio;
		size_t noted;
	} cases[] = { { 1.49, 1, 0 }, { 1.51, 1, 1 }, { 0.67, 1, 0 },	{ 0.66, 1, 1 },
		      { 2, 0.74, 0 }, { 2, 0.76, 1 }, { 0.5, 1.34, 0 }, { 0.5, 1.33, 1 } };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		start(100, 100);
		add_tail(before);
		add_tail(after);
		after->tail_ns->hops.p99 *= cases[i].ratio;
		after->tail_ns->hops.p999 *= cases[i].ratio;
		before->clock_hz = 3e9;
		after->clock_hz = 3e9 * cases[i].clock_ratio;
		verdict();
		assert_int_equal(change.unjudged_changes.count, 2 * cases[i].noted);
		assert_near(change.tail->p99.percent, 100 * (cases[i].ratio - 1), 1e-9);
	}
}

static void add_counts(struct point *point, double per_hop)
{
	point->switches_per_hop = per_hop;
	point->counters = schema_new(&counters_schema);
	LIST_ADD(point->counters->events,
		 ((struct counter){ alloc_string("steady"), .per_hop = 7 }));
	LIST_ADD(point->counters->events,
		 ((struct counter){ alloc_string("faults"), .per_hop = per_hop }));
}

/* With 0.2 added to each count, by 5% in one boot a side, and by 1% between boots that agree. */
TEST(a_count_has_changed_if_it_moved_by_more_than_a_trifle)
{
	static const struct {
		size_t boots;
		double switches;
		size_t noted;
	} cases[] = { { 1, 1.059, 0 }, { 1, 1.061, 1 }, { 1, 0.943, 0 },
		      { 1, 0.942, 1 }, { 2, 1.011, 0 }, { 2, 1.013, 1 } };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		reset(NULL);
		for (size_t boot = 0; boot < cases[i].boots; boot++) {
			add_counts(add(&base, boot, 100), 1);
			add_counts(add(&fresh, boot, 100), cases[i].switches);
		}
		verdict();
		assert_int_equal(change.counts.count, 2 * cases[i].noted);
		list_for_each(count, change.counts) {
			assert_near(count->base_per_hop, 1, 1e-9);
			assert_near(count->new_per_hop, cases[i].switches, 1e-9);
		}
	}
	after->switches_per_hop = 2; /* now the boots differ by as much as the sides do */
	verdict();
	assert_int_equal(change.counts.count, 1);
}

TEST(a_result_without_the_value_is_no_boot)
{
	start(100, 100);
	before->clock_hz = 3e9;
	add(&fresh, 1, 100)->clock_hz = 2.4e9;
	add(&fresh, 2, 100)->clock_hz = 3.75e9;
	verdict();
	assert_near(change.clock_percent, 0, 1e-9);
}

TEST(a_hop_time_is_never_below_resolution_and_an_operation_follows_the_clock)
{
	start(100, 100);
	after->hop_ns = exactly(300);
	after->below_resolution = true;

	const struct change_side hop = change_side_of(after, NULL, QUANTITY_HOP);

	assert_true(hop.figure.median == 300 && !hop.below_resolution);
	assert_true(change_side_of(NULL, &(struct op_result){ 0 }, QUANTITY_OP).on_core);
}

/* The logarithms of two boots or more lie by turns `scatter` above and below their mean. */
static void add_boots(struct side *side, size_t count, double ns, double scatter)
{
	for (size_t boot = 0; boot < count; boot++)
		add(side, boot, count == 1 ? ns : ns * exp(boot % 2 ? scatter : -scatter));
}

TEST(an_open_question_says_how_many_more_boots_would_settle_it)
{
	static const struct {
		size_t base_boots, new_boots;
		double scatter, new_ns;
		enum rule_status verdict;
		int64_t more_boots;
	} cases[] = {
		{ 2, 2, 0.01, 100, RULE_PASS, 1 },
		{ 2, 2, 0.01, 106, RULE_INCONCLUSIVE, 1 },
		{ 2, 2, 0.01, 112.5, RULE_INCONCLUSIVE, 3 },
		{ 2, 2, 0.01, 110, RULE_INCONCLUSIVE, UNKNOWN_COUNT },
		{ 2, 2, 0.01, 150, RULE_FAIL, UNKNOWN_COUNT },
		{ 2, 2, 0.01, 50, RULE_PASS, UNKNOWN_COUNT },
		{ 4, 1, 0.02, 100, RULE_PASS, 2 },
		{ 1, 4, 0.02, 100, RULE_PASS, 2 },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		reset(NULL);
		add_boots(&base, cases[i].base_boots, 100, cases[i].scatter);
		add_boots(&fresh, cases[i].new_boots, cases[i].new_ns, cases[i].scatter);
		assert_int_equal(verdict(), cases[i].verdict);
		assert_int_equal(change.more_boots, cases[i].more_boots);
		assert_near(change.base_ns, 100, 1e-9);
		assert_near(change.new_ns, cases[i].new_ns, 1e-9);
	}
}

static unsigned quantities(void)
{
	return change_quantities(&judging, &(struct boot_results){ base.results, base.count },
				 &(struct boot_results){ fresh.results, fresh.count });
}

TEST(the_hop_stands_in_for_the_switch_if_any_result_needs_that_and_all_allow_it)
{
	start(100, 100);
	before->hop_ns = after->hop_ns = exactly(300);
	add(&fresh, 0, NAN)->status = FIGURE_FAILED;
	assert_int_equal(quantities(), 1U << QUANTITY_SWITCH);
	before->cross_cpu = true;
	assert_int_equal(quantities(), 1U << QUANTITY_HOP);
	judging.metrics = 1U << QUANTITY_P99;
	assert_int_equal(quantities(), 1U << QUANTITY_P99);
	judging.metrics |= 1U << QUANTITY_SWITCH;
	assert_int_equal(quantities(), 1U << QUANTITY_P99 | 1U << QUANTITY_HOP);
	after->hop_ns = NO_FIGURE;
	assert_int_equal(quantities(), judging.metrics);
}

TEST(a_pass_points_out_a_hop_that_rose_by_more_than_the_threshold)
{
	start(100, 100);
	before->hop_ns = exactly(300);
	before->overhead_ns = exactly(200);
	after->hop_ns = exactly(329);
	after->overhead_ns = exactly(229);
	assert_true(verdict() == RULE_PASS && !change.unjudged_changes.count && !change.tail);
	assert_true(change.hop.base_ns == 300 && change.hop.new_ns == 329);
	assert_true(change.overhead.base_ns == 200 && change.overhead.new_ns == 229);
	after->hop_ns = exactly(331);
	assert_true(verdict() == RULE_PASS && change.unjudged_changes.count == 1);
	after->switch_ns = exactly(120);
	assert_true(verdict() == RULE_FAIL && !change.unjudged_changes.count);
}

TEST(a_tail_that_any_result_has_is_shown_for_its_side)
{
	for (size_t i = 0; i < 2; i++) {
		start(100, 100);
		add_tail(add(i ? &base : &fresh, 0, 100));
		(i ? before : after)[1].tail_ns->hops.p50 = 550;
		verdict();
		assert_non_null(change.tail);

		const struct shift shifts[] = { change.tail->p50, change.tail->p99,
						change.tail->p999, change.tail->max };
		const double expected_ns[] = { 550, 1100, 1190, 1200 };

		for (size_t k = 0; k < COUNT_OF(shifts); k++) {
			assert_near(i ? shifts[k].base_ns : shifts[k].new_ns, expected_ns[k], 0);
			assert_true(isnan(shifts[k].percent) != 0);
		}
	}
}

TEST(a_figure_is_named_by_what_either_side_states)
{
	start(100, 100);
	before->status = after->status = FIGURE_IMPORTED;
	before->config.size_bytes = UNKNOWN_COUNT;
	after->config.processes = UNKNOWN_COUNT;
	verdict();
	assert_string_equal(change.name, "size=0 processes=2");
	assert_contains(change.unstated, "processes");
	assert_contains(change.unstated, "size");
	start(100, 100);
	verdict();
	assert_string_equal(change.name, "processes=2 size=0");
	assert_null(strstr(change.unstated, "size"));
}

TEST(an_operation_that_one_side_lacks_is_added_or_missing)
{
	struct op_result op = { .name = "getpid", .status = FIGURE_STABLE, .ns = exactly(100) };
	const struct boot_results one = { &(struct boot_result){ 0, &op.series, .op = &op }, 1 },
				  none = { 0 };

	for (size_t i = 0; i < 2; i++) {
		reset(NULL);
		change_of_results(&judging, i ? &one : &none, i ? &none : &one, QUANTITY_OP,
				  &change);
		assert_int_equal(change.cause, i ? CAUSE_MISSING : CAUSE_ADDED);
		assert_int_equal(change.quantity, QUANTITY_OP);
		assert_string_equal(change.name, "getpid");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_intervals_count_and_a_median_stands_in_for_a_missing_one),
		cmocka_unit_test(without_an_interval_the_spread_of_the_kept_runs_counts),
		cmocka_unit_test(the_same_means_within_5_percent_however_high_the_threshold),
		cmocka_unit_test(
			an_unstable_figure_is_widened_by_its_noise_and_by_what_disturbed_it),
		cmocka_unit_test(a_contended_figure_is_an_upper_bound_unless_both_are),
		cmocka_unit_test(the_range_covers_both_time_and_cycles),
		cmocka_unit_test(only_what_stays_on_the_core_can_fail_in_cycles_alone),
		cmocka_unit_test(without_a_clock_the_same_probe_on_the_same_model_gives_the_speed),
		cmocka_unit_test(only_a_figure_that_the_baseline_never_had_may_be_missing),
		cmocka_unit_test(figures_of_different_things_are_not_compared),
		cmocka_unit_test(a_percentile_is_as_unsure_as_the_count_of_hops_beyond_it),
		cmocka_unit_test(one_boot_a_side_gets_an_allowance_and_its_results_span_the_range),
		cmocka_unit_test(
			each_boot_counts_once_and_a_single_boot_varies_like_the_other_side),
		cmocka_unit_test(boots_that_agree_are_no_surer_than_their_own_intervals),
		cmocka_unit_test(a_disturbed_result_is_left_out_unless_it_is_too_slow_for_that),
		cmocka_unit_test(a_side_is_trusted_as_little_as_its_worst_result),
		cmocka_unit_test(a_failed_result_of_new_forbids_a_pass_but_not_a_failure),
		cmocka_unit_test(
			a_large_change_of_the_tail_is_pointed_out_if_the_clock_does_not_explain_it),
		cmocka_unit_test(a_count_has_changed_if_it_moved_by_more_than_a_trifle),
		cmocka_unit_test(a_result_without_the_value_is_no_boot),
		cmocka_unit_test(
			a_hop_time_is_never_below_resolution_and_an_operation_follows_the_clock),
		cmocka_unit_test(an_open_question_says_how_many_more_boots_would_settle_it),
		cmocka_unit_test(
			the_hop_stands_in_for_the_switch_if_any_result_needs_that_and_all_allow_it),
		cmocka_unit_test(a_pass_points_out_a_hop_that_rose_by_more_than_the_threshold),
		cmocka_unit_test(a_tail_that_any_result_has_is_shown_for_its_side),
		cmocka_unit_test(a_figure_is_named_by_what_either_side_states),
		cmocka_unit_test(an_operation_that_one_side_lacks_is_added_or_missing),
	};

	return cmocka_run_group_tests(tests, NULL, reset);
}
