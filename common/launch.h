/*
 * A user's command, none of whose processes outlives us, even after SIGKILL. A keeper process is
 * its parent, and adopts all that it orphans. The command writes to our standard error.
 */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "common/error.h"

/* Start from { 0 }. Call launch_end() whether or not launch_prepare() fails. */
struct launch {
	int output; /* optional: gets what the command writes, in place of our standard error */

	pid_t pid; /* of the command */
	pid_t keeper;
	int channel; /* lets the command go, and brings back why it could not be run */
	struct launch_record *record; /* which the keeper writes */

	/* From launch_end(). */
	int status;	     /* of the command, as waitpid() gives it */
	struct rusage usage; /* of all its processes, except children that a parent discarded */
};

/* Each includes the one before. */
enum launch_progress {
	LAUNCH_RUNNING,
	LAUNCH_COMMAND_ENDED,
	LAUNCH_ALL_ENDED,
};

/* The command waits for launch_go(), so that it can be counted or pinned from its start. */
int launch_prepare(struct launch *launch, char *const *command, struct error *err);

/*
 * The same for a shell line that works beside a measurement. It has the caller's CPUs, but not its
 * ambient capabilities, its real-time policy or its standard input.
 */
int launch_prepare_shell(struct launch *launch, const char *line, struct error *err);
int launch_go(struct launch *launch, const char *name, struct error *err);

/* Sleeps for up to `ns`, or until `goal` is reached or a signal is caught. */
enum launch_progress launch_wait(const struct launch *launch, enum launch_progress goal,
				 uint64_t ns);

/* Of the command, as waitpid() gives it, from LAUNCH_COMMAND_ENDED until launch_end(). */
int launch_status(const struct launch *launch);

/* Whether the keeper has reaped a process, whose counts /proc then no longer shows. */
bool launch_has_reaped(const struct launch *launch);

/* The monotonic clock, less the time for which the command was stopped, as by Ctrl-Z. */
uint64_t launch_running_ns(const struct launch *launch);

/* Ends what still runs with SIGTERM, and after 10 s with SIGKILL. Returns when all have ended. */
void launch_end(struct launch *launch);
