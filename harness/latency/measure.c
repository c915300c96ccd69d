#include "harness/latency/measure.h"

#include "common/cli/terminal.h"
#include "common/clock.h"
#include "common/host/affinity.h"
#include "common/units.h"
#include "harness/latency/record.h"
#include "results/analysis/judge.h"

#define DEFAULT_HOPS 100000U /* what P99.99 needs */
#define DEFAULT_TIME_NS (500 * NS_PER_MS)
#define SPIKE_RATIO 2 /* to the point's hop time */
#define SUPERVISOR_PERIOD_NS 1e9
#define TEST_PER_SETTLING 10
#define UNTRACED_NS (500 * NS_PER_MS)
#define FIRST_LINE_NS (20 * NS_PER_S) /* of progress, without a terminal */
#define LINE_PERIOD_NS (300 * NS_PER_S)

/* A test while it runs. */
struct test_run {
	const struct latency_request *request;
	struct job *job;
	struct long_pass *pass;
	struct soaks *soaks;
	struct latency *records; /* one for each soak; NULL where all make one tail */
	struct point *points;	 /* NULL, or those that get the tails */
	struct activity_span span;
	struct source_watch *sources; /* NULL unless the request is traced */
	double *untraced_ns;	      /* NULL, or the median of each soak without the tracer */
	bool has_ended;
	uint64_t line_at_ns;
};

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
	progress_clear();
	if (pass->left_cpus)
		affinity_set(&pass->own_cpus, NULL);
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

double tail_expected_ns(const struct latency_request *request, const struct point *point)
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

/* NaN where nothing is throttled. */
struct throttling {
	double period_ns;
	double gap_ns;
};

static struct throttling throttling_of(const struct test_run *run)
{
	struct sysroot *root = run->job->machine.root;
	int64_t runtime_us, period_us;

	if (!run->pass->setup.settings->sched.priority ||
	    sysroot_read_number(root, &runtime_us, NULL, "/proc/sys/kernel/sched_rt_runtime_us") <
		    0 ||
	    sysroot_read_number(root, &period_us, NULL, "/proc/sys/kernel/sched_rt_period_us") <
		    0 ||
	    runtime_us < 0 || runtime_us >= period_us)
		return (struct throttling){ NAN, NAN };
	return (struct throttling){ (double)period_us * 1e3,
				    (double)(period_us - runtime_us) * 1e3 };
}

static void find_periods(const struct test_run *run, const struct soak *soak, double lap_ns,
			 struct spike_periods *periods)
{
	const struct known_periods known = {
		.tick_ns = tick_period_ns(),
		.throttling_ns = throttling_of(run).period_ns,
		.lap_ns = lap_ns,
		.supervisor_ns = run->pass->left_cpus ? NAN : SUPERVISOR_PERIOD_NS,
	};

	period_search(&soak->log, &known, periods);
}

static void record_tail(const struct test_run *run, struct point *point, const struct soak *soak,
			const struct cpuset *cpus, const char *reason)
{
	if (point->tail_ns)
		schema_clear(&tail_schema, point->tail_ns);
	else
		point->tail_ns = schema_new(&tail_schema);

	struct tail *tail = point->tail_ns;

	summary_of_tail(tail, soak, run->records ? 1 : run->soaks->count);
	tail->reason = alloc_string(reason);
	if (!run->records)
		tail->max_p999 = run->request->limits[LIMIT_P999];
	if (!run->has_ended)
		return;
	tail->activity = activity_on(&run->span, cpus);
	if (!run->records || !run->records->traced)
		find_periods(run, soak, tail->hops.mean * run->pass->setup.spec.members,
			     &tail->periods);
}

static char *date_of(uint64_t monotonic_ns)
{
	const struct timespec time =
		clock_timespec(clock_read_ns(CLOCK_REALTIME) - (clock_now_ns() - monotonic_ns));
	char seconds[32];
	struct tm utc;

	strftime(seconds, sizeof(seconds), "%Y-%m-%dT%H:%M:%S", gmtime_r(&time.tv_sec, &utc));
	return alloc_printf("%s.%06ldZ", seconds, time.tv_nsec / 1000);
}

