/*
 * A report: what a document has to say to people, as blocks that know no format. Views add the
 * blocks; text, Markdown and HTML draw them. Give every function plain text, users' text
 * included: it is copied, and escaping is not the view's concern. Nor are blank lines or wrapping.
 */
#pragma once

#include "results/report/chart.h"
#include "results/report/heat_map.h"
#include "results/report/table.h"

enum block_kind {
	BLOCK_VERDICT,
	BLOCK_HEADING,
	BLOCK_NOTE,
	BLOCK_ITEM,
	BLOCK_CODE,
	BLOCK_TABLE,
	BLOCK_HEAT_MAP,
	BLOCK_CHART,
};

struct block {
	enum block_kind kind;
	enum tone tone;
	bool detail;
	char *tag;  /* of an item */
	char *text; /* of a chart, its title */
	union {
		struct table table;
		struct heat_map heat_map;
		struct chart chart;
	};
};

struct report {
	/* Set by the format. Where it is false, a view may spare itself charts and detail. */
	bool shows_detail;

	/* Set by the format: it goes to people elsewhere, who need the set-up and no advice. */
	bool is_for_others;

	/* Set for the views: they add every column and every check. */
	bool is_verbose;

	/* The blocks added while it is true appear in HTML alone. views_report() sets it for each
	 * view. */
	bool detail;
	LIST_OF(struct block *) blocks;
};

/* A conclusion, in one line. Text gathers them at the end, and HTML at the top. */
void report_verdict(struct report *report, enum tone tone, const char *format, ...) PRINTF_LIKE(3);
void report_heading(struct report *report, const char *format, ...) PRINTF_LIKE(2);

/* A paragraph. */
void report_note(struct report *report, enum tone tone, const char *format, ...) PRINTF_LIKE(3);

/*
 * An entry of a list: a short tag in the tone ("fail", "unstable"; "" for none), and text that
 * hangs beside it. Neighbouring items line up, and code that follows an item belongs to it.
 */
void report_item(struct report *report, enum tone tone, const char *tag, const char *format, ...)
	PRINTF_LIKE(4);

/* An item whose tag names its text; none if there is no text. */
void report_fact(struct report *report, enum tone tone, const char *name, const char *text);

/* Something to copy, never wrapped. The only block that may hold newlines. */
void report_code(struct report *report, const char *format, ...) PRINTF_LIKE(2);

/* These three give an empty block to fill, which the report owns and never moves. */
struct table *report_table(struct report *report, const struct column_spec *columns /* or NULL */);
struct heat_map *report_heat_map(struct report *report);
struct chart *report_chart(struct report *report, struct chart_axis x, struct chart_axis y,
			   const char *format, ...) PRINTF_LIKE(4);

struct report_bucket {
	double from_ns, to_ns;
	uint64_t count;
};

/*
 * A row for each bucket, less the empty ones at both ends; `counted` titles the counts ("hops").
 * The bars are logarithmic, so that one sample in a million shows.
 */
void report_histogram(struct report *report, const char *counted,
		      const struct report_bucket *buckets, size_t count);

/* Whether block `index` is a heading with nothing under it, once the verdicts have been gathered.
 */
bool report_heading_is_empty(const struct report *report, size_t index, bool with_detail);

/* Neighbouring blocks. */
struct span {
	size_t first, count;
};

/* The picture that best gives the answer, with the panels that follow it; perhaps none. */
struct span report_main_chart(const struct report *report);

void report_free(struct report *report);
