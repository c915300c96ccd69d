/* One stacked bar. */
#include "results/formats/svg/pen.h"

#define WIDTH 560.0
#define LEFT 12.0
#define RIGHT (WIDTH - 24)
#define TOP 6.0
#define BOTTOM 46.0
#define SWATCH 12.0

static void put_box(FILE *out, size_t series, double x, double y, double width, double height)
{
	pen_open_series(out, series);
	fprintf(out,
		"<rect fill=\"currentColor\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" "
		"height=\"%.1f\"/></g>",
		x, y, width, height);
}

static double x_of(const struct scale *scale, double value)
{
	return LEFT + fmin(fmax(scale_place(scale, value), 0), 1) * (RIGHT - LEFT);
}

struct drawing drawing_of_stack(const struct chart *chart, const struct scale *scale)
{
	struct pen pen;

	pen_open(&pen);

	struct legend legend = { pen.out, WIDTH, 0, BOTTOM + 48 };

	for (size_t i = 0; i < chart->rows.count; i++) {
		const struct chart_row *row = &chart->rows.items[i];
		const double left = x_of(scale, row->dot.low), right = x_of(scale, row->dot.high);
		SCOPED_FREE char *entry = alloc_printf("%s: %s", row->name, row->figure);
		const struct legend_place at = legend_add(&legend, SWATCH, entry);

		put_box(pen.out, i, left, TOP, right - left, BOTTOM - TOP);
		put_box(pen.out, i, at.x - SWATCH / 2, at.y - SWATCH / 2, SWATCH, SWATCH);
	}
	pen_line(pen.out, "axis", LEFT, BOTTOM + 4, RIGHT, BOTTOM + 4);
	pen_ticks(pen.out, scale, LEFT, RIGHT, BOTTOM + 4);
	pen_axis_title(pen.out, (LEFT + RIGHT) / 2, BOTTOM + 39, chart->y.title, scale);
	return pen_close(&pen, WIDTH, legend_bottom(&legend));
}
