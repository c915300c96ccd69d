/* The rows of a comparison, as tables and as words. */
#pragma once

#include "common/units.h"
#include "results/model/document.h"
#include "results/report/report.h"

/* What the rows have, and so which columns and notes they need. */
struct changes_summary {
	size_t verdicts[RULE_STATUS_COUNT];
	size_t by_medians, contended, by_hop, adjusted, unchecked_speed, with_parts, with_tail;
	bool many_hosts;
	const struct change *worst; /* of the regressions; without any, of the passes */
};

struct changes_summary changes_summarise(const struct comparison *comparison);

/* "Regression", to start a sentence. */
const char *changes_lead(enum rule_status verdict);

/* One side of a difference; "(none)" for none, and "unknown" for a fact that is not shown. */
const char *changes_value(const struct host_difference *difference, const char *value);

/* "+1.2%"; "?" if it is unknown. */
struct quantity changes_percent(double percent);
void changes_percent_cell(struct table *table, enum tone tone, double percent);

/* " (P99.9)"; "" for a switch cost or an operation. */
const char *changes_quantity_mark(enum change_quantity quantity);

/* What was judged: "+1.2% to +4.0%", or NULL without an interval. The caller frees it. */
char *changes_interval(const struct change *change);

/* The row's name, after its host's if there are several. The caller frees it. */
ALLOCATES char *changes_name(const struct document *doc, const struct changes_summary *summary,
			     const struct change *change);

/* Each change with its interval, where the format draws charts. */
void changes_chart(struct report *report, const struct document *doc,
		   const struct changes_summary *summary);

/* Every row, and the notes that it takes to read them; and the rows that have tails. */
void changes_table(struct report *report, const struct document *doc,
		   const struct changes_summary *summary);
void changes_tails(struct report *report, const struct document *doc,
		   const struct changes_summary *summary);
