#include "envcheck/check/check.h"

/* Says why a command line that looks as if it isolated the targets does not. */
static void explain_request(const struct subject *subject, const struct cpuset *balanced,
			    struct verdict *verdict)
{
	const struct isolation_request *request = &subject->boot.request;

	if (cpuset_intersects(&request->domain, balanced))
		verdict_add(verdict, CHECK_FAIL, "isolcpus= asks for it, but did not take effect");
	else if (cpuset_intersects(&request->managed_irq, balanced) ||
		 (request->nohz_by_flag && cpuset_intersects(&request->nohz, balanced)))
		verdict_add(verdict, CHECK_FAIL, "isolcpus= lacks the 'domain' flag");
	else if (cpuset_intersects(&request->nohz, balanced))
		verdict_add(verdict, CHECK_FAIL, "nohz_full= alone does not stop load balancing");
}

/* True if there is something to repair, and so nothing new to isolate. */
static bool explain_loss(const struct subject *subject, const struct cpuset *balanced,
			 struct verdict *verdict)
{
	const struct cpuset *by_boot = &subject->boot.isolation.by_boot;
	SCOPED(cpuset_owner_free)
	struct cpuset_owner owner = cpuset_owner_find(subject->root, cpuset_first(balanced));

	if (boot_line_lost_cpus(subject)) {
		verdict_add(verdict, CHECK_FAIL, "all that is isolated is offline: %s",
			    verdict_cpus(verdict, by_boot));
		remedy_per_cpu(verdict, by_boot, "1", SYS_CPU "/cpu", "online");
		return true;
	}
	if (!owner.partition || !strstr(owner.partition, "invalid"))
		return false;
	verdict_add(verdict, CHECK_FAIL, "the partition %s is '%s'", owner.directory,
		    owner.partition);
	verdict_remedy(verdict,
		       "correct that, and write 'isolated' to %s/cpuset.cpus.partition again",
		       owner.directory);
	verdict_remedy(verdict, "(no cgroup beside it may have those CPUs in its cpuset.cpus)");
	return true;
}

/* The scheduler still balances these CPUs, so they stay clear only while no task may roam there. */
static void judge_affinity(const struct subject *subject, const struct cpuset *cpus,
			   struct verdict *verdict)
{
	SCOPED(task_list_free) struct task_list found;

	verdict_find_tasks(verdict, tasks_find_movable, &found);
	verdict_add(verdict, CHECK_PASS, "nohz_full and the affinity of process 1 reserve %s%s",
		    verdict_cpus(verdict, cpus),
		    subject->boot.isolation.off_init_is_seen ? "" : ", according to its settings");
	list_for_each(task, found.tasks) {
		const struct cpuset allowed = cpuset_of_list(task->cpus);

		if (task->kernel_thread || !cpuset_intersects(&allowed, cpus) ||
		    !cpuset_intersects(&allowed, &subject->housekeeping.cpus))
			continue;
		verdict_add(verdict, CHECK_FAIL, "the scheduler can move %.40s (%d) onto %s",
			    task->name, (int)task->tid, verdict_blame(verdict, cpus));
		verdict_remedy(verdict, "taskset -apc %s %d   # --only tasks lists them all",
			       verdict_list(verdict, &subject->housekeeping.destination),
			       (int)task->pid);
		return;
	}
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const struct cpuset balanced =
		cpuset_minus(&subject->targets, &subject->housekeeping.clear);
	const struct cpuset unisolated =
		cpuset_minus(&subject->targets, &subject->topology->isolated);
	const struct cpuset by_affinity = cpuset_minus(&unisolated, &balanced);
	const struct isolation *isolation = &subject->boot.isolation;
	const struct cpuset by_boot = cpuset_and(&subject->targets, &isolation->by_boot);
	const struct cpuset by_cpuset = cpuset_and(&subject->targets, &isolation->by_cpuset);
	const struct cpuset by_domain = cpuset_and(&subject->targets, &isolation->by_domain);
	const char *source = isolation->from_cmdline ? ", according to the command line" : "";

	verdict->value = cpuset_is_empty(&unisolated) ? "isolated" : "not isolated";
	if (!cpuset_is_empty(&by_boot))
		verdict_add(verdict, CHECK_PASS, "isolcpus isolates %s%s",
			    verdict_cpus(verdict, &by_boot), source);
	if (!cpuset_is_empty(&by_cpuset))
		verdict_add(verdict, CHECK_PASS, "a cpuset partition isolates %s",
			    verdict_cpus(verdict, &by_cpuset));
	if (!cpuset_is_empty(&by_domain))
		verdict_add(verdict, CHECK_PASS, "SD_LOAD_BALANCE is cleared for %s",
			    verdict_cpus(verdict, &by_domain));
	if (!cpuset_is_empty(&by_affinity))
		judge_affinity(subject, &by_affinity, verdict);
	if (cpuset_is_empty(&balanced))
		return;
	if (isolation->is_partial) {
		verdict_add(verdict, CHECK_UNKNOWN, "%s", isolation->why_partial.message);
		return;
	}
	const bool is_lost = explain_loss(subject, &balanced, verdict);

	verdict_add(verdict, CHECK_FAIL, "the scheduler balances load onto %s%s",
		    verdict_blame(verdict, &balanced), source);
	if (is_lost)
		return;
	explain_request(subject, &balanced, verdict);
	if (cpuset_is_empty(&subject->housekeeping.cpus)) {
		remedy_make_room(verdict);
		return;
	}
	remedy_boot(verdict, &balanced, BOOT_ISOLCPUS);
	if (isolation->has_partitions && !kernel_is_before(&subject->boot.kernel, 6, 1) &&
	    !cpuset_has(&balanced, 0))
		verdict_remedy(verdict,
			       "or run in a cgroup whose cpuset.cpus.partition is 'isolated'");
}

const struct check isolation_check = {
	.id = "isolation",
	.summary = "the targets are excluded from load balancing",
	.why = "the scheduler moves other tasks onto any CPU that is not isolated",
	.core = true,
	.judge = judge,
};
