/* envcheck: picks the subcommand. Without one, it checks. */
#include "common/cli/program.h"
#include "envcheck/commands/commands.h"

static const struct {
	const char *name;
	enum status (*main)(int argc, char *const *argv);
} commands[] = {
	{ "capture", capture_main },
	{ "policy", policy_main },
	{ "tune", tune_main },
	{ "restore", restore_main },
};

static const char *command_name(size_t index)
{
	return index < COUNT_OF(commands) ? commands[index].name : NULL;
}

static enum status dispatch(int argc, char *const *argv)
{
	struct error err;

	if (argc < 2 || argv[1][0] == '-')
		return check_main(argc, argv);

	const int index = choice_find(command_name, "command", argv[1], &err);

	return index < 0 ? program_fail(&err) : commands[index].main(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	struct error err;

	program_start(argv);
	if (program_check_stack(&err) < 0)
		return (int)program_fail(&err);
	document_set_subcommand("envcheck");
	return program_finish((int)dispatch(argc, argv));
}
