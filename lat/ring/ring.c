/* The supervisor: it forks the members, sleeps until the pass ends or fails, and reaps them. */
#include "lat/ring/ring.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cli/program.h"
#include "common/clock.h"
#include "common/host/affinity.h"
#include "lat/ring/futex.h"
#include "lat/ring/member.h"

#define THREAD_STACK_BYTES (256 * KIB)
#define FORKS_PER_TICK 64U

struct children {
	pid_t *pids; /* a member each, or a ring of threads each; 0 once reaped */
	unsigned count;
};

static int refused(const struct ring *ring, unsigned task, int code, struct error *err)
{
	const char *limit = code == -EAGAIN ? ", at a limit of processes (ulimit -u, the cgroup's "
					      "pids.max or kernel.pid_max) or of memory"
					    : "";

	error_format(err, "starting member %u of %u%s", task + 1, ring_tasks(ring->spec), limit);
	error_append_cause(err, code);
	return code;
}

static void move_parent(const struct ring_spec *spec, unsigned task)
{
	if (spec->move_parent)
		spec->move_parent(spec->move_context, task);
}

static void *thread_main(void *member)
{
	struct member own = *(struct member *)member; /* on no cache line of its neighbours' */

	member_main(&own);
}

/* In the ring's own process, whose first thread leads. */
static __attribute__((noreturn)) void run_threads(const struct ring *ring, unsigned first_task)
{
	const unsigned count = ring->spec->members;
	struct member *members = alloc_zeroed(count, sizeof(*members));
	pthread_attr_t attributes;
	struct error err;
	int rc = 0;

	for (unsigned i = 0; i < count && !rc; i++) {
		members[i].ring = ring;
		members[i].task = first_task + i;
		rc = link_open(&members[i].endpoints.in, ring->spec->transport,
			       &ring->words[first_task + i], &err);
		members[(i + count - 1) % count].endpoints.out = members[i].endpoints.in;
	}
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
	pthread_attr_setguardsize(&attributes, 0); /* a guard each would pass vm.max_map_count */
	for (unsigned i = 1; i < count && !rc; i++) {
		pthread_t thread;

		move_parent(ring->spec, first_task + i);
		rc = -pthread_create(&thread, &attributes, thread_main, &members[i]);
		if (rc < 0)
			refused(ring, first_task + i, rc, &err);
	}
	if (rc < 0)
		member_fail(ring, rc, &err);
	move_parent(ring->spec, first_task);
	member_main(&members[0]);
}

/* Returns 1 in the child. */
static int fork_child(struct children *children, const struct ring *ring, unsigned task,
		      struct error *err)
{
	if (program_interrupted())
		return error_set(err, -EINTR, "interrupted");

	const struct ring_spec *spec = ring->spec;
	const bool tick_is_due = spec->tick && task % FORKS_PER_TICK == FORKS_PER_TICK - 1;
	const int rc = tick_is_due ? spec->tick(spec->tick_context, err) : 0;

	if (rc < 0)
		return rc;

	const pid_t pid = fork();

	if (pid < 0)
		return refused(ring, task, error_code(), err);
	if (pid == 0) {
		member_detach(ring);
		return 1;
	}
	children->pids[children->count++] = pid;
	return 0;
}

/*
 * At most three links are open here at a time. Were they all opened first, each fork would copy
 * every descriptor, and building a ring would take time quadratic in its size.
 */
static int start_processes(struct children *children, const struct ring *ring, unsigned first_task,
			   struct error *err)
{
	const struct ring_spec *spec = ring->spec;
	struct link first;
	int rc = link_open(&first, spec->transport, &ring->words[first_task], err);
	struct link in = first;

	for (unsigned i = 0; i < spec->members && !rc; i++) {
		const bool is_last = i + 1 == spec->members;
		struct link out = first;

		move_parent(spec, first_task + i);
		if (!is_last)
			rc = link_open(&out, spec->transport, &ring->words[first_task + i + 1],
				       err);
		if (rc == 0)
			rc = fork_child(children, ring, first_task + i, err);
		if (rc == 1)
			member_main(&(struct member){ { in, out }, ring, first_task + i });
		if (i > 0)
			link_close(&in);
		if (rc < 0 && !is_last)
			link_close(&out);
		in = out;
	}
	link_close(&first);
	return rc;
}

