#include "envcheck/host/interrupts.h"

#include <ctype.h>

#define NET "/sys/class/net"
#define RPS_DEFAULT_MASK "/proc/sys/net/core/rps_default_mask" /* for queues to come */

int irq_read_cpus(struct sysroot *root, int irq, const char *file, struct cpuset *cpus,
		  struct error *err)
{
	struct error mask_err;
	const int rc = sysroot_read_cpus(root, cpus, err, "/proc/irq/%d/%s_list", irq, file);

	if (rc != -ENOENT)
		return rc;

	const int mask_rc = sysroot_read_mask(root, cpus, &mask_err, "/proc/irq/%d/%s", irq, file);

	if (err && mask_rc < 0 && mask_rc != -ENOENT)
		*err = mask_err;
	return mask_rc;
}

/* "eth1" is a word of "i40e-eth1-TxRx-0", but not of "eth10". */
static bool has_word(const char *name, const char *word)
{
	for (const char *at = name; *at && (at = strstr(at, word)); at++)
		if ((at == name || !isalnum((unsigned char)at[-1])) &&
		    !isalnum((unsigned char)at[strlen(word)]))
			return true;
	return false;
}

/* Some drivers do not name their IRQs after the interface. */
static bool device_has(struct sysroot *root, const char *device, int irq)
{
	SCOPED_FREE char *path = alloc_printf(NET "/%s/device/msi_irqs/%d", device, irq);

	return !strchr(device, '/') && sysroot_has(root, path);
}

bool irq_is_own(struct sysroot *root, const struct word_list *own, int irq, const char *name)
{
	list_for_each(word, *own) {
		char *end;
		const long number = strtol(*word, &end, 10);

		if (*end ? has_word(name, *word) || device_has(root, *word, irq) : number == irq)
			return true;
	}
	return false;
}

/* An NVMe disk's q0, and the first vector of a SAS adapter, can be moved. */
bool irq_is_disk_queue(const struct interrupt *row)
{
	return TEXT_MATCHES(row->name, "nvme[0-9]*q[1-9]*", "virtio[0-9]*-req*",
			    "megasas[0-9]*-msix[1-9]*", "mpt[23]sas[0-9]*-msix[1-9]*",
			    "mpi3mr[0-9]*-msix[1-9]*", "hisi_sas_v[23]_hw cq", "smartpqi",
			    "qla2xxx[0-9]*_qpair*");
}

struct table_on {
	struct sysroot *root;
	const struct interrupts *table;
};

/* Newer kernels take the write bits from such an IRQ's mask. A copy may have lost them all. */
static int observe_immovable(const void *context, struct text *out)
{
	const struct table_on *host = context;

	list_for_each(row, host->table->rows) {
		SCOPED_FREE char *path = alloc_printf("/proc/irq/%d/smp_affinity_list", row->irq);

		if (sysroot_is_read_only(host->root, path) &&
		    !sysroot_is_read_only(host->root, "/proc/irq/default_smp_affinity"))
			text_add_item(out, " ", "%d", row->irq);
	}
	text_add(out, "\n");
	return 0;
}

static bool has_disk_with_one_queue(const struct subject *subject)
{
	SCOPED(list_free_words) struct word_list disks;
	struct cpuset cpus;

	sysroot_list(subject->root, &disks, NULL, "/sys/block");
	list_for_each(disk, disks)
		if (TEXT_MATCHES(*disk, "vd*", "nvme*", "sd*") &&
		    sysroot_read_cpus(subject->root, &cpus, NULL, "/sys/block/%s/mq/0/cpu_list",
				      *disk) == 0 &&
		    cpuset_is_subset(&subject->topology->online, &cpus))
			return true;
	return false;
}

/* Older kernels do not mark a queue. One with every CPU in its mask may just not have been set. */
static bool is_spread_queue(const struct subject *subject, const struct interrupt *row)
{
	struct cpuset allowed;

	return irq_is_disk_queue(row) &&
	       irq_read_cpus(subject->root, row->irq, "smp_affinity", &allowed, NULL) == 0 &&
	       (!cpuset_is_subset(&subject->topology->online, &allowed) ||
		has_disk_with_one_queue(subject));
}

int irqs_find_managed(const struct subject *subject, const struct interrupts *table,
		      struct number_list *irqs, struct error *err)
{
	SCOPED_FREE char *marked = NULL;
	const int rc = sysroot_derive(subject->root, "immovable-irqs", observe_immovable,
				      &(struct table_on){ subject->root, table }, &marked, err);
	const bool has_marks = marked && isdigit((unsigned char)*marked);

	*irqs = (struct number_list){ 0 };
	list_for_each(row, table->rows) {
		/* The PC's legacy timer stays on CPU 0, whatever its mask says. */
		if (row->is_device &&
		    ((row->irq == 0 && text_equal(row->name, "timer")) ||
		     (has_marks ? has_word(marked, row->label) : is_spread_queue(subject, row))))
			LIST_ADD(*irqs, (uint64_t)row->irq);
	}
	return rc;
}

struct word_list irqs_list_steering(struct sysroot *root, const struct word_list *own)
{
	SCOPED(list_free_words) struct word_list devices;
	struct word_list paths = { 0 };

	sysroot_list(root, &devices, NULL, NET);
	list_for_each(device, devices) {
		SCOPED(list_free_numbers) struct number_list queues = { 0 };

		if (!list_has_word(own, *device))
			sysroot_list_numbered(root, "rx-", &queues, NULL, NET "/%s/queues",
					      *device);
		list_for_each(queue, queues)
			LIST_ADD(paths, alloc_printf(NET "/%s/queues/rx-%d/rps_cpus", *device,
						     (int)*queue));
	}
	list_add_word(&paths, RPS_DEFAULT_MASK);
	return paths;
}
