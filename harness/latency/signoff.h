/* A sign-off from start to end: the checks, the tests that a policy asks for, and the checks again.
 */
#pragma once

#include "envcheck/policy/policy.h"
#include "harness/invocation/job.h"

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
