/* Published figures, ours beside them, and what was not alike. */
#include <inttypes.h>

#include "results/analysis/reproduce.h"
#include "results/views/points/points.h"

/* More entries than this are a line each. */
#define MOST_IN_FULL 4U

static void start_row(struct table *table, const struct reproduced *row)
{
	table_row(table);
	table_figure(table, COLUMN("size"), row->size_bytes >= 0, "%s",
		     units_size((uint64_t)row->size_bytes).text);
	table_count(table, COLUMN("processes", .brief = "procs"), row->processes);
}

static const struct point *first_point(const struct document *doc, int64_t host)
{
	list_for_each(point, doc->points)
		if (point->host == host)
			return point;
	return NULL;
}

static void add_stated_conditions(struct report *report, const struct host *host,
				  const struct point *point)
{
	static const char *const labels[] = { "processors", "clock", "governor", "isolation",
					      "build_flags" };
	static const struct {
		const char *name;
		enum axis axis;
	} axes[] = { { "pinning", AXIS_PLACEMENT },
		     { "sched", AXIS_SCHED },
		     { "rings", AXIS_RINGS } };

	report_fact(report, TONE_FAINT, "cpu", host->cpu_model);
	report_fact(report, TONE_FAINT, "arch", host->arch);
	report_fact(report, TONE_FAINT, "kernel", host->kernel);
	for (size_t i = 0; i < COUNT_OF(labels); i++)
		report_fact(report, TONE_FAINT, labels[i], host_label(host, labels[i]));
	for (size_t i = 0; point && i < COUNT_OF(axes); i++) {
		SCOPED_FREE char *value = dimension_value(point, axes[i].axis);

		report_fact(report, TONE_FAINT, axes[i].name,
			    text_equal(value, "unknown") ? "not stated" : value);
	}
}

static void published_facts(struct report *report, const struct document *doc, int64_t index,
			    bool all)
{
	const struct host *host = &doc->hosts.items[index];

	report_fact(report, TONE_FAINT, "system", host_label(host, "system"));
	if (all)
		add_stated_conditions(report, host, first_point(doc, index));
	report_fact(report, TONE_FAINT, "command", host_label(host, "command"));
	report_fact(report, TONE_FAINT, "notes", host_label(host, "notes"));
	report_fact(report, TONE_FAINT, "source", host->source);
}

static void add_entry(struct report *report, const struct document *doc, int64_t host)
{
	report_heading(report, "%s", host_name(doc, host));
	published_facts(report, doc, host, true);

	struct table *table = report_table(report);

	list_for_each(row, doc->reproduction->figures) {
		if (row->host != host)
			continue;
		start_row(table, row);
		point_us_cell(table, COLUMN("µs"), row->published_ns);
		point_range_cell(table, COLUMN("range", TONE_FAINT), row->range_low_ns,
				 row->range_high_ns);
	}
}

static void add_line(struct table *table, const struct document *doc, int64_t index)
{
	const struct host *host = &doc->hosts.items[index];
	const struct point *point = first_point(doc, index);
	double least = NAN, most = NAN;
	size_t count = 0;

	list_for_each(row, doc->reproduction->figures) {
		if (row->host != index)
			continue;
		count++;
		least = fmin(least, row->published_ns);
		most = fmax(most, row->published_ns);
	}
	table_row(table);
	table_text(table, COLUMN("id"), host->name);
	table_count(table, COLUMN("figures", .spare = 2), (int64_t)count);
	if (count == 1)
		point_us_cell(table, COLUMN("µs", TONE_FAINT), least);
	else
		point_range_cell(table, COLUMN("µs", TONE_FAINT), least, most);
	table_text(table, COLUMN("pinning", .spare = 3), point ? point->config.placement : NULL);
	table_text(table, COLUMN("arch", .spare = 1), host->arch);
	table_text(table, COLUMN("kernel", .spare = 4), host->kernel);
	table_text(table, PROSE("system"), host_label(host, "system"));
}

