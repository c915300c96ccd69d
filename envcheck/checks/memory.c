#include "envcheck/check/check.h"

#define THP "/sys/kernel/mm/transparent_hugepage"

static void want_never(const struct subject *subject, const char *path, const char *what,
		       struct verdict *verdict)
{
	SCOPED_FREE char *mode = NULL;
	struct error err;

	verdict_optional(verdict, sysroot_read_choice(subject->root, &mode, &err, "%s", path),
			 &err);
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
		SCOPED_FREE char *private = alloc_printf(THP "/%s/enabled", *name);
		SCOPED_FREE char *shared = alloc_printf(THP "/%s/shmem_enabled", *name);

		if (!text_after(*name, "hugepages-"))
			continue;
		want_never(subject, private, *name, verdict);
		want_never(subject, shared, "shared memory of one size", verdict);
	}
	want_never(subject, THP "/shmem_enabled", "shared memory", verdict);
}

/* An older kernel, or one without compaction, has no such file. */
static void want_zero(const struct subject *subject, const char *path, const char *finding,
		      const char *caution, struct verdict *verdict)
{
	int64_t value = 0;
	struct error err;

	verdict_optional(verdict, sysroot_read_number(subject->root, &value, &err, "%s", path),
			 &err);
	if (!value)
		return;
	verdict_add(verdict, CHECK_WARN, "%s", finding);
	remedy_set(verdict, path, "0", caution);
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const char *thp = verdict_fact(verdict, subject, "thp");

	if (text_equal(thp, "always")) {
		verdict_add(verdict, CHECK_WARN, "THP is always on");
		remedy_set(verdict, fact_named("thp")->where, "never", NULL);
	}
	judge_other_thp(subject, verdict);
	if (text_equal(verdict_fact(verdict, subject, "ksm"), "1")) {
		verdict_add(verdict, CHECK_WARN, "KSM is on");
		remedy_set(verdict, fact_named("ksm")->where, "2",
			   "stops it, and splits the merged pages");
	}
	verdict_want_off(verdict, subject, "swap", "swap", NULL);
	want_zero(subject, "/proc/sys/vm/compaction_proactiveness",
		  "compaction moves pages in the background",
		  "huge pages may then take longer to get", verdict);
	want_zero(subject, "/proc/sys/vm/compact_unevictable_allowed",
		  "compaction may move locked pages", NULL, verdict);
	if (verdict_is_clean(verdict))
		verdict_add(verdict, CHECK_PASS, "THP is %s, and there is no KSM or swap",
			    text_equal(thp, "never") ? "off" : "on request");
}

const struct check memory_check = {
	.id = "memory",
	.summary = "the kernel does not move, merge or swap a task's pages",
	.why = "each such change stalls the task in a page fault, or interrupts it to flush the "
	       "TLB",
	.judge = judge,
};
