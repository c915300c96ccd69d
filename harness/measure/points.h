/* Measuring planned points. */
#pragma once

#include "harness/invocation/job.h"
#include "lat/ring/mempolicy.h"

/*
 * Checks the plan and begins the job on its CPUs; then measures every planned point until it
 * is steady, or with --dry-run only describes it. Returns as job_converge() does.
 */
int points_measure(struct job *job, struct error *err);

/*
 * A planned point made ready to run: its ring_spec, with hooks that place and verify members.
 * It points into itself, so it must not be moved.
 */
struct ring_setup {
	struct ring_spec spec;
	struct member_report *reports; /* room for every task */
	struct member_hook hook;
	struct with_uses with;
	struct job *job;
	const struct settings *settings;
	int *cpus;
	struct node_bits *found_nodes; /* shared */

	/* The supervisor's own, which it takes again when it has forked the members. */
	struct cpuset own_cpus;
	struct mempolicy own_policy;
	bool has_own_policy, moved;
	bool keeps_names; /* that an earlier hook has given to the members */
};

/* Runs the command of its variant. `planned` must outlive it. Call ring_setup_close() whether or
 * not this fails. */
int ring_setup_open(struct ring_setup *setup, struct job *job, const struct planned_point *planned,
		    struct error *err);
void ring_setup_close(struct ring_setup *setup);

/*
 * After a pass with a counter window: writes the CPUs and nodes that the members read back into
 * `point`, unless that is NULL, and fails if they are not the intended ones.
 */
int ring_setup_verify(const struct ring_setup *setup, struct point *point, struct error *err);

/* The passes that --tail and --counters add to each point, after its main figure is taken. */

/* Start from { 0 }. A time that was not given is 0. */
struct passes {
	bool tail;
	bool counters;
	double tail_time_ns;
	double max_p999_ns;
};

extern const struct option_spec passes_options[];

/* With --dry-run, only adds their time to the estimate. */
int passes_run(const struct passes *passes, struct job *job, struct error *err);
