#include "harness/trace/measure.h"

#include <inttypes.h>

#include "common/clock.h"
#include "common/units.h"
#include "harness/latency/measure.h"
#include "harness/trace/timeline.h"
#include "results/model/config.h"

#define BUFFER_BYTES_PER_HOP 384U /* a wake-up, and two switches with both ends of schedule() */
#define BUFFER_BYTES_TO_SPARE (2 * MIB)
#define LONGEST_PASS_NS (2 * NS_PER_S)
#define LONGEST_NS 1e18

struct trace_passes {
	struct timed_hops before; /* untraced too */
	struct timed_hops traced;
	struct timed_hops untraced;
	struct trace_events events;
};

static bool is_watch(const struct trace_request *request)
{
	return !isnan(request->stop_at_ns);
}

static int time_hops(const struct trace_request *request, const struct long_pass *pass,
		     const struct tracer *tracer, struct timed_hops *timed, struct error *err)
{
	struct timed_hops_goal goal = { (size_t)request->hops, LONGEST_PASS_NS };

	if (tracer && is_watch(request)) {
		goal.elapsed_ns = (uint64_t)fmin(request->watch_ns, LONGEST_NS);
		goal.stop_at_ns = (uint64_t)fmax(request->stop_at_ns, 1);
	}

	const int rc =
		timed_hops_run(&pass->setup.spec, tracer, &goal, timed, pass->setup.reports, err);

	return rc < 0 ? rc : ring_setup_verify(&pass->setup, NULL, err);
}

/*
 * A ring also goes round outside the hops: for the counter window, before each chunk, and from the
 * last hop to the end of its chunk.
 */
static uint64_t buffer_bytes(const struct trace_request *request, const struct long_pass *pass)
{
	const struct ring_spec *spec = &pass->setup.spec;
	const uint64_t laps = 4 + chunk_stamp_laps(spec);
	const uint64_t hops = request->hops + request->hops / 2 + laps * spec->members;

	return hops * BUFFER_BYTES_PER_HOP + BUFFER_BYTES_TO_SPARE;
}

static int take_traced(const struct trace_request *request, struct tracer *tracer,
		       struct long_pass *pass, struct trace_passes *passes, struct error *err)
{
	const struct tracer_request wanted = {
		.cpus = pass->cpus,
		.buffer_bytes = buffer_bytes(request, pass),
		.overwrites = is_watch(request),
		.sees_wake_ups = true,
		.method = request->method,
	};
	struct error late;
	int rc = tracer_open(tracer, &wanted, err);

	if (rc == 0 && is_watch(request) && isfinite(request->watch_ns))
		long_pass_announce(pass, "waiting for a spike", request->watch_ns);
	else if (rc == 0 && is_watch(request))
		error_note("waiting for a hop over %s; Ctrl-C or --max-time ends the wait",
			   units_time(request->stop_at_ns).text);
	if (rc == 0)
		rc = time_hops(request, pass, tracer, &passes->traced, err);
	if (rc == 0)
		rc = tracer_read(tracer, &passes->events, err);
	if (tracer_close(tracer, &late) < 0)
		error_print(&late);
	return rc;
}

static void explain_schedule(struct trace *trace, const struct tracer *tracer)
{
	if (tracer->method == SCHEDULE_OFF) {
		trace->schedule_reason = alloc_string(tracer->method_failure.message);
		return;
	}
	trace->schedule_method = alloc_string(schedule_method_name(tracer->method));
	if (!trace->schedule_ns.samples)
		trace->schedule_reason = alloc_string(
			"no switch led from one member's schedule() straight into another's");
}

/* The host's speed can change between two runs by more than tracing costs. */
static void rate_tracing(struct trace *trace, const struct trace_passes *passes)
{
	struct distribution before;

	analysis_summarise_hops(schema_init(&distribution_schema, &before), passes->before.items,
				passes->before.count);
	analysis_summarise_hops(&trace->untraced_hop_ns, passes->untraced.items,
				passes->untraced.count);
	trace->tracing_cost_ns = trace->hop_ns.p50 - trace->untraced_hop_ns.p50;
	trace->untraced_drift_ns = trace->untraced_hop_ns.p50 - before.p50;
	schema_clear(&distribution_schema, &before);
}