static void record_test(const struct test_run *run, size_t index, int cpu, const char *reason)
{
	const struct soak *soak = &run->soaks->items[index];
	struct latency *latency = &run->records[index];
	const struct latency_request *request = run->request;
	const struct cpuset cpus = cpuset_of(cpu);

	schema_clear(&latency_schema, latency);
	latency->host = 0;
	latency->cpu = cpu;
	latency->test = alloc_string(latency_test_name(request->test));
	latency->sched = sched_format(&request->sched);
	latency->period_ns = request->period_ns;
	latency->started = soak->began_ns ? date_of(soak->began_ns) : NULL;
	latency->reason = alloc_string(reason);
	for (size_t i = 0; i < LATENCY_LIMIT_COUNT; i++)
		latency->limits[i] = request->limits[i];
	summary_of_test(latency, soak);
	if (run->has_ended)
		latency->activity = activity_on(&run->span, &cpus);
	if (run->sources)
		sources_record(run->sources, index, run->job->result.doc.hosts.items, latency);
	if (latency->traced && run->untraced_ns)
		latency->tracing_cost_ns =
			histogram_percentile_ns(&soak->log.samples, 2) - run->untraced_ns[index];
	if (!run->has_ended || request->test != LATENCY_SPIN)
		return;
	if (!latency->traced)
		find_periods(run, soak, NAN, &latency->periods);

	const double gap_ns = throttling_of(run).gap_ns;
	const double spun_ns = latency->elapsed_ns + (double)run->soaks->goal.settle_ns;

	if (!isnan(gap_ns))
		latency->throttled_ns = summary_throttled_ns(
			soak, gap_ns, activity_idle_ns(&run->span, cpu, spun_ns));
}

static void record_all_rings(const struct test_run *run, const char *reason)
{
	SCOPED_FREE struct soak *all = alloc_copy(run->soaks->items, 1, sizeof(*all));

	for (size_t i = 1; i < run->soaks->count; i++) {
		sample_log_merge(&all->log, &run->soaks->items[i].log);
		all->paused_ns += run->soaks->items[i].paused_ns;
	}
	record_tail(run, run->points, all, &run->pass->cpus, reason);
}

/* Brings the document up to date. `reason` is NULL for a test that has run to its end. */
static void record(const struct test_run *run, const char *reason)
{
	sources_follow(run->sources);
	if (!run->records)
		record_all_rings(run, reason);
	for (size_t i = 0; run->records && i < run->soaks->count; i++) {
		const int cpu = cpuset_nth(&run->job->targets, (unsigned)i);
		const struct cpuset cpus = cpuset_of(cpu);

		record_test(run, i, cpu, reason);
		if (run->points)
			record_tail(run, &run->points[i], &run->soaks->items[i], &cpus, reason);
	}
}

static void add_broken_rules(struct text *line, const struct test_run *run)
{
	const struct validation *validation = run->job->result.doc.validation;
	const struct tail *tail = run->records ? NULL : run->points->tail_ns;
	SCOPED(text_free) struct text broken = { 0 };

	if (tail && judge_limit(range_of_percentile(tail->p999_by_time, tail->clock_resolution),
				tail->max_p999, false) == RULE_FAIL)
		text_add(&broken, "%s", latency_limits[LIMIT_P999].key);
	/* The limits come last, and matter most on a line that is cut short. */
	for (size_t i = validation ? validation->rules.count : 0; i-- > 0;) {
		const struct rule_result *rule = &validation->rules.items[i];
		SCOPED_FREE char *name = validation_rule_name(rule);

		if (rule->status == RULE_FAIL)
			text_add_item(&broken, ", ", "%s", name);
	}
	if (broken.length)
		text_add(line, "; broken: %s", broken.bytes);
}

static void show_test_progress(struct test_run *run)
{
	const double elapsed_ns = (double)run->soaks->items->elapsed_ns;
	const uint64_t now_ns = clock_now_ns();
	SCOPED(text_free) struct text line = { 0 };
	uint64_t worst_ns = 0;

	for (size_t i = 0; i < run->soaks->count; i++)
		worst_ns = MAX(worst_ns, run->soaks->items[i].log.samples.max_ns);
	text_add(&line, "%s: worst %s", latency_test_name(run->request->test),
		 units_time((double)worst_ns).text);
	add_broken_rules(&line, run);
	progress_show(line.bytes, elapsed_ns, run->pass->expected_ns);
	if (terminal_is_interactive(stderr) || now_ns < run->line_at_ns)
		return;
	run->line_at_ns = now_ns + LINE_PERIOD_NS;
	error_note("after %s, %s", units_time(elapsed_ns).text, line.bytes);
}

