/* Published figures as such, before anything is measured beside them. */
#pragma once

#include "results/model/document.h"
#include "results/report/report.h"

/* What the host at `index` says of its figures, a line each; with `all`, the conditions too. */
void published_facts(struct report *report, const struct document *doc, int64_t index, bool all);

/* Columns for a row's size and count, and the row's cells in them. */
extern const struct column_spec published_key_columns[];
void published_key_cells(struct table *table, const struct reproduced *row);
