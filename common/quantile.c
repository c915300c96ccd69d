#include "common/quantile.h"

#include <math.h>

#include "common/alloc.h"

static int ascending(const void *left, const void *right)
{
	return COMPARE(*(const double *)left, *(const double *)right);
}

void quantile_sort(double *values, size_t count)
{
	if (count)
		qsort(values, count, sizeof(*values), ascending);
}

double quantile_of_sorted(const double *sorted, size_t count, double fraction)
{
	if (!count)
		return NAN;

	const double position = fraction * (double)(count - 1);
	const size_t below = (size_t)position;

	if (below + 1 >= count)
		return sorted[count - 1];
	return sorted[below] + (position - (double)below) * (sorted[below + 1] - sorted[below]);
}

double quantile_of(const double *values, size_t count, double fraction)
{
	SCOPED_FREE double *sorted = alloc_copy(values, count, sizeof(*values));

	quantile_sort(sorted, count);
	return quantile_of_sorted(sorted, count, fraction);
}

double quantile_median(const double *values, size_t count)
{
	return quantile_of(values, count, 0.5);
}
