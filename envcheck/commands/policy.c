/* envcheck policy: prints the policy that a host meets. */
#include "envcheck/policy/policy.h"
#include "common/atomic_file.h"
#include "common/cli/program.h"
#include "envcheck/commands/commands.h"

struct request {
	struct examination examination;
	const char *file;
	const char *format;
	const struct host *host;
};

static const char *format_name(size_t index)
{
	return index ? NULL : "ini";
}

static const struct option_spec options[] = {
	{ "cpus", "LIST", "the target CPUs (default: those that envcheck would choose)",
	  option_string, offsetof(struct request, examination.cpus) },
	{ "root", "DIR", "describe the capture, or the copy of /proc and /sys, in DIR",
	  option_string, offsetof(struct request, examination.root) },
	{ "own-irqs", "LIST", "IRQs that the work needs on the targets, by device, name or number",
	  option_words, offsetof(struct request, examination.checks.own_irqs) },
	{ "max-exit-latency", "TIME", "the slowest idle state to accept (default 5us)", option_time,
	  offsetof(struct request, examination.checks.idle_latency_ns) },
	{ "format", "FORMAT", "a policy has one format", option_string,
	  offsetof(struct request, format), format_name },
	{ "output", "FILE", "write it to a new FILE, and not to standard output", option_string,
	  offsetof(struct request, file), .letter = 'o' },
	{ 0 },
};

static const struct usage usage = {
	.name = "envcheck policy",
	.about = "Prints a policy that this host meets: the core checks, the others that pass, and "
		 "its facts. Run "
		 "it on a host that is tuned as you want, edit the file, and check other hosts "
		 "with 'envcheck --policy FILE'.",
	.examples = "  sudo envcheck policy --cpus 4-7 > site.ini\n"
		    "  envcheck policy --root db1 -o site.ini\n",
};

static int write_policy(FILE *out, const void *context, UNUSED struct error *err)
{
	const struct request *request = context;

	policy_write(out, request->host, &request->examination.checks);
	return 0;
}

enum status policy_main(int argc, char *const *argv)
{
	struct request request = { .examination.checks.idle_latency_ns = DEFAULT_EXIT_LATENCY_NS,
				   .format = format_name(0) };
	const struct option_group groups[] = { { "Options", options, &request }, { 0 } };
	struct document doc;
	struct error err;
	int rc = options_parse(&usage, groups, argc, argv, NULL, &err);

	document_init(&doc);
	if (rc == 0)
		rc = choice_find(format_name, "format", request.format, &err);
	if (rc == 0 && request.file && atomic_file_has_content(request.file))
		rc = error_set(
			&err, -EEXIST,
			"'%s' exists, and may have been edited; remove it, or name another file",
			request.file);
	if (rc == 0)
		rc = check_examine(&request.examination, &doc, &err);
	request.host = doc.hosts.items;
	if (rc == 0) {
		list_for_each(finding, doc.findings)
			error_note("%s", finding->text);
		list_for_each(check, request.host->checks)
			if (check->core && check->status != CHECK_PASS)
				error_note("the policy requires the core check %s, which this host "
					   "does not pass",
					   check->id);
		rc = request.file ? atomic_file_write(request.file, write_policy, &request, &err)
				  : write_policy(stdout, &request, &err);
	}
	document_clear(&doc);
	check_options_free(&request.examination.checks);
	return rc < 0 ? program_fail(&err) : STATUS_FINE;
}