/* Call spawn_kill() and spawn_reap() whether or not this fails. */
static int spawn_members(struct children *children, const struct ring *ring, struct error *err)
{
	const struct ring_spec *spec = ring->spec;
	int rc = 0;

	*children = (struct children){ .pids = alloc_zeroed(ring_tasks(spec),
							    sizeof(*children->pids)) };
	for (unsigned task = 0; task < ring_tasks(spec) && !rc; task += spec->members) {
		move_parent(spec, task);
		rc = spec->threads ? fork_child(children, ring, task, err)
				   : start_processes(children, ring, task, err);
		if (rc == 1)
			run_threads(ring, task);
	}
	move_parent(spec, RING_ALL_STARTED);
	return rc;
}

static void move_task(pid_t tid, const struct cpuset *cpus)
{
	if (tid)
		sched_setaffinity(tid, sizeof(cpus->words), (const cpu_set_t *)cpus->words);
}

static void move_processes(const struct children *children, const struct cpuset *cpus)
{
	for (unsigned i = 0; i < children->count; i++)
		move_task(children->pids[i], cpus);
}

/*
 * Sends the processes of a finished ring off its CPUs to die. The kernel frees a task milliseconds
 * later on the CPU where it ended, which would be in the middle of the next run. They go to the
 * caller's own CPU, since any other might be held by a real-time task. Real-time members stay.
 */
static void spawn_move_aside(const struct children *children, const struct ring *ring)
{
	const struct cpuset pinned = ring_pinned_cpus(ring->spec);
	const int cpu = sched_getcpu();

	if (cpu < 0 || ring->shared->realtime || cpuset_is_empty(&pinned) ||
	    cpuset_has(&pinned, cpu))
		return;

	const struct cpuset ours = cpuset_of(cpu);

	move_processes(children, &ours);
}

/* Lets them run wherever the caller may: a task that is starved of its CPU cannot even die. */
static void spawn_unpin(const struct children *children, const struct ring *ring)
{
	struct cpuset ours;
	struct error ignored;

	if (affinity_get(&ours, &ignored) < 0)
		return;
	move_processes(children, &ours);
	for (unsigned task = 0; ring->spec->threads && task < ring_tasks(ring->spec); task++)
		if (task / ring->spec->members < children->count &&
		    children->pids[task / ring->spec->members])
			move_task(ring->reports[task].tid, &ours);
}

static void spawn_kill(const struct children *children)
{
	for (unsigned i = 0; i < children->count; i++)
		if (children->pids[i])
			kill(children->pids[i], SIGKILL);
}

static void spawn_reap(struct children *children)
{
	for (unsigned i = 0; i < children->count; i++)
		while (children->pids[i] && waitpid(children->pids[i], NULL, 0) < 0 &&
		       errno == EINTR)
			;
	free(children->pids);
	*children = (struct children){ 0 };
}

/* Ctrl-Z stops us too, a moment later; after this long it was not that. */
#define STOPPED_TICKS 2U
#define STALLED_TICKS 5U

static const int watched[] = { SIGCHLD, SIGCONT, SIGALRM };
static volatile sig_atomic_t child_changed, continued, ticked;

struct supervisor {
	struct children *children;
	const struct ring *ring;
	pid_t stopped;
	unsigned stopped_ticks;
	uint64_t leader_cpu_ns;
	uint64_t children_cpu_ns;
	unsigned stalled_ticks;
	bool stepped_aside;
	struct cpuset own_cpus;
};

static void note_signal(int number)
{
	if (number == SIGCHLD)
		child_changed = true;
	else if (number == SIGCONT)
		continued = true;
	else
		ticked = true;
}

static void set_timer(time_t period_s)
{
	const struct timeval period = { .tv_sec = period_s };

	setitimer(ITIMER_REAL, &(struct itimerval){ period, period }, NULL);
}

