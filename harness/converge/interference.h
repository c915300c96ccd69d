/*
 * Interference: tasks that wait on a ring's CPU. One of low priority takes almost no CPU time from
 * the ring, yet makes every switch slower, because the scheduler has one more task to consider.
 */
#pragma once

#include "harness/converge/measurement.h"

/* How to look at the host. */
struct interference_finder {
	/* Quick. False only if no task but the caller is runnable, on any CPU. */
	bool (*others_runnable)(void *context);

	/* Pauses, and finds the CPUs that were busy all the same. False if it cannot tell. */
	bool (*find_busy)(void *context, struct cpuset *busy);

	/* "sh (pid 12)", or NULL if no task is seen there. The caller frees it. */
	char *(*name_task)(void *context, int cpu);
	void *context;
};

/* Set `finder` and zero the rest. */
struct interference_watch {
	const struct interference_finder *finder;
	bool others_ran;    /* after the latest run */
	bool cannot_tell;   /* this host does not show which CPUs are busy */
	struct cpuset busy; /* at the latest search */
};

/* Call after each run. */
void interference_note_run(struct interference_watch *interference, struct sample *sample);

/* Marks the runs since the last search that had interference, going by both searches. */
void interference_search(struct interference_watch *interference, struct measurement *measurements,
			 size_t count);
