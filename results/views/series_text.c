#include <stdio.h>

#include "results/views/names.h"

#define CONTENDED_MEANS \
	"taken while the core was not at full speed, as when its other SMT thread is busy"

static enum tone series_tone(const struct series *series)
{
	return series->contended ? TONE_WARN : names_status_tone(series->status);
}

enum tone series_figure_tone(const struct series *series)
{
	const bool is_sound = series->status == FIGURE_STABLE || series->status == FIGURE_IMPORTED;

	return is_sound && !series->contended ? TONE_PLAIN : series_tone(series);
}

void series_status_cell(struct table *table, struct column_spec column, const struct series *series)
{
	static const char *const lacks[] = {
		[LACKS_NOTHING] = "",
		[LACKS_FREE_CPU] = ": CPU shared",
		[LACKS_LOW_CV] = ": CV too high",
		[LACKS_NARROW_INTERVAL] = ": CI too wide",
	};
	const char *status = figure_status_name(series->status);

	column.tone = series_tone(series);
	/* What was read from CSV no longer has its runs. */
	if (series->lacks == LACKS_RUNS && !series->runs.count)
		table_cell(table, column, "%s: too few runs", status);
	else if (series->lacks == LACKS_RUNS && !series_kept_runs(series) && series->runs.count > 1)
		table_cell(table, column, "%s: all %zu runs were disturbed", status,
			   series->runs.count);
	else if (series->lacks == LACKS_RUNS)
		table_cell(table, column, "%s: %zu run%s kept, %u needed", status,
			   series_kept_runs(series), names_plural(series_kept_runs(series)),
			   SERIES_LEAST_KEPT_RUNS);
	else
		table_cell(table, column, "%s%s", status,
			   series->contended ? ", contended" : lacks[series->lacks]);
}

char *series_reason_key(const struct series *series)
{
	return alloc_printf("%u %u %s", series->status, series->cause,
			    series->status == FIGURE_UNSTABLE && series->cause ? ""
									       : series->reason);
}

void series_reason_item(struct report *report, const struct series *first, const char *names,
			const char *first_name)
{
	report_item(report, names_status_tone(first->status), figure_status_name(first->status),
		    "%s: %.*s%s%s%s", names, report_reason_length(report, first->reason),
		    first->reason, first_name ? " (as measured for " : "",
		    first_name ? first_name : "", first_name ? ")" : "");
}

void series_contended_item(struct report *report, size_t contended, size_t all)
{
	if (contended)
		report_item(report, TONE_WARN, "contended",
			    "%zu of %zu figures: steady, but " CONTENDED_MEANS
			    ". At full speed they would be lower.%s",
			    contended, all,
			    report->is_for_others ? "" : " Try again, or with a longer --max-time");
}

struct metric *series_metric(struct metrics *metrics, int64_t host, const struct series *series,
			     const struct figure *figure, const char *name, const char *help)
{
	struct metric *metric = metrics_add(
		metrics, host, series_has_figures(series) ? figure->median : NAN, name, help);

	metric->low = figure->ci_low;
	metric->high = figure->ci_high;
	metric->caveat = series->status == FIGURE_UNSTABLE ? "unstable" : NULL;
	metric_label(metric, "status", figure_status_name(series->status));
	if (series->contended) {
		metric->caveat = "contended";
		metric_label(metric, "contended", "true");
	}
	return metric;
}

struct rule_result *series_rule(struct rule_results *results, const char *suite, int64_t host,
				const char *name, const struct series *series,
				const struct figure *figure)
{
	return rule_results_add_figure(results, suite, host, name, figure, series->status,
				       series->contended ? "contended: " CONTENDED_MEANS
							 : series->reason);
}

void series_tally_add(struct series_tally *tally, const struct series *series)
{
	tally->statuses[series->status]++;
	tally->contended += series->contended;
	tally->all++;
}

struct status_count series_tally_text(const struct series_tally *tally, const char *noun)
{
	static const enum figure_status order[] = { FIGURE_STABLE,  FIGURE_IMPORTED,
						    FIGURE_PLANNED, FIGURE_UNSTABLE,
						    FIGURE_SKIPPED, FIGURE_FAILED };
	struct status_count counts = { .tone = TONE_PLAIN };
	SCOPED(text_free) struct text text = { 0 };

	for (size_t i = 0; i < COUNT_OF(order); i++) {
		const size_t count = tally->statuses[order[i]];

		if (!count)
			continue;
		if (text.length)
			text_add(&text, ", %zu %s", count, figure_status_name(order[i]));
		else
			text_add(&text, "%zu %s%s %s", count, noun, names_plural(count),
				 figure_status_name(order[i]));
		if (order[i] != FIGURE_SKIPPED)
			counts.tone = names_status_tone(order[i]);
		else if (count == tally->all)
			counts.tone = TONE_BAD;
		if (order[i] == FIGURE_STABLE && tally->contended) {
			text_add(&text, " (%zu contended)", tally->contended);
			counts.tone = TONE_WARN;
		}
		counts.all_stable = order[i] == FIGURE_STABLE;
	}
	snprintf(counts.text, sizeof(counts.text), "%s", text_string(&text));
	return counts;
}
