/* The checks of several hosts at a glance: how many fail, and a grid of hosts by checks. */
#include <stdlib.h>

#include "results/views/view.h"

static const enum tone status_tones[] = {
	[CHECK_UNKNOWN] = TONE_FAINT,
	[CHECK_PASS] = TONE_GOOD,
	[CHECK_WARN] = TONE_WARN,
	[CHECK_FAIL] = TONE_BAD,
};

struct check_column {
	const char *id;
	size_t counts[COUNT_OF(status_tones)]; /* of hosts, by status */
};

struct check_columns {
	LIST_OF(struct check_column) list;
	size_t host_count; /* of those that have checks */
};

static struct check_columns columns_of(const struct document *doc)
{
	struct check_columns columns = { 0 };
	SCOPED(map_free) struct map numbers = { 0 };

	list_for_each(host, doc->hosts) {
		columns.host_count += host->checks.count > 0;
		list_for_each(check, host->checks) {
			const size_t number = *map_add(&numbers, check->id, columns.list.count);
			struct check_column *column = number < columns.list.count
							      ? &columns.list.items[number]
							      : LIST_PUSH(columns.list);

			column->id = check->id;
			column->counts[check->status]++;
		}
	}
	return columns;
}

static void add_count(struct report *report, const struct document *doc, size_t host_count)
{
	size_t counts[RULE_STATUS_COUNT] = { 0 };
	SCOPED(text_free) struct text rest = { 0 };

	list_for_each(host, doc->analysis.hosts)
		counts[host->verdict]++;
	if (counts[RULE_INCONCLUSIVE])
		text_add(&rest, ", and %zu cannot be judged", counts[RULE_INCONCLUSIVE]);
	report_verdict(report,
		       counts[RULE_FAIL] ? TONE_BAD
		       : rest.length	 ? TONE_WARN
					 : TONE_GOOD,
		       "Host checks: %zu of %zu fail%s.", counts[RULE_FAIL], host_count,
		       text_string(&rest));
}

/* A check that has the same status on every host needs no column, unless it fails. */
static bool has_column(const struct check_columns *columns, size_t index)
{
	const size_t *counts = columns->list.items[index].counts;

	return MAX(counts[CHECK_PASS], MAX(counts[CHECK_WARN], counts[CHECK_UNKNOWN])) <
	       columns->host_count;
}

static void note_alike(struct report *report, const struct check_columns *columns,
		       enum check_status status, const char *lead)
{
	SCOPED(text_free) struct text ids = { 0 };

	list_for_each(column, columns->list)
		if (column->counts[status] == columns->host_count)
			text_add_item(&ids, ", ", "%s", column->id);
	if (ids.length)
		report_note(report, status == CHECK_WARN ? TONE_WARN : TONE_FAINT, "%s: %s.", lead,
			    ids.bytes);
}

static void add_row(struct table *table, const struct document *doc, size_t index,
		    const struct check_columns *columns)
{
	const struct host_analysis *host = &doc->analysis.hosts.items[index];

	table_row(table);
	table_text(table, COLUMN("host"), host->name);
	table_text(table, COLUMN("verdict", tone_of_rule(host->verdict)),
		   host_verdict_name(host->verdict));
	for (size_t i = 0; i < columns->list.count; i++) {
		if (!has_column(columns, i))
			continue;

		const struct check_result *check =
			host_check(&doc->hosts.items[index], columns->list.items[i].id);

		/* A dot, so that what does not pass stands out without colour too. */
		table_text(table,
			   COLUMN(columns->list.items[i].id,
				  check ? status_tones[check->status] : TONE_PLAIN),
			   !check			 ? NULL
			   : check->status == CHECK_PASS ? "·"
							 : check_status_name(check->status));
	}
}

/* The worst hosts come first. */
static void add_grid(struct report *report, const struct document *doc,
		     const struct check_columns *columns)
{
	static const enum rule_status order[] = { RULE_FAIL, RULE_INCONCLUSIVE, RULE_PASS };
	struct table *table = report_table(report);

	table->key_columns = 1;
	for (size_t rank = 0; rank < COUNT_OF(order); rank++)
		for (size_t i = 0; i < doc->analysis.hosts.count; i++)
			if (doc->analysis.hosts.items[i].verdict == order[rank])
				add_row(table, doc, i, columns);
	if (table->columns.count > 2)
		report_note(report, TONE_FAINT, "· means pass.");
	note_alike(report, columns, CHECK_WARN, "Every host has a warning for");
	note_alike(report, columns, CHECK_UNKNOWN, "Unknown on every host");
	note_alike(report, columns, CHECK_PASS, "Every host passes");
}

static void check_grid_report(const struct document *doc, struct report *report)
{
	struct check_columns columns = columns_of(doc);

	if (columns.host_count > 1 && doc->analysis.most_results < 0) {
		add_count(report, doc, columns.host_count);
		add_grid(report, doc, &columns);
	}
	free(columns.list.items);
}

const struct view check_grid_view = { check_grid_report };
