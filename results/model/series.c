#include "results/model/series.h"

#include <stdlib.h>

#include "common/quantile.h"
#include "results/model/stats.h"

CHOICE_NAMES(run_mode_name, "", "one-cpu", "apart");
static CHOICE_NAMES(disturbance_name, "", "cpu-shared", "host-speed", "migration", "other-mode");
CHOICE_NAMES(series_cause_name, "", "cpu-shared", "cpu-unchecked", "host-speed", "too-few-runs",
	     "migrations", "drift", "two-modes", "interrupts", "failed-check", "unknown",
	     "below-resolution", "interrupted", "unfinished", "unsupported", "error");
static CHOICE_NAMES(lack_name, "", "free-cpu", "runs", "low-cv", "narrow-interval");

#define QUANTITY(name, ...) \
	{ #name, offsetof(struct run, name), offsetof(struct series, name), __VA_ARGS__ },

const struct run_quantity run_quantities[] = { RUN_QUANTITIES(QUANTITY){ 0 } };

#define RUN(...) FIELD(struct run, __VA_ARGS__)
#define RUN_QUANTITY_FIELD(name, ...) RUN(name, FIELD_NUMBER),
#define SERIES(...) FIELD(struct series, __VA_ARGS__)
#define SERIES_QUANTITY_FIELD(name, ...) SERIES(name, FIELD_NUMBER, .always = true),

static const struct field run_fields[] = {
	RUN(hop_ns, FIELD_NUMBER),
	RUN(overhead_ns, FIELD_NUMBER),
	RUN(switch_ns, FIELD_NUMBER),
	RUN(ns, FIELD_NUMBER),
	RUN(probe_ns, FIELD_NUMBER),
	RUN(cpu_share, FIELD_NUMBER),
	RUN(yields_per_hop, FIELD_NUMBER),
	RUN_QUANTITIES(RUN_QUANTITY_FIELD) /* a row each */
	RUN(at_ns, FIELD_NUMBER),
	RUN(mode, FIELD_CHOICE, .names = run_mode_name),
	RUN(disturbance, FIELD_CHOICE, .names = disturbance_name),
	RUN(disturbed, FIELD_FLAG, .always = true),
	{ 0 },
};
const struct schema run_schema = { sizeof(struct run), run_fields };

static const struct field series_fields[] = {
	SERIES(status, FIELD_CHOICE, .names = figure_status_name),
	SERIES(reason, FIELD_STRING, .always = true),
	SERIES(cause, FIELD_CHOICE, .names = series_cause_name, .always = true),
	SERIES(lacks, FIELD_CHOICE, .names = lack_name),
	SERIES(contended, FIELD_FLAG, .always = true),
	SERIES(cv_percent, FIELD_NUMBER, .always = true),
	SERIES(cv_all_runs_percent, FIELD_NUMBER, .always = true),
	RUN_QUANTITIES(SERIES_QUANTITY_FIELD) /* a row each */
	SERIES(probe_quiet_ns, FIELD_NUMBER, .always = true),
	SERIES(runs, FIELD_RECORDS(&run_schema), .always = true),
	{ 0 },
};
const struct schema series_schema = { sizeof(struct series), series_fields };

double run_hop_ns(const struct run *run)
{
	return run->hop_ns;
}

double run_overhead_ns(const struct run *run)
{
	return run->overhead_ns;
}

double run_switch_ns(const struct run *run)
{
	return isnan(run->switch_ns) ? run->hop_ns - run->overhead_ns : run->switch_ns;
}

double run_switch_cycles(const struct run *run)
{
	return round(run_switch_ns(run) * run->clock_hz / 1e8) / 10;
}

double run_op_ns(const struct run *run)
{
	return run->ns;
}

double series_quantity(const struct series *series, const struct run_quantity *quantity)
{
	return *(const double *)((const char *)series + quantity->in_series);
}

size_t series_kept_runs(const struct series *series)
{
	size_t kept = 0;

	list_for_each(run, series->runs)
		kept += !run->disturbed;
	return kept;
}

/* What is known of `value`, or without one, of the member at `offset`. The caller frees it. */
static double *collect(const struct series *series, run_value *value, size_t offset,
		       bool disturbed_too, size_t *count)
{
	const bool all = disturbed_too || !series_kept_runs(series);
	double *values = alloc_zeroed(series->runs.count, sizeof(*values));

	*count = 0;
	list_for_each(run, series->runs) {
		const double item =
			value ? value(run) : *(const double *)((const char *)run + offset);

		if ((all || !run->disturbed) && !isnan(item))
			values[(*count)++] = item;
	}
	return values;
}

struct figure series_figure(const struct series *series, run_value *value)
{
	size_t count;
	SCOPED_FREE double *values = collect(series, value, 0, false, &count);

	return stats_figure(values, count);
}

static double median_at(const struct series *series, size_t offset)
{
	size_t count;
	SCOPED_FREE double *values = collect(series, NULL, offset, false, &count);

	return quantile_median(values, count);
}

void series_summarise(struct series *series, run_value *headline)
{
	size_t kept_count, count;
	SCOPED_FREE double *kept = collect(series, headline, 0, false, &kept_count);
	SCOPED_FREE double *all = collect(series, headline, 0, true, &count);

	series->cv_percent = stats_cv_percent(kept, kept_count);
	series->cv_all_runs_percent = stats_cv_percent(all, count);
	series->probe_quiet_ns = median_at(series, offsetof(struct run, probe_ns));
	for (const struct run_quantity *quantity = run_quantities; quantity->key; quantity++)
		*(double *)((char *)series + quantity->in_series) =
			median_at(series, quantity->in_run);
}

void series_set_status(struct series *series, enum figure_status status, enum series_cause cause,
		       char *reason)
{
	free(series->reason);
	series->status = status;
	series->cause = cause;
	series->reason = reason;
}
