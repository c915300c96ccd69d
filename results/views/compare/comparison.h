/* The words of a comparison that a drift or a trend uses too. */
#pragma once

#include "common/units.h"
#include "results/model/document.h"
#include "results/report/report.h"

/* The last line, from a rule result for each figure. `more` follows it. */
void changes_verdict(struct report *report, const struct rule_results *results,
		     double threshold_percent, const char *more);

/* An item for each reason, which is in `observed`, with the first subject and `section` as its tag.
 */
void changes_reasons(struct report *report, const struct rule_results *reasons);

/* For each change of a hop that has parts: their table, and which changed most. */
void changes_parts(struct report *report, const struct document *doc, bool name_hosts);

void changes_heading(struct report *report, const struct comparison *comparison);
void changes_differences(struct report *report, const struct document *doc, bool many_hosts);

/* One side of a difference; "(none)" for none, and "unknown" for a fact that is not shown. */
const char *changes_value(const struct host_difference *difference, const char *value);

/* "+1.2%"; "?" if it is unknown. */
struct quantity changes_percent(double percent);
void changes_percent_cell(struct table *table, struct column_spec column, double percent);
