/*
 * The parts of CSV: records as in RFC 4180, with any separator and line end; numbers as
 * spreadsheets of any locale write them; and the columns that a schema gives.
 */
#pragma once

#include "common/text.h"
#include "results/model/schema.h"

struct csv_cursor {
	const char *at;
	size_t line; /* of `at`, from 1 */
	char separator;
};

/* Start from { 0 }; one serves for many reads. */
struct csv_record {
	size_t line;
	bool cut_off;		/* the text ends within it */
	struct text cells;	/* each ended by a NUL */
	LIST_OF(size_t) starts; /* of each within `cells` */
};

/* Reads the record at the cursor. Blanks around a cell are dropped, but not those in its quotes. */
int csv_record_read(struct csv_cursor *cursor, struct csv_record *record, struct error *err);

/* "" past the last. */
const char *csv_record_cell(const struct csv_record *record, size_t index);
size_t csv_record_filled_cells(const struct csv_record *record);
size_t csv_record_numeric_cells(const struct csv_record *record); /* that start with a digit */
void csv_record_free(struct csv_record *record);

void csv_skip_line(struct csv_cursor *cursor);

/* What a file shows of its decimal mark. Start from { separator }. */
struct csv_locale {
	char separator;
	bool has_decimal_point;
	bool has_decimal_comma;
};

/* Learns from a cell that can be read in only one way, such as 2,29 or 1.234,5. */
void csv_locale_learn(struct csv_locale *locale, const char *cell);

/* Empty, or one of the words that programs write for a missing value. */
bool csv_is_missing(const char *cell);

/*
 * Reads the number at the start of `cell`, and points `unit` at what follows it. 1,234 is refused
 * unless the locale says what the comma is.
 */
int csv_number_parse(const struct csv_locale *locale, const char *cell, double *value,
		     const char **unit, struct error *err);

#define CSV_DEPTH 4
#define CSV_LABEL_PREFIX "label:"

/* A scalar, a list of scalars, or the length of a list of records. */
struct csv_column {
	char *name;	 /* "usec_ci_low" */
	char *json_name; /* the keys joined, and without a change of unit: "switch_ns_ci_low" */
	double unit;	 /* what 1 in the column is in the record */
	const struct field *path[CSV_DEPTH]; /* from the record down to the member */
	size_t offsets[CSV_DEPTH];	     /* of each within the one before */
	size_t depth;
};

struct csv_columns {
	const struct schema *schema;
	LIST_OF(struct csv_column) list;
};

/* Host indexes have no column: a row describes its host. */
struct csv_columns csv_columns_of(const struct schema *schema);

/* Those of a host's columns that tell it from another. */
struct csv_columns csv_columns_of_host(void);
void csv_columns_free(struct csv_columns *columns);

const struct field *csv_column_field(const struct csv_column *column);

/* The member within `record`; NULL where a part on the way to it is absent. */
const void *csv_column_get(const struct csv_column *column, const void *record);

/* The same, creating absent parts. */
void *csv_column_reach(const struct csv_column *column, void *record);

/* Whether a spreadsheet could take `text` for a formula, so that it needs a ' in front. */
bool csv_needs_guard(const char *text);
