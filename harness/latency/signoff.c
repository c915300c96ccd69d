#include "harness/latency/signoff.h"

#include <sys/mman.h>

#include "common/cli/program.h"
#include "common/host/affinity.h"
#include "common/units.h"
#include "envcheck/host/activity.h"

#define SECTION_TIME_NS 10e9 /* of a test whose section states none */

struct signoff {
	const struct policy *policy;
	struct job *job;
	struct cpuset targets;
	struct cpuset housekeeping; /* where we may run meanwhile; empty if all are targets */
	struct test_plan plans[LATENCY_TEST_COUNT];
	struct load load;
	struct host *after; /* NULL, or the host as it was after the tests */
	bool has_ended;	    /* the tests and the checks after them, without an interrupt */
};

static bool states_any_test(const struct policy *policy)
{
	for (size_t i = 0; i < LATENCY_TEST_COUNT; i++)
		if (policy->tests[i].is_stated)
			return true;
	return false;
}

/* An option wins over the policy, and the policy over the default. */
static double first_given(double option, double policy, double by_default)
{
	return !isnan(option) ? option : !isnan(policy) ? policy : by_default;
}

static struct latency_request request_of(enum latency_test test,
					 const struct signoff_options *options,
					 const struct test_rules *rules)
{
	const struct latency_test_spec *spec = &latency_tests[test];
	struct latency_request request = {
		.test = test,
		.sched = options->sched.name ? options->sched : rules->sched,
		.time_ns = first_given(options->time_ns, rules->time_ns,
				       rules->is_stated ? SECTION_TIME_NS : POLICY_DEFAULT_TIME_NS),
		.period_ns = spec->period_ns > 0 ? first_given(options->period_ns, rules->period_ns,
							       spec->period_ns)
						 : NAN,
		.stops_on_fail = options->stops_on_fail,
		.is_traced = test == LATENCY_SPIN || options->traces_all,
	};

	if (!request.sched.name)
		sched_parse(spec->sched, &request.sched, NULL);
	for (size_t i = 0; i < LATENCY_LIMIT_COUNT; i++)
		request.limits[i] = rules->limits[i];
	if (!rules->is_stated)
		request.limits[LIMIT_MAX] = POLICY_DEFAULT_MAX_NS;
	return request;
}

/*
 * Against what the section alone would run, with its defaults. Any other period or scheduling
 * policy may be the easier one: that depends on the host.
 */
static void judge_overrides(const struct test_plan *plan, const struct test_rules *rules,
			    struct validation *validation)
{
	static const struct signoff_options none = { .time_ns = NAN, .period_ns = NAN };
	const struct latency_request *request = &plan->request;
	const struct latency_request own = request_of(request->test, &none, rules);
	const struct latency_test_spec *test = &latency_tests[request->test];
	SCOPED_FREE char *used = sched_format(&request->sched);
	SCOPED_FREE char *stated = sched_format(&own.sched);

	if (!rules->is_stated)
		return;
	if (!plan->is_chosen) {
		validation_override(validation, test->section, "test", "that it runs",
				    "--test without %s", test->name);
		return;
	}
	if (request->time_ns < own.time_ns)
		validation_override(validation, test->section, "time", units_time(own.time_ns).text,
				    "--tail-time %gs", request->time_ns / 1e9);
	if (!text_equal(used, stated))
		validation_override(validation, test->section, "sched", stated, "--sched %s", used);
	if (!isnan(own.period_ns) && request->period_ns != own.period_ns)
		validation_override(validation, test->section, "period",
				    units_time(own.period_ns).text, "--period %gus",
				    request->period_ns / 1e3);
}

/* The best that the caller may use: off the targets' cores, or not reserved, or just no target. */
static struct cpuset find_housekeeping(const struct machine *machine, const struct cpuset *targets)
{
	struct subject *subject = subject_read(machine->root, &machine->topology, targets);
	const struct housekeeping housekeeping = subject->housekeeping;
	struct cpuset permitted = { 0 };

	subject_free(subject);
	affinity_permitted(&permitted, NULL);
	if (cpuset_intersects(&permitted, &housekeeping.destination))
		return cpuset_and(&permitted, &housekeeping.destination);
	if (cpuset_intersects(&permitted, &housekeeping.cpus))
		return cpuset_and(&permitted, &housekeeping.cpus);
	return cpuset_minus(&permitted, targets);
}

/* A host that refuses a test's scheduling policy still has its other rules to be judged by. */
static int plan_tests(struct signoff *signoff, const struct signoff_options *options,
		      struct error *err)
{
	const struct policy *policy = signoff->policy;
	struct error refusal;

