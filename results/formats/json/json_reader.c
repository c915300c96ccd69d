/* Our JSON: jansson parses it, and the schemas say where each key goes. */
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

#include "common/cli/version.h"
#include "common/limits.h"
#include "common/map.h"
#include "common/text.h"
#include "results/formats/input/reader.h"
#include "results/model/document.h"

#define JSON_SPACE " \t\r\n"

struct decoder {
	struct input_file *file;
	struct map warned;
	size_t host_count;
	struct error *err;
	struct text place; /* of a fault, such as ".points[2].host"; it grows on the way out */
};

/* Yields `rc`. If that is a failure, it was under `key`, or without one in item `index`. */
static int within(struct decoder *decoder, const char *key, size_t index, int rc)
{
	if (rc == 0)
		return 0;

	char *inner = text_take(&decoder->place);

	if (key)
		text_add(&decoder->place, ".%.80s%s", key, inner);
	else
		text_add(&decoder->place, "[%zu]%s", index, inner);
	free(inner);
	return rc;
}

static int wrong_type(struct decoder *decoder, const char *expected, const json_t *value)
{
	char *found = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));

	error_format(decoder->err, "expected %s, found %.40s", expected,
		     json_is_object(value)  ? "an object"
		     : json_is_array(value) ? "a list"
		     : found		    ? found
					    : "something else");
	free(found);
	return -EINVAL;
}

static int decode_count(struct decoder *decoder, const struct field *field, const json_t *value,
			int64_t *count)
{
	/* Other programs write 2 as 2.0. */
	const double number = json_number_value(value);

	if (json_is_integer(value) && number >= 0)
		*count = json_integer_value(value);
	else if (json_is_real(value) && number >= 0 && number < 0x1p63 && number == floor(number))
		*count = (int64_t)number;
	else
		return wrong_type(decoder, "a whole number, 0 or more", value);
	if (field_is_host_index(field) && (uint64_t)*count >= decoder->host_count)
		return error_set(decoder->err, -EINVAL,
				 "there is no host %" PRId64 " (\"hosts\" has %zu)", *count,
				 decoder->host_count);
	return 0;
}

static bool is_first_time(struct decoder *decoder, const char *word)
{
	return !(*map_add(&decoder->warned, word, 0))++;
}

/* A later release may have more words. The first of each enum is never a pass. */
static int decode_choice(struct decoder *decoder, const struct field *field, const json_t *value,
			 unsigned *choice)
{
	const char *word = json_string_value(value);

	if (!word)
		return wrong_type(decoder, "a string", value);

	const int index = choice_find(field->names, field->key, word, decoder->err);

	*choice = (unsigned)MAX(index, 0);
	if (index < 0 && is_first_time(decoder, word))
		input_warn(decoder->file, 0,
			   "this release does not know the %s '%.40s', and reads it as '%s'",
			   field->key, word, *field->names(0) ? field->names(0) : "none");
	return 0;
}

static bool is_unknown_word(const struct field *field, const json_t *value, unsigned choice)
{
	return !choice && !text_equal(json_string_value(value), field->names(0));
}

/* Whether anything in a value that has been decoded was not understood. */
static bool has_rest(const struct field *field, const json_t *value, const void *member)
{
	const struct any_list items = field->is_list ? *(const struct any_list *)member
						     : (struct any_list){ (char *)member, 1 };

	for (size_t i = 0; (field->schema || field->names) && i < items.count; i++) {
		const json_t *item = field->is_list ? json_array_get(value, i) : value;

		if (field->schema
			    ? json_object_size(item) > 0
			    : json_is_string(item) &&
				      is_unknown_word(field, item, ((unsigned *)items.items)[i]))
			return true;
	}
	return false;
}

static bool has_key(const struct schema *schema, const char *key)
{
	for (const struct field *field = schema->fields; field->key; field++)
		if (field->embedded ? has_key(field->schema, key) : text_equal(field->key, key))
			return true;
	return false;
}

