#include "harness/plan/plan.h"

#include <stdlib.h>

#include "common/text.h"
#include "harness/plan/nodes.h"
#include "lat/ring/mempolicy.h"
#include "lat/ring/ring.h"
#include "results/formats/lmbench/log/command.h"
#include "results/model/config.h"

/* A configuration with every value filled in, and the same parsed. */
struct request {
	struct config config;
	struct settings settings;
};

/* Call schema_clear() on request->config whether or not this fails. */
static int request_open(struct request *request, const struct config *given, axis_set parsed,
			struct error *err)
{
	struct config *config = &request->config;
	const struct sched_setting *sched = &request->settings.sched;

	schema_copy(&config_schema, config, given);
	config_fill_defaults(config);
	config->rings = MAX(config->rings, 1);

	int rc = rlimits_check_size((uint64_t)MAX(config->processes, 0), (uint64_t)config->rings, 0,
				    0, err);

	if (rc == 0)
		rc = settings_parse(config, parsed, &request->settings, err);
	if (rc < 0)
		return rc;
	/* An option gives "fifo:90", where a point has two values. */
	free(config->sched);
	config->sched = alloc_string(sched->name);
	config->priority = sched->priority ? sched->priority : UNKNOWN_COUNT;
	return 0;
}

void plan_forget_members(struct point *point)
{
	for (size_t i = 0; i < point->member_nodes.count; i++)
		free(point->member_nodes.items[i]);
	point->member_nodes.count = point->member_cpus.count = 0;
}

/* NULL past the limit. */
static struct point *add_point(struct plan *plan, const struct config *config, struct error *err)
{
	if (plan->doc->points.count == LIMIT_POINTS) {
		error_format(err, "the sweep is over the limit of %u points", LIMIT_POINTS);
		return NULL;
	}

	struct point *point = LIST_ADD_RECORD(plan->doc->points, &point_schema);

	LIST_ADD(plan->points, (struct planned_point){ 0 });
	point->host = 0;
	point->status = FIGURE_PLANNED;
	schema_copy(&config_schema, &point->config, config);
	return point;
}

static void skip(struct point *point, const char *reason)
{
	point->status = FIGURE_SKIPPED;
	point->cause = SERIES_UNSUPPORTED;
	point->reason = alloc_string(reason);
	plan_forget_members(point);
}

int plan_add_skipped(struct plan *plan, const struct config *config, const char *reason,
		     struct error *err)
{
	struct point *point = add_point(plan, config, err);

	if (!point)
		return -E2BIG;
	config_fill_implied(&point->config);
	skip(point, reason);
	return 0;
}

/* The record starts with the intended CPUs, until a run has read them back. */
static int assign_cpus(const struct plan *plan, struct planned_point *planned, struct point *point,
		       const struct cpu_assignment *assignment, struct error *err)
{
	const struct topology *topology = &plan->machine->topology;
	const struct ring_spec *spec = &planned->settings.spec;
	const int *cpus = assignment->cpus.items;

	if (spec->members < 2)
		return error_set(err, -EOPNOTSUPP, "a ring needs two members");
	for (size_t i = 0; i < MIN(assignment->cpus.count, ring_tasks(spec)); i++) {
		if (!cpuset_has(&topology->permitted, cpus[i]))
			return error_set(err, -EOPNOTSUPP, "CPU %d cannot be used here", cpus[i]);
		LIST_ADD(planned->cpus, cpus[i]);
		LIST_ADD(point->member_cpus, cpus[i]);
		if (i % spec->members == 0)
			continue;
		point->cross_cpu |= cpus[i] != cpus[i - 1];
		point->mixed_classes |= topology->cpus[cpus[i]].core_class !=
					topology->cpus[cpus[i - 1]].core_class;
	}
	return 0;
}

/* Local memory needs no policy call, and without a working set not even a node that is allowed. */
static int assign_memory(const struct plan *plan, const struct planned_point *planned,
			 struct point *point, struct error *err)
{
	const struct mem_setting *mem = &planned->settings.mem;
	int64_t distance = UNKNOWN_COUNT;

