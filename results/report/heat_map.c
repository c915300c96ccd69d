#include "results/report/report.h"

#include <stdlib.h>

#define LEAST_SPAN 1.5

void heat_map_finish(struct heat_map *map)
{
	uint32_t number = 0;

	map->side = map->ids.count;
	map->numbers = alloc_zeroed(map->side * map->side, sizeof(*map->numbers));
	map->least_ns = map->most_ns = NAN;
	list_for_each(cell, map->cells) {
		map->numbers[cell->a * map->side + cell->b] = ++number;
		map->numbers[cell->b * map->side + cell->a] = number;
		map->least_ns = fmin(map->least_ns, cell->ns);
		map->most_ns = fmax(map->most_ns, cell->ns);
	}
}

const struct heat_cell *heat_map_at(const struct heat_map *map, size_t row, size_t column)
{
	const uint32_t number = map->numbers[row * map->side + column];

	return number ? &map->cells.items[number - 1] : NULL;
}

static double span(const struct heat_map *map)
{
	return fmax(map->most_ns / map->least_ns, LEAST_SPAN);
}

unsigned heat_map_level(const struct heat_map *map, double ns, unsigned levels)
{
	const double level = levels * log(ns / map->least_ns) / log(span(map));

	return level > 0 ? (unsigned)fmin(level, levels - 1) : 0;
}

double heat_map_level_ns(const struct heat_map *map, unsigned level, unsigned levels)
{
	return map->least_ns * pow(span(map), (double)level / levels);
}

void heat_map_clear(struct heat_map *map)
{
	free(map->ids.items);
	free(map->cells.items);
	free(map->numbers);
	*map = (struct heat_map){ 0 };
}
