/* The rules of a policy, and its verdict. */
#include <string.h>

#include "common/host/cpuset.h"
#include "results/analysis/analysis.h"
#include "results/views/hosts/hosts.h"

#define MOST_RULES_IN_FULL 8U

/* In the order of the report. */
static const struct style {
	enum rule_status status;
	const char *verdict, *tag, *counted;
} styles[] = {
	{ RULE_FAIL, "FAIL", "fail", "broken" },
	{ RULE_INCONCLUSIVE, "INCONCLUSIVE", "unknown", "unknown" },
	{ RULE_PASS, "PASS", "pass", "met" },
};

static const struct style *style_of(enum rule_status status)
{
	const struct style *style = styles;

	while (style->status != status)
		style++;
	return style;
}

const char *validation_tag(enum rule_status status)
{
	return style_of(status)->tag;
}

static const char *observed_of(const struct rule_result *rule)
{
	return rule->observed ? rule->observed : "the host does not show it";
}

/* For programs. The rules of [latency] had their names before the other tests came. */
static char *unique_name_of(const struct rule_result *rule)
{
	return text_equal(rule->section, latency_tests[LATENCY_RING].section)
		       ? alloc_string(rule->rule)
		       : validation_rule_name(rule);
}

static bool has_latency_limit(const struct validation *validation)
{
	list_for_each(rule, validation->rules)
		for (size_t i = 0; i < LATENCY_LIMIT_COUNT; i++)
			if (latency_test_of_section(rule->section) &&
			    text_equal(rule->rule, latency_limits[i].key))
				return true;
	return false;
}

/* `envcheck` judges none, which matters only if its policy has a limit. */
static bool lacks_latency(const struct document *doc, const struct validation *validation)
{
	list_for_each(finding, doc->findings)
		if (text_equal(finding->id, "latency-not-judged"))
			return true;
	return doc->kind == DOCUMENT_SIGNOFF && !has_latency_limit(validation);
}

void validation_verdict(struct report *report, const struct document *doc, size_t host,
			const struct validation *validation)
{
	const struct style *verdict = style_of(validation->verdict);
	const char *cpus = doc->hosts.items[host].cpus_target;
	SCOPED(text_free) struct text subject = { 0 };
	SCOPED(text_free) struct text tally = { 0 };
	SCOPED(text_free) struct text overridden = { 0 };

	for (size_t i = 0; i < COUNT_OF(styles); i++) {
		const size_t count = rule_results_count(&validation->rules, styles[i].status);

		if (count)
			text_add_item(&tally, ", ", "%zu%s %s", count,
				      tally.length ? ""
				      : count == 1 ? " rule"
						   : " rules",
				      styles[i].counted);
	}
	if (lacks_latency(doc, validation))
		text_add_item(&tally, "; ", "no latency was judged");
	if (cpus)
		text_add(&subject, "CPU%s %s of ", strpbrk(cpus, ",-") ? "s" : "", cpus);
	if (validation->overridden)
		text_add(&overridden, " (overridden: %s)", validation->overridden);
	(doc->hosts.count > 1 ? report_note : report_verdict)(
		report, tone_of_rule(validation->verdict), "%s: %s%s, by %s%s: %s",
		verdict->verdict, text_string(&subject), host_name(doc, (int64_t)host),
		validation->policy ? validation->policy : "the default policy",
		text_string(&overridden), tally.length ? tally.bytes : "no rule to judge");
	if (doc->hosts.count == 1)
		report_verdict_in_short(report, "%s: %s%s", verdict->verdict, text_string(&tally),
					validation->overridden ? "; the policy was overridden"
							       : "");
}

bool validation_breaks(const struct validation *validation, const struct latency_test_spec *test,
		       const char *key, int64_t cpu)
{
	list_for_each(rule, validation->rules) {
		if (rule->status != RULE_FAIL || !text_equal(rule->section, test->section) ||
		    (key && !text_equal(rule->rule, key)))
			continue;

		const struct cpuset cpus = cpuset_of_list(rule->cpus);

		if (cpu == UNKNOWN_COUNT || cpuset_has(&cpus, (int)MIN(cpu, LIMIT_CPUS)))
			return true;
	}
	return false;
}

/* The limits come last in a verdict, and matter most. */
char *validation_deciding_rules(const struct validation *validation)
{
	struct text names = { 0 };

	for (size_t i = validation->rules.count; validation->verdict != RULE_PASS && i-- > 0;) {
		const struct rule_result *rule = &validation->rules.items[i];
		SCOPED_FREE char *name = validation_rule_name(rule);

		if (rule->status == validation->verdict)
			text_add_item(&names, ", ", "%s%s", name,
				      rule->status == RULE_FAIL ? "" : " (unknown)");
	}
	return text_take(&names);
}

