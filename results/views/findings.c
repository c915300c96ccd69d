/* What was learnt while measuring or reading. */
#include "results/model/merge.h"
#include "results/views/view.h"

static void findings_report(const struct document *doc, struct report *report)
{
	size_t unread = 0, listed = 0;

	list_for_each(finding, doc->findings) {
		if (report->is_for_others && text_equal(finding->id, FINDING_TRY_FIFO))
			continue;
		if (!listed++)
			report_heading(report, "Findings");

		SCOPED_FREE char *text = names_on_host(doc, finding->host, finding->text ?: "");

		report_item(report, finding->warning ? TONE_WARN : TONE_FAINT,
			    finding->warning ? "warning" : "note", "%s", text);
		unread += text_equal(finding->id, FINDING_UNREAD);
	}
	if (unread)
		report_verdict(report, TONE_BAD, "Error: %zu file%s could not be read.", unread,
			       names_plural(unread));
}

static void findings_metrics(const struct document *doc, struct metrics *metrics)
{
	list_for_each(finding, doc->findings)
		if (finding->warning)
			metric_label(command_metric(metrics, doc, finding->host, 1,
						    "ctxbench_warning",
						    "1 for each warning about the figures; the "
						    "report has its text."),
				     "id", finding->id);
}

static void findings_rules(const struct document *doc, struct rule_results *results)
{
	list_for_each(finding, doc->findings)
		if (text_equal(finding->id, FINDING_UNREAD))
			rule_results_printf(results, "command", UNKNOWN_COUNT, "input", RULE_ERROR,
					    "%s", finding->text);
}

const struct view findings_view = { findings_report, findings_metrics, findings_rules };
