#include "lat/ring/transport.h"

#include <unistd.h>

static const struct transport *const transports[] = {
	&pipe_transport, &futex_transport, &eventfd_transport,
	&unix_transport, &yield_transport, &spin_transport,
};

const char *transport_name(size_t index)
{
	return index < COUNT_OF(transports) ? transports[index]->name : NULL;
}

const struct transport *transport_at(size_t index)
{
	return transports[index];
}

int link_open(struct link *link, const struct transport *transport, struct link_word *word,
	      struct error *err)
{
	*link = (struct link){ .read_fd = -1, .write_fd = -1, .word = word };
	if (!transport->open || transport->open(link) == 0)
		return 0;
	if (errno == EMFILE)
		return error_errno(err,
				   "opening a %s link, at the limit of descriptors (ulimit -n)",
				   transport->name);
	if (errno == ENFILE)
		return error_errno(err,
				   "opening a %s link, at fs.file-max or fs.pipe-user-pages-hard",
				   transport->name);
	return error_errno(err, "opening a %s link", transport->name);
}

void link_close(struct link *link)
{
	if (link->read_fd >= 0)
		close(link->read_fd);
	if (link->write_fd >= 0 && link->write_fd != link->read_fd)
		close(link->write_fd);
	link->read_fd = link->write_fd = -1;
}
