/* /proc/interrupts: how often each interrupt has fired on each CPU. */
#pragma once

#include "envcheck/host/subject.h"

#define INTERRUPT_NAMED (-1)

enum interrupt_kind {
	INTERRUPT_OTHER,
	INTERRUPT_TIMER, /* a CPU's own, which drives its tick */
	INTERRUPT_IPI,
	INTERRUPT_TLB, /* x86 counts these among the IPIs too */
};

struct interrupt {
	char *label;	/* "24", "LOC", "IPI0" */
	int irq;	/* its directory under /proc/irq, or INTERRUPT_NAMED */
	char *name;	/* "nvme0q3", "Local timer interrupts"; perhaps "" */
	bool is_device; /* numbered, and not a CPU's own timer or inter-processor interrupt */
	enum interrupt_kind kind;
	uint32_t *counts; /* one for each column */
};

/* Rows that hold one total for all CPUs (ERR, MIS) are left out. */
struct interrupts {
	LIST_OF(int) cpus; /* of each column: the CPUs that were online */
	LIST_OF(struct interrupt) rows;
};

/* -EBADMSG for a table that is cut short or is none. On failure `table` is empty. */
int interrupts_parse(const char *text, struct interrupts *table, struct error *err);
/* `moment` is as for sysroot_sample(). */
int interrupts_read(struct sysroot *root, const char *moment, struct interrupts *table,
		    struct error *err);
void interrupts_free(struct interrupts *table);

/* The count of `row`, a row of `table`, over `cpus`. */
uint64_t interrupts_on(const struct interrupts *table, const struct interrupt *row,
		       const struct cpuset *cpus);

/* The same for one CPU, over all rows of one kind; -1 if there is no such row. */
int64_t interrupts_of_kind(const struct interrupts *table, enum interrupt_kind kind, int cpu);

/* Turns the counts of `later` into their rise since `earlier`. Rows and CPUs may come and go. */
void interrupts_subtract(struct interrupts *later, const struct interrupts *earlier);

/* The device interrupts of a host: where each may go, and whose it is. */

/* Sets `*cpus` from /proc/irq/`irq`/`file`_list, or else from the mask in `file`. */
int irq_read_cpus(struct sysroot *root, int irq, const char *file, struct cpuset *cpus,
		  struct error *err);

/* Whether one of `own` is its number, a word of its name, or a network device that has it. */
bool irq_is_own(struct sysroot *root, const struct word_list *own, int irq, const char *name);

/* Whether its name is that of a disk's queue, which the kernel spreads over the CPUs. */
bool irq_is_disk_queue(const struct interrupt *row);

/* The numbers of those in `table` that the kernel places itself. The caller frees the list. */
int irqs_find_managed(const struct subject *subject, const struct interrupts *table,
		      struct number_list *irqs, struct error *err);

/* The file rps_cpus of each receive queue, but for the devices in `own`. The caller frees it. */
struct word_list irqs_list_steering(struct sysroot *root, const struct word_list *own);
