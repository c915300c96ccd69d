/* The document as one CSV table: a row for each point, operation, check or item of a section. */
#include <stdlib.h>
#include <string.h>

#include "common/utf8.h"
#include "results/formats/csv/csv.h"
#include "results/formats/format.h"

/* What a reader looks for first. The other columns follow in the order of their structs. */
static const char *const leading_columns[] = {
	"host",		"id", "size_kb", "processes", "usec",	    "usec_ci_low",
	"usec_ci_high", "op", "ns",	 "ns_ci_low", "ns_ci_high", "status",
};

/* A row draws on up to three records: a point or an operation, or a record and one of its items. */
enum part {
	PART_HOST,
	PART_FIRST,
	PART_SECOND,
	PART_COUNT,
};

struct csv_row {
	const void *records[PART_COUNT];
};

struct heading {
	char *name;
	const struct csv_column *columns[PART_COUNT];
	const char *label; /* or the key of a host's label */
	bool is_host_index;
};

struct csv_table {
	const struct document *doc;
	struct csv_columns parts[PART_COUNT];
	LIST_OF(struct csv_row) rows;
	LIST_OF(struct heading) headings;
};

static void add_row(struct csv_table *table, int64_t host, const void *first, const void *second)
{
	LIST_ADD(table->rows,
		 ((struct csv_row){ { document_host(table->doc, host), first, second } }));
}

static int64_t host_of(const struct schema *schema, const void *record, int64_t otherwise)
{
	for (const struct field *field = schema->fields; field->key; field++)
		if (field->kind == FIELD_COUNT &&
		    (text_equal(field->key, "host") || text_equal(field->key, "new_host")))
			return *(const int64_t *)((const char *)record + field->offset);
	return otherwise;
}

static const struct field *first_list_of_records(const struct schema *schema)
{
	for (const struct field *field = schema->fields; field->key; field++)
		if (field->is_list && field->kind == FIELD_RECORD &&
		    !text_equal(field->key, "runs"))
			return field;
	return NULL;
}

/* A row for each item of each record's first list, and one for a record that has no items. */
static void fill_with_section(struct csv_table *table, const struct schema *schema,
			      const void *records, size_t count)
{
	const struct field *list = first_list_of_records(schema);

	table->parts[PART_FIRST] = csv_columns_of(schema);
	if (list)
		table->parts[PART_SECOND] = csv_columns_of(list->schema);
	for (size_t i = 0; i < count; i++) {
		const char *record = (const char *)records + i * schema->bytes;
		const struct any_list *items = list ? (const void *)(record + list->offset) : NULL;
		const int64_t host =
			host_of(schema, record, schema == &explanation_schema ? 0 : UNKNOWN_COUNT);

		if (!items || !items->count)
			add_row(table, host, record, NULL);
		for (size_t j = 0; items && j < items->count; j++) {
			const void *item = items->items + j * list->schema->bytes;

			add_row(table, host_of(list->schema, item, host), record, item);
		}
	}
}

static void fill_with_figures(struct csv_table *table, const struct document *doc)
{
	if (doc->points.count)
		table->parts[PART_FIRST] = csv_columns_of(&point_schema);
	if (doc->ops.count)
		table->parts[PART_SECOND] = csv_columns_of(&op_result_schema);
	else if (doc->latency.count)
		table->parts[PART_SECOND] = csv_columns_of(&latency_schema);
	list_for_each(point, doc->points)
		add_row(table, point->host, point, NULL);
	list_for_each(op, doc->ops)
		add_row(table, op->host, NULL, op);
	for (size_t i = 0; !doc->ops.count && i < doc->latency.count; i++)
		add_row(table, doc->latency.items[i].host, NULL, &doc->latency.items[i]);
}

static void fill_with_checks(struct csv_table *table, const struct document *doc)
{
	table->parts[PART_FIRST] = csv_columns_of(&check_result_schema);
	for (size_t i = 0; i < doc->hosts.count; i++)
		list_for_each(check, doc->hosts.items[i].checks)
			add_row(table, (int64_t)i, check, NULL);
}

