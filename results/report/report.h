/*
 * A report: what a document has to say to people, as blocks that know no format. Views add the
 * blocks; text, Markdown and HTML draw them. Give every function plain text, users' text
 * included: it is copied, and escaping is not the view's concern. Nor are blank lines or wrapping.
 */
#pragma once

#include "common/text.h"
#include "results/model/rule_result.h"
#include "results/report/chart.h"
#include "results/report/heat_map.h"

/*
 * Text in a report holds no control character or bad byte. This takes `text`, and gives it back
 * with each such byte as \xNN.
 */
ALLOCATES char *printable_take(char *text);

/* The terminal columns that the first `length` bytes of printable text fill. */
size_t printable_width(const char *text, size_t length);

/* How a piece should strike its reader. The words must say it too: colour may be off. */
enum tone {
	TONE_PLAIN,
	TONE_FAINT, /* background: skipped, unknown, a footnote */
	TONE_GOOD,
	TONE_WARN,
	TONE_BAD,
};

enum tone tone_of_rule(enum rule_status status);

enum column_kind {
	COLUMN_TEXT,
	COLUMN_NUMBER, /* aligned to the right */
	COLUMN_PROSE,  /* wraps on a narrow terminal; must be the last column */
	COLUMN_BAR,    /* its cells come from table_bar() */
};

/* One without a title ends a constant list of them. A table owns its copy of the title. */
struct column_spec {
	const char *title;
	enum column_kind kind;
	unsigned spare; /* a narrow terminal drops columns, the highest first; 0 is never dropped */
	const char *brief; /* optional: a literal, the title to use before it comes to that */
	bool optional;	   /* left out if its cells are all empty or unknown */
	bool verbose;	   /* left out without --verbose */
};

struct cell {
	char *text;
	enum tone tone;
	double bar; /* 0 to 1 */
};

/*
 * Declare every column, then add the cells row by row, left to right. A table whose titles are all
 * empty has no header.
 */
struct table {
	LIST_OF(struct column_spec) columns;
	LIST_OF(struct cell) cells;

	/* Optional: lets text cut a wide table into pages, each with these first columns. */
	size_t key_columns;
};

/* The result lasts until the next column is added: `table_column(...)->spare = 1`. */
struct column_spec *table_column(struct table *table, enum column_kind kind, const char *format,
				 ...) PRINTF_LIKE(3);

void table_columns(struct table *table, const struct column_spec *specs);

/* Removes the columns that are not to be shown. */
void table_finish(struct table *table, bool is_verbose);

void table_cell(struct table *table, enum tone tone, const char *format, ...) PRINTF_LIKE(3);

/* In each of these, what is not known (NULL, NaN) is a faint "-". */
void table_cell_if(struct table *table, bool is_known, enum tone tone, const char *format, ...)
	PRINTF_LIKE(4);
void table_text(struct table *table, enum tone tone, const char *text);
void table_count(struct table *table, int64_t count); /* unknown if negative */
void table_time(struct table *table, enum tone tone, double ns);
void table_number(struct table *table, enum tone tone, double value, int decimals,
		  const char *suffix);

/* `fraction` is clipped to 0..1, and NaN draws nothing. */
void table_bar(struct table *table, enum tone tone, double fraction);

/* For a table of table_pair_columns: a name and its value, or no row if there is no value. */
extern const struct column_spec table_pair_columns[];
void table_pair(struct table *table, const char *name, const char *value);

size_t table_rows(const struct table *table);
const struct cell *table_at(const struct table *table, size_t row, size_t column);
bool table_has_header(const struct table *table);
void table_clear(struct table *table);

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

	/* Blocks added while it is true appear in HTML alone. view.c sets it for each view. */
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
void report_code(struct report *report, const char *code);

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

/* Whether block `index` is a heading with nothing but verdicts under it. */
bool report_heading_is_empty(const struct report *report, size_t index);

/* Neighbouring blocks. */
struct span {
	size_t first, count;
};

/* The picture that best gives the answer, with the panels that follow it; perhaps none. */
struct span report_main_chart(const struct report *report);

/* After the views: removes the blocks and columns that the format does not show. */
void report_finish(struct report *report);
void report_free(struct report *report);
