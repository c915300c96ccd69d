/* Long passes outside the rounds, which the supervisor must not disturb, and the latency tests. */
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

/* NaN for what was not asked. */
struct tail_request {
	double time_ns;
	double max_p999_ns;
};

/* For a point whose hop time is not known, the least that it can take. */
double tail_expected_ns(const struct tail_request *request, const struct point *point);

/* Leaves a tail in the point however it ends, with a reason if it returns an error. */
int tail_measure(const struct tail_request *request, struct job *job, struct long_pass *pass,
		 struct point *point, struct error *err);

/*
 * The same for all the job's points at once. Each is one ring on a CPU of its own, and suits a long
 * pass; they differ in nothing else.
 */
int tail_measure_at_once(const struct tail_request *request, struct job *job, struct error *err);
