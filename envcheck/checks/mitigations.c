#include "envcheck/check/check.h"

#define KPTI_ROW 0
#define VULNERABILITIES SYS_CPU "/vulnerabilities"

/*
 * Those that slow a switch or a kernel entry. In each group, the first row that matches is used.
 * A defence that is on but incomplete costs all the same, in a line that starts with "Vulnerable".
 */
static const struct cost {
	const char *file; /* NULL for any */
	const char *phrase;
	const char *group;
	const char *cost;
	const char *unless; /* optional: a phrase that takes the first one back */
} costs[] = {
	{ "meltdown", "PTI", "kpti", "KPTI (two page-table switches per kernel entry)" },
	{ "meltdown", "RFI Flush", "rfi-flush",
	  "RFI flush (the L1 data cache, on every kernel exit)" },
	{ "spectre_v2", "retpoline", "retpoline", "retpoline (slower indirect calls)", "Minimal" },
	{ "spectre_v2", "LFENCE", "lfence", "LFENCE (slower indirect calls)" },
	{ "spectre_v2", "Mitigation: Enhanced", "ibrs", "enhanced IBRS (nearly free)" },
	{ "spectre_v2", "Vulnerable: eIBRS", "ibrs", "enhanced IBRS (nearly free)" },
	{ "spectre_v2", "Mitigation: IBRS", "ibrs", "IBRS (an MSR write per kernel entry)" },
	{ "retbleed", "Mitigation: IBRS", "ibrs", "IBRS (an MSR write per kernel entry)" },
	{ "retbleed", "Mitigation: IBPB", "ibpb", "IBPB (a predictor flush per kernel entry)" },
	{ "spec_rstack_overflow", "Mitigation: IBPB", "ibpb",
	  "IBPB (a predictor flush per kernel entry)", "VMEXIT" },
	{ "spectre_v2", "IBPB: always", "ibpb", "IBPB (a predictor flush per process switch)" },
	{ "spectre_v2", "IBPB: conditional", "ibpb", "IBPB (only for tasks that ask)" },
	{ "spectre_v2", ", IBPB,", "ibpb", "IBPB (a predictor flush on some switches)" },
	{ "spectre_v2", "RSB filling", "rsb-filling", "RSB filling (on every switch)" },
	{ "spectre_v2", "BHI: SW loop", "clear-history",
	  "history clearing (a loop per system call)" },
	{ "spectre_v2", ", BHB", "clear-history", "history clearing (on every kernel entry)" },
	{ "spec_rstack_overflow", ": safe RET", "return-thunks", "safe RET (slower returns)" },
	{ "retbleed", "thunk / IBPB", "return-thunks",
	  "return thunks or IBPB (the kernel does not say which)" },
	{ "retbleed", "untrained return", "return-thunks", "return thunks (slower returns)" },
	{ "indirect_target_selection", "return thunks", "aligned-thunks",
	  "aligned thunks (slower indirect calls and returns)" },
	{ NULL, "Stuffing", "call-depth", "call depth tracking (on every call and return)" },
	{ "spectre_v2", "STIBP: forced", "stibp",
	  "STIBP (slower indirect branches, for all tasks)" },
	{ "spectre_v2", "STIBP: always-on", "stibp",
	  "STIBP (slower indirect branches, for all tasks)" },
	{ "spec_store_bypass", "Bypass disabled", "ssbd", "SSBD (slower loads, for all tasks)",
	  "prctl" },
	{ "spec_store_bypass", "and seccomp", "ssbd",
	  "SSBD (only for tasks that ask or use seccomp)" },
	{ "spec_store_bypass", "entry/exit barrier", "barrier",
	  "a store barrier (on every kernel entry and exit)" },
	{ "spectre_v2", "Branch predictor hardening", "predictor-flush",
	  "branch predictor hardening (a flush on every switch)" },
	{ "spectre_v2", "count cache flush", "predictor-flush",
	  "count cache flush (on every switch)" },
	{ "spectre_v2", "link stack flush", "link-stack", "link stack flush (on every switch)" },
	{ "spectre_v2", "execute trampolines", "retpoline", "expolines (slower indirect calls)" },
	{ NULL, "Mitigation: Clear ", "clear-buffers", "buffer clearing (on every kernel exit)",
	  "buffers: VM" },
	{ NULL, "Vulnerable: Clear ", "clear-buffers",
	  "buffer clearing (tried on every kernel exit)" },
};

