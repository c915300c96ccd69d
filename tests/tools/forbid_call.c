/* forbid_call kill|trap|refuse|unknown CALL COMMAND...: runs a command where a call is forbidden.
 */
#include <stdio.h>

#include "common/host/seccomp.h"
#include "common/text.h"

#define ANY_ARGUMENT 0U

static const struct call {
	const char *name;
	unsigned number;
	unsigned second_argument;
} calls[] = {
	{ "io_uring_setup", SYS_io_uring_setup },
	{ "memfd_create", SYS_memfd_create },
	{ "move_pages", SYS_move_pages },
	{ "preadv", SYS_preadv },
	{ "perf_event_open", SYS_perf_event_open },
	{ "seccomp", SYS_seccomp },
	{ "seccomp-spec-allow", SYS_seccomp, SECCOMP_FILTER_FLAG_SPEC_ALLOW },
};

static int forbid(const struct call *call, unsigned action)
{
	const unsigned mask = call->second_argument == ANY_ARGUMENT ? 0 : ~0U;
	const unsigned low_word = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0;
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call->number, 0, 4),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 (unsigned)offsetof(struct seccomp_data, args[1]) + low_word),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call->second_argument, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	return seccomp_install(code, COUNT_OF(code), NULL);
}

static unsigned action_named(const char *name)
{
	if (text_equal(name, "kill"))
		return SECCOMP_RET_KILL_PROCESS;
	if (text_equal(name, "unknown"))
		return SECCOMP_RET_ERRNO | EINVAL;
	return text_equal(name, "trap") ? SECCOMP_RET_TRAP : SECCOMP_RET_ERRNO | EPERM;
}

int main(int argc, char **argv)
{
	errno = EINVAL;
	for (size_t i = 0; argc > 3 && i < COUNT_OF(calls); i++)
		if (text_equal(calls[i].name, argv[2]) &&
		    forbid(&calls[i], action_named(argv[1])) == 0)
			execvp(argv[3], argv + 3);
	perror("forbid_call");
	return 127;
}