static int compare_words(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The value of an axis is a word, a flag or a whole number. All else was measured. */
static char *unknown_axes(struct decoder *decoder, json_t *rest)
{
	SCOPED(list_free_words) struct word_list axes = { 0 };

	for (void *at = json_object_iter(rest); at; at = json_object_iter_next(rest, at)) {
		const char *key = json_object_iter_key(at);
		const json_t *value = json_object_iter_value(at);

		if (has_key(&point_schema, key) ||
		    !(json_is_string(value) || json_is_integer(value) || json_is_boolean(value)))
			continue;

		SCOPED_FREE char *text = json_dumps(value, JSON_ENCODE_ANY);

		LIST_ADD(axes, alloc_printf("%s=%s", key, json_string_value(value) ?: text));
		if (is_first_time(decoder, key))
			input_warn(decoder->file, 0,
				   "this release does not know the key '%.40s'; points that differ "
				   "in it stay apart",
				   key);
	}
	if (axes.count)
		qsort(axes.items, axes.count, sizeof(*axes.items), compare_words);
	return axes.count ? LIST_JOIN(axes, " ") : NULL;
}

/* Takes out of `object` all that it understands, and all that the record can keep. */
static int decode_record(struct decoder *decoder, const struct schema *schema, json_t *object,
			 void *record);

static int decode_item(struct decoder *decoder, const struct field *field, json_t *value,
		       void *item)
{
	switch (field->kind) {
	case FIELD_NUMBER:
		*(double *)item = json_number_value(value);
		return json_is_number(value) ? 0 : wrong_type(decoder, "a number", value);
	case FIELD_COUNT:
		return decode_count(decoder, field, value, item);
	case FIELD_FLAG:
		*(bool *)item = json_is_true(value);
		return json_is_boolean(value) ? 0 : wrong_type(decoder, "true or false", value);
	case FIELD_STRING:
		*(char **)item = alloc_string(json_string_value(value));
		return json_is_string(value) ? 0 : wrong_type(decoder, "a string", value);
	case FIELD_CHOICE:
		return decode_choice(decoder, field, value, item);
	case FIELD_POINTER:
		*(void **)item = schema_new(field->schema);
		return decode_record(decoder, field->schema, value, *(void **)item);
	default:
		return decode_record(decoder, field->schema, value, item);
	}
}

static int decode_labels(struct decoder *decoder, const struct field *field, json_t *object,
			 struct any_list *list)
{
	if (!json_is_object(object))
		return wrong_type(decoder, "an object", object);
	for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
		const char *key = json_object_iter_key(at);
		const json_t *value = json_object_iter_value(at);

		if (!json_is_string(value) && !json_is_null(value))
			return within(decoder, key, 0, wrong_type(decoder, "a string", value));
		*(struct label *)any_list_append(list, field) = (struct label){
			alloc_string(key),
			alloc_string(json_string_value(value)),
		};
	}
	return 0;
}

static int decode_list(struct decoder *decoder, const struct field *field, const json_t *array,
		       struct any_list *list)
{
	int rc = json_is_array(array) ? 0 : wrong_type(decoder, "a list", array);

	for (size_t i = 0; rc == 0 && i < json_array_size(array); i++) {
		json_t *value = json_array_get(array, i);
		void *item = any_list_append(list, field);

		if (!json_is_null(value) || field->kind == FIELD_RECORD)
			rc = within(decoder, NULL, i, decode_item(decoder, field, value, item));
	}
	return rc;
}

static int decode_record(struct decoder *decoder, const struct schema *schema, json_t *object,
			 void *record)
{
	int rc = json_is_object(object) ? 0 : wrong_type(decoder, "an object", object);

	for (const struct field *field = schema->fields; rc == 0 && field->key; field++) {
		json_t *value = field->embedded ? object : json_object_get(object, field->key);
		void *member = (char *)record + field->offset;

		if (field->is_derived)
			continue;
		if (!value || json_is_null(value))
			rc = field->required ? error_set(decoder->err, -EINVAL, "missing") : 0;
		else if (field->kind == FIELD_LABELS)
			rc = decode_labels(decoder, field, value, member);
		else if (field->is_list)
			rc = decode_list(decoder, field, value, member);
		else
			rc = decode_item(decoder, field, value, member);
		if (field->embedded)
			continue;
		within(decoder, field->key, 0, rc);
		if (value && !has_rest(field, value, member))
			json_object_del(object, field->key);
	}
	if (rc < 0 || !schema->later_keys || !json_object_size(object))
		return rc;
	if (schema == &point_schema)
		((struct point *)record)->config.unknown_keys = unknown_axes(decoder, object);
	*schema_later_keys(schema, record) = json_dumps(object, JSON_COMPACT);
	json_object_clear(object);
	return 0;
}

