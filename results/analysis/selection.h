/* Some of a document's points, in its order, and ways to sort them into groups. */
#pragma once

#include "results/model/config.h"
#include "results/model/document.h"

/* Borrows the points. A local one is a SCOPED_LIST. */
struct selection {
	LIST_OF(const struct point *) points;
};

/* `each` is declared by the loop. */
#define selection_for_each(each, selection)                                                    \
	for (const struct point *const *each##_at = (selection)->points.items, *(each);        \
	     each##_at && each##_at < (selection)->points.items + (selection)->points.count && \
	     ((each) = *each##_at);                                                            \
	     each##_at++)

/* Parts of a selection, in the order of their first points. None is empty. */
struct groups {
	LIST_OF(struct selection) list;
};

/* Those that are `wanted`; with NULL, all. */
struct selection selection_where(const struct document *doc, bool (*wanted)(const struct point *));

/* The matrix cells, or the other points. Both are empty in a plan. */
struct selection selection_of(const struct document *doc, bool matrix);

/*
 * A dimension is an axis as the user gives it: the placement includes the NUMA distance, and the
 * policy its priority. These are the dimensions on which the points differ, and their axes.
 */
axis_set selection_dimensions(const struct selection *selection);
axis_set dimension_axes(axis_set dimensions);

/* "64k", "fifo:80", "cross-node 21"; "unknown" for none. The caller frees both strings. */
ALLOCATES char *dimension_value(const struct point *point, enum axis dimension);

/* "2 processes, size 64k, futex": the values that the point has on these dimensions. */
ALLOCATES char *dimension_words(const struct point *point, axis_set dimensions);

/* Points are in one group if they agree on `dimensions`, and, if `by_host`, on the host. */
struct groups selection_split(const struct selection *selection, axis_set dimensions, bool by_host);

/* Sorts by these dimensions, and then by the order in the document. */
void selection_sort(struct selection *selection, axis_set dimensions);

/* The first point of a group, which stands for it. */
const struct point *groups_first(const struct groups *groups, size_t group);

void groups_free(struct groups *groups);
