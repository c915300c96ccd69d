#include "results/analysis/judge.h"

#include "common/histogram.h"

enum rule_status judge_limit(struct range observed, double limit, bool is_complete)
{
	if (observed.low > limit)
		return RULE_FAIL;
	return is_complete && observed.high <= limit ? RULE_PASS : RULE_INCONCLUSIVE;
}

struct change_judgement judge_change(struct range percent, double threshold_percent,
				     bool is_complete)
{
	struct change_judgement judgement = { judge_limit(percent, threshold_percent,
							  is_complete) };

	if (percent.low > 0)
		judgement.direction = DIRECTION_SLOWER;
	else if (percent.high < 0)
		judgement.direction = DIRECTION_FASTER;
	else if (judgement.status == RULE_PASS && percent.low >= -threshold_percent)
		judgement.direction = DIRECTION_SAME;
	return judgement;
}

enum direction judge_sign(struct range change)
{
	return judge_change(change, 0, false).direction;
}

struct range range_of_figure(const struct figure *figure)
{
	return (struct range){ fmin(figure->ci_low, figure->median),
			       fmax(figure->ci_high, figure->median) };
}

struct range range_of_time(double ns, double step_ns)
{
	return (struct range){ ns - fmax(step_ns, 0), ns + fmax(step_ns, 0) };
}

struct range range_of_percentile(double ns, double step_ns)
{
	return range_of_time(ns, fmax(step_ns, 0) + floor(ns / (2U << HISTOGRAM_STEP_BITS)));
}

/*
 * Adding the two widths in quadrature would give less, but each range describes one invocation
 * only, and is too narrow already.
 */
struct range range_of_change(struct range base, struct range fresh)
{
	return (struct range){
		100 * (fresh.low - base.high) / base.high,
		base.low <= 0 ? INFINITY : 100 * (fresh.high - base.low) / base.low,
	};
}
