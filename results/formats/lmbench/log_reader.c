/* Any text: lat_ctx's blocks and LMbench's summary tables are picked out of it, line by line. */
#include "common/limits.h"
#include "common/parse.h"
#include "results/formats/input/number.h"
#include "results/formats/lmbench/log/context.h"
#include "results/formats/lmbench/table/table.h"

/* The two kinds of line that lat_ctx prints: a header, and rows. */

enum likeness {
	UNLIKE,
	DAMAGED, /* meant as such a line, but it cannot be read with certainty */
	READABLE,
};

/* The header "size=0k ovr=1.33; or a row: 2 2.29, or 2 processes: 1.68 microseconds */
struct block_line {
	enum likeness likeness;
	bool is_header;
	const char *start; /* within the line; what comes before is its prefix */
	int64_t size_bytes, processes;
	struct number time; /* the cost; or the overhead, which is NaN if not stated */
	bool states_unit;
};

#define MICROSECONDS_FIRST ANY_CASE("^[ \t]*(" MICROSECONDS ")($|[^a-z])")

/* Nothing; a remark; or what quoting or markup leaves at an end. */
static bool is_harmless_end(const char *rest)
{
	const bool is_apart = is_blank(*rest);

	rest = skip_blanks(rest);
	if (!*rest || (is_apart && (*rest == '#' || *rest == '<' || scan_text(&rest, "//"))))
		return true;
	return strchr("\"'`(|*<", *rest) && !strpbrk(rest, DIGITS);
}

/* Its quotation mark may be escaped for JSON or HTML, and quoted-printable mail has =3D for =. */
static enum likeness parse_header(const char *line, struct block_line *header)
{
	const struct match size =
		match_of(line, EXACT("(\\\\?\"|&quot;)?size=(3D)?[ \t]*([0-9]+[kmibKMB]*)"
				     "(,?[ \t]*ovr=(3D)?[ \t]*|$)"));
	const char *c = line + size.at[0].rm_eo;

	header->start = line + size.at[0].rm_so;
	if (!size.found || (!*size.group[1] && !*size.group[4]))
		return matches(line, EXACT("^.*size=[ \t]*[0-9].*ovr")) ? DAMAGED : UNLIKE;
	if (!scan_size(&(const char *){ size.group[3] }, &header->size_bytes) ||
	    (*size.group[4] && number_scan(&c, NULL, &header->time, NULL) < 0))
		return DAMAGED;
	return is_harmless_end(c) && !strstr(c, "ovr") ? READABLE : DAMAGED;
}

static bool scan_processes(const char **cursor, int64_t *processes)
{
	uint64_t count;

	if (!parse_digits(cursor, &count))
		return false;
	*processes = count <= LIMIT_TASKS ? (int64_t)count : 0;
	return true;
}

/* `text` is a line without its prefix. */
static enum likeness block_row_parse(const char *text, struct block_line *row)
{
	const char *c = skip_blanks(text);

	c += *c == '"' || *c == '`';
	if (!scan_processes(&c, &row->processes) || (*c && !is_blank(*c)))
		return UNLIKE;
	c = skip_blanks(c);
	if (!*c && !row->processes) /* no ring is that large: an id or a time stamp */
		return UNLIKE;
	if (number_scan(&c, NULL, &row->time, NULL) < 0)
		return !*c || is_digit(*c) || *c == '-' || scan_word(&c, "nan") ||
				       scan_word(&c, "inf")
			       ? DAMAGED
			       : UNLIKE;

	row->states_unit = *c && matches(c, MICROSECONDS_FIRST);
	if (row->states_unit)
		c += match_of(c, MICROSECONDS_FIRST).at[1].rm_eo;
	return row->processes && is_harmless_end(c) ? READABLE : DAMAGED;
}

/* "forking 2 processes: 300 microseconds" measures something else. */
static enum likeness parse_worded_row(const char *line, struct block_line *row)
{
	const struct match words = match_of(
		line, ANY_CASE("([a-z]{2}[ \t]*|[.,]?)([0-9]+)[ \t]+process(es)?[ \t]*:[ \t]*"
			       "(-?[0-9][0-9.,]*)[ \t]*"));
	const char *count = words.group[2], *time = words.group[4], *c = line + words.at[0].rm_eo;

