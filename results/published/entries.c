#include "results/published/catalogue.h"

#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/parse.h"
#include "common/text.h"
#include "results/model/host.h"

#define ID_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789.-"
#define LONGEST_LINE 197 /* inih would read the rest as a line of its own */

struct key;

typedef int key_setter(const struct key *key, const char *value, struct entry *entry,
		       struct error *err);

struct key {
	const char *name;
	key_setter *set;
	size_t offset; /* within the entry */
};

static int set_label(const struct key *key, const char *value, struct entry *entry,
		     UNUSED struct error *err)
{
	host_set_label(&entry->host, key->name, value);
	return 0;
}

static int set_string(const struct key *key, const char *value, struct entry *entry,
		      UNUSED struct error *err)
{
	char **field = (char **)((char *)entry + key->offset);

	free(*field);
	*field = alloc_string(value);
	return 0;
}

static int read_count(const char *text, int64_t *count, struct error *err)
{
	uint64_t value = 0;
	const int rc = parse_count(text, 1, INT32_MAX, &value, err);

	*count = (int64_t)value;
	return rc;
}

static int read_us(const char *text, double *ns, struct error *err)
{
	double us = NAN;
	const int rc = parse_number(text, &us, err);

	/* To a picosecond, so that 8.53 is 8530 and not the double next to it. */
	*ns = round(us * 1e6) / 1e3;
	return rc;
}

static int set_count(const struct key *key, const char *value, struct entry *entry,
		     struct error *err)
{
	return read_count(value, (int64_t *)((char *)entry + key->offset), err);
}

static int set_overhead(UNUSED const struct key *key, const char *value, struct entry *entry,
			struct error *err)
{
	return read_us(value, &entry->model.overhead_ns.median, err);
}

static int add_figure(UNUSED const struct key *key, const char *value, struct entry *entry,
		      struct error *err)
{
	struct entry_figure figure = { .low_ns = NAN, .high_ns = NAN };
	char words[6][32];
	uint64_t size_bytes;
	const int count = sscanf(value, "%31s %31s %31s %31s %31s %31s", words[0], words[1],
				 words[2], words[3], words[4], words[5]);

	if (!entry->host.name)
		return error_set(err, -EINVAL, "a figure belongs under an [id]");
	if (count != 3 && count != 5)
		return error_set(err, -EINVAL, "a figure is SIZE PROCESSES USEC [LOW HIGH]");
	if (parse_size(words[0], KIB, &size_bytes, err) < 0 ||
	    read_count(words[1], &figure.processes, err) < 0 ||
	    read_us(words[2], &figure.ns, err) < 0 ||
	    (count == 5 && (read_us(words[3], &figure.low_ns, err) < 0 ||
			    read_us(words[4], &figure.high_ns, err) < 0)))
		return -EINVAL;
	if (figure.ns < figure.low_ns || figure.ns > figure.high_ns)
		return error_set(err, -EINVAL, "%s is outside its own range", words[2]);
	figure.size_bytes = (int64_t)size_bytes;
	LIST_ADD(entry->figures, figure);
	return 0;
}

static const struct key keys[] = {
	{ "system", set_label },
	{ "cpu", set_string, offsetof(struct entry, host.cpu_model) },
	{ "arch", set_string, offsetof(struct entry, host.arch) },
	{ "kernel", set_string, offsetof(struct entry, host.kernel) },
	{ "processors", set_label },
	{ "clock", set_label },
	{ "source", set_string, offsetof(struct entry, host.source) },
	{ "command", set_label },
	{ "pinning", set_string, offsetof(struct entry, model.config.placement) },
	{ "sched", set_string, offsetof(struct entry, model.config.sched) },
	{ "priority", set_count, offsetof(struct entry, model.config.priority) },
	{ "rings", set_count, offsetof(struct entry, model.config.rings) },
	{ "governor", set_label },
	{ "isolation", set_label },
	{ "build_flags", set_label },
	{ "overhead", set_overhead },
	{ "notes", set_label },
	{ "figure", add_figure },
};

