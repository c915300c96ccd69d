/* The stopping rule and the causes, played against scripted hosts. */
#include "tests/unit/unit.h"

#include "tests/unit/scripted_host.h"

static const struct point *const point = &host.points[0];

static void assert_stable(size_t index)
{
	assert_int_equal(host.points[index].status, FIGURE_STABLE);
	assert_int_equal(host.points[index].cause, SERIES_NO_CAUSE);
	assert_null(host.points[index].reason);
	assert_false(host.points[index].contended);
	assert_near(host.points[index].switch_ns.median, HOST_SWITCH_NS, 20);
}

static void assert_unstable(script *play, enum series_cause cause, enum series_lack lacks)
{
	assert_int_equal(host_play(play, 1), 0);
	assert_int_equal(point->status, FIGURE_UNSTABLE);
	assert_string_equal(series_cause_name(point->cause), series_cause_name(cause));
	assert_int_equal(point->lacks, lacks);
	assert_false(point->contended);
	assert_non_null(point->reason);
	host_reset(NULL);
}

TEST(a_quiet_host_is_done_just_after_the_minimum_time)
{
	assert_int_equal(host_play(NULL, 3), 0);
	assert_near(host.now_ns, 1.05e9, 0.05e9);
	for (size_t i = 0; i < 3; i++) {
		assert_stable(i);
		assert_int_equal(series_kept_runs(&host.points[i].series), host.runs / 3);
		assert_in_range(host.led[i], 4, 20); /* shuffled */
	}
}

TEST(twenty_kept_runs_are_needed)
{
	host.rule.min_time_ns = 0;
	host_play(NULL, 1);
	assert_int_equal(host.runs, 20);
	assert_stable(0);
	host_reset(NULL);
	host.rule.max_runs = 19;
	assert_unstable(NULL, SERIES_TOO_FEW_RUNS, LACKS_RUNS);
}

SCRIPT(cv_of_15_percent)
{
	moment->switch_factor += 0.15 * (host_noise() + host_noise() + host_noise());
}

TEST(a_noisy_series_seldom_passes_by_luck)
{
	unsigned passed = 0;

	for (uint64_t seed = 0; seed < 200; seed++) {
		host_reset(NULL);
		host.seed = seed << 32;
		host.rule.min_time_ns = 0;
		host.rule.max_runs = 100;
		host_play(cv_of_15_percent, 1);
		passed += point->status == FIGURE_STABLE;
	}
	assert_in_range(passed, 0, 2);
}

SCRIPT(two_levels_with_a_cv_of_7_percent)
{
	moment->switch_factor *= moment->run < 50 ? 0.93 : 1.07;
}

TEST(a_low_cv_is_not_enough_with_a_wide_interval)
{
	host.rule.max_runs = 100;
	assert_unstable(two_levels_with_a_cv_of_7_percent, SERIES_DRIFT, LACKS_NARROW_INTERVAL);
}

SCRIPT(scattering_at_a_low_clock_for_4_s)
{
	if (host.now_ns < 4e9) {
		moment->clock_hz /= 2;
		cv_of_15_percent(moment);
	}
}

TEST(a_point_is_judged_as_soon_as_it_can_pass_after_the_level_has_moved)
{
	host_play(scattering_at_a_low_clock_for_4_s, 1);
	assert_stable(0);
	assert_near(host.now_ns, 4.5e9, 0.2e9);
}

SCRIPT(low_clock_for_4_s_and_a_noisy_second_point)
{
	moment->clock_hz /= host.now_ns < 4e9 ? 1.3 : 1;
	moment->switch_factor += moment->point == 1 ? 0.4 * host_noise() : 0;
}

TEST(a_verdict_is_taken_back_when_the_host_turns_out_faster)
{
	host_play(low_clock_for_4_s_and_a_noisy_second_point, 2);
	assert_stable(0);
	assert_near(host.now_ns, 25e9, 0.1e9);
}

SCRIPT(sharing)
{
	moment->cpu_share = 0.5;
}

