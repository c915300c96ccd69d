#include "results/model/counters.h"

CHOICE_NAMES(counter_status_name, "not counted", "counted", "not supported", "not permitted");

static const struct field counter_fields[] = {
	FIELD(struct counter, name, FIELD_STRING, .required = true),
	FIELD(struct counter, status, FIELD_CHOICE, .names = counter_status_name),
	FIELD(struct counter, per_hop, FIELD_NUMBER, .always = true),
	FIELD(struct counter, running_percent, FIELD_NUMBER),
	{ 0 },
};
const struct schema counter_schema = { sizeof(struct counter), counter_fields };

static const struct field counters_fields[] = {
	FIELD(struct counters, reason, FIELD_STRING),
	FIELD(struct counters, hops, FIELD_COUNT),
	FIELD(struct counters, hop_ns, FIELD_NUMBER),
	FIELD(struct counters, events, FIELD_RECORDS(&counter_schema)),
	{ 0 },
};
const struct schema counters_schema = { sizeof(struct counters), counters_fields };

void counter_scale(struct counter *counter, uint64_t count, uint64_t enabled_ns,
		   uint64_t running_ns, uint64_t hops)
{
	counter->status = running_ns && hops ? COUNTER_COUNTED : COUNTER_NOT_COUNTED;
	if (counter->status != COUNTER_COUNTED)
		return;

	const double share = fmin((double)running_ns / (double)enabled_ns, 1);

	counter->per_hop = round(1e6 * (double)count / share / (double)hops) / 1e6;
	counter->running_percent = floor(1e4 * share) / 100;
}
