#include "results/formats/lmbench/blocks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/limits.h"
#include "common/parse.h"
#include "common/text.h"
#include "results/formats/input/import.h"
#include "results/formats/lmbench/log/context.h"
#include "results/formats/lmbench/log/prefix.h"
#include "results/formats/lmbench/scan.h"

/* The writers whose lines are interleaved in a log, told apart by the shape of their prefix. */

enum stream_state {
	STREAM_IDLE,
	STREAM_IN_BLOCK,
	STREAM_AFTER_BLOCK,
};

struct open_block {
	size_t line;
	struct conditions conditions;
	double overhead_ns;
	size_t decimals; /* of the header or the last row */
	size_t row_count;
	int64_t last_processes;
	int64_t host;	      /* known from the first row on */
	bool after_gap;	      /* an empty line has come since the last row */
	size_t interruptions; /* lines from elsewhere since the last row */
};

/* Whoever wrote the lines that have one shape of prefix. */
struct stream {
	struct shape shape;
	char *names;
	size_t series; /* for captions_series() */
	enum stream_state state;
	size_t lines_after_block;
	struct open_block block;
	struct host host; /* as the context had it when the block began */
};

struct prefixed_host {
	int64_t host;
	const char *names; /* a stream's */
};

struct streams {
	LIST_OF(struct stream *) all; /* one for each shape of prefix; the first has none */
	struct map by_shape;
	bool has_shape_length[SHAPE_BYTES];
	size_t longest_shape;
	size_t alert_count; /* streams whose next lines may be rows */
	LIST_OF(struct prefixed_host) prefixed;
};

/* The stream of the prefix from `line` up to `end`, which is added if it is new. */
static struct stream *streams_of_prefix(struct streams *streams, const char *line, const char *end)
{
	const struct shape shape = shape_of(line, end);
	const size_t index = *map_add(&streams->by_shape, shape.text, streams->all.count);

	if (index < streams->all.count)
		return streams->all.items[index];

	struct stream *stream = alloc_zeroed(1, sizeof(*stream));

	stream->shape = shape;
	stream->names = prefix_names(line, MIN(end, line + SHAPE_BYTES));
	schema_init(&host_schema, &stream->host);
	LIST_ADD(streams->all, stream);
	streams->has_shape_length[shape.length] = true;
	streams->longest_shape = MAX(streams->longest_shape, shape.length);
	return stream;
}

/* The alert stream with the longest prefix that fits `*text`, which is moved past the prefix. */
static struct stream *streams_of_line(const struct streams *streams, const char **text)
{
	struct stream *best = streams->all.items[0];
	const char *cursor = *text;
	struct shape shape;

	for (shape.length = 0;
	     shape.length < streams->longest_shape && shape_extend(&shape, &cursor);) {
		const size_t *found = streams->has_shape_length[shape.length]
					      ? map_find(&streams->by_shape, shape.text)
					      : NULL;

		if (found && streams->all.items[*found]->state != STREAM_IDLE) {
			best = streams->all.items[*found];
			*text = cursor;
		}
	}
	return best;
}

/* Gives each host in `prefixed` the names in its prefix. */
/* Where there is only one, its prefix is as likely to be "INFO" as a name. */
static void streams_name_hosts(const struct streams *streams, struct document *doc)
{
	for (size_t i = 0; doc->hosts.count > 1 && i < streams->prefixed.count; i++) {
		struct host *host = &doc->hosts.items[streams->prefixed.items[i].host];

		if (host->name)
			host_set_label(host, "log_prefix", streams->prefixed.items[i].names);
		else
			host->name = alloc_string(streams->prefixed.items[i].names);
	}
}

/* The two kinds of line that lat_ctx prints: a header, and rows. */

enum likeness {
	UNLIKE,
	DAMAGED, /* meant as such a line, but it cannot be read with certainty */
	READABLE,
};

/* "size=0k ovr=1.33, or "size=0 ovr=179 */
struct block_header {
	const char *start; /* within the line; what comes before is its prefix */
	int64_t size_bytes;
	struct microseconds overhead; /* NaN if not stated */
};

