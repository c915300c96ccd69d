#include "envcheck/commands/commands.h"

#include "common/cli/program.h"
#include "envcheck/tune/tune.h"

struct request {
	const char *cpus;
	const char *root;
	const char *policy;
	const char *export;
	struct check_options checks;
	bool dry_run;
};

static const struct usage tune_usage = {
	.name = "envcheck tune",
	.about = "Applies the tuning that needs no reboot: the performance governor, deep idle "
		 "states off, and interrupts and unbound workqueues away from the target CPUs. "
		 "With --policy, applies what that policy needs. Prints the boot line for the "
		 "rest. Needs root; envcheck restore undoes it.",
	.examples = "  envcheck tune --cpus 2-3 --dry-run\n"
		    "  sudo envcheck tune --cpus 2-3\n"
		    "  sudo envcheck tune --policy site.ini\n"
		    "  sudo envcheck tune --policy site.ini --export systemd\n",
};

static const struct usage restore_usage = {
	.name = "envcheck restore",
	.about = "Puts back every setting that envcheck tune has changed since the host booted.",
	.examples = "  sudo envcheck restore\n",
};

#define ROOT_OPTION                                                                    \
	{                                                                              \
		"root", "DIR", "change the tree in DIR, not this host", option_string, \
			offsetof(struct request, root)                                 \
	}

static const struct option_spec tune_options[] = {
	{ "cpus", "LIST", "the target CPUs (default: all the reserved ones, else the best one)",
	  option_string, offsetof(struct request, cpus) },
	{ "policy", "FILE", "apply what the checks and facts in FILE need", option_string,
	  offsetof(struct request, policy) },
	{ "own-irqs", "LIST", "IRQs that the work needs on the targets, by device, name or number",
	  option_words, offsetof(struct request, checks.own_irqs) },
	{ "max-exit-latency", "TIME",
	  "turn off idle states that take longer to leave (default 5us)", option_time,
	  offsetof(struct request, checks.idle_latency_ns) },
	{ "dry-run", NULL, "change nothing; print the changes as a shell script", option_flag,
	  offsetof(struct request, dry_run) },
	{ "export", "FORMAT", "change nothing; print a profile or a unit that tunes at each boot",
	  option_string, offsetof(struct request, export), export_name },
	ROOT_OPTION,
	{ 0 },
};

static const struct option_spec restore_options[] = { ROOT_OPTION, { 0 } };

static int carry_out(struct tune_plan *plan, struct journal *journal, struct error *err)
{
	const int rc = journal ? tune_apply(plan, journal, JOURNAL_TUNE, err)
			       : tune_print_script(plan, err);
	const size_t refused = tune_plan_count(plan, NULL, TUNE_REFUSED);

	if (rc < 0)
		return rc;
	if (journal)
		tune_print_outcome(plan);
	if (refused > 0)
		return error_set(err, -EIO, "the kernel refused %zu of the changes", refused);
	return tune_plan_count(plan, NULL, TUNE_UNREADABLE) ? STATUS_INCONCLUSIVE : STATUS_FINE;
}

static int tune_for(struct sysroot *root, const struct request *request,
		    const struct policy *policy, struct error *err)
{
	const int format = request->export
				   ? choice_find(export_name, "export format", request->export, err)
				   : 0;
	SCOPED(topology_free) struct topology topology;
	struct journal *journal = NULL;
	struct tune_plan plan;
	struct cpuset targets;

	topology_read(root, &topology);
	if (format < 0)
		return format;

	int rc = topology_choose_targets(&topology, request->cpus ? request->cpus : policy->cpus,
					 &targets, err);

	if (rc < 0 && !request->cpus && policy->cpus)
		error_prefix(err, "%s", policy->path);
	if (rc == 0 && !request->dry_run && !request->export)
		rc = journal_open(root, &journal, err);
	if (rc < 0)
		return rc;
	if (journal)
		tune_recover(root, journal);
	tune_plan_make(&plan, root, &topology, &targets, &policy->checks,
		       (request->policy ? TUNE_BY_POLICY : 0U) |
			       (request->export ? TUNE_LASTING : 0U));
	rc = request->export ? export_print((size_t)format, &plan, policy, err)
			     : carry_out(&plan, journal, err);
	tune_plan_free(&plan);
	journal_close(journal);
	return rc;
}

static int tune(struct sysroot *root, const struct request *request, struct error *err)
{
	struct policy policy;
	int rc = policy_read(request->policy, &policy, err);

	if (rc == 0) {
		policy_overrule(&policy, &request->checks);
		rc = tune_for(root, request, &policy, err);
	}
	policy_free(&policy);
	return rc;
}

static int restore(struct sysroot *root, UNUSED const struct request *request, struct error *err)
{
	struct journal *journal = NULL;
	size_t restored = 0;
	int rc = journal_open(root, &journal, err);

	if (rc < 0)
		return rc;
	/* What this leaves undone joins the other layer, and is tried again with it. */
	tune_undo(root, journal, JOURNAL_TEMPORARY, &restored, err);
	rc = tune_undo(root, journal, JOURNAL_TUNE, &restored, err);
	journal_close(journal);
	if (restored > 0)
		printf("Restored %zu setting%s.\n", restored, restored == 1 ? "" : "s");
	else if (rc == 0)
		puts("Nothing to restore.");
	return rc;
}

/* Returns an exit status, or -errno. */
typedef int action(struct sysroot *root, const struct request *request, struct error *err);

static enum status run(action *act, const struct usage *usage, const struct option_spec *options,
		       int argc, char *const *argv)
{
	struct request request = { .checks.idle_latency_ns = NAN };
	const struct option_group groups[] = { { "Options", options, &request }, { 0 } };
	struct sysroot *root = NULL;
	struct error err;
	int rc = options_parse(usage, groups, argc, argv, NULL, &err);

	if (rc == 0)
		rc = sysroot_open(request.root, &root, &err);
	if (rc == 0)
		rc = act(root, &request, &err);
	else if (rc == OPTIONS_ANSWERED)
		rc = STATUS_FINE;
	check_options_free(&request.checks);
	sysroot_close(root);
	fflush(stdout); /* the verdict comes last, also where both streams go to one file */
	return rc < 0 ? program_fail(&err) : (enum status)rc;
}

enum status tune_main(int argc, char *const *argv)
{
	return run(tune, &tune_usage, tune_options, argc, argv);
}

enum status restore_main(int argc, char *const *argv)
{
	return run(restore, &restore_usage, restore_options, argc, argv);
}
