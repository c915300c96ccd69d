/* Pictures, for the HTML report and for a file of their own. They get their colours by class. */
#pragma once

#include <stdio.h>

#include "common/units.h"
#include "results/report/report.h"

/* The axes of charts: where a value falls, and where the ticks go. Neighbouring charts share them.
 */

#define SCALE_MOST_TICKS 16U

struct scale {
	struct chart_axis axis;
	double least, most; /* of the values; on a logarithmic axis, of those above 0 */
	bool has_zero;	    /* a logarithmic axis gives 0, and all below, a place at its start */
	bool has_negative;
	double ticks[SCALE_MOST_TICKS];
	size_t tick_count;
};

/* Start one, include every value (NaN is ignored), and finish it with about `ticks` ticks. */
struct scale scale_start(struct chart_axis axis);
void scale_include(struct scale *scale, double value);
void scale_finish(struct scale *scale, size_t ticks);

/* Puts a finished scale's ticks at these values instead, if there are few enough of them. */
void scale_tick_at(struct scale *scale, const double *values, size_t count);

/* 0 to 1 along the axis for what was included. NaN for what a logarithmic axis cannot show. */
double scale_place(const struct scale *scale, double value);

/* A value as the axis writes it. */
struct quantity scale_label(const struct scale *scale, double value);

/* Start from { 0 }. Each scale holds for the blocks before its end. */
struct panels {
	struct scale x, y;
	size_t x_end, y_end;
};

/* Makes the scales those of the chart at `index`, which must not go backwards. */
void panels_advance(struct panels *panels, const struct report *report, size_t index);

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