	for (size_t task = 0; task < MAX(planned->cpus.count, 1); task++) {
		const int cpu = planned_point_cpu(planned, task);
		struct cpuset nodes;
		const int rc = nodes_choose(&plan->machine->topology, &plan->machine->nodes, mem,
					    cpu, &nodes, err);

		if (rc < 0)
			return mem->kind == MEM_LOCAL && !planned->settings.spec.working_set.bytes
				       ? 0
				       : rc;
		distance = MAX(distance, nodes_distance(&plan->machine->topology, cpu, &nodes));
	}
	if (plan->machine->topology.node_count > 1)
		point->mem_distance = distance;
	return mem->kind == MEM_LOCAL || !sysroot_is_live(plan->machine->root)
		       ? 0
		       : mempolicy_available(err);
}

static int check_with(const struct plan *plan, const struct planned_point *planned,
		      struct error *err)
{
	const struct cpuset cpus = planned_point_cpus(planned);

	return with_check(&planned->settings.with, plan->machine, &planned->settings.spec, &cpus,
			  err);
}

static int add_assigned(struct plan *plan, const struct request *request,
			const struct cpu_assignment *assignment, struct error *err)
{
	struct point *point = add_point(plan, &request->config, err);
	struct error why;

	if (!point)
		return -E2BIG;

	struct planned_point *planned = &plan->points.items[plan->points.count - 1];

	planned->settings = request->settings;
	point->config.numa_distance = assignment->numa_distance;
	if (assign_cpus(plan, planned, point, assignment, &why) < 0 ||
	    assign_memory(plan, planned, point, &why) < 0 || check_with(plan, planned, &why) < 0)
		skip(point, why.message);
	return 0;
}

const struct cpu_assignments *plan_assignments(struct plan *plan, enum placement placement)
{
	if (!plan->chosen[placement])
		plan->assignments[placement] =
			placement_choose(&plan->machine->topology, &plan->machine->candidates,
					 plan->machine->cpus_given, placement);
	plan->chosen[placement] = true;
	return &plan->assignments[placement];
}

static int add_placed(struct plan *plan, const struct request *request, struct error *err)
{
	const struct cpu_assignments *assignments =
		plan_assignments(plan, request->settings.placement);
	const int64_t distance = request->config.numa_distance;
	bool added = false;
	int rc = 0;

	for (size_t i = 0; i < assignments->list.count && rc == 0; i++) {
		const struct cpu_assignment *assignment = &assignments->list.items[i];

		if (distance != UNKNOWN_COUNT && distance != assignment->numa_distance)
			continue;
		rc = add_assigned(plan, request, assignment, err);
		added = true;
	}
	if (added)
		return rc;
	return plan_add_skipped(plan, &request->config,
				assignments->reason ? assignments->reason
						    : "no two CPUs are at that NUMA distance",
				err);
}

int plan_add(struct plan *plan, const struct config *config, struct error *err)
{
	struct request request;
	int rc = request_open(&request, config, AXES_ALL, err);

	if (rc == 0)
		rc = add_placed(plan, &request, err);
	schema_clear(&config_schema, &request.config);
	return rc;
}

int plan_add_on(struct plan *plan, const struct config *config, const struct cpu_assignment *cpus,
		struct error *err)
{
	struct request request;
	int rc = request_open(&request, config, AXES_ALL & ~AXIS_BIT(AXIS_PLACEMENT), err);

	if (rc == 0)
		rc = add_assigned(plan, &request, cpus, err);
	schema_clear(&config_schema, &request.config);
	return rc;
}

int plan_add_cell(struct plan *plan, const struct config *config, const struct cpu_assignment *cpus,
		  struct error *err)
{
	struct document *doc = plan->doc;
	const int rc = plan_add_on(plan, config, cpus, err);

	if (rc == 0)
		doc->points.items[doc->points.count - 1].matrix = true;
	return rc;
}

