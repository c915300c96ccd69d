/* The steps of `ctxbench budget`: what is asked, the rate, and the cost. */
#pragma once

#include "common/cli/options.h"
#include "harness/invocation/job.h"
#include "lat/ops/op.h"
#include "results/model/schema.h"

#define BUDGET_INTERVAL_NS 1e9

struct budget_item {
	const struct op *op;
	double count; /* for each request */
};

struct budget_items {
	LIST_OF(struct budget_item) list; /* no operation twice */
};

/* Start from budget_request_defaults. What was not given is NaN, 0 or empty. */
struct budget_request {
	double rate_per_second;
	double cost_ns;
	double interval_ns;
	struct number_list pids;
	const char *cgroup;
	char *const *command; /* the end of argv */
	struct budget_items items;
};

extern const struct budget_request budget_request_defaults;
extern const struct option_spec budget_options[];

/* Takes what follows "--" as the command. Gives the count of the arguments before it. */
int budget_request_take_command(struct budget_request *request, int argc, char *const *argv);

/* Refuses options that contradict each other. */
int budget_request_check(const struct budget_request *request, struct error *err);

/* It leaves the rate of switches to be sampled. */
bool budget_request_needs_sample(const struct budget_request *request);

/* What names a service to sample: "--pid", "--cgroup" or "a command". NULL if nothing does. */
const char *budget_request_service(const struct budget_request *request);

/* Without --interval, a command is sampled to its end: INFINITY. */
double budget_request_interval_ns(const struct budget_request *request);

void budget_request_free(struct budget_request *request);

/*
 * Sets the budget's rate and what describes it; for a service, also its parts, and findings where
 * the count is incomplete. An interrupt ends the sample early, and is no error.
 */
int sample_rate(struct job *job, const struct budget_request *request, struct budget *budget,
		struct error *err);

/* Call once the rates are known: a service also gets the cost of a system call and of a fault. */
int cost_find(struct job *job, const struct budget_request *request, struct budget *budget,
	      struct error *err);
