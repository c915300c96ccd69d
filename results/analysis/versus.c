#include "results/analysis/analysis.h"

#include <stdlib.h>

#include "results/analysis/judge.h"
#include "results/model/stats.h"

/* Pairs at full speed scatter a third as much, so a quarter of them says more than all do. */
#define FULL_SPEED_ONE_IN 4U

struct pairs {
	LIST_OF(size_t) rounds;
	const struct run *references, *runs;
};

static struct figure change_of(const struct pairs *pairs, run_value *value, bool in_percent)
{
	SCOPED_FREE double *changes = alloc_zeroed(pairs->rounds.count, sizeof(*changes));
	size_t count = 0;

	list_for_each(round, pairs->rounds) {
		const double reference_ns = value(&pairs->references[*round]);
		const double ns = value(&pairs->runs[*round]) - reference_ns;

		changes[count] = in_percent ? 100 * ns / fabs(reference_ns) : ns;
		count += isfinite(changes[count]) != 0;
	}
	return stats_median_sequence(changes, count);
}

static struct pairs pairs_of(const struct point *reference, const struct point *point,
			     bool (*counts)(const struct run *run))
{
	struct pairs pairs = { .references = reference->runs.items, point->runs.items };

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
	SCOPED_LIST struct pairs kept = pairs_of(reference, point, run_is_kept);
	SCOPED_LIST struct pairs all = pairs_of(reference, point, run_had_its_cpu);
	const bool contended = kept.rounds.count * FULL_SPEED_ONE_IN < all.rounds.count;
	const struct pairs *pairs = contended ? &all : &kept;
	const bool has_switch = !reference->cross_cpu && !point->cross_cpu;
	struct versus *versus = point->versus;

	versus->pairs = (int64_t)pairs->rounds.count;
	versus->contended = contended;
	versus->hop_ns = change_of(pairs, run_hop_ns, false);
	versus->hop_percent = change_of(pairs, run_hop_ns, true);
	versus->switch_ns = has_switch ? change_of(pairs, run_switch_ns, false) : NO_FIGURE;
	versus->switch_percent = has_switch && !reference->below_resolution
					 ? change_of(pairs, run_switch_ns, true)
					 : NO_FIGURE;
	versus->verdict = judge_change((struct range){ versus->hop_percent.ci_low,
						       versus->hop_percent.ci_high },
				       versus->precision_percent, true)
				  .direction;
}

bool versus_is_settled(const struct versus *versus)
{
	return versus->verdict == DIRECTION_SAME ||
	       (versus->verdict != DIRECTION_INCONCLUSIVE &&
		is_precise(&versus->hop_percent, versus->precision_percent));
}
