#include "results/analysis/compare/compare.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "results/model/config.h"
#include "results/model/merge.h"

/*
 * The results that a side has of one machine are joined. The first host stands for them all, and
 * the first point or operation of each configuration for the later ones.
 */
struct host_figures {
	struct indexes points, ops;
	size_t boot;
	size_t first; /* the host that stands for this one */
	bool has_partner;
};

struct comparer {
	struct document *doc;
	struct host_figures *by_host;	       /* for each host */
	struct boot_results *of_point, *of_op; /* for each that stands for others: they all */
	size_t first_new_host;
	size_t in_common;
	struct judging judging;	    /* but for what depends on the hosts */
	struct map boots;	    /* their numbers */
	bool checks_alone;	    /* neither file has a figure */
	bool explains;		    /* all are of `explain`, so only their first ring is compared */
	struct map baselines;	    /* by traits_of(): the first host that has them */
	struct map baseline_counts; /* ... and how many have */
};

static const struct host_figures no_figures;

static bool takes_part(const struct comparer *comparer, size_t host)
{
	return comparer->checks_alone || comparer->by_host[host].points.list.count ||
	       comparer->by_host[host].ops.list.count;
}

static int64_t index_or_unknown(size_t index)
{
	return index == MATCH_NONE ? UNKNOWN_COUNT : (int64_t)index;
}

struct host_pair {
	int64_t base, fresh; /* one of them may be unknown */
	struct judging judging;
};

static int by_boot(const void *left, const void *right)
{
	const struct boot_result *a = left, *b = right;

	if (a->boot != b->boot)
		return a->boot > b->boot ? 1 : -1;
	return (a->series > b->series) - (a->series < b->series);
}

static const struct boot_results *results_of(const struct comparer *comparer, size_t index,
					     bool are_ops)
{
	static const struct boot_results none;

	if (index == MATCH_NONE)
		return &none;

	struct boot_results *results = &(are_ops ? comparer->of_op : comparer->of_point)[index];

	qsort(results->items, results->count, sizeof(*results->items), by_boot);
	return results;
}

static void add_changes(struct comparer *comparer, const struct host_pair *pair, struct match match,
			bool are_ops)
{
	const struct boot_results *base = results_of(comparer, match.base, are_ops);
	const struct boot_results *fresh = results_of(comparer, match.fresh, are_ops);
	const unsigned quantities = change_quantities(&pair->judging, base, fresh);

	for (enum change_quantity quantity = 0; quantity <= QUANTITY_OP; quantity++) {
		if (!(quantities & 1U << quantity))
			continue;

		struct change *change =
			LIST_ADD_RECORD(comparer->doc->comparison->changes, &change_schema);

		change->host = pair->fresh == UNKNOWN_COUNT ? pair->base : pair->fresh;
		change->base_host = pair->base;
		change->base_index = index_or_unknown(match.base);
		change->new_index = index_or_unknown(match.fresh);
		change_of_results(&pair->judging, base, fresh, quantity, change);
		comparer->in_common += fresh->count && change->verdict != RULE_SKIPPED;
	}
}

static int compare_hosts(struct comparer *comparer, int64_t base_host, int64_t new_host,
			 struct error *err)
{
	const struct document *doc = comparer->doc;
	const struct host_figures *base =
		base_host < 0 ? &no_figures : &comparer->by_host[base_host];
	const struct host_figures *fresh =
		new_host < 0 ? &no_figures : &comparer->by_host[new_host];
	struct host_pair pair = { base_host, new_host, comparer->judging };
	struct matches matches;

	if (base_host >= 0 && new_host >= 0) {
		pair.judging.same_cpu_model = hosts_share_cpu_model(&doc->hosts.items[base_host],
								    &doc->hosts.items[new_host]);
		comparer->by_host[base_host].has_partner = comparer->by_host[new_host].has_partner =
			true;
		differences_of_hosts(&doc->comparison->differences, &doc->hosts.items[base_host],
				     &doc->hosts.items[new_host], base_host, new_host);
	}

