#include "results/formats/svg/drawing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "results/formats/svg/pen.h"

#define MOST_DOTS_ON_A_LINE 64U
#define RULE_LABEL_ROWS 4U

struct canvas {
	FILE *out;
	struct scale x, y;
	bool thumbnail;
	double left, right, top, bottom; /* the plot's edges */
};

static double x_of(const struct canvas *canvas, double value)
{
	return canvas->left + scale_place(&canvas->x, value) * (canvas->right - canvas->left);
}

static double y_of(const struct canvas *canvas, double value)
{
	return canvas->bottom - scale_place(&canvas->y, value) * (canvas->bottom - canvas->top);
}

static bool is_inside(const struct canvas *canvas, double x, double y)
{
	return x >= canvas->left - 1 && x <= canvas->right + 1 && y >= canvas->top - 1 &&
	       y <= canvas->bottom + 1;
}

static void put_axes(const struct canvas *canvas, const struct chart *chart)
{
	for (size_t i = 0; i < canvas->y.tick_count; i++) {
		const double tick = canvas->y.ticks[i];
		const double y = y_of(canvas, tick);

		pen_line(canvas->out, tick == 0 ? "axis" : "grid", canvas->left, y, canvas->right,
			 y);
		pen_text(canvas->out, "end", canvas->left - 8, y + 4,
			 scale_label(&canvas->y, tick).text);
	}
	pen_ticks(canvas->out, &canvas->x, canvas->left, canvas->right, canvas->bottom);
	if (canvas->thumbnail)
		return;
	pen_axis_title(canvas->out, (canvas->left + canvas->right) / 2, canvas->bottom + 35,
		       chart->x.title, &canvas->x);
	fputs("<g transform=\"rotate(-90)\">", canvas->out);
	pen_axis_title(canvas->out, -(canvas->top + canvas->bottom) / 2, 12, chart->y.title,
		       &canvas->y);
	fputs("</g>", canvas->out);
}

/* False if it is off the chart. Labels take turns in a few rows, so that they do not collide. */
static bool put_rule(const struct canvas *canvas, const struct chart_rule *rule, size_t index)
{
	const double x = rule->on_x ? x_of(canvas, rule->at) : canvas->right;
	const double y = rule->on_x ? canvas->top : y_of(canvas, rule->at);
	const double room = pen_text_width(rule->label) + 4;

	/* Other limits lie to the left of a strict one, so its label keeps clear of their lines. */
	const bool is_left = rule->is_strict ? x + room > canvas->right : x - room >= canvas->left;

	if (!is_inside(canvas, x, y) ||
	    (rule->on_x && (rule->at < canvas->x.least || rule->at > canvas->x.most)))
		return false;
	pen_line(canvas->out, rule->is_strict ? "rule limit" : "rule",
		 rule->on_x ? x : canvas->left, rule->on_x ? canvas->bottom : y, x, y);

	SCOPED_FREE char *class =
		alloc_printf("%s%s", is_left ? "end" : "start", rule->is_strict ? " limit" : "");

	if (*rule->label && !canvas->thumbnail)
		pen_text(canvas->out, class, is_left ? x - 4 : x + 4,
			 rule->on_x ? y + 13.0 * (double)(1 + index % RULE_LABEL_ROWS) : y - 4,
			 rule->label);
	return true;
}

enum cloud {
	CLOUD_MARKED,
	CLOUD_PLAIN,
	CLOUD_LARGE,
};

/* One path for all the dots of a kind: a series may have tens of thousands. */
static void put_cloud(const struct canvas *canvas, const struct chart_series *series,
		      enum cloud kind)
{
	static const char *const classes[] = { "crosses", "cloud", "cloud large" };

	fprintf(canvas->out, "<path class=\"%s\" d=\"", classes[kind]);
	list_for_each(dot, series->dots) {
		const double x = x_of(canvas, dot->x);
		const double y = y_of(canvas, dot->y);
		const enum cloud own = dot->marked	 ? CLOUD_MARKED
				       : dot->stands_out ? CLOUD_LARGE
							 : CLOUD_PLAIN;

		if (own == kind && is_inside(canvas, x, y))
			fprintf(canvas->out, "M%.1f %.1f%s", x, y,
				dot->marked ? "m-2-2l4 4m0-4l-4 4" : "h0");
	}
	fputs("\"/>", canvas->out);
}

