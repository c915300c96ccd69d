/* Picking one of the series that a file holds, such as its "before": each is a host. */
#pragma once

#include "results/model/document.h"

/* "1 'before', 2 'after'". The caller frees it. */
ALLOCATES char *one_series_list(const struct document *doc);

/* The index of the host whose name is `word`, or has it as a part; or of the Nth. Or -errno. */
int64_t one_series_find(const struct document *doc, const char *word, struct error *err);

/* Of two series, the one whose name says that it is the baseline; or else the older, or the first.
 * Negative if both claim one side, or if the first may be the newer. */
int64_t one_series_baseline(const struct document *doc);

/* Its caption, name and kernel, as far as needed to tell it from the others. */
ALLOCATES char *one_series_name(const struct document *doc, int64_t host);

/* Initialises `to` with that host, its figures and findings, and perhaps the findings of no host.
 */
void one_series_copy(struct document *to, const struct document *from, int64_t host,
		     bool with_common);
