#include "common/parse.h"
#include "envcheck/check/check.h"

/* "max 100000" or "50000 100000". */
static int read_quota_v2(struct sysroot *root, const char *directory, double *cpus,
			 struct error *err)
{
	uint64_t quota_us = 0;
	uint64_t period_us = 0;
	SCOPED_FREE char *line = NULL;
	const int rc = sysroot_read_line(root, &line, err, "%s/cpu.max", directory);

	if (rc < 0)
		return rc;

	const char *cursor = text_after(line, "max") ? text_after(line, "max") : line;

	if ((cursor == line && !parse_digits(&cursor, &quota_us)) || *cursor++ != ' ' ||
	    !parse_digits(&cursor, &period_us) || period_us < 1000)
		return error_set(err, -EBADMSG, "%s/cpu.max is cut short", directory);
	*cpus = (double)quota_us / (double)period_us;
	return 0;
}

/* How many CPUs' worth of time the group may use; left at 0 for no limit. */
static int read_quota(struct sysroot *root, const struct cgroup *group, double *cpus,
		      struct error *err)
{
	int64_t quota_us = -1;
	int64_t period_us = 0;

	if (group->is_v2)
		return read_quota_v2(root, group->directory, cpus, err);

	int rc = sysroot_read_number(root, &quota_us, err, "%s/cpu.cfs_quota_us", group->directory);

	if (rc == 0 && quota_us > 0)
		rc = sysroot_read_number(root, &period_us, err, "%s/cpu.cfs_period_us",
					 group->directory);
	if (period_us > 0)
		*cpus = (double)quota_us / (double)period_us;
	return rc;
}

static void report_quota(const struct subject *subject, const struct cgroup *group, double cpus,
			 struct verdict *verdict)
{
	/* Work that is pinned to the targets cannot use up more than they have. */
	const bool throttles = cpus <= cpuset_count(&subject->targets);

	verdict_add(verdict, throttles ? CHECK_WARN : CHECK_PASS, "%s is limited to %.3g CPU%s%s",
		    group->directory, cpus, cpus == 1 ? "" : "s",
		    throttles ? "" : ", more than the targets can use");
	if (throttles && tasks_in_container(subject->root))
		verdict_remedy(verdict, "start the container without a CPU limit (docker run "
					"--cpus; a pod's limits.cpu)");
	else if (throttles)
		verdict_remedy(verdict, "echo %s > %s/%s", group->is_v2 ? "max" : "-1",
			       verdict_quote(verdict, group->directory),
			       group->is_v2 ? "cpu.max" : "cpu.cfs_quota_us");
}

static void judge_quota(const struct subject *subject, struct verdict *verdict)
{
	SCOPED(cgroup_free) struct cgroup group;
	struct error err;
	bool shown = false;
	SCOPED_FREE char *controllers = NULL;

	if (!verdict_required(verdict,
			      cgroup_find(sysroot_files(subject->root), "cpu", &group, &err), &err))
		return;
	do {
		double cpus = 0;
		const int rc = read_quota(subject->root, &group, &cpus, &err);

		shown |= rc != -ENOENT;
		if (verdict_optional(verdict, rc, &err) && cpus > 0)
			report_quota(subject, &group, cpus, verdict);
	} while (cgroup_climb(&group));

	/* The root of a v2 hierarchy has no cpu.max, nor has a group without the controller. */
	if (!shown && sysroot_read(subject->root, &controllers, &err, "%s/cgroup.controllers",
				   group.mount) == -ENOENT)
		verdict_unshown(verdict, "no CPU limit is visible under %s", group.mount);
}

static void judge_cpuset(const struct subject *subject, struct verdict *verdict)
{
	struct cpuset permitted = subject->topology->permitted;
	struct cpuset effective;
	SCOPED(cgroup_free) struct cgroup group;
	struct error err;
	int rc = cgroup_find(sysroot_files(subject->root), "cpuset", &group, &err);

	if (rc == 0)
		do
			rc = sysroot_read_cpus(subject->root, &effective, &err, "%s/%s%s",
					       group.directory, group.cpuset_prefix,
					       group.is_v2 ? "cpus.effective" : "effective_cpus");
		while (rc == -ENOENT && cgroup_climb(&group));
	if (verdict_optional(verdict, rc, &err) && !cpuset_is_empty(&effective))
		permitted = cpuset_and(&permitted, &effective);

	const struct cpuset clipped = cpuset_minus(&subject->targets, &permitted);

	if (cpuset_is_empty(&clipped))
		return;
	SCOPED(cpuset_owner_free)
	struct cpuset_owner owner = cpuset_owner_find(subject->root, cpuset_first(&clipped));

	verdict_add(verdict, CHECK_WARN, "this process's cpuset excludes %s%s%s",
		    verdict_blame(verdict, &clipped), owner.directory ? ", owned by " : "",
		    owner.directory ? owner.directory : "");
	if (tasks_in_container(subject->root))
		verdict_remedy(verdict, "start the container on them: docker run --cpuset-cpus %s",
			       verdict_list(verdict, &subject->targets));
	else if (owner.directory)
		verdict_remedy(verdict, "%s", verdict_keep(verdict, cpuset_owner_entry(&owner)));
	else
		verdict_remedy(verdict,
			       "echo $$ > CGROUP/cgroup.procs   # a cgroup whose cpuset has %s",
			       verdict_list(verdict, &clipped));
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	judge_quota(subject, verdict);
	judge_cpuset(subject, verdict);
	if (verdict_is_clean(verdict) && !verdict->observed[CHECK_PASS].length)
		verdict_add(verdict, CHECK_PASS, "no quota, and the cpuset has the targets");
}

const struct check cpu_quota_check = {
	.id = "cpu-quota",
	.summary = "no cgroup quota or cpuset limits a run on the targets",
	.why = "a cgroup that has used up its quota is stopped until the period ends, and a cpuset "
	       "silently removes CPUs from a task's affinity",
	.judge = judge,
};
