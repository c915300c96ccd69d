/* The parts of a hop. */
#include <ctype.h>

#include "results/views/view.h"

#define BAR_COLUMNS 70

static double share_percent(const struct explanation *explanation, const struct figure *ns)
{
	return 100 * ns->median / explanation->hop_ns.median;
}

static void add_row(struct table *table, const struct explanation *explanation, const char *name,
		    const struct figure *ns, const char *meaning)
{
	table_row(table);
	table_text(table, COLUMN("part"), name);
	table_figure(table, COLUMN("ns", isnan(ns->median) ? TONE_WARN : TONE_PLAIN), true,
		     isnan(ns->median) ? "unknown" : "%.0f", ns->median);
	table_figure(table, COLUMN("95% CI"), !isnan(ns->ci_low), "%ld to %ld", lround(ns->ci_low),
		     lround(ns->ci_high));
	table_number(table, COLUMN("share"), round(share_percent(explanation, ns)) + 0.0, 0, "%");
	table_text(table, PROSE("", TONE_FAINT), meaning);
}

static void add_table(struct report *report, const struct explanation *explanation)
{
	struct table *table = report_table(report);

	list_for_each(part, explanation->parts)
		add_row(table, explanation, part->name, &part->ns,
			hop_part_spec(part->name).meaning);
	if (!isnan(explanation->unknown_ns.median))
		add_row(table, explanation, "?", &explanation->unknown_ns,
			"the unknown parts together");
	add_row(table, explanation, "hop", &explanation->hop_ns, "");
}

/* A part below zero gets no room. */
static void add_segment(struct chart *chart, const struct explanation *explanation,
			const char *name, const struct figure *ns)
{
	SCOPED_FREE char *figure = alloc_printf("%s (%ld%%)", units_time(ns->median).text,
						lround(share_percent(explanation, ns)));
	const double start_ns =
		chart->rows.count ? chart->rows.items[chart->rows.count - 1].dot.high : 0;

	chart_row(chart, name,
		  (struct chart_dot){ 0, ns->median, start_ns, start_ns + fmax(ns->median, 0) },
		  figure);
}

/* Each part is drawn with its first letter. */
static void add_text_bar(struct report *report, const struct chart *chart)
{
	const double total_ns = chart->rows.items[chart->rows.count - 1].dot.high;
	SCOPED(text_free) struct text bar = { 0 };

	list_for_each(row, chart->rows) {
		const unsigned char letter = (unsigned char)*row->name;

		while ((double)bar.length + 0.5 < row->dot.high / total_ns * BAR_COLUMNS)
			text_add(&bar, "%c", isalpha(letter) && isascii(letter) ? letter : '?');
	}
	report_code(report, text_string(&bar));
}

static void add_bar(struct report *report, const struct document *doc, int64_t host,
		    const struct explanation *explanation)
{
	SCOPED_FREE char *title = names_on_host(doc, host, "The parts of a hop");
	struct chart *chart = report_chart(
		report, (struct chart_axis){ 0 }, (struct chart_axis){ "time of a hop", CHART_NS },
		"%s of %s%s", title, units_time(explanation->hop_ns.median).text,
		explanation->status != FIGURE_STABLE ? ", unstable"
		: explanation->contended	     ? ", contended"
						     : "");

	chart->is_main = chart->is_stacked = true;
	list_for_each(part, explanation->parts)
		add_segment(chart, explanation, part->name, &part->ns);
	add_segment(chart, explanation, "? unknown parts", &explanation->unknown_ns);
	if (!report->shows_detail && chart->rows.count)
		add_text_bar(report, chart);
}

/* ", with=ibpb": what the host's rings ran under; or "". */
static char *conditions_of(const struct document *doc, int64_t host)
{
	const axis_set always_named = AXIS_BIT(AXIS_PROCESSES) | AXIS_BIT(AXIS_SIZE);

	list_for_each(point, doc->points) {
		if (point->host != host)
			continue;

		SCOPED_FREE char *label =
			config_label(point, config_unusual(point) & ~always_named);

		return alloc_printf("%s%s", *label ? ", " : "", label);
	}
	return alloc_string("");
}

static enum rule_status status_of(const struct explanation *explanation)
{
	list_for_each(part, explanation->parts)
		if (isnan(part->ns.median))
			return RULE_INCONCLUSIVE;
	return explanation->status == FIGURE_STABLE ? RULE_PASS : RULE_INCONCLUSIVE;
}

