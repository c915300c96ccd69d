/* --load: a user's command that keeps the housekeeping CPUs busy for the whole of the tests. */
#pragma once

#include "common/host/cpuset.h"
#include "common/launch.h"
#include "harness/measure/budget/tasks.h"
#include "results/model/derived/validation.h"

enum load_state {
	LOAD_PLANNED,
	LOAD_RUNNING,
	LOAD_STOPPED, /* by us */
};

/* Start from { 0 }. Without a command, every function does nothing. */
struct load {
	const char *command;
	struct cpuset cpus;
	enum load_state state;
	struct launch launch;
	uint64_t began_ns, own_began_ns; /* by launch_running_ns() and program_running_ns() */
	bool has_ended_early;
	double ran_ns;	  /* until it was last looked at, or was found to have ended */
	double paused_ns; /* of that, while it was stopped and we were not */
	struct members members;
	uint64_t work;		/* a sum that changes whenever one of them runs */
	double worked_at_ns;	/* the `ran_ns` at which it had last changed */
	double rest_ns;		/* from then until the latest look */
	double longest_rest_ns; /* before that */
};

/* `command` is NULL or a shell line, and is kept. */
int load_plan(struct load *load, const char *command, const struct cpuset *housekeeping,
	      struct error *err);

/* Call load_stop() whatever load_start() returns. */
int load_start(struct load *load, struct error *err);
void load_stop(struct load *load);

/* Looks at the load, records it, and adds its rule. */
void load_judge(struct load *load, struct validation *validation);