static struct trace_stop *describe_stop(double limit_ns, const struct hop_totals *all)
{
	struct trace_stop *stop = schema_new(&trace_stop_schema);

	*stop = (struct trace_stop){
		.limit_ns = limit_ns,
		.stopped = all->stopped,
		.elapsed_ns = (double)all->elapsed_ns,
		.observed_percent = round(1e3 * (double)all->sum_ns / (double)all->elapsed_ns) / 10,
		.hops = (int64_t)all->count,
		.max_hop_ns = (double)all->max_ns,
	};
	return stop;
}

/* A watch without --max-time ends so, and its owner still wants to know how it went. */
static void note_interrupted_watch(const struct trace_request *request,
				   const struct hop_totals *all, struct document *doc)
{
	if (is_watch(request) && all->count)
		document_add_finding(doc, 0, "watch-interrupted", all->stopped,
				     "The wait for a hop over %s was interrupted after %s and "
				     "%" PRIu64 " hops. The longest took %s.",
				     units_time(request->stop_at_ns).text,
				     units_time((double)all->elapsed_ns).text, all->count,
				     units_time((double)all->max_ns).text);
}

static int add_trace(const struct trace_passes *passes, const struct timeline *timeline,
		     struct document *doc, struct trace **added, struct error *err)
{
	const struct timed_hops *traced = &passes->traced;

	if (traced->all.stopped && (!timeline->hop_count || timeline->hops + timeline->hop_count !=
								    traced->items + traced->count))
		return error_set(err, -ENOBUFS,
				 "a hop of %s stopped the trace, but the buffer has lost its "
				 "events: raise --hops, which makes the buffer larger",
				 units_time((double)traced->all.max_ns).text);
	if (!timeline->hop_count)
		return error_set(err, -ENOBUFS,
				 "the trace buffer was full before the first hop: use fewer CPUs");
	if (!timeline->slices.count)
		return error_set(err, -ENODATA, "the kernel's tracer recorded no switch");

	struct trace *trace = *added = LIST_ADD_RECORD(doc->traces, &trace_schema);

	trace->host = 0;
	trace->events = (int64_t)passes->events.count;
	trace->lost_events = (int64_t)passes->events.lost;
	analysis_fill(trace, timeline);
	rate_tracing(trace, passes);
	return 0;
}

int trace_measure(const struct trace_request *request, struct tracer *tracer, struct job *job,
		  const struct point *point, struct error *err)
{
	struct trace_passes passes = { 0 };
	struct timeline *timeline = NULL;
	struct trace *trace = NULL;
	struct long_pass pass;
	int rc = long_pass_open(&pass, job, plan_of(&job->plan, point), err);

	if (rc == 0)
		rc = time_hops(request, &pass, NULL, &passes.before, err);
	if (rc == 0)
		rc = take_traced(request, tracer, &pass, &passes, err);
	if (rc == 0)
		rc = time_hops(request, &pass, NULL, &passes.untraced, err);
	if (rc == 0) {
		timeline = timeline_replay(&pass.cpus, &passes.events, &passes.traced);
		rc = add_trace(&passes, timeline, &job->result.doc, &trace, err);
	}
	if (rc == 0) {
		trace->ring = config_label(point, config_unusual(point));
		trace->cpus = cpuset_format_list(&pass.cpus);
		explain_schedule(trace, tracer);
		if (is_watch(request))
			trace->stop = describe_stop(request->stop_at_ns, &passes.traced.all);
	}
	if (rc == -EINTR)
		note_interrupted_watch(request, &passes.traced.all, &job->result.doc);
	if (rc == 0 && request->timeline)
		rc = atomic_file_write(request->timeline, chrome_write, timeline, err);
	long_pass_close(&pass);
	timeline_free(timeline);
	free(passes.before.items);
	free(passes.untraced.items);
	free(passes.traced.items);
	free(passes.events.items);
	return rc;
}
