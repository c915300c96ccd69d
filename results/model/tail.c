#include "results/model/tail.h"

static const struct field spike_fields[] = {
	FIELD(struct tail_spike, at, FIELD_NUMBER),
	FIELD(struct tail_spike, ns, FIELD_NUMBER),
	{ 0 },
};
static const struct schema spike_schema = { sizeof(struct tail_spike), spike_fields };

static const struct field period_fields[] = {
	FIELD(struct tail_period, period, FIELD_NUMBER),
	FIELD(struct tail_period, spike, FIELD_NUMBER),
	FIELD(struct tail_period, count, FIELD_COUNT),
	FIELD(struct tail_period, matches, FIELD_STRING),
	{ 0 },
};
static const struct schema period_schema = { sizeof(struct tail_period), period_fields };

static const struct field source_fields[] = {
	FIELD(struct tail_source, name, FIELD_STRING, .required = true),
	FIELD(struct tail_source, count, FIELD_COUNT, .required = true),
	{ 0 },
};
static const struct schema source_schema = { sizeof(struct tail_source), source_fields };

static const struct field task_fields[] = {
	FIELD(struct tail_task, name, FIELD_STRING, .required = true),
	FIELD(struct tail_task, pid, FIELD_COUNT),
	FIELD(struct tail_task, run_ns, FIELD_NUMBER),
	FIELD(struct tail_task, count, FIELD_COUNT),
	FIELD(struct tail_task, confined, FIELD_FLAG, .always = true),
	{ 0 },
};
static const struct schema task_schema = { sizeof(struct tail_task), task_fields };

#define ACTIVITY(...) FIELD(struct tail_activity, __VA_ARGS__)

static const struct field activity_fields[] = {
	ACTIVITY(cpus, FIELD_STRING),
	ACTIVITY(elapsed, FIELD_NUMBER),
	ACTIVITY(steal, FIELD_NUMBER),
	ACTIVITY(interrupts, FIELD_COUNT),
	ACTIVITY(softirqs, FIELD_COUNT),
	ACTIVITY(interrupt_sources, FIELD_RECORDS(&source_schema)),
	ACTIVITY(softirq_sources, FIELD_RECORDS(&source_schema)),
	{ "suspects", offsetof(struct tail_activity, tasks), FIELD_RECORDS(&task_schema) },
	{ 0 },
};
const struct schema tail_activity_schema = { sizeof(struct tail_activity), activity_fields };

#define TAIL(...) FIELD(struct tail, __VA_ARGS__)

static const struct field tail_fields[] = {
	FIELD_EMBEDDED(struct tail, hops, &distribution_schema),
	TAIL(reason, FIELD_STRING),
	TAIL(elapsed, FIELD_NUMBER),
	TAIL(observed_percent, FIELD_NUMBER),
	TAIL(clock_cost, FIELD_NUMBER),
	TAIL(clock_resolution, FIELD_NUMBER),
	TAIL(interference, FIELD_FLAG),
	TAIL(max_p999, FIELD_NUMBER),
	TAIL(spike_threshold, FIELD_NUMBER),
	TAIL(spike_count, FIELD_COUNT),
	TAIL(spikes, FIELD_RECORDS(&spike_schema)),
	TAIL(periods, FIELD_RECORDS(&period_schema)),
	TAIL(activity, FIELD_POINTER, .schema = &tail_activity_schema),
	{ 0 },
};
const struct schema tail_schema = { sizeof(struct tail), tail_fields };

enum tail_verdict tail_judge(const struct tail *tail)
{
	if (isnan(tail->max_p999))
		return TAIL_NO_LIMIT;
	if (tail->hops.p999 > tail->max_p999)
		return TAIL_OVER;
	return isnan(tail->hops.p999) || tail->reason ? TAIL_UNDECIDED : TAIL_WITHIN;
}
