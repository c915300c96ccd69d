/* Prometheus's text format, as the node exporter's textfile collector reads it. */
#include <string.h>

#include "common/map.h"
#include "results/formats/format.h"
#include "results/views/names.h"
#include "results/views/view.h"

/* A metric gives up to three series: its value, and the two ends of its 95% CI. */
static const struct part {
	const char *suffix;
	const char *help;
	size_t offset;
} parts[] = {
	{ "", "", offsetof(struct metric, value) },
	{ "_low", " The low end of its 95% CI.", offsetof(struct metric, low) },
	{ "_high", " The high end of its 95% CI.", offsetof(struct metric, high) },
};

static void add_label(struct text *text, const char *key, const char *value)
{
	SCOPED_FREE char *printable = printable_copy(value);

	text_add_item(text, ",", "%s=\"", key);
	for (const char *at = printable; *at;) {
		const size_t plain = strcspn(at, "\\\"");

		text_add_bytes(text, at, plain);
		at += plain;
		if (*at)
			text_add(text, "\\%c", *at++);
	}
	text_add_bytes(text, "\"", 1);
}

/* A series may appear only once, so one that would repeat is numbered. */
static char *labels_of(const struct document *doc, const struct metric *metric, struct map *seen)
{
	struct text labels = { 0 };

	if (document_host(doc, metric->host))
		add_label(&labels, "host", host_name(doc, metric->host));
	list_for_each(label, metric->labels)
		add_label(&labels, label->key, label->value);

	SCOPED_FREE char *series = alloc_printf("%s %s", metric->name, text_string(&labels));
	const size_t count = ++*map_add(seen, series, 0);

	if (count > 1)
		text_add_item(&labels, ",", "repeat=\"%zu\"", count);
	return text_take(&labels);
}

/* `labels` is NULL for a metric that is left out. */
static void put_part(FILE *out, const struct metrics *metrics, char *const *labels,
		     const struct metric *first, const struct part *part)
{
	const bool is_time = TEXT_MATCHES(first->name, "*_ns");
	const int stem = (int)(strlen(first->name) - (is_time ? strlen("_ns") : 0));
	SCOPED_FREE char *name = alloc_printf("%.*s%s%s", stem, first->name, part->suffix,
					      is_time ? "_seconds" : "");
	bool begun = false;

	for (size_t i = 0; i < metrics->list.count; i++) {
		const struct metric *metric = &metrics->list.items[i];
		const double value = *(const double *)((const char *)metric + part->offset);

		if (!labels[i] || !isfinite(value) || !text_equal(metric->name, first->name))
			continue;
		if (!begun)
			fprintf(out, "# HELP %s %s%s\n# TYPE %s gauge\n", name, first->help,
				part->help, name);
		begun = true;
		fprintf(out, *labels[i] ? "%s{%s} %.10g\n" : "%s%s %.10g\n", name, labels[i],
			is_time ? value / (double)NS_PER_S : value);
	}
}

int prometheus_write(FILE *out, const struct document *doc, UNUSED struct error *err)
{
	SCOPED(map_free) struct map series = { 0 }, families = { 0 };
	SCOPED(metrics_free) struct metrics metrics = { 0 };

	views_metrics(doc, &metrics);

	struct word_list labels = { alloc_zeroed(metrics.list.count, sizeof(char *)),
				    metrics.list.count };

	for (size_t i = 0; i < labels.count; i++)
		if (isfinite(metrics.list.items[i].value))
			labels.items[i] = labels_of(doc, &metrics.list.items[i], &series);

	/* All the series of a family must be together. */
	list_for_each(metric, metrics.list) {
		if ((*map_add(&families, metric->name, 0))++)
			continue;
		for (size_t part = 0; part < COUNT_OF(parts); part++)
			put_part(out, &metrics, labels.items, metric, &parts[part]);
	}
	list_free_words(&labels);
	return 0;
}
