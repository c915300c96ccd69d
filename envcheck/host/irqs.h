/* The device interrupts of a host: where each may go, and whose it is. */
#pragma once

#include "envcheck/host/interrupts.h"
#include "envcheck/host/subject.h"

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
