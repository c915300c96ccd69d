#include "results/views/compare/changes.h"

#include <stdio.h>

#include "common/list.h"
#include "common/text.h"
#include "results/views/names.h"

const char *changes_lead(enum rule_status verdict)
{
	return verdict == RULE_PASS ? "Pass" : verdict == RULE_FAIL ? "Regression" : "Inconclusive";
}

const char *changes_value(const struct host_difference *difference, const char *value)
{
	if (!value && text_equal(difference->kind, "fact"))
		return "unknown";
	return value && *value ? value : "(none)";
}

static bool is_worse(const struct change *change, const struct change *than)
{
	if (change->verdict != RULE_FAIL && change->verdict != RULE_PASS)
		return false;
	return !isnan(change->change_percent) &&
	       (!than || change->change_percent > than->change_percent);
}

const char *changes_quantity_mark(enum change_quantity quantity)
{
	static const char *const marks[] = { "", " (hop)", " (P99)", " (P99.9)", " (max)", "" };

	return marks[quantity];
}

/* A comparison of the first release has only the measured interval. */
static bool is_adjusted(const struct change *change)
{
	const bool has_interval = !isnan(change->change_low_percent);
	const double low = has_interval ? change->change_low_percent : change->change_percent;
	const double high = has_interval ? change->change_high_percent : change->change_percent;

	return !isnan(change->judged_low_percent) &&
	       (fabs(change->judged_low_percent - low) > 0.05 ||
		fabs(change->judged_high_percent - high) > 0.05 ||
		isfinite(high) != isfinite(change->judged_high_percent));
}

struct changes_summary changes_summarise(const struct comparison *comparison)
{
	struct changes_summary summary = { 0 };

	for (size_t i = 0; i < comparison->changes.count; i++) {
		const struct change *change = &comparison->changes.items[i];

		summary.verdicts[change->verdict]++;
		summary.by_medians += change->by_medians;
		summary.contended += change->base_contended || change->new_contended;
		summary.by_hop += change->quantity == QUANTITY_HOP && !comparison->metrics.count;
		summary.adjusted += is_adjusted(change);
		summary.unchecked_speed += !isnan(change->change_percent) &&
					   isnan(change->quiet.percent) &&
					   isnan(change->clock_percent);
		summary.with_parts +=
			!isnan(change->hop.percent) || !isnan(change->overhead.percent);
		summary.with_tail += change->tail != NULL;
		summary.many_hosts |= change->host != comparison->changes.items[0].host;
		if (is_worse(change, summary.worst))
			summary.worst = change;
	}
	return summary;
}

struct quantity changes_percent(double percent)
{
	struct quantity text = { "?" };

	if (isfinite(percent))
		snprintf(text.text, sizeof(text.text), fabs(percent) < 1e6 ? "%+.1f%%" : "%+.2g%%",
			 fabs(percent) < 0.05 ? 0 : percent);
	return text;
}

void changes_percent_cell(struct table *table, enum tone tone, double percent)
{
	table_text(table, tone, isnan(percent) ? NULL : changes_percent(percent).text);
}

/* The change, within the range that was judged. An open end is infinite. */
static struct chart_dot dot_of(const struct change *change)
{
	const bool adjusted = is_adjusted(change);
	const double low = adjusted ? change->judged_low_percent : change->change_low_percent;
	const double high = adjusted ? change->judged_high_percent : change->change_high_percent;

	return (struct chart_dot){ 0,
				   change->change_percent,
				   low <= -100 ? -INFINITY : low,
				   isfinite(high) ? high : INFINITY,
				   .marked = change->verdict == RULE_INCONCLUSIVE,
				   .contended = change->base_contended || change->new_contended };
}

char *changes_interval(const struct change *change)
{
	const struct chart_dot range = dot_of(change);

	if (isnan(range.low))
		return NULL;
	if (isinf(range.high))
		return range.low < -100
			       ? alloc_string("any")
			       : alloc_printf("%s or more", changes_percent(range.low).text);
	if (range.low < -100)
		return alloc_printf("%s or less", changes_percent(range.high).text);
	return alloc_printf("%s to %s", changes_percent(range.low).text,
			    changes_percent(range.high).text);
}

char *changes_name(const struct document *doc, const struct changes_summary *summary,
		   const struct change *change)
{
	const char *host = summary->many_hosts ? host_name(doc, change->host) : NULL;

	return alloc_printf("%s%s%s", host ? host : "", host ? ": " : "", change->name);
}

void changes_chart(struct report *report, const struct document *doc,
		   const struct changes_summary *summary)
{
	const struct comparison *comparison = doc->comparison;
	struct chart *chart = NULL;

	for (size_t i = 0; report->shows_detail && i < comparison->changes.count; i++) {
		const struct change *change = &comparison->changes.items[i];

		if (!isfinite(change->change_percent))
			continue;
		if (!chart)
			chart = report_chart(report, (struct chart_axis){ 0 },
					     (struct chart_axis){ "change", CHART_CHANGE },
					     "The change from %s to %s",
					     comparison->base_file ?: "BASE",
					     comparison->new_file ?: "NEW");

		SCOPED_FREE char *name = changes_name(doc, summary, change);
		SCOPED_FREE char *label =
			alloc_printf("%s%s", name, changes_quantity_mark(change->quantity));
		SCOPED_FREE char *interval = changes_interval(change);
		SCOPED_FREE char *figure =
			alloc_printf("%s (%s)", changes_percent(change->change_percent).text,
				     interval ?: "by the medians");

		chart_row(chart, label, dot_of(change), figure);
	}
	if (!chart)
		return;
	chart->is_main = true;
	chart->marked_means = "inconclusive";
	chart->interval_means = "the range that decides the verdict";
	chart->rules_mean = "the threshold";
	chart_rule_y(chart, comparison->threshold_percent, "");
}