/* The test itself sees a sample that is over the maximum. */
static bool has_broken_a_total(const struct test_run *run)
{
	const struct validation *validation = run->job->result.doc.validation;

	list_for_each(rule, validation->rules)
		if (rule->status == RULE_FAIL &&
		    text_equal(rule->section, latency_tests[run->request->test].section) &&
		    (text_equal(rule->rule, latency_limits[LIMIT_LOST].key) ||
		     text_equal(rule->rule, latency_limits[LIMIT_INTERRUPTIONS].key)))
			return true;
	return false;
}

static int attend(void *context, UNUSED struct error *err)
{
	struct test_run *run = context;

	record(run, LATENCY_RUNNING);
	job_attend(run->job);
	if (run->request->stops_on_fail && has_broken_a_total(run))
		run->soaks->is_breached = true;
	show_test_progress(run);
	return 0;
}

/* Frees run->soaks. */
static int run_test(struct test_run *run, struct error *err)
{
	struct ring_setup *setup = &run->pass->setup;
	struct ring_spec spec = setup->spec;

	spec.tick = attend;
	spec.tick_context = run;
	run->line_at_ns = clock_now_ns() + FIRST_LINE_NS;
	run->job->result.output.checkpoints_all = true;
	for (size_t i = 0; run->points && i < run->soaks->count; i++)
		run->soaks->items[i].log.spike_threshold_ns =
			(uint64_t)(SPIKE_RATIO * run->points[run->records ? i : 0].hop_ns.median);
	if (run->request->is_traced)
		run->sources =
			sources_start(run->request->test, &run->pass->cpus, run->soaks, &spec);
	/* By its own name for them, the tracer leaves out a ring's hops, which would flood it. */
	setup->keeps_names = run->sources && run->request->test == LATENCY_RING;
	activity_begin(&run->span, run->job->machine.root, &run->pass->cpus);

	int rc = soaks_run(run->soaks, &spec, setup->reports, err);

	activity_end(&run->span);
	run->has_ended = true;
	/* The samples of a task that has moved are not its CPU's. */
	if (rc == 0 && (rc = ring_setup_verify(setup, NULL, err)) < 0)
		memset(run->soaks->items, 0, run->soaks->count * sizeof(struct soak));
	if (rc == 0 && run->soaks->is_breached)
		rc = error_set(err, LATENCY_BREACHED, "stopped at the first breach of a maximum");
	record(run, rc ? err->message : NULL);
	sources_stop(run->sources);
	activity_free(&run->span);
	shared_unmap(run->soaks);
	return rc;
}

static bool rings_have_own_cpus(const struct ring_spec *spec)
{
	struct cpuset earlier = { 0 };

	for (unsigned task = 0; spec->cpus && task < ring_tasks(spec); task += spec->members) {
		struct cpuset own = { 0 };

		for (unsigned member = 0; member < spec->members; member++)
			cpuset_add(&own, spec->cpus[task + member]);
		if (cpuset_intersects(&own, &earlier))
			return false;
		earlier = cpuset_or(&earlier, &own);
	}
	return spec->cpus;
}

int tail_measure(const struct latency_request *request, struct job *job, struct long_pass *pass,
		 struct point *point, struct error *err)
{
	const unsigned rings = pass->setup.spec.rings;
	const struct soak_goal goal = {
		.test = soak_ring,
		.samples = isnan(request->time_ns) ? howmany(DEFAULT_HOPS, rings) : 0,
		.elapsed_ns =
			isnan(request->time_ns) ? DEFAULT_TIME_NS : (uint64_t)request->time_ns,
		.has_own_cpus = rings_have_own_cpus(&pass->setup.spec),
	};
	struct test_run run = { request, job, pass, soaks_map(rings, &goal, err), .points = point };

	if (run.soaks)
		return run_test(&run, err);
	point->tail_ns = schema_new(&tail_schema);
	point->tail_ns->reason = alloc_string(err->message);
	return -ENOMEM;
}

