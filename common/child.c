#include "common/child.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "common/cli/program.h"

pid_t child_start(child_work *work, const void *context)
{
	const pid_t parent = getpid();
	const pid_t child = fork();

	if (child != 0)
		return child < 0 ? error_code() : child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_DUMPABLE, 0UL); /* RLIMIT_CORE would not stop a dump into a pipe */
	_exit(getppid() == parent ? work(context) : EXIT_FAILURE);
}

int child_run(child_work *work, const void *context, int *status)
{
	const pid_t child = child_start(work, context);

	if (child < 0)
		return child;
	while (waitpid(child, status, 0) < 0) {
		if (errno != EINTR)
			return error_code();
		if (program_interrupted())
			kill(child, SIGKILL);
	}
	return 0;
}

void child_reap(pid_t child)
{
	while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
		continue;
}

/*
 * The parent's death is learnt from a signal, not from the end of a pipe, which every process that
 * the parent forks later would hold open. Any other signal is taken and ignored.
 */
static void await_orphanhood(const char *name, pid_t parent, const sigset_t *blocked)
{
	prctl(PR_SET_NAME, name);
	prctl(PR_SET_PDEATHSIG, SIGHUP);
	while (getppid() == parent)
		sigwaitinfo(blocked, NULL);
}

int guardian_start(const char *name, guardian_duty *duty, void *context, pid_t *guardian,
		   struct error *err)
{
	const pid_t parent = getpid();
	sigset_t all;
	sigset_t before;
	int rc = 0;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	*guardian = fork();
	if (*guardian == 0) {
		await_orphanhood(name, parent, &all);
		duty(context);
		_exit(0);
	}
	if (*guardian < 0)
		rc = error_errno(err, "cannot start %s, which would clean up after a crash", name);
	else
		setpgid(*guardian, *guardian); /* SIGKILL is often sent to a whole group */
	sigprocmask(SIG_SETMASK, &before, NULL);
	return rc;
}

bool guardian_dismiss(pid_t guardian)
{
	if (waitpid(guardian, NULL, WNOHANG) != 0)
		return false;
	kill(guardian, SIGKILL);
	child_reap(guardian);
	return true;
}
