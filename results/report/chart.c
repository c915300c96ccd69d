#include "results/report/report.h"

#include <stdlib.h>

#define MOST_ROWS 100U

void chart_series(struct chart *chart, enum series_style style, const char *name)
{
	LIST_ADD(chart->series, ((struct chart_series){ printable_copy(name), style }));
}

void chart_dot_within(struct chart *chart, struct chart_dot dot)
{
	if (isfinite(dot.x) && isfinite(dot.y))
		LIST_ADD(chart->series.items[chart->series.count - 1].dots, dot);
}

void chart_dot(struct chart *chart, double x, double y, bool marked)
{
	chart_dot_within(chart, (struct chart_dot){ x, y, NAN, NAN, marked });
}

void chart_row(struct chart *chart, const char *name, struct chart_dot dot, const char *figure)
{
	if (isfinite(dot.y) && chart->rows.count == MOST_ROWS)
		chart->rows_left_out++;
	else if (isfinite(dot.y))
		LIST_ADD(chart->rows,
			 ((struct chart_row){ printable_copy(name), printable_copy(figure), dot }));
}

static void add_rule(struct chart *chart, const char *label, struct chart_rule rule)
{
	if (!isfinite(rule.at))
		return;
	rule.label = printable_copy(label);
	LIST_ADD(chart->rules, rule);
}

void chart_rule_x(struct chart *chart, double x, const char *label)
{
	add_rule(chart, label, (struct chart_rule){ .on_x = true, .at = x });
}

void chart_rule_y(struct chart *chart, double y, const char *label)
{
	add_rule(chart, label, (struct chart_rule){ .at = y });
}

void chart_limit(struct chart *chart, bool on_x, double at, const char *label, bool is_strict)
{
	add_rule(chart, label, (struct chart_rule){ NULL, on_x, at, .is_limit = true, is_strict });
}

void chart_clear(struct chart *chart)
{
	list_for_each(series, chart->series) {
		free(series->name);
		free(series->dots.items);
	}
	list_for_each(row, chart->rows) {
		free(row->name);
		free(row->figure);
	}
	list_for_each(rule, chart->rules)
		free(rule->label);
	free(chart->series.items);
	free(chart->rows.items);
	free(chart->rules.items);
	*chart = (struct chart){ 0 };
}
