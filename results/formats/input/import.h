/* Collecting imported figures: those of one configuration on one host are runs of one point. */
#pragma once

#include "common/map.h"
#include "results/model/config.h"
#include "results/model/document.h"

/* The label of a host that is one of several series in a file. */
#define LABEL_CAPTION "caption"

/* Start from { .doc = ... }. */
struct import {
	struct document *doc;
	struct map hosts;
	size_t run_count;
	struct config_index configurations;
	LIST_OF(size_t) points; /* for each configuration, its place in the document */
};

/*
 * The index of the host that has this name, kernel, architecture, CPU model and labels, and was
 * asked for with the same `distinction` (which may be NULL). A new one is added as a copy.
 */
int64_t import_host(struct import *import, const struct host *host, const char *distinction);

/*
 * Adds a run to the point of this host and identity, and returns that point, which the next call
 * may move. A new one is a copy of `configuration`.
 */
struct point *import_run(struct import *import, const struct point *configuration, struct run run);

/* Call after each line, since a small file can name very many figures. */
int import_check_limits(const struct import *import, struct error *err);

/* A run that states a switch cost and perhaps an overhead. */
struct run import_run_of(double switch_ns, double overhead_ns);

/* Derives each point's figures from its runs, and frees all but the document. */
void import_finish(struct import *import);

/*
 * Adds a warning for each host on which the runs of a point disagree so much that they may be of
 * different things. With `file_counts`, only for hosts of several files.
 */
void import_warn_of_spread(struct document *doc, const size_t *file_counts);

/* "6.1.0" for Linux, as our own documents have it; "SunOS 5.5" for others. The caller frees it. */
char *import_kernel(const char *system_and_release);

/*
 * LMbench saves each run on a host as a file of its own. Joins the hosts of such files that agree
 * in name, kernel, architecture and labels, and the points of one configuration on them.
 */
void import_join_result_files(struct document *doc);
