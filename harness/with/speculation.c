/*
 * The speculation controls of prctl(2). ibpb: the kernel flushes the branch predictor when it
 * switches to or from a member. ssbd: members run with speculative store bypass disabled.
 */
#include <string.h>
#include <sys/prctl.h>

#include "harness/with/with.h"

#define MITIGATED (PR_SPEC_DISABLE | PR_SPEC_FORCE_DISABLE)

struct speculation_control {
	unsigned long which; /* PR_SPEC_* */
	const char *name;
	const char *boot_option; /* that lets each task choose */
};

static long read_state(const struct speculation_control *control)
{
	return prctl(PR_GET_SPECULATION_CTRL, control->which, 0UL, 0UL, 0UL);
}

/* Whether a member can turn the mitigation on, while the other points run without it. */
static int check(const struct with_use *use, struct error *err)
{
	const struct speculation_control *control = use->variant;

	if (!sysroot_is_live(use->machine->root))
		return 0;

	const long state = read_state(control);

	if (state < 0)
		return with_refused(err, "this kernel has no prctl for %s", control->name);
	if (state == PR_SPEC_NOT_AFFECTED)
		return error_set(err, -EOPNOTSUPP, "the kernel says that this CPU needs no %s",
				 control->name);
	if (!((unsigned long)state & PR_SPEC_PRCTL))
		return error_set(err, -EOPNOTSUPP,
				 "%s is %s for every task; a task can choose only with %s, on a "
				 "CPU that has it",
				 control->name, (unsigned long)state & MITIGATED ? "on" : "off",
				 control->boot_option);
	if ((unsigned long)state & MITIGATED)
		return error_set(err, -EOPNOTSUPP,
				 "%s is already on for this process, and so for every point",
				 control->name);
	return 0;
}

static int apply(void *context, UNUSED unsigned task, UNUSED const struct working_set *set,
		 struct error *err)
{
	const struct speculation_control *control = ((const struct with_use *)context)->variant;

	if (prctl(PR_SET_SPECULATION_CTRL, control->which, PR_SPEC_DISABLE, 0UL, 0UL) < 0)
		return with_refused(err, "a member was not allowed to use %s", control->name);

	const long state = read_state(control);

	if (state < 0 || !((unsigned long)state & MITIGATED))
		return error_set(err, -EOPNOTSUPP, "the kernel does not confirm %s", control->name);
	return 0;
}

static const struct speculation_control ibpb = { PR_SPEC_INDIRECT_BRANCH, "IBPB",
						 "spectre_v2_user=prctl" };

/* The same prctl governs STIBP, and succeeds if a task can choose either of the two. */
static int check_ibpb(const struct with_use *use, struct error *err)
{
	int rc = check(use, err);
	SCOPED_FREE char *state = NULL;

	if (rc < 0 || sysroot_read(use->machine->root, &state, NULL,
				   "/sys/devices/system/cpu/vulnerabilities/spectre_v2") < 0)
		return rc;
	if (!strstr(state, "IBPB: conditional"))
		rc = error_set(err, -EOPNOTSUPP,
			       "a task cannot choose IBPB: vulnerabilities/spectre_v2 does not say "
			       "'IBPB: conditional'");
	return rc;
}

const struct with_kind with_ibpb = { "ibpb", .check = check_ibpb, .variant = &ibpb,
				     .hook.ready = apply };

static const struct speculation_control ssbd = { PR_SPEC_STORE_BYPASS, "SSBD",
						 "spec_store_bypass_disable=prctl" };

const struct with_kind with_ssbd = { "ssbd", .check = check, .variant = &ssbd,
				     .hook.ready = apply };
