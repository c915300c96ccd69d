/* The scheduling policies, by the names that options, policy files and results use. */
#pragma once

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

/* For the calling thread. Returns 0 or -errno. Use it for sched_setscheduler(), which musl lacks.
 */
int sched_set(int policy, int priority);
