/* The parts of a hop, from three rings of two members that ran in the same rounds on one CPU. */
#pragma once

#include "results/model/derived/explanation.h"
#include "results/model/point.h"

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
