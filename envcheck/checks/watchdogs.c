#include "envcheck/check/check.h"

#define MACHINE_CHECK "/sys/devices/system/machinecheck"

/* Both lockup detectors run on the CPUs of one mask, which by default lacks the nohz_full ones. */
static void judge_lockups(const struct subject *subject, struct verdict *verdict)
{
	struct cpuset watched = subject->targets;

	READ_OPTIONAL(verdict, sysroot_read_cpus, &watched, "/proc/sys/kernel/watchdog_cpumask");
	if (!cpuset_intersects(&watched, &subject->targets))
		return;
	verdict_want_off(verdict, "nmi_watchdog", "the NMI watchdog",
			 "a hard lockup then goes unreported");
	verdict_want_off(verdict, "soft_watchdog", "the soft lockup watchdog",
			 "a soft lockup then goes unreported");
}

static bool has_tsc_word(const struct cmdline *cmdline, const char *word)
{
	list_for_each(parameter, *cmdline)
		if (cmdline_is(parameter, "tsc") && text_equal(parameter->value, word))
			return true;
	return false;
}

/* Two, and four from Linux 6.6. Before 6.12 the kernel takes each NUMA node for a socket. */
static bool has_few_sockets(const struct subject *subject)
{
	struct cpuset sockets = { 0 };

	if (kernel_is_at_least(&subject->boot.kernel, 6, 12) ||
	    sysroot_read_cpus(subject->root, &sockets, NULL, "/sys/devices/system/node/online") < 0)
		cpuset_for_each(cpu, &subject->topology->online)
			cpuset_add(&sockets, subject->topology->cpus[cpu].package);
	return cpuset_count(&sockets) <=
	       (kernel_is_at_least(&subject->boot.kernel, 6, 6) ? 4U : 2U);
}

/* The rule of Linux 5.16 also went to these stable kernels. */
static bool can_trust_tsc(const struct kernel *kernel)
{
	return kernel_is_at_least(kernel, 5, 16) || kernel_has_update(kernel, 5, 15, 7) ||
	       kernel_has_update(kernel, 5, 10, 84) || kernel_has_update(kernel, 5, 4, 164);
}

/* The kernel trusts a modern TSC by itself, on a host with few sockets. */
static bool trusts_tsc(const struct subject *subject)
{
	const struct cpuinfo *info = &subject->cpuinfo;

	return cpuinfo_has_flag(info, "tsc_reliable") ||
	       (can_trust_tsc(&subject->boot.kernel) && has_few_sockets(subject) &&
		cpuinfo_has_flag(info, "constant_tsc") && cpuinfo_has_flag(info, "nonstop_tsc") &&
		cpuinfo_has_flag(info, "tsc_adjust"));
}

/* It is watched whichever source is current. One that was found unstable is no longer listed. */
static bool has_tsc(const struct subject *subject, struct verdict *verdict)
{
	SCOPED_FREE char *available = NULL;

	if (text_equal(verdict_fact(verdict, "clocksource"), "tsc"))
		return true;
	sysroot_read_line(subject->root, &available, NULL, SYS_CLOCKS "available_clocksource");
	return text_has_word(available, "tsc", " ");
}

/* From Linux 6.3, tsc=watchdog has a trusted TSC watch the other sources. tsc=nowatchdog wins. */
static bool is_tsc_watchdog_on(const struct subject *subject)
{
	const struct boot *boot = &subject->boot;

	if (has_tsc_word(&boot->cmdline, "nowatchdog"))
		return false;
	return (has_tsc_word(&boot->cmdline, "watchdog") &&
		!kernel_is_before(&boot->kernel, 6, 3)) ||
	       (!has_tsc_word(&boot->cmdline, "reliable") && !trusts_tsc(subject));
}

/* Its timer visits every CPU in turn, isolated or not. */
static void judge_tsc(const struct subject *subject, struct verdict *verdict)
{
	if (!has_tsc(subject, verdict) || !verdict_needs_cmdline(verdict))
		return;

	const char *parameter =
		kernel_is_at_least(&subject->boot.kernel, 5, 2) ? "tsc=nowatchdog" : "tsc=reliable";

	if (is_tsc_watchdog_on(subject)) {
		verdict_add(verdict, CHECK_WARN, "the TSC watchdog may be on");
		remedy_boot_with(verdict, parameter, "only if the TSC is known to be stable");
	}
}

/* Every CPU's folder shows the same two settings. */
static void judge_machine_checks(const struct subject *subject, struct verdict *verdict)
{
	const char *folder = verdict_text(verdict, MACHINE_CHECK "/machinecheck%d",
					  cpuset_first(&subject->topology->online));
	int64_t interval_s;
	int64_t ignores = 0;

	if (!subject->boot.kernel.may_be_x86 || kernel_lacks(subject->root, folder) ||
	    !READ_REQUIRED(verdict, sysroot_read_number, &interval_s, "%s/check_interval", folder))
		return;
	READ_OPTIONAL(verdict, sysroot_read_number, &ignores, "%s/ignore_ce", folder);
	if (!interval_s || ignores)
		return;
	verdict_add(verdict, CHECK_WARN, "each CPU polls for machine checks every %lld s",
		    (long long)interval_s);
	remedy_set(verdict, verdict_text(verdict, "%s/check_interval", folder), "0",
		   "corrected errors may then go unseen");
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	judge_lockups(subject, verdict);
	judge_tsc(subject, verdict);
	judge_machine_checks(subject, verdict);
	verdict_else_pass(verdict, "no lockup, TSC or machine-check timer on the targets");
}

const struct check watchdogs_check = {
	.id = "watchdogs",
	.summary = "no watchdog or machine-check poll runs on the targets",
	.why = "each interrupts a CPU at fixed times, even if it is isolated",
	.judge = judge,
};
