/* Making a trend out of many documents. */
#pragma once

#include "results/analysis/compare/compare.h"

/*
 * Gives `doc`, which has no hosts yet, the trend of the files. `threshold_percent` is NaN if
 * nothing is to be judged. Fails if no file has a figure.
 */
int trend_of_files(const struct compared_file *files, size_t count, double threshold_percent,
		   struct document *doc, struct error *err);
