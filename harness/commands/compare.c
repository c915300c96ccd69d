/* ctxbench compare: the gate between two saved results. */
#include <stdlib.h>

#include "common/cli/program.h"
#include "common/text.h"
#include "harness/commands/command.h"
#include "results/analysis/compare/compare.h"
#include "results/formats/input/input.h"
#include "results/formats/input/one_series.h"
#include "results/formats/output.h"
#include "results/views/view.h"

#define DEFAULT_THRESHOLD_PERCENT 15

/* What "git bisect run" takes for "skip this commit", and for "stop". */
#define BISECT_SKIP 125
#define BISECT_STOP 128

static const struct usage usage = {
	.name = "ctxbench compare",
	.operands = "BASE NEW | FILE",
	.about =
		"Compares two results, point by point and operation by operation. Each change has "
		"a range, from best case to worst. The exit status is 1 if any range is above the "
		"threshold, 0 if all are below it, and 3 if the comparison is inconclusive. "
		"Either file may be anything that 'ctxbench show' reads. For two envcheck results, "
		"the status is 1 if the hosts' settings differ. You can also give one FILE that "
		"has two series, such as a mail with figures from before and after a change.",
	.examples = "  ctxbench run --baseline base.json -o new.json\n"
		    "  ctxbench compare base.json new.json\n"
		    "  ctxbench compare --threshold 10 base.json new.json -o junit:gate.xml\n"
		    "  ctxbench compare golden.json db7.json\n"
		    "  ctxbench compare mail.txt --format mail\n",
};

struct request {
	struct compare_options options;
	bool bisect;
	struct word_list series;
};

static int add_metrics(void *field, const char *value, struct error *err)
{
	SCOPED(list_free_words) struct word_list names = { 0 };
	int rc = list_parse_words(value, &names, err);

	for (size_t i = 0; rc >= 0 && i < names.count; i++)
		if ((rc = choice_find(change_metric_name, "metric", names.items[i], err)) >= 0)
			*(unsigned *)field |= 1U << rc;
	return MIN(rc, 0);
}

static const struct option_spec compare_options[] = {
	{ "threshold", "PCT", "the increase that counts as a regression (default 15)",
	  option_percent, offsetof(struct request, options.threshold_percent) },
	{ "metric", "LIST", "which figure of each point to compare (default switch)", add_metrics,
	  offsetof(struct request, options.metrics), change_metric_name },
	{ "series", "BASE,NEW",
	  "the two series of one FILE to compare: give each one's caption, a part of its caption, "
	  "or its number",
	  option_words, offsetof(struct request, series) },
	{ "bisect", NULL,
	  "use the exit statuses of 'git bisect run': 0 good, 1 bad, 125 cannot tell, 128 an error",
	  option_flag, offsetof(struct request, bisect) },
	{ 0 },
};

static int read_file(const char *path, struct compared_file *file, struct error *err)
{
	file->name = input_name(path);
	return input_read(path, &file->doc, err);
}

static int choose_series(const struct compared_file *file, const struct word_list *words,
			 int64_t hosts[2], struct error *err)
{
	const size_t count = file->doc.hosts.count;

	if (count < 2)
		return error_set(err, -EINVAL,
				 "%s holds only one series; name two files: the baseline, then the "
				 "new result",
				 file->name);
	if (words->count ? words->count != 2 : count != 2) {
		SCOPED_FREE char *list = one_series_list(&file->doc);

		error_format(err, "%s holds %zu series; choose two, as in --series 1,2: %s",
			     file->name, count, list);
		return -EINVAL;
	}
	for (size_t i = 0; i < 2; i++) {
		hosts[i] = words->count ? one_series_find(&file->doc, words->items[i], err)
					: (int64_t)i ^ one_series_baseline(&file->doc);
		if (hosts[i] < 0)
			return -EINVAL;
	}
	return hosts[0] == hosts[1] ? error_set(err, -EINVAL, "--series names one series twice")
				    : 0;
}

static int compare_within(const char *path, const struct request *request, struct document *doc,
			  struct error *err)
{
	struct compared_file whole, parts[2];
	int64_t hosts[2];
	int rc = read_file(path, &whole, err);

	if (rc == 0)
		rc = choose_series(&whole, &request->series, hosts, err);
	if (rc == 0) {
		for (size_t i = 0; i < COUNT_OF(parts); i++) {
			parts[i].name = one_series_name(&whole.doc, hosts[i]);
			one_series_copy(&parts[i].doc, &whole.doc, hosts[i], i == 0);
		}
		rc = compare_files(&parts[0], &parts[1], &request->options, doc, err);
		for (size_t i = 0; i < COUNT_OF(parts); i++) {
			free((char *)parts[i].name);
			document_clear(&parts[i].doc);
		}
	}
	document_clear(&whole.doc);
	return rc;
}

static int compare(const struct word_list *paths, const struct request *request,
		   struct document *doc, struct error *err)
{
	struct compared_file base, fresh;

	if (paths->count == 1)
		return compare_within(paths->items[0], request, doc, err);
	if (paths->count != 2)
		return error_set(err, -EINVAL, "name two files: the baseline, then the new result");
	if (request->series.count)
		return error_set(err, -EINVAL, "--series needs one file, but two were given");
	if (text_equal(paths->items[0], "-") && text_equal(paths->items[1], "-"))
		return error_set(err, -EINVAL, "only one of the two files can be standard input");

	int rc = read_file(paths->items[0], &base, err);

	if (rc < 0)
		return rc;
	rc = read_file(paths->items[1], &fresh, err);
	if (rc == 0)
		rc = compare_files(&base, &fresh, &request->options, doc, err);
	document_clear(&base.doc);
	document_clear(&fresh.doc);
	return rc;
}

/* Git takes 2 and 3 for "bad", so no way out may give them: not even a full disk. */
static enum status for_git(enum status status)
{
	struct error err;

	if (fflush(stdout) != 0 || ferror(stdout)) {
		(void)error_errno(&err, "cannot write to standard output");
		status = program_fail(&err);
		clearerr(stdout);
	}
	return status == STATUS_ERROR	       ? BISECT_STOP
	       : status == STATUS_INCONCLUSIVE ? BISECT_SKIP
					       : status;
}

static enum status compare_main(int argc, char *const *argv)
{
	struct request request = { .options.threshold_percent = DEFAULT_THRESHOLD_PERCENT };
	struct output output = { 0 };
	SCOPED(list_free_words) struct word_list paths = { 0 };
	const struct option_group groups[] = {
		{ "Judging", compare_options, &request },
		INPUT_OPTION_GROUP,
		{ "Output", output_options, &output },
		{ 0 },
	};
	struct document doc;
	struct error err;
	int rc = options_parse(&usage, groups, argc, argv, &paths, &err);

	if (request.bisect)
		alloc_failure_status = BISECT_STOP;
	document_start(&doc);
	if (rc == 0)
		rc = compare(&paths, &request, &doc, &err);
	if (rc == 0)
		rc = output_write(&output, &doc, &err);

	const enum status status = rc < 0    ? program_fail(&err)
				   : rc == 0 ? rule_status_exit(views_verdict(&doc))
					     : STATUS_FINE;

	document_clear(&doc);
	list_free_words(&request.series);
	output_free(&output);
	return request.bisect ? for_git(status) : status;
}

const struct command compare_command = { "compare", "compare a new result with a baseline",
					 compare_main };
