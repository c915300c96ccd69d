/* Setting this host's figures and conditions beside published ones. */
#pragma once

#include "results/analysis/judge.h"
#include "results/model/document.h"

/* Adds a row for doc->points[index] to the document's reproduction, starting one if need be. */
struct reproduced *agreement_add_row(struct document *doc, size_t index);

/*
 * Gives `theirs`, as read from `name`, a row for each figure that can be reproduced; fails if it
 * has none. If it is a list or a reproduction already, its published figures are the ones taken.
 */
int agreement_prepare(struct document *theirs, const char *name, struct error *err);

/*
 * The configuration in which to measure a row of `theirs` here. It borrows its strings, and leaves
 * unknown only what plan_add() fills in as lat_ctx would.
 */
struct point agreement_model(const struct document *theirs, const struct reproduced *row);

/*
 * Moves `theirs` into `doc`, whose only host is this one, and judges every row. Each row's
 * measured_index must be an index into the points of `doc`.
 */
void agreement_conclude(struct document *doc, struct document *theirs, const char *name);

/* The least and the most that agree with a published figure. */
struct range agreement_bounds(const struct reproduced *row, double spread_percent);

/* "x86" or "arm"; any other as it is. Of "x86" it is not known whether it is "x86_64". */
const char *conditions_arch_family(const char *arch);
