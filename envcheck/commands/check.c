/* envcheck without a subcommand: judges a host, or lists the checks. */

#include "envcheck/check/check.h"
#include "common/cli/program.h"
#include "envcheck/commands/commands.h"
#include "envcheck/policy/policy.h"
#include "results/formats/output.h"
#include "results/views/view.h"

struct request {
	struct examination examination;
	const char *policy;
	bool quiet;
	bool list;
};

static int set_ids(void *field, const char *value, struct error *err)
{
	const struct word_list *ids = field;
	int rc = option_words(field, value, err);

	for (size_t i = 0; rc >= 0 && i < ids->count; i++)
		rc = choice_find(check_id, "check", ids->items[i], err);
	return MIN(rc, 0);
}

static const struct option_spec options[] = {
	{ "cpus", "LIST",
	  "the CPUs to check (default: all the reserved ones, or else the best one to reserve)",
	  option_string, offsetof(struct request, examination.cpus) },
	{ "root", "DIR", "check the capture, or the copy of /proc and /sys, in DIR", option_string,
	  offsetof(struct request, examination.root) },
	{ "policy", "FILE", "judge by the rules in FILE, which alone decide the exit status",
	  option_string, offsetof(struct request, policy) },
	{ "only", "IDS", "run only these checks", set_ids,
	  offsetof(struct request, examination.checks.only) },
	{ "skip", "IDS", "leave these checks out", set_ids,
	  offsetof(struct request, examination.checks.skip) },
	{ "strict", NULL, "count warn and unknown as failures", option_flag,
	  offsetof(struct request, examination.checks.strict) },
	{ "own-irqs", "LIST", "IRQs that the work needs on the targets, by device, name or number",
	  option_words, offsetof(struct request, examination.checks.own_irqs) },
	{ "max-exit-latency", "TIME", "the slowest idle state that cstates accepts (default 5us)",
	  option_time, offsetof(struct request, examination.checks.idle_latency_ns) },
	{ "quiet", NULL, "print only the verdict", option_flag, offsetof(struct request, quiet) },
	{ "list", NULL, "list the checks without running them", option_flag,
	  offsetof(struct request, list) },
	{ 0 },
};

static const struct usage usage = {
	.name = "envcheck",
	.most_used = "cpus policy verbose",
	.about = "Checks whether a host is tuned for low latency, and says how to fix each "
		 "problem. Checking needs no privileges and changes nothing.\n\n"
		 "Commands, each with a --help of its own:\n"
		 "  capture     save what the checks read, to check it elsewhere with --root\n"
		 "  policy      print a policy that this host meets, for --policy\n"
		 "  tune        apply the settings that need no reboot\n"
		 "  restore     put back what tune changed\n\n"
		 "Exit status:\n"
		 "  0           no check failed\n"
		 "  1           a check failed, or a rule of the policy is broken\n"
		 "  2           an error: the command could not do its job\n"
		 "  3           one of the five core checks, or a rule, is unknown",
	.examples = "  envcheck\n"
		    "  envcheck --cpus 2-7 --skip turbo --strict\n"
		    "  envcheck --policy site.ini\n"
		    "  envcheck -o checks.json -o junit:checks.xml\n"
		    "  envcheck capture db1 && envcheck --root db1\n",
};

static bool any_is_chosen(const struct check_options *checks)
{
	for (size_t i = 0; check_at(i); i++)
		if (check_is_chosen(check_at(i), checks))
			return true;
	return false;
}

static void list_checks(const struct check_options *checks)
{
	for (size_t i = 0; check_at(i); i++) {
		const struct check *check = check_at(i);

		if (check_is_chosen(check, checks))
			printf("%-16s%-6s%s\n", check->id, check->core ? "core" : "",
			       check->summary);
	}
}

static int choose_targets(struct sysroot *root, const struct topology *topology, const char *list,
			  struct cpuset *targets, struct error *err)
{
	SCOPED_FREE char *captured = NULL;
	int rc = 0;

	if (!list && !sysroot_is_live(root))
		rc = sysroot_read_line(root, &captured, err, SYSROOT_FINDINGS "/" CAPTURED_TARGETS);
	if (rc < 0 && rc != -ENOENT)
		error_note("%s; choosing new targets", err->message);
	rc = captured ? topology_choose_targets(topology, captured, targets, err) : -ENOENT;
	if (captured && rc < 0)
		error_note("the captured targets are not online; choosing new targets");
	return rc == 0 ? 0 : topology_choose_targets(topology, list, targets, err);
}

