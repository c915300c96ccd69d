/* The distribution of single hops. */
#include <inttypes.h>
#include <stdlib.h>

#include "results/analysis/judge.h"
#include "results/views/latency.h"

#define HISTOGRAM_ROWS 16U
#define MOST_SOURCES 5U
#define MOST_IN_TEXT 6U /* with more points, the histograms are left to HTML */
#define MOST_IN_HTML 64U
#define MOST_PLOTTED 8U
#define AGREEMENT_PERCENT 10
#define SUPPORTS_P999 (1000 * HISTOGRAM_SUPPORT)

struct entry {
	const struct tail *tail;
	char *name;
	double hop_ns; /* the point's main figure */
	bool is_real_time;
};

/* The first release judged P99.9 of the hops, and its files have no other. */
static double judged_ns(const struct tail *tail)
{
	return isnan(tail->p99_by_time) ? tail->hops.p999 : tail->p999_by_time;
}

static enum rule_status judge_tail(const struct tail *tail)
{
	if (isnan(tail->max_p999))
		return RULE_SKIPPED;
	return judge_limit(range_of_percentile(judged_ns(tail), tail->clock_resolution),
			   tail->max_p999, !tail->reason);
}

/* For a tail that has a limit. The caller frees it. */
static char *verdict_text(const struct tail *tail)
{
	const struct quantity limit = units_time(tail->max_p999);
	const enum rule_status status = judge_tail(tail);

	if (status != RULE_INCONCLUSIVE)
		return alloc_printf("P99.9%s is %s, %s the limit of %s",
				    isnan(tail->p99_by_time) ? "" : " of the time",
				    units_time(judged_ns(tail)).text,
				    status == RULE_FAIL ? "over" : "within", limit.text);
	if (tail->reason || !isnan(judged_ns(tail)))
		return alloc_printf("the limit of %s is undecided: %s", limit.text,
				    tail->reason ? "the pass has not run to its end"
						 : "the clock or the histogram is too coarse");
	return alloc_printf("the limit of %s is undecided: P99.9 needs %u hops; raise --tail-time",
			    limit.text, SUPPORTS_P999);
}

static void add_table(struct report *report, const struct entry *entries, size_t count)
{
	struct table *table = report_table(report);
	bool unsupported = false;

	for (size_t i = 0; i < count; i++) {
		table_row(table);
		table_text(table, COLUMN("point"), entries[i].name);
		distribution_cells(table, &entries[i].tail->hops, "hops");
		unsupported |= isnan(report->is_verbose ? entries[i].tail->hops.p9999
							: entries[i].tail->hops.p999);
	}
	if (unsupported)
		report_note(report, TONE_FAINT,
			    "A percentile is shown only if at least %u hops are slower than it.",
			    HISTOGRAM_SUPPORT);
}

static void add_items(struct report *report, const struct entry *entry)
{
	const struct tail *tail = entry->tail;
	SCOPED_FREE char *seen = activity_text(tail->activity, report->is_verbose);

	if (tail->reason)
		report_item(report, TONE_BAD, "cut short", "%s: %s", entry->name, tail->reason);
	if (tail->interference && isfinite(tail->hops.p999 / tail->hops.mean))
		report_item(report, TONE_WARN, "interference",
			    "%s: P99.9 is %.0f times the mean, so something is interfering; "
			    "'ctxbench trace' can name it",
			    entry->name, tail->hops.p999 / tail->hops.mean);
	periods_report(report, &tail->periods, entry->name, "hop", entry->is_real_time);
	if (tail->spike_count > 0 && seen)
		report_item(report, TONE_PLAIN, "also ran", "%s: %s", entry->name, seen);
}

