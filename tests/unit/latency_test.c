/* From samples to a verdict: percentiles of time, the keys of a policy, and the rules. */
#include "tests/unit/unit.h"

#include <stdio.h>
#include <unistd.h>

#include "common/random.h"
#include "envcheck/policy/policy.h"
#include "harness/latency/record.h"
#include "harness/latency/signoff.h"

#define HOP_NS 2000U
#define PERIOD_NS 200e3

static void add(struct soak *soak, uint64_t count, uint64_t ns)
{
	for (; count; count--) {
		if (ns > soak->log.spike_threshold_ns)
			sample_log_add_spike(&soak->log, (struct spike){ soak->elapsed_ns, ns });
		histogram_add(&soak->log.samples, ns);
		soak->elapsed_ns += ns;
	}
}

static struct soak *new_soak(void)
{
	struct soak *soak = alloc_zeroed(1, sizeof(*soak));

	soak->log.spike_threshold_ns = UINT64_C(2) * HOP_NS;
	soak->clock_resolution_ns = 1;
	return soak;
}

static void release(struct latency *latency)
{
	schema_clear(&latency_schema, latency);
}

static struct latency summary_of(const struct soak *soak, double period_ns)
{
	struct latency latency;

	schema_init(&latency_schema, &latency);
	latency.period_ns = period_ns;
	summary_of_test(&latency, soak);
	return latency;
}

/* A second in all, of which a narrow part lies around each percentile. */
TEST(each_percentile_of_time_has_a_known_answer)
{
	static const struct {
		uint64_t total_us, ns;
	} parts[] = { { 499000, 10000 }, { 2000, 20000 }, { 488500, 25000 }, { 1000, 40000 },
		      { 8400, 50000 },	 { 200, 100000 }, { 900, 900000 } };
	SCOPED_FREE struct soak *soak = new_soak();

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		add(soak, parts[i].total_us * NS_PER_US / parts[i].ns, parts[i].ns);

	SCOPED(release) struct latency latency = summary_of(soak, NAN);
	struct tail tail;
	double percent = 0;

	assert_near(latency.p50_ns, 20e3, 80);
	assert_near(latency.p99_ns, 40e3, 160);
	assert_near(latency.p999_ns, 100e3, 400);
	assert_near(latency.max_ns, 900e3, 0);
	assert_near(latency.observed_percent, 100, 0);
	list_for_each(bucket, latency.histogram)
		percent += bucket->time_percent;
	assert_near(percent, 100, 0.4);
	summary_of_tail(schema_init(&tail_schema, &tail), soak, 1);
	assert_near(tail.p99_by_time, 40e3, 160);
	assert_near(tail.p999_by_time, 100e3, 400);
	schema_clear(&tail_schema, &tail);
}

/* The nth longest of 100,000 samples lasts 1 ms / n. */
TEST(each_percentile_of_samples_has_a_known_answer)
{
	SCOPED_FREE struct soak *soak = new_soak();
	struct tail tail;

	for (uint64_t beyond = 0; beyond < 100000; beyond++)
		add(soak, 1, 1000000 / (beyond + 1));
	summary_of_tail(schema_init(&tail_schema, &tail), soak, 1);
	assert_near(tail.hops.p50, 19, 0);
	assert_near(tail.hops.p90, 99, 0);
	assert_near(tail.hops.p99, 999, 4);
	assert_near(tail.hops.p999, 9900, 40);
	assert_near(tail.hops.p9999, 90909, 360);
	schema_clear(&tail_schema, &tail);

	SCOPED(release) struct latency timer = summary_of(soak, PERIOD_NS);

	assert_near(timer.p50_ns, 19, 0);
	assert_near(timer.p99_ns, 999, 4);
	assert_near(timer.p999_ns, 9900, 40);
}

