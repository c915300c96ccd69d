/* Rows of a table or a CSV file are runs of one thing only if nothing tells them apart. */
#pragma once

#include "common/list.h"
#include "common/text.h"

struct marked_row {
	char *key;		  /* the same for rows of one point; NULL if it has no figures */
	size_t group;		  /* a gap or text between two rows starts another */
	char *heading;		  /* of its group; may be NULL */
	struct word_list remarks; /* its other cells */
	struct text name;	  /* what tells it from the other rows of its point */
};

struct remark_column {
	bool has_words;
	bool is_used; /* in the names */
};

/* Start from { 0 }. */
struct marked_rows {
	LIST_OF(struct marked_row) rows;
	LIST_OF(struct remark_column) columns;
	bool has_groups; /* some point is in two, so the names have their headings */
};

void rows_add(struct marked_rows *marked, const char *key, size_t group, const char *heading);

/* Adds the next remark to the latest row. */
void rows_add_remark(struct marked_rows *marked, const char *remark, bool is_word);

/* Gives each row its name. */
void rows_tell_apart(struct marked_rows *marked);
void rows_free(struct marked_rows *marked);