static const char *key_name(size_t index)
{
	return index < COUNT_OF(keys) ? keys[index].name : NULL;
}

/* One file, on its way through inih. */
struct parser {
	struct entries *entries;
	struct entry shared; /* the keys above the first [id], which hold for all its entries */
	struct entry *entry;
	struct error *err;
	int rc;
};

static int start_entry(struct parser *parser, const char *id)
{
	struct entries *entries = parser->entries;

	if (id[strspn(id, ID_CHARACTERS)])
		return error_set(parser->err, -EINVAL,
				 "an [id] has only a-z, digits, dots and hyphens");
	list_for_each(entry, entries->list)
		if (text_equal(entry->host.name, id))
			return error_set(parser->err, -EINVAL, "the id %s is taken", id);
	parser->entry = LIST_PUSH(entries->list);
	schema_copy(&host_schema, &parser->entry->host, &parser->shared.host);
	schema_copy(&point_schema, &parser->entry->model, &parser->shared.model);
	parser->entry->host.name = alloc_string(id);
	return 0;
}

static int set_key(struct parser *parser, const char *id, const char *name, const char *value)
{
	if (*id && !text_equal(id, parser->entry->host.name) && start_entry(parser, id) < 0)
		return -EINVAL;

	const int index = choice_find(key_name, "key", name, parser->err);

	if (index < 0)
		return index;
	if (!*value)
		return error_set(parser->err, -EINVAL,
				 "%s has no value; leave out what is not stated", name);
	return keys[index].set(&keys[index], value, parser->entry, parser->err);
}

static int handle_key(void *user, const char *id, const char *name, const char *value)
{
	struct parser *parser = user;

	if (parser->rc == 0)
		parser->rc = set_key(parser, id, name, value);
	return parser->rc == 0;
}

static void clear_entry(struct entry *entry)
{
	schema_clear(&host_schema, &entry->host);
	schema_clear(&point_schema, &entry->model);
	free(entry->figures.items);
}

static int parse_file(const struct data_file *file, struct entries *entries, struct error *err)
{
	const size_t first = entries->list.count;
	struct parser parser = { entries, .entry = &parser.shared, .err = err };

	for (const char *line = file->text; *line; line += strspn(line, "\n")) {
		if (strcspn(line, "\n") > LONGEST_LINE)
			return error_set(err, -EINVAL, "%s: the line '%.30s...' has over %d bytes",
					 file->name, line, LONGEST_LINE);
		line += strcspn(line, "\n");
	}
	schema_init(&host_schema, &parser.shared.host);
	schema_init(&point_schema, &parser.shared.model);
	error_format(err, "this is neither [id] nor key = value");

	const int line = ini_parse_string(file->text, handle_key, &parser);
	int rc = line ? error_wrap(err, -EINVAL, "%s:%d", file->name, line) : 0;

	clear_entry(&parser.shared);
	for (size_t i = first; i < entries->list.count && rc == 0; i++) {
		const struct entry *entry = &entries->list.items[i];

		if (!entry->figures.count || !entry->host.source ||
		    !host_label(&entry->host, "system"))
			rc = error_set(err, -EINVAL,
				       "%s: [%s] needs a system, a source and a figure", file->name,
				       entry->host.name);
	}
	return rc;
}

int entries_parse(const struct data_file *files, size_t count, struct entries *entries,
		  struct error *err)
{
	int rc = 0;

	*entries = (struct entries){ 0 };
	for (size_t i = 0; i < count && rc == 0; i++)
		rc = parse_file(&files[i], entries, err);
	return rc;
}

void entries_free(struct entries *entries)
{
	for (size_t i = 0; i < entries->list.count; i++)
		clear_entry(&entries->list.items[i]);
	free(entries->list.items);
	*entries = (struct entries){ 0 };
}
