/*
 * What to boot with, for the checks and for tuning alike. A line suits this host's kernel, and
 * keeps whatever the present one isolates.
 */
#pragma once

#include "envcheck/host/subject.h"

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
