#include "lat/ops/op.h"

#include <sys/syscall.h>
#include <sys/wait.h>

#include "common/child.h"
#include "common/cli/program.h"
#include "common/host/seccomp.h"

#define WATCHED_BATCHES 32U

enum stage {
	STAGE_TRYING,
	STAGE_REFUSED,
	STAGE_WATCHED, /* the operation runs under the filter */
	STAGE_CONTROL, /* a deliberate system call does */
	STAGE_DONE,
};

/* Shared with the child. */
struct outcome {
	const struct op *op;
	bool watch;
	volatile enum stage stage;
	volatile sig_atomic_t signal;
	struct error refusal;
};

static const struct {
	int number;
	const char *meaning;
} faults[] = {
	{ SIGILL, "this CPU lacks the instruction, or the kernel forbids it (SIGILL)" },
	{ SIGSEGV, "the kernel or a sandbox has disabled it (SIGSEGV)" },
	{ SIGBUS, "the memory that it needs is not there (SIGBUS)" },
	{ SIGSYS, "a seccomp filter forbids it here (SIGSYS)" },
};

static struct outcome *child_outcome; /* for the handler */

/* By the bare call: a sanitizer's _exit() makes others, which the filter would trap. */
static void leave(int signal_number)
{
	child_outcome->signal = signal_number;
	syscall(SYS_exit_group, 0);
}

static enum stage attempt(struct outcome *outcome)
{
	const struct op *op = outcome->op;
	struct sock_filter trap_all[] = {
		FILTER_LOAD(nr),
		FILTER_IF_EQUAL_SKIP(SYS_exit_group, 1),
		FILTER_ANSWER(SECCOMP_RET_TRAP),
		FILTER_ANSWER(SECCOMP_RET_ALLOW),
	};
	struct error *err = &outcome->refusal;
	struct op_state state;

	/* The first calls come before the filter, since they may load or set up something. */
	if (op_open(op, &state, err) < 0 || op_repeat(op, &state, 1, NULL, err) < 0)
		return STAGE_REFUSED;
	if (!outcome->watch)
		return STAGE_DONE;
	if (seccomp_install(trap_all, COUNT_OF(trap_all), err) < 0)
		return STAGE_REFUSED;
	outcome->stage = STAGE_WATCHED;
	if (op_repeat(op, &state, WATCHED_BATCHES, NULL, err) < 0)
		return STAGE_REFUSED;
	outcome->stage = STAGE_CONTROL;
	syscall(SYS_getppid);
	error_format(err, "seccomp filters trap nothing here");
	return STAGE_REFUSED;
}

/* A fault that is caught leaves no line in the kernel's log. */
static int run_errand(const void *outcome)
{
	const struct sigaction action = { .sa_handler = leave };

	child_outcome = (struct outcome *)outcome;
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		sigaction(faults[i].number, &action, NULL);
	child_outcome->stage = attempt(child_outcome);
	leave(0);
	return 0;
}

static int try_in_child(const struct op *op, bool watch, struct outcome *outcome, struct error *err)
{
	struct outcome *shared = shared_map(1, sizeof(*shared), err);
	int status = 0;

	if (!shared)
		return -ENOMEM;
	*shared = (struct outcome){ op, watch };

	const int rc = child_run(run_errand, shared, &status);

	*outcome = *shared;
	shared_unmap(shared);
	if (WIFSIGNALED(status))
		outcome->signal = WTERMSIG(status);
	if (rc < 0)
		return error_cause(err, rc, "starting a process to try %s", op->name);
	return program_interrupted() ? error_set(err, -EINTR, "interrupted") : 0;
}

static int explain(const struct op *op, const struct outcome *outcome, struct error *err)
{
	if (outcome->stage == STAGE_REFUSED)
		return error_set(err, -EOPNOTSUPP, "%s", outcome->refusal.message);
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		if (outcome->signal == faults[i].number)
			return error_set(err, -EOPNOTSUPP, "%s", faults[i].meaning);
	if (!outcome->signal)
		return error_set(err, -EOPNOTSUPP, "the process that tried it exited");
	return error_set(err, -ECHILD, "the process that tried %s was killed by signal %d (%s)",
			 op->name, outcome->signal, strsignal(outcome->signal));
}

int try_op_run(const struct op *op, struct error *err)
{
	struct outcome outcome;
	const int rc = try_in_child(op, false, &outcome, err);

	return rc < 0 || outcome.stage == STAGE_DONE ? rc : explain(op, &outcome, err);
}

int try_op_makes_system_call(const struct op *op, struct error *err)
{
	struct outcome outcome;
	const int rc = try_in_child(op, true, &outcome, err);

	if (rc < 0)
		return rc;
	if (outcome.signal == SIGSYS &&
	    (outcome.stage == STAGE_WATCHED || outcome.stage == STAGE_CONTROL))
		return outcome.stage == STAGE_WATCHED;
	return explain(op, &outcome, err);
}
