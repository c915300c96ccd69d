#include "harness/invocation/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli/program.h"
#include "common/clock.h"
#include "common/text.h"
#include "envcheck/check/table.h"
#include "envcheck/tune/tune.h"
#include "lat/ring/cpu_claim.h"

static int option_label(void *field, const char *value, struct error *err)
{
	if (!strchr(value, '=') || value[0] == '=')
		return error_set(err, -EINVAL, "'%s' is not KEY=VALUE", value);
	list_add_word(field, value);
	return 0;
}

const struct option_spec job_host_options[] = {
	{ "cpus", "LIST", "use only these CPUs, such as 2 or 4-7,12", option_string,
	  offsetof(struct job_options, cpus) },
	{ "force", NULL, "measure a reserved CPU even if other work is using it", option_flag,
	  offsetof(struct job_options, force) },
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
	schema_init(&document_schema, &job->resumed);
	result_init(&job->result);
}

/* The result stands for one host and one command. `show` makes baselines of other tools' files. */
static bool succeeds_baseline(const struct job *job)
{
	const char *made_by = job->baseline.tool.subcommand;

	return job->baseline.hosts.count == 1 &&
	       (!made_by || text_equal(made_by, "show") ||
		text_equal(made_by, job->result.doc.tool.subcommand));
}

int job_open(struct job *job, struct error *err)
{
	int rc = rule_settle(&job->rule, err);

	job->result.doc.kind = job->options.dry_run ? DOCUMENT_PLAN : DOCUMENT_FIGURES;
	if (rc == 0 && job->options.root && !job->options.dry_run)
		rc = error_set(err, -EINVAL,
			       "--root needs --dry-run: a captured host cannot be measured");
	if (rc == 0 && job->rule.baseline)
		rc = input_read(job->rule.baseline, &job->baseline, err);
	if (succeeds_baseline(job))
		output_allow_rewriting(&job->result.output, true);
	job->result.output.is_dry_run = job->options.dry_run;
	if (rc == 0)
		rc = output_check(&job->result.output, err);
	if (rc == 0)
		rc = machine_open(&job->machine, job->options.root, job->options.cpus,
				  job->options.force, err);
	return rc;
}

/* Unpinned members go beyond the targets. A dry run only warns. */
static int spare_taken_cpus(struct job *job, struct cpuset cpus, struct error *err)
{
	list_for_each(planned, job->plan.points)
		if (planned->settings.placement == PLACEMENT_UNPINNED)
			cpus = cpuset_or(&cpus, &job->machine.roaming);

	const int rc = job->options.force ? 0 : cpu_use_check(&job->machine, &cpus, err);

	if (rc == 0 || !job->options.dry_run)
		return rc;
	document_add_finding(&job->result.doc, 0, "cpu-in-use", true, "%s.", err->message);
	return 0;
}

int job_begin(struct job *job, const struct cpuset *targets, struct error *err)
{
	struct host *host = &job->result.doc.hosts.items[0];
	const struct job_options *options = &job->options;

	if (output_check_plan(&job->result.output, &job->result.doc, !options->dry_run, err) < 0)
		return -EINVAL;
	if (spare_taken_cpus(job, *targets, err) < 0)
		return -EBUSY;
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
	job->begun = true;
	job_attend(job);
	return 0;
}

#define LAST_RUN_GRACE_NS 2e9 /* past the time limit, for the run that is under way */

static void claim_cpus(struct job *job)
{
	struct cpu_claim other;

	if (job->options.dry_run || !cpu_claim_check(&job->targets, &other) || job->claim_noted)
		return;
	job->claim_noted = true;
	document_add_finding(&job->result.doc, 0, "rival", true,
			     "Another measuring command was using CPU %d at the same time.",
			     other.cpu);
	progress_clear();
	error_note("another measuring command (process %d) is using CPU %d", other.pid, other.cpu);
}

void job_attend(struct job *job)
{
	claim_cpus(job);
	if (job->judge)
		job->judge(job->judge_context);
	if (!result_checkpoint_is_due(&job->result) || !(job->runs || job->judge))
		return;

	const uint64_t start_ns = clock_now_ns();

	if (job->rounds)
		rounds_snapshot(job->rounds);
	resume_checkpoint(job, start_ns);
}

static double world_now_ns(void *context)
{
	const struct job *job = context;

	return (double)(program_running_ns() - job->rounds_began_ns);
}

static bool world_interrupted(UNUSED void *context)
{
	return program_interrupted();
}

static void show_progress(struct job *job)
{
	const struct rounds *rounds = job->rounds;
	char what[80];

	snprintf(what, sizeof(what), "%zu runs, %zu of %zu done", rounds->runs,
		 rounds->count - rounds->open, rounds->count);
	progress_show(what, world_now_ns(job), rounds->expected_ns);
}

