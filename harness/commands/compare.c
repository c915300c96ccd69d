/* ctxbench compare: what changed between saved results. */
#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/cli/program.h"
#include "common/map.h"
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
	.operands = "BASE NEW | BASE... --to NEW... | FILE",
	.about =
		"Compares two results, point by point and operation by operation. Each change has "
		"a range, from best case to worst. The exit status is 1 if any range is above the "
		"threshold, 0 if all are below it, and 3 if the comparison is inconclusive. "
		"To compare two kernels, give the results of several boots of each, as files or as "
		"a folder. A file may be anything that 'ctxbench show' reads. For two envcheck "
		"results, "
		"the status is 1 if the hosts' settings differ. You can also give one FILE that "
		"has two series, such as a mail with figures from before and after a change.",
	.examples = "  ctxbench run --baseline base.json -o new.json\n"
		    "  ctxbench compare base.json new.json\n"
		    "  ctxbench compare --threshold 10 base.json new.json -o junit:gate.xml\n"
		    "  ctxbench compare old/*.json --to patched/*.json --format mail\n"
		    "  ctxbench compare golden.json db7.json\n"
		    "  ctxbench compare mail.txt --format mail\n",
};

struct request {
	struct compare_options options;
	bool bisect;
	struct word_list series;
	struct word_list paths;
	size_t first_new; /* in the paths; 0 without --to */
};

static int start_new_side(void *field, const char *value, struct error *err)
{
	struct request *request = field;

	if (request->first_new || !request->paths.count)
		return error_set(err, -EINVAL,
				 "give it once, between the files of BASE and those of NEW");
	request->first_new = request->paths.count;
	LIST_ADD(request->paths, alloc_string(value));
	return 0;
}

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
	{ "to", "FILE", "this file and all that follow are NEW; those before it are BASE",
	  start_new_side },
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

static void side_free(struct compared_side *side)
{
	for (size_t i = 0; i < side->files.count; i++) {
		free((char *)side->files.items[i].name);
		document_clear(&side->files.items[i].doc);
	}
	free(side->files.items);
	free(side->name);
}

static struct compared_file *add_file(struct compared_side *side, const char *name)
{
	LIST_ADD(side->files, ((struct compared_file){ alloc_string(name) }));
	return &side->files.items[side->files.count - 1];
}

static int is_result(const struct dirent *entry)
{
	return fnmatch("*.json", entry->d_name, FNM_PERIOD) == 0;
}

/* The side that is being read, and which files it has, whatever their names. */
struct reading {
	struct compared_side *side;
	struct map files;
	const struct reading *before; /* for NEW, that of BASE */
	size_t shared;		      /* files that BASE has too */
	const char *first_shared;
};

static void reading_free(struct reading *reading)
{
	map_free(&reading->files);
}

/* A file that is named twice counts once. */
static int read_file(const char *path, struct reading *reading, struct error *err)
{
	struct stat status;
	SCOPED_FREE char *identity = text_equal(path, "-") || stat(path, &status) < 0
					     ? alloc_string(path)
					     : alloc_printf("%ju:%ju", (uintmax_t)status.st_dev,
							    (uintmax_t)status.st_ino);

	if ((*map_add(&reading->files, identity, 0))++)
		return 0;

	struct compared_file *file = add_file(reading->side, input_name(path));

	if (reading->before && map_find(&reading->before->files, identity) && !reading->shared++)
		reading->first_shared = file->name;
	return input_read(path, &file->doc, err);
}

/* A file, or the JSON files of a folder. */
static int read_path(const char *path, struct reading *reading, struct error *err)
{
	SCOPED_FREE struct dirent **entries = NULL;
	const int count =
		text_equal(path, "-") ? -1 : scandir(path, &entries, is_result, versionsort);
	int rc = count ? 0 : error_set(err, -EINVAL, "the folder %s has no *.json file", path);

	if (count < 0)
		return read_file(path, reading, err);
	for (int i = 0; i < count; i++) {
		SCOPED_FREE char *file =
			alloc_printf("%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/",
				     entries[i]->d_name);

		rc = rc ?: read_file(file, reading, err);
		free(entries[i]);
	}
	return rc;
}

