/* Tracing a point, and leaving the kernel as it was. */
#pragma once

#include "harness/invocation/job.h"
#include "lat/trace/tracer.h"

struct trace_request {
	uint64_t hops;
	enum schedule_method method;
	const char *timeline; /* NULL, or the file for it */
	double stop_at_ns;    /* NaN, or the limit of a hop: */
	double watch_ns;      /* ... and how long to wait for one over it, perhaps INFINITY */
};

/* Adds a trace of the point, which has one ring, to job->result.doc. `tracer` is prepared. */
int trace_measure(const struct trace_request *request, struct tracer *tracer, struct job *job,
		  const struct point *point, struct error *err);
