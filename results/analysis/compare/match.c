#include "results/analysis/compare/compare.h"

#include <stdlib.h>

#include "common/limits.h"
#include "common/text.h"
#include "results/model/config.h"

#define MOST_MATCHES (10 * (size_t)LIMIT_POINTS)

/* The points of one side that state the same axes. A side has one such kind, or very few. */
struct kind {
	axis_set stated;
	LIST_OF(size_t) positions;
};

/* Until close_matches(), a match holds positions in `indexes`, not indexes into the document. */
struct side {
	const struct indexes *indexes;
	enum pairing {
		UNPAIRED,
		PAIRED_LOOSELY,
		PAIRED_EXACTLY
	} * pairing;
	LIST_OF(struct kind) kinds;
};

struct matching {
	const struct document *doc;
	struct side base, fresh;
	struct matches *matches;
};

static struct side open_side(const struct indexes *indexes)
{
	return (struct side){ indexes, alloc_zeroed(indexes->list.count, sizeof(enum pairing)) };
}

static void close_side(struct side *side)
{
	for (size_t i = 0; i < side->kinds.count; i++)
		free(side->kinds.items[i].positions.items);
	free(side->kinds.items);
	free(side->pairing);
}

static void add_match(struct matching *matching, size_t base, size_t fresh, enum pairing pairing)
{
	LIST_ADD(matching->matches->list, ((struct match){ base, fresh }));
	matching->base.pairing[base] = matching->fresh.pairing[fresh] = pairing;
}

static int by_position(const void *left, const void *right)
{
	const struct match *a = left, *b = right;

	if (a->base != b->base)
		return a->base > b->base ? 1 : -1;
	return (a->fresh > b->fresh) - (a->fresh < b->fresh);
}

static size_t index_at(const struct side *side, size_t position)
{
	return position == MATCH_NONE ? MATCH_NONE : side->indexes->list.items[position];
}

static void close_matches(struct matching *matching)
{
	struct matches *matches = matching->matches;

	for (size_t i = 0; i < matching->base.indexes->list.count; i++)
		if (matching->base.pairing[i] == UNPAIRED)
			LIST_ADD(matches->list, ((struct match){ i, MATCH_NONE }));
	for (size_t i = 0; i < matching->fresh.indexes->list.count; i++)
		if (matching->fresh.pairing[i] == UNPAIRED)
			LIST_ADD(matches->list, ((struct match){ MATCH_NONE, i }));
	if (matches->list.count)
		qsort(matches->list.items, matches->list.count, sizeof(struct match), by_position);
	for (size_t i = 0; i < matches->list.count; i++) {
		struct match *match = &matches->list.items[i];

		*match = (struct match){ index_at(&matching->base, match->base),
					 index_at(&matching->fresh, match->fresh) };
	}
	close_side(&matching->base);
	close_side(&matching->fresh);
}

static const struct point *point_at(const struct document *doc, const struct side *side,
				    size_t position)
{
	return &doc->points.items[index_at(side, position)];
}

static void sort_into_kinds(const struct document *doc, struct side *side)
{
	for (size_t position = 0; position < side->indexes->list.count; position++) {
		const axis_set stated = config_stated(point_at(doc, side, position));
		size_t at = 0;

		while (at < side->kinds.count && side->kinds.items[at].stated != stated)
			at++;
		if (at == side->kinds.count)
			LIST_ADD(side->kinds, ((struct kind){ stated }));
		LIST_ADD(side->kinds.items[at].positions, position);
	}
}

/* The points of NEW that have one configuration, and the last of BASE's to have it too. */
struct alike {
	LIST_OF(size_t) list;
	size_t base_count, last_base;
};

/* Where a configuration is repeated, the first goes with the first, and so on to the last. */
static void add_twin(struct matching *matching, struct alike *alike, size_t base)
{
	add_match(matching, base, alike->list.items[MIN(alike->base_count, alike->list.count - 1)],
		  PAIRED_EXACTLY);
	alike->base_count++;
	alike->last_base = base;
}

/* A join on the axes that both kinds state. */
static void join(struct matching *matching, const struct kind *base, const struct kind *fresh)
{
	const enum pairing pairing =
		base->stated == fresh->stated ? PAIRED_EXACTLY : PAIRED_LOOSELY;
	struct config_index index = { .axes = base->stated & fresh->stated };
	struct alike *alike = alloc_zeroed(fresh->positions.count, sizeof(*alike));

	for (size_t i = 0; i < fresh->positions.count; i++) {
		const size_t position = fresh->positions.items[i];
		const struct point *point = point_at(matching->doc, &matching->fresh, position);

		if (matching->fresh.pairing[position] == PAIRED_EXACTLY)
			continue;

		struct alike *group = &alike[config_index_add(&index, point)];

		LIST_ADD(group->list, position);
	}
	for (size_t i = 0; i < base->positions.count; i++) {
		const size_t position = base->positions.items[i];
		const size_t number = config_index_find(
			&index, point_at(matching->doc, &matching->base, position));

		if (number == CONFIG_NONE || matching->base.pairing[position] == PAIRED_EXACTLY ||
		    matching->matches->list.count > MOST_MATCHES)
			continue;
		if (pairing == PAIRED_EXACTLY)
			add_twin(matching, &alike[number], position);
		for (size_t j = 0; pairing == PAIRED_LOOSELY && j < alike[number].list.count; j++)
			add_match(matching, position, alike[number].list.items[j], pairing);
	}
	for (size_t i = 0; i < index.firsts.count; i++) {
		while (alike[i].base_count && alike[i].base_count < alike[i].list.count)
			add_twin(matching, &alike[i], alike[i].last_base);
		free(alike[i].list.items);
	}
	free(alike);
	config_index_free(&index);
}

static void join_kinds(struct matching *matching, bool exactly)
{
	for (size_t i = 0; i < matching->base.kinds.count; i++) {
		for (size_t j = 0; j < matching->fresh.kinds.count; j++) {
			const struct kind *base = &matching->base.kinds.items[i];
			const struct kind *fresh = &matching->fresh.kinds.items[j];

			if ((base->stated == fresh->stated) == exactly)
				join(matching, base, fresh);
		}
	}
}

int match_points(const struct document *doc, const struct indexes *base,
		 const struct indexes *fresh, struct matches *matches, struct error *err)
{
	struct matching matching = { doc, open_side(base), open_side(fresh), matches };

	*matches = (struct matches){ 0 };
	sort_into_kinds(doc, &matching.base);
	sort_into_kinds(doc, &matching.fresh);
	join_kinds(&matching, true);
	join_kinds(&matching, false);
	close_matches(&matching);
	if (matches->list.count > MOST_MATCHES)
		return error_set(
			err, -E2BIG,
			"the files' points are so much alike that they make over %zu pairs",
			MOST_MATCHES);
	return 0;
}

/* A host has a few dozen operations, so each is tried against each. */
void match_ops(const struct document *doc, const struct indexes *base, const struct indexes *fresh,
	       struct matches *matches)
{
	struct matching matching = { doc, open_side(base), open_side(fresh), matches };

	*matches = (struct matches){ 0 };
	for (size_t i = 0; i < base->list.count; i++) {
		const char *name = doc->ops.items[base->list.items[i]].name;

		for (size_t j = 0; j < fresh->list.count && !matching.base.pairing[i]; j++)
			if (!matching.fresh.pairing[j] &&
			    text_equal(name, doc->ops.items[fresh->list.items[j]].name))
				add_match(&matching, i, j, PAIRED_EXACTLY);
	}
	close_matches(&matching);
}
