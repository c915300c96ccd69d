/* The settings in which a host differs from most of the others. */
#include "common/text.h"
#include "results/views/view.h"

static void departures_report(const struct document *doc, struct report *report)
{
	bool any = false;

	for (size_t i = 0; i < doc->analysis.hosts.count; i++) {
		const struct host_analysis *host = &doc->analysis.hosts.items[i];
		SCOPED(text_free) struct text text = { 0 };

		for (size_t j = 0; j < host->departures.count; j++) {
			const struct departure *departure = &host->departures.items[j];
			const bool plain = text_equal(departure->kind, "host");

			/* A document of checks has shown them in its grid. */
			if (text_equal(departure->kind, "check") && doc->kind == DOCUMENT_CHECKS)
				continue;
			text_add_item(&text, "; ", "%s%s%s is %s, not %s",
				      plain ? "" : departure->kind, plain ? "" : " ",
				      departure->name, departure->value, departure->usual_value);
		}
		if (!text.length)
			continue;
		if (!any)
			report_heading(report, "Different from most hosts");
		any = true;
		report_item(report, TONE_WARN, host->name, "%s", text_string(&text));
	}
}

const struct view departures_view = { departures_report };
