#include "results/model/trace.h"

#define SOURCES(type)                                                                      \
	{                                                                                  \
		"intruders", offsetof(type, sources), FIELD_RECORDS(&interference_schema), \
			.always = true                                                     \
	}

static const struct field worst_hop_fields[] = {
	FIELD(struct worst_hop, at_ns, FIELD_NUMBER),
	FIELD(struct worst_hop, hop_ns, FIELD_NUMBER),
	FIELD(struct worst_hop, to_member, FIELD_COUNT),
	FIELD(struct worst_hop, switches, FIELD_COUNT),
	SOURCES(struct worst_hop),
	{ 0 },
};
static const struct schema worst_hop_schema = { sizeof(struct worst_hop), worst_hop_fields };

static const struct field switches_fields[] = {
	FIELD(struct trace_switches, per_hop, FIELD_NUMBER),
	FIELD(struct trace_switches, extra, FIELD_COUNT),
	FIELD(struct trace_switches, hops_with_extra, FIELD_COUNT),
	FIELD(struct trace_switches, preempted_by_member, FIELD_COUNT),
	{ "preempted_by_intruder", offsetof(struct trace_switches, preempted_by_other),
	  FIELD_COUNT },
	{ 0 },
};
static const struct schema switches_schema = { sizeof(struct trace_switches), switches_fields };

static const struct field stop_fields[] = {
	FIELD(struct trace_stop, limit_ns, FIELD_NUMBER),
	FIELD(struct trace_stop, stopped, FIELD_FLAG, .always = true),
	FIELD(struct trace_stop, elapsed_ns, FIELD_NUMBER),
	FIELD(struct trace_stop, observed_percent, FIELD_NUMBER),
	FIELD(struct trace_stop, hops, FIELD_COUNT),
	FIELD(struct trace_stop, max_hop_ns, FIELD_NUMBER),
	{ 0 },
};
const struct schema trace_stop_schema = { sizeof(struct trace_stop), stop_fields };

#define TRACE(...) FIELD(struct trace, __VA_ARGS__)
#define TIMES(member) TRACE(member, FIELD_RECORD, .schema = &distribution_schema)

static const struct field trace_fields[] = {
	TRACE(host, FIELD_COUNT),
	TRACE(ring, FIELD_STRING),
	TRACE(cpus, FIELD_STRING),
	TRACE(events, FIELD_COUNT),
	TRACE(lost_events, FIELD_COUNT),
	TRACE(elapsed_ns, FIELD_NUMBER),
	TIMES(hop_ns),
	TIMES(untraced_hop_ns),
	TRACE(tracing_cost_ns, FIELD_NUMBER),
	TRACE(untraced_drift_ns, FIELD_NUMBER),
	TIMES(wake_to_run_ns),
	TIMES(on_cpu_ns),
	TIMES(schedule_ns),
	TRACE(schedule_method, FIELD_STRING),
	TRACE(schedule_reason, FIELD_STRING),
	TRACE(switches, FIELD_RECORD, .schema = &switches_schema),
	SOURCES(struct trace),
	TRACE(worst_hops, FIELD_RECORDS(&worst_hop_schema), .always = true),
	TRACE(stop, FIELD_POINTER, .schema = &trace_stop_schema),
	{ 0 },
};
const struct schema trace_schema = { sizeof(struct trace), trace_fields };
