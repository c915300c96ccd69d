#include "results/formats/output.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/atomic_file.h"
#include "common/text.h"
#include "results/analysis/analysis.h"
#include "results/formats/format.h"
#include "results/formats/input/input.h"
#include "results/formats/lmbench/scan.h"

#define PARTIAL ".partial"

static int find_format(const char *name, const struct format **format, struct error *err)
{
	const int index = choice_find(format_name, "format", name, err);

	if (index < 0)
		return index;
	*format = format_at((size_t)index);
	return 0;
}

static int set_format(void *field, const char *value, struct error *err)
{
	return find_format(value, &((struct output *)field)->format, err);
}

/* A colon is also a file's own, as in db-1:30.json, unless it follows letters or a format. */
static int parse_file(const char *value, struct output_file *file, struct error *err)
{
	const size_t length = strcspn(value, ":");
	SCOPED_FREE char *name = alloc_substring(value, length);

	*file = (struct output_file){ format_of_path(value), value };
	if (length && value[length]) {
		if (find_format(name, &file->format, err) == 0)
			file->path += length + 1;
		else if (strspn(name, "abcdefghijklmnopqrstuvwxyz") == length)
			return -EINVAL;
	}
	if (!*file->path)
		return error_set(err, -EINVAL, "the file's name is empty");
	if (text_equal(file->path, "-"))
		return error_set(err, -EINVAL, "for standard output, use --format");
	if (!file->format)
		return error_set(err, -EINVAL,
				 "the extension of '%s' names no format; use one such as .json, "
				 ".csv or .html, or write FORMAT:FILE",
				 value);
	return 0;
}

static int add_file(void *field, const char *value, struct error *err)
{
	struct output *output = field;
	struct output_file file;
	const int rc = parse_file(value, &file, err);

	if (rc < 0)
		return rc;
	list_for_each(earlier, output->files)
		if (earlier->format != file.format && atomic_file_is_same(earlier->path, file.path))
			return error_set(err, -EINVAL, "'%s' cannot hold both %s and %s", file.path,
					 earlier->format->name, file.format->name);
	LIST_ADD(output->files, file);
	return 0;
}

const struct option_spec output_options[] = {
	{ "format", "FORMAT", "what standard output gets (text)", set_format,
	  .choices = format_name },
	{ "output", "FILE",
	  "also write FILE, in the format that its extension names, or as FORMAT:FILE says; "
	  "may be repeated",
	  add_file, .letter = 'o' },
	{ "verbose", NULL, "show every column and every check in the report", option_flag,
	  offsetof(struct output, verbose) },
	{ 0 },
};

static const struct format *stdout_format(const struct output *output)
{
	return output->format ? output->format : format_at(0);
}

void output_allow_rewriting(struct output *output, bool only_whole)
{
	for (size_t i = 0; i < output->files.count; i++) {
		struct output_file *file = &output->files.items[i];

		if (file->format->write == json_write &&
		    atomic_file_release(file->path, file->format->name))
			file->needs_whole = only_whole;
	}
}

char *output_partial_path(const char *path)
{
	return alloc_printf("%s" PARTIAL, path);
}

int output_check(const struct output *output, struct error *err)
{
	int rc = 0;

	if (output->quiet && stdout_format(output)->write != text_write)
		rc = error_set(err, -EINVAL, "--quiet works only with --format text");
	for (size_t i = 0; i < output->files.count && rc == 0; i++)
		rc = atomic_file_check(output->files.items[i].path, err);
	return rc;
}

int output_check_plan(const struct output *output, const struct document *plan, bool measures,
		      struct error *err)
{
	for (size_t i = 0; i <= output->files.count; i++) {
		const struct format *format = i < output->files.count
						      ? output->files.items[i].format
						      : stdout_format(output);
		const char *why = format->objection ? format->objection(plan, measures) : NULL;

		if (why)
			return error_set(err, -EINVAL, "the %s format cannot hold this result: %s",
					 format->name, why);
	}
	return 0;
}

struct rendering {
	const struct format *format;
	const struct document *doc;
};

static int render(FILE *out, const void *context, struct error *err)
{
	const struct rendering *what = context;

	return what->format->write(out, what->doc, err);
}

/* A report holds no data, so its verdict is all that there is to go by. No label starts a line. */
static bool holds_plan(const struct output_file *file)
{
	static struct pattern verdict = {
		"^(\\*\\*|<p class=\"verdict [a-z]*\"><span>)?[0-9][^.:]*\\. Nothing was "
		"measured\\."
	};

	if (!file->format->has_findings || file->format->write == json_write)
		return input_holds_plan(file->path);

	FILE *report = fopen(file->path, "re");
	SCOPED_FREE char *line = NULL;
	bool is_plan = false;

	if (!report)
		return false;
	for (size_t size = 0; !is_plan && getline(&line, &size, report) >= 0;)
		is_plan = matches(line, &verdict);
	fclose(report);
	return is_plan;
}