TEST(a_quiet_pause_counts_as_time_without_delay)
{
	SCOPED_FREE struct soak *soak = new_soak();

	add(soak, 450000, HOP_NS);
	add(soak, 1, 9500 * NS_PER_US);

	SCOPED(release) struct latency busy = summary_of(soak, NAN);

	soak->paused_ns = 90500 * NS_PER_US;
	soak->elapsed_ns += soak->paused_ns;

	SCOPED(release) struct latency rested = summary_of(soak, NAN);

	assert_near(busy.p99_ns, 9.5e6, 4e4);
	assert_near(rested.p99_ns, HOP_NS, 8);
	assert_near(rested.lost_percent, 0.95, 0.001);
	assert_near(rested.observed_percent, 100, 0);
}

TEST(only_idle_time_and_gaps_of_its_length_are_put_down_to_throttling)
{
	SCOPED_FREE struct soak *soak = new_soak();

	add(soak, 1, 37 * NS_PER_MS);
	add(soak, 1, 38 * NS_PER_MS);
	add(soak, 1, 62 * NS_PER_MS);
	add(soak, 1, 63 * NS_PER_MS);
	assert_near(summary_throttled_ns(soak, 50e6, 0), 100e6, 0.4e6);
	assert_near(summary_throttled_ns(soak, 50e6, 900e6), 900e6, 0);
	assert_near(summary_throttled_ns(soak, 10e6, 9e6), 0, 0);
}

TEST(each_key_of_each_section_has_its_own_place)
{
	static const char *const sections[] = { "latency", "timer", "spin" };
	char path[] = "/tmp/ctxbench-policy-XXXXXX";
	FILE *file = fdopen(mkstemp(path), "w");
	struct policy policy;
	struct error err;

	for (int i = 0; i < 3; i++)
		fprintf(file,
			"[%s]\nsched = rr:%d1\ntime = %d2s\nmax-p99 = %d3us\nmax-p999 = %d4us\n"
			"max = %d5us\n%s",
			sections[i], i + 1, i + 1, i + 1, i + 1, i + 1,
			i == 1 ? "period = 26us\n" : "");
	fclose(file);
	assert_int_equal(policy_read(path, &policy, &err), 0);
	unlink(path);
	for (int i = 0; i < 3; i++) {
		const struct test_rules *rules = &policy.tests[i];
		const int tens = 10 * (i + 1);

		assert_string_equal(latency_tests[i].section, sections[i]);
		assert_int_equal(rules->sched.priority, tens + 1);
		assert_near(rules->time_ns, (tens + 2) * 1e9, 0);
		assert_near(rules->limits[LIMIT_P99], (tens + 3) * 1e3, 0);
		assert_near(rules->limits[LIMIT_P999], (tens + 4) * 1e3, 0);
		assert_near(rules->limits[LIMIT_MAX], (tens + 5) * 1e3, 0);
	}
	assert_near(policy.tests[LATENCY_TIMER].period_ns, 26e3, 0);
	policy_free(&policy);
}

/* The spin test on CPUs 4 and 6. It starts as a host that just meets every rule. */
struct bench {
	struct test_plan plan;
	struct document doc;
	struct latency *on[2];
};

static struct bench *new_bench(void)
{
	struct bench *bench = alloc_zeroed(1, sizeof(*bench));

	bench->plan = (struct test_plan){ { LATENCY_SPIN, .time_ns = 60e9,
					    .limits = { 10e3, 20e3, 100e3, NAN, NAN } },
					  .has_time_rule = true };
	document_init(&bench->doc);
	for (int cpu = 4; cpu <= 6; cpu += 2) {
		struct latency *latency = LIST_ADD_RECORD(bench->doc.latency, &latency_schema);

		latency->test = alloc_string("spin");
		latency->sched = alloc_string("other");
		latency->cpu = cpu;
		latency->p99_ns = 10e3 - 39; /* a tick and half a bin below */
		latency->p999_ns = 20e3 - 78;
		latency->max_ns = 100e3 - 1;
		latency->clock_resolution_ns = 1;
		LIST_ADD_RECORD(bench->doc.points, &point_schema)->status = FIGURE_STABLE;
	}
	bench->on[0] = &bench->doc.latency.items[0];
	bench->on[1] = &bench->doc.latency.items[1];
	return bench;
}

