/* The words of a comparison that a trend uses too. */
#pragma once

#include "common/units.h"
#include "results/model/document.h"
#include "results/report/report.h"

/* "Regression", to start a sentence. */
const char *changes_lead(enum rule_status verdict);

/* One side of a difference; "(none)" for none, and "unknown" for a fact that is not shown. */
const char *changes_value(const struct host_difference *difference, const char *value);

/* "+1.2%"; "?" if it is unknown. */
struct quantity changes_percent(double percent);
void changes_percent_cell(struct table *table, enum tone tone, double percent);
