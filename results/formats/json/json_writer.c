/* The document itself, streamed from its schemas: a tree of it would be many times its size. */
#include <inttypes.h>

#include "results/formats/format.h"
#include "results/formats/json/json.h"

/* An object or array being written. */
struct nest {
	FILE *out;
	int depth;
	bool one_line;
	bool has_members;
};

static bool record_is_known(const struct schema *schema, const void *record);

static bool item_is_known(const struct field *field, const void *item)
{
	switch (field->kind) {
	case FIELD_NUMBER:
		return isfinite(*(const double *)item);
	case FIELD_COUNT:
		return *(const int64_t *)item != UNKNOWN_COUNT;
	case FIELD_FLAG:
		return *(const bool *)item;
	case FIELD_CHOICE:
		return *field->names(*(const unsigned *)item);
	case FIELD_STRING:
	case FIELD_POINTER:
		return *(void *const *)item != NULL;
	case FIELD_RECORD:
		return record_is_known(field->schema, item);
	default:
		return true;
	}
}

static bool member_is_known(const struct field *field, const void *record)
{
	const void *member = (const char *)record + field->offset;

	return field_is_list(field) ? ((const struct any_list *)member)->count > 0
				    : item_is_known(field, member);
}

static bool record_is_known(const struct schema *schema, const void *record)
{
	for (const struct field *field = schema->fields; field->key; field++)
		if (member_is_known(field, record))
			return true;
	return false;
}

/* A record of nothing but numbers and flags, such as a run, reads best on one line. */
static bool is_flat(const struct schema *schema)
{
	for (const struct field *field = schema->fields; field->key; field++)
		if (field_is_list(field) || field->schema || field->kind == FIELD_STRING)
			return false;
	return true;
}

static struct nest nest_open(FILE *out, int depth, bool one_line, char bracket)
{
	fputc(bracket, out);
	return (struct nest){ out, depth + 1, one_line };
}

static void nest_next(struct nest *nest)
{
	if (nest->has_members)
		fputs(nest->one_line ? ", " : ",", nest->out);
	if (!nest->one_line)
		fprintf(nest->out, "\n%*s", 2 * nest->depth, "");
	nest->has_members = true;
}

static void nest_close(const struct nest *nest, char bracket)
{
	if (nest->has_members && !nest->one_line)
		fprintf(nest->out, "\n%*s", 2 * (nest->depth - 1), "");
	fputc(bracket, nest->out);
}

static void put_record(FILE *out, int depth, const struct schema *schema, const void *record);

static void put_item(FILE *out, int depth, const struct field *field, const void *item)
{
	if (field->kind == FIELD_FLAG)
		fputs(*(const bool *)item ? "true" : "false", out);
	else if (field->kind == FIELD_RECORD)
		put_record(out, depth, field->schema, item);
	else if (!item_is_known(field, item))
		fputs("null", out);
	else if (field->kind == FIELD_NUMBER)
		json_put_number(out, *(const double *)item);
	else if (field->kind == FIELD_COUNT)
		fprintf(out, "%" PRId64, *(const int64_t *)item);
	else if (field->kind == FIELD_STRING)
		json_put_string(out, *(char *const *)item);
	else if (field->kind == FIELD_CHOICE)
		json_put_string(out, field->names(*(const unsigned *)item));
	else
		put_record(out, depth, field->schema, *(void *const *)item);
}

static void put_labels(FILE *out, int depth, const struct any_list *list)
{
	const struct label *labels = (const void *)list->items;
	struct nest nest = nest_open(out, depth, false, '{');

	for (size_t i = 0; i < list->count; i++) {
		nest_next(&nest);
		json_put_string(out, labels[i].key ? labels[i].key : "");
		fputs(": ", out);
		json_put_string(out, labels[i].value);
	}
	nest_close(&nest, '}');
}

static void put_list(FILE *out, int depth, const struct field *field, const struct any_list *list)
{
	struct nest nest = nest_open(out, depth, !field->schema, '[');

	for (size_t i = 0; i < list->count; i++) {
		nest_next(&nest);
		put_item(out, nest.depth, field, list->items + i * field_item_bytes(field));
	}
	nest_close(&nest, ']');
}

static void put_members(struct nest *nest, const struct schema *schema, const void *record)
{
	for (const struct field *field = schema->fields; field->key; field++) {
		const void *member = (const char *)record + field->offset;
		const bool known = member_is_known(field, record);

		if (field->embedded)
			put_members(nest, field->schema, member);
		if (field->embedded || (!known && !field->always))
			continue;
		nest_next(nest);
		fprintf(nest->out, "\"%s\": ", field->key);
		if (field->kind == FIELD_LABELS)
			put_labels(nest->out, nest->depth, member);
		else if (field->is_list)
			put_list(nest->out, nest->depth, field, member);
		else if (!known && field->kind == FIELD_RECORD)
			fputs("null", nest->out);
		else
			put_item(nest->out, nest->depth, field, member);
	}
}

static void put_record(FILE *out, int depth, const struct schema *schema, const void *record)
{
	struct nest nest = nest_open(out, depth, is_flat(schema), '{');

	put_members(&nest, schema, record);
	nest_close(&nest, '}');
}

int json_write(FILE *out, const struct document *doc, UNUSED struct error *err)
{
	put_record(out, 0, &document_schema, doc);
	fputc('\n', out);
	return 0;
}