static void free_bench(struct bench **bench)
{
	document_clear(&(*bench)->doc);
	free(*bench);
}

/* `unmet` lists the rules that do not pass, as "max:fail:6". */
static void expect(const struct bench *bench, enum rule_status verdict, const char *unmet)
{
	struct cpuset targets = cpuset_of(4);
	SCOPED(text_free) struct text found = { 0 };
	struct validation validation;

	cpuset_add(&targets, 6);
	schema_init(&validation_schema, &validation);
	rules_judge_stability(&targets, &bench->doc, &validation);
	rules_judge_test(&bench->plan, &targets, &bench->doc, &validation);
	list_for_each(rule, validation.rules)
		if (rule->status != RULE_PASS)
			text_add_item(&found, " ", "%s:%s:%s", rule->rule,
				      rule->status == RULE_FAIL ? "fail" : "?", rule->cpus);
	assert_string_equal(text_string(&found), unmet);
	assert_int_equal(validation.verdict, verdict);
	schema_clear(&validation_schema, &validation);
}

TEST(each_limit_blames_its_own_cpus)
{
	SCOPED(free_bench) struct bench *bench = new_bench();

	expect(bench, RULE_PASS, "");
	bench->on[1]->max_ns += 3;
	expect(bench, RULE_FAIL, "max:fail:6");
	bench->on[0]->p99_ns += 80;
	expect(bench, RULE_FAIL, "max-p99:fail:4 max:fail:6");
	bench->on[0]->p999_ns += 158;
	bench->on[1]->p999_ns += 158;
	expect(bench, RULE_FAIL, "max-p99:fail:4 max-p999:fail:4,6 max:fail:6");
}

TEST(a_rule_gives_the_figure_of_its_worst_cpu)
{
	SCOPED(free_bench) struct bench *bench = new_bench();
	struct validation *validation = bench->doc.validation = schema_new(&validation_schema);
	struct cpuset targets = cpuset_of(4);

	cpuset_add(&targets, 6);
	bench->on[0]->max_ns = 200e3;
	bench->on[1]->max_ns = 300e3;
	rules_judge_test(&bench->plan, &targets, &bench->doc, validation);
	assert_string_equal(validation->rules.items[validation->rules.count - 1].observed,
			    "300 µs on CPU 6");
}

TEST(a_limit_within_the_bin_of_a_percentile_is_undecided)
{
	SCOPED(free_bench) struct bench *bench = new_bench();

	bench->on[0]->p99_ns += 1;
	bench->on[1]->p999_ns += 157;
	expect(bench, RULE_INCONCLUSIVE, "max-p99:?:4 max-p999:?:6");
}

TEST(a_cost_that_something_speaks_against_is_inconclusive)
{
	SCOPED(free_bench) struct bench *bench = new_bench();
	struct point *points = bench->doc.points.items;

	points[0].contended = true;
	expect(bench, RULE_INCONCLUSIVE, "stable:?:4");
	points[0].contended = false;
	points[1].status = FIGURE_UNSTABLE;
	expect(bench, RULE_INCONCLUSIVE, "stable:?:6");
	points[1].status = FIGURE_STABLE; /* as with --keep-all */
	LIST_ADD_RECORD(points[1].runs, &run_schema)->disturbance = DISTURBANCE_HOST_SPEED;
	LIST_ADD_RECORD(points[1].runs, &run_schema)->disturbance = DISTURBANCE_HOST_SPEED;
	LIST_ADD_RECORD(points[1].runs, &run_schema);
	expect(bench, RULE_INCONCLUSIVE, "stable:?:6");
	LIST_ADD_RECORD(points[1].runs, &run_schema); /* half of them may be */
	expect(bench, RULE_PASS, "");
	points[1].runs.items[0].disturbed = points[1].runs.items[2].disturbed = true;
	expect(bench, RULE_PASS, "");
}

