/* The header of a CSV file: finding it, and what each of its columns means. */
#pragma once

#include "results/formats/csv/columns.h"
#include "results/formats/csv/record.h"

/* Every column that we know. */
struct csv_vocabulary {
	struct csv_columns point, op, host;
};

/* A column of the file. One such as "status" is both a point's and an operation's. */
struct csv_heading {
	char *title; /* as the file has it */
	const struct csv_column *point, *op, *host;
	double unit;	   /* what 1 in the column is in the record */
	const char *label; /* the key of a host's label */
	bool is_host_index;
	bool is_guessed; /* from a word of its title */
};

struct csv_header {
	LIST_OF(struct csv_heading) headings; /* up to the last that has a title */
	bool has_guesses;
};

struct csv_vocabulary csv_vocabulary_new(void);
void csv_vocabulary_free(struct csv_vocabulary *vocabulary);

/*
 * Replaces `header` by the record, if that has two or more columns of ours; with `only_complete`,
 * if it also lacks none and has none twice.
 */
bool csv_header_take(const struct csv_vocabulary *vocabulary, const struct csv_record *record,
		     bool only_complete, struct csv_header *header);

/*
 * Takes the first complete header near the top of `text`, and sets `place` to its start and its
 * separator. After a failure `place` is at the first incomplete one, or at NULL.
 */
int csv_header_search(const struct csv_vocabulary *vocabulary, const char *text,
		      struct csv_header *header, struct csv_cursor *place, struct error *err);
void csv_header_free(struct csv_header *header);

bool csv_heading_is_known(const struct csv_heading *heading);

/* Whether it is an axis, or describes the host. */
bool csv_heading_names_point(const struct csv_heading *heading);

/* The place of the point's or operation's column of that name, or SIZE_MAX. */
size_t csv_header_find(const struct csv_header *header, const char *name);
