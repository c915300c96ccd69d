/* The rules of a policy's tests, judged on the records of a document. Pure functions. */
#pragma once

#include "harness/latency/measure.h"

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
