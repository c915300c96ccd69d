#include "results/analysis/reproduce.h"
#include "results/published/catalogue.h"

#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/map.h"
#include "common/parse.h"
#include "common/text.h"
#include "results/model/host.h"

#define ID_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789.-"
#define LONGEST_LINE 197 /* inih would read the rest as a line of its own */

struct entry_figure {
	int64_t size_bytes;
	int64_t processes;
	double ns;
	double low_ns, high_ns; /* the published range; NaN for none */
};

struct entry {
	struct host host;   /* its name is the id */
	struct point model; /* what all its figures share */
	LIST_OF(struct entry_figure) figures;
};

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

/* The files, on their way through inih. */
struct parser {
	struct document *doc;
	entry_filter *wanted;
	void *context;
	struct map ids;
	struct entry shared; /* the keys above the first [id], which hold for all its entries */
	struct entry entry;  /* it has no name before that */
	struct error *err;
	int rc;
};

static void clear_entry(struct entry *entry)
{
	schema_clear(&host_schema, &entry->host);
	schema_clear(&point_schema, &entry->model);
	free(entry->figures.items);
	entry->figures = (__typeof__(entry->figures)){ 0 };
}

static void add_entry(struct document *doc, const struct entry *entry)
{
	schema_copy(&host_schema, LIST_PUSH(doc->hosts), &entry->host);
	list_for_each(figure, entry->figures) {
		struct point *point = LIST_PUSH(doc->points);

		schema_copy(&point_schema, point, &entry->model);
		point->host = (int64_t)doc->hosts.count - 1;
		point->status = FIGURE_IMPORTED;
		point->config.processes = figure->processes;
		point->config.size_bytes = figure->size_bytes;
		point->switch_ns.median = figure->ns;
		config_fill_lat_ctx(&point->config);

		struct reproduced *row = agreement_add_row(doc, doc->points.count - 1);

		row->range_low_ns = figure->low_ns;
		row->range_high_ns = figure->high_ns;
	}
}

static int end_entry(struct parser *parser)
{
	const struct entry *entry = &parser->entry;

	if (!entry->host.name)
		return 0;
	if (!entry->figures.count || !entry->host.source || !host_label(&entry->host, "system"))
		return error_set(parser->err, -EINVAL, "[%s] needs a system, a source and a figure",
				 entry->host.name);
	if (!parser->wanted || parser->wanted(&entry->host, &entry->model, parser->context))
		add_entry(parser->doc, entry);
	return 0;
}

static int start_entry(struct parser *parser, const char *id)
{
	if (id[strspn(id, ID_CHARACTERS)])
		return error_set(parser->err, -EINVAL,
				 "an [id] has only a-z, digits, dots and hyphens");
	if ((*map_add(&parser->ids, id, 0))++)
		return error_set(parser->err, -EINVAL, "the id %s is taken", id);
	clear_entry(&parser->entry);
	schema_copy(&host_schema, &parser->entry.host, &parser->shared.host);
	schema_copy(&point_schema, &parser->entry.model, &parser->shared.model);
	parser->entry.host.name = alloc_string(id);
	return 0;
}

static int set_key(struct parser *parser, const char *id, const char *name, const char *value)
{
	if (*id && !text_equal(id, parser->entry.host.name) &&
	    (end_entry(parser) < 0 || start_entry(parser, id) < 0))
		return -EINVAL;

	const int index = choice_find(key_name, "key", name, parser->err);

	if (index < 0)
		return index;
	if (!*value)
		return error_set(parser->err, -EINVAL,
				 "%s has no value; leave out what is not stated", name);
	return keys[index].set(&keys[index], value, *id ? &parser->entry : &parser->shared,
			       parser->err);
}

static int handle_key(void *user, const char *id, const char *name, const char *value)
{
	struct parser *parser = user;

	if (parser->rc == 0)
		parser->rc = set_key(parser, id, name, value);
	return parser->rc == 0;
}

static int parse_file(const struct data_file *file, struct parser *parser)
{
	for (const char *line = file->text; *line; line += strspn(line, "\n")) {
		if (strcspn(line, "\n") > LONGEST_LINE)
			return error_set(parser->err, -EINVAL,
					 "%s: the line '%.30s...' has over %d bytes", file->name,
					 line, LONGEST_LINE);
		line += strcspn(line, "\n");
	}
	error_format(parser->err, "this is neither [id] nor key = value");

	const int line = ini_parse_string(file->text, handle_key, parser);

	if (line)
		return error_wrap(parser->err, -EINVAL, "%s:%d", file->name, line);
	return end_entry(parser) < 0 ? error_wrap(parser->err, -EINVAL, "%s", file->name) : 0;
}

int entries_parse(const struct data_file *files, size_t count, entry_filter *wanted, void *context,
		  struct document *doc, struct error *err)
{
	struct parser parser = { doc, wanted, context, .err = err };
	int rc = 0;

	schema_init(&host_schema, &parser.shared.host);
	schema_init(&point_schema, &parser.shared.model);
	for (size_t i = 0; i < count && rc == 0; i++) {
		rc = parse_file(&files[i], &parser);
		clear_entry(&parser.shared);
		clear_entry(&parser.entry);
	}
	map_free(&parser.ids);
	return rc;
}
