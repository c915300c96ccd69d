/* A host and its targets, read once for the facts, the checks and tuning. */
#pragma once

#include "envcheck/host/cpuinfo.h"
#include "envcheck/host/kernel/boot.h"
#include "envcheck/host/topology/topology.h"

/* How the CPUs are shared out around the targets. */
struct housekeeping {
	struct cpuset reserved; /* by the command line: isolated, tickless or free of interrupts */
	struct cpuset clear;	/* where no ordinary task is put: see the isolation check */
	struct cpuset siblings; /* the other online threads of the targets' cores */
	struct cpuset cpus;	/* where other work may be; empty if all are targets */
	struct cpuset destination; /* where to send it: those off the targets' cores, if any are */
	struct cpuset cores;	   /* the targets, and the siblings that can be spared */
	struct cpuset
		to_isolate; /* those, and the reserved ones unless they leave no housekeeping */
	struct cpuset bystanders; /* what that would take out of load balancing besides */
};

struct subject {
	struct sysroot *root;
	const struct topology *topology;
	struct cpuset targets;
	struct boot boot;
	struct cpuinfo cpuinfo; /* of the first target; empty if it could not be read */
	int cpuinfo_rc;
	struct error cpuinfo_err;
	struct housekeeping housekeeping;

	/* For the checks alone. */
	const struct check_options *options;
	const struct host_activity *activity; /* for a check that `needs_activity` */
	bool is_named;			      /* this check, by --only or a policy */
};

/* `root` and `topology` stay the caller's. */
struct subject *subject_read(struct sysroot *root, const struct topology *topology,
			     const struct cpuset *targets);
void subject_free(struct subject *subject);