/* A ring, or a ring of one, on each target. The caller frees cpus.items. */
static struct planned_point plan_test(const struct latency_request *request,
				      const struct cpuset *targets)
{
	const unsigned members = request->test == LATENCY_RING ? LATENCY_RING_MEMBERS : 1;
	struct planned_point all = plan_on_cpu(members, cpuset_first(targets));

	all.settings.sched = request->sched;
	all.settings.spec.rings = cpuset_count(targets);
	for (unsigned task = 1; task < ring_tasks(&all.settings.spec); task++)
		LIST_ADD(all.cpus, cpuset_nth(targets, task / members));
	return all;
}

/*
 * Setting a test up leaves work for its CPU: a last tick and, before Linux 6.5, an update of vmstat
 * within one interval. On a reserved CPU those may be all that the spin test would see.
 */
static uint64_t settle_ns(const struct latency_request *request, const struct job *job)
{
	int64_t interval_s = 1;

	if (request->test != LATENCY_SPIN ||
	    !cpuset_intersects(&job->targets, &job->machine.topology.reserved))
		return 0;
	sysroot_read_number(job->machine.root, &interval_s, NULL, "/proc/sys/vm/stat_interval");
	return (uint64_t)fmin(((double)interval_s + 1) * 1e9, request->time_ns / TEST_PER_SETTLING);
}

/* A ring or a timer enters the kernel all the time, so tracing slows every sample. */
static int measure_untraced(struct test_run *run, struct soak_goal goal, struct error *err)
{
	const struct ring_spec *spec = &run->pass->setup.spec;

	goal.elapsed_ns = MIN(goal.elapsed_ns, UNTRACED_NS);
	goal.stop_at_ns = 0;

	struct soaks *soaks = soaks_map(spec->rings, &goal, err);

	if (!soaks)
		return -ENOMEM;
	for (size_t i = 0; i < soaks->count; i++)
		soaks->items[i].log.spike_threshold_ns = UINT64_MAX;

	const int rc = soaks_run(soaks, spec, run->pass->setup.reports, err);

	run->untraced_ns = alloc_zeroed(soaks->count, sizeof(*run->untraced_ns));
	for (size_t i = 0; i < soaks->count; i++)
		run->untraced_ns[i] = histogram_percentile_ns(&soaks->items[i].log.samples, 2);
	shared_unmap(soaks);
	return rc;
}

int latency_measure(const struct latency_request *request, struct job *job, struct error *err)
{
	static soak_test *const tests[LATENCY_TEST_COUNT] = {
		[LATENCY_RING] = soak_ring,
		[LATENCY_TIMER] = soak_timer,
		[LATENCY_SPIN] = soak_spin,
	};
	const struct soak_goal goal = {
		.test = tests[request->test],
		.elapsed_ns = (uint64_t)request->time_ns,
		.period_ns = (uint64_t)fmax(request->period_ns, 0),
		.settle_ns = settle_ns(request, job),
		.stop_at_ns =
			request->stops_on_fail ? (uint64_t)fmax(request->limits[LIMIT_MAX], 0) : 0,
		.has_own_cpus = true,
		.locks_memory = true,
	};
	const struct planned_point all = plan_test(request, &job->targets);
	const size_t count = all.settings.spec.rings;
	struct document *doc = &job->result.doc;
	struct long_pass pass;
	struct test_run run = { request, job, &pass };
	int rc = long_pass_open(&pass, job, &all, err);

	if (rc == 0 && request->is_traced && request->test != LATENCY_SPIN)
		rc = measure_untraced(&run, goal, err);
	if (rc == 0 && !(run.soaks = soaks_map(count, &goal, err)))
		rc = -ENOMEM;
	if (rc == 0) {
		for (size_t i = 0; i < count; i++)
			LIST_ADD_RECORD(doc->latency, &latency_schema);
		run.records = doc->latency.items + doc->latency.count - count;
		run.points = request->test == LATENCY_RING ? doc->points.items : NULL;
		long_pass_announce(&pass, latency_test_name(request->test), request->time_ns);
		rc = run_test(&run, err);
	}
	long_pass_close(&pass);
	free(run.untraced_ns);
	free(all.cpus.items);
	return rc;
}
