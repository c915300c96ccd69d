/* The rules of [latency], on made-up figures for CPUs 4 and 6. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "harness/latency/rules.h"

#define CPUS 2

/* It starts as a host that meets every rule. */
struct bench {
	struct latency_rules rules;
	struct point points[CPUS];
	struct validation validation;
	bool requires_stable;
};

static int set_up(void **state)
{
	struct bench *bench = *state = alloc_zeroed(1, sizeof(*bench));

	bench->rules = (struct latency_rules){ NULL, 60e9, 10e3, 20e3, 100e3 };
	schema_init(&validation_schema, &bench->validation);
	for (size_t i = 0; i < CPUS; i++) {
		struct point *point = schema_init(&point_schema, &bench->points[i]);

		point->status = FIGURE_STABLE;
		point->tail_ns = schema_new(&tail_schema);
		point->tail_ns->hops.p99 = 10e3;
		point->tail_ns->hops.p999 = 20e3;
		point->tail_ns->hops.max = 100e3;
	}
	return 0;
}

static int tear_down(void **state)
{
	struct bench *bench = *state;

	for (size_t i = 0; i < CPUS; i++)
		schema_clear(&point_schema, &bench->points[i]);
	schema_clear(&validation_schema, &bench->validation);
	free(bench);
	return 0;
}

/* `unmet` lists the rules that do not pass, as "max:fail:6". */
static void expect(struct bench *bench, enum rule_status verdict, const char *unmet)
{
	struct latency_trial trial = { &bench->rules,
				       cpuset_of(4),
				       "fifo",
				       60e9,
				       bench->points,
				       CPUS,
				       .requires_stable = bench->requires_stable };
	struct text found = { 0 };

	cpuset_add(&trial.targets, 6);
	schema_clear(&validation_schema, &bench->validation);
	latency_judge(&trial, &bench->validation);
	for (size_t i = 0; i < bench->validation.rules.count; i++) {
		const struct rule_result *rule = &bench->validation.rules.items[i];

		if (rule->status != RULE_PASS)
			text_add_item(&found, " ", "%s:%s:%s", rule->rule,
				      rule->status == RULE_FAIL ? "fail" : "?", rule->cpus);
	}
	assert_string_equal(text_string(&found), unmet);
	assert_int_equal(bench->validation.verdict, verdict);
	text_free(&found);
}

static void each_limit_blames_its_own_cpus(void **state)
{
	struct bench *bench = *state;

	expect(bench, RULE_PASS, "");
	bench->points[1].tail_ns->hops.max++;
	expect(bench, RULE_FAIL, "max:fail:6");
	bench->points[0].tail_ns->hops.p99++;
	bench->points[0].tail_ns->hops.p999++;
	bench->points[1].tail_ns->hops.p999++;
	expect(bench, RULE_FAIL, "max-p99:fail:4 max-p999:fail:4,6 max:fail:6");
}

static void a_policy_does_not_ask_for_a_stable_cost(void **state)
{
	struct bench *bench = *state;

	bench->points[0].contended = true;
	bench->points[1].status = FIGURE_UNSTABLE;
	expect(bench, RULE_PASS, "");
}

static void without_a_policy_a_doubtful_cost_is_inconclusive(void **state)
{
	struct bench *bench = *state;

	bench->requires_stable = true;
	expect(bench, RULE_PASS, "");
	bench->points[0].contended = true;
	expect(bench, RULE_INCONCLUSIVE, "stable:?:4");
	bench->points[0].contended = false;
	bench->points[1].status = FIGURE_UNSTABLE;
	expect(bench, RULE_INCONCLUSIVE, "stable:?:6");
	bench->points[1].status = FIGURE_STABLE; /* as with --keep-all */
	LIST_ADD_RECORD(bench->points[1].runs, &run_schema)->disturbance = DISTURBANCE_HOST_SPEED;
	expect(bench, RULE_INCONCLUSIVE, "stable:?:6");
}

static void a_tail_that_was_cut_short_can_fail_but_not_pass(void **state)
{
	struct bench *bench = *state;

	bench->points[0].tail_ns->reason = alloc_string("interrupted");
	bench->points[0].tail_ns->hops.max++;
	expect(bench, RULE_FAIL, "time:?:4 max-p99:?:4 max-p999:?:4 max:fail:4");
	bench->rules = (struct latency_rules){ NULL, NAN, NAN, NAN, NAN };
	expect(bench, RULE_INCONCLUSIVE, "time:?:4");
}

static void too_few_hops_or_a_coarse_clock_prove_nothing(void **state)
{
	struct bench *bench = *state;

	bench->points[0].tail_ns->hops.p999 = NAN;
	bench->points[1].tail_ns->clock_resolution = 15e3;
	expect(bench, RULE_INCONCLUSIVE, "max-p99:?:6 max-p999:?:4");
}

#define ON_A_BENCH(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_A_BENCH(each_limit_blames_its_own_cpus),
		ON_A_BENCH(a_policy_does_not_ask_for_a_stable_cost),
		ON_A_BENCH(without_a_policy_a_doubtful_cost_is_inconclusive),
		ON_A_BENCH(a_tail_that_was_cut_short_can_fail_but_not_pass),
		ON_A_BENCH(too_few_hops_or_a_coarse_clock_prove_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
