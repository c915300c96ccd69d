/* What a ring takes from the host: shared memory, descriptors and processes. */
#include "lat/ring/ring.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "common/units.h"

/* The mapping's length is kept in front of what the caller gets. */
#define HEADER_BYTES 128

void *shared_map(size_t count, size_t item_bytes, struct error *err)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, item_bytes, &bytes) ||
	    __builtin_add_overflow(bytes, HEADER_BYTES, &bytes))
		bytes = SIZE_MAX;

	size_t *header =
		mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (header == MAP_FAILED) {
		(void)error_errno(err, "mapping %s of shared memory",
				  units_memory((double)bytes).text);
		return NULL;
	}
	*header = bytes;
	return (char *)header + HEADER_BYTES;
}

void shared_unmap(void *memory)
{
	if (memory) {
		size_t *header = (size_t *)((char *)memory - HEADER_BYTES);

		munmap(header, *header);
	}
}

#define OWN_DESCRIPTORS 4U /* the standard three, and the mark of lat/ring/cpu_claim.h */
#define HELD_LINKS 3U	   /* by a member that is a process */

/* Returns the limit that now holds. glibc takes an unsigned resource, and musl a signed one. */
static rlim_t raise_to_hard(uint8_t resource)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };

	if (getrlimit(resource, &limit) == 0 && limit.rlim_cur < limit.rlim_max &&
	    setrlimit(resource, &(struct rlimit){ limit.rlim_max, limit.rlim_max }) == 0)
		return limit.rlim_max;
	return limit.rlim_cur;
}

int rlimits_secure(const struct ring_spec *spec, unsigned overhead_links, struct error *err)
{
	const uint64_t links =
		overhead_links + (uint64_t)(spec->threads ? spec->members : HELD_LINKS);
	const uint64_t needed = OWN_DESCRIPTORS + links * spec->transport->descriptors;
	const uint64_t allowed = raise_to_hard(RLIMIT_NOFILE);

	/* Only fork can tell: the user's other processes count, and root is exempt. */
	raise_to_hard(RLIMIT_NPROC);
	if (needed > allowed)
		return error_set(err, -EMFILE,
				 "this ring needs %" PRIu64
				 " descriptors, over the hard limit of %" PRIu64
				 " (RLIMIT_NOFILE, ulimit -Hn)",
				 needed, allowed);
	return 0;
}

int rlimits_check_size(uint64_t members, uint64_t rings, uint64_t set_bytes,
		       uint64_t available_bytes, struct error *err)
{
	const double tasks = (double)members * (double)rings;
	const double bytes = tasks * (double)set_bytes;

	if (tasks > LIMIT_TASKS)
		return error_set(err, -E2BIG,
				 "asked for %.0f tasks, over the limit of %u tasks at a time",
				 tasks, LIMIT_TASKS);
	if (bytes > (double)available_bytes * LIMIT_MEMORY_PERCENT / 100)
		return error_set(err, -E2BIG,
				 "working sets of %.0f x %s are over the limit of %u%% of the "
				 "available memory (%s)",
				 tasks, units_size(set_bytes).text, LIMIT_MEMORY_PERCENT,
				 units_memory((double)available_bytes).text);
	return 0;
}
