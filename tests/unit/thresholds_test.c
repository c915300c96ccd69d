/* Each threshold of the estimator and of the stopping rule, from just inside and just outside. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "harness/converge/estimator.h"
#include "tests/unit/scripted_host.h"

static const struct point *const point = &host.points[0];

/* What the script plants. */
static double amount;
static probe_set slow_probes;

#define RUNS 100U
#define ODD_RUN 50U

static void play_runs(script *play, double planted, size_t runs)
{
	host.rule.min_time_ns = host.rule.max_time_ns = INFINITY;
	host.rule.max_runs = runs;
	amount = planted;
	assert_int_equal(host_play(play, 1), 0);
}

/* Plays a host on which one run is odd, and then puts a new host in its place. */
static struct run odd_run(script *play, double planted)
{
	play_runs(play, planted, RUNS);

	const struct run run = point->runs.items[ODD_RUN];

	host_reset(NULL);
	return run;
}

static void assert_limit(script *play, double inside, double outside, enum disturbance disturbance)
{
	assert_int_equal(odd_run(play, inside).disturbance, DISTURBANCE_NONE);
	assert_int_equal(odd_run(play, outside).disturbance, disturbance);
}

/* Whether the host's ordinary probes count as full speed. */
static bool is_full_speed(script *play, double planted, size_t runs)
{
	play_runs(play, planted, runs);

	const bool full = point->status == FIGURE_STABLE && !point->contended &&
			  2 * series_kept_runs(&point->series) > runs;

	host_reset(NULL);
	return full;
}

#define assert_full_speed_limit(play, inside, outside) \
	assert_true(is_full_speed(play, inside, RUNS) && !is_full_speed(play, outside, RUNS))

/* So many probes, spread over the first runs. */
static bool is_among(const struct moment *moment, double probes)
{
	return !moment->is_interval && (double)(moment->probe * RUNS + moment->run) < probes &&
	       moment->run < RUNS;
}

/* Each interval takes 1% longer than the one before. */
SCRIPT(some_probes_are_slow)
{
	moment->switch_factor = 1;
	if (moment->is_interval)
		moment->slowdown = 1 + 0.01 * moment->probe;
	else if (moment->run == ODD_RUN && slow_probes & 1U << moment->probe)
		moment->width = 4;
}

static struct run with_slow_probes(probe_set probes)
{
	slow_probes = probes;
	return odd_run(some_probes_are_slow, 0);
}

/* Hops follow the even probes, and overheads the odd ones. */
TEST(three_intervals_of_five_need_a_good_probe_on_each_side)
{
	assert_false(with_slow_probes(1 << 0 | 1 << 2).disturbed);
	assert_int_equal(with_slow_probes(1 << 0 | 1 << 2 | 1 << 4).disturbance,
			 DISTURBANCE_HOST_SPEED);
	assert_false(with_slow_probes(1 << 8 | 1 << 10).disturbed);
	assert_true(with_slow_probes(1 << 6 | 1 << 8 | 1 << 10).disturbed);
}

TEST(two_good_intervals_of_four_are_too_few)
{
	slow_probes = 1 << 0 | 1 << 2;
	play_runs(some_probes_are_slow, 0, RUNS);
	host.measurements->samples.items[ODD_RUN].log.intervals.count = 8;
	estimator_classify(host.measurements, &host.speed, WANT_FULL_SPEED);
	assert_int_equal(point->runs.items[ODD_RUN].disturbance, DISTURBANCE_HOST_SPEED);
}

TEST(times_come_only_from_intervals_between_good_probes)
{
	const struct run run = with_slow_probes(1 << 0 | 1 << 2);

	assert_near(run.hop_ns, 3000 * 1.07, 0.01);
	assert_near(run.overhead_ns, 1000 * 1.07, 0.01);
	assert_near(run.probe_ns, 72000 / HOST_WIDTH / 3, 10);
}

TEST(with_keep_all_or_in_a_disturbed_run_times_come_from_every_interval)
{
	assert_near(with_slow_probes(1 << 0 | 1 << 2 | 1 << 4).hop_ns, 3000 * 1.05, 0.01);
	host.rule.keep_all = true;
	assert_near(with_slow_probes(1 << 0 | 1 << 2).hop_ns, 3000 * 1.05, 0.01);
}

