/* A comparison: each change and its verdict, and why any is inconclusive. */
#include "results/views/compare/comparison.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/list.h"
#include "common/text.h"
#include "results/views/names.h"
#include "results/views/view.h"

/* Past so many, reasons are counted and not listed. */
#define MOST_REASONS 8U

/* A longer name leaves out what all names share. */
#define LONGEST_NAME 20U

/* What the rows have, and so which columns and notes they need. */
struct changes_summary {
	size_t by_medians, contended, by_hop, adjusted, unchecked_speed, with_parts, with_tail;
	size_t several_boots, across_boots, disturbed;
	bool many_hosts, boots_differ;
	struct word_list shared;    /* words that the tables leave out of every name */
	const struct change *worst; /* of the regressions */
	double clock_percent;	    /* the largest change, either way */
};

void changes_verdict(struct report *report, const struct rule_results *results,
		     double threshold_percent, const char *more)
{
	static const struct {
		enum rule_status status;
		const char *word;
	} order[] = {
		{ RULE_FAIL, "regressed" },
		{ RULE_INCONCLUSIVE, "undecided" },
		{ RULE_PASS, "passed" },
		{ RULE_SKIPPED, "without a baseline" },
	};
	const enum rule_status verdict = rule_results_verdict(results);
	const char *lead = rule_results_count(results, RULE_FAIL) ? "Regression" : "Inconclusive";
	SCOPED(text_free) struct text counts = { 0 };

	for (size_t i = 0; i < COUNT_OF(order); i++)
		if (rule_results_count(results, order[i].status))
			text_add_item(&counts, ", ", "%zu %s",
				      rule_results_count(results, order[i].status), order[i].word);
	report_verdict(report, tone_of_rule(verdict), "%s at a threshold of %g%%: %s.%s",
		       verdict == RULE_PASS ? "Pass" : lead, threshold_percent,
		       text_string(&counts), more);
}

void changes_reasons(struct report *report, const struct rule_results *reasons)
{
	SCOPED(map_free) struct map counts = { 0 };
	size_t listed = 0, left = reasons->count;

	list_for_each(reason, *reasons)
		++*map_add(&counts, reason->observed, 0);
	list_for_each(reason, *reasons) {
		size_t *count = map_add(&counts, reason->observed, 0);

		if (!*count || listed++ >= MOST_REASONS)
			continue;

		SCOPED_FREE char *subjects = alloc_printf(*count > 1 ? "%s and %zu more" : "%s",
							  reason->subject, *count - 1);

		report_item(report, TONE_WARN, reason->section, "%s: %.*s", subjects,
			    report_reason_length(report, reason->observed), reason->observed);
		left -= *count;
		*count = 0;
	}
	if (left)
		report_item(report, TONE_WARN, reasons->items->section,
			    "%zu more; JSON and CSV hold every reason", left);
}

static const char *quantity_mark(enum change_quantity quantity)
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

static bool has_several_boots(const struct change *change)
{
	return change->base_boots > 0 && change->new_boots > 0 &&
	       change->base_boots + change->new_boots > 2;
}

static struct changes_summary summarise(const struct comparison *comparison)
{
	struct changes_summary summary = { 0 };

