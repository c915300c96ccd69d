/* Where a document goes: --format for standard output, and each -o file. */
#pragma once

#include "common/cli/options.h"
#include "results/model/document.h"

struct format;

struct output_file {
	const struct format *format;
	const char *path; /* points into argv */
	bool needs_whole; /* a partial result goes to output_partial_path() instead */
};

/* Start from { 0 }: text, and no files. */
struct output {
	const struct format *format;
	LIST_OF(struct output_file) files;
	bool is_dry_run;
	bool measured_nothing;
	bool checkpoints_all; /* and not only the JSON files */
	bool verbose;
	bool quiet; /* on standard output alone */
};

/* --format, -o and --verbose, for a group whose target is a struct output. */
extern const struct option_spec output_options[];

/* Call after reading, if the result takes the place of the JSON file that was read. */
void output_allow_rewriting(struct output *output, bool only_whole);

ALLOCATES char *output_partial_path(const char *path);

/* Call after reading, and before measuring: finds a file that could not, or must not, be written.
 */
int output_check(const struct output *output, struct error *err);

/* Refuses a format that will hold nothing of what `plan` gives. Without `measures`, it has no
 * times. */
int output_check_plan(const struct output *output, const struct document *plan, bool measures,
		      struct error *err);

/* Saves the files, as a long measurement goes. */
int output_checkpoint(const struct output *output, const struct document *doc, struct error *err);

/*
 * Writes every file and standard output. One that fails or waits does not keep the others from it.
 * A file is left as it is, and that is a failure, where a plan or nothing would replace a result.
 * Warnings go to standard error too, if a format has no place for them.
 */
int output_write(const struct output *output, const struct document *doc, struct error *err);

void output_free(struct output *output);