/* Asks after each of our own children by id: the caller may have others. */
static int inspect_children(struct supervisor *supervisor, struct error *err)
{
	const struct ring_shared *shared = supervisor->ring->shared;

	for (unsigned i = 0; i < supervisor->children->count && !shared->finished; i++) {
		const pid_t pid = supervisor->children->pids[i];
		int status;

		if (waitpid(pid, &status, WNOHANG | WUNTRACED | WCONTINUED) != pid)
			continue;
		if (WIFCONTINUED(status)) {
			continued = true;
			continue;
		}
		if (WIFSTOPPED(status)) {
			supervisor->stopped = pid;
			continue;
		}
		supervisor->children->pids[i] = 0;
		if (shared->finished)
			break;
		if (shared->failure_code) {
			*err = shared->failure;
			return shared->failure_code;
		}
		if (WIFEXITED(status))
			return error_set(err, -ECHILD,
					 "a ring member (process %d) exited with status %d", pid,
					 WEXITSTATUS(status));
		return error_set(err, -ECHILD,
				 "a ring member (process %d) was killed by signal %d (%s)%s", pid,
				 WTERMSIG(status), strsignal(WTERMSIG(status)),
				 WTERMSIG(status) == SIGKILL ? ", perhaps for lack of memory" : "");
	}
	return 0;
}

static uint64_t cpu_time_ns(const pid_t *pids, unsigned count)
{
	uint64_t sum_ns = 0;

	for (unsigned i = 0; i < count; i++)
		sum_ns += clock_process_ns(pids[i]);
	return sum_ns;
}

/* By CPU time, since no time-out would suit both a lap of 2 µs and one of a minute. */
static bool has_advanced(struct supervisor *supervisor)
{
	const uint64_t leader_ns = supervisor->leader_cpu_ns;
	const uint64_t children_ns = supervisor->children_cpu_ns;

	supervisor->leader_cpu_ns = cpu_time_ns(supervisor->children->pids, 1);
	if (supervisor->leader_cpu_ns != leader_ns)
		return true;
	supervisor->children_cpu_ns =
		cpu_time_ns(supervisor->children->pids, supervisor->children->count);
	return supervisor->children_cpu_ns != children_ns;
}

/* A pass that outlasts a tick would have us as interference each second. */
static void step_aside(struct supervisor *supervisor)
{
	const struct ring_spec *spec = supervisor->ring->spec;

	if (supervisor->stepped_aside || !spec->cpus)
		return;

	const struct cpuset pinned = ring_pinned_cpus(spec);

	supervisor->stepped_aside = affinity_leave(&pinned, &supervisor->own_cpus);
}

static int on_tick(struct supervisor *supervisor, struct error *err)
{
	const struct ring_spec *spec = supervisor->ring->spec;

	step_aside(supervisor);
	if (supervisor->stopped && ++supervisor->stopped_ticks >= STOPPED_TICKS)
		return error_set(err, -ECHILD, "a ring member (process %d) was stopped",
				 supervisor->stopped);
	supervisor->stalled_ticks = has_advanced(supervisor) ? 0 : supervisor->stalled_ticks + 1;
	if (supervisor->stalled_ticks >= STALLED_TICKS)
		return error_set(
			err, -ETIMEDOUT,
			"the ring got no CPU time for %u s: a real-time task holds its CPU, "
			"or a member is frozen or traced",
			STALLED_TICKS);
	return spec->tick ? spec->tick(spec->tick_context, err) : 0;
}

static int wait_for_end(struct supervisor *supervisor, const sigset_t *open_mask, struct error *err)
{
	int rc = 0;

	while (!rc && !continued && !program_interrupted()) {
		if (child_changed) {
			child_changed = false;
			rc = inspect_children(supervisor, err);
		} else if (supervisor->ring->shared->finished) {
			break;
		} else if (ticked) {
			ticked = false;
			rc = on_tick(supervisor, err);
		} else {
			sigsuspend(open_mask);
		}
	}
	return rc;
}

