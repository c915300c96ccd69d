/* ctxbench trace: a ring under the kernel's tracer. */
#include <stdlib.h>

#include "common/atomic_file.h"
#include "common/parse.h"
#include "harness/commands/command.h"
#include "harness/latency/measure.h"
#include "harness/measure/points.h"
#include "harness/plan/sweep.h"
#include "harness/trace/measure.h"

#define DEFAULT_PROCESSES "2"
#define DEFAULT_HOPS 50000U
#define LEAST_HOPS 100U
#define MOST_HOPS 1000000U

/* A host that needs tracing seldom settles, and its owner has not come for the mean. */
static const struct rule_defaults defaults = { .min_time_ns = 1e9,
					       .max_time_ns = 5e9,
					       .max_time_is_fixed = true };

static const struct usage usage = {
	.name = "ctxbench trace",
	.most_used = "cpus stop-at output",
	.refused = "rings",
	.about = "Measures a ring briefly. Then runs it under the kernel's tracer, shows where the "
		 "time of a hop goes, and names the tasks, interrupts and softirqs that delayed "
		 "the hops. Needs root.",
	.examples = "  ctxbench trace --cpus 6\n"
		    "  ctxbench trace --procs 4 --sched fifo -o trace.html\n"
		    "  ctxbench trace --cpus 6 --sched fifo --stop-at 50us --max-time 8h\n"
		    "  ctxbench trace --hops 200000 --timeline perfetto.json\n",
};

static int option_hops(void *field, const char *value, struct error *err)
{
	return parse_count(value, LEAST_HOPS, MOST_HOPS, field, err);
}

static int option_method(void *field, const char *value, struct error *err)
{
	const int index = choice_find(schedule_method_name, "method", value, err);

	if (index < 0)
		return index;
	*(enum schedule_method *)field = (enum schedule_method)index;
	return 0;
}

static const struct option_spec trace_options[] = {
	{ "hops", "N", "trace N hops, but for at most 2s (default 50000)", option_hops,
	  offsetof(struct trace_request, hops) },
	{ "stop-at", "TIME",
	  "trace until a hop takes longer than this, then explain that hop and exit with status 1; "
	  "--max-time limits the wait",
	  option_duration, offsetof(struct trace_request, stop_at_ns) },
	{ "time-schedule", "METHOD", "how to time schedule() (default auto)", option_method,
	  offsetof(struct trace_request, method), schedule_method_name },
	{ "timeline", "FILE", "also write Chrome trace-event JSON, for Perfetto", option_string,
	  offsetof(struct trace_request, timeline) },
	{ 0 },
};

static int check_plan(const struct trace_request *request, const struct job *job, struct error *err)
{
	list_for_each(point, job->result.doc.points)
		if (point->config.rings > 1)
			return error_set(err, -EINVAL, "--rings: a trace follows one ring");
	if (!isnan(request->stop_at_ns) && job->result.doc.points.count > 1)
		return error_set(err, -EINVAL,
				 "--stop-at watches one point, and these options give %zu",
				 job->result.doc.points.count);
	if (!request->timeline)
		return 0;
	if (text_equal(request->timeline, "-"))
		return error_set(err, -EINVAL,
				 "--timeline needs a file: the result is on standard output");
	if (job->result.doc.points.count > 1)
		return error_set(err, -EINVAL,
				 "--timeline holds one point, and these options give %zu",
				 job->result.doc.points.count);
	list_for_each(file, job->result.output.files)
		if (atomic_file_is_same(file->path, request->timeline))
			return error_set(err, -EINVAL,
					 "'%s' cannot hold both a timeline and a result",
					 request->timeline);
	return atomic_file_check(request->timeline, err);
}

static int trace_points(const struct trace_request *request, struct sweep *sweep, struct job *job,
			struct error *err)
{
	struct tracer tracer;
	int rc = job_open(job, err);

	if (rc == 0)
		rc = sweep_plan(sweep, &job->plan, err);
	if (rc == 0)
		rc = check_plan(request, job, err);
	if (rc == 0)
		rc = tracer_prepare(&tracer, err);
	if (rc == 0)
		rc = points_measure(job, err);
	for (size_t i = 0; rc == 0 && i < job->result.doc.points.count; i++)
		if (long_pass_suits(&job->result.doc.points.items[i]))
			rc = trace_measure(request, &tracer, job, &job->result.doc.points.items[i],
					   err);
	if (job->result.doc.traces.count)
		job->result.doc.kind = DOCUMENT_TRACE;
	return rc;
}

/* With --stop-at, --max-time is the length of the watch, and can only shorten what comes before. */
static void take_watch_time(struct trace_request *request, struct rule *rule)
{
	request->watch_ns = isnan(rule->max_time_ns) ? INFINITY : rule->max_time_ns;
	if (!isnan(request->stop_at_ns))
		rule->max_time_ns =
			fmin(request->watch_ns, 2 * fmax(rule->min_time_ns, defaults.min_time_ns));
}

static enum status trace_main(int argc, char *const *argv)
{
	struct trace_request request = { .hops = DEFAULT_HOPS, .stop_at_ns = NAN };
	struct sweep sweep;
	struct job job;
	struct error err;
	const struct option_group groups[] = {
		{ "Tracing", trace_options, &request },
		{ "Axes", sweep.options, &sweep },
		JOB_OPTION_GROUPS(&job),
		{ 0 },
	};

	sweep_init(&sweep, DEFAULT_PROCESSES);
	job_init(&job, &defaults);

	int rc = options_parse(&usage, groups, argc, argv, NULL, &err);

	take_watch_time(&request, &job.rule);
	if (rc == 0)
		rc = trace_points(&request, &sweep, &job, &err);
	sweep_free(&sweep);
	return job_close(&job, rc, &err);
}

const struct command trace_command = { "trace", "trace single hops, and show what delays them",
				       trace_main };
