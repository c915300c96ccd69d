#include "results/views/points/points.h"

#include <stdlib.h>

#include "common/text.h"
#include "common/units.h"
#include "results/views/names.h"

/* NULL unless the point has one in this document. */
static const struct point *reference_of(const struct document *doc, const struct point *point)
{
	const bool known = point->versus && doc->kind != DOCUMENT_PLAN &&
			   (uint64_t)point->versus->point < doc->points.count;

	return known ? &doc->points.items[point->versus->point] : NULL;
}

/* What it has in place of the other's value: "ibpb", "futex", "processes=4". */
static char *value_name(const struct point *point, const struct point *other)
{
	const axis_set differs = config_differences(point, other);
	const enum axis axis = axes_first(differs);
	char *value =
		axis < AXIS_COUNT && differs == AXIS_BIT(axis) ? config_value(point, axis) : NULL;

	if (value && (*value < '0' || *value > '9'))
		return value;
	free(value);
	return config_label(point, differs);
}

/* With what else tells it from the other points: "ibpb (processes=4)". */
static char *full_name(const struct document *doc, const struct point *point, axis_set varying)
{
	const struct point *reference = reference_of(doc, point);
	const char *host = host_name_among_many(doc, point->host);
	SCOPED_FREE char *value = value_name(point, reference);
	SCOPED_FREE char *rest =
		config_label(point, varying & ~config_differences(point, reference));

	return alloc_printf("%s%s%s%s%s%s", host ? host : "", host ? ": " : "", value,
			    *rest ? " (" : "", rest, *rest ? ")" : "");
}

static int decimals_of(const struct figure *percent)
{
	return fabs(percent->median) < 100;
}

static void add_percent(struct text *text, const struct figure *percent)
{
	const int decimals = decimals_of(percent);

	if (isnan(percent->median))
		return;
	text_add(text, " (%+.*f%%", decimals, percent->median);
	if (!isnan(percent->ci_low))
		text_add(text, ", 95%% CI %.*f to %.*f", decimals, percent->ci_low, decimals,
			 percent->ci_high);
	text_add(text, ")");
}

static void add_change(struct text *text, const char *of_what, const struct figure *ns,
		       const struct figure *percent)
{
	if (ns->ci_low > 0)
		text_add(text, "adds %s to %s", units_time(ns->median).text, of_what);
	else if (ns->ci_high < 0)
		text_add(text, "saves %s of %s", units_time(-ns->median).text, of_what);
	else
		text_add(text, "makes no clear change to %s", of_what);
	add_percent(text, percent);
}

static char *sentence(const struct point *point, const char *name)
{
	const struct versus *versus = point->versus;
	struct text text = { 0 };

	text_add(&text, "%s", name);
	if (!point_is_measured(point)) {
		text_add(&text, " %s, so it was not compared",
			 point->status == FIGURE_FAILED ? "failed" : "was skipped");
	} else if (isnan(versus->hop_percent.ci_low)) {
		text_add(&text, ": too few pairs of runs to tell");
	} else if (versus->verdict == DIRECTION_SAME || versus->verdict == DIRECTION_INCONCLUSIVE) {
		text_add(&text, versus->verdict == DIRECTION_SAME
					? " does not change the time of a hop"
					: " may or may not change the time of a hop");
		add_percent(&text, &versus->hop_percent);
	} else {
		text_add(&text, " ");
		if (!isnan(versus->switch_ns.median)) {
			add_change(&text, "a switch", &versus->switch_ns, &versus->switch_percent);
			text_add(&text, ", and ");
		}
		add_change(&text, "a hop", &versus->hop_ns, &versus->hop_percent);
	}
	text_add(&text, ".%s", versus->contended ? " The core was mostly not at full speed." : "");
	return text_take(&text);
}

static enum tone tone_of(const struct versus *versus)
{
	return versus->verdict == DIRECTION_INCONCLUSIVE ? TONE_WARN : TONE_PLAIN;
}

