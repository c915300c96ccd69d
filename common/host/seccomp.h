/* Seccomp filters. All of it is here, since lat_ctx builds common/ without the kernel's headers. */
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "common/error.h"

#define FILTER_LOAD(member) \
	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define FILTER_IF_EQUAL_SKIP(value, count) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, count, 0)
#define FILTER_ANSWER(action) BPF_STMT(BPF_RET | BPF_K, action)

/*
 * Binds the calling thread for the rest of its life. Without SPEC_ALLOW, x86 kernels before 5.16
 * would also turn on SSBD and IBPB for it, which cost far more than the filter. A kernel that does
 * not know the flag does neither.
 */
static inline int seccomp_install(struct sock_filter *code, unsigned short length,
				  struct error *err)
{
	const struct sock_fprog program = { length, code };
	long rc = prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL);

	if (rc == 0)
		rc = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
			     &program);
	if (rc < 0 && errno == EINVAL)
		rc = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0UL, &program);
	return rc < 0 ? error_errno(err, "a seccomp filter cannot be installed here") : 0;
}
