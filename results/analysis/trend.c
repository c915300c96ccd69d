#include "results/analysis/trend.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/quantile.h"
#include "common/text.h"
#include "results/analysis/change_points.h"
#include "results/analysis/judge.h"
#include "results/model/config.h"
#include "results/model/merge.h"
#include "results/model/stats.h"

/* After so many results without a usable figure, the newest level is not known. */
#define STALE_RESULTS 3U
#define STALE_LEAST_S (7 * 86400.0)

/* So many results at each end of a history check the level that was fitted there. */
#define END_RESULTS 3U

/* One figure of one result: a point or an operation. */
struct entry {
	const struct host_result *result;
	const struct series *series;
	const struct point *point;
	const struct op_result *op;
	size_t repeat; /* how many of the same configuration and CPUs come before it in its result
			*/
};

/* One host of one file. */
struct host_result {
	const struct compared_file *file;
	const struct host *host;
	const char *started;
	double started_s;
	size_t order; /* as given */
	LIST_OF(struct entry) entries;
};

struct host_results {
	LIST_OF(struct host_result) list;
	double newest_s; /* of all files, even those that hold no figure */
};

/* Oldest first. */
struct history {
	LIST_OF(struct entry) entries;
	size_t original; /* the number of the history that this one repeats, or its own */
};

struct histories {
	LIST_OF(struct history) list;
	struct map numbers;
};

/* One history while it is fitted and judged. */
struct fitting {
	struct trend *trend;
	int64_t host;
	const struct host_result *host_newest;
	double newest_s;	     /* of all hosts */
	const struct history *whole; /* of its configuration: on any CPU, without repeats */
	struct trend_history *history;
	const struct entry *entries; /* one for each of its values */
	unsigned state;		     /* the commonest state_of(); only such values are used */
	LIST_OF(struct fitted_value) fitted; /* the usable values */
	LIST_OF(size_t) places;		     /* ... and where they are among all */
	LIST_OF(size_t) levels;		     /* indexes into both, without the outliers */
};

/* A history keeps to one quantity: that which most of its points have as their headline. */
static enum change_quantity quantity_of(const struct history *history)
{
	size_t hops = 0;

	if (history->entries.items[0].op)
		return QUANTITY_OP;
	list_for_each(entry, history->entries)
		hops += point_headline_is_hop(entry->point);
	return 2 * hops > history->entries.count ? QUANTITY_HOP : QUANTITY_SWITCH;
}

static struct change_side side_of(const struct entry *entry, enum change_quantity quantity)
{
	return change_side_of(entry->point, entry->op, quantity);
}

/* Those that an unpinned ring records are only where its members happened to end. */
static bool states_its_cpus(const struct entry *entry)
{
	return entry->op ? entry->op->cpu != UNKNOWN_COUNT
			 : entry->point->member_cpus.count >= 2 &&
				   !text_equal(entry->point->config.placement, "unpinned");
}

/* Those of the first two members, or else the host's targets. */
static char *cpus_of(const struct entry *entry)
{
	if (!states_its_cpus(entry))
		return alloc_string(entry->result->host->cpus_target ?: "unknown");
	if (entry->op)
		return alloc_printf("%" PRId64, entry->op->cpu);

	const int64_t *cpus = entry->point->member_cpus.items;

	return alloc_printf(cpus[0] == cpus[1] ? "%" PRId64 : "%" PRId64 ",%" PRId64, cpus[0],
			    cpus[1]);
}

/* Figures compare only if both or neither are contended, and unpinned rings only in one mode. */
static unsigned state_of(const struct entry *entry)
{
	return (entry->point && entry->point->mode == MODE_APART ? 2U : 0U) +
	       (entry->series->contended ? 1U : 0U);
}

static unsigned commonest_state(const struct history *history)
{
	size_t counts[4] = { 0 };
	unsigned commonest = 0;

	list_for_each(entry, history->entries)
		counts[state_of(entry)] += entry->series->status == FIGURE_STABLE;
	for (unsigned state = 1; state < COUNT_OF(counts); state++)
		commonest = counts[state] > counts[commonest] ? state : commonest;
	return commonest;
}

