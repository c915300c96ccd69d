#include "harness/latency/signoff.h"

#include "common/units.h"
#include "results/analysis/judge.h"
#include "results/model/source.h"
#include "results/views/latency.h"

/* One rule, while the CPUs are looked at. Start from { RULE_SKIPPED }. */
struct worst_cpus {
	enum rule_status status;
	struct cpuset cpus; /* that have it */
	int cpu;	    /* of those, the one with the highest figure */
	double figure;
	const struct interference *source; /* NULL, or the one that made it fail */
	const char *why;		   /* that one does not pass, if its figure does not say */
	enum latency_limit limit;	   /* gives the figure its unit */
};

static void weigh(struct worst_cpus *worst, int cpu, enum rule_status status, double figure,
		  const char *why)
{
	if (rule_status_worse(worst->status, status) != status)
		return;
	if (status != worst->status)
		worst->cpus = (struct cpuset){ 0 };
	if (status != worst->status || figure > worst->figure)
		*worst = (struct worst_cpus){ status, worst->cpus, cpu,		figure,
					      NULL,   why,	   worst->limit };
	cpuset_add(&worst->cpus, cpu);
}

/* `rule` has its section, its name, what is wanted and the remedy. */
static void conclude(const struct worst_cpus *worst, struct rule_result rule, const char *passed,
		     struct validation *validation)
{
	SCOPED_FREE char *cpus = cpuset_format_list(&worst->cpus);
	SCOPED(text_free) struct text observed = { 0 };

	if (!isnan(worst->figure))
		text_add(&observed, "%s on CPU %d",
			 latency_limit_text(worst->limit, worst->figure).text, worst->cpu);
	if (worst->source) {
		SCOPED_FREE char *phrase = source_phrase(worst->source);

		text_add(&observed, "; the main source is %s", phrase);
	}
	if (worst->why)
		text_add_item(&observed, ", but ", "%s", worst->why);
	rule.status = worst->status;
	rule.cpus = cpus;
	rule.observed = observed.length ? observed.bytes : (char *)passed;
	validation_add(validation, &rule);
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
static const char *fault_of_figure(const struct point *point)
{
	if (point->status != FIGURE_STABLE)
		return point->reason ? point->reason : figure_status_name(point->status);
	if (point->contended)
		return "stable, but only while the core was not at full speed";
	return rests_on_disturbed_runs(point) ? "stable, but most of its runs were disturbed"
					      : NULL;
}

void rules_judge_stability(const struct cpuset *targets, const struct document *doc,
			   struct validation *validation)
{
	struct worst_cpus worst = { RULE_SKIPPED };
	size_t index = 0;

	cpuset_for_each(cpu, targets) {
		const char *why = index < doc->points.count
					  ? fault_of_figure(&doc->points.items[index++])
					  : "not measured";

		weigh(&worst, cpu, why ? RULE_INCONCLUSIVE : RULE_PASS, NAN, why);
	}

	SCOPED_FREE char *remedy = alloc_printf(
		"envcheck --cpus %d   # find the other load; or raise --max-time", worst.cpu);

