/* A report's heat map: a time for pairs of numbered things, the same in both directions. */
#pragma once

#include "results/model/schema.h"

struct heat_cell {
	size_t a, b; /* indexes into the ids */
	double ns;
	bool unstable;
	bool contended;
};

/* As in the tables. */
static inline const char *heat_cell_mark(const struct heat_cell *cell)
{
	return cell->unstable ? "?" : cell->contended ? "c" : "";
}

/* Pairs may be missing. */
struct heat_map {
	LIST_OF(int64_t) ids; /* in the order shown */
	LIST_OF(struct heat_cell) cells;
	bool has_unstable, has_contended;

	/* For drawing, from heat_map_finish() on. */
	size_t side;
	uint32_t *numbers; /* side × side: an index into the cells plus one, or 0 */
	double least_ns, most_ns;
};

/* No screen or page has room for more ids. */
#define HEAT_MAP_MOST_IDS 512U

void heat_map_finish(struct heat_map *map);

/* NULL for a pair that is missing. */
const struct heat_cell *heat_map_at(const struct heat_map *map, size_t row, size_t column);

/*
 * 0 to `levels` - 1, on a logarithmic scale that spans at least a factor of 1.5, so that noise
 * between equal pairs does not look like structure. And the time at which a level starts.
 */
unsigned heat_map_level(const struct heat_map *map, double ns, unsigned levels);
double heat_map_level_ns(const struct heat_map *map, unsigned level, unsigned levels);

void heat_map_clear(struct heat_map *map);
