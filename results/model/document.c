#include "results/model/document.h"

#include <string.h>
#include <time.h>

#include "common/cli/program.h"
#include "common/cli/version.h"
#include "common/text.h"

static const struct field tool_fields[] = {
	FIELD(struct tool, version, FIELD_STRING),
	FIELD(struct tool, build, FIELD_STRING),
	FIELD(struct tool, subcommand, FIELD_STRING),
	FIELD(struct tool, command, FIELD_STRING, .is_list = true),
	{ 0 },
};
static const struct schema tool_schema = { sizeof(struct tool), tool_fields };

static const struct field rule_fields[] = {
	FIELD(struct rule_record, cv_percent, FIELD_NUMBER),
	FIELD(struct rule_record, min_time_ns, FIELD_NUMBER),
	FIELD(struct rule_record, max_time_ns, FIELD_NUMBER),
	FIELD(struct rule_record, max_runs, FIELD_COUNT),
	FIELD(struct rule_record, keep_all, FIELD_FLAG, .always = true),
	FIELD(struct rule_record, baseline, FIELD_STRING),
	FIELD(struct rule_record, estimator, FIELD_STRING),
	{ 0 },
};
const struct schema rule_record_schema = { sizeof(struct rule_record), rule_fields };

static const struct field finding_fields[] = {
	FIELD(struct finding, host, FIELD_COUNT),
	FIELD(struct finding, id, FIELD_STRING, .required = true),
	FIELD(struct finding, warning, FIELD_FLAG),
	FIELD(struct finding, text, FIELD_STRING, .required = true),
	{ 0 },
};
const struct schema finding_schema = { sizeof(struct finding), finding_fields };

static CHOICE_NAMES(kind_name, "", "checks", "plan", "figures", "trace", "signoff", "signoffs",
		    "budget", "comparison", "drift", "trend", "published", "reproduction",
		    "explanation");

#define DOCUMENT(...) FIELD(struct document, __VA_ARGS__)

static const struct field document_fields[] = {
	DOCUMENT(format, FIELD_STRING, .required = true),
	DOCUMENT(version, FIELD_COUNT, .required = true),
	DOCUMENT(kind, FIELD_CHOICE, .names = kind_name),
	DOCUMENT(tool, FIELD_RECORD, .schema = &tool_schema),
	DOCUMENT(started, FIELD_STRING),
	DOCUMENT(elapsed_ns, FIELD_NUMBER),
	DOCUMENT(estimated_ns, FIELD_NUMBER),
	DOCUMENT(partial, FIELD_FLAG),
	DOCUMENT(strict, FIELD_FLAG),
	DOCUMENT(rule, FIELD_POINTER, .schema = &rule_record_schema),
	DOCUMENT(hosts, FIELD_RECORDS(&host_schema), .always = true),
	DOCUMENT(points, FIELD_RECORDS(&point_schema), .always = true),
	DOCUMENT(ops, FIELD_RECORDS(&op_result_schema), .always = true),
	DOCUMENT(latency, FIELD_RECORDS(&latency_schema)),
	DOCUMENT(traces, FIELD_RECORDS(&trace_schema)),
	DOCUMENT(budgets, FIELD_RECORDS(&budget_schema)),
	DOCUMENT(findings, FIELD_RECORDS(&finding_schema)),
	DOCUMENT(validation, FIELD_POINTER, .schema = &validation_schema),
	DOCUMENT(explanation, FIELD_POINTER, .schema = &explanation_schema),
	DOCUMENT(comparison, FIELD_POINTER, .schema = &comparison_schema),
	DOCUMENT(reproduction, FIELD_POINTER, .schema = &reproduction_schema),
	DOCUMENT(trend, FIELD_POINTER, .schema = &trend_schema),
	DOCUMENT(analysis, FIELD_RECORD, .schema = &analysis_schema),
	{ 0 },
};
const struct schema document_schema = { sizeof(struct document), document_fields,
					offsetof(struct document, later_keys) };

const struct host *document_host(const struct document *doc, int64_t host)
{
	return (uint64_t)host < doc->hosts.count ? &doc->hosts.items[host] : NULL;
}

const struct explanation *document_explanation(const struct document *doc, int64_t host)
{
	if (host == 0 && doc->explanation)
		return doc->explanation;
	return document_host(doc, host) ? doc->hosts.items[host].explanation : NULL;
}

const char *document_host_started(const struct document *doc, const struct host *host)
{
	/* These two are dated by when they were put together, which is not when a host was
	 * measured. */
	const bool is_own =
		!doc->comparison &&
		(!doc->reproduction || host - doc->hosts.items == doc->reproduction->measured_host);

	return host->started ? host->started : is_own ? doc->started : NULL;
}

double document_time_s(const char *date)
{
	struct tm time = { 0 }, zone = { 0 };
	const char *rest = date ? strptime(date, "%Y-%m-%d", &time) : NULL;

	if (rest && *rest)
		rest = strptime(rest + 1, "%H:%M:%S", &time);
	if (!rest)
		return NAN;
	if (!strptime(rest + strspn(rest, ".0123456789"), "%z", &zone))
		zone.tm_gmtoff = 0;
	return (double)(timegm(&time) - zone.tm_gmtoff);
}

static const char *subcommand;

void document_set_subcommand(const char *name)
{
	subcommand = name;
}

