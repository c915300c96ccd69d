/* Every reader of results. What one accepts can be merged, written in each format, and read back.
 */
#include "tests/fuzz/fuzz.h"

#include <string.h>

#include "results/analysis/analysis.h"
#include "results/formats/format.h"
#include "results/formats/input/import.h"
#include "results/formats/input/input.h"
#include "results/model/merge.h"

static int read_bytes(const void *bytes, size_t size, struct document *doc, struct error *err)
{
	FILE *stream = fmemopen((void *)bytes, size, "r");
	SCOPED(list_free_words) struct word_list warnings = { 0 };

	REQUIRE(stream);

	const int rc = input_read_stream(stream, "input", doc, &warnings, err);

	fclose(stream);
	return rc;
}

static void write_as(const struct format *format, const struct document *doc)
{
	struct document back;
	struct error err;
	size_t size = 0;
	char *bytes = NULL;
	FILE *out = open_memstream(&bytes, &size);

	REQUIRE(out);

	const int rc = format->write(out, doc, &err);

	fclose(out);
	REQUIRE(!memchr(bytes, '\x1b', size));
	if (format->write == json_write) {
		REQUIRE(rc == 0 && read_bytes(bytes, size, &back, &err) == 0);
		REQUIRE(back.points.count == doc->points.count);
		document_clear(&back);
	}
	free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct document doc, copy;
	struct error err;
	size_t formats = 1;

	if (!size)
		return 0;
	if (read_bytes(data, size, &doc, &err) < 0) {
		REQUIRE(strlen(err.message) > strlen("input: "));
		return 0;
	}
	for (size_t i = 0; i < doc.points.count; i++)
		REQUIRE((uint64_t)doc.points.items[i].host < doc.hosts.count);

	/* One format an input, so that most of the time goes to the readers. */
	while (format_name(formats))
		formats++;
	document_analyse(&doc);
	write_as(format_at(size % formats), &doc);
	schema_copy(&document_schema, &copy, &doc);
	merge_documents(&doc, &copy, "copy");
	import_join_result_files(&doc);
	document_clear(&doc);
	return 0;
}