int plan_add_per_cpu(struct plan *plan, const struct config *config, int cpu, struct error *err)
{
	int cpus[] = { cpu, cpu };
	const struct cpu_assignment assignment = { { cpus, COUNT_OF(cpus) }, UNKNOWN_COUNT };
	const int rc = plan_add_on(plan, config, &assignment, err);

	if (rc == 0)
		plan->doc->points.items[plan->doc->points.count - 1].per_cpu = true;
	return rc;
}

void plan_free(struct plan *plan)
{
	for (size_t i = 0; i < PLACEMENT_COUNT; i++)
		placement_free(&plan->assignments[i]);
	for (size_t i = 0; i < plan->points.count; i++)
		free(plan->points.items[i].cpus.items);
	free(plan->points.items);
}

struct planned_point plan_on_cpu(unsigned members, int cpu)
{
	struct planned_point planned = { 0 };
	struct config config;
	struct error ignored; /* the defaults are valid */

	schema_init(&config_schema, &config);
	config.processes = members;
	config_fill_defaults(&config);
	settings_parse(&config, AXES_ALL, &planned.settings, &ignored);
	schema_clear(&config_schema, &config);
	LIST_ADD(planned.cpus, cpu);
	return planned;
}

/* The best CPUs, one for each ring. */
static int add_balanced(struct plan *plan, const struct config *config, struct error *err)
{
	const int64_t rings = MAX(config->rings, 1);
	const int64_t members = MAX(config->processes, 1);
	int rc = rlimits_check_size((uint64_t)members, (uint64_t)rings, 0, 0, err);

	if (rc < 0)
		return rc;

	struct cpu_assignment assignment = { .numa_distance = UNKNOWN_COUNT };
	size_t count;
	SCOPED_FREE int *ranked =
		topology_rank(&plan->machine->topology, &plan->machine->candidates, &count);

	if (count < (size_t)rings)
		rc = error_set(err, -EINVAL,
			       "%lld rings need one CPU each, but only %zu can be used",
			       (long long)rings, count);
	for (int64_t task = 0; rc == 0 && task < rings * members; task++)
		LIST_ADD(assignment.cpus, ranked[task / members]);
	if (rc == 0)
		rc = plan_add_on(plan, config, &assignment, err);
	free(assignment.cpus.items);
	return rc;
}

int plan_add_from_file(struct plan *plan, const struct config *config, struct error *err)
{
	const int rc = text_equal(config->placement, PLACEMENT_BALANCED)
			       ? add_balanced(plan, config, err)
			       : plan_add(plan, config, err);

	if (rc != -EINVAL)
		return rc;

	const struct error why = *err;

	return plan_add_skipped(plan, config, why.message, err);
}

/* A matrix cell keeps its two CPUs, and a target of `ctxbench validate` its one. */
static int add_cell(struct plan *plan, const struct point *cell, struct error *err)
{
	int cpus[2];

	for (size_t member = 0; member < COUNT_OF(cpus); member++)
		cpus[member] = (int)MIN(cell->member_cpus.items[member], LIMIT_CPUS);
	if (cell->per_cpu)
		return plan_add_per_cpu(plan, &cell->config, cpus[0], err);
	return plan_add_cell(plan, &cell->config,
			     &(struct cpu_assignment){ { cpus, 2 }, cell->config.numa_distance },
			     err);
}

int plan_baseline(struct plan *plan, const struct document *baseline, struct error *err)
{
	struct config_index seen = { .axes = AXES_ALL };
	int rc = 0;

	for (size_t i = 0; i < baseline->points.count && rc == 0; i++) {
		const struct point *point = &baseline->points.items[i];

		if (config_index_find(&seen, point) != CONFIG_NONE)
			continue;
		config_index_add(&seen, point);
		rc = (point->matrix || point->per_cpu) && point->member_cpus.count == 2
			     ? add_cell(plan, point, err)
			     : plan_add_from_file(plan, &point->config, err);
	}
	config_index_free(&seen);
	return rc < 0 ? error_wrap(err, rc, "--baseline") : 0;
}
