/* The estimator on scripted hosts of many kinds: other cores, bare metal, and servers. */
#include "tests/unit/unit.h"

#include "harness/invocation/job.h"
#include "tests/unit/scripted_host.h"

#define SHARED_SLOWDOWN 1.35

static const struct point *const point = &host.points[0];

struct core {
	const char *name;
	double width, shared_width; /* alone, and beside a steady sibling; 0 without SMT */
	struct x86_features features;
	bool is_bare_metal; /* it is not played in a guest */
	script *quirk;
};

/* What is left of a step of 100 ns once the probe has grown, in each of two timings. */
SCRIPT(coarse_clock)
{
	const double error = 1 + (host_noise() + host_noise()) / 2 / 128;

	moment->clock_hz *= moment->is_interval ? 1 : error;
	moment->width *= (1 + (host_noise() + host_noise()) / 2 / 128) / error;
}

SCRIPT(rare_faster_mode)
{
	moment->width *= host_noise() > 0.98 ? 6 / 5.4 : 1;
}

SCRIPT(polling_sibling)
{
	moment->width *= 1 + 0.04 * host_noise();
}

SCRIPT(avx512_lowers_the_clock)
{
	moment->uses_vectors = moment->point == 1;
	moment->clock_hz *= moment->uses_vectors ? 0.85 : 1;
}

static const struct core cores[] = {
	{ "Tremont", 2.9, 0, { .sha = true } },
	{ "Nehalem", 4, 2 },
	{ "Haswell", 4, 2, { .avx2 = true } },
	{ "Zen 1", 3.7, 2.2, { true, true, false, true } },
	{ "Ice Lake", 5, 2.5, { false, true, true, true } },
	{ "Zen 3", 5.7, 3.47, { true, true, false, true } },
	{ "Zen 4", 12, 6, { true, true, true, true } },
	{ "Zen 5", 6.6, 5.24, { true, true, true, true } },
	{ "Lion Cove", 7.9, 0, { false, true, false, true } },
	{ "Zen 4 under Hyper-V", 12, 6, { true, true, true, true }, .quirk = coarse_clock },
	{ "Golden Cove", 5.4, 3, { false, true, true, true }, .quirk = rare_faster_mode },
	{ "Cascade Lake", 4, 2, { false, true, true }, .quirk = avx512_lowers_the_clock },
	{ "Haswell with idle=poll", 3, 2, { .avx2 = true }, true, polling_sibling },
	{ "POWER9", 6, 4, .is_bare_metal = true },
};

static const struct core *core;
static bool is_shared;

SCRIPT(on_the_core)
{
	moment->step_ns = 2e6;
	moment->width *= (is_shared ? core->shared_width : core->width) / HOST_WIDTH;
	moment->slowdown = is_shared ? SHARED_SLOWDOWN : 1;
	moment->sibling =
		is_shared && host.speed.shows_siblings ? SIBLING_NEVER_IDLE : SIBLING_IDLE;
	if (core->quirk)
		core->quirk(moment);
}

static void assert_core(bool on_bare_metal, bool shared)
{
	host_reset(NULL);
	host.speed.shows_siblings = on_bare_metal;
	host.speed.least_width = cpu_speed_least_width(core->features);
	host.rule.max_time_ns = 3.5e9;
	is_shared = shared;
	host_play(on_the_core, 2);
	for (const struct point *each = host.points; each < host.points + 2; each++) {
		const double cycles = HOST_SWITCH_CYCLES * (shared ? SHARED_SLOWDOWN : 1);

		if (each->status != FIGURE_STABLE || each->contended != shared ||
		    fabs(each->switch_cycles.median / cycles - 1) > 0.01 ||
		    (!shared &&
		     (host.now_ns > 1.2e9 || series_kept_runs(&each->series) < each->runs.count)))
			fail_msg("%s, %s, %s", core->name, on_bare_metal ? "bare metal" : "guest",
				 shared ? "shared" : "quiet");
	}
}

