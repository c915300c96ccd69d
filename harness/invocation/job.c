/* A job's start and end. job_rounds.c has what goes on in between. */
#include "harness/invocation/job.h"

#include <stdlib.h>
#include <string.h>

#include "common/cli/program.h"
#include "common/clock.h"
#include "envcheck/check/table.h"
#include "envcheck/tune/temporary.h"
#include "harness/invocation/progress.h"
#include "results/formats/input/input.h"

static int option_label(void *field, const char *value, struct error *err)
{
	if (!strchr(value, '=') || value[0] == '=')
		return error_set(err, -EINVAL, "'%s' is not KEY=VALUE", value);
	list_add_word(field, value);
	return 0;
}

const struct option_spec job_host_options[] = {
	{ "cpus", "LIST", "the CPUs to choose from, such as 2 or 4-7,12", option_string,
	  offsetof(struct job_options, cpus) },
	{ "label", "KEY=VALUE", "keep a label with the result; may be repeated", option_label,
	  offsetof(struct job_options, labels) },
	{ "require-tuned", NULL, "let the host checks count in the exit status", option_flag,
	  offsetof(struct job_options, require_tuned) },
	{ "tune", NULL, "tune the host as 'envcheck tune' does, until this command ends",
	  option_flag, offsetof(struct job_options, tune) },
	{ 0 },
};

const struct option_spec job_plan_options[] = {
	{ "dry-run", NULL, "print the plan, and measure nothing", option_flag,
	  offsetof(struct job_options, dry_run) },
	{ "root", "DIR", "with --dry-run, plan for a captured host", option_string,
	  offsetof(struct job_options, root) },
	{ 0 },
};

void job_init(struct job *job, const struct rule_defaults *defaults)
{
	*job = (struct job){ .rule = rule_start(defaults),
			     .plan = { &job->machine, &job->result.doc } };
	schema_init(&document_schema, &job->baseline);
	result_init(&job->result);
}

int job_open(struct job *job, struct error *err)
{
	int rc = rule_settle(&job->rule, err);

	if (rc == 0 && job->options.root && !job->options.dry_run)
		rc = error_set(err, -EINVAL,
			       "--root needs --dry-run: a captured host cannot be measured");
	if (rc == 0 && job->rule.baseline)
		rc = input_read(job->rule.baseline, &job->baseline, err);
	if (job->rule.baseline)
		job->result.output.replacing = OUTPUT_ROLLS_BASELINE;
	if (rc == 0)
		rc = output_check(&job->result.output, err);
	if (rc == 0)
		rc = machine_open(&job->machine, job->options.root, job->options.cpus, err);
	if (rc == 0 && job->options.dry_run)
		result_spare_files(&job->result);
	return rc;
}

int job_survey(struct job *job, const struct cpuset *targets, struct error *err)
{
	struct host *host = &job->result.doc.hosts.items[0];
	const struct job_options *options = &job->options;

	if (output_check_plan(&job->result.output, &job->result.doc, !options->dry_run, err) < 0)
		return -EINVAL;
	program_catch_interrupts();
	job->targets = *targets;
	host->require_tuned = options->require_tuned && !options->dry_run;
	if (options->tune && !options->dry_run) {
		const int rc = temporary_tuning_begin(targets, host, &job->tuning, err);

		if (rc < 0)
			return error_wrap(err, rc, "--tune");
	}
	host_describe(job->machine.root, &job->machine.topology, targets, host);
	if (!options->dry_run)
		checks_run(job->machine.root, &job->machine.topology, targets, options->checks,
			   host);
	for (size_t i = 0; i < options->labels.count; i++) {
		const char *label = options->labels.items[i];
		SCOPED_FREE char *key = alloc_substring(label, strcspn(label, "="));

		host_set_label(host, key, label + strlen(key) + 1);
	}
	job->surveyed = true;
	job_attend(job);
	return 0;
}

enum status job_close(struct job *job, int rc, const struct error *err)
{
	enum status status = rc < 0 ? STATUS_ERROR : STATUS_FINE;
	struct error late;

	progress_clear();
	if (rc < 0 && rc != -EINTR)
		error_print(err);
	if (temporary_tuning_end(job->tuning, &late) < 0)
		status = program_fail(&late);
	if (job->surveyed && (rc == 0 || job->runs || job->result.doc.budgets.count)) {
		job->result.doc.partial = rc < 0;
		if (!job->options.dry_run)
			job->result.doc.elapsed_ns =
				(double)(clock_now_ns() - job->result.began_ns);
		if (result_write(&job->result, &late) < 0)
			status = program_fail(&late);
		status = status_worse(status, result_status(&job->result, rc == 0));
	}
	list_free_words(&job->options.labels);
	plan_free(&job->plan);
	machine_close(&job->machine);
	document_clear(&job->baseline);
	result_free(&job->result);
	return status;
}
