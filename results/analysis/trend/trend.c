#include "results/analysis/trend/trend.h"

#include <stdlib.h>
#include <string.h>

#include "results/analysis/compare/differences.h"
#include "results/analysis/trend/change_points.h"
#include "results/analysis/trend/levels.h"
#include "results/model/config.h"

/* After so many results without a usable figure, the newest level is not known. */
#define STALE_RESULTS 3U

/* Two readings of one clock differ by less. */
#define LEAST_CLOCK_PERCENT 2.0

/* A series while it is being fitted. */
struct fitting {
	struct trend *trend;
	struct trend_series *series;
	const struct history_entry *entries; /* one for each of its values */
	unsigned state; /* the commonest state_of(); only such values are used */
	LIST_OF(struct fitted_value) fitted; /* the usable values */
	LIST_OF(size_t) places;		     /* ... and where they are among all */
};

/* A series keeps to one quantity: that which most of its points have as their headline. */
static enum change_quantity quantity_of(const struct history_series *history)
{
	size_t hops = 0;

	if (history->entries.items[0].op)
		return QUANTITY_OP;
	for (size_t i = 0; i < history->entries.count; i++)
		hops += point_headline_is_hop(history->entries.items[i].point);
	return 2 * hops > history->entries.count ? QUANTITY_HOP : QUANTITY_SWITCH;
}

/* Figures compare only if both or neither are contended, and unpinned rings only in one mode. */
static unsigned state_of(const struct history_entry *entry)
{
	return (entry->point && entry->point->mode == MODE_APART ? 2U : 0U) +
	       (history_entry_series(entry)->contended ? 1U : 0U);
}

static unsigned commonest_state(const struct history_series *history)
{
	size_t counts[4] = { 0 };
	unsigned commonest = 0;

	for (size_t i = 0; i < history->entries.count; i++)
		counts[state_of(&history->entries.items[i])] +=
			history_entry_series(&history->entries.items[i])->status == FIGURE_STABLE;
	for (unsigned state = 1; state < COUNT_OF(counts); state++)
		commonest = counts[state] > counts[commonest] ? state : commonest;
	return commonest;
}

static void add_value(struct fitting *fitting, const struct history_entry *entry)
{
	struct trend_series *series = fitting->series;
	struct trend_value *value = LIST_ADD_RECORD(series->values, &trend_value_schema);
	const struct point *point = entry->point;

	value->file = alloc_string(entry->result->file->name);
	value->started = alloc_string(entry->result->started);
	value->kernel = alloc_string(entry->result->host->kernel);
	value->commit = alloc_string(host_label(entry->result->host, "commit"));
	value->status = history_entry_series(entry)->status;
	value->contended = history_entry_series(entry)->contended;
	if (value->status != FIGURE_FAILED)
		value->ns = !point			       ? entry->op->ns.median
			    : series->quantity == QUANTITY_HOP ? point->hop_ns.median
							       : point->switch_ns.median;
	if (value->status != FIGURE_UNSTABLE && state_of(entry) == fitting->state &&
	    value->ns > 0) {
		LIST_ADD(fitting->fitted, ((struct fitted_value){ log(value->ns) }));
		LIST_ADD(fitting->places, series->values.count - 1);
	}
}

static void add_clock_difference(struct trend_change *change, const struct history_entry *base,
				 const struct history_entry *fresh)
{
	const double base_hz = history_entry_series(base)->clock_hz;
	const double new_hz = history_entry_series(fresh)->clock_hz;

	if (fabs(shift_of(base_hz, new_hz).percent) >= LEAST_CLOCK_PERCENT)
		LIST_ADD(change->differences,
			 ((struct host_difference){ change->host, change->host,
						    alloc_string("host"), alloc_string("clock"),
						    alloc_printf("%.2f GHz", base_hz / 1e9),
						    alloc_printf("%.2f GHz", new_hz / 1e9) }));
}

/* From one value of the series to a later one; both have a level. */
static void describe_change(const struct fitting *fitting, size_t from, size_t to,
			    struct trend_change *change)
{
	const struct history_result *base = fitting->entries[from].result;
	const struct history_result *fresh = fitting->entries[to].result;
	const struct trend_series *series = fitting->series;

