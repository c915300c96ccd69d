/* ctxbench validate: a host against a policy, with every target CPU measured. */
#include "harness/commands/command.h"
#include "harness/latency/signoff.h"

struct request {
	const char *policy;
	struct check_options checks;
	struct signoff_options signoff;
};

static const struct usage usage = {
	.name = "ctxbench validate",
	.most_used = "policy cpus tail-time load output",
	.refused = "tune require-tuned",
	.about =
		"Signs off a tuned host. Runs the checks, then each latency test on all target "
		"CPUs "
		"at once, then the checks again, and gives one verdict. In the ring test two "
		"processes pass a token, in the timer test a thread sleeps until each period, and "
		"in "
		"the spin test a thread reads the clock without a pause. The targets come from "
		"--cpus or the policy; by default they are the reserved CPUs. With a policy, only "
		"its rules decide, and an option that weakens it prevents a pass. Without one, the "
		"five core checks must pass, the switch cost must be stable, and no delay may be "
		"over 100us.",
	.examples =
		"  ctxbench validate\n"
		"  ctxbench validate --policy site.ini -o signoff.html -o signoff.json\n"
		"  ctxbench validate --cpus 4-5 --test timer,spin --tail-time 12h --stop-on-fail\n",
};

static int option_tests(void *field, const char *value, struct error *err)
{
	struct word_list *tests = field;
	int rc = list_parse_words(value, tests, err);

	for (size_t i = 0; rc >= 0 && i < tests->count; i++)
		rc = choice_find(latency_test_name, "test", tests->items[i], err);
	return MIN(rc, 0);
}

static int option_sched(void *field, const char *value, struct error *err)
{
	return sched_parse(value, field, err);
}

static const struct option_spec validate_options[] = {
	{ "policy", "FILE", "judge by the rules in FILE, as 'envcheck policy' writes them",
	  option_string, offsetof(struct request, policy) },
	{ "test", "LIST", "the tests to run (default: those that the policy has, or all)",
	  option_tests, offsetof(struct request, signoff.tests), latency_test_name },
	{ "tail-time", "T",
	  "run each test for this long (default: its section's time, or 10s; without a section, "
	  "5s)",
	  option_duration, offsetof(struct request, signoff.time_ns) },
	{ "period", "T", "the period of the timer test (default: the policy's, or 200us)",
	  policy_set_period, offsetof(struct request, signoff.period_ns) },
	{ "sched", "POLICY",
	  "the scheduling policy of every test, such as fifo:90 (default: the one in the policy "
	  "file; or fifo:80 for the timer, and other for the rest)",
	  option_sched, offsetof(struct request, signoff.sched), sched_name },
	{ "load", "COMMAND", "run this shell command on the housekeeping CPUs during the tests",
	  option_string, offsetof(struct request, signoff.load) },
	{ "stop-on-fail", NULL, "end as soon as max, max-lost or max-interruptions is broken",
	  option_flag, offsetof(struct request, signoff.stops_on_fail) },
	{ "trace", NULL,
	  "name the sources of spikes in the ring and timer tests, as in the spin test",
	  option_flag, offsetof(struct request, signoff.traces_all) },
	{ "own-irqs", "LIST", "IRQs that the work needs on the targets, by device, name or number",
	  option_words, offsetof(struct request, checks.own_irqs) },
	{ 0 },
};

/* NULL if there are none. They are taken like --cpus: the inherited affinity often lacks them. */
static char *list_reserved(const char *directory)
{
	struct topology topology;
	struct sysroot *root;
	char *list = NULL;

	if (sysroot_open(directory, &root, NULL) < 0)
		return NULL;
	topology_read(root, &topology);
	if (!cpuset_is_empty(&topology.reserved))
		list = cpuset_format_list(&topology.reserved);
	topology_free(&topology);
	sysroot_close(root);
	return list;
}

static int validate(const struct request *request, const struct policy *policy, struct job *job,
		    struct error *err)
{
	const bool cpus_are_the_policys = !job->options.cpus && policy->cpus;
	SCOPED_FREE char *reserved =
		job->options.cpus || policy->cpus ? NULL : list_reserved(job->options.root);
	struct cpuset targets;

	if (job->options.tune)
		return error_set(err, -EINVAL,
				 "--tune cannot be used here, because its settings end with the "
				 "command: run 'envcheck tune' first");
	if (job->options.require_tuned)
		return error_set(err, -EINVAL,
				 "--require-tuned cannot be used here, because the policy decides: "
				 "name the checks in its key 'require'");
	if (cpus_are_the_policys)
		job->options.cpus = policy->cpus;
	if (reserved)
		job->options.cpus = reserved;
	job->options.checks = &policy->checks;

	int rc = job_open(job, err);

	if (rc == 0)
		rc = topology_choose_targets(&job->machine.topology, job->options.cpus, &targets,
					     err);
	if (rc < 0 && cpus_are_the_policys && job->machine.cpus_refused)
		error_prefix(err, "%s", policy->path);
	if (rc < 0 && reserved && job->machine.cpus_refused)
		error_prefix(err, "without --cpus, the targets are all reserved CPUs (%.60s)",
			     reserved);
	if (reserved)
		job->options.cpus = NULL;
	return rc < 0 ? rc : signoff_run(&request->signoff, policy, &targets, job, err);
}

static enum status validate_main(int argc, char *const *argv)
{
	struct request request = { .checks.idle_latency_ns = NAN,
				   .signoff = { .time_ns = NAN, .period_ns = NAN } };
	struct policy policy = { 0 };
	struct job job;
	struct error err;
	const struct option_group groups[] = {
		{ "Validating", validate_options, &request },
		JOB_OPTION_GROUPS(&job),
		{ 0 },
	};

	job_init(&job, &rule_usual_defaults);

	int rc = options_parse(&usage, groups, argc, argv, NULL, &err);

	if (rc == 0)
		rc = policy_read(request.policy, &policy, &err);
	if (rc == 0) {
		policy_overrule(&policy, &request.checks);
		rc = validate(&request, &policy, &job, &err);
	}
	check_options_free(&request.checks);

	const enum status status = job_close(&job, rc, &err);

	list_free_words(&request.signoff.tests);
	policy_free(&policy);
	return status;
}

const struct command validate_command = { "validate",
					  "check and measure each target CPU against a policy",
					  validate_main };
