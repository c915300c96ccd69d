/*
 * Transports: the ways in which one member hands the token to the next. Each is a file of
 * lat/timed/ that fills in the loops of lat/timed/loops.h, and a row in transport.c.
 */
#pragma once

#include "common/cli/choice.h"
#include "lat/ring/working_set.h"

/* What travels round the ring. Anything but TOKEN_PASS ends a follower's timed loop. */
enum token {
	TOKEN_PASS = 1,
	TOKEN_ROLL_CALL,
	TOKEN_PROBE,
	TOKEN_WINDOW_OPEN,
	TOKEN_WINDOW_CLOSE,
	TOKEN_FAREWELL,
};

/* A word of shared memory on a cache line of its own (two, for the adjacent-line prefetcher). */
struct link_word {
	_Alignas(128) _Atomic uint32_t value;
};

/* One direction between two members. A descriptor that the transport does not use is -1. */
struct link {
	int read_fd;
	int write_fd;
	struct link_word *word;
	uint32_t posted, received; /* the last values of the word, where it is polled */
	uint32_t yields;	   /* while waiting for it */
};

/* All that a member touches in a hop. */
struct endpoints {
	struct link in;
	struct link out;
	struct working_set set;
	uint64_t *stamps;  /* NULL, or a circular buffer for the time at which each token came */
	size_t stamp_mask; /* its length less one */
	size_t stamp_count;
};

/* Each returns 0 or -errno, and -EPIPE when the member at the other end is gone. */
struct transport_loops {
	int (*post)(struct link *link, uint32_t token);
	int (*await)(struct link *link, uint32_t *token);

	/* Sends TOKEN_PASS round the ring `laps` times. */
	int (*lead)(struct endpoints *endpoints, uint64_t laps);

	/* Hands TOKEN_PASS on until another token comes. */
	int (*follow)(struct endpoints *endpoints, uint32_t *token);

	/* A hop's work without its switch: posts to and awaits each link in turn, `hops` in all. */
	int (*overhead_loop)(struct link *links, size_t count, struct working_set *set,
			     uint64_t hops);
};

/* What a member does until the token comes. */
enum waiting {
	WAITING_BLOCKS,
	WAITING_YIELDS, /* so a ring is two members, with one CPU to themselves */
	WAITING_SPINS,	/* so each member needs a CPU of its own */
};

struct transport {
	const char *name;
	unsigned descriptors;		/* of one link */
	int (*open)(struct link *link); /* 0, or -1 with errno; NULL if the word is all it needs */
	const struct transport_loops *loops;
	enum waiting waiting;
};

extern const struct transport pipe_transport, futex_transport, eventfd_transport, unix_transport,
	yield_transport, spin_transport;

choice_names transport_name;
const struct transport *transport_at(size_t index);

int link_open(struct link *link, const struct transport *transport, struct link_word *word,
	      struct error *err);
void link_close(struct link *link);