/* Returns 0 once the pass has ended; RING_STOPPED if it was stopped and continued on the way. */
static int supervise_wait(struct children *children, const struct ring *ring, struct error *err)
{
	struct supervisor supervisor = { .children = children, .ring = ring };
	struct error ignored;
	sigset_t open_mask;
	sigset_t held;

	program_interrupt_signals(&held);
	for (size_t i = 0; i < COUNT_OF(watched); i++)
		sigaddset(&held, watched[i]);
	sigprocmask(SIG_BLOCK, &held, &open_mask);
	set_timer(1);

	const int rc = wait_for_end(&supervisor, &open_mask, err);

	set_timer(0);
	sigprocmask(SIG_SETMASK, &open_mask, NULL); /* delivers what came at the last moment */
	if (supervisor.stepped_aside)
		affinity_set(&supervisor.own_cpus, &ignored);
	/* Ctrl-C reaches the members too, and their deaths are then no news. */
	if (program_interrupted())
		return error_set(err, -EINTR, "interrupted");
	if (continued && rc == 0)
		return error_set(err, RING_STOPPED, "stopped and continued while measuring");
	return rc;
}

/* Takes the next part of `memory`, from a cache line of its own. Without memory it only adds up. */
static void *take_part(char *memory, uint64_t *used, uint64_t count, size_t item_bytes)
{
	const uint64_t offset = *used;

	*used += roundup(count * item_bytes, sizeof(struct link_word));
	return memory ? memory + offset : NULL;
}

/* All in one mapping, since every fork copies each mapping. Returns its size. */
static uint64_t lay_out(struct ring *ring, char *memory)
{
	const struct ring_pass *pass = ring->pass;
	const uint64_t tasks = ring_tasks(ring->spec), rings = ring->spec->rings;
	uint64_t used = 0;

	ring->shared = take_part(memory, &used, 1, sizeof(*ring->shared));
	ring->reports = take_part(memory, &used, tasks, sizeof(*ring->reports));
	ring->words = take_part(memory, &used, tasks + pass->overhead_links, sizeof(*ring->words));
	ring->intervals =
		take_part(memory, &used, rings * pass->intervals, sizeof(*ring->intervals));
	ring->probes = take_part(memory, &used, tasks * RUN_LOG_PROBES, sizeof(*ring->probes));
	ring->stamps = take_part(memory, &used, tasks * pass->stamp_laps, sizeof(*ring->stamps));
	return used;
}

static int supervise(const struct ring *ring, struct error *err)
{
	const struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART };
	struct sigaction saved[COUNT_OF(watched)];
	struct children children;

	child_changed = continued = ticked = false;
	for (size_t i = 0; i < COUNT_OF(watched); i++)
		sigaction(watched[i], &action, &saved[i]);

	int rc = spawn_members(&children, ring, err);

	if (rc == 0) {
		ring->shared->go = 1;
		futex_wake(&ring->shared->go, INT_MAX);
		rc = supervise_wait(&children, ring, err);
	}
	for (size_t i = 0; i < COUNT_OF(watched); i++)
		sigaction(watched[i], &saved[i], NULL);
	if (rc == 0)
		spawn_move_aside(&children, ring);
	spawn_kill(&children);
	if (rc < 0)
		spawn_unpin(&children, ring);
	spawn_reap(&children);
	return rc;
}

static void hand_over(const struct ring *ring, struct member_report *reports)
{
	const struct ring_shared *shared = ring->shared;
	const struct run_log log = {
		.intervals = { ring->intervals, shared->interval_count },
		.probes = { ring->probes, shared->probe_count },
		.next_probe = shared->next_probe,
		.realtime = shared->realtime,
		.window_ns = shared->window_ns,
		.window_hops = shared->window_hops,
	};

	if (reports)
		memcpy(reports, ring->reports, ring_tasks(ring->spec) * sizeof(*reports));
	if (ring->pass->log)
		run_log_append(ring->pass->log, &log);
}

int ring_run(const struct ring_spec *spec, const struct ring_pass *pass,
	     struct member_report *reports, struct error *err)
{
	int rc = rlimits_secure(spec, pass->overhead_links, err);

	for (bool again = rc == 0; again;) {
		SCOPED_FREE struct link *links = alloc_zeroed(pass->overhead_links, sizeof(*links));
		struct ring ring = { spec, pass, getpid(), clock_now_ns(), links, reports != NULL };
		char *memory = shared_map(1, (size_t)MIN(lay_out(&ring, NULL), SIZE_MAX), err);

		if (!memory)
			return -ENOMEM;
		lay_out(&ring, memory);
		rc = supervise(&ring, err);
		if (rc == 0)
			hand_over(&ring, reports);
		shared_unmap(memory);
		again = rc == RING_STOPPED;
	}
	return rc;
}
