#include "results/analysis/trend.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "results/analysis/change_points.h"
#include "results/analysis/compare/compare.h"
#include "results/model/config.h"

/* One host of one file. */
struct history_result {
	const struct compared_file *file;
	const struct host *host;
	const char *started;
	double started_s;
	size_t order; /* as given */
};

/* One of `point` and `op` is set. */
struct history_entry {
	const struct history_result *result;
	const struct point *point;
	const struct op_result *op;
};

static inline const struct series *history_entry_series(const struct history_entry *entry)
{
	return entry->point ? &entry->point->series : &entry->op->series;
}

struct history_series {
	int64_t host; /* an index into the new document's hosts */
	LIST_OF(struct history_entry) entries;
};

/* Borrows from the files. */
struct history {
	LIST_OF(struct history_result) results;
	LIST_OF(struct history_series) series; /* those of one host together */
};

static bool was_measured(enum figure_status status)
{
	return status != FIGURE_SKIPPED && status != FIGURE_PLANNED;
}

static void add_results(struct history *history, const struct compared_file *file,
			struct document *doc)
{
	const struct document *part = &file->doc;
	bool *has_figures = alloc_zeroed(part->hosts.count, sizeof(*has_figures));
	const size_t before = history->results.count;

	list_for_each(point, part->points)
		has_figures[point->host] |= was_measured(point->status);
	list_for_each(op, part->ops)
		has_figures[op->host] |= was_measured(op->status);
	for (size_t i = 0; i < part->hosts.count; i++) {
		const struct host *host = &part->hosts.items[i];
		const char *started = document_host_started(part, host);

		if (has_figures[i])
			LIST_ADD(history->results,
				 ((struct history_result){ file, host, started,
							   document_time_s(started),
							   history->results.count }));
	}
	if (history->results.count == before)
		document_add_finding(doc, UNKNOWN_COUNT, "input", true,
				     "%s holds no measured point or operation, and is left out",
				     file->name);
	free(has_figures);
}

static int compare_names(const struct history_result *a, const struct history_result *b)
{
	return strcmp(a->host->name ? a->host->name : "", b->host->name ? b->host->name : "");
}

static int compare_results(const void *left, const void *right, void *by_date)
{
	const struct history_result *a = left, *b = right;

	if (compare_names(a, b))
		return compare_names(a, b);
	if (*(const bool *)by_date && a->started_s != b->started_s)
		return a->started_s > b->started_s ? 1 : -1;
	return (a->order > b->order) - (a->order < b->order);
}

static void sort_results(struct history_result *results, size_t count, bool by_date)
{
	if (count)
		qsort_r(results, count, sizeof(*results), compare_results, &by_date);
}

static double median_ns(const struct history_entry *entry)
{
	return (entry->point ? point_headline(entry->point) : &entry->op->ns)->median;
}

/* `number` is the series', or one past the last for a new one. */
static void add_entry(struct history *history, size_t number, int64_t host,
		      struct history_entry entry)
{
	struct history_series *series =
		number < history->series.count
			? &history->series.items[number]
			: ARRAY_PUSH(history->series.items, history->series.count);
	const struct history_entry *last =
		series->entries.count ? &series->entries.items[series->entries.count - 1] : NULL;

	series->host = host;

	/* A repeated point, or a copy of a file, as a gate's baseline is, counts once. */
	if (!last ||
	    (last->result != entry.result && (last->result->started_s != entry.result->started_s ||
					      median_ns(last) != median_ns(&entry))))
		LIST_ADD(series->entries, entry);
}

static void add_points(struct history *history, const struct history_result *results, size_t count,
		       int64_t host)
{
	struct config_index index = { AXES_ALL };
	const size_t first = history->series.count;

	for (const struct history_result *result = results; result < results + count; result++)
		list_for_each(point, result->file->doc.points)
			if (document_host(&result->file->doc, point->host) == result->host &&
			    was_measured(point->status))
				add_entry(history, first + config_index_add(&index, point), host,
					  (struct history_entry){ result, point });
	config_index_free(&index);
}

static void add_ops(struct history *history, const struct history_result *results, size_t count,
		    int64_t host)
{
	struct map numbers = { 0 };

	for (const struct history_result *result = results; result < results + count; result++)
		list_for_each(op, result->file->doc.ops)
			if (document_host(&result->file->doc, op->host) == result->host &&
			    was_measured(op->status))
				add_entry(history,
					  *map_add(&numbers, op->name ?: "", history->series.count),
					  host, (struct history_entry){ result, .op = op });
	map_free(&numbers);
}

static void add_host(struct history *history, struct history_result *results, size_t count,
		     struct document *doc)
{
	const int64_t host = (int64_t)doc->hosts.count;
	const struct history_result *undated = NULL;

	LIST_ADD_RECORD(doc->hosts, &host_schema)->name = alloc_string(results->host->name);
	for (size_t i = count; i--;)
		undated = isnan(results[i].started_s) ? &results[i] : undated;
	if (undated)
		document_add_finding(doc, host, "input", true,
				     "%s has no date, so the results are taken in the order given",
				     undated->file->name);
	else
		sort_results(results, count, true);
	add_points(history, results, count, host);
	add_ops(history, results, count, host);
}

