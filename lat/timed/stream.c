/* The transports that carry four bytes through a stream: a pipe, or a pair of UNIX sockets. */
#include <sys/socket.h>
#include <unistd.h>

#include "lat/timed/loops.h"

LOOP_INLINE int post(struct link *link, uint32_t token)
{
	return moved(write(link->write_fd, &token, sizeof(token)), sizeof(token));
}

LOOP_INLINE int await(struct link *link, uint32_t *token)
{
	return moved(read(link->read_fd, token, sizeof(*token)), sizeof(*token));
}

static int adopt(struct link *link, const int ends[2])
{
	link->read_fd = ends[0];
	link->write_fd = ends[1];
	return 0;
}

static int pipe_open(struct link *link)
{
	int ends[2];

	return pipe(ends) < 0 ? -1 : adopt(link, ends);
}

static int unix_open(struct link *link)
{
	int ends[2];

	return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0 ? -1 : adopt(link, ends);
}

const struct transport pipe_transport = { "pipe", 2, pipe_open, &loops };
const struct transport unix_transport = { "unix", 2, unix_open, &loops };
