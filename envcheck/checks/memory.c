#include "envcheck/check/check.h"

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const char *thp = verdict_fact(verdict, subject, "thp");

	if (text_equal(thp, "always")) {
		verdict_add(verdict, CHECK_WARN, "THP is always on");
		remedy_set(verdict, fact_named("thp")->where, "never", NULL);
	}
	if (text_equal(verdict_fact(verdict, subject, "ksm"), "1")) {
		verdict_add(verdict, CHECK_WARN, "KSM is on");
		remedy_set(verdict, fact_named("ksm")->where, "2",
			   "stops it, and splits the merged pages");
	}
	verdict_want_off(verdict, subject, "swap", "swap", NULL);
	if (verdict_is_clean(verdict))
		verdict_add(verdict, CHECK_PASS, "THP is %s, and there is no KSM or swap",
			    text_equal(thp, "never") ? "off" : "on request");
}

const struct check memory_check = {
	.id = "memory",
	.summary = "the kernel does not move, merge or swap a task's pages",
	.why = "each such change stalls the task in a page fault, or interrupts it to flush the "
	       "TLB",
	.advisory = true,
	.judge = judge,
};