TEST(a_test_that_was_cut_short_can_fail_but_not_pass)
{
	SCOPED(free_bench) struct bench *bench = new_bench();

	bench->on[0]->reason = alloc_string("interrupted");
	bench->on[0]->max_ns += 3;
	expect(bench, RULE_FAIL, "time:?:4 max-p99:?:4 max-p999:?:4 max:fail:4");
	bench->plan = (struct test_plan){ { LATENCY_SPIN, .limits = { NAN, NAN, NAN, NAN, NAN } } };
	expect(bench, RULE_INCONCLUSIVE, "time:?:4");
}

TEST(a_weakened_test_can_fail_but_not_pass)
{
	SCOPED(free_bench) struct bench *bench = new_bench();

	bench->plan.is_weakened = true;
	bench->on[1]->max_ns += 3;
	expect(bench, RULE_FAIL, "max-p99:?:4,6 max-p999:?:4,6 max:fail:6");
}

TEST(the_records_of_another_test_are_no_evidence)
{
	SCOPED(free_bench) struct bench *bench = new_bench();

	bench->plan.request.test = LATENCY_TIMER;
	expect(bench, RULE_INCONCLUSIVE, "time:?:4,6 max-p99:?:4,6 max-p999:?:4,6 max:?:4,6");
}

TEST(too_few_samples_or_a_coarse_clock_prove_nothing)
{
	SCOPED(free_bench) struct bench *bench = new_bench();

	bench->on[0]->p999_ns = NAN;
	bench->on[1]->p99_ns = bench->on[1]->p999_ns = bench->on[1]->max_ns = 0;
	bench->on[1]->clock_resolution_ns = 15e3;
	expect(bench, RULE_INCONCLUSIVE, "max-p99:?:6 max-p999:?:4");
}

/* Each CPU is exactly at 0.5% of the time, and at 2 interruptions a second. */
static struct bench *new_traced_bench(void)
{
	struct bench *bench = new_bench();

	bench->plan.request.limits[LIMIT_LOST] = 0.5;
	bench->plan.request.limits[LIMIT_INTERRUPTIONS] = 2;
	for (size_t i = 0; i < COUNT_OF(bench->on); i++) {
		bench->on[i]->traced = true;
		bench->on[i]->lost_events = 0;
		bench->on[i]->lost_percent = 0.5;
		bench->on[i]->interruptions_per_s = 2;
	}
	return bench;
}

TEST(time_lost_and_interruptions_have_limits)
{
	SCOPED(free_bench) struct bench *bench = new_traced_bench();

	expect(bench, RULE_PASS, "");
	bench->on[0]->lost_percent = 0.501;
	bench->on[1]->interruptions_per_s = 2.01;
	expect(bench, RULE_FAIL, "max-lost:fail:4 max-interruptions:fail:6");
}

TEST(with_lost_events_interruptions_can_fail_but_not_pass)
{
	SCOPED(free_bench) struct bench *bench = new_traced_bench();

	bench->on[0]->lost_events = 1;
	expect(bench, RULE_INCONCLUSIVE, "max-interruptions:?:4");
	bench->on[0]->interruptions_per_s = 2.01;
	expect(bench, RULE_FAIL, "max-interruptions:fail:4");
}

TEST(interrupts_that_a_trace_lacks_cannot_fail_it_or_let_it_pass)
{
	SCOPED(free_bench) struct bench *bench = new_traced_bench();

	bench->on[0]->least_interruptions_per_s = 2;
	bench->on[0]->interruptions_per_s = 3;
	expect(bench, RULE_INCONCLUSIVE, "max-interruptions:?:4");
}

