/* A check: one file in checks/, and one row in the table of table.c. */
#pragma once

#include "envcheck/check/table.h"
#include "envcheck/host/tasks.h"

#define VERDICT_UNSHOWN (CHECK_FAIL + 1) /* see verdict_unshown() */

/*
 * A judge calls verdict_add() for each thing that it sees. The worst status stands (fail, unknown,
 * warn, pass, in that order), and the worst is told first.
 */
struct verdict {
	const struct subject *subject;
	struct text observed[VERDICT_UNSHOWN + 1];  /* by status */
	size_t summary_bytes[VERDICT_UNSHOWN + 1];  /* of the first thing in each */
	bool has_enough_names[VERDICT_UNSHOWN + 1]; /* of bad files */
	const char *value;			    /* optional: see struct check_result */
	struct text remedy;
	char *first_step;
	struct text other_steps;    /* the remedy without its kernel parameters */
	struct needs needs;	    /* those, and the files that it writes */
	struct check_result *lists; /* takes the IRQs and tasks; NULL if they are not wanted */
	struct cpuset cpus;	    /* those at fault; if none is named, the targets */
	struct word_list scratch;   /* the strings that verdict_cpus() and its like lend */
};

struct check {
	const char *id;
	const char *summary; /* what it looks at, in a few words */
	const char *why;
	bool core;
	bool only_reports; /* it never warns or fails */
	bool needs_activity;
	bool counts_over_tests; /* what it counts is not caused by a latency test */
	void (*judge)(const struct subject *subject, struct verdict *verdict);
};

/* The table of checks; NULL past the last. */
const struct check *check_at(size_t index);
choice_names check_id;

bool check_is_chosen(const struct check *check, const struct check_options *options);

/* `status` is an enum check_status, or VERDICT_UNSHOWN. */
void verdict_add(struct verdict *verdict, size_t status, const char *format, ...) PRINTF_LIKE(3);

/* Adds examples in brackets to what was last added with `status`. A summary leaves them out. */
void verdict_examples(struct verdict *verdict, enum check_status status, const char *examples,
		      bool has_more);

/* Unknown, because of what a read said. A missing file counts as verdict_unshown(). */
void verdict_unknown(struct verdict *verdict, int rc, const struct error *err);

/* The host does not show something. Unknown, but outside the core checks a warning outranks it. */
#define verdict_unshown(verdict, ...) verdict_add(verdict, VERDICT_UNSHOWN, __VA_ARGS__)
/* Adds a pass, if nothing else has been found. */
#define verdict_else_pass(verdict, ...) \
	(verdict_is_clean(verdict) ? verdict_add(verdict, CHECK_PASS, __VA_ARGS__) : (void)0)

/* Adds a line: a command for root, or what to boot with. The first must make sense alone. */
void verdict_remedy(struct verdict *verdict, const char *format, ...) PRINTF_LIKE(2);

/* The value of a fact, which lasts as long as the verdict; NULL, with the verdict unknown. */
const char *verdict_fact(struct verdict *verdict, const char *name);

/* Warns if a fact is 1. The remedy is to write 0 to its file, with `caution` unless that is NULL.
 */
void verdict_want_off(struct verdict *verdict, const char *fact, const char *name,
		      const char *caution);

/* The same for a file, which an older kernel may lack. */
void verdict_want_zero(struct verdict *verdict, const char *path, const char *finding,
		       const char *caution);
/* Copies it into the result's full list. */
void verdict_list_irq(struct verdict *verdict, const struct check_irq *irq);

/* The same for a task, if it has a target among its CPUs, which is then at fault. */
bool verdict_blame_task(struct verdict *verdict, const struct check_task *task);

/* By tasks_find_runnable() or tasks_find_movable(). Always free the result. */
void verdict_find_tasks(struct verdict *verdict, task_finder *find, struct task_list *found);

/* True if a read gave 0. Any failure but a missing file makes the verdict unknown. */
bool verdict_optional(struct verdict *verdict, int rc, const struct error *err);

/* The same, where a missing file makes it unknown too. */
bool verdict_required(struct verdict *verdict, int rc, const struct error *err);
/* Those two for a reader of the sysroot: READ_OPTIONAL(verdict, sysroot_read_cpus, &cpus, PATH). */
#define READ_OPTIONAL(verdict, ...) \
	SYSROOT_READ_FOR(verdict_optional, verdict, (verdict)->subject->root, __VA_ARGS__)
#define READ_REQUIRED(verdict, ...) \
	SYSROOT_READ_FOR(verdict_required, verdict, (verdict)->subject->root, __VA_ARGS__)
/* The same for what the subject has read. */
bool verdict_needs_cmdline(struct verdict *verdict);
bool verdict_needs_tickless(struct verdict *verdict);

/* Strings that last as long as the verdict. "2-3"; "CPUs 2-3", perhaps shortened; any other. */
const char *verdict_list(struct verdict *verdict, const struct cpuset *cpus);
const char *verdict_cpus(struct verdict *verdict, const struct cpuset *cpus);
const char *verdict_quote(struct verdict *verdict, const char *word); /* for a shell */
const char *verdict_keep(struct verdict *verdict, char *allocated);

#define verdict_text(verdict, ...) verdict_keep(verdict, alloc_printf(__VA_ARGS__))
/* verdict_cpus(), which also marks them as at fault. */
const char *verdict_blame(struct verdict *verdict, const struct cpuset *cpus);

/* Whether it has a warning or a failure; and whether it has nothing but passes. */
bool verdict_has_fault(const struct verdict *verdict);
bool verdict_is_clean(const struct verdict *verdict);

/* Fills `result`. Call verdict_free() next. */
void verdict_conclude(struct verdict *verdict, const struct check *check,
		      struct check_result *result);
void verdict_free(struct verdict *verdict);

/* Says how to get a CPU for housekeeping, where the targets leave none. */
void remedy_make_room(struct verdict *verdict);

/* The `envcheck tune` for these targets and own IRQs, with `more` after it. */
void remedy_tune(struct verdict *verdict, const char *more);

/*
 * The command that writes `value` to a file, which `envcheck tune --policy` also does. So the old
 * value must undo it. `caution` says what it costs, or is NULL.
 */
void remedy_set(struct verdict *verdict, const char *path, const char *value, const char *caution);

/* remedy_per_cpu(), which `envcheck tune --policy` follows in the same way. */
void remedy_set_per_cpu(struct verdict *verdict, const struct cpuset *cpus, const char *value,
			const char *prefix, const char *file);

/* The command that writes `value` to `prefix`N/`file` for each N of `cpus`. */
void remedy_per_cpu(struct verdict *verdict, const struct cpuset *cpus, const char *value,
		    const char *prefix, const char *file);

/* What boot_line_add() gives. The subject needs a housekeeping CPU. */
void remedy_boot(struct verdict *verdict, const struct cpuset *cpus, unsigned parameters);

/* The same for a parameter that names no CPU. A check uses only one of these two. */
void remedy_boot_with(struct verdict *verdict, const char *parameter, const char *caution);

/* How to get nohz_full for the targets. */
void remedy_tickless(struct verdict *verdict);

/* Follows each remedy that lifts a limit on real-time tasks. */
void remedy_warn_of_starving(struct verdict *verdict);
