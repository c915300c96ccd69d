#include "harness/measure/points.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/host/affinity.h"
#include "envcheck/host/privilege.h"
#include "harness/plan/nodes.h"
#include "lat/ring/ring.h"

#define MEMBER_NAME "ctx-member" /* for perf, top and tracers */

/* The start of a struct cpuset: as much as nodes need, for each of up to 32,768 members. */
struct node_bits {
	unsigned long words[MEMPOLICY_NODES / CPUSET_WORD_BITS];
};

static int wanted_nodes(const struct ring_setup *setup, unsigned task, struct cpuset *nodes,
			struct error *err)
{
	return nodes_choose(&setup->job->machine.topology, &setup->job->machine.nodes,
			    &setup->settings->mem, setup->cpus ? setup->cpus[task] : CPU_NONE,
			    nodes, err);
}

/*
 * A member's task_struct and kernel stack come from caches of the CPU that forks it, whatever the
 * memory policy; its page tables and pipe buffers follow the policy that it inherits.
 */
static void move_parent(void *context, unsigned task)
{
	struct ring_setup *setup = context;
	struct cpuset nodes = { 0 };
	struct error ignored;

	if (!setup->moved) {
		setup->moved = affinity_get(&setup->own_cpus, &ignored) == 0;
		setup->has_own_policy = mempolicy_get_own(&setup->own_policy);
	}
	if (!setup->moved)
		return;
	if (task == RING_ALL_STARTED || wanted_nodes(setup, task, &nodes, &ignored) < 0)
		nodes = (struct cpuset){ 0 };

	const struct cpuset cpus = nodes_fork_cpus(
		&setup->job->machine.topology, &nodes, &setup->own_cpus,
		cpuset_is_empty(&nodes) || !setup->cpus ? CPU_NONE : setup->cpus[task]);
	const struct mempolicy policy =
		cpuset_is_empty(&nodes) ? setup->own_policy : mempolicy_of(&nodes);

	affinity_set(&cpus, &ignored);
	if (setup->has_own_policy)
		mempolicy_set_own(&policy);
	setup->moved = task != RING_ALL_STARTED;
}

/* Where the calls are refused, pages are local by first touch; any other policy is skipped. */
static int excuse(const struct ring_setup *setup, int rc)
{
	return rc == 0 || setup->settings->mem.kind == MEM_LOCAL ? 0 : -EOPNOTSUPP;
}

static int bind_memory(void *context, unsigned task, const struct working_set *set,
		       struct error *err)
{
	const struct ring_setup *setup = context;
	struct cpuset nodes;

	if (!set->bytes)
		return 0;

	const int rc = wanted_nodes(setup, task, &nodes, err);

	return rc < 0 ? rc : excuse(setup, mempolicy_apply(set, &nodes, err));
}

/* Last, so that no member fills its working set at a real-time priority, or under that name. */
static int take_name_and_policy(void *context, UNUSED unsigned task,
				UNUSED const struct working_set *set, struct error *err)
{
	const struct ring_setup *setup = context;

	if (!setup->keeps_names)
		prctl(PR_SET_NAME, MEMBER_NAME);

	const int rc = privilege_set_scheduler(setup->settings->sched.policy,
					       setup->settings->sched.priority);

	if (rc < 0)
		return error_cause(err, rc,
				   "a member was not allowed to use the scheduling policy '%s'",
				   setup->settings->sched.name);
	return rc;
}

static int locate_memory(void *context, unsigned task, const struct working_set *set,
			 struct error *err)
{
	const struct ring_setup *setup = context;
	struct cpuset nodes;
	const int rc = mempolicy_locate(set, &nodes, err);

	if (rc == 0)
		memcpy(&setup->found_nodes[task], nodes.words, sizeof(setup->found_nodes[task]));
	return excuse(setup, rc);
}

int ring_setup_open(struct ring_setup *setup, struct job *job, const struct planned_point *planned,
		    struct error *err)
{
	*setup = (struct ring_setup){ .spec = planned->settings.spec,
				      .job = job,
				      .settings = &planned->settings };
	setup->hook = (struct member_hook){
		.prepare = bind_memory,
		.ready = take_name_and_policy,
		.finish = locate_memory,
		.context = setup,
	};

	const unsigned tasks = ring_tasks(&setup->spec);
	const bool pinned = planned->cpus.count > 0;

