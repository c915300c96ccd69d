#include "results/formats/svg/drawing.h"

#include <string.h>
#include <time.h>

#include "common/quantile.h"
#include "common/text.h"

/* Beyond this, differences between values overflow. */
#define LARGEST 1e30

#define HOUR_S 3600.0
#define DAY_S (24 * HOUR_S)

struct scale scale_start(struct chart_axis axis)
{
	const bool from_zero = !axis.log && axis.unit != CHART_PERCENTILE &&
			       axis.unit != CHART_DATE && axis.unit != CHART_TIME_OF_DAY;

	return (struct scale){ axis, from_zero ? 0 : NAN, from_zero ? 0 : NAN };
}

static double transform(const struct scale *scale, double value)
{
	if (scale->axis.unit == CHART_PERCENTILE)
		return value < 100 ? -log10(1 - value / 100) : NAN;
	if (scale->axis.log)
		return value > 0 ? log(value) : NAN;
	return value;
}

void scale_include(struct scale *scale, double value)
{
	scale->has_zero |= scale->axis.log && value <= 0;
	scale->has_negative |= value < 0;
	if (!(fabs(value) < LARGEST) || (scale->axis.log && value < 1 / LARGEST) ||
	    isnan(transform(scale, value)))
		return;
	scale->least = fmin(scale->least, value);
	scale->most = fmax(scale->most, value);
}

static void add_tick(struct scale *scale, double value)
{
	if (scale->tick_count < SCALE_MOST_TICKS)
		scale->ticks[scale->tick_count++] = value;
}

/* The least of `steps` that is no less than `rough`; or else the last. */
static double step_for(double rough, const double *steps, size_t count)
{
	while (--count && *steps < rough)
		steps++;
	return *steps;
}

/* Steps of 1, 2 or 5 times a power of ten. */
static void finish_linear(struct scale *scale, size_t ticks)
{
	const double rough = fmax(scale->most - scale->least, 1 / LARGEST) / (double)ticks;
	const double power = pow(10, floor(log10(rough)));
	const double digit = step_for(rough / power, (const double[]){ 1, 2, 5, 10 }, 4);
	const double step = scale->most == scale->least ? 1 : power * digit;
	const int first = (int)floor(scale->least / step);
	const int last = MAX((int)ceil(scale->most / step), first + 1);

	scale->least = first * step;
	scale->most = last * step;
	for (int i = first; i <= last; i++)
		add_tick(scale, i * step);
}

/* The series ... 0.5, 1, 2, 5, 10 ..., in which 1 has the index 0. */
static double round_number(int index)
{
	static const double steps[] = { 1, 2, 5 };
	const int power = (int)floor(index / 3.0);

	return steps[index - 3 * power] * pow(10, power);
}

/* False, with nothing done, if there is no room for 2 and 5 between the powers of ten. */
static bool finish_log_finely(struct scale *scale, size_t ticks)
{
	int first = 3 * (int)floor(log10(scale->least));

	while (round_number(first + 1) <= scale->least)
		first++;

	int last = first + 1;

	while (round_number(last) < scale->most)
		last++;
	if (last - first > (int)ticks + 2)
		return false;
	scale->least = round_number(first);
	scale->most = round_number(last);
	for (int i = first; i <= last; i++)
		add_tick(scale, round_number(i));
	return true;
}

/* Times and counts get powers of ten; the rest, powers of two. */
static void finish_log(struct scale *scale, size_t ticks)
{
	const double base =
		scale->axis.unit == CHART_NS || scale->axis.unit == CHART_COUNT ? 10 : 2;
	const int first = (int)floor(log(scale->least) / log(base) + 1e-9);
	const int last = MAX((int)ceil(log(scale->most) / log(base) - 1e-9), first + 1);
	const int stride = (last - first + (int)ticks) / (int)(ticks + 1);

	if (scale->has_zero)
		add_tick(scale, 0);
	if (scale->axis.unit == CHART_NS && finish_log_finely(scale, ticks))
		return;
	scale->least = pow(base, first);
	scale->most = pow(base, last);
	for (int power = first; power <= last; power += stride)
		add_tick(scale, pow(base, power));
}

static void finish_percentiles(struct scale *scale)
{
	for (int nines = 0; nines < 9; nines++) {
		const double tick = nines ? 100 - pow(10, 2 - nines) : 50;

		if (tick >= scale->least - 1e-9 && tick <= scale->most + 1e-9)
			add_tick(scale, tick);
	}
}

/* Whole hours, days or weeks. */
static void finish_dates(struct scale *scale, size_t ticks)
{
	static const double steps_s[] = { HOUR_S, 6 * HOUR_S, DAY_S, 2 * DAY_S, 7 * DAY_S };
	const double rough_s = (scale->most - scale->least) / (double)ticks;
	const double unit_s = step_for(rough_s, steps_s, COUNT_OF(steps_s));
	const double step_s = unit_s * fmax(ceil(rough_s / unit_s), 1);

	scale->least = floor(scale->least / unit_s) * unit_s;
	scale->most = fmax(scale->most, scale->least + step_s);
	for (size_t i = 0; scale->least + (double)i * step_s <= scale->most; i++)
		add_tick(scale, scale->least + (double)i * step_s);
}

