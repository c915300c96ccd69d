/* Write, then read, gives the same. The documents are drawn from the schemas, by fixed seeds. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "common/random.h"
#include "common/text.h"
#include "results/analysis/analysis.h"
#include "results/formats/format.h"
#include "results/formats/input/input.h"
#include "results/model/merge.h"

#define SEEDS 300
#define HOSTS 3

struct generator {
	uint64_t state;
	bool for_csv; /* only what a row can hold: no runs, no empty text, no control characters */
};

static size_t below(struct generator *generator, size_t bound)
{
	return random_below(&generator->state, bound);
}

static char *random_text(struct generator *generator, bool one_word)
{
	/* Those that CSV keeps in a list, those that it keeps at all, and the rest. */
	static const char *const pieces[] = {
		"a", "0", "2,5", "=", "+",  "-",      "@",  "'",  "\"",	  ";",	  "\\",	    "é",
		"😀", "#", "<b>", " ", "\n", "\u00a0", "\t", "\r", "\x1b", "\x7f", "\u2028", "",
	};
	const size_t usable = !generator->for_csv ? COUNT_OF(pieces) : one_word ? 15 : 18;
	struct text text = { 0 };

	for (size_t left = 1 + below(generator, 5); left; left--)
		text_add(&text, "%s", pieces[below(generator, usable)]);
	return text_take(&text);
}

/* Of up to the ten digits that we write. */
static double random_number(struct generator *generator)
{
	char text[64];

	snprintf(text, sizeof(text), "%s%zue%d", below(generator, 8) ? "" : "-",
		 below(generator, (size_t)1 << below(generator, 32)),
		 (int)below(generator, 14) - 9);
	return strtod(text, NULL);
}

static void fill_record(struct generator *generator, const struct schema *schema, void *record);

static void fill_item(struct generator *generator, const struct field *field, void *item)
{
	size_t choices = 1;

	if (field->kind == FIELD_NUMBER) {
		*(double *)item = random_number(generator);
	} else if (field_is_host_index(field)) {
		*(int64_t *)item = (int64_t)below(generator, HOSTS);
	} else if (field->kind == FIELD_COUNT) {
		*(int64_t *)item = field->required + (int64_t)(random_next(&generator->state) >>
							       (20 + below(generator, 44)));
	} else if (field->kind == FIELD_FLAG) {
		*(bool *)item = true;
	} else if (field->kind == FIELD_STRING) {
		*(char **)item = random_text(generator, field->is_list);
	} else if (field->kind == FIELD_CHOICE) {
		while (field->names(choices))
			choices++;
		*(unsigned *)item = (unsigned)below(generator, choices);
	} else if (field->kind == FIELD_LABELS) {
		*(struct label *)item = (struct label){
			alloc_printf("key %zu", below(generator, SIZE_MAX)),
			random_text(generator, false),
		};
	} else {
		if (field->kind == FIELD_POINTER)
			item = *(void **)item = schema_new(field->schema);
		fill_record(generator, field->schema, item);
	}
}

static void fill_record(struct generator *generator, const struct schema *schema, void *record)
{
	for (const struct field *field = schema->fields; field->key; field++) {
		void *member = (char *)record + field->offset;
		const bool needed =
			field->required || field->embedded || text_equal(field->key, "host");

		if ((!needed && !below(generator, 4)) ||
		    (field->is_derived && !generator->for_csv) ||
		    (generator->for_csv && field->is_list && field->schema))
			continue;
		if (!field_is_list(field))
			fill_item(generator, field, member);
		for (size_t left = field_is_list(field) ? below(generator, 4) : 0; left; left--)
			fill_item(generator, field, any_list_append(member, field));
	}
}

