/* Describing a host and judging it: what envcheck does, and what a measurement starts with. */
#pragma once

#include "common/cli/status.h"
#include "envcheck/check/needs.h"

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
