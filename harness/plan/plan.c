#include "harness/plan/plan.h"

#include "common/text.h"
#include "common/units.h"
#include "harness/plan/nodes.h"
#include "lat/ring/mempolicy.h"
#include "lat/ring/ring.h"
#include "results/formats/lmbench/log/command.h"
#include "results/model/config.h"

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
	const struct variant *variant = variants_find(&plan->variants, config->variant);

	LIST_ADD(plan->points, (struct planned_point){ .variant = variant });
	point->variant_command = variant ? alloc_string(variant->command) : NULL;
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

/* Memory that is bound to a full node gets a member killed, however much the others have. */
static int check_room(const struct topology *topology, const struct cpuset *nodes,
		      const struct point *point, struct error *err)
{
	double room_bytes = 0;

	cpuset_for_each(node, nodes) {
		const int64_t bytes = topology_find_node(topology, node)->memory_bytes;

		room_bytes += bytes == TOPOLOGY_UNKNOWN ? INFINITY : (double)bytes;
	}
	if (config_memory_bytes(&point->config) <= room_bytes * LIMIT_MEMORY_PERCENT / 100)
		return 0;
	return error_set(err, -EOPNOTSUPP,
			 "the working sets need %s, over %u%% of the %s on their NUMA nodes",
			 units_memory(config_memory_bytes(&point->config)).text,
			 LIMIT_MEMORY_PERCENT, units_memory(room_bytes).text);
}

/* Local memory needs no policy call, and without a working set not even a node that is allowed. */
static int assign_memory(const struct plan *plan, const struct planned_point *planned,
			 struct point *point, struct error *err)
{
	const struct mem_setting *mem = &planned->settings.mem;
	int64_t distance = UNKNOWN_COUNT;
	struct cpuset used = { 0 };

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
		used = cpuset_or(&used, &nodes);
	}
	if (mem->kind != MEM_LOCAL && check_room(&plan->machine->topology, &used, point, err) < 0)
		return -EOPNOTSUPP;
	if (plan->machine->topology.nodes.count > 1)
		point->mem_distance = distance;
	return mem->kind == MEM_LOCAL || !sysroot_is_live(plan->machine->root)
		       ? 0
		       : mempolicy_available(err);
}

/* A configuration with every value filled in, and the same parsed. */
struct request {
	struct config config;
	struct settings settings;
};

static int add_assigned(struct plan *plan, const struct request *request,
			const struct cpu_assignment *assignment, struct error *err)
{
	struct point *point = add_point(plan, &request->config, err);
	const struct settings *settings = &request->settings;
	struct error why;

	if (!point)
		return -E2BIG;

	struct planned_point *planned = &plan->points.items[plan->points.count - 1];

	planned->settings = *settings;
	point->config.numa_distance = assignment->numa_distance;

	const int rc = assign_cpus(plan, planned, point, assignment, &why);
	const struct cpuset cpus = planned_point_cpus(planned);

	if (rc < 0 || placement_check_transport(&settings->spec, &cpus, &why) < 0 ||
	    assign_memory(plan, planned, point, &why) < 0 ||
	    with_check(&settings->with, plan->machine, &settings->spec, &cpus, &why) < 0)
		skip(point, why.message);
	return 0;
}

/* The first for the same NUMA distance, whose CPUs are all `within`; or NULL. */
static const struct cpu_assignment *find_assignment(const struct cpu_assignments *assignments,
						    int64_t numa_distance,
						    const struct cpuset *within)
{
	list_for_each(assignment, assignments->list) {
		bool fits = assignment->numa_distance == numa_distance;

		list_for_each(cpu, assignment->cpus)
			fits &= cpuset_has(within, *cpu);
		if (fits)
			return assignment;
	}
	return NULL;
}

/* Adds to those in use the best CPUs `within` the set, unless it has some of them already. */
static const struct cpu_assignment *assign_within(struct plan *plan, enum placement placement,
						  int64_t numa_distance, struct cpuset within)
{
	struct cpu_assignments *in_use = &plan->in_use[placement];

	if (find_assignment(in_use, numa_distance, &within))
		return find_assignment(in_use, numa_distance, &within);
	within = cpuset_and(&within, &plan->machine->candidates);

	SCOPED(placement_free)
	struct cpu_assignments best = placement_choose(&plan->machine->topology, &within,
						       plan->machine->cpus_given, placement);
	const struct cpu_assignment *found = find_assignment(&best, numa_distance, &within);

	if (!found)
		return NULL;

	struct cpu_assignment copy = { .numa_distance = numa_distance };

	list_for_each(cpu, found->cpus)
		LIST_ADD(copy.cpus, *cpu);
	LIST_ADD(in_use->list, copy);
	return &in_use->list.items[in_use->list.count - 1];
}

