#include "results/views/latency.h"

#include <inttypes.h>

#define MOST_TASKS 3U
#define BRIEF_PERIODS 2U
#define FINEST_ROWS_PER_DOUBLING 8

void distribution_columns(struct table *table, const char *counted)
{
	static const struct column_spec columns[] = {
		{ "min", COLUMN_NUMBER, .spare = 3, .verbose = true },
		{ "mean", COLUMN_NUMBER, .verbose = true },
		{ "P50", COLUMN_NUMBER, .spare = 1 },
		{ "P90", COLUMN_NUMBER, .spare = 4, .verbose = true },
		{ "P99", COLUMN_NUMBER },
		{ "P99.9", COLUMN_NUMBER },
		{ "P99.99", COLUMN_NUMBER, .verbose = true },
		{ "max", COLUMN_NUMBER },
		{ 0 },
	};

	table_column(table, COLUMN_NUMBER, "%s", counted)->spare = 2;
	table_columns(table, columns);
}

void distribution_cells(struct table *table, const struct distribution *distribution)
{
	table_count(table, distribution->samples);
	table_time(table, TONE_PLAIN, distribution->min);
	table_time(table, TONE_PLAIN, distribution->mean);
	table_time(table, TONE_PLAIN, distribution->p50);
	table_time(table, TONE_PLAIN, distribution->p90);
	table_time(table, TONE_PLAIN, distribution->p99);
	table_time(table, TONE_PLAIN, distribution->p999);
	table_time(table, TONE_PLAIN, distribution->p9999);
	table_time(table, TONE_PLAIN, distribution->max);
}

int distribution_bucket_number(double ns)
{
	int exponent;
	const double fraction = frexp(fmin(fmax(ns, 1), 0x1p63), &exponent);

	return (exponent - 1) * FINEST_ROWS_PER_DOUBLING +
	       (int)((2 * fraction - 1) * FINEST_ROWS_PER_DOUBLING);
}

static double bucket_start_ns(int number)
{
	return ldexp(1 + (double)(number % FINEST_ROWS_PER_DOUBLING) / FINEST_ROWS_PER_DOUBLING,
		     number / FINEST_ROWS_PER_DOUBLING);
}

void distribution_report(struct report *report, const struct distribution *distribution,
			 const char *counted, unsigned rows)
{
	const struct distribution_bucket *buckets = distribution->histogram.items;
	int lowest = distribution_bucket_number(INFINITY);
	int highest = 0;
	int merged = 1;

	for (size_t i = 0; i < distribution->histogram.count; i++) {
		lowest = MIN(lowest, distribution_bucket_number(buckets[i].from));
		highest = MAX(highest, distribution_bucket_number(buckets[i].from));
	}
	while (merged < FINEST_ROWS_PER_DOUBLING && highest - lowest >= merged * (int)rows)
		merged *= 2;

	const int count = highest / merged + 1;
	SCOPED_FREE struct report_bucket *shown = alloc_zeroed((size_t)count, sizeof(*shown));

	for (int row = 0; row < count; row++)
		shown[row] = (struct report_bucket){ row ? bucket_start_ns(row * merged) : 0,
						     bucket_start_ns((row + 1) * merged) };
	for (size_t i = 0; i < distribution->histogram.count; i++)
		shown[distribution_bucket_number(buckets[i].from) / merged].count +=
			(uint64_t)MAX(buckets[i].count, 0);
	report_histogram(report, counted, shown, (size_t)count);
}

void distribution_plot(struct chart *chart, const struct distribution *distribution)
{
	chart_dot(chart, 50, distribution->p50, false);
	chart_dot(chart, 90, distribution->p90, false);
	chart_dot(chart, 99, distribution->p99, false);
	chart_dot(chart, 99.9, distribution->p999, false);
	chart_dot(chart, 99.99, distribution->p9999, false);
	if (distribution->samples > 1)
		chart_dot(chart, 100 - 100 / fmin((double)distribution->samples, 1e12),
			  distribution->max, true);
}

char *activity_text(const struct cpu_activity *activity, bool is_verbose)
{
	const size_t most = is_verbose ? MOST_TASKS : 1;
	struct text text = { 0 };

	for (size_t i = 0; activity && i < MIN(activity->tasks.count, most); i++) {
		const struct task_activity *task = &activity->tasks.items[i];

		text_add_item(&text, "; ", "task %s (PID %" PRId64 ") ran for %s", task->name,
			      task->pid, units_time(task->run_ns).text);
		if (task->count > 1)
			text_add(&text, " in %" PRId64 " turns", task->count);
		if (!task->confined)
			text_add(&text, ", perhaps on other CPUs");
	}
	if (activity && activity->interrupt_sources.count) {
		const struct named_count *busiest = activity->interrupt_sources.items;

		text_add_item(&text, "; ", "interrupt %s came %" PRId64 " time%s", busiest->name,
			      busiest->count, names_plural((size_t)busiest->count));
	}
	return text.bytes;
}

static const char *match_text(const char *matches)
{
	static const struct {
		const char *id, *text;
	} known[] = {
		{ "tick", "that matches the timer tick" },
		{ "tick-multiple", "that is a whole number of timer ticks, as time slices are" },
		{ "rt-throttling", "that matches RT throttling" },
		{ "supervisor", "that matches ctxbench's own watchdog, which had no other CPU" },
		{ "lap", "that is once for each trip around the ring" },
	};

	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (text_equal(matches, known[i].id))
			return known[i].text;
	return matches ? matches : "that is not the timer tick";
}

void periods_report(struct report *report, const struct spike_periods *periods, const char *subject,
		    const char *sample, bool is_real_time)
{
	for (size_t i = 0; i < MIN(periods->count, report->is_verbose ? SIZE_MAX : BRIEF_PERIODS);
	     i++) {
		const struct spike_period *period = &periods->items[i];

		/* The first release matched it whatever the ring's policy was. */
		const char *matches = !is_real_time && text_equal(period->matches, "rt-throttling")
					      ? NULL
					      : period->matches;

		report_item(report, matches ? TONE_PLAIN : TONE_WARN, "periodic",
			    "%s: a %s of about %s comes every %s; %s", subject, sample,
			    units_time(period->spike).text, units_time(period->period).text,
			    match_text(matches));
	}
}
