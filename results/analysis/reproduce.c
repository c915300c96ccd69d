#include "results/analysis/reproduce.h"

#include <stdlib.h>

#include "common/host/cpuset.h"
#include "common/text.h"
#include "results/analysis/analysis.h"
#include "results/model/config.h"
#include "results/model/merge.h"

/* One side of a reproduction: a host, and the points that it has in it. */
struct party {
	const struct host *host;
	LIST_OF(const struct point *) points;
	bool is_ours;
};

struct condition;

/* What the party says of the condition, which the caller frees; NULL for nothing. */
typedef char *condition_reader(const struct condition *condition, const struct party *party);

struct condition {
	const char *name;
	condition_reader *read;
	enum axis axis;
	bool if_stated; /* of interest only where the source states it */
	size_t member;	/* of the host */
};

static char *read_member(const struct condition *condition, const struct party *party)
{
	return alloc_string(*(char *const *)((const char *)party->host + condition->member));
}

const char *conditions_arch_family(const char *arch)
{
	static const char *const families[][2] = {
		{ "x86", "x86" },   { "i386", "x86" }, { "i586", "x86" },    { "i686", "x86" },
		{ "amd64", "x86" }, { "arm", "arm" },  { "aarch64", "arm" },
	};

	for (size_t i = 0; i < COUNT_OF(families); i++)
		if (text_after(arch, families[i][0]))
			return families[i][1];
	return arch;
}

static char *read_label(const struct condition *condition, const struct party *party)
{
	return alloc_string(host_label(party->host, condition->name));
}

static char *count_cpus(const struct host *host)
{
	struct cpuset online;

	if (host->cpus_online && cpuset_parse_list(host->cpus_online, CPU_NONE, &online, NULL) == 0)
		return alloc_printf("%u", cpuset_count(&online));
	return alloc_string(host_label(host, "processors"));
}

static char *read_processors(UNUSED const struct condition *condition, const struct party *party)
{
	return count_cpus(party->host);
}

/* A publication states it in a label. Of a checked host, only the target CPUs count. */
static char *read_governor(const struct condition *condition, const struct party *party)
{
	const char *governor = host_fact(party->host, condition->name);

	return governor ? alloc_string(governor) : read_label(condition, party);
}

static char *read_isolation(const struct condition *condition, const struct party *party)
{
	const struct check_result *check = host_check(party->host, condition->name);

	if (!check || check->status == CHECK_UNKNOWN)
		return read_label(condition, party);
	return alloc_string(check->status == CHECK_PASS ? "isolated" : "not isolated");
}

static char *read_mitigations(UNUSED const struct condition *condition, const struct party *party)
{
	return mitigations_in_use(party->host);
}

/* Our timed loops ignore CFLAGS, and do what the original's do in its stock build. */
static char *read_build_flags(const struct condition *condition, const struct party *party)
{
	return party->is_ours ? alloc_string("-O") : read_label(condition, party);
}

/* Every value that the party's points have on the axis. */
static char *read_axis(const struct condition *condition, const struct party *party)
{
	SCOPED(config_index_free) struct config_index seen = { .axes = AXIS_BIT(condition->axis) };
	struct text values = { 0 };

	for (size_t i = 0; i < party->points.count; i++)
		config_index_add(&seen, party->points.items[i]);
	list_for_each(first, seen.firsts) {
		SCOPED_FREE char *value = config_value(first, condition->axis);

		if (value)
			text_add_item(&values, ", ", "%s", value);
	}
	return values.bytes;
}

/* A file of bare rows does not say how large its working sets were. */
static char *read_size(const struct condition *condition, const struct party *party)
{
	for (size_t i = 0; i < party->points.count; i++)
		if (party->points.items[i]->config.size_bytes == UNKNOWN_COUNT)
			return NULL;
	return read_axis(condition, party);
}