	row->start = line + words.at[2].rm_so;
	row->states_unit = true;
	if (!words.found || !matches(c, MICROSECONDS_FIRST))
		return words.found && matches(c, ANY_CASE("^([nm]s\\>|nanos|$)")) ? DAMAGED
										  : UNLIKE;
	if (*words.group[1] || strpbrk(c, DIGITS) || !scan_processes(&count, &row->processes))
		return DAMAGED;
	return row->processes && number_scan(&time, NULL, &row->time, NULL) == 0 ? READABLE
										 : DAMAGED;
}

/* A header, or a row in words, anywhere in the line. Most lines are dismissed without a pattern. */
static struct block_line block_line_find(const char *line)
{
	struct block_line found = { .time = { NAN, 2 } };
	const char *size = find_by_mark(line, '=', "size=");
	const char *words = strstr(line, " process");

	if (size && (strstr(size, "ovr") || strpbrk(line, "\"&")))
		found.likeness = parse_header(line, &found);
	found.is_header = found.likeness != UNLIKE;
	if (!found.is_header && words && strchr(words, ':'))
		found.likeness = parse_worded_row(line, &found);
	return found;
}

#define GAP "[ \t]+"
#define WORD "[^ \t]+"
#define ROW "[0-9]+" GAP "(process" WORD GAP WORD GAP WORD "|-?[0-9]+[.,][0-9]{2}\\>[^ \t]*)"

/*
 * A web page or a shell can join lines. `start` is at a header or a row: where does the next begin,
 * if one follows on the same line? Else NULL.
 */
static const char *block_line_end(const char *start)
{
	SCOPED_FREE char *head = alloc_substring(start, SHAPE_BYTES); /* keeps a long line linear */
	const struct match first =
		match_of(head, EXACT("^(\"?size=" WORD GAP "ovr=" WORD "|" ROW ")" GAP));
	const char *next = head + first.at[0].rm_eo;
	const bool starts_block = is_digit(*start) && text_after(next + (*next == '"'), "size=");

	return first.found && (starts_block || matches(next, EXACT("^" ROW)))
		       ? start + (next - head)
		       : NULL;
}

enum stream_state {
	STREAM_IDLE,
	STREAM_IN_BLOCK,
	STREAM_AFTER_BLOCK,
};

struct open_block {
	size_t line;
	bool has_header;
	struct conditions conditions; /* with the processes of the last row, or none */
	double overhead;	      /* in the unit of the rows */
	size_t decimals;	      /* of the header or the last row */
	size_t series;		      /* plus one; known from the first row on */
	int64_t host;		      /* ... and from the first that is used */
	bool after_gap;		      /* an empty line has come since the last row */
	size_t interruptions;	      /* lines from elsewhere since the last row */
};

/* One of the writers whose lines are interleaved in a log, known by the shape of their prefix. */
struct stream {
	struct shape shape;
	char *names;
	size_t series; /* for captions_series() */
	enum stream_state state;
	size_t lines_after_block;
	struct open_block block;
};

struct blocks {
	struct input_file *file;
	struct import *import;
	struct captions *captions;
	struct context context;
	LIST_OF(struct stream *) streams;
	struct stream *bare;   /* of the lines without a prefix */
	struct stream *latest; /* of the last block */
	struct map by_shape;
	size_t alert_streams; /* that are not idle */
	struct unit unit;     /* the latest that the text above a block has stated */
	size_t longest_shape;
	size_t last_row;
	size_t last_break;	 /* the last line that ended all output before it */
	size_t first_lonely_row; /* a line that looked like a row and had no header; 0 if none */
};

/* The stream of the prefix from `line` up to `end`, which is added if it is new. */
static struct stream *stream_of_prefix(struct blocks *blocks, const char *line, const char *end)
{
	const struct shape shape = shape_of(line, end);
	const size_t index = *map_add(&blocks->by_shape, shape.text, blocks->streams.count);

	if (index < blocks->streams.count)
		return blocks->streams.items[index];

	struct stream *stream = alloc_zeroed(1, sizeof(*stream));

	*stream = (struct stream){ shape, prefix_names(line, MIN(end, line + SHAPE_BYTES)) };
	LIST_ADD(blocks->streams, stream);
	blocks->longest_shape = MAX(blocks->longest_shape, shape.length);
	return stream;
}

/* The alert stream with the longest prefix that fits `*text`, which is moved past the prefix. */
static struct stream *stream_of_line(const struct blocks *blocks, const char **text)
{
	struct stream *best = blocks->bare;
	const char *cursor = *text;
	struct shape shape;

