/* One host's checks as a list, the worst first. */
#pragma once

#include "results/model/document.h"
#include "results/report/report.h"

#define MOST_HOSTS_IN_FULL 2U /* with more, the grid tells the rest */

void check_list_verdict(struct report *report, const struct document *doc, size_t index);
void check_list(struct report *report, const struct document *doc, size_t index);

/* The kernel parameters for all that fails, if there are any. */
void check_list_boot_line(struct report *report, const struct host *host);

/* What was seen, at length and in short. Neither is NULL. */
const char *check_observed(const struct check_result *check);
const char *check_summary(const struct check_result *check);
