/* A document as flat numbers, for Prometheus, Bencher and github-action-benchmark. */
#pragma once

#include "results/model/figure.h"

enum metric_unit {
	METRIC_PLAIN, /* a count, a ratio, a flag */
	METRIC_NS,    /* Prometheus gets seconds, and "_seconds" after the family's name */
};

/* A static constant, shared by all the metrics of one kind. */
struct metric_family {
	const char *name; /* Prometheus's, whole but for the unit: "ctxbench_switch" */
	const char *help;
	enum metric_unit unit;
};

struct metric {
	const struct metric_family *family;
	int64_t host; /* an index into the document's hosts, or unknown; the writer names it */
	LIST_OF(struct label) labels;
	double value;
	double low, high; /* its interval; NaN for none */

	/*
	 * Set by metric_track(). Bencher and gha take only such metrics: times, where less is
	 * better.
	 */
	char *benchmark;
	const char *caveat; /* a literal: "unstable", "contended"; or NULL */
};

struct metrics {
	LIST_OF(struct metric) list;
};

/* The result lasts until the next one is added. Writers leave out one whose value is NaN. */
struct metric *metrics_add(struct metrics *metrics, const struct metric_family *family,
			   int64_t host, double value);

/* `key` must be a Prometheus label name. A NULL value adds nothing. */
void metric_label(struct metric *metric, const char *key, const char *value);

/* Names it for Bencher and gha. The name must not depend on what else the document holds. */
void metric_track(struct metric *metric, const char *format, ...) PRINTF_LIKE(2);

void metrics_free(struct metrics *metrics);
