/* Percentiles and periods, on series whose truth is known. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "common/quantile.h"
#include "common/random.h"
#include "common/text.h"
#include "harness/latency/record.h"
#include "results/model/counters.h"

#define HOP_NS 3000U

static double uniform(uint64_t *seed)
{
	return ((double)(random_next(seed) >> 11) + 0.5) / 0x1p53;
}

TEST(percentiles_are_within_a_percent_over_nine_decades)
{
	const size_t count = 200000;
	struct histogram *histogram = alloc_zeroed(1, sizeof(*histogram));
	double *values = alloc_zeroed(count, sizeof(*values));
	uint64_t seed = 1;

	for (size_t i = 0; i < count; i++) {
		values[i] = floor(MIN(100 / pow(uniform(&seed), 1.7), 1e11));
		histogram_add(histogram, (uint64_t)values[i]);
	}
	quantile_sort(values, count);
	for (uint64_t one_in = 2; one_in <= 10000; one_in = one_in == 2 ? 10 : one_in * 10) {
		const double truth = values[count - count / one_in - 1];

		assert_near(histogram_percentile_ns(histogram, one_in), truth, truth * 0.004);
	}
	assert_near((double)histogram->min_ns, values[0], 0);
	assert_near((double)histogram->max_ns, values[count - 1], 0);
	free(histogram);
	free(values);
}

TEST(bins_cover_every_time_once)
{
	for (unsigned bin = 1; bin < HISTOGRAM_BINS; bin++) {
		assert_int_equal(histogram_bin(histogram_bin_start_ns(bin)), bin);
		assert_int_equal(histogram_bin(histogram_bin_start_ns(bin) - 1), bin - 1);
	}
	assert_int_equal(histogram_bin(UINT64_MAX), HISTOGRAM_BINS - 1);
}

static struct tail *tail_of(size_t count, size_t slow)
{
	struct histogram *histogram = alloc_zeroed(1, sizeof(*histogram));
	struct tail *tail = schema_new(&tail_schema);

	for (size_t i = 0; i < count; i++)
		histogram_add(histogram, i < slow ? NS_PER_MS : HOP_NS);
	distribution_summarise(&tail->hops, histogram);
	free(histogram);
	return tail;
}

static void free_tail(struct tail *tail)
{
	schema_clear(&tail_schema, tail);
	free(tail);
}

TEST(a_percentile_needs_ten_samples_beyond_it)
{
	struct tail *none = tail_of(0, 0), *few = tail_of(99999, 0), *enough = tail_of(100000, 0);

	assert_true(isnan(none->hops.min) && isnan(none->hops.mean) && isnan(none->hops.p50));
	assert_near(few->hops.p999, HOP_NS, 0);
	assert_true(isnan(few->hops.p9999));
	assert_near(enough->hops.p9999, HOP_NS, 0);
	assert_int_equal(enough->hops.histogram.count, 1);
	assert_int_equal(enough->hops.histogram.items[0].count, 100000);
	free_tail(none);
	free_tail(few);
	free_tail(enough);
}

/* Spikes that come `every_ns` apart; with `random`, on average. */
struct source {
	double every_ns;
	double spike_ns;
	double jitter; /* of the period, and carried on, so that the phase drifts */
	bool random;
	unsigned burst; /* further spikes that follow each one closely */
	double due_ns;
};

struct scene {
	struct source sources[3];
	double length_ns;
	double blind_share; /* of every 23 ms, as between chunks and in rests */
	uint64_t seed;
};

static struct source *next_source(struct scene *scene)
{
	struct source *next = scene->sources;

	for (struct source *source = next; source < scene->sources + 3; source++)
		if (source->every_ns > 0 && source->due_ns < next->due_ns)
			next = source;
	return next;
}

static struct tail *play(struct scene scene)
{
	const struct known_periods known = { 4e6, 1e9, 2 * HOP_NS, NAN };
	struct sample_log *log = alloc_zeroed(1, sizeof(*log));
	struct tail *tail = schema_new(&tail_schema);
	uint64_t *seed = &scene.seed;

	for (size_t i = 0; i < COUNT_OF(scene.sources); i++)
		scene.sources[i].due_ns = scene.sources[i].every_ns * uniform(seed);
	for (struct source *source; (source = next_source(&scene))->due_ns < scene.length_ns;) {
		double at_ns = source->due_ns;

		for (unsigned i = 0; i <= source->burst; i++) {
			if (fmod(at_ns, 23e6) >= 23e6 * scene.blind_share)
				sample_log_add_spike(
					log,
					(struct spike){ (uint64_t)at_ns,
							(uint64_t)(source->spike_ns *
								   (0.8 + 0.4 * uniform(seed))) });
			at_ns += 20 * source->spike_ns * uniform(seed);
		}
		source->due_ns += source->every_ns *
				  (source->random ? -log1p(-uniform(seed))
						  : 1 + source->jitter * (2 * uniform(seed) - 1));
	}
	period_search(log, &known, &tail->periods);
	free(log);
	return tail;
}

static void expect_period(struct scene scene, double period_ns, const char *matches)
{
	for (scene.seed = 0; scene.seed < 5; scene.seed++) {
		struct tail *tail = play(scene);

		assert_int_equal(tail->periods.count, 1);
		assert_near(tail->periods.items[0].period, period_ns, period_ns * 0.005);
		assert_true(text_equal(tail->periods.items[0].matches, matches));
		free_tail(tail);
	}
}

TEST(a_period_survives_gaps)
{
	expect_period((struct scene){ { { 10e6, 500e3 } }, 0.5e9 }, 10e6, NULL);
	expect_period((struct scene){ { { 10e6, 500e3 } }, 0.5e9, 0.15 }, 10e6, NULL);
}

