/* For a reader who cannot see the host: what was run, on what, and set up how. */
#include "common/text.h"
#include "results/analysis/mitigations.h"
#include "results/views/names.h"
#include "results/views/view.h"

/* The facts that change a switch's cost most. One at its `usual` value goes without saying. */
static const struct {
	const char *name;
	const char *usual;
} telling_facts[] = {
	{ "preempt" },
	{ "preempt_rt", "0" },
	{ "hz" },
	{ "governor" },
	{ "idle_driver" },
	{ "smt" },
	{ "clocksource" },
	{ "thp" },
	{ "isolated" },
	{ "nohz_full" },
	{ "microcode" },
	{ "sched_ext", "none" },
	{ "schedstats", "0" },
	{ "delayacct", "0" },
	{ "tracer", "nop" },
	{ "seccomp", "0" },
	{ "cgroup_depth", "0" },
};

static void add_host(struct report *report, const struct document *doc, size_t index)
{
	const struct host *host = &doc->hosts.items[index];
	const char *const parts[][2] = {
		{ "", host_name(doc, (int64_t)index) },
		{ "", host->cpu_model },
		{ "", host->arch },
		{ "CPUs ", host->cpus_online },
		{ "measured on ", host->cpus_target },
	};
	SCOPED_FREE char *mitigations = mitigations_in_use(host);
	SCOPED_FREE char *boot =
		names_joined(host->boot_parameters.items, host->boot_parameters.count, " ");
	SCOPED(text_free) struct text machine = { 0 }, settings = { 0 }, labels = { 0 };

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (parts[i][1])
			text_add_item(&machine, ", ", "%s%s", parts[i][0], parts[i][1]);
	for (size_t i = 0; i < COUNT_OF(telling_facts); i++) {
		const char *value = host_fact(host, telling_facts[i].name);

		if (value && !text_equal(value, telling_facts[i].usual))
			text_add_item(&settings, " ", "%s=%s", telling_facts[i].name, value);
	}
	names_add_labels(&labels, " ", host);
	report_fact(report, TONE_PLAIN, "Host:", machine.bytes);
	report_fact(report, TONE_PLAIN, "Kernel:", host->kernel);
	report_fact(report, TONE_PLAIN, "Boot:", boot);
	report_fact(report, TONE_PLAIN, "Settings:", settings.bytes);
	report_fact(report, TONE_PLAIN, "Mitigations:", mitigations);
	report_fact(report, TONE_PLAIN, "Labels:", labels.bytes);
}

static void setup_report(const struct document *doc, struct report *report)
{
	SCOPED_FREE char *command = names_command(doc);

	if (!report->is_for_others)
		return;
	report_heading(report,
		       "Made with ctxbench %s:", doc->tool.version ?: "of an unknown version");
	if (*command)
		report_code(report, "%s", command);

	/* A publication or a log is described where its figures are. */
	for (size_t i = 0; i < doc->hosts.count && doc->kind != DOCUMENT_PUBLISHED; i++)
		if (doc->reproduction ? (int64_t)i == doc->reproduction->measured_host
				      : doc->hosts.items[i].kernel != NULL)
			add_host(report, doc, i);
}

const struct view setup_view = { setup_report };