static int read_side(char *const *paths, size_t count, struct reading *reading, struct error *err)
{
	int rc = 0;

	reading->side->name =
		alloc_printf(count > 1 ? "%s and %zu more" : "%s", input_name(paths[0]), count - 1);
	for (size_t i = 0; rc == 0 && i < count; i++)
		rc = read_path(paths[i], reading, err);
	return rc;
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
	if (words->count ? words->count != 2 : count != 2 || one_series_baseline(&file->doc) < 0) {
		SCOPED_FREE char *list = one_series_list(&file->doc);

		error_format(err,
			     "%s holds %zu series; choose the baseline and the new one, as in "
			     "--series 1,2: %s",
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

static int read_series(const struct request *request, struct compared_side *const sides[2],
		       struct error *err)
{
	const char *path = request->paths.items[0];
	struct compared_file whole = { input_name(path) };
	int64_t hosts[2];
	int rc = input_read(path, &whole.doc, err);

	if (rc == 0)
		rc = choose_series(&whole, &request->series, hosts, err);
	for (size_t i = 0; rc == 0 && i < COUNT_OF(hosts); i++) {
		sides[i]->name = one_series_name(&whole.doc, hosts[i]);
		one_series_copy(&add_file(sides[i], sides[i]->name)->doc, &whole.doc, hosts[i],
				i == 0);
	}
	document_clear(&whole.doc);
	return rc;
}

static int read_sides(const struct request *request, struct compared_side *base,
		      struct compared_side *fresh, struct error *err)
{
	const struct word_list *paths = &request->paths;
	const size_t first_new = request->first_new ?: 1;
	size_t from_input = 0;

	if (paths->count == 1)
		return read_series(request, (struct compared_side *const[]){ base, fresh }, err);
	if (paths->count != 2 && !request->first_new)
		return error_set(
			err, -EINVAL,
			"name two files or folders: the baseline, then the new result. With "
			"more, put --to between the two sides");
	if (request->series.count)
		return error_set(err, -EINVAL, "--series needs one file, but %zu were given",
				 paths->count);
	list_for_each(path, *paths)
		from_input += text_equal(*path, "-");
	if (from_input > 1)
		return error_set(err, -EINVAL, "only one of the files can be standard input");

	SCOPED(reading_free) struct reading before = { base }, after = { fresh, .before = &before };
	const int rc = read_side(paths->items, first_new, &before, err)
			       ?: read_side(paths->items + first_new, paths->count - first_new,
					    &after, err);

	/* A side may be compared with itself. But with a part of the other, a change would shrink.
	 */
	if (rc == 0 && after.shared && after.shared < MAX(base->files.count, fresh->files.count))
		return error_set(err, -EINVAL, "%s is on both sides, which would hide a change",
				 after.first_shared);
	return rc;
}

static int compare(const struct request *request, struct document *doc, struct error *err)
{
	SCOPED(side_free) struct compared_side base = { 0 }, fresh = { 0 };

	return read_sides(request, &base, &fresh, err)
		       ?: compare_sides(&base, &fresh, &request->options, doc, err);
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
	SCOPED(output_free) struct output output = { 0 };
	const struct option_group groups[] = {
		{ "Judging", compare_options, &request },
		INPUT_OPTION_GROUP,
		{ "Output", output_options, &output },
		{ 0 },
	};
	SCOPED(document_clear) struct document doc;
	struct error err;
	int rc = options_parse(&usage, groups, argc, argv, &request.paths, &err);

	if (request.bisect)
		alloc_failure_status = BISECT_STOP;
	document_start(&doc);
	if (rc == 0)
		rc = compare(&request, &doc, &err);
	if (rc == 0)
		rc = output_write(&output, &doc, &err);

	const enum status status = rc < 0    ? program_fail(&err)
				   : rc == 0 ? rule_status_exit(views_verdict(&doc))
					     : STATUS_FINE;

	list_free_words(&request.series);
	list_free_words(&request.paths);
	return request.bisect ? for_git(status) : status;
}

const struct command compare_command = { "compare", "compare a new result with a baseline",
					 compare_main };
