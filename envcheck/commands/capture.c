/* envcheck capture: runs the checks for what they read, and saves that. */

#include "common/cli/options.h"
#include "common/cli/program.h"
#include "envcheck/commands/commands.h"

static const struct option_spec options[] = {
	{ "cpus", "LIST",
	  "the CPUs that 'envcheck --root' checks by default (default: those that envcheck would "
	  "choose)",
	  option_string },
	{ 0 },
};

static const struct usage usage = {
	.name = "envcheck capture",
	.operands = "DIR",
	.about = "Saves what the checks read, including their tests and samples, in a new or "
		 "empty\ndirectory. 'envcheck --root DIR' then gives the same verdicts on any "
		 "machine. Of the kernel's command line, only the tuning parameters are kept. The "
		 "names of the host's tasks are saved.",
	.examples = "  envcheck capture db1 && tar czf db1.tgz db1\n"
		    "  envcheck capture --cpus 2-7 db1\n",
};

static int capture(const char *directory, const char *cpus, struct error *err)
{
	SCOPED(document_clear) struct document doc;
	struct sysroot *root;
	size_t file_count;

	document_init(&doc);
	sysroot_open(NULL, &root, err);
	sysroot_start_capture(root);

	/* A replay may ask about other CPUs. */
	int rc = check_examine_in(root, &(struct examination){ NULL, cpus, check_defaults }, &doc,
				  err)
			 ?: check_examine_in(root,
					     &(struct examination){ NULL, "all", check_defaults },
					     &doc, err);

	if (rc == 0) {
		sysroot_redact(root, SYSROOT_FINDINGS "/" CAPTURED_TARGETS,
			       doc.hosts.items[0].cpus_target);
		rc = sysroot_save(root, directory, &file_count, err);
	}
	if (rc == 0)
		error_note("saved %zu files in %s", file_count, directory);
	sysroot_close(root);
	return rc;
}

enum status capture_main(int argc, char *const *argv)
{
	SCOPED(list_free_words) struct word_list operands = { 0 };
	const char *cpus = NULL;
	const struct option_group groups[] = { { "Options", options, &cpus }, { 0 } };
	struct error err;
	int rc = options_parse(&usage, groups, argc, argv, &operands, &err);

	if (rc == 0 && (operands.count != 1 || !*operands.items[0]))
		rc = error_set(&err, -EINVAL, "name one directory: envcheck capture DIR");
	if (rc == 0)
		rc = capture(operands.items[0], cpus, &err);
	return rc < 0 ? program_fail(&err) : STATUS_FINE;
}
