#include "harness/converge/rule.h"

#include "common/alloc.h"

/* Enough for the kept runs if a third of all runs are at the same speed. */
#define ROUNDS_IN_LIMIT (3 * SERIES_LEAST_KEPT_RUNS)

#define EARLY_REACH 0.2	   /* in place of RULE_REACH */
#define TREND_DEVIATIONS 2 /* one steady series in 20 has more */

const struct rule_defaults rule_usual_defaults = { .min_time_ns = 1e9, .max_time_ns = 25e9 };

static char *describe_min_time(const void *target, UNUSED const void *field)
{
	return alloc_printf("%gs", ((const struct rule *)target)->defaults->min_time_ns / 1e9);
}

static char *describe_max_time(const void *target, UNUSED const void *field)
{
	const struct rule_defaults *defaults = ((const struct rule *)target)->defaults;

	if (defaults->max_time_is_fixed)
		return alloc_printf("%gs", defaults->max_time_ns / 1e9);
	return alloc_printf("%gs or %u rounds, whichever is more", defaults->max_time_ns / 1e9,
			    ROUNDS_IN_LIMIT);
}

const struct option_spec rule_options[] = {
	{ "cv", "PCT", "a stable figure varies by less than this (default 10)", option_percent,
	  offsetof(struct rule, cv_percent) },
	{ "min-time", "T", "measure for at least this long", option_time,
	  offsetof(struct rule, min_time_ns), .describe_default = describe_min_time },
	{ "max-time", "T", "give up after this long", option_time,
	  offsetof(struct rule, max_time_ns), .describe_default = describe_max_time },
	{ "max-runs", "N", "give up on a point after N runs", option_count,
	  offsetof(struct rule, max_runs) },
	{ "keep-all", NULL, "count disturbed runs too", option_flag,
	  offsetof(struct rule, keep_all) },
	{ "baseline", "FILE", "wait for the host to be as fast as it was in this earlier result",
	  option_string, offsetof(struct rule, baseline) },
	{ 0 },
};

struct rule rule_start(const struct rule_defaults *defaults)
{
	return (struct rule){ defaults, .cv_percent = 10, .min_time_ns = defaults->min_time_ns,
			      .max_time_ns = NAN, .precision_percent = 1 };
}

int rule_settle(struct rule *rule, struct error *err)
{
	if (isnan(rule->max_time_ns) && rule->defaults->max_time_is_fixed)
		rule->max_time_ns = fmax(rule->defaults->max_time_ns, 2 * rule->min_time_ns);
	if (rule->max_time_ns <= 0)
		return error_set(err, -EINVAL, "--max-time must be above 0");
	if (rule->min_time_ns != rule->defaults->min_time_ns &&
	    rule->max_time_ns < rule->min_time_ns)
		error_note("--max-time is shorter than --min-time, and ends the measurement first");
	if (rule->keep_all && rule->baseline)
		error_note("with --keep-all, runs are kept even if the host is slower than in the "
			   "baseline");
	return 0;
}

double rule_time_limit_ns(const struct rule *rule, double round_ns)
{
	if (!isnan(rule->max_time_ns))
		return rule->max_time_ns;

	/* To wait for a baseline's speed is what the user asked for. */
	const double least_ns = fmax(rule->defaults->max_time_ns,
				     rule->baseline ? rule_usual_defaults.max_time_ns : 0);

	return fmax(fmax(least_ns, ROUNDS_IN_LIMIT * round_ns), 2 * rule->min_time_ns);
}

/* A task that wants the CPU that often also slows the runs that it seems to have left alone. */
static bool is_mostly_shared(const struct series *series)
{
	size_t shared = 0;

	for (size_t i = 0; i < series->runs.count; i++)
		shared += series->runs.items[i].disturbed &&
			  series->runs.items[i].disturbance == DISTURBANCE_CPU_SHARED;
	return shared && 2 * shared >= series->runs.count;
}

/* A ring may also time an operation, which is not its figure. */
static double time_of(const struct run *run)
{
	return isnan(run->hop_ns) ? run->ns : run->hop_ns;
}

/*
 * Mann and Kendall's test on the kept runs. A host that is warming up moves too little in a second
 * to widen the CI, and may still have far to go.
 */
static bool has_trend(const struct series *series)
{
	const double kept = (double)series_kept_runs(series);
	double rises = 0; /* less the falls, over all pairs */

	list_for_each(run, series->runs)
		for (const struct run *earlier = series->runs.items; earlier < run; earlier++)
			if (!run->disturbed && !earlier->disturbed)
				rises += COMPARE(time_of(run), time_of(earlier));
	return fabs(rises) > TREND_DEVIATIONS * sqrt(kept * (kept - 1) * (2 * kept + 5) / 18);
}

enum series_lack rule_lack(const struct rule *rule, const struct series *series,
			   const struct figure *headline, bool is_early)
{
	const double reach_ns = fabs(headline->median) * rule->cv_percent / 100 *
				(is_early ? EARLY_REACH : RULE_REACH);

	if (is_mostly_shared(series))
		return LACKS_FREE_CPU;
	if (series_kept_runs(series) < SERIES_LEAST_KEPT_RUNS)
		return LACKS_RUNS;
	if (!(series->cv_percent < rule->cv_percent))
		return LACKS_LOW_CV;
	if (headline->median - headline->ci_low > reach_ns ||
	    headline->ci_high - headline->median > reach_ns)
		return LACKS_NARROW_INTERVAL;
	return is_early && has_trend(series) ? LACKS_NARROW_INTERVAL : LACKS_NOTHING;
}
