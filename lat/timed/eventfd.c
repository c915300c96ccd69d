/* The token as the count of an eventfd. */
#include <sys/eventfd.h>
#include <unistd.h>

#include "lat/timed/loops.h"

LOOP_INLINE int post(struct link *link, uint32_t token)
{
	const uint64_t count = token;

	return moved(write(link->write_fd, &count, sizeof(count)), sizeof(count));
}

LOOP_INLINE int await(struct link *link, uint32_t *token)
{
	uint64_t count = 0;
	const int rc = moved(read(link->read_fd, &count, sizeof(count)), sizeof(count));

	*token = (uint32_t)count;
	return rc;
}

static int eventfd_open(struct link *link)
{
	link->read_fd = link->write_fd = eventfd(0, 0);
	return link->read_fd < 0 ? -1 : 0;
}

const struct transport eventfd_transport = { "eventfd", 1, eventfd_open, &loops };
