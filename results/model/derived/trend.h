/* Many results in the order of time: each figure's history, and where its level changed. */
#pragma once

#include "results/model/derived/comparison.h"
#include "results/model/figure.h"

/* A smaller change of level is neither a step nor a drift. */
#define TREND_LEAST_PERCENT 3.0

/* One figure of one result. */
struct trend_value {
	char *file;
	char *started;
	char *kernel;
	char *commit; /* the label of that name */
	enum figure_status status;
	bool contended;
	double ns;
	double level_ns;     /* of the fitted level; unknown where the value was left out */
	bool outlier;	     /* stable, but alone and far from its neighbours */
	double step_percent; /* only on the first value at a new level */
};

/* One configuration, or one operation, on one host. */
struct trend_history {
	int64_t host;
	char *name;
	enum change_quantity quantity;
	double first_ns;  /* the first level; unknown if there are too few values */
	double newest_ns; /* the newest level */
	double change_percent;
	double change_low_percent; /* the range that is judged */
	double change_high_percent;
	double noise_percent; /* from one result to the next, as a standard deviation */
	enum rule_status verdict;
	char *reason;
	LIST_OF(struct trend_value) values;
};

/* A step, or a slow drift, from one result to a later one. */
struct trend_change {
	int64_t host;
	char *name;
	int64_t series;
	char *file; /* the first at the new level; of a drift, its last */
	char *started;
	LIST_OF(struct label) labels;
	char *base_file; /* the last at the old level; of a drift, its first */
	char *base_started;
	double base_ns;
	double new_ns;
	double percent;
	struct host_differences differences; /* between those two results */
};

struct trend {
	int64_t results;
	double threshold_percent; /* unknown without --threshold */
	enum rule_status overall;
	LIST_OF(struct trend_change) changes; /* the steps: by host, and then by time */
	LIST_OF(struct trend_change) drifts;
	LIST_OF(struct trend_history) series;
};

extern const struct schema trend_value_schema, trend_history_schema, trend_change_schema,
	trend_schema;
