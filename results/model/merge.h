/* Several documents as one. */
#pragma once

#include "results/model/document.h"

#define FINDING_INPUT "input"
#define FINDING_TRY_FIFO "try-fifo" /* advice, and no fact about the figures */
#define FINDING_UNREAD "unread"	    /* a whole file is left out, so the document is no pass */

/* Gives `name` as their source to the hosts that have none. */
void merge_name_sources(struct document *doc, const char *name);

/*
 * Moves the hosts of `part`, and all that was found on them, to the end of `whole`, and clears
 * `part`. `name` is its file's. What describes one command, such as a comparison, cannot be moved:
 * a finding says so.
 */
void merge_documents(struct document *whole, struct document *part, const char *name);

/* Replaces each host index i, at any depth, by `places[i]`. */
void merge_renumber_hosts(const struct schema *schema, void *record, const int64_t *places);

/* For a point that moves by so many places: its reference is of its host, and moves with it. */
void merge_shift_reference(struct point *point, int64_t places);