static void published_report(const struct document *doc, struct report *report)
{
	const size_t entries = doc->hosts.count, figures = doc->reproduction->figures.count;
	struct table *table = report_table(report);

	for (size_t i = 0; entries > MOST_IN_FULL && i < entries; i++)
		add_line(table, doc, (int64_t)i);
	report->detail = entries > MOST_IN_FULL;
	for (size_t i = 0; i < entries; i++)
		add_entry(report, doc, (int64_t)i);
	report->detail = false;
	report_verdict(report, TONE_PLAIN, "%zu published figure%s in %zu entr%s.", figures,
		       names_plural(figures), entries, entries == 1 ? "y" : "ies");
	report_note(report, TONE_FAINT, "%s'ctxbench reproduce ID' measures the same here.",
		    entries > MOST_IN_FULL
			    ? "'ctxbench published ID' shows an entry with its source, and "
			    : "");
}

const struct view published_view = { published_report };

/* Our figures are lat_ctx's, whose rows show these two. */
#define ROW_AXES (AXIS_BIT(AXIS_PROCESSES) | AXIS_BIT(AXIS_SIZE))

static const struct point *point_at(const struct document *doc, int64_t index)
{
	return (uint64_t)index < doc->points.count ? &doc->points.items[index] : NULL;
}

static bool has_range(const struct reproduced *row)
{
	return !isnan(row->range_low_ns) && !isnan(row->range_high_ns);
}

/* "within 15%", "above the range (unstable)", "skipped". */
static char *agreement_text(const struct document *doc, const struct reproduced *row)
{
	const struct point *ours = point_at(doc, row->measured_index);
	struct text text = { 0 };

	if (isnan(row->measured_ns))
		return alloc_string(ours && !point_is_measured(ours)
					    ? figure_status_name(ours->status)
					    : "unknown");
	text_add(&text, "%s",
		 row->agreement == AGREEMENT_UNKNOWN ? "at the edge"
						     : agreement_name(row->agreement));
	if (has_range(row))
		text_add(&text,
			 row->agreement == AGREEMENT_UNKNOWN ? " of their range" : " their range");
	else if (row->agreement == AGREEMENT_WITHIN)
		text_add(&text, " %g%%", doc->reproduction->spread_percent);
	if (row->unstable)
		text_add(&text, " (unstable)");
	else if (row->contended)
		text_add(&text, " (contended)");
	else if (ours && ours->below_resolution)
		text_add(&text, " (below resolution)");
	return text_take(&text);
}

/* A figure whose hop time is steady can still be the small difference of two large ones. */
static bool is_inconclusive(const struct document *doc, const struct reproduced *row)
{
	const struct point *ours = point_at(doc, row->measured_index);

	return row->agreement == AGREEMENT_UNKNOWN || row->unstable || row->contended ||
	       (ours && ours->below_resolution);
}

static void add_row(struct table *table, const struct document *doc, const struct reproduced *row,
		    axis_set dimensions)
{
	const struct range bounds = agreement_bounds(row, doc->reproduction->spread_percent);
	const struct point *theirs = point_at(doc, row->published_index);
	SCOPED_FREE char *agreement = agreement_text(doc, row);
	enum tone tone = row->agreement == AGREEMENT_WITHIN ? TONE_GOOD : TONE_PLAIN;

	if (!theirs)
		return;
	if (is_inconclusive(doc, row))
		tone = TONE_WARN;
	start_row(table, row);
	point_axis_cells(table, theirs, dimensions);
	point_us_cell(table, COLUMN("theirs µs"), row->published_ns);
	point_us_cell(table, COLUMN("ours µs"), row->measured_ns);
	table_number(table, COLUMN("ratio"), row->ratio, 2, "");
	point_range_cell(table, COLUMN("bounds", TONE_FAINT, .spare = 1), bounds.low, bounds.high);
	table_text(table, PROSE("ours is", tone), agreement);
}

static void add_table(struct report *report, const struct document *doc,
		      const struct selection *theirs, int64_t host)
{
	const axis_set dimensions = selection_dimensions(theirs) & ~ROW_AXES;
	struct table *table = report_table(report);

	list_for_each(row, doc->reproduction->figures)
		if (row->host == host)
			add_row(table, doc, row, dimensions);
}

