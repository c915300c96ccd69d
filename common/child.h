/* Children of our own code: one that is thrown away, and one that cleans up after us. */
#pragma once

#include <sys/types.h>

#include "common/error.h"

/* What may be fatal, or cannot be undone. Runs in the child, and returns its exit status. */
typedef int child_work(const void *context);

/* Gives its id, or -errno. The child dumps no core, and is killed if the caller dies. */
pid_t child_start(child_work *work, const void *context);
/* Also waits, and sets `*status` as waitpid() does. An interrupt kills the child. */
int child_run(child_work *work, const void *context, int *status);

/* Waits for a child that has been killed, whatever signals come. */
void child_reap(pid_t child);

/* A child process that does nothing unless its parent dies, however that happens. */

/* Runs in the guardian, on its copy of the parent's memory as that was at guardian_start(). */
typedef void guardian_duty(void *context);

/*
 * `name`, of up to 15 bytes, is the process's, and puts it out of reach of `killall ctxbench`. The
 * guardian keeps the descriptors that are open now. Call before any thread is started.
 */
int guardian_start(const char *name, guardian_duty *duty, void *context, pid_t *guardian,
		   struct error *err);

/* Ends and reaps it, its duty not done. False if something else had ended it before. */
bool guardian_dismiss(pid_t guardian);