/* Round times on a clock. The axis ends where its values do. */
static void finish_times_of_day(struct scale *scale, size_t ticks)
{
	static const double steps_s[] = { 0.01,	      0.02,	  0.05,	       0.1,    0.2,
					  0.5,	      1,	  2,	       5,      10,
					  15,	      30,	  60,	       120,    300,
					  600,	      900,	  1800,	       HOUR_S, 2 * HOUR_S,
					  3 * HOUR_S, 6 * HOUR_S, 12 * HOUR_S, DAY_S };
	const double rough_s = (scale->most - scale->least) / (double)ticks;
	const double unit_s = step_for(rough_s, steps_s, COUNT_OF(steps_s));
	const double step_s = unit_s * fmax(ceil(rough_s / unit_s), 1);
	const double first = ceil(scale->least / step_s);

	for (size_t i = 0; i <= ticks && (first + (double)i) * step_s <= scale->most; i++)
		add_tick(scale, (first + (double)i) * step_s);
}

void scale_finish(struct scale *scale, size_t ticks)
{
	if (isnan(scale->least))
		scale->least = scale->most = 1;
	if (scale->axis.unit == CHART_PERCENTILE)
		finish_percentiles(scale);
	else if (scale->axis.unit == CHART_DATE)
		finish_dates(scale, ticks);
	else if (scale->axis.unit == CHART_TIME_OF_DAY)
		finish_times_of_day(scale, ticks * 3 / 4);
	else if (scale->axis.log)
		finish_log(scale, ticks);
	else
		finish_linear(scale, ticks);
}

void scale_tick_at(struct scale *scale, const double *values, size_t count)
{
	if (count > SCALE_MOST_TICKS)
		return;
	scale->tick_count = 0;
	scale->least = scale->most = NAN;
	for (size_t i = 0; i < count; i++) {
		scale_include(scale, values[i]);
		add_tick(scale, values[i]);
	}
}

double scale_place(const struct scale *scale, double value)
{
	const double start = transform(scale, scale->least);
	const double span = transform(scale, scale->most) - start;
	const double alone = scale->has_zero ? 1 : 0.5;
	const double along = span > 0 ? (transform(scale, value) - start) / span : alone;

	if (scale->has_zero)
		return value <= 0 ? 0 : 0.15 + 0.85 * along;
	return isnan(transform(scale, value)) ? NAN : along;
}

static struct quantity date_label(const struct scale *scale, double value_s)
{
	const double span_s = scale->most - scale->least;
	const time_t time = (time_t)value_s;
	struct quantity label = { "" };
	struct tm utc;

	if (gmtime_r(&time, &utc))
		strftime(label.text, sizeof(label.text),
			 span_s > 300 * DAY_S ? "%d %b %Y"
			 : span_s > 2 * DAY_S ? "%d %b"
					      : "%d %b %H:%M",
			 &utc);
	return label;
}

static struct quantity time_of_day_label(const struct scale *scale, double value_s)
{
	const double span_s = scale->most - scale->least;
	const double hundredths = fmod(round(100 * value_s), 100 * DAY_S);
	const unsigned seconds = (unsigned)fmax(hundredths / 100, 0);
	struct quantity label;

	if (span_s > DAY_S)
		return date_label(scale, value_s);
	snprintf(label.text, sizeof(label.text), "%02u:%02u:%02u.%02.0f", seconds / 3600,
		 seconds / 60 % 60, seconds % 60, fmod(hundredths, 100));
	label.text[strlen(span_s > 180 ? "12:00" : span_s > 3 ? "12:00:00" : "12:00:00.00")] = '\0';
	return label;
}

struct quantity scale_label(const struct scale *scale, double value)
{
	static const char *const times[] = { "ns", "µs", "ms", "s" };
	static const char *const counts[] = { "", "k", "M", "G", "T" };
	struct quantity label = { "0" };
	size_t unit = 0;

	if (value == 0 && scale->axis.log && scale->has_negative)
		return (struct quantity){ "≤ 0" };
	if (value == 0 && scale->axis.unit != CHART_PERCENTILE)
		return label;
	switch (scale->axis.unit) {
	case CHART_BYTES:
		return value >= 1 && value < 0x1p62 ? units_size((uint64_t)value) : label;
	case CHART_NS:
		for (; fabs(value) >= 999.5 && unit + 1 < COUNT_OF(times); unit++)
			value /= 1000;
		snprintf(label.text, sizeof(label.text), "%.3g %s", value, times[unit]);
		return label;
	case CHART_COUNT:
		for (; value >= 999.5 && unit + 1 < COUNT_OF(counts); unit++)
			value /= 1000;
		snprintf(label.text, sizeof(label.text), "%.3g%s", value, counts[unit]);
		return label;
	case CHART_TIME_OF_DAY:
		return time_of_day_label(scale, value);
	case CHART_DATE:
		return date_label(scale, value);
	case CHART_CHANGE:
		snprintf(label.text, sizeof(label.text), "%+.10g%%", value);
		return label;
	default:
		snprintf(label.text, sizeof(label.text), "%s%.10g",
			 scale->axis.unit == CHART_PERCENTILE ? "P" : "", value);
		return label;
	}
}

