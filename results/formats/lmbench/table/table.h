/*
 * Tables of context switches in any text. A label that names a configuration makes a table ours,
 * whether it stands along the header, down a column or above. tables.c finds a table among the
 * lines, grid.c puts each cell under its column, and figures.c says what the cells mean.
 */
#pragma once

#include "results/formats/lmbench/log/captions.h"
#include "results/formats/lmbench/table/cells.h"

#define HOLDS_CHANGES "it holds changes, factors or percentages, not times"

/* Where the configurations stand. */
enum table_kind {
	TABLE_NONE,
	TABLE_OTHER, /* nowhere: another table of LMbench's summary */
	TABLE_ALONG,
	TABLE_DOWN,
	TABLE_ABOVE,
};

struct table_column {
	char *title;
	struct table_label label;
	enum column_role role;
	long end; /* the screen column at which its cells end */
};

struct table_row {
	char *text;
	struct cells cells; /* one for each column; none if it cannot be read */
	size_t line;
	size_t captions;		/* its series there */
	size_t group;			/* a gap, a ruler or text starts another */
	struct unit unit;		/* as text between the rows states */
	bool may_have_moved;		/* its cells may have moved, so it must have every one */
	struct table_label label;	/* what its cells say, other than the figures and these: */
	struct text host, system, name; /* of its series */
	struct text remark; /* all else, which counts only where it tells two rows apart */
};

/* In Markdown, each line may have the outer bars or lack them. */
struct bars {
	bool is_first;
	size_t count; /* without one that ends the line */
};

struct table {
	enum table_kind kind;
	char separator;
	struct bars bars; /* of the line that gave the columns their places */
	struct shape prefix;
	struct text header;
	size_t header_line;
	LIST_OF(struct table_column) columns; /* the last is for remarks */
	size_t first, last;		      /* the columns that may hold our figures */
	long label_end;	     /* where the latest row has its configuration: on the screen, */
	size_t label_column; /* and in the table */
	long load_end;	     /* of the title "scal load"; 0 if there is none */
	LIST_OF(struct table_row) rows;
	size_t group;			/* the line on which it starts; 0 under a header */
	struct unit unit, unit_below;	/* the latter is in the text since the last row */
	size_t text_lines, blank_lines; /* since the last row */
	size_t line_spacing;		/* blank lines within the header */
	bool has_hosts;			/* a column of them, or of their systems */
	bool has_ruler;
	bool is_wrapped; /* by a mail program, which put the last columns on a line of their own */
	bool is_cut_off; /* the file ends within its last row */
};

/* Start from { file, import, captions }. */
struct tables {
	struct input_file *file;
	struct import *import;
	struct captions *captions;
	struct table table;
	bool has_main_table;	/* "Context switching", of which a later table repeats one column */
	struct word_list loads; /* the rows of "Basic system parameters", which end in a load */
	char *title;		/* the latest line with a configuration and no figures */
	size_t title_line;	/* its number, or that of the last row under it; 0 if it is void */
	bool title_has_text;	/* below it */
};

/* True if the line belongs to a table. */
bool tables_read(struct tables *tables, const struct line *line);

/* Call at the end of the file. */
void tables_finish(struct tables *tables);

/* Takes the columns from `header`, which has configurations. */
void table_parse_header(struct table *table);

/* The same from other titles, if they fit the first row; or from that row alone, for NULL. */
bool table_fit_header(struct table *table, const char *titles, const char *row, bool is_underlined);

/* As the table's rows are split, but a name may have a blank in it. */
struct cells table_split_names(const struct table *table, const char *line);

/* Where the configurations repeat, the line above may have a name for each set of them. */
void table_name_repeats(struct table *table, const char *line);

/* Takes more of each title from a second line. False if that has no unit and no statistic. */
bool table_add_subtitles(struct table *table, const char *line);

void table_forget_columns(struct table *table);

enum row_fit {
	ROW_TEXT,      /* no row */
	ROW_AMBIGUOUS, /* figures, but not certainly under one column each */
	ROW_PARTIAL,
	ROW_COMPLETE,
};

/* Fills `row` with a cell for each column. */
enum row_fit table_place_cells(const struct table *table, const char *text, struct cells *row);

/* Imports the times in the rows of the current table, and names all else. */
void table_import(struct tables *tables);
