/* What a cell of a table says: a figure, or a label with a configuration, a unit or a statistic. */
#pragma once

#include "results/formats/input/number.h"
#include "results/formats/lmbench/log/command.h"
#include "results/formats/lmbench/scan.h"

/* "2p/0K", "2proc/0k", "CTX.2P.0K", "2-proc", "lat_ctx-2-128k" or "lat_ctx -s 0 2". */
struct configuration {
	const char *start, *end; /* within the text */
	int64_t processes;	 /* unknown for a command with several counts, or none */
	int64_t size_bytes;
	bool is_command;
};

/* The first in `text`. */
bool configuration_find(const char *text, struct configuration *found);

/* { 0 } if none is stated. */
struct unit {
	double ns; /* 0 if it is no time */
	char name[32];
	bool is_factor; /* or a percentage */
	regmatch_t at;	/* where the name stands */
};

/* `is_certain` asks for a form that prose does not have, such as "in cycles" or "(ns)". */
struct unit unit_find(const char *text, bool is_certain);

/* The same for text beside the figures, in which most units are those of other things. */
struct unit unit_in_text(const char *text, bool is_certain);

/* Of a cell in a column of units. One that we do not know is no time. */
struct unit unit_stated(const char *cell);

/* "stddev", "old (s.d.)" */
bool names_deviation(const char *text);

/* In the order in which they may stand in for the runs. */
enum statistic {
	STATISTIC_NONE,
	STATISTIC_MEDIAN,
	STATISTIC_MEAN,
	STATISTIC_EXTREME,
	STATISTIC_NEVER, /* a deviation, a total or a change */
};

struct table_label {
	char name[256]; /* what is left without the others, and without a run's number */
	bool has_configuration;
	struct conditions conditions;
	struct unit unit;
	enum statistic statistic;
};

struct table_label label_parse(const char *text);

static inline bool holds_changes(const struct table_label *label)
{
	return label->statistic == STATISTIC_NEVER || label->unit.is_factor;
}

/* What a column holds, as far as its title says. */
enum column_role {
	COLUMN_OTHER,
	COLUMN_HOST,
	COLUMN_SYSTEM,
	COLUMN_NAME,
	COLUMN_PROCESSES,
	COLUMN_SIZE,
	COLUMN_UNIT,
	COLUMN_RUN,	 /* its number, or its time stamp */
	COLUMN_MEASURED, /* by another benchmark, or beside ours */
};

enum column_role column_role_of(const char *title);

/* Whether numbers under this title may be a setting, such as HZ, and no statistic or run. */
bool names_setting(const char *title);

enum cell_kind {
	CELL_TEXT,
	CELL_BLANK,  /* "", "-", "n/a" */
	CELL_NUMBER, /* "21.1", "168.", "12.3K", "2.1 us", "2.40 ± 0.02" */
	CELL_BEST,   /* "*5", in LMbench's table of factors */
	CELL_CHANGE, /* "14%", "+0.3", "(1.2x)" */
};

struct cell {
	char *text;
	enum cell_kind kind;
	struct number number;
	struct unit unit;
	bool has_configuration;
	long start, end; /* screen columns, if blanks separate the cells */
	size_t column;	 /* of the table, once that is known */
};

struct cells {
	struct cell *items;
	size_t count;
	size_t label; /* the first with a configuration, or `count` */
	size_t start,
		end;	/* the longest span of figures and blanks; after the label, if it has any */
	size_t figures; /* in that span */
	size_t decimals; /* the most of any of them */
	bool is_prose;	 /* words stand close beside them */
};

#define SCOPED_CELLS SCOPED(cells_free) struct cells

#define AT_BLANKS ' '
#define AT_GAPS '\n' /* of two blanks or a tab */

/* Without quotes and emphasis. At blanks, a configuration stays whole, and a unit with its cell. */
struct cells cells_split(const char *line, char separator);
void cells_free(struct cells *cells);

/* Text such as "~2.8" or "2.1/2.2", which must not be dropped in silence. */
bool cell_looks_like_figure(const struct cell *cell);

/* Adds a word to the text of `cell`, which may start as { 0 }. */
void cell_extend(struct cell *cell, const char *word);

/* Two blanks or a tab, between words. */
bool has_gap(const char *text);
