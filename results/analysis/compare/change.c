/* How far one point or operation can have changed, and the verdict on that. */
#include "results/analysis/compare/compare.h"

#include <stdlib.h>

#include "common/text.h"
#include "results/model/config.h"

/* One figure, and the runs that it came from. */
struct measured {
	struct figure figure;
	const struct series *series;
};

/* NEW over BASE, from the best case to the worst: 0 to INFINITY. */
struct ratio_bounds {
	double low, high;
};

/* What the host's own speed does to a time: NEW's is multiplied by `slowdown`, or by up to it. */
struct host_speed {
	double slowdown; /* NaN if it is not known */
	bool exact;
};

/* An unstable figure is at least as unsure as one at the usual limit of the CV. */
#define LEAST_UNSTABLE_CV_PERCENT 10.0

/* A busy sibling thread takes half of a core at most; but how much it takes varies. */
#define MOST_SLOWDOWN 2.0
#define CONTENTION_SPREAD 1.1

/*
 * Adding the two widths in quadrature would give less, but each interval describes one invocation
 * only, and is too narrow already.
 */
static struct ratio_bounds bounds_measured(const struct figure *base, const struct figure *fresh)
{
	const double base_low = fmin(base->ci_low, base->median);

	return (struct ratio_bounds){
		fmin(fresh->ci_low, fresh->median) / fmax(base->ci_high, base->median),
		base_low > 0 ? fmax(fresh->ci_high, fresh->median) / base_low : INFINITY,
	};
}

/* By what factor even the fastest runs of an unstable series may have been too slow. */
static double most_slowdown(const struct series *series)
{
	const size_t kept = series_kept_runs(series);

	if (series->cause == SERIES_CPU_SHARED || series->cause == SERIES_CPU_UNCHECKED ||
	    series->lacks == LACKS_FREE_CPU || (!kept && series->cause != SERIES_HOST_SPEED))
		return INFINITY;
	return series->cause == SERIES_HOST_SPEED || kept < SERIES_LEAST_KEPT_RUNS ? MOST_SLOWDOWN
										   : 1;
}

/* Where the true figure can be. Noise goes both ways, but a disturbance only ever adds time. */
static struct figure widen(const struct measured *side, bool contended_alone)
{
	const struct series *series = side->series;
	struct figure figure = side->figure;

	if (series->status == FIGURE_UNSTABLE) {
		const double spread =
			1 + 2 * fmax(series->cv_percent, LEAST_UNSTABLE_CV_PERCENT) / 100;

		figure.ci_low = fmin(figure.ci_low, figure.median / spread) / most_slowdown(series);
		figure.ci_high = fmax(figure.ci_high, figure.median * spread);
	}
	if (contended_alone)
		figure.ci_low = 0;
	return figure;
}

static struct ratio_bounds bounds_judged(const struct measured *base, const struct measured *fresh,
					 struct host_speed speed, enum change_cause *widened_by)
{
	const bool base_contended = base->series->contended,
		   new_contended = fresh->series->contended;
	const struct figure before = widen(base, base_contended && !new_contended);
	const struct figure after = widen(fresh, new_contended && !base_contended);
	const double spread = base_contended && new_contended ? CONTENTION_SPREAD : 1;
	const double slowdown = isnan(speed.slowdown) ? 1 : speed.slowdown;
	struct ratio_bounds bounds = bounds_measured(&before, &after);

