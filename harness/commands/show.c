/* ctxbench show: reads results of any form, and writes them in any other. */
#include "common/cli/program.h"
#include "harness/commands/command.h"
#include "results/formats/input/input.h"
#include "results/formats/output.h"

static const struct usage usage = {
	.name = "ctxbench show",
	.operands = "FILE...",
	.about = "Shows saved results, or converts them. A file may be ctxbench's JSON or CSV, an\n"
		 "LMbench result file or summary, or any log or mail with lat_ctx's output in it;\n"
		 "- is standard input. The hosts of several files are shown side by side.",
	.examples = "  ctxbench show sweep.json -o sweep.html\n"
		    "  ctxbench show results/x86_64-linux-gnu/db1.* --format csv\n"
		    "  lat_ctx -s 16 2 4 8 2>&1 | ctxbench show -\n",
};

static int show(const struct word_list *paths, struct output *output, enum status *status,
		struct error *err)
{
	struct document doc;

	if (!paths->count)
		return error_set(err, -EINVAL, "name a file to show, or - for standard input");

	const int unread = input_read_all(paths, &doc, err);

	/* A merged file lacks the command, the rule and the verdict of its parts. */
	if (paths->count == 1)
		output_allow_rewriting(output);

	const int rc = unread < 0 ? unread : output_write(output, &doc, err);

	*status = unread ? STATUS_ERROR : STATUS_FINE;
	document_clear(&doc);
	return rc;
}

static enum status show_main(int argc, char *const *argv)
{
	struct output output = { 0 };
	SCOPED(list_free_words) struct word_list paths = { 0 };
	const struct option_group groups[] = { INPUT_OPTION_GROUP,
					       { "Output", output_options, &output },
					       { 0 } };
	enum status status = STATUS_FINE;
	struct error err;
	int rc = options_parse(&usage, groups, argc, argv, &paths, &err);

	if (rc == 0)
		rc = show(&paths, &output, &status, &err);
	output_free(&output);
	return rc < 0 ? program_fail(&err) : status;
}

const struct command show_command = { "show",
				      "show or convert saved results of ctxbench or LMbench",
				      show_main };
