#include "harness/converge/cpu_speed.h"

#include <math.h>
#include <stdlib.h>

/* A peak is this narrow (2 to 3%), and this much denser than the probes just slower than it. */
#define PEAK_BINS 4U
#define PEAK_CONTRAST 4U
#define PEAK_LEAST_PROBES 16U
#define PEAK_ONE_IN 500U
#define PEAK_TOLERANCE 1.01
#define PEAK_FASTER_ONE_IN 20U /* more probes beyond it show that the core can do better */

/* A core may have a rarer mode whose NOPs are this much faster, and whose system calls are not. */
#define MODE_MOST_GAIN 1.15
#define MODE_CALL_TOLERANCE 1.03

#define SIBLING_BUSY_ONE_IN 4U /* of the searches */

/* The fastest tenth of the probes set a level. Fewer would wait on a rare turbo boost. */
#define LEVEL_ONE_IN 10U

#define FS_PER_S 1e15

struct cpu_levels {
	struct histogram cycles;	   /* of the NOPs */
	double call_rates[HISTOGRAM_BINS]; /* by bin of `cycles`: the sum of 1 / call_cycles */
	struct histogram cycle_fs;	   /* the length of a cycle, in femtoseconds */
	size_t sibling_busy;		   /* in so many searches */
	double rated_hz, baseline_ns;	   /* NaN if unknown */

	double most_cycles; /* at full speed; 0 until the CPU has shown it */
	double least_hz;
};

/* The probes in some bins of `cycles`. Rates are summed, so that an interrupt hardly counts. */
struct band {
	uint64_t count;
	double call_rate;
};

/*
 * To any work, a core with a steady sibling looks like a narrower core, so a guest needs a bound.
 * Cores with SMT run at least 3.7 NOPs a cycle, or at most 3.5 in each thread. AMD's with AVX-512
 * run 7 to 12, or at most 6 in each. Only Atom cores have SHA but no AVX2, and those have no SMT.
 */
double cpu_speed_least_width(struct x86_features features)
{
	if (features.is_amd && features.avx512)
		return 6.3;
	return features.sha && !features.avx2 ? 0 : 3.6;
}

static struct cpu_levels *levels_of(struct cpu_speed *speed, size_t cpu)
{
	while (speed->cpus.count <= cpu)
		LIST_ADD(speed->cpus, NULL);
	if (!speed->cpus.items[cpu]) {
		speed->cpus.items[cpu] = alloc_zeroed(1, sizeof(struct cpu_levels));
		speed->cpus.items[cpu]->rated_hz = speed->cpus.items[cpu]->baseline_ns = NAN;
	}
	return speed->cpus.items[cpu];
}

void cpu_speed_expect(struct cpu_speed *speed, int cpu, double rated_hz, double baseline_ns)
{
	struct cpu_levels *levels = levels_of(speed, (size_t)cpu);

	levels->rated_hz = rated_hz;
	levels->baseline_ns = baseline_ns;
}

void cpu_speed_add(struct cpu_speed *speed, const struct cpu_probe *probe, bool judge_clock)
{
	struct cpu_levels *levels = levels_of(speed, probe->cpu);

	if (isnan(probe->probe.clock_hz))
		return;

	const uint64_t cycles = (uint64_t)probe_cycles(&probe->probe);

	histogram_add(&levels->cycles, cycles);
	levels->call_rates[histogram_bin(cycles)] += 1.0 / probe->probe.call_cycles;
	if (judge_clock)
		histogram_add(&levels->cycle_fs, (uint64_t)(FS_PER_S / probe->probe.clock_hz));
}

void cpu_speed_note_busy(struct cpu_speed *speed, const struct cpuset *busy)
{
	const struct cpuset siblings = topology_siblings(speed->topology, busy);

	speed->searches++;
	cpuset_for_each(cpu, &siblings)
		levels_of(speed, (size_t)cpu)->sibling_busy++;
}

static struct band band_of(const struct cpu_levels *levels, unsigned first, unsigned end)
{
	struct band band = { 0 };

	for (unsigned bin = first; bin < MIN(end, HISTOGRAM_BINS); bin++) {
		band.count += levels->cycles.bins[bin];
		band.call_rate += levels->call_rates[bin];
	}
	band.call_rate /= (double)MAX(band.count, 1);
	return band;
}

/*
 * The slow end of the peak that a core gives when it has no other work; NaN if there is none. That
 * is the fastest narrow peak, unless what is faster is only a rarer mode of the core.
 */
