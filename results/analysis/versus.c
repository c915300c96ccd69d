#include "results/analysis/analysis.h"

#include <stdlib.h>

#include "results/analysis/judge.h"
#include "results/model/stats.h"

/* Pairs at full speed scatter a third as much, so a quarter of them says more than all do. */
#define FULL_SPEED_ONE_IN 4U

typedef double pair_value(const struct run *reference, const struct run *run);

struct pairs {
	const struct run *references, *runs;
	LIST_OF(size_t) rounds;
};

static double hop_change_ns(const struct run *reference, const struct run *run)
{
	return run->hop_ns - reference->hop_ns;
}

static double hop_change_percent(const struct run *reference, const struct run *run)
{
	return 100 * hop_change_ns(reference, run) / reference->hop_ns;
}

static double switch_change_ns(const struct run *reference, const struct run *run)
{
	return run_switch_ns(run) - run_switch_ns(reference);
}

static double switch_change_percent(const struct run *reference, const struct run *run)
{
	return 100 * switch_change_ns(reference, run) / fabs(run_switch_ns(reference));
}

static struct figure figure_of(const struct pairs *pairs, pair_value *value)
{
	double *values = alloc_zeroed(pairs->rounds.count, sizeof(*values));
	size_t count = 0;

	for (size_t i = 0; i < pairs->rounds.count; i++) {
		const size_t round = pairs->rounds.items[i];

		values[count] = value(&pairs->references[round], &pairs->runs[round]);
		count += isfinite(values[count]) != 0;
	}

	const struct figure figure = stats_median_sequence(values, count);

	free(values);
	return figure;
}

static struct pairs pairs_of(const struct point *reference, const struct point *point,
			     bool (*counts)(const struct run *run))
{
	struct pairs pairs = { reference->runs.items, point->runs.items };

	for (size_t round = 0; round < MIN(reference->runs.count, point->runs.count); round++)
		if (counts(&pairs.references[round]) && counts(&pairs.runs[round]))
			LIST_ADD(pairs.rounds, round);
	return pairs;
}

/* As a share of the point's own hop, so that a change of +200% needs no more pairs than one of 0.
 */
static bool is_precise(const struct figure *percent, double precision_percent)
{
	const double reach = precision_percent * fmax(1, 1 + percent->median / 100);

	return percent->median - percent->ci_low <= reach &&
	       percent->ci_high - percent->median <= reach;
}

void versus_judge(const struct point *reference, struct point *point)
{
	static const struct figure none = { NAN, NAN, NAN, NAN };
	const struct pairs kept = pairs_of(reference, point, run_is_kept);
	const struct pairs all = pairs_of(reference, point, run_had_its_cpu);
	const bool contended = kept.rounds.count * FULL_SPEED_ONE_IN < all.rounds.count;
	const struct pairs *pairs = contended ? &all : &kept;
	const bool has_switch = !reference->cross_cpu && !point->cross_cpu;
	struct versus *versus = point->versus;

	versus->pairs = (int64_t)pairs->rounds.count;
	versus->contended = contended;
	versus->hop_ns = figure_of(pairs, hop_change_ns);
	versus->hop_percent = figure_of(pairs, hop_change_percent);
	versus->switch_ns = has_switch ? figure_of(pairs, switch_change_ns) : none;
	versus->switch_percent = has_switch && !reference->below_resolution
					 ? figure_of(pairs, switch_change_percent)
					 : none;
	versus->verdict = judge_change((struct range){ versus->hop_percent.ci_low,
						       versus->hop_percent.ci_high },
				       versus->precision_percent, true)
				  .direction;
	free(kept.rounds.items);
	free(all.rounds.items);
}

bool versus_is_settled(const struct versus *versus)
{
	return versus->verdict == DIRECTION_SAME ||
	       (versus->verdict != DIRECTION_INCONCLUSIVE &&
		is_precise(&versus->hop_percent, versus->precision_percent));
}
