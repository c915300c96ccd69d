#include "results/formats/svg/pen.h"

#include <string.h>

#include "common/text.h"
#include "common/utf8.h"
#include "results/formats/format.h"

#define CHARACTER_WIDTH 6.6
#define TITLE_CHARACTER_WIDTH 9.2

/* Outlines around a centre. Lines differ by these too, for paper without colour. */
static const char *const markers[DRAWING_COLOURS] = {
	"m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0z",	     /* circle */
	"m-3-3h6v6h-6z",					     /* square */
	"m0-4l3.8 6.6h-7.6z",					     /* triangle */
	"m0-4.2l4 4.2l-4 4.2l-4-4.2z",				     /* diamond */
	"m0 4l3.8-6.6h-7.6z",					     /* triangle, down */
	"m-1.2-4h2.4v2.8h2.8v2.4h-2.8v2.8h-2.4v-2.8h-2.8v-2.4h2.8z", /* plus */
	"m-3.4-3.6h6.8l-6.8 7.2h6.8z",				     /* hourglass */
	"m4 0l-6.6 3.8v-7.6z",					     /* triangle, right */
};

void pen_open(struct pen *pen)
{
	pen->out = open_memstream(&pen->elements, &pen->size);
	if (!pen->out)
		alloc_fail();
}

struct drawing pen_close(struct pen *pen, double width, double height)
{
	if (fclose(pen->out) != 0)
		alloc_fail();
	return (struct drawing){ pen->elements, ceil(width), ceil(height) };
}

double pen_text_width(const char *text)
{
	return CHARACTER_WIDTH * (double)printable_width(text, strlen(text));
}

void pen_text(FILE *out, const char *class, double x, double y, const char *text)
{
	fprintf(out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\"", class, x, y);
	markup_put_between(out, ">", text, "</text>");
}

/* In bytes: up to the last blank that fits, or else the last character, and at least one. */
static size_t line_length(const char *text, double columns)
{
	const char *end = text, *blank = NULL;

	while (*end) {
		const char *next = end;

		blank = *end == ' ' && end > text ? end : blank;
		utf8_next(&next);
		columns -= (double)printable_width(end, (size_t)(next - end));
		if (columns < 0 && end > text)
			return (size_t)((blank ? blank : end) - text);
		end = next;
	}
	return (size_t)(end - text);
}

double pen_paragraph(FILE *out, const char *class, double x, double top, double width,
		     const char *text)
{
	const bool is_title = text_equal(class, "title");

	while (*text) {
		const size_t length = line_length(
			text, width / (is_title ? TITLE_CHARACTER_WIDTH : CHARACTER_WIDTH));
		SCOPED_FREE char *line = alloc_substring(text, length);

		top += PEN_LINE_HEIGHT + 3 * is_title;
		pen_text(out, class, x, top - 4, line);
		text += length + strspn(text + length, " ");
	}
	return top;
}

void pen_line(FILE *out, const char *class, double x1, double y1, double x2, double y2)
{
	fprintf(out, "<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>", class, x1, y1, x2, y2);
}

void pen_open_series(FILE *out, size_t series)
{
	if (series == PEN_BACKGROUND)
		fputs("\n<g class=\"pale\">", out);
	else
		fprintf(out, "\n<g class=\"s%zu%s\">", series % DRAWING_COLOURS,
			series / DRAWING_COLOURS % 2 ? " dashed" : "");
}

/* Each round of the colours starts one marker further on. */
static void pen_marker(FILE *out, size_t series, double x, double y, bool hollow, const char *tip)
{
	fprintf(out, "<path class=\"dot%s\" d=\"M%.1f %.1f%s\">", hollow ? " hollow" : "", x, y,
		markers[(series + series / DRAWING_COLOURS) % DRAWING_COLOURS]);
	if (*tip)
		markup_put_between(out, "<title>", tip, "</title>");
	fputs("</path>", out);
}

void pen_dot(FILE *out, size_t series, double x, double y, const struct chart_dot *dot,
	     const char *tip)
{
	pen_marker(out, series, x, y, dot->marked, tip);
	if (dot->contended)
		pen_text(out, "note", x + 4, y - 4, "c");
}

void pen_axis_title(FILE *out, double x, double y, const char *title, const struct scale *scale)
{
	SCOPED(text_free) struct text text = { 0 };

	text_add(&text, "%s", title ? title : "");
	if (scale->axis.log)
		text_add(&text, title ? " (log scale)" : "log scale");
	if (text.length)
		pen_text(out, "mid", x, y, text_string(&text));
}

void pen_ticks(FILE *out, const struct scale *scale, double left, double right, double y)
{
	double taken = -INFINITY; /* the right edge of the last label */

	for (size_t i = 0; i < scale->tick_count; i++) {
		const struct quantity label = scale_label(scale, scale->ticks[i]);
		const double half = pen_text_width(label.text) / 2;
		const double x = left + scale_place(scale, scale->ticks[i]) * (right - left);
		const double middle = fmin(x, right + PEN_RIGHT_MARGIN - half);

		if (isnan(x) || middle - half <= taken + 4)
			continue;
		taken = middle + half;
		pen_line(out, "axis", x, y, x, y + 4);
		pen_text(out, "mid", middle, y + 17, label.text);
	}
}

