/* The scheduling policies, by the names that options, policy files and results use. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "common/cli/choice.h"

struct sched_setting {
	const char *name; /* static */
	int policy;
	int priority; /* 0 unless the policy is a real-time one */
};

/* Those that can be asked for; and all that another program's log may name. */
choice_names sched_name, sched_known_name;

/* NAME, or NAME:PRIORITY for a real-time policy. */
int sched_parse(const char *text, struct sched_setting *sched, struct error *err);

/* The same form, for the caller to free. */
char *sched_format(const struct sched_setting *sched);

/* These make the system calls, since musl's wrappers only ever fail. */
int sched_set(int policy, int priority); /* of the calling thread; 0 or -errno */
bool sched_is_realtime(pid_t tid);	 /* 0: the calling thread */
