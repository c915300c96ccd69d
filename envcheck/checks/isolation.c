#include "common/host/cgroup.h"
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

static bool may_have_partitions(const struct subject *subject)
{
	SCOPED(cgroup_free) struct cgroup group;

	cgroup_find(sysroot_files(subject->root), "cpuset", &group, NULL);
	return group.is_v2 && !kernel_is_before(&subject->boot.kernel, 6, 1);
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const struct cpuset balanced =
		cpuset_minus(&subject->targets, &subject->topology->isolated);
	const struct isolation *isolation = &subject->boot.isolation;
	const struct cpuset by_boot = cpuset_and(&subject->targets, &isolation->by_boot);
	const struct cpuset by_cpuset = cpuset_and(&subject->targets, &isolation->by_cpuset);
	const char *source = isolation->from_cmdline ? ", according to the command line" : "";

	verdict->value = cpuset_is_empty(&balanced) ? "isolated" : "not isolated";
	if (!cpuset_is_empty(&by_boot))
		verdict_add(verdict, CHECK_PASS, "isolcpus isolates %s%s",
			    verdict_cpus(verdict, &by_boot), source);
	if (!cpuset_is_empty(&by_cpuset))
		verdict_add(verdict, CHECK_PASS, "a cpuset partition isolates %s",
			    verdict_cpus(verdict, &by_cpuset));
	if (cpuset_is_empty(&balanced))
		return;
	if (isolation->is_partial) {
		verdict_add(verdict, CHECK_UNKNOWN, "%s", isolation->why_partial.message);
		return;
	}
	verdict_add(verdict, CHECK_FAIL, "the scheduler balances load onto %s%s",
		    verdict_blame(verdict, &balanced), source);
	explain_request(subject, &balanced, verdict);
	if (cpuset_is_empty(&subject->housekeeping.cpus)) {
		remedy_make_room(verdict, subject);
		return;
	}
	remedy_boot(verdict, subject, &balanced, BOOT_ISOLCPUS);
	if (may_have_partitions(subject))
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
