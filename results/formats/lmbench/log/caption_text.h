/* What a line above some figures looks like, and whether two captions say the same. */
#pragma once

#include "common/text.h"

enum text_kind {
	TEXT_BLANK,
	TEXT_RULER,    /* marks alone */
	TEXT_NUMBERS,  /* a row of some other table */
	TEXT_OUTPUT,   /* of some other program */
	TEXT_PLAIN,    /* "vanilla" */
	TEXT_SENTENCE, /* "That was slow." */
	TEXT_HEADING,  /* "After:", "# after", "== after ==" */
};

enum text_kind text_kind_of(const char *text);

/* The figures that a caption stands above. Either may be unknown. */
struct caption_subject {
	int64_t size_kb;
	int64_t processes;
};

#define CAPTION_NO_SUBJECT ((struct caption_subject){ -1, -1 })

/*
 * Without times of day, markup and the marks around it; may be "". The first also drops a date that
 * only stamps a run: one that is alone, or has a time of day.
 */
ALLOCATES char *caption_of(const char *text);
ALLOCATES char *caption_with_date(const char *text);

/* The first in `text`, or "". */
ALLOCATES char *caption_date(const char *text);

struct caption {
	char *text;
	uint64_t numbers_vary; /* a bit for each of its numbers that was different in a repeat */
};

enum caption_match {
	CAPTION_DIFFERS,
	CAPTION_ALIKE, /* but for capitals, or for what seems a run's number or a time stamp */
	CAPTION_SAME,  /* but for numbers that just name each one's subject */
};

/* Unless they differ, `first` takes note of the numbers that vary. */
enum caption_match caption_compare(struct caption *first, struct caption_subject first_subject,
				   const struct caption *later,
				   struct caption_subject later_subject);

/* Adds its text to a list, with N for each number that varied. */
void caption_add_label(struct text *label, const struct caption *caption);
