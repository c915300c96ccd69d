/* System calls that do next to nothing, so that the way in and out is what is timed. */
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/host/seccomp.h"
#include "lat/timed/ops/repeat.h"

static int getpid_syscall_loop(UNUSED struct op_state *state, uint64_t batches)
{
	OP_REPEAT_CHECKED(batches, syscall(SYS_getpid) <= 0);
	return 0;
}

/* These two cannot fail, so libc sets no errno when a sandbox makes them. */
static int getpid_libc_loop(UNUSED struct op_state *state, uint64_t batches)
{
	OP_REPEAT(batches, if (getpid() <= 0) return -EPERM);
	return 0;
}

static int getppid_loop(UNUSED struct op_state *state, uint64_t batches)
{
	OP_REPEAT(batches, if (getppid() < 0) return -EPERM);
	return 0;
}

/* It reads an argument: since Linux 5.11 a filter is not run for a call that it allows by number.
 */
static int seccomp_open(UNUSED struct op_state *state, struct error *err)
{
	struct sock_filter code[] = {
		FILTER_LOAD(nr),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getpid, 0, 1),
		FILTER_LOAD(args),
		FILTER_ANSWER(SECCOMP_RET_ALLOW),
	};

	return seccomp_install(code, COUNT_OF(code), err);
}

static int null_open(struct op_state *state, struct error *err)
{
	struct stat file;

	state->fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
	if (state->fd < 0 || fstat(state->fd, &file) < 0)
		return error_errno(err, "/dev/null");
	if (!S_ISCHR(file.st_mode))
		return error_set(err, -ENODEV, "/dev/null is not a device here");
	return 0;
}

static int write_null_loop(struct op_state *state, uint64_t batches)
{
	OP_REPEAT_CHECKED(batches, write(state->fd, "", 1) != 1);
	return 0;
}

const struct op getpid_syscall_op = { .name = "getpid-syscall", .loop = getpid_syscall_loop };
const struct op getpid_libc_op = {
	.name = "getpid-libc",
	.watched = true,
	.loop = getpid_libc_loop,
};
const struct op getppid_op = { .name = "getppid", .loop = getppid_loop };
const struct op getpid_seccomp_op = {
	.name = "getpid-seccomp",
	.open = seccomp_open,
	.loop = getpid_syscall_loop,
};
const struct op write_null_op = {
	.name = "write-null",
	.open = null_open,
	.loop = write_null_loop,
};
