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

static void add_cell(struct table *table, const char *title, const struct fleet_host *host,
		     const struct point *like)
{
	const size_t number = config_index_find(&host->own, like);

	point_marked_cell(table, COLUMN(title, tone_of(host)),
			  number == CONFIG_NONE ? NULL : &host->own.firsts.items[number]);
}

static axis_set shown_dimensions(const struct fleet *fleet)
{
	return fleet->dimensions ? fleet->dimensions : AXIS_BIT(AXIS_PROCESSES);
}

static void add_hosts_across(struct table *table, const struct fleet *fleet)
{
	table->key_columns = (size_t)__builtin_popcount(shown_dimensions(fleet));
	list_for_each(alike, fleet->configurations.list) {
		table_row(table);
		point_axis_cells(table, *alike->points.items, shown_dimensions(fleet));
		list_for_each(host, fleet->hosts)
			add_cell(table, host->analysis->name, host, *alike->points.items);
	}
}

static void add_hosts_down(struct table *table, const struct fleet *fleet)
{
	table->key_columns = 1;
	list_for_each(host, fleet->hosts) {
		table_row(table);
		table_text(table, COLUMN("host", tone_of(host)), host->analysis->name);
		list_for_each(alike, fleet->configurations.list) {
			SCOPED_FREE char *title =
				point_short_title(*alike->points.items, shown_dimensions(fleet));

			add_cell(table, title, host, *alike->points.items);
		}
		table_number(table,
			     COLUMN("to median", tone_of(host), .spare = 1, .optional = true),
			     host->analysis->ratio, 2, "×");
	}
}

/* For hosts that have little in common, where a column for each would be nearly all gaps. */
static void add_list(struct table *table, const struct fleet *fleet)
{
	list_for_each(host, fleet->hosts) {
		list_for_each(point, host->own.firsts) {
			table_row(table);
			table_text(table, COLUMN("host", tone_of(host)), host->analysis->name);
			point_axis_cells(table, point, shown_dimensions(fleet));
			point_marked_cell(table, COLUMN("µs", tone_of(host)), point);
		}
	}
}

static void add_table(struct table *table, const struct fleet *fleet, size_t points)
{
	const size_t configurations = fleet->configurations.list.count;

	if (fleet->hosts.count > 2 && configurations <= MOST_COLUMNS)
		add_hosts_down(table, fleet);
	else if ((uint64_t)configurations * fleet->hosts.count <= SPARSEST * points)
		add_hosts_across(table, fleet);
	else
		add_list(table, fleet);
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

void fleet_side_by_side(struct report *report, const struct document *doc,
			const struct selection *selection)
{
	const axis_set varying = selection_dimensions(selection);
	SCOPED(fleet_free) struct fleet fleet = fleet_of(doc, selection);
	SCOPED_FREE char *lead = alloc_printf("%s in µs", point_cost_name(selection));
	SCOPED_FREE char *unmatched = axes_names(varying & ~fleet.dimensions);
	size_t shown = 0;

	report_heading(report, "Hosts side by side");
	point_describe_shared(report, lead, selection, varying | shown_dimensions(&fleet));
	add_table(report_table(report), &fleet, selection->points.count);
	point_explain_marks(report, selection);
	if (unmatched)
		report_note(
			report, TONE_WARN,
			"These settings differ between the hosts, or are not always stated: %s.",
			unmatched);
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