/* What the command was run for, rather than what it measured on the way. */
static void fill(struct csv_table *table, const struct document *doc)
{
	const enum document_kind kind = doc->kind;

	table->parts[PART_HOST] = csv_columns_of_host();
	if (kind == DOCUMENT_DRIFT && doc->comparison->differences.count)
		fill_with_section(table, &host_difference_schema,
				  doc->comparison->differences.items,
				  doc->comparison->differences.count);
	else if (kind == DOCUMENT_DRIFT || kind == DOCUMENT_COMPARISON)
		fill_with_section(table, &comparison_schema, doc->comparison, 1);
	else if (kind == DOCUMENT_TREND)
		fill_with_section(table, &trend_history_schema, doc->trend->series.items,
				  doc->trend->series.count);
	else if (kind == DOCUMENT_REPRODUCTION)
		fill_with_section(table, &reproduction_schema, doc->reproduction, 1);
	else if (kind == DOCUMENT_BUDGET)
		fill_with_section(table, &budget_schema, doc->budgets.items, doc->budgets.count);
	else if (kind == DOCUMENT_EXPLANATION)
		fill_with_section(table, &explanation_schema, document_explanation(doc, 0), 1);
	else if (kind == DOCUMENT_TRACE)
		fill_with_section(table, &trace_schema, doc->traces.items, doc->traces.count);
	else if (kind == DOCUMENT_CHECKS)
		fill_with_checks(table, doc);
	else
		fill_with_figures(table, doc);
}

static struct heading *heading_named(struct csv_table *table, const char *name)
{
	for (size_t i = 0; i < table->headings.count; i++)
		if (text_equal(table->headings.items[i].name, name))
			return &table->headings.items[i];
	LIST_ADD(table->headings, ((struct heading){ .name = alloc_string(name) }));
	return &table->headings.items[table->headings.count - 1];
}

/* Parts that may be absent, such as a point's tail, get their columns only where a row has one. */
static bool is_used(const struct csv_table *table, enum part part, const struct csv_column *column)
{
	list_for_each(row, table->rows) {
		const void *member = csv_column_get(column, row->records[part]);

		if (member && (!csv_column_field(column)->is_derived || *(char *const *)member))
			return true;
	}
	return false;
}

/* Adds the column of that name, or with NULL every column, of each part from `first` on. */
static void add_headings(struct csv_table *table, enum part first, const char *name)
{
	for (enum part part = first; part < PART_COUNT; part++) {
		list_for_each(column, table->parts[part].list)
			if ((!name || text_equal(column->name, name)) &&
			    is_used(table, part, column))
				heading_named(table, column->name)->columns[part] = column;
	}
}

/* Two keys can look the same once their control characters are escaped; the second is numbered. */
static void add_label_headings(struct csv_table *table, const struct host *host)
{
	list_for_each(label, host->labels) {
		const char *key = label->key;
		struct heading *heading = NULL;

		for (unsigned number = 1;
		     !heading || (heading->label && !text_equal(heading->label, key)); number++) {
			SCOPED_FREE char *name =
				utf8_take(alloc_printf(number > 1 ? CSV_LABEL_PREFIX "%s #%u"
								  : CSV_LABEL_PREFIX "%s",
						       key, number),
					  UTF8_KEEP_LINES);

			heading = heading_named(table, name);
		}
		heading->label = key;
	}
}

static void choose_headings(struct csv_table *table)
{
	bool has_hosts = false;

	for (size_t i = 0; i < COUNT_OF(leading_columns); i++)
		add_headings(table, PART_HOST, leading_columns[i]);
	add_headings(table, PART_FIRST, NULL);
	add_headings(table, PART_HOST, NULL);
	list_for_each(row, table->rows)
		has_hosts |= row->records[PART_HOST] != NULL;
	if (has_hosts)
		heading_named(table, "host_index")->is_host_index = true;
	for (size_t i = 0; has_hosts && i < table->doc->hosts.count; i++)
		add_label_headings(table, &table->doc->hosts.items[i]);
}

