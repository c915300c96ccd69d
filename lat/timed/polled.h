/*
 * The loops of a transport that polls a word of shared memory. It defines MOST_POLLS before
 * including this file, and before_poll() after.
 *
 * A member polls only for the token that follows a TOKEN_PASS, and only MOST_POLLS times. Otherwise
 * it sleeps. So a parked or broken ring holds no CPU, even under a real-time policy.
 */
#pragma once

#include "lat/ring/futex.h"
#include "lat/timed/loops.h"

/* The word keeps the last token. It is not cleared, which would move its cache line once more. */
#define WORD_TOKEN 0xffU
#define WORD_PHASE 0x100U  /* changes with each token */
#define WORD_ASLEEP 0x200U /* the receiver must be woken */

LOOP_INLINE void before_poll(struct link *link);

LOOP_INLINE int post(struct link *link, uint32_t token)
{
	link->posted = (~link->posted & WORD_PHASE) | token;
	if (!(atomic_exchange(&link->word->value, link->posted) & WORD_ASLEEP))
		return 0;
	return futex_wake(&link->word->value, 1) < 0 ? error_code() : 0;
}

LOOP_INLINE int await(struct link *link, uint32_t *token)
{
	_Atomic uint32_t *word = &link->word->value;
	const uint32_t last = link->received;
	uint32_t now = last;

	for (uint32_t polls = (last & WORD_TOKEN) == TOKEN_PASS ? MOST_POLLS : 0;
	     polls && now == last; polls--) {
		before_poll(link);
		now = atomic_load_explicit(word, memory_order_acquire);
	}
	if (now == last && atomic_compare_exchange_strong(word, &now, last | WORD_ASLEEP))
		while ((now = *word) & WORD_ASLEEP)
			if (futex_wait(word, now) < 0 && errno != EAGAIN && errno != EINTR)
				return error_code();
	link->received = now;
	*token = now & WORD_TOKEN;
	return 0;
}
