/* Tuning a host for some CPUs: making a plan, which only reads, applying it, and undoing it. */
#pragma once

#include "envcheck/policy/policy.h"

/*
 * The values that tuning replaced. They are kept under /run, which lasts as long as the settings
 * do: until the next boot. Whoever has the journal open is the only one who tunes or restores.
 */

#define JOURNAL_DIR_PARENT "/run"
#define JOURNAL_DIR_NAME "envcheck"
#define JOURNAL_DIR JOURNAL_DIR_PARENT "/" JOURNAL_DIR_NAME
#define JOURNAL_NAME "journal.json"
#define JOURNAL_PATH JOURNAL_DIR "/" JOURNAL_NAME

/* Temporary values lie on top of those of `envcheck tune`, and are undone without them. */
enum journal_layer {
	JOURNAL_TUNE,
	JOURNAL_TEMPORARY,
};

struct journal;

/* Locks and reads it. -EBUSY while another process has it; a forked child shares the lock. */
int journal_open(struct sysroot *root, struct journal **journal, struct error *err);

/* Reads it again, for a child whose parent has written it since the fork. */
int journal_reload(struct journal *journal, struct error *err);

/* Replaces the file, all or nothing, and returns once it is on disk. An empty one is removed. */
int journal_save(struct journal *journal, struct error *err);

/* Unlocks it, for forked children too, and does not save. Closing NULL does nothing. */
void journal_close(struct journal *journal);

/* The saved value, which the journal owns, or NULL. */
const char *journal_value(const struct journal *journal, enum journal_layer layer,
			  const char *path);

/* Oldest first. The caller frees the list. */
struct word_list journal_paths(const struct journal *journal, enum journal_layer layer);

/* Whether `path` is one of the settings that a journal may hold. */
bool journal_takes(const char *path);

/* `value` is ASCII. False if the layer has an older one for `path`, which stays. */
bool journal_remember(struct journal *journal, enum journal_layer layer, const char *path,
		      const char *value);
void journal_forget(struct journal *journal, enum journal_layer layer, const char *path);

/* The ASCII text as it is, newline and all, so that it can be put back. The caller frees it. */
int setting_read(const struct sysroot *root, const char *path, char **text, struct error *err);

/* Returns the kernel's answer. A fixed file is refused with -EPERM, in a tree as well. */
int setting_write(const struct sysroot *root, const char *path, const char *text,
		  struct error *err);

/* What was read, without blanks; of "always [madvise] never", the marked word. Free it. */
ALLOCATES char *setting_value(const char *text);

/* Adds the shell command that would write `value`. In a tree, every link is resolved. */
int setting_add_command(const struct sysroot *root, const char *path, const char *value,
			struct text *command, struct error *err);

/* A setting of the running host that is no file. Its path is `prefix` and a name. */
struct setting_call {
	const char *prefix;
	char *(*read)(const char *name); /* NULL if it is gone */
	int (*write)(const char *name, const char *value, struct error *err);
	void (*add_command)(struct text *command, const char *name, const char *value);
};

extern const struct setting_call thread_call, swap_call;

struct tune_plan;

/* One kind of setting: a row of the table in plan.c. */
struct tune_knob {
	const char *name;   /* that of its check, unless it has `is_wanted` */
	const char *effect; /* "set to performance" */
	void (*plan)(struct tune_plan *plan);
	bool (*is_wanted)(const struct tune_plan *plan); /* optional: by a policy */
	bool needs_policy;
	const char *
		requested_in; /* optional: where the value last written shows, if not in its file */
	bool may_be_fixed;    /* the kernel's refusal is a fact of the hardware, not a failure */
};

extern const struct tune_knob governor_knob, idle_knob, irq_knob, workqueue_knob, remedy_knob,
	thread_knob, swap_knob;

enum tune_state {
	TUNE_PLANNED,
	TUNE_APPLIED,
	TUNE_FIXED,   /* the kernel lets nobody change it */
	TUNE_GONE,    /* a thread that has ended since */
	TUNE_REFUSED, /* these two are reported on standard error */
	TUNE_UNREADABLE,
	TUNE_SIDE_EFFECT, /* never written, but saved, since another change may alter it */
};

struct tune_change {
	const struct tune_knob *knob;
	enum tune_state state;
	char *subject; /* "CPU 3", "IRQ 24 (eth0)" */
	char *path;
	char *old;	     /* as it was read; NULL if it could not be */
	char *wanted;	     /* without a newline; NULL where nothing is to be written */
	const char *caution; /* may be NULL */
	bool journalled;     /* by this plan, rather than by an earlier one */
};

enum tune_scope {
	TUNE_BY_POLICY = 1 << 0, /* what the options require, in place of the usual knobs */
	TUNE_LASTING = 1 << 1,	 /* for later boots, so also what is in place now */
};

