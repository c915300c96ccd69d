#include "lat/ring/cpu_claim.h"

#include <fcntl.h>

/*
 * A mark is a read lock on one byte of /dev/null, which every user can open and nobody else
 * locks this far out. The kernel drops it with the process, and fork does not copy it.
 */
#define FIRST_BYTE 0x63747800

static struct flock byte_of(int cpu, short type)
{
	return (struct flock){ .l_type = type, .l_start = FIRST_BYTE + cpu, .l_len = 1 };
}

bool cpu_claim_check(const struct cpuset *cpus, struct cpu_claim *other)
{
	static int fd = -1;
	bool found = false;

	if (fd < 0)
		fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	cpuset_for_each(cpu, cpus) {
		struct flock ours = byte_of(cpu, F_RDLCK);
		struct flock theirs = byte_of(cpu, F_WRLCK);

		fcntl(fd, F_SETLK, &ours);
		if (!found && fcntl(fd, F_GETLK, &theirs) == 0 && theirs.l_type == F_RDLCK &&
		    theirs.l_start >= FIRST_BYTE) {
			*other = (struct cpu_claim){ cpu, MAX(theirs.l_pid, 0) };
			found = true;
		}
	}
	return found;
}
