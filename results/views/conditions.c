#include "results/views/conditions.h"

#include "common/text.h"
#include "results/views/names.h"
#include "results/views/points/points.h"

#define MOST_HOSTS 4U

static void add_host(struct report *report, const struct document *doc, size_t index)
{
	const struct host *host = &doc->hosts.items[index];
	SCOPED(text_free) struct text line = { 0 };

	names_add_host(&line, host_name(doc, (int64_t)index), host);
	names_add_labels(&line, " · ", host);
	if (host->tuned.count)
		text_add_item(&line, " · ", "with --tune");
	report_note(report, TONE_PLAIN, "%s", text_string(&line));
}

static void add_origin(struct report *report, const struct document *doc)
{
	/* The words of a command that read files are file names, perhaps a thousand. */
	const bool has_command = doc->hosts.count == 1 && doc->kind != DOCUMENT_TREND;
	SCOPED_FREE char *command = names_command(doc);
	SCOPED(text_free) struct text line = { 0 };

	if (doc->started)
		text_add(&line, "%s", doc->started);
	if (doc->tool.version)
		text_add_item(&line, " · ", "version %s", doc->tool.version);
	if (has_command && *command)
		text_add_item(&line, " · ", "%s", command);
	report_note(report, TONE_PLAIN, "%s", text_string(&line));
}

void conditions_report(const struct document *doc, struct report *report)
{
	SCOPED(selection_free) struct selection all = selection_all(doc);

	if (doc->partial)
		report_note(report, TONE_WARN, "The command did not finish.");
	if (all.points.count)
		point_describe_shared(report, "All points", &all, selection_dimensions(&all));
	for (size_t i = 0; i < MIN(doc->hosts.count, MOST_HOSTS); i++)
		add_host(report, doc, i);
	if (doc->hosts.count > MOST_HOSTS)
		report_note(report, TONE_PLAIN, "and %zu more", doc->hosts.count - MOST_HOSTS);
	add_origin(report, doc);
}
