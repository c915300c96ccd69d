/*
 * Figures under different captions are different series, such as a "before" and an "after".
 *
 * The captions of some figures are the headings between them and the figures before. They replace
 * as many of the earlier captions, from the innermost outwards, so that "Run 2:" stays under
 * "After:". Figures without a caption continue the series before them. So it is with the rest of a
 * caption's paragraph, and with the path by which lat_ctx was run.
 */
#pragma once

#include "results/formats/input/import.h"
#include "results/formats/input/reader.h"
#include "results/formats/lmbench/log/caption_text.h"
#include "results/formats/lmbench/log/lines.h"
#include "results/formats/lmbench/table/cells.h"

#define LONGEST_TEXT 2048

/* What a reader has made of a line. */
enum line_role {
	ROLE_TEXT,
	ROLE_COMMAND, /* of lat_ctx, or its header; may have a caption or a comment beside it */
	ROLE_BANNER,  /* of a result file, whose figures are far below its caption */
	ROLE_RESULTS, /* text in a result file, which is mostly the titles of other benchmarks */
	ROLE_OTHER,   /* a prompt, or a line of another table */
	ROLE_FIGURES,
};

struct recent_line {
	size_t number;
	enum line_role role;
	char text[LONGEST_TEXT]; /* its start; after any lines that a backslash joins to it */
};

/* `footers` is empty, or has what a first reading of the file left in it. */
ALLOCATES struct captions *captions_new(const struct word_list *footers);

/* Call for every line, before it is read. It is ROLE_TEXT until it gets another. */
void captions_remember(struct captions *captions, const struct line *line);

/* The line `back` lines before the latest, for a reader to give it its role. Or an empty one. */
struct recent_line *captions_line(struct captions *captions, size_t back);

/*
 * The series of the figures that start on the latest line. Where their prefix has names in it,
 * other lines are another host's, and `own` keeps this host's latest series; it starts from 0.
 */
size_t captions_series(struct captions *captions, const struct shape *prefix, size_t *own,
		       struct caption_subject subject);

/*
 * What the text above the line `header_back` states. Just above a table it may do so in any words.
 * But lat_ctx prints microseconds, and it takes a plain statement to overrule that.
 */
struct unit captions_unit(struct captions *captions, size_t header_back, bool is_table);
bool captions_deny_pinning(const struct captions *captions, size_t series);

/* As import_host(), with a host for each series. */
int64_t captions_host(struct captions *captions, struct import *import, const struct host *host,
		      const char *names, size_t series);

/*
 * Labels each host with what tells its series from the others, warns of guesses, and frees all.
 * Only its end shows that a file has its captions below their figures. They are then put into
 * `footers`, for a second reading; that is NULL if there can be none.
 */
void captions_finish(struct captions *captions, struct input_file *file, struct word_list *footers);