	conclude(&worst,
		 (struct rule_result){ .section = (char *)latency_tests[LATENCY_RING].section,
				       .rule = "stable",
				       .wanted = "a stable switch cost",
				       .remedy = worst.why && index ? remedy : NULL },
		 "stable, at full speed", validation);
}

static const struct latency *record_of(const struct test_plan *plan, const struct document *doc,
				       int cpu)
{
	list_for_each(latency, doc->latency)
		if (latency->cpu == cpu &&
		    text_equal(latency->test, latency_test_name(plan->request.test)))
			return latency;
	return NULL;
}

/* NULL for a test that has run to its end. */
static const char *shortfall_of(const struct test_plan *plan, const struct latency *latency)
{
	return latency ? latency->reason : plan->obstacle ?: "the test has not run";
}

static void judge_time(const struct test_plan *plan, const struct cpuset *targets,
		       const struct document *doc, struct validation *validation)
{
	struct quantity time = units_time(plan->request.time_ns);
	struct worst_cpus worst = { RULE_SKIPPED };

	cpuset_for_each(cpu, targets) {
		const char *why = shortfall_of(plan, record_of(plan, doc, cpu));

		weigh(&worst, cpu, why ? RULE_INCONCLUSIVE : RULE_PASS, NAN, why);
	}
	if (plan->has_time_rule || (worst.why && !plan->is_weakened))
		conclude(&worst,
			 (struct rule_result){
				 .section = (char *)latency_tests[plan->request.test].section,
				 .rule = "time",
				 .wanted = time.text },
			 time.text, validation);
}

/* Where the true figure can lie, and why it may be so unsure. */
static struct range range_of(const struct test_plan *plan, enum latency_limit limit,
			     const struct latency *latency, const char **why_unsure)
{
	const double figure = latency_figure(latency, limit);
	const double step_ns = latency->clock_resolution_ns;

	/* The rest of a test that is not over may be quiet. */
	const double done =
		latency->reason ? fmin(latency->elapsed_ns / plan->request.time_ns, 1) : 1;

	switch (latency_limits[limit].unit) {
	case LIMIT_IN_PERCENT:
		*why_unsure = "the test took no sample";
		return (struct range){ figure * done, figure };
	case LIMIT_PER_SECOND:
		if (!latency->traced) {
			*why_unsure = isnan(figure)
					      ? "neither a trace nor /proc/interrupts counts them"
					      : "without a trace, that count includes the test's "
						"own start; run as root, or for longer";
			return (struct range){ latency->least_interruptions_per_s * done, figure };
		}
		*why_unsure = latency->lost_events ? "trace events were lost"
						   : "the trace does not show them all";
		return (struct range){ fmin(latency->least_interruptions_per_s, figure) * done,
				       latency->lost_events ? INFINITY : figure };
	case LIMIT_IN_NS:
		break;
	}
	*why_unsure = isnan(figure) ? "too few samples for this percentile; raise the time"
				    : "the clock or the histogram is too coarse for this limit";
	return latency_limits[limit].one_in ? range_of_percentile(figure, step_ns)
					    : range_of_time(figure, step_ns);
}

static void weigh_limit(struct worst_cpus *worst, const struct test_plan *plan,
			enum latency_limit limit, const struct latency *latency, int cpu)
{
	const char *why = shortfall_of(plan, latency), *why_unsure = NULL;
	const struct range range =
		latency ? range_of(plan, limit, latency, &why_unsure) : (struct range){ NAN, NAN };

	if (!why && plan->is_weakened)
		why = "an option has made the test easier";

	const enum rule_status status = judge_limit(range, plan->request.limits[limit], !why);

	weigh(worst, cpu, status, latency ? latency_figure(latency, limit) : NAN,
	      status == RULE_INCONCLUSIVE ? why ?: why_unsure : NULL);
}

static char *remedy_of(const struct test_plan *plan, enum latency_limit limit,
		       const struct latency *latency)
{
	const struct latency_request *request = &plan->request;
	const struct interference *source = source_at_fault(latency, limit);
	struct text remedy = { 0 };

	if (latency->throttled_ns > 0)
		return alloc_string(
			"sysctl kernel.sched_rt_runtime_us=-1   # or run the work under 'other'");
	if (source)
		return alloc_string(source->remedy);
	if (request->test == LATENCY_TIMER && !request->is_traced)
		return alloc_string("run this again as root with --trace, to name the source");
	text_add(&remedy, "ctxbench trace --cpus %d --sched %s", (int)latency->cpu, latency->sched);
	if (limit == LIMIT_MAX)
		text_add(&remedy, " --stop-at %gus --max-time %.0fs", request->limits[limit] / 1e3,
			 ceil(request->time_ns / 1e9));
	return text_take(&remedy);
}

static void judge_test_limit(const struct test_plan *plan, enum latency_limit limit,
			     const struct cpuset *targets, const struct document *doc,
			     struct validation *validation)
{
	struct worst_cpus worst = { RULE_SKIPPED, .limit = limit };

	cpuset_for_each(cpu, targets)
		weigh_limit(&worst, plan, limit, record_of(plan, doc, cpu), cpu);
	if (worst.status == RULE_FAIL)
		worst.source = source_at_fault(record_of(plan, doc, worst.cpu), limit);

	SCOPED_FREE char *wanted = alloc_printf(
		"at most %s", latency_limit_text(limit, plan->request.limits[limit]).text);
	SCOPED_FREE char *remedy = worst.status == RULE_FAIL
					   ? remedy_of(plan, limit, record_of(plan, doc, worst.cpu))
					   : NULL;

	conclude(&worst,
		 (struct rule_result){ .section = (char *)latency_tests[plan->request.test].section,
				       .rule = (char *)latency_limits[limit].key,
				       .wanted = wanted,
				       .remedy = remedy },
		 NULL, validation);
}

void rules_judge_test(const struct test_plan *plan, const struct cpuset *targets,
		      const struct document *doc, struct validation *validation)
{
	judge_time(plan, targets, doc, validation);
	for (enum latency_limit limit = 0; limit < LATENCY_LIMIT_COUNT; limit++)
		if (!isnan(plan->request.limits[limit]))
			judge_test_limit(plan, limit, targets, doc, validation);
}