TEST(each_core_is_at_full_speed_when_quiet_and_contended_beside_a_steady_sibling)
{
	for (core = cores; core < cores + COUNT_OF(cores); core++) {
		for (int on_bare_metal = core->is_bare_metal; on_bare_metal <= 1; on_bare_metal++) {
			assert_core(on_bare_metal, false);
			if (core->shared_width > 0)
				assert_core(on_bare_metal, true);
		}
	}
}

/* Slow starts: each lasts until then, and makes a switch at least 15% slower. */
static double slow_until_ns;

SCRIPT(scattering_sibling)
{
	if (host.now_ns < slow_until_ns)
		host_contend(moment);
}

SCRIPT(spinning_sibling)
{
	if (host.now_ns < slow_until_ns) {
		moment->width = 3;
		moment->slowdown = SHARED_SLOWDOWN;
	}
}

SCRIPT(low_clock)
{
	moment->clock_hz /= host.now_ns < slow_until_ns ? 1.3 : 1;
}

SCRIPT(low_clock_on_bare_metal)
{
	cpu_speed_expect(&host.speed, 0, HOST_HZ, NAN);
	low_clock(moment);
}

SCRIPT(stalled_sibling_on_bare_metal)
{
	host.speed.shows_siblings = true;
	if (host.now_ns < slow_until_ns) {
		moment->slowdown = 1.15;
		moment->sibling = SIBLING_NEVER_IDLE;
	}
}

SCRIPT(spinning_sibling_on_a_wide_bare_core)
{
	stalled_sibling_on_bare_metal(moment);
	moment->width *= moment->sibling ? 1 : 2;
}

SCRIPT(warming_up)
{
	moment->switch_factor += fmax(0, (slow_until_ns - host.now_ns) / 1e9 * 0.15);
}

static bool is_wrong(const struct point *measured)
{
	return measured->status == FIGURE_STABLE && !measured->contended &&
	       fabs(measured->switch_ns.median / HOST_SWITCH_NS - 1) > 0.05;
}

static bool is_steady_but_wrong(script *play, double until_ns, double min_time_ns)
{
	host_reset(NULL);
	slow_until_ns = until_ns;
	host.rule.min_time_ns = min_time_ns;
	host.rule.max_time_ns = 4e9;
	host_play(play, 1);
	return is_wrong(point);
}

TEST(a_host_that_is_slow_all_the_time_is_contended_if_the_kernel_shows_why)
{
	script *const plays[] = { low_clock_on_bare_metal, stalled_sibling_on_bare_metal,
				  spinning_sibling_on_a_wide_bare_core };

	for (size_t i = 0; i < COUNT_OF(plays); i++) {
		assert_false(is_steady_but_wrong(plays[i], INFINITY, 0));
		assert_true(point->contended);
	}
}

TEST(to_stop_early_makes_no_figure_wrong_that_3_s_get_right)
{
	script *const plays[] = { scattering_sibling,
				  spinning_sibling,
				  low_clock,
				  low_clock_on_bare_metal,
				  stalled_sibling_on_bare_metal,
				  warming_up };

	for (size_t i = 0; i < COUNT_OF(plays); i++)
		for (unsigned until_ms = 400; until_ms < 3000; until_ms += 800)
			if (is_steady_but_wrong(plays[i], until_ms * 1e6,
						rule_usual_defaults.min_time_ns) &&
			    !is_steady_but_wrong(plays[i], until_ms * 1e6, RULE_EARLY_NS))
				fail_msg("script %zu, slow for %u ms", i, until_ms);
}

/* At first a tenth too slow, and right after 2.5 s. */
SCRIPT(warming_up_gently)
{
	moment->switch_factor += 0.1 * fmax(0, 1 - host.now_ns / 2.5e9);
}

