/* Runs the commands of --variant, and the first one's again when all is over. */
#pragma once

#include "common/launch.h"
#include "harness/plan/variants.h"

/* Start from { 0 }. */
struct variant_runner {
	struct launch launch; /* of the variant in force */

	/* From the first command on. */
	const struct variant *first;
	bool first_has_hung; /* its command was stopped at the time limit */
	pid_t guardian;
	int lifeline[2]; /* a pipe, which stays open while we or a keeper of ours live */
};

typedef int variant_tick(void *context, struct error *err);

/*
 * Runs the variant's command to its end, calling `tick` each second. What it starts in the
 * background runs until variant_leave(). Returns 0, -EINTR, the error of `tick`, or -ECHILD with
 * what the command wrote.
 */
int variant_enter(struct variant_runner *runner, const variant_list *variants,
		  const struct variant *variant, variant_tick *tick, void *context,
		  struct error *err);
void variant_leave(struct variant_runner *runner);

/* Runs the first variant's command, if any was run. If we die before, a guardian does. */
int variant_restore(struct variant_runner *runner, struct error *err);
