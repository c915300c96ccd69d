/* What follows from a document's figures and checks. It is computed afresh before each writing. */
#pragma once

#include "results/model/rule_result.h"

/* A setting in which a host differs from most of the others. */
struct odd_setting {
	char *kind; /* as in struct host_difference */
	char *name;
	char *value;
	char *usual_value;
};

struct host_analysis {
	char *name; /* no other host of the document has it */
	enum rule_status verdict;
	double ratio;	       /* of its figures to the median host's; of two, to the first's */
	int64_t shared_points; /* that went into the ratio */
	bool odd;
	LIST_OF(struct odd_setting) odd_settings;
};

/* The indirect cost of a switch: how much slower a working set makes it, as caches refill. */
struct size_cost {
	int64_t point;	    /* an index into the document's points */
	int64_t base_point; /* the same configuration at size 0 */
	double rise_ns;
	bool is_unsure; /* one end is unstable or below resolution */
};

/* The fastest stable pair of one matrix. Only the host is known if no pair is stable. */
struct best_pair {
	int64_t host;
	int64_t point;
	LIST_OF(int64_t) cpus;
	double hop_ns;
};

struct analysis {
	int64_t most_results; /* of one host, each with its date; unknown unless there are a few */
	LIST_OF(struct host_analysis) hosts;  /* one for each of the document's */
	LIST_OF(struct size_cost) size_costs; /* in the order of the points */
	LIST_OF(struct best_pair) best_pairs; /* one for each of best_pair_matrices() */
};

extern const struct schema host_analysis_schema, best_pair_schema, analysis_schema;

choice_names host_verdict_name;
