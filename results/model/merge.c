#include "results/model/merge.h"

#include <stdlib.h>
#include <string.h>

#include "results/formats/input/import.h"
#include "results/formats/input/reader.h"

/* Replaces each host index i, at any depth, by `places[i]`. */
static void renumber_hosts(const struct schema *schema, void *record, const int64_t *places)
{
	for (const struct field *field = schema->fields; field->key; field++) {
		if (!field->schema && !field_is_host_index(field))
			continue;

		void *member = (char *)record + field->offset;
		const struct any_list items = field->is_list ? *(struct any_list *)member
							     : (struct any_list){ member, 1 };

		for (size_t i = 0; i < items.count; i++) {
			void *item = items.items + i * field_item_bytes(field);

			if (field->kind == FIELD_RECORD)
				renumber_hosts(field->schema, item, places);
			else if (field->kind == FIELD_POINTER && *(void **)item)
				renumber_hosts(field->schema, *(void **)item, places);
			else if (field->kind == FIELD_COUNT && *(int64_t *)item != UNKNOWN_COUNT)
				*(int64_t *)item = places[*(int64_t *)item];
		}
	}
}

static void move_items(const struct field *field, struct any_list *to, struct any_list *from)
{
	const size_t bytes = field_item_bytes(field);

	for (size_t i = 0; i < from->count; i++)
		memcpy(any_list_append(to, field), from->items + bytes * i, bytes);
	from->count = 0;
}

/* A point and its reference are of one host, and so move together. */
static void shift_reference(struct point *point, int64_t places)
{
	if (point->versus && point->versus->point != UNKNOWN_COUNT)
		point->versus->point = MAX(point->versus->point + places, UNKNOWN_COUNT);
}

void merge_name_sources(struct document *doc, const char *name)
{
	for (size_t i = 0; i < doc->hosts.count; i++)
		if (!doc->hosts.items[i].source)
			doc->hosts.items[i].source = alloc_string(name);
}

void merge_documents(struct document *whole, struct document *part, const char *name)
{
	int64_t *places = alloc_zeroed(part->hosts.count, sizeof(*places));

	/* Beside other files, what held for the whole of this one holds for its hosts. */
	for (size_t i = 0; i < part->hosts.count; i++) {
		struct host *host = &part->hosts.items[i];

		places[i] = (int64_t)(whole->hosts.count + i);
		host->strict |= part->strict;
		host->require_tuned |= part->kind == DOCUMENT_CHECKS;
		if (!host->started)
			host->started = alloc_string(document_host_started(part, host));
	}
	if (part->hosts.count && !part->hosts.items[0].validation) {
		part->hosts.items[0].validation = part->validation;
		part->validation = NULL;
	}
	for (size_t i = 0; part->hosts.count == 1 && i < part->findings.count; i++)
		part->findings.items[i].host = 0;
	if (part->comparison || part->trend || part->reproduction)
		document_add_finding(whole, UNKNOWN_COUNT, FINDING_INPUT, true,
				     "%s: its %s is left out; show that file alone to see it", name,
				     part->comparison ? "comparison"
				     : part->trend    ? "trend"
						      : "reproduction");
	for (size_t i = 0; i < part->points.count; i++)
		shift_reference(&part->points.items[i], (int64_t)whole->points.count);
	merge_name_sources(part, name);
	renumber_hosts(&document_schema, part, places);
	for (const struct field *field = document_schema.fields; field->key; field++)
		if (field->is_list)
			move_items(field, (void *)((char *)whole + field->offset),
				   (void *)((char *)part + field->offset));
	whole->partial |= part->partial;

	document_clear(part);
	free(places);
}

/* For each host, whether it is fully named and has nothing but runs of the original's. */
static bool *find_result_file_hosts(const struct document *doc)
{
	bool *found = alloc_zeroed(doc->hosts.count, sizeof(*found));

	for (size_t i = 0; i < doc->points.count; i++) {
		const struct host *host = &doc->hosts.items[doc->points.items[i].host];

		found[doc->points.items[i].host] =
			host->name && host->kernel && host->arch && !host->checks.count;
	}
	list_for_each(point, doc->points)
		found[point->host] &= point->status == FIGURE_IMPORTED && point->runs.count &&
				      text_equal(point->config.method, "lat_ctx");
	return found;
}

static void note_joined_hosts(struct document *doc, const size_t *file_counts)
{
	for (size_t i = 0; i < doc->hosts.count; i++)
		if (file_counts[i] > 1)
			document_add_finding(doc, (int64_t)i, FINDING_INPUT, false,
					     "%zu files name the same host and kernel, so their "
					     "figures are taken for runs of the same points",
					     file_counts[i]);
}

void merge_repeated_hosts(struct document *doc)
{
	bool *joinable = find_result_file_hosts(doc);
	int64_t *places = alloc_zeroed(doc->hosts.count, sizeof(*places));
	size_t *file_counts = alloc_zeroed(doc->hosts.count, sizeof(*file_counts));
	struct import import = { .doc = doc };
	struct document old;

	schema_init(&document_schema, &old);
	memcpy(&old.hosts, &doc->hosts, sizeof(old.hosts));
	memcpy(&old.points, &doc->points, sizeof(old.points));
	memset(&doc->hosts, 0, sizeof(doc->hosts));
	memset(&doc->points, 0, sizeof(doc->points));
	for (size_t i = 0; i < old.hosts.count; i++) {
		char *own = joinable[i] ? NULL : alloc_printf("%zu", i);

		places[i] = import_host(&import, &old.hosts.items[i], own);
		file_counts[places[i]]++;
		free(own);
	}
	renumber_hosts(&document_schema, doc, places);
	for (size_t i = 0; i < old.points.count; i++) {
		struct point *point = &old.points.items[i];

		point->host = places[point->host];
		if (file_counts[point->host] == 1) {
			shift_reference(point, (int64_t)doc->points.count - (int64_t)i);
			LIST_ADD(doc->points, *point);
			schema_init(&point_schema, point);
		}
		for (size_t j = 0; j < point->runs.count; j++)
			import_run(&import, point, point->runs.items[j]);
	}
	import_finish(&import);
	note_joined_hosts(doc, file_counts);
	import_warn_of_spread(doc, file_counts);
	document_clear(&old);
	free(file_counts);
	free(places);
	free(joinable);
}