/* Three hops of five are apart, and a slow probe comes before the first of those. */
SCRIPT(apart_and_then_together)
{
	moment->unpinned = true;
	moment->across_cpus = moment->probe <= 5;
	if (moment->run == ODD_RUN && moment->probe == 0)
		moment->width = amount;
}

TEST(most_hops_must_be_both_at_full_speed_and_in_one_mode)
{
	assert_limit(apart_and_then_together, HOST_WIDTH, 4, DISTURBANCE_MIGRATION);
}

SCRIPT(one_probe_at_a_lower_clock)
{
	moment->clock_hz /= moment->probe == 4 ? amount : 1;
}

TEST(a_run_records_its_slowest_good_probe)
{
	assert_near(odd_run(one_probe_at_a_lower_clock, 1.05).probe_ns,
		    1.05 * 72000 / HOST_WIDTH / 3, 10);
}

static __typeof__(host.take_run) take_ring_run;

static int take_run_with_an_op(const struct measurement *measurement, struct sample *sample,
			       struct run *run, struct error *err)
{
	const int rc = take_ring_run(measurement, sample, run, err);

	for (size_t i = 1; measurement->samples.count == ODD_RUN && i < sample->log.intervals.count;
	     i += 2)
		sample->log.intervals.items[i].kind = INTERVAL_OP;
	return rc;
}

static struct run op_with_slow_probes(probe_set probes)
{
	take_ring_run = host.take_run;
	host.take_run = take_run_with_an_op;
	return with_slow_probes(probes);
}

TEST(an_operation_needs_good_probes_too)
{
	assert_near(op_with_slow_probes(1 << 0 | 1 << 2).ns, 1000 * 1.07, 0.01);
	assert_true(op_with_slow_probes(1 << 6 | 1 << 8 | 1 << 10).disturbed);
}

SCRIPT(cpu_share)
{
	moment->cpu_share = moment->run == ODD_RUN ? amount : 1;
}

SCRIPT(narrower)
{
	moment->width = HOST_WIDTH / (moment->run == ODD_RUN ? amount : 1);
}

SCRIPT(narrower_on_bare_metal)
{
	host.speed.shows_siblings = true;
	narrower(moment);
}

SCRIPT(narrower_beside_a_load)
{
	moment->load = LOAD_ON_OTHER_CORE;
	narrower(moment);
}

SCRIPT(lower_clock)
{
	moment->clock_hz /= moment->run == ODD_RUN ? amount : 1;
}

SCRIPT(slower_calls)
{
	moment->call_cycles = 1400 * (moment->run == ODD_RUN ? amount : 1);
}

TEST(a_run_is_disturbed_just_beyond_each_tolerance)
{
	assert_limit(cpu_share, 0.95, 0.949, DISTURBANCE_CPU_SHARED);
	assert_limit(narrower, 1.009, 1.016, DISTURBANCE_HOST_SPEED); /* the peak, and 1% */
	assert_limit(narrower_on_bare_metal, 1.09, 1.11, DISTURBANCE_HOST_SPEED);
	assert_limit(narrower_beside_a_load, 1.009, 1.016, DISTURBANCE_HOST_SPEED);
	assert_limit(lower_clock, 1.09, 1.11, DISTURBANCE_HOST_SPEED);
	assert_limit(slower_calls, 1.09, 1.11, DISTURBANCE_HOST_SPEED);
}

SCRIPT(below_the_rated_clock)
{
	cpu_speed_expect(&host.speed, 0, HOST_HZ * amount, NAN);
}

SCRIPT(below_the_baseline)
{
	cpu_speed_expect(&host.speed, 0, NAN, 72000 / HOST_WIDTH / 3 / amount);
}

SCRIPT(of_this_width)
{
	moment->width = amount;
}

TEST(a_host_is_slow_just_beyond_what_is_expected_of_it)
{
	assert_full_speed_limit(below_the_rated_clock, 1.09, 1.11);
	assert_full_speed_limit(below_the_baseline, 1.09, 1.11);
	assert_full_speed_limit(of_this_width, 3.63, 3.59);
}

