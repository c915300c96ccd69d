#include "envcheck/host/kernel/kernel.h"

/* nohz_full implies the offload. Beyond that, only the command line and the build show it. */
static void read_offload(const struct cpuset *online, const struct boot *boot,
			 struct tickless *tickless)
{
	const char *list = cmdline_value(&boot->cmdline, "rcu_nocbs");
	const bool has_none = cpuset_is_empty(&tickless->listed);

	tickless->offload_is_known = boot->cmdline_rc == 0;
	tickless->offload_is_unbuilt =
		list && has_none && !kernel_has_option(&boot->kernel, "CONFIG_RCU_NOCB_CPU");

	/* The kernel offloads every CPU if it cannot read the list. */
	if (list ? !tickless->offload_is_unbuilt &&
			    cpuset_parse_list(list, cpuset_last(&boot->possible),
					      &tickless->offloaded, NULL) < 0
		 : has_none &&
			    kernel_has_option(&boot->kernel, "CONFIG_RCU_NOCB_CPU_DEFAULT_ALL") > 0)
		tickless->offloaded = *online;
	tickless->offloaded = cpuset_or(&tickless->offloaded, &tickless->listed);
}

static int read_tickless(struct sysroot *root, const struct cpuset *online, const struct boot *boot,
			 struct tickless *tickless, struct error *err)
{
	int rc = sysroot_read_cpus(root, &tickless->listed, err, SYS_CPU "/nohz_full");

	/* If the file beside it is there, this is no gap in a tree: the kernel lacks NO_HZ_FULL. */
	if (rc == -ENOENT &&
	    sysroot_read_cpus(root, &(struct cpuset){ 0 }, NULL, SYS_CPU "/isolated") == 0)
		rc = 0;
	tickless->from_cmdline = rc == -ENOENT && boot->cmdline_rc == 0;
	if (tickless->from_cmdline)
		tickless->listed = boot->request.nohz;
	else if (rc < 0)
		return rc;
	tickless->is_off = cmdline_is_off(&boot->cmdline, "nohz");
	if (!tickless->is_off)
		tickless->cpus = tickless->listed;
	read_offload(online, boot, tickless);
	return 0;
}

void boot_read(struct sysroot *root, const struct cpuset *online, struct boot *boot)
{
	*boot = (struct boot){ 0 };
	boot->kernel_rc = kernel_read(root, &boot->kernel, &boot->kernel_err);
	boot->cmdline_rc = cmdline_read(root, &boot->cmdline, &boot->cmdline_err);
	isolation_read(root, online, boot);
	boot->tickless_rc = read_tickless(root, online, boot, &boot->tickless, &boot->tickless_err);
}

void boot_free(struct boot *boot)
{
	text_free(&boot->request.faults);
	kernel_free(&boot->kernel);
	cmdline_free(&boot->cmdline);
}

struct cpuset boot_isolated(const struct boot *boot, const struct cpuset *online)
{
	struct cpuset cpus = cpuset_or(&boot->isolation.by_boot, &boot->isolation.by_cpuset);

	cpus = cpuset_or(&cpus, &boot->isolation.by_domain);
	return cpuset_and(&cpus, online);
}

/* A way that would leave no CPU for other work reserves none. */
struct cpuset boot_reserved(const struct boot *boot, const struct cpuset *online)
{
	const struct cpuset *const ways[] = { &boot->tickless.listed, &boot->request.nohz,
					      &boot->request.managed_irq,
					      &boot->isolation.off_init };
	struct cpuset reserved = boot_isolated(boot, online);

	for (size_t i = 0; i < COUNT_OF(ways); i++) {
		const struct cpuset more = cpuset_or(&reserved, ways[i]);

		if (!cpuset_is_subset(online, &more))
			reserved = cpuset_and(&more, online);
	}
	return reserved;
}