static double full_speed_peak(const struct cpu_levels *levels)
{
	const struct histogram *cycles = &levels->cycles;
	const uint64_t least = MAX(PEAK_LEAST_PROBES, cycles->count / PEAK_ONE_IN);
	const unsigned first = histogram_bin(cycles->min_ns), last = histogram_bin(cycles->max_ns);
	double end = NAN;

	for (unsigned bin = MAX(first, PEAK_BINS) - PEAK_BINS; bin <= last; bin++) {
		const struct band peak = band_of(levels, bin, bin + PEAK_BINS);
		const struct band slower = band_of(levels, bin + PEAK_BINS, bin + 2 * PEAK_BINS);

		if (peak.count < least || peak.count < PEAK_CONTRAST * slower.count)
			continue;

		const double end_cycles = (double)histogram_bin_start_ns(bin + PEAK_BINS);
		const unsigned reach = histogram_bin((uint64_t)(end_cycles / MODE_MOST_GAIN));
		const struct band faster = band_of(levels, first, MAX(bin, PEAK_BINS) - PEAK_BINS);
		const bool is_fastest =
			isnan(end) && faster.count * PEAK_FASTER_ONE_IN <= peak.count;
		const bool is_usual_mode =
			faster.count && faster.count < peak.count &&
			faster.call_rate < peak.call_rate * MODE_CALL_TOLERANCE &&
			band_of(levels, first, reach).count < least;

		if (is_fastest || is_usual_mode)
			end = end_cycles;
		bin += PEAK_BINS;
	}
	return end;
}

double cpu_speed_level_end(const struct histogram *times, uint64_t one_in)
{
	unsigned bin = histogram_bin(times->min_ns);

	for (uint64_t faster = times->bins[bin]; faster * one_in < times->count;)
		faster += times->bins[++bin];
	return times->count ? (double)histogram_bin_start_ns(bin) * CPU_SPEED_TOLERANCE : INFINITY;
}

/*
 * If the kernel shows that the core has no other work, its probes are what the host can do, even
 * beside a sibling that polls while idle. Otherwise they must form a peak. Beside a busy thread
 * they mostly scatter; but beside one that spins they form a peak too, which only its place gives
 * away.
 */
static double most_cycles(const struct cpu_speed *speed, const struct cpu_levels *levels)
{
	if (speed->shows_siblings && levels->sibling_busy * SIBLING_BUSY_ONE_IN <= speed->searches)
		return cpu_speed_level_end(&levels->cycles, LEVEL_ONE_IN);

	const double peak = full_speed_peak(levels);

	return PROBE_INSTRUCTIONS / peak >= speed->least_width ? peak * PEAK_TOLERANCE : 0;
}

void cpu_speed_update(struct cpu_speed *speed)
{
	for (size_t cpu = 0; cpu < speed->cpus.count; cpu++) {
		struct cpu_levels *levels = speed->cpus.items[cpu];

		if (!levels)
			continue;
		levels->most_cycles = most_cycles(speed, levels);
		levels->least_hz = FS_PER_S / cpu_speed_level_end(&levels->cycle_fs, LEVEL_ONE_IN);
	}
}

bool cpu_speed_is_slow(const struct cpu_speed *speed, const struct cpu_probe *probe,
		       bool judge_clock)
{
	const struct cpu_levels *levels = speed->cpus.items[probe->cpu];
	const double least_hz = fmax(levels->least_hz, levels->rated_hz / CPU_SPEED_TOLERANCE);

	if (probe_cycles(&probe->probe) > levels->most_cycles)
		return true;
	return judge_clock && (probe->probe.clock_hz < least_hz ||
			       probe_ns(&probe->probe) > levels->baseline_ns * CPU_SPEED_TOLERANCE);
}

bool cpu_speed_may_rise(const struct cpu_speed *speed)
{
	for (size_t cpu = 0; cpu < speed->cpus.count; cpu++) {
		const struct cpu_levels *levels = speed->cpus.items[cpu];

		if (levels && levels->cycle_fs.count && isnan(levels->rated_hz) &&
		    levels->least_hz * CPU_SPEED_TOLERANCE * CPU_SPEED_TOLERANCE < speed->usual_hz)
			return true;
	}
	return false;
}

void cpu_speed_free(struct cpu_speed *speed)
{
	for (size_t cpu = 0; cpu < speed->cpus.count; cpu++)
		free(speed->cpus.items[cpu]);
	free(speed->cpus.items);
	*speed = (struct cpu_speed){ 0 };
}