SCRIPT(some_have_a_higher_clock)
{
	moment->clock_hz *= is_among(moment, amount) ? 1.2 : 1;
}

SCRIPT(some_have_faster_calls)
{
	moment->call_cycles /= is_among(moment, amount) ? 1.2 : 1;
}

SCRIPT(some_form_a_faster_peak)
{
	moment->width = HOST_WIDTH * (is_among(moment, amount) ? 1.5 : 1);
}

SCRIPT(some_are_faster_at_everything)
{
	some_form_a_faster_peak(moment);
	some_have_faster_calls(moment);
}

SCRIPT(some_scatter_above_the_peak)
{
	moment->width *= is_among(moment, amount) ? 1.5 + 0.4 * host_noise() : 1;
}

/* There are 11 probes in a run. */
TEST(so_many_faster_probes_set_a_new_level)
{
	assert_full_speed_limit(some_have_a_higher_clock, 109, 110);
	assert_full_speed_limit(some_have_faster_calls, 21, 23);
	assert_full_speed_limit(some_form_a_faster_peak, 15, 16);
	assert_full_speed_limit(some_are_faster_at_everything, 15, 16);
	assert_full_speed_limit(some_scatter_above_the_peak, 52, 53);
	assert_true(is_full_speed(some_form_a_faster_peak, 21, 1000));
	assert_false(is_full_speed(some_form_a_faster_peak, 22, 1000));
}

SCRIPT(idle_ring_with_a_higher_clock)
{
	moment->across_cpus = moment->run < 30;
	moment->clock_hz *= moment->across_cpus ? amount : 1;
}

TEST(only_a_ring_that_keeps_its_cpu_busy_sets_the_level_of_the_clock)
{
	assert_false(odd_run(idle_ring_with_a_higher_clock, 1.2).disturbed);
}

SCRIPT(rare_mode_with_this_gain)
{
	moment->call_cycles = 1400;
	moment->width *= is_among(moment, 50) ? amount : 1;
}

SCRIPT(rare_mode_with_faster_calls)
{
	moment->call_cycles = 1400 / (is_among(moment, 50) ? amount : 1);
	moment->width *= is_among(moment, 50) ? 1.1 : 1;
}

SCRIPT(wider_mode_until)
{
	moment->call_cycles = 1400;
	moment->width *= moment->run != ODD_RUN && (double)moment->run < amount ? 1.1 : 1;
}

TEST(a_rare_mode_is_a_little_wider_and_no_faster_in_the_kernel)
{
	assert_limit(wider_mode_until, 49, 52, DISTURBANCE_HOST_SPEED);
	assert_full_speed_limit(rare_mode_with_this_gain, 1.13, 1.16);
	assert_full_speed_limit(rare_mode_with_faster_calls, 1.025, 1.035);
}

/* With a search in every 50 runs, and one at the end. */
SCRIPT(polling_sibling_that_works_until)
{
	host.speed.shows_siblings = true;
	moment->width = 3;
	moment->sibling = host.now_ns < amount ? SIBLING_BUSY : SIBLING_IDLE;
}

TEST(a_core_is_our_own_if_its_sibling_is_busy_in_a_quarter_of_the_searches_at_most)
{
	assert_true(is_full_speed(polling_sibling_that_works_until, 1.2e9, 380));
	assert_false(is_full_speed(polling_sibling_that_works_until, 1.7e9, 380));
}

/* The task is runnable after the odd run and the first few, but on a CPU that is not the ring's. */
SCRIPT(tasks_elsewhere)
{
	host.busy_cpu = 5;
	moment->across_cpus = true;
	moment->has_interference = moment->run == ODD_RUN + 1 || (double)moment->run <= amount;
}

TEST(any_runnable_task_disturbs_an_idle_ring_if_that_is_so_in_under_a_quarter_of_its_runs)
{
	assert_limit(tasks_elsewhere, 22, 21, DISTURBANCE_CPU_SHARED);
}

SCRIPT(tasks_elsewhere_in_real_time)
{
	tasks_elsewhere(moment);
	moment->realtime = true;
}

SCRIPT(tasks_away_from_a_busy_ring)
{
	tasks_elsewhere(moment);
	moment->across_cpus = false;
}

