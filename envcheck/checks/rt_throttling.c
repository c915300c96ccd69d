#include "envcheck/check/check.h"

#define SYSCTL "/proc/sys/kernel/sched_rt_"
#define SERVERS "/sys/kernel/debug/sched/"
#define SCHED_EXT "/sys/kernel/sched_ext/state"

static bool is_limit(int64_t runtime, int64_t period)
{
	return runtime >= 0 && runtime < period;
}

static void lift_limit(struct verdict *verdict)
{
	if (!verdict->remedy.length)
		remedy_set(verdict, SYSCTL "runtime_us", "-1", NULL);
}

static void warn_of_limit(struct verdict *verdict, const char *whose, int64_t runtime_us,
			  int64_t period_us)
{
	verdict_add(verdict, CHECK_WARN, "%s stops real-time tasks after %g ms of every %g ms",
		    whose, (double)runtime_us / 1e3, (double)period_us / 1e3);
	lift_limit(verdict);
}

/* 1 if the kernel schedules real-time tasks by group, 0 if not, negative if unknown. */
static int has_rt_groups(const struct subject *subject)
{
	const bool is_off =
		kernel_is_at_least(&subject->boot.kernel, 6, 16) &&
		(cmdline_value(&subject->boot.cmdline, "rt_group_sched")
			 ? cmdline_is_off(&subject->boot.cmdline, "rt_group_sched")
			 : kernel_has_option(&subject->boot.kernel,
					     "CONFIG_RT_GROUP_SCHED_DEFAULT_DISABLED") > 0);

	return is_off ? 0 : kernel_has_option(&subject->boot.kernel, "CONFIG_RT_GROUP_SCHED");
}

/* Returns whether the kernel shows real-time groups, which only cgroup v1 does. */
static bool judge_group(struct sysroot *root, int64_t global_us, struct verdict *verdict)
{
	SCOPED(cgroup_free) struct cgroup group;
	struct error err;
	int64_t runtime_us = -1;
	int64_t period_us = 0;
	int rc;

	cgroup_find(sysroot_files(root), "cpu", &group, &err);
	do
		rc = sysroot_read_number(root, &runtime_us, &err, "%s/cpu.rt_runtime_us",
					 group.directory);
	while (rc == -ENOENT && cgroup_climb(&group));
	if (verdict_optional(verdict, rc, &err) &&
	    READ_REQUIRED(verdict, sysroot_read_number, &period_us, "%s/cpu.rt_period_us",
			  group.directory) &&
	    is_limit(runtime_us, period_us) && runtime_us != global_us)
		warn_of_limit(verdict, "this cgroup", runtime_us, period_us);
	return rc != -ENOENT;
}

/* The sysctl does not raise the budget that the root group got at boot. Only -1 lifts that. */
static void judge_root_group(const struct subject *subject, struct verdict *verdict)
{
	if (has_rt_groups(subject) <= 0)
		return;
	if (kernel_is_before(&subject->boot.kernel, 7, 2))
		warn_of_limit(verdict, "with CONFIG_RT_GROUP_SCHED, the root group", 950000,
			      1000000);
	else
		verdict_unshown(verdict, "with CONFIG_RT_GROUP_SCHED the root group keeps the "
					 "budget that it got at boot, which only cgroup v1 shows");
}

/* `name` is "fair" or "ext". True if the host hides that server. */
static bool judge_server(const struct subject *subject, const char *name, struct verdict *verdict)
{
	SCOPED_FREE char *prefix = alloc_printf(SERVERS "%s_server/cpu", name);
	struct cpuset served = { 0 };
	int64_t most_ns = 0;
	bool hidden = false;

	cpuset_for_each(cpu, &subject->targets) {
		struct error err;
		int64_t runtime_ns = 0;
		const int rc = sysroot_read_number(subject->root, &runtime_ns, &err, "%s%d/runtime",
						   prefix, cpu);

		if (rc == -ENOENT || rc == -EACCES || rc == -EPERM)
			hidden = true;
		else if (verdict_required(verdict, rc, &err) && runtime_ns > 0)
			cpuset_add(&served, cpu);
		most_ns = MAX(most_ns, runtime_ns);
	}
	if (cpuset_is_empty(&served))
		return hidden;
	verdict_add(verdict, CHECK_WARN,
		    "on %s the %s server takes up to %g ms per period for starved ordinary tasks",
		    verdict_blame(verdict, &served), name, (double)most_ns / 1e6);
	/* While the kernel accounts for this bandwidth, it can answer with EBUSY and a warning. */
	if (!sysroot_reads_as(subject->root, "-1", SYSCTL "runtime_us"))
		lift_limit(verdict);
	remedy_set_per_cpu(verdict, &served, "0", prefix, "runtime");
	return hidden;
}

/* From Linux 7.0 the tasks of a BPF scheduler have a server of their own. */
static void judge_servers(const struct subject *subject, struct verdict *verdict)
{
	const bool hidden = judge_server(subject, "fair", verdict);

	if (hidden && !subject->boot.kernel.release)
		verdict_unshown(verdict, "the kernel's version is unknown, and from 6.12 a fair "
					 "server can stop real-time tasks");
	else if (hidden && kernel_is_at_least(&subject->boot.kernel, 6, 12))
		verdict_unshown(verdict,
				"the fair server, which by default gives starved ordinary tasks 50 "
				"ms per second, can be read only by root, in a mounted debugfs");
	if (!sysroot_reads_as(subject->root, "disabled", SCHED_EXT) &&
	    !kernel_lacks(subject->root, SCHED_EXT))
		judge_server(subject, "ext", verdict);
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	struct sysroot *root = subject->root;
	struct error err;
	int64_t runtime_us = -1;
	int64_t period_us = 0;
	int rc = sysroot_read_number(root, &runtime_us, &err, SYSCTL "runtime_us");

	if (rc == 0 && runtime_us >= 0)
		rc = sysroot_read_number(root, &period_us, &err, SYSCTL "period_us");
	if (!verdict_required(verdict, rc, &err))
		return;

	/* Since 6.12 the fair server does this job, and the old throttle is part of RT groups. */
	const bool has_server = kernel_is_at_least(&subject->boot.kernel, 6, 12);
	const bool has_groups = runtime_us >= 0 && judge_group(root, runtime_us, verdict);

	if (is_limit(runtime_us, period_us) &&
	    (!has_server || has_groups || has_rt_groups(subject)))
		warn_of_limit(verdict,
			      has_server && !has_groups ? "with CONFIG_RT_GROUP_SCHED, the kernel"
							: "the kernel",
			      runtime_us, period_us);
	if (runtime_us >= period_us && !has_groups)
		judge_root_group(subject, verdict);
	judge_servers(subject, verdict);
	if (verdict->remedy.length)
		remedy_warn_of_starving(verdict);
	verdict_else_pass(verdict, "real-time tasks are not throttled");
}

const struct check rt_throttling_check = {
	.id = "rt-throttling",
	.summary = "nothing stops a real-time task that keeps its CPU busy",
	.why = "a throttled real-time task is off its CPU for tens of milliseconds at a time",
	.judge = judge,
};
