#include <linux/mempolicy.h>
#include <sys/syscall.h>

#include "envcheck/check/check.h"
#include "envcheck/host/privilege.h"

/* Called directly, since older libnuma reports success where a seccomp filter says EPERM. */
static int attempt(UNUSED const void *context)
{
	int mode;

	if (syscall(SYS_get_mempolicy, &mode, NULL, 0UL, NULL, 0UL) < 0 ||
	    syscall(SYS_set_mempolicy, MPOL_DEFAULT, NULL, 0UL) < 0)
		return errno;
	return 0;
}

/* The topology passes over a bad file; a verdict has to name it. */
static void name_bad_files(const struct subject *subject, struct verdict *verdict)
{
	struct cpuset set;

	READ_OPTIONAL(verdict, sysroot_read_cpus, &set, SYS_NODE "/online");
	list_for_each(node, subject->topology->nodes) {
		SCOPED_FREE char *meminfo = NULL;

		READ_OPTIONAL(verdict, sysroot_read_cpus, &set, SYS_NODE "/node%d/cpulist",
			      node->id);
		if (!cpuset_intersects(&node->cpus, &subject->targets) ||
		    node->memory_bytes != TOPOLOGY_UNKNOWN)
			continue;
		if (READ_REQUIRED(verdict, sysroot_read, &meminfo, SYS_NODE "/node%d/meminfo",
				  node->id))
			verdict_add(verdict, CHECK_UNKNOWN, SYS_NODE "/node%d/meminfo is cut short",
				    node->id);
	}
}

static void judge_nodes(const struct subject *subject, struct verdict *verdict)
{
	const struct topology *topology = subject->topology;
	struct cpuset homeless = subject->targets;
	struct cpuset without_memory = { 0 };
	struct cpuset with_memory = { 0 };
	struct cpuset ids = { 0 };

	list_for_each(node, topology->nodes) {
		struct cpuset *kind = node->memory_bytes ? &with_memory : &without_memory;

		*kind = cpuset_or(kind, &node->cpus);
		homeless = cpuset_minus(&homeless, &node->cpus);
		if (cpuset_intersects(&node->cpus, &subject->targets))
			cpuset_add(&ids, node->id);
	}
	without_memory = cpuset_and(&without_memory, &subject->targets);
	if (!cpuset_is_empty(&homeless))
		verdict_unshown(verdict, "no listed node has %s", verdict_cpus(verdict, &homeless));
	if (!cpuset_is_empty(&without_memory)) {
		verdict_add(verdict, CHECK_WARN,
			    "the node of %s has no memory, so all of it is remote",
			    verdict_blame(verdict, &without_memory));
		if (cpuset_is_empty(&with_memory))
			verdict_remedy(verdict, "give that node memory");
		else
			verdict_remedy(verdict, "choose among --cpus %s",
				       verdict_list(verdict, &with_memory));
	}
	if (topology->nodes.count == 1)
		verdict_add(verdict, CHECK_PASS, "one node is listed");
	else if (!cpuset_is_empty(&ids))
		verdict_add(verdict, CHECK_PASS, "%zu nodes, the targets on %s",
			    topology->nodes.count, verdict_list(verdict, &ids));
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const size_t node_count = subject->topology->nodes.count;
	struct error err;
	int64_t balancing = 0;
	int refusal;
	const bool tried = verdict_optional(
		verdict, try_call_observe(subject->root, "memory-policy", attempt, &refusal, &err),
		&err);

	if (!node_count && tried && refusal == ENOSYS) {
		verdict_add(verdict, CHECK_PASS, "one node: the kernel has no NUMA support");
		return;
	}
	name_bad_files(subject, verdict);
	if (node_count)
		judge_nodes(subject, verdict);
	else
		verdict_unshown(verdict, "no node is listed in " SYS_NODE);

	/* On a running host a missing file means a kernel without it; with one node it is off. */
	const int rc = sysroot_read_number(subject->root, &balancing, &err,
					   "/proc/sys/kernel/numa_balancing");

	if (rc < 0 && (rc != -ENOENT || (!tried && node_count > 1)))
		verdict_unknown(verdict, rc, &err);
	if (balancing) {
		verdict_add(verdict, CHECK_WARN, "automatic balancing is on");
		remedy_set(verdict, "/proc/sys/kernel/numa_balancing", "0", NULL);
	} else if (rc == 0) {
		verdict_add(verdict, CHECK_PASS, "no automatic balancing");
	}
	if (tried && refusal) {
		verdict_add(verdict, CHECK_WARN, "memory policy calls are refused (%s)",
			    strerror(refusal));
		verdict_remedy(verdict,
			       "give the container CAP_SYS_NICE (docker run --cap-add SYS_NICE)");
	}
}

const struct check numa_check = {
	.id = "numa",
	.summary = "the targets have local memory, which is not moved",
	.why = "remote memory is slower, and automatic balancing samples pages by making them "
	       "fault",
	.judge = judge,
};