TEST(a_task_elsewhere_disturbs_no_real_time_or_busy_ring)
{
	assert_false(odd_run(tasks_away_from_a_busy_ring, 0).disturbed);
	assert_false(odd_run(tasks_elsewhere_in_real_time, 0).disturbed);
}

/* The first 30 runs are apart, on shared CPUs. So many of the last are apart and undisturbed. */
SCRIPT(apart_at_both_ends)
{
	moment->unpinned = true;
	moment->across_cpus = moment->run < 30 || (double)moment->run >= RUNS - amount;
	moment->cpu_share = moment->run < 30 ? 0.5 : 1;
}

TEST(the_usual_mode_is_that_of_most_undisturbed_runs)
{
	assert_limit(apart_at_both_ends, 34, 36, DISTURBANCE_OTHER_MODE);
}

SCRIPT(shared_at_first)
{
	moment->cpu_share = (double)moment->run < amount ? 0.5 : 1;
}

TEST(fewer_than_half_of_the_runs_may_have_had_a_shared_cpu)
{
	assert_full_speed_limit(shared_at_first, 49, 50);
	play_runs(shared_at_first, 50, RUNS);
	assert_int_equal(point->lacks, LACKS_FREE_CPU);
}

/* Of 20 runs whose median is 100. */
static enum series_lack lack_of(double cv_percent, double ci_low, double ci_high, bool is_early)
{
	struct run runs[SERIES_LEAST_KEPT_RUNS] = { 0 };
	const struct series series = { .cv_percent = cv_percent, .runs = { runs, COUNT_OF(runs) } };

	return rule_lack(&host.rule, &series,
			 &(struct figure){ .median = 100, .ci_low = ci_low, .ci_high = ci_high },
			 is_early);
}

TEST(the_cv_and_each_side_of_the_ci_have_a_limit)
{
	assert_int_equal(lack_of(9.9, 95.1, 104.9, false), LACKS_NOTHING);
	assert_int_equal(lack_of(10, 100, 100, false), LACKS_LOW_CV);
	assert_int_equal(lack_of(NAN, 100, 100, false), LACKS_LOW_CV);
	assert_int_equal(lack_of(1, 94.9, 100, false), LACKS_NARROW_INTERVAL);
	assert_int_equal(lack_of(1, 100, 105.1, false), LACKS_NARROW_INTERVAL);
	assert_int_equal(lack_of(9.9, 98.1, 101.9, true), LACKS_NOTHING);
	assert_int_equal(lack_of(1, 97.9, 100, true), LACKS_NARROW_INTERVAL);
	assert_int_equal(lack_of(1, 100, 102.1, true), LACKS_NARROW_INTERVAL);
}

/*
 * After a disturbed run, 20 that each take `step` longer than the one before, but for the first
 * `turned`, which go the other way. Of the 190 pairs, 126 must agree to show a trend.
 */
static enum series_lack lack_with_trend(double step, size_t turned, bool is_op, bool is_early)
{
	struct run runs[1 + SERIES_LEAST_KEPT_RUNS] = { { .disturbed = true } };
	const struct series series = { .cv_percent = 1, .runs = { runs, COUNT_OF(runs) } };

	for (size_t i = 1; i < COUNT_OF(runs); i++) {
		const double ns = 100 + step * (double)(i <= turned ? turned + 1 - i : i);

		runs[i] = (struct run){ .hop_ns = is_op ? NAN : ns, .ns = is_op ? ns : NAN };
	}
	return rule_lack(&host.rule, &series,
			 &(struct figure){ .median = 100, .ci_low = 99, .ci_high = 101 }, is_early);
}

TEST(a_trend_either_way_keeps_a_figure_from_being_stable_early)
{
	for (int is_op = 0; is_op <= 1; is_op++) {
		assert_int_equal(lack_with_trend(0.1, 11, is_op, true), LACKS_NARROW_INTERVAL);
		assert_int_equal(lack_with_trend(-0.1, 11, is_op, true), LACKS_NARROW_INTERVAL);
		assert_int_equal(lack_with_trend(0.1, 12, is_op, true), LACKS_NOTHING);
		assert_int_equal(lack_with_trend(0.1, 0, is_op, false), LACKS_NOTHING);
	}
}

