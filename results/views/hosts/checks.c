/* The hosts' checks. */
#include <stdlib.h>
#include <string.h>

#include "results/analysis/analysis.h"
#include "results/views/hosts/hosts.h"

#define MOST_HOSTS_IN_FULL 2U /* with more, the grid tells the rest */
#define LONGEST_TARGETS_BYTES 40
#define MOST_CHECKS_IN_FULL 8U /* so few were asked for by name */
#define MOST_WAITING_WARNINGS 3U

/* In the order of the report. */
static const struct group {
	enum check_status status;
	enum tone tone;
	const char *tag, *counted;
} groups[] = {
	{ CHECK_FAIL, TONE_BAD, "fail", "failed" },
	{ CHECK_WARN, TONE_WARN, "warn", "warned" },
	{ CHECK_UNKNOWN, TONE_FAINT, "unknown", "unknown" },
	{ CHECK_PASS, TONE_GOOD, "pass", "passed" },
	{ CHECK_PASS, TONE_PLAIN, "info", "for information" },
};

static const struct group *group_of(const struct check_result *check)
{
	const struct group *group = groups;

	while (group->status != check->status)
		group++;
	return group + (check->status == CHECK_PASS && !check->judged);
}

static const char *check_observed(const struct check_result *check)
{
	return check->observed ? check->observed : check_status_name(check->status);
}

static const char *check_summary(const struct check_result *check)
{
	return check->summary ? check->summary : check_observed(check);
}

static void check_list_verdict(struct report *report, const struct document *doc, size_t index)
{
	static const char *const words[] = {
		[RULE_PASS] = "PASS", [RULE_INCONCLUSIVE] = "INCONCLUSIVE", [RULE_FAIL] = "FAIL"
	};
	const struct host *host = &doc->hosts.items[index];
	const enum rule_status verdict = host_verdict(doc, host);
	const char *cpus = host->cpus_target;
	size_t counts[COUNT_OF(groups)] = { 0 };
	SCOPED(text_free) struct text subject = { 0 }, tally = { 0 };
	enum tone tone = verdict == RULE_PASS ? TONE_GOOD : TONE_WARN;
	const bool decides = doc->kind == DOCUMENT_CHECKS || host->require_tuned;
	bool any_known = false;

	list_for_each(check, host->checks)
		counts[group_of(check) - groups]++;
	for (size_t i = 0; i < COUNT_OF(groups); i++) {
		if (counts[i])
			text_add_item(&tally, ", ", "%zu %s", counts[i], groups[i].counted);
		if (counts[i] && groups[i].tone >= TONE_WARN)
			tone = TONE_WARN;
		any_known |= counts[i] && groups[i].status != CHECK_UNKNOWN;
	}
	if (doc->kind != DOCUMENT_CHECKS)
		text_add(&subject, "host tuning, for ");
	if (cpus && strlen(cpus) <= LONGEST_TARGETS_BYTES)
		text_add(&subject, "CPU%s %s of ", strpbrk(cpus, ",-") ? "s" : "", cpus);
	(decides && doc->hosts.count == 1 ? report_verdict : report_note)(
		report,
		verdict == RULE_FAIL ? TONE_BAD
		: any_known	     ? tone
				     : TONE_WARN,
		"%s%s: %s%s: %s",
		verdict == RULE_PASS && !any_known ? "NOTHING FAILED" : words[verdict],
		doc->strict || host->strict ? " (strict)" : "", text_string(&subject),
		host_name(doc, (int64_t)index), text_string(&tally));
}

struct listing {
	struct report *report;
	const struct document *doc;
	const struct host *host;
	const struct validation *validation;
	int tag_width;
	bool is_brief;
	bool folds_warnings; /* there are many, and failures to fix first */
};

static bool needs_fixing(const struct check_result *check)
{
	return check->status == CHECK_FAIL || check->status == CHECK_WARN;
}

/* A brief list gives the remedies for the next job: warnings wait until nothing fails. */
static bool shows_remedy(const struct listing *list, const struct check_result *check)
{
	if (!check->remedy)
		return false;
	if (check->status == CHECK_PASS) /* it tells of a choice */
		return list->host->checks.count <= MOST_CHECKS_IN_FULL;
	if (!list->is_brief)
		return true;
	if (list->validation)
		return false;
	return host_check_fails(list->doc, list->host, check) ||
	       host_verdict(list->doc, list->host) != RULE_FAIL;
}

static void add_check(const struct listing *list, const struct group *group,
		      const struct check_result *check)
{
	SCOPED_FREE char *tag = alloc_printf("%-*s  %s", list->tag_width, group->tag, check->id);

	report_item(list->report, group->tone, tag, "%s",
		    list->is_brief ? check_summary(check) : check_observed(check));
	if (!list->is_brief && needs_fixing(check) && check->why)
		report_item(list->report, TONE_FAINT, "", "why: %s", check->why);
	if (shows_remedy(list, check))
		report_code(list->report, list->is_brief && check->brief_remedy
						  ? check->brief_remedy
						  : check->remedy);
}

/* An unknown check keeps its own line where it decides the verdict. */
static bool is_folded(const struct listing *list, const struct check_result *check)
{
	if (check->status == CHECK_WARN)
		return list->folds_warnings && !host_check_fails(list->doc, list->host, check);
	if (!list->is_brief || needs_fixing(check))
		return false;
	if (check->status == CHECK_PASS || list->validation)
		return true;
	return !host_check_fails(list->doc, list->host, check) &&
	       !(check->core && host_verdict(list->doc, list->host) == RULE_INCONCLUSIVE);
}

