/* The plan: what this host is to measure. plan.c adds points, and review.c looks at the whole. */
#pragma once

#include "harness/converge/rule.h"
#include "harness/invocation/machine.h"
#include "harness/plan/settings.h"
#include "harness/plan/variants.h"
#include "results/model/document.h"

struct planned_point {
	struct settings settings;
	const struct variant *variant; /* NULL for none */
	LIST_OF(int) cpus;	       /* members take these in turn; none if they are unpinned */
	bool is_closed; /* its record is an earlier one, of a ring that cannot be had again */
};

/* CPU_NONE if it is unpinned. */
static inline int planned_point_cpu(const struct planned_point *planned, size_t task)
{
	return planned->cpus.count ? planned->cpus.items[task % planned->cpus.count] : CPU_NONE;
}

static inline struct cpuset planned_point_cpus(const struct planned_point *planned)
{
	struct cpuset cpus = { 0 };

	for (size_t i = 0; i < planned->cpus.count; i++)
		cpuset_add(&cpus, planned->cpus.items[i]);
	return cpus;
}

/* Start from { machine, doc }. Each point has its record at the same index of doc->points. */
struct plan {
	const struct machine *machine;
	struct document *doc;
	LIST_OF(struct planned_point) points;
	variant_list variants;	 /* optional: those of the sweep */
	struct cpuset distances; /* optional: each D of the sweep's --mem remote:D */
	struct cpu_assignments best[PLACEMENT_COUNT]; /* each chosen when first needed */
	struct cpu_assignments in_use[PLACEMENT_COUNT];
};

/*
 * Adds a configuration, with the defaults for whatever it leaves unknown. It becomes a point for
 * each NUMA distance if it is cross-node and states none, and a skipped point if this host cannot
 * do it or a value is not known. The placement "balanced" gives each ring a CPU of its own. Fails
 * only past a limit.
 */
int plan_add(struct plan *plan, const struct config *config, struct error *err);

/* The same with CPUs that tell it from other points: a matrix cell, or the ring of one CPU. */
int plan_add_pair(struct plan *plan, const struct config *config, int a, int b, struct error *err);

/* Either of those, as a point of a file was planned. */
int plan_add_like(struct plan *plan, const struct point *point, struct error *err);

/* Each configuration of the baseline once, though several hosts have it. */
int plan_baseline(struct plan *plan, const struct document *baseline, struct error *err);

/* Adds a configuration that cannot be measured, without looking at its values. */
int plan_add_skipped(struct plan *plan, const struct config *config, const char *reason,
		     struct error *err);

/* Removes each point from index `first` on that is the same as one before it. */
void plan_drop_repeats(struct plan *plan, size_t first);

/* Points that are added from now on get this one's CPUs, if they have its placement. */
void plan_reuse_cpus(struct plan *plan, const struct point *point);

void plan_free(struct plan *plan);

/* For a point of the document that was planned here. */
static inline const struct planned_point *plan_of(const struct plan *plan,
						  const struct point *point)
{
	return &plan->points.items[point - plan->doc->points.items];
}

/* The default ring on one CPU, in no document. The caller frees cpus.items. */
struct planned_point plan_on_cpu(unsigned members, int cpu);

/* Empties member_cpus and member_nodes. */
void plan_forget_members(struct point *point);

/* Refuses, before anything is forked, what would pass a limit of memory, descriptors or policy. */
int plan_check(const struct plan *plan, bool dry_run, struct error *err);

/* The CPUs that the planned points are pinned to; without any, those that they may roam. */
struct cpuset plan_targets(const struct plan *plan);

/* Notes in the document what a reader could take for granted, and would be wrong to. */
void plan_add_findings(struct plan *plan);

/* For --dry-run: lists each member's CPU and nodes. */
void plan_list_members(struct plan *plan);

/* Roughly how long it takes. */
double plan_estimate_ns(const struct plan *plan, const struct rule *rule);

/* Says on standard error if it is long, and no option limits it. */
void plan_warn_of_length(const struct plan *plan, const struct rule *rule);
