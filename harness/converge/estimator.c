#include "harness/converge/estimator.h"

#include <stdlib.h>

#include "common/quantile.h"

#define CALL_LEVEL_ONE_IN 50U

struct probes {
	probe_set slow;	 /* some CPU of the ring was */
	probe_set apart; /* the members were on several CPUs */
};

struct levels {
	const struct cpu_speed *speed;

	/* By CPU. Each measurement has its own, since its members may be under a seccomp filter. */
	double *most_call_cycles;
	bool others_seldom_run;
};

static double *find_call_levels(const struct measurement *measurement, size_t cpus)
{
	SCOPED_FREE struct histogram **calls = alloc_zeroed(cpus, sizeof(void *));
	double *most_cycles = alloc_zeroed(cpus, sizeof(*most_cycles));

	list_for_each(sample, measurement->samples) {
		list_for_each(each, sample->log.probes) {
			if (!calls[each->cpu])
				calls[each->cpu] = alloc_zeroed(1, sizeof(struct histogram));
			if (!isnan(each->probe.call_cycles))
				histogram_add(calls[each->cpu], (uint64_t)each->probe.call_cycles);
		}
	}
	for (size_t cpu = 0; cpu < cpus; cpu++) {
		if (calls[cpu])
			most_cycles[cpu] = cpu_speed_level_end(calls[cpu], CALL_LEVEL_ONE_IN);
		free(calls[cpu]);
	}
	return most_cycles;
}

static struct probes read_probes(const struct sample *sample, const struct levels *levels)
{
	struct probes probes = { 0 };
	probe_set seen = 0;

	for (size_t i = 0; i < sample->log.probes.count; i++) {
		const struct cpu_probe *probe = &sample->log.probes.items[i];
		const probe_set bit = 1U << probe->number;

		if (cpu_speed_is_slow(levels->speed, probe, sample_shows_clock(sample)) ||
		    probe->probe.call_cycles > levels->most_call_cycles[probe->cpu])
			probes.slow |= bit;
		probes.apart |= seen & bit;
		seen |= bit;
	}
	if (sample->had_busy_sibling)
		probes.slow = ALL_PROBES;
	if (sample->load == LOAD_ON_SAME_CORE)
		probes.slow = 0;
	return probes;
}

/* Whether most intervals of that kind, if it has any, lie between two of those probes. */
static bool most_are_between(const struct run_log *log, enum interval_kind kind, probe_set probes)
{
	size_t all = 0, between = 0;

	list_for_each(interval, log->intervals) {
		all += interval->kind == kind;
		between += interval->kind == kind && interval_is_between(interval, probes);
	}
	return !all || 2 * between > all;
}

static bool has_enough_intervals(const struct run_log *log, probe_set good)
{
	return most_are_between(log, INTERVAL_HOP, good) &&
	       most_are_between(log, INTERVAL_OVERHEAD, good) &&
	       most_are_between(log, INTERVAL_OP, good);
}

/* The overhead is timed by one member alone, so the mode matters only to hops. */
static void set_times(const struct run_log *log, probe_set good, probe_set in_mode, struct run *run)
{
	SCOPED_FREE double *clocks_hz = alloc_zeroed(log->probes.count, sizeof(*clocks_hz));
	/* The overhead loop has one yield. Those of a hop that did not switch are overhead too. */
	const double yields = fmax(run->yields_per_hop, 1);
	size_t count = 0;

	run->hop_ns = round(run_log_median_ns(log, INTERVAL_HOP, good & in_mode) * 100) / 100;
	run->overhead_ns =
		round(run_log_median_ns(log, INTERVAL_OVERHEAD, good) * yields * 100) / 100;
	run->ns = round(run_log_median_ns(log, INTERVAL_OP, good) * 1e4) / 1e4;
	run->probe_ns = NAN;
	list_for_each(each, log->probes) {
		if (!(good & 1U << each->number) || isnan(each->probe.clock_hz))
			continue;
		run->probe_ns = fmax(run->probe_ns, round(probe_ns(&each->probe)));
		clocks_hz[count++] = each->probe.clock_hz;
	}
	run->clock_hz = round(quantile_median(clocks_hz, count) / 1e5) * 1e5;
}

static bool others_seldom_run(const struct measurement *measurement)
{
	size_t count = 0;

	for (size_t i = 0; i < measurement->samples.count; i++)
		count += measurement->samples.items[i].others_ran;
	return 4 * count < measurement->samples.count;
}

/*
 * A ring that lets its CPUs idle has no CPU share to show a brief visitor. On a host that is mostly
 * idle, any other runnable task is taken for one.
 */