static void add_value(struct fitting *fitting, const struct entry *entry)
{
	struct trend_history *history = fitting->history;
	struct trend_value *value = LIST_ADD_RECORD(history->values, &trend_value_schema);

	value->file = alloc_string(entry->result->file->name);
	value->started = alloc_string(entry->result->started);
	value->kernel = alloc_string(entry->result->host->kernel);
	value->commit = alloc_string(host_label(entry->result->host, "commit"));
	value->status = entry->series->status;
	value->contended = entry->series->contended;
	if (value->status != FIGURE_FAILED)
		value->ns = side_of(entry, history->quantity).figure.median;
	if (value->status != FIGURE_UNSTABLE && state_of(entry) == fitting->state &&
	    value->ns > 0) {
		LIST_ADD(fitting->fitted, ((struct fitted_value){ log(value->ns) }));
		LIST_ADD(fitting->places, history->values.count - 1);
	}
}

/* The place among all values of the `index`th that has a level. */
static size_t place_of(const struct fitting *fitting, size_t index)
{
	return fitting->places.items[fitting->levels.items[index]];
}

static const struct fitted_value *fit_of(const struct fitting *fitting, size_t index)
{
	return &fitting->fitted.items[fitting->levels.items[index]];
}

static void add_difference(struct trend_change *change, const char *kind, const char *name,
			   const char *base, const char *fresh)
{
	LIST_ADD(change->differences,
		 ((struct host_difference){ change->host, change->host, alloc_string(kind),
					    alloc_string(name), alloc_string(base),
					    alloc_string(fresh) }));
}

/* From one value that has a level to a later one. */
static void describe_change(const struct fitting *fitting, size_t from, size_t to,
			    struct trend_change *change)
{
	const struct entry *before = &fitting->entries[place_of(fitting, from)];
	const struct entry *after = &fitting->entries[place_of(fitting, to)];
	const struct host_result *base = before->result, *fresh = after->result;
	const double base_hz = before->series->clock_hz, new_hz = after->series->clock_hz;
	const char *base_command = before->point ? before->point->variant_command : NULL;
	const char *new_command = after->point ? after->point->variant_command : NULL;

	change->host = fitting->host;
	change->name = alloc_string(fitting->history->name);
	change->series = fitting->history - fitting->trend->series.items;
	change->file = alloc_string(fresh->file->name);
	change->started = alloc_string(fresh->started);
	change->base_file = alloc_string(base->file->name);
	change->base_started = alloc_string(base->started);
	change->base_ns = exp(fit_of(fitting, from)->level);
	change->new_ns = exp(fit_of(fitting, to)->level);
	change->percent = shift_of(change->base_ns, change->new_ns).percent;
	list_for_each(label, fresh->host->labels)
		LIST_ADD(change->labels,
			 ((struct label){ alloc_string(label->key), alloc_string(label->value) }));
	if (fabs(shift_of(base_hz, new_hz).percent) >= LEAST_CLOCK_PERCENT) {
		SCOPED_FREE char *base_clock = alloc_printf("%.2f GHz", base_hz / 1e9);
		SCOPED_FREE char *new_clock = alloc_printf("%.2f GHz", new_hz / 1e9);

		add_difference(change, "host", "clock", base_clock, new_clock);
	}
	if (base_command && new_command && !text_equal(base_command, new_command))
		add_difference(change, "ring", "variant_command", base_command, new_command);
	differences_of_hosts(&change->differences, base->host, fresh->host, change->host,
			     change->host);
	differences_of_tools(&change->differences, &base->file->doc, &fresh->file->doc);
}

/* Between two steps: leaves out the flat start and end, and reports what is left if it is much. */
static void add_drift(const struct fitting *fitting, size_t from, size_t to)
{
	const double first = fit_of(fitting, from)->level, last = fit_of(fitting, to)->level;

	if (fabs(shift_of(exp(first), exp(last)).percent) < TREND_LEAST_PERCENT)
		return;
	while (fit_of(fitting, from + 1)->level == first)
		from++;
	while (fit_of(fitting, to - 1)->level == last)
		to--;
	describe_change(fitting, from, to,
			LIST_ADD_RECORD(fitting->trend->drifts, &trend_change_schema));
}

