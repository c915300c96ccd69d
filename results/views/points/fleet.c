/* The points of several hosts, side by side. */
#include <stdlib.h>

#include "results/analysis/analysis.h"
#include "results/views/points/points.h"

#define MOST_COLUMNS 7U /* of configurations; with more, the hosts are the columns */
#define SPARSEST 6U	/* cells for each point */

struct fleet_host {
	const struct host_analysis *analysis;
	struct config_index own; /* its points, by configuration */
};

struct fleet {
	axis_set dimensions; /* those that tell configurations apart */
	struct groups configurations;
	LIST_OF(struct fleet_host) hosts;
};

static struct fleet fleet_of(const struct document *doc, const struct selection *selection)
{
	SCOPED(groups_free) struct groups hosts = selection_split(selection, 0, true);
	struct fleet fleet = { fleet_dimensions(selection, &hosts) };

	fleet.configurations = selection_split(selection, fleet.dimensions, false);
	for (size_t i = 0; i < hosts.list.count; i++) {
		const struct selection *own = &hosts.list.items[i];
		struct fleet_host *host = LIST_PUSH(fleet.hosts);

		host->analysis = &doc->analysis.hosts.items[groups_first(&hosts, i)->host];
		host->own.axes = dimension_axes(fleet.dimensions);
		selection_for_each(point, own)
			config_index_add(&host->own, point);
	}
	return fleet;
}

static void fleet_free(struct fleet *fleet)
{
	for (size_t i = 0; i < fleet->hosts.count; i++)
		config_index_free(&fleet->hosts.items[i].own);
	free(fleet->hosts.items);
	groups_free(&fleet->configurations);
}

static enum tone tone_of(const struct fleet_host *host)
{
	return host->analysis->odd ? TONE_BAD : TONE_PLAIN;
}

static void add_cell(struct table *table, const struct fleet_host *host, const struct point *like)
{
	const size_t number = config_index_find(&host->own, like);

	if (number != CONFIG_NONE)
		point_marked_cell(table, &host->own.firsts.items[number], tone_of(host));
	else
		table_text(table, TONE_PLAIN, NULL);
}

static axis_set shown_dimensions(const struct fleet *fleet)
{
	return fleet->dimensions ? fleet->dimensions : AXIS_BIT(AXIS_PROCESSES);
}

static void add_hosts_across(struct report *report, const struct fleet *fleet)
{
	const struct fleet_host *hosts = fleet->hosts.items;
	struct table *table = report_table(report, NULL);

	point_axis_columns(table, shown_dimensions(fleet));
	table->key_columns = table->columns.count;
	for (size_t i = 0; i < fleet->hosts.count; i++)
		table_column(table, COLUMN_NUMBER, "%s", hosts[i].analysis->name);
	for (size_t row = 0; row < fleet->configurations.list.count; row++) {
		const struct point *like = groups_first(&fleet->configurations, row);

		point_axis_cells(table, like, shown_dimensions(fleet));
		for (size_t i = 0; i < fleet->hosts.count; i++)
			add_cell(table, &hosts[i], like);
	}
}

/* "2p/16k", as in LMbench's summaries. */
static void add_configuration_column(struct table *table, const struct point *like, axis_set shown)
{
	SCOPED(text_free) struct text title = { 0 };

	axes_for_each(axis, shown) {
		SCOPED_FREE char *value = dimension_value(like, axis);

		text_add_item(&title, "/", "%s%s", value, axis == AXIS_PROCESSES ? "p" : "");
	}
	table_column(table, COLUMN_NUMBER, "%s", text_string(&title));
}

static void add_hosts_down(struct report *report, const struct fleet *fleet)
{
	const struct groups *configurations = &fleet->configurations;
	struct table *table = report_table(report, NULL);

	table_column(table, COLUMN_TEXT, "host");
	table->key_columns = 1;
	for (size_t i = 0; i < configurations->list.count; i++)
		add_configuration_column(table, groups_first(configurations, i),
					 shown_dimensions(fleet));
	table_columns(table, (const struct column_spec[]){
				     { "to median", COLUMN_NUMBER, .spare = 1, .optional = true },
				     { 0 } });
	list_for_each(host, fleet->hosts) {
		table_text(table, tone_of(host), host->analysis->name);
		for (size_t i = 0; i < configurations->list.count; i++)
			add_cell(table, host, groups_first(configurations, i));
		table_number(table, tone_of(host), host->analysis->ratio, 2, "×");
	}
}