static char *sentence(const struct report *report, const struct explanation *explanation)
{
	const struct hop_part *largest = NULL;
	struct text text = { 0 };

	if (isnan(explanation->hop_ns.median))
		return alloc_printf("The parts of a hop are unknown: %s.",
				    explanation->reason ?: "nothing was measured");
	list_for_each(part, explanation->parts)
		if (part->ns.median >
		    fmax(largest ? largest->ns.median : 0, explanation->unknown_ns.median))
			largest = part;
	text_add(&text, "A hop takes %s.", units_time(explanation->hop_ns.median).text);
	if (largest && !explanation->reason)
		text_add(&text, " Its largest part is %s: %s.", largest->name,
			 units_time(largest->ns.median).text);
	if (!isnan(explanation->unknown_ns.median))
		text_add(&text, " Its unknown parts take %s.",
			 units_time(explanation->unknown_ns.median).text);
	if (explanation->reason)
		text_add(&text, " This is unstable: %.*s.",
			 report_reason_length(report, explanation->reason), explanation->reason);
	else if (explanation->contended)
		text_add(&text, " This is contended: the core was not at full speed.");
	return text_take(&text);
}

static void add_figures(struct report *report, const struct document *doc, int64_t host,
			const struct explanation *explanation)
{
	SCOPED_FREE char *title =
		names_on_host(doc, host, "The parts of a hop between two processes");
	SCOPED_FREE char *conditions = conditions_of(doc, host);

	report_heading(report, "%s%s", title, conditions);
	add_bar(report, doc, host, explanation);
	add_table(report, explanation);
	list_for_each(part, explanation->parts)
		if (part->reason)
			report_item(report, TONE_WARN, "unknown", "%s: %.*s", part->name,
				    report_reason_length(report, part->reason), part->reason);
	report_note(report, TONE_PLAIN,
		    "Pinned to this CPU%s, 'perf bench sched pipe' would print %.2f usecs/op. Its "
		    "operation is two whole hops. The switch cost of 'ctxbench run' is the last "
		    "three parts of one.",
		    *conditions ? " and under the same settings" : "",
		    explanation->perf_pipe_ns.median / (double)NS_PER_US);
}

#define explanations_for_each(explanation, host, doc)                                           \
	for (int64_t(host) = 0; (size_t)(host) < (doc)->hosts.count; (host)++)                  \
		for (const struct explanation *(explanation) = document_explanation(doc, host); \
		     (explanation); (explanation) = NULL)

static void explanation_report(const struct document *doc, struct report *report)
{
	explanations_for_each(explanation, host, doc)
	{
		SCOPED_FREE char *answer = sentence(report, explanation);
		SCOPED_FREE char *verdict = names_on_host(doc, host, answer);

		if (explanation->hop_ns.median > 0)
			add_figures(report, doc, host, explanation);
		report_verdict(report, status_of(explanation) == RULE_PASS ? TONE_PLAIN : TONE_WARN,
			       "%s", verdict);
	}
}

static void explanation_metrics(const struct document *doc, struct metrics *metrics)
{
	explanations_for_each(explanation, host, doc)
	{
		const char *caveat = explanation->status != FIGURE_STABLE ? "unstable"
				     : explanation->contended		  ? "contended"
									  : NULL;
		SCOPED_FREE char *conditions = conditions_of(doc, host);

		list_for_each(part, explanation->parts) {
			struct metric *metric =
				metrics_add(metrics, host, part->ns.median, "ctxbench_hop_part_ns",
					    "One part of a hop.");

			metric->low = part->ns.ci_low;
			metric->high = part->ns.ci_high;
			metric->caveat = caveat;
			metric_label(metric, "part", part->name);
			metric_label(metric, "caveat", caveat);
			metric_track(metric, "part %s%s", part->name, conditions);
		}
	}
}

static void explanation_rules(const struct document *doc, struct rule_results *results)
{
	explanations_for_each(explanation, host, doc)
	{
		SCOPED_FREE char *answer = sentence(&(struct report){ 0 }, explanation);

		rule_results_printf(results, "explanation", host, "the parts of a hop",
				    status_of(explanation), "%s", answer);
	}
}

const struct view explanation_view = { explanation_report, explanation_metrics, explanation_rules };