static void put_path(const struct canvas *canvas, const struct chart_series *series)
{
	static const char *const classes[] = {
		[SERIES_LINE] = "line", [SERIES_STEMS] = "whisker", [SERIES_STEPS] = "steps"
	};
	const struct chart_dot *before = NULL;

	fprintf(canvas->out, "<path class=\"%s\" d=\"", classes[series->style]);
	list_for_each(dot, series->dots) {
		const double x = x_of(canvas, dot->x);
		const double y = y_of(canvas, dot->y);

		if (!is_inside(canvas, x, y))
			continue;
		if (series->style == SERIES_LINE)
			fprintf(canvas->out, "%c%.1f %.1f", before ? 'L' : 'M', x, y);
		else if (series->style == SERIES_STEMS)
			fprintf(canvas->out, "M%.1f %.1fV%.1f", x, y, canvas->bottom);
		else if (before && before->y > 0)
			fprintf(canvas->out, "H%.1fV%.1f", x, y);
		else
			fprintf(canvas->out, "M%.1f %.1fV%.1f", x, canvas->bottom, y);
		before = dot;
	}
	fputs("\"/>", canvas->out);
}

static void put_dot(const struct canvas *canvas, const struct chart_series *series, size_t index,
		    const struct chart_dot *dot)
{
	const double x = x_of(canvas, dot->x);
	const double y = y_of(canvas, dot->y);

	if (!is_inside(canvas, x, y))
		return;
	if (!isnan(dot->low) && !isnan(dot->high))
		fprintf(canvas->out,
			"<path class=\"whisker\" d=\"M%.1f %.1fh8m-4 0V%.1fm-4 0h8\"/>", x - 4,
			fmin(y_of(canvas, dot->low), canvas->bottom),
			fmax(y_of(canvas, dot->high), canvas->top));
	if (series->dots.count > MOST_DOTS_ON_A_LINE && !dot->marked && !dot->contended)
		return;

	SCOPED_FREE char *tip = alloc_printf("%s%s%s: %s", series->name, *series->name ? ", " : "",
					     scale_label(&canvas->x, dot->x).text,
					     scale_label(&canvas->y, dot->y).text);

	pen_dot(canvas->out, index, x, y, dot, tip);
}

static void put_series(const struct canvas *canvas, const struct chart_series *series, size_t index)
{
	pen_open_series(canvas->out, series->is_background ? PEN_BACKGROUND : index);
	if (series->style != SERIES_SCATTER)
		put_path(canvas, series);
	if (series->style == SERIES_LINE)
		list_for_each(dot, series->dots)
			put_dot(canvas, series, index, dot);
	else if (series->style != SERIES_STEPS)
		for (enum cloud kind = CLOUD_MARKED; kind <= CLOUD_LARGE; kind++)
			put_cloud(canvas, series, kind);
	fputs("</g>", canvas->out);
}

static struct drawing drawing_of_lines(const struct chart *chart, const struct panels *panels,
				       bool thumbnail)
{
	const double width = thumbnail ? 250 : chart->for_paper ? 380 : 520;
	size_t rules = 0;
	struct pen pen;

	pen_open(&pen);

	const struct canvas canvas = { pen.out,
				       panels->x,
				       panels->y,
				       thumbnail,
				       .left = thumbnail ? 52 : 70,
				       .right = width - PEN_RIGHT_MARGIN,
				       .top = 16,
				       .bottom = thumbnail	    ? 112
						 : chart->is_low    ? 176
						 : chart->for_paper ? 210
								    : 270 };

	put_axes(&canvas, chart);
	for (int is_background = true; is_background >= false; is_background--)
		for (size_t i = 0; i < chart->series.count; i++)
			if (chart->series.items[i].is_background == is_background)
				put_series(&canvas, &chart->series.items[i], i);
	list_for_each(rule, chart->rules)
		rules += put_rule(&canvas, rule, rules);
	return pen_close(&pen, width,
			 thumbnail ? canvas.bottom + 22
				   : legend_put(pen.out, chart, rules, canvas.bottom + 42, width));
}

#define WIDEST_NAME 330.0
#define ROW_PADDING 6.0
#define ROW_GAP 14.0
#define ROWS_TOP 4.0

struct frame {
	FILE *out;
	const struct scale *scale;
	double left, right; /* the plot's edges */
};

