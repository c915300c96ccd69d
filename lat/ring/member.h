/* Inside the ring: what the supervisor and the members share, and a member's life. */
#pragma once

#include "lat/ring/ring.h"

/* A barrier that one can sleep at or poll. */
struct meeting {
	_Atomic uint32_t arrived;
	_Atomic uint32_t round;
};

/* In shared memory. */
struct ring_shared {
	_Atomic uint32_t go;
	_Atomic bool finished;
	_Atomic bool realtime; /* the members have a real-time policy */
	struct meeting meeting;
	uint64_t agreed[2];
	_Atomic unsigned next_probe;	    /* after the one that is under way */
	_Atomic uint8_t probed[LIMIT_CPUS]; /* `next_probe` when the CPU was last probed */
	_Atomic unsigned probe_count;
	_Atomic unsigned interval_count;
	_Atomic uint64_t window_hops;
	uint64_t window_ns;
	_Atomic bool failing; /* claimed by the first member to fail, which then fills in: */
	struct error failure;
	_Atomic int failure_code;
};

struct ring {
	const struct ring_spec *spec;
	const struct ring_pass *pass;
	pid_t supervisor;
	uint64_t started_ns;
	struct link *overhead_links;
	bool wants_reports;

	/* The rest is shared memory. */
	struct ring_shared *shared;
	struct interval *intervals;
	struct cpu_probe *probes;
	struct member_report *reports; /* a task each */
	struct link_word *words;       /* a task each, then an overhead link each */
	uint64_t *stamps;	       /* stamp_laps for each task */
};

struct member {
	struct endpoints endpoints;
	const struct ring *ring;
	unsigned task;
};

/* Call first in a forked child: ties its life to the supervisor's, and resets its signals. */
void member_detach(const struct ring *ring);

/* Sets the member up, then leads or follows until it is killed. Its links must be in place. */
__attribute__((noreturn)) void member_main(struct member *member);

/* Does what a token other than TOKEN_PASS asks for. */
void member_obey(struct member *member, enum token token);

/* Ends the member's process, leaving the error for the supervisor. */
__attribute__((noreturn)) void member_fail(const struct ring *ring, int code,
					   const struct error *err);

/* Returns only if `rc`, from one of the transport's loops, is 0. */
void member_check_link(const struct member *member, int rc);

/* Sleeps until killed. */
__attribute__((noreturn)) void member_retire(void);

/* In leader.c. */
__attribute__((noreturn)) void leader_main(struct member *member);