/* An interrupted run can have planned figures too, beside measured ones. */
static bool is_plan(const struct document *doc)
{
	unsigned statuses = 0;

	list_for_each(point, doc->points)
		statuses |= 1U << point->status;
	list_for_each(op, doc->ops)
		statuses |= 1U << op->status;
	return !isnan(doc->estimated_ns) ||
	       (statuses & ~(1U << FIGURE_SKIPPED)) == 1U << FIGURE_PLANNED;
}

static bool is_signoffs(const struct document *doc)
{
	list_for_each(host, doc->hosts)
		if (!host->validation)
			return false;
	list_for_each(point, doc->points)
		if (!point->per_cpu)
			return false;
	return doc->hosts.count > 1 && doc->latency.count && !doc->ops.count;
}

static enum document_kind kind_by_content(const struct document *doc)
{
	const bool has_figures = doc->points.count || doc->ops.count;

	if (doc->comparison)
		return has_figures ? DOCUMENT_COMPARISON : DOCUMENT_DRIFT;
	if (doc->trend)
		return DOCUMENT_TREND;
	if (doc->reproduction)
		return doc->reproduction->measured_host == UNKNOWN_COUNT ? DOCUMENT_PUBLISHED
									 : DOCUMENT_REPRODUCTION;
	if (is_plan(doc))
		return DOCUMENT_PLAN;
	if (is_signoffs(doc))
		return DOCUMENT_SIGNOFFS;
	if ((has_figures || doc->latency.count) && doc->hosts.count > 1)
		return DOCUMENT_FIGURES;
	if (doc->validation && (doc->points.count || doc->latency.count) && doc->hosts.count == 1)
		return DOCUMENT_SIGNOFF;
	if (document_explanation(doc, 0))
		return DOCUMENT_EXPLANATION;
	if (doc->budgets.count)
		return DOCUMENT_BUDGET;
	if (doc->traces.count)
		return DOCUMENT_TRACE;
	return has_figures ? DOCUMENT_FIGURES : DOCUMENT_CHECKS;
}

/* Views rely on this, and a file may have been edited. */
static bool fits_its_kind(const struct document *doc)
{
	switch (doc->kind) {
	case DOCUMENT_UNSTATED:
		return false;
	case DOCUMENT_CHECKS:
		return !doc->points.count && !doc->ops.count;
	case DOCUMENT_SIGNOFF:
		return doc->validation && doc->hosts.count == 1;
	case DOCUMENT_SIGNOFFS:
		return is_signoffs(doc);
	case DOCUMENT_COMPARISON:
	case DOCUMENT_DRIFT:
		return doc->comparison;
	case DOCUMENT_EXPLANATION:
		return document_explanation(doc, 0) && doc->hosts.count == 1;
	case DOCUMENT_TREND:
		return doc->trend;
	case DOCUMENT_PUBLISHED:
		return doc->reproduction;
	case DOCUMENT_REPRODUCTION:
		return doc->reproduction && document_host(doc, doc->reproduction->measured_host);
	default:
		return true;
	}
}

/* The first release stated only its command line. */
static void derive_from_command(struct document *doc)
{
	static const char *const released[] = { "run",	   "matrix",	"ops",
						"trace",   "budget",	"show",
						"compare", "published", "reproduce" };
	struct tool *tool = &doc->tool;
	const char *found = "envcheck";

	if (tool->subcommand || !tool->command.count)
		return;
	for (size_t i = 0; tool->command.count > 1 && i < COUNT_OF(released); i++)
		if (text_equal(tool->command.items[1], released[i]))
			found = released[i];
	tool->subcommand = alloc_string(found);
	for (size_t i = 0; doc->hosts.count && i < tool->command.count; i++)
		doc->hosts.items[0].require_tuned |=
			text_equal(tool->command.items[i], "--require-tuned");
}

void document_upgrade(struct document *doc)
{
	derive_from_command(doc);
	schema_clear(&analysis_schema, &doc->analysis);
	if (!fits_its_kind(doc))
		doc->kind = kind_by_content(doc);
}

void document_init(struct document *doc)
{
	schema_init(&document_schema, doc);
	doc->format = alloc_string(DOCUMENT_FORMAT);
	doc->version = DOCUMENT_VERSION;
}

void document_name_tool(struct document *doc)
{
	doc->tool.version = alloc_string(VERSION);
	doc->tool.build = alloc_string(version_build());
	doc->tool.subcommand = alloc_string(subcommand);
	for (const char *const *word = program_arguments(); *word; word++)
		LIST_ADD(doc->tool.command,
			 alloc_string(doc->tool.command.count ? *word
							      : program_invocation_short_name));
}

void document_start(struct document *doc)
{
	const time_t now = time(NULL);
	char stamp[32];
	struct tm utc;

	document_init(doc);
	document_name_tool(doc);
	if (gmtime_r(&now, &utc) && strftime(stamp, sizeof(stamp), "%Y-%m-%dT%H:%M:%SZ", &utc))
		doc->started = alloc_string(stamp);
}

void document_clear(struct document *doc)
{
	schema_clear(&document_schema, doc);
}

void document_add_finding(struct document *doc, int64_t host, const char *id, bool warning,
			  const char *format, ...)
{
	LIST_ADD(doc->findings,
		 ((struct finding){ host, alloc_string(id), warning, TEXT_FORMATTED(format) }));
}
