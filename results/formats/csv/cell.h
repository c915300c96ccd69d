/* Storing the text of a CSV cell in the member of a record that its column stands for. */
#pragma once

#include "results/formats/csv/columns.h"
#include "results/formats/csv/number.h"

/* `unit` is what 1 in the cell is in the record. A missing value leaves the record as it is. An
 * unknown word gives -ENOENT, and the first of its enum, which is never a pass. */
int csv_cell_store(const struct csv_locale *locale, const char *cell,
		   const struct csv_column *column, double unit, void *record, struct error *err);

/* `cell` without the guard that keeps a spreadsheet from running it. */
const char *csv_cell_text(const char *cell);
