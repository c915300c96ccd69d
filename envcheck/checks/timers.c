#include "envcheck/check/check.h"

#define LEAST_STAT_INTERVAL_S "10" /* what tuned's latency profiles set */

/* Those that the kernel itself counts as isolated. The cpusets of cgroup v1 never do. */
static struct cpuset isolated_for_kernel(const struct isolation *isolation, bool with_partitions)
{
	return with_partitions && isolation->has_partitions
		       ? cpuset_or(&isolation->by_boot, &isolation->by_cpuset)
		       : isolation->by_boot;
}

/* From Linux 6.5 it skips isolated CPUs, and until 7.0 tickless ones too. */
static struct cpuset find_vmstat_cpus(const struct subject *subject, const struct cpuset *ticking)
{
	const struct kernel *kernel = &subject->boot.kernel;
	const struct cpuset skipped =
		isolated_for_kernel(&subject->boot.isolation, kernel_is_at_least(kernel, 6, 8));

	if (!kernel_is_at_least(kernel, 6, 5))
		return subject->targets;
	return cpuset_minus(kernel_is_before(kernel, 7, 0) ? ticking : &subject->targets, &skipped);
}

static void judge_vmstat(const struct subject *subject, const struct cpuset *ticking,
			 struct verdict *verdict)
{
	const char *interval_s = verdict_fact(verdict, "stat_interval");
	const struct cpuset updated = find_vmstat_cpus(subject, ticking);

	if (!interval_s)
		return;
	if (cpuset_is_empty(&updated)) {
		verdict_add(verdict, CHECK_PASS, "vmstat skips the targets");
	} else if (strtoll(interval_s, NULL, 10) >= strtoll(LEAST_STAT_INTERVAL_S, NULL, 10)) {
		verdict_add(verdict, CHECK_PASS, "vmstat runs every %s s", interval_s);
	} else {
		verdict_add(verdict, CHECK_WARN, "vmstat wakes a worker on %s every %s s",
			    verdict_blame(verdict, &updated), interval_s);
		remedy_set(verdict, "/proc/sys/vm/stat_interval", LEAST_STAT_INTERVAL_S, NULL);
	}
}

/* From Linux 6.9 a busy CPU runs the timers of idle ones. True if a target may have to. */
static bool judge_pulling(const struct subject *subject, const struct cpuset *ticking,
			  struct verdict *verdict)
{
	const struct kernel *kernel = &subject->boot.kernel;
	const struct cpuset spared = isolated_for_kernel(&subject->boot.isolation, true);
	const struct cpuset pulling =
		kernel_is_at_least(kernel, 6, 19) ? cpuset_minus(ticking, &spared) : *ticking;

	if (kernel_is_before(kernel, 6, 9) || cpuset_is_empty(&pulling) ||
	    subject->boot.tickless.is_off)
		return false;
	if (!kernel_is_at_least(kernel, 6, 9)) {
		verdict_unshown(verdict, "the kernel's version is unknown, and from 6.9 a busy CPU "
					 "runs the timers of idle ones");
		return false;
	}
	verdict_add(verdict, CHECK_WARN,
		    "%s can run the timers of idle CPUs, whatever kernel.timer_migration is",
		    verdict_blame(verdict, &pulling));
	remedy_tickless(verdict);
	return true;
}

/* On a tickless CPU neither is wrong: tuned sets 0, and OpenShift sets 1. */
static void explain_choice(const char *migrates, struct verdict *verdict)
{
	verdict_add(verdict, CHECK_PASS, "%s",
		    text_equal(migrates, "0") ? "a target's own timers stay on it"
					      : "a target's own timers move away");
	verdict_remedy(verdict,
		       "# kernel.timer_migration=0: a timer that a target arms interrupts it.");
	verdict_remedy(verdict, "# With 1 it moves to a housekeeping CPU, where it can fire late.");
}

/* A timer is pushed to a busy CPU of the same scheduler domain, and never to a tickless one. */
static void judge_pushing(const struct subject *subject, const struct cpuset *ticking,
			  struct verdict *verdict)
{
	const struct isolation *isolation = &subject->boot.isolation;
	const char *migrates = verdict_fact(verdict, "timer_migration");
	const struct cpuset without_domain = cpuset_or(&isolation->by_boot, &isolation->by_cpuset);
	const struct cpuset exposed = cpuset_minus(ticking, &without_domain);
	const bool has_tickless = !cpuset_equal(ticking, &subject->targets);

	if (!migrates)
		return;
	if (text_equal(migrates, "0") || cpuset_is_empty(&exposed) ||
	    subject->boot.tickless.is_off) {
		if (has_tickless)
			explain_choice(migrates, verdict);
		else
			verdict_add(verdict, CHECK_PASS, "no timers of other CPUs");
	} else {
		verdict_add(verdict, CHECK_WARN, "the timers of idle CPUs can migrate to %s",
			    verdict_blame(verdict, &exposed));
		remedy_set(verdict, "/proc/sys/kernel/timer_migration", "0",
			   "a timer that is armed on a target then stays there");
	}
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	if (!verdict_needs_tickless(verdict))
		return;

	const struct cpuset ticking =
		cpuset_minus(&subject->targets, &subject->boot.tickless.listed);

	judge_vmstat(subject, &ticking, verdict);
	if (!judge_pulling(subject, &ticking, verdict))
		judge_pushing(subject, &ticking, verdict);
}

const struct check timers_check = {
	.id = "timers",
	.summary = "vmstat and other CPUs' timers stay away from the targets",
	.why = "a timer interrupts whatever is running, and the vmstat worker preempts it",
	.judge = judge,
};
