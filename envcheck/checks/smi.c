#include "envcheck/check/check.h"
#include "envcheck/host/activity.h"

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const struct host_activity *activity = subject->activity;

	/* A hypervisor answers with a count of its own, which is 0 whatever the firmware does. */
	if (cpuinfo_has_flag(&subject->cpuinfo, "hypervisor")) {
		verdict_unshown(verdict, "a guest cannot see its host's SMIs");
	} else if (activity->smis < 0) {
		verdict_unshown(verdict,
				"only root can count SMIs, on an Intel CPU with the msr module");
		verdict_remedy(verdict, "modprobe msr   # or measure the gaps: rtla hwnoise");
	} else if (activity->smis) {
		verdict_add(verdict, CHECK_WARN, "%lld SMI%s while sampling, and %lld since boot",
			    (long long)activity->smis, activity->smis == 1 ? "" : "s",
			    (long long)activity->smis_since_boot);
		verdict_remedy(verdict, "in the firmware, turn off legacy USB, and power and "
					"memory error monitoring");
	} else {
		verdict_add(verdict, CHECK_PASS, "none while sampling, and %lld since boot",
			    (long long)activity->smis_since_boot);
	}
}

const struct check smi_check = {
	.id = "smi",
	.summary = "the firmware takes no system management interrupts",
	.why = "an SMI stops every CPU, often for over 100 µs, and the kernel cannot see or "
	       "prevent it",
	.needs_activity = true,
	.counts_over_tests = true,
	.judge = judge,
};
