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
};

struct boot_line {
	char *parameters; /* NULL if there is nothing to add, or no safe way to add it */
	char *tickless;	  /* an optional nohz_full= that goes with them; NULL if there is none */
	bool replaces;	  /* the command line has some of these names already */
	struct word_list notes; /* what the line costs or cannot do, as sentences */
};

/* `wanted` are bits; BOOT_ISOLCPUS must isolate `cpus`. The host needs a housekeeping CPU. */
struct boot_line boot_line_make(const struct subject *subject, const struct cpuset *cpus,
				unsigned wanted);
void boot_line_free(struct boot_line *line);

/* The bits that the host lacks, and its kernel has, for keeping interrupts off `cpus`. */
unsigned boot_line_missing(const struct subject *subject, const struct cpuset *cpus);
