/* Records as in RFC 4180, with any separator and line end, and the columns that a schema gives. */
#pragma once

#include "common/list.h"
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
	bool cut_off; /* the text ends within it */
	struct word_list cells;
	size_t filled, numeric; /* cells that are not empty, and that start with a digit */
};

/* Reads the record at the cursor. Blanks around a cell are dropped, but not those in its quotes. */
int csv_record_read(struct csv_cursor *cursor, struct csv_record *record, struct error *err);

/* "" past the last. */
const char *csv_record_cell(const struct csv_record *record, size_t index);
void csv_record_free(struct csv_record *record);

void csv_skip_line(struct csv_cursor *cursor);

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