/* For hosts that have little in common, where a column for each would be nearly all gaps. */
static void add_list(struct report *report, const struct fleet *fleet)
{
	struct table *table = report_table(report, NULL);

	table_column(table, COLUMN_TEXT, "host");
	point_axis_columns(table, shown_dimensions(fleet));
	table_column(table, COLUMN_NUMBER, "µs");
	list_for_each(host, fleet->hosts) {
		list_for_each(point, host->own.firsts) {
			table_text(table, tone_of(host), host->analysis->name);
			point_axis_cells(table, point, shown_dimensions(fleet));
			point_marked_cell(table, point, tone_of(host));
		}
	}
}

static void add_table(struct report *report, const struct fleet *fleet, size_t points)
{
	const size_t configurations = fleet->configurations.list.count;

	if (fleet->hosts.count > 2 && configurations <= MOST_COLUMNS)
		add_hosts_down(report, fleet);
	else if ((uint64_t)configurations * fleet->hosts.count <= SPARSEST * points)
		add_hosts_across(report, fleet);
	else
		add_list(report, fleet);
}

static void note_unranked(struct report *report, const struct fleet *fleet)
{
	SCOPED(text_free) struct text names = { 0 };

	list_for_each(host, fleet->hosts)
		if (isnan(host->analysis->ratio))
			text_add_item(&names, ", ", "%s", host->analysis->name);
	if (names.length)
		report_verdict(
			report, TONE_WARN,
			"Not ranked: no stable, uncontended point in common with the others: %s.",
			text_string(&names));
}

static void add_fleet_verdict(struct report *report, const struct fleet *fleet, bool is_history)
{
	const struct fleet_host *hosts = fleet->hosts.items;
	const struct host_analysis *fastest = NULL, *slowest = NULL;
	bool any_odd = false;

	for (size_t i = 0; i < fleet->hosts.count; i++) {
		const struct host_analysis *host = hosts[i].analysis;

		if (isnan(host->ratio))
			continue;
		fastest = fastest && fastest->ratio <= host->ratio ? fastest : host;
		slowest = slowest && slowest->ratio > host->ratio ? slowest : host;
		any_odd |= host->odd;
		if (host->odd)
			report_verdict(
				report, TONE_WARN,
				"%s differs from the others: %.2f times the median of the hosts, "
				"over %zu shared point%s.",
				host->name, host->ratio, (size_t)host->shared_points,
				names_plural((size_t)host->shared_points));
	}
	if (!fastest || !slowest) {
		if (!is_history)
			report_verdict(report, TONE_PLAIN,
				       "The hosts share too few stable points to be ranked.");
		return;
	}

	const bool alike = fmax(slowest->ratio, 1 / fastest->ratio) <= FLEET_ALIKE_RATIO;

	if (fleet->hosts.count == 2)
		report_verdict(
			report, TONE_PLAIN, "%s takes %.2f times as long as %s, in the median.",
			hosts[1].analysis->name, hosts[1].analysis->ratio, hosts[0].analysis->name);
	else if (!any_odd && !(alike && is_history))
		report_verdict(report, TONE_PLAIN,
			       "The hosts %s: from %s at %.2f times their median to %s at %.2f.",
			       alike ? "are alike" : "differ widely", fastest->name, fastest->ratio,
			       slowest->name, slowest->ratio);
	note_unranked(report, fleet);
}

static void note_unmatched(struct report *report, axis_set unmatched)
{
	SCOPED(text_free) struct text names = { 0 };

	axes_for_each(axis, unmatched)
		text_add_item(&names, ", ", "%s", axis_spec(axis)->name);
	if (unmatched)
		report_note(
			report, TONE_WARN,
			"These settings differ between the hosts, or are not always stated: %s.",
			text_string(&names));
}

void fleet_side_by_side(struct report *report, const struct document *doc,
			const struct selection *selection)
{
	const axis_set varying = selection_dimensions(selection);
	SCOPED(fleet_free) struct fleet fleet = fleet_of(doc, selection);
	SCOPED_FREE char *lead = alloc_printf("%s in µs", point_cost_name(selection));
	size_t shown = 0;

	report_heading(report, "Hosts side by side");
	point_describe_shared(report, lead, selection, varying | shown_dimensions(&fleet));
	add_table(report, &fleet, selection->points.count);
	point_explain_marks(report, selection);
	note_unmatched(report, varying & ~fleet.dimensions);
	list_for_each(host, fleet.hosts)
		shown += host->own.firsts.count;
	if (shown < selection->points.count)
		report_note(
			report, TONE_WARN,
			"%zu points repeat a configuration of their host, and are not shown here.",
			selection->points.count - shown);
	if (doc->analysis.most_results > 0)
		report_verdict(
			report, TONE_PLAIN,
			"%lld of these results are of one host. 'ctxbench trend' puts them "
			"in the order of time, and finds where a figure changed. 'ctxbench compare "
			"BASE... --to NEW...' compares two kernels.",
			(long long)doc->analysis.most_results);
	add_fleet_verdict(report, &fleet, doc->analysis.most_results > 0);
}