static void fill_document(struct generator *generator, struct document *doc)
{
	schema_init(&document_schema, doc);
	fill_record(generator, &document_schema, doc);
	while (doc->hosts.count < HOSTS)
		fill_record(generator, &host_schema, LIST_ADD_RECORD(doc->hosts, &host_schema));
	free(doc->format);
	doc->format = alloc_string(DOCUMENT_FORMAT);
	doc->version = DOCUMENT_VERSION;
	document_upgrade(doc);
	for (size_t i = 0; i < doc->points.count; i++)
		if (doc->points.items[i].status != FIGURE_IMPORTED)
			config_fill_implied(&doc->points.items[i].config);
}

static void assert_same_record(const struct schema *schema, const void *a, const void *b);

static bool same_scalar(const struct field *field, const void *a, const void *b)
{
	if (field->kind == FIELD_STRING)
		return text_equal(*(char *const *)a, *(char *const *)b);
	if (field->kind == FIELD_LABELS)
		return text_equal(((const struct label *)a)->key, ((const struct label *)b)->key) &&
		       text_equal(((const struct label *)a)->value,
				  ((const struct label *)b)->value);
	if (field->kind != FIELD_NUMBER)
		return memcmp(a, b, field_item_bytes(field)) == 0;

	/* A change of unit may cost the last bit. */
	const double x = *(const double *)a, y = *(const double *)b;

	return (isnan(x) && isnan(y)) || fabs(x - y) <= fabs(x) * 1e-15;
}

/* A part of which nothing is known is as good as absent. */
static void assert_same_part(const struct schema *schema, const void *a, const void *b)
{
	void *unknown = schema_new(schema);

	if (a || b)
		assert_same_record(schema, a ? a : unknown, b ? b : unknown);
	free(unknown);
}

static void assert_same_item(const struct field *field, const void *a, const void *b)
{
	if (field->kind == FIELD_POINTER)
		assert_same_part(field->schema, *(void *const *)a, *(void *const *)b);
	else if (field->kind == FIELD_RECORD)
		assert_same_record(field->schema, a, b);
	else if (!same_scalar(field, a, b))
		fail_msg("'%s' has changed", field->key);
}

static void assert_same_record(const struct schema *schema, const void *a, const void *b)
{
	for (const struct field *field = schema->fields; field->key; field++) {
		const void *in_a = (const char *)a + field->offset;
		const void *in_b = (const char *)b + field->offset;
		const struct any_list *list_a = in_a, *list_b = in_b;
		const size_t bytes = field_item_bytes(field);

		if (!field_is_list(field))
			assert_same_item(field, in_a, in_b);
		else if (list_a->count != list_b->count)
			fail_msg("'%s' has another length", field->key);
		else
			for (size_t i = 0; i < list_a->count; i++)
				assert_same_item(field, list_a->items + i * bytes,
						 list_b->items + i * bytes);
	}
}

static void write_and_read(format_writer *write, const struct document *doc, struct document *back)
{
	FILE *file = tmpfile();
	struct error err;
	SCOPED(list_free_words) struct word_list warnings = { 0 };

	assert_non_null(file);
	assert_int_equal(write(file, doc, &err), 0);
	rewind(file);
	if (input_read_stream(file, "written", back, &warnings, &err) < 0)
		fail_msg("%s", err.message);
	fclose(file);
}

TEST(json_keeps_every_field)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct document doc, back;

		fill_document(&(struct generator){ seed }, &doc);
		write_and_read(json_write, &doc, &back);
		assert_same_record(&document_schema, &doc, &back);
		document_clear(&doc);
		document_clear(&back);
	}
}

/* A file can hold any values, such as an index past the end of the points. */
TEST(every_format_takes_any_document_and_keeps_its_text_harmless)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct document doc;

		fill_document(&(struct generator){ seed }, &doc);
		document_analyse(&doc);
		for (size_t i = 0; format_name(i); i++) {
			char *bytes = NULL;
			size_t size = 0;
			FILE *out = open_memstream(&bytes, &size);
			struct error err;

			assert_non_null(out);

			const int rc = format_at(i)->write(out, &doc, &err);

			fclose(out);
			assert_true(rc == 0 || size == 0);
			assert_null(memchr(bytes, '\x1b', size));
			free(bytes);
		}
		document_clear(&doc);
	}
}

