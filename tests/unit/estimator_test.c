/* Telling full speed from a slow period, on scripted hosts. */
#include "tests/unit/unit.h"

#include "tests/unit/scripted_host.h"

static const struct point *const point = &host.points[0];

static void assert_full_speed(double switch_ns)
{
	assert_int_equal(point->status, FIGURE_STABLE);
	assert_false(point->contended);
	assert_near(point->switch_ns.median, switch_ns, switch_ns / 100);
}

static void assert_contended_at_the_limit(double switch_ns)
{
	assert_int_equal(point->status, FIGURE_STABLE);
	assert_true(point->contended);
	assert_null(point->reason);
	assert_true(10 * series_kept_runs(&point->series) > 9 * point->runs.count);
	assert_near(point->switch_ns.median, switch_ns, switch_ns / 50);
	assert_near(host.now_ns, 25e9, 0.1e9);
}

TEST(a_quiet_host_keeps_every_run_and_gives_the_clock_and_the_cycles)
{
	host_play(NULL, 1);
	assert_full_speed(HOST_SWITCH_NS);
	assert_int_equal(series_kept_runs(&point->series), point->runs.count);
	assert_near(point->overhead_ns.median, 1000, 0.01);
	assert_near(point->clock_hz, HOST_HZ, 0);
	assert_near(point->switch_cycles.median, HOST_SWITCH_CYCLES, 20);
	assert_near(point->probe_quiet_ns, 72000 / HOST_WIDTH / 3, 10);
}

SCRIPT(yields_in_vain)
{
	moment->yields_per_hop = 1.5;
}

TEST(a_yield_that_did_not_switch_is_overhead)
{
	host_play(yields_in_vain, 1);
	assert_near(point->overhead_ns.median, 1500, 0.01);
	assert_full_speed(HOST_SWITCH_NS - 500);
}

SCRIPT(two_speeds)
{
	if (fmod(host.now_ns, 400e6) > 200e6)
		host_contend(moment);
}

TEST(of_two_speeds_the_full_one_counts)
{
	host_play(two_speeds, 1);
	assert_full_speed(HOST_SWITCH_NS);
	assert_near(host.now_ns, 1e9, 0.1e9);
	assert_near((double)series_kept_runs(&point->series), (double)host.runs / 2, 12);
	host_reset(NULL);
	host.rule.keep_all = true;
	host_play(two_speeds, 1);
	assert_int_equal(series_kept_runs(&point->series), host.runs);
	assert_int_equal(point->cause, SERIES_TWO_MODES);
}

SCRIPT(slow_for_a_part_of_every_run)
{
	if (fmod(host.now_ns, 10e6) >= 7e6 && fmod(host.now_ns, 10e6) <= 9e6)
		host_contend(moment);
}

TEST(single_intervals_are_judged_and_not_whole_runs)
{
	host_play(slow_for_a_part_of_every_run, 1);
	assert_full_speed(HOST_SWITCH_NS);
	assert_int_equal(series_kept_runs(&point->series), host.runs);
}

/* The other thread spins: the probes are as alike as at full speed. */
SCRIPT(evenly_contended)
{
	moment->width = 3.47;
	moment->slowdown = 1.35;
}

TEST(a_host_that_is_always_busy_gives_a_contended_figure)
{
	host_play(host_contend, 1);
	assert_contended_at_the_limit(1.35 * HOST_SWITCH_NS);
	host_reset(NULL);
	host_play(evenly_contended, 1);
	assert_contended_at_the_limit(1.35 * HOST_SWITCH_NS);
}

SCRIPT(two_points_have_a_neighbour)
{
	if (moment->point == 1) {
		moment->load = LOAD_ON_OTHER_CORE;
		moment->clock_hz *= 0.8;
	} else if (moment->point == 2) {
		moment->load = LOAD_ON_SAME_CORE;
		host_contend(moment);
	}
}

