/* Making a comparison out of two sets of documents. */
#pragma once

#include "results/analysis/judge.h"
#include "results/model/document.h"

/* A point or an operation. */
struct boot_result {
	size_t boot; /* a number that only the results of one boot share */
	const struct series *series;
	const struct point *point;
	const struct op_result *op;
	const struct explanation *explanation; /* of the point, if every result has one */
};

/* What one side has of one figure, as a LIST_OF(). The results of one boot are neighbours. */
struct boot_results {
	struct boot_result *items;
	size_t count;
};

/* A value over boots, each of which counts once. */
struct boots {
	size_t count;
	double mean;	 /* geometric; but the least value, if that is not above 0 */
	double variance; /* of the logarithms; unknown for one boot */
};

/* Something that a result gives, or NaN. */
typedef double boot_value(const struct boot_result *result, const void *which);

struct boots boots_of(const struct boot_results *results, boot_value *value, const void *which);

/* Both sides have a mean, and there are boots enough to tell how much boots vary. */
bool boots_show_variation(struct boots base, struct boots fresh);

/* A side with one boot is taken to vary at least as the other does. */
double boots_variance(struct boots own, struct boots other);

/*
 * Only for such boots: the ratio of their means is known to within this factor, by Welch's 95%
 * interval on the logarithms.
 */
double boots_reach(struct boots base, struct boots fresh);

struct compared_file {
	const char *name;
	struct document doc;
};

/* BASE or NEW: one file or more. */
struct compared_side {
	char *name;
	LIST_OF(struct compared_file) files;
};

struct compare_options {
	double threshold_percent;
	unsigned metrics; /* a bit for each enum change_quantity; 0 for the switch cost */
};

/*
 * Moves the hosts, points and operations of both sides into `doc`, which has none yet, and sets
 * its comparison. Fails if the sides have nothing in common, or if it is not clear which host to
 * compare with which. The caller clears all the documents whatever it returns.
 */
int compare_sides(struct compared_side *base, struct compared_side *fresh,
		  const struct compare_options *options, struct document *doc, struct error *err);

struct judging {
	double threshold_percent;
	unsigned metrics;    /* a bit for each enum change_quantity that is judged of a point */
	bool same_cpu_model; /* only then do clocks and probes compare */
	bool same_estimator; /* and so the same probe */
	bool is_partial; /* there is more to know than the two sides, so that nothing can pass */
	bool is_across_boots; /* each side is one boot, and how much boots vary is not known */
};

/* One figure, and what else its verdict needs. It borrows from its point or operation. */
struct change_side {
	struct figure figure;
	const struct series *series; /* NULL if the file lacks it */
	bool below_resolution;
	bool on_core; /* its time follows the clock */
	enum run_mode mode;
	const char *variant_command;
	bool commands_differ; /* among the results that were pooled */
	const char *lacks;    /* what to say if it was measured, but has no such figure */
};

/* Of whichever of the two is not NULL, if any. */
struct change_side change_side_of(const struct point *point, const struct op_result *op,
				  enum change_quantity quantity);
bool change_side_has_figure(const struct change_side *side);

#define MOST_SLOWDOWN 2.0 /* a busy sibling thread takes half of a core at most */

/* By what factor even the fastest runs of an unstable series may have been too slow; else 1. */
double change_most_slowdown(const struct series *series);

struct change_judgement change_judge_range(const struct judging *judging, struct range percent);

/* Fills in the times, the ranges and the verdict of a change that is as schema_init() left it. */
void change_judge(const struct judging *judging, const struct change_side *base,
		  const struct change_side *fresh, struct change *change);

/* The same, and all else but its hosts and indexes. One of `base` and `fresh` may be empty. */
void change_of_results(const struct judging *judging, const struct boot_results *base,
		       const struct boot_results *fresh, enum change_quantity quantity,
		       struct change *change);

/* Adds the parts of the hop. Each side has a result or more, with its explanation. */
void change_of_parts(const struct boot_results *base, const struct boot_results *fresh,
		     struct change *change);

/* What to judge of this pair: for some, the hop time stands in for the switch cost. */
unsigned change_quantities(const struct judging *judging, const struct boot_results *base,
			   const struct boot_results *fresh);

/* Or they are not known to differ. */
bool hosts_share_cpu_model(const struct host *base, const struct host *fresh);

/* Each appends what differs to `list`. What either side does not say is left out. */
void differences_of_hosts(struct host_differences *list, const struct host *base,
			  const struct host *fresh, int64_t base_index, int64_t new_index);
void differences_of_rings(struct host_differences *list, const struct point *base,
			  const struct point *fresh);
void differences_of_tools(struct host_differences *list, const struct document *base,
			  const struct document *fresh);

/* Which figure of one host is the same configuration as which of another. */

#define MATCH_NONE SIZE_MAX

/* Indexes into the document's points, or its operations. */
struct indexes {
	LIST_OF(size_t) list;
};

struct match {
	size_t base, fresh; /* one of them may be MATCH_NONE */
};

/* In the order of the baseline; what only the new side has comes last. */
struct matches {
	LIST_OF(struct match) list;
};

/*
 * An axis that a point does not state matches any value, so a point may have several partners;
 * but one that has an exact twin has no other. Fails if that makes too many pairs. The caller
 * frees `matches->list.items` whatever these return.
 */
int match_points(const struct document *doc, const struct indexes *base,
		 const struct indexes *fresh, struct matches *matches, struct error *err);
void match_ops(const struct document *doc, const struct indexes *base, const struct indexes *fresh,
	       struct matches *matches);
