/* ctxbench explain: the parts of a hop. */
#include "results/analysis/analysis.h"

#include "harness/commands/command.h"
#include "harness/measure/points.h"
#include "lat/ops/op.h"

static const struct usage usage = {
	.name = "ctxbench explain",
	.most_used = "cpus with output",
	.about = "Says where the time of a hop between two processes on one CPU goes: the kernel's "
		 "entry, the pipe, the bare switch, the wake-up and the address space. The parts "
		 "are "
		 "differences between rings that run in pairs, so this needs no root and no "
		 "counters. It also gives the figure that 'perf bench sched pipe' would print. "
		 "'ctxbench compare' of two results names the part that grew.",
	.examples = "  ctxbench explain\n"
		    "  ctxbench explain --cpus 6 --sched fifo -o parts.json -o parts.svg\n"
		    "  ctxbench explain --with ibpb\n",
};

static const struct rule_defaults defaults = { .min_time_ns = 1e9, .max_time_ns = 4e9 };

/* As a point keeps it. The field is a word of a struct config. */
static int set_word(enum axis axis, char **field, const char *value, struct error *err)
{
	SCOPED(list_free_words) struct word_list words = { 0 };
	const int rc = settings_add_words(axis, value, &words, err);

	if (rc < 0)
		return rc;
	if (words.count != 1)
		return error_set(err, -EINVAL,
				 "give one value; 'ctxbench compare' compares two results");
	free(*field);
	*field = alloc_string(words.items[0]);
	return 0;
}

static int option_sched(void *field, const char *value, struct error *err)
{
	return set_word(AXIS_SCHED, field, value, err);
}

static int option_with(void *field, const char *value, struct error *err)
{
	return set_word(AXIS_WITH, field, value, err);
}

static const struct option_spec ring_options[] = {
	{ "sched", "POLICY", "the scheduling policy, as in fifo or fifo:90 (default other)",
	  option_sched, offsetof(struct config, sched), sched_name },
	{ "with", "VALUE", "a feature or load to add to every ring; a+b applies both", option_with,
	  offsetof(struct config, with), with_name },
	{ 0 },
};

static int plan_rings(struct job *job, struct config config, struct error *err)
{
	static const struct {
		char *tasks, *transport;
	} rings[EXPLAINED_RINGS] = {
		[RING_OF_PROCESSES] = { "process", "pipe" },
		[RING_OF_THREADS] = { "thread", "pipe" },
		[RING_OF_YIELDS] = { "thread", "yield" },
	};
	int rc = 0;

	config.processes = 2;
	for (size_t i = 0; i < EXPLAINED_RINGS && rc == 0; i++) {
		config.tasks = rings[i].tasks;
		config.transport = rings[i].transport;
		rc = plan_add(&job->plan, &config, err);
	}
	if (rc == 0)
		job->plan.points.items[RING_OF_PROCESSES].settings.spec.op = &getpid_syscall_op;
	job->rule.versus = AXIS_BIT(AXIS_TASKS) | AXIS_BIT(AXIS_TRANSPORT);
	return rc;
}

static int explain(struct job *job, const struct config *config, struct error *err)
{
	struct document *doc = &job->result.doc;
	int rc = plan_rings(job, *config, err);

	if (rc < 0)
		return rc;
	rc = points_measure(job, err);
	doc->explanation = explain_hop(doc->points.items, job->rule.cv_percent * RULE_REACH);
	doc->kind = DOCUMENT_EXPLANATION;
	return rc;
}

static enum status explain_main(int argc, char *const *argv)
{
	struct config config;
	struct job job;
	struct error err;
	const struct option_group groups[] = {
		{ "The rings", ring_options, &config },
		JOB_OPTION_GROUPS(&job),
		{ 0 },
	};

	schema_init(&config_schema, &config);
	job_init(&job, &defaults);

	int rc = options_parse(&usage, groups, argc, argv, NULL, &err);

	if (rc == 0)
		rc = job_open(&job, &err);
	if (rc == 0)
		rc = explain(&job, &config, &err);
	schema_clear(&config_schema, &config);
	return job_close(&job, rc, &err);
}

const struct command explain_command = { "explain", "split the time of a hop into its parts",
					 explain_main };
