#include "common/launch.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common/child.h"
#include "common/clock.h"
#include "common/host/sched_policy.h"
#include "common/list.h"
#include "common/parse.h"

#define PATIENCE_NS (10 * NS_PER_S)
#define ADOPTION_POLL_NS (20 * NS_PER_MS) /* no signal tells of an adopted process */
#define CANNOT_RUN 127
#define END_REQUEST SIGUSR1

struct launch_record {
	_Atomic enum launch_progress progress;
	atomic_bool has_reaped;

	/* The time spent stopped. While it is stopped: minus the reading of launch_running_ns(). */
	_Atomic int64_t stopped_ns;
	int status;
	struct rusage usage;
};

struct keeper {
	pid_t owner;
	pid_t command;
	bool is_ordinary;
	int output;
	struct launch_record *record;
	LIST_OF(pid_t) warned; /* many programs take a second SIGTERM for "stop at once" */
};

static void run_when_told(int channel, char *const *command, const sigset_t *mask)
{
	static const int changed[] = { SIGINT, SIGTERM, SIGPIPE, SIGXFSZ };
	const pid_t self = getpid();
	int cause;

	for (size_t i = 0; i < COUNT_OF(changed); i++)
		signal(changed[i], SIG_DFL);
	sigprocmask(SIG_SETMASK, mask, NULL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (write(channel, &self, sizeof(self)) < 0 || read(channel, &cause, 1) != 1)
		_exit(CANNOT_RUN);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	execvp(command[0], command);
	cause = errno;
	send(channel, &cause, sizeof(cause), MSG_NOSIGNAL);
	_exit(CANNOT_RUN);
}

static void announce(const struct keeper *keeper, enum launch_progress progress)
{
	keeper->record->progress = progress;
	if (getppid() == keeper->owner)
		kill(keeper->owner, SIGCHLD);
}

static void time_stops(struct launch_record *record, bool is_stopped)
{
	const int64_t now_ns = (int64_t)clock_now_ns();

	if (is_stopped != (record->stopped_ns < 0))
		record->stopped_ns += is_stopped ? -now_ns : now_ns;
}

/* False once no process is left. */
static bool reap(const struct keeper *keeper)
{
	pid_t pid;
	int status;

	while ((pid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED | __WALL)) > 0) {
		if (pid == keeper->command)
			time_stops(keeper->record, WIFSTOPPED(status));
		if (WIFSTOPPED(status) || WIFCONTINUED(status))
			continue;
		keeper->record->has_reaped = true;
		if (pid == keeper->command && keeper->record->progress == LAUNCH_RUNNING) {
			keeper->record->status = status;
			announce(keeper, LAUNCH_COMMAND_ENDED);
		}
	}
	return pid == 0;
}

/* Does nothing unless `pid` is a child, whose pid nobody else can have before it is reaped. */
static void end_child(struct keeper *keeper, pid_t pid, bool by_force)
{
	siginfo_t info;

	if (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) < 0)
		return;
	if (by_force)
		kill(pid, SIGKILL);
	list_for_each(warned, keeper->warned)
		if (*warned == pid)
			return;
	LIST_ADD(keeper->warned, pid);
	kill(pid, SIGTERM);
	kill(pid, SIGCONT);
}

/* Their own children come to us as they end, so a server can first shut its workers down. */
static void end_children(struct keeper *keeper, bool by_force)
{
	DIR *proc = opendir("/proc");
	uint64_t pid;

	end_child(keeper, keeper->command, by_force);
	if (!proc)
		return;
	for (const struct dirent *entry; (entry = readdir(proc));)
		if (parse_digits(&(const char *){ entry->d_name }, &pid))
			end_child(keeper, (pid_t)pid, by_force);
	closedir(proc);
}

/* With all signals blocked. */
static void keep(struct keeper *keeper)
{
	const struct timespec poll = clock_timespec(ADOPTION_POLL_NS);
	sigset_t news;

	sigemptyset(&news);
	sigaddset(&news, SIGCHLD);
	sigaddset(&news, END_REQUEST);
	prctl(PR_SET_PDEATHSIG, END_REQUEST);
	while (reap(keeper) && getppid() == keeper->owner &&
	       sigwaitinfo(&news, NULL) != END_REQUEST)
		continue;

	const uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;

	while (reap(keeper)) {
		end_children(keeper, clock_now_ns() > deadline_ns);
		sigtimedwait(&news, NULL, &poll);
	}
	getrusage(RUSAGE_CHILDREN, &keeper->record->usage);
	announce(keeper, LAUNCH_ALL_ENDED);
}

