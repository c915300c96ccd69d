/* The host that a command runs on or plans for, and what the command may use of it. */
#pragma once

#include "common/host/sched_policy.h"
#include "envcheck/host/topology/topology.h"

/* Constant from machine_open() on. */
struct machine {
	struct sysroot *root;
	struct topology topology;
	struct cpuset candidates; /* --cpus; else the inherited mask and the isolated CPUs */
	struct cpuset roaming;	  /* for unpinned tasks: --cpus, else the inherited mask */
	struct cpuset nodes;	  /* the NUMA nodes that the cpuset allows */
	bool cpus_given;
	bool cpus_refused; /* machine_open() failed because of the given CPUs */
};

/* `root` and `cpus` are those options, or NULL. Start from { 0 }, and always close it. */
int machine_open(struct machine *machine, const char *root, const char *cpus, struct error *err);
void machine_close(struct machine *machine);

/* Tries a real-time policy in a child. A refusal is -EPERM, with the cause and the remedy. */
int machine_require_sched(const struct machine *machine, const struct sched_setting *sched,
			  struct error *err);