static void fit_levels(struct fitting *fitting)
{
	struct trend_history *history = fitting->history;

	history->noise_percent =
		100 * change_points_fit(fitting->fitted.items, fitting->fitted.count,
					log(1 + TREND_LEAST_PERCENT / 100));
	for (size_t i = 0; i < fitting->fitted.count; i++) {
		struct trend_value *value = &history->values.items[fitting->places.items[i]];

		value->level_ns = exp(fitting->fitted.items[i].level);
		value->outlier = isnan(value->level_ns);
		if (!value->outlier)
			LIST_ADD(fitting->levels, i);
	}
}

static void find_changes(const struct fitting *fitting)
{
	struct trend_history *history = fitting->history;
	const size_t last = fitting->levels.count - 1;
	size_t since = 0;

	for (size_t i = 1; i <= last; i++) {
		if (!fit_of(fitting, i)->step)
			continue;

		struct trend_change *step =
			LIST_ADD_RECORD(fitting->trend->changes, &trend_change_schema);

		describe_change(fitting, i - 1, i, step);
		history->values.items[place_of(fitting, i)].step_percent = step->percent;
		add_drift(fitting, since, i - 1);
		since = i;
	}
	add_drift(fitting, since, last);
	history->first_ns = exp(fit_of(fitting, 0)->level);
	history->newest_ns = exp(fit_of(fitting, last)->level);
	history->change_percent = shift_of(history->first_ns, history->newest_ns).percent;
}

/* The median, or NaN if one of them is not known. */
static double median_of_known(const double *values, size_t count)
{
	return isnan(stats_mean(values, count)) ? NAN : quantile_median(values, count);
}

/*
 * The first or the newest level, as one side of a change; `series` holds the host's speed there.
 * Its interval covers the fitted level, within two standard errors, and the mean of the results at
 * that end, within one. The fit alone would miss a step that the noise hides.
 */
static struct change_side level_at_end(const struct fitting *fitting, bool newest,
				       struct series *series)
{
	const size_t used = fitting->levels.count, end = newest ? used - 1 : 0;
	const struct fitted_value *fit = fit_of(fitting, end);
	struct change_side side =
		side_of(&fitting->entries[place_of(fitting, end)], fitting->history->quantity);
	double values[END_RESULTS], clocks[END_RESULTS], probes[END_RESULTS];
	size_t count = 0;

	for (bool is_done = false; !is_done;) {
		const size_t at = newest ? end - count : count;
		const struct series *own = fitting->entries[place_of(fitting, at)].series;

		values[count] = fit_of(fitting, at)->value;
		clocks[count] = own->clock_hz;
		probes[count++] = own->probe_quiet_ns;
		is_done = count >= MIN(END_RESULTS, used / 2) ||
			  fit_of(fitting, newest ? at : at + 1)->step;
	}

	/* From few results, the scatter itself is known less well. */
	const double scatter = (1 + 1 / (double)used) *
			       change_points_scatter(fitting->fitted.items, fitting->fitted.count);
	const double fit_reach = 2 * scatter * fit->error;
	const double mean = stats_mean(values, count), mean_reach = scatter / sqrt((double)count);

	*series = *side.series;
	series->clock_hz = median_of_known(clocks, count);
	series->probe_quiet_ns = median_of_known(probes, count);
	side.series = series;
	side.below_resolution = false;
	side.figure = (struct figure){ exp(fit->level),
				       exp(fmin(fit->level - fit_reach, mean - mean_reach)),
				       exp(fmax(fit->level + fit_reach, mean + mean_reach)), NAN };
	return side;
}

static bool is_over(const struct fitting *fitting, double base_ns, double new_ns)
{
	const double percent =
		base_ns <= 0 && new_ns > 0 ? INFINITY : shift_of(base_ns, new_ns).percent;

	return judge_change((struct range){ percent, percent }, fitting->trend->threshold_percent,
			    true)
		       .status == RULE_FAIL;
}

/*
 * A host may save several files a night, so a history's own pace says when it is overdue. One that
 * has a single result has no pace, and goes by the date if it can.
 */
