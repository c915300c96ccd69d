/* How each host stands to the others: in its figures, and in its settings. */
#include "results/analysis/analysis.h"

#include <stdlib.h>
#include <string.h>

#include "common/quantile.h"
#include "common/text.h"

#define ODD_SPREADS 3.0 /* times the median distance of a host from the median */

struct ratios {
	LIST_OF(double) list; /* one for each configuration that the host shares */
};

/*
 * What a file does not state matches anything, and so does the method, which is meant to give the
 * same figure; unless a host itself has points that differ in it.
 */
axis_set fleet_dimensions(const struct selection *selection, const struct groups *hosts)
{
	axis_set matched = selection_dimensions(selection) & ~AXIS_BIT(AXIS_METHOD);

	for (size_t i = 0; i < selection->points.count; i++)
		matched &= config_stated(selection->points.items[i]);
	for (size_t i = 0; i < hosts->list.count; i++)
		matched |= selection_dimensions(&hosts->list.items[i]);
	return matched;
}

/* Of two hosts the first is the reference, and of more their median. */
static void add_ratios(const struct groups *hosts, const struct selection *config, bool hop,
		       struct ratios *ratios)
{
	SCOPED(groups_free) struct groups by_host = selection_split(config, 0, true);
	SCOPED_FREE double *values = alloc_zeroed(by_host.list.count, sizeof(*values));
	SCOPED_FREE int64_t *owners = alloc_zeroed(by_host.list.count, sizeof(*owners));
	size_t count = 0;

	for (size_t i = 0; i < by_host.list.count; i++) {
		const struct point *point = groups_first(&by_host, i);

		owners[count] = point->host;
		values[count] = point_headline(point)->median;
		count += point_is_trusted(point) && !point->contended &&
			 point_headline_is_hop(point) == hop && values[count] > 0;
	}
	if (count >= MIN(hosts->list.count, 3)) {
		const double reference = hosts->list.count == 2
						 ? values[owners[0] != groups_first(hosts, 0)->host]
						 : quantile_median(values, count);

		for (size_t i = 0; i < count; i++)
			LIST_ADD(ratios[owners[i]].list, values[i] / reference);
	}
}

static void judge(struct analysis *analysis, const struct ratios *ratios)
{
	struct host_analysis *hosts = analysis->hosts.items;
	SCOPED_LIST LIST_OF(double) distances = { 0 };

	for (size_t i = 0; i < analysis->hosts.count; i++) {
		if (!ratios[i].list.count)
			continue;
		hosts[i].ratio = quantile_median(ratios[i].list.items, ratios[i].list.count);
		hosts[i].shared_points = (int64_t)ratios[i].list.count;
		LIST_ADD(distances, fabs(log(hosts[i].ratio)));
	}

	const double bound = fmax(log(FLEET_ALIKE_RATIO),
				  ODD_SPREADS * quantile_median(distances.items, distances.count));

	for (size_t i = 0; distances.count > 2 && i < analysis->hosts.count; i++)
		hosts[i].odd = fabs(log(hosts[i].ratio)) > bound;
}

static void rank_hosts(struct document *doc)
{
	SCOPED_LIST struct selection points = selection_of(doc, false);
	SCOPED(groups_free) struct groups hosts = selection_split(&points, 0, true);
	SCOPED(groups_free)
	struct groups configs = selection_split(&points, fleet_dimensions(&points, &hosts), false);
	SCOPED_FREE struct ratios *ratios = alloc_zeroed(doc->hosts.count, sizeof(*ratios));

	for (size_t i = 0; hosts.list.count > 1 && i < configs.list.count; i++) {
		add_ratios(&hosts, &configs.list.items[i], false, ratios);
		add_ratios(&hosts, &configs.list.items[i], true, ratios);
	}
	judge(&doc->analysis, ratios);
	for (size_t i = 0; i < doc->hosts.count; i++)
		free(ratios[i].list.items);
}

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

static int compare_values(const struct setting *a, const struct setting *b)
{
	return (text_equal(a->kind, "fact") ? fact_compare : strcmp)(a->value, b->value);
}

static int compare_settings(const void *left, const void *right)
{
	const struct setting *a = left, *b = right;
	const int order = compare_names(a, b);

	return order ?: compare_values(a, b);
}

/* The values of one setting are sorted, so one that most hosts have is in the middle. */
static void find_minority(const struct setting *same, size_t count, struct host_analysis *hosts)
{
	const struct setting *usual = &same[count / 2];
	size_t agreeing = 0;

	for (size_t i = 0; i < count; i++)
		agreeing += compare_values(&same[i], usual) == 0;
	for (size_t i = 0; 2 * agreeing > count && i < count; i++)
		if (compare_values(&same[i], usual) != 0)
			LIST_ADD(hosts[same[i].host].odd_settings,
				 ((struct odd_setting){ alloc_string(same[i].kind),
							alloc_string(same[i].name),
							alloc_string(same[i].value),
							alloc_string(usual->value) }));
}

void fleet_analyse(struct document *doc)
{
	SCOPED_LIST struct settings settings = { 0 };

	rank_hosts(doc);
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
}
