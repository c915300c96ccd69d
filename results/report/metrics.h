/* A document as flat numbers, for Prometheus, Bencher and github-action-benchmark. */
#pragma once

#include "results/model/figure.h"

struct metric {
	/* Literals. The name is Prometheus's; for one that ends in "_ns", it gets "_seconds". */
	const char *name, *help;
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
struct metric *metrics_add(struct metrics *metrics, int64_t host, double value, const char *name,
			   const char *help);

/* `key` must be a Prometheus label name. A NULL value adds nothing. */
void metric_label(struct metric *metric, const char *key, const char *value);

/* Names it for Bencher and gha. The name must not depend on what else the document holds. */
void metric_track(struct metric *metric, const char *format, ...) PRINTF_LIKE(2);

void metrics_free(struct metrics *metrics);
