/* What the views of tails, traces and latency tests share. */
#pragma once

#include "results/views/view.h"

/* A row's cells from the count, which `counted` titles, to the maximum. */
void distribution_cells(struct table *table, const struct distribution *distribution,
			const char *counted);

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

/* The sources of interference, for a trace and for a latency test. */

/* The first `most` sources. Their shares are of `whole_ns`. */
void sources_table(struct report *report, const struct interference_list *sources, size_t most,
		   double whole_ns);

/* "the tick", "a kernel text patch, set off by sniffer (PID 812)". */
ALLOCATES char *source_phrase(const struct interference *source);

/* A sentence and a remedy for each of a record's worst sources, and a table if there are more. */
void sources_report(struct report *report, const struct latency *latency);

/* What tracing added to the test, and what it could not see. `is_first` of the test's records. */
void sources_report_tracing(struct report *report, const struct latency *latency, bool is_first);
