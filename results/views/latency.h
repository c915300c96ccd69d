/* What the views of tails, traces and latency tests share. */
#pragma once

#include "results/model/latency.h"
#include "results/report/report.h"

/* Columns from the count to the maximum, and a row's cells in them. */
void distribution_columns(struct table *table, const char *counted);
void distribution_cells(struct table *table, const struct distribution *distribution);

/* Buckets cut each doubling into equal parts; this numbers them. A file may hold any value. */
int distribution_bucket_number(double ns);

/* A histogram on a logarithmic scale, of about `rows` rows at most. */
void distribution_report(struct report *report, const struct distribution *distribution,
			 const char *counted, unsigned rows);

/* Adds to the chart's last series; its x axis is CHART_PERCENTILE. */
void distribution_plot(struct chart *chart, const struct distribution *distribution);

/* The busiest task, or several, and the busiest interrupt. NULL if `activity` is, or has none. */
char *activity_text(const struct cpu_activity *activity, bool is_verbose);

/* An item for each period, or for the first few. `sample` is what a spike is: "hop", "gap". */
void periods_report(struct report *report, const struct spike_periods *periods, const char *subject,
		    const char *sample, bool is_real_time);
