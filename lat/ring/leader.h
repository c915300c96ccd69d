/*
 * What a pass can do with its ring. None of these returns an error: a leader that fails reports
 * to the supervisor and ends there.
 *
 * With several rings, every leader must make the same calls in the same order, but for those
 * marked "alone".
 */
#pragma once

#include "lat/ring/ring.h"

/* The laps after which the scheduler has settled in a ring of this size. */
uint64_t leader_warm_laps(uint64_t members);

/* Alone. Its ring's number, from 0; the spec; and the laps that it has led so far. */
unsigned leader_ring(const struct leader *leader);
const struct ring_spec *leader_spec(const struct leader *leader);
uint64_t leader_laps(const struct leader *leader);

/* Alone. Ends the ring with this error. */
__attribute__((noreturn)) void leader_fail(struct leader *leader, int code,
					   const struct error *err);

/*
 * Passes the token until the scheduler has settled, and for at least `least_ns`. Returns the first
 * ring's lap time.
 */
double leader_warm_up(struct leader *leader, uint64_t least_ns);

/*
 * After the warm-up: laps for an interval of `least_ns`. At least two laps, and the whole laps in
 * 200 hops, as far as those fit into 3 ms.
 */
uint64_t leader_interval_laps(const struct leader *leader, double least_ns);

/*
 * Times `laps`, after an untimed one unless the ring is in its stride. Every ring is passing its
 * token from before the first starts its clock until the last has stopped it. A real-time ring cuts
 * a long interval into slices, and rests between them.
 */
uint64_t leader_time_laps(struct leader *leader, uint64_t laps);

/* Alone. Bare laps. A real-time ring must not do much over 0.1 s of them between rests. */
void leader_pass(struct leader *leader, uint64_t laps);

/*
 * Under a real-time policy, parks every ring for a tenth of the time since they last rested, so
 * that they can never lock up a host. Otherwise does nothing. Call it between intervals.
 */
void leader_rest(struct leader *leader);

/* Alone. For a pass that rests in a way of its own: no rest is owed for the time until now. */
void leader_mark_rested(struct leader *leader);
bool leader_is_realtime(const struct leader *leader);

/* Blocks until every leader has called it. Between two calls, one leader can work undisturbed. */
void leader_park(struct leader *leader);

/*
 * From here to the end of the pass, each ring goes on as if it were the only one: it waits for no
 * other, and rests by itself. For rings that have a CPU each.
 */
void leader_part(struct leader *leader);

typedef void leader_lap(struct leader *leader, void *context);

struct agreed {
	uint64_t value;
	bool slept; /* a real-time ring does, if the wait is long */
};

/* Gives every leader the first one's `value`. While it waits, `lap` must pass the token once. */
struct agreed leader_agree(struct leader *leader, uint64_t value, leader_lap *lap, void *context);

/* Alone, the first leader only. Warms its private links, and times `hops` over them. */
uint64_t leader_time_overhead(struct leader *leader, uint64_t hops);

/* Parks every ring, and probes each CPU that has a member. At most RUN_LOG_PROBES times. */
void leader_probe(struct leader *leader);

/* Alone. Adds an interval to the pass's log. */
void leader_log(struct leader *leader, enum interval_kind kind, double ns);

/* Alone. Each is a lap in which the members read their counters, for their reports. */
void leader_open_window(struct leader *leader);
uint64_t leader_close_window(struct leader *leader); /* gives this ring's hops in the window */

/*
 * Alone, with stamp_laps. When `member` of this ring got the token in lap number `lap`, one of
 * the latest, counted as leader_laps() does. Within a lap the leader's stamp comes last.
 */
uint64_t leader_stamp_ns(const struct leader *leader, unsigned member, uint64_t lap);