	bounds.low /= spread * (speed.exact ? slowdown : fmax(slowdown, 1));
	bounds.high *= spread / (speed.exact ? slowdown : fmin(slowdown, 1));
	if (base->series->status == FIGURE_UNSTABLE || fresh->series->status == FIGURE_UNSTABLE)
		*widened_by = CAUSE_UNSTABLE;
	else if (base_contended || new_contended)
		*widened_by = CAUSE_CONTENDED;
	else
		*widened_by = speed.exact || slowdown == 1 ? CAUSE_NONE : CAUSE_HOST_SPEED;
	return bounds;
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
static struct figure bounds_of_percentile(const struct distribution *hops, double fraction,
					  double ns)
{
	const double rank = fraction * (double)hops->samples,
		     play = 2 * sqrt(rank * (1 - fraction));
	const double scale = fraction < 1 ? ns / time_at_rank(hops, rank) : NAN;

	return (struct figure){ ns, scale * time_at_rank(hops, rank - play),
				scale * time_at_rank(hops, rank + play), NAN };
}

/* Within this, a ring's data stays in the core's own caches, so that its time follows the clock. */
#define ON_CORE_BYTES (256 * KIB)

/* A tail swings far more than a median, so only this much of a change in it is pointed out. */
#define LARGE_TAIL_RATIO 1.5

/* What the verdict needs of a point or an operation. */
struct side {
	struct measured measured; /* its series is NULL if the file lacks it */
	bool below_resolution;	  /* of the figure itself */
	bool on_core;
	enum run_mode mode;
	const char *lacks; /* what to say if it was measured, but has no such figure */
};

static const struct side absent = { .measured.figure = { NAN, NAN, NAN, NAN } };

static bool was_measured(const struct series *series)
{
	return series && (series->status == FIGURE_STABLE || series->status == FIGURE_UNSTABLE ||
			  series->status == FIGURE_IMPORTED);
}

static bool has_figure(const struct side *side)
{
	return was_measured(side->measured.series) && !isnan(side->measured.figure.median);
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
static char *describe(const struct side *side, const char *name)
{
	const struct series *series = side->measured.series;

	if (!series)
		return alloc_printf("not in %s", name);
	if (was_measured(series) && !has_figure(side))
		return alloc_printf("no figure in %s%s%s", name, side->lacks ? ": " : "",
				    side->lacks ? side->lacks : "");
	return alloc_printf("%s in %s%s%s", figure_status_name(series->status), name,
			    series->reason ? ": " : "", series->reason ? series->reason : "");
}

/* What a host cannot do, night after night, must not keep its gate from passing. */
static void judge_without_figures(const struct side *base, const struct side *fresh,
				  struct change *change)
{
	const struct series *before = base->measured.series;

	if (!before || before->status == FIGURE_SKIPPED)
		withhold(change, has_figure(fresh) || !before ? CAUSE_ADDED : CAUSE_SKIPPED,
			 describe(base, "BASE"));
	else if (!has_figure(base))
		withhold(change, CAUSE_MISSING, describe(base, "BASE"));
	else
		withhold(change, CAUSE_MISSING, describe(fresh, "NEW"));
}

/*
 * By the clock, or, in files without one, by the probe. Both are timed in user space, so that a
 * slower kernel is never taken for a slower host.
 */
static struct host_speed speed_of(const struct judging *judging, const struct side *base,
				  const struct side *fresh, struct change *change)
{
	const struct series *before = base->measured.series, *after = fresh->measured.series;

	if (judging->same_cpu_model && before->clock_hz > 0 && after->clock_hz > 0) {
		change->clock_percent = shift_of(before->clock_hz, after->clock_hz).percent;
		return (struct host_speed){ before->clock_hz / after->clock_hz,
					    base->on_core && fresh->on_core };
	}
	return (struct host_speed){ 1 + change->quiet.percent / 100 };
}

static char *explain(enum change_cause cause, const struct side *base, const struct side *fresh,
		     double slowdown)
{
	const struct series *before = base->measured.series, *after = fresh->measured.series;

	switch (cause) {
	case CAUSE_UNSTABLE:
		return after->status == FIGURE_UNSTABLE ? describe(fresh, "NEW")
							: describe(base, "BASE");
	case CAUSE_CONTENDED:
		return alloc_printf("the core was not at full speed in %s",
				    !before->contended ? "NEW"
				    : after->contended ? "either file"
						       : "BASE");
	case CAUSE_HOST_SPEED:
		return alloc_printf("the host itself ran %.0f%% %s, which could change the verdict",
				    100 * (fmax(slowdown, 1 / slowdown) - 1),
				    slowdown > 1 ? "slower" : "faster");
	default:
		return alloc_string("the range that the CIs allow includes the threshold");
	}
}

/* NULL if they can be compared. */
static const char *why_incomparable(const struct side *base, const struct side *fresh)
{
	if (base->mode && fresh->mode && base->mode != fresh->mode)
		return "the unpinned members mostly shared a CPU in one file, and not in the other";
	if (base->below_resolution || fresh->below_resolution)
		return "one switch cost is below resolution, and the other has no hop time to go "
		       "by";
	if (base->measured.figure.median <= 0)
		return "BASE's figure is not above 0";
	return fresh->measured.figure.median <= 0 ? "NEW's figure is not above 0" : NULL;
}

static void judge_figures(const struct judging *judging, const struct side *base,
			  const struct side *fresh, struct change *change)
{
	const struct figure *before = &base->measured.figure, *after = &fresh->measured.figure;
	const struct host_speed speed = speed_of(judging, base, fresh, change);
	const double limit = 1 + judging->threshold_percent / 100;
	const struct ratio_bounds measured = bounds_measured(before, after);
	enum change_cause cause;
	const struct ratio_bounds judged =
		bounds_judged(&base->measured, &fresh->measured, speed, &cause);

	change->change_percent = shift_of(before->median, after->median).percent;
	change->by_medians = !has_interval(before) || !has_interval(after);
	if (before->median > 0 && (has_interval(before) || has_interval(after))) {
		change->change_low_percent = 100 * measured.low - 100;
		change->change_high_percent = 100 * measured.high - 100;
	}
	if (why_incomparable(base, fresh)) {
		withhold(change, CAUSE_INCOMPARABLE, alloc_string(why_incomparable(base, fresh)));
		return;
	}
	change->judged_low_percent = 100 * judged.low - 100;
	change->judged_high_percent = 100 * judged.high - 100;
	if (!cause ||
	    (cause == CAUSE_HOST_SPEED && measured.low <= limit && measured.high >= limit))
		cause = CAUSE_STRADDLES;
	if (judged.low > limit)
		change->verdict = RULE_FAIL;
	else if (judged.high < limit)
		change->verdict = RULE_PASS;
	else
		withhold(change, cause, explain(cause, base, fresh, speed.slowdown));
}

static void judge(const struct judging *judging, const struct side *base, const struct side *fresh,
		  struct change *change)
{
	const struct series *before = base->measured.series, *after = fresh->measured.series;

	change->base_ns = has_figure(base) ? base->measured.figure.median : NAN;
	change->new_ns = has_figure(fresh) ? fresh->measured.figure.median : NAN;
	change->base_contended = before && before->contended;
	change->new_contended = after && after->contended;
	change->quiet = shift_of(before ? before->probe_quiet_ns : NAN,
				 after ? after->probe_quiet_ns : NAN);
	if (!judging->same_cpu_model || !judging->same_estimator || !before || !after ||
	    !(after->probe_quiet_ns > 0) || isnan(before->clock_hz) != isnan(after->clock_hz))
		change->quiet.percent = NAN;
	if (has_figure(base) && has_figure(fresh))
		judge_figures(judging, base, fresh, change);
	else
		judge_without_figures(base, fresh, change);
}

/* An imported point has no hop time, and then the two switch costs are all that is alike. */
static bool goes_by_hop(const struct point *base, const struct point *fresh)
{
	const struct point *const points[] = { base, fresh };
	bool wanted = false;

	for (size_t i = 0; i < COUNT_OF(points); i++) {
		if (!points[i])
			continue;
		if (isnan(points[i]->hop_ns.median) && !isnan(points[i]->switch_ns.median))
			return false;
		wanted |= point_headline_is_hop(points[i]);
	}
	return wanted;
}

unsigned judge_quantities(const struct judging *judging, const struct point *base,
			  const struct point *fresh)
{
	const unsigned switch_bit = 1U << QUANTITY_SWITCH;

	if (judging->metrics & switch_bit && goes_by_hop(base, fresh))
		return (judging->metrics & ~switch_bit) | 1U << QUANTITY_HOP;
	return judging->metrics;
}

static struct side point_side(const struct point *point, enum change_quantity quantity)
{
	if (!point)
		return absent;

	const struct tail *tail = point->tail_ns;
	const double bytes = (double)point->config.processes * (double)point->config.size_bytes;
	struct side side = { { absent.measured.figure, &point->series }, .mode = point->mode };

	if (quantity == QUANTITY_SWITCH || quantity == QUANTITY_HOP) {
		side.measured.figure = quantity == QUANTITY_HOP ? point->hop_ns : point->switch_ns;
		side.below_resolution = quantity == QUANTITY_SWITCH && point->below_resolution;
		side.on_core = bytes >= 0 && bytes <= ON_CORE_BYTES && !point->cross_cpu &&
			       !point->mixed_classes &&
			       !text_equal(point->config.placement, "unpinned");
	} else if (!tail || tail->reason) {
		side.lacks = tail ? "the tail was cut short" : "measure it with --tail";
	} else {
		const struct distribution *hops = &tail->hops;

		side.lacks = "too few hops; raise --tail-time";
		side.measured.figure =
			quantity == QUANTITY_P99    ? bounds_of_percentile(hops, 0.99, hops->p99)
			: quantity == QUANTITY_P999 ? bounds_of_percentile(hops, 0.999, hops->p999)
						    : bounds_of_percentile(hops, 1, hops->max);
	}
	return side;
}

/* Named by what either side states. */
static char *name_pair(const struct point *base, const struct point *fresh)
{
	char *own = config_label(fresh, config_unusual(fresh));
	char *rest = config_label(base, config_unusual(base) & ~config_stated(fresh));
	char *name = alloc_printf("%s%s%s", own, *rest ? " " : "", rest);

	free(own);
	free(rest);
	return name;
}

static char *list_unstated(const struct point *base, const struct point *fresh)
{
	const axis_set details = axes_details();
	const axis_set axes =
		(AXES_ALL & ~details & ~(config_stated(base) & config_stated(fresh))) |
		(details & config_differences(base, fresh));
	struct text names = { 0 };

	for (enum axis axis = axes_first(axes); axis < AXIS_COUNT; axis = axes_next(axes, axis))
		text_add_item(&names, ", ", "%s", axis_name(axis));
	return axes ? text_take(&names) : NULL;
}

static struct tail_shifts *shift_tails(const struct tail *base, const struct tail *fresh)
{
	static const struct distribution none = { .p50 = NAN, .p99 = NAN, .p999 = NAN, .max = NAN };
	const struct distribution *before = base ? &base->hops : &none;
	const struct distribution *after = fresh ? &fresh->hops : &none;
	const struct tail_shifts shifts = {
		shift_of(before->p50, after->p50),
		shift_of(before->p99, after->p99),
		shift_of(before->p999, after->p999),
		shift_of(before->max, after->max),
	};

	return base || fresh ? alloc_copy(&shifts, 1, sizeof(shifts)) : NULL;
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

void judge_point(const struct judging *judging, const struct point *base, const struct point *fresh,
		 enum change_quantity quantity, struct change *change)
{
	const struct side before = point_side(base, quantity), after = point_side(fresh, quantity);
	const unsigned judged = judge_quantities(judging, base, fresh);

	change->quantity = quantity;
	change->name = name_pair(base ? base : fresh, fresh ? fresh : base);
	judge(judging, &before, &after, change);

	/* What stands beside the verdict is given once, with a point's first quantity. */
	if (!base || !fresh || judged & ((1U << quantity) - 1))
		return;
	change->unstated = list_unstated(base, fresh);
	change->hop = shift_of(base->hop_ns.median, fresh->hop_ns.median);
	change->overhead = shift_of(base->overhead_ns.median, fresh->overhead_ns.median);
	change->tail = shift_tails(base->tail_ns, fresh->tail_ns);
	if (change->verdict == RULE_PASS)
		note_if_large(change, judged, QUANTITY_HOP, &change->hop,
			      1 + judging->threshold_percent / 100);
	if (change->tail) {
		note_if_large(change, judged, QUANTITY_P99, &change->tail->p99, LARGE_TAIL_RATIO);
		note_if_large(change, judged, QUANTITY_P999, &change->tail->p999, LARGE_TAIL_RATIO);
	}
}

static struct side op_side(const struct op_result *op)
{
	return op ? (struct side){ { op->ns, &op->series }, .on_core = true } : absent;
}

void judge_op(const struct judging *judging, const struct op_result *base,
	      const struct op_result *fresh, struct change *change)
{
	const struct side before = op_side(base), after = op_side(fresh);

	change->quantity = QUANTITY_OP;
	change->name = alloc_string(fresh ? fresh->name : base->name);
	judge(judging, &before, &after, change);
}