/* With a `host`, a check is given by its summary, or with --verbose by all that it says. */
static void add_rule(struct report *report, int width, const struct rule_result *rule,
		     const struct host *host)
{
	const bool is_check = text_equal(rule->section, "checks");
	const struct check_result *check = is_check && host ? host_check(host, rule->rule) : NULL;
	const char *observed =
		check && check->summary && !report->is_verbose ? check->summary : observed_of(rule);
	SCOPED_FREE char *name = validation_rule_name(rule);
	SCOPED_FREE char *tag = alloc_printf("%-*s  %s", width, validation_tag(rule->status), name);

	if (is_check || text_equal(rule->observed, rule->wanted))
		report_item(report, tone_of_rule(rule->status), tag, "%s", observed);
	else
		report_item(report, tone_of_rule(rule->status), tag, "%s (wanted: %s)", observed,
			    rule->wanted ?: "unknown");
	if (check && check->why && report->is_verbose)
		report_item(report, TONE_FAINT, "", "why it matters: %s", check->why);
	if (rule->remedy)
		report_code(report, rule->remedy);
}

void validation_list(struct report *report, const struct validation *validation, bool with_passes,
		     const struct host *host)
{
	int width = 0;

	list_for_each(rule, validation->rules)
		width = MAX(width, (int)strlen(validation_tag(rule->status)));
	for (size_t i = 0; i < COUNT_OF(styles); i++)
		list_for_each(rule, validation->rules)
			if (rule->status == styles[i].status &&
			    (with_passes || rule->status != RULE_PASS))
				add_rule(report, width, rule, host);
}

static void add_passes(struct report *report, const struct validation *validation)
{
	SCOPED(text_free) struct text names = { 0 };

	list_for_each(rule, validation->rules)
		if (rule->status == RULE_PASS)
			text_add_item(&names, ", ", "%s", rule->rule);
	report_fact(report, TONE_GOOD, "pass", names.bytes);
}

/* Of many hosts, only what is not met is shown. */
static void validation_report(const struct document *doc, struct report *report)
{
	const bool is_alone = doc->hosts.count == 1;

	for (size_t i = 0; i < doc->hosts.count; i++) {
		const struct validation *validation = host_validation(doc, &doc->hosts.items[i]);

		if (!validation || (!is_alone && validation->verdict == RULE_PASS))
			continue;

		const bool folds =
			!report->is_verbose && validation->rules.count > MOST_RULES_IN_FULL;

		if (doc->kind == DOCUMENT_SIGNOFFS)
			report_heading(report, "What to do on %s", host_name(doc, (int64_t)i));
		validation_verdict(report, doc, i, validation);
		validation_list(report, validation, is_alone && !folds,
				doc->kind == DOCUMENT_SIGNOFFS ? &doc->hosts.items[i] : NULL);
		if (is_alone && folds)
			add_passes(report, validation);
		check_list_boot_line(report, &doc->hosts.items[i]);
	}
}

/* Every status has a series at all times, so that an alert never loses the one that it watches. */
static void add_series(struct metrics *metrics, const struct document *doc, size_t host,
		       enum rule_status current, const char *rule)
{
	for (size_t status = 0; rule_status_name(status); status++) {
		struct metric *metric =
			rule ? command_metric(
				       metrics, doc, (int64_t)host, current == status,
				       "ctxbench_policy_rule_status",
				       "1 for the status that a rule has, and 0 for the other two.")
			     : command_metric(
				       metrics, doc, (int64_t)host, current == status,
				       "ctxbench_policy_verdict",
				       "1 for the verdict of the policy, and 0 for the other two.");

		metric_label(metric, "rule", rule);
		metric_label(metric, "status", rule_status_name(status));
	}
}

static void validation_metrics(const struct document *doc, struct metrics *metrics)
{
	for (size_t i = 0; i < doc->hosts.count; i++) {
		const struct validation *validation = host_validation(doc, &doc->hosts.items[i]);

		if (validation)
			add_series(metrics, doc, i, validation->verdict, NULL);
		for (size_t j = 0; validation && j < validation->rules.count; j++) {
			SCOPED_FREE char *name = unique_name_of(&validation->rules.items[j]);

			add_series(metrics, doc, i, validation->rules.items[j].status, name);
		}
	}
}

static void validation_rules(const struct document *doc, struct rule_results *results)
{
	for (size_t i = 0; i < doc->hosts.count; i++) {
		const struct validation *validation = host_validation(doc, &doc->hosts.items[i]);

		if (validation && !validation->rules.count)
			rule_results_printf(results, "policy", (int64_t)i, "rules",
					    RULE_INCONCLUSIVE, "no rule to judge");
		for (size_t j = 0; validation && j < validation->rules.count; j++) {
			const struct rule_result *rule = &validation->rules.items[j];
			SCOPED_FREE char *name = unique_name_of(rule);

			rule_result_explain(rule_results_printf(results, "policy", (int64_t)i, name,
								rule->status, "%s (wanted: %s)",
								observed_of(rule),
								rule->wanted ?: "unknown"),
					    rule->remedy);
		}
	}
}

const struct view validation_view = { validation_report, validation_metrics, validation_rules };

static void policy_report(const struct document *doc, struct report *report)
{
	const struct validation *validation = doc->validation;

	if (!report->is_verbose || !validation->policy_text)
		return;
	report_heading(report, "The policy");
	report_fact(report, TONE_PLAIN, "file", validation->policy);
	report_fact(report, TONE_PLAIN, "SHA-256", validation->policy_sha256);
	report_code(report, validation->policy_text);
}

const struct view policy_view = { policy_report };
