#include "results/views/points/points.h"

#include <stdlib.h>
#include <string.h>

#include "common/host/cpuset.h"

#define MOST_NODE_LISTS 8U

bool point_is_wake_up(const struct point *point)
{
	return point->cross_cpu || point->mixed_classes;
}

char *point_cpus_text(const struct point *point)
{
	const size_t count =
		text_equal(point->config.placement, "unpinned") ? 0 : point->member_cpus.count;
	struct cpuset cpus = { 0 };

	for (size_t i = 0; i < count; i++)
		cpuset_add(&cpus, (int)MIN(point->member_cpus.items[i], LIMIT_CPUS));
	return count ? cpuset_format_list(&cpus) : alloc_printf("%s", "");
}

/* "1" for all members, or "0 / 1" as they take turns. */
char *point_nodes_text(const struct point *point)
{
	SCOPED(list_free_words) struct word_list seen = { 0 };
	struct text text = { 0 };

	list_for_each(list, point->member_nodes) {
		if (!*list || seen.count > MOST_NODE_LISTS || list_has_word(&seen, *list))
			continue;
		text_add_item(&text, " / ", "%s", seen.count < MOST_NODE_LISTS ? *list : "...");
		list_add_word(&seen, *list);
	}
	if (point->mem_distance != UNKNOWN_COUNT && point->status != FIGURE_SKIPPED)
		text_add_item(&text, " ", "d=%lld", (long long)point->mem_distance);
	return text_take(&text);
}

void point_axis_cells(struct table *table, const struct point *point, axis_set dimensions)
{
	axes_for_each(axis, dimensions) {
		const struct axis_spec *spec = axis_spec(axis);
		const bool numeric = spec->kind == AXIS_KIND_COUNT || spec->kind == AXIS_KIND_BYTES;
		const struct column_spec column = { spec->option ?: spec->name,
						    .kind = numeric ? COLUMN_NUMBER : COLUMN_TEXT };
		SCOPED_FREE char *value = dimension_value(point, axis);

		table_text(table, column, value);
	}
}

char *point_short_title(const struct point *point, axis_set dimensions)
{
	struct text title = { 0 };

	axes_for_each(axis, dimensions) {
		SCOPED_FREE char *value = dimension_value(point, axis);

		text_add_item(&title, "/", "%s%s", value, axis == AXIS_PROCESSES ? "p" : "");
	}
	return text_take(&title);
}

void point_us_cell(struct table *table, struct column_spec column, double ns)
{
	table_number(table, column, ns / (double)NS_PER_US, units_us_decimals(ns), "");
}

void point_range_cell(struct table *table, struct column_spec column, double low_ns, double high_ns)
{
	const int decimals = units_us_decimals(low_ns);

	table_figure(table, column, !isnan(low_ns) && !isnan(high_ns), "%.*f%s%.*f", decimals,
		     low_ns / (double)NS_PER_US, low_ns < 0 ? " to " : "–", decimals,
		     high_ns / (double)NS_PER_US);
}

static const char *kind_mark(const struct point *point)
{
	return point_is_wake_up(point) ? "w" : point_headline_is_hop(point) ? "h" : "";
}

static const char *status_mark(const struct point *point)
{
	return point->status == FIGURE_UNSTABLE ? "?" : point->contended ? "c" : "";
}

void point_marked_cell(struct table *table, struct column_spec column, const struct point *point)
{
	if (!point) {
		table_number(table, column, NAN, 0, "");
	} else if (point->status == FIGURE_SKIPPED || point->status == FIGURE_FAILED) {
		column.tone = names_status_tone(point->status);
		table_figure(table, column, true, "%s", figure_status_name(point->status));
	} else {
		const char *kind = kind_mark(point), *status = status_mark(point);
		const double ns = point_headline(point)->median;

		column.tone = *status ? TONE_WARN : column.tone;
		table_figure(table, column, point_is_measured(point), "%s%s%s%.*f", kind, status,
			     *kind || *status ? " " : "", units_us_decimals(ns),
			     ns / (double)NS_PER_US);
	}
}