static char *why_overdue(const struct fitting *fitting, const struct entry *entries, size_t count)
{
	const struct host_result *first = entries->result, *last = entries[count - 1].result;
	const size_t missed = (size_t)(fitting->host_newest - last);
	const double missed_s = fitting->newest_s - last->started_s;
	size_t gaps = 0;

	for (size_t i = 1; i < count; i++)
		gaps += entries[i].result != entries[i - 1].result;
	if (gaps ? missed * gaps >= STALE_RESULTS * (size_t)(last - first)
		 : isnan(missed_s) && missed >= STALE_RESULTS)
		return alloc_printf("not measured in the last %zu results", missed);
	if (missed_s >= STALE_LEAST_S &&
	    missed_s * (double)gaps >= STALE_RESULTS * (last->started_s - first->started_s))
		return alloc_printf("not measured in the last %.0f days", missed_s / 86400);
	return NULL;
}

/* Outliers that keep coming back may be the new level, every other night. */
static bool has_many_outliers(const struct fitting *fitting)
{
	const struct trend_history *history = fitting->history;
	const size_t count = fitting->places.count;
	size_t over = 0;

	for (size_t i = count - MIN(count, 2 * (size_t)END_RESULTS); i < count; i++) {
		const struct trend_value *value = &history->values.items[fitting->places.items[i]];

		over += value->outlier && is_over(fitting, history->first_ns, value->ns);
	}
	return over >= END_RESULTS;
}

/* The newest level less the jump at each move to other CPUs, which may just be faster ones. */
static double newest_without_moves(const struct fitting *fitting)
{
	double level = fit_of(fitting, fitting->levels.count - 1)->level;

	for (size_t i = 1; i < fitting->levels.count; i++) {
		SCOPED_FREE char *from = cpus_of(&fitting->entries[place_of(fitting, i - 1)]);
		SCOPED_FREE char *to = cpus_of(&fitting->entries[place_of(fitting, i)]);

		if (!text_equal(from, to))
			level -= fit_of(fitting, i)->level - fit_of(fitting, i - 1)->level;
	}
	return exp(level);
}

/* What the two levels do not tell, and so keeps them from passing; NULL for nothing. */
static char *why_partial(const struct fitting *fitting)
{
	const struct trend_history *history = fitting->history;
	const struct trend_value *values = history->values.items;
	const size_t count = history->values.count;
	const size_t first = place_of(fitting, 0),
		     last = place_of(fitting, fitting->levels.count - 1);

	if (count - 1 - last >= STALE_RESULTS)
		return alloc_printf("the last %zu results are unstable, contended or outliers",
				    count - 1 - last);
	for (size_t i = 0; i < count; i++) {
		if (fitting->entries[i].result < fitting->entries[last].result)
			continue;
		if (is_over(fitting, history->first_ns, values[i].ns))
			return alloc_printf("%s is over the threshold, but is not yet a level",
					    values[i].file);
		if (values[i].status == FIGURE_FAILED)
			return alloc_printf("it failed in %s", values[i].file);
	}
	if (has_many_outliers(fitting))
		return alloc_string("half of the newest results are outliers over the threshold");
	if (is_over(fitting, history->first_ns, newest_without_moves(fitting)))
		return alloc_string("it is under the threshold only through a move to other CPUs");
	for (size_t i = 0; i <= first; i++) {
		if (values[first].contended && values[i].status == FIGURE_STABLE &&
		    !values[i].contended)
			return alloc_string(
				"it began at full speed, but most results are contended");
		if (is_over(fitting, values[i].ns, history->newest_ns))
			return alloc_printf("the newest level is over the threshold from %s, which "
					    "is not a level by itself",
					    values[i].file);
	}
	return why_overdue(fitting, fitting->entries, count);
}

