#include "results/views/compare/published.h"

#include <inttypes.h>

#include "common/text.h"
#include "common/units.h"
#include "results/model/host.h"
#include "results/views/names.h"
#include "results/views/points/points.h"
#include "results/views/view.h"

/* More entries than this are a line each. */
#define MOST_IN_FULL 4U

const struct column_spec published_key_columns[] = {
	{ "size", COLUMN_NUMBER },
	{ "processes", COLUMN_NUMBER, .brief = "procs" },
	{ 0 },
};

void published_key_cells(struct table *table, const struct reproduced *row)
{
	table_text(table, TONE_PLAIN,
		   row->size_bytes < 0 ? NULL : units_size((uint64_t)row->size_bytes).text);
	table_cell(table, TONE_PLAIN, "%" PRId64, row->processes);
}

static const struct point *first_point(const struct document *doc, int64_t host)
{
	for (size_t i = 0; i < doc->points.count; i++)
		if (doc->points.items[i].host == host)
			return &doc->points.items[i];
	return NULL;
}

static void add_conditions(struct report *report, const struct host *host,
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

void published_facts(struct report *report, const struct document *doc, int64_t index, bool all)
{
	const struct host *host = &doc->hosts.items[index];

	report_fact(report, TONE_FAINT, "system", host_label(host, "system"));
	if (all)
		add_conditions(report, host, first_point(doc, index));
	report_fact(report, TONE_FAINT, "command", host_label(host, "command"));
	report_fact(report, TONE_FAINT, "notes", host_label(host, "notes"));
	report_fact(report, TONE_FAINT, "source", host->source);
}

static void add_entry(struct report *report, const struct document *doc, int64_t host)
{
	static const struct column_spec columns[] = {
		{ "µs", COLUMN_NUMBER },
		{ "range", COLUMN_NUMBER },
		{ 0 },
	};

	report_heading(report, "%s", host_name(doc, host));
	published_facts(report, doc, host, true);

	struct table *table = report_table(report, published_key_columns);

	table_columns(table, columns);
	for (size_t i = 0; i < doc->reproduction->figures.count; i++) {
		const struct reproduced *row = &doc->reproduction->figures.items[i];

		if (row->host != host)
			continue;
		published_key_cells(table, row);
		point_us_cell(table, TONE_PLAIN, row->published_ns);
		point_range_cell(table, TONE_FAINT, row->range_low_ns, row->range_high_ns);
	}
}

static void add_line(struct table *table, const struct document *doc, int64_t index)
{
	const struct host *host = &doc->hosts.items[index];
	const struct point *point = first_point(doc, index);
	struct figure span = { .ci_low = NAN, .ci_high = NAN };
	size_t count = 0;

	for (size_t i = 0; i < doc->reproduction->figures.count; i++) {
		const struct reproduced *row = &doc->reproduction->figures.items[i];

		if (row->host != index)
			continue;
		count++;
		span.ci_low = fmin(span.ci_low, row->published_ns);
		span.ci_high = fmax(span.ci_high, row->published_ns);
	}
	table_text(table, TONE_PLAIN, host->name);
	table_cell(table, TONE_PLAIN, "%zu", count);
	if (count == 1)
		point_us_cell(table, TONE_FAINT, span.ci_low);
	else
		point_range_cell(table, TONE_FAINT, span.ci_low, span.ci_high);
	table_text(table, TONE_PLAIN, point ? point->config.placement : NULL);
	table_text(table, TONE_PLAIN, host->arch);
	table_text(table, TONE_PLAIN, host->kernel);
	table_text(table, TONE_PLAIN, host_label(host, "system"));
}

static void add_lines(struct report *report, const struct document *doc)
{
	static const struct column_spec columns[] = {
		{ "id" },
		{ "figures", COLUMN_NUMBER, .spare = 2 },
		{ "µs", COLUMN_NUMBER },
		{ "pinning", .spare = 3 },
		{ "arch", .spare = 1 },
		{ "kernel", .spare = 4 },
		{ "system", COLUMN_PROSE },
		{ 0 },
	};
	struct table *table = report_table(report, columns);

	for (size_t i = 0; i < doc->hosts.count; i++)
		add_line(table, doc, (int64_t)i);
}

static void published_report(const struct document *doc, struct report *report)
{
	const size_t entries = doc->hosts.count, figures = doc->reproduction->figures.count;

	if (entries > MOST_IN_FULL)
		add_lines(report, doc);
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