/* Whether a measured point has this mark. The mark '\0' is a switch cost. */
static bool has_mark(const struct selection *selection, char mark)
{
	selection_for_each(point, selection)
		if (point_is_measured(point) &&
		    (*kind_mark(point) == mark || (mark && *status_mark(point) == mark)))
			return true;
	return false;
}

const char *point_cost_name(const struct selection *selection)
{
	if (!has_mark(selection, 'w') && !has_mark(selection, 'h'))
		return "Switch cost";
	return has_mark(selection, '\0') ? "Cost" : "Hop time";
}

void point_explain_marks(struct report *report, const struct selection *selection)
{
	static const char *const entries[] = {
		"?: unstable.",
		"c: contended (the core was not at full speed).",
		"w: a hop to another CPU, not a switch.",
		"h: the hop time (the switch is too small to measure).",
	};
	SCOPED(text_free) struct text legend = { 0 };

	for (size_t i = 0; i < COUNT_OF(entries); i++)
		if (has_mark(selection, *entries[i]))
			text_add_item(&legend, " ", "%s", entries[i]);
	if (legend.length)
		report_note(report, TONE_FAINT, "%s", legend.bytes);
}

/* "" unless it is the same for every point. */
static char *shared_place(const struct selection *selection, char *(*text_of)(const struct point *))
{
	char *first = text_of(selection->points.items[0]);

	for (size_t i = 1; *first && i < selection->points.count; i++) {
		SCOPED_FREE char *place = text_of(selection->points.items[i]);

		if (!text_equal(place, first))
			*first = '\0';
	}
	return first;
}

/* ", at 3.15 GHz", or the range if the points differ by over 5%. */
static void add_clock(struct text *note, const struct selection *selection)
{
	double low_ghz = NAN, high_ghz = NAN;

	list_for_each(point, selection->points) {
		low_ghz = fmin(low_ghz, (*point)->clock_hz / 1e9);
		high_ghz = fmax(high_ghz, (*point)->clock_hz / 1e9);
	}
	if (high_ghz > 1.05 * low_ghz)
		text_add(note, ", at %.2f–%.2f GHz", low_ghz, high_ghz);
	else if (!isnan(low_ghz))
		text_add(note, ", at %.2f GHz", (low_ghz + high_ghz) / 2);
}

void point_describe_shared(struct report *report, const char *lead,
			   const struct selection *selection, axis_set varying)
{
	const axis_set always =
		AXIS_BIT(AXIS_PLACEMENT) | AXIS_BIT(AXIS_TRANSPORT) | AXIS_BIT(AXIS_SCHED);
	const struct point *first = selection->points.items[0];
	SCOPED_FREE char *words =
		dimension_words(first, (config_unusual(first) | always) & ~varying);
	SCOPED_FREE char *cpus = shared_place(selection, point_cpus_text);
	SCOPED_FREE char *nodes = shared_place(selection, point_nodes_text);
	SCOPED(text_free) struct text note = { 0 };

	text_add(&note, "%s%s%s", lead, *words ? ": " : "", words);
	if (*cpus)
		text_add(&note, ", on CPU%s %s", strpbrk(cpus, ",-") ? "s" : "", cpus);
	add_clock(&note, selection);
	if (*nodes && first->mem_distance != UNKNOWN_COUNT)
		text_add(&note, ", memory %s%s", first->member_nodes.count ? "on node " : "at ",
			 nodes);
	report_note(report, TONE_PLAIN, "%s", text_string(&note));
}

void point_note_hops_between_cpus(struct report *report, const struct selection *selection)
{
	bool wakes = false, spins = false;

	selection_for_each(point, selection)
		if (point->status != FIGURE_SKIPPED && (point->matrix || point_is_wake_up(point)))
			*(text_equal(point->config.transport, "spin") ? &spins : &wakes) = true;
	if (wakes)
		report_note(report, TONE_FAINT, POINT_WAKE_UP_NOTE);
	if (spins)
		report_note(report, TONE_FAINT,
			    "With spin, no task sleeps: a hop only moves a cache line.");
}

struct status_count point_count_statuses(const struct selection *selection, const char *noun)
{
	struct series_tally tally = { 0 };

	selection_for_each(point, selection)
		series_tally_add(&tally, &point->series);
	return series_tally_text(&tally, noun);
}
