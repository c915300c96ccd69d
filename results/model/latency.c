#include "results/model/latency.h"

#define BINS_PER_BUCKET (1U << (HISTOGRAM_STEP_BITS - 3))

static const struct field bucket_fields[] = {
	FIELD(struct distribution_bucket, from, FIELD_NUMBER, .required = true),
	FIELD(struct distribution_bucket, to, FIELD_NUMBER, .required = true),
	FIELD(struct distribution_bucket, count, FIELD_COUNT, .required = true),
	{ 0 },
};
const struct schema distribution_bucket_schema = { sizeof(struct distribution_bucket),
						   bucket_fields };

static const struct field distribution_fields[] = {
	FIELD(struct distribution, samples, FIELD_COUNT),
	FIELD(struct distribution, min, FIELD_NUMBER),
	FIELD(struct distribution, mean, FIELD_NUMBER),
	FIELD(struct distribution, p50, FIELD_NUMBER),
	FIELD(struct distribution, p90, FIELD_NUMBER),
	FIELD(struct distribution, p99, FIELD_NUMBER),
	FIELD(struct distribution, p999, FIELD_NUMBER),
	FIELD(struct distribution, p9999, FIELD_NUMBER),
	FIELD(struct distribution, max, FIELD_NUMBER),
	FIELD(struct distribution, histogram, FIELD_RECORDS(&distribution_bucket_schema)),
	{ 0 },
};
const struct schema distribution_schema = { sizeof(struct distribution), distribution_fields };

void distribution_summarise(struct distribution *distribution, const struct histogram *histogram)
{
	distribution->samples = (int64_t)histogram->count;
	if (!histogram->count)
		return;
	distribution->min = (double)histogram->min_ns;
	distribution->mean = round(10 * (double)histogram->sum_ns / (double)histogram->count) / 10;
	distribution->p50 = histogram_percentile_ns(histogram, 2);
	distribution->p90 = histogram_percentile_ns(histogram, 10);
	distribution->p99 = histogram_percentile_ns(histogram, 100);
	distribution->p999 = histogram_percentile_ns(histogram, 1000);
	distribution->p9999 = histogram_percentile_ns(histogram, 10000);
	distribution->max = (double)histogram->max_ns;
	for (unsigned first = 0; first < HISTOGRAM_BINS; first += BINS_PER_BUCKET) {
		struct distribution_bucket bucket = {
			(double)histogram_bin_start_ns(first),
			(double)histogram_bin_start_ns(first + BINS_PER_BUCKET),
		};

		for (unsigned i = 0; i < BINS_PER_BUCKET; i++)
			bucket.count += (int64_t)histogram->bins[first + i];
		if (bucket.count)
			LIST_ADD(distribution->histogram, bucket);
	}
}

static const struct field spike_fields[] = {
	FIELD(struct latency_spike, at, FIELD_NUMBER),
	FIELD(struct latency_spike, ns, FIELD_NUMBER),
	{ 0 },
};
static const struct schema spike_schema = { sizeof(struct latency_spike), spike_fields };

static const struct field period_fields[] = {
	FIELD(struct spike_period, period, FIELD_NUMBER),
	FIELD(struct spike_period, spike, FIELD_NUMBER),
	FIELD(struct spike_period, count, FIELD_COUNT),
	FIELD(struct spike_period, matches, FIELD_STRING),
	{ 0 },
};
static const struct schema period_schema = { sizeof(struct spike_period), period_fields };

static const struct field source_fields[] = {
	FIELD(struct named_count, name, FIELD_STRING, .required = true),
	FIELD(struct named_count, count, FIELD_COUNT, .required = true),
	{ 0 },
};
static const struct schema source_schema = { sizeof(struct named_count), source_fields };

static const struct field task_fields[] = {
	FIELD(struct task_activity, name, FIELD_STRING, .required = true),
	FIELD(struct task_activity, pid, FIELD_COUNT),
	FIELD(struct task_activity, run_ns, FIELD_NUMBER),
	FIELD(struct task_activity, count, FIELD_COUNT),
	FIELD(struct task_activity, confined, FIELD_FLAG, .always = true),
	{ 0 },
};
static const struct schema task_schema = { sizeof(struct task_activity), task_fields };

#define ACTIVITY(...) FIELD(struct cpu_activity, __VA_ARGS__)

static const struct field activity_fields[] = {
	ACTIVITY(cpus, FIELD_STRING),
	ACTIVITY(elapsed, FIELD_NUMBER),
	ACTIVITY(steal, FIELD_NUMBER),
	ACTIVITY(interrupts, FIELD_COUNT),
	ACTIVITY(softirqs, FIELD_COUNT),
	ACTIVITY(interrupt_sources, FIELD_RECORDS(&source_schema)),
	ACTIVITY(softirq_sources, FIELD_RECORDS(&source_schema)),
	{ "suspects", offsetof(struct cpu_activity, tasks), FIELD_RECORDS(&task_schema) },
	{ 0 },
};
const struct schema cpu_activity_schema = { sizeof(struct cpu_activity), activity_fields };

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
	TAIL(activity, FIELD_POINTER, .schema = &cpu_activity_schema),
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