SCRIPT(sharing_but_for_a_few_runs)
{
	moment->cpu_share = moment->run % 3 ? 0.5 : 1;
}

SCRIPT(light_task)
{
	moment->has_interference = true;
	moment->switch_factor *= 1.4;
}

SCRIPT(task_across_cpus)
{
	moment->has_interference = moment->across_cpus = true;
}

SCRIPT(across_cpus)
{
	moment->across_cpus = true;
}

SCRIPT(starved_neighbour_across_cpus)
{
	across_cpus(moment);
	sharing(moment);
	moment->load = LOAD_ON_OTHER_CORE;
}

TEST(a_steady_figure_from_a_shared_cpu_is_not_stable)
{
	assert_unstable(sharing, SERIES_CPU_SHARED, LACKS_FREE_CPU);
	assert_unstable(sharing_but_for_a_few_runs, SERIES_CPU_SHARED, LACKS_FREE_CPU);
	assert_unstable(light_task, SERIES_CPU_SHARED, LACKS_FREE_CPU);
	assert_unstable(starved_neighbour_across_cpus, SERIES_CPU_SHARED, LACKS_FREE_CPU);
	host.busy_cpu = 1;
	assert_unstable(task_across_cpus, SERIES_CPU_SHARED, LACKS_FREE_CPU);
	host.without_proc = true;
	assert_unstable(across_cpus, SERIES_CPU_UNCHECKED, LACKS_FREE_CPU);
	host_play(light_task, 1);
	assert_contains(point->reason, "hog (pid 7) on CPU 0");
}

SCRIPT(other_task)
{
	moment->has_interference = true;
}

SCRIPT(real_time_ring_with_a_task)
{
	moment->has_interference = moment->realtime = true;
}

TEST(a_task_on_another_cpu_or_under_a_real_time_ring_does_not_interfere)
{
	host_play(real_time_ring_with_a_task, 1);
	assert_stable(0);
	host_reset(NULL);
	host.busy_cpu = 1;
	host_play(other_task, 1);
	assert_stable(0);
}

SCRIPT(visitor_for_300_ms)
{
	if (host.now_ns > 0.9e9 && host.now_ns < 1.2e9)
		light_task(moment);
}

TEST(a_brief_visitor_costs_only_the_runs_that_it_touched)
{
	host.rule.min_time_ns = 3e9;
	host_play(visitor_for_300_ms, 1);
	assert_stable(0);
	assert_in_range(point->runs.count - series_kept_runs(&point->series), 29, 32);
	assert_near(point->cv_percent, 0.6, 0.2);
}

SCRIPT(visitor_between_two_searches_across_cpus)
{
	moment->across_cpus = true;
	moment->has_interference = host.now_ns > 1.1e9 && host.now_ns < 1.2e9;
	moment->switch_factor *= moment->has_interference ? 5 : 1;
}

TEST(so_does_one_that_no_search_finds)
{
	host.rule.min_time_ns = 3e9;
	host_play(visitor_between_two_searches_across_cpus, 1);
	assert_stable(0);
	assert_in_range(point->runs.count - series_kept_runs(&point->series), 9, 12);
}

SCRIPT(drifting)
{
	moment->switch_factor += 0.002 * (double)moment->run;
}

SCRIPT(spiking)
{
	moment->switch_factor *= moment->run % 20 ? 1 : 3;
}

SCRIPT(roaming)
{
	moment->switch_factor += 0.45 * host_noise();
	moment->migrated = moment->run % 2;
}

SCRIPT(two_values)
{
	moment->switch_factor *= moment->run % 2 ? 1 : 1.5;
}

TEST(the_likeliest_cause_is_named)
{
	assert_unstable(drifting, SERIES_DRIFT, LACKS_LOW_CV);
	assert_unstable(spiking, SERIES_INTERRUPTS, LACKS_LOW_CV);
	assert_unstable(roaming, SERIES_MIGRATIONS, LACKS_LOW_CV);
	assert_unstable(two_values, SERIES_TWO_MODES, LACKS_LOW_CV);
	assert_unstable(cv_of_15_percent, SERIES_FAILED_CHECK, LACKS_LOW_CV);
}

