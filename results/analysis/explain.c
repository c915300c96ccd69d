#include "results/analysis/analysis.h"

#include "common/text.h"
#include "results/model/stats.h"

#define CALLS_PER_HOP 2 /* a write and a read */
#define HOPS_PER_PERF_OP 2
#define MOST_EXTRA_PER_HOP 0.05 /* yields or switches */
#define MOST_BELOW_ZERO 0.05	/* of the hop */

/*
 * Each round gives a ladder of times from 0 to the hop, and part N lies between steps N and N + 1.
 * So a step that cannot be used makes two parts unknown, but not their sum.
 */
enum step {
	STEP_ZERO,
	STEP_CALLS,
	STEP_OVERHEAD,
	STEP_YIELDS,
	STEP_THREADS,
	STEP_HOP,
	STEP_COUNT,
};

_Static_assert(STEP_COUNT == HOP_PART_COUNT + 1, "a part lies between two steps");

struct ladders {
	const struct point *rings;
	LIST_OF(size_t) rounds;
	char *why_unusable[STEP_COUNT]; /* NULL for a step that can be used */
};

typedef double round_value(const struct ladders *ladders, size_t round, size_t which);

static const struct run *run_of(const struct ladders *ladders, size_t ring, size_t round)
{
	return &ladders->rings[ring].runs.items[round];
}

static double step_ns(const struct ladders *ladders, size_t round, size_t step)
{
	const struct run *run = run_of(ladders, RING_OF_PROCESSES, round);

	if (ladders->why_unusable[step])
		return NAN;
	switch (step) {
	case STEP_CALLS:
		return CALLS_PER_HOP * run->ns;
	case STEP_OVERHEAD:
		return run->overhead_ns;
	case STEP_YIELDS:
		return run->overhead_ns + run_switch_ns(run_of(ladders, RING_OF_YIELDS, round));
	case STEP_THREADS:
		return run->overhead_ns + run_switch_ns(run_of(ladders, RING_OF_THREADS, round));
	case STEP_HOP:
		return run->hop_ns;
	default:
		return 0;
	}
}

static double part_ns(const struct ladders *ladders, size_t round, size_t part)
{
	return step_ns(ladders, round, part + 1) - step_ns(ladders, round, part);
}

static double unknown_ns(const struct ladders *ladders, size_t round, UNUSED size_t which)
{
	double rest_ns = step_ns(ladders, round, STEP_HOP);

	for (size_t part = 0; part < HOP_PART_COUNT; part++)
		rest_ns -= isnan(part_ns(ladders, round, part)) ? 0 : part_ns(ladders, round, part);
	return rest_ns;
}

static double yields_per_hop(const struct ladders *ladders, size_t round, size_t ring)
{
	return run_of(ladders, ring, round)->yields_per_hop;
}

static struct figure figure_of(const struct ladders *ladders, round_value *value, size_t which)
{
	SCOPED_FREE double *values = alloc_zeroed(ladders->rounds.count, sizeof(*values));
	size_t count = 0;

	list_for_each(round, ladders->rounds) {
		values[count] = value(ladders, *round, which);
		count += isfinite(values[count]) != 0;
	}
	return stats_median_sequence(values, count);
}

/* The rounds in which the run of every measured ring counts; with NULL, all. True if enough do. */
static bool choose_rounds(struct ladders *ladders, bool (*counts)(const struct run *run))
{
	ladders->rounds.count = 0;
	for (size_t round = 0; round < ladders->rings[RING_OF_PROCESSES].runs.count; round++) {
		bool all_count = true;

		for (size_t ring = 0; ring < EXPLAINED_RINGS; ring++)
			if (point_is_measured(&ladders->rings[ring]))
				all_count &= round < ladders->rings[ring].runs.count &&
					     (!counts || counts(run_of(ladders, ring, round)));
		if (all_count)
			LIST_ADD(ladders->rounds, round);
	}
	return ladders->rounds.count >= SERIES_LEAST_KEPT_RUNS;
}

static char *fault_of_ring(const struct point *ring, const char *name)
{
	return point_is_measured(ring) ? NULL
				       : alloc_printf("the ring of %s was not measured: %s", name,
						      ring->reason ?: "it had no run");
}

static char *fault_of_threads(const struct ladders *ladders)
{
	const double of_threads = ladders->rings[RING_OF_THREADS].switches_per_hop;
	const double of_processes = ladders->rings[RING_OF_PROCESSES].switches_per_hop;

	if (!(fabs(of_threads - of_processes) > MOST_EXTRA_PER_HOP))
		return NULL;
	return alloc_printf("a hop took %.2f switches between threads, but %.2f between processes",
			    of_threads, of_processes);
}

static char *fault_of_yields(const struct ladders *ladders)
{
	const double yields = figure_of(ladders, yields_per_hop, RING_OF_YIELDS).median;

	if (!(yields > 1 + MOST_EXTRA_PER_HOP)) /* a member that has slept does not yield */
		return NULL;
	return alloc_printf("a hop took %.2f calls of sched_yield, not one; try --sched fifo",
			    yields);
}

/* A part cannot take less than no time. If it does, the simpler ring is not simpler on this host.
 */