	for (enum latency_test test = 0; test < LATENCY_TEST_COUNT; test++) {
		struct test_plan *plan = &signoff->plans[test];

		plan->request = request_of(test, options, &policy->tests[test]);
		plan->is_chosen =
			options->tests.count
				? list_has_word(&options->tests, latency_test_name(test))
				: policy->tests[test].is_stated || !states_any_test(policy);
		plan->has_time_rule = plan->request.time_ns >= policy->tests[test].time_ns;
		if (!plan->is_chosen || !plan->request.sched.priority)
			continue;
		if (test == LATENCY_SPIN && cpuset_is_empty(&signoff->housekeeping))
			return error_set(
				err, -EINVAL,
				"a real-time spin test could lock up this host, so it needs a "
				"CPU outside the targets to watch it");
		if (machine_require_sched(&signoff->job->machine, &plan->request.sched, &refusal) <
		    0)
			plan->obstacle = alloc_printf("not measured: %s", refusal.message);
	}
	if (!isnan(options->period_ns) && !signoff->plans[LATENCY_TIMER].is_chosen)
		return error_set(err, -EINVAL,
				 "--period is for the timer test, which is not to run");
	return 0;
}

static bool will_run(const struct test_plan *plan)
{
	return plan->is_chosen && !plan->obstacle;
}

/* A fact must hold both before and after the tests. */
static void keep_worse_rules(struct validation *validation, const struct policy *policy,
			     const struct host *after)
{
	SCOPED_FREE struct validation *later = policy_judge(policy, after);

	for (size_t i = 0; i < MIN(validation->rules.count, later->rules.count); i++) {
		struct rule_result *rule = &validation->rules.items[i];

		if (rule_status_worse(rule->status, later->rules.items[i].status) != rule->status) {
			schema_clear(&rule_result_schema, rule);
			schema_copy(&rule_result_schema, rule, &later->rules.items[i]);
		}
	}
	validation->verdict = rule_status_worse(validation->verdict, later->verdict);
	schema_clear(&validation_schema, later);
}

/* Brings the verdict up to date. It is no pass until the last check has ended. */
static void judge(void *context)
{
	struct signoff *signoff = context;
	struct document *doc = &signoff->job->result.doc;

	if (doc->validation)
		schema_clear(&validation_schema, doc->validation);
	free(doc->validation);
	doc->validation = policy_judge(signoff->policy, &doc->hosts.items[0]);
	if (signoff->after)
		keep_worse_rules(doc->validation, signoff->policy, signoff->after);
	if (!signoff->policy->path && signoff->plans[LATENCY_RING].is_chosen)
		rules_judge_stability(&signoff->targets, doc, doc->validation);
	load_judge(&signoff->load, doc->validation);
	for (size_t i = 0; i < LATENCY_TEST_COUNT; i++) {
		struct test_plan *plan = &signoff->plans[i];
		const size_t before = doc->validation->rules.count;

		judge_overrides(plan, &signoff->policy->tests[i], doc->validation);
		plan->is_weakened = doc->validation->rules.count > before;
		if (plan->is_chosen)
			rules_judge_test(plan, &signoff->targets, doc, doc->validation);
	}
	if (!signoff->has_ended && doc->validation->verdict == RULE_PASS)
		validation_add(doc->validation,
			       &(struct rule_result){ .section = "checks",
						      .rule = "after the tests",
						      .status = RULE_INCONCLUSIVE,
						      .wanted = "that the checks run again",
						      .observed = "they did not finish" });
}

/* The CPUs take turns, as in `run`, so that SMT siblings are at rest. This begins the job. */
static int measure_costs(struct signoff *signoff, struct error *err)
{
	struct test_plan *plan = &signoff->plans[LATENCY_RING];
	const struct document *doc = &signoff->job->result.doc;
	SCOPED_FREE char *sched = sched_format(&plan->request.sched);
	struct config config; /* owns nothing */
	int rc = 0;

	schema_init(&config_schema, &config);
	config.processes = LATENCY_RING_MEMBERS;
	config.sched = sched;
	cpuset_for_each(cpu, &signoff->targets)
		if (rc == 0)
			rc = plan_add_pair(&signoff->job->plan, &config, cpu, cpu, err);
	if (rc == 0)
		rc = points_measure(signoff->job, err);
	list_for_each(point, doc->points)
		if (rc == 0 && !plan->obstacle && !long_pass_suits(point))
			plan->obstacle = alloc_printf("not measured: %s",
						      point->reason ?: "the ring gave no figure");
	return rc;
}

static int rank_of(const struct check_result *check)
{
	static const int ranks[] = { [CHECK_UNKNOWN] = 1, [CHECK_WARN] = 2, [CHECK_FAIL] = 3 };

	return ranks[check->status];
}

