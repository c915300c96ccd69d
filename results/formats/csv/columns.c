#include "results/formats/csv/csv.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "results/model/document.h"

/* A point is in LMbench's units. All else keeps the name and the unit that it has in JSON. */
static const struct renaming {
	const struct schema *schema;
	const char *key;
	const char *name;
	double unit;
} renamings[] = {
	{ &point_schema, "size_bytes", "size_kb", KIB },
	{ &point_schema, "switch_ns", "usec", NS_PER_US },
	{ &point_schema, "hop_ns", "hop_usec", NS_PER_US },
	{ &point_schema, "overhead_ns", "overhead_usec", NS_PER_US },
	{ &op_result_schema, "name", "op", 1 },
	{ &host_schema, "name", "host", 1 },
};

static char *join_keys(const char *first, const struct csv_column *column)
{
	struct text name = { 0 };

	text_add(&name, "%s", first);
	for (size_t i = 1; i < column->depth; i++)
		if (!text_equal(column->path[i]->key, "median"))
			text_add(&name, "_%s", column->path[i]->key);
	return text_take(&name);
}

static void add_column(struct csv_columns *columns, const struct schema *top,
		       struct csv_column column)
{
	const char *first = column.path[0]->key;

	column.json_name = join_keys(first, &column);
	for (size_t i = 0; i < COUNT_OF(renamings); i++) {
		if (renamings[i].schema == top && text_equal(renamings[i].key, first)) {
			first = renamings[i].name;
			column.unit = renamings[i].unit;
		}
	}
	column.name = join_keys(first, &column);
	LIST_ADD(columns->list, column);
}

/* `base` is where the struct of `schema` is embedded in the last one of the column's path. */
static void add_fields(struct csv_columns *columns, const struct schema *top,
		       const struct schema *schema, size_t base, struct csv_column parent)
{
	for (const struct field *field = schema->fields; field->key; field++) {
		struct csv_column column = parent;

		column.path[column.depth] = field;
		column.offsets[column.depth++] = base + field->offset;
		if (field->kind == FIELD_LABELS || field_is_host_index(field))
			continue;
		if (field->embedded)
			add_fields(columns, top, field->schema, base + field->offset, parent);
		else if (!field->schema || text_equal(field->key, "runs"))
			add_column(columns, top, column);
		else if (!field->is_list && column.depth < CSV_DEPTH)
			add_fields(columns, top, field->schema, 0, column);
	}
}

struct csv_columns csv_columns_of(const struct schema *schema)
{
	struct csv_columns columns = { schema };

	add_fields(&columns, schema, schema, 0, (struct csv_column){ .unit = 1 });
	return columns;
}

struct csv_columns csv_columns_of_host(void)
{
	static const char *const keys[] = { "name",	 "kernel", "arch",
					    "cpu_model", "source", "started" };
	struct csv_columns columns = { &host_schema };

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		for (const struct field *field = host_schema.fields; field->key; field++)
			if (text_equal(field->key, keys[i]))
				add_column(&columns, &host_schema,
					   (struct csv_column){ .unit = 1,
								.path = { field },
								.offsets = { field->offset },
								.depth = 1 });
	return columns;
}

void csv_columns_free(struct csv_columns *columns)
{
	for (size_t i = 0; i < columns->list.count; i++) {
		free(columns->list.items[i].name);
		free(columns->list.items[i].json_name);
	}
	free(columns->list.items);
	*columns = (struct csv_columns){ 0 };
}

const struct field *csv_column_field(const struct csv_column *column)
{
	return column->path[column->depth - 1];
}

const void *csv_column_get(const struct csv_column *column, const void *record)
{
	for (size_t i = 0; record && i < column->depth; i++) {
		record = (const char *)record + column->offsets[i];
		if (column->path[i]->kind == FIELD_POINTER)
			record = *(void *const *)record;
	}
	return record;
}

void *csv_column_reach(const struct csv_column *column, void *record)
{
	for (size_t i = 0; i < column->depth; i++) {
		record = (char *)record + column->offsets[i];
		if (column->path[i]->kind != FIELD_POINTER)
			continue;
		if (!*(void **)record)
			*(void **)record = schema_new(column->path[i]->schema);
		record = *(void **)record;
	}
	return record;
}

bool csv_needs_guard(const char *text)
{
	/* Guards are looked through, so that text which starts with one gets another. */
	text += strspn(text, "' \t\r\n");
	return *text && strchr("=+-@", *text);
}