	/* To explain one ring by another, such as one --with ibpb, is a fair question. */
	if (comparer->explains && base->points.list.count == 1 && fresh->points.list.count == 1) {
		const struct match match = { *base->points.list.items, *fresh->points.list.items };

		differences_of_rings(&doc->comparison->differences, &doc->points.items[match.base],
				     &doc->points.items[match.fresh]);
		add_changes(comparer, &pair, match, false);
		return 0;
	}

	const int rc = match_points(doc, &base->points, &fresh->points, &matches, err);

	for (size_t i = 0; rc == 0 && i < matches.list.count; i++)
		add_changes(comparer, &pair, matches.list.items[i], false);
	free(matches.list.items);
	match_ops(doc, &base->ops, &fresh->ops, &matches);
	list_for_each(match, matches.list)
		add_changes(comparer, &pair, *match, true);
	free(matches.list.items);
	return rc;
}

/* What pairs two hosts. Each further trait is used only to choose among those that are left. */
#define TRAIT_COUNT 3

/* The first `count` of them, as a key. */
static char *traits_of(const struct host *host, size_t count)
{
	const char *const traits[TRAIT_COUNT] = { host->name, host->kernel,
						  host_label(host, "caption") };
	struct text key = { 0 };

	for (size_t i = 0; i < count; i++)
		text_add(&key, "%zu:%s", strlen(traits[i] ?: ""), traits[i] ?: "");
	return text_take(&key);
}

static void add_baseline(struct comparer *comparer, size_t host)
{
	for (size_t traits = 0; traits <= TRAIT_COUNT; traits++) {
		SCOPED_FREE char *key = traits_of(&comparer->doc->hosts.items[host], traits);

		++*map_add(&comparer->baseline_counts, key, 0);
		map_add(&comparer->baselines, key, host);
	}
}

/* The baseline's only host; else the one of the same name, and if need be kernel and caption. */
static int find_partner(const struct comparer *comparer, const struct host *host, int64_t *partner,
			struct error *err)
{
	size_t count = SIZE_MAX;

	for (size_t traits = 0; count > 1 && traits <= TRAIT_COUNT; traits++) {
		SCOPED_FREE char *key = traits_of(host, traits);
		const size_t *found = map_find(&comparer->baseline_counts, key);

		if (found || traits <= 1) {
			count = found ? *found : 0;
			*partner = found ? (int64_t)*map_find(&comparer->baselines, key)
					 : UNKNOWN_COUNT;
		}
	}
	if (count > 1)
		return error_set(
			err, -EINVAL,
			"%s holds %zu hosts that could be the baseline of %s; give it the results "
			"of one host and kernel",
			comparer->doc->comparison->base_file, count,
			host->name ? host->name : "a host without a name");
	return 0;
}

static int compare_all_hosts(struct comparer *comparer, struct error *err)
{
	const struct document *doc = comparer->doc;
	int rc = 0;

	for (size_t i = 0; i < comparer->first_new_host; i++)
		if (takes_part(comparer, i))
			add_baseline(comparer, i);
	for (size_t i = comparer->first_new_host; i < doc->hosts.count && rc == 0; i++) {
		int64_t partner = UNKNOWN_COUNT;

		if (!takes_part(comparer, i))
			continue;
		rc = find_partner(comparer, &doc->hosts.items[i], &partner, err);
		if (rc == 0)
			rc = compare_hosts(comparer, partner, (int64_t)i, err);
	}
	for (size_t i = 0; i < comparer->first_new_host && rc == 0; i++)
		if (!comparer->by_host[i].has_partner)
			rc = compare_hosts(comparer, (int64_t)i, UNKNOWN_COUNT, err);
	return rc;
}

