#include "results/formats/input/import.h"

#include <stdlib.h>
#include <string.h>

#include "common/limits.h"
#include "common/quantile.h"
#include "common/text.h"
#include "common/units.h"
#include "results/formats/input/reader.h"
#include "results/model/merge.h"

/* The highest run over the lowest. LMbench's usual 15% either way makes 1.35. */
#define WIDEST_SPREAD 1.5

/* With its length, so that no two lists of parts make one key. */
static void add_to_key(struct text *key, const char *part)
{
	text_add(key, "%zu:%s", part ? strlen(part) : 0, part ? part : "");
}

int64_t import_host(struct import *import, const struct host *host, const char *distinction)
{
	const char *const parts[] = { host->name, host->kernel, host->arch, host->cpu_model,
				      distinction };
	struct document *doc = import->doc;
	struct text key = { 0 };

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		add_to_key(&key, parts[i]);
	list_for_each(label, host->labels) {
		add_to_key(&key, label->key);
		add_to_key(&key, label->value);
	}

	const size_t index = *map_add(&import->hosts, key.bytes, doc->hosts.count);

	if (index == doc->hosts.count)
		schema_copy(&host_schema, LIST_ADD_RECORD(doc->hosts, &host_schema), host);
	text_free(&key);
	return (int64_t)index;
}

static size_t find_configuration(const struct import *import, const struct point *configuration)
{
	const size_t number = config_index_find(&import->configurations, configuration);
	struct point other = *configuration;

	if (number != CONFIG_NONE || configuration->config.rings > 1)
		return number;

	/* A log often shows the command for only some of its blocks, and -P 1 is the default. */
	other.config.rings = configuration->config.rings == 1 ? UNKNOWN_COUNT : 1;
	return config_index_find(&import->configurations, &other);
}

struct point *import_run(struct import *import, const struct point *configuration, struct run run)
{
	struct document *doc = import->doc;

	import->configurations.axes = AXES_ALL;
	import->configurations.by_host = true;

	size_t number = find_configuration(import, configuration);

	if (number >= import->points.count) {
		struct point *point = LIST_ADD_RECORD(doc->points, &point_schema);
		struct point without_runs = *configuration;

		without_runs.runs.count = 0;
		without_runs.status = FIGURE_IMPORTED;
		schema_copy(&point_schema, point, &without_runs);
		number = config_index_add(&import->configurations, point);
		LIST_ADD(import->points, doc->points.count - 1);
	}

	struct point *owner = &doc->points.items[import->points.items[number]];

	import->run_count++;
	LIST_ADD(owner->runs, run);
	return owner;
}

int import_check_limits(const struct import *import, struct error *err)
{
	const struct document *doc = import->doc;

	if (doc->points.count + doc->ops.count <= LIMIT_POINTS &&
	    import->run_count <= LIMIT_IMPORTED_RUNS)
		return 0;
	return error_set(err, -EFBIG,
			 "more than the limit of %u points or %u runs for a log or a CSV file",
			 LIMIT_POINTS, LIMIT_IMPORTED_RUNS);
}

struct run import_run_of(double switch_ns, double overhead_ns)
{
	struct run run;

	schema_init(&run_schema, &run);
	run.switch_ns = switch_ns;
	run.overhead_ns = overhead_ns;
	return run;
}

void import_finish(struct import *import)
{
	for (size_t i = 0; i < import->points.count; i++)
		point_summarise(&import->doc->points.items[import->points.items[i]]);
	map_free(&import->hosts);
	config_index_free(&import->configurations);
	free(import->points.items);
	*import = (struct import){ .doc = import->doc };
}

/* Without the highest and the lowest twentieth, since a long series always has an outlier. */
static bool is_spread_out(const struct point *point, double *low_ns, double *high_ns)
{
	const size_t count = point->runs.count;
	double *costs = alloc_zeroed(count, sizeof(*costs));

	for (size_t i = 0; i < count; i++)
		costs[i] = run_switch_ns(&point->runs.items[i]);
	quantile_sort(costs, count);
	*low_ns = count ? costs[count / 20] : NAN;
	*high_ns = count ? costs[count - 1 - count / 20] : NAN;
	free(costs);
	return count > 1 && *high_ns >= WIDEST_SPREAD * *low_ns;
}