static void judge_levels(const struct fitting *fitting)
{
	struct trend_history *history = fitting->history;
	const struct host_result *before = fitting->entries[place_of(fitting, 0)].result;
	const struct host_result *after =
		fitting->entries[place_of(fitting, fitting->levels.count - 1)].result;
	struct series first_series, newest_series;
	const struct change_side first = level_at_end(fitting, false, &first_series);
	const struct change_side newest = level_at_end(fitting, true, &newest_series);
	const double threshold_percent = fitting->trend->threshold_percent;
	struct judging judging = { isnan(threshold_percent) ? INFINITY : threshold_percent };
	struct change change;

	judging.same_cpu_model = hosts_share_cpu_model(before->host, after->host);
	judging.same_estimator = text_equal(document_estimator(&before->file->doc),
					    document_estimator(&after->file->doc));
	change_judge(&judging, &first, &newest, schema_init(&change_schema, &change));
	history->verdict = change.verdict;
	history->change_low_percent = change.judged_low_percent;
	history->change_high_percent = change.judged_high_percent;
	if (change.cause == CAUSE_STRADDLES) {
		history->reason =
			alloc_printf("the range, %+.1f%% to %+.1f%%, includes the threshold",
				     change.judged_low_percent, change.judged_high_percent);
	} else if (change.verdict == RULE_FAIL || change.verdict == RULE_INCONCLUSIVE) {
		history->reason = alloc_string(change.reason);
	} else {
		history->reason = why_partial(fitting);
		history->verdict = history->reason ? RULE_INCONCLUSIVE : change.verdict;
	}
	schema_clear(&change_schema, &change);
}

/*
 * A repeat, or a visit to another CPU, can be too short for a level and yet hold the first or the
 * newest result of its configuration. The other histories then do not show a rise between the two,
 * or a failure after them. NULL if it hides neither.
 */
static char *what_it_hides(const struct fitting *fitting)
{
	const struct trend_history *history = fitting->history;
	const struct entry *oldest = NULL, *newest = NULL;

	list_for_each(entry, fitting->whole->entries) {
		if (entry->series->status != FIGURE_UNSTABLE &&
		    entry->series->status != FIGURE_FAILED) {
			oldest = oldest ?: entry;
			newest = entry;
		}
	}
	for (size_t i = 0; oldest && i < history->values.count; i++) {
		const struct trend_value *value = &history->values.items[i];
		const bool is_first = fitting->entries[i].result <= oldest->result;
		const bool is_last = fitting->entries[i].result >= newest->result;

		if (is_last && value->status == FIGURE_FAILED)
			return alloc_printf("it failed in %s", value->file);
		if ((is_last && is_over(fitting, side_of(oldest, history->quantity).figure.median,
					value->ns)) ||
		    (is_first &&
		     is_over(fitting, value->ns, side_of(newest, history->quantity).figure.median)))
			return alloc_printf(
				"with %s it is over the threshold, but that is no level",
				value->file);
	}
	return NULL;
}

/* A figure that was only just added does not count yet, unless it has risen, failed or gone. */
static void judge_without_level(const struct fitting *fitting)
{
	struct trend_history *history = fitting->history;
	const struct history *whole = fitting->whole;
	const struct trend_value *values = history->values.items;
	const size_t count = history->values.count;

	history->reason = why_overdue(fitting, whole->entries.items, whole->entries.count)
				  ?: what_it_hides(fitting);

	const bool counts = history->reason || count >= STALE_RESULTS ||
			    is_over(fitting, values[0].ns, values[count - 1].ns);

	history->verdict = counts ? RULE_INCONCLUSIVE : RULE_SKIPPED;
	if (!history->reason)
		history->reason =
			alloc_printf("a level needs %u stable results", CHANGE_POINTS_LEAST_VALUES);
}

/* A copy of a file, as a gate's baseline is, counts once. */
static void drop_repeats(struct history *history, enum change_quantity quantity)
{
	struct entry *last = history->entries.items;

	list_for_each(entry, history->entries)
		if (entry != last && (entry->result->started_s != last->result->started_s ||
				      side_of(entry, quantity).figure.median !=
					      side_of(last, quantity).figure.median))
			*++last = *entry;
	history->entries.count = (size_t)(last - history->entries.items) + 1;
}

/* `fitting` has its trend and its host. `cpus` is NULL unless they tell the history from another.
 */
