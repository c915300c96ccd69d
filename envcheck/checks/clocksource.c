#include <time.h>

#include "common/host/seccomp.h"
#include "envcheck/check/check.h"
#include "envcheck/host/privilege.h"

#define ENTERED_KERNEL EDOM /* which no other step of the test gives */

#ifndef SYS_clock_gettime64
#define SYS_clock_gettime64 SYS_clock_gettime
#endif

static const char *const fast_clocks[] = {
	"tsc",	    "arch_sys_counter",
	"timebase", "riscv_clocksource",
	"tod",	    "hyperv_clocksource_tsc_page",
	NULL,
};
static const char *const slow_clocks[] = { "hpet", "acpi_pm", "jiffies", "refined-jiffies",
					   "pit",  NULL };

/* With the system call made to fail, a reading can only have come from the vDSO. */
static int attempt(UNUSED const void *context)
{
	struct sock_filter filter[] = {
		FILTER_LOAD(nr),
		FILTER_IF_EQUAL_SKIP(SYS_clock_gettime, 2),
		FILTER_IF_EQUAL_SKIP(SYS_clock_gettime64, 1),
		FILTER_ANSWER(SECCOMP_RET_ALLOW),
		FILTER_ANSWER(SECCOMP_RET_ERRNO | ENTERED_KERNEL),
	};
	const int rc = seccomp_install(filter, COUNT_OF(filter), NULL);
	struct timespec now;

	return rc == 0 && clock_gettime(CLOCK_MONOTONIC, &now) < 0 ? errno : -rc;
}

static void advise(struct sysroot *root, const char *current, struct verdict *verdict)
{
	const char *better = NULL;
	SCOPED_FREE char *available = NULL;

	sysroot_read_line(root, &available, NULL, SYS_CLOCKS "available_clocksource");
	for (char *names = available, *name; !better && (name = strsep(&names, " "));)
		if (text_matches(name, fast_clocks) && !text_equal(name, current))
			better = name;
	if (better)
		remedy_set(verdict, SYS_CLOCKS "current_clocksource", better, NULL);
	else if (text_matches(current, fast_clocks))
		verdict_remedy(verdict,
			       "boot without vdso=0, and use a C library that calls the vDSO");
	else
		verdict_remedy(verdict,
			       "dmesg | grep -iE 'tsc|clocksource'   # why none is better");
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	struct error err;
	int refusal;
	const char *name = verdict_fact(verdict, "clocksource");

	if (!name)
		return;
	verdict->value = name;

	const bool tried = verdict_optional(verdict,
					    try_call_observe(subject->root, "vdso-clock", attempt,
							     &refusal, &err),
					    &err) &&
			   (!refusal || refusal == ENTERED_KERNEL);

	if (tried && !refusal) {
		verdict_add(verdict, CHECK_PASS, "%.40s, served by the vDSO", name);
	} else if (tried || text_matches(name, slow_clocks)) {
		verdict_add(verdict, CHECK_WARN, "%.40s: each reading is a system call", name);
		advise(subject->root, name, verdict);
	} else if (text_matches(name, fast_clocks)) {
		verdict_add(verdict, CHECK_PASS, "%s, which the vDSO normally serves (not tried)",
			    name);
	} else {
		verdict_unshown(verdict,
				SYS_CLOCKS "current_clocksource names '%.40s', and only a test on "
					   "the running host can show whether the vDSO serves it",
				name);
	}
}

const struct check clocksource_check = {
	.id = "clocksource",
	.summary = "reading the clock does not enter the kernel",
	.why = "without the vDSO each timestamp is a system call, and perhaps a slow device read",
	.judge = judge,
};
