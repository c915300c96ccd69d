/* How far one point or operation can have changed, and the verdict on that. */
#include "results/analysis/compare/compare.h"

#include <stdlib.h>

#include "common/text.h"

/* An unstable figure is at least as unsure as one at the usual limit of the CV. */
#define LEAST_UNSTABLE_CV_PERCENT 10.0

/* How much of a core a busy sibling thread takes varies. */
#define CONTENTION_SPREAD 1.1

/* Within this, a ring's data stays in the core's own caches, so that its time follows the clock. */
#define ON_CORE_BYTES (256 * KIB)

/* However high the threshold, a change that may be larger than this is not "the same". */
#define MOST_SAME_PERCENT 5.0

bool change_side_has_figure(const struct change_side *side)
{
	return side->series && series_has_figures(side->series) && !isnan(side->figure.median);
}

static bool has_interval(const struct figure *figure)
{
	return !isnan(figure->ci_low) && !isnan(figure->ci_high);
}

/* Takes `reason`. */
static void withhold(struct change *change, enum change_cause cause, char *reason)
{
	change->verdict =
		cause == CAUSE_ADDED || cause == CAUSE_SKIPPED ? RULE_SKIPPED : RULE_INCONCLUSIVE;
	change->cause = cause;
	change->reason = reason;
}

/* "unstable in NEW: two modes" */
static char *describe(const struct change_side *side, const char *name)
{
	const struct series *series = side->series;

	if (!series)
		return alloc_printf("not in %s", name);
	if (series_has_figures(series) && !change_side_has_figure(side))
		return alloc_printf("no figure in %s%s%s", name, side->lacks ? ": " : "",
				    side->lacks ? side->lacks : "");
	return alloc_printf("%s in %s%s%s", figure_status_name(series->status), name,
			    series->reason ? ": " : "", series->reason ? series->reason : "");
}

/* What a host cannot do, night after night, must not keep its gate from passing. */
static void judge_without_figures(const struct change_side *base, const struct change_side *fresh,
				  struct change *change)
{
	const struct series *before = base->series;

	if (!before || before->status == FIGURE_SKIPPED)
		withhold(change,
			 change_side_has_figure(fresh) || !before ? CAUSE_ADDED : CAUSE_SKIPPED,
			 describe(base, "BASE"));
	else if (!change_side_has_figure(base))
		withhold(change, CAUSE_MISSING, describe(base, "BASE"));
	else
		withhold(change, CAUSE_MISSING, describe(fresh, "NEW"));
}

double change_most_slowdown(const struct series *series)
{
	const size_t kept = series_kept_runs(series);

	if (series->status != FIGURE_UNSTABLE)
		return 1;
	if (series->cause == SERIES_CPU_SHARED || series->cause == SERIES_CPU_UNCHECKED ||
	    series->lacks == LACKS_FREE_CPU || (!kept && series->cause != SERIES_HOST_SPEED))
		return INFINITY;
	return series->cause == SERIES_HOST_SPEED || kept < SERIES_LEAST_KEPT_RUNS ? MOST_SLOWDOWN
										   : 1;
}

/* Where the true figure can be. Noise goes both ways, but a disturbance only ever adds time. */
static struct range widen(const struct change_side *side, const struct change_side *other)
{
	const struct series *series = side->series;
	struct range range = range_of_figure(&side->figure);

	if (series->status == FIGURE_UNSTABLE) {
		const double spread =
			1 + 2 * fmax(series->cv_percent, LEAST_UNSTABLE_CV_PERCENT) / 100;

		range.low = fmin(range.low, side->figure.median / spread) /
			    change_most_slowdown(series);
		range.high = fmax(range.high, side->figure.median * spread);
	}
	if (series->contended && !other->series->contended)
		range.low = 0;
	return range;
}

/* The changes of times that are multiplied by these two factors. */
static struct range scale(struct range percent, double low_factor, double high_factor)
{
	return (struct range){ percent_scaled(percent.low, low_factor),
			       percent_scaled(percent.high, high_factor) };
}

/*
 * NEW's speed over BASE's: by the clock, or, in files without one, by the probe. Both are timed in
 * user space, so that a slower kernel is never taken for a slower host. 1 if it is not known.
 */
static double speed_ratio(const struct change *change)
{
	if (!isnan(change->clock_percent))
		return 1 + change->clock_percent / 100;
	return isnan(change->quiet.percent) ? 1 : 1 / (1 + change->quiet.percent / 100);
}

struct change_judgement change_judge_range(const struct judging *judging, struct range percent)
{
	const double threshold = judging->threshold_percent;

