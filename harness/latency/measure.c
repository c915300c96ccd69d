#include "harness/latency/measure.h"

#include <stdlib.h>

#include "common/clock.h"
#include "common/host/affinity.h"
#include "harness/latency/activity.h"
#include "harness/latency/period.h"
#include "lat/latency/soak.h"

int long_pass_open(struct long_pass *pass, struct job *job, const struct planned_point *planned,
		   struct error *err)
{
	*pass = (struct long_pass){ 0 };

	const int rc = ring_setup_open(&pass->setup, job, planned, err);

	if (rc < 0)
		return rc;
	pass->cpus = pass->setup.cpus ? ring_pinned_cpus(&pass->setup.spec) : job->machine.roaming;
	pass->left_cpus = affinity_leave(&pass->cpus, &pass->own_cpus);
	return 0;
}

void long_pass_close(struct long_pass *pass)
{
	struct error ignored;

	progress_clear();
	if (pass->left_cpus)
		affinity_set(&pass->own_cpus, &ignored);
	ring_setup_close(&pass->setup);
}

static int show_progress(void *context, UNUSED struct error *err)
{
	const struct long_pass *pass = context;

	progress_show(pass->what, (double)(clock_now_ns() - pass->began_ns), pass->expected_ns);
	return 0;
}

void long_pass_announce(struct long_pass *pass, const char *what, double expected_ns)
{
	pass->what = what;
	pass->began_ns = clock_now_ns();
	pass->expected_ns = expected_ns;
	pass->setup.spec.tick = show_progress;
	pass->setup.spec.tick_context = pass;
	progress_show(what, 0, expected_ns);
}

bool long_pass_suits(const struct point *point)
{
	return point->host == 0 && !isnan(point->hop_ns.median) &&
	       (point->status == FIGURE_STABLE || point->status == FIGURE_UNSTABLE);
}

#define DEFAULT_HOPS 100000U /* what P99.99 needs */
#define DEFAULT_TIME_NS (500 * NS_PER_MS)
#define SPIKE_RATIO 2 /* to the point's hop time */
#define SUPERVISOR_PERIOD_NS 1e9

double tail_expected_ns(const struct tail_request *request, const struct point *point)
{
	if (!isnan(request->time_ns))
		return request->time_ns;
	return fmax(DEFAULT_TIME_NS,
		    DEFAULT_HOPS * point->hop_ns.median / (double)point->config.rings);
}

/* The coarse clock moves once a tick, so its resolution is 1/HZ. */
static double tick_period_ns(void)
{
	struct timespec step;

	return clock_getres(CLOCK_MONOTONIC_COARSE, &step) == 0 ? (double)step.tv_nsec : NAN;
}

static double throttling_period_ns(struct sysroot *root)
{
	int64_t runtime_us, period_us;

	if (sysroot_read_number(root, &runtime_us, NULL, "/proc/sys/kernel/sched_rt_runtime_us") <
		    0 ||
	    sysroot_read_number(root, &period_us, NULL, "/proc/sys/kernel/sched_rt_period_us") < 0)
		return NAN;
	return runtime_us >= 0 && runtime_us < period_us ? (double)period_us * 1e3 : NAN;
}

static void summarise(struct tail *tail, const struct soak *soak, const struct job *job,
		      const struct long_pass *pass, size_t rings)
{
	const struct sample_log *log = &soak->log;
	const struct ring_spec *spec = &pass->setup.spec;

	distribution_summarise(&tail->hops, &log->hops);
	if (!log->hops.count)
		return;

	const double observed = (double)log->hops.sum_ns / (double)soak->elapsed_ns / (double)rings;
	const struct known_periods known = {
		.tick_ns = tick_period_ns(),
		.throttling_ns = throttling_period_ns(job->machine.root),
		.lap_ns = tail->hops.mean * spec->members,
		.supervisor_ns = pass->left_cpus ? NAN : SUPERVISOR_PERIOD_NS,
	};

	tail->elapsed = (double)soak->elapsed_ns;
	tail->observed_percent = round(1e3 * fmin(observed, 1)) / 10;
	tail->clock_cost = round(10 * soak->clock_cost_ns) / 10;
	tail->clock_resolution = soak->clock_resolution_ns;
	tail->interference = tail->hops.p999 > TAIL_INTERFERENCE_RATIO * tail->hops.mean;
	tail->spike_threshold = (double)log->spike_threshold_ns;
	tail->spike_count = (int64_t)log->spike_count;
	for (const struct spike *spike = log->worst; spike < log->worst + SAMPLE_LOG_SLOTS; spike++)
		if (spike->ns)
			LIST_ADD(tail->spikes, ((struct latency_spike){ (double)spike->at_ns,
									(double)spike->ns }));
	period_search(log, &known, tail);
}