static void put_text(FILE *out, const char *text)
{
	/* Also where a spreadsheet of another locale would split the cell, or a reader trim it. */
	const bool quoted = strpbrk(text, ",;\"\n") || strstr(text, "\u00a0") ||
			    strstr(text, "\ufeff") || *text == ' ' ||
			    (*text && text[strlen(text) - 1] == ' ');
	SCOPED_FREE char *printable = utf8_take(alloc_string(text), UTF8_KEEP_LINES);

	fputs(quoted ? "\"" : "", out);
	fputs(csv_needs_guard(text) ? "'" : "", out);
	for (char *rest = printable; rest;) {
		fputs(strsep(&rest, "\""), out);
		fputs(rest ? "\"\"" : "", out);
	}
	fputs(quoted ? "\"" : "", out);
}

static void add_value(struct text *cell, const struct csv_column *column, const void *item)
{
	const struct field *field = csv_column_field(column);

	if (field->kind == FIELD_NUMBER && isfinite(*(const double *)item))
		text_add(cell, "%.10g", *(const double *)item / column->unit);
	else if (field->kind == FIELD_COUNT && *(const int64_t *)item != UNKNOWN_COUNT)
		text_add(cell, "%.17g", (double)*(const int64_t *)item / column->unit);
	else if (field->kind == FIELD_FLAG) /* not true and false, which spreadsheets translate */
		text_add(cell, "%d", *(const bool *)item);
	else if (field->kind == FIELD_CHOICE)
		text_add(cell, "%s", field->names(*(const unsigned *)item));
	else if (field->kind == FIELD_STRING && *(char *const *)item)
		text_add(cell, "%s", *(char *const *)item);
}

static void put_member(FILE *out, const struct csv_column *column, const void *member)
{
	const struct field *field = csv_column_field(column);
	const struct any_list *list = member;
	SCOPED(text_free) struct text cell = { 0 };

	if (!field->is_list) {
		add_value(&cell, column, member);
	} else if (field->schema) {
		/* What was read from CSV has had runs, and no longer holds them. */
		if (list->count)
			text_add(&cell, "%zu", list->count);
	} else {
		for (size_t i = 0; i < list->count; i++) {
			text_add(&cell, "%s", i ? " " : "");
			add_value(&cell, column, list->items + i * field_item_bytes(field));
		}
	}
	if (field->kind == FIELD_STRING || field->is_list)
		put_text(out, text_string(&cell));
	else
		fputs(text_string(&cell), out);
}

static void put_cell(FILE *out, const struct csv_table *table, const struct csv_row *row,
		     const struct heading *heading)
{
	const struct host *host = row->records[PART_HOST];

	if (host && heading->is_host_index)
		fprintf(out, "%td", host - table->doc->hosts.items);
	if (host && heading->label)
		put_text(out, host_label(host, heading->label) ?: "");
	for (size_t part = PART_COUNT; part-- > 0;) {
		const struct csv_column *column = heading->columns[part];
		const void *member = column ? csv_column_get(column, row->records[part]) : NULL;

		if (host && member == &host->started && document_host_started(table->doc, host)) {
			put_text(out, document_host_started(table->doc, host));
			return;
		}
		if (member) {
			put_member(out, column, member);
			return;
		}
	}
}

static void put_table(FILE *out, const struct csv_table *table)
{
	const size_t width = table->headings.count;

	for (size_t j = 0; j < width; j++) {
		put_text(out, table->headings.items[j].name);
		fputc(j + 1 < width ? ',' : '\n', out);
	}
	list_for_each(row, table->rows) {
		for (size_t j = 0; j < width; j++) {
			put_cell(out, table, row, &table->headings.items[j]);
			fputc(j + 1 < width ? ',' : '\n', out);
		}
	}
}

int csv_write(FILE *out, const struct document *doc, struct error *err)
{
	struct csv_table table = { .doc = doc };
	int rc = 0;

	fill(&table, doc);
	choose_headings(&table);
	if (table.rows.count)
		put_table(out, &table);
	else
		rc = error_set(err, -EINVAL,
			       "there are no figures and no checks to make a CSV table of");
	list_for_each(heading, table.headings)
		free(heading->name);
	for (enum part part = 0; part < PART_COUNT; part++)
		csv_columns_free(&table.parts[part]);
	free(table.headings.items);
	free(table.rows.items);
	return rc;
}