#define MOST_SERIES (DRAWING_COLOURS * DRAWING_COLOURS) /* then colours and markers repeat */
#define GAP 12.0

struct legend_place legend_add(struct legend *legend, double symbol_width, const char *text)
{
	const double indent = symbol_width + 5;
	const double width = indent + pen_text_width(text);

	if (legend->x > 0 && legend->x + width > legend->width) {
		legend->x = 0;
		legend->top += PEN_LINE_HEIGHT;
	}

	const struct legend_place place = { legend->x + symbol_width / 2 + 1,
					    legend->top + PEN_LINE_HEIGHT / 2 };

	legend->top = pen_paragraph(legend->out, "entry", legend->x + indent, legend->top,
				    legend->width - indent, text) -
		      PEN_LINE_HEIGHT;
	legend->x += width + GAP;
	return place;
}

void legend_add_letter(struct legend *legend, const char *letter, const char *meaning)
{
	const struct legend_place at = legend_add(legend, 10, meaning);

	pen_text(legend->out, "mid note", at.x, at.y + 4, letter);
}

double legend_bottom(const struct legend *legend)
{
	return legend->top + (legend->x > 0 ? PEN_LINE_HEIGHT : 0) + 2;
}

static void add_series(struct legend *legend, const struct chart_series *series, size_t index)
{
	const struct legend_place at =
		legend_add(legend, series->style == SERIES_LINE ? 24 : 12, series->name);

	pen_open_series(legend->out, series->is_background ? PEN_BACKGROUND : index);
	if (series->style == SERIES_LINE) {
		pen_line(legend->out, "line", at.x - 12, at.y, at.x + 12, at.y);
		pen_marker(legend->out, index, at.x, at.y, false, "");
	} else if (series->style == SERIES_STEPS) {
		pen_line(legend->out, "line", at.x - 6, at.y, at.x + 6, at.y);
	} else {
		pen_line(legend->out, "cloud", at.x, at.y, at.x, at.y);
	}
	fputs("</g>", legend->out);
}

/* What some dot of the chart has. */
struct marks {
	bool hollow, cross, contended, interval;
};

static void notice(struct marks *marks, const struct chart_dot *dot, bool has_marker)
{
	*(has_marker ? &marks->hollow : &marks->cross) |= dot->marked;
	marks->contended |= dot->contended;
	marks->interval |= !isnan(dot->low);
}

static struct marks marks_of(const struct chart *chart)
{
	struct marks marks = { 0 };

	list_for_each(row, chart->rows)
		notice(&marks, &row->dot, true);
	list_for_each(series, chart->series)
		list_for_each(dot, series->dots)
			notice(&marks, dot, series->style == SERIES_LINE);
	return marks;
}

static void add_marks(struct legend *legend, const struct chart *chart)
{
	const struct marks marks = marks_of(chart);
	struct legend_place at;

	if (marks.interval) {
		at = legend_add(legend, 12, chart->interval_means ?: "95% CI");
		fprintf(legend->out, "<path d=\"M%.1f %.1f%s\"/>", at.x, at.y,
			chart->rows.count ? "m-5-4v8m0-4h10m0-4v8" : "m-4-5h8m-4 0v10m-4 0h8");
	}
	if (marks.hollow && chart->marked_means) {
		at = legend_add(legend, 10, chart->marked_means);
		pen_marker(legend->out, 0, at.x, at.y, true, "");
	}
	if (marks.cross && chart->marked_means) {
		at = legend_add(legend, 10, chart->marked_means);
		pen_line(legend->out, "crosses", at.x - 2, at.y - 2, at.x + 2, at.y + 2);
		pen_line(legend->out, "crosses", at.x - 2, at.y + 2, at.x + 2, at.y - 2);
	}
	if (marks.contended)
		legend_add_letter(legend, "c", LEGEND_CONTENDED);
}

double legend_put(FILE *out, const struct chart *chart, bool has_rules, double top, double width)
{
	struct legend legend = { out, width, 0, top };

	fputs("\n<g class=\"key\">", out);
	for (size_t i = 0; i < chart->series.count && chart->series.count <= MOST_SERIES; i++)
		if (*chart->series.items[i].name && chart->series.items[i].dots.count)
			add_series(&legend, &chart->series.items[i], i);
	if (chart->series.count > MOST_SERIES)
		legend_add(&legend, 0, "Too many lines to list: point at a dot for its name.");
	legend = (struct legend){ out, width, 0, legend_bottom(&legend) };
	add_marks(&legend, chart);
	if (chart->rows_left_out) {
		SCOPED_FREE char *text =
			alloc_printf("%zu more rows are only in the tables.", chart->rows_left_out);

		legend_add(&legend, 0, text);
	}
	if (chart->rules_mean && has_rules) {
		const struct legend_place at = legend_add(&legend, 20, chart->rules_mean);

		pen_line(out, "rule", at.x - 10, at.y, at.x + 10, at.y);
	}
	if (chart->note)
		legend_add(&legend, 0, chart->note);
	fputs("</g>", out);
	return legend_bottom(&legend);
}
