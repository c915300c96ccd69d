/* What a lat_ctx command line, or LMbench's configuration, says of the figures that follow. */
#pragma once

#include "results/formats/input/import.h"

/* Each ring on a CPU of its own. No sweep asks for it, and for one ring it is "same-cpu". */
#define PLACEMENT_BALANCED "balanced"

/* A pattern for the program's file, which may be a copy such as lat_ctx.old. */
#define LAT_CTX_BUILD "[-_.[:alnum:]]*lat_ctx[-_.[:alnum:]]*"

/* The strings are constants. */
struct conditions {
	int64_t processes;
	int64_t size_bytes;
	int64_t rings;
	const char *placement;
	const char *sched;
	int64_t priority;
};

#define CONDITIONS_UNKNOWN                                                 \
	((struct conditions){ UNKNOWN_COUNT, UNKNOWN_COUNT, UNKNOWN_COUNT, \
			      .priority = UNKNOWN_COUNT })

/* False if the line does not run lat_ctx. What is in a shell variable stays unknown. */
bool command_line_parse(const char *line, struct conditions *command);

/* What follows the prompt of a shell, or the + of `sh -x`; NULL if the line has neither. */
const char *command_after_prompt(const char *line);

/*
 * The simple commands in `list` that may have changed the host, joined by ". ". With
 * `shows_figures`, no lat_ctx runs below, so "cat old.txt" is where the figures come from.
 */
ALLOCATES char *commands_that_matter(const char *list, bool shows_figures);

/* import_run() for one of lat_ctx's figures. */
struct point *conditions_import(const struct conditions *conditions, struct import *import,
				int64_t host, struct run run);

bool conditions_equal(const struct conditions *a, const struct conditions *b);

/* The placement that a value of LMBENCH_SCHED asks for. */
const char *conditions_placement(const char *lmbench_sched);

/* From "batch" or "fifo:80". */
void conditions_set_policy(struct conditions *conditions, const char *policy);
