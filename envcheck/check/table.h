/* Describing a host and judging it: what envcheck does, and what a measurement starts with. */
#pragma once

#include "common/cli/status.h"
#include "envcheck/host/facts.h"

/* What a policy wants of a fact. */

#define POLICY_TARGETS "targets" /* a list of CPUs that holds every target */

struct fact_rule {
	const struct fact *fact;
	struct word_list allowed; /* for a list of CPUs, one item */
};

/* For a list of CPUs: those that `value` lacks, or has too many. Otherwise none. */
struct cpuset fact_rule_cpus_at_fault(const struct fact_rule *rule, const char *value,
				      const struct cpuset *targets);

/* A value that meets the rule, which the caller frees; NULL if `value` meets it. */
char *fact_rule_correction(const struct fact_rule *rule, const char *value,
			   const struct cpuset *targets);

/* What a host needs in order to meet some checks and facts: their remedies, as data. */

struct needed_setting {
	char *path;
	char *value;
	char *caution; /* what it costs; may be NULL */
};

/* Start from { 0 }. */
struct needs {
	struct word_list unmet;			 /* the names of checks and facts */
	LIST_OF(struct needed_setting) settings; /* in the order in which to write them */
	struct boot_line boot_line;		 /* before boot_line_add() */
};

/* "vm.stat_interval", which the caller frees; NULL for a file outside /proc/sys. */
char *sysctl_name(const char *path);

/* The first value for a file stands. */
void needs_add_setting(struct needs *needs, const char *path, const char *value,
		       const char *caution);

/* The lists of CPUs depend on one another, so only the wish for them is taken over. */
void needs_add_boot_line(struct needs *needs, const struct boot_line *line);

void needs_add_fact(struct needs *needs, const struct subject *subject,
		    const struct fact_rule *rule);
void needs_free(struct needs *needs);

/* Running the checks. */

#define DEFAULT_EXIT_LATENCY_NS 5000.0

struct host_activity;

struct check_options {
	struct word_list only; /* check ids; none means all */
	struct word_list skip;
	struct word_list required;	 /* by a policy */
	LIST_OF(struct fact_rule) facts; /* likewise */
	struct word_list own_irqs;	 /* those that the work needs on the targets */
	bool strict;			 /* a warning counts as a failure */
	double idle_latency_ns;		 /* the longest exit latency that `cstates` accepts */

	/* Optional: of the latency tests that have just run, for the checks that count over them.
	 */
	const struct host_activity *whole_time;
};

extern const struct check_options check_defaults;

void check_options_free(struct check_options *options);

/*
 * Runs the checks for `targets`, which are online, into host->checks. With NULL options: all
 * checks, by default limits, and without the lists of IRQs and tasks, which would swell every
 * measurement and name the host's programs. On the running host this takes 0.2 to 0.4 s, and forks.
 */
void checks_run(struct sysroot *root, const struct topology *topology, const struct cpuset *targets,
		const struct check_options *options, struct host *host);

/* What `subject` needs in order to meet its options. Free the result. */
struct needs checks_find_needs(struct subject *subject);
