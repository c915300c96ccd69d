/* The distribution of single hops. */
#include <inttypes.h>
#include <stdlib.h>

#include "common/text.h"
#include "common/units.h"
#include "results/views/latency.h"
#include "results/views/names.h"
#include "results/views/view.h"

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
};

static const enum tone verdict_tones[] = {
	[TAIL_WITHIN] = TONE_GOOD,
	[TAIL_OVER] = TONE_BAD,
	[TAIL_UNDECIDED] = TONE_WARN,
};

/* For a tail that has a limit. The caller frees it. */
static char *verdict_text(const struct tail *tail)
{
	const struct quantity limit = units_time(tail->max_p999);
	const enum tail_verdict verdict = tail_judge(tail);

	if (verdict != TAIL_UNDECIDED)
		return alloc_printf("P99.9 is %s, %s the limit of %s",
				    units_time(tail->hops.p999).text,
				    verdict == TAIL_OVER ? "over" : "within", limit.text);
	if (tail->reason)
		return alloc_printf("the limit of %s is undecided: the pass was cut short",
				    limit.text);
	return alloc_printf("the limit of %s is undecided: P99.9 needs %u hops; raise --tail-time",
			    limit.text, SUPPORTS_P999);
}

static void add_table(struct report *report, const struct entry *entries, size_t count)
{
	struct table *table = report_table(report, NULL);
	bool unsupported = false;

	table_column(table, COLUMN_TEXT, "point");
	distribution_columns(table, "hops");
	for (size_t i = 0; i < count; i++) {
		table_text(table, TONE_PLAIN, entries[i].name);
		distribution_cells(table, &entries[i].tail->hops,
				   verdict_tones[tail_judge(entries[i].tail)]);
		unsupported |= isnan(report->is_verbose ? entries[i].tail->hops.p9999
							: entries[i].tail->hops.p999);
	}
	if (unsupported)
		report_note(report, TONE_FAINT,
			    "A percentile is shown only if at least %u hops are slower than it.",
			    HISTOGRAM_SUPPORT);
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
	return matches ? matches : "that is neither the timer tick nor RT throttling";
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
	for (size_t i = 0; i < tail->periods.count; i++) {
		const struct spike_period *period = &tail->periods.items[i];

		report_item(report, period->matches ? TONE_PLAIN : TONE_WARN, "periodic",
			    "%s: a hop of about %s comes every %s; %s", entry->name,
			    units_time(period->spike).text, units_time(period->period).text,
			    match_text(period->matches));
	}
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
	const enum tail_verdict verdict = tail_judge(entry->tail);

	if (verdict == TAIL_NO_LIMIT)
		return;

	SCOPED_FREE char *text = verdict_text(entry->tail);

	report_verdict(report, verdict_tones[verdict], "%s: %s.", entry->name, text);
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
	for (size_t i = 0; i < tail->spikes.count; i++)
		chart_dot(chart, tail->spikes.items[i].at, tail->spikes.items[i].ns, false);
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

	for (size_t i = 0; i < doc->points.count; i++) {
		const struct point *point = &doc->points.items[i];

		if (point->tail_ns)
			LIST_ADD(entries,
				 ((struct entry){ point->tail_ns, names_point(doc, point, varying),
						  point->hop_ns.median }));
	}
	if (entries.count)
		report_entries(report, entries.items, entries.count);
	for (size_t i = 0; i < entries.count; i++)
		free(entries.items[i].name);
	free(entries.items);
}

static void add_metrics(struct metrics *metrics, const struct point *point)
{
	static const struct metric_family family = {
		"ctxbench_hop_tail", "The time that a share of single hops stayed within.",
		METRIC_NS
	};
	const struct distribution *hops = &point->tail_ns->hops;
	const struct {
		const char *percentile;
		double ns;
	} rows[] = {
		{ "50", hops->p50 },	{ "90", hops->p90 },	  { "99", hops->p99 },
		{ "99.9", hops->p999 }, { "99.99", hops->p9999 }, { "100", hops->max },
	};

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct metric *metric = metrics_add(metrics, &family, point->host, rows[i].ns);

		names_label_point(metric, point);
		metric_label(metric, "percentile", rows[i].percentile);
	}
}

static void tail_metrics(const struct document *doc, struct metrics *metrics)
{
	for (size_t i = 0; i < doc->points.count; i++)
		if (doc->points.items[i].tail_ns)
			add_metrics(metrics, &doc->points.items[i]);
}

static void tail_rules(const struct document *doc, struct rule_results *results)
{
	static const enum rule_status outcomes[] = {
		[TAIL_WITHIN] = RULE_PASS,
		[TAIL_OVER] = RULE_FAIL,
		[TAIL_UNDECIDED] = RULE_INCONCLUSIVE,
	};

	for (size_t i = 0; i < doc->points.count; i++) {
		const struct point *point = &doc->points.items[i];
		const struct tail *tail = point->tail_ns;

		if (!tail || (!tail->reason && tail_judge(tail) == TAIL_NO_LIMIT))
			continue;

		SCOPED_FREE char *name = names_benchmark(point);
		SCOPED_FREE char *text =
			tail->reason ? alloc_string(tail->reason) : verdict_text(tail);

		rule_results_printf(results, "tails", point->host, name,
				    tail->reason ? RULE_ERROR : outcomes[tail_judge(tail)], "%s",
				    text);
	}
}

const struct view tail_view = { tail_report, tail_metrics, tail_rules };