static void world_between_runs(void *context)
{
	struct job *job = context;

	job->runs++;
	job_attend(job);
	show_progress(job);
}

/* "0.20 0.18 0.12 1/80 11206": the number before the slash counts the caller too. */
static bool world_others_runnable(void *context)
{
	const struct job *job = context;
	SCOPED_FREE char *text = NULL;

	return sysroot_read(job->machine.root, &text, NULL, "/proc/loadavg") < 0 ||
	       !strstr(text, " 1/");
}

static bool world_find_busy(void *job, struct cpuset *busy, struct cpuset *never_idle)
{
	return cpu_use_find_busy(((struct job *)job)->machine.root, busy, never_idle);
}

static char *world_name_task(void *job, int cpu)
{
	return cpu_use_name_running(((struct job *)job)->machine.root, cpu);
}

int job_tick(void *context, struct error *err)
{
	struct job *job = context;

	if (!job->rounds)
		return 0;
	show_progress(job);
	if (world_now_ns(job) > job->rounds->limit_ns + LAST_RUN_GRACE_NS)
		return error_set(err, -ETIME, "a run outlasted --max-time");
	return 0;
}

/* NULL if none failed. */
static char *failed_checks(const struct host *host)
{
	struct text ids = { 0 };

	list_for_each(check, host->checks)
		if (check->status == CHECK_FAIL)
			text_add_item(&ids, ", ", "%s", check->id);
	return ids.bytes;
}

static void record_rule(struct job *job)
{
	if (job->result.doc.rule)
		return;
	job->result.doc.rule = schema_new(&rule_record_schema);
	*job->result.doc.rule = (struct rule_record){
		.cv_percent = job->rule.cv_percent,
		.min_time_ns = job->rule.min_time_ns,
		.max_time_ns = job->rule.max_time_ns,
		.max_runs = job->rule.max_runs ? (int64_t)job->rule.max_runs : UNKNOWN_COUNT,
		.keep_all = job->rule.keep_all,
		.baseline = alloc_string(job->rule.baseline),
		.estimator = alloc_string(RULE_ESTIMATOR),
	};
}

/* Else a table of no disturbed runs would read as a quiet host. */
static void note_kept_disturbed(struct job *job, const struct rounds *rounds)
{
	size_t disturbed = 0;

	for (size_t i = 0; i < rounds->count; i++) {
		const struct series *series = measurement_series(&rounds->measurements[i]);

		for (size_t run = 0; run < series->runs.count; run++)
			disturbed += series->runs.items[run].disturbance != DISTURBANCE_NONE;
	}
	if (disturbed)
		document_add_finding(&job->result.doc, 0, "keep-all", true,
				     "With --keep-all, the figures include %zu of %zu runs that "
				     "would have been discarded as disturbed.",
				     disturbed, rounds->runs);
}

int job_converge(struct job *job, struct measurement *measurements, size_t count, struct error *err)
{
	const struct rounds_world world = { world_now_ns,
					    world_interrupted,
					    world_between_runs,
					    world_others_runnable,
					    world_find_busy,
					    world_name_task,
					    job };
	SCOPED_FREE char *failed = failed_checks(&job->result.doc.hosts.items[0]);
	struct cpu_speed speed;
	struct rounds rounds = { measurements, count, &job->rule, &speed, &world, failed };

	record_rule(job);
	full_speed_expect(job, &speed);
	job->rounds = &rounds;
	job->rounds_began_ns = program_running_ns();

	const int rc = rounds_run(&rounds, err);

	job->rounds = NULL;
	job->result.doc.rule->max_time_ns = round(rounds.limit_ns);
	for (size_t i = 0; i < count; i++) {
		if (measurement_series(&measurements[i])->contended) {
			full_speed_explain(job, &measurements[i]);
			break;
		}
	}
	if (job->rule.keep_all)
		note_kept_disturbed(job, &rounds);
	progress_clear();
	cpu_speed_free(&speed);
	return rc;
}

enum status job_close(struct job *job, int rc, const struct error *err)
{
	enum status status = rc < 0 ? STATUS_ERROR : STATUS_FINE;
	struct error late;

	progress_clear();
	if (rc < 0 && rc != -EINTR)
		error_print(err);
	if (variant_restore(&job->variant_runner, &late) < 0)
		status = program_fail(&late);
	if (temporary_tuning_end(job->tuning, &late) < 0)
		status = program_fail(&late);
	if (job->begun &&
	    (rc == 0 || job->runs || job->result.doc.budgets.count || job->result.doc.validation)) {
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
	document_clear(&job->resumed);
	result_free(&job->result);
	return status;
}
