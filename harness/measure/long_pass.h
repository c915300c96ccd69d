/* A ring for one long pass outside the rounds, in which the supervisor must be no intruder. */
#pragma once

#include "harness/measure/points.h"

/* It points into itself, so it must not be moved. */
struct long_pass {
	struct ring_setup setup;
	struct cpuset cpus; /* those that the members are pinned to, or may roam */
	bool left_cpus;	    /* the caller has left them, until long_pass_close() */
	struct cpuset own_cpus;
	const char *what;
	uint64_t began_ns;
	double expected_ns;
};

/* Call long_pass_close() whether or not this fails. */
int long_pass_open(struct long_pass *pass, struct job *job, const struct planned_point *planned,
		   struct error *err);
void long_pass_close(struct long_pass *pass);

/* Has a progress bar drawn while the ring runs. `what` must last. */
void long_pass_announce(struct long_pass *pass, const char *what, double expected_ns);

/* Whether a point of this host has a figure, and so can be given further passes. */
bool long_pass_suits(const struct point *point);