TEST(a_gentle_warm_up_is_waited_out_though_its_ci_is_narrow)
{
	host_play(warming_up_gently, HOST_MOST_POINTS);
	for (const struct point *each = host.points; each < host.points + HOST_MOST_POINTS;
	     each++) {
		assert_int_equal(each->status, FIGURE_STABLE);
		assert_near(each->switch_ns.median, HOST_SWITCH_NS, 0.05 * HOST_SWITCH_NS);
	}
}

/* Its runs vary by 3.5%, as real ones do, which hides the trend. */
SCRIPT(warming_up_amid_noise)
{
	moment->switch_factor += 0.1 * exp(-host.now_ns / 1e9) + 0.06 * host_noise();
}

TEST(a_warm_up_amid_noise_makes_at_most_one_figure_in_a_hundred_wrong)
{
	const unsigned hosts = 20;
	unsigned wrong = 0;

	for (unsigned seed = 0; seed < hosts; seed++) {
		host_reset(NULL);
		host.seed = seed;
		host_play(warming_up_amid_noise, HOST_MOST_POINTS);
		for (size_t i = 0; i < HOST_MOST_POINTS; i++)
			wrong += is_wrong(&host.points[i]);
	}
	assert_in_range(wrong, 0, hosts * HOST_MOST_POINTS / 100);
}

static bool lmbench_method;

/* The scheduler takes other idle cores for each run. */
SCRIPT(spread_over_a_server)
{
	moment->lmbench_method = lmbench_method;
	moment->unpinned = moment->across_cpus = true;
	moment->first_cpu = (int)(moment->run * 37 % (HOST_CORES - 1));
}

TEST(both_methods_measure_a_ring_whose_members_are_apart)
{
	for (int method = 0; method < 2; method++) {
		host_reset(NULL);
		lmbench_method = method;
		host_play(spread_over_a_server, 1);
		assert_int_equal(point->status, FIGURE_STABLE);
		assert_false(point->contended);
		assert_int_equal(point->mode, MODE_APART);
		assert_near(point->switch_ns.median, HOST_SWITCH_NS, 20);
		assert_true(host.now_ns < 2e9);
	}
}

/* In one run its members come together near the end. In the next they move all the time. */
SCRIPT(moving_together)
{
	moment->lmbench_method = moment->unpinned = true;
	moment->across_cpus = moment->run % 4 != 1 || moment->probe < 19;
	if (moment->run % 4 == 2)
		moment->across_cpus = moment->probe % 2;
}

TEST(a_run_has_the_mode_of_most_of_its_hops)
{
	host_play(moving_together, 1);
	assert_int_equal(point->runs.items[1].mode, MODE_APART);
	assert_int_equal(point->runs.items[1].disturbance, DISTURBANCE_NONE);
	assert_int_equal(point->runs.items[2].disturbance, DISTURBANCE_MIGRATION);
}

SCRIPT(sibling_with_two_kinds_of_work)
{
	const bool works_harder = fmod(host.now_ns, 3e9) > 2e9;

	moment->width = (works_harder ? 3 : 3.4) + 0.05 * host_noise();
	moment->slowdown = works_harder ? 1.5 : 1.3;
}

TEST(a_sibling_that_changes_its_work_gives_the_figure_beside_its_usual_work)
{
	host.rule.max_time_ns = 6e9;
	host_play(sibling_with_two_kinds_of_work, 1);
	assert_true(point->contended);
	assert_near(point->switch_ns.median, 1.3 * HOST_SWITCH_NS, 20);
}

static void dirty_nothing(void)
{
}

TEST(the_clock_is_not_judged_for_a_ring_that_uses_vectors)
{
	const struct member_report reports[2] = { 0 };
	struct ring_spec spec = { 2, 1, .transport = &pipe_transport, .cpus = (int[]){ 0, 0 } };
	struct sample sample = { .log = { .window_ns = 1, .window_hops = 1 } };
	struct run run;

	sample_describe(&sample, &spec, reports, &run);
	assert_true(sample_shows_clock(&sample));
	spec.working_set.dirty_registers = dirty_nothing;
	sample_describe(&sample, &spec, reports, &run);
	assert_false(sample_shows_clock(&sample));
}

