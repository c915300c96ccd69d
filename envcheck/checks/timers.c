#include <stdlib.h>

#include "envcheck/check/check.h"

#define LEAST_STAT_INTERVAL_S 10 /* what tuned's latency profiles set */

/* From Linux 6.5, the periodic update leaves isolated and tickless CPUs alone. */
static void judge_vmstat(const struct subject *subject, const struct cpuset *ticking,
			 struct verdict *verdict)
{
	const char *interval_s = verdict_fact(verdict, subject, "stat_interval");
	struct cpuset updated = subject->targets;

	if (kernel_is_at_least(&subject->boot.kernel, 6, 5))
		updated = cpuset_minus(ticking, &subject->topology->isolated);
	if (!interval_s)
		return;
	if (cpuset_is_empty(&updated)) {
		verdict_add(verdict, CHECK_PASS, "vmstat skips the targets");
	} else if (strtoll(interval_s, NULL, 10) >= LEAST_STAT_INTERVAL_S) {
		verdict_add(verdict, CHECK_PASS, "vmstat every %s s", interval_s);
	} else {
		verdict_add(verdict, CHECK_WARN, "vmstat wakes a worker on %s every %s s",
			    verdict_blame(verdict, &updated), interval_s);
		remedy_set(verdict, "/proc/sys/vm/stat_interval",
			   verdict_keep(verdict, alloc_printf("%d", LEAST_STAT_INTERVAL_S)), NULL);
	}
}

/* No timer is moved onto a nohz_full CPU, so either setting suits one. */
static void judge_migration(const struct subject *subject, const struct cpuset *ticking,
			    struct verdict *verdict)
{
	const char *migrates = verdict_fact(verdict, subject, "timer_migration");

	if (text_equal(migrates, "0")) {
		verdict_add(verdict, CHECK_PASS, "no timer migration");
	} else if (migrates && cpuset_is_empty(ticking)) {
		verdict_add(verdict, CHECK_PASS, "timers migrate, but not to the targets");
	} else if (migrates) {
		verdict_add(verdict, CHECK_WARN, "the timers of idle CPUs can migrate to %s",
			    verdict_blame(verdict, ticking));
		remedy_set(verdict, "/proc/sys/kernel/timer_migration", "0", NULL);
	}
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const struct tickless *tickless = &subject->boot.tickless;

	if (!verdict_needs_tickless(verdict, subject))
		return;

	const struct cpuset ticking = cpuset_minus(&subject->targets, &tickless->listed);

	judge_vmstat(subject, &ticking, verdict);
	judge_migration(subject, &ticking, verdict);
}

const struct check timers_check = {
	.id = "timers",
	.summary = "vmstat and other CPUs' timers stay away from the targets",
	.why = "a timer interrupts whatever is running, and the vmstat worker preempts it",
	.advisory = true,
	.judge = judge,
};
