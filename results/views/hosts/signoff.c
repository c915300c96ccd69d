/* The report of `ctxbench validate`: the verdict, the host, each CPU, each rule, and what to do. */
#include "common/host/cpuset.h"
#include "common/units.h"
#include "results/views/hosts/validation.h"
#include "results/views/latency.h"
#include "results/views/names.h"
#include "results/views/series_text.h"
#include "results/views/view.h"

#define MOST_CPUS_WITH_ACTIVITY 8U

static int cpu_of(const struct point *point)
{
	return point->member_cpus.count ? (int)MIN(point->member_cpus.items[0], LIMIT_CPUS)
					: CPU_NONE;
}

static void add_host(struct report *report, const struct document *doc)
{
	const struct host *host = &doc->hosts.items[0];
	const struct config *ring = &doc->points.items[0].config;
	struct table *table = report_table(report, table_pair_columns);
	SCOPED_FREE char *boot =
		names_joined(host->boot_parameters.items, host->boot_parameters.count, " ");
	SCOPED(text_free) struct text machine = { 0 }, labels = { 0 }, sched = { 0 };

	names_add_host(&machine, host->name, host);
	names_add_labels(&labels, " ", host);
	text_add(&sched, "%s", ring->sched ?: "");
	if (ring->priority != UNKNOWN_COUNT)
		text_add(&sched, ", priority %d", (int)MIN(ring->priority, INT_MAX));
	table_pair(table, "host", machine.bytes);
	table_pair(table, "labels", labels.bytes);
	table_pair(table, "boot line", *boot ? boot : "no tuning parameters");
	table_pair(table, "policy",
		   doc->validation->policy
			   ?: "none given: the five core checks, and stable figures");
	table_pair(table, "scheduling", sched.bytes);
}

static bool is_at_fault(const struct rule_result *rule, int cpu)
{
	struct cpuset cpus;
	struct error ignored;

	return rule->status == RULE_FAIL && text_equal(rule->section, "latency") && rule->cpus &&
	       cpuset_parse_list(rule->cpus, CPU_NONE, &cpus, &ignored) == 0 &&
	       cpuset_has(&cpus, cpu);
}

/* With a NULL `name`, any limit. */
static bool breaks_limit(const struct validation *validation, const char *name,
			 const struct point *point)
{
	for (size_t i = 0; i < validation->rules.count; i++)
		if ((!name || text_equal(validation->rules.items[i].rule, name)) &&
		    is_at_fault(&validation->rules.items[i], cpu_of(point)))
			return true;
	return false;
}

static void add_cpu(struct table *table, const struct validation *validation,
		    const struct point *point)
{
	const struct tail *tail = point->tail_ns;
	const struct {
		const char *rule;
		double ns;
	} times[] = {
		{ "max-p99", tail ? tail->hops.p99 : NAN },
		{ "max-p999", tail ? tail->hops.p999 : NAN },
		{ "max", tail ? tail->hops.max : NAN },
	};

	table_count(table, cpu_of(point));
	table_time(table, series_figure_tone(&point->series),
		   point->below_resolution ? NAN : point->switch_ns.median);
	for (size_t i = 0; i < COUNT_OF(times); i++)
		table_time(table,
			   breaks_limit(validation, times[i].rule, point) ? TONE_BAD : TONE_PLAIN,
			   times[i].ns);
	table_count(table, tail && tail->activity ? tail->activity->interrupts : UNKNOWN_COUNT);
	table_count(table, tail ? tail->hops.samples : UNKNOWN_COUNT);
	series_status_cell(table, &point->series);
}

