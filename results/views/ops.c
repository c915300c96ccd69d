/* The cost of each operation. */
#include <stdlib.h>

#include "results/views/view.h"

#define BAR_FROM_NS 0.1
#define BAR_LEAST_TO_NS 1e4
#define BAR_SHORTEST 0.02

/* The operations of one host, in the document's order. */
struct op_list {
	int64_t host;
	LIST_OF(const struct op_result *) ops;
	bool is_evidence;
	double bar_to_ns; /* the same for every host */
};

/* Three digits, and no exponent. */
static void add_ratio(struct table *table, struct column_spec column, double value)
{
	const double size = fabs(value);
	const int decimals = size >= 99.95 ? 0 : size >= 9.995 ? 1 : size >= 0.1 ? 2 : 3;

	table_figure(table, column, !isnan(value), value > 0 && value < 0.0005 ? "<0.001" : "%.*f",
		     decimals, value);
}

static void add_ns(struct table *table, struct column_spec column, double ns)
{
	table_number(table, column, ns, fabs(ns) >= 999.95 ? 0 : fabs(ns) >= 9.995 ? 1 : 2, "");
}

static void add_row(struct table *table, const struct op_list *list, size_t row)
{
	const struct op_result *op = list->ops.items[row];
	const bool starts_group = !row || !text_equal(op->group, list->ops.items[row - 1]->group);
	const double shown = op_result_is_measured(op) ? 1 : NAN;
	const enum tone tone = series_figure_tone(&op->series);
	const double bar = log(op->ns.median / BAR_FROM_NS) / log(list->bar_to_ns / BAR_FROM_NS);

	table_row(table);
	table_text(table, COLUMN("group", TONE_FAINT, .spare = 4),
		   starts_group && op->group ? op->group : "");
	table_text(table, COLUMN("operation", tone), op->name);
	add_ns(table, COLUMN("median ns", tone, .brief = "ns"), shown * op->ns.median);
	add_ns(table, COLUMN("min ns", tone, .brief = "min", .verbose = true), shown * op->ns.min);
	add_ratio(table, COLUMN("cycles", tone, .optional = true), shown * op->cycles.median);
	add_ratio(table, COLUMN("ticks", tone, .spare = 3, .verbose = true), shown * op->ticks);
	add_ratio(table, COLUMN("× add", tone), shown * op->times_add);
	add_ratio(table, COLUMN("× syscall", tone, .brief = "× call"), shown * op->times_syscall);
	table_number(table, COLUMN("CV", tone, .spare = 2), shown * op->cv_percent, 1, "%");
	series_status_cell(table, COLUMN("status"), &op->series);
	table_bar(table, COLUMN("log scale", tone, .spare = 1), shown * fmax(bar, BAR_SHORTEST));
}

static void add_legend(struct report *report, const struct op_list *list)
{
	const struct op_result *first = NULL;
	SCOPED(text_free) struct text legend = { 0 };
	size_t runs = 0, disturbed = 0;

	for (size_t i = 0; i < list->ops.count; i++) {
		const struct op_result *op = list->ops.items[i];

		if (!first && op_result_is_measured(op))
			first = op;
		runs += op->runs.count;
		disturbed += op->runs.count - series_kept_runs(&op->series);
	}
	if (!first)
		return;
	if (!report->is_verbose) {
		report_note(report, TONE_FAINT,
			    "×: times as slow as. CV: variation between runs. More columns: "
			    "--verbose.");
		return;
	}
	if (first->cpu != UNKNOWN_COUNT && runs)
		text_add(&legend, "On CPU %lld; %zu of %zu runs were disturbed. ",
			 (long long)first->cpu, disturbed, runs);
	if (!isnan(first->counter_hz))
		text_add(&legend, "Ticks are not core cycles: the counter ran at %.1f MHz. ",
			 first->counter_hz / 1e6);
	report_note(report, TONE_FAINT,
		    "%s× syscall is the multiple of getpid-syscall. Bars run from %s to %s.",
		    text_string(&legend), units_time(BAR_FROM_NS).text,
		    units_time(list->bar_to_ns).text);
}

static bool share_reason(const struct op_result *a, const struct op_result *b)
{
	SCOPED_FREE char *left = a->reason ? series_reason_key(&a->series) : NULL;
	SCOPED_FREE char *right = b->reason ? series_reason_key(&b->series) : NULL;

	return left && text_equal(left, right);
}

