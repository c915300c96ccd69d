/* Among three hosts or more: the settings in which a host differs from most of the others. */
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "results/analysis/analysis.h"

/* Borrows its strings. */
struct setting {
	const char *kind, *name, *value;
	size_t host;
};

struct settings {
	LIST_OF(struct setting) list;
};

static void add(struct settings *settings, struct setting setting)
{
	if (setting.name && setting.value)
		LIST_ADD(settings->list, setting);
}

static void add_labels(struct settings *settings, const char *kind, struct labels labels,
		       size_t host)
{
	list_for_each(label, labels)
		add(settings, (struct setting){ kind, label->key, label->value, host });
}

static void collect(struct settings *settings, const struct host *host, size_t index)
{
	add(settings, (struct setting){ "host", "kernel", host->kernel, index });
	add(settings, (struct setting){ "host", "cpu_model", host->cpu_model, index });
	list_for_each(check, host->checks)
		add(settings, (struct setting){ "check", check->id,
						check_status_name(check->status), index });
	add_labels(settings, "fact", LABELS(host->facts), index);
	add_labels(settings, "mitigation", LABELS(host->mitigations), index);
	add_labels(settings, "label", LABELS(host->labels), index);
}

static int compare_names(const struct setting *a, const struct setting *b)
{
	const int order = strcmp(a->kind, b->kind);

	return order ? order : strcmp(a->name, b->name);
}

static int compare_settings(const void *left, const void *right)
{
	const struct setting *a = left, *b = right;
	const int order = compare_names(a, b);

	return order ? order : strcmp(a->value, b->value);
}

/* The values of one setting are sorted, so one that most hosts have is in the middle. */
static void find_minority(const struct setting *same, size_t count, struct host_analysis *hosts)
{
	const char *usual = same[count / 2].value;
	size_t agreeing = 0;

	for (size_t i = 0; i < count; i++)
		agreeing += text_equal(same[i].value, usual);
	for (size_t i = 0; 2 * agreeing > count && i < count; i++)
		if (!text_equal(same[i].value, usual))
			LIST_ADD(hosts[same[i].host].odd_settings,
				 ((struct odd_setting){
					 alloc_string(same[i].kind), alloc_string(same[i].name),
					 alloc_string(same[i].value), alloc_string(usual) }));
}

void odd_settings_find(struct document *doc)
{
	struct settings settings = { 0 };

	for (size_t i = 0; i < doc->hosts.count; i++)
		collect(&settings, &doc->hosts.items[i], i);

	struct setting *all = settings.list.items;

	if (all)
		qsort(all, settings.list.count, sizeof(*all), compare_settings);
	for (size_t first = 0, end = 0; all && first < settings.list.count; first = end) {
		while (end < settings.list.count && compare_names(&all[first], &all[end]) == 0)
			end++;
		find_minority(all + first, end - first, doc->analysis.hosts.items);
	}
	free(all);
}