/* The policy's own report has the verdict, and the checks that it requires. */
static bool is_a_rule(const struct validation *validation, const struct check_result *check)
{
	for (size_t i = 0; validation && i < validation->rules.count; i++)
		if (text_equal(validation->rules.items[i].rule, check->id))
			return true;
	return false;
}

static bool is_listed(const struct listing *list, const struct check_result *check)
{
	return !is_a_rule(list->validation, check) &&
	       (check->status != CHECK_PASS || list->doc->hosts.count <= MOST_HOSTS_IN_FULL);
}

static void add_group(const struct listing *list, const struct group *group)
{
	SCOPED(text_free) struct text folded = { 0 };

	list_for_each(check, list->host->checks) {
		if (group_of(check) != group || !is_listed(list, check))
			continue;
		if (is_folded(list, check))
			text_add_item(&folded, ", ", "%s", check->id);
		else
			add_check(list, group, check);
	}
	report_fact(list->report, group->tone, group->tag, folded.bytes);
}

void check_list_boot_line(struct report *report, const struct host *host)
{
	if (!host->boot_line)
		return;
	report_note(report, TONE_PLAIN,
		    "Boot line: set these kernel parameters (replace old values), then reboot.");
	report_code(report, host->boot_line);
	list_for_each(note, host->boot_notes)
		report_note(report, TONE_PLAIN, "(%s)", *note);
}

/* One host's checks, the worst first. */
static void check_list(struct report *report, const struct document *doc, size_t index)
{
	const struct host *host = &doc->hosts.items[index];
	struct listing list = { report, doc, host, host_validation(doc, host) };
	bool any_listed = false;
	size_t warnings = 0;

	list.is_brief = !report->is_verbose && host->checks.count > MOST_CHECKS_IN_FULL;
	list_for_each(check, host->checks)
		warnings += check->status == CHECK_WARN;
	list.folds_warnings = list.is_brief && warnings > MOST_WAITING_WARNINGS &&
			      host_verdict(doc, host) == RULE_FAIL;
	list_for_each(check, host->checks) {
		any_listed |= is_listed(&list, check);
		if (!is_folded(&list, check))
			list.tag_width = MAX(list.tag_width, (int)strlen(group_of(check)->tag));
	}
	if (!list.validation)
		check_list_verdict(report, doc, index);
	else if (any_listed)
		report_heading(report, "Checks of %s that the policy does not require",
			       host_name(doc, (int64_t)index));
	for (size_t i = 0; i < COUNT_OF(groups); i++)
		add_group(&list, &groups[i]);
	if (!list.validation)
		check_list_boot_line(report, host);
	if (list.is_brief)
		report_note(report, TONE_FAINT,
			    "--verbose shows every check, with its reason and its fix.");
}

static void add_failure(struct report *report, const struct document *doc, const struct host *first,
			size_t hosts, const char *line)
{
	const char *name = host_name(doc, first - doc->hosts.items);

	if (doc->hosts.count == 2 && hosts == 2)
		report_item(report, TONE_BAD, "fail", "both hosts: %s", line);
	else if (hosts > 1)
		report_item(report, TONE_BAD, "fail", "%s and %zu more: %s", name, hosts - 1, line);
	else if (doc->hosts.count > 1)
		report_item(report, TONE_BAD, "fail", "%s: %s", name, line);
	else
		report_fact(report, TONE_BAD, "fail", line);
}

/* A short line for each failure, however many hosts have it. */
static void add_failures(struct report *report, const struct document *doc)
{
	SCOPED(map_free) struct map hosts = { 0 }; /* how many have each line */
	SCOPED(list_free_words) struct word_list lines = { 0 };
	SCOPED_LIST LIST_OF(const struct host *) firsts = { 0 };

	list_for_each(host, doc->hosts) {
		list_for_each(check, host->checks) {
			SCOPED_FREE char *line =
				alloc_printf("%s: %s", check->id, check_summary(check));

			if (check->status == CHECK_FAIL && !(*map_add(&hosts, line, 0))++) {
				LIST_ADD(lines, alloc_string(line));
				LIST_ADD(firsts, host);
			}
		}
	}
	if (!lines.count)
		return;
	if (doc->kind == DOCUMENT_CHECKS)
		report_heading(report, "Failed checks");
	for (size_t i = 0; i < lines.count; i++)
		add_failure(report, doc, firsts.items[i], *map_find(&hosts, lines.items[i]),
			    lines.items[i]);
	report_item(report, TONE_FAINT, "", "%s to see the details and the fixes",
		    doc->kind == DOCUMENT_CHECKS ? "add --verbose" : "run envcheck");
}

/* Beside a measurement, one line names the checks that fail on any host. */
static void add_advice(struct report *report, const struct document *doc)
{
	SCOPED(map_free) struct map seen = { 0 };
	SCOPED(text_free) struct text ids = { 0 };
	size_t hosts = 0, checked = 0;

	list_for_each(host, doc->hosts) {
		bool fails = false;

		list_for_each(check, host->checks) {
			if (check->status != CHECK_FAIL)
				continue;
			fails = true;
			if (!(*map_add(&seen, check->id, 0))++)
				text_add_item(&ids, ", ", "%s", check->id);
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

/* Every status has a series at all times, so that an alert never loses the one that it watches. */
static void checks_metrics(const struct document *doc, struct metrics *metrics)
{
	for (size_t i = 0; i < doc->hosts.count; i++) {
		const struct host *host = &doc->hosts.items[i];

		list_for_each(check, host->checks) {
			for (size_t status = 0; check_status_name(status); status++) {
				struct metric *metric = command_metric(
					metrics, doc, (int64_t)i, check->status == status,
					"ctxbench_check_status",
					"1 for the status that a host check has, and 0 for the "
					"other three.");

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