/* 2 2.29, or 2 processes: 1.68 microseconds */
struct block_row {
	int64_t processes;
	struct microseconds cost;
};

#define DIGITS "0123456789"

/* Nothing; a remark; or what quoting or markup leaves at an end. */
static bool is_harmless_end(const char *rest)
{
	const bool is_apart = is_blank(*rest);

	rest = skip_blanks(rest);
	if (!*rest || (is_apart && (*rest == '#' || *rest == '<' || scan_text(&rest, "//"))))
		return true;
	return strchr("\"'`(|*<", *rest) && !strpbrk(rest, DIGITS);
}

/* Quoted-printable mail has =3D for =. */
static bool scan_key(const char **cursor, const char *key)
{
	const char *c = *cursor;

	if (!scan_text(&c, key) || !scan_text(&c, "="))
		return false;
	scan_text(&c, "3D");
	*cursor = skip_blanks(c);
	return true;
}

static enum likeness parse_header(const char *c, bool is_quoted, struct block_header *header)
{
	header->overhead = (struct microseconds){ NAN, 2 };
	if (!scan_key(&c, "size") || !scan_size(&c, &header->size_bytes))
		return UNLIKE;
	if (is_quoted && !*c)
		return READABLE;
	if (!strstr(c, "ovr"))
		return UNLIKE;
	c = skip_blanks(c + (*c == ','));
	return scan_key(&c, "ovr") && scan_microseconds(&c, &header->overhead) &&
			       is_harmless_end(c) && !strstr(c, "ovr")
		       ? READABLE
		       : DAMAGED;
}

/* Of the quotation mark before `at`, also as JSON or HTML escapes it; 0 if there is none. */
static size_t quote_length(const char *line, const char *at)
{
	static const char *const quotes[] = { "\\\"", "\"", "&quot;" };

	for (size_t i = 0; i < COUNT_OF(quotes); i++) {
		const size_t length = strlen(quotes[i]);

		if ((size_t)(at - line) >= length && text_after(at - length, quotes[i]))
			return length;
	}
	return 0;
}

/* These two look anywhere in the line. */
static enum likeness block_header_find(const char *line, struct block_header *header)
{
	/* Only the first few, so that a long line of options takes linear time. */
	const char *size = find_by_mark(line, '=', "size=");

	for (int tries = 0; size && tries < 4; tries++, size = strstr(size + 1, "size=")) {
		const bool is_quoted = quote_length(line, size) > 0;
		const enum likeness likeness = parse_header(size, is_quoted, header);

		header->start = size - quote_length(line, size);
		if (likeness != UNLIKE)
			return likeness;
	}
	return UNLIKE;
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
static enum likeness block_row_parse(const char *text, struct block_row *row)
{
	const char *c = skip_blanks(text);

	c += *c == '"' || *c == '`';
	if (!scan_processes(&c, &row->processes) || (*c && !is_blank(*c)))
		return UNLIKE;
	c = skip_blanks(c);
	if (!*c && !row->processes) /* no ring is that large: an id or a time stamp */
		return UNLIKE;
	if (!scan_microseconds(&c, &row->cost))
		return !*c || is_digit(*c) || *c == '-' || scan_word(&c, "nan") ||
				       scan_word(&c, "inf")
			       ? DAMAGED
			       : UNLIKE;

	const char *unit = skip_blanks(c);