struct tune_plan {
	struct subject *subject;
	unsigned scope;
	struct needs needs;	   /* with a finished boot line */
	struct tune_change *items; /* undone from last to first */
	size_t count;
	struct tune_step {
		const struct tune_knob *knob;
		bool is_seen;		 /* the host shows a file of it */
	} * step;			 /* the one that is planning */
	LIST_OF(struct tune_step) steps; /* one for each knob that is used */
};

/* `root`, `topology` and `options` stay the caller's. */
void tune_plan_make(struct tune_plan *plan, struct sysroot *root, const struct topology *topology,
		    const struct cpuset *targets, const struct check_options *options,
		    unsigned scope);
void tune_plan_free(struct tune_plan *plan);

/* Of one knob, or of all for NULL. */
size_t tune_plan_count(const struct tune_plan *plan, const struct tune_knob *knob,
		       enum tune_state state);

/*
 * The value to hold on /dev/cpu_dma_latency. It binds every CPU, and a CPU that polls slows the
 * target on its core. So it is 0 only if the targets' `siblings` need no more to halt.
 */
int32_t idle_latency_to_hold_us(struct sysroot *root, const struct cpuset *siblings);

/* Whether the plan is meant to make this check pass. */
bool tune_plan_covers(const struct tune_plan *plan, const char *check);

/* Whether the policy, if any, lets a fact have this value. */
bool tune_plan_allows(const struct tune_plan *plan, const char *fact, const char *value);

/* The rest is for knobs. */

/* Takes the outcome of a read, and is true if it succeeded. A missing file is no failure. */
bool tune_plan_read(struct tune_plan *plan, int rc, const struct error *err);

#define TUNE_READ(plan, ...) \
	SYSROOT_READ_FOR(tune_plan_read, plan, (plan)->subject->root, __VA_ARGS__)
/* With `wanted` NULL, only saves the file's value. */
void tune_plan_add(struct tune_plan *plan, const char *subject, const char *path,
		   const char *wanted);

enum tune_notation {
	TUNE_LIST,
	TUNE_MASK,
};

/* Takes the targets and their isolated siblings out of a setting whose CPUs are `now`. */
void tune_plan_move(struct tune_plan *plan, const char *subject, const char *path,
		    const struct cpuset *now, enum tune_notation notation);

/* The same for the CPUs in `path`. False if there is no such file. */
bool tune_plan_evict(struct tune_plan *plan, const char *subject, const char *path,
		     enum tune_notation notation);

/*
 * Saves every old value, then makes the changes and sets their states. Fails only if the journal
 * cannot be written, and the first time that is tried nothing has been changed yet.
 */
int tune_apply(struct tune_plan *plan, struct journal *journal, enum journal_layer layer,
	       struct error *err);

/*
 * Puts a layer's values back, and adds to `restored` how many differed. Fails if one was refused:
 * the journal keeps it for `envcheck restore`.
 */
int tune_undo(const struct sysroot *root, struct journal *journal, enum journal_layer layer,
	      size_t *restored, struct error *err);

/* Undoes temporary tuning whose holder and guardian both died. Call before planning. */
void tune_recover(const struct sysroot *root, struct journal *journal);

/* What tune_apply() did. */
void tune_print_outcome(const struct tune_plan *plan);

/* A POSIX shell script that would do the same, without a journal. */
int tune_print_script(const struct tune_plan *plan, struct error *err);

#define COMMENT "# "

/* The kernel parameters of a finished line, if it has any, and their notes. */
void tune_print_boot_line(const char *prefix, const struct boot_line *line);

/* Tuning that lasts: a systemd unit, or a profile for tuned. */

choice_names export_name;

/* Prints a plan that was made to last. `policy` is what it was made from. */
int export_print(size_t format, const struct tune_plan *plan, const struct policy *policy,
		 struct error *err);

/*
 * Tuning for the length of one command: `ctxbench run --tune`. A guardian process puts the host
 * back if the caller dies without temporary_tuning_end(), even of SIGKILL. What an earlier
 * `envcheck tune` set is left as it is.
 */

struct temporary_tuning;

/*
 * Tunes the running host for `targets`, holds /dev/cpu_dma_latency low, and appends a line for
 * each kind of change to `host->tuned`. A write that fails is reported on standard error.
 * Fails, with nothing changed, for a user other than root or while other temporary tuning is in
 * force.
 *
 * Call it before any thread is started. The guardian is a child of the caller until
 * temporary_tuning_end(), so wait for other children by their ids. Processes forked later do not
 * prolong it.
 */
int temporary_tuning_begin(const struct cpuset *targets, struct host *host,
			   struct temporary_tuning **tuning, struct error *err);

/* Puts everything back and frees `tuning`, which may be NULL. Fails if a setting stays changed. */
int temporary_tuning_end(struct temporary_tuning *tuning, struct error *err);
