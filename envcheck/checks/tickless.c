#include "envcheck/check/check.h"

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const struct tickless *tickless = &subject->boot.tickless;

	if (!verdict_needs_tickless(verdict))
		return;

	const struct cpuset stopping = cpuset_and(&subject->targets, &tickless->cpus);
	const struct cpuset ticking = cpuset_minus(&subject->targets, &tickless->cpus);
	const struct cpuset offloaded = cpuset_and(&ticking, &tickless->offloaded);

	verdict->value = cpuset_is_empty(&ticking) ? "tickless" : "ticking";
	if (!cpuset_is_empty(&stopping))
		verdict_add(verdict, CHECK_PASS, "nohz_full and RCU offload on %s%s",
			    verdict_cpus(verdict, &stopping),
			    tickless->from_cmdline ? ", according to the command line" : "");
	if (cpuset_is_empty(&ticking))
		return;
	verdict_add(verdict, CHECK_PASS, "the tick %s on %s",
		    tickless->is_off ? "never stops (nohz=off)" : "runs",
		    verdict_cpus(verdict, &ticking));
	if (!cpuset_is_empty(&offloaded))
		verdict_add(verdict, CHECK_PASS, "RCU offload on %s",
			    verdict_cpus(verdict, &offloaded));
	else if (tickless->offload_is_known)
		verdict_add(verdict, CHECK_PASS, "no RCU offload");
}

const struct check tickless_check = {
	.id = "tickless",
	.summary = "reports nohz_full and RCU offload",
	.why = "nohz_full stops the timer tick on a CPU that runs only one task, but makes every "
	       "kernel entry slower",
	.only_reports = true,
	.judge = judge,
};