TEST(a_period_survives_drift_and_a_long_soak)
{
	expect_period((struct scene){ { { 10e6, 500e3, 0.01 } }, 600e9, 0.1 }, 10e6, NULL);
}

TEST(a_period_is_found_among_as_many_random_spikes_of_its_size)
{
	expect_period((struct scene){ { { 10e6, 500e3 }, { 10e6, 500e3, .random = true } }, 1e9 },
		      10e6, NULL);
}

TEST(a_rare_period_is_not_evicted_by_frequent_small_spikes)
{
	expect_period((struct scene){ { { 1e9, 50e6 }, { 1e6, 20e3, .random = true } }, 10e9 }, 1e9,
		      "rt-throttling");
}

TEST(the_tick_and_its_multiples_are_named)
{
	expect_period((struct scene){ { { 4e6, 15e3 } }, 0.5e9, 0.1 }, 4e6, "tick");
	expect_period((struct scene){ { { 8e6, 3e6 } }, 0.5e9 }, 8e6, "tick-multiple");
	expect_period((struct scene){ { { 1e9, 15e3 } }, 20e9 }, 1e9, NULL);
}

TEST(two_periods_are_told_apart_by_size)
{
	struct tail *tail = play((struct scene){ { { 4e6, 15e3 }, { 10e6, 500e3 } }, 1e9 });

	assert_int_equal(tail->periods.count, 2);
	assert_near(tail->periods.items[0].period, 10e6, 1e3);
	assert_near(tail->periods.items[0].spike, 500e3, 50e3);
	assert_near(tail->periods.items[1].period, 4e6, 1e3);
	free_tail(tail);
}

TEST(random_spikes_have_no_period)
{
	for (uint64_t seed = 0; seed < 120; seed++) {
		const struct source source = { 0.2e6 * pow(4, (double)(seed % 5)), 20e3,
					       .random = true, .burst = (unsigned)seed % 3 * 4 };
		struct tail *tail =
			play((struct scene){ { source }, 1e9, seed % 2 ? 0.1 : 0, seed });

		assert_int_equal(tail->periods.count, 0);
		free_tail(tail);
	}
}

TEST(slow_hops_in_a_row_are_no_period)
{
	struct sample_log *log = alloc_zeroed(1, sizeof(*log));
	struct tail *tail = schema_new(&tail_schema);

	for (uint64_t i = 1; i < 200; i++)
		sample_log_add_spike(log, (struct spike){ i * 300000, 300000 });
	period_search(log, &(struct known_periods){ NAN, NAN, NAN, NAN }, &tail->periods);
	assert_int_equal(tail->periods.count, 0);
	free_tail(tail);
	free(log);
}

TEST(the_timeline_keeps_an_early_worst_spike_through_a_day)
{
	struct sample_log *log = alloc_zeroed(1, sizeof(*log));
	size_t filled = 0;

	sample_log_add_spike(log, (struct spike){ 12345, NS_PER_S });
	for (uint64_t second = 1; second < 86400; second++)
		sample_log_add_spike(log, (struct spike){ second * NS_PER_S, 20000 });
	for (size_t i = 0; i < SAMPLE_LOG_SLOTS; i++)
		filled += log->worst[i].ns > 0;
	assert_int_equal(log->worst[0].at_ns, 12345);
	assert_in_range(filled, SAMPLE_LOG_SLOTS / 2, SAMPLE_LOG_SLOTS);
	free(log);
}

TEST(a_multiplexed_counter_is_scaled_and_one_that_never_ran_is_unknown)
{
	struct counter counter;

	counter_scale(schema_init(&counter_schema, &counter), 3000, 400, 100, 10);
	assert_int_equal(counter.status, COUNTER_COUNTED);
	assert_near(counter.per_hop, 1200, 0);
	assert_near(counter.running_percent, 25, 0);
	counter_scale(schema_init(&counter_schema, &counter), 0, 400, 0, 10);
	assert_int_equal(counter.status, COUNTER_NOT_COUNTED);
	assert_true(isnan(counter.per_hop));
}

TEST(merged_histograms_are_one_of_all_their_times)
{
	static const uint64_t times_ns[] = { 700, 900, 30, 50000, 700, 800 };
	static struct histogram all, parts[4], merged;

	for (size_t i = 0; i < COUNT_OF(times_ns); i++) {
		histogram_add(&all, times_ns[i]);
		histogram_add(&parts[i / 2], times_ns[i]);
	}
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		histogram_merge(&merged, &parts[i]);
	assert_memory_equal(&merged, &all, sizeof(all));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_are_within_a_percent_over_nine_decades),
		cmocka_unit_test(bins_cover_every_time_once),
		cmocka_unit_test(a_percentile_needs_ten_samples_beyond_it),
		cmocka_unit_test(a_period_survives_gaps),
		cmocka_unit_test(a_period_survives_drift_and_a_long_soak),
		cmocka_unit_test(a_period_is_found_among_as_many_random_spikes_of_its_size),
		cmocka_unit_test(a_rare_period_is_not_evicted_by_frequent_small_spikes),
		cmocka_unit_test(the_tick_and_its_multiples_are_named),
		cmocka_unit_test(two_periods_are_told_apart_by_size),
		cmocka_unit_test(random_spikes_have_no_period),
		cmocka_unit_test(slow_hops_in_a_row_are_no_period),
		cmocka_unit_test(the_timeline_keeps_an_early_worst_spike_through_a_day),
		cmocka_unit_test(a_multiplexed_counter_is_scaled_and_one_that_never_ran_is_unknown),
		cmocka_unit_test(merged_histograms_are_one_of_all_their_times),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