static void add_cells(struct table *table, const struct figure *ns, const struct figure *percent)
{
	const int decimals = decimals_of(percent);

	if (isnan(ns->median))
		table_text(table, TONE_PLAIN, NULL);
	else
		table_cell(table, TONE_PLAIN, "%+.2f", ns->median / (double)NS_PER_US);
	if (isnan(percent->median))
		table_text(table, TONE_PLAIN, NULL);
	else
		table_cell(table, TONE_PLAIN, "%+.*f%%", decimals, percent->median);
	if (isnan(percent->ci_low))
		table_text(table, TONE_PLAIN, NULL);
	else
		table_cell(table, TONE_PLAIN, "%.*f to %.*f", decimals, percent->ci_low, decimals,
			   percent->ci_high);
}

static void add_row(struct table *table, const struct document *doc, const struct point *point,
		    axis_set varying)
{
	const struct versus *versus = point->versus;
	SCOPED_FREE char *name = full_name(doc, point, varying);
	SCOPED_FREE char *against = value_name(reference_of(doc, point), point);

	table_text(table, TONE_PLAIN, name);
	table_text(table, TONE_PLAIN, against);
	add_cells(table, &versus->switch_ns, &versus->switch_percent);
	add_cells(table, &versus->hop_ns, &versus->hop_percent);
	table_count(table, versus->pairs);
	table_cell(table, tone_of(versus), "%s%s", direction_name(versus->verdict),
		   versus->contended ? ", contended" : "");
}

static void add_chart_row(struct chart *chart, const struct document *doc,
			  const struct point *point, const struct figure *ns,
			  const struct figure *percent, axis_set varying)
{
	SCOPED_FREE char *name = full_name(doc, point, varying);
	SCOPED_FREE char *against = value_name(reference_of(doc, point), point);
	SCOPED_FREE char *label = alloc_printf("%s versus %s", name, against);
	SCOPED(text_free) struct text figure = { 0 };

	text_add(&figure, "%s%s", ns->median > 0 ? "+" : "", units_time(ns->median).text);
	add_percent(&figure, percent);
	chart_row(chart, label,
		  (struct chart_dot){ 0, percent->median, percent->ci_low, percent->ci_high,
				      point->versus->verdict == DIRECTION_INCONCLUSIVE,
				      point->versus->contended },
		  text_string(&figure));
}

static void add_chart(struct report *report, const struct document *doc, bool of_hop,
		      axis_set varying)
{
	struct chart *chart = NULL;

	for (size_t i = 0; i < doc->points.count; i++) {
		const struct point *point = &doc->points.items[i];
		const struct versus *versus = point->versus;

		if (!reference_of(doc, point))
			continue;

		const struct figure *percent =
			of_hop ? &versus->hop_percent : &versus->switch_percent;

		if (!isfinite(percent->median))
			continue;
		if (!chart) {
			chart = report_chart(report, (struct chart_axis){ 0 },
					     (struct chart_axis){ "change", CHART_CHANGE },
					     "The change in the %s, paired by round",
					     of_hop ? "hop time" : "switch cost");
			chart->is_main = !report->detail;
			chart->marked_means = "inconclusive";
		}
		add_chart_row(chart, doc, point, of_hop ? &versus->hop_ns : &versus->switch_ns,
			      percent, varying);
	}
}