static void add_disagreement(struct report *report, const struct entry *entry)
{
	const double off_percent = 100 * (entry->tail->hops.mean / entry->hop_ns - 1);

	if (isfinite(off_percent) && fabs(off_percent) > AGREEMENT_PERCENT)
		report_item(report, TONE_WARN, "differs",
			    "%s: the mean is %.0f%% %s the hop time of %s; this pass discards no "
			    "hops, and the host's speed may have changed",
			    entry->name, fabs(off_percent), off_percent > 0 ? "above" : "below",
			    units_time(entry->hop_ns).text);
}

static void add_verdict(struct report *report, const struct entry *entry)
{
	const enum rule_status status = judge_tail(entry->tail);

	if (status == RULE_SKIPPED)
		return;

	SCOPED_FREE char *text = verdict_text(entry->tail);

	report_verdict(report, tone_of_rule(status), "%s: %s.", entry->name, text);
}

static void describe_sources(struct text *text, const char *what, int64_t total,
			     const struct named_counts *sources)
{
	if (total < 0) {
		text_add(text, "%ss unknown", what);
		return;
	}
	text_add(text, "%" PRId64 " %s%s", total, what, names_plural((size_t)total));
	for (size_t i = 0; i < MIN(sources->count, MOST_SOURCES); i++)
		text_add(text, "%s%s %" PRId64, i ? ", " : " (", sources->items[i].name,
			 sources->items[i].count);
	if (sources->count)
		text_add(text, sources->count > MOST_SOURCES ? ", and others)" : ")");
}

static void add_activity(struct report *report, const struct cpu_activity *activity)
{
	SCOPED(text_free) struct text text = { 0 };

	describe_sources(&text, "interrupt", activity->interrupts, &activity->interrupt_sources);
	text_add(&text, ", ");
	describe_sources(&text, "softirq", activity->softirqs, &activity->softirq_sources);
	report_note(report, TONE_PLAIN, "In %s on CPU %s: %s, steal time %s.",
		    units_time(activity->elapsed).text, activity->cpus ? activity->cpus : "unknown",
		    text_string(&text),
		    activity->steal == 0 ? "0" : units_time(activity->steal).text);
}

static void add_timeline(struct report *report, const struct entry *entry)
{
	const struct tail *tail = entry->tail;
	struct chart *chart = report_chart(
		report, (struct chart_axis){ "time into the pass", CHART_NS },
		(struct chart_axis){ "hop time", CHART_NS, .log = true },
		"Spikes over %s, the worst of each period", units_time(tail->spike_threshold).text);

	chart_series(chart, SERIES_STEMS, "");
	list_for_each(spike, tail->spikes)
		chart_dot(chart, spike->at_ns, spike->ns, false);
	chart_rule_y(chart, tail->hops.mean, "mean");
}

static void add_details(struct report *report, const struct entry *entry)
{
	const struct tail *tail = entry->tail;

	if (!tail->hops.histogram.count)
		return;
	report_heading(report, "Single hops: %s", entry->name);
	distribution_report(report, &tail->hops, "hops", HISTOGRAM_ROWS);
	if (tail->activity)
		add_activity(report, tail->activity);
	if (!isnan(tail->observed_percent))
		report_note(report, TONE_FAINT,
			    "The hops cover %.1f%% of %s. Each includes one reading of the clock, "
			    "which takes %s and has a resolution of %s.",
			    tail->observed_percent, units_time(tail->elapsed).text,
			    units_time(tail->clock_cost).text,
			    units_time(tail->clock_resolution).text);
	if (report->shows_detail && tail->spikes.count)
		add_timeline(report, entry);
}

static void add_plots(struct report *report, const struct entry *entries, size_t count)
{
	struct chart *chart = NULL;

	for (size_t i = 0; report->shows_detail && i < MIN(count, MOST_IN_HTML); i++) {
		if (i % MOST_PLOTTED == 0) {
			chart = report_chart(
				report, (struct chart_axis){ "percentile", CHART_PERCENTILE },
				(struct chart_axis){ "hop time", CHART_NS, .log = true },
				"Percentiles of single hops");
			chart->marked_means = "maximum";
			if (!isnan(entries[i].tail->max_p999))
				chart_rule_y(chart, entries[i].tail->max_p999, "limit of P99.9");
		}
		chart_series(chart, SERIES_LINE, entries[i].name);
		distribution_plot(chart, &entries[i].tail->hops);
	}
}