/* Shows a figure of each side, since it is often one axis, such as the method, that parts them. */
static int refuse_disjoint(const struct comparer *comparer, struct error *err)
{
	const struct comparison *comparison = comparer->doc->comparison;
	const char *only_base = NULL, *only_new = NULL;
	bool hosts_paired = false;

	for (size_t i = comparison->changes.count; i--;) {
		const struct change *change = &comparison->changes.items[i];

		only_base = change->new_index == UNKNOWN_COUNT ? change->name : only_base;
		only_new = change->base_index == UNKNOWN_COUNT ? change->name : only_new;
	}
	for (size_t i = 0; i < comparer->first_new_host; i++)
		hosts_paired |= comparer->by_host[i].has_partner;
	if (!hosts_paired)
		error_format(err, "the first holds several hosts, and none has a name that is in "
				  "the second");
	else if (only_base && only_new)
		error_format(err,
			     "one has '%s' and the other '%s'; 'ctxbench run --baseline FILE' "
			     "measures a file's points",
			     only_base, only_new);
	else
		error_format(err, "all that they share was skipped");
	return error_wrap(err, -EINVAL, "%s and %s have no points in common", comparison->base_file,
			  comparison->new_file);
}

/* Two hosts may have other names, labels and tools, and still be set up alike. */
static enum rule_status judge_drift(const struct comparer *comparer)
{
	const struct host_differences *differences = &comparer->doc->comparison->differences;
	enum rule_status verdict = RULE_PASS;

	for (size_t i = 0; i < comparer->doc->hosts.count; i++) {
		if (comparer->by_host[i].has_partner)
			continue;
		document_add_finding(comparer->doc, (int64_t)i, "input", true,
				     "the other file has no host of this name");
		verdict = RULE_INCONCLUSIVE;
	}
	for (struct host_difference *at = differences->items;
	     at && at < differences->items + differences->count; at++) {
		at->drift = at->new_host != UNKNOWN_COUNT && !text_equal(at->kind, "label") &&
			    !(text_equal(at->kind, "host") && text_equal(at->name, "name"));
		verdict = at->drift ? RULE_FAIL : verdict;
	}
	return verdict;
}

static bool holds_checks_alone(const struct document *doc)
{
	return doc->kind == DOCUMENT_CHECKS && doc->hosts.count && doc->hosts.items[0].checks.count;
}

#define MOVE_LIST(to, from) ((to) = (from), (from).items = NULL, (from).count = 0)

/* Of what else the file has to say, only its warnings bear on a comparison. */
static void take_figures(struct document *doc, struct compared_file *file)
{
	struct document figures;

	document_init(&figures);
	MOVE_LIST(figures.hosts, file->doc.hosts);
	MOVE_LIST(figures.points, file->doc.points);
	MOVE_LIST(figures.ops, file->doc.ops);
	figures.explanation = file->doc.explanation;
	file->doc.explanation = NULL;
	figures.started = alloc_string(file->doc.started);
	list_for_each(finding, file->doc.findings)
		if (finding->warning)
			schema_copy(&finding_schema,
				    LIST_ADD_RECORD(figures.findings, &finding_schema), finding);
	if (file->doc.partial)
		document_add_finding(&figures, UNKNOWN_COUNT, "input", true,
				     "%s: the command that wrote it did not finish", file->name);
	merge_documents(doc, &figures, file->name);
}

/* Boots that were set up in other ways are still pooled, and their scatter counts. */
static void warn_of_odd_setting(struct document *doc, size_t first, size_t host)
{
	struct comparison found;

	schema_init(&comparison_schema, &found);
	differences_of_hosts(&found.differences, &doc->hosts.items[first], &doc->hosts.items[host],
			     (int64_t)first, (int64_t)host);
	list_for_each(at, found.differences)
		if (at->base_value && at->new_value && !text_equal(at->kind, "label") &&
		    !text_equal(at->kind, "check") && !text_equal(at->name, "cpus_target"))
			document_add_finding(doc, UNKNOWN_COUNT, FINDING_INPUT, true,
					     "%s and %s are on one side, but %s is '%s' and '%s'",
					     doc->hosts.items[first].source,
					     doc->hosts.items[host].source, at->name,
					     at->base_value, at->new_value);
	schema_clear(&comparison_schema, &found);
}

