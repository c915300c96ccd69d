/* What follows from the figures of one document. Views only draw it, so it is in the JSON too. */
#pragma once

#include "results/analysis/selection.h"
#include "results/model/derived/explanation.h"
#include "results/model/document.h"
#include "results/model/point.h"

/* Fills doc->analysis, which must be empty. Every view needs it; output_write() calls it. */
void document_analyse(struct document *doc);

/* Its part for a fleet: the ratios of the hosts, and their odd settings. */
void fleet_analyse(struct document *doc);

/* A host within this factor of the median is not odd: LMbench's own spread from run to run. */
#define FLEET_ALIKE_RATIO 1.15

/* The dimensions on which the points of several hosts must agree to be set side by side. */
axis_set fleet_dimensions(const struct selection *selection, const struct groups *hosts);

/* NULL if the point has no rise over size 0. */
const struct size_cost *size_cost_of(const struct document *doc, const struct point *point);

/* The highest cache level that processes × size exceeds; 0 for none. */
int64_t size_cost_cache_passed(const struct document *doc, const struct point *point);

/* The matrix cells, in groups that each have one figure for a pair of CPUs. */
struct groups best_pair_matrices(const struct document *doc);

/* Fills in the rest of point->versus, which has its reference and its precision. */
void versus_judge(const struct point *reference, struct point *point);

/* More pairs would add nothing: the change is known to the precision, and is or is not zero. */
bool versus_is_settled(const struct versus *versus);

/* "PTI, Retpolines, IBPB: conditional", or "none"; NULL if unknown. The caller frees it. */
char *mitigations_in_use(const struct host *host);

/* What a host's checks add up to: the one verdict behind the exit status and every report. */

/* NULL for a host that no policy judged. If one did, only its rules decide the verdict. */
const struct validation *host_validation(const struct document *doc, const struct host *host);

/* What a check gives in the verdict. It is skipped where it is no pass, and yet does not count. */
enum rule_status host_check_status(const struct document *doc, const struct host *host,
				   const struct check_result *check);
bool host_check_fails(const struct document *doc, const struct host *host,
		      const struct check_result *check);
enum rule_status host_verdict(const struct document *doc, const struct host *host);

/* The parts of a hop, from three rings of two members that ran in the same rounds on one CPU. */

enum explained_ring {
	RING_OF_PROCESSES, /* over a pipe. Each run's `ns` is an empty system call */
	RING_OF_THREADS,   /* over a pipe */
	RING_OF_YIELDS,	   /* threads */
	EXPLAINED_RINGS,
};

/*
 * It is stable if the first ring is, and no part's CI reaches further than `reach_percent` of the
 * hop. The caller owns the result.
 */
ALLOCATES struct explanation *explain_hop(const struct point rings[EXPLAINED_RINGS],
					  double reach_percent);
