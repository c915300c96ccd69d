/* The plan as a whole: its limits, its CPUs, its length, and what a reader should know of it. */
#include "harness/plan/plan.h"

#include "common/host/host_files.h"
#include "common/text.h"
#include "harness/plan/nodes.h"
#include "lat/methods/method.h"
#include "lat/ring/leader.h"
#include "lat/ring/ring.h"
#include "results/model/config.h"

/* Past so many members in all, a plan lists only the CPUs that they take in turn. */
#define MOST_LISTED_MEMBERS 1000000U

static bool is_planned(const struct point *point)
{
	return point->status == FIGURE_PLANNED;
}

int plan_check(const struct plan *plan, bool dry_run, struct error *err)
{
	const int64_t available_bytes = meminfo_available_bytes(sysroot_files(plan->machine->root));
	struct sched_setting highest = { 0 };
	int rc = 0;

	for (size_t i = 0; i < plan->doc->points.count && rc == 0; i++) {
		const struct settings *settings = &plan->points.items[i].settings;
		const struct ring_spec *spec = &settings->spec;

		if (!is_planned(&plan->doc->points.items[i]))
			continue;
		if (available_bytes >= 0)
			rc = rlimits_check_size(spec->members, spec->rings, spec->working_set.bytes,
						(uint64_t)available_bytes, err);
		if (rc == 0 && !dry_run)
			rc = rlimits_secure(spec, spec->members, err);
		if (settings->sched.priority > highest.priority)
			highest = settings->sched;
	}
	if (rc == 0 && highest.priority && !dry_run)
		rc = machine_require_sched(plan->machine, &highest, err);
	return rc;
}

struct cpuset plan_targets(const struct plan *plan)
{
	struct cpuset targets = { 0 };

	for (size_t i = 0; i < plan->doc->points.count; i++) {
		const struct cpuset cpus = planned_point_cpus(&plan->points.items[i]);

		if (is_planned(&plan->doc->points.items[i]))
			targets = cpuset_or(&targets, &cpus);
	}
	if (!cpuset_is_empty(&targets))
		return targets;
	return cpuset_is_empty(&plan->machine->roaming) ? plan->machine->candidates
							: plan->machine->roaming;
}

static void list_members(const struct plan *plan, struct point *point, size_t tasks)
{
	const struct planned_point *planned = plan_of(plan, point);

	for (size_t task = planned->cpus.count; planned->cpus.count && task < tasks; task++)
		LIST_ADD(point->member_cpus, planned_point_cpu(planned, task));
	for (size_t task = 0; point->config.size_bytes && task < tasks; task++) {
		struct cpuset nodes;

		nodes_choose(&plan->machine->topology, &plan->machine->nodes,
			     &planned->settings.mem, planned_point_cpu(planned, task), &nodes,
			     NULL);
		LIST_ADD(point->member_nodes,
			 cpuset_is_empty(&nodes) ? NULL : cpuset_format_list(&nodes));
	}
}

void plan_list_members(struct plan *plan)
{
	size_t listed = 0;

	for (size_t i = 0; i < plan->doc->points.count; i++) {
		struct point *point = &plan->doc->points.items[i];
		const size_t tasks = (size_t)(point->config.processes * point->config.rings);

		if (!is_planned(point))
			continue;
		listed += tasks;
		list_members(plan, point,
			     listed <= MOST_LISTED_MEMBERS ? tasks : point->member_cpus.count);
	}
}

static void note_other_distances(struct plan *plan, const struct point *point, int cpu)
{
	const struct cpuset cpus = cpuset_of(cpu);
	const struct cpuset distances = nodes_remote_distances(&plan->machine->topology, &cpus);
	SCOPED(text_free) struct text list = { 0 };

	cpuset_for_each(distance, &distances)
		text_add_item(&list, ", ", "%d", distance);
	if (cpuset_count(&distances) > 1)
		document_add_finding(plan->doc, 0, "nearest-remote", false,
				     "--mem remote used memory at distance %lld. CPU %d has remote "
				     "memory at distances %s: --mem all measures each.",
				     (long long)point->mem_distance, cpu, text_string(&list));
}

