/* Pictures, for the HTML report and for a file of their own. They get their colours by class. */
#pragma once

#include <stdio.h>

#include "results/formats/svg/scale.h"

#define DRAWING_COLOURS 8U

/* SVG elements, legend included, in a box whose units are about pixels. */
struct drawing {
	char *elements; /* the caller frees them */
	double width, height;
};

/* The chart or heat map at `index`. Draw a report's blocks in order, with one `panels`. */
struct drawing drawing_of_block(const struct report *report, size_t index, struct panels *panels,
				bool may_be_small);

/* The rules for their classes. Colours are CSS variables, or else those of DRAWING_PALETTE. */
void drawing_put_style(FILE *out, bool with_variables);

/* The series' colours stay apart for the common kinds of colour blindness. */
#define DRAWING_PALETTE                                                                        \
	"--paper:#fff;--ink:#1c2128;--faint:#5b6570;--line:#dfe3e8;--s0:#1f6fc5;--s1:#d9660b;" \
	"--s2:#12917a;--s3:#b0469c;--s4:#8a7a00;--s5:#39a5d9;--s6:#c73a45;--s7:#667080;"
