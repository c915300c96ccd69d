/* Any text: lat_ctx's blocks and LMbench's summary tables are picked out of it, line by line. */
#include "results/formats/lmbench/blocks.h"
#include "results/formats/lmbench/table/table.h"

static int explain_emptiness(const struct input_file *file, size_t lonely_row, size_t line_count,
			     struct error *err)
{
	if (file->warning_count)
		return input_refuse_empty(file, err);
	if (lonely_row)
		return error_set(err, -EINVAL,
				 "line %zu: rows without a size; put a line such as "
				 "'\"size=0k' above them",
				 lonely_row);
	if (!line_count)
		return error_set(err, -EINVAL,
				 "empty; lat_ctx writes to standard error, so save it with 2>&1");
	return error_set(err, -EINVAL,
			 "no figures in lines 1 to %zu: no lat_ctx block ('\"size=0k ovr=...'), "
			 "LMbench table ('2p/0K'), CSV header ('size_kb,processes,usec') or "
			 "result document",
			 line_count);
}

/* The line on which a document of ours names its format, or 0. */
static size_t line_of_document(const char *head)
{
	const char *key = strstr(head, "\"format\": \"" DOCUMENT_FORMAT "\"");
	size_t line = 1;

	for (; key && head < key; head++)
		line += *head == '\n';
	return key ? line : 0;
}

/* `footers` is as captions_new() and captions_finish() take it. */
static int read_lines(struct input_file *file, struct word_list *footers, bool can_repeat,
		      struct error *err)
{
	struct import import = { .doc = file->doc };
	struct captions *captions = captions_new(footers);
	struct tables tables = { file, &import, captions };
	struct lines lines = lines_start(&file->source);
	const size_t document_line = line_of_document(text_string(&file->source.text));
	struct line line = { 0 };
	struct blocks *blocks = blocks_new(file, &import, captions);
	int rc;

	while ((rc = import_check_limits(&import, err)) == 0 &&
	       (rc = lines_next(&lines, &line, err)) > 0) {
		captions_remember(captions, &line);
		if (!tables_read(&tables, &line))
			blocks_read(blocks, &line);
	}
	tables_finish(&tables);

	const size_t lonely_row = blocks_finish(blocks);

	captions_finish(captions, file, can_repeat ? footers : NULL);
	import_finish(&import);
	if (rc == 0 && document_line && !file->doc->points.count)
		return error_set(err, -EINVAL,
				 "line %zu: a result document with other text before it; remove "
				 "all that comes before its '{'",
				 document_line);
	if (rc == 0 && document_line)
		input_warn(file, document_line, "left out a result document among other text");
	if (rc == 0 && !file->doc->points.count)
		return explain_emptiness(file, lonely_row, line.number, err);
	return rc;
}

/* Only its end shows that a file has its captions below. A short one is then read again. */
static int read_log(struct input_file *file, struct error *err)
{
	struct text *text = &file->source.text;
	SCOPED(list_free_words) struct word_list footers = { 0 };
	SCOPED_FREE char *copy = file->source.at_end ? alloc_string(text_string(text)) : NULL;
	const int rc = read_lines(file, &footers, copy, err);

	if (rc < 0 || !copy || !footers.count)
		return rc;
	memcpy(text->bytes, copy, text->length);
	input_start_over(file);
	return read_lines(file, &footers, false, err);
}

const struct reader log_reader = { "lmbench", NULL, read_log };
