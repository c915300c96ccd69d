/* The marks that every drawing is made of, and its legend. Text is escaped here. */
#pragma once

#include "results/formats/svg/drawing.h"

#define PEN_LINE_HEIGHT 16.0
#define PEN_RIGHT_MARGIN 24.0 /* beside a plot, for the last label of its axis */

/* It must not move between these two calls. */
struct pen {
	FILE *out;
	char *elements;
	size_t size;
};

void pen_open(struct pen *pen);
struct drawing pen_close(struct pen *pen, double width, double height);

/* An estimate that errs on the wide side, for text of the usual size. */
double pen_text_width(const char *text);
void pen_text(FILE *out, const char *class, double x, double y, const char *text);

/* Breaks the text into lines of at most `width`, the first below `top`. Gives their bottom. */
double pen_paragraph(FILE *out, const char *class, double x, double top, double width,
		     const char *text);
void pen_line(FILE *out, const char *class, double x1, double y1, double x2, double y2);

#define PEN_BACKGROUND SIZE_MAX /* in place of a series' number */

/* Opens a group in the colour of a series. The caller writes "</g>". */
void pen_open_series(FILE *out, size_t series);

/* The series' marker, hollow if the dot is marked, and "c" if it is contended. `tip` may be "". */
void pen_dot(FILE *out, size_t series, double x, double y, const struct chart_dot *dot,
	     const char *tip);

/* Writes an axis's title, if it has one, and says there if the scale is logarithmic. */
void pen_axis_title(FILE *out, double x, double y, const char *title, const struct scale *scale);

/* Labels the ticks of a horizontal scale, as far as there is room. */
void pen_ticks(FILE *out, const struct scale *scale, double left, double right, double y);

struct legend {
	FILE *out;
	double width;
	double x, top; /* of the next entry */
};

/* Writes `text`, and gives the middle of the room that it leaves before it, for a symbol. */
struct legend_place {
	double x, y;
} legend_add(struct legend *legend, double symbol_width, const char *text);

/* An entry for a letter that stands beside figures. */
void legend_add_letter(struct legend *legend, const char *letter, const char *meaning);
double legend_bottom(const struct legend *legend);

/* The chart's series, and what its marks mean. Gives the bottom. */
double legend_put(FILE *out, const struct chart *chart, bool has_rules, double top, double width);

#define LEGEND_CONTENDED "contended: the core was not at full speed"
