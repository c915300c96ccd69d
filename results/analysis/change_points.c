#include "results/analysis/change_points.h"

#include <math.h>
#include <stdlib.h>

#include "common/alloc.h"
#include "common/quantile.h"

#define LEAST_NOISE 0.005
#define OUTLIER_SIGMAS 5.0
#define SHORTEST_LEVEL 2U
#define SHORTEST_SLOPE 8U
#define SLOPE_PENALTY 0.75    /* of a step's */
#define SLOPE_JUMP_SIGMAS 3.0 /* the end of a fitted line is less sure than a flat level */

/* Of the values before an index, x being the index. */
struct sums {
	double y, yy, xy;
};

struct piece {
	double cost; /* its squared errors, and the penalty for a slope */
	double mean, slope;
};

/* The best partition of the values before an index. */
struct partition {
	double cost;
	size_t last_start;
	size_t dropped_at; /* from which end on no piece that starts here can be the best; or 0 */
};

/*
 * From the differences of neighbours, which a step hardly affects. Their median finds the scale;
 * the root mean square of those near it is the steadier estimate.
 */
static double noise_of(const struct fitted_value *values, size_t count)
{
	double *gaps = alloc_zeroed(count, sizeof(*gaps));
	double squares = 0;
	size_t near = 0;

	for (size_t i = 1; i < count; i++)
		gaps[i - 1] = fabs(values[i].value - values[i - 1].value);
	quantile_sort(gaps, count - 1);
	for (; near < count - 1 && gaps[near] <= 4.5 * gaps[(count - 2) / 2]; near++)
		squares += gaps[near] * gaps[near];
	free(gaps);
	return sqrt(squares / (2 * (double)near));
}

/* Fills `kept` with all but those that lie far to one side of both their nearest neighbours. */
static size_t drop_outliers(struct fitted_value *values, size_t count, double noise,
			    struct fitted_value **kept)
{
	size_t used = 0;

	for (size_t i = 0; i < count; i++) {
		const bool is_last = i + 1 == count;
		const struct fitted_value *a = used ? kept[used - 1] : &values[(i + 2) % count];
		const struct fitted_value *b = !is_last	  ? &values[i + 1]
					       : used > 1 ? kept[used - 2]
							  : a;
		const double over_a = values[i].value - a->value,
			     over_b = values[i].value - b->value;

		values[i] = (struct fitted_value){ values[i].value, NAN };
		if (over_a * over_b <= 0 ||
		    fmin(fabs(over_a), fabs(over_b)) < OUTLIER_SIGMAS * noise)
			kept[used++] = &values[i];
	}
	return used;
}

static struct piece fit_piece(const struct sums *sums, size_t start, size_t end, double penalty)
{
	const double count = (double)(end - start), y = sums[end].y - sums[start].y;
	const double flat = sums[end].yy - sums[start].yy - y * y / count;
	const double xy = sums[end].xy - sums[start].xy - y * (double)(start + end - 1) / 2;
	const double xx = count * (count * count - 1) / 12;
	const double gain =
		end - start < SHORTEST_SLOPE ? 0 : xy * xy / xx - SLOPE_PENALTY * penalty;

	return (struct piece){ flat - fmax(gain, 0), y / count, gain > 0 ? xy / xx : 0 };
}

static struct partition *partition(const struct sums *sums, size_t count, double penalty)
{
	struct partition *best = alloc_zeroed(count + 1, sizeof(*best));
	size_t *starts = alloc_zeroed(count + 1, sizeof(*starts));
	double *costs = alloc_zeroed(count + 1, sizeof(*costs));
	size_t start_count = 0;

	for (size_t end = 1; end <= count; end++) {
		size_t left = 0;

		best[end].cost = INFINITY;
		if (end >= SHORTEST_LEVEL)
			starts[start_count++] = end - SHORTEST_LEVEL;
		for (size_t i = 0; i < start_count; i++) {
			costs[i] = best[starts[i]].cost +
				   fit_piece(sums, starts[i], end, penalty).cost;
			if (costs[i] + penalty < best[end].cost)
				best[end] = (struct partition){ costs[i] + penalty, starts[i] };
		}

		/* Cutting a line in two costs a second slope, and each part needs its length. */
		for (size_t i = 0; i < start_count; i++) {
			size_t *dropped_at = &best[starts[i]].dropped_at;

			if (!*dropped_at && end - starts[i] >= SHORTEST_SLOPE &&
			    costs[i] > best[end].cost + SLOPE_PENALTY * penalty)
				*dropped_at = end + SHORTEST_SLOPE;
			if (!*dropped_at || end < *dropped_at)
				starts[left++] = starts[i];
		}
		start_count = left;
	}
	free(costs);
	free(starts);
	return best;
}

static void fit_levels(struct fitted_value **kept, size_t count, double noise)
{
	/* Far above the usual BIC, as a sweep has many series; more where the noise is unsure. */
	const double penalty =
		(14 + 2 * log((double)count)) * (1 + 4 / (double)count) * noise * noise;
	struct sums *sums = alloc_zeroed(count + 1, sizeof(*sums));

	for (size_t i = 0; i < count; i++) {
		const double y = kept[i]->value - kept[0]->value;

		sums[i + 1] = (struct sums){ sums[i].y + y, sums[i].yy + y * y,
					     sums[i].xy + (double)i * y };
	}

	struct partition *best = partition(sums, count, penalty);

	for (size_t end = count; end; end = best[end].last_start) {
		const size_t start = best[end].last_start;
		const struct piece piece = fit_piece(sums, start, end, penalty);

		kept[start]->step = start > 0;
		for (size_t i = start; i < end; i++) {
			kept[i]->sloping = piece.slope != 0;
			kept[i]->level = kept[0]->value + piece.mean +
					 piece.slope * ((double)i - (double)(start + end - 1) / 2);
		}
	}
	free(best);
	free(sums);
}

double change_points_fit(struct fitted_value *values, size_t count, double least_step)
{
	struct fitted_value **kept = alloc_zeroed(count, sizeof(struct fitted_value *));
	const double seen_noise = noise_of(values, count), noise = fmax(seen_noise, LEAST_NOISE);
	const size_t used = drop_outliers(values, count, noise, kept);

	if (used)
		fit_levels(kept, used, noise);
	for (size_t i = 1; i < used; i++) {
		const bool sloping = kept[i - 1]->sloping || kept[i]->sloping;

		kept[i]->step &= fabs(kept[i]->level - kept[i - 1]->level) >=
				 fmax(least_step, sloping ? SLOPE_JUMP_SIGMAS * noise : 0);
	}
	free(kept);
	return seen_noise;
}
