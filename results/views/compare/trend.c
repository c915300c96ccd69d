/* A trend: each figure's history, its steps and its drifts. */
#include <time.h>

#include "results/views/compare/comparison.h"
#include "results/views/view.h"

#define HISTORY_WIDTH 30U
#define HISTORY_LEAST_RATIO 1.3 /* from the lowest bar to the highest, so that noise stays flat */
#define MOST_CHARTS 192U
#define MOST_DIFFERENCES 6U
#define S_PER_DAY 86400.0

/* "20 November", with the year if asked for; `otherwise` without a date. The caller frees it. */
static char *date_text(const char *started, bool with_year, const char *otherwise)
{
	const double started_s = document_time_s(started);
	const time_t time = isnan(started_s) ? 0 : (time_t)started_s;
	char text[64];
	struct tm utc;

	if (isnan(started_s) || !gmtime_r(&time, &utc) ||
	    !strftime(text, sizeof(text), with_year ? "%e %B %Y" : "%e %B", &utc))
		return alloc_string(otherwise ? otherwise : "an unknown date");
	return alloc_string(text_trim(text));
}

/* A bar for each result, or for each few; "?" where none of them is stable. */
static void add_history_cell(struct table *table, const struct trend_history *history, bool ascii)
{
	static const char *const bars[2][8] = { { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
						{ "_", ".", ",", "-", "=", "+", "*", "#" } };
	const size_t count = history->values.count, width = MIN(count, HISTORY_WIDTH);
	double sums[HISTORY_WIDTH] = { 0 }, counts[HISTORY_WIDTH] = { 0 };
	double least = INFINITY, most = -INFINITY;
	SCOPED(text_free) struct text text = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct trend_value *value = &history->values.items[i];

		if (value->ns > 0 &&
		    (value->level_ns > 0 || value->outlier ||
		     (isnan(history->first_ns) && value->status != FIGURE_UNSTABLE))) {
			sums[i * width / count] += log(value->ns);
			counts[i * width / count]++;
		}
	}
	for (size_t i = 0; i < width; i++) {
		least = fmin(least, sums[i] / counts[i]);
		most = fmax(most, sums[i] / counts[i]);
	}
	for (size_t i = 0; i < width; i++) {
		const double height = (sums[i] / counts[i] - least) /
				      fmax(most - least, log(HISTORY_LEAST_RATIO));

		text_add(&text, "%s",
			 isnan(height) ? "?" : bars[ascii][(size_t)lround(7 * height)]);
	}
	table_text(table, COLUMN("history"), text_string(&text));
}

static struct trend_value newest_of(const struct trend_history *history)
{
	const size_t count = history->values.count;

	return count ? history->values.items[count - 1] : (struct trend_value){ .ns = NAN };
}

static void add_table(struct report *report, const struct document *doc)
{
	struct table *table = report_table(report);

	list_for_each(history, doc->trend->series) {
		SCOPED_FREE char *name = names_on_host(doc, history->host, history->name);
		SCOPED_FREE char *what = alloc_printf(
			"%s%s", name, history->quantity == QUANTITY_HOP ? " (hop)" : "");

		table_row(table);
		table_text(
			table, COLUMN("verdict", tone_of_rule(history->verdict), .optional = true),
			history->verdict == RULE_SKIPPED ? NULL
							 : change_verdict_name(history->verdict));
		table_time(table, COLUMN("from", .spare = 2), history->first_ns);
		table_time(table, COLUMN("to", .spare = 3), history->newest_ns);
		changes_percent_cell(table, COLUMN("change"), history->change_percent);
		table_number(table, COLUMN("noise", TONE_FAINT, .spare = 4), history->noise_percent,
			     1, "%");
		table_time(table, COLUMN("newest", .spare = 1), newest_of(history).ns);
		add_history_cell(table, history, report->is_for_others);
		table_text(table, PROSE("what"), what);
	}
	report_note(report, TONE_FAINT,
		    "change: from the first level to the newest level. newest: the newest result. "
		    "?: unstable or contended.");
}

/* ", between commits A and B; the kernel changed from X to Y" */
static void add_differences(struct text *text, const struct host_differences *differences)
{
	SCOPED(text_free) struct text others = { 0 };
	size_t count = 0;

	list_for_each(at, *differences) {
		const bool plain = text_equal(at->kind, "host");

		if (text_equal(at->kind, "label") && text_equal(at->name, "commit") &&
		    at->base_value && at->new_value)
			text_add(text, ", between commits %s and %s", at->base_value,
				 at->new_value);
		else if (count++ < MOST_DIFFERENCES)
			text_add(&others, "; %s %s changed from %s to %s", plain ? "the" : at->kind,
				 at->name, changes_value(at, at->base_value),
				 changes_value(at, at->new_value));
	}
	text_add(text, "%s", text_string(&others));
	if (count > MOST_DIFFERENCES)
		text_add(text, "; JSON lists %zu more differences", count - MOST_DIFFERENCES);
}