int check_examine_in(struct sysroot *root, const struct examination *request, struct document *doc,
		     struct error *err)
{
	struct host *host = LIST_ADD_RECORD(doc->hosts, &host_schema);
	SCOPED(topology_free) struct topology topology;
	struct cpuset targets;

	topology_read(root, &topology);

	const int rc = choose_targets(root, &topology, request->cpus, &targets, err);

	if (rc < 0)
		return request->root ? error_wrap(err, rc, "%s", request->root) : rc;
	host->source = alloc_string(request->root);
	host_describe(root, &topology, &targets, host);
	checks_run(root, &topology, &targets, &request->checks, host);
	if (tasks_in_container(root))
		document_add_finding(doc, 0, "container", false,
				     "This is a container. Only its host can change the boot line, "
				     "/proc and /sys.");
	return 0;
}

int check_examine(const struct examination *request, struct document *doc, struct error *err)
{
	struct sysroot *root;
	int rc = sysroot_open(request->root, &root, err);

	if (rc < 0)
		return error_wrap(err, rc, "--root");
	rc = check_examine_in(root, request, doc, err);
	sysroot_close(root);
	return rc;
}

static void note_limits_of(const struct policy *policy, struct document *doc)
{
	bool has_limit = false;

	for (size_t test = 0; test < LATENCY_TEST_COUNT; test++)
		for (size_t limit = 0; limit < LATENCY_LIMIT_COUNT; limit++)
			has_limit |= !isnan(policy->tests[test].limits[limit]);
	if (has_limit)
		document_add_finding(doc, 0, "latency-not-judged", false,
				     "The limits on latency were not judged: 'ctxbench validate' "
				     "measures them.");
	policy_note_idle_rules(policy, doc);
}

static int examine_by_policy(const struct request *request, struct document *doc, struct error *err)
{
	struct examination examination = request->examination;
	struct policy policy;
	int rc = policy_read(request->policy, &policy, err);

	if (rc == 0) {
		if (request->examination.checks.strict)
			error_note("--strict has no effect: the policy's rules decide");
		policy_overrule(&policy, &examination.checks);
		examination.checks = policy.checks;
		if (!examination.cpus)
			examination.cpus = policy.cpus;
		rc = check_examine(&examination, doc, err);
		if (rc == -EINVAL && !request->examination.cpus)
			error_prefix(err, "%s", policy.path);
	}
	if (rc == 0) {
		doc->validation = policy_judge(&policy, &doc->hosts.items[0]);
		note_limits_of(&policy, doc);
	}
	policy_free(&policy);
	return rc;
}

static enum status judge(const struct request *request, const struct output *output)
{
	struct document doc;
	struct error err;
	int rc = output_check(output, &err);

	document_start(&doc);
	doc.kind = DOCUMENT_CHECKS;
	doc.strict = request->examination.checks.strict && !request->policy;
	if (rc == 0)
		rc = output_check_plan(output, &doc, false, &err);
	if (rc == 0)
		rc = request->policy ? examine_by_policy(request, &doc, &err)
				     : check_examine(&request->examination, &doc, &err);
	if (rc == 0)
		rc = output_write(output, &doc, &err);

	const enum status status =
		rc == 0 ? rule_status_exit(views_verdict(&doc)) : program_fail(&err);

	document_clear(&doc);
	return status;
}

enum status check_main(int argc, char *const *argv)
{
	struct request request = { .examination.checks.idle_latency_ns = NAN };
	struct check_options *checks = &request.examination.checks;
	struct output output = { 0 };
	const struct option_group groups[] = {
		{ "Options", options, &request },
		{ "Output", output_options, &output },
		{ 0 },
	};
	enum status status = STATUS_FINE;
	struct error err;
	int rc = options_parse(&usage, groups, argc, argv, NULL, &err);

	output.quiet = request.quiet;
	if (!request.policy && isnan(checks->idle_latency_ns))
		checks->idle_latency_ns = DEFAULT_EXIT_LATENCY_NS;
	if (rc == 0 && !any_is_chosen(checks))
		rc = error_set(&err, -EINVAL, "--only and --skip leave no check to run");
	if (rc == 0 && request.list && (output.format || output.files.count))
		rc = error_set(&err, -EINVAL, "--list is plain text; it takes no --format or -o");
	if (rc < 0)
		status = program_fail(&err);
	else if (rc == 0 && request.list)
		list_checks(checks);
	else if (rc == 0)
		status = judge(&request, &output);
	check_options_free(checks);
	output_free(&output);
	return status;
}