/* As in explain, whose first ring also times a system call. */
TEST(the_trend_of_a_ring_is_that_of_its_hops)
{
	struct run runs[SERIES_LEAST_KEPT_RUNS];
	const struct series series = { .cv_percent = 1, .runs = { runs, COUNT_OF(runs) } };
	const struct figure hop = { .median = 100, .ci_low = 99, .ci_high = 101 };

	for (size_t i = 0; i < COUNT_OF(runs); i++)
		runs[i] = (struct run){ .hop_ns = 101 - 0.1 * (double)i, .ns = 20 };
	assert_int_equal(rule_lack(&host.rule, &series, &hop, true), LACKS_NARROW_INTERVAL);
}

/* The CV is under 10% from the 30th run on. */
SCRIPT(two_outliers)
{
	moment->step_ns = 20e6;
	moment->switch_factor = moment->run == 0 || moment->run == 1 ? 1.4 : 1;
}

TEST(a_point_is_judged_again_when_a_fifth_of_its_runs_are_new)
{
	host_play(two_outliers, 1);
	assert_int_equal(point->status, FIGURE_STABLE);
	assert_int_equal(host.runs, 32); /* after 20 and 25 */
}

SCRIPT(below_the_usual_clock)
{
	host.speed.usual_hz = HOST_HZ * amount;
}

SCRIPT(at_the_rated_clock_of_cpu_1)
{
	below_the_usual_clock(moment);
	moment->first_cpu = 1;
	cpu_speed_expect(&host.speed, 1, HOST_HZ, NAN);
}

SCRIPT(below_the_usual_clock_with_keep_all)
{
	below_the_usual_clock(moment);
	host.rule.keep_all = true;
}

SCRIPT(wandering)
{
	moment->switch_factor = 1 + amount * cos(2 * M_PI * host.now_ns / 1e9);
}

static double seconds_of(script *play, double planted)
{
	host_reset(NULL);
	amount = planted;
	host_play(play, 1);
	assert_int_equal(point->status, FIGURE_STABLE);
	return host.now_ns / 1e9;
}

TEST(only_a_narrow_ci_at_the_usual_clock_ends_it_before_3_s)
{
	assert_near(seconds_of(below_the_usual_clock, 1.09), 1, 0.05);
	assert_near(seconds_of(below_the_usual_clock, 1.11), 3, 0.1);
	assert_near(seconds_of(at_the_rated_clock_of_cpu_1, 1.5), 1, 0.05);
	assert_near(seconds_of(below_the_usual_clock_with_keep_all, 1.5), 1, 0.05);
	assert_near(seconds_of(wandering, 0.015), 1, 0.05);
	assert_near(seconds_of(wandering, 0.045), 3.4, 0.4);
}

SCRIPT(steady_and_slow_and_then_noisy)
{
	if ((double)moment->run < amount)
		moment->width = 3.47;
	else
		moment->switch_factor += 0.4 * host_noise();
}

TEST(steady_slow_runs_give_the_figure_only_if_they_are_the_majority)
{
	play_runs(steady_and_slow_and_then_noisy, 50, RUNS);
	assert_int_equal(point->status, FIGURE_UNSTABLE);
	host_reset(NULL);
	play_runs(steady_and_slow_and_then_noisy, 51, RUNS);
	assert_true(point->status == FIGURE_STABLE && point->contended);
}

/* The sibling takes less than usual in a fifth of the runs, and more in another fifth. */
SCRIPT(three_slow_speeds)
{
	moment->slowdown = moment->run % 5 == 0 ? 1.3 : moment->run % 5 == 1 ? 2.3 : 1.8;
	moment->width = 4.4 / moment->slowdown;
	moment->cpu_share = moment->run == ODD_RUN ? 0.5 : 1;
}

TEST(a_contended_figure_comes_from_the_usual_speed_alone)
{
	play_runs(three_slow_speeds, 0, RUNS);
	assert_true(point->status == FIGURE_STABLE && point->contended);
	assert_int_equal(series_kept_runs(&point->series), 3 * RUNS / 5);
	assert_int_equal(point->runs.items[ODD_RUN].disturbance, DISTURBANCE_CPU_SHARED);
}

