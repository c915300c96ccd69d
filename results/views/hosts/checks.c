/* The hosts' checks. */
#include <stdlib.h>
#include <string.h>

#include "common/map.h"
#include "common/text.h"
#include "results/analysis/host_verdict.h"
#include "results/views/hosts/check_list.h"
#include "results/views/names.h"
#include "results/views/view.h"

struct failure {
	char *line;
	size_t first_host;
	size_t host_count;
};

struct failures {
	struct failure *items;
	size_t count;
	struct map numbers; /* by line */
};

static void count_failure(struct failures *failures, size_t host, const struct check_result *check)
{
	char *line = alloc_printf("%s: %s", check->id, check_summary(check));
	const size_t number = *map_add(&failures->numbers, line, failures->count);

	if (number < failures->count) {
		failures->items[number].host_count++;
		free(line);
		return;
	}
	*LIST_PUSH(*failures) = (struct failure){ line, host, 1 };
}

static void add_failure(struct report *report, const struct document *doc,
			const struct failure *failure)
{
	const char *name = host_name(doc, (int64_t)failure->first_host);
	SCOPED(text_free) struct text hosts = { 0 };

	if (doc->hosts.count == 2 && failure->host_count == 2)
		text_add(&hosts, "both hosts: ");
	else if (failure->host_count > 1)
		text_add(&hosts, "%s and %zu more: ", name, failure->host_count - 1);
	else if (doc->hosts.count > 1)
		text_add(&hosts, "%s: ", name);
	report_item(report, TONE_BAD, "fail", "%s%s", text_string(&hosts), failure->line);
}

/* A short line for each failure, however many hosts have it. */
static void add_failures(struct report *report, const struct document *doc)
{
	struct failures failures = { 0 };

	for (size_t i = 0; i < doc->hosts.count; i++)
		list_for_each(check, doc->hosts.items[i].checks)
			if (check->status == CHECK_FAIL)
				count_failure(&failures, i, check);
	if (failures.count && doc->kind == DOCUMENT_CHECKS)
		report_heading(report, "Failed checks");
	list_for_each(failure, failures) {
		add_failure(report, doc, failure);
		free(failure->line);
	}
	if (failures.count)
		report_item(report, TONE_FAINT, "", "%s to see the details and the fixes",
			    doc->kind == DOCUMENT_CHECKS ? "add --verbose" : "run envcheck");
	free(failures.items);
	map_free(&failures.numbers);
}

/* Beside a measurement, one line names the checks that fail on any host. */
static void add_advice(struct report *report, const struct document *doc)
{
	SCOPED(map_free) struct map seen = { 0 };
	SCOPED(text_free) struct text ids = { 0 };
	size_t distinct = 0;
	size_t hosts = 0, checked = 0;

	list_for_each(host, doc->hosts) {
		bool fails = false;

		list_for_each(check, host->checks) {
			if (check->status != CHECK_FAIL)
				continue;
			fails = true;
			if (*map_add(&seen, check->id, distinct) == distinct) {
				text_add_item(&ids, ", ", "%s", check->id);
				distinct++;
			}
		}
		hosts += fails;
		checked += host->checks.count > 0;
	}
	if (hosts && checked > 1)
		report_note(report, TONE_FAINT, "Not tuned (%zu of %zu%s hosts): %s. Run envcheck.",
			    hosts, checked, checked < doc->hosts.count ? " checked" : "",
			    text_string(&ids));
	else if (hosts)
		report_note(report, TONE_FAINT, "Not tuned: %s. Run envcheck to see the fixes.",
			    text_string(&ids));
}

/* With --require-tuned the checks count in the exit status, and so are part of the result. */
static void add_aside(struct report *report, const struct document *doc)
{
	const bool decides = doc->hosts.count == 1 && doc->hosts.items[0].require_tuned;

	if (decides || report->is_verbose)
		add_failures(report, doc);
	else
		add_advice(report, doc);
	if (decides && doc->hosts.items[0].checks.count)
		check_list_verdict(report, doc, 0);
}

/* With a given cost nothing was measured, so the host's tuning has no bearing on a budget. */
static bool are_irrelevant(const struct document *doc)
{
	bool irrelevant = doc->kind == DOCUMENT_BUDGET && !doc->ops.count;

	list_for_each(host, doc->hosts)
		irrelevant &= !host->require_tuned;
	return irrelevant;
}

static void checks_report(const struct document *doc, struct report *report)
{
	const bool is_aside = doc->kind != DOCUMENT_CHECKS;

	if ((is_aside && report->is_for_others) || are_irrelevant(doc))
		return;
	if (is_aside && !report->shows_detail) {
		add_aside(report, doc);
		return;
	}
	if (doc->hosts.count > MOST_HOSTS_IN_FULL && !report->shows_detail &&
	    doc->verbosity != VERBOSITY_VERBOSE) {
		add_failures(report, doc);
		return;
	}
	for (size_t i = 0; i < doc->hosts.count; i++) {
		if (!doc->hosts.items[i].checks.count)
			continue;
		if (doc->hosts.count > 1)
			report_heading(report, "Host checks: %s", host_name(doc, (int64_t)i));
		else if (is_aside)
			report_heading(report, "Host checks");
		check_list(report, doc, i);
	}
}

static const struct metric_family status_family = {
	"ctxbench_check_status",
	"1 for the status that a host check has, and 0 for the other three."
};

/* Every status has a series at all times, so that an alert never loses the one that it watches. */
static void checks_metrics(const struct document *doc, struct metrics *metrics)
{
	for (size_t i = 0; i < doc->hosts.count; i++) {
		const struct host *host = &doc->hosts.items[i];

		list_for_each(check, host->checks) {
			for (size_t status = 0; check_status_name(status); status++) {
				struct metric *metric =
					metrics_add(metrics, &status_family, (int64_t)i,
						    check->status == status);

				names_label_command(metric, doc);
				metric_label(metric, "check", check->id);
				metric_label(metric, "status", check_status_name(status));
			}
		}
	}
}

static void add_result(struct rule_results *results, const struct document *doc, size_t host,
		       const struct check_result *check)
{
	/* Beside a measurement, the checks count only with --require-tuned. */
	const struct host *checked = &doc->hosts.items[host];
	const bool decides = checked->require_tuned || doc->kind == DOCUMENT_CHECKS;
	const enum rule_status status = host_check_status(doc, checked, check);
	struct rule_result *result = rule_results_printf(
		results, "checks", (int64_t)host, check->id,
		decides || status == RULE_PASS ? status : RULE_SKIPPED, "%s: %s",
		check_status_name(check->status), check_observed(check));

	if (check->status == CHECK_PASS)
		return;
	rule_result_explain(result, check->why);
	rule_result_explain(result, check->remedy);
}

static void checks_rules(const struct document *doc, struct rule_results *results)
{
	for (size_t i = 0; i < doc->hosts.count; i++)
		list_for_each(check, doc->hosts.items[i].checks)
			add_result(results, doc, i, check);
}

const struct view checks_view = { checks_report, checks_metrics, checks_rules };
