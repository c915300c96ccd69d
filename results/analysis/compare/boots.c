#include "results/analysis/compare/compare.h"

#include <stdlib.h>

#include "results/model/stats.h"

struct boots boots_of(const struct boot_results *results, boot_value *value, const void *which)
{
	SCOPED_FREE double *logs = alloc_zeroed(results->count, sizeof(*logs));
	double least = NAN, most = NAN;
	size_t count = 0, boot = SIZE_MAX, repeats = 0;

	list_for_each(result, *results) {
		const double own = value(result, which);

		if (isnan(own))
			continue;
		least = fmin(least, own);
		most = fmax(most, own);
		count += result->boot != boot;
		repeats = result->boot == boot ? repeats + 1 : 1;
		boot = result->boot;
		logs[count - 1] += (log(own) - logs[count - 1]) / (double)repeats;
	}
	return (struct boots){ count,
			       least > 0 && least < most ? exp(stats_mean(logs, count)) : least,
			       stats_variance(logs, count) };
}

bool boots_show_variation(struct boots base, struct boots fresh)
{
	return base.mean > 0 && fresh.mean > 0 && base.count + fresh.count > 2;
}

double boots_variance(struct boots own, struct boots other)
{
	return own.count > 1 ? own.variance : fmax(own.variance, other.variance);
}

double boots_reach(struct boots base, struct boots fresh)
{
	const double base_count = (double)base.count, new_count = (double)fresh.count;
	const double a = boots_variance(base, fresh) / base_count;
	const double b = boots_variance(fresh, base) / new_count;
	const double freedom =
		base.count == 1 || fresh.count == 1
			? base_count + new_count - 2
			: (a + b) * (a + b) / (a * a / (base_count - 1) + b * b / (new_count - 1));

	return a + b > 0 ? exp(stats_t95(freedom) * sqrt(a + b)) : 1;
}
