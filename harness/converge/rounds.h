/* The rounds: runs of every open measurement in shuffled order, until each meets the rule. */
#pragma once

#include "harness/converge/cpu_speed.h"
#include "harness/converge/interference.h"
#include "harness/converge/rule.h"

/* All that the rounds know of the outside, so that a test can play it without a clock. */
struct rounds_world {
	double (*now_ns)(void *context); /* since the rounds began */
	bool (*interrupted)(void *context);

	/* Optional. Called after each run: the place to draw progress and to save. */
	void (*between_runs)(void *context);
	void *context;
	struct interference_finder finder;
};

/* Set the first six fields and zero the rest. */
struct rounds {
	struct measurement *measurements;
	size_t count;
	const struct rule *rule;
	struct cpu_speed *speed;
	const struct rounds_world *world;
	const char *failed_checks; /* for the causes; NULL if none */

	double limit_ns; /* by default, infinite until the first round has shown what runs cost */
	size_t runs;
	size_t runs_at_review;
	size_t open;	    /* measurements still going on, at the start of this round */
	double expected_ns; /* when the rounds should end, as things stand */
	uint64_t seed;
	struct interference_watch interference;
	double searched_at_ns;
};

/*
 * Leaves every record summarised and with its status. Returns 0, also with unstable or failed
 * ones; -EINTR if interrupted; or the error of a measurement that ended the rounds.
 */
int rounds_run(struct rounds *rounds, struct error *err);

/*
 * Brings every record up to date in mid-measurement. It makes none stable, but one that was may
 * turn unstable again.
 */
void rounds_snapshot(struct rounds *rounds);
