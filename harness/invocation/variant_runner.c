#include "harness/invocation/variant_runner.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/child.h"
#include "common/cli/program.h"
#include "common/text.h"

#define MOST_QUOTED_BYTES 600
#define RESTORE_PATIENCE_S 30U /* after an interrupt, or if the command has hung before */

static int describe_failure(int status, int output, struct error *err)
{
	char tail[MOST_QUOTED_BYTES + 1] = "";
	const off_t start = MAX(lseek(output, 0, SEEK_END) - MOST_QUOTED_BYTES, 0);
	SCOPED(text_free) struct text text = { 0 };

	if (WIFSIGNALED(status))
		text_add(&text, "its command was ended by signal %d", WTERMSIG(status));
	else
		text_add(&text, "its command failed with status %d", WEXITSTATUS(status));

	char *rest = pread(output, tail, MOST_QUOTED_BYTES, start) > 0 ? text_trim(tail) : NULL;

	for (const char *joint = ": "; rest; joint = "; ")
		text_add(&text, "%s%s", joint, strsep(&rest, "\n"));
	return error_set(err, -ECHILD, "%s", text_string(&text));
}

/* It runs hundreds of times, so what it writes is shown only if it fails. */
static int run_line(struct launch *launch, const char *line, variant_tick *tick, void *context,
		    struct error *err)
{
	const int output = memfd_create("variant", MFD_CLOEXEC);

	if (output < 0)
		return error_errno(err, "cannot keep the output of its command");
	*launch = (struct launch){ .output = output };

	int rc = launch_prepare_shell(launch, line, err) ?: launch_go(launch, "/bin/sh", err);

	while (rc == 0 && launch_wait(launch, LAUNCH_COMMAND_ENDED, NS_PER_S) == LAUNCH_RUNNING)
		rc = tick(context, err);
	if (rc == 0 && launch_status(launch))
		rc = describe_failure(launch_status(launch), output, err);
	close(output);
	return rc;
}

struct patience {
	bool has_hung;
	unsigned ticks;
};

static int tick_while_restoring(void *context, struct error *err)
{
	struct patience *patience = context;

	if ((patience->has_hung || program_interrupted()) && ++patience->ticks > RESTORE_PATIENCE_S)
		return error_set(err, -ETIMEDOUT, "its command did not end within %u s",
				 RESTORE_PATIENCE_S);
	return 0;
}

/* A second Ctrl-C must not leave the host half restored. */
static int run_first(struct variant_runner *runner, struct error *err)
{
	SCOPED_FREE char *line = alloc_printf("trap '' INT HUP; %s", runner->first->command);
	const int rc = run_line(&runner->launch, line, tick_while_restoring,
				&(struct patience){ runner->first_has_hung }, err);

	variant_leave(runner);
	if (rc < 0)
		error_prefix(err, "the host may not be restored: --variant %s",
			     runner->first->name);
	return rc;
}

/* It waits for the keepers, or a command that was under way could undo its work. */
static void restore_after_death(void *context)
{
	struct variant_runner *runner = context;
	struct error err;
	sigset_t none;
	char nothing;

	close(runner->lifeline[1]);
	while (read(runner->lifeline[0], &nothing, 1) < 0 && errno == EINTR)
		continue;
	program_catch_interrupts();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (run_first(runner, &err) < 0)
		error_print(&err);
}

static void close_lifeline(struct variant_runner *runner)
{
	close(runner->lifeline[0]);
	close(runner->lifeline[1]);
	runner->first = NULL;
}

static int start_guardian(struct variant_runner *runner, const struct variant *first,
			  struct error *err)
{
	if (pipe2(runner->lifeline, O_CLOEXEC) < 0)
		return error_errno(err, "cannot open a pipe");
	runner->first = first;

	const int rc = guardian_start("variant-guard", restore_after_death, runner,
				      &runner->guardian, err);

	if (rc < 0)
		close_lifeline(runner);
	return rc;
}

struct caller {
	variant_tick *tick;
	void *context;
};

static int tick_while_measuring(void *context, struct error *err)
{
	const struct caller *caller = context;

	return program_interrupted() ? -EINTR : caller->tick(caller->context, err);
}

int variant_enter(struct variant_runner *runner, const variant_list *variants,
		  const struct variant *variant, variant_tick *tick, void *context,
		  struct error *err)
{
	int rc = runner->first ? 0 : start_guardian(runner, variants->items, err);

	if (rc == 0)
		rc = run_line(&runner->launch, variant->command, tick_while_measuring,
			      &(struct caller){ tick, context }, err);
	if (program_interrupted()) /* Ctrl-C ends the command too */
		return error_set(err, -EINTR, "interrupted");
	if (rc == 0)
		return 0;
	if (rc != -ETIME)
		return error_wrap(err, -ECHILD, "--variant %s", variant->name);
	runner->first_has_hung |= text_equal(variant->name, variants->items->name);
	return error_set(
		err, rc,
		"The command of --variant %s had not ended by --max-time, and was stopped.",
		variant->name);
}

void variant_leave(struct variant_runner *runner)
{
	launch_end(&runner->launch);
}

int variant_restore(struct variant_runner *runner, struct error *err)
{
	if (!runner->first)
		return 0;

	const int rc = run_first(runner, err);

	guardian_dismiss(runner->guardian);
	close_lifeline(runner);
	return rc;
}