	/* Members that may roam over one CPU are as good as pinned, and can be probed as such. */
	if (pinned || cpuset_count(&job->machine.roaming) == 1)
		setup->cpus = alloc_zeroed(tasks, sizeof(*setup->cpus));
	for (unsigned task = 0; setup->cpus && task < tasks; task++)
		setup->cpus[task] = pinned ? planned_point_cpu(planned, task)
					   : cpuset_first(&job->machine.roaming);
	setup->spec.cpus = setup->cpus;
	setup->spec.allowed = &job->machine.roaming;
	setup->spec.hooks = &setup->hook;
	setup->spec.move_parent = job->machine.topology.nodes.count > 1 ? move_parent : NULL;
	setup->spec.move_context = setup;
	setup->spec.tick = job_tick;
	setup->spec.tick_context = job;
	setup->reports = alloc_zeroed(tasks, sizeof(*setup->reports));
	setup->found_nodes = shared_map(tasks, sizeof(*setup->found_nodes), err);
	if (!setup->found_nodes)
		return -ENOMEM;

	const int rc = planned->variant ? variant_enter(&job->variant_runner, &job->plan.variants,
							planned->variant, job_tick, job, err)
					: 0;

	if (rc == -ETIME)
		document_add_finding(&job->result.doc, 0, "variant", true, "%s", err->message);
	return rc
		       ?: with_open(&setup->with, &setup->settings->with, &job->machine,
				    &setup->spec, &setup->hook, err);
}

void ring_setup_close(struct ring_setup *setup)
{
	with_close(&setup->with);
	variant_leave(&setup->job->variant_runner);
	free(setup->cpus);
	free(setup->reports);
	shared_unmap(setup->found_nodes);
}

static int verify_cpu(const struct ring_setup *setup, unsigned task, struct error *err)
{
	const struct member_report *report = &setup->reports[task];
	const int wanted = setup->cpus ? setup->cpus[task] : CPU_NONE;

	if (wanted == CPU_NONE || (report->first_cpu == wanted && report->last_cpu == wanted))
		return 0;
	return error_set(err, -EXDEV,
			 "member %u was found on CPU %d, not on CPU %d: was that CPU taken "
			 "offline, or removed from the cpuset?",
			 task, report->last_cpu != wanted ? report->last_cpu : report->first_cpu,
			 wanted);
}

/* An interleaved set must be on as many of its nodes as it has pages for. */
static int verify_nodes(const struct ring_setup *setup, unsigned task, const struct cpuset *found,
			struct error *err)
{
	const uint64_t pages =
		howmany(setup->spec.working_set.bytes, (uint64_t)sysconf(_SC_PAGESIZE));
	struct cpuset wanted;

	if (wanted_nodes(setup, task, &wanted, err) < 0)
		return -EINVAL;
	if (cpuset_is_empty(&wanted) || cpuset_is_empty(found) ||
	    (cpuset_is_subset(found, &wanted) &&
	     cpuset_count(found) == MIN(cpuset_count(&wanted), pages)))
		return 0;

	SCOPED_FREE char *found_list = cpuset_format_list(found);
	SCOPED_FREE char *wanted_list = cpuset_format_list(&wanted);

	return error_set(err, -EXDEV,
			 "the pages of member %u were found on NUMA node %s, not on %s", task,
			 found_list, wanted_list);
}

static struct cpuset found_nodes(const struct ring_setup *setup, unsigned task)
{
	struct cpuset found = { 0 };

	memcpy(found.words, &setup->found_nodes[task], sizeof(setup->found_nodes[task]));
	return found;
}

static void record_places(const struct ring_setup *setup, struct point *point)
{
	plan_forget_members(point);
	for (unsigned task = 0; task < ring_tasks(&setup->spec); task++) {
		LIST_ADD(point->member_cpus, setup->reports[task].last_cpu);
		if (!setup->spec.working_set.bytes)
			continue;

		const struct cpuset found = found_nodes(setup, task);

		LIST_ADD(point->member_nodes,
			 cpuset_is_empty(&found) ? NULL : cpuset_format_list(&found));
	}
}

int ring_setup_verify(const struct ring_setup *setup, struct point *point, struct error *err)
{
	int rc = 0;

	if (point)
		record_places(setup, point);
	else if (!isnan(with_short_cpu_share(&setup->with))) /* a run is discarded instead */
		return error_set(err, -EBUSY, "the neighbour got only %.0f%% of its CPU",
				 100 * with_short_cpu_share(&setup->with));
	for (unsigned task = 0; task < ring_tasks(&setup->spec) && rc == 0; task++) {
		rc = verify_cpu(setup, task, err);
		if (rc < 0 || !setup->spec.working_set.bytes)
			continue;

		const struct cpuset found = found_nodes(setup, task);

		rc = verify_nodes(setup, task, &found, err);
	}
	return rc;
}
