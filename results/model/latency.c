#include "results/model/latency.h"

#include <stdio.h>
#include <time.h>

#include "common/text.h"

#define BINS_PER_BUCKET (1U << (HISTOGRAM_STEP_BITS - 3))

static const struct field bucket_fields[] = {
	FIELD(struct distribution_bucket, from, FIELD_NUMBER, .required = true),
	FIELD(struct distribution_bucket, to, FIELD_NUMBER, .required = true),
	FIELD(struct distribution_bucket, count, FIELD_COUNT, .required = true),
	FIELD(struct distribution_bucket, time_percent, FIELD_NUMBER),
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

void distribution_add_buckets(struct distribution_buckets *buckets,
			      const struct histogram *histogram, uint64_t from_ns, double total_ns)
{
	for (unsigned first = histogram_bin(from_ns); first <= histogram_bin(histogram->max_ns);
	     first += BINS_PER_BUCKET) {
		struct distribution_bucket bucket = {
			(double)histogram_bin_start_ns(first),
			(double)histogram_bin_start_ns(first + BINS_PER_BUCKET),
		};

		for (unsigned bin = first; bin < first + BINS_PER_BUCKET; bin++) {
			bucket.count += (int64_t)histogram->bins[bin];
			bucket.time_percent +=
				100 * histogram_bin_time_ns(histogram, bin) / total_ns;
		}
		if (bucket.count)
			LIST_ADD(*buckets, bucket);
	}
}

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
	distribution_add_buckets(&distribution->histogram, histogram, 0, NAN);
}

static const struct field tail_spike_fields[] = {
	{ "at", offsetof(struct latency_spike, at_ns), FIELD_NUMBER },
	FIELD(struct latency_spike, ns, FIELD_NUMBER),
	{ 0 },
};
static const struct schema tail_spike_schema = { sizeof(struct latency_spike), tail_spike_fields };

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
	ACTIVITY(smis, FIELD_COUNT),
	ACTIVITY(interrupts, FIELD_COUNT),
	ACTIVITY(softirqs, FIELD_COUNT),
	ACTIVITY(interrupt_sources, FIELD_RECORDS(&source_schema)),
	ACTIVITY(softirq_sources, FIELD_RECORDS(&source_schema)),
	ACTIVITY(idle_states, FIELD_RECORDS(&source_schema)),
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
	TAIL(p99_by_time, FIELD_NUMBER),
	TAIL(p999_by_time, FIELD_NUMBER),
	TAIL(max_p999, FIELD_NUMBER),
	TAIL(spike_threshold, FIELD_NUMBER),
	TAIL(spike_count, FIELD_COUNT),
	TAIL(spikes, FIELD_RECORDS(&tail_spike_schema)),
	TAIL(periods, FIELD_RECORDS(&period_schema)),
	TAIL(activity, FIELD_POINTER, .schema = &cpu_activity_schema),
	{ 0 },
};
const struct schema tail_schema = { sizeof(struct tail), tail_fields };

static const struct field sender_fields[] = {
	FIELD(struct interference_sender, name, FIELD_STRING, .required = true),
	FIELD(struct interference_sender, pid, FIELD_COUNT),
	FIELD(struct interference_sender, count, FIELD_COUNT),
	{ 0 },
};
const struct schema interference_sender_schema = { sizeof(struct interference_sender),
						   sender_fields };

static const struct field interference_fields[] = {
	FIELD(struct interference, kind, FIELD_STRING, .required = true),
	FIELD(struct interference, name, FIELD_STRING, .required = true),
	FIELD(struct interference, count, FIELD_COUNT),
	FIELD(struct interference, total_ns, FIELD_NUMBER),
	FIELD(struct interference, longest_ns, FIELD_NUMBER),
	FIELD(struct interference, pid, FIELD_COUNT),
	FIELD(struct interference, pids, FIELD_COUNT, .is_list = true),
	FIELD(struct interference, remedy, FIELD_STRING),
	FIELD(struct interference, senders, FIELD_RECORDS(&interference_sender_schema)),
	{ 0 },
};
const struct schema interference_schema = { sizeof(struct interference), interference_fields };

static const struct field spike_fields[] = {
	FIELD(struct latency_spike, at_ns, FIELD_NUMBER),
	FIELD(struct latency_spike, ns, FIELD_NUMBER),
	FIELD(struct latency_spike, source, FIELD_STRING),
	{ 0 },
};
static const struct schema spike_schema = { sizeof(struct latency_spike), spike_fields };

#define LATENCY(...) FIELD(struct latency, __VA_ARGS__)

