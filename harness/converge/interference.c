#include "harness/converge/interference.h"

#include <stdlib.h>

void interference_note_run(struct interference_watch *interference, struct sample *sample)
{
	const bool before = interference->others_ran;

	interference->others_ran =
		interference->finder->others_runnable(interference->finder->context);
	sample->others_ran = before || interference->others_ran;
}

/* A busy CPU that the run used, or CPU_NONE. An ordinary task does not slow a real-time ring. */
static int shared_cpu(const struct sample *sample, const struct cpuset *busy)
{
	for (size_t i = 0; sample->others_ran && i < sample->log.probes.count; i++)
		if (!sample->log.realtime && cpuset_has(busy, sample->log.probes.items[i].cpu))
			return sample->log.probes.items[i].cpu;
	return CPU_NONE;
}

/* Searching the host's tasks is slow, so one search's answer serves all measurements. */
struct last_name {
	int cpu;
	char *name;
};

static void name_source(const struct interference_finder *finder, int cpu, struct last_name *last,
			struct measurement *measurement)
{
	if (cpu != last->cpu) {
		free(last->name);
		*last = (struct last_name){ cpu, finder->name_task(finder->context, cpu) };
	}
	if (last->name) {
		free(measurement->source);
		measurement->source = alloc_printf("%s on CPU %d", last->name, cpu);
	}
}

void interference_search(struct interference_watch *interference, struct measurement *measurements,
			 size_t count)
{
	const struct interference_finder *finder = interference->finder;
	struct last_name last = { CPU_NONE };
	struct cpuset busy = { 0 };

	if (!interference->cannot_tell && finder->others_runnable(finder->context))
		interference->cannot_tell = !finder->find_busy(finder->context, &busy);

	const struct cpuset either = cpuset_or(&busy, &interference->busy);

	for (struct measurement *each = measurements; each < measurements + count; each++) {
		int cpu = CPU_NONE;

		for (; each->vetted_runs < each->samples.count; each->vetted_runs++) {
			struct sample *sample = &each->samples.items[each->vetted_runs];

			sample->had_interference = shared_cpu(sample, &either) != CPU_NONE;
			cpu = MAX(cpu, shared_cpu(sample, &busy));
		}
		if (cpu != CPU_NONE)
			name_source(finder, cpu, &last, each);
	}
	free(last.name);
	interference->busy = busy;
}
