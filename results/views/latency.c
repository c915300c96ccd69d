#include "results/views/latency.h"

#include <inttypes.h>

#define MOST_TASKS 3U
#define BRIEF_PERIODS 2U
#define FINEST_ROWS_PER_DOUBLING 8

void distribution_cells(struct table *table, const struct distribution *distribution,
			const char *counted)
{
	table_count(table, COLUMN(counted, .spare = 2), distribution->samples);
	table_time(table, COLUMN("min", .spare = 3, .verbose = true), distribution->min);
	table_time(table, COLUMN("mean", .verbose = true), distribution->mean);
	table_time(table, COLUMN("P50", .spare = 1), distribution->p50);
	table_time(table, COLUMN("P90", .spare = 4, .verbose = true), distribution->p90);
	table_time(table, COLUMN("P99"), distribution->p99);
	table_time(table, COLUMN("P99.9"), distribution->p999);
	table_time(table, COLUMN("P99.99", .verbose = true), distribution->p9999);
	table_time(table, COLUMN("max"), distribution->max);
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

/* The bars are logarithmic, so that one sample in a million shows. */
void distribution_report(struct report *report, const struct distribution *distribution,
			 const char *counted, unsigned rows)
{
	double counts[64 * FINEST_ROWS_PER_DOUBLING] = { 0 }, total = 0, most = 0;
	int lowest = distribution_bucket_number(INFINITY), highest = 0, merged = 1;
	struct table *table = report_table(report);

	list_for_each(bucket, distribution->histogram) {
		lowest = MIN(lowest, distribution_bucket_number(bucket->from));
		highest = MAX(highest, distribution_bucket_number(bucket->from));
	}
	while (merged < FINEST_ROWS_PER_DOUBLING && highest - lowest >= merged * (int)rows)
		merged *= 2;
	list_for_each(bucket, distribution->histogram) {
		double *count = &counts[distribution_bucket_number(bucket->from) / merged];

		*count += (double)bucket->count;
		total += (double)bucket->count;
		most = fmax(most, *count);
	}
	for (int row = lowest / merged; total > 0 && row <= highest / merged; row++) {
		const enum tone tone = counts[row] > 0 ? TONE_PLAIN : TONE_FAINT;
		const double percent = 100 * counts[row] / total;

		table_row(table);
		table_time(table, COLUMN("from", tone), row ? bucket_start_ns(row * merged) : 0);
		table_time(table, COLUMN("to", tone), bucket_start_ns((row + 1) * merged));
		table_number(table, COLUMN(counted, tone), counts[row], 0, "");
		table_figure(table, COLUMN("share", tone, .spare = 1), true,
			     percent > 0 && percent < 0.001 ? "<0.001%%" : "%.3f%%", percent);
		table_bar(table, COLUMN("log scale", tone), log1p(counts[row]) / log1p(most));
	}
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
	return matches ? matches : "that matches no known period";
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
