/* The kernel's command line, split as the kernel splits it. */
#pragma once

#include "envcheck/host/sysroot/sysroot.h"

struct boot_parameter {
	char *name;    /* as it was written */
	char *value;   /* NULL without "=" */
	bool for_init; /* after a lone "--", where the kernel does not look */
	bool split;    /* a CPU list that goes on after a space */
};

/* Only parameters that concern tuning, and misspellings of them: the rest can hold secrets. */
struct cmdline {
	struct boot_parameter *items;
	size_t count;
};

void cmdline_parse(const char *text, struct cmdline *cmdline);

/* On failure `cmdline` is empty. */
int cmdline_read(struct sysroot *root, struct cmdline *cmdline, struct error *err);
void cmdline_free(struct cmdline *cmdline);

/* In names, "-" equals "_". False of a parameter that is for init. */
bool cmdline_is(const struct boot_parameter *parameter, const char *name);

/* The value of the last `name`: "" if it has none, NULL if it is absent. */
const char *cmdline_value(const struct cmdline *cmdline, const char *name);

/* Whether `name` is given a value that the kernel takes for false: off, no, 0. */
bool cmdline_is_off(const struct cmdline *cmdline, const char *name);

/* The tuning parameter that this one was probably meant to be, or NULL if it is spelt right. */
const char *cmdline_misspelling_of(const struct boot_parameter *parameter);

/* "name=value", which the caller frees. */
ALLOCATES char *cmdline_format(const struct boot_parameter *parameter);

/* How a kernel differs from today's. */
struct isolation_rules {
	bool lacks_flags;	/* before 4.15 */
	bool lacks_managed_irq; /* before 5.6, when an unknown flag also voided the parameter */
	bool has_one_list;	/* before 5.18, all the parameters must name the same CPUs */
};

/* What isolcpus= and nohz_full= ask for, by the kernel's rules for flags and repeats. */
struct isolation_request {
	struct isolation_rules rules;
	struct cpuset domain;
	struct cpuset nohz;
	struct cpuset managed_irq;
	bool nohz_by_flag;  /* asked for by isolcpus=nohz, which needs CONFIG_NO_HZ_FULL */
	struct text faults; /* what the kernel would skip or drop, and why; the caller frees it */
};

/* `possible` gives N its meaning. The boot CPU is left out of a list that covers `present`. */
void cmdline_isolation(const struct cmdline *cmdline, const struct cpuset *possible,
		       const struct cpuset *present, struct isolation_rules rules,
		       struct isolation_request *request);
