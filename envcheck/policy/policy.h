/* A site's policy: the checks that must pass, the facts that must hold, and limits on latency. */
#pragma once

#include "common/cli/options.h"
#include "common/host/sched_policy.h"
#include "envcheck/check/table.h"
#include "results/model/document.h"

/* For a test that has no section. */
#define POLICY_DEFAULT_TIME_NS 5e9
#define POLICY_DEFAULT_MAX_NS 100e3

/* A test's section, which only `ctxbench validate` judges. What is not given is NULL or NaN. */
struct test_rules {
	bool is_stated;
	struct sched_setting sched;
	double time_ns;
	double period_ns;
	double limits[LATENCY_LIMIT_COUNT];
};

/* Sets a double to a timer's period. */
option_setter policy_set_period;

struct policy {
	char *path; /* NULL for the default policy */
	char *text;
	char *sha256; /* of the file's bytes, in hex */
	char *cpus;   /* as --cpus takes it, or NULL */
	struct check_options checks;
	double own_idle_latency_ns; /* before policy_overrule() */
	size_t own_irq_count;	    /* likewise */
	bool has_require;	    /* else the core checks are required */
	struct test_rules tests[LATENCY_TEST_COUNT];
};

/*
 * With a NULL `path`, the default policy: the core checks are required. An error names the file
 * and its line. Call policy_free() whatever this returns.
 */
int policy_read(const char *path, struct policy *policy, struct error *err);
void policy_free(struct policy *policy);

/*
 * Lets the command line overrule the file. In `given`, what was not typed is empty or NaN, and
 * the checks of --only are required too. Then pass `policy->checks` to checks_run().
 */
void policy_overrule(struct policy *policy, const struct check_options *given);

/*
 * Judges [checks] and [facts], for a document's `validation`. validation_add() can add to it.
 * Fewer CPUs or checks than the policy has, or a higher limit, make it inconclusive at best.
 */
ALLOCATES struct validation *policy_judge(const struct policy *policy, const struct host *host);

/* Warns in the document of each required check that its host passes with any setting. */
void policy_note_idle_rules(const struct policy *policy, struct document *doc);

/* Writes a policy, with comments, that `host` meets if it passes the core checks. */
void policy_write(FILE *out, const struct host *host, const struct check_options *options);
