#include "results/model/schema.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"

static const struct field label_fields[] = {
	FIELD(struct label, key, FIELD_STRING),
	FIELD(struct label, value, FIELD_STRING),
	{ 0 },
};
static const struct schema label_schema = { sizeof(struct label), label_fields };

static const struct schema *schema_of(const struct field *field)
{
	return field->kind == FIELD_LABELS ? &label_schema : field->schema;
}

static bool holds_records(const struct field *field)
{
	return field->kind == FIELD_RECORD || field->kind == FIELD_LABELS;
}

char **schema_later_keys(const struct schema *schema, const void *record)
{
	return schema->later_keys ? (char **)((const char *)record + schema->later_keys) : NULL;
}

bool field_is_list(const struct field *field)
{
	return field->is_list || field->kind == FIELD_LABELS;
}

size_t field_item_bytes(const struct field *field)
{
	static const size_t bytes[] = {
		[FIELD_NUMBER] = sizeof(double),   [FIELD_COUNT] = sizeof(int64_t),
		[FIELD_FLAG] = sizeof(bool),	   [FIELD_STRING] = sizeof(char *),
		[FIELD_CHOICE] = sizeof(unsigned), [FIELD_POINTER] = sizeof(void *),
	};

	return holds_records(field) ? schema_of(field)->bytes : bytes[field->kind];
}

/* `item` is all zeros. */
static void init_item(const struct field *field, void *item)
{
	if (field->kind == FIELD_NUMBER)
		*(double *)item = NAN;
	else if (field->kind == FIELD_COUNT)
		*(int64_t *)item = UNKNOWN_COUNT;
	else if (field->kind == FIELD_FLAG)
		*(bool *)item = field->is_true;
	else if (holds_records(field))
		schema_init(schema_of(field), item);
}

bool field_is_host_index(const struct field *field)
{
	if (field->kind != FIELD_COUNT)
		return false;

	const char *last_word = strrchr(field->key, '_');

	return text_equal(last_word ? last_word + 1 : field->key, "host");
}

void *any_list_append(struct any_list *list, const struct field *field)
{
	const size_t bytes = field_item_bytes(field);

	list->items = alloc_grow(list->items, list->count, bytes);

	void *item = list->items + bytes * list->count++;

	init_item(field, item);
	return item;
}

void *schema_init(const struct schema *schema, void *record)
{
	memset(record, 0, schema->bytes);
	for (const struct field *field = schema->fields; field->key; field++)
		if (!field_is_list(field))
			init_item(field, (char *)record + field->offset);
	return record;
}

void *schema_new(const struct schema *schema)
{
	return schema_init(schema, alloc_zeroed(1, schema->bytes));
}

static void copy_item(const struct field *field, void *to, const void *from)
{
	if (holds_records(field)) {
		schema_copy(schema_of(field), to, from);
	} else if (field->kind == FIELD_STRING) {
		*(char **)to = alloc_string(*(char *const *)from);
	} else if (field->kind == FIELD_POINTER && *(void *const *)from) {
		*(void **)to = schema_new(field->schema);
		schema_copy(field->schema, *(void **)to, *(void *const *)from);
	} else {
		memcpy(to, from, field_item_bytes(field));
	}
}

static void copy_list(const struct field *field, struct any_list *to, const struct any_list *from)
{
	const size_t bytes = field_item_bytes(field);

	for (*to = (struct any_list){ 0 }; to->count < from->count; to->count++) {
		to->items = alloc_grow(to->items, to->count, bytes);
		copy_item(field, to->items + to->count * bytes, from->items + to->count * bytes);
	}
}

void schema_copy(const struct schema *schema, void *to, const void *from)
{
	memcpy(to, from, schema->bytes);
	if (schema->later_keys)
		*schema_later_keys(schema, to) = alloc_string(*schema_later_keys(schema, from));
	for (const struct field *field = schema->fields; field->key; field++) {
		void *target = (char *)to + field->offset;
		const void *source = (const char *)from + field->offset;

		if (field_is_list(field))
			copy_list(field, target, source);
		else
			copy_item(field, target, source);
	}
}

static void free_fields(const struct schema *schema, void *record);

static void free_item(const struct field *field, void *item)
{
	if (holds_records(field))
		free_fields(schema_of(field), item);
	if (field->kind == FIELD_POINTER && *(void **)item)
		free_fields(field->schema, *(void **)item);
	if (field->kind == FIELD_POINTER || field->kind == FIELD_STRING)
		free(*(void **)item);
}

static void free_fields(const struct schema *schema, void *record)
{
	if (schema->later_keys)
		free(*schema_later_keys(schema, record));
	for (const struct field *field = schema->fields; field->key; field++) {
		void *member = (char *)record + field->offset;
		const struct any_list *list = member;

		if (!field_is_list(field)) {
			free_item(field, member);
			continue;
		}
		for (size_t i = 0; i < list->count; i++)
			free_item(field, list->items + i * field_item_bytes(field));
		free(list->items);
	}
}

void schema_clear(const struct schema *schema, void *record)
{
	free_fields(schema, record);
	schema_init(schema, record);
}