/* An item for the operation in `row` and all with its cause, unless an earlier one has it too. */
static void add_reason(struct report *report, const struct op_list *list, size_t row)
{
	const struct op_result *first = list->ops.items[row];
	SCOPED(text_free) struct text names = { 0 };
	bool alike = true;
	size_t count = 0;

	for (size_t i = 0; i < list->ops.count; i++) {
		const struct op_result *op = list->ops.items[i];

		if (!share_reason(first, op))
			continue;
		if (i < row)
			return;
		text_add_item(&names, ", ", "%s", op->name);
		alike &= text_equal(op->reason, first->reason);
		count++;
	}
	if (count > 1 && count == list->ops.count) {
		text_free(&names);
		text_add(&names, "all %zu operations", count);
	}
	series_reason_item(report, &first->series, text_string(&names), alike ? NULL : first->name);
}

static void add_list(struct report *report, const struct document *doc, const struct op_list *list)
{
	/* A comparison or a budget has set these figures out already, and has the verdict. */
	bool is_evidence = list->is_evidence;
	const char *host = host_name_among_many(doc, list->host);
	struct series_tally tally = { 0 };

	list_for_each(budget, doc->budgets)
		is_evidence |= budget->host == list->host;
	report->detail = is_evidence;
	report_heading(report, "Operations%s%s", host ? " of " : "", host ? host : "");

	struct table *table = report_table(report);

	for (size_t row = 0; row < list->ops.count; row++)
		add_row(table, list, row);
	add_legend(report, list);
	for (size_t row = 0; row < list->ops.count; row++) {
		if (list->ops.items[row]->reason)
			add_reason(report, list, row);
		series_tally_add(&tally, &list->ops.items[row]->series);
	}
	series_contended_item(report, tally.contended, tally.all);

	const struct status_count counts = series_tally_text(&tally, "operation");

	if (!is_evidence)
		report_verdict(report, counts.tone, "%s%s%s.", host ?: "", host ? ": " : "",
			       counts.text);
}

static void add_chart(struct report *report, const struct document *doc)
{
	struct chart *chart = report_chart(report, (struct chart_axis){ 0 },
					   (struct chart_axis){ "time of one operation", CHART_NS },
					   "The cost of each operation");

	chart->marked_means = "unstable";
	list_for_each(op, doc->ops) {
		SCOPED_FREE char *name = names_on_host(doc, op->host, op->name);

		if (op_result_is_measured(op))
			chart_row(chart, name,
				  (struct chart_dot){ 0, op->ns.median, op->ns.ci_low,
						      op->ns.ci_high, !op_result_is_trusted(op),
						      op->contended },
				  units_time(op->ns.median).text);
	}
}

static void ops_report(const struct document *doc, struct report *report)
{
	SCOPED_FREE struct op_list *lists = alloc_zeroed(doc->hosts.count, sizeof(*lists));
	double bar_to_ns = BAR_LEAST_TO_NS;

	list_for_each(op, doc->ops) {
		struct op_list *list = &lists[op->host];

		list->host = op->host;
		list->is_evidence = report->detail;
		LIST_ADD(list->ops, op);
		if (op_result_is_measured(op))
			bar_to_ns = fmax(bar_to_ns, op->ns.median);
	}
	if (report->shows_detail && doc->kind == DOCUMENT_FIGURES)
		add_chart(report, doc);
	for (size_t i = 0; i < doc->hosts.count; i++) {
		lists[i].bar_to_ns = bar_to_ns;
		if (lists[i].ops.count)
			add_list(report, doc, &lists[i]);
		free(lists[i].ops.items);
	}
}

static void ops_metrics(const struct document *doc, struct metrics *metrics)
{
	list_for_each(op, doc->ops) {
		struct metric *metric =
			series_metric(metrics, op->host, &op->series, &op->ns, "ctxbench_op_ns",
				      "The cost of one operation.");

		metric_label(metric, "op", op->name);
		metric_track(metric, "op %s", op->name);
		if (op->status != FIGURE_IMPORTED)
			metric_label(metrics_add(metrics, op->host, op->status == FIGURE_STABLE,
						 "ctxbench_op_stable",
						 "1 for a stable operation; 0 for an unstable, "
						 "skipped or failed one."),
				     "op", op->name);
	}
}

static void ops_rules(const struct document *doc, struct rule_results *results)
{
	for (size_t i = 0; doc->kind != DOCUMENT_COMPARISON && i < doc->ops.count; i++) {
		const struct op_result *op = &doc->ops.items[i];

		series_rule(results, "ops", op->host, op->name, &op->series, &op->ns);
	}
}

const struct view ops_view = { ops_report, ops_metrics, ops_rules };