	for (shape.length = 0; blocks->alert_streams && shape.length < blocks->longest_shape &&
			       shape_extend(&shape, &cursor);) {
		const size_t *found = map_find(&blocks->by_shape, shape.text);

		if (found && blocks->streams.items[*found]->state != STREAM_IDLE) {
			best = blocks->streams.items[*found];
			*text = cursor;
		}
	}
	return best;
}

/* For this many of its lines after a block, what looks like a row is reported. */
#define WATCHED_LINES 20

/* strace writes a line for each process of a ring. */
#define MOST_INTERRUPTIONS 1000

static void set_state(struct blocks *blocks, struct stream *stream, enum stream_state state)
{
	if (stream->state == STREAM_IN_BLOCK && stream->block.conditions.processes < 1)
		input_warn(blocks->file, stream->block.line,
			   "a lat_ctx header without any row under it");
	blocks->alert_streams += (size_t)(state != STREAM_IDLE) - (stream->state != STREAM_IDLE);
	stream->state = state;
	stream->lines_after_block = 0;
}

/* `first` is its header, or else its first row. */
static void start_block(struct blocks *blocks, struct stream *stream, size_t line,
			const struct block_line *first)
{
	const int64_t size_bytes = first->is_header ? first->size_bytes : UNKNOWN_COUNT;

	set_state(blocks, stream, STREAM_IN_BLOCK);
	stream->block = (struct open_block){
		.line = line,
		.has_header = first->is_header,
		.conditions = context_start_block(&blocks->context, line, size_bytes),
		.overhead = first->is_header ? first->time.value : NAN,
		.decimals = first->time.decimals,
	};
	blocks->latest = stream;
	if (stream->block.conditions.size_bytes == UNKNOWN_COUNT)
		input_warn(blocks->file, line,
			   "no header or command gives the size of these rows; it is left unknown");
}

static void find_series(struct blocks *blocks, struct stream *stream, const struct line *line,
			const struct block_line *row)
{
	struct open_block *block = &stream->block;
	const struct caption_subject subject = { block->conditions.size_bytes / (int64_t)KIB,
						 row->processes };
	const size_t series = captions_series(blocks->captions, &stream->shape,
					      *stream->names ? &stream->series : NULL, subject);
	const struct unit unit = captions_unit(blocks->captions, 0, false);

	block->series = series + 1;
	block->host = UNKNOWN_COUNT;
	blocks->unit = *unit.name ? unit : blocks->unit;
	if (unit.ns > 0 && unit.ns != NS_PER_US && !row->states_unit)
		input_warn(blocks->file, line->number,
			   "lat_ctx prints microseconds, but the text above says '%s', so the "
			   "figures from here on are read in that unit",
			   unit.name);

	/* This takes back what a command above the earlier blocks said. */
	if (blocks->context.command_line && blocks->context.command_line < blocks->last_row &&
	    captions_deny_pinning(blocks->captions, series))
		block->conditions.placement = NULL;
}

static void leave_out(struct blocks *blocks, const struct line *line, const char *why)
{
	input_leave_out(blocks->file, line->number, line->text, why);
	captions_line(blocks->captions, 0)->role = ROLE_OTHER;
}

static void add_row(struct blocks *blocks, struct stream *stream, const struct line *line,
		    const struct block_line *row)
{
	struct open_block *block = &stream->block;

	/* "2 2.40 (after)" under "2 2.00 (before)" */
	if (row->processes <= block->conditions.processes && strpbrk(line->text, "#("))
		block->series = 0;
	block->decimals = row->time.decimals;
	block->conditions.processes = row->processes;
	block->after_gap = false;
	block->interruptions = 0;
	context_continue_block(&blocks->context, line->number);
	if (row->time.value <= 0) {
		leave_out(blocks, line, NOT_A_COST);
		return;
	}
	if (!block->series)
		find_series(blocks, stream, line, row);
	blocks->last_row = line->number;
	captions_line(blocks->captions, 0)->role = ROLE_FIGURES;

	const double unit_ns =
		row->states_unit || !*blocks->unit.name ? NS_PER_US : blocks->unit.ns;
	const struct run run = import_run_of(row->time.value * unit_ns, block->overhead * unit_ns);

	if (unit_ns == 0) {
		input_leave_out(blocks->file, line->number, blocks->unit.name, NOT_TIMES);
		return;
	}

	/* Lines of different names, as from pdsh or syslog, are kept apart as different hosts. */
	if (block->host == UNKNOWN_COUNT)
		block->host = captions_host(blocks->captions, blocks->import, &blocks->context.host,
					    stream->names, block->series - 1);
	context_mark_caveats(&blocks->context, conditions_import(&block->conditions, blocks->import,
								 block->host, run));
}

