/* A host's facts: the settings that can change a figure, each as one short string. */
#pragma once

#include "common/cli/choice.h"
#include "envcheck/host/subject.h"
#include "results/model/host.h"

#define FACT_NONE "none" /* an empty list of CPUs, or no such thing */
#define FACT_WANTED "{}" /* in `set_by`, stands for the value that a rule wants */

enum fact_kind {
	FACT_WORD,
	FACT_SWITCH,  /* "0" or "1" */
	FACT_CPUS,    /* a list in the kernel's grammar, or FACT_NONE */
	FACT_WORDS,   /* many settings, between spaces: too long for a policy's line */
	FACT_PROCESS, /* a word about the process that asks, not about the host */
};

struct fact {
	const char *name;
	const char *about;
	enum fact_kind kind;
	int (*read)(const struct fact *fact, const struct subject *subject, char **value,
		    struct error *err);
	const char *where;	   /* for `read`: a path or a key */
	const char *if_absent;	   /* the value on a kernel that was built without that path */
	const char *const *values; /* if only these can occur; NULL ends them */
	const char *
		set_by; /* how to change it to FACT_WANTED; NULL if `where` is a file to write to */
	const char *unset_by;	/* optional: the same for FACT_NONE and 0 */
	const char *changed_by; /* optional: the core check whose remedy changes it */
};

/* The table of facts; NULL past the last, and for an unknown name. */
const struct fact *fact_at(size_t index);
const struct fact *fact_named(const char *name);
choice_names fact_name;

/* The files to which a value of it can be written, if there are any. Free the result. */
struct word_list fact_files(const struct fact *fact, const struct cpuset *targets);

/* The caller frees `*value`, which is NULL on failure. -ENOENT if the host does not show it. */
int fact_read(const struct fact *fact, const struct subject *subject, char **value,
	      struct error *err);

/*
 * Fills in all of `host`, which schema_init() has prepared, but for its labels, `source`, `tuned`
 * and `checks`. What the host does not show stays unknown.
 */
void host_describe(struct sysroot *root, const struct topology *topology,
		   const struct cpuset *targets, struct host *host);