void plan_add_findings(struct plan *plan)
{
	bool empty_set = false, odd_ring = false, remote = false;

	for (size_t i = 0; i < plan->doc->points.count; i++) {
		const struct point *point = &plan->doc->points.items[i];
		const struct planned_point *planned = &plan->points.items[i];
		const struct mem_setting *mem = &planned->settings.mem;

		if (point->status != FIGURE_PLANNED)
			continue;
		empty_set |= !point->config.size_bytes &&
			     config_unusual(point) & (AXIS_BIT(AXIS_MEM) | AXIS_BIT(AXIS_ACCESS));
		odd_ring |= point->cross_cpu &&
			    planned->settings.spec.members % planned->cpus.count == 1;
		if (!remote && mem->kind == MEM_REMOTE && !mem->distance) {
			note_other_distances(plan, point, planned_point_cpu(planned, 0));
			remote = true;
		}
	}
	if (empty_set)
		document_add_finding(plan->doc, 0, "no-working-set", false,
				     "At size 0 there is no working set: --access changes nothing "
				     "there, and --mem places only the kernel's structures.");
	if (odd_ring)
		document_add_finding(plan->doc, 0, "odd-ring", false,
				     "If the members do not divide evenly among their CPUs, the "
				     "last and the first member can share a CPU. The hop between "
				     "those two is then a context switch.");
}

/* Round figures for a current server. */
#define FORK_NS 250e3
#define HOP_NS 4e3
#define WAKE_UP_NS 15e3
#define WALK_NS_PER_BYTE 0.025
#define FILL_NS_PER_BYTE 0.5
#define RUNS_EXPECTED 25
#define LONG_PLAN_NS 120e9

static double run_estimate_ns(const struct point *point)
{
	const double members = (double)point->config.processes;
	const double tasks = members * (double)point->config.rings;
	const double bytes = (double)point->config.size_bytes;
	const double hop_ns = (point->cross_cpu ? WAKE_UP_NS : HOP_NS) + bytes * WALK_NS_PER_BYTE;
	const double lap_ns = tasks * hop_ns;
	const double warm_laps = (double)leader_warm_laps((uint64_t)point->config.processes);
	const double warm_up_ns = fmax(3 * lap_ns, fmin(warm_laps * lap_ns, 10e6 + tasks * 400e3));
	const double interval_ns = fmax(lap_ns, fmin(200 * hop_ns, 3e6));

	return tasks * (FORK_NS + bytes * FILL_NS_PER_BYTE) + warm_up_ns +
	       6 * (interval_ns + 2 * lap_ns) +
	       (point->config.rings > 1 ? 4.0 * METHOD_SHARED_INTERVAL_NS : 0);
}

/* Of one run of every planned point. */
static double round_estimate_ns(const struct document *doc)
{
	double round_ns = 0;

	list_for_each(point, doc->points)
		round_ns += is_planned(point) ? run_estimate_ns(point) : 0;
	return round_ns;
}

double plan_estimate_ns(const struct plan *plan, const struct rule *rule)
{
	const double round_ns = round_estimate_ns(plan->doc);
	const double limit_ns = fmin(rule_time_limit_ns(rule, round_ns),
				     rule->max_runs ? (double)rule->max_runs * round_ns : INFINITY);

	return round_ns > 0 ? fmin(limit_ns, fmax(rule->min_time_ns, RUNS_EXPECTED * round_ns)) : 0;
}

void plan_warn_of_length(const struct plan *plan, const struct rule *rule)
{
	const double needed_ns = RUNS_EXPECTED * round_estimate_ns(plan->doc);

	if (needed_ns > LONG_PLAN_NS && isnan(rule->max_time_ns) && !rule->max_runs)
		error_note("this will take about %.0f minutes, or longer on a noisy host; "
			   "--max-time ends it sooner",
			   needed_ns / 60e9);
}