static void reject_negative_parts(struct ladders *ladders, double hop_ns)
{
	static const struct {
		enum hop_part_id part;
		enum step step;
		const char *why;
	} signs[] = {
		{ HOP_PIPE, STEP_CALLS, "an empty system call is slower than one on a pipe" },
		{ HOP_ADDRESS_SPACE, STEP_THREADS, "threads are slower than processes" },
		{ HOP_WAKE_UP, STEP_YIELDS,
		  "a switch by sched_yield is slower than one by a pipe" },
		{ HOP_SWITCH, STEP_YIELDS, "sched_yield is slower without a switch than with one" },
	};

	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if (figure_of(ladders, part_ns, signs[i].part).ci_high < -MOST_BELOW_ZERO * hop_ns)
			ladders->why_unusable[signs[i].step] = alloc_string(signs[i].why);
}

static void find_unusable_steps(struct ladders *ladders, double hop_ns)
{
	const struct point *rings = ladders->rings;

	ladders->why_unusable[STEP_THREADS] =
		fault_of_ring(&rings[RING_OF_THREADS], "threads") ?: fault_of_threads(ladders);
	ladders->why_unusable[STEP_YIELDS] =
		fault_of_ring(&rings[RING_OF_YIELDS], "yields") ?: fault_of_yields(ladders);
	reject_negative_parts(ladders, hop_ns);
}

static void scale_median(struct figure *figure, double factor)
{
	figure->median *= factor;
	if (figure->median < figure->ci_low)
		figure->ci_low = figure->median;
	if (figure->median > figure->ci_high)
		figure->ci_high = figure->median;
}

/* The parts add up in each round, but their medians only nearly. They share the gap by size. */
static void close_gap(struct explanation *explanation)
{
	struct figure *figures[HOP_PART_COUNT + 1] = { [HOP_PART_COUNT] =
							       &explanation->unknown_ns };
	double gap_ns = explanation->hop_ns.median, size_ns = 0;

	for (size_t part = 0; part < HOP_PART_COUNT; part++)
		figures[part] = &explanation->parts.items[part].ns;
	for (size_t i = 0; i < COUNT_OF(figures); i++) {
		if (isnan(figures[i]->median))
			continue;
		gap_ns -= figures[i]->median;
		size_ns += fabs(figures[i]->median);
	}
	for (size_t i = 0; i < COUNT_OF(figures); i++)
		scale_median(figures[i], 1 + gap_ns / copysign(size_ns, figures[i]->median));
}

static void add_parts(struct explanation *explanation, const struct ladders *ladders)
{
	for (size_t id = 0; id < HOP_PART_COUNT; id++) {
		struct hop_part *part = LIST_ADD_RECORD(explanation->parts, &hop_part_schema);

		part->name = alloc_string(hop_parts[id].name);
		part->ns = figure_of(ladders, part_ns, id);
		part->reason =
			alloc_string(ladders->why_unusable[id] ?: ladders->why_unusable[id + 1]);
		if (part->reason)
			explanation->unknown_ns = figure_of(ladders, unknown_ns, 0);
	}
	close_gap(explanation);
}

/* NULL if it is stable. */
static char *instability(const struct explanation *explanation, const struct point *processes,
			 bool has_enough_rounds, double reach_percent)
{
	const double reach_ns = explanation->hop_ns.median * reach_percent / 100;

	if (processes->status != FIGURE_STABLE)
		return alloc_string(processes->reason ?: "the ring was not measured");
	if (!has_enough_rounds)
		return alloc_string("too few rounds were undisturbed");
	list_for_each(part, explanation->parts)
		if (part->ns.median - part->ns.ci_low > reach_ns ||
		    part->ns.ci_high - part->ns.median > reach_ns)
			return alloc_printf("the CI of %s reaches further than %g%% of the hop",
					    part->name, reach_percent);
	return NULL;
}

struct explanation *explain_hop(const struct point rings[EXPLAINED_RINGS], double reach_percent)
{
	const struct point *processes = &rings[RING_OF_PROCESSES];
	struct explanation *explanation = schema_new(&explanation_schema);
	const struct figure *hop_ns = &explanation->hop_ns;
	struct ladders ladders = { rings };
	const bool at_full_speed = choose_rounds(&ladders, run_is_kept);
	const bool has_enough = at_full_speed || choose_rounds(&ladders, run_had_its_cpu);

	if (!has_enough)
		choose_rounds(&ladders, NULL);
	explanation->contended = has_enough && !at_full_speed;
	for (size_t ring = 0; ring < EXPLAINED_RINGS; ring++)
		explanation->contended |= rings[ring].contended;
	explanation->rounds = (int64_t)ladders.rounds.count;
	explanation->hop_ns = figure_of(&ladders, step_ns, STEP_HOP);
	explanation->perf_pipe_ns = (struct figure){ HOPS_PER_PERF_OP * hop_ns->median,
						     HOPS_PER_PERF_OP * hop_ns->ci_low,
						     HOPS_PER_PERF_OP * hop_ns->ci_high, NAN };
	if (ladders.rounds.count)
		find_unusable_steps(&ladders, hop_ns->median);
	add_parts(explanation, &ladders);
	explanation->reason = instability(explanation, processes, has_enough, reach_percent);
	explanation->status = processes->status == FIGURE_STABLE && explanation->reason
				      ? FIGURE_UNSTABLE
				      : processes->status;
	for (size_t step = 0; step < STEP_COUNT; step++)
		free(ladders.why_unusable[step]);
	free(ladders.rounds.items);
	return explanation;
}