void import_warn_of_spread(struct document *doc, const size_t *file_counts)
{
	bool *warned = alloc_zeroed(doc->hosts.count, sizeof(*warned));
	size_t count = 0;

	for (size_t i = 0; i < doc->points.count && count < MOST_WARNINGS; i++) {
		const struct point *point = &doc->points.items[i];
		const struct host *host = &doc->hosts.items[point->host];
		double low_ns, high_ns;

		if (warned[point->host] || (file_counts && file_counts[point->host] < 2) ||
		    !is_spread_out(point, &low_ns, &high_ns))
			continue;

		char *name = config_label(point, AXIS_BIT(AXIS_PROCESSES) | AXIS_BIT(AXIS_SIZE));

		document_add_finding(
			doc, point->host, FINDING_INPUT, true,
			"%s: the %zu runs of %s disagree, from %s to %s. If they measure "
			"different things, their median means nothing: give each its own caption "
			"or host name",
			file_counts ? host->name : host->source, point->runs.count, name,
			units_time(low_ns).text, units_time(high_ns).text);
		warned[point->host] = true;
		count++;
		free(name);
	}
	free(warned);
}

char *import_kernel(const char *system_and_release)
{
	const char *release = text_after(system_and_release, "Linux ");

	return *system_and_release ? alloc_string(release ? release : system_and_release) : NULL;
}

/* For each host, whether it is fully named and has nothing but runs of the original's. */
static bool *find_result_file_hosts(const struct document *doc)
{
	bool *found = alloc_zeroed(doc->hosts.count, sizeof(*found));

	for (size_t i = 0; i < doc->points.count; i++) {
		const struct host *host = &doc->hosts.items[doc->points.items[i].host];

		found[doc->points.items[i].host] =
			host->name && host->kernel && host->arch && !host->checks.count;
	}
	list_for_each(point, doc->points)
		found[point->host] &= point->status == FIGURE_IMPORTED && point->runs.count &&
				      text_equal(point->config.method, "lat_ctx");
	return found;
}

static void note_joined_hosts(struct document *doc, const size_t *file_counts)
{
	for (size_t i = 0; i < doc->hosts.count; i++)
		if (file_counts[i] > 1)
			document_add_finding(doc, (int64_t)i, FINDING_INPUT, false,
					     "%zu files name the same host and kernel, so their "
					     "figures are taken for runs of the same points",
					     file_counts[i]);
}

void import_join_result_files(struct document *doc)
{
	bool *joinable = find_result_file_hosts(doc);
	int64_t *places = alloc_zeroed(doc->hosts.count, sizeof(*places));
	size_t *file_counts = alloc_zeroed(doc->hosts.count, sizeof(*file_counts));
	struct import import = { .doc = doc };
	struct document old;

	schema_init(&document_schema, &old);
	memcpy(&old.hosts, &doc->hosts, sizeof(old.hosts));
	memcpy(&old.points, &doc->points, sizeof(old.points));
	memset(&doc->hosts, 0, sizeof(doc->hosts));
	memset(&doc->points, 0, sizeof(doc->points));
	for (size_t i = 0; i < old.hosts.count; i++) {
		char *own = joinable[i] ? NULL : alloc_printf("%zu", i);

		places[i] = import_host(&import, &old.hosts.items[i], own);
		file_counts[places[i]]++;
		free(own);
	}
	merge_renumber_hosts(&document_schema, doc, places);
	for (size_t i = 0; i < old.points.count; i++) {
		struct point *point = &old.points.items[i];

		point->host = places[point->host];
		if (file_counts[point->host] == 1) {
			merge_shift_reference(point, (int64_t)doc->points.count - (int64_t)i);
			LIST_ADD(doc->points, *point);
			schema_init(&point_schema, point);
		}
		for (size_t j = 0; j < point->runs.count; j++)
			import_run(&import, point, point->runs.items[j]);
	}
	import_finish(&import);
	note_joined_hosts(doc, file_counts);
	import_warn_of_spread(doc, file_counts);
	document_clear(&old);
	free(file_counts);
	free(places);
	free(joinable);
}