static bool go_together(const struct trend_change *a, const struct trend_change *b)
{
	return a->host == b->host && text_equal(a->file, b->file) &&
	       text_equal(a->started, b->started) && text_equal(a->base_file, b->base_file) &&
	       (a->percent > 0) == (b->percent > 0);
}

/* One cause often moves every point, so the changes between two results are told as one. */
static size_t add_change(struct report *report, const struct document *doc,
			 const struct trend_change *first, size_t left, bool is_step,
			 bool with_year)
{
	SCOPED_FREE char *name = names_on_host(doc, first->host, first->name);
	SCOPED_FREE char *date = date_text(first->started, with_year, first->file);
	SCOPED_FREE char *base_date = date_text(first->base_started, with_year, first->base_file);
	double least = first->percent, most = first->percent;
	SCOPED(text_free) struct text text = { 0 };
	size_t count = 1;

	for (; count < left && go_together(first, first + count); count++) {
		least = fmin(least, first[count].percent);
		most = fmax(most, first[count].percent);
	}
	text_add(&text, count > 1 ? "%s and %zu more" : "%s", name, count - 1);
	text_add(&text, round(least) < round(most) ? ": %+.0f%% to %+.0f%%" : ": %+.0f%%", least,
		 most);
	if (is_step)
		text_add(&text, " from %s", date);
	else
		text_add(&text, " slowly, from %s to %s", base_date, date);
	add_differences(&text, &first->differences);
	report_item(report, first->percent > 0 ? TONE_BAD : TONE_GOOD, is_step ? "step" : "drift",
		    "%s", text_string(&text));
	return count;
}

/* The oldest and the newest date of all. */
static void find_period(const struct trend *trend, const char *period[static 2])
{
	list_for_each(history, trend->series) {
		for (size_t end = 0; history->values.count && end < 2; end++) {
			const char *started =
				history->values.items[end * (history->values.count - 1)].started;

			if (!period[end] ||
			    (started && (document_time_s(started) > document_time_s(period[end])) ==
						(end == 1)))
				period[end] = started;
		}
	}
}

static void add_remarks(struct report *report, const struct document *doc)
{
	SCOPED(rule_results_free) struct rule_results reasons = { 0 };

	list_for_each(history, doc->trend->series) {
		SCOPED_FREE char *name = names_on_host(doc, history->host, history->name);
		const struct trend_value newest = newest_of(history);

		if (newest.outlier)
			report_item(report, TONE_WARN, "newest",
				    "%s: the newest result is %s from the level. If the next one "
				    "agrees, it is a step",
				    name,
				    changes_percent(shift_of(history->newest_ns, newest.ns).percent)
					    .text);
		if (history->reason)
			rule_results_printf(
				&reasons, history->verdict == RULE_FAIL ? "cycles" : "unknown",
				history->host, name, history->verdict, "%s", history->reason);
	}
	changes_reasons(report, &reasons);
}

/* Only its corners: a dot at each result would hide the results. */
static void add_level_line(struct chart *chart, const struct trend_history *history,
			   const double *xs)
{
	double x = NAN, level_ns = NAN, slope = NAN;

	chart_series(chart, SERIES_LINE, "level");
	for (size_t i = 0; i < history->values.count; i++) {
		const double next_ns = history->values.items[i].level_ns;

		if (isnan(next_ns))
			continue;
		if (!(fabs(next_ns / level_ns - slope) < 1e-6))
			chart_dot(chart, x, level_ns, false);
		slope = next_ns / level_ns;
		level_ns = next_ns;
		x = xs[i];
	}
	chart_dot(chart, x, level_ns, false);
}

static void add_chart(struct report *report, const struct document *doc,
		      const struct trend_history *history)
{
	const struct trend_value *values = history->values.items;
	SCOPED_FREE char *name = names_on_host(doc, history->host, history->name);
	SCOPED_FREE double *xs = alloc_zeroed(history->values.count, sizeof(*xs));
	bool dated = true;

	for (size_t i = 0; i < history->values.count; i++) {
		xs[i] = document_time_s(values[i].started);
		dated &= !isnan(xs[i]);
	}
	for (size_t i = 0; !dated && i < history->values.count; i++)
		xs[i] = (double)i + 1;

	SCOPED_FREE char *first_date = date_text(values[0].started, true, NULL);
	struct chart *chart =
		report_chart(report,
			     (struct chart_axis){ dated ? "date (UTC)" : "result",
						  dated ? CHART_DATE : CHART_NUMBER },
			     (struct chart_axis){ .unit = CHART_NS }, "%s%s%s%s", name,
			     history->quantity == QUANTITY_HOP ? ", hop time" : "",
			     dated ? ", from " : "", dated ? first_date : "");

	chart->marked_means = "left out: unstable, contended, or a single outlier";
	chart_series(chart, SERIES_SCATTER, "results");
	for (size_t i = 0; i < history->values.count; i++)
		chart_dot(chart, xs[i], values[i].ns,
			  isnan(values[i].level_ns) && !isnan(history->first_ns));
	add_level_line(chart, history, xs);
	for (size_t i = 0; i < history->values.count; i++) {
		if (isnan(values[i].step_percent))
			continue;

		SCOPED_FREE char *date = date_text(values[i].started, false, values[i].file);
		SCOPED_FREE char *label = alloc_printf("%+.0f%% %s", values[i].step_percent, date);

		chart_rule_x(chart, xs[i], label);
	}
}

