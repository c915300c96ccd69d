#include "results/views/hosts/latency_charts.h"

#include <ctype.h>
#include <inttypes.h>

#include "common/units.h"
#include "results/views/latency.h"

#define MOST_IN_COLOUR 8U
#define WORST_IN_COLOUR 4U /* with more CPUs than that */
#define LONGEST_LINEAR_NS 1e6

typedef void record_plotter(struct chart *chart, const struct latency *latency);

static int worst_first(const void *a, const void *b)
{
	const struct latency *first = *(const struct latency *const *)a;
	const struct latency *second = *(const struct latency *const *)b;
	const double first_ns = fmax(first->max_ns, 0), second_ns = fmax(second->max_ns, 0);

	return (first_ns < second_ns) - (first_ns > second_ns)
		       ?: (first->cpu > second->cpu) - (first->cpu < second->cpu);
}

void test_records_sort_worst_first(struct test_records *records)
{
	qsort(records->of_cpus.items, records->of_cpus.count, sizeof(const struct latency *),
	      worst_first);
}

/* On a logarithmic axis a timer's buckets are joined, to be as wide as those of the other tests. */
static double column_of(const struct chart *chart, double ns)
{
	return chart->x.log ? distribution_bucket_number(ns) : floor(ns / NS_PER_US);
}

/* The outline ends at the minimum and the maximum, so it crosses a limit only if a sample did. */
static void plot_histogram(struct chart *chart, const struct latency *latency)
{
	const struct distribution_bucket *bucket = latency->histogram.items;
	const double least_ns = fmax(latency->min_ns, 1);

	for (size_t left = latency->histogram.count; left;) {
		const double from_ns = bucket->from;
		double count = 0, to_ns;

		do {
			count += (double)bucket->count;
			to_ns = bucket->to;
			bucket++;
		} while (--left && column_of(chart, bucket->from) == column_of(chart, from_ns));
		chart_dot(chart, fmax(from_ns, least_ns), count, false);
		if (!left || column_of(chart, bucket->from) > column_of(chart, to_ns - 1) + 1)
			chart_dot(chart, fmax(fmin(to_ns, latency->max_ns), least_ns), 0, false);
	}
}

static void plot_spikes(struct chart *chart, const struct latency *latency)
{
	list_for_each(spike, latency->spikes)
		chart_dot_within(chart,
				 (struct chart_dot){
					 latency_time_s(latency, spike->at_ns), spike->ns, NAN, NAN,
					 .stands_out = spike->ns > latency->limits[LIMIT_MAX] });
}

/* A few CPUs keep their colours from test to test. Of many, only the worst stand out. */
static void plot_cpus(struct chart *chart, enum series_style style, record_plotter *plot,
		      const struct test_records *records, const struct test_records *by_worst)
{
	const size_t count = records->of_cpus.count;
	const size_t named = count > MOST_IN_COLOUR ? WORST_IN_COLOUR : count;

	for (size_t i = 0; i < count; i++) {
		const struct latency *latency =
			(named < count ? by_worst : records)->of_cpus.items[i];
		SCOPED_FREE char *name = i < named ? alloc_printf("CPU %" PRId64, latency->cpu)
						   : alloc_printf("%zu other CPUs", count - named);

		if (i <= named)
			chart_series(chart, style, name);
		chart->series.items[chart->series.count - 1].is_background = i >= named;
		plot(chart, latency);
	}
}

static void add_limit(struct chart *chart, bool on_x, const struct latency *latency,
		      enum latency_limit limit)
{
	const double ns = latency->limits[limit];
	SCOPED_FREE char *label = limit == LIMIT_MAX
					  ? alloc_printf("limit %s", units_time(ns).text)
					  : alloc_printf("%s limit %s", latency_limits[limit].title,
							 units_time(ns).text);

	chart_limit(chart, on_x, ns, label, limit == LIMIT_MAX);
}

/* A timer gets cyclictest's linear axis, unless that would squeeze all but a few samples. */
static void add_latency_plot(struct report *report, const struct test_records *records,
			     const struct test_records *by_worst)
{
	static const char *const titles[LATENCY_TEST_COUNT] = {
		[LATENCY_RING] = "time to wake the other task",
		[LATENCY_TIMER] = "how late the thread woke",
		[LATENCY_SPIN] = "gap between two readings of the clock",
	};
	const struct latency *worst = by_worst->of_cpus.items[0];
	const char *name = records->test->name;
	double longest_ns = worst->max_ns;

	for (enum latency_limit limit = 0; limit <= LIMIT_MAX; limit++)
		longest_ns = fmax(longest_ns, worst->limits[limit]);

	const bool is_linear = records->test->period_ns > 0 && longest_ns <= LONGEST_LINEAR_NS;
	struct chart *chart =
		report_chart(report,
			     (struct chart_axis){ titles[records->test - latency_tests], CHART_NS,
						  .log = !is_linear },
			     (struct chart_axis){ "samples", CHART_COUNT, .log = true },
			     "%c%s test: at worst %s, on CPU %" PRId64, toupper(*name), name + 1,
			     units_time(worst->max_ns).text, worst->cpu);

	chart->is_main = chart->is_low = true;
	plot_cpus(chart, SERIES_STEPS, plot_histogram, records, by_worst);
	for (enum latency_limit limit = 0; limit <= LIMIT_MAX; limit++)
		add_limit(chart, true, worst, limit);
}

static void add_spikes(struct report *report, const struct test_records *records,
		       const struct test_records *by_worst)
{
	const struct latency *worst = by_worst->of_cpus.items[0];
	double threshold_ns = NAN;
	size_t spikes = 0;

	for (size_t i = 0; i < records->of_cpus.count; i++) {
		threshold_ns = fmin(threshold_ns, records->of_cpus.items[i]->spike_threshold_ns);
		spikes += records->of_cpus.items[i]->spikes.count;
	}

	struct chart *chart = report_chart(
		report, (struct chart_axis){ "time of day (UTC)", CHART_TIME_OF_DAY },
		(struct chart_axis){ "length", CHART_NS, .log = true }, "%s in %s, from %.10s",
		spikes ? "The longest spikes" : "No spike", units_time(worst->elapsed_ns).text,
		worst->started ?: "an unknown day");

	chart->is_main = chart->is_low = true;
	chart->x_from = latency_time_s(worst, 0);
	chart->x_to = latency_time_s(worst, worst->elapsed_ns);
	plot_cpus(chart, SERIES_SCATTER, plot_spikes, records, by_worst);
	add_limit(chart, false, worst, LIMIT_MAX);
	if (!spikes)
		chart_rule_y(chart, threshold_ns, "a spike is longer than this");
}

void latency_charts(struct report *report, const struct test_records *records)
{
	struct test_records by_worst = *records;

	by_worst.of_cpus.items = alloc_copy(records->of_cpus.items, records->of_cpus.count,
					    sizeof(const struct latency *));
	test_records_sort_worst_first(&by_worst);
	if (by_worst.of_cpus.items[0]->histogram.count) {
		add_latency_plot(report, records, &by_worst);
		add_spikes(report, records, &by_worst);
	}
	free(by_worst.of_cpus.items);
}
