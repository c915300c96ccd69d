/*
 * Each struct of the document has a schema: one table of its fields, from which it is initialised,
 * copied, freed, written as JSON and read back. A field's name in C is its key in JSON.
 *
 * "Not known" is NaN, UNKNOWN_COUNT or NULL, never 0. A record owns its strings and lists.
 */
#pragma once

#include <math.h>

#include "common/cli/choice.h"
#include "common/list.h"

#define UNKNOWN_COUNT INT64_C(-1)

enum field_kind {
	FIELD_NUMBER,  /* double */
	FIELD_COUNT,   /* int64_t, 0 or more */
	FIELD_FLAG,    /* bool */
	FIELD_STRING,  /* char * */
	FIELD_CHOICE,  /* an enum, written as the name that `names` gives it; "" is "not known" */
	FIELD_RECORD,  /* a struct */
	FIELD_POINTER, /* a struct that may be absent */
	FIELD_LABELS,  /* LIST_OF(struct label), written as one object */
};

struct field {
	const char *key; /* NULL ends a table */
	size_t offset;
	enum field_kind kind;
	bool is_list;	 /* the member is a LIST_OF() the kind */
	bool always;	 /* written as null or [] when unknown or empty, instead of left out */
	bool is_true;	 /* a flag that is true in a file without it; needs `always` */
	bool required;	 /* a file without it is refused */
	bool is_derived; /* a string that is not in JSON, and in CSV only where it is set */
	bool embedded;	 /* a FIELD_RECORD whose keys stand among its parent's, in JSON and CSV */
	const struct schema *schema;
	choice_names *names;
};

struct schema {
	size_t bytes;
	const struct field *fields;

	/*
	 * 0, or the offset of a `char *` for what a later release wrote and this one does not know.
	 * It is a JSON object in the record's shape, and also serves the records within it.
	 */
	size_t later_keys;
};

/* LIST_ADD() for a record with nothing known yet. Yields a pointer to it. */
#define LIST_ADD_RECORD(list, schema) \
	((__typeof__((list).items))schema_init(schema, LIST_PUSH((list))))

/* A table's row; after the member come the kind and any further designators. */
#define FIELD(type, member, ...)                                              \
	{                                                                     \
		.key = #member, .offset = offsetof(type, member), __VA_ARGS__ \
	}

/* In place of the kind, for a LIST_OF() structs. */
#define FIELD_RECORDS(its_schema) FIELD_RECORD, .is_list = true, .schema = (its_schema)

#define FIELD_EMBEDDED(type, member, its_schema) \
	FIELD(type, member, FIELD_RECORD, .embedded = true, .schema = (its_schema))

/* Defines the `names` of a FIELD_CHOICE, from a name for each value of its enum. */
#define CHOICE_NAMES(function, ...)                                   \
	const char *function(size_t index)                            \
	{                                                             \
		static const char *const names[] = { __VA_ARGS__ };   \
                                                                      \
		return index < COUNT_OF(names) ? names[index] : NULL; \
	}

struct label {
	char *key;
	char *value;
};

/* Sets every field to "not known", and returns `record`. */
void *schema_init(const struct schema *schema, void *record);
ALLOCATES void *schema_new(const struct schema *schema);

/* `to` must own nothing. */
void schema_copy(const struct schema *schema, void *to, const void *from);

/* Frees what the record owns, and leaves it as after schema_init(). */
void schema_clear(const struct schema *schema, void *record);

/* For code that walks a schema: any LIST_OF(), and what one of its items is. */
struct __attribute__((may_alias)) any_list {
	char *items;
	size_t count;
};

/* NULL if the schema has no such member. */
char **schema_later_keys(const struct schema *schema, const void *record);

bool field_is_list(const struct field *field);
size_t field_item_bytes(const struct field *field);

/* A count named `host` or `*_host`, at any depth, is an index into the document's hosts. */
bool field_is_host_index(const struct field *field);

/* Appends an item that is "not known" to the list of `field`, and returns it. */
void *any_list_append(struct any_list *list, const struct field *field);