/* Takes `key`. Where `scope` repeats a key, each repeat is a key of its own. Gives its first index.
 */
static size_t first_of(struct map *firsts, char *key, const char *scope, size_t index)
{
	SCOPED_FREE char *counted = alloc_printf("%s\n%s", scope, key);
	SCOPED_FREE char *numbered = alloc_printf("%s\n%zu", key, (*map_add(firsts, counted, 0))++);

	free(key);
	return *map_add(firsts, numbered, index);
}

/* Within a file, only a boot id shows that two hosts are results of one machine. */
static int take_side(struct comparer *comparer, struct compared_side *side, struct error *err)
{
	struct document *doc = comparer->doc;
	SCOPED(map_free) struct map machines = { 0 };

	for (size_t i = 0; i < side->files.count; i++) {
		struct compared_file *file = &side->files.items[i];
		size_t index = doc->hosts.count;

		if (!comparer->checks_alone && !file->doc.points.count && !file->doc.ops.count)
			return error_set(err, -EINVAL, "%s holds no points and no operations",
					 file->name);
		if (file->doc.comparison && side->files.count > 1)
			return error_set(err, -EINVAL,
					 "%s is a comparison, not the result of a boot",
					 file->name);
		for (take_figures(doc, file); index < doc->hosts.count; index++) {
			const struct host *host = &doc->hosts.items[index];
			const bool joins = host->boot_id != NULL;
			SCOPED_FREE char *scope =
				alloc_printf(joins ? "host %zu" : "file %zu", joins ? index : i);
			struct host_figures *own = &comparer->by_host[index];

			own->boot = *map_add(&comparer->boots, host->boot_id ?: file->name, index);
			own->first = comparer->checks_alone
					     ? index
					     : first_of(&machines, traits_of(host, TRAIT_COUNT),
							scope, index);
			if (own->first != index)
				warn_of_odd_setting(doc, own->first, index);
		}
	}
	return 0;
}

/* A warning that every boot of a machine has is given once. */
static void drop_repeated_findings(const struct comparer *comparer)
{
	struct document *doc = comparer->doc;
	SCOPED(map_free) struct map seen = { 0 };
	size_t kept = 0;

	for (size_t i = 0; i < doc->findings.count; i++) {
		struct finding *finding = &doc->findings.items[i];
		SCOPED_FREE char *key = alloc_printf(
			"%zu %s",
			finding->host < 0 ? SIZE_MAX : comparer->by_host[finding->host].first,
			finding->text);

		if ((*map_add(&seen, key, 0))++)
			schema_clear(&finding_schema, finding);
		else
			doc->findings.items[kept++] = *finding;
	}
	doc->findings.count = kept;
}

/* Puts a result with the first of the same `figure`, which goes on its machine's list. */
static void add_result(struct comparer *comparer, struct map *firsts, const char *figure,
		       size_t index, struct boot_result result)
{
	const int64_t host = result.op ? result.op->host : result.point->host;
	const struct host_figures *own = &comparer->by_host[host];
	struct host_figures *machine = &comparer->by_host[own->first];
	SCOPED_FREE char *scope = alloc_printf("host %lld", (long long)host);
	const size_t first =
		first_of(firsts, alloc_printf("%zu %s", own->first, figure), scope, index);

	result.boot = own->boot;
	if (first == index)
		LIST_ADD((result.op ? &machine->ops : &machine->points)->list, index);
	LIST_ADD((result.op ? comparer->of_op : comparer->of_point)[first], result);
}

