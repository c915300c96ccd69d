/* What follows from the figures of one document. Views only draw it, so it is in the JSON too. */
#pragma once

#include "results/analysis/selection.h"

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