static void add_difference(struct report *report, const struct reproduction_condition *condition)
{
	const char *gloss = text_equal(condition->name, "build_flags")
				    ? " (we match LMbench's default build; built with -O2, LMbench "
				      "can give lower figures when the size is above 0)"
				    : "";

	report_item(report, TONE_WARN, "differs", "%s: %s there, %s here%s", condition->name,
		    condition->published ?: "unknown", condition->measured ?: "unknown", gloss);
}

/* A line for each that differs, and one for all those of each other standing. */
static void add_conditions(struct report *report, const struct reproduction *reproduction,
			   int64_t host)
{
	SCOPED(text_free) struct text same = { 0 }, unchecked = { 0 }, unstated = { 0 };

	list_for_each(condition, reproduction->conditions) {
		if (condition->host != host)
			continue;
		if (condition->standing == STANDING_DIFFERS)
			add_difference(report, condition);
		else if (condition->standing == STANDING_UNKNOWN)
			text_add_item(&unchecked, "; ", "%s: %s there", condition->name,
				      condition->published ?: "unknown");
		else
			text_add_item(condition->standing == STANDING_SAME ? &same : &unstated,
				      ", ", "%s", condition->name);
	}
	report_fact(report, TONE_FAINT, "unchecked", unchecked.bytes);
	report_fact(report, TONE_GOOD, "same", same.bytes);
	report_fact(report, TONE_FAINT, "not stated", unstated.bytes);
}

/* What this host has, or was given, where a source says nothing. */
static void add_ours(struct report *report, const struct reproduction *reproduction)
{
	SCOPED(list_free_words) struct word_list seen = { 0 };
	SCOPED(text_free) struct text ours = { 0 };

	list_for_each(condition, reproduction->conditions) {
		if (condition->standing != STANDING_UNSTATED || !condition->measured ||
		    list_has_word(&seen, condition->name))
			continue;
		list_add_word(&seen, condition->name);
		text_add_item(&ours, "; ", "%s: %s", condition->name, condition->measured);
	}
	if (ours.length && report->is_verbose && !report->is_for_others)
		report_note(report, TONE_FAINT, "Here, %s.", text_string(&ours));
}

static const char *hardware_name(const struct host *host)
{
	return host->cpu_model ?: host_label(host, "system") ?: host->arch ?: "not named";
}

static void add_hardware(struct report *report, const struct host *theirs, const struct host *ours)
{
	const bool named = theirs->cpu_model && ours->cpu_model;

	if (named && text_equal(theirs->cpu_model, ours->cpu_model))
		report_note(report, TONE_PLAIN, "Both hosts have the same CPU model.");
	else if (named || (theirs->arch && ours->arch &&
			   !text_equal(conditions_arch_family(theirs->arch),
				       conditions_arch_family(ours->arch))))
		report_note(report, TONE_PLAIN,
			    "The hardware differs (%s there, %s here), so the figures are expected "
			    "to differ.",
			    hardware_name(theirs), hardware_name(ours));
	else
		report_note(report, TONE_PLAIN,
			    "The hardware may differ (%s there, %s here), so the figures may "
			    "differ too.",
			    hardware_name(theirs), hardware_name(ours));
}

static void add_verdict(struct report *report, const struct document *doc, int64_t host)
{
	const char *name = host_name(doc, host);
	double least = NAN, most = NAN;
	size_t count = 0, within = 0, inconclusive = 0;
	bool ranges = false;
	SCOPED(text_free) struct text text = { 0 };

	list_for_each(row, doc->reproduction->figures) {
		if (row->host != host)
			continue;
		count++;
		ranges |= has_range(row);
		inconclusive += is_inconclusive(doc, row);
		if (is_inconclusive(doc, row))
			continue;
		within += row->agreement == AGREEMENT_WITHIN;
		least = fmin(least, row->ratio);
		most = fmax(most, row->ratio);
	}
	if (inconclusive == count) {
		report_verdict(report, TONE_WARN, "%s: inconclusive: no figure can be judged.",
			       name);
		return;
	}
	text_add(&text, "%s: %zu of %zu figure%s reproduced within %g%%%s", name, within, count,
		 names_plural(count), doc->reproduction->spread_percent,
		 ranges ? " or the published range" : "");
	if (inconclusive)
		text_add(&text, "; %zu inconclusive", inconclusive);
	if (!isnan(least)) {
		text_add(&text, inconclusive ? ". Where conclusive, ours" : ". Ours");
		text_add(&text, most - least < 0.005 ? " is %.2f" : " are %.2f to %.2f", least,
			 most);
		text_add(&text, " times theirs");
	}
	report_verdict(report,
		       inconclusive	 ? TONE_WARN
		       : within == count ? TONE_GOOD
					 : TONE_PLAIN,
		       "%s.", text_string(&text));
}