static const struct field latency_fields[] = {
	LATENCY(host, FIELD_COUNT),
	LATENCY(cpu, FIELD_COUNT),
	LATENCY(test, FIELD_STRING, .required = true),
	LATENCY(sched, FIELD_STRING),
	LATENCY(period_ns, FIELD_NUMBER),
	LATENCY(started, FIELD_STRING),
	LATENCY(reason, FIELD_STRING),
	LATENCY(elapsed_ns, FIELD_NUMBER),
	LATENCY(observed_percent, FIELD_NUMBER),
	LATENCY(samples, FIELD_COUNT),
	LATENCY(missed, FIELD_COUNT),
	LATENCY(lost_percent, FIELD_NUMBER),
	LATENCY(throttled_ns, FIELD_NUMBER),
	LATENCY(min_ns, FIELD_NUMBER),
	LATENCY(mean_ns, FIELD_NUMBER),
	LATENCY(p50_ns, FIELD_NUMBER),
	LATENCY(p99_ns, FIELD_NUMBER),
	LATENCY(p999_ns, FIELD_NUMBER),
	LATENCY(max_ns, FIELD_NUMBER),
	{ "limit_p99_ns", offsetof(struct latency, limits[LIMIT_P99]), FIELD_NUMBER },
	{ "limit_p999_ns", offsetof(struct latency, limits[LIMIT_P999]), FIELD_NUMBER },
	{ "limit_max_ns", offsetof(struct latency, limits[LIMIT_MAX]), FIELD_NUMBER },
	{ "limit_lost_percent", offsetof(struct latency, limits[LIMIT_LOST]), FIELD_NUMBER },
	{ "limit_interruptions_per_s", offsetof(struct latency, limits[LIMIT_INTERRUPTIONS]),
	  FIELD_NUMBER },
	LATENCY(clock_cost_ns, FIELD_NUMBER),
	LATENCY(clock_resolution_ns, FIELD_NUMBER),
	LATENCY(memory_locked, FIELD_FLAG, .always = true),
	LATENCY(histogram, FIELD_RECORDS(&distribution_bucket_schema), .always = true),
	LATENCY(spike_threshold_ns, FIELD_NUMBER),
	LATENCY(spike_count, FIELD_COUNT),
	LATENCY(spikes, FIELD_RECORDS(&spike_schema), .always = true),
	LATENCY(periods, FIELD_RECORDS(&period_schema)),
	LATENCY(traced, FIELD_FLAG),
	LATENCY(trace_note, FIELD_STRING),
	LATENCY(lost_events, FIELD_COUNT),
	LATENCY(tracing_cost_ns, FIELD_NUMBER),
	LATENCY(interruptions_per_s, FIELD_NUMBER),
	LATENCY(least_interruptions_per_s, FIELD_NUMBER),
	LATENCY(sources, FIELD_RECORDS(&interference_schema)),
	LATENCY(activity, FIELD_POINTER, .schema = &cpu_activity_schema),
	{ 0 },
};
const struct schema latency_schema = { sizeof(struct latency), latency_fields };

const struct latency_test_spec latency_tests[] = {
	[LATENCY_RING] = { "ring", "latency", "one task wakes another", "other" },
	[LATENCY_TIMER] = { "timer", "timer", "how late a thread wakes", "fifo:80", 200e3 },
	[LATENCY_SPIN] = { "spin", "spin", "gaps in a busy thread's work", "other" },
};

const struct latency_limit_spec latency_limits[] = {
	[LIMIT_P99] = { "max-p99", "P99", 100, offsetof(struct latency, p99_ns) },
	[LIMIT_P999] = { "max-p999", "P99.9", 1000, offsetof(struct latency, p999_ns) },
	[LIMIT_MAX] = { "max", "maximum", 0, offsetof(struct latency, max_ns) },
	[LIMIT_LOST] = { "max-lost", "time lost", 0, offsetof(struct latency, lost_percent),
			 LIMIT_IN_PERCENT },
	[LIMIT_INTERRUPTIONS] = { "max-interruptions", "interruptions", 0,
				  offsetof(struct latency, interruptions_per_s), LIMIT_PER_SECOND,
				  .is_only_for_spin = true },
};

const char *latency_test_name(size_t index)
{
	return index < LATENCY_TEST_COUNT ? latency_tests[index].name : NULL;
}

const struct latency_test_spec *latency_test_of_section(const char *section)
{
	for (size_t i = 0; i < LATENCY_TEST_COUNT; i++)
		if (text_equal(latency_tests[i].section, section))
			return &latency_tests[i];
	return NULL;
}

double latency_figure(const struct latency *latency, enum latency_limit limit)
{
	return *(const double *)((const char *)latency + latency_limits[limit].offset);
}

struct quantity latency_limit_text(enum latency_limit limit, double value)
{
	const enum limit_unit unit = latency_limits[limit].unit;
	struct quantity quantity;

	if (unit == LIMIT_IN_NS || isnan(value))
		return units_time(value);
	snprintf(quantity.text, sizeof(quantity.text), "%.*g%s", value < 999 ? 3 : 7,
		 value < 999 ? value : round(value), unit == LIMIT_IN_PERCENT ? "%" : " a second");
	return quantity;
}

double latency_time_s(const struct latency *latency, double at_ns)
{
	struct tm utc = { 0 };
	const char *fraction =
		latency->started ? strptime(latency->started, "%Y-%m-%dT%H:%M:%S", &utc) : NULL;

	return fraction ? (double)timegm(&utc) + strtod(fraction, NULL) + at_ns / 1e9 : NAN;
}

const struct latency_spike *latency_worst_spike(const struct latency *latency)
{
	const struct latency_spike *worst = NULL;

	list_for_each(spike, latency->spikes)
		if (!worst || spike->ns > worst->ns)
			worst = spike;
	return worst;
}