	return (struct change_judgement){
		judge_change(percent, threshold, !judging->is_partial).status,
		judge_change(percent, fmin(threshold, MOST_SAME_PERCENT), !judging->is_partial)
			.direction,
	};
}

static enum rule_status verdict_of(const struct judging *judging, struct range percent)
{
	return change_judge_range(judging, percent).status;
}

/* Names the gravest of what widened the range. */
static void explain(const struct judging *judging, const struct change_side *base,
		    const struct change_side *fresh, struct range measured, struct change *change)
{
	const struct series *before = base->series, *after = fresh->series;
	const double speed = speed_ratio(change);

	if (after->status == FIGURE_UNSTABLE)
		withhold(change, CAUSE_UNSTABLE, describe(fresh, "NEW"));
	else if (before->status == FIGURE_UNSTABLE)
		withhold(change, CAUSE_UNSTABLE, describe(base, "BASE"));
	else if (before->contended || after->contended)
		withhold(change, CAUSE_CONTENDED,
			 alloc_printf("the core was not at full speed in %s",
				      !before->contended ? "NEW"
				      : after->contended ? "either file"
							 : "BASE"));
	else if (verdict_of(judging, measured) == RULE_INCONCLUSIVE)
		withhold(change, CAUSE_STRADDLES, alloc_string("the range includes the threshold"));
	else if (verdict_of(judging, scale(measured, fmin(speed, 1), fmax(speed, 1))) ==
		 RULE_INCONCLUSIVE)
		withhold(change, CAUSE_HOST_SPEED,
			 alloc_printf("the %s %s by %.0f%%, which could change the verdict",
				      isnan(change->clock_percent) ? "host's own speed" : "clock",
				      speed < 1 ? "fell" : "rose", 100 * fabs(speed - 1)));
	else
		withhold(change, CAUSE_ONE_BOOT,
			 alloc_string("a reboot alone could change the verdict"));
}

/* NULL if they can be compared. */
static const char *why_incomparable(const struct change_side *base, const struct change_side *fresh)
{
	if (base->mode && fresh->mode && base->mode != fresh->mode)
		return "the unpinned members mostly shared a CPU in one file, and not in the other";
	if (base->variant_command && fresh->variant_command &&
	    (base->commands_differ || fresh->commands_differ ||
	     !text_equal(base->variant_command, fresh->variant_command)))
		return "the variant's name stands for different commands";
	if (base->below_resolution || fresh->below_resolution)
		return "one switch cost is below resolution, and the other has no hop time to go "
		       "by";
	if (base->figure.median <= 0)
		return "BASE's figure is not above 0";
	return fresh->figure.median <= 0 ? "NEW's figure is not above 0" : NULL;
}

/*
 * The range covers the change in time and the change in cycles, so a slower clock never makes a
 * pass. A faster one must not hide a regression: what follows the clock can fail in cycles alone.
 */
static void judge_figures(const struct judging *judging, const struct change_side *base,
			  const struct change_side *fresh, struct change *change)
{
	const double speed = speed_ratio(change);
	const double spread =
		(base->series->contended && fresh->series->contended ? CONTENTION_SPREAD : 1) *
		(judging->is_across_boots ? 1 + BOOT_ALLOWANCE_PERCENT / 100 : 1);
	const struct range measured =
		range_of_change(range_of_figure(&base->figure), range_of_figure(&fresh->figure));
	const struct range time =
		scale(range_of_change(widen(base, fresh), widen(fresh, base)), 1 / spread, spread);
	const struct range cycles = scale(time, speed, speed);
	struct range judged = scale(time, fmin(speed, 1), fmax(speed, 1));

	change->change_percent = shift_of(base->figure.median, fresh->figure.median).percent;
	change->by_medians = !has_interval(&base->figure) || !has_interval(&fresh->figure);
	if (base->figure.median > 0 &&
	    (has_interval(&base->figure) || has_interval(&fresh->figure))) {
		change->change_low_percent = measured.low;
		change->change_high_percent = measured.high;
	}
	if (why_incomparable(base, fresh)) {
		withhold(change, CAUSE_INCOMPARABLE, alloc_string(why_incomparable(base, fresh)));
		return;
	}
	change->in_cycles = base->on_core && fresh->on_core && !isnan(change->clock_percent) &&
			    verdict_of(judging, judged) != RULE_FAIL &&
			    verdict_of(judging, cycles) == RULE_FAIL;
	if (change->in_cycles) {
		judged = cycles;
		change->reason = alloc_printf(
			"the clock rose by %.0f%%, and the change in cycles is over the threshold",
			change->clock_percent);
	}
	change->judged_low_percent = judged.low;
	change->judged_high_percent = judged.high;
	change->verdict = verdict_of(judging, judged);
	change->direction = change_judge_range(judging, judged).direction;
	if (change->verdict == RULE_INCONCLUSIVE)
		explain(judging, base, fresh, measured, change);
}