/* A line that the kernel or another program wrote into a block: "[ 1.2] ...", "strace: ...". */
static bool is_interruption(const char *text)
{
	const size_t length = strcspn(text, " \t");

	return *text == '[' || (*text == '#' && last_of(text) != ':') ||
	       (length && text[length - 1] == ':' && text[length]);
}

static void read_row_in_block(struct blocks *blocks, struct stream *stream, const struct line *line,
			      const struct block_line *row)
{
	const struct open_block *block = &stream->block;
	const bool same_form = row->time.decimals == block->decimals;

	if ((line->cut_off || last_of(line->text) == '.') && row->time.decimals < block->decimals)
		leave_out(blocks, line, CUT_SHORT);
	else if (block->after_gap && !same_form)
		leave_out(blocks, line, "it is apart from the rows above, and unlike them");
	else if (block->interruptions &&
		 (!same_form || row->processes <= block->conditions.processes))
		leave_out(blocks, line, APART_FROM_HEADER);
	else
		add_row(blocks, stream, line, row);
}

static void read_in_block(struct blocks *blocks, struct stream *stream, const struct line *line,
			  const char *text)
{
	struct open_block *block = &stream->block;
	struct block_line row;
	const enum likeness likeness = block_row_parse(text, &row);

	if (likeness == READABLE)
		read_row_in_block(blocks, stream, line, &row);
	else if (likeness == DAMAGED)
		leave_out(blocks, line, "a row is a process count and one time in microseconds");
	else if (!*text)
		block->after_gap = block->conditions.processes > 0;
	else if (!is_interruption(text) || block->after_gap ||
		 ++block->interruptions > MOST_INTERRUPTIONS)
		set_state(blocks, stream, *text == '"' ? STREAM_IDLE : STREAM_AFTER_BLOCK);
}

/* As after `lat_ctx -s 0 2 2>&1 | tail -1`. The row has as much of a prefix as the command has. */
static bool read_row_of_command(struct blocks *blocks, const struct line *line)
{
	const struct context *context = &blocks->context;
	const char *text = line->text;
	struct shape prefix = { 0 };
	struct block_line row = { 0 };

	if (!context_awaits_block(context, line->number) ||
	    (blocks->latest->block.has_header &&
	     blocks->latest->block.line > context->command_line))
		return false;
	while (block_row_parse(text, &row) != READABLE ||
	       (row.time.decimals != 2 && !line->cut_off))
		if (!shape_extend(&prefix, &text) ||
		    !text_after(context->command_shape.text, prefix.text))
			return false;

	struct stream *stream = stream_of_prefix(blocks, line->text, text);

	if (row.time.decimals != 2) {
		leave_out(blocks, line, CUT_SHORT);
		return true;
	}
	start_block(blocks, stream, line->number, &row);
	add_row(blocks, stream, line, &row);
	return true;
}

static void read_outside_block(struct blocks *blocks, struct stream *stream,
			       const struct line *line, const char *text)
{
	struct stream *latest = blocks->latest;
	struct block_line row;

	if (block_row_parse(text, &row) != READABLE || row.time.decimals != 2) {
		if (stream->state == STREAM_AFTER_BLOCK &&
		    (*text == '"' || ++stream->lines_after_block > WATCHED_LINES))
			set_state(blocks, stream, STREAM_IDLE);
	} else if (latest->state == STREAM_IN_BLOCK && latest->block.conditions.processes < 1 &&
		   !stream->shape.length && line->number <= latest->block.line + 2) {
		/* The header follows other text on its line, "<pre>" or "Result:". */
		set_state(blocks, stream, STREAM_IN_BLOCK);
		stream->block = latest->block;
		latest->state = STREAM_AFTER_BLOCK;
		blocks->latest = stream;
		add_row(blocks, stream, line, &row);
	} else if (stream->state == STREAM_AFTER_BLOCK) {
		leave_out(blocks, line, APART_FROM_HEADER);
	} else if (!blocks->first_lonely_row) {
		blocks->first_lonely_row = line->number;
	}
}

static void read_header(struct blocks *blocks, const struct line *line,
			const struct block_line *header)
{
	struct stream *stream = stream_of_prefix(blocks, line->text, header->start);

	captions_line(blocks->captions, 0)->role = ROLE_COMMAND;

	/* Bare rows that follow are this header's, whatever stands before it. */
	if (stream != blocks->bare && blocks->bare->state == STREAM_IN_BLOCK)
		set_state(blocks, blocks->bare, STREAM_AFTER_BLOCK);
	if (header->likeness == READABLE) {
		start_block(blocks, stream, line->number, header);
		return;
	}
	set_state(blocks, stream, STREAM_IDLE);
	blocks->context.command_line = 0;
	leave_out(
		blocks, line,
		"a header is '\"size=SIZE ovr=TIME' alone on its line; its rows are left out too");
}