static void add_history(struct fitting fitting, struct history *source, const char *cpus)
{
	const struct entry *first = source->entries.items;
	struct trend_history *history =
		LIST_ADD_RECORD(fitting.trend->series, &trend_history_schema);
	SCOPED_FREE char *name = first->op
					 ? alloc_string(first->op->name)
					 : config_label(first->point, config_unusual(first->point));

	history->host = fitting.host;
	history->quantity = quantity_of(source);
	history->name = alloc_printf(first->repeat ? "%s%s%s #%zu" : "%s%s%s", name,
				     cpus ? " cpus=" : "", cpus ?: "", first->repeat + 1);
	drop_repeats(source, history->quantity);
	fitting.history = history;
	fitting.entries = first;
	fitting.state = commonest_state(source);
	list_for_each(entry, source->entries)
		add_value(&fitting, entry);
	if (fitting.fitted.count >= CHANGE_POINTS_LEAST_VALUES)
		fit_levels(&fitting);
	if (fitting.levels.count) {
		find_changes(&fitting);
		judge_levels(&fitting);
	} else {
		judge_without_level(&fitting);
	}
	free(fitting.fitted.items);
	free(fitting.places.items);
	free(fitting.levels.items);
}

/* Takes `key`. Returns the number of its history. */
static size_t histories_add(struct histories *histories, char *key, struct entry entry)
{
	const size_t number = *map_add(&histories->numbers, key, histories->list.count);

	if (number == histories->list.count)
		LIST_ADD(histories->list, (struct history){ 0 });
	LIST_ADD(histories->list.items[number].entries, entry);
	free(key);
	return number;
}

static void histories_free(struct histories *histories)
{
	list_for_each(history, histories->list)
		free(history->entries.items);
	free(histories->list.items);
	map_free(&histories->numbers);
}

/* CPUs that are measured in turn have a history each. A move to another CPU keeps the history. */
static void add_configuration(struct fitting fitting, struct history *all)
{
	SCOPED(histories_free) struct histories by_cpus = { 0 };
	const struct entry *located = all->entries.items; /* a failure may not state its CPUs */
	bool come_back = false;
	size_t latest = 0;

	list_for_each(entry, all->entries) {
		if (entry->series->status != FIGURE_FAILED || states_its_cpus(entry))
			located = entry;

		const size_t number = histories_add(&by_cpus, cpus_of(located), *entry);

		come_back |= number < latest;
		latest = number;
	}
	if (!come_back)
		add_history(fitting, all, NULL);
	for (size_t i = 0; come_back && i < by_cpus.list.count; i++) {
		SCOPED_FREE char *cpus = cpus_of(by_cpus.list.items[i].entries.items);

		add_history(fitting, &by_cpus.list.items[i], cpus);
	}
}

static int compare_names(const struct host_result *a, const struct host_result *b)
{
	return strcmp(a->host->name ?: "", b->host->name ?: "");
}

static int compare_results(const void *left, const void *right, void *by_date)
{
	const struct host_result *a = left, *b = right;

	if (compare_names(a, b))
		return compare_names(a, b);
	if (*(const bool *)by_date && a->started_s != b->started_s)
		return a->started_s > b->started_s ? 1 : -1;
	return (a->order > b->order) - (a->order < b->order);
}

/* Where a result repeats a figure, the first goes with the first, as in a comparison. */
static void add_entries(struct histories *histories, struct config_index *configs,
			const struct host_result *result)
{
	SCOPED(map_free) struct map repeats = { 0 };

	for (size_t i = 0; i < result->entries.count; i++) {
		struct entry entry = result->entries.items[i];

		entry.result = result;
		if (entry.series->status == FIGURE_SKIPPED)
			continue;

		SCOPED_FREE char *key =
			entry.op ? alloc_printf("op %s", entry.op->name)
				 : alloc_printf("%zu", config_index_add(configs, entry.point));
		SCOPED_FREE char *cpus = cpus_of(&entry),
				 *placed = alloc_printf("%s %s", key, cpus);

		entry.repeat = (*map_add(&repeats, placed, 0))++;

		SCOPED_FREE char *original = alloc_printf("%s 0", key);
		const size_t number =
			histories_add(histories, alloc_printf("%s %zu", key, entry.repeat), entry);

		histories->list.items[number].original = *map_find(&histories->numbers, original);
	}
}

