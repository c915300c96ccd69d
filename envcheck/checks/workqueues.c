#include "envcheck/check/check.h"

#define UNBOUND_MASK "/sys/devices/virtual/workqueue/cpumask"

static void judge(const struct subject *subject, struct verdict *verdict)
{
	struct cpuset allowed;

	if (!READ_REQUIRED(verdict, sysroot_read_mask, &allowed, UNBOUND_MASK))
		return;

	const struct cpuset exposed = cpuset_and(&allowed, &subject->targets);
	const struct cpuset destination = subject->housekeeping.destination;

	if (cpuset_is_empty(&allowed)) {
		verdict_add(verdict, CHECK_UNKNOWN, UNBOUND_MASK " is cut short");
	} else if (cpuset_is_empty(&exposed)) {
		verdict_add(verdict, CHECK_PASS, "unbound work stays on %s",
			    verdict_cpus(verdict, &allowed));
	} else {
		verdict_add(verdict, CHECK_WARN, "unbound work may run on %s",
			    verdict_blame(verdict, &exposed));
		if (cpuset_is_empty(&destination))
			remedy_make_room(verdict);
		else
			verdict_remedy(verdict, "echo %s > " UNBOUND_MASK,
				       verdict_keep(verdict, cpuset_format_mask(&destination)));
	}
}

const struct check workqueues_check = {
	.id = "workqueues",
	.summary = "unbound kernel work stays away from the targets",
	.why = "writeback and other deferred work can hold a CPU for milliseconds",
	.judge = judge,
};