SCRIPT(failing)
{
	if (moment->point == 0)
		moment->rc = -EOPNOTSUPP;
	if (moment->point == 1 && moment->run == 2)
		moment->rc = -EXDEV;
}

TEST(a_skip_or_a_failure_leaves_the_rest_going)
{
	assert_int_equal(host_play(failing, 3), 0);
	assert_int_equal(host.points[0].status, FIGURE_SKIPPED);
	assert_int_equal(host.points[0].cause, SERIES_UNSUPPORTED);
	assert_int_equal(host.points[1].status, FIGURE_FAILED);
	assert_int_equal(host.points[1].cause, SERIES_ERROR);
	assert_string_equal(host.points[1].reason, "as scripted");
	assert_stable(2);
}

TEST(what_is_interrupted_early_keeps_its_figures_and_is_not_stable)
{
	host.interrupt_at_ns = 1e9;
	assert_int_equal(host_play(NULL, 1), -EINTR);
	assert_int_equal(point->status, FIGURE_UNSTABLE);
	assert_int_equal(point->cause, SERIES_INTERRUPTED);
	assert_near(point->switch_ns.median, HOST_SWITCH_NS, 20);
	assert_contains(point->reason, "interrupted");
}

SCRIPT(second_point_takes_2_s_a_run)
{
	moment->step_ns = moment->point ? 200e6 : 1e6;
}

TEST(the_time_limit_follows_from_what_the_runs_cost)
{
	host_play(second_point_takes_2_s_a_run, 2);
	assert_stable(1);
	assert_near(host.limit_ns, 60 * 2.01e9, 1e6);
	assert_near(host.now_ns, 20 * 2.01e9, 0.1e9);
	assert_true(host.points[0].runs.items[19].at_ns < 16e9); /* the cheap one did not wait */
	host_reset(NULL);
	host.rule.max_time_ns = 5e9;
	host_play(second_point_takes_2_s_a_run, 2);
	assert_int_equal(host.points[1].cause, SERIES_TOO_FEW_RUNS);
	assert_near(host.now_ns, 6e9, 0.1e9);
}

SCRIPT(only_the_first_point_is_at_full_speed_at_first)
{
	moment->step_ns = 10e6;
	if (moment->point && host.now_ns < 4.5e9)
		host_contend(moment);
}

TEST(the_point_nearest_to_its_end_gets_more_turns)
{
	host.rule.max_time_ns = 5.8e9; /* 58 runs: fewer than 20 for each, if shared evenly */
	host_play(only_the_first_point_is_at_full_speed_at_first, 3);
	assert_stable(0);
}

static int fatal_rc;

/* The first point is stable by then, and the others are not. */
SCRIPT(second_point_fails_after_2_s)
{
	if (moment->point)
		moment->switch_factor += 0.4 * host_noise();
	if (moment->point == 1 && host.now_ns > 2e9)
		moment->rc = fatal_rc;
}

TEST(a_ring_that_dies_or_hangs_ends_it_and_what_was_stable_stays_so)
{
	static const int fatal[] = { -ECHILD, -ETIMEDOUT };

	for (size_t i = 0; i < COUNT_OF(fatal); i++) {
		host_reset(NULL);
		fatal_rc = fatal[i];
		assert_int_equal(host_play(second_point_fails_after_2_s, 3), fatal_rc);
		assert_stable(0);
		assert_int_equal(host.points[1].status, FIGURE_FAILED);
		assert_int_equal(host.points[2].cause, SERIES_UNFINISHED);
		assert_int_equal(host.points[1].lacks, LACKS_NOTHING);
		assert_int_equal(host.points[2].lacks, LACKS_NOTHING);
	}
}

SCRIPT(only_the_second_point_is_noisy)
{
	moment->switch_factor += moment->point == 1 ? 0.4 * host_noise() : 0;
	moment->step_ns = moment->point == 1 ? 0.1e6 : 1e6;
}