/*
 * Points compare best on the same CPUs. So the first choice is those in use, and the second those
 * that serve every memory distance of the sweep, if that does not give up an isolated CPU.
 */
static const struct cpu_assignment *choose_cpus(struct plan *plan, const struct settings *settings,
						const struct cpu_assignment *best)
{
	const struct topology *topology = &plan->machine->topology;
	const enum placement placement = settings->placement;
	const struct cpuset own = cpuset_of(settings->mem.distance);
	const struct cpuset able =
		settings->mem.distance ? nodes_cpus_at(topology, &own) : topology->online;

	/* A ring that is spread over --cpus uses them all. */
	if (placement == PLACEMENT_UNPINNED ||
	    (placement == PLACEMENT_SPREAD && plan->machine->cpus_given))
		return best;

	const struct cpu_assignment *chosen =
		find_assignment(&plan->in_use[placement], best->numa_distance, &able);

	if (!chosen && !cpuset_is_empty(&plan->distances)) {
		struct cpuset serve_all = nodes_cpus_at(topology, &plan->distances);

		serve_all = cpuset_and(&serve_all, &able);
		if (cpuset_has(&topology->isolated, best->cpus.items[0]))
			serve_all = cpuset_and(&serve_all, &topology->isolated);
		chosen = assign_within(plan, placement, best->numa_distance, serve_all);
	}
	return chosen ?: assign_within(plan, placement, best->numa_distance, able) ?: best;
}

void plan_reuse_cpus(struct plan *plan, const struct point *point)
{
	const struct machine *machine = plan->machine;
	const struct cpuset *usable =
		machine->cpus_given ? &machine->candidates : &machine->topology.permitted;
	struct cpu_assignment assignment = { .numa_distance = point->config.numa_distance };
	struct cpuset cpus = { 0 };
	struct settings settings;
	struct error ignored;

	/* A point may have failed because a member was on the wrong CPU. */
	if (point->status == FIGURE_FAILED || point->member_cpus.count < 2 ||
	    !point->config.placement ||
	    settings_parse_word(AXIS_PLACEMENT, point->config.placement, &settings, &ignored) < 0 ||
	    settings.placement == PLACEMENT_SPREAD) /* which a larger ring spreads further */
		return;
	for (size_t member = 0; member < 2; member++) {
		LIST_ADD(assignment.cpus, (int)MIN(point->member_cpus.items[member], LIMIT_CPUS));
		cpuset_add(&cpus, assignment.cpus.items[member]);
	}
	if (cpuset_is_subset(&cpus, usable) &&
	    !find_assignment(&plan->in_use[settings.placement], assignment.numa_distance, &cpus))
		LIST_ADD(plan->in_use[settings.placement].list, assignment);
	else
		free(assignment.cpus.items);
}

static int add_placed(struct plan *plan, const struct request *request, struct error *err)
{
	const struct settings *settings = &request->settings;
	struct cpu_assignments *best = &plan->best[settings->placement];
	const int64_t distance = request->config.numa_distance;
	const size_t before = plan->points.count;
	int rc = 0;

	if (!best->list.count && !best->reason)
		*best = placement_choose(&plan->machine->topology, &plan->machine->candidates,
					 plan->machine->cpus_given, settings->placement);
	list_for_each(assignment, best->list)
		if (rc == 0 && (distance == UNKNOWN_COUNT || distance == assignment->numa_distance))
			rc = add_assigned(plan, request, choose_cpus(plan, settings, assignment),
					  err);
	if (rc < 0 || plan->points.count > before)
		return rc;
	return plan_add_skipped(plan, &request->config,
				best->reason ?: "no two CPUs are at that NUMA distance", err);
}

/* The best CPUs, one for each ring. */
static int add_balanced(struct plan *plan, const struct request *request, struct error *err)
{
	const struct ring_spec *spec = &request->settings.spec;
	struct cpu_assignment assignment = { .numa_distance = UNKNOWN_COUNT };
	size_t count;
	SCOPED_FREE int *ranked =
		topology_rank(&plan->machine->topology, &plan->machine->candidates, &count);
	SCOPED_FREE char *too_few = alloc_printf(
		"%u rings need one CPU each, but only %zu can be used", spec->rings, count);

	if (count < spec->rings)
		return plan_add_skipped(plan, &request->config, too_few, err);
	for (unsigned task = 0; task < ring_tasks(spec); task++)
		LIST_ADD(assignment.cpus, ranked[task / spec->members]);

	const int rc = add_assigned(plan, request, &assignment, err);

	free(assignment.cpus.items);
	return rc;
}

