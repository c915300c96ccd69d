#include "common/host/affinity.h"

#include <sched.h>

int affinity_get(struct cpuset *set, struct error *err)
{
	*set = (struct cpuset){ 0 };
	if (sched_getaffinity(0, sizeof(set->words), (cpu_set_t *)set->words) < 0)
		return error_errno(err, "reading the CPU affinity");
	return 0;
}

int affinity_set(const struct cpuset *set, struct error *err)
{
	if (sched_setaffinity(0, sizeof(set->words), (const cpu_set_t *)set->words) < 0)
		return error_errno(err, "setting the CPU affinity");
	return 0;
}

int affinity_pin(int cpu, struct error *err)
{
	const struct cpuset wanted = cpuset_of(cpu);
	struct cpuset granted;
	int rc = affinity_set(&wanted, err);

	if (rc == -EINVAL)
		return error_set(err, rc, "CPU %d is offline, or outside this process's cpuset",
				 cpu);
	if (rc == 0)
		rc = affinity_get(&granted, err);
	if (rc < 0)
		return error_wrap(err, rc, "pinning to CPU %d", cpu);
	if (!cpuset_equal(&wanted, &granted) || sched_getcpu() != cpu)
		return error_set(err, -EINVAL, "the kernel did not keep the task on CPU %d", cpu);
	return 0;
}

bool affinity_leave(const struct cpuset *cpus, struct cpuset *before)
{
	if (affinity_get(before, NULL) < 0)
		return false;

	const struct cpuset others = cpuset_minus(before, cpus);

	return !cpuset_is_empty(&others) && affinity_set(&others, NULL) == 0;
}

int affinity_permitted(struct cpuset *set, struct error *err)
{
	struct cpuset inherited;
	struct cpuset everything;
	int rc = affinity_get(&inherited, err);

	memset(&everything, 0xff, sizeof(everything));
	if (rc == 0)
		rc = affinity_set(&everything, err);
	if (rc == 0)
		rc = affinity_get(set, err);
	return rc < 0 ? rc : affinity_set(&inherited, err);
}
