#include "results/analysis/judge.h"
#include "results/views/points/points.h"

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

/* A point that has a reference, and what the two are called. */
struct difference {
	const struct point *point;
	const struct versus *versus;
	char *value, *against;
	char *name; /* the value, with what else tells it from the others: "ibpb (processes=4)" */
};

typedef LIST_OF(struct difference) difference_list;

static difference_list differences_of(const struct document *doc)
{
	const axis_set varying = config_varying(doc->points.items, doc->points.count);
	difference_list list = { 0 };

	list_for_each(point, doc->points) {
		if (!point->versus || doc->kind == DOCUMENT_PLAN ||
		    (uint64_t)point->versus->point >= doc->points.count)
			continue;

		const struct point *reference = &doc->points.items[point->versus->point];
		const char *host = host_name_among_many(doc, point->host);
		SCOPED_FREE char *rest =
			config_label(point, varying & ~config_differences(point, reference));
		struct difference found = { point, point->versus, value_name(point, reference),
					    value_name(reference, point) };

		found.name = alloc_printf("%s%s%s%s%s%s", host ?: "", host ? ": " : "", found.value,
					  *rest ? " (" : "", rest, *rest ? ")" : "");
		LIST_ADD(list, found);
	}
	return list;
}

static void differences_free(difference_list *list)
{
	list_for_each(each, *list) {
		free(each->value);
		free(each->against);
		free(each->name);
	}
	free(list->items);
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
	const enum direction direction = judge_sign((struct range){ ns->ci_low, ns->ci_high });

	if (direction == DIRECTION_SLOWER)
		text_add(text, "adds %s to %s", units_time(ns->median).text, of_what);
	else if (direction == DIRECTION_FASTER)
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
	if (point->status == FIGURE_FAILED || point->status == FIGURE_SKIPPED) {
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

static void add_cells(struct table *table, const char *title, bool of_hop, const struct figure *ns,
		      const struct figure *percent)
{
	const int decimals = decimals_of(percent);

	table_figure(table, COLUMN(title, .brief = of_hop ? "hop" : "switch", .optional = !of_hop),
		     !isnan(ns->median), "%+.2f", ns->median / (double)NS_PER_US);
	table_figure(table, COLUMN("change", .optional = !of_hop), !isnan(percent->median),
		     "%+.*f%%", decimals, percent->median);
	table_figure(table, COLUMN("95% CI", .spare = of_hop ? 1 : 3, .optional = !of_hop),
		     !isnan(percent->ci_low), "%.*f to %.*f", decimals, percent->ci_low, decimals,
		     percent->ci_high);
}

static void add_row(struct table *table, const struct difference *difference)
{
	const struct versus *versus = difference->versus;

	table_row(table);
	table_text(table, COLUMN("point"), difference->name);
	table_text(table, COLUMN("versus"), difference->against);
	add_cells(table, "switch µs", false, &versus->switch_ns, &versus->switch_percent);
	add_cells(table, "hop µs", true, &versus->hop_ns, &versus->hop_percent);
	table_count(table, COLUMN("pairs", .spare = 2), versus->pairs);
	table_cell(table, COLUMN("verdict", tone_of(versus)), "%s%s",
		   direction_name(versus->verdict), versus->contended ? ", contended" : "");
}

static void add_chart(struct report *report, const difference_list *list, bool of_hop)
{
	struct chart *chart = report_chart(
		report, (struct chart_axis){ 0 }, (struct chart_axis){ "change", CHART_CHANGE },
		"The change in the %s, paired by round", of_hop ? "hop time" : "switch cost");

	chart->is_main = !report->detail;
	chart->marked_means = "inconclusive";
	list_for_each(each, *list) {
		const struct versus *versus = each->versus;
		const double ns = of_hop ? versus->hop_ns.median : versus->switch_ns.median;
		const struct figure *percent =
			of_hop ? &versus->hop_percent : &versus->switch_percent;
		SCOPED_FREE char *label = alloc_printf("%s versus %s", each->name, each->against);
		SCOPED(text_free) struct text figure = { 0 };

		text_add(&figure, "%s%s", ns > 0 ? "+" : "", units_time(ns).text);
		add_percent(&figure, percent);
		chart_row(chart, label,
			  (struct chart_dot){ 0, percent->median, percent->ci_low, percent->ci_high,
					      versus->verdict == DIRECTION_INCONCLUSIVE,
					      versus->contended },
			  text_string(&figure));
	}
}

void versus_report(const struct document *doc, struct report *report)
{
	SCOPED(differences_free) difference_list list = differences_of(doc);

	if (!list.count)
		return;
	report_heading(report, "Differences, paired by round");

	struct table *table = report_table(report);

	list_for_each(each, list)
		add_row(table, each);
	if (report->shows_detail) {
		add_chart(report, &list, false);
		add_chart(report, &list, true);
	}
	list_for_each(each, list) {
		SCOPED_FREE char *answer = sentence(each->point, each->name);

		if (!report->detail)
			report_verdict(report, tone_of(each->versus), "%s", answer);
	}
}

/* `scale` turns the figure into the metric's unit. */
static struct metric *add_metric(struct metrics *metrics, const struct point *point,
				 const struct figure *figure, double scale, const char *name,
				 const char *help)
{
	struct metric *metric = point_metric(metrics, point, figure->median * scale, name, help);

	metric->low = figure->ci_low * scale;
	metric->high = figure->ci_high * scale;
	if (point->versus->verdict == DIRECTION_INCONCLUSIVE)
		metric->caveat = "inconclusive";
	else if (point->versus->contended)
		metric->caveat = "contended";
	metric_label(metric, "verdict", direction_name(point->versus->verdict));
	metric_label(metric, "contended", point->versus->contended ? "true" : NULL);
	return metric;
}

void versus_metrics(const struct document *doc, struct metrics *metrics)
{
	SCOPED(differences_free) difference_list list = differences_of(doc);

	list_for_each(each, list) {
		SCOPED_FREE char *name = names_benchmark(each->point);

		metric_track(add_metric(metrics, each->point, &each->versus->switch_ns, 1,
					"ctxbench_versus_switch_ns",
					"What a point adds to its reference's switch."),
			     "switch %s versus %s", name, each->against);
		metric_track(add_metric(metrics, each->point, &each->versus->hop_ns, 1,
					"ctxbench_versus_hop_ns",
					"What a point adds to its reference's hop."),
			     "hop %s versus %s", name, each->against);
		add_metric(metrics, each->point, &each->versus->hop_percent, 0.01,
			   "ctxbench_versus_hop_change_ratio",
			   "The same, as a share of the reference's hop.");
	}
}

/* What the host cannot do does not count, as long as something else was compared. */
void versus_rules(const struct document *doc, struct rule_results *results)
{
	SCOPED(differences_free) difference_list list = differences_of(doc);
	bool has_pairs = false;

	list_for_each(each, list)
		has_pairs |= each->versus->pairs > 0;
	list_for_each(each, list) {
		const struct point *point = each->point;
		SCOPED_FREE char *name = names_benchmark(point);
		SCOPED_FREE char *answer = sentence(point, each->value);
		enum rule_status status = RULE_PASS;

		if (point->versus->verdict == DIRECTION_INCONCLUSIVE)
			status = point->status == FIGURE_SKIPPED && has_pairs ? RULE_SKIPPED
									      : RULE_INCONCLUSIVE;

		rule_results_printf(results, "versus", point->host, name, status, "%s: %s",
				    direction_name(point->versus->verdict), answer);
	}
}
