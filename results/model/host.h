/* A measured or checked machine, as the document describes it. */
#pragma once

#include "results/model/derived/explanation.h"
#include "results/model/derived/validation.h"

enum check_status {
	CHECK_UNKNOWN,
	CHECK_PASS,
	CHECK_WARN,
	CHECK_FAIL,
};

/* An interrupt that a check found on the targets. */
struct check_irq {
	int64_t irq; /* unknown for a kind of them, such as IPIs */
	char *name;
	char *state;   /* "fired", "movable", "bound", "allowed", "leaving" or "own" */
	int64_t count; /* on the targets: while sampling if it has a rate, else since boot */
	double per_second;
};

/* A thread that runs, or may run, on the targets. */
struct check_task {
	int64_t pid;
	int64_t tid;
	char *name;
	char *cpus;
	bool kernel_thread;
};

struct check_result {
	char *id;
	enum check_status status;
	bool core;   /* one of the five whose "unknown" is inconclusive */
	bool judged; /* false if it only reports: a pass is then shown as "info" */
	char *cpus;
	char *value;   /* the setting on the targets, such as "performance"; not every check has one
			*/
	char *summary; /* the worst thing seen, without examples; NULL in older files */
	char *observed;
	char *why;
	char *remedy;
	char *first_step;   /* of the remedy, in one line */
	char *boot_line;    /* the kernel parameters that the remedy gives */
	char *brief_remedy; /* refers to the host's boot line; NULL if that does not cover it */
	LIST_OF(struct check_irq) irqs;
	LIST_OF(struct check_task) tasks;
};

struct host_node {
	int64_t id;
	char *cpus;
	int64_t memory_bytes;
};

/* A data or unified cache of the first target CPU. */
struct host_cache {
	int64_t level;
	int64_t size_bytes;
};

struct host {
	char *name;
	char *source; /* the file that it was read from, or the publication */
	char *kernel;
	char *kernel_build; /* uname -v, which tells two builds of one release apart */
	char *boot_id;	    /* no setting: it tells the results of one boot from those of another */
	char *arch;
	char *cpu_model;
	LIST_OF(struct label) labels;
	char *cpus_online; /* CPU lists, in the kernel's grammar */
	char *cpus_isolated;
	char *cpus_target;
	LIST_OF(struct host_node) nodes;
	LIST_OF(struct host_cache) caches;
	LIST_OF(char *) boot_parameters; /* only those that concern tuning */
	LIST_OF(struct label) mitigations;
	LIST_OF(struct label)
	facts;		       /* settings that can change a figure; unknown ones are absent */
	LIST_OF(char *) tuned; /* what --tune changed for the length of the command */
	LIST_OF(struct check_result) checks;
	char *boot_line;		 /* the kernel parameters for all that fails */
	LIST_OF(char *) boot_notes;	 /* what they cost */
	struct validation *validation;	 /* its file's, once that is merged with others */
	struct explanation *explanation; /* likewise */
	bool require_tuned;		 /* its checks counted in the exit status */

	/* Those of its own document, where several are merged. */
	bool strict;
	char *started;
	char *later_keys; /* see struct schema */
};

extern const struct schema check_irq_schema, check_task_schema, check_result_schema,
	host_node_schema, host_cache_schema, host_schema;

choice_names check_status_name;

/* Replaces the label's value if the key is there already. */
void host_set_label(struct host *host, const char *key, const char *value);

/* A borrowed view of a host's labels, mitigations or facts. */
struct labels {
	const struct label *items;
	size_t count;
};

#define LABELS(list) ((struct labels){ (list).items, (list).count })

/* Each gives NULL for what the document does not say. */
const char *labels_value(struct labels labels, const char *key);
const char *host_label(const struct host *host, const char *key);
/* As strcmp(), but two values that are numbers compare as numbers: 0x0a equals 10. */
int fact_compare(const char *a, const char *b);

const char *host_fact(const struct host *host, const char *name);
const struct check_result *host_check(const struct host *host, const char *id);
