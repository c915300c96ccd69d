/* The header of a CSV file: where it is, and which of our columns each title means. */
#pragma once

#include "results/formats/csv/csv.h"

enum owner {
	OF_POINT,
	OF_OP,
	OF_HOST,
	OWNER_COUNT,
};

/* A column of the file. One such as "status" is both a point's and an operation's. */
struct csv_heading {
	char *title;	  /* as the file has it */
	const char *name; /* as we call it; NULL if it is unknown */
	const struct csv_column *columns[OWNER_COUNT];
	double unit;	     /* what 1 in the column is in the record */
	const char *label;   /* the key of a host's label */
	bool may_be_setting; /* by its title, if it is unknown and has numbers */
};

struct csv_header {
	LIST_OF(struct csv_heading) headings; /* up to the last that has a title */
	bool has_guesses;
};

/*
 * Takes the first whole header near the top of `text`, and sets `place` to its start and its
 * separator. After a failure `place` is at the first incomplete one, or at NULL.
 */
int csv_header_find(const char *text, struct csv_header *header, struct csv_cursor *place,
		    struct error *err);

/* Replaces `header` by the record, if that is a whole one, or else has two columns of ours. */
bool csv_header_take(const struct csv_record *record, bool only_whole, struct csv_header *header);

/* The place of the column of that name, or SIZE_MAX. */
size_t csv_header_place(const struct csv_header *header, const char *name);

void csv_header_free(struct csv_header *header);
