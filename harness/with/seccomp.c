/* seccomp: a filter that runs on every system call. */
#include "common/host/seccomp.h"
#include "harness/with/with.h"

#define COMPARISONS 16U /* about what a search among a container's few hundred calls takes */
#define NO_SUCH_CALL 0x7000U
#define WITNESS_CALL SYS_getpgid /* which members have no other use for */
#define WITNESS_ERRNO EDOM

static int install(UNUSED void *context, UNUSED unsigned task, UNUSED const struct working_set *set,
		   struct error *err)
{
	/* Since Linux 5.11 a filter that reads only the call's number is cached, and never run. */
	struct sock_filter code[COMPARISONS + 4] = {
		FILTER_LOAD(args),
		FILTER_LOAD(nr),
		[COMPARISONS + 2] = FILTER_ANSWER(SECCOMP_RET_ALLOW),
		FILTER_ANSWER(SECCOMP_RET_ERRNO | WITNESS_ERRNO),
	};
	struct sock_filter *next = code + 2;

	for (uint8_t left = COMPARISONS; left; left--)
		*next++ = (struct sock_filter)FILTER_IF_EQUAL_SKIP(
			left == 1 ? WITNESS_CALL : NO_SUCH_CALL + left, left);
	if (seccomp_install(code, COUNT_OF(code), err) < 0)
		return -EOPNOTSUPP;
	if (syscall(WITNESS_CALL, 0) >= 0 || errno != WITNESS_ERRNO)
		return error_set(err, -EOPNOTSUPP,
				 "the kernel accepted the seccomp filter, but does not run it");
	return 0;
}

const struct with_kind with_seccomp = { "seccomp", .hook.ready = install };
