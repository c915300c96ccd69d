/* A host and its targets, read once for the facts, the checks and tuning. */
#pragma once

#include "envcheck/host/kernel/kernel.h"
#include "envcheck/host/topology/topology.h"

/* One CPU in /proc/cpuinfo. A string is NULL where the architecture has no such line. */
struct cpuinfo {
	char *model;
	char *flags;	  /* x86 only */
	char *microcode;  /* x86 only */
	char *platform;	  /* POWER only */
	const char *arch; /* as uname names it, if the keys tell; static */
};

/* Describes `cpu`, or the first one listed if it is absent. */
void cpuinfo_parse(const char *text, int cpu, struct cpuinfo *info);

/* On failure `info` is empty. */
int cpuinfo_read(struct sysroot *root, int cpu, struct cpuinfo *info, struct error *err);
void cpuinfo_free(struct cpuinfo *info);

/* By whole words: "pcid" is also inside "invpcid". */
bool cpuinfo_has_flag(const struct cpuinfo *info, const char *flag);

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

/*
 * What to boot with, for the checks and for tuning alike. A line suits this host's kernel, and
 * keeps whatever the present one isolates.
 */

enum boot_parameter_bit {
	BOOT_ISOLCPUS = 1 << 0,
	BOOT_IRQAFFINITY = 1 << 1,
	BOOT_NOHZ_FULL = 1 << 2, /* with isolcpus=, where the kernel needs one list for both */
	BOOT_RCU_NOCBS = 1 << 3, /* unless the line has nohz_full=, which implies it */
};

/* Start from { 0 }. */
struct boot_line {
	unsigned wanted;	   /* the bits of the parameters below */
	struct cpuset cpus;	   /* which isolcpus= was asked to isolate */
	struct text cpu_lists;	   /* those parameters; empty if there is no safe way to add them */
	struct word_list others;   /* parameters that name no CPU */
	struct word_list cautions; /* about those; boot_line_add() makes them notes */
	bool replaces;		   /* the command line has some of these names already */
	struct word_list notes;	   /* what the line costs or cannot do, as sentences */
};

/* Call it once for a line. BOOT_ISOLCPUS must isolate `cpus`. The host needs a housekeeping CPU. */
void boot_line_add(struct boot_line *line, const struct subject *subject, const struct cpuset *cpus,
		   unsigned wanted);

/* A parameter that names no CPU. `caution` may be NULL. */
void boot_line_add_other(struct boot_line *line, const char *parameter, const char *caution);

/* Whether all that the host was booted to isolate is offline. No other line is then advised. */
bool boot_line_lost_cpus(const struct subject *subject);

/* All the parameters, which the caller frees; NULL if there is none. */
char *boot_line_format(const struct boot_line *line);
void boot_line_free(struct boot_line *line);

/* The bits that the host lacks, and its kernel has, for keeping interrupts off `cpus`. */
unsigned boot_line_missing(const struct subject *subject, const struct cpuset *cpus);
