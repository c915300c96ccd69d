#include "envcheck/host/subject.h"

/*
 * An affinity keeps services away, and nohz_full the kernel's threads. That does not hold for
 * pods, which get their CPUs from cpusets. Their hosts have isolcpus=managed_irq.
 */
static struct cpuset find_clear(const struct boot *boot, const struct topology *topology)
{
	struct cpuset cpus = cpuset_and(&boot->isolation.off_init, &boot->tickless.listed);

	if (!boot->isolation.off_init_is_seen)
		cpus = cpuset_minus(&cpus, &boot->request.managed_irq);
	return cpuset_or(&cpus, &topology->isolated);
}

static void choose_housekeeping(const struct boot *boot, const struct topology *topology,
				const struct cpuset *targets, struct housekeeping *housekeeping)
{
	const struct cpuset others = cpuset_minus(&topology->online, targets);
	const struct cpuset balanced = cpuset_minus(&others, &topology->isolated);
	const struct cpuset quiet = cpuset_or(&boot->request.nohz, &boot->request.managed_irq);

	/* A CPU that the boot line keeps free of ticks or interrupts is no place to send work
	 * either. */
	struct cpuset reserved = cpuset_or(&quiet, &boot->isolation.by_boot);

	housekeeping->reserved = reserved;
	housekeeping->clear = find_clear(boot, topology);
	housekeeping->siblings = topology_siblings(topology, targets);
	housekeeping->siblings = cpuset_minus(&housekeeping->siblings, targets);
	housekeeping->cpus = cpuset_minus(&balanced, &topology->reserved);
	if (cpuset_is_empty(&housekeeping->cpus)) {
		housekeeping->cpus = cpuset_is_empty(&balanced) ? others : balanced;
		reserved = (struct cpuset){ 0 };
	}
	housekeeping->destination = cpuset_minus(&housekeeping->cpus, &housekeeping->siblings);
	if (cpuset_is_empty(&housekeeping->destination))
		housekeeping->destination = housekeeping->cpus;
	housekeeping->cores = cpuset_minus(&housekeeping->siblings, &housekeeping->destination);
	housekeeping->cores = cpuset_or(&housekeeping->cores, targets);
	housekeeping->to_isolate = cpuset_or(&housekeeping->cores, &reserved);
	housekeeping->bystanders = cpuset_and(&reserved, &balanced);
	housekeeping->bystanders = cpuset_minus(&housekeeping->bystanders, &housekeeping->siblings);
}

struct subject *subject_read(struct sysroot *root, const struct topology *topology,
			     const struct cpuset *targets)
{
	struct subject *subject = alloc_zeroed(1, sizeof(*subject));

	subject->root = root;
	subject->topology = topology;
	subject->targets = *targets;
	boot_read(root, &topology->online, &subject->boot);
	subject->cpuinfo_rc =
		cpuinfo_read(root, cpuset_first(targets), &subject->cpuinfo, &subject->cpuinfo_err);
	choose_housekeeping(&subject->boot, topology, targets, &subject->housekeeping);
	return subject;
}

void subject_free(struct subject *subject)
{
	cpuinfo_free(&subject->cpuinfo);
	boot_free(&subject->boot);
	free(subject);
}