TEST(no_point_takes_more_than_max_runs)
{
	host.rule.min_time_ns = 0;
	host.rule.max_runs = 43;
	host_play(only_the_second_point_is_noisy, 2);
	assert_int_equal(host.points[0].runs.count, 43);
	assert_int_equal(host.points[1].runs.count, 43);
}

TEST(a_snapshot_calls_an_open_point_unfinished)
{
	struct rounds rounds = { host.measurements, 1, &host.rule, &host.speed };

	host.interrupt_at_ns = 0.5e9;
	host_play(NULL, 1);
	rounds_snapshot(&rounds);
	assert_int_equal(point->cause, SERIES_UNFINISHED);
}

TEST(a_run_counts_even_if_the_time_ends_within_the_first_round)
{
	host.speed.shows_siblings = true;
	host.rule.max_time_ns = 1;
	host.now_ns = 2;
	assert_int_equal(host_play(NULL, 2), 0);
	assert_int_equal(series_kept_runs(&host.points[0].series) +
				 series_kept_runs(&host.points[1].series),
			 1);
}

TEST(a_task_is_looked_for_once_more_when_the_time_ends)
{
	host.rule.max_time_ns = 0.4e9; /* before the first search is due */
	assert_unstable(light_task, SERIES_CPU_SHARED, LACKS_FREE_CPU);
}

SCRIPT(noisy_and_failing_after_2_s)
{
	moment->switch_factor += 0.4 * host_noise();
	moment->rc = host.now_ns > 2e9 ? -EXDEV : 0;
}

TEST(a_point_that_fails_after_it_was_judged_lacks_nothing)
{
	assert_int_equal(host_play(noisy_and_failing_after_2_s, 1), 0);
	assert_int_equal(point->status, FIGURE_FAILED);
	assert_int_equal(point->lacks, LACKS_NOTHING);
}

SCRIPT(task_until_just_after_the_20th_run)
{
	moment->has_interference = host.now_ns < 0.25e9;
}

TEST(it_goes_on_if_the_last_search_takes_a_verdict_back)
{
	host.rule.min_time_ns = 0;
	host_play(task_until_just_after_the_20th_run, 1);
	assert_stable(0);
	assert_true(host.runs > 40);
}

SCRIPT(third_run_is_cut_short)
{
	moment->rc = moment->run == 2 ? fatal_rc : 0;
}

TEST(a_run_that_a_signal_or_the_time_limit_cuts_short_is_no_failure)
{
	fatal_rc = -ETIME;
	assert_unstable(third_run_is_cut_short, SERIES_TOO_FEW_RUNS, LACKS_RUNS);
	fatal_rc = -EINTR;
	assert_int_equal(host_play(third_run_is_cut_short, 1), -EINTR);
	assert_int_equal(point->cause, SERIES_INTERRUPTED);
}

SCRIPT(task_at_the_20th_run)
{
	moment->has_interference = host.runs == 20;
}

TEST(a_point_that_lacks_only_runs_is_judged_as_soon_as_it_has_them)
{
	host.rule.min_time_ns = 0;
	host_play(task_at_the_20th_run, 1);
	assert_stable(0);
	assert_int_equal(series_kept_runs(&point->series), 20);
	assert_int_equal(host.runs, 22);
}

SCRIPT(sixth_run_of_all_is_fatal)
{
	moment->rc = host.runs == 5 ? -ECHILD : 0;
}

TEST(no_run_follows_a_fatal_one)
{
	for (int compares = 0; compares <= 1; compares++) {
		host_reset(NULL);
		host.compares = compares;
		assert_int_equal(host_play(sixth_run_of_all_is_fatal, 4), -ECHILD);
		assert_int_equal(host.runs, 6);
	}
}

SCRIPT(first_point_is_noisy_and_the_second_fails)
{
	moment->switch_factor += moment->point == 0 ? 0.4 * host_noise() : 0;
	moment->rc = moment->point == 1 && moment->run == 2 ? -EXDEV : 0;
}

