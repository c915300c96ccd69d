#include "results/formats/input/input.h"

#include <stdlib.h>
#include <string.h>

#include "common/atomic_file.h"
#include "common/map.h"
#include "results/formats/input/import.h"
#include "results/formats/input/reader.h"
#include "results/model/merge.h"

void input_warn(struct input_file *file, size_t line, const char *format, ...)
{
	if (++file->warning_count > MOST_WARNINGS)
		return;

	SCOPED_FREE char *text = TEXT_FORMATTED(format);

	LIST_ADD(file->warnings, line ? alloc_printf("%s: line %zu: %s", file->name, line, text)
				      : alloc_printf("%s: %s", file->name, text));
}

int input_refuse_empty(const struct input_file *file, struct error *err)
{
	return error_set(err, -EINVAL, "%s; the file holds no figures",
			 file->warnings.items[0] + strlen(file->name) + strlen(": "));
}

void input_leave_out(struct input_file *file, size_t line, const char *row, const char *why)
{
	input_warn(file, line, "left out '%.100s': %s", row + strspn(row, " \t"), why);
}

/* In the order in which they are asked. What the others do not recognise is searched as a log. */
static const struct reader *const readers[] = { &json_reader, &csv_reader, &log_reader };

const struct reader *input_format;

/* The warnings that this command has written. */
static struct map notes;

static const char *reader_name(size_t index)
{
	return index < COUNT_OF(readers) ? readers[index]->name : NULL;
}

static int set_format(void *field, const char *value, struct error *err)
{
	const int index = choice_find(reader_name, "input format", value, err);

	if (index < 0)
		return index;
	*(const struct reader **)field = readers[index];
	return 0;
}

const struct option_spec input_options[] = {
	{ "input-format", "FORMAT",
	  "read results as this, whatever they look like; lmbench is any log, mail or table",
	  set_format, .choices = reader_name },
	{ 0 },
};

void input_note_once(const char *text)
{
	if (!(*map_add(&notes, text, 0))++)
		error_note("%s", text);
}

static const struct reader *choose_reader(const struct source *source)
{
	for (size_t i = 0; !input_format && i + 1 < COUNT_OF(readers); i++)
		if (readers[i]->recognises(source))
			return readers[i];
	return input_format ?: &log_reader;
}

void input_start_over(struct input_file *file)
{
	document_clear(file->doc);
	document_init(file->doc);
	list_free_words(&file->warnings);
	file->warning_count = 0;
}

static int read_with(const struct reader *reader, struct input_file *file, struct error *err)
{
	const int rc = reader->read(file, err);
	const struct error cause = rc < 0 ? *err : (struct error){ "" };

	if (rc == -EINVAL && file->source.is_not_utf8)
		error_format(err, "%s; " SOURCE_NOT_UTF8, cause.message);
	else if (rc == -EINVAL && !input_format && file->source.bytes_read)
		error_format(err, "%s (read as %s; --input-format chooses another format)",
			     cause.message, reader->name);
	if (file->source.is_not_utf8)
		LIST_ADD(file->warnings, alloc_printf("%s: " SOURCE_NOT_UTF8, file->name));
	if (file->warning_count > MOST_WARNINGS)
		LIST_ADD(file->warnings,
			 alloc_printf("%s: %zu more warnings like these", file->name,
				      file->warning_count - MOST_WARNINGS));
	return rc;
}

/* The file is not a document of ours, so it gets its name as a source, and the warnings. */
static void finish_import(struct input_file *file)
{
	struct document *doc = file->doc;

	for (size_t i = 0; i < file->warnings.count; i++)
		document_add_finding(doc, UNKNOWN_COUNT, FINDING_INPUT, true, "%s",
				     file->warnings.items[i]);
	merge_name_sources(doc, file->name);
	import_warn_of_spread(doc, NULL);
	for (size_t i = file->warnings.count; i < doc->findings.count; i++)
		list_add_word(&file->warnings, doc->findings.items[i].text);
}