static struct history history_of(const struct compared_file *files, size_t count,
				 struct document *doc)
{
	struct history history = { 0 };

	for (size_t i = 0; i < count; i++)
		add_results(&history, &files[i], doc);

	struct history_result *results = history.results.items;

	sort_results(results, history.results.count, false);
	for (size_t first = 0, end = 0; first < history.results.count; first = end) {
		while (end < history.results.count &&
		       !compare_names(&results[first], &results[end]))
			end++;
		add_host(&history, results + first, end - first, doc);
	}
	return history;
}

static void history_free(struct history *history)
{
	for (size_t i = 0; i < history->series.count; i++)
		free(history->series.items[i].entries.items);
	free(history->series.items);
	free(history->results.items);
}

/* A figure, the host's speed at the time, and a result that stands for all else. */
struct level {
	const struct history_entry *entry;
	double ns;
	double clock_hz;
	double probe_quiet_ns;
};

static struct level level_of_result(const struct history_entry *entry, double ns)
{
	const struct series *series = history_entry_series(entry);

	return (struct level){ entry, ns, series->clock_hz, series->probe_quiet_ns };
}

/* The host's speed has levels too, so that one night's reading of it decides nothing. */
static void fit_speed(const struct trend_series *series, const struct history_entry *entries,
		      bool by_clock, double *first, double *newest)
{
	LIST_OF(struct fitted_value) speeds = { 0 };

	for (size_t i = 0; i < series->values.count; i++) {
		const struct level own = level_of_result(&entries[i], NAN);
		const double speed = by_clock ? own.clock_hz : own.probe_quiet_ns;

		if (series->values.items[i].level_ns > 0 && speed > 0)
			LIST_ADD(speeds, ((struct fitted_value){ log(speed) }));
	}
	if (*first > 0 && *newest > 0 && speeds.count >= CHANGE_POINTS_LEAST_VALUES) {
		change_points_fit(speeds.items, speeds.count, log(1 + TREND_LEAST_PERCENT / 100));

		/* An outlier at either end has a figure that fits the level, as its neighbours do.
		 */
		for (size_t i = 0; i < speeds.count; i++) {
			const double onward = speeds.items[i].level;
			const double backward = speeds.items[speeds.count - 1 - i].level;

			*newest = isnan(onward) ? *newest : exp(onward);
			*first = isnan(backward) ? *first : exp(backward);
		}
	}
	free(speeds.items);
}

static void levels_at_ends(const struct trend_series *series, const struct history_entry *entries,
			   struct level *first, struct level *newest)
{
	size_t from = 0, to = series->values.count - 1;

	while (isnan(series->values.items[from].level_ns))
		from++;
	while (isnan(series->values.items[to].level_ns))
		to--;
	*first = level_of_result(&entries[from], series->first_ns);
	*newest = level_of_result(&entries[to], series->newest_ns);
	if (first->clock_hz > 0 && newest->clock_hz > 0)
		fit_speed(series, entries, true, &first->clock_hz, &newest->clock_hz);
	else
		fit_speed(series, entries, false, &first->probe_quiet_ns, &newest->probe_quiet_ns);
}

/* These two borrow all but their figures from the level's result. */
static struct point point_at(struct level level)
{
	struct point point = *level.entry->point;

	point.switch_ns = point.hop_ns = (struct figure){ level.ns, NAN, NAN, NAN };
	point.clock_hz = level.clock_hz;
	point.probe_quiet_ns = level.probe_quiet_ns;
	point.below_resolution = false;
	point.tail_ns = NULL;
	return point;
}

static struct op_result op_at(struct level level)
{
	struct op_result op = *level.entry->op;

	op.ns = (struct figure){ level.ns, NAN, NAN, NAN };
	op.clock_hz = level.clock_hz;
	op.probe_quiet_ns = level.probe_quiet_ns;
	return op;
}

static void levels_judge(struct level base, struct level fresh, enum change_quantity quantity,
			 double threshold_percent, struct change *change)
{
	const struct history_result *before = base.entry->result, *after = fresh.entry->result;
	const char *base_model = before->host->cpu_model, *new_model = after->host->cpu_model;
	const struct judging judging = {
		threshold_percent,
		1U << quantity,
		.same_cpu_model = !base_model || !new_model || text_equal(base_model, new_model),
		.same_estimator = text_equal(document_estimator(&before->file->doc),
					     document_estimator(&after->file->doc)),
	};

	schema_init(&change_schema, change);
	if (quantity == QUANTITY_OP) {
		const struct op_result ops[] = { op_at(base), op_at(fresh) };

		judge_op(&judging, &ops[0], &ops[1], change);
	} else {
		const struct point points[] = { point_at(base), point_at(fresh) };

		judge_point(&judging, &points[0], &points[1], quantity, change);
	}
}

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
