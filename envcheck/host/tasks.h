/* Searching a host's tasks. A capture keeps what was found, and not the files of processes. */
#pragma once

#include "envcheck/host/sysroot/sysroot.h"
#include "results/model/host.h"

struct task_list {
	LIST_OF(struct check_task) tasks;
	bool is_hidden;	 /* the host shows no task's affinity */
	bool is_partial; /* there were too many to search in the time */
	char *text;	 /* which the tasks' strings are in */
};

/*
 * Finds threads of other processes. Unless it is `thorough`, the search of a running
 * host stops after a short time. Always free the result.
 */
typedef int task_finder(struct sysroot *root, const struct cpuset *cpus, bool thorough,
			struct task_list *found, struct error *err);
/* Those that are running or waiting to, anywhere; and at least those that may run on `cpus`, and
 * whose affinity or IRQ can be moved. */
task_finder tasks_find_runnable, tasks_find_movable;
void task_list_free(struct task_list *found);

/* Whether a process is named `name`. */
int tasks_find_daemon(struct sysroot *root, const char *name, bool *running, struct error *err);

/* Its variables that start with `prefix`, a line each, for the caller to free; NULL if hidden. */
char *tasks_daemon_environment(struct sysroot *root, const char *name, const char *prefix);

/* False in a container, under hidepid, and in a tree without processes. */
bool tasks_all_visible(struct sysroot *root);

bool tasks_in_container(struct sysroot *root);

/* The rest is for other searches. */

/* Fields of a thread's stat file, numbered as in proc(5). */
enum task_stat_field {
	TASK_STATE = 3,
	TASK_PARENT = 4,
	TASK_GROUP = 5,
	TASK_FLAGS = 9,
	TASK_MINOR_FAULTS = 10,
	TASK_CHILDREN_MINOR_FAULTS = 11,
	TASK_MAJOR_FAULTS = 12,
	TASK_USER_TICKS = 14,
	TASK_SYSTEM_TICKS = 15,
	TASK_START_TICKS = 22,
	TASK_CPU = 39, /* below LIMIT_CPUS */
};

struct task_stat {
	char name[80];
	char state;
	uint64_t field[TASK_CPU + 1]; /* 0 for one that is negative */
};

/* False for a thread that has gone. */
bool tasks_read_stat(struct sysroot *root, int pid, int tid, struct task_stat *stat);

/* A file of /proc/PID/task/TID, and a value in its status file. NULL if the thread has gone. */
char *tasks_read_file(struct sysroot *root, int pid, int tid, const char *name);
char *tasks_read_status(struct sysroot *root, int pid, int tid, const char *key);