TEST(a_failed_member_does_not_keep_its_group_going)
{
	host.compares = true;
	host.rule.max_runs = 30;
	host_play(first_point_is_noisy_and_the_second_fails, 3);
	assert_int_equal(host.points[0].runs.count, 30);
	assert_int_equal(host.points[2].runs.count, 30);
}

SCRIPT(slow_second_point_fails)
{
	second_point_takes_2_s_a_run(moment);
	first_point_is_noisy_and_the_second_fails(moment);
}

TEST(a_failed_point_no_longer_adds_to_the_time_limit)
{
	host_play(slow_second_point_fails, 2);
	assert_near(host.limit_ns, 25e9, 0);
}

TEST(all_points_get_the_same_turns_until_the_minimum_time)
{
	host.rule.min_time_ns = 20e9;
	host.interrupt_at_ns = 5 * 2.01e9;
	host_play(second_point_takes_2_s_a_run, 2);
	assert_int_equal(host.points[0].runs.count, 5);
	assert_int_equal(host.points[1].runs.count, 5);
}

SCRIPT(contended_at_two_levels)
{
	moment->width = 3;
	moment->switch_factor = moment->run < 20 ? 0.96 : 1.04;
}

TEST(a_contended_figure_needs_no_narrower_interval_than_another)
{
	host.rule.max_runs = 40;
	host_play(contended_at_two_levels, 1);
	assert_true(point->status == FIGURE_STABLE && point->contended);
}

SCRIPT(contended_across_cpus)
{
	moment->width = 3;
	across_cpus(moment);
}

SCRIPT(drifting_across_cpus)
{
	drifting(moment);
	across_cpus(moment);
}

TEST(without_proc_only_a_steady_ring_across_cpus_is_in_doubt)
{
	static const struct {
		script *play;
		bool keep_all;
		enum figure_status status;
		enum series_cause cause;
	} cases[] = {
		{ NULL, false, FIGURE_STABLE, SERIES_NO_CAUSE },
		{ across_cpus, true, FIGURE_STABLE, SERIES_NO_CAUSE },
		{ contended_across_cpus, false, FIGURE_UNSTABLE, SERIES_CPU_UNCHECKED },
		{ drifting_across_cpus, false, FIGURE_UNSTABLE, SERIES_DRIFT },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		host_reset(NULL);
		host.without_proc = true;
		host.rule.keep_all = cases[i].keep_all;
		host.rule.min_time_ns = 3e9;
		host.rule.max_runs = 310;
		host_play(cases[i].play, 1);
		assert_int_equal(point->status, cases[i].status);
		assert_int_equal(point->cause, cases[i].cause);
		assert_false(point->contended);
	}
}

TEST(a_snapshot_takes_back_a_verdict_whose_runs_turn_out_shared)
{
	struct rounds rounds = { host.measurements, 1, &host.rule, &host.speed };

	host_play(NULL, 1);
	for (size_t i = 0; i < host.runs; i++)
		host.measurements[0].samples.items[i].had_interference = true;
	rounds_snapshot(&rounds);
	assert_int_equal(point->status, FIGURE_UNSTABLE);
}

static double now_ns(UNUSED void *context)
{
	return host.now_ns;
}

static bool never(UNUSED void *context)
{
	return false;
}

static double expected_after_ns[100]; /* by the number of runs so far */

static void note_expected_end(void *context)
{
	const struct rounds *rounds = context;

	expected_after_ns[rounds->runs] = rounds->expected_ns;
}

