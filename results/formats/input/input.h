/* Reading results, in any of the forms that we know, told apart by their content. */
#pragma once

#include <stdio.h>

#include "common/cli/options.h"
#include "results/model/document.h"

/* --input-format, which holds for every file that the command reads. */
extern const struct option_spec input_options[];
extern const struct reader *input_format; /* NULL: each file's content decides */

#define INPUT_OPTION_GROUP                            \
	{                                             \
		"Input", input_options, &input_format \
	}

/*
 * Reads `path`, or standard input for "-", into `doc`, which need not be initialised and is left
 * empty on failure. Every host index is in range, and every point and operation has one. What
 * had to be left out is said on standard error, and kept as findings unless the file is JSON.
 */
int input_read(const char *path, struct document *doc, struct error *err);

/* The same from an open stream, in silence: `warnings`, which is empty, gets what it would say. */
int input_read_stream(FILE *stream, const char *name, struct document *doc,
		      struct word_list *warnings, struct error *err);

/*
 * The same for one or more files, whose hosts then stand side by side. One that cannot be read is
 * named in the same way, and does not hide the others. Returns how many such there were, or -errno
 * if none could be read.
 */
int input_read_all(const struct word_list *paths, struct document *doc, struct error *err);

/* Whether the file is that of a --dry-run. Looking does not count as reading it. */
bool input_holds_plan(const char *path);

/* Writes a warning to standard error, unless this command has written it before. */
void input_note_once(const char *text);

/* "standard input" for "-". */
const char *input_name(const char *path);