TEST(an_intended_neighbour_is_no_disturbance)
{
	host_play(two_points_have_a_neighbour, 3);
	for (const struct point *each = host.points; each < host.points + 3; each++) {
		assert_int_equal(each->status, FIGURE_STABLE);
		assert_int_equal(series_kept_runs(&each->series), each->runs.count);
		assert_false(each->contended);
	}
}

SCRIPT(contended_and_noisy)
{
	host_contend(moment);
	moment->switch_factor += 0.4 * host_noise();
}

TEST(slower_runs_that_are_not_steady_give_no_stable_figure)
{
	host_play(contended_and_noisy, 1);
	assert_int_equal(point->status, FIGURE_UNSTABLE);
	assert_int_equal(point->cause, SERIES_HOST_SPEED);
	assert_false(point->contended);
}

SCRIPT(noisy_at_full_speed_and_seldom_slow)
{
	if (moment->run % 10 == 0)
		evenly_contended(moment);
	else
		moment->switch_factor += 0.4 * host_noise();
}

TEST(a_few_steady_slow_runs_do_not_hide_the_scatter_of_the_rest)
{
	host_play(noisy_at_full_speed_and_seldom_slow, 1);
	assert_int_equal(point->status, FIGURE_UNSTABLE);
	assert_near(point->switch_ns.median, HOST_SWITCH_NS, 100);
}

SCRIPT(slow_for_10_s)
{
	if (host.now_ns < 10e9)
		host_contend(moment);
}

SCRIPT(evenly_slow_for_10_s)
{
	if (host.now_ns < 10e9)
		evenly_contended(moment);
}

TEST(a_slow_start_is_waited_out)
{
	script *const plays[] = { slow_for_10_s, evenly_slow_for_10_s };

	for (size_t i = 0; i < COUNT_OF(plays); i++) {
		host_reset(NULL);
		host_play(plays[i], 1);
		assert_full_speed(HOST_SWITCH_NS);
		assert_near(host.now_ns, 10.4e9, 0.25e9);
	}
}

/* The other thread waits for memory: NOPs run as ever, and kernel work does not. */
SCRIPT(half_the_time_beside_a_stalled_thread)
{
	moment->slowdown = fmod(host.now_ns, 400e6) > 150e6 ? 1.15 : 1;
}

SCRIPT(second_point_has_a_seccomp_filter)
{
	moment->call_cycles *= moment->point == 1 ? 1.3 : 1;
}

TEST(slow_system_calls_count_within_a_series_and_not_between_two)
{
	host_play(half_the_time_beside_a_stalled_thread, 1);
	assert_full_speed(HOST_SWITCH_NS);
	host_reset(NULL);
	host_play(second_point_has_a_seccomp_filter, 2);
	assert_int_equal(series_kept_runs(&host.points[1].series), host.points[1].runs.count);
	assert_false(host.points[1].contended);
}

SCRIPT(drifting_clock)
{
	moment->clock_hz *= 1 - 0.02 * host.now_ns / 1e9;
}

SCRIPT(scaling_clock)
{
	moment->clock_hz /= fmod(host.now_ns, 400e6) > 150e6 ? 2.5 : 1;
}

TEST(a_clock_that_drifts_or_scales_gives_the_same_cycles)
{
	host.rule.min_time_ns = 3e9;
	host_play(drifting_clock, 1);
	assert_full_speed(HOST_SWITCH_NS / 0.97);
	assert_near(point->switch_cycles.median, HOST_SWITCH_CYCLES, 20);
	host_reset(NULL);
	host_play(scaling_clock, 1);
	assert_full_speed(HOST_SWITCH_NS);
	assert_near(point->switch_cycles.median, HOST_SWITCH_CYCLES, 20);
}

SCRIPT(narrow_core)
{
	moment->width = 2;
}

TEST(a_narrow_core_of_its_own_is_at_full_speed)
{
	host.speed.shows_siblings = true;
	host_play(narrow_core, 1);
	assert_full_speed(HOST_SWITCH_NS);
}

