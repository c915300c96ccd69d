#include "envcheck/check/check.h"
#include "envcheck/host/activity.h"

#define DMI "/sys/devices/virtual/dmi/id/"

/* NULL if the host does not show it. */
static const char *line_of(struct sysroot *root, const char *path, struct verdict *verdict)
{
	char *line;

	sysroot_read_line(root, &line, NULL, "%s", path);
	return verdict_keep(verdict, line);
}

/* Clouds give their own name to bare metal too, and say so in the product's. */
static bool is_virtual_board(const char *vendor, const char *product)
{
	static const char *const signs[] = { "*QEMU*",
					     "*KVM*",
					     "*VMware*",
					     "*VirtualBox*",
					     "*Xen*",
					     "*Parallels*",
					     "*Virtual Machine*",
					     "*OpenStack*",
					     "*Amazon EC2*",
					     "*Google*",
					     "*Cloud Hypervisor*",
					     "*Virtualization*",
					     NULL };

	return !TEXT_MATCHES(product, "*metal*") &&
	       (text_matches(vendor, signs) || text_matches(product, signs));
}

static void report_guest(const struct subject *subject, const char *name, struct verdict *verdict)
{
	const struct cpu_time time = host_activity_time_on(subject->activity, &subject->targets);

	verdict_add(verdict, CHECK_WARN, "a guest%s%.40s", name ? " of " : "", name ? name : "");
	if (time.steal && time.total)
		verdict_add(verdict, CHECK_WARN, "the hypervisor stole %.1f%% of the targets' time",
			    100.0 * (double)time.steal / (double)time.total);
	else if (time.total)
		verdict_add(verdict, CHECK_WARN,
			    "no steal time while sampling, which proves little");
	verdict_remedy(verdict,
		       "use bare metal, or pin each virtual CPU to a dedicated, tuned core");
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	struct sysroot *root = subject->root;
	const char *type = line_of(root, "/sys/hypervisor/type", verdict);
	const char *vendor = line_of(root, DMI "sys_vendor", verdict);
	const bool virtual_board =
		is_virtual_board(vendor, line_of(root, DMI "product_name", verdict));
	const bool stolen =
		host_activity_time_on(subject->activity, &subject->topology->online).steal > 0;
	const struct cpuinfo *info = &subject->cpuinfo;

	/* x86's flag overrules the board's name; other architectures have no flag. */
	if (type || stolen || cpuinfo_has_flag(info, "hypervisor") ||
	    text_equal(info->platform, "pSeries") || (!info->flags && virtual_board))
		report_guest(subject, type ? type : virtual_board ? vendor : NULL, verdict);
	else if (subject->cpuinfo_rc < 0)
		verdict_unknown(verdict, subject->cpuinfo_rc, &subject->cpuinfo_err);
	else if (info->flags || vendor || text_equal(info->platform, "PowerNV"))
		verdict_add(verdict, CHECK_PASS, "no sign of a hypervisor");
	else
		verdict_unshown(verdict,
				"neither /proc/cpuinfo nor DMI says whether this is a guest");
}

const struct check virtualization_check = {
	.id = "virtualization",
	.summary = "the host is not a guest, and loses no time to a hypervisor",
	.why = "a hypervisor can stop or slow a virtual CPU, and hides the real one's settings",
	.needs_activity = true,
	.judge = judge,
};