void change_judge(const struct judging *judging, const struct change_side *base,
		  const struct change_side *fresh, struct change *change)
{
	const struct series *before = base->series, *after = fresh->series;

	change->base_ns = change_side_has_figure(base) ? base->figure.median : NAN;
	change->new_ns = change_side_has_figure(fresh) ? fresh->figure.median : NAN;
	change->base_contended = before && before->contended;
	change->new_contended = after && after->contended;
	change->quiet = shift_of(before ? before->probe_quiet_ns : NAN,
				 after ? after->probe_quiet_ns : NAN);
	if (!judging->same_cpu_model || !judging->same_estimator || !before || !after ||
	    !(after->probe_quiet_ns > 0) || isnan(before->clock_hz) != isnan(after->clock_hz))
		change->quiet.percent = NAN;
	if (judging->same_cpu_model && before && after && after->clock_hz > 0)
		change->clock_percent = shift_of(before->clock_hz, after->clock_hz).percent;
	if (change_side_has_figure(base) && change_side_has_figure(fresh))
		judge_figures(judging, base, fresh, change);
	else
		judge_without_figures(base, fresh, change);
}

/* The time of the hop of that rank, as if each bucket were evenly filled. */
static double time_at_rank(const struct distribution *hops, double rank)
{
	list_for_each(bucket, hops->histogram) {
		if (rank <= (double)bucket->count)
			return bucket->from +
			       (bucket->to - bucket->from) * rank / (double)bucket->count;
		rank -= (double)bucket->count;
	}
	return NAN;
}

/* The number of hops beyond a true percentile is binomial: two of its standard deviations. */
static struct figure figure_of_percentile(const struct distribution *hops, double fraction,
					  double ns)
{
	const double rank = fraction * (double)hops->samples,
		     play = 2 * sqrt(rank * (1 - fraction));
	const double scale = fraction < 1 ? ns / time_at_rank(hops, rank) : NAN;

	return (struct figure){ ns, scale * time_at_rank(hops, rank - play),
				scale * time_at_rank(hops, rank + play), NAN };
}

/* With too few runs for a CI, their whole spread counts. */
static struct figure with_spread(struct figure figure, const struct series *series,
				 run_value *value)
{
	if (has_interval(&figure) || series_kept_runs(series) < 2)
		return figure;
	list_for_each(run, series->runs) {
		figure.ci_low = fmin(figure.ci_low, run->disturbed ? NAN : value(run));
		figure.ci_high = fmax(figure.ci_high, run->disturbed ? NAN : value(run));
	}
	return figure;
}

static struct change_side side_of_point(const struct point *point, enum change_quantity quantity)
{
	const struct tail *tail = point->tail_ns;
	const double bytes = (double)point->config.processes * (double)point->config.size_bytes;
	struct change_side side = { NO_FIGURE, &point->series, .mode = point->mode,
				    .variant_command = point->variant_command };

	if (quantity == QUANTITY_SWITCH || quantity == QUANTITY_HOP) {
		side.figure = quantity == QUANTITY_HOP
				      ? with_spread(point->hop_ns, side.series, run_hop_ns)
				      : with_spread(point->switch_ns, side.series, run_switch_ns);
		side.below_resolution = quantity == QUANTITY_SWITCH && point->below_resolution;
		side.on_core = bytes >= 0 && bytes <= ON_CORE_BYTES && !point->cross_cpu &&
			       !point->mixed_classes &&
			       !text_equal(point->config.placement, "unpinned");
	} else if (!tail || tail->reason) {
		side.lacks = tail ? "the tail was cut short" : "measure it with --tail";
	} else {
		const struct distribution *hops = &tail->hops;

		side.lacks = "too few hops; raise --tail-time";
		side.figure = quantity == QUANTITY_P99 ? figure_of_percentile(hops, 0.99, hops->p99)
			      : quantity == QUANTITY_P999
				      ? figure_of_percentile(hops, 0.999, hops->p999)
				      : figure_of_percentile(hops, 1, hops->max);
	}
	return side;
}

struct change_side change_side_of(const struct point *point, const struct op_result *op,
				  enum change_quantity quantity)
{
	if (op)
		return (struct change_side){ with_spread(op->ns, &op->series, run_op_ns),
					     &op->series, .on_core = true };
	return point ? side_of_point(point, quantity) : (struct change_side){ NO_FIGURE };
}
