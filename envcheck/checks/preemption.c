#include "envcheck/check/check.h"

static void judge(const struct subject *subject, struct verdict *verdict)
{
	struct preempt preempt;
	struct error err;

	if (!verdict_required(verdict, preempt_read(&subject->boot, &preempt, &err), &err))
		return;
	verdict->value = preempt.mode;
	if (preempt.is_rt)
		verdict_add(verdict, CHECK_PASS, "real-time (PREEMPT_RT)%s",
			    text_equal(preempt.mode, "lazy") ? " and lazy" : "");
	else if (preempt.mode)
		verdict_add(verdict, CHECK_PASS, "%s (%s%s)", preempt.mode,
			    preempt.is_dynamic ? "PREEMPT_DYNAMIC, " : "", preempt.source);
	else if (preempt.is_dynamic)
		verdict_unshown(
			verdict,
			"PREEMPT_DYNAMIC, whose mode only root can read, in a mounted debugfs");
	else
		verdict_add(verdict, CHECK_PASS, "%s, as built",
			    preempt.is_preemptible ? "full or lazy" : "none or voluntary");
}

const struct check preemption_check = {
	.id = "preemption",
	.summary = "reports the preemption mode in effect",
	.why = "the mode decides how long kernel code can keep a woken task waiting",
	.only_reports = true,
	.judge = judge,
};