TEST(without_a_trace_only_the_interrupts_of_the_test_itself_can_fail_it)
{
	SCOPED(free_bench) struct bench *bench = new_traced_bench();

	bench->on[0]->traced = false;
	bench->on[0]->least_interruptions_per_s = 2;
	expect(bench, RULE_PASS, "");
	bench->on[0]->interruptions_per_s = 3;
	expect(bench, RULE_INCONCLUSIVE, "max-interruptions:?:4");
	bench->on[0]->least_interruptions_per_s = 2.01;
	expect(bench, RULE_FAIL, "max-interruptions:fail:4");
}

TEST(a_rate_fails_early_only_if_no_quiet_rest_could_save_it)
{
	SCOPED(free_bench) struct bench *bench = new_traced_bench();

	bench->plan = (struct test_plan){ { LATENCY_SPIN, .time_ns = 60e9,
					    .limits = { NAN, NAN, NAN, 0.5, 2 } } };
	bench->on[0]->reason = alloc_string(LATENCY_RUNNING);
	bench->on[0]->elapsed_ns = 15e9;
	bench->on[0]->lost_percent = 2;
	bench->on[0]->interruptions_per_s = 8;
	expect(bench, RULE_INCONCLUSIVE, "time:?:4 max-lost:?:4 max-interruptions:?:4");
	bench->on[0]->elapsed_ns = 15.1e9;
	expect(bench, RULE_FAIL, "time:?:4 max-lost:fail:4 max-interruptions:fail:4");
	bench->on[0]->traced = false;
	bench->on[0]->least_interruptions_per_s = 8;
	expect(bench, RULE_FAIL, "time:?:4 max-lost:fail:4 max-interruptions:fail:4");
	bench->on[0]->elapsed_ns = 15e9;
	expect(bench, RULE_INCONCLUSIVE, "time:?:4 max-lost:?:4 max-interruptions:?:4");
}

/* However few and long the stalls are. */
TEST(a_cpu_that_loses_over_its_share_never_passes_and_a_clean_one_does)
{
	for (uint64_t round = 0; round < 100; round++) {
		SCOPED(free_bench) struct bench *bench = new_bench();
		SCOPED_FREE struct soak *soak = new_soak();
		const bool is_over = round % 2;
		uint64_t seed = round;
		const uint64_t stalls = 1 + random_next(&seed) % 5;

		for (unsigned i = 0; i < 100; i++)
			add(soak, 100, 4000 + random_next(&seed) % 5000);
		add(soak, stalls, soak->elapsed_ns / (is_over ? 97 : 101) / stalls);

		SCOPED(release) struct latency seen = summary_of(soak, NAN);

		bench->on[1]->p99_ns = seen.p99_ns;
		expect(bench, is_over ? RULE_FAIL : RULE_PASS, is_over ? "max-p99:fail:6" : "");
	}
}

/* The stalls are all within one of the 256 parts of the time, and ticks fill the rest. */
TEST(every_long_spike_of_a_soak_is_listed_once_and_in_order)
{
	SCOPED_FREE struct soak *soak = new_soak();
	size_t stalls = 0;

	add(soak, 1, HOP_NS);
	for (uint64_t s = 0; s < 43200; s++) {
		const bool is_stall = s >= 100 && s < 300;

		sample_log_add_spike(&soak->log, (struct spike){ s * 1000000000,
								 is_stall ? 5000000 + s : 9000 });
	}

	SCOPED(release) struct latency seen = summary_of(soak, NAN);

	list_for_each(spike, seen.spikes) {
		assert_true(spike == seen.spikes.items || spike[-1].at_ns < spike->at_ns);
		stalls += spike->ns >= 5e6;
	}
	assert_int_equal(stalls, 200);
	assert_in_range(seen.spikes.count, 256, 512);
}

/* On CPU 4 alone. They last until the next call. */
static const struct rule_results *rules_of(struct bench *bench)
{
	const struct cpuset targets = cpuset_of(4);

	if (!bench->doc.validation)
		bench->doc.validation = schema_new(&validation_schema);
	rule_results_free(&bench->doc.validation->rules);
	rules_judge_test(&bench->plan, &targets, &bench->doc, bench->doc.validation);
	return &bench->doc.validation->rules;
}

