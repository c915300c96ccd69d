/* The token as a cache line, which goes from one CPU to another without the kernel. */
#define MOST_POLLS (1U << 26) /* some tens of milliseconds */

#include "lat/timed/polled.h"

/* No PAUSE: on some CPUs it lasts about as long as the whole hand-off. */
LOOP_INLINE void before_poll(UNUSED struct link *link)
{
}

const struct transport spin_transport = { "spin", 0, NULL, &loops, WAITING_SPINS };