static bool is_paid(const struct cost *cost, const char *file, const char *state)
{
	return (!cost->file || text_equal(cost->file, file)) && strcasestr(state, cost->phrase) &&
	       !(cost->unless && strcasestr(state, cost->unless));
}

/* A mitigated line can go on to say "Not affected" of something else, so only its start counts. */
static bool is_whole(const char *state)
{
	return TEXT_MATCHES(state, "Not affected*", "Vulnerable*", "Mitigation: *", "Unknown*",
			    "KVM: *", "Processor vulnerable*");
}

static bool state_starts(struct sysroot *root, const char *file, const char *start)
{
	SCOPED_FREE char *state = NULL;

	return sysroot_read_line(root, &state, NULL, VULNERABILITIES "/%s", file) == 0 &&
	       text_after(state, start);
}

/* Without MDS or TAA, the buffers are cleared for MMIO only on the way into a guest. */
static bool is_for_guests(struct sysroot *root, const char *file)
{
	return text_equal(file, "mmio_stale_data") && state_starts(root, "mds", "Not affected") &&
	       (state_starts(root, "tsx_async_abort", "Not affected") ||
		state_starts(root, "tsx_async_abort", "Mitigation: TSX disabled"));
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	bool found[COUNT_OF(costs)] = { false };
	SCOPED(list_free_words) struct word_list files = { 0 };
	struct text value = { 0 };
	SCOPED(text_free) struct text paid = { 0 };
	struct error err;
	size_t vulnerable = 0;

	/* pti=on for a CPU that is not affected shows only as a flag. */
	found[KPTI_ROW] = cpuinfo_has_flag(&subject->cpuinfo, "pti");
	if (READ_REQUIRED(verdict, sysroot_list, &files, VULNERABILITIES) && !files.count)
		verdict_unshown(verdict, VULNERABILITIES " is empty");
	for (size_t i = 0; i < files.count; i++) {
		const char *file = files.items[i];
		SCOPED_FREE char *state = NULL;
		int rc =
			sysroot_read_line(subject->root, &state, &err, VULNERABILITIES "/%s", file);

		if (rc == 0 && !is_whole(state))
			rc = error_set(&err, -EBADMSG, VULNERABILITIES "/%s is cut short", file);
		verdict_required(verdict, rc, &err);
		vulnerable += rc == 0 && text_after(state, "Vulnerable");
		for (size_t j = 0; rc == 0 && j < COUNT_OF(costs); j++)
			found[j] |= is_paid(&costs[j], file, state) &&
				    !is_for_guests(subject->root, file);
	}
	for (size_t j = 0; j < COUNT_OF(costs); j++) {
		if (!found[j] || text_has_word(value.bytes, costs[j].group, "+"))
			continue;
		text_add_item(&value, "+", "%s", costs[j].group);
		text_add_item(&paid, ", ", "%s", costs[j].cost);
		if (j == KPTI_ROW && subject->cpuinfo.flags)
			text_add(&paid, "%s",
				 cpuinfo_has_flag(&subject->cpuinfo, "pcid")
					 ? " with PCID"
					 : " without PCID, so each flushes the TLB");
	}
	verdict->value = value.length ? verdict_keep(verdict, text_take(&value)) : "none";
	if (paid.length || verdict_is_clean(verdict))
		verdict_add(verdict, CHECK_PASS, "%s",
			    paid.length ? paid.bytes : "none that is known to slow a switch");
	if (vulnerable)
		verdict_add(verdict, CHECK_PASS, "%zu still vulnerable", vulnerable);
}

const struct check mitigations_check = {
	.id = "mitigations",
	.summary = "reports the CPU mitigations that slow a switch",
	.why = "they add time to every switch, so compare figures only between hosts with the same "
	       "mitigations",
	.only_reports = true,
	.judge = judge,
};
