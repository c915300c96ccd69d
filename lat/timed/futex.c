/* The token as a word of shared memory, which is 0 while the link is empty. */
#include "lat/ring/futex.h"
#include "lat/timed/loops.h"

LOOP_INLINE int post(struct link *link, uint32_t token)
{
	atomic_store_explicit(&link->word->value, token, memory_order_release);
	return futex_wake(&link->word->value, 1) < 0 ? error_code() : 0;
}

/* Enters the kernel even if the token is there, so that ring and overhead make the same calls. */
LOOP_INLINE int await(struct link *link, uint32_t *token)
{
	do {
		if (futex_wait(&link->word->value, 0) < 0 && errno != EAGAIN && errno != EINTR)
			return error_code();
		*token = atomic_exchange_explicit(&link->word->value, 0, memory_order_acquire);
	} while (!*token);
	return 0;
}

const struct transport futex_transport = { "futex", 0, NULL, &loops };
