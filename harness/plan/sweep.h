/* An option for each axis, and the points that their product gives. */
#pragma once

#include "common/cli/options.h"
#include "harness/plan/plan.h"

/* What one option was given: words or numbers, by the kind of its axis. */
struct sweep_axis {
	enum axis axis;
	const char *usual; /* its default */
	struct word_list words;
	struct number_list numbers;
	variant_list
		variants; /* of that axis, whose words are their names; until they are planned */
};

struct sweep {
	struct sweep_axis axes[AXIS_COUNT];
	struct option_spec options[AXIS_COUNT + 1]; /* for a group whose target is the sweep */
};

/* `processes` is the command's default for --procs. */
void sweep_init(struct sweep *sweep, const char *processes);

/* The axes that an option gave values for, with their details. */
axis_set sweep_given(const struct sweep *sweep);

/* Adds the product of the axes to the plan. */
int sweep_plan(struct sweep *sweep, struct plan *plan, struct error *err);

/*
 * Adds the earlier points, in their order. Then each again with the values that were given. On the
 * axis of --versus, if there is one, the earlier first value stays the reference.
 */
int sweep_extend(struct sweep *sweep, const struct document *earlier, axis_set versus,
		 struct plan *plan, struct error *err);

void sweep_free(struct sweep *sweep);
