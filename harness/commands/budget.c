/* ctxbench budget: a cost at a rate, as a share of a core. */
#include "harness/measure/budget/budget.h"
#include "common/cli/program.h"
#include "harness/commands/command.h"
#include "harness/measure/ops/ops.h"

static const struct usage usage = {
	.name = "ctxbench budget",
	.most_used = "pid cgroup interval output",
	.operands = "[-- COMMAND...]",
	.about = "Samples how often this host or a service switches tasks, measures the cost of "
		 "one switch, and says how much of a core the switches take. A service is a list "
		 "of processes, a cgroup, or a COMMAND to run. The COMMAND's output goes to "
		 "standard error. A service's system calls and page faults are counted too, if the "
		 "kernel allows it. With --op it measures the cost of the operations in each "
		 "request instead.",
	.examples = "  ctxbench budget\n"
		    "  ctxbench budget --pid 4242 --interval 10s\n"
		    "  ctxbench budget --cgroup system.slice/nginx.service\n"
		    "  ctxbench budget -- make -j8\n"
		    "  ctxbench budget --rate 50000 --cost 1.8us\n"
		    "  ctxbench budget --rate 200k --op clock-vdso:4,read-1,context-switch:2\n",
};

/* The rate comes first, so that the ring's switches are no part of it. */
static int draw_up(struct job *job, const struct budget_request *request, struct error *err)
{
	struct budget budget;
	int rc = 0;

	schema_init(&budget_schema, &budget);
	budget.host = job->begun ? 0 : UNKNOWN_COUNT;
	budget.event = alloc_string(request->items.list.count ? BUDGET_REQUEST : BUDGET_SWITCH);
	budget.rate_per_second = request->rate_per_second;
	if (budget_request_needs_sample(request))
		rc = sample_rate(job, request, &budget, err);
	else if (!isnan(request->rate_per_second))
		budget.rate_source = alloc_string(BUDGET_GIVEN);
	if (rc == 0)
		rc = cost_find(job, request, &budget, err);
	if (rc < 0 && (isnan(budget.sampled_ns) || !budget.rate_source)) {
		schema_clear(&budget_schema, &budget);
		return rc;
	}
	if (rc < 0) /* the sample may be hard to repeat, so it is kept without a cost */
		budget.reason = alloc_printf("the cost was not measured: %s", err->message);
	budget_settle(&budget);
	job->result.doc.kind = DOCUMENT_BUDGET;
	LIST_ADD(job->result.doc.budgets, budget);
	return rc == 0 && program_interrupted() ? error_set(err, -EINTR, "interrupted") : rc;
}

/* Plain arithmetic says nothing of this host, so its document names none. */
static int calculate(struct job *job, const struct budget_request *request, struct error *err)
{
	const int rc = draw_up(job, request, err);

	schema_clear(&host_schema, &job->result.doc.hosts.items[--job->result.doc.hosts.count]);
	return rc < 0 ? rc : output_write(&job->result.output, &job->result.doc, err);
}

static int work(struct job *job, const struct budget_request *request, struct error *err)
{
	const struct job_options *options = &job->options;
	const bool concerns_host = budget_request_needs_sample(request) ||
				   isnan(request->cost_ns) || options->labels.count ||
				   options->require_tuned;

	if (output_check_plan(&job->result.output, &job->result.doc, isnan(request->cost_ns), err) <
	    0)
		return -EINVAL;
	if (!concerns_host)
		return calculate(job, request, err);

	const int rc = ops_begin(job, err);

	return rc < 0 ? rc : draw_up(job, request, err);
}

static enum status budget_main(int argc, char *const *argv)
{
	struct budget_request request = budget_request_defaults;
	struct job job;
	struct error err;
	const struct option_group groups[] = {
		{ "What to measure", budget_options, &request },
		JOB_OPTION_GROUPS(&job),
		{ 0 },
	};

	job_init(&job, &ops_defaults);

	const int own_argc = budget_request_take_command(&request, argc, argv);
	int rc = options_parse(&usage, groups, own_argc, argv, NULL, &err);

	if (rc == 0)
		rc = budget_request_check(&request, &err);
	if (rc == 0)
		rc = job_open(&job, &err);
	if (rc == 0)
		rc = work(&job, &request, &err);
	budget_request_free(&request);
	return job_close(&job, rc, &err);
}

const struct command budget_command = { "budget",
					"estimate how much of a core context switches take",
					budget_main };
