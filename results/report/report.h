/*
 * A report: what a document has to say to people, as blocks that know no format. Views add the
 * blocks; text, Markdown and HTML draw them. Give every function plain text, users' text
 * included: it is copied, and escaping is not the view's concern. Nor are blank lines or wrapping.
 */
#pragma once

#include "common/text.h"
#include "results/model/figure.h"
#include "results/model/rule_result.h"
#include "results/model/schema.h"

/*
 * Text in a report holds no control character or bad byte. This takes `text`, and gives it back
 * with each such byte as \xNN.
 */
ALLOCATES char *printable_take(char *text);

ALLOCATES char *printable_copy(const char *text); /* NULL counts as "" */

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

/* Where a cell goes, and in what tone. A column keeps the spec of its first cell. */
struct column_spec {
	const char *title;
	enum tone tone;
	unsigned spare; /* a narrow terminal drops columns, the highest first; 0 is never dropped */
	const char *brief;     /* optional: a literal, the title to use before it comes to that */
	bool optional;	       /* left out if its cells are all empty or unknown */
	bool verbose;	       /* left out without --verbose */
	enum column_kind kind; /* numbers and bars set it themselves */
};

#define COLUMN(...) ((struct column_spec){ __VA_ARGS__ })
#define PROSE(...) COLUMN(__VA_ARGS__, .kind = COLUMN_PROSE)

struct cell {
	char *text;
	enum tone tone;
	double bar; /* 0 to 1 */
};

/*
 * Start each row, and add its cells from left to right. Every row has the columns of the first. A
 * table whose titles are all empty has no header, and one without rows is not shown.
 */
struct table {
	LIST_OF(struct column_spec) columns;
	LIST_OF(struct cell) cells;
	size_t rows;

	/* Optional: lets text cut a wide table into pages, each with these first columns. */
	size_t key_columns;
};

void table_row(struct table *table);

/* Words. In each function that adds a cell, what is not known (NULL, NaN) is a faint "-". */
void table_text(struct table *table, struct column_spec column, const char *text);
void table_cell(struct table *table, struct column_spec column, const char *format, ...)
	PRINTF_LIKE(3);

/* Numbers, and what stands in for one. */
void table_figure(struct table *table, struct column_spec column, bool is_known, const char *format,
		  ...) PRINTF_LIKE(4);
void table_count(struct table *table, struct column_spec column,
		 int64_t count); /* unknown if negative */
void table_time(struct table *table, struct column_spec column, double ns);
void table_number(struct table *table, struct column_spec column, double value, int decimals,
		  const char *suffix);

/* `fraction` is clipped to 0..1, and NaN draws nothing. */
void table_bar(struct table *table, struct column_spec column, double fraction);

/* A row of a name and its value, or no row if there is no value. */
void table_pair(struct table *table, const char *name, const char *value);

/* Removes the columns that are not to be shown. */
void table_finish(struct table *table, bool is_verbose);

const struct cell *table_at(const struct table *table, size_t row, size_t column);
bool table_has_header(const struct table *table);
void table_clear(struct table *table);

/* A report's chart, which HTML and SVG draw. Say in a table or a note what must reach everyone. */

/* What an axis holds, and so how its ticks are written. */
enum chart_unit {
	CHART_NUMBER,
	CHART_COUNT, /* for a logarithmic axis, by powers of ten */
	CHART_NS,
	CHART_BYTES,
	CHART_DATE,	   /* seconds since 1970; the axis does not include 0 */
	CHART_TIME_OF_DAY, /* the same, for hours or less */
	CHART_CHANGE,	   /* in percent, with its sign */
	CHART_PERCENTILE,  /* 50, 99, 99.9, below 100: each further nine gets the same room */
};

/*
 * A linear axis includes 0, and a logarithmic one gives 0 a place of its own. A y axis of times
 * turns logarithmic by itself when they span more than a decade. Charts that follow each other
 * share the scale of y if it has one title, and that of x if that has one title too.
 */
struct chart_axis {
	const char *title; /* a literal */
	enum chart_unit unit;
	bool log;
};

enum series_style {
	SERIES_LINE, /* dots, joined in the order given */
	SERIES_SCATTER,
	SERIES_STEMS, /* each dot on a line from the x axis: events in time */
	SERIES_STEPS, /* a histogram's outline: from 0, each y holds until the next x */
};

struct chart_dot {
	double x, y;
	double low, high; /* the interval of y; NaN for none */
	bool marked;	  /* drawn hollow */
	bool contended;
	bool stands_out; /* in a scatter, it is larger */
};

struct chart_series {
	char *name;
	enum series_style style;
	LIST_OF(struct chart_dot) dots;
	bool is_background; /* pale, and under the others */
};

/* A named figure. A chart has either series or rows; with rows, y runs from left to right. */
struct chart_row {
	char *name;
	char *figure; /* in words, as its table has it */
	struct chart_dot dot;
};

/* A labelled line across the chart. One outside the range of the data is drawn only on y. */
struct chart_rule {
	char *label;
	bool on_x;
	double at;
	bool is_limit;	/* its axis includes it */
	bool is_strict; /* nothing may be beyond it */
};

