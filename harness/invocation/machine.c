#include "harness/invocation/machine.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "common/host/affinity.h"
#include "envcheck/check/table.h"
#include "envcheck/host/privilege.h"
#include "envcheck/host/tasks.h"
#include "lat/ring/mempolicy.h"

static int refuse_barred(struct sysroot *root, int cpu, struct error *err)
{
	SCOPED(cpuset_owner_free) struct cpuset_owner owner = cpuset_owner_find(root, cpu);
	SCOPED_FREE char *entry = owner.directory ? cpuset_owner_entry(&owner) : NULL;

	if (entry)
		return error_set(err, -EINVAL,
				 "CPU %d is outside this process's cpuset; %s owns it, so "
				 "first run: %s",
				 cpu, owner.directory, entry);
	return error_set(err, -EINVAL, "CPU %d is outside this process's cpuset; %s", cpu,
			 tasks_in_container(root) ? "start the container on it (--cpuset-cpus)"
						  : "join the cgroup that holds it first");
}

static int take_given_cpus(struct machine *machine, const char *cpus, struct error *err)
{
	const int rc = topology_choose_targets(&machine->topology, cpus, &machine->candidates, err);
	const struct cpuset barred =
		cpuset_minus(&machine->candidates, &machine->topology.permitted);

	if (rc < 0)
		return rc;
	if (!cpuset_is_empty(&barred))
		return refuse_barred(machine->root, cpuset_first(&barred), err);
	machine->roaming = machine->candidates;
	return 0;
}

static int choose_candidates(struct machine *machine, const char *cpus, struct error *err)
{
	const struct topology *topology = &machine->topology;

	if (cpuset_is_empty(&topology->online))
		return error_set(err, -ENODATA,
				 "the host shows no CPU: is --root a captured tree?");
	if (cpus) {
		const int rc = take_given_cpus(machine, cpus, err);

		machine->cpus_refused = rc < 0;
		return rc;
	}
	machine->roaming = cpuset_minus(&topology->online, &topology->isolated);
	if (sysroot_is_live(machine->root) && affinity_get(&machine->roaming, err) < 0)
		return -EINVAL;
	machine->candidates = cpuset_or(&machine->roaming, &topology->isolated);
	machine->candidates = cpuset_and(&machine->candidates, &topology->permitted);
	return 0;
}

static void leave_out_taken(const struct machine *machine, struct cpuset *cpus)
{
	if (!cpuset_is_subset(cpus, &machine->taken))
		*cpus = cpuset_minus(cpus, &machine->taken);
}

int machine_open(struct machine *machine, const char *root, const char *cpus, bool force,
		 struct error *err)
{
	int rc = sysroot_open(root, &machine->root, err);

	if (rc < 0)
		return rc;
	topology_read(machine->root, &machine->topology);
	memset(&machine->nodes, 0xff, sizeof(machine->nodes));
	if (sysroot_is_live(machine->root))
		mempolicy_narrow_to_allowed(&machine->nodes);
	machine->cpus_given = cpus != NULL;
	rc = choose_candidates(machine, cpus, err);
	if (rc < 0)
		return rc;
	cpu_use_read(machine);
	if (!cpus && !force) {
		leave_out_taken(machine, &machine->candidates);
		leave_out_taken(machine, &machine->roaming);
	}
	return 0;
}

void machine_close(struct machine *machine)
{
	list_for_each(task, machine->bound_tasks)
		free(task->name);
	free(machine->bound_tasks.items);
	topology_free(&machine->topology);
	sysroot_close(machine->root);
}

/* The check tries one priority of its own; if that is granted, only the limit can be the cause. */
static void explain_refusal(const struct machine *machine, struct error *err)
{
	char *id = "sched-fifo";
	const struct check_options only = { .only = { &id, 1 } };
	struct host host;

	schema_init(&host_schema, &host);
	checks_run(machine->root, &machine->topology, &machine->candidates, &only, &host);

	const struct check_result *check = &host.checks.items[0];

	if (check->first_step)
		error_format(err, "%s. Try: %s", check->observed, check->first_step);
	else
		error_format(err, "that priority is above RLIMIT_RTPRIO (ulimit -r)");
	schema_clear(&host_schema, &host);
}

int machine_require_sched(const struct machine *machine, const struct sched_setting *sched,
			  struct error *err)
{
	int refusal = 0;

	/* If no child could be forked, the ring will say so in its own words. */
	if (try_fifo(sched->priority, &refusal) < 0 || !refusal)
		return 0;
	explain_refusal(machine, err);
	return error_wrap(err, -EPERM, "--sched %s:%d", sched->name, sched->priority);
}