TEST(a_run_that_is_kept_or_not_yet_taken_does_not_count_as_shared)
{
	assert_int_equal(rule_lack(&host.rule, &(struct series){ 0 }, &NO_FIGURE, false),
			 LACKS_RUNS);
	host.rule.keep_all = true;
	play_runs(shared_at_first, RUNS, RUNS);
	assert_int_equal(point->status, FIGURE_STABLE);
}

TEST(the_time_limit_is_the_option_or_else_the_longest_of_what_is_needed)
{
	static const struct {
		bool is_fixed, has_baseline;
		double min_s, max_s, round_s, limit_s;
	} cases[] = {
		{ false, false, 1, NAN, 0.1, 10 }, { false, false, 1, NAN, 1, 60 },
		{ false, false, 8, NAN, 0.1, 16 }, { false, true, 1, NAN, 0.1, 25 },
		{ false, true, 1, 3, 1, 3 },	   { true, false, 1, NAN, 1, 10 },
		{ true, false, 8, NAN, 1, 16 },	   { true, false, 1, 3, 1, 3 },
	};
	struct error err;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct rule_defaults defaults = { 1e9, 10e9, cases[i].is_fixed };
		struct rule rule = rule_start(&defaults);

		rule.baseline = cases[i].has_baseline ? "earlier.json" : NULL;
		rule.min_time_ns = cases[i].min_s * 1e9;
		rule.max_time_ns = cases[i].max_s * 1e9;
		assert_int_equal(rule_settle(&rule, &err), 0);
		assert_near(rule_time_limit_ns(&rule, cases[i].round_s * 1e9),
			    cases[i].limit_s * 1e9, 0);
	}
	host.rule.max_time_ns = 0;
	assert_int_equal(rule_settle(&host.rule, &err), -EINVAL);
}

SCRIPT(most_probes_fail)
{
	narrower_on_bare_metal(moment);
	if (!moment->is_interval && (moment->run % 10 || moment->probe < 6))
		moment->clock_hz = moment->width = moment->call_cycles = NAN;
}

TEST(a_probe_that_failed_sets_no_level_and_no_clock)
{
	assert_limit(most_probes_fail, 1.09, 1.11, DISTURBANCE_HOST_SPEED);
	assert_near(odd_run(most_probes_fail, 1).clock_hz, HOST_HZ, 0);
}

static int by_cpu(const void *left, const void *right)
{
	const struct cpu_probe *a = left, *b = right;

	return COMPARE(a->cpu, b->cpu) ?: COMPARE(a->number, b->number);
}

TEST(a_run_is_classified_afresh_whatever_the_order_of_its_probes)
{
	play_runs(apart_and_then_together, HOST_WIDTH, RUNS);

	struct run_log *log = &host.measurements->samples.items->log;
	struct run *run = point->runs.items;

	qsort(log->probes.items, log->probes.count, sizeof(*log->probes.items), by_cpu);
	run->probe_ns = 1e9;
	estimator_classify(host.measurements, &host.speed, WANT_FULL_SPEED);
	assert_true(run->mode == MODE_APART && !run->disturbed);
	assert_near(run->probe_ns, 72000 / HOST_WIDTH / 3, 10);
}

TEST(an_operation_that_is_a_ring_has_the_switch_cost_as_its_time)
{
	play_runs(NULL, 0, RUNS);
	assert_true(isnan(point->runs.items->ns) != 0);

	struct op_result op = { .series = point->series };
	const struct measurement measurement = { .op = &op, .samples = host.measurements->samples };

	measurement.samples.items[1].log.intervals.items[1].kind = INTERVAL_OP;
	estimator_classify(&measurement, &host.speed, WANT_FULL_SPEED);
	assert_near(op.runs.items[0].ns, HOST_SWITCH_NS, 20);
	assert_near(op.runs.items[1].ns, 1000, 0.01);
}

SCRIPT(scattering_evenly)
{
	moment->width = HOST_WIDTH * (1 + amount * host_noise());
}

TEST(only_probes_that_lie_close_together_show_full_speed)
{
	assert_full_speed_limit(scattering_evenly, 0.02, 0.045);
}