static double row_x(const struct frame *frame, double value)
{
	return frame->left +
	       fmin(fmax(scale_place(frame->scale, value), 0), 1) * (frame->right - frame->left);
}

/* Gives the row's bottom. */
static double put_row(const struct frame *frame, const struct chart_row *row, double top)
{
	const struct chart_dot *dot = &row->dot;
	const double bottom = pen_paragraph(frame->out, "end name", frame->left - ROW_GAP,
					    top + ROW_PADDING / 2, WIDEST_NAME, row->name);
	const double y = top + (ROW_PADDING + PEN_LINE_HEIGHT) / 2;

	pen_line(frame->out, "grid", frame->left, y, frame->right, y);
	pen_text(frame->out, "name", frame->right + ROW_GAP + 4, y + 4, row->figure);
	pen_open_series(frame->out, 0);
	if (!isnan(dot->low) && !isnan(dot->high))
		fprintf(frame->out, "<path class=\"whisker\" d=\"M%.1f %.1fv10m0-5H%.1fm0-5v10\"/>",
			row_x(frame, dot->low), y - 5, row_x(frame, dot->high));
	pen_dot(frame->out, 0, row_x(frame, dot->y), y, dot, row->figure);
	fputs("</g>", frame->out);
	return fmax(bottom, top + PEN_LINE_HEIGHT) + ROW_PADDING / 2;
}

static void put_grid(const struct frame *frame, const struct chart *chart, double bottom)
{
	for (size_t i = 0; i < frame->scale->tick_count; i++) {
		const double x = row_x(frame, frame->scale->ticks[i]);

		pen_line(frame->out, frame->scale->ticks[i] == 0 ? "axis" : "grid", x, ROWS_TOP, x,
			 bottom);
	}
	list_for_each(rule, chart->rules) {
		const double x = row_x(frame, rule->at);

		pen_line(frame->out, "rule", x, ROWS_TOP, x, bottom);
	}
	pen_line(frame->out, "axis", frame->left, bottom, frame->right, bottom);
	pen_ticks(frame->out, frame->scale, frame->left, frame->right, bottom);
	pen_axis_title(frame->out, (frame->left + frame->right) / 2, bottom + 35, chart->y.title,
		       frame->scale);
}

static struct drawing drawing_of_rows(const struct chart *chart, const struct panels *panels)
{
	double names = ROW_GAP, figures = ROW_GAP, bottom = ROWS_TOP;
	struct pen pen, rows;

	list_for_each(row, chart->rows) {
		names = fmax(names, fmin(pen_text_width(row->name), WIDEST_NAME));
		figures = fmax(figures, pen_text_width(row->figure));
	}

	/* The rows decide the height of the grid, but lie on top of it. */
	pen_open(&rows);

	struct frame frame = { rows.out, &panels->y, names + ROW_GAP + 8,
			       names + ROW_GAP + 8 + (chart->for_paper ? 240 : 400) };
	const double width = frame.right + 2 * ROW_GAP + figures;

	list_for_each(row, chart->rows)
		bottom = put_row(&frame, row, bottom);

	const struct drawing above = pen_close(&rows, width, bottom);

	pen_open(&pen);
	frame.out = pen.out;
	put_grid(&frame, chart, bottom);
	fputs(above.elements, pen.out);
	free(above.elements);
	return pen_close(&pen, width,
			 legend_put(pen.out, chart, chart->rules.count, bottom + 42, width));
}

#define STACK_WIDTH 560.0
#define STACK_TOP 6.0
#define STACK_BOTTOM 46.0
#define SWATCH 12.0

static void put_box(FILE *out, size_t series, double x, double y, double width, double height)
{
	pen_open_series(out, series);
	fprintf(out,
		"<rect fill=\"currentColor\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" "
		"height=\"%.1f\"/></g>",
		x, y, width, height);
}

static struct drawing drawing_of_stack(const struct chart *chart, const struct scale *scale)
{
	struct pen pen;

	pen_open(&pen);

	const struct frame frame = { pen.out, scale, 12, STACK_WIDTH - PEN_RIGHT_MARGIN };
	struct legend legend = { pen.out, STACK_WIDTH, 0, STACK_BOTTOM + 48 };

