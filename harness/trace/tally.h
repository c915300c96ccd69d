/* Adding up slices by their source, in bounded memory. */
#pragma once

#include "harness/trace/replay.h"

#define TALLY_MOST_SOURCES 256U /* of one kind; the least of more are added up */
#define TALLY_MOST_TASKS 64U	/* of one source, and as many senders */

/* Start from { 0 }. */
struct tally {
	LIST_OF(struct tally_entry) entries;
	bool is_by_actor; /* a source's kind is "task", "interrupt" or "softirq" */
};

/* Charges `ns` to the slice's source. The slices of one visit must come together. */
void tally_add(struct tally *tally, const struct slice *slice, double ns);

/* For a document, without remedies. */
struct interference_list tally_sources(const struct tally *tally);

void tally_free(struct tally *tally);
