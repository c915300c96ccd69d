#include "results/published/catalogue.h"

#include <string.h>

#include "common/text.h"
#include "results/analysis/reproduce.h"

#define SUGGESTIONS 3

static const struct data_file files[] = {
#include "published.inc"
};

static void add_figure(struct document *doc, const struct entry *entry,
		       const struct entry_figure *figure)
{
	struct point *point = LIST_ADD_RECORD(doc->points, &point_schema);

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

static void add_entry(struct document *doc, const struct entry *entry)
{
	schema_copy(&host_schema, LIST_ADD_RECORD(doc->hosts, &host_schema), &entry->host);
	list_for_each(figure, entry->figures)
		add_figure(doc, entry, figure);
}

static bool mentions(const struct entry *entry, const char *word)
{
	const struct host *host = &entry->host;
	const char *const texts[] = { host->name,
				      host->cpu_model,
				      host->arch,
				      host->kernel,
				      host->source,
				      entry->model.config.placement,
				      entry->model.config.sched };

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (texts[i] && strcasestr(texts[i], word))
			return true;
	list_for_each(label, host->labels)
		if (strcasestr(label->value, word))
			return true;
	return false;
}

int catalogue_search(const struct word_list *words, struct document *doc, struct error *err)
{
	SCOPED(entries_free) struct entries entries;
	const int rc = entries_parse(files, COUNT_OF(files), &entries, err);

	for (size_t i = 0; i < entries.list.count && rc == 0; i++) {
		size_t found = 0;

		while (found < words->count &&
		       mentions(&entries.list.items[i], words->items[found]))
			found++;
		if (found == words->count)
			add_entry(doc, &entries.list.items[i]);
	}
	return rc;
}

int catalogue_find(const char *id, struct document *doc, struct error *err)
{
	struct nearest nearest = { .typed = id };
	SCOPED(entries_free) struct entries entries;
	int rc = entries_parse(files, COUNT_OF(files), &entries, err);

	for (size_t i = 0; i < entries.list.count && rc == 0; i++) {
		choice_offer(&nearest, entries.list.items[i].host.name);
		if (text_equal(entries.list.items[i].host.name, id))
			add_entry(doc, &entries.list.items[i]);
	}
	if (rc == 0 && !doc->hosts.count && nearest.best)
		rc = error_set(err, -ENOENT, "did you mean '%s'?", nearest.best);
	else if (rc == 0 && !doc->hosts.count)
		rc = error_set(err, -ENOENT, "'ctxbench published' lists the ids");
	return rc;
}

/* Sources often name the brand alone. */
static const char *maker_of(const char *cpu)
{
	static const char *const brands[][2] = {
		{ "AMD", "AMD" },	{ "Ryzen", "AMD" },   { "EPYC", "AMD" },
		{ "Athlon", "AMD" },	{ "Intel", "Intel" }, { "Xeon", "Intel" },
		{ "Pentium", "Intel" },
	};

	for (size_t i = 0; cpu && i < COUNT_OF(brands); i++)
		if (strcasestr(cpu, brands[i][0]))
			return brands[i][1];
	return NULL;
}

/* The architecture counts most, then the CPU's maker and name, then how recent the kernel is. */
static unsigned likeness(const struct entry *entry, const struct host *host)
{
	const struct host *theirs = &entry->host;

	if (!theirs->arch || !host->arch ||
	    !text_equal(conditions_arch_family(theirs->arch), conditions_arch_family(host->arch)))
		return 0;

	unsigned score = text_equal(theirs->arch, host->arch) ? 1000 : 1;
	SCOPED_FREE char *model = alloc_string(host->cpu_model);

	if (maker_of(model) && text_equal(maker_of(model), maker_of(theirs->cpu_model)))
		score += 100;
	for (char *rest = model; rest && theirs->cpu_model;) {
		const char *word = strsep(&rest, " ()@");

		score += strlen(word) > 3 && strcasestr(theirs->cpu_model, word) ? 50 : 0;
	}
	return score + (theirs->kernel ? (unsigned)MIN(strtoul(theirs->kernel, NULL, 10), 49) : 0);
}

char *catalogue_nearest(const struct host *host)
{
	struct text nearest = { 0 };
	SCOPED(entries_free) struct entries entries;
	const bool is_read =
		entries_parse(files, COUNT_OF(files), &entries, &(struct error){ "" }) == 0;
	SCOPED_FREE bool *taken = alloc_zeroed(entries.list.count, sizeof(*taken));

	for (size_t rank = 0; is_read && rank < SUGGESTIONS; rank++) {
		const struct entry *best = NULL;
		unsigned best_score = 0;

		for (size_t i = 0; i < entries.list.count; i++) {
			const unsigned score =
				taken[i] ? 0 : likeness(&entries.list.items[i], host);

			if (score > best_score) {
				best = &entries.list.items[i];
				best_score = score;
			}
		}
		if (!best)
			break;
		taken[best - entries.list.items] = true;
		text_add_item(&nearest, ", ", "%s (%s)", best->host.name,
			      best->host.cpu_model ?: host_label(&best->host, "system"));
	}
	return text_take(&nearest);
}
