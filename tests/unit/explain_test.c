/* The parts of a hop, from rings whose true parts are planted. */
#include "results/analysis/analysis.h"

#include <string.h>

#include "tests/unit/unit.h"

#define ROUNDS 100U
#define REACH_PERCENT 5

/* A part each. They make a hop of 4000 ns, of which 5% is 200 ns. */
static const double usual_ns[HOP_PART_COUNT] = { 1000, 400, 1100, 1200, 300 };

struct planted {
	double part_ns[HOP_PART_COUNT];
	double noise; /* of each time, as a share of it */
	double yields_per_hop, thread_switches_per_hop;
	size_t slow_rounds; /* the first so many take 40% longer, and are discarded */
	bool skips_yields;
	bool has_contended_threads;
};

static struct planted usual(void)
{
	struct planted planted = { .yields_per_hop = 1, .thread_switches_per_hop = 1 };

	memcpy(planted.part_ns, usual_ns, sizeof(usual_ns));
	return planted;
}

static struct explanation *explain(struct planted planted)
{
	const double *ns = planted.part_ns;
	const double switch_ns[EXPLAINED_RINGS] = {
		[RING_OF_PROCESSES] = ns[HOP_SWITCH] + ns[HOP_WAKE_UP] + ns[HOP_ADDRESS_SPACE],
		[RING_OF_THREADS] = ns[HOP_SWITCH] + ns[HOP_WAKE_UP],
		[RING_OF_YIELDS] = ns[HOP_SWITCH],
	};
	const double pipe_ns = ns[HOP_KERNEL_ENTRY] + ns[HOP_PIPE];
	const double overhead_ns[EXPLAINED_RINGS] = { pipe_ns, pipe_ns + 70, 650 };
	struct point rings[EXPLAINED_RINGS];
	unsigned short seed[3] = { 1, 2, 3 };

	for (size_t i = 0; i < EXPLAINED_RINGS; i++) {
		const bool is_skipped = planted.skips_yields && i == RING_OF_YIELDS;

		schema_init(&point_schema, &rings[i]);
		rings[i].status = is_skipped ? FIGURE_SKIPPED : FIGURE_STABLE;
		for (size_t round = 0; round < ROUNDS && !is_skipped; round++) {
			struct run *run = LIST_ADD_RECORD(rings[i].runs, &run_schema);
			const bool is_slow = round < planted.slow_rounds;
			const double factor =
				(is_slow ? 1.4 : 1) * (1 + planted.noise * (2 * erand48(seed) - 1));

			run->disturbed = is_slow;
			run->disturbance = is_slow ? DISTURBANCE_HOST_SPEED : DISTURBANCE_NONE;
			run->ns = factor * ns[HOP_KERNEL_ENTRY] / 2;
			run->overhead_ns = factor * overhead_ns[i];
			run->hop_ns = factor * (overhead_ns[i] + switch_ns[i]);
			run->yields_per_hop = planted.yields_per_hop;
			run->switches_per_hop =
				i == RING_OF_THREADS ? planted.thread_switches_per_hop : 1;
		}
		point_summarise(&rings[i]);
		rings[i].contended = planted.has_contended_threads && i == RING_OF_THREADS;
	}

	struct explanation *explanation = explain_hop(rings, REACH_PERCENT);

	for (size_t i = 0; i < EXPLAINED_RINGS; i++)
		schema_clear(&point_schema, &rings[i]);
	return explanation;
}

static void release(struct explanation **explanation)
{
	schema_clear(&explanation_schema, *explanation);
	free(*explanation);
}

/* A letter for each part: k for known, ? for unknown. Whatever is known must add up. */
static void assert_known(struct planted planted, const char *wanted)
{
	SCOPED(release) struct explanation *found = explain(planted);
	double sum_ns = isnan(found->unknown_ns.median) ? 0 : found->unknown_ns.median;
	char known[HOP_PART_COUNT + 1] = "";

	for (size_t i = 0; i < HOP_PART_COUNT; i++) {
		const struct hop_part *part = &found->parts.items[i];

		known[i] = isnan(part->ns.median) ? '?' : 'k';
		sum_ns += isnan(part->ns.median) ? 0 : part->ns.median;
		assert_true(isnan(part->ns.median) == (part->reason != NULL));
	}
	assert_string_equal(known, wanted);
	assert_true(fabs(sum_ns - found->hop_ns.median) < 0.01);
}

