/* The passes that --tail and --counters add to each point, after its main figure is taken. */
#pragma once

#include "harness/invocation/job.h"

/* Start from { 0 }. A time that was not given is 0. */
struct passes {
	bool tail;
	bool counters;
	double tail_time_ns;
	double max_p999_ns;
};

extern const struct option_spec passes_options[];

/* With --dry-run, only adds their time to the estimate. */
int passes_run(const struct passes *passes, struct job *job, struct error *err);
