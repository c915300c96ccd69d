/* When to stop: the options, and the test that a stable figure passes. */
#pragma once

#include "common/cli/options.h"
#include "results/model/axes.h"
#include "results/model/series.h"

/* Names the probe and the way that runs are chosen by it. */
#define RULE_ESTIMATOR "core-width"

/* How far the CI of a stable figure may reach on each side, as a part of --cv. */
#define RULE_REACH 0.5

/* Each command has its own. */
struct rule_defaults {
	double min_time_ns;
	double max_time_ns;
	bool max_time_is_fixed; /* else it grows with what the runs cost */
};

extern const struct rule_defaults rule_usual_defaults;

struct rule {
	const struct rule_defaults *defaults;
	double cv_percent;
	double min_time_ns;
	double max_time_ns; /* NaN: it follows from the defaults and what the runs cost */
	uint64_t max_runs;  /* 0: no limit */
	bool keep_all;
	const char *baseline;
	axis_set versus; /* the axis whose values are compared, with its detail; or none */
	double precision_percent;
};

extern const struct option_spec rule_options[];

/* Before the options are parsed, and after. */
struct rule rule_start(const struct rule_defaults *defaults);
int rule_settle(struct rule *rule, struct error *err);

/* For measurements of which one run each takes `round_ns` in all. */
double rule_time_limit_ns(const struct rule *rule, double round_ns);

/* Until then, a figure needs more evidence to be stable. */
#define RULE_EARLY_NS 3e9

/* What keeps a summarised series with this headline from being stable. */
enum series_lack rule_lack(const struct rule *rule, const struct series *series,
			   const struct figure *headline, bool is_early);