void versus_report(const struct document *doc, struct report *report)
{
	static const struct column_spec columns[] = {
		{ "point", COLUMN_TEXT },
		{ "versus", COLUMN_TEXT },
		{ "switch µs", COLUMN_NUMBER, .brief = "switch", .optional = true },
		{ "change", COLUMN_NUMBER, .optional = true },
		{ "95% CI", COLUMN_NUMBER, 3, .optional = true },
		{ "hop µs", COLUMN_NUMBER, .brief = "hop" },
		{ "change", COLUMN_NUMBER },
		{ "95% CI", COLUMN_NUMBER, 1 },
		{ "pairs", COLUMN_NUMBER, 2 },
		{ "verdict", COLUMN_TEXT },
		{ 0 },
	};
	const axis_set varying = config_varying(doc->points.items, doc->points.count);
	struct table *table = NULL;

	for (size_t i = 0; i < doc->points.count; i++) {
		if (!reference_of(doc, &doc->points.items[i]))
			continue;
		if (!table) {
			report_heading(report, "Differences, paired by round");
			table = report_table(report, columns);
		}
		add_row(table, doc, &doc->points.items[i], varying);
	}
	if (report->shows_detail) {
		add_chart(report, doc, false, varying);
		add_chart(report, doc, true, varying);
	}
	for (size_t i = 0; !report->detail && i < doc->points.count; i++) {
		const struct point *point = &doc->points.items[i];

		if (!reference_of(doc, point))
			continue;

		SCOPED_FREE char *name = full_name(doc, point, varying);
		SCOPED_FREE char *answer = sentence(point, name);

		report_verdict(report, tone_of(point->versus), "%s", answer);
	}
}

/* `scale` turns the figure into the family's unit. */
static struct metric *add_metric(struct metrics *metrics, const struct metric_family *family,
				 const struct point *point, const struct figure *figure,
				 double scale)
{
	struct metric *metric = metrics_add(metrics, family, point->host, figure->median * scale);

	metric->low = figure->ci_low * scale;
	metric->high = figure->ci_high * scale;
	if (point->versus->verdict == DIRECTION_INCONCLUSIVE)
		metric->caveat = "inconclusive";
	else if (point->versus->contended)
		metric->caveat = "contended";
	names_label_point(metric, point);
	metric_label(metric, "verdict", direction_name(point->versus->verdict));
	metric_label(metric, "contended", point->versus->contended ? "true" : NULL);
	return metric;
}

void versus_metrics(const struct document *doc, struct metrics *metrics)
{
	static const struct metric_family switch_family = {
		"ctxbench_versus_switch", "What a point adds to its reference's switch.", METRIC_NS
	};
	static const struct metric_family hop_family = {
		"ctxbench_versus_hop", "What a point adds to its reference's hop.", METRIC_NS
	};
	static const struct metric_family ratio_family = {
		"ctxbench_versus_hop_change_ratio", "The same, as a share of the reference's hop."
	};

	for (size_t i = 0; i < doc->points.count; i++) {
		const struct point *point = &doc->points.items[i];
		const struct point *reference = reference_of(doc, point);

		if (!reference)
			continue;

		SCOPED_FREE char *name = names_benchmark(point);
		SCOPED_FREE char *against = value_name(reference, point);

		metric_track(
			add_metric(metrics, &switch_family, point, &point->versus->switch_ns, 1),
			"switch %s versus %s", name, against);
		metric_track(add_metric(metrics, &hop_family, point, &point->versus->hop_ns, 1),
			     "hop %s versus %s", name, against);
		add_metric(metrics, &ratio_family, point, &point->versus->hop_percent, 0.01);
	}
}

/* What the host cannot do does not count, as long as something else was compared. */
void versus_rules(const struct document *doc, struct rule_results *results)
{
	bool has_pairs = false;

	list_for_each(point, doc->points)
		has_pairs |= point->versus && point->versus->pairs > 0;
	for (size_t i = 0; doc->kind != DOCUMENT_COMPARISON && i < doc->points.count; i++) {
		const struct point *point = &doc->points.items[i];
		const struct point *reference = reference_of(doc, point);

		if (!reference)
			continue;

		SCOPED_FREE char *name = names_benchmark(point);
		SCOPED_FREE char *value = value_name(point, reference);
		SCOPED_FREE char *answer = sentence(point, value);
		enum rule_status status = RULE_PASS;

		if (point->versus->verdict == DIRECTION_INCONCLUSIVE)
			status = point->status == FIGURE_SKIPPED && has_pairs ? RULE_SKIPPED
									      : RULE_INCONCLUSIVE;

		rule_results_printf(results, "versus", point->host, name, status, "%s: %s",
				    direction_name(point->versus->verdict), answer);
	}
}
