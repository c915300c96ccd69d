/* Making a comparison out of two documents. */
#pragma once

#include "results/model/document.h"

struct compared_file {
	const char *name;
	struct document doc;
};

struct compare_options {
	double threshold_percent;
	unsigned metrics; /* a bit for each enum change_quantity; 0 for the switch cost */
};

/*
 * Moves the hosts, points and operations of both files into `doc`, which has none yet, and sets
 * its comparison. Fails if the files have nothing in common, or if it is not clear which host to
 * compare with which. The caller clears all three documents whatever it returns.
 */
int compare_files(struct compared_file *base, struct compared_file *fresh,
		  const struct compare_options *options, struct document *doc, struct error *err);

struct judging {
	double threshold_percent;
	unsigned metrics;    /* a bit for each enum change_quantity that is judged of a point */
	bool same_cpu_model; /* or not known to differ: only then do clocks and probes compare */
	bool same_estimator; /* and so the same probe */
};

/*
 * Each fills in a change that is as schema_init() left it, all but its hosts and indexes. One of
 * `base` and `fresh` may be NULL.
 */
void judge_point(const struct judging *judging, const struct point *base, const struct point *fresh,
		 enum change_quantity quantity, struct change *change);
void judge_op(const struct judging *judging, const struct op_result *base,
	      const struct op_result *fresh, struct change *change);

/* The metrics to judge of this pair: for some, the hop time stands in for the switch cost. */
unsigned judge_quantities(const struct judging *judging, const struct point *base,
			  const struct point *fresh);

/* Each appends to `list`. What either side does not say is left out. */
void differences_of_hosts(struct host_differences *list, const struct host *base,
			  const struct host *fresh, int64_t base_index, int64_t new_index);
void differences_of_tools(struct host_differences *list, const struct document *base,
			  const struct document *fresh);
