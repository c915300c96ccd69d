/* A report's chart, which HTML and SVG draw. Say in a table or a note what must reach everyone. */
#pragma once

#include "results/model/schema.h"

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