static const struct condition conditions[] = {
	{ "cpu", read_member, .member = offsetof(struct host, cpu_model) },
	{ "arch", read_member, .member = offsetof(struct host, arch) },
	{ "processors", read_processors },
	{ "clock", read_label, .if_stated = true },
	{ "kernel", read_member, .member = offsetof(struct host, kernel) },
	{ "mitigations", read_mitigations },
	{ "size", read_size, AXIS_SIZE },
	{ "pinning", read_axis, AXIS_PLACEMENT },
	{ "sched", read_axis, AXIS_SCHED },
	{ "priority", read_axis, AXIS_PRIORITY, .if_stated = true },
	{ "rings", read_axis, AXIS_RINGS },
	{ "method", read_axis, AXIS_METHOD },
	{ "governor", read_governor },
	{ "isolation", read_isolation },
	{ "build_flags", read_build_flags },
};

static enum standing standing_of(const char *published, const char *measured)
{
	if (!published)
		return STANDING_UNSTATED;
	if (!measured)
		return STANDING_UNKNOWN;
	return text_equal(published, measured) ? STANDING_SAME : STANDING_DIFFERS;
}

static void list_for_host(struct document *doc, int64_t host)
{
	struct reproduction *reproduction = doc->reproduction;
	struct party theirs = { &doc->hosts.items[host] };
	struct party ours = { &doc->hosts.items[reproduction->measured_host], .is_ours = true };

	list_for_each(row, reproduction->figures) {
		if (row->host != host)
			continue;
		LIST_ADD(theirs.points, &doc->points.items[row->published_index]);
		if (doc->points.items[row->measured_index].status != FIGURE_SKIPPED)
			LIST_ADD(ours.points, &doc->points.items[row->measured_index]);
	}
	for (size_t i = 0; i < COUNT_OF(conditions); i++) {
		const struct condition *condition = &conditions[i];
		char *published = condition->read(condition, &theirs);

		if (!published && condition->if_stated)
			continue;

		char *measured = condition->read(condition, &ours);

		LIST_ADD(reproduction->conditions,
			 ((struct reproduction_condition){ host, alloc_string(condition->name),
							   standing_of(published, measured),
							   published, measured }));
	}
	free(theirs.points.items);
	free(ours.points.items);
}

struct reproduced *agreement_add_row(struct document *doc, size_t index)
{
	const struct point *point = &doc->points.items[index];

	if (!doc->reproduction) {
		doc->reproduction = schema_new(&reproduction_schema);
		doc->reproduction->spread_percent = REPRODUCTION_SPREAD_PERCENT;
	}

	struct reproduced *row = LIST_ADD_RECORD(doc->reproduction->figures, &reproduced_schema);

	row->host = point->host;
	row->processes = point->config.processes;
	row->size_bytes = point->config.size_bytes;
	row->published_index = (int64_t)index;
	row->published_ns = point->switch_ns.median;
	row->unstable = point->status == FIGURE_UNSTABLE;
	row->contended = point->contended;
	return row;
}

static bool can_be_reproduced(const struct point *point)
{
	return !point->matrix && !isnan(point->switch_ns.median) &&
	       point->status != FIGURE_FAILED && point->status != FIGURE_SKIPPED;
}

/* Copies a point, and its host unless `hosts` has its new index, plus one. */
static struct reproduced *take_point(struct document *to, const struct document *from, size_t index,
				     int64_t *hosts)
{
	const struct point *point = &from->points.items[index];
	struct point *copy = LIST_ADD_RECORD(to->points, &point_schema);

	if (!hosts[point->host]) {
		schema_copy(&host_schema, LIST_ADD_RECORD(to->hosts, &host_schema),
			    &from->hosts.items[point->host]);
		hosts[point->host] = (int64_t)to->hosts.count;
	}
	schema_copy(&point_schema, copy, point);
	copy->host = hosts[point->host] - 1;
	return agreement_add_row(to, to->points.count - 1);
}

