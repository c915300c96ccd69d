/*
 * What every measuring subcommand does around its own work:
 *
 *	job_init(), options_parse(), job_open(), choose CPUs, job_begin(), measure, job_close()
 *
 * job_close() is called after a failure too, and gives the exit status.
 */
#pragma once

#include "harness/converge/rounds.h"
#include "harness/invocation/result.h"
#include "harness/invocation/variant_runner.h"
#include "harness/plan/plan.h"
#include "results/formats/input/input.h"

struct job_options {
	const char *cpus;
	struct word_list labels;
	bool force;
	bool require_tuned;
	bool tune;
	bool dry_run;
	const char *root;
	const char *resume;
	const struct check_options *checks; /* a policy's; NULL for all checks, by default limits */
};

/* It points into itself, so it must not be moved. */
struct job {
	struct job_options options;
	struct rule rule;
	struct result result;

	/* From resume_open(). */
	struct document resumed;
	bool resumes_whole; /* the file is a complete result */

	/* From job_open(). */
	struct machine machine;
	struct document baseline; /* empty without --baseline */
	struct plan plan;

	/* From job_begin() on. */
	struct cpuset targets;
	struct temporary_tuning *tuning;
	struct variant_runner variant_runner;
	bool begun;
	bool claim_noted;
	struct rounds *rounds; /* while they go on */
	uint64_t rounds_began_ns;
	size_t runs;

	/* Optional: brings the verdict up to date, whenever job_attend() is called. */
	void (*judge)(void *context);
	void *judge_context;
};

/* For groups whose target is job->options: --cpus, --label and tuning; --dry-run and --root. */
extern const struct option_spec job_host_options[], job_plan_options[];

/* The groups that every measuring subcommand has. */
#define JOB_OPTION_GROUPS(job)                                                                     \
	{ "Host", job_host_options, &(job)->options }, { "Stopping", rule_options, &(job)->rule }, \
		INPUT_OPTION_GROUP,                                                                \
	{                                                                                          \
		"Output", output_options, &(job)->result.output                                    \
	}

void job_init(struct job *job, const struct rule_defaults *defaults);

/* Checks the options and the output files, and reads the topology and the baseline. */
int job_open(struct job *job, struct error *err);

/*
 * Refuses `targets` if other work has one of them. Then tunes (with --tune), describes and checks
 * the host for them. Ctrl-C is caught from here.
 */
int job_begin(struct job *job, const struct cpuset *targets, struct error *err);

/* Runs the rounds, with progress and saving on the way. Returns as rounds_run() does. */
int job_converge(struct job *job, struct measurement *measurements, size_t count,
		 struct error *err);

/* For ring_spec.tick, with the job as its context: keeps a long run within the time limit. */
int job_tick(void *context, struct error *err);

/* For work outside the rounds, between timed intervals: notices other commands, saves the JSON
 * files. */
void job_attend(struct job *job);

/*
 * Restores the host, writes the document, and frees the job. `rc` is how the work ended: 0,
 * OPTIONS_ANSWERED, or -errno with `err`. After an error the document is written only if it holds
 * runs. Returns the status of the points, the operations and (with --require-tuned) the checks.
 */
enum status job_close(struct job *job, int rc, const struct error *err);

/* A progress bar on standard error, if that is a terminal. Clear it before anything is printed. */
void progress_show(const char *what, double elapsed_ns, double expected_ns);
void progress_clear(void);

/* For job_converge(): what the host and the baseline say about full speed. */
void full_speed_expect(struct job *job, struct cpu_speed *speed);

/* Adds a finding if the kernel shows why this measurement was contended. */
void full_speed_explain(struct job *job, const struct measurement *measurement);

/* The clock that cpufreq should give a busy CPU, without turbo. NaN if the host does not say. */
double full_speed_rated_hz(struct sysroot *root, int cpu);

/*
 * --resume: a sweep that goes on from a file. job->resumed holds that file, and each of its points
 * has the same index in the plan. Without the option it is empty, and these calls do nothing.
 */

/* For a group whose target is job->options. */
extern const struct option_spec resume_options[];

/*
 * Between options_parse() and job_open(): reads the file, and makes it an output. Then it sets
 * those of the file's options that the figures depend on, unless this command has them too.
 */
int resume_open(struct job *job, const struct usage *usage, const struct option_group *groups,
		struct error *err);

/* After job_begin(): refuses a host that is not the file's, and takes over the finished points. */
int resume_begin(struct job *job, struct error *err);

/* As result_checkpoint(), with the file's figure for each point that has no better one yet. */
void resume_checkpoint(struct job *job, uint64_t start_ns);

/* After the rounds: the same, for good. */
void resume_end(struct job *job);