SCRIPT(second_cpu_has_two_speeds)
{
	moment->across_cpus = true;
	if (moment->cpu == 1)
		two_speeds(moment);
}

SCRIPT(second_point_lets_its_cpus_idle_at_a_low_clock)
{
	moment->across_cpus = moment->point == 1;
	moment->clock_hz /= moment->across_cpus ? 2 : 1;
}

TEST(every_cpu_of_a_ring_is_judged_and_an_idle_one_is_not_slow)
{
	host_play(second_cpu_has_two_speeds, 1);
	assert_full_speed(HOST_SWITCH_NS);
	host_reset(NULL);
	host_play(second_point_lets_its_cpus_idle_at_a_low_clock, 2);
	assert_int_equal(host.points[1].status, FIGURE_STABLE);
	assert_int_equal(series_kept_runs(&host.points[1].series), host.points[1].runs.count);
	assert_false(host.points[1].contended);
}

SCRIPT(low_clock_for_4_s)
{
	moment->clock_hz /= host.now_ns < 4e9 ? 1.3 : 1;
}

TEST(a_baseline_makes_it_wait_for_the_earlier_speed)
{
	cpu_speed_expect(&host.speed, 0, NAN, 72000 / HOST_WIDTH / 3);
	host_play(low_clock_for_4_s, 1);
	assert_full_speed(HOST_SWITCH_NS);
	host_reset(NULL);
	cpu_speed_expect(&host.speed, 0, NAN, 2000);
	host_play(NULL, 1);
	assert_contended_at_the_limit(HOST_SWITCH_NS);
}

SCRIPT(apart_in_three_runs_of_four)
{
	moment->unpinned = true;
	moment->across_cpus = moment->run % 4;
	moment->switch_factor *= moment->across_cpus ? 3 : 1;
}

TEST(each_mode_of_an_unpinned_ring_has_its_share_and_its_figure)
{
	host_play(apart_in_three_runs_of_four, 1);
	assert_full_speed(3 * HOST_SWITCH_NS);
	assert_int_equal(point->mode, MODE_APART);
	assert_near(point->apart->share, 0.75, 0.01);
	assert_near(point->one_cpu->share, 0.25, 0.01);
	assert_near(point->one_cpu->switch_ns.median, HOST_SWITCH_NS, 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_A_NEW_HOST(a_quiet_host_keeps_every_run_and_gives_the_clock_and_the_cycles),
		ON_A_NEW_HOST(a_yield_that_did_not_switch_is_overhead),
		ON_A_NEW_HOST(of_two_speeds_the_full_one_counts),
		ON_A_NEW_HOST(single_intervals_are_judged_and_not_whole_runs),
		ON_A_NEW_HOST(a_host_that_is_always_busy_gives_a_contended_figure),
		ON_A_NEW_HOST(an_intended_neighbour_is_no_disturbance),
		ON_A_NEW_HOST(slower_runs_that_are_not_steady_give_no_stable_figure),
		ON_A_NEW_HOST(a_few_steady_slow_runs_do_not_hide_the_scatter_of_the_rest),
		ON_A_NEW_HOST(a_slow_start_is_waited_out),
		ON_A_NEW_HOST(slow_system_calls_count_within_a_series_and_not_between_two),
		ON_A_NEW_HOST(a_clock_that_drifts_or_scales_gives_the_same_cycles),
		ON_A_NEW_HOST(a_narrow_core_of_its_own_is_at_full_speed),
		ON_A_NEW_HOST(every_cpu_of_a_ring_is_judged_and_an_idle_one_is_not_slow),
		ON_A_NEW_HOST(a_baseline_makes_it_wait_for_the_earlier_speed),
		ON_A_NEW_HOST(each_mode_of_an_unpinned_ring_has_its_share_and_its_figure),
	};

	return cmocka_run_group_tests(tests, NULL, host_reset);
}
