/* Performance counters. */
#include "results/analysis/selection.h"
#include "results/views/view.h"

static const struct counter *find_counter(const struct counters *counters, const char *name)
{
	list_for_each(event, counters->events)
		if (text_equal(event->name, name))
			return event;
	return NULL;
}

/* Returns whether it was multiplexed. */
static bool add_cell(struct table *table, const char *title, const struct counter *counter)
{
	if (!counter || counter->status != COUNTER_COUNTED || isnan(counter->per_hop)) {
		table_figure(table, COLUMN(title, TONE_FAINT), counter, "%s",
			     counter ? counter_status_name(counter->status) : "");
		return false;
	}

	const bool multiplexed = counter->running_percent < 100;

	table_figure(table, COLUMN(title), true, multiplexed ? "%.*f (%.0f%%)" : "%.*f",
		     counter->per_hop >= 100 ? 0 : 3, counter->per_hop,
		     floor(counter->running_percent));
	return multiplexed;
}

/* A row for each event of the first point, and a column for each point. */
static void add_table(struct report *report, const struct document *doc, axis_set varying,
		      const struct selection *counted)
{
	struct table *table = report_table(report);
	bool multiplexed = false;

	table->key_columns = 1;
	list_for_each(event, counted->points.items[0]->counters->events) {
		table_row(table);
		table_text(table, COLUMN("per hop"), event->name);
		selection_for_each(point, counted) {
			SCOPED_FREE char *name = names_point(doc, point, varying);

			multiplexed |=
				add_cell(table, name, find_counter(point->counters, event->name));
		}
	}
	table_row(table);
	table_text(table, COLUMN("per hop", TONE_FAINT), "time, with counters");
	selection_for_each(point, counted)
		table_time(table, COLUMN(.tone = TONE_FAINT), point->counters->hop_ns);
	if (multiplexed)
		report_note(report, TONE_FAINT,
			    "A counter with a percentage was multiplexed: it ran for that part of "
			    "the pass, and is scaled up to the whole.");
}

static void counters_report(const struct document *doc, struct report *report)
{
	const axis_set varying = config_varying(doc->points.items, doc->points.count);
	SCOPED_LIST struct selection counted = { 0 };
	SCOPED_LIST struct selection failed = { 0 };

	list_for_each(point, doc->points) {
		if (point->counters && point->counters->events.count)
			LIST_ADD(counted.points, point);
		if (point->counters && point->counters->reason)
			LIST_ADD(failed.points, point);
	}
	if (counted.points.count || failed.points.count)
		report_heading(report, "Counters");
	if (counted.points.count)
		add_table(report, doc, varying, &counted);
	selection_for_each(point, &failed) {
		SCOPED_FREE char *name = names_point(doc, point, varying);

		report_item(report, TONE_BAD, "failed", "%s: %s", name, point->counters->reason);
	}
}

static void counters_metrics(const struct document *doc, struct metrics *metrics)
{
	list_for_each(point, doc->points)
		if (point->counters)
			list_for_each(event, point->counters->events)
				metric_label(point_metric(metrics, point, event->per_hop,
							  "ctxbench_events_per_hop",
							  "Performance events in one hop."),
					     "event", event->name);
}

static void counters_rules(const struct document *doc, struct rule_results *results)
{
	list_for_each(point, doc->points) {
		if (!point->counters || !point->counters->reason)
			continue;

		SCOPED_FREE char *name = names_benchmark(point);

		rule_results_printf(results, "counters", point->host, name, RULE_ERROR,
				    "--counters: %s", point->counters->reason);
	}
}

const struct view counters_view = { counters_report, counters_metrics, counters_rules };
