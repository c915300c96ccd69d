/* Where a document came from: enough for its reader to measure the same again. */
#include "results/analysis/analysis.h"
#include "results/views/points/points.h"

static void add_host_rows(struct table *table, const struct host *host)
{
	SCOPED_FREE char *boot = LIST_JOIN(host->boot_parameters, " ");
	SCOPED_FREE char *tuned = LIST_JOIN(host->tuned, "; ");

	table_pair(table, "read from", host->source);
	table_pair(table, "online CPUs", host->cpus_online);
	table_pair(table, "isolated CPUs", host->cpus_isolated);
	table_pair(table, "boot parameters", boot);
	table_pair(table, "tuned during the run", tuned);
}

static void add_rule(struct table *table, const struct rule_record *rule)
{
	SCOPED(text_free) struct text text = { 0 };

	if (!isnan(rule->cv_percent))
		text_add(&text, "a CV below %g%%", rule->cv_percent);
	if (!isnan(rule->max_time_ns))
		text_add_item(&text, ", ", "within %s", units_time(rule->max_time_ns).text);
	if (rule->keep_all)
		text_add_item(&text, ", ", "with every run kept");
	table_pair(table, "stable means", text_string(&text));
	table_pair(table, "baseline", rule->baseline);
}

static void command_report(const struct document *doc, struct report *report)
{
	const struct tool *tool = &doc->tool;
	SCOPED_FREE char *command = names_command(doc);

	if (!tool->command.count && !tool->version)
		return;
	report_heading(report, "To repeat this");
	if (*command)
		report_code(report, command);

	struct table *table = report_table(report);

	table_pair(table, "version", tool->version);
	table_pair(table, "built with", tool->build);
	table_pair(table, "started", doc->started);
	table_pair(table, "took", isnan(doc->elapsed_ns) ? NULL : units_time(doc->elapsed_ns).text);
	if (doc->rule)
		add_rule(table, doc->rule);
	if (doc->hosts.count == 1)
		add_host_rows(table, &doc->hosts.items[0]);
}

const struct view command_view = { command_report };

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
	{ "smt_active" },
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
	{ "nice", "0" },
	{ "aslr", "2" },
};

static void add_host_facts(struct report *report, const struct document *doc, size_t index)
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
	SCOPED_FREE char *boot = LIST_JOIN(host->boot_parameters, " ");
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

/* A comparison gives the settings once: its differences tell how NEW departs from them. */
static void add_baseline_facts(struct report *report, const struct document *doc)
{
	SCOPED_FREE bool *is_given = alloc_zeroed(doc->hosts.count, sizeof(*is_given));

	list_for_each(change, doc->comparison->changes) {
		const struct host *base = document_host(doc, change->base_host);
		const int64_t index = base && base->kernel ? change->base_host : change->host;

		if (document_host(doc, index) && doc->hosts.items[index].kernel &&
		    !is_given[index]) {
			is_given[index] = true;
			add_host_facts(report, doc, (size_t)index);
		}
	}
}

static void setup_report(const struct document *doc, struct report *report)
{
	SCOPED_FREE char *command = names_command(doc);

	if (!report->is_for_others)
		return;
	report_heading(report,
		       "Made with ctxbench %s:", doc->tool.version ?: "of an unknown version");
	if (*command)
		report_code(report, command);
	if (doc->kind == DOCUMENT_COMPARISON) {
		add_baseline_facts(report, doc);
		return;
	}

	/* A publication or a log is described where its figures are. */
	for (size_t i = 0; i < doc->hosts.count && doc->kind != DOCUMENT_PUBLISHED; i++)
		if (doc->reproduction ? (int64_t)i == doc->reproduction->measured_host
				      : doc->hosts.items[i].kernel != NULL)
			add_host_facts(report, doc, i);
}

const struct view setup_view = { setup_report };

#define MOST_HOSTS 4U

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
	SCOPED_LIST struct selection all = selection_where(doc, NULL);

	if (doc->partial)
		report_note(report, TONE_WARN, "The command did not finish.");
	/* The charts of a sign-off are of its tests, and not of its points. */
	if (all.points.count && !(doc->kind == DOCUMENT_SIGNOFF && doc->latency.count))
		point_describe_shared(report, "All points", &all, selection_dimensions(&all));
	for (size_t i = 0; i < MIN(doc->hosts.count, MOST_HOSTS); i++)
		names_host_note(report, host_name(doc, (int64_t)i), &doc->hosts.items[i],
				doc->hosts.items[i].tuned.count ? " · with --tune" : "");
	if (doc->hosts.count > MOST_HOSTS)
		report_note(report, TONE_PLAIN, "and %zu more", doc->hosts.count - MOST_HOSTS);
	add_origin(report, doc);
}
