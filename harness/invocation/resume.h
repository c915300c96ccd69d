/*
 * --resume: a sweep that goes on from a file. job->resumed holds that file, and each of its points
 * has the same index in the plan. Without the option it is empty, and these calls do nothing.
 */
#pragma once

#include "harness/invocation/job.h"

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