TEST(the_time_is_a_rule_if_the_policy_states_it_or_the_test_fell_short)
{
	SCOPED(free_bench) struct bench *bench = new_bench();

	assert_string_equal(rules_of(bench)->items->rule, "time");
	bench->plan.has_time_rule = false;
	assert_string_equal(rules_of(bench)->items->rule, "max-p99");
	bench->on[0]->reason = alloc_string("interrupted");
	assert_string_equal(rules_of(bench)->items->rule, "time");
	bench->plan.is_weakened = true;
	assert_string_equal(rules_of(bench)->items->rule, "max-p99");
	assert_contains(rules_of(bench)->items->observed, "interrupted");
}

TEST(a_broken_limit_gives_the_command_that_finds_its_source)
{
	SCOPED(free_bench) struct bench *bench = new_bench();

	bench->on[0]->p999_ns = bench->on[0]->max_ns = 200e3;
	assert_null(rules_of(bench)->items[1].remedy);
	assert_string_equal(rules_of(bench)->items[2].remedy,
			    "ctxbench trace --cpus 4 --sched other");
	assert_contains(rules_of(bench)->items[3].remedy, "--stop-at 100us --max-time 60s");
	bench->plan.request.test = LATENCY_TIMER;
	free(bench->on[0]->test);
	bench->on[0]->test = alloc_string("timer");
	assert_contains(rules_of(bench)->items[3].remedy, "with --trace");
	bench->plan.request.is_traced = true;
	assert_contains(rules_of(bench)->items[3].remedy, "ctxbench trace");
	bench->on[0]->throttled_ns = 1;
	assert_contains(rules_of(bench)->items[3].remedy, "sched_rt_runtime_us");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_percentile_of_time_has_a_known_answer),
		cmocka_unit_test(each_percentile_of_samples_has_a_known_answer),
		cmocka_unit_test(a_quiet_pause_counts_as_time_without_delay),
		cmocka_unit_test(only_idle_time_and_gaps_of_its_length_are_put_down_to_throttling),
		cmocka_unit_test(every_long_spike_of_a_soak_is_listed_once_and_in_order),
		cmocka_unit_test(each_key_of_each_section_has_its_own_place),
		cmocka_unit_test(each_limit_blames_its_own_cpus),
		cmocka_unit_test(a_rule_gives_the_figure_of_its_worst_cpu),
		cmocka_unit_test(a_limit_within_the_bin_of_a_percentile_is_undecided),
		cmocka_unit_test(a_cost_that_something_speaks_against_is_inconclusive),
		cmocka_unit_test(a_test_that_was_cut_short_can_fail_but_not_pass),
		cmocka_unit_test(a_weakened_test_can_fail_but_not_pass),
		cmocka_unit_test(the_records_of_another_test_are_no_evidence),
		cmocka_unit_test(too_few_samples_or_a_coarse_clock_prove_nothing),
		cmocka_unit_test(time_lost_and_interruptions_have_limits),
		cmocka_unit_test(with_lost_events_interruptions_can_fail_but_not_pass),
		cmocka_unit_test(interrupts_that_a_trace_lacks_cannot_fail_it_or_let_it_pass),
		cmocka_unit_test(
			without_a_trace_only_the_interrupts_of_the_test_itself_can_fail_it),
		cmocka_unit_test(a_rate_fails_early_only_if_no_quiet_rest_could_save_it),
		cmocka_unit_test(a_cpu_that_loses_over_its_share_never_passes_and_a_clean_one_does),
		cmocka_unit_test(the_time_is_a_rule_if_the_policy_states_it_or_the_test_fell_short),
		cmocka_unit_test(a_broken_limit_gives_the_command_that_finds_its_source),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