/*
 * After Ctrl-Z the soak goes on, but the host's counts start anew: they ran while it did not. The
 * caller frees `span`.
 */
static int soak_through_stops(struct soak *soaks, size_t count, const struct soak_goal *goal,
			      struct long_pass *pass, struct activity_span *span, struct error *err)
{
	for (;;) {
		activity_begin(span, pass->setup.job->machine.root, &pass->cpus);

		const int rc =
			soak_run(soaks, count, &pass->setup.spec, goal, pass->setup.reports, err);

		activity_end(span);
		if (rc != RING_STOPPED)
			return rc;
		activity_free(span);
		pass->began_ns = clock_now_ns() - soaks->elapsed_ns;
	}
}

/* One point has all the rings of the pass; several have one each. */
static int measure(const struct tail_request *request, struct job *job, struct long_pass *pass,
		   struct point *points, size_t count, struct error *err)
{
	const struct soak_goal goal = isnan(request->time_ns)
					      ? (struct soak_goal){ DEFAULT_HOPS, DEFAULT_TIME_NS }
					      : (struct soak_goal){ 0, (uint64_t)request->time_ns };
	SCOPED_FREE struct soak *soaks = alloc_zeroed(count, sizeof(*soaks));
	struct activity_span span;

	for (size_t i = 0; i < count; i++)
		soaks[i].log.spike_threshold_ns = (uint64_t)(SPIKE_RATIO * points[i].hop_ns.median);

	int rc = soak_through_stops(soaks, count, &goal, pass, &span, err);

	/* The hops of a ring that has moved are not its point's. */
	const bool in_place = rc < 0 || (rc = ring_setup_verify(&pass->setup, NULL, err)) == 0;

	for (size_t i = 0; i < count; i++) {
		const struct cpuset cpus =
			count == 1 ? pass->cpus
				   : planned_point_cpus(plan_of(&job->plan, &points[i]));
		struct tail *tail = points[i].tail_ns = schema_new(&tail_schema);

		if (in_place)
			summarise(tail, &soaks[i], job, pass, pass->setup.spec.rings / count);
		tail->activity = activity_on(&span, &cpus);
		tail->max_p999 = request->max_p999_ns;
		tail->reason = rc < 0 ? alloc_string(err->message) : NULL;
	}
	activity_free(&span);
	return rc;
}

int tail_measure(const struct tail_request *request, struct job *job, struct long_pass *pass,
		 struct point *point, struct error *err)
{
	return measure(request, job, pass, point, 1, err);
}

int tail_measure_at_once(const struct tail_request *request, struct job *job, struct error *err)
{
	const struct plan *plan = &job->plan;
	struct planned_point all = { plan->points.items[0].settings };
	struct long_pass pass;

	all.settings.spec.rings = (unsigned)plan->points.count;
	for (size_t i = 0; i < plan->points.count; i++)
		for (unsigned member = 0; member < all.settings.spec.members; member++)
			LIST_ADD(all.cpus, planned_point_cpu(&plan->points.items[i], member));

	int rc = long_pass_open(&pass, job, &all, err);

	if (rc == 0) {
		long_pass_announce(&pass, "timing single hops on every CPU", request->time_ns);
		rc = measure(request, job, &pass, plan->doc->points.items, plan->points.count, err);
	}
	long_pass_close(&pass);
	free(all.cpus.items);
	return rc;
}
