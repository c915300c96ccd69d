/* What the host and a baseline say about full speed, before any probe has run. */
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include "common/clock.h"
#include "common/quantile.h"
#include "harness/invocation/job.h"

struct search {
	const struct document *baseline;
	const struct topology *topology;
	const char *cpu_model;
	int core_class;
	LIST_OF(double) levels_ns;
};

/* A CPU that this host does not have is taken for one of its fastest. */
static int class_of(const struct topology *topology, int64_t cpu)
{
	const bool known = cpu >= 0 && (size_t)cpu < topology->cpu_count;

	return known ? MAX(topology->cpus[cpu].core_class, 0) : 0;
}

static void offer(struct search *search, int64_t host, int64_t cpu, double level_ns)
{
	const struct host *its = document_host(search->baseline, host);

	if (level_ns > 0 && its && text_equal(its->cpu_model, search->cpu_model) &&
	    class_of(search->topology, cpu) == search->core_class)
		LIST_ADD(search->levels_ns, level_ns);
}

static double level_for(struct search search)
{
	const struct document *baseline = search.baseline;

	list_for_each(point, baseline->points)
		offer(&search, point->host,
		      point->member_cpus.count ? point->member_cpus.items[0] : -1,
		      point->probe_quiet_ns);
	list_for_each(op, baseline->ops)
		offer(&search, op->host, op->cpu, op->probe_quiet_ns);

	const double level_ns = quantile_median(search.levels_ns.items, search.levels_ns.count);

	free(search.levels_ns.items);
	return level_ns;
}

#if defined(__x86_64__) || defined(__i386__)

/* The time-stamp counter runs at the rated clock. A preemption here can only give too much. */
static double counter_hz(void)
{
	const uint64_t start_ticks = __builtin_ia32_rdtsc(), start_ns = clock_now_ns();

	clock_sleep_ns(NS_PER_MS);

	const double seconds = (double)(clock_now_ns() - start_ns) / NS_PER_S;

	return (double)(__builtin_ia32_rdtsc() - start_ticks) / seconds;
}

static struct cpu_speed speed_of_cpu(void)
{
	unsigned eax, ebx, ecx, edx;
	const bool is_guest = !__get_cpuid(1, &eax, &ebx, &ecx, &edx) || ecx >> 31;

	if (!__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx))
		ebx = 0;

	const struct x86_features features = { __builtin_cpu_is("amd"), ebx & bit_AVX2,
					       ebx & bit_AVX512F, ebx & bit_SHA };

	return (struct cpu_speed){ NULL, !is_guest, cpu_speed_least_width(features), counter_hz() };
}

#else

/* Servers of other architectures seldom have SMT to hide. */
static struct cpu_speed speed_of_cpu(void)
{
	return (struct cpu_speed){ .shows_siblings = true };
}

#endif

/* NaN if the file is missing, or holds no number above 0. */
static double read_hz(struct sysroot *root, int cpu, const char *file, double unit_hz)
{
	int64_t value = 0;

	sysroot_read_number(root, &value, NULL, SYS_CPU "/cpu%d/%s", cpu, file);
	return value > 0 ? (double)value * unit_hz : NAN;
}

double full_speed_rated_hz(struct sysroot *root, int cpu)
{
	const double allowed_hz = fmin(read_hz(root, cpu, "cpufreq/scaling_max_freq", 1e3),
				       read_hz(root, cpu, "cpufreq/scaling_setspeed", 1e3));
	const double base_hz = fmin(read_hz(root, cpu, "cpufreq/base_frequency", 1e3),
				    read_hz(root, cpu, "acpi_cppc/nominal_freq", 1e6));
	SCOPED_FREE char *table = NULL; /* without one, the limit may be a turbo clock */

	sysroot_read(root, &table, NULL, SYS_CPU "/cpu%d/cpufreq/scaling_available_frequencies",
		     cpu);
	return isnan(base_hz) && !table ? NAN : fmin(base_hz, allowed_hz);
}

void full_speed_expect(struct job *job, struct cpu_speed *speed)
{
	const struct topology *topology = &job->machine.topology;
	struct document *doc = &job->result.doc;
	/* The new points of a resumed sweep stand beside those that it has kept. */
	const struct document *earlier =
		job->options.resume && !job->rule.baseline ? doc : &job->baseline;
	struct search search = { earlier, topology, doc->hosts.items[0].cpu_model };
	const bool same_probe = text_equal(document_estimator(earlier), RULE_ESTIMATOR);
	bool found = false;

	*speed = speed_of_cpu();
	speed->topology = topology;
	cpuset_for_each(cpu, &job->targets) {
		search.core_class = class_of(topology, cpu);

		const double level_ns = same_probe ? level_for(search) : NAN;

		cpu_speed_expect(speed, cpu, full_speed_rated_hz(job->machine.root, cpu), level_ns);
		speed->shows_siblings &= topology->cpus[cpu].core != TOPOLOGY_UNKNOWN;
		found |= !isnan(level_ns);
	}
	if (job->rule.baseline && !found)
		document_add_finding(
			doc, 0, "baseline-level", true,
			"The baseline does not say how fast this CPU can be: it is from %s. Runs "
			"were compared with this command's own full speed.",
			same_probe ? "another CPU model" : "another program or release");
}

void full_speed_explain(struct job *job, const struct measurement *measurement)
{
	const struct series *series = measurement_series(measurement);
	const struct sample *last = &measurement->samples.items[measurement->samples.count - 1];
	const int cpu = last->log.probes.count ? last->log.probes.items[0].cpu : 0;
	const double rated_hz = full_speed_rated_hz(job->machine.root, cpu);

	if (last->had_busy_sibling)
		document_add_finding(&job->result.doc, 0, "busy-sibling", true,
				     "An SMT sibling of the measured CPU was never idle. Stop its "
				     "work, or choose another core with --cpus.");
	else if (sample_shows_clock(last) && series->clock_hz * CPU_SPEED_TOLERANCE < rated_hz)
		document_add_finding(&job->result.doc, 0, "low-clock", true,
				     "CPU %d ran at %.2f GHz, but is rated at %.2f GHz. Check its "
				     "governor, power limit and cooling.",
				     cpu, series->clock_hz / 1e9, rated_hz / 1e9);
}
