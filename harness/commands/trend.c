/* ctxbench trend: the steps and drifts in many saved results. */
#include "results/analysis/trend.h"
#include "common/cli/program.h"
#include "harness/commands/command.h"
#include "results/formats/input/input.h"
#include "results/formats/output.h"
#include "results/model/merge.h"
#include "results/views/view.h"

static const struct usage usage = {
	.name = "ctxbench trend",
	.operands = "FILE...",
	.about = "Sorts saved results by time, for each host, and draws the history of each point "
		 "and operation. If a figure jumped to a new level, it names the first result at "
		 "that level and what changed on the host. It also reports slow drift.",
	.examples = "  ctxbench trend nightly/*.json\n"
		    "  ctxbench trend --threshold 15 nightly/*.json -o trend.html\n",
};

static const struct option_spec trend_options[] = {
	{ "threshold", "PCT",
	  "exit with status 1 if a figure's newest level is this much above its first level, and "
	  "with 3 if that is inconclusive",
	  option_percent },
	{ 0 },
};

/* One bad night must not hide the others: a file that cannot be read is named, and left out. */
static enum status follow(const struct word_list *paths, double threshold_percent,
			  const struct output *output)
{
	SCOPED_FREE struct compared_file *files = alloc_zeroed(paths->count, sizeof(*files));
	enum status status = STATUS_FINE;
	SCOPED(document_clear) struct document doc;
	struct error err;
	size_t count = 0;

	document_start(&doc);
	doc.kind = DOCUMENT_TREND;
	for (size_t i = 0; i < paths->count; i++) {
		files[count].name = input_name(paths->items[i]);
		if (input_read(paths->items[i], &files[count].doc, &err) == 0) {
			count++;
			continue;
		}
		status = program_fail(&err);
		document_add_finding(&doc, UNKNOWN_COUNT, FINDING_UNREAD, true, "left out: %s",
				     err.message);
	}
	if (count && (trend_of_files(files, count, threshold_percent, &doc, &err) < 0 ||
		      output_write(output, &doc, &err) < 0))
		status = program_fail(&err);
	else if (count)
		status = status_worse(status, rule_status_exit(views_verdict(&doc)));
	for (size_t i = 0; i < count; i++)
		document_clear(&files[i].doc);
	return status;
}

static enum status trend_main(int argc, char *const *argv)
{
	double threshold_percent = NAN;
	SCOPED(output_free) struct output output = { 0 };
	SCOPED(list_free_words) struct word_list paths = { 0 };
	const struct option_group groups[] = {
		{ "Judging", trend_options, &threshold_percent },
		INPUT_OPTION_GROUP,
		{ "Output", output_options, &output },
		{ 0 },
	};
	enum status status = STATUS_FINE;
	struct error err;
	int rc = options_parse(&usage, groups, argc, argv, &paths, &err);

	if (rc == 0 && !paths.count)
		rc = error_set(&err, -EINVAL, "name the result files, such as nightly/*.json");
	if (rc == 0)
		status = follow(&paths, threshold_percent, &output);
	return rc < 0 ? program_fail(&err) : status;
}

const struct command trend_command = { "trend", "find the steps and drifts in a series of results",
				       trend_main };
