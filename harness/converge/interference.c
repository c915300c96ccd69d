/*
 * Tasks that wait on a ring's CPU. One of low priority takes almost no CPU time from the ring, yet
 * makes every switch slower, because the scheduler has one more task to consider. One on an SMT
 * sibling slows the core, in ways that a probe can miss.
 */
#include "harness/converge/rounds.h"

/* One of `cpus` that the run used while another task was runnable, or CPU_NONE. */
static int used_cpu(const struct sample *sample, const struct cpuset *cpus)
{
	list_for_each(probe, sample->log.probes)
		if (sample->others_ran && cpuset_has(cpus, probe->cpu))
			return probe->cpu;
	return CPU_NONE;
}

/* An ordinary task does not slow a real-time ring. */
static int shared_cpu(const struct sample *sample, const struct cpuset *busy)
{
	return sample->log.realtime ? CPU_NONE : used_cpu(sample, busy);
}

void interference_search(struct rounds *rounds)
{
	const struct rounds_world *world = rounds->world;
	struct cpuset busy = { 0 }, never_idle = { 0 };
	/* Searching the host's tasks is slow, so one answer serves all measurements on that CPU. */
	SCOPED_FREE char *name = NULL;
	int named_cpu = CPU_NONE;

	if (!rounds->cpus_unchecked && world->others_runnable(world->context))
		rounds->cpus_unchecked = !world->find_busy(world->context, &busy, &never_idle);
	cpu_speed_note_busy(rounds->speed,
			    rounds->cpus_unchecked ? &rounds->speed->topology->online : &busy);

	const struct cpuset either = cpuset_or(&busy, &rounds->busy);
	const struct cpuset either_never_idle = cpuset_or(&never_idle, &rounds->never_idle);
	const struct cpuset on_busy_core =
		topology_siblings(rounds->speed->topology, &either_never_idle);

	for (size_t i = 0; i < rounds->count; i++) {
		struct measurement *each = &rounds->measurements[i];
		int cpu = CPU_NONE;

		for (; each->searched_runs < each->samples.count; each->searched_runs++) {
			struct sample *sample = &each->samples.items[each->searched_runs];

			sample->had_interference = shared_cpu(sample, &either) != CPU_NONE;
			sample->had_busy_sibling = used_cpu(sample, &on_busy_core) != CPU_NONE;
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
	rounds->never_idle = never_idle;
	rounds->searched_at_ns = world->now_ns(world->context);
}