#define DECADE 10

/* Neighbouring charts that share a scale. */
struct charts {
	const struct chart *first;
	size_t count;
	LIST_OF(struct chart_dot) dots;
	LIST_OF(double) on_x, on_y; /* what else each axis includes */
};

static bool share_y(const struct chart *a, const struct chart *b)
{
	return a->small == b->small && !a->rows.count == !b->rows.count && a->y.unit == b->y.unit &&
	       a->y.log == b->y.log && text_equal(a->y.title, b->y.title);
}

static bool share_x(const struct chart *a, const struct chart *b)
{
	return share_y(a, b) && a->x.unit == b->x.unit && a->x.log == b->x.log &&
	       text_equal(a->x.title, b->x.title);
}

static struct charts charts_from(const struct report *report, size_t first,
				 bool (*share)(const struct chart *, const struct chart *))
{
	struct charts charts = { &report->blocks.items[first]->chart };

	for (size_t i = first; i < report->blocks.count; i++, charts.count++) {
		const struct chart *chart = &report->blocks.items[i]->chart;

		if (report->blocks.items[i]->kind != BLOCK_CHART || !share(charts.first, chart))
			break;
		list_for_each(row, chart->rows)
			LIST_ADD(charts.dots, row->dot);
		list_for_each(series, chart->series)
			list_for_each(dot, series->dots)
				LIST_ADD(charts.dots, *dot);
		list_for_each(rule, chart->rules)
			if (!rule->on_x)
				LIST_ADD(charts.on_y, rule->at);
			else if (rule->is_limit)
				LIST_ADD(charts.on_x, rule->at);
		if (chart->x_from < chart->x_to) {
			LIST_ADD(charts.on_x, chart->x_from);
			LIST_ADD(charts.on_x, chart->x_to);
		}
	}
	return charts;
}

static void charts_free(struct charts *charts)
{
	free(charts->dots.items);
	free(charts->on_x.items);
	free(charts->on_y.items);
}

static struct scale x_scale_of(const struct charts *charts)
{
	struct scale scale = scale_start(charts->first->x);
	double seen[SCALE_MOST_TICKS + 1]; /* full if there are too many */
	size_t count = 0;

	list_for_each(dot, charts->dots) {
		size_t at = 0;

		scale_include(&scale, dot->x);
		while (at < count && seen[at] != dot->x)
			at++;
		if (at == count && count < COUNT_OF(seen))
			seen[count++] = dot->x;
	}
	list_for_each(at, charts->on_x)
		scale_include(&scale, *at);
	scale_finish(&scale, charts->first->small ? 4 : 8);

	/* A sweep reads best with a tick at each value that was measured. */
	quantile_sort(seen, count);
	if (scale.axis.log && scale.axis.unit != CHART_NS)
		scale_tick_at(&scale, seen, count);
	return scale;
}

static struct scale y_scale_of(const struct charts *charts)
{
	const struct chart_axis axis = charts->first->y;
	struct scale scale = scale_start((struct chart_axis){ NULL, axis.unit, .log = true });

	list_for_each(dot, charts->dots)
		scale_include(&scale, dot->y);
	if (charts->first->is_stacked ||
	    (!axis.log && !(axis.unit == CHART_NS && scale.most > DECADE * scale.least)))
		scale = scale_start(axis);
	list_for_each(dot, charts->dots) {
		scale_include(&scale, dot->y);

		/* A CI that reaches below a logarithmic axis is cut off, and gets no place for 0.
		 */
		if (!scale.axis.log || dot->low > 0) {
			scale_include(&scale, dot->low);
			scale_include(&scale, dot->high);
		}
	}
	list_for_each(at, charts->on_y)
		scale_include(&scale, *at);
	scale_finish(&scale, charts->first->small ? 4 : 6);
	return scale;
}

void panels_advance(struct panels *panels, const struct report *report, size_t index)
{
	if (index >= panels->x_end) {
		SCOPED(charts_free) struct charts charts = charts_from(report, index, share_x);

		panels->x = x_scale_of(&charts);
		panels->x_end = index + charts.count;
	}
	if (index >= panels->y_end) {
		SCOPED(charts_free) struct charts charts = charts_from(report, index, share_y);

		panels->y = y_scale_of(&charts);
		panels->y_end = index + charts.count;
	}
}