/* The host keeps the worse result of each check. */
static void check_again(struct signoff *signoff, const struct host_activity *whole_time)
{
	const struct machine *machine = &signoff->job->machine;
	struct document *doc = &signoff->job->result.doc;
	struct host *host = &doc->hosts.items[0];
	struct host *after = signoff->after = schema_new(&host_schema);
	struct check_options options = signoff->policy->checks;

	options.whole_time = whole_time;
	host_describe(machine->root, &machine->topology, &signoff->targets, after);
	checks_run(machine->root, &machine->topology, &signoff->targets, &options, after);
	for (size_t i = 0; i < MIN(host->checks.count, after->checks.count); i++) {
		struct check_result *before = &host->checks.items[i];
		const struct check_result *later = &after->checks.items[i];

		if (rank_of(later) <= rank_of(before))
			continue;
		if (list_has_word(&options.required, later->id))
			document_add_finding(
				doc, 0, "check-changed", true,
				"The check '%s' was worse after the tests than before them.",
				later->id);
		schema_clear(&check_result_schema, before);
		schema_copy(&check_result_schema, before, later);
	}
}

static int run_tests(struct signoff *signoff, struct error *err)
{
	struct job *job = signoff->job;
	struct host_activity whole_time;
	struct cpuset own_cpus;
	int rc = affinity_get(&own_cpus, err);

	if (affinity_set(&signoff->housekeeping, NULL) < 0)
		document_add_finding(&job->result.doc, 0, "no-housekeeping-cpu", true,
				     "Every CPU is a target, so ctxbench itself interrupts one of "
				     "them each second. Leave a CPU out with --cpus.");
	/* This reads our program from the disk here, so that no target has to. */
	if (mlockall(MCL_CURRENT) == 0)
		munlockall();
	if (rc == 0)
		rc = load_start(&signoff->load, err);
	host_activity_begin(job->machine.root, &signoff->targets, &whole_time);
	for (size_t i = 0; rc == 0 && i < LATENCY_TEST_COUNT; i++)
		if (will_run(&signoff->plans[i]))
			rc = latency_measure(&signoff->plans[i].request, job, err);
	host_activity_end(job->machine.root, &whole_time);
	load_stop(&signoff->load);
	affinity_set(&own_cpus, NULL);
	check_again(signoff, &whole_time); /* Ctrl-C is a usual way to end a soak */
	host_activity_free(&whole_time);
	/* An interrupt cuts the checks' window and their tests short. */
	if (rc == 0 && program_interrupted())
		rc = error_set(err, -EINTR, "interrupted");
	signoff->has_ended = rc == 0;
	return MIN(rc, 0);
}

static void note_unlocked_memory(struct document *doc)
{
	list_for_each(latency, doc->latency) {
		if (latency->samples > 0 && !latency->memory_locked) {
			document_add_finding(
				doc, 0, "memory-not-locked", false,
				"The tests could not lock their memory, so a page fault "
				"may show as a spike. Raise 'ulimit -l', or run as root.");
			return;
		}
	}
}

/* Every target must be measured, so none may be left out as `run` would do. */
static int check_targets(struct job *job, const struct cpuset *targets, struct error *err)
{
	const struct cpuset barred = cpuset_minus(targets, &job->machine.candidates);
	int rc = cpu_use_check(&job->machine, targets, err)
			 ?: cpu_use_check_bound(&job->machine, targets, err);

	if (rc < 0 && job->options.force) {
		document_add_finding(&job->result.doc, 0, "cpu-in-use", true,
				     "Other work was using a target. With --force the tests ran "
				     "beside it, so each may have delayed the other.");
		rc = 0;
	}
	if (rc < 0 || cpuset_is_empty(&barred))
		return rc;
	return error_set(err, -EINVAL,
			 "this process may not use CPU %d; name the targets with --cpus",
			 cpuset_first(&barred));
}

int signoff_run(const struct signoff_options *options, const struct policy *policy,
		const struct cpuset *targets, struct job *job, struct error *err)
{
	struct signoff signoff = { policy, job, *targets,
				   find_housekeeping(&job->machine, targets) };
	struct document *doc = &job->result.doc;
	int rc = check_targets(job, targets, err);

	if (rc == 0)
		rc = plan_tests(&signoff, options, err);
	if (rc == 0)
		rc = load_plan(&signoff.load, options->load, &signoff.housekeeping, err);
	/* The first save comes at once, so that no file goes on showing an earlier pass. */
	doc->kind = DOCUMENT_SIGNOFF;
	doc->plans_timer_test = signoff.plans[LATENCY_TIMER].is_chosen;
	job->result.output.checkpoints_all = true;
	job->result.save_at_ns = job->result.began_ns;
	job->judge = judge;
	job->judge_context = &signoff;
	if (rc == 0)
		rc = will_run(&signoff.plans[LATENCY_RING]) ? measure_costs(&signoff, err)
							    : job_begin(job, targets, err);
	if (rc == 0)
		rc = run_tests(&signoff, err);
	if (job->begun) {
		judge(&signoff);
		policy_note_idle_rules(policy, doc);
		note_unlocked_memory(doc);
	}
	job->judge = NULL;
	for (size_t i = 0; i < LATENCY_TEST_COUNT; i++)
		free(signoff.plans[i].obstacle);
	if (signoff.after)
		schema_clear(&host_schema, signoff.after);
	free(signoff.after);
	return rc;
}
