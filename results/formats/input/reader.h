/* The forms of input. Each is one file, or one small family, and a row in input.c. */
#pragma once

#include "results/formats/input/source.h"
#include "results/model/document.h"

#define MOST_WARNINGS 20 /* a damaged log could have millions */

/* One file on its way into a document. */
struct input_file {
	const char *name; /* as messages call it */
	struct source source;
	struct document *doc;	   /* starts empty */
	struct word_list warnings; /* each starts with the name */
	size_t warning_count;	   /* also those past MOST_WARNINGS */
};

/* Says that something was left out or left unknown, and why. `line` is 0 if there is none. */
void input_warn(struct input_file *file, size_t line, const char *format, ...) PRINTF_LIKE(3);

/* The same for a row, which it quotes. Every reader has these reasons. */
void input_leave_out(struct input_file *file, size_t line, const char *row, const char *why);

#define CUT_SHORT "the file ends in the middle of this row, so it is cut short"
#define APART_FROM_HEADER "other text comes between it and the header above"
#define NOT_TIMES "figures in this unit are not times"
#define NOT_A_COST "a time of zero or less is no measurement"

/* For a file that has warnings and no figures: the first is the likeliest cause. */
int input_refuse_empty(const struct input_file *file, struct error *err);

/* Forgets all figures and warnings so far. */
void input_start_over(struct input_file *file);

struct reader {
	const char *name; /* as --input-format has it */

	/* By the first piece of the text. */
	bool (*recognises)(const struct source *source);

	/* A message need not name the file. After a failure the caller clears the document. */
	int (*read)(struct input_file *file, struct error *err);
};

extern const struct reader json_reader, csv_reader, log_reader;