static void add_time(struct table *table, double ns, bool contended)
{
	if (contended && !isnan(ns))
		table_cell(table, TONE_WARN, "c %s", units_time(ns).text);
	else
		table_time(table, TONE_PLAIN, ns);
}

static void add_row(struct table *table, const struct document *doc,
		    const struct changes_summary *summary, const struct change *change)
{
	const enum tone tone = tone_of_rule(change->verdict);
	SCOPED_FREE char *name = changes_name(doc, summary, change);
	SCOPED_FREE char *interval = changes_interval(change);

	table_text(table, tone,
		   change->verdict == RULE_SKIPPED ? change_cause_name(change->cause)
						   : change_verdict_name(change->verdict));
	add_time(table, change->base_ns, change->base_contended);
	add_time(table, change->new_ns, change->new_contended);
	changes_percent_cell(table, tone == TONE_GOOD ? TONE_PLAIN : tone, change->change_percent);
	table_text(table, TONE_FAINT, interval || !change->by_medians ? interval : "medians");
	changes_percent_cell(table, TONE_PLAIN, change->clock_percent);
	changes_percent_cell(table, TONE_PLAIN, change->hop.percent);
	changes_percent_cell(table, TONE_PLAIN, change->overhead.percent);
	table_cell(table, TONE_PLAIN, "%s%s", name, changes_quantity_mark(change->quantity));
}

static void explain_table(struct report *report, const struct comparison *comparison,
			  const struct changes_summary *summary)
{
	SCOPED(list_free_words) struct word_list unstated = { 0 };

	if (summary->with_parts && !report->is_verbose)
		report_note(report, TONE_FAINT,
			    "range: the change, from best case to worst. More columns: --verbose.");
	else if (summary->with_parts)
		report_note(
			report, TONE_FAINT,
			"Switch cost = hop time - overhead, so it changes by more than they do.");
	if (summary->by_hop)
		report_note(report, TONE_FAINT,
			    "(hop): hop times are compared, because the tasks ran on different "
			    "CPUs or the switch cost is too small to measure.");
	if (summary->contended)
		report_note(report, TONE_FAINT, "c: contended (the core was not at full speed).");
	if (summary->adjusted)
		report_note(
			report, TONE_FAINT,
			"The range decides the verdict. It is widened for changes in the host's "
			"speed, for contention and for unstable figures.");
	if (summary->by_medians)
		report_note(report, TONE_WARN,
			    "A figure has no CI in %zu row%s, so its median is used.",
			    summary->by_medians, names_plural(summary->by_medians));
	if (summary->unchecked_speed)
		report_note(report, TONE_FAINT,
			    "The host's own speed was not checked in %zu row%s. For that, both "
			    "files need a measured clock and the same CPU model.",
			    summary->unchecked_speed, names_plural(summary->unchecked_speed));
	for (size_t i = 0; i < comparison->changes.count; i++) {
		const char *axes = comparison->changes.items[i].unstated;

		if (!axes || list_has_word(&unstated, axes))
			continue;
		list_add_word(&unstated, axes);
		report_note(report, TONE_WARN,
			    "One file does not state these settings, so any value matches: %s.",
			    axes);
	}
}

void changes_table(struct report *report, const struct document *doc,
		   const struct changes_summary *summary)
{
	static const struct column_spec columns[] = {
		{ "verdict" },
		{ "base", COLUMN_NUMBER, .spare = 2 },
		{ "new", COLUMN_NUMBER, .spare = 1 },
		{ "change", COLUMN_NUMBER },
		{ "range", COLUMN_NUMBER },
		{ "clock", COLUMN_NUMBER, .spare = 4, .optional = true, .verbose = true },
		{ "hop", COLUMN_NUMBER, .spare = 3, .optional = true, .verbose = true },
		{ "overhead", COLUMN_NUMBER, .brief = "ovr", .spare = 3, .optional = true,
		  .verbose = true },
		{ "what", COLUMN_PROSE },
		{ 0 },
	};
	struct table *table = report_table(report, columns);

	for (size_t i = 0; i < doc->comparison->changes.count; i++)
		add_row(table, doc, summary, &doc->comparison->changes.items[i]);
	explain_table(report, doc->comparison, summary);
}

static void add_tail_row(struct table *table, const char *name, const char *percentile,
			 const struct shift *shift)
{
	table_text(table, TONE_PLAIN, name);
	table_text(table, TONE_PLAIN, percentile);
	table_time(table, TONE_PLAIN, shift->base_ns);
	table_time(table, TONE_PLAIN, shift->new_ns);
	changes_percent_cell(table, TONE_PLAIN, shift->percent);
}

void changes_tails(struct report *report, const struct document *doc,
		   const struct changes_summary *summary)
{
	static const struct column_spec columns[] = {
		{ "what" },
		{ "percentile" },
		{ "base", COLUMN_NUMBER },
		{ "new", COLUMN_NUMBER },
		{ "change", COLUMN_NUMBER },
		{ 0 },
	};

	report_heading(report, "Tails of single hops");

	struct table *table = report_table(report, columns);

	for (size_t i = 0; i < doc->comparison->changes.count; i++) {
		const struct change *change = &doc->comparison->changes.items[i];

		if (!change->tail)
			continue;

		SCOPED_FREE char *name = changes_name(doc, summary, change);

		add_tail_row(table, name, "P50", &change->tail->p50);
		add_tail_row(table, "", "P99", &change->tail->p99);
		add_tail_row(table, "", "P99.9", &change->tail->p999);
		add_tail_row(table, "", "max", &change->tail->max);
	}
}
