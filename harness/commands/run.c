/* ctxbench run: a sweep over the axes of the ring. */
#include "harness/commands/command.h"
#include "harness/converge/rounds.h"
#include "harness/invocation/job.h"
#include "harness/measure/points.h"
#include "harness/plan/plan.h"
#include "harness/plan/sweep.h"

#define DEFAULT_PROCESSES "2,4,8,16,32"

static const struct usage usage = {
	.name = "ctxbench run",
	.most_used = "procs size placement cpus output",
	.about = "Checks the host, then measures the cost of a context switch. A ring of tasks "
		 "(its members) passes a token; one pass to the next task is a hop. Every axis "
		 "takes a list, and each combination of values is one point. The points are "
		 "measured again and again, in random order, until each figure is stable.",
	.examples = "  ctxbench run\n"
		    "  ctxbench run --cpus 6 --sched fifo --require-tuned --tail\n"
		    "  ctxbench run --procs 2..64:x2 --size 0,16,64 -o sweep.json -o sweep.html\n"
		    "  ctxbench run --procs 2 --size 1M --placement all --mem local,remote\n"
		    "  ctxbench run --procs 2 --with none,seccomp,ibpb --versus with\n"
		    "  ctxbench run --procs 2 --variant old='./set 0' --variant new='./set 1'\n"
		    "  ctxbench run --resume sweep.json --size 1M\n"
		    "  ctxbench run --baseline yesterday.json -o today.json\n",
};

static int plan_points(struct job *job, struct sweep *sweep, struct error *err)
{
	if (job->options.resume)
		return sweep_extend(sweep, &job->resumed, job->rule.versus, &job->plan, err);
	if (job->baseline.points.count && !sweep_given(sweep))
		return plan_baseline(&job->plan, &job->baseline, err);
	return sweep_plan(sweep, &job->plan, err);
}

static enum status run_main(int argc, char *const *argv)
{
	struct sweep sweep;
	struct passes passes = { 0 };
	struct job job;
	struct error err;
	const struct option_group groups[] = {
		{ "Axes", sweep.options, &sweep },
		{ "Differences", groups_options, &job.rule },
		{ "Extra measurements", passes_options, &passes },
		{ "Going on", resume_options, &job.options },
		{ "Planning", job_plan_options, &job.options },
		JOB_OPTION_GROUPS(&job),
		{ 0 },
	};

	sweep_init(&sweep, DEFAULT_PROCESSES);
	job_init(&job, &rule_usual_defaults);

	int rc = options_parse(&usage, groups, argc, argv, NULL, &err);

	if (rc == 0)
		rc = resume_open(&job, &usage, groups, &err);
	if (rc == 0)
		rc = job_open(&job, &err);
	if (rc == 0)
		rc = plan_points(&job, &sweep, &err);
	if (!job.rule.versus && job.plan.variants.count > 1)
		job.rule.versus = AXIS_BIT(AXIS_VARIANT);
	if (rc == 0)
		rc = points_measure(&job, &err);
	if (rc == 0)
		rc = passes_run(&passes, &job, &err);
	sweep_free(&sweep);
	return job_close(&job, rc, &err);
}

const struct command run_command = { "run", "measure the cost of a context switch, or sweep it",
				     run_main };
