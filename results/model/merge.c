#include "results/model/merge.h"

#include <stdlib.h>
#include <string.h>

void merge_renumber_hosts(const struct schema *schema, void *record, const int64_t *places)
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
				merge_renumber_hosts(field->schema, item, places);
			else if (field->kind == FIELD_POINTER && *(void **)item)
				merge_renumber_hosts(field->schema, *(void **)item, places);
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

void merge_shift_reference(struct point *point, int64_t places)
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
	if (part->hosts.count && !part->hosts.items[0].explanation) {
		part->hosts.items[0].explanation = part->explanation;
		part->explanation = NULL;
	}
	for (size_t i = 0; part->hosts.count == 1 && i < part->findings.count; i++)
		part->findings.items[i].host = 0;
	whole->lacks_parts |=
		part->comparison || part->trend || part->reproduction || part->later_keys;
	if (part->comparison || part->trend || part->reproduction)
		document_add_finding(whole, UNKNOWN_COUNT, FINDING_INPUT, true,
				     "%s: its %s is left out; show that file alone to see it", name,
				     part->comparison ? "comparison"
				     : part->trend    ? "trend"
						      : "reproduction");
	if (part->later_keys)
		document_add_finding(whole, UNKNOWN_COUNT, FINDING_INPUT, true,
				     "%s: some keys of a later release are left out", name);
	for (size_t i = 0; i < part->points.count; i++)
		merge_shift_reference(&part->points.items[i], (int64_t)whole->points.count);
	merge_name_sources(part, name);
	merge_renumber_hosts(&document_schema, part, places);
	for (const struct field *field = document_schema.fields; field->key; field++)
		if (field->is_list)
			move_items(field, (void *)((char *)whole + field->offset),
				   (void *)((char *)part + field->offset));
	whole->partial |= part->partial;

	document_clear(part);
	free(places);
}
