#include "results/analysis/analysis.h"

#include <stdlib.h>
#include <string.h>

#include "results/analysis/host_verdict.h"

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
	struct dated *all = alloc_zeroed(doc->hosts.count, sizeof(*all));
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
	free(all);
	return is_history;
}

void document_analyse(struct document *doc)
{
	for (size_t i = 0; i < doc->hosts.count; i++)
		LIST_ADD_RECORD(doc->analysis.hosts, &host_analysis_schema)->verdict =
			host_verdict(doc, &doc->hosts.items[i]);
	host_names_fill(doc);
	size_costs_find(doc);
	best_pairs_find(doc);

	/* There the hosts are two sides or several nights, and no fleet. */
	if (!doc->comparison && !doc->trend && !doc->reproduction && !find_history(doc)) {
		fleet_rank(doc);
		odd_settings_find(doc);
	}
}