/*
 * A document that we put together names us as its tool, if it `is_shown` as it is. One of many
 * files does not, since our command line lists them all.
 */
static int read_stream(FILE *stream, const char *name, bool is_shown, struct document *doc,
		       struct word_list *warnings, struct error *err)
{
	struct input_file file = { .name = name, .doc = doc };
	int rc = source_open(&file.source, stream, err);
	const struct reader *reader = choose_reader(&file.source);

	document_init(doc);
	if (rc == 0)
		rc = read_with(reader, &file, err);
	source_close(&file.source);
	atomic_file_protect(fileno(stream), rc == 0 ? reader->name : NULL);
	if (rc < 0) {
		list_free_words(&file.warnings);
		document_clear(doc);
		return error_wrap(err, rc, "%s", name);
	}
	if (reader != &json_reader)
		finish_import(&file);
	if (is_shown && reader != &json_reader)
		document_name_tool(doc);
	*warnings = file.warnings;
	document_upgrade(doc);
	for (size_t i = 0; i < doc->points.count; i++)
		if (doc->points.items[i].status != FIGURE_IMPORTED)
			config_fill_implied(&doc->points.items[i].config);
	return 0;
}

int input_read_stream(FILE *stream, const char *name, struct document *doc,
		      struct word_list *warnings, struct error *err)
{
	return read_stream(stream, name, true, doc, warnings, err);
}

bool input_holds_plan(const char *path)
{
	struct input_file file = { .name = path, .doc = &(struct document){ 0 } };
	FILE *stream = fopen(path, "re");
	struct error ignored;

	if (!stream)
		return false;
	document_init(file.doc);

	if (source_open(&file.source, stream, &ignored) == 0 &&
	    choose_reader(&file.source)->read(&file, &ignored) == 0)
		document_upgrade(file.doc);

	const bool is_plan = file.doc->kind == DOCUMENT_PLAN;

	list_free_words(&file.warnings);
	document_clear(file.doc);
	source_close(&file.source);
	fclose(stream);
	return is_plan;
}

const char *input_name(const char *path)
{
	return text_equal(path, "-") ? "standard input" : path;
}

static int read_path(const char *path, bool is_shown, struct document *doc, struct error *err)
{
	FILE *stream = text_equal(path, "-") ? stdin : fopen(path, "re");

	if (!stream) {
		schema_init(&document_schema, doc);
		return error_errno(err, "cannot open %s", path);
	}

	SCOPED(list_free_words) struct word_list warnings = { 0 };
	const int rc = read_stream(stream, input_name(path), is_shown, doc, &warnings, err);

	/* Here, since most output formats have no place for a finding. */
	for (size_t i = 0; i < warnings.count; i++)
		input_note_once(warnings.items[i]);
	if (stream != stdin)
		fclose(stream);
	return rc;
}

int input_read(const char *path, struct document *doc, struct error *err)
{
	return read_path(path, false, doc, err);
}

int input_read_all(const struct word_list *paths, struct document *doc, struct error *err)
{
	int failures = 0;

	if (paths->count == 1)
		return read_path(paths->items[0], true, doc, err);
	document_init(doc);
	document_name_tool(doc);
	for (size_t i = 0; i < paths->count; i++) {
		struct document part;

		if (input_read(paths->items[i], &part, err) == 0) {
			merge_documents(doc, &part, input_name(paths->items[i]));
			continue;
		}
		failures++;
		input_note_once(err->message);
		document_add_finding(doc, UNKNOWN_COUNT, FINDING_UNREAD, true, "%s", err->message);
	}
	if ((size_t)failures == paths->count) {
		document_clear(doc);
		return error_set(err, -EINVAL, "none of the %d files could be read", failures);
	}

	const size_t known = doc->findings.count;

	import_join_result_files(doc);
	document_upgrade(doc);
	for (size_t i = known; i < doc->findings.count; i++)
		if (doc->findings.items[i].warning)
			input_note_once(doc->findings.items[i].text);
	return failures;
}
