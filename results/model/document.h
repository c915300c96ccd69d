/* The result document, which envcheck and every subcommand fill and every writer reads. */
#pragma once

#include "results/model/derived/analysis.h"
#include "results/model/derived/budget.h"
#include "results/model/derived/comparison.h"
#include "results/model/derived/reproduction.h"
#include "results/model/derived/trend.h"
#include "results/model/host.h"
#include "results/model/op.h"
#include "results/model/point.h"
#include "results/model/trace.h"

#define DOCUMENT_FORMAT "ctxbench"
#define DOCUMENT_VERSION 1

struct tool {
	char *version;
	char *build;
	char *subcommand; /* "run", or "envcheck" */
	LIST_OF(char *) command;
};

/* The stopping rule that was in force. */
struct rule_record {
	double cv_percent;
	double min_time_ns;
	double max_time_ns;
	int64_t max_runs;
	bool keep_all;
	char *baseline;
	char *estimator; /* the method that chose the runs; NULL for that of the first release */
};

/* Something learnt while measuring or reading, as a sentence for the reader. */
struct finding {
	int64_t host; /* an index into the hosts; unknown if it concerns the whole document */
	char *id;
	bool warning;
	char *text;
};

/* How much a report for people says. */
enum verbosity {
	VERBOSITY_NORMAL,
	VERBOSITY_VERBOSE, /* every column and every check */
	VERBOSITY_QUIET,   /* the verdict alone */
};

enum chart_metric {
	CHART_METRIC_NONE,
	CHART_METRIC_SWITCH,
	CHART_METRIC_HOP,
	CHART_METRIC_CYCLES,
};

/* --chart and --chart-metric. With either, an SVG file is one panel. */
struct chart_choice {
	axis_set axis;
	enum chart_metric metric;
};

/* What a document is about, which decides its views. All else in it was found on the way. */
enum document_kind {
	DOCUMENT_UNSTATED, /* only while a file is being read */
	DOCUMENT_CHECKS,
	DOCUMENT_PLAN,
	DOCUMENT_FIGURES, /* points and operations; or several files, shown together */
	DOCUMENT_TRACE,
	DOCUMENT_SIGNOFF,  /* a policy's verdict on one host and its figures */
	DOCUMENT_SIGNOFFS, /* several of those, shown together */
	DOCUMENT_BUDGET,
	DOCUMENT_COMPARISON,
	DOCUMENT_DRIFT, /* a comparison of hosts that were only checked */
	DOCUMENT_TREND,
	DOCUMENT_PUBLISHED,
	DOCUMENT_REPRODUCTION,
	DOCUMENT_EXPLANATION,
	DOCUMENT_KIND_COUNT,
};

struct document {
	char *format;
	int64_t version;
	enum document_kind kind; /* set by whatever adds the section of that name */
	struct tool tool;
	char *started;
	double elapsed_ns;
	double estimated_ns; /* by --dry-run */
	bool partial;	     /* saved while measuring, or interrupted */
	bool strict;	     /* warn and unknown checks count as failures */
	struct rule_record *rule;
	LIST_OF(struct host) hosts;
	LIST_OF(struct point) points;
	LIST_OF(struct op_result) ops;
	LIST_OF(struct latency) latency;
	LIST_OF(struct trace) traces;
	LIST_OF(struct budget) budgets;
	LIST_OF(struct finding) findings;
	struct validation *validation;	 /* of the first host */
	struct explanation *explanation; /* likewise */
	struct comparison *comparison;
	struct reproduction *reproduction;
	struct trend *trend;
	struct analysis analysis;
	enum verbosity verbosity;  /* set before each writing, and never saved */
	char *later_keys;	   /* see struct schema */
	struct chart_choice chart; /* never saved */
	bool lacks_parts;	   /* of the files that were merged; never saved */
	bool plans_timer_test;	   /* never saved */
};

extern const struct schema rule_record_schema, finding_schema, document_schema;

/* NULL for an index that is unknown or out of range. */
const struct host *document_host(const struct document *doc, int64_t host);

/* The parts of a hop on that host, or NULL. */
const struct explanation *document_explanation(const struct document *doc, int64_t host);

/* When the host was measured, or NULL; and such a date as seconds since 1970, or NaN. */
const char *document_host_started(const struct document *doc, const struct host *host);
double document_time_s(const char *date);

/* For main(): the subcommand of every document that this process starts. `name` is kept. */
void document_set_subcommand(const char *name);

/* After reading or merging files: derives what they do not state, such as the kind. */
void document_upgrade(struct document *doc);

/* An empty document; and one that says which program started it, and when. */
void document_init(struct document *doc);
void document_start(struct document *doc);

/* Names this program and its command line as the tool, of a document that has none. */
void document_name_tool(struct document *doc);
void document_clear(struct document *doc);

/* Times of the probe compare only between documents with the same estimator. It may be NULL. */
static inline const char *document_estimator(const struct document *doc)
{
	return doc->rule ? doc->rule->estimator : NULL;
}

void document_add_finding(struct document *doc, int64_t host, const char *id, bool warning,
			  const char *format, ...) PRINTF_LIKE(5);
