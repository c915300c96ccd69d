/*
 * The timed loops, as a template. A transport defines
 *
 *	LOOP_INLINE int post(struct link *link, uint32_t token);
 *	LOOP_INLINE int await(struct link *link, uint32_t *token);
 *
 * after including this file, and gets `loops`. Everything is inlined down to the call into libc:
 * a switch empties the return predictor, so each frame that a task sleeps under would add a
 * mispredicted return to the hop, and none to the overhead that is subtracted from it.
 */
#pragma once

#include "common/clock.h"
#include "lat/ring/transport.h"

#define LOOP_INLINE static inline __attribute__((always_inline))

LOOP_INLINE int post(struct link *link, uint32_t token);
LOOP_INLINE int await(struct link *link, uint32_t *token);

/* For a read() or write() of a whole token. */
LOOP_INLINE int moved(ssize_t bytes, size_t wanted)
{
	if (__builtin_expect(bytes == (ssize_t)wanted, 1))
		return 0;
	return bytes >= 0 || errno == ECONNRESET ? -EPIPE : error_code();
}

LOOP_INLINE void receive(struct endpoints *endpoints, bool stamped)
{
	if (stamped)
		endpoints->stamps[endpoints->stamp_count++ & endpoints->stamp_mask] =
			clock_now_ns();
	working_set_walk(&endpoints->set);
}

LOOP_INLINE int lead_laps(struct endpoints *endpoints, uint64_t laps, bool stamped)
{
	for (uint32_t token; laps; laps--) {
		int rc = post(&endpoints->out, TOKEN_PASS);

		if (rc < 0 || (rc = await(&endpoints->in, &token)) < 0)
			return rc;
		receive(endpoints, stamped);
	}
	return 0;
}

LOOP_INLINE int follow_laps(struct endpoints *endpoints, uint32_t *token, bool stamped)
{
	for (;;) {
		int rc = await(&endpoints->in, token);

		if (rc < 0 || *token != TOKEN_PASS)
			return rc;
		receive(endpoints, stamped);
		rc = post(&endpoints->out, TOKEN_PASS);
		if (rc < 0)
			return rc;
	}
}

static int lead(struct endpoints *endpoints, uint64_t laps)
{
	return endpoints->stamps ? lead_laps(endpoints, laps, true)
				 : lead_laps(endpoints, laps, false);
}

static int follow(struct endpoints *endpoints, uint32_t *token)
{
	return endpoints->stamps ? follow_laps(endpoints, token, true)
				 : follow_laps(endpoints, token, false);
}

static int overhead_loop(struct link *links, size_t count, struct working_set *set, uint64_t hops)
{
	struct link *link = links;

	for (uint32_t token; hops; hops--) {
		int rc = post(link, TOKEN_PASS);

		if (rc < 0 || (rc = await(link, &token)) < 0)
			return rc;
		working_set_walk(set);
		if (++link == links + count)
			link = links;
	}
	return 0;
}

static const struct transport_loops loops = { post, await, lead, follow, overhead_loop };
