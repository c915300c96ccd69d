#include "envcheck/check/check.h"

#define THP "/sys/kernel/mm/transparent_hugepage"

static void want_never(const char *path, const char *what, struct verdict *verdict)
{
	SCOPED_FREE char *mode = NULL;

	READ_OPTIONAL(verdict, sysroot_read_choice, &mode, "%s", path);
	if (!TEXT_MATCHES(mode, "always", "within_size", "force"))
		return;
	verdict_add(verdict, CHECK_WARN, "THP is always on for %.40s", what);
	remedy_set(verdict, path, "never", NULL);
}

/* From Linux 6.8 each size has its own mode, which overrides the main one. */
static void judge_other_thp(const struct subject *subject, struct verdict *verdict)
{
	SCOPED(list_free_words) struct word_list names;

	sysroot_list(subject->root, &names, NULL, THP);
	list_for_each(name, names) {
		if (!text_after(*name, "hugepages-"))
			continue;
		want_never(verdict_text(verdict, THP "/%s/enabled", *name), *name, verdict);
		want_never(verdict_text(verdict, THP "/%s/shmem_enabled", *name),
			   "shared memory of one size", verdict);
	}
	want_never(THP "/shmem_enabled", "shared memory", verdict);
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const char *thp = verdict_fact(verdict, "thp");

	if (text_equal(thp, "always")) {
		verdict_add(verdict, CHECK_WARN, "THP is always on");
		remedy_set(verdict, fact_named("thp")->where, "never", NULL);
	}
	judge_other_thp(subject, verdict);
	if (text_equal(verdict_fact(verdict, "ksm"), "1")) {
		verdict_add(verdict, CHECK_WARN, "KSM is on");
		remedy_set(verdict, fact_named("ksm")->where, "2",
			   "stops it, and splits the merged pages");
	}
	verdict_want_off(verdict, "swap", "swap", NULL);
	verdict_want_zero(verdict, "/proc/sys/vm/compaction_proactiveness",
			  "compaction moves pages in the background",
			  "huge pages may then take longer to get");
	verdict_want_zero(verdict, "/proc/sys/vm/compact_unevictable_allowed",
			  "compaction may move locked pages", NULL);
	verdict_else_pass(verdict, "THP is %s, and there is no KSM or swap",
			  text_equal(thp, "never") ? "off" : "on request");
}

const struct check memory_check = {
	.id = "memory",
	.summary = "the kernel does not move, merge or swap a task's pages",
	.why = "each such change stalls the task in a page fault, or interrupts it to flush the "
	       "TLB",
	.judge = judge,
};
