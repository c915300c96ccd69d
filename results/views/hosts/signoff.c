/* The report of `ctxbench validate`: the verdict, the host, each test, each rule, and what to do.
 */
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "common/host/cpuset.h"
#include "common/units.h"
#include "results/views/hosts/check_list.h"
#include "results/views/hosts/latency_charts.h"
#include "results/views/hosts/validation.h"
#include "results/views/latency.h"
#include "results/views/names.h"
#include "results/views/series_text.h"
#include "results/views/sources.h"
#include "results/views/view.h"

#define MOST_CPUS_IN_DETAIL 4U /* of each test, without --verbose */
#define MOST_CPUS_IN_HTML 8U

static void add_host(struct report *report, const struct document *doc)
{
	const struct host *host = &doc->hosts.items[0];
	struct table *table = report_table(report, table_pair_columns);
	SCOPED_FREE char *boot =
		names_joined(host->boot_parameters.items, host->boot_parameters.count, " ");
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

/* With a NULL `key`, any limit. */
static bool breaks_limit(const struct validation *validation, const struct latency_test_spec *test,
			 const char *key, int64_t cpu)
{
	struct cpuset cpus;

	list_for_each(rule, validation->rules)
		if (rule->status == RULE_FAIL && text_equal(rule->section, test->section) &&
		    (!key || text_equal(rule->rule, key)) && rule->cpus &&
		    cpuset_parse_list(rule->cpus, CPU_NONE, &cpus, NULL) == 0 &&
		    cpuset_has(&cpus, (int)MIN(cpu, LIMIT_CPUS)))
			return true;
	return false;
}

static enum tone tone_of(const struct validation *validation, const struct latency_test_spec *test,
			 enum latency_limit limit, int64_t cpu)
{
	return breaks_limit(validation, test, latency_limits[limit].key, cpu) ? TONE_BAD
									      : TONE_PLAIN;
}

static void add_figures(struct report *report, const struct validation *validation,
			const struct test_records *records)
{
	static const struct column_spec before[] = {
		{ "CPU", COLUMN_NUMBER },
		{ "samples", COLUMN_NUMBER, .spare = 2 },
		{ "min", COLUMN_NUMBER, .verbose = true },
		{ "P50", COLUMN_NUMBER },
		{ 0 },
	}, after[] = {
		{ "time lost", COLUMN_NUMBER, .brief = "lost", .optional = true },
		{ "missed", COLUMN_NUMBER, .optional = true },
		{ "interrupts", COLUMN_NUMBER, .spare = 1, .optional = true },
		{ 0 },
	};
	struct table *table = report_table(report, before);

	for (size_t limit = 0; limit <= LIMIT_MAX; limit++)
		table_column(table, COLUMN_NUMBER, "%s", latency_limits[limit].title);
	table_columns(table, after);
	for (size_t i = 0; i < records->of_cpus.count; i++) {
		const struct latency *latency = records->of_cpus.items[i];

		table_count(table, latency->cpu);
		table_count(table, latency->samples);
		table_time(table, TONE_PLAIN, latency->min_ns);
		table_time(table, TONE_PLAIN, latency->p50_ns);
		for (enum latency_limit limit = 0; limit <= LIMIT_MAX; limit++)
			table_time(table, tone_of(validation, records->test, limit, latency->cpu),
				   latency_figure(latency, limit));
		table_number(table, tone_of(validation, records->test, LIMIT_LOST, latency->cpu),
			     latency->lost_percent, 3, "%");
		table_count(table, latency->missed);
		table_count(table,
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
		     struct test_records *records)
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
	test_records_sort_worst_first(records);
	for (size_t i = 0; i < MIN(records->of_cpus.count, most); i++) {
		const struct latency *latency = records->of_cpus.items[i];

		sources_report_tracing(report, latency, i == 0);
		if (report->is_verbose || !isnan(latency->tracing_cost_ns) ||
		    breaks_limit(validation, test, NULL, latency->cpu))
			add_causes(report, latency);
		if (test->period_ns > 0)
			add_idle_states(report, latency);
	}
	if (report->shows_detail && records->of_cpus.count > most)
		report_note(report, TONE_FAINT,
			    "These are the %zu worst CPUs. For all: ctxbench show --verbose.",
			    most);
}

static void add_tests(struct report *report, const struct document *doc)
{
	struct test_records all[LATENCY_TEST_COUNT];

	for (size_t i = 0; i < LATENCY_TEST_COUNT; i++) {
		all[i] = (struct test_records){ &latency_tests[i] };
		list_for_each(latency, doc->latency)
			if (text_equal(latency->test, latency_tests[i].name))
				LIST_ADD(all[i].of_cpus, latency);
		if (report->shows_detail && all[i].of_cpus.count)
			latency_charts(report, &all[i]);
	}
	for (size_t i = 0; i < LATENCY_TEST_COUNT; i++) {
		if (all[i].of_cpus.count)
			add_test(report, doc->validation, &all[i]);
		free(all[i].of_cpus.items);
	}
	if (doc->latency.count)
		report_note(report, TONE_FAINT,
			    "P99 is the delay that was not exceeded for 99%% of the time.");
}

/* A file of the first release has no latency records, and so shows the hops here. */
static void add_costs(struct report *report, const struct document *doc)
{
	static const struct column_spec columns[] = {
		{ "CPU", COLUMN_NUMBER },
		{ "switch cost", COLUMN_NUMBER },
		{ "hop P99", COLUMN_NUMBER, .optional = true },
		{ "hop P99.9", COLUMN_NUMBER, .optional = true },
		{ "longest hop", COLUMN_NUMBER, .optional = true },
		{ "the cost is", COLUMN_PROSE },
		{ 0 },
	};

	report_heading(report, "The cost of a switch");

	struct table *table = report_table(report, columns);

	list_for_each(point, doc->points) {
		const struct tail *tail = doc->latency.count ? NULL : point->tail_ns;

		table_count(table,
			    point->member_cpus.count ? point->member_cpus.items[0] : UNKNOWN_COUNT);
		table_time(table, series_figure_tone(&point->series),
			   point->below_resolution ? NAN : point->switch_ns.median);
		table_time(table, TONE_PLAIN, tail ? tail->hops.p99 : NAN);
		table_time(table, TONE_PLAIN, tail ? tail->hops.p999 : NAN);
		table_time(table, TONE_PLAIN, tail ? tail->hops.max : NAN);
		series_status_cell(table, &point->series);
	}
}

/* A brief report has the rules that are not met only once, with their remedies. */
static void add_rules(struct report *report, const struct validation *validation)
{
	static const struct column_spec columns[] = {
		{ "status" }, { "rule" }, { "CPUs" }, { "wanted" }, { "observed", COLUMN_PROSE },
		{ 0 },
	};
	struct table *table = NULL;

	list_for_each(rule, validation->rules) {
		SCOPED_FREE char *name = validation_rule_name(rule);

		if (!report->is_verbose && rule->status != RULE_PASS)
			continue;
		if (!table) {
			report_heading(report, report->is_verbose ? "Each rule of the policy"
								  : "Rules that are met");
			table = report_table(report, columns);
		}
		table_text(table, tone_of_rule(rule->status), validation_tag(rule->status));
		table_text(table, TONE_PLAIN, name);
		table_text(table, TONE_PLAIN, rule->cpus);
		table_text(table, TONE_PLAIN, rule->wanted);
		table_text(table, TONE_PLAIN, rule->observed);
	}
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
	check_list_boot_line(report, doc->hosts.items);
}

static void signoff_metrics(const struct document *doc, struct metrics *metrics)
{
	static const struct metric_family family = {
		"ctxbench_latency", "The delay that a test did not exceed for a share of the time.",
		METRIC_NS
	};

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
			struct metric *metric =
				metrics_add(metrics, &family, latency->host, rows[i].ns);

			metric_label(metric, "test", latency->test);
			metric_label(metric, "cpu", cpu);
			metric_label(metric, "percentile", rows[i].percentile);
		}
	}
}

const struct view signoff_view = { signoff_report, signoff_metrics };