/* For the keeper, whose children then start so. The flag also resets a negative nice value. */
static void become_ordinary(void)
{
	const int nothing = open("/dev/null", O_RDONLY);

	prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0UL, 0UL, 0UL);
	sched_set(SCHED_OTHER | SCHED_RESET_ON_FORK, 0);
	if (nothing > STDIN_FILENO) {
		dup2(nothing, STDIN_FILENO);
		close(nothing);
	}
}

/* The command stays in our process group, for the terminal. The keeper must outlive that group. */
static void become_keeper(struct keeper *keeper, int channel, char *const *command,
			  const sigset_t *mask)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1UL);
	if (keeper->is_ordinary)
		become_ordinary();
	if (keeper->output)
		dup2(keeper->output, STDERR_FILENO);
	keeper->command = fork();
	if (keeper->command == 0)
		run_when_told(channel, command, mask);
	close(channel);
	prctl(PR_SET_NAME, "ctxb-keeper"); /* out of reach of `killall ctxbench` */
	keep(keeper);
	_exit(0);
}

static int prepare(struct launch *launch, char *const *command, bool is_ordinary, struct error *err)
{
	struct keeper keeper = { .owner = getpid(),
				 .is_ordinary = is_ordinary,
				 .output = launch->output };
	sigset_t all, before;
	int ends[2];

	keeper.record = mmap(NULL, sizeof(*keeper.record), PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (keeper.record == MAP_FAILED)
		return error_errno(err, "cannot start '%s'", command[0]);
	*launch = (struct launch){ .channel = -1, .record = keeper.record };
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start '%s'", command[0]);
	launch->channel = ends[0];
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &before);
	launch->keeper = fork();
	if (launch->keeper == 0) {
		close(ends[0]);
		become_keeper(&keeper, ends[1], command, &before);
	}
	close(ends[1]);

	const bool has_started = read(ends[0], &launch->pid, sizeof(launch->pid)) > 0;

	if (has_started)
		setpgid(launch->keeper, launch->keeper);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return has_started ? 0
			   : error_set(err, -EAGAIN, "cannot start '%s': no process can be made",
				       command[0]);
}

int launch_prepare(struct launch *launch, char *const *command, struct error *err)
{
	return prepare(launch, command, false, err);
}

int launch_prepare_shell(struct launch *launch, const char *line, struct error *err)
{
	return prepare(launch, (char *[]){ "/bin/sh", "-c", (char *)line, NULL }, true, err);
}

int launch_go(struct launch *launch, const char *name, struct error *err)
{
	int cause = 0;

	if (write(launch->channel, "", 1) != 1 || read(launch->channel, &cause, sizeof(cause)) < 0)
		cause = errno;
	return cause ? error_set(err, -cause, "cannot run '%s': %s", name, strerror(cause)) : 0;
}

enum launch_progress launch_wait(const struct launch *launch, enum launch_progress goal,
				 uint64_t ns)
{
	const struct timespec limit = clock_timespec(ns);
	sigset_t child, before;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, &before);
	if (launch->record->progress < goal)
		sigtimedwait(&child, NULL, &limit);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return launch->record->progress;
}

int launch_status(const struct launch *launch)
{
	return launch->record->status;
}

bool launch_has_reaped(const struct launch *launch)
{
	return launch->record->has_reaped;
}

uint64_t launch_running_ns(const struct launch *launch)
{
	const int64_t stopped_ns = launch->record->stopped_ns;

	return stopped_ns < 0 ? (uint64_t)-stopped_ns : clock_now_ns() - (uint64_t)stopped_ns;
}

void launch_end(struct launch *launch)
{
	if (!launch->record)
		return;
	close(launch->channel);
	if (launch->keeper > 0) {
		kill(launch->keeper, END_REQUEST);
		child_reap(launch->keeper);
	}
	launch->status = launch->record->status;
	launch->usage = launch->record->usage;
	munmap(launch->record, sizeof(*launch->record));
	launch->record = NULL;
}