	for (size_t i = 0; i < chart->rows.count; i++) {
		const struct chart_row *row = &chart->rows.items[i];
		const double left = row_x(&frame, row->dot.low),
			     right = row_x(&frame, row->dot.high);
		SCOPED_FREE char *entry = alloc_printf("%s: %s", row->name, row->figure);
		const struct legend_place at = legend_add(&legend, SWATCH, entry);

		put_box(pen.out, i, left, STACK_TOP, right - left, STACK_BOTTOM - STACK_TOP);
		put_box(pen.out, i, at.x - SWATCH / 2, at.y - SWATCH / 2, SWATCH, SWATCH);
	}
	pen_line(pen.out, "axis", frame.left, STACK_BOTTOM + 4, frame.right, STACK_BOTTOM + 4);
	pen_ticks(pen.out, scale, frame.left, frame.right, STACK_BOTTOM + 4);
	pen_axis_title(pen.out, (frame.left + frame.right) / 2, STACK_BOTTOM + 39, chart->y.title,
		       scale);
	return pen_close(&pen, STACK_WIDTH, legend_bottom(&legend));
}

#define LEVELS 9U
#define MARGIN 34U
#define MOST_WIDTH 960U
#define WIDEST_CELL 56U
#define CELL_WITH_FIGURE 38U
#define LABEL_WIDTH 24U
#define LEGEND_WIDTH 520U

/* The same in both themes, pale to hot, and light enough throughout for dark figures. */
static void put_colour(FILE *out, unsigned level)
{
	fprintf(out, "hsl(%u,85%%,%u%%)", 52 - 11 * level / 2, 86 - 3 * level);
}

static void put_cell(FILE *out, const struct heat_map *map, size_t row, size_t column, size_t width,
		     size_t height)
{
	const struct heat_cell *cell = heat_map_at(map, row, column);
	const size_t gap = width > 8;
	const size_t x = MARGIN + column * width;
	const size_t y = MARGIN + row * height;

	if (!cell)
		return;
	fprintf(out, "<rect x=\"%zu\" y=\"%zu\" width=\"%zu\" height=\"%zu\" fill=\"", x, y,
		width - gap, height - gap);
	put_colour(out, heat_map_level(map, cell->ns, LEVELS));
	fprintf(out, "\"><title>%" PRId64 " and %" PRId64 ": %s%s</title></rect>",
		map->ids.items[row], map->ids.items[column], units_time(cell->ns).text,
		cell->unstable	  ? ", unstable"
		: cell->contended ? ", contended"
				  : "");
	if (width < CELL_WITH_FIGURE && !*heat_cell_mark(cell))
		return;
	fprintf(out, "<text class=\"mid cell\" x=\"%zu\" y=\"%zu\">", x + width / 2,
		y + height / 2 + 4);
	if (width >= CELL_WITH_FIGURE)
		fprintf(out, "%.*f", cell->ns < 99995 ? units_us_decimals(cell->ns) : 0,
			cell->ns / (double)NS_PER_US);
	fprintf(out, "%s</text>", heat_cell_mark(cell));
}

static void put_ids(FILE *out, const struct heat_map *map, size_t width, size_t height)
{
	for (size_t i = 0; i < map->side; i += (LABEL_WIDTH + width - 1) / width) {
		const int64_t id = map->ids.items[i];

		fprintf(out, "<text class=\"mid\" x=\"%zu\" y=\"%u\">%" PRId64 "</text>",
			MARGIN + i * width + width / 2, MARGIN - 7, id);
		fprintf(out, "<text class=\"end\" x=\"%u\" y=\"%zu\">%" PRId64 "</text>",
			MARGIN - 7, MARGIN + i * height + height / 2 + 4, id);
	}
}

/* Gives its bottom. */
static double put_legend(FILE *out, const struct heat_map *map, double top, double width)
{
	struct legend legend = { out, width, 0, top };

	fputs("<g class=\"key\">", out);
	legend_add(&legend, 0, "Rows and columns are CPUs. Times are in µs; a colour starts at");
	legend = (struct legend){ out, width, 0, legend_bottom(&legend) };
	for (unsigned level = 0; level < LEVELS; level++) {
		const double ns = heat_map_level_ns(map, level, LEVELS);
		SCOPED_FREE char *from =
			alloc_printf("%.*f", units_us_decimals(ns), ns / (double)NS_PER_US);
		const struct legend_place at = legend_add(&legend, 12, from);

		fprintf(out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"12\" height=\"12\" fill=\"",
			at.x - 6, at.y - 6);
		put_colour(out, level);
		fputs("\"/>", out);
	}
	if (map->has_unstable)
		legend_add_letter(&legend, "?", "unstable");
	if (map->has_contended)
		legend_add_letter(&legend, "c", LEGEND_CONTENDED);
	fputs("</g>", out);
	return legend_bottom(&legend);
}

