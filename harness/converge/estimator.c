#include "harness/converge/estimator.h"

#include <stdlib.h>

#include "common/quantile.h"

/* A system call is slow if it takes a tenth longer than the fastest 2% of the series' do. */
#define CALL_LEVEL_FRACTION 0.02
#define CALL_TOLERANCE 1.10

struct probes {
	probe_set slow;	 /* some CPU of the ring was */
	probe_set apart; /* the members were on several CPUs */
};

struct cpu_calls {
	LIST_OF(double) cycles;
	double most_cycles;
};

struct levels {
	const struct cpu_speed *speed;

	/* By CPU. Each series has its own, since its members may be under a seccomp filter. */
	struct cpu_calls *calls;
	bool others_seldom_run;
};

static void find_call_levels(const struct measurement *measurement, struct levels *levels)
{
	levels->calls = alloc_zeroed(levels->speed->cpus.count, sizeof(*levels->calls));
	for (size_t i = 0; i < measurement->samples.count; i++) {
		const struct run_log *log = &measurement->samples.items[i].log;

		for (size_t j = 0; j < log->probes.count; j++) {
			const struct cpu_probe *probe = &log->probes.items[j];

			if (!isnan(probe->probe.call_cycles))
				LIST_ADD(levels->calls[probe->cpu].cycles,
					 probe->probe.call_cycles);
		}
	}
	for (size_t cpu = 0; cpu < levels->speed->cpus.count; cpu++) {
		struct cpu_calls *calls = &levels->calls[cpu];

		calls->most_cycles =
			CALL_TOLERANCE *
			quantile_of(calls->cycles.items, calls->cycles.count, CALL_LEVEL_FRACTION);
		free(calls->cycles.items);
	}
}

static struct probes read_probes(const struct sample *sample, const struct levels *levels)
{
	struct probes probes = { 0 };
	probe_set seen = 0;

	for (size_t i = 0; i < sample->log.probes.count; i++) {
		const struct cpu_probe *probe = &sample->log.probes.items[i];
		const probe_set bit = 1U << probe->number;

		if (cpu_speed_is_slow(levels->speed, probe, sample_shows_clock(sample)) ||
		    probe->probe.call_cycles > levels->calls[probe->cpu].most_cycles)
			probes.slow |= bit;
		probes.apart |= seen & bit;
		seen |= bit;
	}
	if (sample->load == LOAD_ON_SAME_CORE)
		probes.slow = 0;
	return probes;
}

/* Most intervals of each kind lie between two good probes. */
static bool has_enough_intervals(const struct run_log *log, probe_set good)
{
	size_t all[INTERVAL_KINDS] = { 0 }, within[INTERVAL_KINDS] = { 0 };

	list_for_each(interval, log->intervals) {
		all[interval->kind]++;
		within[interval->kind] += interval_is_between(interval, good);
	}
	for (size_t kind = 0; kind < INTERVAL_KINDS; kind++)
		if (all[kind] && 2 * within[kind] <= all[kind])
			return false;
	return true;
}

static void set_times(const struct run_log *log, probe_set good, struct run *run)
{
	SCOPED_FREE double *clocks_hz = alloc_zeroed(log->probes.count, sizeof(*clocks_hz));
	size_t count = 0;

	run->hop_ns = round(run_log_median_ns(log, INTERVAL_HOP, good) * 100) / 100;
	run->overhead_ns = round(run_log_median_ns(log, INTERVAL_OVERHEAD, good) * 100) / 100;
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
	const probe_set at_speed = wanted == WANT_CONTENDED ? probes.slow : ~probes.slow;
	const bool is_apart = 2 * (unsigned)__builtin_popcount(probes.apart) > log->next_probe;
	const probe_set in_mode = !sample->has_modes ? ALL_PROBES
				  : is_apart	     ? probes.apart
						     : ~probes.apart;

	run->mode = !sample->has_modes ? MODE_NONE : is_apart ? MODE_APART : MODE_ONE_CPU;
	if (was_shared(sample, run, levels))
		run->disturbance = DISTURBANCE_CPU_SHARED;
	else if (!has_enough_intervals(log, at_speed))
		run->disturbance = DISTURBANCE_HOST_SPEED;
	else if (!has_enough_intervals(log, at_speed & in_mode))
		run->disturbance = DISTURBANCE_MIGRATION;
	else
		run->disturbance = DISTURBANCE_NONE;
	set_times(log, run->disturbance || wanted == WANT_ALL ? ALL_PROBES : at_speed & in_mode,
		  run);
}

void estimator_classify(const struct measurement *measurement, const struct cpu_speed *speed,
			enum wanted_speed wanted)
{
	const struct run_list *runs = &measurement_series(measurement)->runs;
	size_t in_mode[MODE_APART + 1] = { 0 };
	struct levels levels = { speed, .others_seldom_run = others_seldom_run(measurement) };

	find_call_levels(measurement, &levels);
	for (size_t i = 0; i < runs->count; i++) {
		classify(&measurement->samples.items[i], &levels, wanted, &runs->items[i]);
		in_mode[runs->items[i].mode] += !runs->items[i].disturbance;
	}
	free(levels.calls);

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
