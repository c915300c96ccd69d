/*
 * Tasks that wait on a ring's CPU. One of low priority takes almost no CPU time from the ring, yet
 * makes every switch slower, because the scheduler has one more task to consider.
 */
#include "harness/converge/rounds.h"

/* A busy CPU that the run used, or CPU_NONE. An ordinary task does not slow a real-time ring. */
static int shared_cpu(const struct sample *sample, const struct cpuset *busy)
{
	list_for_each(probe, sample->log.probes)
		if (sample->others_ran && !sample->log.realtime && cpuset_has(busy, probe->cpu))
			return probe->cpu;
	return CPU_NONE;
}

void interference_search(struct rounds *rounds)
{
	const struct rounds_world *world = rounds->world;
	struct cpuset busy = { 0 };
	/* Searching the host's tasks is slow, so one answer serves all measurements on that CPU. */
	SCOPED_FREE char *name = NULL;
	int named_cpu = CPU_NONE;

	if (!rounds->cpus_unchecked && world->others_runnable(world->context))
		rounds->cpus_unchecked = !world->find_busy(world->context, &busy);

	const struct cpuset either = cpuset_or(&busy, &rounds->busy);

	for (size_t i = 0; i < rounds->count; i++) {
		struct measurement *each = &rounds->measurements[i];
		int cpu = CPU_NONE;

		for (; each->searched_runs < each->samples.count; each->searched_runs++) {
			struct sample *sample = &each->samples.items[each->searched_runs];

			sample->had_interference = shared_cpu(sample, &either) != CPU_NONE;
			cpu = MAX(cpu, shared_cpu(sample, &busy));
		}
		if (cpu != CPU_NONE && cpu != named_cpu) {
			free(name);
			name = world->name_task(world->context, cpu);
			named_cpu = cpu;
		}
		if (cpu != CPU_NONE && name) {
			free(each->source);
			each->source = alloc_printf("%s on CPU %d", name, cpu);
		}
	}
	rounds->busy = busy;
	rounds->searched_at_ns = world->now_ns(world->context);
}
