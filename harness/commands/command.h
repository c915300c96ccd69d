/* The subcommands of ctxbench. Each is a file of harness/commands/ and a row in main.c. */
#pragma once

#include "common/cli/status.h"

struct command {
	const char *name;
	const char *summary;
	enum status (*main)(int argc, char *const *argv); /* argv[0] is the name */
};

extern const struct command run_command, explain_command, matrix_command, ops_command,
	trace_command, validate_command, budget_command, show_command, compare_command,
	trend_command, published_command, reproduce_command;
