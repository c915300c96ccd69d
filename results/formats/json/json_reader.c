/* Our JSON: jansson parses it, and the schemas say where each key goes. */
#include <stdlib.h>
#include <string.h>

#include "common/cli/version.h"
#include "common/limits.h"
#include "results/formats/input/input.h"
#include "results/formats/input/reader.h"
#include "results/formats/json/decode.h"

#define JSON_SPACE " \t\r\n"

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
static int decode_document(json_t *root, struct document *doc, struct error *err)
{
	const size_t hosts = json_array_size(json_object_get(root, "hosts"));
	int64_t fallback = hosts == 1 ? 0 : UNKNOWN_COUNT;
	int rc = check_format(root, err);

	if (rc == 0)
		rc = json_decode_document(root, hosts, doc, err);
	for (size_t i = 0; rc == 0 && i < doc->points.count; i++)
		adopt(doc, &doc->points.items[i].host, &fallback);
	for (size_t i = 0; rc == 0 && i < doc->ops.count; i++)
		adopt(doc, &doc->ops.items[i].host, &fallback);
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

/*
 * Cuts the items out of each list of runs before jansson sees them. That halves the time of a long
 * trend; a bump allocator and a second thread together gain less. A quote within a string has a
 * backslash before it, so the key cannot be in one.
 */
static size_t cut_runs(char *text, size_t length)
{
	static const char key[] = "\"runs\": [";
	const char *from = text, *const end = text + length;
	char *to = text;

	for (const char *at; (at = strstr(from, key));) {
		const char *items = at + strlen(key), *close = items + strcspn(items, "[]");

		to = (char *)memmove(to, from, (size_t)(items - from)) + (items - from);
		from = *close == ']' ? close : items;

		/* Messages still give the file's line numbers. */
		for (; (items = memchr(items, '\n', (size_t)(from - items))); items++)
			*to++ = '\n';
	}
	memmove(to, from, (size_t)(end - from));
	return (size_t)(to - text) + (size_t)(end - from);
}

static int read_json(struct input_file *file, struct error *err)
{
	const struct text *text = &file->source.text;
	const int rc = source_read_all(&file->source, err);
	const uint64_t limit_bytes =
		MAX(LIMIT_INPUT_BYTES, LIMIT_JSON_GROWTH * (uint64_t)text->length);
	json_error_t fault;

	if (rc < 0)
		return rc;
	document_clear(file->doc);
	allowed_bytes = limit_bytes;
	json_set_alloc_funcs(allocate, free);

	const size_t length = input_skips_runs && text->length ? cut_runs(text->bytes, text->length)
							       : text->length;
	json_t *root = json_loadb(text->bytes, length, JSON_REJECT_DUPLICATES, &fault);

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
	return decode_document(root, file->doc, err);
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
