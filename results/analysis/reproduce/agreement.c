#include "results/analysis/reproduce/agreement.h"

#include <stdlib.h>

#include "common/text.h"
#include "results/analysis/reproduce/conditions.h"
#include "results/model/merge.h"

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

/* Copies a point, and its host unless `hosts` says where that is already. */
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
	int64_t *hosts = alloc_zeroed(from->hosts.count, sizeof(*hosts)); /* a new index plus one */

	for (size_t i = 0; i < count; i++) {
		const struct reproduced *old = earlier ? &earlier->figures.items[i] : NULL;
		const uint64_t index = old ? (uint64_t)old->published_index : i;

		if (index >= from->points.count || !can_be_reproduced(&from->points.items[index]))
			continue;

		struct reproduced *row = take_point(to, from, (size_t)index, hosts);

		row->range_low_ns = old ? old->range_low_ns : NAN;
		row->range_high_ns = old ? old->range_high_ns : NAN;
	}
	free(hosts);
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

	/* lat_ctx pins nothing; but on a host with one CPU, every hop was a switch all the same. */
	if (!model.config.placement || text_equal(model.config.placement, "unpinned"))
		model.config.placement = conditions_one_cpu(&theirs->hosts.items[row->host])
						 ? "same-cpu"
						 : "unpinned";
	model.config.rings = MAX(model.config.rings, 1);
	model.config.sched = model.config.sched ? model.config.sched : "other";
	model.config.method = "lat_ctx";
	return model;
}

struct figure agreement_bounds(const struct reproduced *row, double spread_percent)
{
	const double reach_ns = fabs(row->published_ns) * spread_percent / 100;

	if (!isnan(row->range_low_ns) && !isnan(row->range_high_ns))
		return (struct figure){ row->published_ns, row->range_low_ns, row->range_high_ns };
	return (struct figure){ row->published_ns, row->published_ns - reach_ns,
				row->published_ns + reach_ns };
}

static void judge_row(struct reproduced *row, const struct point *ours, double spread_percent)
{
	const struct figure bounds = agreement_bounds(row, spread_percent);

	if (!can_be_reproduced(ours))
		return;
	row->measured_ns = ours->switch_ns.median;
	row->unstable |= ours->status != FIGURE_STABLE;
	row->contended |= ours->contended;
	row->ratio = row->published_ns > 0 ? row->measured_ns / row->published_ns : NAN;
	if (row->measured_ns < bounds.ci_low)
		row->agreement = AGREEMENT_BELOW;
	else
		row->agreement =
			row->measured_ns > bounds.ci_high ? AGREEMENT_ABOVE : AGREEMENT_WITHIN;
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
	conditions_list(doc);
}
