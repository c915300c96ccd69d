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

/* What was not asked for is NaN. */
struct latency_request {
	enum latency_test test;
	struct sched_setting sched;
	double time_ns;
	double period_ns;
	double limits[LATENCY_LIMIT_COUNT];
	bool stops_on_fail; /* as soon as a limit that is no percentile is broken */
	bool is_traced;	    /* where that is possible */
};

/* For a point whose hop time is not known, the least that it can take. */
double tail_expected_ns(const struct latency_request *request, const struct point *point);

/*
 * Times the single hops of one point, by the request's time and limit of P99.9. Leaves a tail in
 * the point however it ends, with a reason if it returns an error.
 */
int tail_measure(const struct latency_request *request, struct job *job, struct long_pass *pass,
		 struct point *point, struct error *err);

#define LATENCY_RING_MEMBERS 2U
#define LATENCY_BREACHED 1

/*
 * Runs a test on all the job's targets at once, and adds a record for each, which it keeps up to
 * date and saved. The ring test also gives tails to the job's points, one on each target.
 * Returns 0, LATENCY_BREACHED or -errno.
 */
int latency_measure(const struct latency_request *request, struct job *job, struct error *err);
