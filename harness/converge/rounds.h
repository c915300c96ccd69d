/* The rounds: runs of every open measurement in shuffled order, until each meets the rule. */
#pragma once

#include "harness/converge/cpu_speed.h"
#include "harness/converge/measurement.h"
#include "harness/converge/rule.h"
#include "results/model/document.h"

/* All that the rounds know of the outside, so that a test can play it without a clock. */
struct rounds_world {
	double (*now_ns)(void *context); /* since the rounds began */
	bool (*interrupted)(void *context);

	/* Optional. Called after each run: the place to draw progress and to save. */
	void (*between_runs)(void *context);

	/* Quick. False only if no task but the caller is runnable, on any CPU. */
	bool (*others_runnable)(void *context);

	/* Pauses, and finds the CPUs that were busy all the same. False if it cannot tell. */
	bool (*find_busy)(void *context, struct cpuset *busy, struct cpuset *never_idle);

	/* "sh (pid 12)", or NULL if no task is seen there. The caller frees it. */
	char *(*name_task)(void *context, int cpu);
	void *context;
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
	bool holds_all;	    /* they stop early together or not at all, since one may pass by luck */
	uint64_t seed;
	bool others_ran;		/* after the latest run */
	bool cpus_unchecked;		/* this host does not show which CPUs are busy */
	struct cpuset busy, never_idle; /* at the latest search for interference */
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

/* Marks the runs since the last search that had interference, going by both searches. */
void interference_search(struct rounds *rounds);

/* Makes a judged measurement unstable, with its likeliest cause. */
void cause_find(const struct rounds *rounds, const struct measurement *measurement);

extern const struct option_spec groups_options[]; /* into a struct rule */

/*
 * Gives each planned point of `doc` the first that differs from it only in rule->versus as its
 * reference. Fails if that leaves nothing to compare.
 */
int groups_plan(struct document *doc, const struct rule *rule, struct error *err);

/* Links the measurements of those points, which must be in the document's order. */
void groups_link(const struct document *doc, struct measurement *measurements, size_t count);

/* Judges each difference from the classified runs, and sets is_awaited. */
void groups_judge(struct measurement *measurements, size_t count);