static void take_figures(struct document *to, const struct document *from, const char *name)
{
	const struct reproduction *earlier = from->reproduction;
	const size_t count = earlier ? earlier->figures.count : from->points.count;
	SCOPED_FREE int64_t *hosts = alloc_zeroed(from->hosts.count, sizeof(*hosts));

	for (size_t i = 0; i < count; i++) {
		const struct reproduced *old = earlier ? &earlier->figures.items[i] : NULL;
		const uint64_t index = old ? (uint64_t)old->published_index : i;

		if (index >= from->points.count || !can_be_reproduced(&from->points.items[index]))
			continue;

		struct reproduced *row = take_point(to, from, (size_t)index, hosts);

		row->range_low_ns = old ? old->range_low_ns : NAN;
		row->range_high_ns = old ? old->range_high_ns : NAN;
	}
	if (to->points.count < count)
		document_add_finding(
			to, UNKNOWN_COUNT, "input", true,
			"%s: left out %zu of %zu points, which have no switch cost or are "
			"cells of a matrix",
			name, count - to->points.count, count);
	for (size_t i = 0; !earlier && i < from->findings.count; i++)
		if (from->findings.items[i].warning)
			document_add_finding(to, UNKNOWN_COUNT, "input", true, "%s",
					     from->findings.items[i].text);
}

int agreement_prepare(struct document *theirs, const char *name, struct error *err)
{
	struct document figures;

	document_init(&figures);
	take_figures(&figures, theirs, name);
	document_clear(theirs);
	*theirs = figures;
	if (!theirs->reproduction)
		return error_set(err, -EINVAL, "%s holds no switch cost to reproduce", name);
	return 0;
}

struct point agreement_model(const struct document *theirs, const struct reproduced *row)
{
	struct point model = theirs->points.items[row->published_index];
	SCOPED_FREE char *cpus = count_cpus(&theirs->hosts.items[row->host]);

	/* lat_ctx pins nothing; but on a host with one CPU, every hop was a switch all the same. */
	if (!model.config.placement || text_equal(model.config.placement, "unpinned"))
		model.config.placement = text_equal(cpus, "1") ? "same-cpu" : "unpinned";
	model.config.rings = MAX(model.config.rings, 1);
	model.config.sched = model.config.sched ? model.config.sched : "other";
	model.config.method = "lat_ctx";
	return model;
}

struct range agreement_bounds(const struct reproduced *row, double spread_percent)
{
	const double reach_ns = fabs(row->published_ns) * spread_percent / 100;

	if (!isnan(row->range_low_ns) && !isnan(row->range_high_ns))
		return (struct range){ row->range_low_ns, row->range_high_ns };
	return (struct range){ row->published_ns - reach_ns, row->published_ns + reach_ns };
}

/* The lower bound is a limit on the negated figure. A CI that reaches over a bound decides nothing.
 */
static enum agreement agreement_of(struct range ours, struct range bounds)
{
	const enum rule_status upper = judge_limit(ours, bounds.high, true);
	const enum rule_status lower =
		judge_limit((struct range){ -ours.high, -ours.low }, -bounds.low, true);

	if (upper == RULE_FAIL || lower == RULE_FAIL)
		return upper == RULE_FAIL ? AGREEMENT_ABOVE : AGREEMENT_BELOW;
	return upper == RULE_PASS && lower == RULE_PASS ? AGREEMENT_WITHIN : AGREEMENT_UNKNOWN;
}

static void judge_row(struct reproduced *row, const struct point *ours, double spread_percent)
{
	if (!can_be_reproduced(ours))
		return;
	row->measured_ns = ours->switch_ns.median;
	row->unstable |= ours->status != FIGURE_STABLE;
	row->contended |= ours->contended;
	row->ratio = row->published_ns > 0 ? row->measured_ns / row->published_ns : NAN;
	row->agreement = agreement_of(range_of_figure(&ours->switch_ns),
				      agreement_bounds(row, spread_percent));
}

void agreement_conclude(struct document *doc, struct document *theirs, const char *name)
{
	struct reproduction *reproduction = theirs->reproduction;
	const int64_t first_point = (int64_t)doc->points.count;

	theirs->reproduction = NULL;
	merge_documents(doc, theirs, name);
	doc->kind = DOCUMENT_REPRODUCTION;
	doc->reproduction = reproduction;
	reproduction->measured_host = 0;
	for (size_t i = 0; i < reproduction->figures.count; i++) {
		struct reproduced *row = &reproduction->figures.items[i];

		row->published_index += first_point;
		row->host = doc->points.items[row->published_index].host;
		judge_row(row, &doc->points.items[row->measured_index],
			  reproduction->spread_percent);
	}
	for (int64_t host = 1; (size_t)host < doc->hosts.count; host++)
		list_for_host(doc, host);
}
