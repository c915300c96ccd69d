/* Between the tracer's reader and its decoder. */
#pragma once

#include "lat/trace/tracer.h"

struct tep_record;

/* Adds the events that one record stands for, if any. A sender is left without its name. */
void decode_record(struct tracer *tracer, struct tep_record *raw, struct trace_events *events);
