/*
 * The ring: tasks that each wait until the one before hands them a token.
 *
 * The caller of ring_run() is the supervisor and no member. It forks them all, sleeps while they
 * work, and kills and reaps them. Member 0 of each ring is its leader, which holds the clock and
 * runs a pass (lat/ring/leader.h). A "task" number counts members ring after ring.
 */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "common/host/cpuset.h"
#include "lat/ring/run_log.h"
#include "lat/ring/transport.h"

/* No system call gives this code to a program, so it is never that of a fork or a hook. */
#define RING_STOPPED (-ERESTART)

#define RING_ALL_STARTED UINT_MAX

struct leader;
struct op;

typedef int member_hook_step(void *context, unsigned task, const struct working_set *set,
			     struct error *err);

/*
 * Runs inside each member, which may be a process or a thread: results go to shared_map()ped
 * memory. Every step is optional. One that fails ends the ring with its code and message.
 */
struct member_hook {
	member_hook_step *prepare; /* it is pinned; its working set is mapped, not yet touched */
	member_hook_step *ready;   /* its working set is written, and it is about to join */
	member_hook_step *open;	   /* the counter window opens: see leader_open_window() */
	member_hook_step *close;   /* the counter window closes */
	member_hook_step *finish;  /* the pass is over */
	void *context;
	const struct member_hook *next;
};

struct ring_spec {
	unsigned members; /* of one ring */
	unsigned rings;
	bool threads; /* each ring is one process */
	const struct transport *transport;
	struct working_set_spec working_set;
	const int *cpus; /* NULL, or the CPU of each task; CPU_NONE leaves one unpinned */
	const struct cpuset *allowed; /* NULL, or the mask of unpinned members */
	const struct member_hook *hooks;
	const struct op *op; /* optional: the paired method times it too. It has no open() */

	/*
	 * Optional: called in the parent before it creates each task, which the kernel allocates
	 * where the parent is; and last in the supervisor, with RING_ALL_STARTED.
	 */
	void (*move_parent)(void *context, unsigned task);
	void *move_context;

	/* Optional: called each second, and between forks. A -errno ends the ring with that code.
	 */
	int (*tick)(void *context, struct error *err);
	void *tick_context;
};

/* What the leaders do, in their own processes: results go to shared_map()ped memory. */
struct ring_pass {
	void (*lead)(struct leader *leader, void *context);
	void *context;
	unsigned overhead_links; /* so many are opened for leader_time_overhead() */
	size_t stamp_laps; /* 0, or a power of two: each member keeps the times of so many laps */
	struct run_log
		*log; /* optional: gets what the leaders log and probe, if the pass succeeds */
	unsigned intervals; /* the most that one leader logs */
};

/* What a member read back from the kernel. Counts and times cover the counter window. */
struct member_report {
	uint64_t voluntary_switches;
	uint64_t involuntary_switches;
	uint64_t yields; /* by its own count */
	uint64_t cpu_ns;
	pid_t tid;
	int first_cpu;
	int last_cpu;
};

static inline unsigned ring_tasks(const struct ring_spec *spec)
{
	return spec->members * spec->rings;
}

/* The CPUs that members are pinned to; none if they roam. */
static inline struct cpuset ring_pinned_cpus(const struct ring_spec *spec)
{
	struct cpuset pinned = { 0 };

	for (unsigned task = 0; spec->cpus && task < ring_tasks(spec); task++)
		cpuset_add(&pinned, spec->cpus[task]);
	return pinned;
}

/* Zeroed memory that processes forked later share, aligned to a cache line. NULL on failure. */
void *shared_map(size_t count, size_t item_bytes, struct error *err);
void shared_unmap(void *memory);

/* Raises the soft limits of descriptors and processes as needed; past a hard one, names it. */
int rlimits_secure(const struct ring_spec *spec, unsigned overhead_links, struct error *err);

/* Refuses by name more than LIMIT_TASKS, and working sets past their share of the memory. */
int rlimits_check_size(uint64_t members, uint64_t rings, uint64_t set_bytes,
		       uint64_t available_bytes, struct error *err);

/*
 * Builds the rings, runs `pass` once, and leaves no process behind. A pass that was stopped and
 * continued (Ctrl-Z) is thrown away and run again, so it must overwrite its results, not add to
 * them. `reports` is NULL, or has room for every task.
 *
 * Returns 0; -EINTR if program_interrupted(); or another
 * -errno: a limit was reached, a hook failed, or a member was killed, stopped or starved.
 */
int ring_run(const struct ring_spec *spec, const struct ring_pass *pass,
	     struct member_report *reports, struct error *err);
