#include "results/analysis/analysis.h"

#include <stdlib.h>
#include <string.h>

/* What tells a host from others of its name, in the order in which they are tried. */
enum trait {
	TRAIT_NAME,
	TRAIT_CAPTION,
	TRAIT_FILE,
	TRAIT_SOURCE,
	TRAIT_KERNEL,
	TRAIT_COUNT,
};

static const char *trait_of(const struct host *host, enum trait trait)
{
	const char *slash = host->source ? strrchr(host->source, '/') : NULL;
	const char *const traits[TRAIT_COUNT] = { host->name, host_label(host, "caption"),
						  slash && slash[1] ? slash + 1 : host->source,
						  host->source, host->kernel };

	return traits[trait];
}

/* The count of the hosts that have both the name of this one and `trait`. */
static size_t *count_of(struct map *counts, const struct host *host, const char *trait)
{
	SCOPED_FREE char *key = alloc_printf("%zu:%s%s", host->name ? strlen(host->name) + 1 : 0,
					     host->name ?: "", trait);

	return map_add(counts, key, 0);
}

/* Names each host that is still without a name, if the trait tells it from its namesakes. */
static void name_by(struct document *doc, enum trait trait)
{
	SCOPED(map_free) struct map counts = { 0 };

	list_for_each(host, doc->hosts)
		if (trait_of(host, trait))
			++*count_of(&counts, host, trait_of(host, trait));
	list_for_each(host, doc->hosts) {
		char **name = &doc->analysis.hosts.items[host - doc->hosts.items].name;
		const char *own = trait_of(host, trait);

		if (!*name && own && *count_of(&counts, host, own) == 1)
			*name = host->name && trait != TRAIT_NAME
					? alloc_printf("%s (%s)", host->name, own)
					: alloc_string(own);
	}
}

static void host_names_fill(struct document *doc)
{
	for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
		name_by(doc, trait);
	for (size_t i = 0; i < doc->hosts.count; i++)
		if (!doc->analysis.hosts.items[i].name)
			doc->analysis.hosts.items[i].name =
				alloc_printf("%s #%zu", doc->hosts.items[i].name ?: "host", i + 1);
}

static bool is_uncertain(const struct point *point)
{
	return !point_is_trusted(point) || point->contended || point->below_resolution;
}

/* The rise of a switch's cost over that of the same configuration with no working set. */
static void size_costs_find(struct document *doc)
{
	/* With no working set, every kind of access is the same. */
	SCOPED(config_index_free)
	struct config_index index = { AXES_ALL & ~AXIS_BIT(AXIS_SIZE) & ~AXIS_BIT(AXIS_ACCESS),
				      .by_host = true };
	const struct point *points = doc->points.items;
	SCOPED_FREE size_t *bases = alloc_zeroed(doc->points.count, sizeof(*bases));

	/* Backwards, so that of equal points the first is the base. */
	for (size_t i = doc->points.count; i--;)
		if (points[i].config.size_bytes == 0 && point_is_measured(&points[i]))
			bases[config_index_add(&index, &points[i])] = i;
	for (size_t i = 0; i < doc->points.count; i++) {
		const struct point *point = &points[i];
		const size_t number = config_index_find(&index, point);

		if (number == CONFIG_NONE || point->config.size_bytes <= 0 ||
		    !point_is_measured(point))
			continue;

		const struct point *base = &points[bases[number]];
		const struct size_cost cost = { (int64_t)i, base - points,
						point->switch_ns.median - base->switch_ns.median,
						is_uncertain(point) || is_uncertain(base) };

		if (!isnan(cost.rise_ns))
			LIST_ADD(doc->analysis.size_costs, cost);
	}
}

static int compare_costs(const void *left, const void *right)
{
	const struct size_cost *a = left, *b = right;

	return (a->point > b->point) - (a->point < b->point);
}