static void read_worded_row(struct blocks *blocks, const struct line *line,
			    const struct block_line *row)
{
	struct stream *stream = stream_of_prefix(blocks, line->text, row->start);

	if (stream->state != STREAM_IN_BLOCK || stream->block.line < blocks->last_break)
		start_block(blocks, stream, line->number, row);
	stream->block.series = 0; /* each such row may have a caption */
	add_row(blocks, stream, line, row);
}

/* Neither a header nor a row in words. */
static void read_other_line(struct blocks *blocks, const struct line *line)
{
	const char *text = line->text;
	const enum line_role role = context_read(&blocks->context, blocks->captions, line);
	struct stream *stream = stream_of_line(blocks, &text);

	if (role == ROLE_BANNER) {
		captions_series(blocks->captions, &stream->shape, NULL, CAPTION_NO_SUBJECT);
		blocks->unit = (struct unit){ 0 };
	}
	if (role == ROLE_TEXT && blocks->context.in_result_file)
		captions_line(blocks->captions, 0)->role =
			*skip_blanks(text) == '[' ? ROLE_OTHER : ROLE_RESULTS;
	else
		captions_line(blocks->captions, 0)->role = role;
	if (role != ROLE_TEXT)
		blocks->last_break = line->number;
	if (stream->state == STREAM_IN_BLOCK && role != ROLE_TEXT)
		set_state(blocks, stream, STREAM_AFTER_BLOCK);
	else if (stream->state == STREAM_IN_BLOCK)
		read_in_block(blocks, stream, line, skip_blanks(text));
	else if (!read_row_of_command(blocks, line))
		read_outside_block(blocks, stream, line, skip_blanks(text));
}

static void read_line(struct blocks *blocks, const struct line *line,
		      const struct block_line *found)
{
	if (found->likeness == UNLIKE)
		read_other_line(blocks, line);
	else if (found->is_header)
		read_header(blocks, line, found);
	else if (found->likeness == READABLE)
		read_worded_row(blocks, line, found);
	else
		leave_out(blocks, line, "it is not plainly 'N processes: TIME microseconds'");
}

/* Lines that were joined are parted again, and each gets the prefix of the first. */
static void blocks_read(struct blocks *blocks, const struct line *line)
{
	struct block_line found = block_line_find(line->text);
	const char *start = found.start;

	if (found.likeness == UNLIKE || start > line->text + SHAPE_BYTES ||
	    !block_line_end(start)) {
		read_line(blocks, line, &found);
		return;
	}

	const int prefix = (int)(start - line->text);

	for (const char *end; start; start = end) {
		end = block_line_end(start);

		SCOPED_FREE char *text =
			alloc_printf("%.*s%.*s", prefix, line->text,
				     (int)(end ? (size_t)(end - start) : strlen(start)), start);
		const struct line part = { text_trim(text), line->number, line->cut_off && !end };

		found = block_line_find(part.text);
		read_line(blocks, &part, &found);
		if (end)
			captions_remember(blocks->captions, &part);
	}
}

static void blocks_finish(struct blocks *blocks)
{
	list_for_each(stream, blocks->streams) {
		set_state(blocks, *stream, STREAM_IDLE);
		free((*stream)->names);
		free(*stream);
	}
	map_free(&blocks->by_shape);
	free(blocks->streams.items);
	context_clear(&blocks->context);
}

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
	struct lines lines = { &file->source };
	const size_t document_line = line_of_document(text_string(&file->source.text));
	struct line line = { 0 };
	struct blocks blocks = { file, &import, captions };
	const char *nothing = "";
	int rc;

	context_init(&blocks.context);
	blocks.latest = blocks.bare = stream_of_prefix(&blocks, nothing, nothing);
	while ((rc = import_check_limits(&import, err)) == 0 &&
	       (rc = lines_next(&lines, &line, err)) > 0) {
		captions_remember(captions, &line);
		if (!tables_read(&tables, &line))
			blocks_read(&blocks, &line);
	}
	tables_finish(&tables);
	blocks_finish(&blocks);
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
		return explain_emptiness(file, blocks.first_lonely_row, line.number, err);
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