/* Before all else, since a later version may have changed anything else. */
static int check_format(const json_t *root, struct error *err)
{
	const char *format = json_string_value(json_object_get(root, "format"));
	const json_t *version = json_object_get(root, "version");

	if (!text_equal(format, DOCUMENT_FORMAT))
		return error_set(err, -EINVAL,
				 "JSON, but not a result document: it lacks \"format\": \"%s\"",
				 DOCUMENT_FORMAT);
	if (json_number_value(version) > DOCUMENT_VERSION)
		return error_set(err, -EINVAL,
				 "a document of version %.15g, but ctxbench " VERSION
				 " reads up to version %d; use a later release",
				 json_number_value(version), DOCUMENT_VERSION);
	if (json_is_number(version) && json_number_value(version) < 1)
		return error_set(err, -EINVAL, "version: there is no version %.15g",
				 json_number_value(version));
	return 0;
}

/* Every point and operation has a host, so that no view need ask. */
static void adopt(struct document *doc, int64_t *host, int64_t *fallback)
{
	if (*host != UNKNOWN_COUNT)
		return;
	if (*fallback == UNKNOWN_COUNT) {
		*fallback = (int64_t)doc->hosts.count;
		LIST_ADD_RECORD(doc->hosts, &host_schema);
	}
	*host = *fallback;
}

/* Takes `root`. */
static int decode_document(json_t *root, struct input_file *file, struct error *err)
{
	struct document *doc = file->doc;
	const size_t hosts = json_array_size(json_object_get(root, "hosts"));
	int64_t fallback = hosts == 1 ? 0 : UNKNOWN_COUNT;
	struct decoder decoder = { .file = file, .host_count = hosts, .err = err };
	const int rc =
		check_format(root, err) ?: decode_record(&decoder, &document_schema, root, doc);

	if (decoder.place.length)
		error_prefix(err, "%s", decoder.place.bytes + strlen("."));
	for (size_t i = 0; rc == 0 && i < doc->points.count; i++)
		adopt(doc, &doc->points.items[i].host, &fallback);
	for (size_t i = 0; rc == 0 && i < doc->ops.count; i++)
		adopt(doc, &doc->ops.items[i].host, &fallback);
	text_free(&decoder.place);
	map_free(&decoder.warned);
	json_decref(root);
	return rc;
}

/* What jansson may still allocate for the file that it is parsing. It takes no context. */
static uint64_t allowed_bytes;

static void *allocate(size_t bytes)
{
	allowed_bytes -= MIN(allowed_bytes, bytes + 2 * sizeof(size_t));
	return allowed_bytes ? alloc_resize(NULL, bytes, 1) : NULL;
}

/* jansson takes only UTF-8. */
static void mask_bad_bytes(struct text *text)
{
	const uint8_t *end = (uint8_t *)text->bytes + text->length;

	for (uint8_t *at = (uint8_t *)text->bytes;
	     (at = (uint8_t *)u8_check(at, (size_t)(end - at)));)
		*at = '?';
}

static int read_json(struct input_file *file, struct error *err)
{
	struct text *text = &file->source.text;
	const int rc = source_read_all(&file->source, err);
	const uint64_t limit_bytes =
		MAX(LIMIT_INPUT_BYTES, LIMIT_JSON_GROWTH * (uint64_t)text->length);
	json_error_t fault;

	if (rc < 0)
		return rc;
	if (file->source.is_not_utf8)
		mask_bad_bytes(text);
	document_clear(file->doc);
	allowed_bytes = limit_bytes;
	json_set_alloc_funcs(allocate, free);

	json_t *root = json_loadb(text->bytes, text->length, JSON_REJECT_DUPLICATES, &fault);

	json_set_alloc_funcs(malloc, free);
	if (!root && !allowed_bytes)
		return error_set(err, -EFBIG,
				 "parsing it takes over %ju MiB, the limit on memory for a JSON "
				 "file of its size",
				 (uintmax_t)(limit_bytes / MIB));
	if (!root)
		return error_set(err, -EINVAL, "line %d: not valid JSON: %s", fault.line,
				 fault.text);
	source_close(&file->source);
	return decode_document(root, file, err);
}

static bool is_json(const struct source *source)
{
	const char *head = text_string(&source->text);

	head += strspn(head, JSON_SPACE);
	if (*head != '{' || !strchr("\"}", head[1 + strspn(head + 1, JSON_SPACE)]))
		return false;

	/* An object on each line is a log. */
	const char *end = strchrnul(head, '\n');

	return !*end || end[1] != '{' || memmem(head, (size_t)(end - head), "\"format\"", 8);
}

const struct reader json_reader = { "json", is_json, read_json };
