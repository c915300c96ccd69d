/* What every view calls hosts, points and statuses. The caller frees strings that are not const. */
#pragma once

#include "common/map.h"
#include "common/text.h"
#include "results/model/config.h"
#include "results/model/document.h"
#include "results/model/series.h"
#include "results/report/report.h"

/* The name that tells the host from the document's others. */
const char *host_name(const struct document *doc, int64_t host);

/* The same, but NULL where there is only one host, or the index is unknown. */
const char *host_name_among_many(const struct document *doc, int64_t host);

/* These add "db1 · AMD EPYC · 6.1 · x86_64", and each label as "key=value". */
void names_add_host(struct text *text, const char *name, const struct host *host);
void names_add_labels(struct text *text, const char *separator, const struct host *host);

/* Both, as a note, and then `more`. */
void names_host_note(struct report *report, const char *name, const struct host *host,
		     const char *more);

/* The command that made the document, on one line and quoted for a shell; "" if it is unknown. */
ALLOCATES char *names_command(const struct document *doc);

/* `name`, with the host in front if there are several. */
ALLOCATES char *names_on_host(const struct document *doc, int64_t host, const char *name);

/*
 * A short label, such as "processes=4 size=64k", with the host in front if there are several.
 * Pass config_varying() of the document's points, taken once; with none, it names the count.
 */
ALLOCATES char *names_point(const struct document *doc, const struct point *point,
			    axis_set varying);

/* The same without the host. */
ALLOCATES char *names_point_alone(const struct point *point, axis_set varying);

/* A name for trackers and test cases: the count, the size, and whatever is not the default. */
ALLOCATES char *names_benchmark(const struct point *point);

/* Labels a metric with the point's whole identity. */
void names_label_point(struct metric *metric, const struct point *point);

/* metrics_add(), with those labels. */
struct metric *point_metric(struct metrics *metrics, const struct point *point, double value,
			    const char *name, const char *help);

/*
 * metrics_add(), with the label "envcheck", "run" or the like. A textfile collector refuses a
 * series that two files both hold, and envcheck's file lies beside ctxbench's.
 */
struct metric *command_metric(struct metrics *metrics, const struct document *doc, int64_t host,
			      double value, const char *name, const char *help);

enum tone names_status_tone(enum figure_status status);

/* "" for one, else "s". */
const char *names_plural(size_t count);

/*
 * For the flat formats, whose readers refuse or merge two entries of one name.
 * "db1: NAME #2": the host if there are several, the number if it is a repeat. `seen` counts each
 * name given so far.
 */
ALLOCATES char *names_unique(struct map *seen, const struct document *doc, int64_t host,
			     const char *name);

/* What the views say alike of points and operations: their status, and the reasons for it. */

/* "stable", "stable, contended", or what an unstable one lacks: "unstable: 12 of 20 runs". */
void series_status_cell(struct table *table, struct column_spec column,
			const struct series *series);

/* For its figures: plain unless something speaks against them. */
enum tone series_figure_tone(const struct series *series);

/* For one that has a reason. Two have the same key if one line can speak for both. */
ALLOCATES char *series_reason_key(const struct series *series);

/*
 * The line for equal ones, which are called `names`. `first_name` is NULL if their reasons are the
 * same to the letter.
 */
void series_reason_item(struct report *report, const struct series *first, const char *names,
			const char *first_name);

/* Says what "contended" means, of so many figures. Of none, nothing. */
void series_contended_item(struct report *report, size_t contended, size_t all);

/* One of the series' figures, with its status and any caveat. */
struct metric *series_metric(struct metrics *metrics, int64_t host, const struct series *series,
			     const struct figure *figure, const char *name, const char *help);
struct rule_result *series_rule(struct rule_results *results, const char *suite, int64_t host,
				const char *name, const struct series *series,
				const struct figure *figure);

struct series_tally {
	size_t statuses[FIGURE_PLANNED + 1];
	size_t all, contended;
};

/* "3 points stable, 1 unstable" and the tone of the worst of them. */
struct status_count {
	char text[160];
	enum tone tone;
	bool all_stable;
};

void series_tally_add(struct series_tally *tally, const struct series *series);
struct status_count series_tally_text(const struct series_tally *tally, const char *noun);