	change->host = series->host;
	change->name = alloc_string(series->name);
	change->series = series - fitting->trend->series.items;
	change->file = alloc_string(fresh->file->name);
	change->started = alloc_string(fresh->started);
	change->base_file = alloc_string(base->file->name);
	change->base_started = alloc_string(base->started);
	change->base_ns = series->values.items[from].level_ns;
	change->new_ns = series->values.items[to].level_ns;
	change->percent = shift_of(change->base_ns, change->new_ns).percent;
	list_for_each(label, fresh->host->labels)
		LIST_ADD(change->labels,
			 ((struct label){ alloc_string(label->key), alloc_string(label->value) }));
	add_clock_difference(change, &fitting->entries[from], &fitting->entries[to]);
	differences_of_hosts(&change->differences, base->host, fresh->host, series->host,
			     series->host);
	differences_of_tools(&change->differences, &base->file->doc, &fresh->file->doc);
}

/* Between two steps: leaves out the flat start and end, and reports what is left if it is much. */
static void add_drift(const struct fitting *fitting, size_t from, size_t to)
{
	const struct trend_value *values = fitting->series->values.items;
	const double first_ns = values[from].level_ns, last_ns = values[to].level_ns;

	if (fabs(shift_of(first_ns, last_ns).percent) < TREND_LEAST_PERCENT)
		return;
	for (size_t i = from; isnan(values[i].level_ns) || values[i].level_ns == first_ns; i++)
		from = isnan(values[i].level_ns) ? from : i;
	for (size_t i = to; isnan(values[i].level_ns) || values[i].level_ns == last_ns; i--)
		to = isnan(values[i].level_ns) ? to : i;
	describe_change(fitting, from, to,
			LIST_ADD_RECORD(fitting->trend->drifts, &trend_change_schema));
}

static void find_changes(const struct fitting *fitting)
{
	struct trend_series *series = fitting->series;
	size_t stretch = SIZE_MAX, previous = SIZE_MAX;

	series->noise_percent =
		100 * change_points_fit(fitting->fitted.items, fitting->fitted.count,
					log(1 + TREND_LEAST_PERCENT / 100));
	for (size_t i = 0; i < fitting->fitted.count; i++) {
		const size_t place = fitting->places.items[i];
		struct trend_value *value = &series->values.items[place];

		value->level_ns = exp(fitting->fitted.items[i].level);
		value->outlier = isnan(value->level_ns);
		if (value->outlier)
			continue;
		if (stretch == SIZE_MAX) {
			series->first_ns = value->level_ns;
			stretch = place;
		} else if (fitting->fitted.items[i].step) {
			add_drift(fitting, stretch, previous);
			describe_change(
				fitting, previous, place,
				LIST_ADD_RECORD(fitting->trend->changes, &trend_change_schema));
			value->step_percent = shift_of(series->newest_ns, value->level_ns).percent;
			stretch = place;
		}
		series->newest_ns = value->level_ns;
		previous = place;
	}
	if (stretch != SIZE_MAX)
		add_drift(fitting, stretch, previous);
	series->change_percent = shift_of(series->first_ns, series->newest_ns).percent;
}

/* Whether the newest result is far from its level, and would not pass by itself. */
static bool ends_in_rise(const struct fitting *fitting, struct level first)
{
	const struct trend_series *series = fitting->series;
	const size_t last = series->values.count - 1;
	struct change change;

	if (!series->values.items[last].outlier)
		return false;
	levels_judge(first, level_of_result(&fitting->entries[last], series->values.items[last].ns),
		     series->quantity, fitting->trend->threshold_percent, &change);

	const bool rises = change.verdict != RULE_PASS;

	schema_clear(&change_schema, &change);
	return rises;
}