/* With `cpus`, the placement is only a name. */
static int add(struct plan *plan, const struct config *given, const struct cpu_assignment *cpus,
	       struct error *err)
{
	const bool is_balanced = text_equal(given->placement, PLACEMENT_BALANCED);
	const axis_set unparsed = cpus || is_balanced ? AXIS_BIT(AXIS_PLACEMENT) : 0;
	struct request request;
	struct error why;
	int rc = rlimits_check_size((uint64_t)MAX(given->processes, 0),
				    (uint64_t)MAX(given->rings, 1), 0, 0, err);

	if (rc < 0)
		return rc;
	schema_copy(&config_schema, &request.config, given);
	if (settings_parse(&request.config, AXES_ALL & ~unparsed, &request.settings, &why) < 0 ||
	    variants_require(&plan->variants, request.config.variant, &why) < 0)
		rc = plan_add_skipped(plan, given, why.message, err);
	else if (cpus)
		rc = add_assigned(plan, &request, cpus, err);
	else
		rc = (is_balanced ? add_balanced : add_placed)(plan, &request, err);
	schema_clear(&config_schema, &request.config);
	return rc;
}

int plan_add(struct plan *plan, const struct config *config, struct error *err)
{
	return add(plan, config, NULL, err);
}

int plan_add_pair(struct plan *plan, const struct config *config, int a, int b, struct error *err)
{
	const struct cpu_assignment cpus = { { (int[]){ a, b }, 2 }, config->numa_distance };
	const int rc = add(plan, config, &cpus, err);

	if (rc < 0)
		return rc;

	struct point *point = &plan->doc->points.items[plan->points.count - 1];

	point->matrix = a != b;
	point->per_cpu = a == b;
	plan_forget_members(point); /* a skipped one needs its CPUs too */
	LIST_ADD(point->member_cpus, a);
	LIST_ADD(point->member_cpus, b);
	return 0;
}

int plan_add_like(struct plan *plan, const struct point *point, struct error *err)
{
	const int64_t *cpus = point->member_cpus.items;

	if (!(point->matrix || point->per_cpu) || point->member_cpus.count != 2)
		return plan_add(plan, &point->config, err);
	return plan_add_pair(plan, &point->config, (int)MIN(cpus[0], LIMIT_CPUS),
			     (int)MIN(cpus[1], LIMIT_CPUS), err);
}

int plan_baseline(struct plan *plan, const struct document *baseline, struct error *err)
{
	SCOPED(config_index_free) struct config_index distinct = { .axes = AXES_ALL };

	list_for_each(point, baseline->points)
		config_index_add(&distinct, point);
	list_for_each(point, distinct.firsts)
		if (variants_check_earlier(&plan->variants, point, err) < 0 ||
		    plan_add_like(plan, point, err) < 0)
			return error_wrap(err, -EINVAL, "--baseline");
	return 0;
}

void plan_drop_repeats(struct plan *plan, size_t first)
{
	SCOPED(config_index_free) struct config_index seen = { .axes = AXES_ALL };
	struct point *points = plan->doc->points.items;
	size_t kept = 0;

	for (size_t i = 0; i < plan->points.count; i++) {
		const size_t known = seen.firsts.count;

		if (config_index_add(&seen, &points[i]) == known || i < first) {
			points[kept] = points[i];
			plan->points.items[kept++] = plan->points.items[i];
		} else {
			schema_clear(&point_schema, &points[i]);
			free(plan->points.items[i].cpus.items);
		}
	}
	plan->points.count = plan->doc->points.count = kept;
}

void plan_free(struct plan *plan)
{
	for (size_t i = 0; i < PLACEMENT_COUNT; i++) {
		placement_free(&plan->best[i]);
		placement_free(&plan->in_use[i]);
	}
	for (size_t i = 0; i < plan->points.count; i++)
		free(plan->points.items[i].cpus.items);
	free(plan->points.items);
	variants_free(&plan->variants);
}

struct planned_point plan_on_cpu(unsigned members, int cpu)
{
	struct planned_point planned = { 0 };
	struct config config;
	struct error ignored; /* the defaults are valid */

	schema_init(&config_schema, &config);
	config.processes = members;
	settings_parse(&config, AXES_ALL, &planned.settings, &ignored);
	schema_clear(&config_schema, &config);
	LIST_ADD(planned.cpus, cpu);
	return planned;
}
