/* A point: one configuration of the ring, all its runs, and their summary. */
#pragma once

#include "results/model/axes.h"
#include "results/model/counters.h"
#include "results/model/latency.h"
#include "results/model/rule_result.h"
#include "results/model/series.h"

/* A switch cost under this share of the hop time is below resolution. */
#define POINT_RESOLUTION 0.1

/* The undisturbed runs of an unpinned ring that had its members in one place. */
struct mode {
	double share; /* of those of both modes, from 0 to 1 */
	int64_t run_count;
	struct figure switch_ns;
	struct figure hop_ns;
	double cv_percent; /* of the hop time */
};

/*
 * A point against its reference: the same configuration, but for one axis. Paired by round.
 * Each figure is the median over the pairs, with its 95% confidence interval.
 */
struct versus {
	int64_t point; /* the reference: an index into the document's points */
	double precision_percent;
	int64_t pairs;
	enum direction verdict; /* by hop_percent */
	bool contended;		/* most pairs were taken while the core was not at full speed */
	struct figure switch_ns;
	struct figure switch_percent;
	struct figure hop_ns;
	struct figure hop_percent;
};

struct point {
	int64_t host; /* an index into the document's hosts */

	struct config config;
	char *variant_command; /* a record: see harness/plan/variants.h */
	bool matrix;	       /* a cell of `ctxbench matrix`: member_cpus is an axis too */
	bool per_cpu;	       /* one target of `ctxbench validate`: likewise */

	/* As each member read them back, ring after ring; in a plan, as intended. */
	LIST_OF(int64_t) member_cpus;
	LIST_OF(char *) member_nodes; /* where its working set's pages were, as a node list */
	int64_t mem_distance; /* the longest from a member to its memory; unknown on one node */

	SERIES_GROUP;
	bool cross_cpu;		 /* members are pinned to different CPUs: a hop is a wake-up */
	bool mixed_classes;	 /* ... of different core classes: there is no switch cost */
	bool below_resolution;	 /* the switch cost is under a tenth of the hop time */
	struct figure switch_ns; /* signed */
	struct figure hop_ns;
	struct figure overhead_ns;
	struct figure switch_cycles; /* of the core's clock */
	enum run_mode mode; /* of an unpinned ring: the commoner one, which the figures are from */
	struct mode *one_cpu, *apart; /* each, if it was seen */
	struct versus *versus;
	struct tail *tail_ns;
	struct counters *counters;
	char *later_keys; /* see struct schema */
};

extern const struct schema versus_schema, point_schema;

/* The headline is what is judged, shown first and compared: the switch cost or the hop time. */
bool point_headline_is_hop(const struct point *point);
const struct figure *point_headline(const struct point *point);
run_value *point_run_headline(const struct point *point);

/* It has a figure to show; and one that nothing speaks against: stable, or imported. */
bool point_is_measured(const struct point *point);
bool point_is_trusted(const struct point *point);

/* Derives all its figures from the kept runs, or from all runs if none was kept. */
void point_summarise(struct point *point);
