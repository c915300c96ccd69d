/* The lines of a log as a terminal would have shown them, in constant memory. */
#pragma once

#include "results/formats/input/source.h"

struct line {
	char *text;    /* without colours, titles, typographic marks or blanks at the end */
	size_t number; /* from 1, as an editor counts */
	bool cut_off;  /* the file ends within it */
};

/* Start from { source }. */
struct lines {
	struct source *source;
	size_t used_bytes;
	size_t breaks;
	bool counts_returns; /* the file has carriage returns in place of line feeds */
};

/* Returns 1 and a line that is valid until the next call, 0 at the end, or -errno. */
int lines_next(struct lines *lines, struct line *line, struct error *err);

/*
 * What a logger or a mail program puts in front of each line: quotation marks, time stamps, the
 * name of a host or a job. No list of these could be complete, so a block's header shows what its
 * rows' prefix looks like. That is the prefix's shape: its text without blanks, and with 0 for each
 * number or date that changes from line to line. "Dec 25 10:00:01 db1: " has the shape
 * "000-0-0db1-".
 */
#define SHAPE_BYTES 160

struct shape {
	char text[SHAPE_BYTES];
	size_t length;
};

/* "Jan", "Mon" or "PM" */
bool is_part_of_date(const char *word, size_t length);

/* Adds the next piece of the text at `*cursor`. False at its end, or if the shape is full. */
bool shape_extend(struct shape *shape, const char **cursor);

/* The shape of the text from `line` up to `end`. */
struct shape shape_of(const char *line, const char *end);

/* What follows a prefix of this shape in `line`, or NULL if it has none. */
const char *shape_skip(const struct shape *shape, const char *line);

/* The names and addresses in such a prefix, between spaces. The caller frees the string. */
ALLOCATES char *prefix_names(const char *line, const char *end);
