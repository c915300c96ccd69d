/* A sign-off from start to end: the checks, the tests that a policy asks for, and the checks again.
 */
#pragma once

#include "common/launch.h"
#include "envcheck/policy/policy.h"
#include "harness/invocation/job.h"
#include "harness/latency/measure.h"
#include "harness/tasks/tasks.h"
#include "results/model/derived/validation.h"

/* What the command line says. What it leaves to the policy is empty, NULL or NaN. */
struct signoff_options {
	struct word_list tests;
	struct sched_setting sched;
	double time_ns;
	double period_ns;
	const char *load;
	bool stops_on_fail;
	bool traces_all;
};

/* The job is open. If it has begun when this returns, its document holds a verdict. */
int signoff_run(const struct signoff_options *options, const struct policy *policy,
		const struct cpuset *targets, struct job *job, struct error *err);

/* The rules of a policy's tests, judged on the records of a document. Pure functions. */

/* One test of a sign-off. */
struct test_plan {
	struct latency_request request;
	bool is_chosen;
	bool has_time_rule; /* the policy states a time, and no option has cut it */
	bool is_weakened;   /* an option has made it easier than the policy asks */
	char *obstacle;	    /* NULL, or why it cannot run */
};

/* Adds a rule for each limit, and one for the time if the policy has it or the test fell short. */
void rules_judge_test(const struct test_plan *plan, const struct cpuset *targets,
		      const struct document *doc, struct validation *validation);

/* Adds the rule "stable". The document has a point for each target, in order, or none. */
void rules_judge_stability(const struct cpuset *targets, const struct document *doc,
			   struct validation *validation);

/* --load: a user's command that keeps the housekeeping CPUs busy for the whole of the tests. */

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
