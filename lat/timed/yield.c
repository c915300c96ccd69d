/* A switch without a wake-up: both members stay runnable, and each gives the CPU to the other. */
#define MOST_POLLS (1U << 16) /* some tens of milliseconds */

#include <sched.h>

#include "lat/timed/polled.h"

LOOP_INLINE void before_poll(struct link *link)
{
	link->yields++;
	sched_yield();
}

const struct transport yield_transport = { "yield", 0, NULL, &loops, WAITING_YIELDS };
