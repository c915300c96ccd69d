/* What the views say alike of points and operations: their status, and the reasons for it. */
#pragma once

#include "results/model/series.h"
#include "results/report/metrics.h"
#include "results/report/report.h"

/* "stable", "stable, contended", or what an unstable one lacks: "unstable: 12 of 20 runs". */
void series_status_cell(struct table *table, const struct series *series);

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
struct metric *series_metric(struct metrics *metrics, const struct metric_family *family,
			     int64_t host, const struct series *series,
			     const struct figure *figure);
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