const struct size_cost *size_cost_of(const struct document *doc, const struct point *point)
{
	const struct size_cost key = { point - doc->points.items };
	const size_t count = doc->analysis.size_costs.count;

	return count ? bsearch(&key, doc->analysis.size_costs.items, count, sizeof(key),
			       compare_costs)
		     : NULL;
}

int64_t size_cost_cache_passed(const struct document *doc, const struct point *point)
{
	const struct host *host = &doc->hosts.items[point->host];
	const double bytes = (double)point->config.processes * (double)point->config.size_bytes;
	int64_t passed = 0;

	list_for_each(cache, host->caches)
		if (cache->size_bytes > 0 && bytes > (double)cache->size_bytes)
			passed = MAX(passed, cache->level);
	return passed;
}

struct groups best_pair_matrices(const struct document *doc)
{
	const axis_set of_the_pair = AXIS_BIT(AXIS_CPUS) | AXIS_BIT(AXIS_PLACEMENT);
	SCOPED_LIST struct selection cells = selection_of(doc, true);

	return selection_split(&cells, selection_dimensions(&cells) & ~of_the_pair, true);
}

static void add_best_pair(struct document *doc, const struct selection *cells)
{
	struct best_pair *best = LIST_ADD_RECORD(doc->analysis.best_pairs, &best_pair_schema);

	best->host = cells->points.items[0]->host;
	selection_for_each(point, cells) {
		if (point_is_trusted(point) && point->member_cpus.count >= 2 &&
		    point->hop_ns.median < fmin(best->hop_ns, INFINITY)) {
			best->point = point - doc->points.items;
			best->hop_ns = point->hop_ns.median;
		}
	}
	for (size_t i = 0; best->point != UNKNOWN_COUNT && i < 2; i++)
		LIST_ADD(best->cpus, doc->points.items[best->point].member_cpus.items[i]);
}

#define LEAST_RESULTS 3
#define HISTORY_S (12 * 3600.0) /* namesakes that are closer in time may be clones in a fleet */

struct dated {
	const char *name;
	double started_s;
};

static int compare_dated(const void *left, const void *right)
{
	const struct dated *a = left, *b = right;
	const int order = strcmp(a->name, b->name);

	return order ? order : (a->started_s > b->started_s) - (a->started_s < b->started_s);
}

/* Sets most_results. True if the "hosts" are the nights of one host, or of a few. */
static bool find_history(struct document *doc)
{
	SCOPED_FREE struct dated *all = alloc_zeroed(doc->hosts.count, sizeof(*all));
	size_t count = 0;
	bool is_history = false;

	for (size_t i = 0; i < doc->hosts.count; i++) {
		all[count] = (struct dated){ doc->hosts.items[i].name,
					     document_time_s(doc->hosts.items[i].started) };
		count += all[count].name && !isnan(all[count].started_s);
	}
	qsort(all, count, sizeof(*all), compare_dated);
	for (size_t first = 0, last = 0; last < count; last++) {
		first = strcmp(all[first].name, all[last].name) ? last : first;
		if (last - first + 1 < LEAST_RESULTS)
			continue;
		doc->analysis.most_results =
			MAX(doc->analysis.most_results, (int64_t)(last - first + 1));
		is_history |= all[last].started_s - all[first].started_s > HISTORY_S;
	}
	return is_history;
}

void document_analyse(struct document *doc)
{
	SCOPED(groups_free) struct groups matrices = best_pair_matrices(doc);

	for (size_t i = 0; i < doc->hosts.count; i++)
		LIST_ADD_RECORD(doc->analysis.hosts, &host_analysis_schema)->verdict =
			host_verdict(doc, &doc->hosts.items[i]);
	host_names_fill(doc);
	size_costs_find(doc);
	list_for_each(cells, matrices.list)
		add_best_pair(doc, cells);

	/* There the hosts are two sides or several nights, and no fleet. */
	if (!doc->comparison && !doc->trend && !doc->reproduction && !find_history(doc))
		fleet_analyse(doc);
}
