/* The host that a command runs on or plans for, and what the command may use of it. */
#pragma once

#include "common/host/sched_policy.h"
#include "envcheck/host/topology/topology.h"

struct bound_task {
	struct cpuset cpus;
	char *name; /* "feed (pid 12)" */
};

/* Constant from machine_open() on. */
struct machine {
	struct sysroot *root;
	struct topology topology;
	struct cpuset candidates; /* --cpus; else the inherited mask and the isolated CPUs */
	struct cpuset roaming;	  /* for unpinned tasks: --cpus, else the inherited mask */
	struct cpuset nodes;	  /* the NUMA nodes that the cpuset allows */
	struct cpuset taken;	  /* reserved CPUs that are busy, or have a task bound to them */
	LIST_OF(struct bound_task) bound_tasks;
	bool cpus_given;
	bool cpus_refused; /* machine_open() failed because of the given CPUs */
};

/*
 * `root` and `cpus` are those options, or NULL. With neither `cpus` nor `force`, taken CPUs are
 * left out, unless there are no others. Start from { 0 }, and always close it.
 */
int machine_open(struct machine *machine, const char *root, const char *cpus, bool force,
		 struct error *err);
void machine_close(struct machine *machine);

/* Tries a real-time policy in a child. A refusal is -EPERM, with the cause and the remedy. */
int machine_require_sched(const struct machine *machine, const struct sched_setting *sched,
			  struct error *err);

/* For machine_open(): finds the taken CPUs, and rates each CPU's use for topology_rank(). */
void cpu_use_read(struct machine *machine);

/* -EBUSY, with the task's name, if one of `cpus` is taken. */
int cpu_use_check(const struct machine *machine, const struct cpuset *cpus, struct error *err);

/* The same for a running task that is bound to some of `cpus`, reserved or not. */
int cpu_use_check_bound(const struct machine *machine, const struct cpuset *cpus,
			struct error *err);

/* Pauses, and finds the CPUs that were busy meanwhile. False if the host does not show that. */
bool cpu_use_find_busy(struct sysroot *root, struct cpuset *busy, struct cpuset *never_idle);

/* "sh (pid 12)", for the caller to free; NULL if no task is seen to run or wait there. */
char *cpu_use_name_running(struct sysroot *root, int cpu);
