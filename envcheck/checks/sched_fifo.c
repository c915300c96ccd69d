#include <sched.h>
#include <sys/resource.h>

#include "common/parse.h"
#include "envcheck/check/check.h"
#include "envcheck/host/privilege.h"

#define PRIORITY 80 /* what `ctxbench run --sched fifo` asks for */
#define HIGHEST_PRIORITY 99
#define FINDING "sched-fifo"

enum fifo_answer {
	ANSWER_REFUSAL, /* the errno at PRIORITY, or 0 */
	ANSWER_RTPRIO,	/* the soft limit */
	ANSWER_LOWER,	/* 1 if a priority within that limit was granted instead */
	ANSWER_CAPABLE, /* 1 if CAP_SYS_NICE is permitted */
	ANSWER_COUNT,
};

static const char *const answer_names[ANSWER_COUNT] = { "errno=", "rlimit_rtprio=",
							"granted_at_limit=", "cap_sys_nice=" };

static int observe(UNUSED const void *context, struct text *out)
{
	int answers[ANSWER_COUNT] = { [ANSWER_CAPABLE] = privilege_may_raise_nice() };
	struct rlimit limit = { 0 };
	int lower_refusal = EPERM;
	int rc = try_fifo(PRIORITY, &answers[ANSWER_REFUSAL]);

	getrlimit(RLIMIT_RTPRIO, &limit);
	answers[ANSWER_RTPRIO] = (int)MIN(limit.rlim_cur, HIGHEST_PRIORITY);
	if (rc == 0 && answers[ANSWER_REFUSAL] && limit.rlim_cur && limit.rlim_cur < PRIORITY)
		rc = try_fifo(answers[ANSWER_RTPRIO], &lower_refusal);
	answers[ANSWER_LOWER] = !lower_refusal;
	for (int answer = 0; answer < ANSWER_COUNT; answer++)
		text_add(out, "%s%d\n", answer_names[answer], answers[answer]);
	return rc;
}

static int read_answers(struct sysroot *root, int *answers, struct error *err)
{
	SCOPED_FREE char *text = NULL;
	int rc = sysroot_observe(root, FINDING, observe, NULL, &text, err);

	for (int answer = 0; rc == 0 && answer < ANSWER_COUNT; answer++) {
		const char *name = strstr(text, answer_names[answer]);
		const char *digits = name ? name + strlen(answer_names[answer]) : "";
		uint64_t value = 0;

		if (!parse_digits(&digits, &value) || value > UINT8_MAX)
			rc = sysroot_cut_short(FINDING, err);
		answers[answer] = (int)value;
	}
	return rc;
}

/* The first namespace maps every user to itself. */
static bool in_user_namespace(struct sysroot *root)
{
	SCOPED_FREE char *map = NULL;

	return sysroot_read(root, &map, NULL, "/proc/self/uid_map") == 0 &&
	       !strstr(map, "4294967295");
}

static bool explain_budget(struct sysroot *root, struct verdict *verdict)
{
	SCOPED(cgroup_free) struct cgroup group;
	int64_t global_us = 0;
	int64_t budget_us = -1;

	cgroup_find(sysroot_files(root), "cpu", &group, NULL);
	sysroot_read_number(root, &global_us, NULL, "/proc/sys/kernel/sched_rt_runtime_us");
	while (sysroot_read_number(root, &budget_us, NULL, "%s/cpu.rt_runtime_us",
				   group.directory) == -ENOENT &&
	       cgroup_climb(&group))
		;
	if (budget_us != 0 || global_us < 0)
		return false;
	verdict_add(verdict, CHECK_FAIL,
		    "this cgroup has no real-time budget (cpu.rt_runtime_us is 0)");
	verdict_remedy(verdict, "echo 950000 > %s/cpu.rt_runtime_us   # its parents first",
		       verdict_quote(verdict, group.directory));
	verdict_remedy(verdict, "or: sysctl kernel.sched_rt_runtime_us=-1");
	remedy_warn_of_starving(verdict);
	return true;
}

static void advise_privilege(struct sysroot *root, struct verdict *verdict)
{
	const bool in_namespace = in_user_namespace(root);

	if (tasks_in_container(root)) {
		verdict_remedy(verdict, "docker run --cap-add SYS_NICE --ulimit rtprio=%d ...",
			       HIGHEST_PRIORITY);
		verdict_remedy(verdict,
			       "or, for a pod, add SYS_NICE to securityContext.capabilities");
		return;
	}
	verdict_remedy(verdict, "prlimit --rtprio=%d --pid SHELL_PID%s", HIGHEST_PRIORITY,
		       in_namespace ? "   # from outside the namespace" : "");
	verdict_remedy(verdict, "or add 'USER - rtprio %d' to /etc/security/limits.conf",
		       HIGHEST_PRIORITY);
	if (!in_namespace)
		verdict_remedy(verdict, "or: setcap cap_sys_nice+ep PROGRAM   # ctxbench and "
					"envcheck need only +p");
}

static void explain_refusal(struct sysroot *root, const int *answers, struct verdict *verdict)
{
	const bool in_namespace = in_user_namespace(root);
	const bool entitled =
		answers[ANSWER_RTPRIO] >= PRIORITY || (answers[ANSWER_CAPABLE] && !in_namespace);

	verdict_add(verdict, CHECK_FAIL, "SCHED_FIFO at priority %d is refused (%s)", PRIORITY,
		    strerror(answers[ANSWER_REFUSAL]));
	if (!entitled) {
		verdict_add(verdict, CHECK_FAIL, "RLIMIT_RTPRIO is %d, and %s",
			    answers[ANSWER_RTPRIO],
			    in_namespace ? "CAP_SYS_NICE does not count in a user namespace"
					 : "the process lacks CAP_SYS_NICE");
		advise_privilege(root, verdict);
	}
	if (explain_budget(root, verdict) || !entitled)
		return;
	verdict_add(verdict, CHECK_FAIL,
		    "the privileges are enough, so the cause is a cgroup without a real-time "
		    "budget (CONFIG_RT_GROUP_SCHED), a seccomp filter or a security module");
	verdict_remedy(verdict, "sysctl kernel.sched_rt_runtime_us=-1");
	remedy_warn_of_starving(verdict);
	verdict_remedy(verdict, "or run in the root cpu cgroup, outside any sandbox");
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	int answers[ANSWER_COUNT] = { 0 };
	struct error err;
	const int rc = read_answers(subject->root, answers, &err);

	if (rc == -ENOENT) {
		verdict_unshown(verdict,
				"needs a test, which only a running host or a capture can provide");
	} else if (rc < 0) {
		verdict_add(verdict, CHECK_UNKNOWN, "the test could not be run: %s",
			    rc == -EAGAIN || rc == -ENOMEM ? strerror(-rc) : err.message);
	} else if (!answers[ANSWER_REFUSAL]) {
		verdict_add(verdict, CHECK_PASS, "a child was given SCHED_FIFO at priority %d",
			    PRIORITY);
	} else if (answers[ANSWER_LOWER]) {
		verdict_add(verdict, CHECK_WARN,
			    "RLIMIT_RTPRIO allows SCHED_FIFO only up to priority %d, not %d",
			    answers[ANSWER_RTPRIO], PRIORITY);
		advise_privilege(subject->root, verdict);
	} else {
		explain_refusal(subject->root, answers, verdict);
	}
}

const struct check sched_fifo_check = {
	.id = "sched-fifo",
	.summary = "this user may run a task under SCHED_FIFO",
	.why = "without a real-time policy, any ordinary task can preempt the one that matters",
	.core = true,
	.judge = judge,
};
