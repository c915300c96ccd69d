#include "results/analysis/compare/compare.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "results/analysis/compare/match.h"
#include "results/model/config.h"
#include "results/model/merge.h"

/* One host's figures. */
struct host_figures {
	struct indexes points, ops;
	bool has_partner;
};

struct comparer {
	struct document *doc;
	struct host_figures *by_host; /* for each host */
	size_t first_new_host;
	size_t in_common;
	struct judging judging;	    /* but for what depends on the hosts */
	bool checks_alone;	    /* neither file has a figure */
	struct map baselines;	    /* by traits_of(): the first host that has them */
	struct map baseline_counts; /* ... and how many have */
};

static const struct host_figures no_figures;

static bool takes_part(const struct comparer *comparer, size_t host)
{
	return comparer->checks_alone || comparer->by_host[host].points.list.count ||
	       comparer->by_host[host].ops.list.count;
}

static struct host_figures *sort_by_host(const struct document *doc)
{
	struct host_figures *by_host = alloc_zeroed(doc->hosts.count, sizeof(*by_host));

	for (size_t i = 0; i < doc->points.count; i++)
		LIST_ADD(by_host[doc->points.items[i].host].points.list, i);
	for (size_t i = 0; i < doc->ops.count; i++)
		LIST_ADD(by_host[doc->ops.items[i].host].ops.list, i);
	return by_host;
}

static int64_t index_or_unknown(size_t index)
{
	return index == MATCH_NONE ? UNKNOWN_COUNT : (int64_t)index;
}

#define ITEM_OR_NULL(list, index) ((index) == MATCH_NONE ? NULL : &(list).items[index])

struct host_pair {
	int64_t base, fresh; /* one of them may be unknown */
	struct judging judging;
};

static void add_change(struct comparer *comparer, const struct host_pair *pair, struct match match,
		       enum change_quantity quantity)
{
	const struct document *doc = comparer->doc;
	struct change *change = LIST_ADD_RECORD(doc->comparison->changes, &change_schema);

	change->host = pair->fresh == UNKNOWN_COUNT ? pair->base : pair->fresh;
	change->base_host = pair->base;
	change->base_index = index_or_unknown(match.base);
	change->new_index = index_or_unknown(match.fresh);
	if (quantity == QUANTITY_OP)
		change_of_op(&pair->judging, ITEM_OR_NULL(doc->ops, match.base),
			     ITEM_OR_NULL(doc->ops, match.fresh), change);
	else
		change_of_point(&pair->judging, ITEM_OR_NULL(doc->points, match.base),
				ITEM_OR_NULL(doc->points, match.fresh), quantity, change);
	comparer->in_common += match.fresh != MATCH_NONE && change->verdict != RULE_SKIPPED;
}

/* Frees `matches`. */
static void add_changes(struct comparer *comparer, const struct host_pair *pair,
			struct matches *matches, bool are_ops)
{
	const struct document *doc = comparer->doc;

	for (size_t i = 0; i < matches->list.count; i++) {
		const struct match match = matches->list.items[i];
		const unsigned quantities =
			are_ops ? 1U << QUANTITY_OP
				: change_quantities(&pair->judging,
						    ITEM_OR_NULL(doc->points, match.base),
						    ITEM_OR_NULL(doc->points, match.fresh));

		for (enum change_quantity quantity = 0; quantity <= QUANTITY_OP; quantity++)
			if (quantities & 1U << quantity)
				add_change(comparer, pair, match, quantity);
	}
	free(matches->list.items);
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

	const int rc = match_points(doc, &base->points, &fresh->points, &matches, err);

	if (rc < 0) {
		free(matches.list.items);
		return rc;
	}
	add_changes(comparer, &pair, &matches, false);
	match_ops(doc, &base->ops, &fresh->ops, &matches);
	add_changes(comparer, &pair, &matches, true);
	return 0;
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
		char *key = traits_of(&comparer->doc->hosts.items[host], traits);

		++*map_add(&comparer->baseline_counts, key, 0);
		map_add(&comparer->baselines, key, host);
		free(key);
	}
}

/* The baseline's only host; else the one of the same name, and if need be kernel and caption. */
static int find_partner(const struct comparer *comparer, const struct host *host, int64_t *partner,
			struct error *err)
{
	size_t count = SIZE_MAX;

	for (size_t traits = 0; count > 1 && traits <= TRAIT_COUNT; traits++) {
		char *key = traits_of(host, traits);
		const size_t *found = map_find(&comparer->baseline_counts, key);

		if (found || traits <= 1) {
			count = found ? *found : 0;
			*partner = found ? (int64_t)*map_find(&comparer->baselines, key)
					 : UNKNOWN_COUNT;
		}
		free(key);
	}
	if (count > 1)
		return error_set(
			err, -EINVAL,
			"%s holds %zu hosts that could be the baseline of %s; give it a file "
			"with one",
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

int compare_files(struct compared_file *base, struct compared_file *fresh,
		  const struct compare_options *options, struct document *doc, struct error *err)
{
	struct compared_file *const files[] = { base, fresh };
	struct comparer comparer = { .doc = doc,
				     .first_new_host = base->doc.hosts.count,
				     .checks_alone = holds_checks_alone(&base->doc) &&
						     holds_checks_alone(&fresh->doc) };

	for (size_t i = 0; i < COUNT_OF(files); i++) {
		if (!comparer.checks_alone && !files[i]->doc.points.count &&
		    !files[i]->doc.ops.count)
			return error_set(err, -EINVAL, "%s holds no points and no operations",
					 files[i]->name);
		take_figures(doc, files[i]);
	}
	for (size_t i = 0; i < doc->hosts.count; i++)
		doc->hosts.items[i].require_tuned = false; /* no check decides this status */
	doc->kind = comparer.checks_alone ? DOCUMENT_DRIFT : DOCUMENT_COMPARISON;
	doc->comparison = schema_new(&comparison_schema);
	doc->comparison->base_file = alloc_string(base->name);
	doc->comparison->new_file = alloc_string(fresh->name);
	doc->comparison->threshold_percent = options->threshold_percent;
	for (enum change_quantity metric = 0; metric < QUANTITY_OP; metric++)
		if (options->metrics & 1U << metric)
			LIST_ADD(doc->comparison->metrics, metric);
	comparer.judging =
		(struct judging){ options->threshold_percent,
				  options->metrics ? options->metrics : 1U << QUANTITY_SWITCH,
				  .same_estimator = text_equal(document_estimator(&base->doc),
							       document_estimator(&fresh->doc)) };
	comparer.by_host = sort_by_host(doc);

	int rc = compare_all_hosts(&comparer, err);

	if (rc == 0 && !comparer.in_common && !comparer.checks_alone)
		rc = refuse_disjoint(&comparer, err);
	differences_of_tools(&doc->comparison->differences, &base->doc, &fresh->doc);
	doc->comparison->overall = comparer.checks_alone ? judge_drift(&comparer) : RULE_PASS;
	list_for_each(change, doc->comparison->changes)
		doc->comparison->overall =
			rule_status_worse(doc->comparison->overall, change->verdict);
	for (size_t i = 0; i < doc->hosts.count; i++) {
		free(comparer.by_host[i].points.list.items);
		free(comparer.by_host[i].ops.list.items);
	}
	free(comparer.by_host);
	map_free(&comparer.baseline_counts);
	map_free(&comparer.baselines);
	return rc;
}