TEST(the_switches_of_all_members_are_counted_for_each_hop)
{
	const struct member_report reports[] = {
		{ .voluntary_switches = 40, .involuntary_switches = 5 },
		{ .voluntary_switches = 50, .involuntary_switches = 20 },
	};
	const struct ring_spec spec = { 2, 1, .transport = &pipe_transport,
					.cpus = (int[]){ 0, 0 } };
	struct sample sample = { .log = { .window_ns = 1, .window_hops = 100 } };
	struct run run;

	sample_describe(&sample, &spec, reports, &run);
	assert_near(run.switches_per_hop, 1.15, 1e-9);
	assert_near(run.involuntary_per_hop, 0.25, 1e-9);
}

/* Only x86 has these flags. */
TEST(what_is_expected_of_this_cpu_agrees_with_the_kernel)
{
	SCOPED_FREE char *cpuinfo = NULL;
	struct cpu_speed speed;
	struct job job;

	job_init(&job, &rule_usual_defaults);
	assert_int_equal(job_open(&job, NULL), 0);
	assert_int_equal(sysroot_read(job.machine.root, &cpuinfo, NULL, "/proc/cpuinfo"), 0);
	full_speed_expect(&job, &speed);
#ifdef __x86_64__
	assert_true(speed.shows_siblings == !strstr(cpuinfo, " hypervisor"));
	if (strstr(cpuinfo, "AuthenticAMD") && strstr(cpuinfo, " avx512f"))
		assert_true(speed.least_width > 6);
#endif
	cpu_speed_free(&speed);
	job_close(&job, 0, NULL);
}

/* Each interval takes 1% longer than the one before. In run 1, the last hops share a CPU. */
SCRIPT(coming_together_late)
{
	moment->unpinned = true;
	moment->across_cpus = moment->run != 1 || moment->probe < 7;
	moment->switch_factor = 1;
	moment->slowdown = moment->is_interval ? 1 + 0.01 * moment->probe : 1;
}

TEST(the_hop_time_comes_from_the_hops_in_the_mode_of_the_run)
{
	host_play(coming_together_late, 1);
	assert_near(point->runs.items[0].hop_ns, 3000 * 1.05, 0.01);
	assert_int_equal(point->runs.items[1].disturbance, DISTURBANCE_NONE);
	assert_near(point->runs.items[1].hop_ns, 3000 * 1.03, 0.01);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_A_NEW_HOST(
			each_core_is_at_full_speed_when_quiet_and_contended_beside_a_steady_sibling),
		ON_A_NEW_HOST(
			a_host_that_is_slow_all_the_time_is_contended_if_the_kernel_shows_why),
		ON_A_NEW_HOST(to_stop_early_makes_no_figure_wrong_that_3_s_get_right),
		ON_A_NEW_HOST(a_gentle_warm_up_is_waited_out_though_its_ci_is_narrow),
		ON_A_NEW_HOST(a_warm_up_amid_noise_makes_at_most_one_figure_in_a_hundred_wrong),
		ON_A_NEW_HOST(both_methods_measure_a_ring_whose_members_are_apart),
		ON_A_NEW_HOST(a_run_has_the_mode_of_most_of_its_hops),
		cmocka_unit_test(the_clock_is_not_judged_for_a_ring_that_uses_vectors),
		cmocka_unit_test(the_switches_of_all_members_are_counted_for_each_hop),
		cmocka_unit_test(what_is_expected_of_this_cpu_agrees_with_the_kernel),
		ON_A_NEW_HOST(
			a_sibling_that_changes_its_work_gives_the_figure_beside_its_usual_work),
		ON_A_NEW_HOST(the_hop_time_comes_from_the_hops_in_the_mode_of_the_run),
	};

	return cmocka_run_group_tests(tests, NULL, host_reset);
}
