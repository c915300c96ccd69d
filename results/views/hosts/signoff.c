/* The report of `ctxbench validate`: the verdict, the host, each test, each rule, and what to do.
 */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "results/views/hosts/hosts.h"
#include "results/views/latency.h"

#define MOST_IN_COLOUR 8U
#define WORST_IN_COLOUR 4U /* with more CPUs than that */
#define LONGEST_LINEAR_NS 1e6

/* The records of one test. */
struct test_records {
	const struct latency_test_spec *test;
	LIST_OF(const struct latency *) of_cpus, by_worst;
};

typedef void record_plotter(struct chart *chart, const struct latency *latency);

static int worst_first(const void *a, const void *b)
{
	const struct latency *first = *(const struct latency *const *)a;
	const struct latency *second = *(const struct latency *const *)b;
	const double first_ns = fmax(first->max_ns, 0), second_ns = fmax(second->max_ns, 0);

	return (first_ns < second_ns) - (first_ns > second_ns)
		       ?: (first->cpu > second->cpu) - (first->cpu < second->cpu);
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
		      const struct test_records *records)
{
	const size_t count = records->of_cpus.count;
	const size_t named = count > MOST_IN_COLOUR ? WORST_IN_COLOUR : count;

	for (size_t i = 0; i < count; i++) {
		const struct latency *latency =
			(named < count ? records->by_worst : records->of_cpus).items[i];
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
static void add_latency_plot(struct report *report, const struct test_records *records)
{
	static const char *const titles[LATENCY_TEST_COUNT] = {
		[LATENCY_RING] = "time to wake the other task",
		[LATENCY_TIMER] = "how late the thread woke",
		[LATENCY_SPIN] = "gap between two readings of the clock",
	};
	const struct latency *worst = records->by_worst.items[0];
	const char *name = records->test->name;
	double longest_ns = worst->max_ns;

	for (enum latency_limit limit = 0; limit <= LIMIT_MAX; limit++)
		longest_ns = fmax(longest_ns, worst->limits[limit]);

	const bool is_linear = records->test->period_ns > 0 && longest_ns <= LONGEST_LINEAR_NS;
	struct chart *chart = report_chart(
		report,
		(struct chart_axis){ titles[records->test - latency_tests], CHART_NS,
				     .log = !is_linear },
		(struct chart_axis){ "samples", CHART_COUNT, .log = true },
		"%c%s test%s: at worst %s, on CPU %" PRId64, toupper(*name), name + 1,
		worst->reason ? ", unfinished" : "", units_time(worst->max_ns).text, worst->cpu);

	chart->is_main = chart->is_low = true;
	plot_cpus(chart, SERIES_STEPS, plot_histogram, records);
	for (enum latency_limit limit = 0; limit <= LIMIT_MAX; limit++)
		add_limit(chart, true, worst, limit);
}

static void add_spikes(struct report *report, const struct test_records *records)
{
	const struct latency *worst = records->by_worst.items[0];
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
	plot_cpus(chart, SERIES_SCATTER, plot_spikes, records);
	add_limit(chart, false, worst, LIMIT_MAX);
	if (!spikes)
		chart_rule_y(chart, threshold_ns, "a spike is longer than this");
}

#define MOST_CPUS_IN_DETAIL 4U /* of each test, without --verbose */
#define MOST_CPUS_IN_HTML 8U

static void add_host(struct report *report, const struct document *doc)
{
	const struct host *host = &doc->hosts.items[0];
	struct table *table = report_table(report);
	SCOPED_FREE char *boot = LIST_JOIN(host->boot_parameters, " ");
	SCOPED_FREE char *unmet = validation_deciding_rules(doc->validation);
	SCOPED(text_free) struct text machine = { 0 }, labels = { 0 }, load = { 0 };

	names_add_host(&machine, host->name, host);
	names_add_labels(&labels, " ", host);
	if (doc->validation->load)
		text_add(&load, "%s (on CPU %s)", doc->validation->load,
			 doc->validation->load_cpus ?: "unknown");
	table_pair(table, "host", machine.bytes);
	table_pair(table, "labels", labels.bytes);
	table_pair(table, "boot line", *boot ? boot : "no tuning parameters");
	table_pair(table, "policy", doc->validation->policy ?: "none given, so the default rules");
	table_pair(table, "load", load.bytes);
	table_pair(table, "not met", report->shows_detail && *unmet ? unmet : NULL);
}

static enum tone tone_of(const struct validation *validation, const struct latency_test_spec *test,
			 enum latency_limit limit, int64_t cpu)
{
	return validation_breaks(validation, test, latency_limits[limit].key, cpu) ? TONE_BAD
										   : TONE_PLAIN;
}

static void add_figures(struct report *report, const struct validation *validation,
			const struct test_records *records)
{
	struct table *table = report_table(report);

	for (size_t i = 0; i < records->of_cpus.count; i++) {
		const struct latency *latency = records->of_cpus.items[i];

		table_row(table);
		table_count(table, COLUMN("CPU"), latency->cpu);
		table_count(table, COLUMN("samples", .spare = 2), latency->samples);
		table_time(table, COLUMN("min", .verbose = true), latency->min_ns);
		table_time(table, COLUMN("P50"), latency->p50_ns);
		for (enum latency_limit limit = 0; limit <= LIMIT_MAX; limit++)
			table_time(table,
				   COLUMN(latency_limits[limit].title,
					  tone_of(validation, records->test, limit, latency->cpu)),
				   latency_figure(latency, limit));
		table_number(table,
			     COLUMN("time lost",
				    tone_of(validation, records->test, LIMIT_LOST, latency->cpu),
				    .brief = "lost", .optional = true),
			     latency->lost_percent, 3, "%");
		table_count(table, COLUMN("missed", .optional = true), latency->missed);
		table_count(table, COLUMN("interrupts", .spare = 1, .optional = true),
			    latency->activity ? latency->activity->interrupts : UNKNOWN_COUNT);
	}
}

static void add_worst_spike(struct report *report, const struct latency *latency)
{
	const struct latency_spike *worst = latency_worst_spike(latency);
	const double time_s = worst ? latency_time_s(latency, worst->at_ns) : NAN;
	char date[32];
	struct tm utc;

	if (!(time_s > 0 && time_s < UINT32_MAX))
		return;
	strftime(date, sizeof(date), "%F %T", gmtime_r(&(time_t){ (time_t)time_s }, &utc));
	report_item(report, TONE_PLAIN, "worst", "CPU %" PRId64 ": %s at %s.%03.0f UTC",
		    latency->cpu, units_time(worst->ns).text, date, floor(1e3 * fmod(time_s, 1)));
}

/* For a CPU that broke a limit, or for every one with --verbose or --trace. */
static void add_causes(struct report *report, const struct latency *latency)
{
	SCOPED_FREE char *cpu = alloc_printf("CPU %" PRId64, latency->cpu);
	SCOPED_FREE char *seen = activity_text(latency->activity, report->is_verbose);

	add_worst_spike(report, latency);
	if (latency->throttled_ns > 0)
		report_item(report, TONE_WARN, "throttled", "%s: RT throttling took %s of %s", cpu,
			    units_time(latency->throttled_ns).text,
			    units_time(latency->elapsed_ns).text);
	periods_report(report, &latency->periods, cpu, "gap",
		       latency->sched && strchr(latency->sched, ':'));
	sources_report(report, latency);
	if (seen && !latency->traced && !latency->sources.count)
		report_item(report, TONE_PLAIN, "also ran", "%s: %s", cpu, seen);
}

static void add_idle_states(struct report *report, const struct latency *latency)
{
	SCOPED(text_free) struct text states = { 0 };

	if (!latency->activity)
		return;
	list_for_each(state, latency->activity->idle_states)
		text_add_item(&states, ", ", "%s %" PRId64 " time%s", state->name, state->count,
			      names_plural((size_t)state->count));
	if (states.length)
		report_item(report, TONE_PLAIN, "idle", "CPU %" PRId64 " entered %s", latency->cpu,
			    states.bytes);
}

static void add_test(struct report *report, const struct validation *validation,
		     const struct test_records *records)
{
	const struct latency_test_spec *test = records->test;
	const struct latency *first = records->of_cpus.items[0];
	const size_t most = report->shows_detail ? MOST_CPUS_IN_HTML
			    : report->is_verbose ? SIZE_MAX
						 : MOST_CPUS_IN_DETAIL;
	SCOPED(text_free) struct text how = { 0 };

	text_add(&how, "%s, for %s", first->sched ?: "unknown", units_time(first->elapsed_ns).text);
	if (!isnan(first->period_ns))
		text_add(&how, ", every %s", units_time(first->period_ns).text);
	report_heading(report, "The %s test: %s (%s)", test->name, test->sample, how.bytes);
	add_figures(report, validation, records);
	for (size_t i = 0; i < MIN(records->of_cpus.count, most); i++) {
		const struct latency *latency = records->by_worst.items[i];

		sources_report_tracing(report, latency, i == 0);
		if (report->is_verbose || !isnan(latency->tracing_cost_ns) ||
		    validation_breaks(validation, test, NULL, latency->cpu))
			add_causes(report, latency);
		if (test->period_ns > 0)
			add_idle_states(report, latency);
	}
	if (report->shows_detail && records->of_cpus.count > most)
		report_note(report, TONE_FAINT,
			    "These are the %zu worst CPUs. For all: ctxbench show --verbose.",
			    most);
}

static struct test_records records_of(const struct document *doc,
				      const struct latency_test_spec *test)
{
	struct test_records records = { test };

	list_for_each(latency, doc->latency) {
		if (text_equal(latency->test, test->name)) {
			LIST_ADD(records.of_cpus, latency);
			LIST_ADD(records.by_worst, latency);
		}
	}
	if (records.by_worst.count)
		qsort(records.by_worst.items, records.by_worst.count,
		      sizeof(const struct latency *), worst_first);
	return records;
}

static void add_tests(struct report *report, const struct document *doc)
{
	struct test_records all[LATENCY_TEST_COUNT];

	for (size_t i = 0; i < LATENCY_TEST_COUNT; i++) {
		all[i] = records_of(doc, &latency_tests[i]);
		if (report->shows_detail && all[i].by_worst.count &&
		    all[i].by_worst.items[0]->histogram.count) {
			add_latency_plot(report, &all[i]);
			add_spikes(report, &all[i]);
		}
	}
	for (size_t i = 0; i < LATENCY_TEST_COUNT; i++) {
		if (all[i].of_cpus.count)
			add_test(report, doc->validation, &all[i]);
		free(all[i].of_cpus.items);
		free(all[i].by_worst.items);
	}
	if (doc->latency.count)
		report_note(report, TONE_FAINT,
			    "P99 is the delay that was not exceeded for 99%% of the time.");
}

/* A file of the first release has no latency records, and so shows the hops here. */
static void add_costs(struct report *report, const struct document *doc)
{
	report_heading(report, "The cost of a switch");

	struct table *table = report_table(report);

	list_for_each(point, doc->points) {
		const struct tail *tail = doc->latency.count ? NULL : point->tail_ns;

		table_row(table);
		table_count(table, COLUMN("CPU"),
			    point->member_cpus.count ? point->member_cpus.items[0] : UNKNOWN_COUNT);
		table_time(table, COLUMN("switch cost", series_figure_tone(&point->series)),
			   point->below_resolution ? NAN : point->switch_ns.median);
		table_time(table, COLUMN("hop P99", .optional = true), tail ? tail->hops.p99 : NAN);
		table_time(table, COLUMN("hop P99.9", .optional = true),
			   tail ? tail->hops.p999 : NAN);
		table_time(table, COLUMN("longest hop", .optional = true),
			   tail ? tail->hops.max : NAN);
		series_status_cell(table, PROSE("the cost is"), &point->series);
	}
}

/* A brief report has the rules that are not met only once, with their remedies. */
static void add_rules(struct report *report, const struct validation *validation)
{
	struct table *table = NULL;

	list_for_each(rule, validation->rules) {
		SCOPED_FREE char *name = validation_rule_name(rule);

		if (!report->is_verbose && rule->status != RULE_PASS)
			continue;
		if (!table) {
			report_heading(report, report->is_verbose ? "Each rule of the policy"
								  : "Rules that are met");
			table = report_table(report);
		}
		table_row(table);
		table_text(table, COLUMN("status", tone_of_rule(rule->status)),
			   validation_tag(rule->status));
		table_text(table, COLUMN("rule"), name);
		table_text(table, COLUMN("CPUs"), rule->cpus);
		table_text(table, COLUMN("wanted"), rule->wanted);
		table_text(table, PROSE("observed"), rule->observed);
	}
}

/* A test that was cut short or weakened is no reason for a reboot. */
static bool blames_the_host(const struct validation *validation)
{
	list_for_each(rule, validation->rules)
		if (rule->status == RULE_FAIL ||
		    (rule->status != RULE_PASS && text_equal(rule->section, "checks")))
			return true;
	return false;
}

static void signoff_report(const struct document *doc, struct report *report)
{
	validation_verdict(report, doc, 0, doc->validation);
	add_host(report, doc);
	add_tests(report, doc);
	if (doc->points.count)
		add_costs(report, doc);
	add_rules(report, doc->validation);
	if (doc->validation->verdict == RULE_PASS)
		return;
	report_heading(report, "What to do");
	validation_list(report, doc->validation, false, doc->hosts.items);
	if (blames_the_host(doc->validation))
		check_list_boot_line(report, doc->hosts.items);
}

static void signoff_metrics(const struct document *doc, struct metrics *metrics)
{
	list_for_each(latency, doc->latency) {
		SCOPED_FREE char *cpu = alloc_printf("%" PRId64, latency->cpu);
		const struct {
			const char *percentile;
			double ns;
		} rows[] = {
			{ "50", latency->p50_ns },
			{ "99", latency->p99_ns },
			{ "99.9", latency->p999_ns },
			{ "100", latency->max_ns },
		};

		for (size_t i = 0; i < COUNT_OF(rows); i++) {
			struct metric *metric = metrics_add(
				metrics, latency->host, rows[i].ns, "ctxbench_latency_ns",
				"The delay that a test did not exceed for a share of the time.");

			metric_label(metric, "test", latency->test);
			metric_label(metric, "cpu", cpu);
			metric_label(metric, "percentile", rows[i].percentile);
		}
	}
}

const struct view signoff_view = { signoff_report, signoff_metrics };
