/* Why a measurement is unstable. */
#include "harness/converge/rounds.h"

#include <stdlib.h>

#include "common/quantile.h"
#include "common/units.h"
#include "results/model/stats.h"

/* How much of the variance a split must explain. One normal mode gives 0.64, a flat one 0.75. */
#define TWO_MODES_EXPLAIN 0.8

struct evidence {
	const struct rule *rule;
	const char *failed_checks;
	const char *source;
	size_t runs, shared, slow, migrated;
	double *kept_ns; /* in the order taken */
	double *sorted_ns;
	size_t kept;
};

static char *cpu_shared(const struct evidence *evidence)
{
	if (!evidence->shared || 4 * evidence->shared < evidence->runs)
		return NULL;
	return alloc_printf("CPU shared: %s was using the same CPU; stop it, or choose another CPU "
			    "with --cpus",
			    evidence->source ? evidence->source : "another task or the hypervisor");
}

static char *host_speed(const struct evidence *evidence)
{
	if (!evidence->slow || 4 * evidence->slow < evidence->runs)
		return NULL;
	return alloc_printf("host speed: the core was often slower than %s; try a longer "
			    "--max-time",
			    evidence->rule->baseline ? "in the baseline" : "its full speed");
}

/* There were runs enough, but few at full speed. */
static char *seldom_at_full_speed(const struct evidence *evidence)
{
	return evidence->kept < SERIES_LEAST_KEPT_RUNS && evidence->runs >= SERIES_LEAST_KEPT_RUNS
		       ? host_speed(evidence)
		       : NULL;
}

static char *too_few_runs(const struct evidence *evidence)
{
	if (evidence->kept >= SERIES_LEAST_KEPT_RUNS)
		return NULL;
	return alloc_printf("too few runs: %u must be kept; raise --max-time or --max-runs",
			    SERIES_LEAST_KEPT_RUNS);
}

static char *migrations(const struct evidence *evidence)
{
	if (10 * evidence->migrated < evidence->runs)
		return NULL;
	return alloc_printf("migrations: members changed CPU in %.0f%% of the runs",
			    100.0 * (double)evidence->migrated / (double)evidence->runs);
}

/* By more than the runs of one third differ among themselves. */
static char *drift(const struct evidence *evidence)
{
	const size_t third = evidence->kept / 3;
	const double *values = evidence->kept_ns;
	const double first = quantile_median(values, third);
	const double last = quantile_median(values + evidence->kept - third, third);
	const double spread = quantile_of(values, third, 0.75) - quantile_of(values, third, 0.25);

	if (fabs(last - first) <= fmax(spread, fabs(first) * evidence->rule->cv_percent / 200))
		return NULL;
	return alloc_printf("drift: from %s in the first third of the runs to %s in the last",
			    units_time(first).text, units_time(last).text);
}

static char *two_modes(const struct evidence *evidence)
{
	const double *sorted = evidence->sorted_ns;
	const size_t count = evidence->kept;
	const double mean = stats_mean(sorted, count);
	double total = 0, below = 0, best = 0;
	size_t split = 0;

	for (size_t i = 0; i < count; i++)
		total += (sorted[i] - mean) * (sorted[i] - mean);
	for (size_t i = 1; i < count; i++) {
		below += sorted[i - 1] - mean;

		const double between = below * below * (double)count / (double)(i * (count - i));

		if (between > best) {
			best = between;
			split = i;
		}
	}
	if (best <= TWO_MODES_EXPLAIN * total || 8 * MIN(split, count - split) < count)
		return NULL;
	return alloc_printf(
		"two modes: runs fall near %s or near %s",
		units_time(quantile_of_sorted(sorted, split, 0.5)).text,
		units_time(quantile_of_sorted(sorted + split, count - split, 0.5)).text);
}

/* Without its slowest tenth the series would have passed. */
static char *interrupts(const struct evidence *evidence)
{
	const double *sorted = evidence->sorted_ns;
	const size_t count = evidence->kept;
	const double limit = evidence->rule->cv_percent;
	const double all = stats_cv_percent(sorted, count);
	const double trimmed = stats_cv_percent(sorted, count - count / 10);

	if (all < limit || trimmed >= limit || trimmed > all * 2 / 3)
		return NULL;
	return alloc_printf("interrupts: a few runs were far slower than the rest, up to %s",
			    units_time(sorted[count - 1]).text);
}

static char *failed_check(const struct evidence *evidence)
{
	if (!evidence->failed_checks)
		return NULL;
	return alloc_printf("a failed check: the runs vary widely, and this host fails %s",
			    evidence->failed_checks);
}

static char *scatter(UNUSED const struct evidence *evidence)
{
	return alloc_string("unknown: the runs vary widely, with no pattern");
}

/* The first that gives a reason is the cause. */
static const struct diagnosis {
	enum series_cause cause;
	char *(*reason)(const struct evidence *evidence);
} diagnoses[] = {
	{ SERIES_CPU_SHARED, cpu_shared },
	{ SERIES_HOST_SPEED, seldom_at_full_speed },
	{ SERIES_TOO_FEW_RUNS, too_few_runs },
	{ SERIES_MIGRATIONS, migrations },
	{ SERIES_DRIFT, drift },
	{ SERIES_TWO_MODES, two_modes },
	{ SERIES_INTERRUPTS, interrupts },
	{ SERIES_HOST_SPEED, host_speed },
	{ SERIES_FAILED_CHECK, failed_check },
	{ SERIES_UNKNOWN_CAUSE, scatter },
};

void cause_find(const struct rounds *rounds, const struct measurement *measurement)
{
	struct series *series = measurement_series(measurement);
	run_value *const headline = measurement_headline(measurement);
	struct evidence evidence = { rounds->rule, rounds->failed_checks, measurement->source,
				     series->runs.count };
	const struct diagnosis *diagnosis = diagnoses;
	char *reason;

	evidence.kept_ns = alloc_zeroed(evidence.runs, sizeof(double));
	for (size_t i = 0; i < evidence.runs; i++) {
		const struct run *run = &series->runs.items[i];

		evidence.shared += run->disturbance == DISTURBANCE_CPU_SHARED;
		evidence.slow += run->disturbance == DISTURBANCE_HOST_SPEED;
		evidence.migrated += measurement->samples.items[i].migrated;
		if (!run->disturbed)
			evidence.kept_ns[evidence.kept++] = headline(run);
	}
	evidence.sorted_ns = alloc_copy(evidence.kept_ns, evidence.kept, sizeof(double));
	quantile_sort(evidence.sorted_ns, evidence.kept);
	while (!(reason = diagnosis->reason(&evidence)))
		diagnosis++;
	series_set_status(series, FIGURE_UNSTABLE, diagnosis->cause, reason);
	free(evidence.kept_ns);
	free(evidence.sorted_ns);
}