/* Where there are too many, those that changed come first. */
static void add_charts(struct report *report, const struct document *doc)
{
	const struct trend *trend = doc->trend;
	size_t drawn = 0;

	report->detail = true;
	report_heading(report, "Histories");
	for (int changed = 1; changed >= 0; changed--)
		list_for_each(history, trend->series)
			if ((fabs(history->change_percent) >= TREND_LEAST_PERCENT) ==
				    (changed == 1) &&
			    history->values.count && drawn++ < MOST_CHARTS)
				add_chart(report, doc, history);
	if (drawn > MOST_CHARTS)
		report_note(report, TONE_FAINT,
			    "%zu more are not drawn; CSV and JSON hold every value.",
			    drawn - MOST_CHARTS);
}

static void trend_rules(const struct document *doc, struct rule_results *results)
{
	list_for_each(history, doc->trend->series)
		rule_results_printf(
			results, "trend", history->host, history->name, history->verdict,
			"%s: %s → %s, %s%s%s", change_verdict_name(history->verdict),
			units_time(history->first_ns).text, units_time(history->newest_ns).text,
			changes_percent(history->change_percent).text, history->reason ? "; " : "",
			history->reason ?: "");
}

static void add_verdict(struct report *report, const struct document *doc)
{
	const struct trend *trend = doc->trend;
	SCOPED(rule_results_free) struct rule_results results = { 0 };
	size_t fitted = 0;

	list_for_each(history, trend->series)
		fitted += history->first_ns > 0;
	if (fitted)
		report_verdict(report,
			       trend->changes.count + trend->drifts.count ? TONE_WARN : TONE_GOOD,
			       "%zu step%s and %zu drift%s in %zu figure%s.", trend->changes.count,
			       names_plural(trend->changes.count), trend->drifts.count,
			       names_plural(trend->drifts.count), fitted, names_plural(fitted));
	else
		report_verdict(report, TONE_WARN,
			       "There are too few stable results to find a level.");
	views_rules(doc, &results);
	if (!isnan(trend->threshold_percent))
		changes_verdict(report, &results, trend->threshold_percent, "");
}

static void trend_report(const struct document *doc, struct report *report)
{
	const struct trend *trend = doc->trend;
	const char *period[2] = { NULL, NULL };

	find_period(trend, period);

	SCOPED_FREE char *from = date_text(period[0], true, NULL),
			 *to = date_text(period[1], true, NULL);
	const bool with_year =
		document_time_s(period[1]) - document_time_s(period[0]) > 300 * S_PER_DAY;
	const char *host = doc->hosts.count == 1 ? doc->hosts.items[0].name : NULL;

	report_heading(report, "%lld result%s%s%s%s%s%s%s", (long long)trend->results,
		       names_plural((size_t)trend->results), host ? " of " : "", host ? host : "",
		       period[0] ? ", from " : "", period[0] ? from : "", period[0] ? " to " : "",
		       period[0] ? to : "");
	add_table(report, doc);
	for (size_t i = 0; i < trend->changes.count;)
		i += add_change(report, doc, &trend->changes.items[i], trend->changes.count - i,
				true, with_year);
	for (size_t i = 0; i < trend->drifts.count;)
		i += add_change(report, doc, &trend->drifts.items[i], trend->drifts.count - i,
				false, with_year);
	add_remarks(report, doc);
	add_verdict(report, doc);
	if (report->shows_detail)
		add_charts(report, doc);
}

static void trend_metrics(const struct document *doc, struct metrics *metrics)
{
	list_for_each(history, doc->trend->series) {
		metric_label(
			metrics_add(
				metrics, history->host, history->change_percent / 100,
				"ctxbench_trend_change_ratio",
				"The newest level against the first: 0.25 is a quarter slower."),
			"name", history->name);
		metric_label(metrics_add(metrics, history->host, history->newest_ns,
					 "ctxbench_trend_level_ns", "The newest level."),
			     "name", history->name);
	}
}

const struct view trend_view = { trend_report, trend_metrics, trend_rules };
