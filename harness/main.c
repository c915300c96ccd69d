/* ctxbench: picks the subcommand. */
#include <stdio.h>

#include "common/cli/choice.h"
#include "common/cli/program.h"
#include "common/cli/version.h"
#include "common/text.h"
#include "harness/commands/command.h"
#include "results/model/document.h"

static const struct {
	const struct command *command;
	const char *job; /* of this command, and of those after it that have none */
} commands[] = {
	{ &run_command, "measure and sweep" },
	{ &matrix_command },
	{ &ops_command },
	{ &budget_command },
	{ &validate_command, "sign off a host" },
	{ &trace_command },
	{ &compare_command, "test a kernel change" },
	{ &explain_command },
	{ &trend_command },
	{ &published_command, "reproduce and read results" },
	{ &reproduce_command },
	{ &show_command },
};

static const char *command_name(size_t index)
{
	return index < COUNT_OF(commands) ? commands[index].command->name : NULL;
}

static void print_help(FILE *out)
{
	fputs("Usage: ctxbench COMMAND [OPTION]...\n\n"
	      "Measures what a context switch costs on this host, and says whether the figure\n"
	      "can be trusted. 'ctxbench COMMAND --help' lists a command's options.\n",
	      out);
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		if (commands[i].job)
			fprintf(out, "\nCommands to %s:\n", commands[i].job);
		fprintf(out, "  %-12s%s\n", command_name(i), commands[i].command->summary);
	}
	fputs("\n"
	      "Exit status:\n"
	      "  0           success\n"
	      "  1           a finding: a failed check, a regression\n"
	      "  2           an error: the command could not do its job\n"
	      "  3           inconclusive: an unstable point, an unclear comparison\n\n"
	      "Examples:\n"
	      "  ctxbench run\n"
	      "  ctxbench run --procs 2..64:x2 --size 0,16,64 -o sweep.json -o sweep.html\n"
	      "  ctxbench validate --policy site.ini -o signoff.html\n"
	      "  ctxbench compare yesterday.json today.json\n",
	      out);
}

static enum status dispatch(int argc, char *const *argv)
{
	struct error err;

	if (argc < 2) {
		print_help(stderr);
		return STATUS_ERROR;
	}
	if (text_equal(argv[1], "--help") || text_equal(argv[1], "-h") ||
	    text_equal(argv[1], "help")) {
		if (argc > 2 && argv[2][0] != '-')
			return dispatch(3, (char *const[]){ argv[0], argv[2], "--help", NULL });
		print_help(stdout);
		return STATUS_FINE;
	}
	if (text_equal(argv[1], "--version")) {
		version_print("ctxbench");
		return STATUS_FINE;
	}

	const int index = choice_find(command_name, "command", argv[1], &err);

	if (index < 0)
		return program_fail(&err);
	document_set_subcommand(commands[index].command->name);
	return commands[index].command->main(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	struct error err;

	program_start(argv);
	if (program_check_stack(&err) < 0)
		return (int)program_fail(&err);
	return program_finish((int)dispatch(argc, argv));
}