static void judge_levels(const struct fitting *fitting)
{
	const double threshold_percent = fitting->trend->threshold_percent;
	struct trend_series *series = fitting->series;
	struct level first, newest;
	struct change change;

	levels_at_ends(series, fitting->entries, &first, &newest);
	levels_judge(first, newest, series->quantity, threshold_percent, &change);
	series->verdict = change.verdict;
	series->reason = alloc_string(change.reason);
	if (change.verdict == RULE_FAIL && series->change_percent <= threshold_percent) {
		series->reason = alloc_printf(
			"the clock is %.0f%% faster, and in cycles the level is over the threshold",
			change.clock_percent);
	} else if (change.verdict == RULE_PASS && ends_in_rise(fitting, first)) {
		series->verdict = RULE_INCONCLUSIVE;
		series->reason = alloc_string("the newest result is over the threshold, but one "
					      "result is not yet a level");
	}
	schema_clear(&change_schema, &change);
}

static void judge(const struct fitting *fitting)
{
	struct trend_series *series = fitting->series;
	const struct trend_value *newest = &series->values.items[series->values.count - 1];
	const bool has_threshold = !isnan(fitting->trend->threshold_percent);
	size_t unused = 0;

	while (unused < series->values.count && isnan((newest - unused)->level_ns))
		unused++;
	if (isnan(series->first_ns)) {
		series->verdict = unused < STALE_RESULTS ? RULE_SKIPPED : RULE_INCONCLUSIVE;
		series->reason =
			alloc_printf("a level needs %u stable results", CHANGE_POINTS_LEAST_VALUES);
	} else {
		if (has_threshold)
			judge_levels(fitting);
		if (unused >= STALE_RESULTS && !(has_threshold && series->verdict == RULE_FAIL)) {
			free(series->reason);
			series->verdict = RULE_INCONCLUSIVE;
			series->reason =
				alloc_printf("the last %zu results have no stable figure", unused);
		}
	}
	if (!has_threshold)
		series->verdict = RULE_SKIPPED;
}

static void add_series(struct trend *trend, const struct history_series *history)
{
	const struct history_entry *entries = history->entries.items;
	struct trend_series *series = LIST_ADD_RECORD(trend->series, &trend_series_schema);
	struct fitting fitting = { trend, series, entries, commonest_state(history) };

	series->host = history->host;
	series->quantity = quantity_of(history);
	series->name = entries->op ? alloc_string(entries->op->name)
				   : config_label(entries->point, config_unusual(entries->point));
	for (size_t i = 0; i < history->entries.count; i++)
		add_value(&fitting, &entries[i]);
	if (fitting.fitted.count >= CHANGE_POINTS_LEAST_VALUES)
		find_changes(&fitting);
	judge(&fitting);
	free(fitting.fitted.items);
	free(fitting.places.items);
}

static int compare_changes(const void *left, const void *right)
{
	const struct trend_change *a = left, *b = right;
	const double a_s = document_time_s(a->started), b_s = document_time_s(b->started);

	if (a->host != b->host)
		return a->host > b->host ? 1 : -1;
	if (a_s > b_s || a_s < b_s)
		return a_s > b_s ? 1 : -1;
	return strverscmp(a->file, b->file) ?: (a->series > b->series) - (a->series < b->series);
}

int trend_of_files(const struct compared_file *files, size_t count, double threshold_percent,
		   struct document *doc, struct error *err)
{
	struct history history = history_of(files, count, doc);
	struct trend *trend = doc->trend = schema_new(&trend_schema);
	size_t verdicts[RULE_STATUS_COUNT] = { 0 };

	trend->results = (int64_t)history.results.count;
	trend->threshold_percent = threshold_percent;
	for (size_t i = 0; i < history.series.count; i++) {
		add_series(trend, &history.series.items[i]);
		verdicts[trend->series.items[i].verdict]++;
	}
	history_free(&history);
	if (trend->changes.count)
		qsort(trend->changes.items, trend->changes.count, sizeof(struct trend_change),
		      compare_changes);
	trend->overall = isnan(threshold_percent)			       ? RULE_SKIPPED
			 : verdicts[RULE_FAIL]				       ? RULE_FAIL
			 : verdicts[RULE_INCONCLUSIVE] || !verdicts[RULE_PASS] ? RULE_INCONCLUSIVE
									       : RULE_PASS;
	return trend->results
		       ? 0
		       : error_set(err, -EINVAL, "no file holds a measured point or operation");
}
