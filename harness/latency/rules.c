#include "harness/latency/rules.h"

#include "common/units.h"

/* One rule, while the CPUs are looked at. */
struct judgement {
	struct cpuset broken, unknown;
	struct text wanted, observed, remedy;
};

struct limit {
	const char *rule;
	double ns;
	size_t offset; /* in struct distribution */
};

static int cpu_of(const struct latency_trial *trial, size_t index)
{
	return cpuset_nth(&trial->targets, (unsigned)index);
}

/* The first CPU that cannot be told explains them all, unless the rule is broken too. */
static void doubt(struct judgement *judgement, int cpu, const char *why)
{
	if (cpuset_is_empty(&judgement->unknown))
		text_add(&judgement->observed, "CPU %d: %s", cpu, why);
	cpuset_add(&judgement->unknown, cpu);
}

static struct judgement begin(const struct latency_trial *trial)
{
	struct judgement judgement = { 0 };

	if (!trial->count) {
		judgement.unknown = trial->targets;
		text_add(&judgement.observed, "not measured: %s", trial->obstacle);
	}
	return judgement;
}

static void conclude(struct judgement *judgement, const char *rule,
		     const struct latency_trial *trial, struct validation *validation)
{
	const bool broken = !cpuset_is_empty(&judgement->broken);
	const bool unknown = !cpuset_is_empty(&judgement->unknown);
	SCOPED_FREE char *cpus = cpuset_format_list(broken    ? &judgement->broken
						    : unknown ? &judgement->unknown
							      : &trial->targets);

	validation_add(validation, &(struct rule_result){
					   .rule = (char *)rule,
					   .section = "latency",
					   .status = broken    ? RULE_FAIL
						     : unknown ? RULE_INCONCLUSIVE
							       : RULE_PASS,
					   .cpus = cpus,
					   .wanted = judgement->wanted.bytes,
					   .observed = judgement->observed.bytes,
					   .remedy = judgement->remedy.bytes,
				   });
	text_free(&judgement->wanted);
	text_free(&judgement->observed);
	text_free(&judgement->remedy);
}

/* With --keep-all, a figure can be stable on runs that would have been discarded. */
static bool rests_on_disturbed_runs(const struct point *point)
{
	size_t disturbed = 0;

	for (size_t i = 0; i < point->runs.count; i++)
		disturbed += !point->runs.items[i].disturbed &&
			     point->runs.items[i].disturbance != DISTURBANCE_NONE;
	return 2 * disturbed > series_kept_runs(&point->series);
}

/* NULL for a figure that nothing speaks against. */
static const char *doubt_of_figure(const struct point *point)
{
	if (point->status != FIGURE_STABLE)
		return point->reason ? point->reason : figure_status_name(point->status);
	if (point->contended)
		return "stable, but only while the core was not at full speed";
	return rests_on_disturbed_runs(point) ? "stable, but most of its runs were disturbed"
					      : NULL;
}

static void judge_stability(const struct latency_trial *trial, struct validation *validation)
{
	struct judgement judgement = begin(trial);

	text_add(&judgement.wanted, "a stable figure");
	for (size_t i = 0; i < trial->count; i++) {
		const char *why = doubt_of_figure(&trial->points[i]);

		if (why)
			doubt(&judgement, cpu_of(trial, i), why);
	}
	if (cpuset_is_empty(&judgement.unknown))
		text_add(&judgement.observed, "stable, at full speed");
	else if (trial->count)
		text_add(&judgement.remedy,
			 "envcheck --cpus %d   # find the other load; or give validate a longer "
			 "--max-time",
			 cpuset_first(&judgement.unknown));
	conclude(&judgement, "stable", trial, validation);
}

/* NULL for a tail that ran to its end. */
static const char *doubt_of_tail(const struct tail *tail)
{
	return tail ? tail->reason : "its single hops were not timed";
}

/* A rule only if the policy states a time, or a tail fell short. */
static void judge_time(const struct latency_trial *trial, struct validation *validation)
{
	struct judgement judgement = begin(trial);
	const double stated_ns = trial->rules->time_ns;

	for (size_t i = 0; i < trial->count; i++)
		if (doubt_of_tail(trial->points[i].tail_ns))
			doubt(&judgement, cpu_of(trial, i),
			      doubt_of_tail(trial->points[i].tail_ns));

	const bool is_whole = cpuset_is_empty(&judgement.unknown);

	if (is_whole && isnan(stated_ns))
		return;
	text_add(&judgement.wanted, "%s", units_time(trial->time_ns).text);
	if (is_whole)
		text_add(&judgement.observed, "%s", units_time(trial->time_ns).text);
	if (is_whole && stated_ns != trial->time_ns)
		text_add(&judgement.observed, ", set by --tail-time; the policy says %s",
			 units_time(stated_ns).text);
	conclude(&judgement, "time", trial, validation);
}

static void suggest_trace(struct text *remedy, const struct latency_trial *trial,
			  const struct limit *limit, int cpu)
{
	text_add(remedy, "ctxbench trace --cpus %d --sched %s", cpu, trial->sched);
	if (limit->offset == offsetof(struct distribution, max))
		text_add(remedy, " --stop-at %gus --max-time %.0fs", limit->ns / 1e3,
			 ceil(trial->time_ns / 1e9));
	text_add(remedy, "   # as root: names the cause");
}

/* A time over the limit counts even in a tail that was cut short. One within it does not. */
static void judge_rule(const struct latency_trial *trial, const struct limit *limit,
		       struct validation *validation)
{
	struct judgement judgement = begin(trial);
	double worst_ns = -1;
	int worst_cpu = CPU_NONE;

	for (size_t i = 0; i < trial->count; i++) {
		const struct tail *tail = trial->points[i].tail_ns;
		const double ns =
			tail ? *(const double *)((const char *)&tail->hops + limit->offset) : NAN;
		const int cpu = cpu_of(trial, i);

		if (tail && tail->clock_resolution > limit->ns)
			doubt(&judgement, cpu, "the clock is too coarse for this limit");
		else if (ns > limit->ns)
			cpuset_add(&judgement.broken, cpu);
		else if (doubt_of_tail(tail))
			doubt(&judgement, cpu, doubt_of_tail(tail));
		else if (isnan(ns))
			doubt(&judgement, cpu, "too few hops for this percentile; raise the time");
		if (ns > worst_ns) {
			worst_ns = ns;
			worst_cpu = cpu;
		}
	}
	text_add(&judgement.wanted, "at most %s", units_time(limit->ns).text);
	if (!cpuset_is_empty(&judgement.broken)) {
		text_free(&judgement.observed);
		suggest_trace(&judgement.remedy, trial, limit, worst_cpu);
	}
	if (!judgement.observed.length)
		text_add(&judgement.observed, "%s on CPU %d%s", units_time(worst_ns).text,
			 worst_cpu, trial->count > 1 ? ", the worst" : "");
	conclude(&judgement, limit->rule, trial, validation);
}

void latency_judge(const struct latency_trial *trial, struct validation *validation)
{
	const struct limit limits[] = {
		{ "max-p99", trial->rules->max_p99_ns, offsetof(struct distribution, p99) },
		{ "max-p999", trial->rules->max_p999_ns, offsetof(struct distribution, p999) },
		{ "max", trial->rules->max_ns, offsetof(struct distribution, max) },
	};

	if (trial->requires_stable)
		judge_stability(trial, validation);
	judge_time(trial, validation);
	for (size_t i = 0; i < COUNT_OF(limits); i++)
		if (!isnan(limits[i].ns))
			judge_rule(trial, &limits[i], validation);
}