/* Two planned points, which never become stable. A run takes 10 ms, so 20 rounds take 0.4 s. */
TEST(the_expected_end_follows_from_the_runs_that_are_still_wanted)
{
	struct rounds rounds = { host.measurements, 2, &host.rule, &host.speed };
	const struct rounds_world world = { now_ns, never, note_expected_end, never,
					    .context = &rounds };
	struct error err;

	rounds.world = &world;
	host.point_count = rounds.count;
	host.rule.cv_percent = 0;
	host.rule.min_time_ns = 0.1e9;
	host.rule.max_time_ns = 0.9e9;
	for (size_t i = 0; i < rounds.count; i++) {
		host.measurements[i].take_run = host.take_run;
		host.measurements[i].point = schema_init(&point_schema, &host.points[i]);
		host.points[i].status = FIGURE_PLANNED;
	}
	assert_int_equal(rounds_run(&rounds, &err), 0);
	assert_near(expected_after_ns[1], 0.1e9, 1);
	assert_near(expected_after_ns[21], 0.4e9, 1);
	assert_near(expected_after_ns[61], 1.2 * 0.6e9, 1);
	assert_near(expected_after_ns[81], 0.9e9, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_A_NEW_HOST(a_quiet_host_is_done_just_after_the_minimum_time),
		ON_A_NEW_HOST(twenty_kept_runs_are_needed),
		ON_A_NEW_HOST(a_noisy_series_seldom_passes_by_luck),
		ON_A_NEW_HOST(a_low_cv_is_not_enough_with_a_wide_interval),
		ON_A_NEW_HOST(a_point_is_judged_as_soon_as_it_can_pass_after_the_level_has_moved),
		ON_A_NEW_HOST(a_verdict_is_taken_back_when_the_host_turns_out_faster),
		ON_A_NEW_HOST(a_steady_figure_from_a_shared_cpu_is_not_stable),
		ON_A_NEW_HOST(a_task_on_another_cpu_or_under_a_real_time_ring_does_not_interfere),
		ON_A_NEW_HOST(a_brief_visitor_costs_only_the_runs_that_it_touched),
		ON_A_NEW_HOST(so_does_one_that_no_search_finds),
		ON_A_NEW_HOST(the_likeliest_cause_is_named),
		ON_A_NEW_HOST(a_skip_or_a_failure_leaves_the_rest_going),
		ON_A_NEW_HOST(what_is_interrupted_early_keeps_its_figures_and_is_not_stable),
		ON_A_NEW_HOST(the_point_nearest_to_its_end_gets_more_turns),
		ON_A_NEW_HOST(the_time_limit_follows_from_what_the_runs_cost),
		ON_A_NEW_HOST(a_ring_that_dies_or_hangs_ends_it_and_what_was_stable_stays_so),
		ON_A_NEW_HOST(no_point_takes_more_than_max_runs),
		ON_A_NEW_HOST(a_snapshot_calls_an_open_point_unfinished),
		ON_A_NEW_HOST(a_run_counts_even_if_the_time_ends_within_the_first_round),
		ON_A_NEW_HOST(a_task_is_looked_for_once_more_when_the_time_ends),
		ON_A_NEW_HOST(a_point_that_fails_after_it_was_judged_lacks_nothing),
		ON_A_NEW_HOST(it_goes_on_if_the_last_search_takes_a_verdict_back),
		ON_A_NEW_HOST(a_run_that_a_signal_or_the_time_limit_cuts_short_is_no_failure),
		ON_A_NEW_HOST(a_point_that_lacks_only_runs_is_judged_as_soon_as_it_has_them),
		ON_A_NEW_HOST(no_run_follows_a_fatal_one),
		ON_A_NEW_HOST(a_failed_member_does_not_keep_its_group_going),
		ON_A_NEW_HOST(a_failed_point_no_longer_adds_to_the_time_limit),
		ON_A_NEW_HOST(all_points_get_the_same_turns_until_the_minimum_time),
		ON_A_NEW_HOST(a_contended_figure_needs_no_narrower_interval_than_another),
		ON_A_NEW_HOST(without_proc_only_a_steady_ring_across_cpus_is_in_doubt),
		ON_A_NEW_HOST(a_snapshot_takes_back_a_verdict_whose_runs_turn_out_shared),
		ON_A_NEW_HOST(the_expected_end_follows_from_the_runs_that_are_still_wanted),
	};

	return cmocka_run_group_tests(tests, NULL, host_reset);
}
