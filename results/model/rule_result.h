/*
 * The result of one rule. A document's rule results make one list, from which come its exit
 * status, its JUnit cases and its verdict. results/analysis/judge.h decides the statuses.
 */
#pragma once

#include "common/cli/status.h"
#include "results/model/figure.h"

enum rule_status {
	RULE_INCONCLUSIVE, /* the evidence does not decide it, or there is none */
	RULE_PASS,
	RULE_FAIL,
	RULE_SKIPPED, /* it does not apply, and does not count in a verdict */
	RULE_ERROR,   /* the job could not be done */
	RULE_STATUS_COUNT,
};

enum direction {
	DIRECTION_INCONCLUSIVE,
	DIRECTION_SAME,
	DIRECTION_SLOWER,
	DIRECTION_FASTER,
};

struct rule_result {
	int64_t host;  /* an index into the document's hosts, or unknown. It is not saved */
	char *section; /* of a policy or a report: "checks", "latency", "comparison" */
	char *subject; /* what was judged, such as a point; NULL for the host itself */
	char *rule;    /* a check, a fact or a limit; NULL where the subject has only one rule */
	enum rule_status status;
	char *cpus; /* those at fault, else the targets */
	char *wanted;
	char *observed; /* NULL if the host does not show it */
	char *remedy;	/* in any number of lines */
};

struct rule_results {
	struct rule_result *items; /* laid out as a LIST_OF() */
	size_t count;
};

extern const struct schema rule_result_schema;

/* Of the first three statuses, which are all that a policy's rule can have. */
choice_names rule_status_name;
choice_names direction_name;

/* Which of the two decides a verdict: error, then fail, inconclusive, pass, skipped. */
enum rule_status rule_status_worse(enum rule_status a, enum rule_status b);
enum status rule_status_exit(enum rule_status status);

/* Copies `result` in. The pointer lasts until the next call. */
struct rule_result *rule_results_add(struct rule_results *results,
				     const struct rule_result *result);

/* The same for a result with only a line of what was observed. `host` may be unknown. */
struct rule_result *rule_results_printf(struct rule_results *results, const char *section,
					int64_t host, const char *subject, enum rule_status status,
					const char *format, ...) PRINTF_LIKE(6);

/* A point or an operation: only a stable or imported one passes. `reason` may be NULL. */
struct rule_result *rule_results_add_figure(struct rule_results *results, const char *section,
					    int64_t host, const char *subject,
					    const struct figure *figure, enum figure_status status,
					    const char *reason);

/* Adds lines to the remedy. NULL adds nothing. */
void rule_result_explain(struct rule_result *result, const char *lines);

/* The worst status; RULE_SKIPPED for an empty list. */
enum rule_status rule_results_verdict(const struct rule_results *results);
size_t rule_results_count(const struct rule_results *results, enum rule_status status);
void rule_results_free(struct rule_results *results);