/* Beside 100 probes at full speed, so many that are 3% slower. */
static bool are_beyond_the_peak(size_t count)
{
	SCOPED(cpu_speed_free) struct cpu_speed speed = { 0 };
	const struct cpu_probe fast = { .probe = { 3e9F, 8, 100 } };
	const struct cpu_probe slower = { .probe = { 3e9F, 7.78F, 100 } };

	for (size_t i = 0; i < 100 + count; i++)
		cpu_speed_add(&speed, i < 100 ? &fast : &slower, true);
	cpu_speed_update(&speed);
	assert_false(cpu_speed_is_slow(&speed, &fast, true));
	return cpu_speed_is_slow(&speed, &slower, true);
}

TEST(a_peak_ends_where_the_probes_thin_out_to_a_quarter)
{
	assert_true(are_beyond_the_peak(25));
	assert_false(are_beyond_the_peak(26));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_A_NEW_HOST(three_intervals_of_five_need_a_good_probe_on_each_side),
		ON_A_NEW_HOST(two_good_intervals_of_four_are_too_few),
		ON_A_NEW_HOST(times_come_only_from_intervals_between_good_probes),
		ON_A_NEW_HOST(with_keep_all_or_in_a_disturbed_run_times_come_from_every_interval),
		ON_A_NEW_HOST(most_hops_must_be_both_at_full_speed_and_in_one_mode),
		ON_A_NEW_HOST(a_run_records_its_slowest_good_probe),
		ON_A_NEW_HOST(an_operation_needs_good_probes_too),
		ON_A_NEW_HOST(a_run_is_disturbed_just_beyond_each_tolerance),
		ON_A_NEW_HOST(a_host_is_slow_just_beyond_what_is_expected_of_it),
		ON_A_NEW_HOST(so_many_faster_probes_set_a_new_level),
		ON_A_NEW_HOST(only_a_ring_that_keeps_its_cpu_busy_sets_the_level_of_the_clock),
		ON_A_NEW_HOST(a_rare_mode_is_a_little_wider_and_no_faster_in_the_kernel),
		ON_A_NEW_HOST(
			a_core_is_our_own_if_its_sibling_is_busy_in_a_quarter_of_the_searches_at_most),
		ON_A_NEW_HOST(
			any_runnable_task_disturbs_an_idle_ring_if_that_is_so_in_under_a_quarter_of_its_runs),
		ON_A_NEW_HOST(a_task_elsewhere_disturbs_no_real_time_or_busy_ring),
		ON_A_NEW_HOST(the_usual_mode_is_that_of_most_undisturbed_runs),
		ON_A_NEW_HOST(fewer_than_half_of_the_runs_may_have_had_a_shared_cpu),
		ON_A_NEW_HOST(the_cv_and_each_side_of_the_ci_have_a_limit),
		ON_A_NEW_HOST(a_trend_either_way_keeps_a_figure_from_being_stable_early),
		ON_A_NEW_HOST(the_trend_of_a_ring_is_that_of_its_hops),
		ON_A_NEW_HOST(a_point_is_judged_again_when_a_fifth_of_its_runs_are_new),
		ON_A_NEW_HOST(only_a_narrow_ci_at_the_usual_clock_ends_it_before_3_s),
		ON_A_NEW_HOST(steady_slow_runs_give_the_figure_only_if_they_are_the_majority),
		ON_A_NEW_HOST(a_contended_figure_comes_from_the_usual_speed_alone),
		ON_A_NEW_HOST(a_run_that_is_kept_or_not_yet_taken_does_not_count_as_shared),
		ON_A_NEW_HOST(the_time_limit_is_the_option_or_else_the_longest_of_what_is_needed),
		ON_A_NEW_HOST(a_probe_that_failed_sets_no_level_and_no_clock),
		ON_A_NEW_HOST(a_run_is_classified_afresh_whatever_the_order_of_its_probes),
		ON_A_NEW_HOST(an_operation_that_is_a_ring_has_the_switch_cost_as_its_time),
		ON_A_NEW_HOST(only_probes_that_lie_close_together_show_full_speed),
		ON_A_NEW_HOST(a_peak_ends_where_the_probes_thin_out_to_a_quarter),
	};

	return cmocka_run_group_tests(tests, NULL, host_reset);
}
