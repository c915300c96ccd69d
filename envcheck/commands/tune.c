#include "envcheck/commands/commands.h"

#include <stdio.h>

#include "common/cli/options.h"
#include "common/cli/program.h"
#include "envcheck/check/table.h"
#include "envcheck/tune/tune.h"

struct request {
	const char *cpus;
	const char *root;
	double idle_latency_ns;
	bool dry_run;
};

static const struct usage tune_usage = {
	.name = "envcheck tune",
	.about = "Applies the tuning that needs no reboot: the performance governor, deep idle "
		 "states off, and interrupts and unbound workqueues away from the target CPUs. "
		 "Prints the boot line for the rest. Needs root; envcheck restore undoes it.",
	.examples = "  envcheck tune --cpus 2-3 --dry-run\n"
		    "  sudo envcheck tune --cpus 2-3\n",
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
	{ "cpus", "LIST", "the target CPUs (default: the isolated ones, else the best one)",
	  option_string, offsetof(struct request, cpus) },
	{ "max-exit-latency", "TIME",
	  "turn off idle states that take longer to leave (default 5us)", option_time,
	  offsetof(struct request, idle_latency_ns) },
	{ "dry-run", NULL, "change nothing; print the changes as a shell script", option_flag,
	  offsetof(struct request, dry_run) },
	ROOT_OPTION,
	{ 0 },
};

static const struct option_spec restore_options[] = { ROOT_OPTION, { 0 } };

static int carry_out(struct tune_plan *plan, struct error *err)
{
	struct journal *journal = NULL;
	int rc = journal_open(plan->root, &journal, err);

	if (rc < 0)
		return rc;
	tune_recover(plan->root, journal);
	tune_plan_make(plan);
	rc = tune_apply(plan, journal, JOURNAL_TUNE, err);
	journal_close(journal);
	if (rc == 0)
		tune_print_outcome(plan);
	return rc;
}

static int tune(struct sysroot *root, const struct request *request, struct error *err)
{
	struct topology topology;
	SCOPED_FREE struct tune_plan *plan = alloc_zeroed(1, sizeof(*plan));

	plan->root = root;
	plan->topology = &topology;
	plan->idle_latency_ns = request->idle_latency_ns;
	topology_read(root, &topology);

	int rc = topology_choose_targets(&topology, request->cpus, &plan->targets, err);

	if (rc == 0 && request->dry_run)
		tune_plan_make(plan);
	if (rc == 0)
		rc = request->dry_run ? tune_print_script(plan, err) : carry_out(plan, err);

	const size_t refused = tune_plan_count(plan, NULL, TUNE_REFUSED);

	if (rc == 0 && refused > 0)
		rc = error_set(err, -EIO, "the kernel refused %zu of the changes", refused);
	if (rc == 0 && tune_plan_count(plan, NULL, TUNE_UNREADABLE) > 0)
		rc = STATUS_INCONCLUSIVE;
	tune_plan_free(plan);
	topology_free(&topology);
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
	struct request request = { .idle_latency_ns = DEFAULT_EXIT_LATENCY_NS };
	const struct option_group groups[] = { { "Options", options, &request }, { 0 } };
	struct sysroot *root = NULL;
	struct error err;
	int rc = options_parse(usage, groups, argc, argv, NULL, &err);

	if (rc == OPTIONS_ANSWERED)
		return STATUS_FINE;
	if (rc == 0)
		rc = sysroot_open(request.root, &root, &err);
	if (rc == 0)
		rc = act(root, &request, &err);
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
