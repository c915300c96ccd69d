/* The hosts that were measured or checked, and where one differs from the others. */
#include "results/views/view.h"

#define PARTIAL "The command did not finish: this is what it had measured so far."

static void add_table(struct report *report, const struct document *doc)
{
	struct table *table = report_table(report);

	for (size_t i = 0; i < doc->hosts.count; i++) {
		const struct host *host = &doc->hosts.items[i];
		SCOPED(text_free) struct text labels = { 0 };

		names_add_labels(&labels, " ", host);
		table_row(table);
		table_text(table, COLUMN("host"), host_name(doc, (int64_t)i));
		table_text(table, COLUMN("started", .spare = 2, .optional = true), host->started);
		table_text(table, COLUMN("kernel"), host->kernel);
		table_text(table, COLUMN("CPU", .spare = 1, .optional = true), host->cpu_model);
		table_text(table, PROSE("labels", .optional = true), text_string(&labels));
	}
}

static void add_tuning(struct report *report, const struct document *doc, size_t index)
{
	const struct host *host = &doc->hosts.items[index];

	if (host->tuned.count)
		report_note(report, TONE_PLAIN, "--tune changed %s while it was measured:",
			    host_name(doc, (int64_t)index));
	list_for_each(setting, host->tuned)
		report_item(report, TONE_FAINT, "tuned", "%s", *setting ?: "");
}

static void hosts_report(const struct document *doc, struct report *report)
{
	/* A mail describes the hosts at its end, and a given cost was not measured on this one. */
	report->detail |=
		report->is_for_others || (doc->kind == DOCUMENT_BUDGET && !doc->ops.count);
	if (doc->hosts.count == 1)
		names_host_note(report, doc->hosts.items->name ?: doc->hosts.items->source,
				doc->hosts.items, "");
	else if (doc->hosts.count)
		add_table(report, doc);
	for (size_t i = 0; i < doc->hosts.count; i++)
		add_tuning(report, doc, i);
}

static void hosts_metrics(const struct document *doc, struct metrics *metrics)
{
	command_metric(metrics, doc, UNKNOWN_COUNT, document_time_s(doc->started),
		       "ctxbench_started_timestamp_seconds", "When the measurement began.");
	command_metric(metrics, doc, UNKNOWN_COUNT, doc->partial, "ctxbench_partial",
		       "1 if the measurement did not finish.");
	command_metric(metrics, doc, UNKNOWN_COUNT, rule_status_exit(views_verdict(doc)),
		       "ctxbench_status",
		       "The verdict as an exit status: 0 pass, 1 fail, 2 error, 3 inconclusive.");
	for (size_t i = 0; i < doc->hosts.count; i++) {
		const struct host *host = &doc->hosts.items[i];
		struct metric *metric =
			command_metric(metrics, doc, (int64_t)i, 1, "ctxbench_host_info",
				       "Always 1; the labels describe the host.");

		metric_label(metric, "kernel", host->kernel);
		metric_label(metric, "cpu_model", host->cpu_model);
		list_for_each(label, host->labels) {
			metric = command_metric(metrics, doc, (int64_t)i, 1, "ctxbench_host_label",
						"Always 1; one for each --label.");
			metric_label(metric, "key", label->key);
			metric_label(metric, "value", label->value);
		}
	}
}

static void partial_report(const struct document *doc, struct report *report)
{
	if (doc->partial)
		report_verdict(report, TONE_WARN, PARTIAL);
}

/* Why all the points and operations were skipped; NULL if they were not. */
static const char *why_all_skipped(const struct document *doc)
{
	list_for_each(point, doc->points)
		if (point->status != FIGURE_SKIPPED &&
		    !(doc->reproduction && point->host != doc->reproduction->measured_host))
			return NULL;
	list_for_each(op, doc->ops)
		if (op->status != FIGURE_SKIPPED)
			return NULL;
	return doc->points.count ? doc->points.items[0].reason
	       : doc->ops.count	 ? doc->ops.items[0].reason
				 : NULL;
}

static void hosts_rules(const struct document *doc, struct rule_results *results)
{
	if (doc->partial)
		rule_results_printf(results, "command", UNKNOWN_COUNT, "finished", RULE_ERROR,
				    PARTIAL);
	else if (why_all_skipped(doc))
		rule_results_printf(results, "command", UNKNOWN_COUNT, "measured", RULE_ERROR,
				    "nothing can be measured: %s", why_all_skipped(doc));
}

const struct view partial_view = { partial_report };
const struct view hosts_view = { hosts_report, hosts_metrics, hosts_rules };

static void odd_settings_report(const struct document *doc, struct report *report)
{
	bool any = false;

	list_for_each(host, doc->analysis.hosts) {
		SCOPED(text_free) struct text text = { 0 };

		list_for_each(setting, host->odd_settings) {
			const bool plain = text_equal(setting->kind, "host");

			/* A document of checks has shown them in its grid. */
			if (text_equal(setting->kind, "check") && doc->kind == DOCUMENT_CHECKS)
				continue;
			text_add_item(&text, "; ", "%s%s%s is %s, not %s",
				      plain ? "" : setting->kind, plain ? "" : " ", setting->name,
				      setting->value, setting->usual_value);
		}
		if (!text.length)
			continue;
		if (!any)
			report_heading(report, "Different from most hosts");
		any = true;
		report_item(report, TONE_WARN, host->name, "%s", text_string(&text));
	}
}

const struct view odd_settings_view = { odd_settings_report };