/* Why the file's content is worth more than the new result; NULL if it may be replaced. */
static const char *reason_to_keep(const struct output *output, const struct output_file *file)
{
	if (!atomic_file_has_content(file->path))
		return NULL;

	/* People add --dry-run to their usual command, whose -o may hold their last result. */
	if (output->is_dry_run)
		return holds_plan(file) ? NULL : "--dry-run replaces only a plan";

	/* What reports a state, such as JUnit, must not go on showing a success that is past. */
	if (output->measured_nothing && !file->format->reports_state && !holds_plan(file))
		return "nothing was measured";
	return NULL;
}

static int write_file(const struct output *output, const struct output_file *file,
		      const struct document *doc, bool may_wait, struct error *err)
{
	const struct rendering what = { file->format, doc };
	const char *reason = reason_to_keep(output, file);

	if (reason)
		return error_set(err, -EEXIST, "'%s' is left as it is: %s", file->path, reason);

	SCOPED_FREE char *beside = file->needs_whole ? output_partial_path(file->path) : NULL;
	const int rc = (may_wait ? atomic_file_write : atomic_file_write_now)(
		beside && doc->partial ? beside : file->path, render, &what, err);

	if (rc == 0 && beside && !doc->partial)
		unlink(beside);
	return rc;
}

/* Keeps the first failure's code, and every failure's message. */
static int add_failure(int rc, struct error *err, int next_rc, const struct error *next)
{
	if (next_rc >= 0)
		return rc;

	const struct error before = rc < 0 ? *err : (struct error){ "" };

	error_format(err, "%s%s%s", before.message, rc < 0 ? "; " : "", next->message);
	return rc < 0 ? rc : next_rc;
}

int output_checkpoint(const struct output *output, const struct document *doc, struct error *err)
{
	struct document whole = *doc;
	struct error next;
	int rc = 0;

	if (output->checkpoints_all)
		document_analyse(&whole);
	whole.verbosity = output->verbose ? VERBOSITY_VERBOSE : VERBOSITY_NORMAL;
	list_for_each(file, output->files)
		if ((output->checkpoints_all || file->format->write == json_write) &&
		    !atomic_file_is_stream(file->path))
			rc = add_failure(rc, err, write_file(output, file, &whole, false, &next),
					 &next);
	if (output->checkpoints_all)
		schema_clear(&analysis_schema, &whole.analysis);
	return rc;
}

static void note_warnings(const struct output *output, const struct document *doc)
{
	bool all_have_them = stdout_format(output)->has_findings && !output->quiet;

	for (size_t i = 0; i < output->files.count; i++)
		all_have_them &= output->files.items[i].format->has_findings;
	for (size_t i = 0; i < doc->findings.count && !all_have_them; i++)
		if (doc->findings.items[i].warning)
			input_note_once(doc->findings.items[i].text);
}

static int write_stdout(const struct output *output, struct document doc, struct error *err)
{
	if (output->quiet)
		doc.verbosity = VERBOSITY_QUIET;
	return stdout_format(output)->write(stdout, &doc, err);
}

/* What may keep us waiting for ever comes last: standard output, then FIFOs without a reader. */
int output_write(const struct output *output, const struct document *doc, struct error *err)
{
	struct document whole = *doc;
	struct error next;
	int rc = 0;

	list_for_each(file, output->files)
		if (atomic_file_refuse_input(file->path, err) < 0)
			return -EINVAL;

	bool *is_waiting = alloc_zeroed(output->files.count, sizeof(*is_waiting));

	document_analyse(&whole);
	whole.verbosity = output->verbose ? VERBOSITY_VERBOSE : VERBOSITY_NORMAL;
	note_warnings(output, doc);
	for (size_t i = 0; i < output->files.count; i++) {
		const int file_rc =
			write_file(output, &output->files.items[i], &whole, false, &next);

		is_waiting[i] = file_rc == -EWOULDBLOCK;
		if (file_rc == 0 && doc->partial && output->files.items[i].needs_whole)
			error_note("'%s' is left as it is; the unfinished result is '%s" PARTIAL
				   "'",
				   output->files.items[i].path, output->files.items[i].path);
		rc = add_failure(rc, err, is_waiting[i] ? 0 : file_rc, &next);
	}
	rc = add_failure(rc, err, write_stdout(output, whole, &next), &next);
	fflush(stdout);
	for (size_t i = 0; i < output->files.count; i++)
		if (is_waiting[i])
			rc = add_failure(
				rc, err,
				write_file(output, &output->files.items[i], &whole, true, &next),
				&next);
	free(is_waiting);
	schema_clear(&analysis_schema, &whole.analysis);
	return rc;
}

void output_free(struct output *output)
{
	free(output->files.items);
	*output = (struct output){ 0 };
}
