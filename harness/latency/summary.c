#include "harness/latency/record.h"

#define THROTTLING_TOLERANCE 0.25 /* it acts on a tick */

static double percent_of(double part, double whole)
{
	return round(1e6 * fmin(part / whole, 1)) / 1e4;
}

static void list_spikes(struct latency_spikes *spikes, const struct sample_log *log)
{
	for (const struct spike *spike = log->worst; spike < log->worst + SAMPLE_LOG_SLOTS; spike++)
		if (spike->ns)
			LIST_ADD(*spikes, ((struct latency_spike){ (double)spike->at_ns,
								   (double)spike->ns }));
}

DESCENDING(longest_first, struct spike, ns)
ASCENDING(earliest_first, struct latency_spike, at_ns)

/* A part of a long test lasts minutes, and its worst spike must not hide the other long ones. */
static void add_longest_spikes(struct latency_spikes *spikes, const struct sample_log *log)
{
	struct spike longest[2 * SAMPLE_LOG_RECENT];
	size_t count = 0;

	for (size_t i = SAMPLE_LOG_OCTAVES; i-- > 0 && count < SAMPLE_LOG_RECENT;) {
		const uint64_t seen = log->octaves[i].count;
		const size_t kept = (size_t)MIN(seen, SAMPLE_LOG_RECENT);

		memcpy(longest + count, log->octaves[i].recent, kept * sizeof(*longest));
		count += kept;
	}
	qsort(longest, count, sizeof(*longest), longest_first);
	for (const struct spike *spike = longest; spike < longest + MIN(count, SAMPLE_LOG_RECENT);
	     spike++) {
		const uint64_t slot = spike->at_ns >> log->slot_bits;

		if (spike->ns && slot < SAMPLE_LOG_SLOTS && log->worst[slot].at_ns != spike->at_ns)
			LIST_ADD(*spikes, ((struct latency_spike){ (double)spike->at_ns,
								   (double)spike->ns }));
	}
	LIST_SORT(*spikes, earliest_first);
}

/* Every period is as long as the next, so by count is by time. */
static void summarise_periods(struct latency *latency, const struct soak *soak)
{
	const struct histogram *samples = &soak->log.samples;
	const double count = (double)samples->count;
	struct distribution_buckets *buckets = &latency->histogram;

	latency->p50_ns = histogram_percentile_ns(samples, 2);
	latency->p99_ns = histogram_percentile_ns(samples, latency_limits[LIMIT_P99].one_in);
	latency->p999_ns = histogram_percentile_ns(samples, latency_limits[LIMIT_P999].one_in);
	latency->observed_percent = percent_of(count * latency->period_ns, latency->elapsed_ns);
	latency->lost_percent = percent_of((double)soak->late, count);
	latency->missed = (int64_t)soak->missed;
	for (uint64_t us = 0; us < COUNT_OF(soak->by_microsecond); us++) {
		const struct distribution_bucket bucket = {
			(double)(us * NS_PER_US),
			(double)MIN((us + 1) * NS_PER_US, SOAK_FINE_NS),
			(int64_t)soak->by_microsecond[us],
		};

		if (bucket.count)
			LIST_ADD(*buckets, bucket);
	}
	distribution_add_buckets(buckets, samples, SOAK_FINE_NS, NAN);
	for (size_t i = 0; i < buckets->count; i++)
		buckets->items[i].time_percent = 100 * (double)buckets->items[i].count / count;
}

static double by_time_ns(const struct soak *soak, uint64_t one_in)
{
	const struct histogram *samples = &soak->log.samples;

	return histogram_time_percentile_ns(samples, samples->sum_ns + soak->paused_ns, one_in);
}

/* Hops and gaps follow each other, so each weighs as much as it lasted. */
static void summarise_gaps(struct latency *latency, const struct soak *soak)
{
	const struct sample_log *log = &soak->log;
	const double observed_ns = (double)(log->samples.sum_ns + soak->paused_ns);
	const double usual_ns = fmax(histogram_percentile_ns(&log->samples, 2), 0);
	const double unspoilt_ns =
		(double)log->spike_count * fmin(usual_ns, (double)log->spike_threshold_ns);

	latency->p50_ns = by_time_ns(soak, 2);
	latency->p99_ns = by_time_ns(soak, latency_limits[LIMIT_P99].one_in);
	latency->p999_ns = by_time_ns(soak, latency_limits[LIMIT_P999].one_in);
	latency->observed_percent = percent_of(observed_ns, latency->elapsed_ns);
	latency->lost_percent = percent_of((double)log->spikes_ns - unspoilt_ns, observed_ns);
	distribution_add_buckets(&latency->histogram, &log->samples, 0, observed_ns);
}

void summary_of_test(struct latency *latency, const struct soak *soak)
{
	const struct sample_log *log = &soak->log;

	latency->samples = (int64_t)log->samples.count;
	latency->elapsed_ns = (double)soak->elapsed_ns;
	latency->memory_locked = soak->is_locked;
	if (!latency->samples)
		return;
	latency->min_ns = (double)log->samples.min_ns;
	latency->mean_ns = round(10 * (double)log->samples.sum_ns / (double)latency->samples) / 10;
	latency->max_ns = (double)log->samples.max_ns;
	latency->clock_cost_ns = round(10 * soak->clock_cost_ns) / 10;
	latency->clock_resolution_ns = soak->clock_resolution_ns;
	latency->spike_threshold_ns = (double)log->spike_threshold_ns;
	latency->spike_count = (int64_t)log->spike_count;
	list_spikes(&latency->spikes, log);
	add_longest_spikes(&latency->spikes, log);
	(latency->period_ns > 0 ? summarise_periods : summarise_gaps)(latency, soak);
}

void summary_of_tail(struct tail *tail, const struct soak *soak, size_t rings)
{
	const struct sample_log *log = &soak->log;

	distribution_summarise(&tail->hops, &log->samples);
	if (!log->samples.count)
		return;
	tail->elapsed = (double)soak->elapsed_ns;
	tail->observed_percent =
		round(10 * percent_of((double)log->samples.sum_ns / (double)rings, tail->elapsed)) /
		10;
	tail->clock_cost = round(10 * soak->clock_cost_ns) / 10;
	tail->clock_resolution = soak->clock_resolution_ns;
	tail->interference = tail->hops.p999 > TAIL_INTERFERENCE_RATIO * tail->hops.mean;
	tail->p99_by_time = by_time_ns(soak, latency_limits[LIMIT_P99].one_in);
	tail->p999_by_time = by_time_ns(soak, latency_limits[LIMIT_P999].one_in);
	tail->spike_threshold = (double)log->spike_threshold_ns;
	tail->spike_count = (int64_t)log->spike_count;
	list_spikes(&tail->spikes, log);
}

double summary_throttled_ns(const struct soak *soak, double throttled_gap_ns, double idle_ns)
{
	const unsigned last =
		histogram_bin((uint64_t)(throttled_gap_ns * (1 + THROTTLING_TOLERANCE)));
	double sum_ns = 0;

	for (unsigned bin =
		     histogram_bin((uint64_t)(throttled_gap_ns * (1 - THROTTLING_TOLERANCE)));
	     bin <= last; bin++)
		sum_ns += histogram_bin_time_ns(&soak->log.samples, bin);
	return round(idle_ns > throttled_gap_ns ? fmax(sum_ns, idle_ns) : sum_ns);
}