TEST(each_planted_part_is_found_within_its_ci_and_they_add_up)
{
	struct planted planted = usual();

	planted.noise = 0.03;

	SCOPED(release) struct explanation *found = explain(planted);

	for (size_t i = 0; i < HOP_PART_COUNT; i++) {
		const struct figure *ns = &found->parts.items[i].ns;

		assert_string_equal(found->parts.items[i].name, hop_parts[i].name);
		assert_true(ns->ci_low <= usual_ns[i] && usual_ns[i] <= ns->ci_high);
		assert_true(ns->ci_high - ns->ci_low < 100);
	}
	assert_int_equal(found->status, FIGURE_STABLE);
	assert_true(found->perf_pipe_ns.median == 2 * found->hop_ns.median);
	assert_known(planted, "kkkkk");
}

TEST(a_wide_ci_is_unstable)
{
	struct planted planted = usual();

	planted.noise = 0.4;

	SCOPED(release) struct explanation *found = explain(planted);

	assert_int_equal(found->status, FIGURE_UNSTABLE);
}

TEST(slow_rounds_count_only_without_twenty_at_full_speed)
{
	struct planted planted = usual();

	planted.slow_rounds = ROUNDS - 20;

	SCOPED(release) struct explanation *fast = explain(planted);

	planted.slow_rounds++;

	SCOPED(release) struct explanation *slow = explain(planted);

	assert_true(!fast->contended && fabs(fast->hop_ns.median - 4000) < 1);
	assert_true(slow->contended && fabs(slow->hop_ns.median - 5600) < 1);
}

TEST(one_contended_ring_makes_the_parts_contended)
{
	struct planted planted = usual();

	planted.has_contended_threads = true;

	SCOPED(release) struct explanation *found = explain(planted);

	assert_true(found->contended);
}

TEST(yields_that_do_not_switch_hide_two_parts_but_not_their_sum)
{
	struct planted planted = usual();

	planted.yields_per_hop = 1.049;
	assert_known(planted, "kkkkk");
	planted.yields_per_hop = 1.051;
	assert_known(planted, "kk??k");

	SCOPED(release) struct explanation *found = explain(planted);

	assert_true(fabs(found->unknown_ns.median - 2300) < 1);
}

TEST(a_ring_that_is_skipped_or_switches_more_hides_its_parts)
{
	struct planted planted = usual();

	planted.thread_switches_per_hop = 1.049;
	assert_known(planted, "kkkkk");
	planted.thread_switches_per_hop = 1.051;
	assert_known(planted, "kkk??");
	planted.skips_yields = true;
	assert_known(planted, "kk???");
}

TEST(a_part_well_below_zero_is_unknown)
{
	static const char *const known[] = { NULL, "??kkk", "kk??k", "kk??k", "kkk??" };

	for (size_t part = HOP_PIPE; part < HOP_PART_COUNT; part++) {
		struct planted planted = usual();

		planted.part_ns[HOP_KERNEL_ENTRY] += usual_ns[part] + 200;
		planted.part_ns[part] = -195;
		assert_known(planted, "kkkkk");
		planted.part_ns[part] = -205;
		assert_known(planted, known[part]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_planted_part_is_found_within_its_ci_and_they_add_up),
		cmocka_unit_test(a_wide_ci_is_unstable),
		cmocka_unit_test(slow_rounds_count_only_without_twenty_at_full_speed),
		cmocka_unit_test(one_contended_ring_makes_the_parts_contended),
		cmocka_unit_test(yields_that_do_not_switch_hide_two_parts_but_not_their_sum),
		cmocka_unit_test(a_ring_that_is_skipped_or_switches_more_hides_its_parts),
		cmocka_unit_test(a_part_well_below_zero_is_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