static void report_entries(struct report *report, const struct entry *entries, size_t count)
{
	report_heading(report, "Tail of single hops");
	add_table(report, entries, count);
	for (size_t i = 0; i < count; i++) {
		add_disagreement(report, &entries[i]);
		add_items(report, &entries[i]);
	}
	for (size_t i = 0; i < count; i++)
		add_verdict(report, &entries[i]);
	add_plots(report, entries, count);
	if (!report->is_verbose)
		report_note(report, TONE_FAINT,
			    "More percentiles, histograms and interrupts: --verbose.");
	else if (count > (report->shows_detail ? MOST_IN_HTML : MOST_IN_TEXT))
		report_note(report, TONE_FAINT,
			    "HTML has the histograms and interrupts of up to %u points, and JSON "
			    "of all.",
			    MOST_IN_HTML);
	report->detail |= count > MOST_IN_TEXT || !report->is_verbose;
	for (size_t i = 0; i < MIN(count, MOST_IN_HTML); i++)
		add_details(report, &entries[i]);
}

static void tail_report(const struct document *doc, struct report *report)
{
	const axis_set varying = config_varying(doc->points.items, doc->points.count);
	LIST_OF(struct entry) entries = { 0 };

	/* The ring test of a sign-off is shown from its latency records. */
	list_for_each(point, doc->points)
		if (point->tail_ns && !(point->per_cpu && doc->latency.count))
			LIST_ADD(entries,
				 ((struct entry){ point->tail_ns, names_point(doc, point, varying),
						  point->hop_ns.median,
						  point->config.priority > 0 }));
	if (entries.count)
		report_entries(report, entries.items, entries.count);
	list_for_each(entry, entries)
		free(entry->name);
	free(entries.items);
}

static void add_metrics(struct metrics *metrics, const struct point *point)
{
	const struct distribution *hops = &point->tail_ns->hops;
	const struct {
		const char *percentile;
		double ns;
	} rows[] = {
		{ "50", hops->p50 },	{ "90", hops->p90 },	  { "99", hops->p99 },
		{ "99.9", hops->p999 }, { "99.99", hops->p9999 }, { "100", hops->max },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++)
		metric_label(point_metric(metrics, point, rows[i].ns, "ctxbench_hop_tail_ns",
					  "The time that a share of single hops stayed within."),
			     "percentile", rows[i].percentile);
}

static void tail_metrics(const struct document *doc, struct metrics *metrics)
{
	list_for_each(point, doc->points)
		if (point->tail_ns)
			add_metrics(metrics, point);
}

/* In a sign-off, the policy's rules speak for the tails. */
static void tail_rules(const struct document *doc, struct rule_results *results)
{
	list_for_each(point, doc->points) {
		const struct tail *tail = point->tail_ns;

		if (!tail || doc->validation || (!tail->reason && isnan(tail->max_p999)))
			continue;

		const bool has_failed = tail->reason && !text_equal(tail->reason, LATENCY_RUNNING);
		const enum rule_status status =
			rule_status_worse(judge_tail(tail), has_failed	   ? RULE_ERROR
							    : tail->reason ? RULE_INCONCLUSIVE
									   : RULE_SKIPPED);
		SCOPED_FREE char *name = names_benchmark(point);
		SCOPED_FREE char *text = has_failed || isnan(tail->max_p999)
						 ? alloc_string(tail->reason)
						 : verdict_text(tail);

		rule_results_printf(results, "tails", point->host, name, status, "%s", text);
	}
}

const struct view tail_view = { tail_report, tail_metrics, tail_rules };
