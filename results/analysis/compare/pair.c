/* One figure on both sides: its results are pooled and judged, and what else changed is noted. */
#include "results/analysis/compare/compare.h"

#include <stdlib.h>

#include "common/text.h"
#include "results/model/config.h"

/* A tail swings far more than a median, so only this much of a change in it is pointed out. */
#define LARGE_TAIL_RATIO 1.5

/* A count for each hop has changed if it moved by so much more than its CI between boots. */
#define LEAST_COUNT_RATIO 1.01
#define COUNT_OFFSET 0.2 /* so that a count can rise from 0, but not by a trifle */

/* What counts of one side's results, as one figure. */
struct pool {
	struct boot_results kept;
	enum change_quantity quantity;
	struct boots boots;
	struct series series; /* the least trusted of theirs, with their mean speed. It borrows */
	struct change_side side;
	size_t disturbed, failed; /* of those that were not kept */
};

static struct change_side side_of(const struct boot_result *result, enum change_quantity quantity)
{
	return change_side_of(result->point, result->op, quantity);
}

static double median_of(const struct boot_result *result, const void *quantity)
{
	return side_of(result, *(const enum change_quantity *)quantity).figure.median;
}

static double series_number(const struct boot_result *result, const void *offset)
{
	return *(const double *)((const char *)result->series + *(const size_t *)offset);
}

static double point_number(const struct boot_result *result, const void *offset)
{
	return *(const double *)((const char *)result->point + *(const size_t *)offset);
}

static double tail_number(const struct boot_result *result, const void *offset)
{
	const struct tail *tail = result->point->tail_ns;

	return tail ? *(const double *)((const char *)tail + *(const size_t *)offset) : NAN;
}

