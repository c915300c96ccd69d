/* ctxbench matrix: the hop time between pairs of CPUs. */
#include <stdlib.h>

#include "harness/commands/command.h"
#include "harness/measure/points.h"
#include "harness/plan/placement.h"
#include "harness/plan/plan.h"

static const struct usage usage = {
	.name = "ctxbench matrix",
	.most_used = "cpus transport output",
	.about = "Measures how long it takes a task on one CPU to hand a token to a task on "
		 "another, "
		 "for each pair of CPUs, and draws a heat map with the CPUs in topology order.",
	.examples = "  ctxbench matrix\n"
		    "  ctxbench matrix --transport futex,spin\n"
		    "  ctxbench matrix --cpus 0-31 --all-pairs -o matrix.html\n",
};

struct request {
	bool all_pairs;
	struct word_list transports;
};

static int option_transports(void *field, const char *value, struct error *err)
{
	const int rc = settings_add_words(AXIS_TRANSPORT, value, field, err);

	if (rc == 0 && list_has_word(field, yield_transport.name))
		return error_set(err, -EINVAL, "yield works on one CPU: use 'ctxbench run'");
	return rc;
}

static const char *pair_transport_name(size_t index)
{
	for (size_t i = 0; transport_name(i); i++)
		if (transport_at(i) != &yield_transport && !index--)
			return transport_name(i);
	return NULL;
}

static const struct option_spec matrix_options[] = {
	{ "transport", "LIST", "how the token is passed (default pipe)", option_transports,
	  offsetof(struct request, transports), pair_transport_name },
	{ "all-pairs", NULL,
	  "with over 16 CPUs, measure every pair and not only representative ones", option_flag,
	  offsetof(struct request, all_pairs) },
	{ 0 },
};

static int add_cell(struct plan *plan, struct cpu_pair pair, char *transport, struct error *err)
{
	const struct topology *topology = &plan->machine->topology;
	const char *relation =
		placement_name(placement_relation(topology, pair.cpus[0], pair.cpus[1]));
	struct config config; /* owns nothing */

	schema_init(&config_schema, &config);
	config.processes = 2;
	config.transport = transport;
	config.placement = (char *)(relation ? relation : "cross-cpu");
	config.numa_distance = placement_distance(topology, pair.cpus[0], pair.cpus[1]);
	return plan_add_pair(plan, &config, pair.cpus[0], pair.cpus[1], err);
}

static int plan_cells(struct job *job, const struct request *request, struct error *err)
{
	const size_t cpus = cpuset_count(&job->machine.candidates);
	struct cpu_pairs pairs;

	if (cpus < 2)
		return error_set(err, -EINVAL,
				 "a matrix needs two CPUs, but only one is available");

	int rc = pairs_choose(&job->machine.topology, &job->machine.candidates, request->all_pairs,
			      &pairs, err);

	list_for_each(transport, request->transports)
		for (size_t i = 0; i < pairs.list.count && rc == 0; i++)
			rc = add_cell(&job->plan, pairs.list.items[i], *transport, err);
	if (pairs.list.count < cpus * (cpus - 1) / 2)
		document_add_finding(&job->result.doc, 0, "representative-pairs", false,
				     "These are %zu representative pairs of the %zu that %zu CPUs "
				     "make; --all-pairs measures them all.",
				     pairs.list.count, cpus * (cpus - 1) / 2, cpus);
	free(pairs.list.items);
	return rc;
}

static enum status matrix_main(int argc, char *const *argv)
{
	struct request request = { 0 };
	struct job job;
	struct error err;
	const struct option_group groups[] = {
		{ "Pairs", matrix_options, &request },
		{ "Planning", job_plan_options, &job.options },
		JOB_OPTION_GROUPS(&job),
		{ 0 },
	};

	job_init(&job, &rule_usual_defaults);

	int rc = options_parse(&usage, groups, argc, argv, NULL, &err);

	if (!request.transports.count)
		list_add_word(&request.transports, pipe_transport.name);
	if (rc == 0)
		rc = job_open(&job, &err);
	if (rc == 0)
		rc = plan_cells(&job, &request, &err);
	if (rc == 0)
		rc = points_measure(&job, &err);
	list_free_words(&request.transports);
	return job_close(&job, rc, &err);
}

const struct command matrix_command = { "matrix", "measure the hop time between pairs of CPUs",
					matrix_main };