static void add_cpus(struct report *report, const struct document *doc)
{
	static const struct column_spec columns[] = {
		{ "CPU", COLUMN_NUMBER },
		{ "switch cost", COLUMN_NUMBER, .brief = "cost" },
		{ "P99", COLUMN_NUMBER },
		{ "P99.9", COLUMN_NUMBER },
		{ "maximum", COLUMN_NUMBER },
		{ "interrupts", COLUMN_NUMBER },
		{ "hops", COLUMN_NUMBER, .spare = 1 },
		{ "the cost is", COLUMN_PROSE },
		{ 0 },
	};
	double elapsed_ns = NAN, observed_percent = NAN;

	report_heading(report, "Each CPU");

	struct table *table = report_table(report, columns);

	for (size_t i = 0; i < doc->points.count; i++) {
		const struct tail *tail = doc->points.items[i].tail_ns;

		add_cpu(table, doc->validation, &doc->points.items[i]);
		elapsed_ns = fmin(elapsed_ns, tail ? tail->elapsed : NAN);
		observed_percent = fmin(observed_percent, tail ? tail->observed_percent : NAN);
	}
	if (!isnan(observed_percent))
		report_note(report, TONE_FAINT,
			    "P99, P99.9 and the maximum are times of one hop, in which one task "
			    "wakes another. Hops were timed on all these CPUs at once for %s, and "
			    "cover at least %.0f%% of that time.",
			    units_time(elapsed_ns).text, floor(observed_percent));
}

/* A brief report has the rules that are not met only once, with their remedies. */
static void add_rules(struct report *report, const struct validation *validation)
{
	static const struct column_spec columns[] = {
		{ "status" }, { "rule" }, { "CPUs" }, { "wanted" }, { "observed", COLUMN_PROSE },
		{ 0 },
	};

	struct table *table = NULL;

	for (size_t i = 0; i < validation->rules.count; i++) {
		const struct rule_result *rule = &validation->rules.items[i];

		if (!report->is_verbose && rule->status != RULE_PASS)
			continue;
		if (!table) {
			report_heading(report, report->is_verbose ? "Each rule of the policy"
								  : "Rules that are met");
			table = report_table(report, columns);
		}
		table_text(table, tone_of_rule(rule->status), validation_tag(rule->status));
		table_text(table, TONE_PLAIN, rule->rule);
		table_text(table, TONE_PLAIN, rule->cpus);
		table_text(table, TONE_PLAIN, rule->wanted);
		table_text(table, TONE_PLAIN, rule->observed);
	}
}

static void add_remedy(struct report *report, const struct host *host,
		       const struct rule_result *rule)
{
	const struct check_result *check =
		text_equal(rule->section, "checks") ? host_check(host, rule->rule) : NULL;
	const enum tone tone = tone_of_rule(rule->status);
	const char *observed = check && check->summary && !report->is_verbose ? check->summary : rule->observed ?: "the host does not show it";
	SCOPED_FREE char *tag = alloc_printf("%-7s  %s", validation_tag(rule->status), rule->rule);

	if (check || !rule->wanted)
		report_item(report, tone, tag, "%s", observed);
	else
		report_item(report, tone, tag, "%s (wanted: %s)", observed, rule->wanted);
	if (check && check->why && report->is_verbose)
		report_item(report, TONE_FAINT, "", "why it matters: %s", check->why);
	if (rule->remedy)
		report_code(report, rule->remedy);
}

static void add_activities(struct report *report, const struct document *doc)
{
	size_t shown = 0;

	for (size_t i = 0; i < doc->points.count && shown < MOST_CPUS_WITH_ACTIVITY; i++) {
		const struct point *point = &doc->points.items[i];
		SCOPED_FREE char *seen =
			point->tail_ns && breaks_limit(doc->validation, NULL, point)
				? activity_text(point->tail_ns->activity, report->is_verbose)
				: NULL;

		if (seen)
			report_item(report, TONE_PLAIN, shown++ ? "" : "also ran", "CPU %d: %s",
				    cpu_of(point), seen);
	}
}

static void add_remedies(struct report *report, const struct document *doc)
{
	static const enum rule_status order[] = { RULE_FAIL, RULE_INCONCLUSIVE };
	const struct validation *validation = doc->validation;

	report_heading(report, "What to do");
	for (size_t i = 0; i < COUNT_OF(order); i++) {
		for (size_t j = 0; j < validation->rules.count; j++)
			if (validation->rules.items[j].status == order[i])
				add_remedy(report, &doc->hosts.items[0],
					   &validation->rules.items[j]);
		if (order[i] == RULE_FAIL)
			add_activities(report, doc);
	}
}

static void signoff_report(const struct document *doc, struct report *report)
{
	validation_verdict(report, doc, 0, doc->validation);
	add_host(report, doc);
	add_cpus(report, doc);
	add_rules(report, doc->validation);
	if (doc->validation->verdict != RULE_PASS)
		add_remedies(report, doc);
}

const struct view signoff_view = { signoff_report };