/* The mean over boots of a member of `struct series`, `struct point` or `struct tail`. */
#define MEAN(pool, type, member) \
	boots_of(&(pool)->kept, type##_number, &(size_t){ offsetof(struct type, member) }).mean

#define SHIFT(base, fresh, type, member) \
	shift_of(MEAN(base, type, member), MEAN(fresh, type, member))

/* Only a side's best results count. */
enum worth {
	WORTH_SKIPPED,
	WORTH_NO_FIGURE,
	WORTH_DISTURBED, /* by the host, which only ever adds time */
	WORTH_FULL,
};

static enum worth worth_of(const struct boot_result *result, enum change_quantity quantity)
{
	const struct change_side side = side_of(result, quantity);

	if (!change_side_has_figure(&side))
		return side.series->status == FIGURE_SKIPPED ? WORTH_SKIPPED : WORTH_NO_FIGURE;
	return side.series->contended || change_most_slowdown(side.series) > 1 ? WORTH_DISTURBED
									       : WORTH_FULL;
}

/* A result that is slower than its disturbance can explain tells of the boot, so it counts. */
static bool is_slow_anyway(const struct boot_result *result, enum change_quantity quantity,
			   double slowest_ns)
{
	return !result->series->contended &&
	       median_of(result, &quantity) > slowest_ns * change_most_slowdown(result->series);
}

static void keep_best(struct pool *pool, const struct boot_results *results)
{
	enum worth best = WORTH_SKIPPED;
	double slowest_ns = NAN; /* of those of full worth */

	list_for_each(result, *results) {
		const enum worth worth = worth_of(result, pool->quantity);

		best = MAX(best, worth);
		if (worth == WORTH_FULL)
			slowest_ns = fmax(slowest_ns, median_of(result, &pool->quantity));
	}
	list_for_each(result, *results) {
		enum worth worth = worth_of(result, pool->quantity);

		if (worth == WORTH_DISTURBED && is_slow_anyway(result, pool->quantity, slowest_ns))
			worth = WORTH_FULL;
		if (worth == best)
			LIST_ADD(pool->kept, *result);
		pool->disturbed += worth < best && worth == WORTH_DISTURBED;
		pool->failed += worth < best && result->series->status == FIGURE_FAILED;
	}
}

static void pool_fill(struct pool *pool, const struct boot_results *results)
{
	struct figure *figure = &pool->side.figure;
	double own_variance = 0;
	bool contended = false;

	keep_best(pool, results);
	pool->side = side_of(pool->kept.items ?: &(struct boot_result){ 0 }, pool->quantity);
	if (!change_side_has_figure(&pool->side))
		return;
	pool->series = *pool->side.series;
	pool->side.series = &pool->series;
	list_for_each(result, pool->kept) {
		const struct change_side own = side_of(result, pool->quantity);

		if (own.series->status == FIGURE_UNSTABLE &&
		    change_most_slowdown(own.series) >= change_most_slowdown(&pool->series))
			pool->series = *own.series;
		contended |= own.series->contended;
		pool->side.below_resolution |= own.below_resolution;
		pool->side.commands_differ |=
			!text_equal(own.variant_command, pool->side.variant_command);
		pool->side.mode = own.mode == pool->side.mode ? own.mode : MODE_NONE;
		if (own.figure.ci_low > 0 && own.figure.ci_high > 0)
			own_variance += pow(log(own.figure.ci_high / own.figure.ci_low) / 4, 2);
		if (pool->kept.count == 1)
			continue;
		figure->ci_low = fmin(figure->ci_low, fmin(own.figure.ci_low, own.figure.median));
		figure->ci_high =
			fmax(figure->ci_high, fmax(own.figure.ci_high, own.figure.median));
	}
	pool->series.contended = contended;
	pool->series.clock_hz = MEAN(pool, series, clock_hz);
	pool->series.probe_quiet_ns = MEAN(pool, series, probe_quiet_ns);
	pool->boots = boots_of(&pool->kept, median_of, &pool->quantity);
	figure->median = pool->boots.mean;

	/* Boots that agree by chance are no surer than each is itself. */
	pool->boots.variance = fmax(pool->boots.variance, own_variance / (double)pool->kept.count);

	/* Mere noise needs no allowance here: it shows between the boots. */
	if (pool->boots.count > 1 && pool->series.status == FIGURE_UNSTABLE &&
	    change_most_slowdown(&pool->series) == 1)
		pool->series.status = FIGURE_STABLE;
}

/* With so many boots a side, if the means and the variation stayed as they are. */
static bool would_decide(const struct judging *judging, struct boots base, struct boots fresh,
			 size_t count, const struct change *change)
{
	const double reach = boots_reach(base, fresh);

	base.variance = boots_variance(base, fresh);
	fresh.variance = boots_variance(fresh, base);
	base.count = MAX(base.count, count);
	fresh.count = MAX(fresh.count, count);

	const double gain = reach / boots_reach(base, fresh);
	const struct change_judgement judgement = change_judge_range(
		judging, (struct range){ percent_scaled(change->judged_low_percent, gain),
					 percent_scaled(change->judged_high_percent, 1 / gain) });

	return (judgement.status != RULE_INCONCLUSIVE || change->verdict != RULE_INCONCLUSIVE) &&
	       judgement.direction != DIRECTION_INCONCLUSIVE;
}

static void judge_boots(const struct judging *judging, struct pool *base, struct pool *fresh,
			struct change *change)
{
	const size_t fewest = MIN(base->boots.count, fresh->boots.count);
	const double reach = boots_reach(base->boots, fresh->boots);
	const double before = base->boots.mean, after = fresh->boots.mean;

	/* The interval is that of the ratio, so one side carries all of it. */
	base->side.figure = (struct figure){ before, before, before, NAN };
	fresh->side.figure = (struct figure){ after, after / reach, after * reach, NAN };
	change_judge(judging, &base->side, &fresh->side, change);
	if (change->verdict != RULE_INCONCLUSIVE && change->direction != DIRECTION_INCONCLUSIVE)
		return;
	for (size_t more = MOST_MORE_BOOTS;
	     more && would_decide(judging, base->boots, fresh->boots, fewest + more, change);
	     more--)
		change->more_boots = (int64_t)more;
}

static void judge_pools(struct judging judging, struct pool *base, struct pool *fresh,
			struct change *change)
{
	change->base_boots = (int64_t)base->boots.count;
	change->new_boots = (int64_t)fresh->boots.count;
	if (base->disturbed + fresh->disturbed)
		change->disturbed_results = (int64_t)(base->disturbed + fresh->disturbed);
	judging.is_partial = fresh->failed;
	if (boots_show_variation(base->boots, fresh->boots)) {
		judge_boots(&judging, base, fresh, change);
	} else {
		judging.is_across_boots = change->across_boots =
			base->boots.count == 1 && fresh->boots.count == 1 &&
			base->kept.items->boot != fresh->kept.items->boot;
		change_judge(&judging, &base->side, &fresh->side, change);
	}
	if (fresh->failed && change->cause == CAUSE_STRADDLES) {
		free(change->reason);
		change->cause = CAUSE_MISSING;
		change->reason = alloc_printf("failed in %zu of NEW's results", fresh->failed);
	}
}

/* An imported point has no hop time, and then the two switch costs are all that is alike. */
static bool goes_by_hop(const struct boot_results *base, const struct boot_results *fresh)
{
	const struct boot_results *const sides[] = { base, fresh };
	bool wanted = false;

	for (size_t i = 0; i < COUNT_OF(sides); i++) {
		list_for_each(result, *sides[i]) {
			const struct point *point = result->point;

			if (isnan(point->hop_ns.median) && !isnan(point->switch_ns.median))
				return false;
			wanted |= point_headline_is_hop(point);
		}
	}
	return wanted;
}

unsigned change_quantities(const struct judging *judging, const struct boot_results *base,
			   const struct boot_results *fresh)
{
	const unsigned switch_bit = 1U << QUANTITY_SWITCH;

	if ((fresh->count ? fresh : base)->items->op)
		return 1U << QUANTITY_OP;
	if (judging->metrics & switch_bit && goes_by_hop(base, fresh))
		return (judging->metrics & ~switch_bit) | 1U << QUANTITY_HOP;
	return judging->metrics;
}

/* Named by what either side states. */
static char *name_pair(const struct point *base, const struct point *fresh)
{
	SCOPED_FREE char *own = config_label(fresh, config_unusual(fresh));
	SCOPED_FREE char *rest = config_label(base, config_unusual(base) & ~config_stated(fresh));

	return alloc_printf("%s%s%s", own, *rest ? " " : "", rest);
}

static char *list_unstated(const struct point *base, const struct point *fresh)
{
	const axis_set details = axes_details();
	const axis_set axes =
		(AXES_ALL & ~details & ~(config_stated(base) & config_stated(fresh))) |
		(details & config_differences(base, fresh));

	return axes_names(axes);
}

static void shift_tails(const struct pool *base, const struct pool *fresh, struct change *change)
{
	const struct tail_shifts shifts = {
		SHIFT(base, fresh, tail, hops.p50),
		SHIFT(base, fresh, tail, hops.p99),
		SHIFT(base, fresh, tail, hops.p999),
		SHIFT(base, fresh, tail, hops.max),
	};

	if (!isnan(shifts.max.base_ns) || !isnan(shifts.max.new_ns) ||
	    base->kept.items->point->tail_ns || fresh->kept.items->point->tail_ns)
		change->tail = alloc_copy(&shifts, 1, sizeof(shifts));
}

static void note_if_large(struct change *change, unsigned judged, enum change_quantity quantity,
			  const struct shift *shift, double large_ratio)
{
	const double ratio = 1 + shift->percent / 100;
	const double cycles =
		isnan(change->clock_percent) ? ratio : ratio * (1 + change->clock_percent / 100);

	if (!(judged & 1U << quantity) &&
	    (fmin(ratio, cycles) > large_ratio || fmax(ratio, cycles) < 1 / large_ratio))
		LIST_ADD(change->unjudged_changes, quantity);
}

static double count_per_hop(const struct boot_result *result, const void *name)
{
	const struct counters *counters = result->point->counters;

	if (text_equal(name, SWITCHES_PER_HOP))
		return COUNT_OFFSET + result->series->switches_per_hop;
	for (size_t i = 0; counters && i < counters->events.count; i++)
		if (text_equal(counters->events.items[i].name, name))
			return COUNT_OFFSET + counters->events.items[i].per_hop;
	return NAN;
}

static void note_count(const struct pool *base, const struct pool *fresh, const char *name,
		       struct change *change)
{
	const struct boots before = boots_of(&base->kept, count_per_hop, name),
			   after = boots_of(&fresh->kept, count_per_hop, name);
	const double reach = boots_show_variation(before, after)
				     ? LEAST_COUNT_RATIO * boots_reach(before, after)
				     : 1 + BOOT_ALLOWANCE_PERCENT / 100;
	const double percent = shift_of(before.mean, after.mean).percent;
	const struct range range = { percent_scaled(percent, 1 / reach),
				     percent_scaled(percent, reach) };

	if (judge_sign(range) != DIRECTION_INCONCLUSIVE)
		LIST_ADD(change->counts,
			 ((struct count_change){ alloc_string(name), before.mean - COUNT_OFFSET,
						 after.mean - COUNT_OFFSET }));
}

static void note_the_rest(const struct judging *judging, const struct pool *base,
			  const struct pool *fresh, unsigned judged, struct change *change)
{
	const struct counters *counters = NULL;

	change->unstated = list_unstated(base->kept.items->point, fresh->kept.items->point);
	change->hop = SHIFT(base, fresh, point, hop_ns.median);
	change->overhead = SHIFT(base, fresh, point, overhead_ns.median);
	shift_tails(base, fresh, change);
	if (base->kept.items->explanation)
		change_of_parts(&base->kept, &fresh->kept, change);
	if (change->verdict == RULE_PASS)
		note_if_large(change, judged, QUANTITY_HOP, &change->hop,
			      1 + judging->threshold_percent / 100);
	if (change->tail) {
		note_if_large(change, judged, QUANTITY_P99, &change->tail->p99, LARGE_TAIL_RATIO);
		note_if_large(change, judged, QUANTITY_P999, &change->tail->p999, LARGE_TAIL_RATIO);
	}
	note_count(base, fresh, SWITCHES_PER_HOP, change);
	list_for_each(result, fresh->kept)
		counters = counters ?: result->point->counters;
	for (size_t i = 0; counters && i < counters->events.count; i++)
		note_count(base, fresh, counters->events.items[i].name, change);
}

void change_of_results(const struct judging *judging, const struct boot_results *base,
		       const struct boot_results *fresh, enum change_quantity quantity,
		       struct change *change)
{
	SCOPED_LIST struct pool before = { .quantity = quantity };
	SCOPED_LIST struct pool after = { .quantity = quantity };
	const struct boot_result *first = (base->count ? base : fresh)->items,
				 *last = (fresh->count ? fresh : base)->items;
	const unsigned judged = change_quantities(judging, base, fresh);

	pool_fill(&before, base);
	pool_fill(&after, fresh);
	change->quantity = quantity;
	change->name =
		last->op ? alloc_string(last->op->name) : name_pair(first->point, last->point);
	judge_pools(*judging, &before, &after, change);

	/* What stands beside the verdict is given once, with a point's first quantity. */
	if (last->point && base->count && fresh->count && !(judged & ((1U << quantity) - 1)))
		note_the_rest(judging, &before, &after, judged, change);
}
