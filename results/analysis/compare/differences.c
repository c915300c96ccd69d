#include "results/analysis/compare/compare.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"
#include "results/model/config.h"
#include "results/model/host.h"

struct listing {
	struct host_differences *list;
	int64_t base_host, new_host;
};

static void add(const struct listing *listing, const char *kind, const char *name, const char *base,
		const char *fresh)
{
	if (base && fresh && text_equal(kind, "fact") ? fact_compare(base, fresh) != 0
						      : !text_equal(base, fresh))
		LIST_ADD(*listing->list,
			 ((struct host_difference){ listing->base_host, listing->new_host,
						    alloc_string(kind), alloc_string(name),
						    alloc_string(base), alloc_string(fresh) }));
}

static void add_known(const struct listing *listing, const char *kind, const char *name,
		      const char *base, const char *fresh)
{
	if (base && fresh)
		add(listing, kind, name, base, fresh);
}

static void add_taken(const struct listing *listing, const char *kind, const char *name, char *base,
		      char *fresh)
{
	add(listing, kind, name, base, fresh);
	free(base);
	free(fresh);
}

/* The words of `own` that `other` lacks. */
static char *words_apart(const char *own, const char *other)
{
	SCOPED_FREE char *words = alloc_string(own), *others = alloc_printf(" %s ", other);
	struct text apart = { 0 };

	for (char *rest = words; rest;) {
		const char *word = strsep(&rest, " ");
		SCOPED_FREE char *whole = alloc_printf(" %s ", word);

		if (*word && !strstr(others, whole))
			text_add_item(&apart, " ", "%s", word);
	}
	return text_take(&apart);
}

/* Older results lack a developer's settings, so the lack of one is no difference. */
static void add_label(const struct listing *listing, const char *kind, const char *name,
		      const char *base, const char *fresh)
{
	const bool is_fact = text_equal(kind, "fact");
	const bool is_list =
		text_equal(name, "sched_features") || text_equal(name, "sched_tunables");

	if (!is_fact || !(is_list || text_equal(name, "nice") || text_equal(name, "aslr")))
		add(listing, kind, name, base, fresh);
	else if (base && fresh)
		add_taken(listing, kind, name, words_apart(base, fresh), words_apart(fresh, base));
}

static void add_labels(const struct listing *listing, const char *kind, struct labels base,
		       struct labels fresh)
{
	for (size_t i = 0; i < base.count; i++)
		add_label(listing, kind, base.items[i].key, base.items[i].value,
			  labels_value(fresh, base.items[i].key));
	for (size_t i = 0; i < fresh.count; i++)
		if (!labels_value(base, fresh.items[i].key))
			add_label(listing, kind, fresh.items[i].key, NULL, fresh.items[i].value);
}

static char *check_text(const struct check_result *check)
{
	return alloc_printf("%s%s%s", check_status_name(check->status), check->observed ? ": " : "",
			    check->observed ? check->observed : "");
}

/* By status alone: what a check observed holds rates and counts, which are never the same twice. */
static void add_checks(const struct listing *listing, const struct host *base,
		       const struct host *fresh)
{
	list_for_each(before, base->checks) {
		const struct check_result *after = host_check(fresh, before->id);

		if (after && after->status != before->status)
			add_taken(listing, "check", before->id, check_text(before),
				  check_text(after));
	}
}

bool hosts_share_cpu_model(const struct host *base, const struct host *fresh)
{
	return !base->cpu_model || !fresh->cpu_model ||
	       text_equal(base->cpu_model, fresh->cpu_model);
}

void differences_of_hosts(struct host_differences *list, const struct host *base,
			  const struct host *fresh, int64_t base_index, int64_t new_index)
{
	const struct listing listing = { list, base_index, new_index };

	add_known(&listing, "host", "name", base->name, fresh->name);
	add_known(&listing, "host", "kernel", base->kernel, fresh->kernel);
	if (text_equal(base->kernel, fresh->kernel))
		add_known(&listing, "host", "kernel_build", base->kernel_build,
			  fresh->kernel_build);
	add_known(&listing, "host", "arch", base->arch, fresh->arch);
	add_known(&listing, "host", "cpu_model", base->cpu_model, fresh->cpu_model);
	add_known(&listing, "host", "cpus_online", base->cpus_online, fresh->cpus_online);
	add_known(&listing, "host", "cpus_isolated", base->cpus_isolated, fresh->cpus_isolated);
	add_known(&listing, "host", "cpus_target", base->cpus_target, fresh->cpus_target);

	/* An empty list means "none" only of a host that was checked. */
	if (base->cpus_online && fresh->cpus_online) {
		add_taken(&listing, "host", "boot_parameters",
			  LIST_JOIN(base->boot_parameters, " "),
			  LIST_JOIN(fresh->boot_parameters, " "));
		add_taken(&listing, "host", "tuned", LIST_JOIN(base->tuned, " "),
			  LIST_JOIN(fresh->tuned, " "));
	}
	/* The first release recorded no facts. */
	if (base->facts.count && fresh->facts.count)
		add_labels(&listing, "fact", LABELS(base->facts), LABELS(fresh->facts));
	if (base->mitigations.count && fresh->mitigations.count)
		add_labels(&listing, "mitigation", LABELS(base->mitigations),
			   LABELS(fresh->mitigations));
	add_checks(&listing, base, fresh);
	add_labels(&listing, "label", LABELS(base->labels), LABELS(fresh->labels));
}

static char *rule_value(const struct field *field, const struct rule_record *rule)
{
	const void *member = (const char *)rule + field->offset;

	if (field->kind == FIELD_STRING)
		return alloc_string(*(char *const *)member);
	if (field->kind == FIELD_FLAG)
		return alloc_string(*(const bool *)member ? "true" : "false");
	if (field->kind == FIELD_COUNT)
		return *(const int64_t *)member < 0
			       ? NULL
			       : alloc_printf("%" PRId64, *(const int64_t *)member);
	if (field->kind != FIELD_NUMBER || isnan(*(const double *)member))
		return NULL;
	return strstr(field->key, "_ns") ? alloc_string(units_time(*(const double *)member).text)
					 : alloc_printf("%g", *(const double *)member);
}

void differences_of_rings(struct host_differences *list, const struct point *base,
			  const struct point *fresh)
{
	const struct listing listing = { list, base->host, fresh->host };

	axes_for_each(axis, config_differences(base, fresh))
		add_taken(&listing, "ring", axis_spec(axis)->name, config_value(base, axis),
			  config_value(fresh, axis));
}

void differences_of_tools(struct host_differences *list, const struct document *base,
			  const struct document *fresh)
{
	const struct listing listing = { list, UNKNOWN_COUNT, UNKNOWN_COUNT };

	add_known(&listing, "tool", "version", base->tool.version, fresh->tool.version);
	add_known(&listing, "tool", "build", base->tool.build, fresh->tool.build);

	/* NEW is meant to have a baseline, and BASE to have none. */
	for (const struct field *field = rule_record_schema.fields;
	     base->rule && fresh->rule && field->key; field++)
		if (field->offset != offsetof(struct rule_record, baseline))
			add_taken(&listing, "rule", field->key, rule_value(field, base->rule),
				  rule_value(field, fresh->rule));
}
