/* ctxbench validate: a host against a policy, with every target CPU measured. */
#include "harness/commands/command.h"
#include "harness/latency/measure.h"
#include "harness/latency/rules.h"
#include "harness/measure/points.h"

#define MEMBERS 2
#define DEFAULT_SCHED "other"
#define DEFAULT_TIME_NS 10e9

struct request {
	const char *policy;
	const char *sched;
	double time_ns;
};

static const struct usage usage = {
	.name = "ctxbench validate",
	.about =
		"Validates a tuned host. Runs the checks and measures the cost of a switch on each "
		"target CPU. Then times single hops on all of them at once, and gives one verdict "
		"by the policy. The targets come from --cpus, or else from the policy; by default "
		"they are the isolated CPUs. With a policy, only its rules decide. Without one, "
		"the five core checks must pass and the cost on each CPU must be stable.",
	.examples = "  ctxbench validate\n"
		    "  ctxbench validate --policy site.ini -o signoff.html -o signoff.json\n"
		    "  ctxbench validate --policy site.ini --cpus 4-5 --tail-time 30s\n",
};

static const struct option_spec validate_options[] = {
	{ "policy", "FILE", "judge by the rules in FILE, as 'envcheck policy' writes them",
	  option_string, offsetof(struct request, policy) },
	{ "tail-time", "T", "time single hops for this long (default: the policy's time, or 10s)",
	  option_duration, offsetof(struct request, time_ns) },
	{ "sched", "POLICY",
	  "the scheduling policy, such as fifo:90 (default: the one in the policy file, or other)",
	  option_string, offsetof(struct request, sched), sched_name },
	{ 0 },
};

static struct latency_trial trial_of(const struct request *request, const struct policy *policy)
{
	const struct latency_rules *rules = &policy->latency;
	const char *sched = request->sched ? request->sched : rules->sched;
	const double time_ns = isnan(request->time_ns) ? rules->time_ns : request->time_ns;

	return (struct latency_trial){ rules, .sched = sched ? sched : DEFAULT_SCHED,
				       .time_ns = isnan(time_ns) ? DEFAULT_TIME_NS : time_ns,
				       .requires_stable = !policy->path };
}

static int open_job(struct job *job, const struct policy *policy, struct cpuset *targets,
		    struct error *err)
{
	const bool cpus_are_the_policys = !job->options.cpus && policy->cpus;

	if (job->options.tune)
		return error_set(err, -EINVAL,
				 "--tune cannot be used here, because its settings end with the "
				 "command: run 'envcheck tune' first");
	if (cpus_are_the_policys)
		job->options.cpus = policy->cpus;
	job->options.checks = &policy->checks;

	int rc = job_open(job, err);

	if (rc == 0)
		rc = topology_choose_targets(&job->machine.topology, job->options.cpus, targets,
					     err);
	if (rc < 0 && cpus_are_the_policys && job->machine.cpus_refused)
		error_prefix(err, "%s", policy->path);
	return rc;
}

static int plan_each_cpu(struct plan *plan, const struct latency_trial *trial, struct error *err)
{
	struct config config; /* owns nothing */

	schema_init(&config_schema, &config);
	config.processes = MEMBERS;
	config.sched = (char *)trial->sched;
	cpuset_for_each(cpu, &trial->targets) {
		const int rc = plan_add_pair(plan, &config, cpu, cpu, err);

		if (rc < 0)
			return rc;

		const struct point *point = &plan->doc->points.items[plan->doc->points.count - 1];

		if (point->status == FIGURE_SKIPPED)
			return error_set(err, -EINVAL, "%s; name the targets with --cpus",
					 point->reason);
	}
	return 0;
}

/* The costs are taken a CPU at a time, as `run` takes them, so that SMT siblings are at rest. */
static int measure(struct job *job, const struct latency_trial *trial, struct error *err)
{
	const struct document *doc = &job->result.doc;
	const int rc = points_measure(job, err);

	for (size_t i = 0; i < doc->points.count; i++)
		if (rc < 0 || !long_pass_suits(&doc->points.items[i]))
			return rc;
	return tail_measure_at_once(&(struct tail_request){ trial->time_ns, NAN }, job, err);
}

/* A host that refuses the scheduling policy still has checks and facts to be judged by. */
static int check_only(struct job *job, const struct cpuset *targets, struct error *err)
{
	struct document *doc = &job->result.doc;

	while (doc->points.count)
		schema_clear(&point_schema, &doc->points.items[--doc->points.count]);
	return job_begin(job, targets, err);
}

static int validate(const struct request *request, const struct policy *policy, struct job *job,
		    struct error *err)
{
	struct latency_trial trial = trial_of(request, policy);
	struct document *doc = &job->result.doc;
	struct error refusal;
	int rc = open_job(job, policy, &trial.targets, err);

	if (rc == 0)
		rc = plan_each_cpu(&job->plan, &trial, err);
	if (rc < 0)
		return rc;
	rc = measure(job, &trial, err);
	if (rc == -EPERM && !job->begun) {
		refusal = *err;
		trial.obstacle = refusal.message;
		rc = check_only(job, &trial.targets, err);
	}
	if (!job->begun)
		return rc;
	trial.points = doc->points.items;
	trial.count = doc->points.count;
	doc->kind = doc->points.count ? DOCUMENT_SIGNOFF : DOCUMENT_CHECKS;
	doc->validation = policy_judge(policy, &doc->hosts.items[0]);
	policy_note_idle_rules(policy, doc);
	latency_judge(&trial, doc->validation);
	return rc;
}

static enum status validate_main(int argc, char *const *argv)
{
	struct request request = { .time_ns = NAN };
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
	if (rc == 0)
		rc = validate(&request, &policy, &job, &err);

	const enum status status = job_close(&job, rc, &err);

	policy_free(&policy);
	return status;
}

const struct command validate_command = { "validate",
					  "check and measure each target CPU against a policy",
					  validate_main };