struct chart {
	struct chart_axis x, y;
	const char *marked_means;   /* a literal for the legend: "unstable" */
	const char *interval_means; /* the same for the intervals, unless they are 95% CIs */
	const char *rules_mean;	    /* the same for the rules; optional */
	const char *note;	    /* a literal for the end of the legend; optional */
	bool for_paper;		    /* narrow, so that its text can be read in a printed column */
	bool is_main;		    /* the answer of its result, and what an SVG file gets */
	bool is_low;		    /* so that several rows of charts fit a screen */
	double x_from, x_to;	    /* x includes these, if they differ */
	bool small;		    /* one of many, several to a row */
	bool is_stacked; /* its rows make one bar, in which each lies from `low` to `high` */
	LIST_OF(struct chart_series) series;
	LIST_OF(struct chart_row) rows;
	size_t rows_left_out; /* for lack of room */
	LIST_OF(struct chart_rule) rules;
};

/* Starts a series. One with an empty name is not in the legend. */
void chart_series(struct chart *chart, enum series_style style, const char *name);

/* Adds to the last series; a NaN adds nothing. */
void chart_dot(struct chart *chart, double x, double y, bool marked);
void chart_dot_within(struct chart *chart, struct chart_dot dot);

/* The dot's x is not used; a y of NaN adds nothing. */
void chart_row(struct chart *chart, const char *name, struct chart_dot dot, const char *figure);

void chart_rule_x(struct chart *chart, double x, const char *label);
void chart_rule_y(struct chart *chart, double y, const char *label);
void chart_limit(struct chart *chart, bool on_x, double at, const char *label, bool is_strict);
void chart_clear(struct chart *chart);

/* A report's heat map: a time for pairs of numbered things, the same in both directions. */

struct heat_cell {
	size_t a, b; /* indexes into the ids */
	double ns;
	bool unstable;
	bool contended;
};

/* As in the tables. */
static inline const char *heat_cell_mark(const struct heat_cell *cell)
{
	return cell->unstable ? "?" : cell->contended ? "c" : "";
}

/* Pairs may be missing. */
struct heat_map {
	LIST_OF(int64_t) ids; /* in the order shown */
	LIST_OF(struct heat_cell) cells;
	bool has_unstable, has_contended;

	/* For drawing, from heat_map_finish() on. */
	size_t side;
	uint32_t *numbers; /* side × side: an index into the cells plus one, or 0 */
	double least_ns, most_ns;
};

/* No screen or page has room for more ids. */
#define HEAT_MAP_MOST_IDS 512U

void heat_map_finish(struct heat_map *map);

/* NULL for a pair that is missing. */
const struct heat_cell *heat_map_at(const struct heat_map *map, size_t row, size_t column);

/*
 * 0 to `levels` - 1, on a logarithmic scale that spans at least a factor of 1.5, so that noise
 * between equal pairs does not look like structure. And the time at which a level starts.
 */
unsigned heat_map_level(const struct heat_map *map, double ns, unsigned levels);
double heat_map_level_ns(const struct heat_map *map, unsigned level, unsigned levels);

void heat_map_clear(struct heat_map *map);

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
	char *tag;  /* of an item; of a verdict, its short form or NULL */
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

/* How much of a reason to print. It may end in advice, which names an option: "; raise --hops". */
int report_reason_length(const struct report *report, const char *reason);

/* A conclusion, in one line. Text gathers them at the end, and HTML at the top. */
void report_verdict(struct report *report, enum tone tone, const char *format, ...) PRINTF_LIKE(3);

/* For the verdict just added, if it must open the report: what the end says where it is long. */
void report_verdict_in_short(struct report *report, const char *format, ...) PRINTF_LIKE(2);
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
struct table *report_table(struct report *report);
struct heat_map *report_heat_map(struct report *report);
struct chart *report_chart(struct report *report, struct chart_axis x, struct chart_axis y,
			   const char *format, ...) PRINTF_LIKE(4);

/* Whether block `index` is a heading with nothing but verdicts under it. */
bool report_heading_is_empty(const struct report *report, size_t index);

/* Neighbouring blocks. */
struct span {
	size_t first, count;
};

/* The picture that best gives the answer, with the panels that follow it; perhaps none. */
struct span report_main_chart(const struct report *report);

/* After the views: removes what the format does not show, and empty tables and charts. */
void report_finish(struct report *report);
void report_free(struct report *report);

/* A document as flat numbers, for Prometheus, Bencher and github-action-benchmark. */

struct metric {
	/* Literals. The name is Prometheus's; for one that ends in "_ns", it gets "_seconds". */
	const char *name, *help;
	int64_t host; /* an index into the document's hosts, or unknown; the writer names it */
	LIST_OF(struct label) labels;
	double value;
	double low, high; /* its interval; NaN for none */

	/*
	 * Set by metric_track(). Bencher and gha take only such metrics: times, where less is
	 * better.
	 */
	char *benchmark;
	const char *caveat; /* a literal: "unstable", "contended"; or NULL */
};

struct metrics {
	LIST_OF(struct metric) list;
};

/* The result lasts until the next one is added. Writers leave out one whose value is NaN. */
struct metric *metrics_add(struct metrics *metrics, int64_t host, double value, const char *name,
			   const char *help);

/* `key` must be a Prometheus label name. A NULL value adds nothing. */
void metric_label(struct metric *metric, const char *key, const char *value);

/* Names it for Bencher and gha. The name must not depend on what else the document holds. */
void metric_track(struct metric *metric, const char *format, ...) PRINTF_LIKE(2);

void metrics_free(struct metrics *metrics);
