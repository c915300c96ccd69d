#include "results/analysis/change_points.h"

#include <math.h>
#include <stdlib.h>

#include "common/alloc.h"
#include "common/quantile.h"

#define LEAST_NOISE 0.005
#define OUTLIER_SIGMAS 5.0
#define LEAST_STEADY_VALUES 6U /* so many rarely all go one way by chance */
#define MOST_STARTS 128U
#define SHORTEST_SLOPE 8U
#define SLOPE_PENALTY 0.75    /* of a step's */
#define SLOPE_JUMP_SIGMAS 3.0 /* the end of a fitted line is less sure than a flat level */

/* Of the values before an index, x being the index. */
struct sums {
	double y, xy;
};

struct piece {
	double cost; /* the penalty for a slope, less the squares that the fit explains */
	double mean, slope;
	double xx; /* the sum of its squared distances from its middle */
};

/* The best partition of the values before an index. */
struct partition {
	double cost;
	size_t last_start;
};

/* What every value adds to the one before, at least. 0 unless they all go one way. */
static double steady_change(const struct fitted_value *values, size_t count)
{
	double least = INFINITY, most = -INFINITY;

	for (size_t i = 1; i < count; i++) {
		least = fmin(least, values[i].value - values[i - 1].value);
		most = fmax(most, values[i].value - values[i - 1].value);
	}
	return count < LEAST_STEADY_VALUES ? 0 : fmin(fmax(0, least), most);
}

/*
 * From the differences of neighbours, which a step hardly affects. Their median finds the scale;
 * the root mean square of those near it is the steadier estimate.
 */
static double noise_of(const struct fitted_value *values, size_t count)
{
	double *gaps = alloc_zeroed(count, sizeof(*gaps));
	const double steady = steady_change(values, count);
	double squares = 0;
	size_t near = 0;

	for (size_t i = 1; i < count; i++)
		gaps[i - 1] = fabs(values[i].value - values[i - 1].value - steady);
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
		const struct fitted_value *a = used ? kept[used - 1] : &values[i ? i - 1 : 2];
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
	const double xy = sums[end].xy - sums[start].xy - y * (double)(start + end - 1) / 2;
	const double xx = count * (count * count - 1) / 12;
	const double gain =
		end - start < SHORTEST_SLOPE ? 0 : xy * xy / xx - SLOPE_PENALTY * penalty;

	return (struct piece){ -y * y / count - fmax(gain, 0), y / count, gain > 0 ? xy / xx : 0,
			       xx };
}

/* To keep the time linear, the older start that fits worst makes room for each new one. */
static struct partition *partition(const struct sums *sums, size_t count, double penalty)
{
	struct partition *best = alloc_zeroed(count + 1, sizeof(*best));
	size_t starts[MOST_STARTS], start_count = 0;

	for (size_t end = 1; end <= count; end++) {
		double worst_cost = -INFINITY;
		size_t worst = 0;

		best[end].cost = INFINITY;
		starts[start_count++] = end - 1;
		for (size_t i = 0; i < start_count; i++) {
			const double cost = best[starts[i]].cost +
					    fit_piece(sums, starts[i], end, penalty).cost + penalty;

			if (cost < best[end].cost)
				best[end] = (struct partition){ cost, starts[i] };
			if (cost > worst_cost && end - starts[i] > MOST_STARTS / 2) {
				worst_cost = cost;
				worst = i;
			}
		}
		if (start_count == MOST_STARTS)
			starts[worst] = starts[--start_count];
	}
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

		sums[i + 1] = (struct sums){ sums[i].y + y, sums[i].xy + (double)i * y };
	}

	struct partition *best = partition(sums, count, penalty);

	for (size_t end = count; end; end = best[end].last_start) {
		const size_t start = best[end].last_start;
		const struct piece piece = fit_piece(sums, start, end, penalty);

		kept[start]->step = start > 0;
		for (size_t i = start; i < end; i++) {
			const double x = (double)i - (double)(start + end - 1) / 2;

			kept[i]->sloping = piece.slope != 0;
			kept[i]->level = kept[0]->value + piece.mean + piece.slope * x;
			kept[i]->error = sqrt(1 / (double)(end - start) +
					      (kept[i]->sloping ? x * x / piece.xx : 0));
		}
	}
	free(best);
	free(sums);
}

/* A line can stand in for several steps. Its end is a step only where the values jump too. */
static bool is_step(const struct fitted_value *before, const struct fitted_value *after,
		    double least_step, double noise)
{
	const double jump = after->level - before->level;
	const double seen = jump > 0 ? after->value - before->value : before->value - after->value;

	if ((before->sloping || after->sloping) &&
	    fmin(fabs(jump), seen) < SLOPE_JUMP_SIGMAS * noise)
		return false;
	return fabs(jump) >= least_step;
}

double change_points_scatter(const struct fitted_value *values, size_t count)
{
	double squares = 0, freedom = 0;

	for (const struct fitted_value *at = values; at < values + count; at++) {
		if (isnan(at->level))
			continue;
		squares += (at->value - at->level) * (at->value - at->level);
		freedom += 1 - at->error * at->error;
	}
	return fmax(sqrt(squares / freedom), LEAST_NOISE);
}

double change_points_fit(struct fitted_value *values, size_t count, double least_step)
{
	struct fitted_value **kept = alloc_zeroed(count, sizeof(struct fitted_value *));
	const double seen_noise = noise_of(values, count), noise = fmax(seen_noise, LEAST_NOISE);
	const size_t used = drop_outliers(values, count, noise, kept);

	if (used)
		fit_levels(kept, used, noise);

	/* One value can be a level on the way from one to another, but not at either end. */
	if (used > 1 && kept[0] == values && kept[1]->step)
		kept[0]->level = NAN;
	if (values[count - 1].step)
		values[count - 1].level = NAN;
	for (size_t i = 1; i < used; i++)
		kept[i]->step &= is_step(kept[i - 1], kept[i], least_step, noise);
	free(kept);
	return seen_noise;
}