static void sort_figures(struct comparer *comparer)
{
	const struct document *doc = comparer->doc;
	SCOPED(config_index_free) struct config_index configs = { AXES_ALL };
	SCOPED(map_free) struct map points = { 0 }, ops = { 0 };

	comparer->of_point = alloc_zeroed(doc->points.count, sizeof(struct boot_results));
	comparer->of_op = alloc_zeroed(doc->ops.count, sizeof(struct boot_results));
	for (size_t i = 0; i < doc->points.count; i++) {
		const struct point *point = &doc->points.items[i];
		const struct explanation *explanation =
			comparer->explains ? document_explanation(doc, point->host) : NULL;
		SCOPED_FREE char *config = alloc_printf("%zu", config_index_add(&configs, point));

		if (!comparer->explains || !point->versus)
			add_result(comparer, &points, config, i,
				   (struct boot_result){ 0, &point->series, point, NULL,
							 explanation });
	}
	list_for_each(op, doc->ops)
		add_result(comparer, &ops, op->name, (size_t)(op - doc->ops.items),
			   (struct boot_result){ 0, &op->series, .op = op });
}

static void comparer_free(struct comparer *comparer)
{
	for (size_t i = 0; i < comparer->doc->hosts.count; i++) {
		free(comparer->by_host[i].points.list.items);
		free(comparer->by_host[i].ops.list.items);
	}
	free(comparer->by_host);
	for (size_t i = 0; comparer->of_point && i < comparer->doc->points.count; i++)
		free(comparer->of_point[i].items);
	for (size_t i = 0; comparer->of_op && i < comparer->doc->ops.count; i++)
		free(comparer->of_op[i].items);
	free(comparer->of_point);
	free(comparer->of_op);
	map_free(&comparer->boots);
	map_free(&comparer->baseline_counts);
	map_free(&comparer->baselines);
}

int compare_sides(struct compared_side *base, struct compared_side *fresh,
		  const struct compare_options *options, struct document *doc, struct error *err)
{
	const struct compared_side *const sides[] = { base, fresh };
	const struct document *first = &base->files.items->doc;
	SCOPED(comparer_free)
	struct comparer comparer = {
		.doc = doc,
		.judging = { options->threshold_percent, .same_estimator = true },
		.checks_alone = true,
		.explains = true,
	};
	size_t host_count = 0;

	for (size_t i = 0; i < COUNT_OF(sides); i++) {
		comparer.first_new_host = host_count;
		list_for_each(file, sides[i]->files) {
			host_count += file->doc.hosts.count;
			comparer.checks_alone &= holds_checks_alone(&file->doc);
			comparer.explains &= file->doc.kind == DOCUMENT_EXPLANATION;
			comparer.judging.same_estimator &= text_equal(
				document_estimator(first), document_estimator(&file->doc));
		}
	}

	const unsigned metrics = options->metrics ?: comparer.explains ? 1U << QUANTITY_HOP : 0;

	comparer.judging.metrics = metrics ?: 1U << QUANTITY_SWITCH;
	comparer.by_host = alloc_zeroed(host_count, sizeof(*comparer.by_host));
	if (take_side(&comparer, base, err) < 0 || take_side(&comparer, fresh, err) < 0)
		return -EINVAL;
	for (size_t i = 0; i < doc->hosts.count; i++)
		doc->hosts.items[i].require_tuned = false; /* no check decides this status */
	doc->kind = comparer.checks_alone ? DOCUMENT_DRIFT : DOCUMENT_COMPARISON;
	doc->comparison = schema_new(&comparison_schema);
	doc->comparison->base_file = alloc_string(base->name);
	doc->comparison->new_file = alloc_string(fresh->name);
	doc->comparison->threshold_percent = options->threshold_percent;
	for (enum change_quantity metric = 0; metric < QUANTITY_OP; metric++)
		if (metrics & 1U << metric)
			LIST_ADD(doc->comparison->metrics, metric);
	drop_repeated_findings(&comparer);
	sort_figures(&comparer);

	int rc = compare_all_hosts(&comparer, err);

	if (rc == 0 && !comparer.in_common && !comparer.checks_alone)
		rc = refuse_disjoint(&comparer, err);
	differences_of_tools(&doc->comparison->differences, first, &fresh->files.items->doc);
	doc->comparison->overall = comparer.checks_alone ? judge_drift(&comparer) : RULE_PASS;
	list_for_each(change, doc->comparison->changes)
		doc->comparison->overall =
			rule_status_worse(doc->comparison->overall, change->verdict);
	return rc;
}
