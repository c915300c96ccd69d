/* The document itself, streamed from its schemas: a tree of it would be many times its size. */
#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/alloc.h"
#include "common/utf8.h"
#include "results/formats/format.h"
#include "results/formats/json/json.h"

static bool is_all_printable(const char *string)
{
	while (*string)
		if (!utf8_is_printable(utf8_next(&string)))
			return false;
	return true;
}

static void put_value(FILE *out, const json_t *value, size_t flags)
{
	SCOPED_FREE char *encoded = json_dumps(value, JSON_ENCODE_ANY | flags);

	if (!encoded)
		alloc_fail();
	for (char *rest = encoded; rest;) {
		fputs(strsep(&rest, "\x7f"), out);
		fputs(rest ? "\\u007F" : "", out);
	}
}

/* JSON allows DEL, the C1 controls and the marks that reorder text, but a terminal obeys them. */
void json_put_string(FILE *out, const char *string)
{
	SCOPED_FREE char *valid = string ? utf8_repair(string) : NULL;
	json_t *value = valid ? json_string(valid) : json_null();

	put_value(out, value, valid && !is_all_printable(string) ? JSON_ENSURE_ASCII : 0);
	json_decref(value);
}

/* Always with a point or an exponent, for readers that tell integers from reals. */
void json_put_number(FILE *out, double number)
{
	char digits[32];

	snprintf(digits, sizeof(digits), "%.10g", number);
	if (isfinite(number))
		fprintf(out, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
	else
		fputs("null", out);
}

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

/* `later`, here and below, is the part of some record's `later_keys` for this value, or NULL. */
static void put_record(FILE *out, int depth, const struct schema *schema, const void *record,
		       json_t *later);

static void put_item(FILE *out, int depth, const struct field *field, const void *item,
		     json_t *later)
{
	if (json_is_string(later)) /* a word that we do not know */
		json_put_string(out, json_string_value(later));
	else if (field->kind == FIELD_FLAG)
		fputs(*(const bool *)item ? "true" : "false", out);
	else if (field->kind == FIELD_RECORD)
		put_record(out, depth, field->schema, item, later);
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
		put_record(out, depth, field->schema, *(void *const *)item, later);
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

static void put_list(FILE *out, int depth, const struct field *field, const struct any_list *list,
		     json_t *later)
{
	struct nest nest = nest_open(out, depth, !field->schema, '[');

	for (size_t i = 0; i < list->count; i++) {
		nest_next(&nest);
		put_item(out, nest.depth, field, list->items + i * field_item_bytes(field),
			 json_array_get(later, i));
	}
	nest_close(&nest, ']');
}

/* Takes the keys of the schema out of `later`. */
static void put_members(struct nest *nest, const struct schema *schema, const void *record,
			json_t *later)
{
	for (const struct field *field = schema->fields; field->key; field++) {
		const void *member = (const char *)record + field->offset;
		json_t *within = later ? json_object_get(later, field->key) : NULL;
		const bool known = within || member_is_known(field, record);

		if (field->embedded)
			put_members(nest, field->schema, member, later);
		if (field->embedded || field->is_derived || (!known && !field->always))
			continue;
		nest_next(nest);
		fprintf(nest->out, "\"%s\": ", field->key);
		if (field->kind == FIELD_LABELS)
			put_labels(nest->out, nest->depth, member);
		else if (field->is_list)
			put_list(nest->out, nest->depth, field, member, within);
		else if (!known && field->kind == FIELD_RECORD)
			fputs("null", nest->out);
		else
			put_item(nest->out, nest->depth, field, member, within);
		if (within)
			json_object_del(later, field->key);
	}
}

static void put_record(FILE *out, int depth, const struct schema *schema, const void *record,
		       json_t *later)
{
	char *const *kept = schema_later_keys(schema, record);
	json_t *own = kept && *kept ? json_loads(*kept, 0, NULL) : NULL;
	struct nest nest = nest_open(out, depth, is_flat(schema), '{');

	later = own ?: later;
	put_members(&nest, schema, record, later);
	for (void *at = json_object_iter(later); at; at = json_object_iter_next(later, at)) {
		nest_next(&nest);
		json_put_string(out, json_object_iter_key(at));
		fputs(": ", out);
		put_value(out, json_object_iter_value(at), JSON_ENSURE_ASCII);
	}
	nest_close(&nest, '}');
	json_decref(own);
}

int json_write(FILE *out, const struct document *doc, UNUSED struct error *err)
{
	put_record(out, 0, &document_schema, doc, NULL);
	fputc('\n', out);
	return 0;
}