static struct drawing drawing_of_heat_map(const struct heat_map *map)
{
	const size_t width = MAX(MIN(MOST_WIDTH / MAX(map->side, 1), WIDEST_CELL), 2);
	const size_t height = MIN(width, 30);
	const double right =
		(double)MAX(MARGIN + map->side * width + LABEL_WIDTH / 2, LEGEND_WIDTH);
	struct pen pen;

	pen_open(&pen);
	put_ids(pen.out, map, width, height);
	for (size_t row = 0; row < map->side; row++) {
		for (size_t column = 0; column < map->side; column++)
			put_cell(pen.out, map, row, column, width, height);
		fputc('\n', pen.out);
	}

	const double bottom =
		put_legend(pen.out, map, (double)(MARGIN + map->side * height + 8), right);

	return pen_close(&pen, right, bottom);
}

static const char style[] =
	"svg text{font-size:11px;fill:var(--faint)}\n"
	"svg .name{fill:var(--ink)}svg .title{font-size:14px;font-weight:600;fill:var(--ink)}\n"
	"svg .note{font-size:10px;font-style:italic;fill:currentColor}\n"
	"svg .cell{fill:#1c2128;pointer-events:none}\n"
	".mid{text-anchor:middle}.end{text-anchor:end}\n"
	"path{fill:none;stroke:currentColor}\n"
	".grid{stroke:var(--line)}.axis{stroke:var(--faint)}\n"
	".rule{stroke:var(--ink);stroke-dasharray:4 4;opacity:.6}\n"
	"path.limit{stroke:var(--s6);stroke-width:1.5;opacity:1}\n"
	"svg text.limit{fill:var(--s6);font-weight:600}\n"
	".steps{stroke-width:1.4;stroke-linejoin:round}.pale{color:var(--faint);opacity:.4}\n"
	".line{stroke-width:1.8;stroke-linejoin:round}.dashed .line{stroke-dasharray:6 4}\n"
	".cloud{stroke-width:3.5;stroke-linecap:round;opacity:.8}.crosses{stroke:var(--s1)}\n"
	".large{stroke-width:7}\n"
	".dot{fill:currentColor;stroke-width:1.3;stroke-linejoin:round}.hollow{fill:var(--paper)}\n"
	".key{color:var(--faint)}svg .print text{fill:#000}\n"
	".s0{color:var(--s0)}.s1{color:var(--s1)}.s2{color:var(--s2)}.s3{color:var(--s3)}\n"
	".s4{color:var(--s4)}.s5{color:var(--s5)}.s6{color:var(--s6)}.s7{color:var(--s7)}\n";

/* Programs that turn SVG into PDF know no variables. */
void drawing_put_style(FILE *out, bool with_variables)
{
	const char *rest = style;

	for (const char *use; !with_variables && (use = strstr(rest, "var("));) {
		const char *name = use + strlen("var(");
		const size_t length = strcspn(name, ")");
		const char *entry = memmem(DRAWING_PALETTE, strlen(DRAWING_PALETTE), name, length);
		const char *colour = entry + length + 1;

		fprintf(out, "%.*s%.*s", (int)(use - rest), rest, (int)strcspn(colour, ";"),
			colour);
		rest = name + length + 1;
	}
	fputs(rest, out);
}

struct drawing drawing_of_block(const struct report *report, size_t index, struct panels *panels,
				bool may_be_small)
{
	const struct block *block = report->blocks.items[index];

	if (block->kind == BLOCK_HEAT_MAP)
		return drawing_of_heat_map(&block->heat_map);
	panels_advance(panels, report, index);
	if (block->chart.is_stacked)
		return drawing_of_stack(&block->chart, &panels->y);
	if (block->chart.rows.count)
		return drawing_of_rows(&block->chart, panels);
	return drawing_of_lines(&block->chart, panels, may_be_small && block->chart.small);
}