static void fill_rows(struct generator *generator, struct document *doc)
{
	document_init(doc);
	for (int i = 0; i < HOSTS; i++)
		fill_record(generator, &host_schema, LIST_ADD_RECORD(doc->hosts, &host_schema));
	for (int i = 0; i < 4; i++) {
		struct point *point = LIST_ADD_RECORD(doc->points, &point_schema);

		fill_record(generator, &point_schema, point);
		fill_record(generator, &op_result_schema,
			    LIST_ADD_RECORD(doc->ops, &op_result_schema));

		/* Without it, the row would be one run, and its figures derived anew. */
		if (point->status == FIGURE_IMPORTED)
			point->cv_percent = 1;
	}
}

static void assert_same_host(const struct host *host, const struct host *back)
{
	assert_true(text_equal(host->name, back->name) && text_equal(host->kernel, back->kernel));
	assert_int_equal(host->labels.count, back->labels.count);
	for (size_t i = 0; i < host->labels.count; i++)
		assert_string_equal(host->labels.items[i].value, back->labels.items[i].value);
}

TEST(csv_keeps_every_column_of_points_and_operations)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct document doc, back;

		fill_rows(&(struct generator){ seed, .for_csv = true }, &doc);
		write_and_read(csv_write, &doc, &back);
		assert_int_equal(back.points.count, doc.points.count);
		assert_int_equal(back.ops.count, doc.ops.count);
		for (size_t i = 0; i < doc.points.count; i++) {
			struct point *point = &back.points.items[i];

			assert_same_host(&doc.hosts.items[doc.points.items[i].host],
					 &back.hosts.items[point->host]);
			point->host = doc.points.items[i].host;
			if (point->status != FIGURE_IMPORTED)
				config_fill_implied(&doc.points.items[i].config);
			back.ops.items[i].host = doc.ops.items[i].host;
			assert_same_record(&point_schema, &doc.points.items[i], point);
			assert_same_record(&op_result_schema, &doc.ops.items[i],
					   &back.ops.items[i]);
		}
		document_clear(&doc);
		document_clear(&back);
	}
}

/* The items of `part`'s section are the last of `whole`'s, and their hosts are `shift` later. */
static void assert_hosts_moved(const struct field *section, const struct document *part,
			       const struct document *whole, int64_t shift)
{
	const struct any_list *from = (const void *)((const char *)part + section->offset);
	const struct any_list *to = (const void *)((const char *)whole + section->offset);
	const size_t bytes = section->schema->bytes;

	for (const struct field *field = section->schema->fields; field->key; field++)
		for (size_t i = 0; text_equal(field->key, "host") && i < from->count; i++)
			assert_int_equal(
				*(int64_t *)(to->items + (to->count - from->count + i) * bytes +
					     field->offset),
				*(int64_t *)(from->items + i * bytes + field->offset) + shift);
}

TEST(merging_keeps_everything_with_its_host)
{
	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct generator generator = { seed };
		struct document whole, part, copy;

		fill_document(&generator, &whole);
		fill_document(&generator, &part);
		schema_copy(&document_schema, &copy, &part);

		const int64_t shift = (int64_t)whole.hosts.count;

		merge_documents(&whole, &part, "part");
		assert_int_equal(whole.hosts.count, (size_t)shift + copy.hosts.count);
		for (const struct field *field = document_schema.fields; field->key; field++)
			if (field->is_list && field->schema)
				assert_hosts_moved(field, &copy, &whole, shift);
		document_clear(&whole);
		document_clear(&copy);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(json_keeps_every_field),
		cmocka_unit_test(every_format_takes_any_document_and_keeps_its_text_harmless),
		cmocka_unit_test(csv_keeps_every_column_of_points_and_operations),
		cmocka_unit_test(merging_keeps_everything_with_its_host),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
