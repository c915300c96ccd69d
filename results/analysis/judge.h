/* The only places where a limit or a change is judged. A pass needs evidence. */
#pragma once

#include "results/model/rule_result.h"

/* Where a true value can lie. An end that nothing bounds is infinite or NaN. */
struct range {
	double low, high;
};

/*
 * Fails if all of `observed` is over the limit, even on part of the evidence. Passes if all of it
 * is at or below the limit, and the evidence is complete: nothing was cut short, left out, or
 * measured under easier conditions than were asked for. Anything else is inconclusive.
 */
enum rule_status judge_limit(struct range observed, double limit, bool is_complete);

struct change_judgement {
	enum rule_status status;  /* with the threshold as a limit on the rise */
	enum direction direction; /* "same": it may be 0, and is within the threshold both ways */
};

/* Of a time that changed by `percent`. */
struct change_judgement judge_change(struct range percent, double threshold_percent,
				     bool is_complete);

/* Whether a change is clearly above or below 0. Never "same". */
enum direction judge_sign(struct range change);

/* A figure's CI. Its median stands in for one that is missing. */
struct range range_of_figure(const struct figure *figure);

/* A time from a clock that ticks every `step_ns`, which is NaN if it is not known. */
struct range range_of_time(double ns, double step_ns);

/* The same for a percentile, which is known only to half a bin of its histogram. */
struct range range_of_percentile(double ns, double step_ns);

/* By how many percent a time can have changed, from the best case to the worst. */
struct range range_of_change(struct range base, struct range fresh);
