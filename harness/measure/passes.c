#include "harness/measure/points.h"

#include "harness/latency/measure.h"
#include "lat/methods/perf_counters.h"

#define COUNTING_NS 200e6

const struct option_spec passes_options[] = {
	{ "tail", NULL, "time 100,000 single hops or more, for percentiles and spikes", option_flag,
	  offsetof(struct passes, tail) },
	{ "tail-time", "T", "like --tail, but time hops for this long at each point",
	  option_duration, offsetof(struct passes, tail_time_ns) },
	{ "max-p999", "TIME",
	  "like --tail, and exit with status 1 if P99.9 of the time is above this", option_duration,
	  offsetof(struct passes, max_p999_ns) },
	{ "counters", NULL, "count cycles, misses, switches and faults for each hop", option_flag,
	  offsetof(struct passes, counters) },
	{ 0 },
};

static struct latency_request tail_request_of(const struct passes *passes)
{
	return (struct latency_request){
		.test = LATENCY_RING,
		.time_ns = passes->tail_time_ns > 0 ? passes->tail_time_ns : NAN,
		.limits[LIMIT_P999] = passes->max_p999_ns > 0 ? passes->max_p999_ns : NAN,
	};
}

static bool wants_tail(const struct passes *passes)
{
	return passes->tail || passes->tail_time_ns > 0 || passes->max_p999_ns > 0;
}

static double expected_ns(const struct passes *passes, const struct point *point)
{
	const struct latency_request request = tail_request_of(passes);

	return (wants_tail(passes) ? tail_expected_ns(&request, point) : 0) +
	       (passes->counters ? COUNTING_NS : 0);
}

static int record_counts(struct counters *counters, const struct counting *counting,
			 struct error *err)
{
	bool counted = false, barred = false;

	counters->hops = (int64_t)counting->hops;
	for (size_t i = 0; i < COUNTING_EVENTS; i++) {
		const struct event_count *event = &counting->events[i];
		struct counter *counter = LIST_ADD_RECORD(counters->events, &counter_schema);

		counter->name = alloc_string(perf_counters_event_name(i));
		if (counting->refusals[i])
			counter->status = counting->refusals[i] == -EACCES ? COUNTER_NOT_PERMITTED
									   : COUNTER_NOT_SUPPORTED;
		else
			counter_scale(counter, event->count, event->enabled_ns, event->running_ns,
				      counting->hops);
		counted |= counter->status == COUNTER_COUNTED;
		barred |= counter->status == COUNTER_NOT_PERMITTED;
	}
	if (counted)
		counters->hop_ns = round(100 * counting->hop_ns) / 100;
	if (barred && !counted)
		return error_set(
			err, -EACCES,
			"counting in the kernel is not permitted: it needs CAP_PERFMON, or "
			"kernel.perf_event_paranoid at 1 or less");
	return 0;
}

static int take_counters(struct long_pass *pass, struct point *point, struct error *err)
{
	struct counting counting;
	int rc = perf_counters_run(&pass->setup.spec, COUNTING_NS, &counting, pass->setup.reports,
				   err);

	point->counters = schema_new(&counters_schema);
	if (rc == 0)
		rc = ring_setup_verify(&pass->setup, NULL, err);
	if (rc == 0)
		rc = record_counts(point->counters, &counting, err);
	if (rc == 0)
		return 0;
	point->counters->reason = alloc_string(err->message);
	return rc;
}

/* As in the rounds, a fault of the ring ends the command. Any other is one point's reason. */
static int unless_recorded(int rc)
{
	return rc == -EINTR || rc == -ECHILD || rc == -ETIMEDOUT ? rc : 0;
}

/* A resumed point keeps the tail that it has, unless that is unfinished or too short. */
static bool needs_tail(const struct passes *passes, const struct tail *tail)
{
	return wants_tail(passes) &&
	       (!tail || tail->reason || tail->elapsed < passes->tail_time_ns);
}

static bool needs_counters(const struct passes *passes, const struct counters *counters)
{
	return passes->counters && (!counters || counters->reason);
}

/* Drops what is to be taken again. Returns 1 if there is something to take. */
static int make_room(const struct passes *passes, const struct job *job, struct point *point,
		     struct error *err)
{
	if (point->tail_ns && passes->max_p999_ns > 0)
		point->tail_ns->max_p999 = passes->max_p999_ns;
	if (!needs_tail(passes, point->tail_ns) && !needs_counters(passes, point->counters))
		return 0;
	if (plan_of(&job->plan, point)->is_closed)
		return error_set(
			err, -EINVAL,
			"an earlier point needs a tail or counters, but cannot have its CPUs or "
			"settings again");
	if (point->tail_ns && needs_tail(passes, point->tail_ns)) {
		schema_clear(&tail_schema, point->tail_ns);
		free(point->tail_ns);
		point->tail_ns = NULL;
	}
	if (point->counters && needs_counters(passes, point->counters)) {
		schema_clear(&counters_schema, point->counters);
		free(point->counters);
		point->counters = NULL;
	}
	return 1;
}

static int take_passes(const struct passes *passes, struct job *job, struct point *point,
		       double left_ns, struct error *err)
{
	const struct latency_request request = tail_request_of(passes);
	struct long_pass pass;
	int rc = long_pass_open(&pass, job, plan_of(&job->plan, point), err);

	long_pass_announce(&pass, wants_tail(passes) ? "timing single hops" : "counting", left_ns);
	if (rc == 0 && wants_tail(passes) && !point->tail_ns)
		rc = unless_recorded(tail_measure(&request, job, &pass, point, err));
	if (rc == 0 && passes->counters && !point->counters)
		rc = unless_recorded(take_counters(&pass, point, err));
	long_pass_close(&pass);
	job_attend(job);
	return rc;
}

int passes_run(const struct passes *passes, struct job *job, struct error *err)
{
	struct point *const points = job->result.doc.points.items;
	double left_ns = 0;
	int rc = 0;

	if (!wants_tail(passes) && !passes->counters)
		return 0;
	for (size_t i = 0; i < job->result.doc.points.count; i++)
		if (long_pass_suits(&points[i]) || points[i].status == FIGURE_PLANNED)
			left_ns += expected_ns(passes, &points[i]);
	if (job->options.dry_run) {
		job->result.doc.estimated_ns += left_ns;
		return 0;
	}
	for (size_t i = 0; i < job->result.doc.points.count && rc == 0; i++) {
		if (!long_pass_suits(&points[i]))
			continue;
		rc = make_room(passes, job, &points[i], err);
		if (rc > 0)
			rc = take_passes(passes, job, &points[i], left_ns, err);
		left_ns -= expected_ns(passes, &points[i]);
	}
	return rc;
}