	list_for_each(change, comparison->changes) {
		summary.by_medians += change->by_medians;
		summary.contended += change->base_contended || change->new_contended;
		summary.by_hop += change->quantity == QUANTITY_HOP && !comparison->metrics.count;
		summary.adjusted += is_adjusted(change);
		summary.unchecked_speed += !isnan(change->change_percent) &&
					   isnan(change->quiet.percent) &&
					   isnan(change->clock_percent);
		summary.with_parts += !isnan(change->hop.percent) ||
				      !isnan(change->overhead.percent) ||
				      !isnan(change->clock_percent);
		summary.several_boots += has_several_boots(change);
		summary.across_boots += change->across_boots;
		summary.disturbed += change->disturbed_results > 0;
		summary.boots_differ |=
			change->base_boots != comparison->changes.items->base_boots ||
			change->new_boots != comparison->changes.items->new_boots;
		summary.with_tail += change->tail != NULL;
		summary.many_hosts |= change->host != comparison->changes.items[0].host;
		if (change->verdict == RULE_FAIL &&
		    (!summary.worst || change->change_percent > summary.worst->change_percent))
			summary.worst = change;
		if (fabs(change->clock_percent) > fabs(summary.clock_percent))
			summary.clock_percent = change->clock_percent;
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

void changes_percent_cell(struct table *table, struct column_spec column, double percent)
{
	table_figure(table, column, !isnan(percent), "%s", changes_percent(percent).text);
}

/* In the unit of the range that was judged. */
static double judged_percent(const struct change *change)
{
	return percent_scaled(change->change_percent,
			      change->in_cycles ? 1 + change->clock_percent / 100 : 1);
}

/* The change, within the range that was judged. An open end is infinite. */
static struct chart_dot dot_of(const struct change *change)
{
	const bool adjusted = is_adjusted(change);
	const double low = adjusted ? change->judged_low_percent : change->change_low_percent;
	const double high = adjusted ? change->judged_high_percent : change->change_high_percent;

	return (struct chart_dot){ 0,
				   judged_percent(change),
				   low <= -100 ? -INFINITY : low,
				   isfinite(high) ? high : INFINITY,
				   .marked = change->verdict == RULE_INCONCLUSIVE,
				   .contended = change->base_contended || change->new_contended };
}

static char *range_text(const struct change *change)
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

/* "db1: processes=2 size=0 (P99)" */
static char *name_of(const struct document *doc, const struct changes_summary *summary,
		     const struct change *change, enum change_quantity quantity)
{
	const char *host = summary->many_hosts ? host_name(doc, change->host) : NULL;

	return alloc_printf(
		"%s%s%s%s%s", host ?: "", host ? ": " : "", change->name, quantity_mark(quantity),
		change->in_cycles && quantity == change->quantity ? " (in cycles)" : "");
}

static void add_chart(struct report *report, const struct document *doc,
		      const struct changes_summary *summary)
{
	const struct comparison *comparison = doc->comparison;
	struct chart *chart = report_chart(
		report, (struct chart_axis){ 0 }, (struct chart_axis){ "change", CHART_CHANGE },
		"The change from %s to %s", comparison->base_file ?: "BASE",
		comparison->new_file ?: "NEW");

	for (size_t i = 0; report->shows_detail && i < comparison->changes.count; i++) {
		const struct change *change = &comparison->changes.items[i];
		SCOPED_FREE char *label = name_of(doc, summary, change, change->quantity);
		SCOPED_FREE char *interval = range_text(change);
		SCOPED_FREE char *figure =
			alloc_printf("%s (%s)", changes_percent(judged_percent(change)).text,
				     interval ?: "by the medians");

		chart_row(chart, label, dot_of(change), figure);
	}
	chart->is_main = true;
	chart->marked_means = "inconclusive";
	chart->interval_means = "the range that decides the verdict";
	chart->rules_mean = "the threshold";
	chart_rule_y(chart, comparison->threshold_percent, "");
}

static void add_time(struct table *table, const char *title, double ns, bool contended)
{
	table_figure(table, COLUMN(title, contended ? TONE_WARN : TONE_PLAIN), !isnan(ns), "%s%s",
		     contended ? "c " : "", units_time(ns).text);
}

/* The words that every name has, but for the first of each; none if all names are short. */
static struct word_list shared_words(const struct comparison *comparison)
{
	SCOPED(map_free) struct map counts = { 0 };
	struct word_list shared = { 0 };
	bool is_long = false;

	list_for_each(change, comparison->changes)
		is_long |= strlen(change->name) > LONGEST_NAME;
	for (size_t i = 0; is_long && i < comparison->changes.count; i++) {
		SCOPED_FREE char *words = alloc_string(comparison->changes.items[i].name);
		char *rest = words;

		for (strsep(&rest, " "); rest;) {
			const char *word = strsep(&rest, " ");

			if (++*map_add(&counts, word, 0) == comparison->changes.count)
				list_add_word(&shared, word);
		}
	}
	return shared;
}

static char *short_name(const struct document *doc, const struct changes_summary *summary,
			const struct change *change, enum change_quantity quantity)
{
	SCOPED_FREE char *name = name_of(doc, summary, change, quantity);
	struct text own = { 0 };

	for (char *rest = name; rest;) {
		const char *word = strsep(&rest, " ");

		if (!list_has_word(&summary->shared, word))
			text_add_item(&own, " ", "%s", word);
	}
	return text_take(&own);
}

/* A gate's first question is the threshold. That of two kernels is the direction. */
static void add_outcome(struct table *table, const struct changes_summary *summary,
			const struct change *change)
{
	const enum tone tone = tone_of_rule(change->verdict);
	const struct column_spec column = { summary->several_boots ? "direction" : "verdict",
					    tone };
	const bool is_fine =
		change->direction == DIRECTION_FASTER || change->direction == DIRECTION_SAME;
	const char *direction = direction_name(change->direction);

	if (change->verdict == RULE_SKIPPED)
		table_text(table, column, change_cause_name(change->cause));
	else if (summary->several_boots && change->verdict == RULE_FAIL)
		table_cell(table, column, "%s *", direction);
	else if (summary->several_boots)
		table_text(table, COLUMN(column.title, is_fine ? tone : TONE_WARN), direction);
	else if (change->verdict == RULE_PASS && change->direction != DIRECTION_INCONCLUSIVE)
		table_cell(table, column, "pass, %s", direction);
	else
		table_text(table, column, change_verdict_name(change->verdict));
}

static void add_figures(struct table *table, const struct changes_summary *summary,
			const struct change *change)
{
	const enum tone tone = tone_of_rule(change->verdict);
	SCOPED_FREE char *interval = range_text(change);

	add_time(table, "base", change->base_ns, change->base_contended);
	add_time(table, "new", change->new_ns, change->new_contended);
	changes_percent_cell(table, COLUMN("change", tone == TONE_GOOD ? TONE_PLAIN : tone),
			     judged_percent(change));
	table_figure(table,
		     COLUMN(summary->several_boots && !summary->adjusted ? "95% CI" : "range",
			    TONE_FAINT),
		     interval || change->by_medians, "%s", interval ?: "medians");
	if (summary->several_boots && summary->boots_differ)
		table_figure(table, COLUMN("boots"), true, "%" PRId64 "+%" PRId64,
			     change->base_boots, change->new_boots);
}

static void explain_boots(struct report *report, const struct comparison *comparison,
			  const struct changes_summary *summary)
{
	const struct change *first = comparison->changes.items;
	const char *interval = summary->adjusted ? "The range holds the 95% CI between boots."
						 : "The 95% CI is between boots.";

	if (summary->several_boots && summary->boots_differ)
		report_note(report, TONE_FAINT,
			    "boots: those of the base + those of the new side. %s", interval);
	else if (summary->several_boots)
		report_note(report, TONE_FAINT,
			    "Means of %" PRId64 " boot%s (base) and %" PRId64 " (new). %s",
			    first->base_boots, names_plural((size_t)first->base_boots),
			    first->new_boots, interval);
	if (summary->several_boots && summary->worst)
		report_note(report, TONE_FAINT, "*: over the threshold, and so a regression.");
	if (summary->disturbed)
		report_note(report, TONE_WARN,
			    "Results that the host disturbed are left out of %zu row%s.",
			    summary->disturbed, names_plural(summary->disturbed));
	if (summary->across_boots)
		report_note(
			report, TONE_FAINT,
			"With one boot a side, the range allows %g%% for what a reboot changes.%s",
			BOOT_ALLOWANCE_PERCENT,
			report->is_for_others ? ""
					      : " To do better, measure five boots of each: "
						"compare BASE... --to NEW...");
}

static void explain_table(struct report *report, const struct comparison *comparison,
			  const struct changes_summary *summary)
{
	SCOPED(list_free_words) struct word_list unstated = { 0 };

	if (summary->with_parts && !report->is_verbose && !summary->several_boots)
		report_note(report, TONE_FAINT,
			    "range: the change, from best case to worst. More columns: --verbose.");
	explain_boots(report, comparison, summary);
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
	if (fabs(summary->clock_percent) >= LEAST_CLOCK_PERCENT)
		report_note(report, TONE_WARN,
			    "The clock changed by up to %s. Change and range are in time, unless a "
			    "row says cycles.",
			    changes_percent(summary->clock_percent).text);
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

/* No column is spare: on a narrow screen, the name wraps. */
static void add_table(struct report *report, const struct document *doc,
		      const struct changes_summary *summary)
{
	struct table *table = report_table(report);
	SCOPED_FREE char *words = LIST_JOIN(summary->shared, " ");

	list_for_each(change, doc->comparison->changes) {
		SCOPED_FREE char *name = short_name(doc, summary, change, change->quantity);

		table_row(table);
		add_outcome(table, summary, change);
		add_figures(table, summary, change);
		table_text(table, PROSE("what"), name);
	}
	if (*words)
		report_note(report, TONE_PLAIN, "All rows: %s", words);
	explain_table(report, doc->comparison, summary);
}

static void add_parts(struct report *report, const struct document *doc,
		      const struct changes_summary *summary)
{
	struct table *table = report_table(report);

	list_for_each(change, doc->comparison->changes) {
		SCOPED_FREE char *name = short_name(doc, summary, change, change->quantity);

		table_row(table);
		changes_percent_cell(table, COLUMN("clock", .optional = true),
				     change->clock_percent);
		changes_percent_cell(table, COLUMN("hop", .optional = true), change->hop.percent);
		changes_percent_cell(table, COLUMN("overhead", .optional = true),
				     change->overhead.percent);
		table_text(table, PROSE("what"), name);
	}
	report_note(report, TONE_FAINT,
		    "Switch cost = hop time - overhead, so it changes by more than they do.");
}

static void add_tail_row(struct table *table, const char *name, const char *percentile,
			 const struct shift *shift)
{
	table_row(table);
	table_text(table, COLUMN("what"), name);
	table_text(table, COLUMN("percentile"), percentile);
	table_time(table, COLUMN("base"), shift->base_ns);
	table_time(table, COLUMN("new"), shift->new_ns);
	changes_percent_cell(table, COLUMN("change"), shift->percent);
}

static void add_tails(struct report *report, const struct document *doc,
		      const struct changes_summary *summary)
{
	report_heading(report, "Tails of single hops");

	struct table *table = report_table(report);

	list_for_each(change, doc->comparison->changes) {
		if (!change->tail)
			continue;

		SCOPED_FREE char *name = name_of(doc, summary, change, QUANTITY_OP);

		add_tail_row(table, name, "P50", &change->tail->p50);
		add_tail_row(table, "", "P99", &change->tail->p99);
		add_tail_row(table, "", "P99.9", &change->tail->p999);
		add_tail_row(table, "", "max", &change->tail->max);
	}
}

static const char *const advice[CAUSE_COUNT] = {
	[CAUSE_STRADDLES] = "A longer --min-time makes the range narrower.",
	[CAUSE_HOST_SPEED] =
		"Measure again. If the host's speed has changed permanently, take a new baseline.",
	[CAUSE_CONTENDED] =
		"Measure that side again; a longer --max-time waits longer for full speed.",
};

static void add_reasons(struct report *report, const struct document *doc,
			const struct changes_summary *summary, enum change_cause cause)
{
	SCOPED(rule_results_free) struct rule_results reasons = { 0 };

	list_for_each(change, doc->comparison->changes) {
		if (change->verdict != RULE_INCONCLUSIVE || change->cause != cause)
			continue;

		SCOPED_FREE char *name = name_of(doc, summary, change, change->quantity);

		rule_results_printf(&reasons, change_cause_name(cause), change->host, name,
				    change->verdict, "%s", change->reason ?: "no reason is given");
	}
	changes_reasons(report, &reasons);
	if (reasons.count && advice[cause] && !report->is_for_others &&
	    !(cause == CAUSE_STRADDLES && summary->several_boots))
		report_item(report, TONE_FAINT, "", "%s", advice[cause]);
}

static void add_more_boots(struct report *report, const struct document *doc,
			   const struct changes_summary *summary)
{
	SCOPED(rule_results_free) struct rule_results reasons = { 0 };

	list_for_each(change, doc->comparison->changes) {
		const bool is_open = change->direction == DIRECTION_INCONCLUSIVE ||
				     change->verdict == RULE_INCONCLUSIVE;

		if (!has_several_boots(change) || !is_open)
			continue;

		SCOPED_FREE char *name = short_name(doc, summary, change, change->quantity);

		if (change->more_boots > 0)
			rule_results_printf(
				&reasons, "boots", change->host, name, RULE_INCONCLUSIVE,
				"about %" PRId64 " more boot%s a side would decide",
				change->more_boots, names_plural((size_t)change->more_boots));
		else if (change->cause == CAUSE_NONE || change->cause == CAUSE_STRADDLES)
			rule_results_printf(
				&reasons, "boots", change->host, name, RULE_INCONCLUSIVE,
				"even %u more boots a side may not decide", MOST_MORE_BOOTS);
	}
	changes_reasons(report, &reasons);
}

static void add_counts(struct report *report, const struct document *doc,
		       const struct changes_summary *summary)
{
	struct table *table = report_table(report);

	list_for_each(change, doc->comparison->changes) {
		list_for_each(count, change->counts) {
			SCOPED_FREE char *name = short_name(doc, summary, change, QUANTITY_OP);
			const int decimals = count->base_per_hop < 100 ? 2 : 0;

			table_row(table);
			table_text(table, COLUMN("for each hop"), count->name);
			table_number(table, COLUMN("base"), count->base_per_hop, decimals, "");
			table_number(table, COLUMN("new"), count->new_per_hop, decimals, "");
			changes_percent_cell(
				table, COLUMN("change"),
				shift_of(count->base_per_hop, count->new_per_hop).percent);
			table_text(table, PROSE("what"), name);
		}
	}
}

/* Large changes in what was not judged. */
static void add_unjudged(struct report *report, const struct document *doc,
			 const struct changes_summary *summary)
{
	size_t count = 0;

	list_for_each(change, doc->comparison->changes) {
		for (size_t j = 0; j < change->unjudged_changes.count && count++ < MOST_REASONS;
		     j++) {
			const enum change_quantity quantity = change->unjudged_changes.items[j];
			const struct shift *shift =
				quantity == QUANTITY_HOP || !change->tail ? &change->hop
				: quantity == QUANTITY_P99		  ? &change->tail->p99
									  : &change->tail->p999;
			SCOPED_FREE char *name = name_of(doc, summary, change, quantity);
			SCOPED_FREE char *hint = alloc_printf(". --metric %s judges it",
							      change_quantity_name(quantity));

			report_item(report, shift->percent > 0 ? TONE_WARN : TONE_PLAIN,
				    "not judged", "%s: %s → %s, %s%s", name,
				    units_time(shift->base_ns).text, units_time(shift->new_ns).text,
				    changes_percent(shift->percent).text,
				    report->is_for_others ? "" : hint);
		}
	}
	if (count > MOST_REASONS)
		report_item(report, TONE_WARN, "not judged",
			    "and more; JSON and CSV hold them all");
}

static void add_result(struct rule_results *results, const struct change *change, bool name_host,
		       bool name_quantity)
{
	SCOPED_FREE char *name = alloc_printf("%s%s", change->name,
					      name_quantity ? quantity_mark(change->quantity) : "");
	SCOPED_FREE char *interval = range_text(change);
	SCOPED(text_free) struct text text = { 0 };

	text_add(&text, "%s", change_verdict_name(change->verdict));
	if (!isnan(change->change_percent))
		text_add(&text, ": %s → %s, %s%s (%s)", units_time(change->base_ns).text,
			 units_time(change->new_ns).text,
			 changes_percent(judged_percent(change)).text,
			 change->in_cycles ? " in cycles" : "", interval ?: "by the medians");
	if (change->reason)
		text_add(&text, "; %s", change->reason);
	rule_results_printf(results, "comparison", name_host ? change->host : UNKNOWN_COUNT, name,
			    change->verdict, "%s", text_string(&text));
}

/* A case's name stays the same from night to night, so it has the host only where it must. */
static void comparison_rules(const struct document *doc, struct rule_results *results)
{
	const bool many_hosts = summarise(doc->comparison).many_hosts;

	for (size_t i = 0; i < doc->comparison->changes.count; i++)
		add_result(results, &doc->comparison->changes.items[i], many_hosts,
			   doc->comparison->metrics.count > 0);
}

static void add_directions(struct report *report, const struct comparison *comparison)
{
	static const enum direction order[] = { DIRECTION_SLOWER, DIRECTION_FASTER, DIRECTION_SAME,
						DIRECTION_INCONCLUSIVE };
	SCOPED(text_free) struct text counts = { 0 };

	for (size_t i = 0; i < COUNT_OF(order); i++) {
		size_t count = 0;

		list_for_each(change, comparison->changes)
			count += change->direction == order[i] && change->verdict != RULE_SKIPPED;
		if (count)
			text_add_item(&counts, ", ", "%zu %s", count, direction_name(order[i]));
	}
	report_verdict(report, TONE_PLAIN, "Between boots: %s.", text_string(&counts));
}

static void add_verdict(struct report *report, const struct document *doc,
			const struct changes_summary *summary)
{
	const struct change *worst = summary->worst;
	SCOPED(rule_results_free) struct rule_results results = { 0 };
	SCOPED_FREE char *name = worst ? name_of(doc, summary, worst, worst->quantity) : NULL;
	SCOPED_FREE char *more = worst ? alloc_printf(" The worst is %s, at %s.", name,
						      changes_percent(judged_percent(worst)).text)
				       : NULL;

	if (summary->several_boots)
		add_directions(report, doc->comparison);
	comparison_rules(doc, &results);
	changes_verdict(report, &results, doc->comparison->threshold_percent, more ?: "");
}

static void comparison_report(const struct document *doc, struct report *report)
{
	const struct comparison *comparison = doc->comparison;
	SCOPED(list_free_words) struct word_list shared = shared_words(comparison);
	struct changes_summary summary = summarise(comparison);

	summary.shared = shared;
	changes_heading(report, comparison);
	add_chart(report, doc, &summary);
	add_table(report, doc, &summary);
	if (summary.with_parts && report->is_verbose)
		add_parts(report, doc, &summary);
	changes_parts(report, doc, summary.many_hosts);
	add_counts(report, doc, &summary);
	for (enum change_cause cause = 0; cause < CAUSE_COUNT; cause++)
		add_reasons(report, doc, &summary, cause);
	add_more_boots(report, doc, &summary);
	if (summary.with_tail)
		add_tails(report, doc, &summary);
	add_unjudged(report, doc, &summary);
	changes_differences(report, doc, summary.many_hosts);
	add_verdict(report, doc, &summary);
}

static void comparison_metrics(const struct document *doc, struct metrics *metrics)
{
	SCOPED(rule_results_free) struct rule_results results = { 0 };

	comparison_rules(doc, &results);
	for (enum rule_status i = 0; change_verdict_name(i); i++)
		metric_label(metrics_add(metrics, UNKNOWN_COUNT,
					 (double)rule_results_count(&results, i),
					 "ctxbench_comparison_verdicts",
					 "How many figures got each verdict."),
			     "verdict", change_verdict_name(i));
	list_for_each(change, doc->comparison->changes) {
		struct metric *metric =
			metrics_add(metrics, change->host, change->change_percent / 100,
				    "ctxbench_change_ratio",
				    "The change from the baseline: 0.25 is a quarter slower.");

		metric_label(metric, "name", change->name);
		metric_label(metric, "quantity", change_quantity_name(change->quantity));
		metric_label(metric, "verdict", change_verdict_name(change->verdict));
	}
}

const struct view comparison_view = { comparison_report, comparison_metrics, comparison_rules };
