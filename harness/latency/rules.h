/* Measured CPUs against a policy's [latency]. Pure functions. */
#pragma once

#include "envcheck/policy/policy.h"
#include "results/model/point.h"

struct latency_trial {
	const struct latency_rules *rules; /* the policy's own */
	struct cpuset targets;
	const char *sched; /* what was used: an option may have overruled the policy */
	double time_ns;
	const struct point *points; /* one for each target, in order; or none, and: */
	size_t count;
	const char *obstacle;
	bool requires_stable; /* without a policy file; with one, only its rules decide */
};

/* Adds a rule for each limit, and the rule "stable" if the trial requires that. */
void latency_judge(const struct latency_trial *trial, struct validation *validation);
