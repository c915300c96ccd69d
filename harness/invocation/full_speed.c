/* What the host and a baseline say about full speed, before any probe has run. */
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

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
	const struct document *baseline = search->baseline;

	if (level_ns > 0 && host >= 0 && (size_t)host < baseline->hosts.count &&
	    text_equal(baseline->hosts.items[host].cpu_model, search->cpu_model) &&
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
	for (size_t i = 0; i < baseline->ops.count; i++)
		offer(&search, baseline->ops.items[i].host, baseline->ops.items[i].cpu,
		      baseline->ops.items[i].probe_quiet_ns);

	const double level_ns = quantile_median(search.levels_ns.items, search.levels_ns.count);

	free(search.levels_ns.items);
	return level_ns;
}

static void use_baseline(struct job *job, struct cpu_speed *speed)
{
	const struct document *baseline = &job->baseline;
	const struct topology *topology = &job->machine.topology;
	struct document *doc = &job->result.doc;
	struct search search = { baseline, topology, doc->hosts.items[0].cpu_model };
	const bool same_probe = text_equal(document_estimator(baseline), RULE_ESTIMATOR);
	bool found = false;

	cpuset_for_each(cpu, &job->targets) {
		search.core_class = class_of(topology, cpu);

		const double level_ns = same_probe ? level_for(search) : NAN;

		cpu_speed_set_baseline(speed, cpu, level_ns);
		found |= !isnan(level_ns);
	}
	if (!found)
		document_add_finding(
			doc, 0, "baseline-level", true,
			"The baseline does not say how fast this CPU can be: it is from %s. Runs "
			"were compared with this command's own full speed.",
			same_probe ? "another CPU model" : "another program or release");
}

/* Servers of other architectures seldom have SMT to hide. */
static bool may_hide_siblings(void)
{
#if defined(__x86_64__) || defined(__i386__)
	unsigned eax, ebx, features, edx;

	return !__get_cpuid(1, &eax, &ebx, &features, &edx) || features >> 31; /* hypervisor */
#else
	return false;
#endif
}

static struct cpuset own_cores(const struct topology *topology)
{
	struct cpuset own = { 0 }, with_sibling = { 0 };

	cpuset_for_each(cpu, &topology->online) {
		const int core = topology->cpus[cpu].core;

		if (core != TOPOLOGY_UNKNOWN)
			cpuset_add(core == cpu ? &own : &with_sibling, core);
	}
	return may_hide_siblings() ? (struct cpuset){ 0 } : cpuset_minus(&own, &with_sibling);
}

void job_expect_speed(struct job *job, struct cpu_speed *speed)
{
	*speed = (struct cpu_speed){ own_cores(&job->machine.topology), CPU_SPEED_LEAST_WIDTH };
	if (job->rule.baseline)
		use_baseline(job, speed);
}