static void add_publication(struct report *report, const struct document *doc,
			    const struct selection *theirs, const struct host *ours)
{
	const int64_t host = theirs->points.items[0]->host;
	const char *name = host_name(doc, host);

	report_heading(report, "Reproducing %s", name);
	if (report->is_verbose)
		add_table(report, doc, theirs, host);
	add_conditions(report, doc->reproduction, host);
	published_facts(report, doc, host, false);
	add_hardware(report, &doc->hosts.items[host], ours);
	if (!report->is_verbose) /* a terminal shows the end */
		add_table(report, doc, theirs, host);
}

static void explain_ours(struct report *report, const struct document *doc,
			 const struct selection *ours)
{
	bool may_wake = false;

	selection_for_each(point, ours)
		may_wake |= point->cross_cpu || text_equal(point->config.placement, "unpinned");
	reasons_list(report, doc, ours);
	if (may_wake)
		report_note(report, TONE_FAINT,
			    "If the tasks are not pinned to one CPU, a hop can be a wake-up from "
			    "idle, not a switch. This applies to their figures and to ours.");
}

static void reproduction_report(const struct document *doc, struct report *report)
{
	const int64_t measured_host = doc->reproduction->measured_host;
	const struct host *ours = document_host(doc, measured_host);
	SCOPED_LIST struct selection all = selection_where(doc, NULL);
	SCOPED(groups_free) struct groups hosts = selection_split(&all, 0, true);

	for (size_t i = 0; i < hosts.list.count; i++)
		if (groups_first(&hosts, i)->host != measured_host)
			add_verdict(report, doc, groups_first(&hosts, i)->host);
	for (size_t i = 0; i < hosts.list.count; i++)
		if (groups_first(&hosts, i)->host != measured_host)
			add_publication(report, doc, &hosts.list.items[i], ours);
	add_ours(report, doc->reproduction);
	for (size_t i = 0; i < hosts.list.count; i++)
		if (groups_first(&hosts, i)->host == measured_host)
			explain_ours(report, doc, &hosts.list.items[i]);
}

static void reproduction_metrics(const struct document *doc, struct metrics *metrics)
{
	list_for_each(row, doc->reproduction->figures) {
		const struct point *ours = point_at(doc, row->measured_index);

		if (!ours)
			continue;

		struct metric *metric =
			metrics_add(metrics, row->host, row->ratio, "ctxbench_reproduction_ratio",
				    "Our switch cost over the published one.");

		names_label_point(metric, ours);
		metric_label(metric, "status", figure_status_name(ours->status));
		metric_label(metric, "contended", row->contended ? "true" : NULL);
		metric_label(metric, "agreement", agreement_name(row->agreement));
	}
}

/* Disagreement is no failure, so what is not reproduced is "skipped". */
static void reproduction_rules(const struct document *doc, struct rule_results *results)
{
	list_for_each(row, doc->reproduction->figures) {
		const struct point *ours = point_at(doc, row->measured_index);

		if (!ours)
			continue;

		const bool passed =
			row->agreement == AGREEMENT_WITHIN && !is_inconclusive(doc, row);
		SCOPED_FREE char *name = names_benchmark(ours);
		SCOPED_FREE char *agreement = agreement_text(doc, row);

		rule_results_printf(
			results, "reproduction", row->host, name, passed ? RULE_PASS : RULE_SKIPPED,
			"%s against a published %s: %s", units_time(row->measured_ns).text,
			units_time(row->published_ns).text, agreement);
	}
}

const struct view reproduction_view = { reproduction_report, reproduction_metrics,
					reproduction_rules };
