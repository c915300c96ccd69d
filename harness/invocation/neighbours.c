#include "harness/invocation/neighbours.h"

#include <stdlib.h>
#include <string.h>
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#include "harness/invocation/machine.h"

/* "0.20 0.18 0.12 1/80 11206": the number before the slash counts the caller too. */
static bool others_runnable(void *root)
{
	SCOPED_FREE char *text = NULL;
	const bool alone =
		sysroot_read(root, &text, NULL, "/proc/loadavg") == 0 && strstr(text, " 1/");

	return !alone;
}

static bool find_busy(void *root, struct cpuset *busy)
{
	return cpu_use_find_busy(root, busy);
}

static char *name_task(void *root, int cpu)
{
	return cpu_use_name_running(root, cpu);
}

struct interference_finder neighbours_finder(struct sysroot *root)
{
	return (struct interference_finder){ others_runnable, find_busy, name_task, root };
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

struct cpuset neighbours_own_cores(const struct topology *topology)
{
	struct cpuset own = { 0 }, with_sibling = { 0 };

	cpuset_for_each(cpu, &topology->online) {
		const int core = topology->cpus[cpu].core;

		if (core != TOPOLOGY_UNKNOWN)
			cpuset_add(core == cpu ? &own : &with_sibling, core);
	}
	return may_hide_siblings() ? (struct cpuset){ 0 } : cpuset_minus(&own, &with_sibling);
}
