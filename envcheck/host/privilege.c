#include "envcheck/host/privilege.h"

#include <sched.h>
#include <signal.h>
#include <sys/capability.h>
#include <sys/wait.h>

#include "common/host/sched_policy.h"

static bool has_nice(cap_flag_t set)
{
	cap_flag_value_t value = CAP_CLEAR;
	cap_t caps = cap_get_proc();

	cap_get_flag(caps, CAP_SYS_NICE, set, &value);
	cap_free(caps);
	return value == CAP_SET;
}

bool privilege_may_raise_nice(void)
{
	return has_nice(CAP_PERMITTED);
}

/*
 * This changes the calling thread alone, unless libpsx is linked in: threads would then lower the
 * capability under one another. The permitted set stays, so PR_SET_PDEATHSIG does too.
 */
static int set_effective_nice(cap_flag_value_t value)
{
	const cap_value_t nice = CAP_SYS_NICE;
	cap_t caps = cap_get_proc();
	const int rc =
		cap_set_flag(caps, CAP_EFFECTIVE, 1, &nice, value) < 0 || cap_set_proc(caps) < 0
			? error_code()
			: 0;

	cap_free(caps);
	return rc;
}

int privilege_set_scheduler(int policy, int priority)
{
	int rc = sched_set(policy, priority);

	if (rc != -EPERM || !has_nice(CAP_PERMITTED) || has_nice(CAP_EFFECTIVE) ||
	    set_effective_nice(CAP_SET) < 0)
		return rc;
	rc = sched_set(policy, priority);

	const int lowered_rc = set_effective_nice(CAP_CLEAR);

	return rc < 0 ? rc : lowered_rc;
}

static int try_call(child_work *attempt, const void *context, int *refusal)
{
	int status;
	const int rc = child_run(attempt, context, &status);

	if (rc < 0)
		return rc;
	if (WIFSIGNALED(status) && WTERMSIG(status) != SIGSYS)
		return -EINTR;
	*refusal = WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
	return 0;
}

/* The kernel grants SCHED_RR on the same terms. */
static int ask_for_fifo(const void *priority)
{
	return -privilege_set_scheduler(SCHED_FIFO, *(const int *)priority);
}

int try_fifo(int priority, int *refusal)
{
	return try_call(ask_for_fifo, &priority, refusal);
}

static int observe(const void *attempt, struct text *out)
{
	int refusal = 0;
	const int rc = try_call(*(child_work *const *)attempt, NULL, &refusal);

	text_add(out, "%d\n", refusal);
	return rc;
}

int try_call_observe(struct sysroot *root, const char *name, child_work *attempt, int *refusal,
		     struct error *err)
{
	uint64_t code = 0;
	const int rc = sysroot_observe_count(root, name, observe, &attempt, UINT8_MAX, &code, err);

	*refusal = (int)code;
	return rc;
}
