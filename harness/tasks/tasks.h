/* Which tasks belong to a service, and what they do: as /proc shows it, and as perf counts it. */
#pragma once

#include "common/map.h"
#include "envcheck/host/sysroot/sysroot.h"

struct known_process {
	uint64_t pid;
	uint64_t parent; /* read only when the process is new */
	bool is_member;
};

/* Start from { 0 }, and add processes, or set a cgroup or a keeper. We are never a member
 * ourselves. */
struct members {
	char *cgroup; /* its directory */
	bool cgroup_holds_us;
	uint64_t keeper;		     /* of a command: its children are members */
	LIST_OF(struct known_process) known; /* by pid */
};

/* `pid` may be that of a thread. -ESRCH if it is not running. */
int members_add_process(struct members *members, struct sysroot *root, uint64_t pid,
			struct error *err);

/* `path` is a directory, or a name as /proc/PID/cgroup has it. */
int members_set_cgroup(struct members *members, struct sysroot *root, const char *path,
		       struct error *err);

/* The members as of now. A process stays one when its parent ends. The caller frees the list. */
struct number_list members_list(struct members *members, struct sysroot *root);
void members_free(struct members *members);

/* From one look at /proc to the next. A thread's counts end with it. */
struct task_counts {
	double voluntary, involuntary; /* switches */
	double faults;
	double cpu_ns;
};

struct task {
	uint64_t pid, tid;
	char *name;
	int cpu; /* where it last ran */
	struct task_counts first, latest;
	double children_faults; /* of those that its process has reaped */
	size_t look;		/* the latest that found it */
	bool is_running;	/* then; a zombie is not */
	bool discards_children;
	bool has_siblings; /* its process was seen with several threads */
};

/* Start from { 0 }. */
struct polling {
	LIST_OF(struct task) seen;
	struct map indexes; /* by tid and start time, since tids are used again */
	size_t looks;
	double first_look_ticks;	 /* since boot */
	double first_ended_ns, ended_ns; /* the CPU time of threads that had ended */
	size_t running;			 /* at the latest look */
	bool lost_some;		/* a thread or a child has ended, and its last counts with it */
	bool discards_children; /* a process ignores SIGCHLD, so its children end without a trace */
};

/* Looks at the threads of `pids`, or with NULL of all other processes. */
int polling_look(struct polling *polling, struct sysroot *root, const struct number_list *pids,
		 struct error *err);

/* Since the first look. */
struct task_counts task_counts(const struct task *task);
struct task_counts polling_total(const struct polling *polling);
void polling_free(struct polling *polling);
/* Of the ticks in which /proc counts. */
double ticks_in_ns(uint64_t ticks);

/* Unlike /proc, perf events keep the counts of tasks that end. */
enum service_event_kind {
	EVENT_SWITCHES,
	EVENT_FAULTS,
	EVENT_CPU_NS,
	EVENT_SYSCALLS,
	EVENT_KINDS,
};

/* Start from { 0 }. */
struct service_events {
	struct service_event {
		LIST_OF(int) fds;
		char *refusal; /* why it is not counted */
	} of[EVENT_KINDS];
};

/* Counts the running threads, and all that they start from now on. */
void events_open_tasks(struct service_events *events, struct sysroot *root,
		       const struct polling *polling);

/* Counts whatever runs in a cgroup. False, with nothing open, if the kernel cannot. */
bool events_open_cgroup(struct service_events *events, struct sysroot *root, const char *directory,
			const struct cpuset *cpus);

/* Since they were opened; NaN for one that was refused. */
struct event_counts {
	double of[EVENT_KINDS];
} events_read(const struct service_events *events);

void events_close(struct service_events *events);