static void add_host(struct document *doc, struct host_result *results, size_t count,
		     double newest_s)
{
	struct fitting fitting = { doc->trend, (int64_t)doc->hosts.count, results + count - 1,
				   newest_s };
	SCOPED(config_index_free) struct config_index configs = { AXES_ALL };
	SCOPED(histories_free) struct histories histories = { 0 };
	const struct host_result *undated = NULL;

	LIST_ADD_RECORD(doc->hosts, &host_schema)->name = alloc_string(results->host->name);
	for (size_t i = count; i--;)
		undated = isnan(results[i].started_s) ? &results[i] : undated;
	if (undated)
		document_add_finding(doc, fitting.host, "input", true,
				     "%s has no date, so the results are taken in the order given",
				     undated->file->name);
	else
		qsort_r(results, count, sizeof(*results), compare_results, &(bool){ true });
	for (size_t i = 0; i < count; i++)
		add_entries(&histories, &configs, &results[i]);
	for (size_t i = 0; i < histories.list.count; i++) {
		fitting.whole = &histories.list.items[histories.list.items[i].original];
		add_configuration(fitting, &histories.list.items[i]);
	}
}

static void add_results(struct host_results *results, const struct compared_file *file,
			struct document *doc)
{
	const struct document *part = &file->doc;
	SCOPED_FREE struct host_result *own = alloc_zeroed(part->hosts.count, sizeof(*own));
	const size_t before = results->list.count;

	list_for_each(point, part->points)
		if (point->status != FIGURE_PLANNED)
			LIST_ADD(own[point->host].entries,
				 ((struct entry){ NULL, &point->series, point }));
	list_for_each(op, part->ops)
		if (op->status != FIGURE_PLANNED)
			LIST_ADD(own[op->host].entries,
				 ((struct entry){ NULL, &op->series, .op = op }));
	for (size_t i = 0; i < part->hosts.count; i++) {
		own[i].file = file;
		own[i].host = &part->hosts.items[i];
		own[i].started = document_host_started(part, own[i].host);
		own[i].started_s = document_time_s(own[i].started);
		own[i].order = results->list.count;
		results->newest_s = fmax(results->newest_s, own[i].started_s);
		if (own[i].entries.count)
			LIST_ADD(results->list, own[i]);
	}
	if (results->list.count == before)
		document_add_finding(doc, UNKNOWN_COUNT, "input", true,
				     "%s holds no measured point or operation, and is left out",
				     file->name);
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

/* Nothing counts without a threshold. With one, a trend that has no level is no pass. */
static void conclude(const struct document *doc)
{
	struct trend *trend = doc->trend;
	bool has_level = false;

	list_for_each(history, trend->series)
		has_level |= history->first_ns > 0;
	trend->overall = RULE_SKIPPED;
	for (size_t i = 0; i < trend->series.count; i++) {
		enum rule_status *verdict = &trend->series.items[i].verdict;

		if (isnan(trend->threshold_percent))
			*verdict = RULE_SKIPPED;
		else if (!has_level)
			*verdict = RULE_INCONCLUSIVE;
		trend->overall = rule_status_worse(trend->overall, *verdict);
	}
	list_for_each(finding, doc->findings)
		if (text_equal(finding->id, FINDING_UNREAD) && trend->overall == RULE_PASS)
			trend->overall = RULE_INCONCLUSIVE;
}

int trend_of_files(const struct compared_file *files, size_t count, double threshold_percent,
		   struct document *doc, struct error *err)
{
	struct trend *trend = doc->trend = schema_new(&trend_schema);
	struct host_results results = { .newest_s = NAN };

	for (size_t i = 0; i < count; i++)
		add_results(&results, &files[i], doc);

	struct host_result *all = results.list.items;

	trend->results = (int64_t)results.list.count;
	trend->threshold_percent = threshold_percent;
	if (all)
		qsort_r(all, results.list.count, sizeof(*all), compare_results, &(bool){ false });
	for (size_t first = 0, end = 0; first < results.list.count; first = end) {
		while (end < results.list.count && !compare_names(&all[first], &all[end]))
			end++;
		add_host(doc, all + first, end - first, results.newest_s);
	}
	list_for_each(result, results.list)
		free(result->entries.items);
	free(all);
	if (trend->changes.count)
		qsort(trend->changes.items, trend->changes.count, sizeof(struct trend_change),
		      compare_changes);
	conclude(doc);
	return trend->series.count
		       ? 0
		       : error_set(err, -EINVAL, "no file holds a measured point or operation");
}