static bool was_shared(const struct sample *sample, const struct run *run,
		       const struct levels *levels)
{
	if (sample->had_interference || run->cpu_share < ESTIMATOR_LEAST_CPU_SHARE)
		return true;
	return !sample->on_one_cpu && sample->others_ran && levels->others_seldom_run &&
	       !sample->log.realtime;
}

static void classify(const struct sample *sample, const struct levels *levels,
		     enum wanted_speed wanted, struct run *run)
{
	const struct run_log *log = &sample->log;
	const struct probes probes = read_probes(sample, levels);
	const bool wants_slow = wanted == WANT_CONTENDED || wanted == WANT_USUAL_CONTENDED;
	const probe_set at_speed = wants_slow ? probes.slow : ~probes.slow;
	const bool is_apart = most_are_between(log, INTERVAL_HOP, probes.apart);
	const probe_set in_mode = !sample->has_modes ? ALL_PROBES
				  : is_apart	     ? probes.apart
						     : ~probes.apart;

	run->mode = !sample->has_modes ? MODE_NONE : is_apart ? MODE_APART : MODE_ONE_CPU;
	if (was_shared(sample, run, levels))
		run->disturbance = DISTURBANCE_CPU_SHARED;
	else if (!has_enough_intervals(log, at_speed))
		run->disturbance = DISTURBANCE_HOST_SPEED;
	else if (!most_are_between(log, INTERVAL_HOP, at_speed & in_mode))
		run->disturbance = DISTURBANCE_MIGRATION;
	else
		run->disturbance = DISTURBANCE_NONE;
	if (run->disturbance || wanted == WANT_ALL)
		set_times(log, ALL_PROBES, ALL_PROBES, run);
	else
		set_times(log, at_speed, in_mode, run);
}

static double median_probe_cycles(const struct run_log *log)
{
	SCOPED_FREE double *cycles = alloc_zeroed(log->probes.count, sizeof(*cycles));

	for (size_t i = 0; i < log->probes.count; i++)
		cycles[i] = probe_cycles(&log->probes.items[i].probe);
	return quantile_median(cycles, log->probes.count);
}

/* What a busy sibling costs depends on its work, which can change. The probes tell that apart. */
static void keep_usual_speed(const struct measurement *measurement, const struct run_list *runs)
{
	SCOPED_FREE double *sorted = alloc_zeroed(runs->count, sizeof(*sorted));
	size_t count = 0, first = 0;

	for (size_t i = 0; i < runs->count; i++)
		if (!runs->items[i].disturbance)
			sorted[count++] = median_probe_cycles(&measurement->samples.items[i].log);
	quantile_sort(sorted, count);

	const size_t half = count / 2;

	for (size_t i = 0; i + half < count; i++)
		if (sorted[i + half] - sorted[i] < sorted[first + half] - sorted[first])
			first = i;
	for (size_t i = 0; i < runs->count; i++) {
		const double cycles = median_probe_cycles(&measurement->samples.items[i].log);

		if (!runs->items[i].disturbance &&
		    (cycles < sorted[first] || cycles > sorted[first + half]))
			runs->items[i].disturbance = DISTURBANCE_HOST_SPEED;
	}
}

void estimator_classify(const struct measurement *measurement, const struct cpu_speed *speed,
			enum wanted_speed wanted)
{
	const struct run_list *runs = &measurement_series(measurement)->runs;
	size_t in_mode[MODE_APART + 1] = { 0 };
	SCOPED_FREE double *most_call_cycles = find_call_levels(measurement, speed->cpus.count);
	const struct levels levels = { speed, most_call_cycles, others_seldom_run(measurement) };

	for (size_t i = 0; i < runs->count; i++) {
		classify(&measurement->samples.items[i], &levels, wanted, &runs->items[i]);
		in_mode[runs->items[i].mode] += !runs->items[i].disturbance;
	}
	if (wanted == WANT_USUAL_CONTENDED)
		keep_usual_speed(measurement, runs);

	const enum run_mode rarer =
		in_mode[MODE_APART] > in_mode[MODE_ONE_CPU] ? MODE_ONE_CPU : MODE_APART;

	for (size_t i = 0; i < runs->count; i++) {
		struct run *run = &runs->items[i];

		if (!run->disturbance && run->mode == rarer)
			run->disturbance = DISTURBANCE_OTHER_MODE;
		run->disturbed = run->disturbance && wanted != WANT_ALL;
		if (measurement->op && isnan(run->ns))
			run->ns = run_switch_ns(run); /* context-switch is a ring */
	}
}
