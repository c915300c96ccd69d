/* The sources of interference, for a trace and for a latency test. */
#pragma once

#include "results/model/latency.h"
#include "results/report/report.h"

/* The first `most` sources. Their shares are of `whole_ns`. */
void sources_table(struct report *report, const struct interference_list *sources, size_t most,
		   double whole_ns);

/* "the tick", "a kernel text patch, set off by sniffer (PID 812)". */
ALLOCATES char *source_phrase(const struct interference *source);

/* A sentence and a remedy for each of a record's worst sources, and a table if there are more. */
void sources_report(struct report *report, const struct latency *latency);

/* What tracing added to the test, and what it could not see. `is_first` of the test's records. */
void sources_report_tracing(struct report *report, const struct latency *latency, bool is_first);