	return row->processes && is_harmless_end(scan_microsecond_unit(&unit) ? unit : c) ? READABLE
											  : DAMAGED;
}

static enum likeness block_worded_row_find(const char *line, struct block_row *row,
					   const char **start)
{
	const char *c = find_by_mark(line, 'p', " process");

	if (!c)
		return UNLIKE;
	while (c > line && is_blank(c[-1]))
		c--;
	while (c > line && is_digit(c[-1]))
		c--;
	*start = c;
	if (!scan_processes(&c, &row->processes))
		return UNLIKE;
	c = skip_blanks(c);
	if (!scan_text(&c, "processes") && !scan_text(&c, "process"))
		return UNLIKE;
	c = skip_blanks(c);
	if (!scan_text(&c, ":") || (c = skip_blanks(c), !is_digit(c[*c == '-'])))
		return UNLIKE;

	const bool has_cost = scan_microseconds(&c, &row->cost);
	const char *before = *start;

	c = skip_blanks(c + strspn(c, DIGITS ".,"));
	if (!scan_microsecond_unit(&c))
		return scan_word(&c, "ns") || scan_text(&c, "nanos") || scan_word(&c, "ms") || !*c
			       ? DAMAGED
			       : UNLIKE;
	while (before > line && is_blank(before[-1]))
		before--;

	/* "forking 2 processes: 300 microseconds" measures something else. */
	const bool follows_word =
		before - line >= 2 && is_letter(before[-1]) && !is_digit(before[-2]);
	const bool ends_number = before == *start && before > line && strchr(".,", before[-1]);

	return has_cost && row->processes && !follows_word && !ends_number && !strpbrk(c, DIGITS)
		       ? READABLE
		       : DAMAGED;
}

static bool starts_row(const char *text)
{
	struct microseconds cost;
	int64_t processes;

	return scan_processes(&text, &processes) && is_blank(*text) &&
	       (text = skip_blanks(text),
		scan_text(&text, "process") ||
			(scan_microseconds(&text, &cost) && cost.decimals == 2));
}

/*
 * A web page or a shell can join lines. `start` is at a header or a row: where does the next begin,
 * if one follows on the same line? Else NULL.
 */
static const char *block_line_end(const char *start)
{
	const char *header = start + (*start == '"');
	const char *c = next_word(start);

	if (text_after(header, "size=") ? !text_after(c, "ovr=") : !starts_row(start))
		return NULL;
	if (text_after(c, "process"))
		c = next_word(next_word(c));
	c = next_word(c);
	return starts_row(c) || (is_digit(*start) && text_after(c + (*c == '"'), "size=")) ? c
											   : NULL;
}

struct blocks {
	struct input_file *file;
	struct import *import;
	struct captions *captions;
	struct context context;
	struct streams streams;
	struct stream *latest; /* of the last header */
	bool had_header;       /* the latest block */
	size_t last_row;
	size_t last_break;	 /* the last line that ended all output before it */
	size_t first_lonely_row; /* a line that looked like a row and had no header; 0 if none */
};

/* For this many of its lines after a block, what looks like a row is reported. */
#define WATCHED_LINES 20

/* strace writes a line for each process of a ring. */
#define MOST_INTERRUPTIONS 1000

static void set_state(struct blocks *blocks, struct stream *stream, enum stream_state state)
{
	if (stream->state == STREAM_IN_BLOCK && !stream->block.row_count)
		input_warn(blocks->file, stream->block.line,
			   "a lat_ctx header without any row under it");
	blocks->streams.alert_count -= stream->state != STREAM_IDLE;
	blocks->streams.alert_count += state != STREAM_IDLE;
	stream->state = state;
	stream->lines_after_block = 0;
}

static void start_block(struct blocks *blocks, struct stream *stream, size_t line,
			const struct block_header *header)
{
	set_state(blocks, stream, STREAM_IN_BLOCK);
	stream->block = (struct open_block){
		.line = line,
		.host = UNKNOWN_COUNT,
		.conditions = context_start_block(&blocks->context, line,
						  header ? header->size_bytes : UNKNOWN_COUNT),
		.overhead_ns = header ? header->overhead.ns : NAN,
		.decimals = header ? header->overhead.decimals : 0,
	};
	schema_clear(&host_schema, &stream->host);
	schema_copy(&host_schema, &stream->host, &blocks->context.host);
	blocks->latest = stream;
	blocks->had_header = header;
	if (stream->block.conditions.size_bytes == UNKNOWN_COUNT)
		input_warn(blocks->file, line,
			   "no header or command gives the size of these rows; it is left unknown");
}

/* "Unpinned:", "Without taskset:" */
static bool denies_pinning(const char *caption)
{
	const char *word = strcasestr(caption, "pinn") ?: strcasestr(caption, "taskset");
	const char *denial = strcasestr(caption, "without ") ?: strcasestr(caption, "no");

	return strcasestr(caption, "unpinn") ||
	       (word && denial && denial < word && word <= next_word(denial));
}

/* Lines of different names, as from pdsh or syslog, are kept apart as different hosts. */
static void find_host(struct blocks *blocks, struct stream *stream, const struct block_row *row)
{
	struct open_block *block = &stream->block;
	const struct caption_subject subject = { block->conditions.size_bytes / (int64_t)KIB,
						 row->processes };
	const size_t known = blocks->file->doc->hosts.count;
	const size_t series = captions_series(blocks->captions, &stream->shape,
					      *stream->names ? &stream->series : NULL, subject);

	block->host = captions_host(blocks->captions, blocks->import, &stream->host, stream->names,
				    series);
	if ((size_t)block->host == known && *stream->names)
		LIST_ADD(blocks->streams.prefixed,
			 ((struct prefixed_host){ block->host, stream->names }));

	/* This takes back what a command above the earlier blocks said. */
	if (blocks->context.command_line && blocks->context.command_line < blocks->last_row &&
	    denies_pinning(captions_innermost(blocks->captions, series)))
		block->conditions.placement = NULL;
}

static void leave_out(struct blocks *blocks, const struct line *line, const char *why)
{
	input_leave_out(blocks->file, line->number, line->text, why);
	captions_mark(blocks->captions, 0, ROLE_OTHER);
}

static void add_row(struct blocks *blocks, struct stream *stream, const struct line *line,
		    const struct block_row *row)
{
	struct open_block *block = &stream->block;

	/* "2 2.40 (after)" under "2 2.00 (before)" */
	if (row->processes <= block->last_processes && strpbrk(line->text, "#("))
		block->host = UNKNOWN_COUNT;
	block->row_count++;
	block->decimals = row->cost.decimals;
	block->last_processes = row->processes;
	block->after_gap = false;
	block->interruptions = 0;
	context_continue_block(&blocks->context, line->number);
	if (row->cost.ns <= 0) {
		leave_out(blocks, line, NOT_A_COST);
		return;
	}
	if (block->host == UNKNOWN_COUNT)
		find_host(blocks, stream, row);
	blocks->last_row = line->number;
	captions_mark(blocks->captions, 0, ROLE_FIGURES);
	context_mark_caveats(&blocks->context,
			     conditions_import(&block->conditions, blocks->import, block->host,
					       row->processes,
					       import_run_of(row->cost.ns, block->overhead_ns)));
}

/* A line that the kernel or another program wrote into a block: "[ 1.2] ...", "strace: ...". */
static bool is_interruption(const char *text)
{
	const size_t length = strcspn(text, " \t");

	return *text == '[' || (*text == '#' && text[strlen(text) - 1] != ':') ||
	       (length && text[length - 1] == ':' && text[length]);
}

static void read_row_in_block(struct blocks *blocks, struct stream *stream, const struct line *line,
			      const struct block_row *row)
{
	const struct open_block *block = &stream->block;
	const bool same_form = row->cost.decimals == block->decimals;

	if ((line->cut_off || line->text[strlen(line->text) - 1] == '.') &&
	    row->cost.decimals < block->decimals)
		leave_out(blocks, line, CUT_SHORT);
	else if (block->row_count && block->after_gap && !same_form)
		leave_out(blocks, line, "it is apart from the rows above, and unlike them");
	else if (block->interruptions && (!same_form || row->processes <= block->last_processes))
		leave_out(blocks, line, APART_FROM_HEADER);
	else
		add_row(blocks, stream, line, row);
}

static void read_in_block(struct blocks *blocks, struct stream *stream, const struct line *line,
			  const char *text)
{
	struct open_block *block = &stream->block;
	struct block_row row;
	const enum likeness likeness = block_row_parse(text, &row);

	if (likeness == READABLE)
		read_row_in_block(blocks, stream, line, &row);
	else if (likeness == DAMAGED)
		leave_out(blocks, line, "a row is a process count and one time in microseconds");
	else if (!*text)
		block->after_gap = true;
	else if (!is_interruption(text) || (block->row_count && block->after_gap) ||
		 ++block->interruptions > MOST_INTERRUPTIONS)
		set_state(blocks, stream, *text == '"' ? STREAM_IDLE : STREAM_AFTER_BLOCK);
}

/* A header that follows other text on its line, "<pre>" or "Result:", and has bare rows. */
static void adopt_latest_block(struct blocks *blocks, struct stream *bare)
{
	struct stream *owner = blocks->latest;

	set_state(blocks, bare, STREAM_IN_BLOCK);
	bare->block = owner->block;
	schema_clear(&host_schema, &bare->host);
	schema_copy(&host_schema, &bare->host, &owner->host);
	owner->state = STREAM_AFTER_BLOCK;
	blocks->latest = bare;
}

/* As after `lat_ctx -s 0 2 2>&1 | tail -1`. The row has as much of a prefix as the command has. */
static bool read_row_of_command(struct blocks *blocks, const struct line *line)
{
	const struct context *context = &blocks->context;
	const char *text = line->text;
	struct shape prefix = { 0 };
	struct block_row row;

	if (!context_awaits_block(context, line->number) ||
	    (blocks->had_header && blocks->latest->block.line > context->command_line))
		return false;
	while (block_row_parse(text, &row) != READABLE ||
	       (row.cost.decimals != 2 && !line->cut_off))
		if (!shape_extend(&prefix, &text) ||
		    !text_after(context->command_shape.text, prefix.text))
			return false;

	struct stream *stream = streams_of_prefix(&blocks->streams, line->text, text);

	if (row.cost.decimals != 2) {
		leave_out(blocks, line, CUT_SHORT);
		return true;
	}
	start_block(blocks, stream, line->number, NULL);
	add_row(blocks, stream, line, &row);
	return true;
}

static void read_outside_block(struct blocks *blocks, struct stream *stream,
			       const struct line *line, const char *text)
{
	const struct stream *latest = blocks->latest;
	struct block_row row;

	if (block_row_parse(text, &row) != READABLE || row.cost.decimals != 2) {
		if (stream->state == STREAM_AFTER_BLOCK &&
		    (*text == '"' || ++stream->lines_after_block > WATCHED_LINES))
			set_state(blocks, stream, STREAM_IDLE);
	} else if (latest && latest->state == STREAM_IN_BLOCK && !latest->block.row_count &&
		   !stream->shape.length && line->number <= latest->block.line + 2) {
		adopt_latest_block(blocks, stream);
		add_row(blocks, stream, line, &row);
	} else if (stream->state == STREAM_AFTER_BLOCK) {
		leave_out(blocks, line, APART_FROM_HEADER);
	} else if (!blocks->first_lonely_row) {
		blocks->first_lonely_row = line->number;
	}
}

static bool read_header(struct blocks *blocks, const struct line *line)
{
	struct block_header header;
	const enum likeness likeness = block_header_find(line->text, &header);

	if (likeness == UNLIKE)
		return false;

	struct stream *stream = streams_of_prefix(&blocks->streams, line->text, header.start);

	captions_mark(blocks->captions, 0, ROLE_COMMAND);

	/* Bare rows that follow are this header's, whatever stands before it. */
	if (stream != blocks->streams.all.items[0] &&
	    blocks->streams.all.items[0]->state == STREAM_IN_BLOCK)
		set_state(blocks, blocks->streams.all.items[0], STREAM_AFTER_BLOCK);
	if (likeness == READABLE) {
		start_block(blocks, stream, line->number, &header);
		return true;
	}
	set_state(blocks, stream, STREAM_IDLE);
	blocks->context.command_line = 0;
	leave_out(
		blocks, line,
		"a header is '\"size=SIZE ovr=TIME' alone on its line; its rows are left out too");
	return true;
}

static bool read_worded_row(struct blocks *blocks, const struct line *line)
{
	struct block_row row;
	const char *start;
	const enum likeness likeness = block_worded_row_find(line->text, &row, &start);

	if (likeness == DAMAGED)
		leave_out(blocks, line, "it is not plainly 'N processes: TIME microseconds'");
	if (likeness != READABLE)
		return likeness == DAMAGED;

	struct stream *stream = streams_of_prefix(&blocks->streams, line->text, start);

	if (stream->state != STREAM_IN_BLOCK || stream->block.line < blocks->last_break)
		start_block(blocks, stream, line->number, NULL);
	stream->block.host = UNKNOWN_COUNT; /* each such row may have a caption */
	add_row(blocks, stream, line, &row);
	return true;
}

/* Neither a header nor a row in words. */
static void read_other_line(struct blocks *blocks, const struct line *line)
{
	const char *text = line->text;
	const enum line_role role = context_read(&blocks->context, line);
	struct stream *stream = blocks->streams.alert_count
					? streams_of_line(&blocks->streams, &text)
					: blocks->streams.all.items[0];

	if (role == ROLE_BANNER)
		captions_series(blocks->captions, &stream->shape, NULL, CAPTION_NO_SUBJECT);
	if (role == ROLE_TEXT && blocks->context.in_result_file)
		captions_mark(blocks->captions, 0,
			      *skip_blanks(text) == '[' ? ROLE_OTHER : ROLE_RESULTS);
	else
		captions_mark(blocks->captions, 0, role);
	if (role != ROLE_TEXT)
		blocks->last_break = line->number;
	if (stream->state == STREAM_IN_BLOCK && role != ROLE_TEXT)
		set_state(blocks, stream, STREAM_AFTER_BLOCK);
	else if (stream->state == STREAM_IN_BLOCK)
		read_in_block(blocks, stream, line, skip_blanks(text));
	else if (!read_row_of_command(blocks, line))
		read_outside_block(blocks, stream, line, skip_blanks(text));
}

static void read_line(struct blocks *blocks, const struct line *line)
{
	if (!read_header(blocks, line) && !read_worded_row(blocks, line))
		read_other_line(blocks, line);
}

/* Lines that were joined are parted again, and each gets the prefix of the first. */
void blocks_read(struct blocks *blocks, const struct line *line)
{
	struct block_header header;
	struct block_row row;
	const char *start;

	if (block_header_find(line->text, &header) != UNLIKE)
		start = header.start;
	else if (block_worded_row_find(line->text, &row, &start) == UNLIKE)
		start = NULL;
	if (!start || start > line->text + SHAPE_BYTES || !block_line_end(start)) {
		(start ? read_line : read_other_line)(blocks, line);
		return;
	}

	const int prefix = (int)(start - line->text);

	for (const char *end; start; start = end) {
		end = block_line_end(start);

		char *text =
			alloc_printf("%.*s%.*s", prefix, line->text,
				     (int)(end ? (size_t)(end - start) : strlen(start)), start);
		const struct line part = { text_trim(text), line->number, line->cut_off && !end };

		read_line(blocks, &part);
		if (end)
			captions_remember(blocks->captions, &part);
		free(text);
	}
}

struct blocks *blocks_new(struct input_file *file, struct import *import, struct captions *captions)
{
	struct blocks *blocks = alloc_zeroed(1, sizeof(*blocks));
	const char *nothing = "";

	*blocks = (struct blocks){ .file = file, .import = import, .captions = captions };
	context_init(&blocks->context);
	streams_of_prefix(&blocks->streams, nothing, nothing);
	return blocks;
}

size_t blocks_finish(struct blocks *blocks)
{
	struct streams *streams = &blocks->streams;
	const size_t lonely_row = blocks->first_lonely_row;

	streams_name_hosts(streams, blocks->file->doc);
	for (size_t i = 0; i < streams->all.count; i++) {
		set_state(blocks, streams->all.items[i], STREAM_IDLE);
		schema_clear(&host_schema, &streams->all.items[i]->host);
		free(streams->all.items[i]->names);
		free(streams->all.items[i]);
	}
	map_free(&streams->by_shape);
	free(streams->all.items);
	free(streams->prefixed.items);
	context_clear(&blocks->context);
	free(blocks);
	return lonely_row;
}
