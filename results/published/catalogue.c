#include "results/published/catalogue.h"

#include <string.h>

#include "common/text.h"
#include "results/analysis/reproduce.h"

#define SUGGESTIONS 3

static const struct data_file files[] = {
#include "published.inc"
};

static bool mentions(const struct host *host, const struct point *model, const char *word)
{
	const char *const texts[] = { host->name,	  host->cpu_model, host->arch,
				      host->kernel,	  host->source,	   model->config.placement,
				      model->config.sched };

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (texts[i] && strcasestr(texts[i], word))
			return true;
	list_for_each(label, host->labels)
		if (strcasestr(label->value, word))
			return true;
	return false;
}

static bool mentions_all(const struct host *host, const struct point *model, void *words)
{
	list_for_each(word, *(const struct word_list *)words)
		if (!mentions(host, model, *word))
			return false;
	return true;
}

int catalogue_search(const struct word_list *words, struct document *doc, struct error *err)
{
	return entries_parse(files, COUNT_OF(files), mentions_all, (void *)words, doc, err);
}

static bool has_id(const struct host *host, UNUSED const struct point *model, void *id)
{
	return text_equal(host->name, id);
}

int catalogue_find(const char *id, struct document *doc, struct error *err)
{
	SCOPED(document_clear) struct document all = { 0 };
	struct nearest nearest = { .typed = id };
	const int rc = entries_parse(files, COUNT_OF(files), has_id, (void *)id, doc, err);

	if (rc < 0 || doc->hosts.count)
		return rc;
	entries_parse(files, COUNT_OF(files), NULL, NULL, &all, err);
	list_for_each(host, all.hosts)
		choice_offer(&nearest, host->name);
	return nearest.best ? error_set(err, -ENOENT, "did you mean '%s'?", nearest.best)
			    : error_set(err, -ENOENT, "'ctxbench published' lists the ids");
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
static unsigned likeness(const struct host *theirs, const struct host *host)
{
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
	SCOPED(document_clear) struct document all = { 0 };
	struct text nearest = { 0 };

	entries_parse(files, COUNT_OF(files), NULL, NULL, &all, &(struct error){ "" });

	SCOPED_FREE bool *taken = alloc_zeroed(all.hosts.count, sizeof(*taken));

	for (size_t rank = 0; rank < SUGGESTIONS; rank++) {
		const struct host *best = NULL;

		list_for_each(theirs, all.hosts)
			if (!taken[theirs - all.hosts.items] &&
			    likeness(theirs, host) > (best ? likeness(best, host) : 0))
				best = theirs;
		if (!best)
			break;
		taken[best - all.hosts.items] = true;
		text_add_item(&nearest, ", ", "%s (%s)", best->name,
			      best->cpu_model ?: host_label(best, "system"));
	}
	return text_take(&nearest);
}
