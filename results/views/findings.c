/* What was learnt while measuring or reading. */
#include <stdlib.h>

#include "results/views/names.h"
#include "results/views/view.h"

static void findings_report(const struct document *doc, struct report *report)
{
	if (doc->findings.count)
		report_heading(report, "Findings");
	list_for_each(finding, doc->findings) {
		SCOPED_FREE char *text = names_on_host(doc, finding->host, finding->text ?: "");

		report_item(report, finding->warning ? TONE_WARN : TONE_FAINT,
			    finding->warning ? "warning" : "note", "%s", text);
	}
}

static const struct metric_family warning_family = {
	"ctxbench_warning", "1 for each warning about the figures; the report has its text."
};

static void findings_metrics(const struct document *doc, struct metrics *metrics)
{
	list_for_each(finding, doc->findings) {
		if (!finding->warning)
			continue;

		struct metric *metric = metrics_add(metrics, &warning_family, finding->host, 1);

		names_label_command(metric, doc);
		metric_label(metric, "id", finding->id);
	}
}

const struct view findings_view = { findings_report, findings_metrics };
