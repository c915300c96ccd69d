/* The text of an input file: as its byte order mark says, or else UTF-8. In pieces, or whole. */
#pragma once

#include <stdio.h>

#include "common/error.h"
#include "common/text.h"

#define SOURCE_NOT_UTF8                                        \
	"the text is not UTF-8, so its names may look wrong; " \
	"convert it with: iconv -f ENCODING -t UTF-8 FILE"

struct source {
	FILE *stream;
	struct text text; /* what is not yet discarded, without its NULs */
	bool at_end;	  /* the stream has no more */
	uint64_t bytes_read;
	bool is_not_utf8; /* so far; the bad bytes are left in the text */
};

/*
 * Reads the first piece, which is enough to tell the form by. Refuses an archive, and a file past
 * the limit. Call source_close() whatever it returns; `stream` stays the caller's.
 */
int source_open(struct source *source, FILE *stream, struct error *err);
void source_close(struct source *source);

/* Discards the first `used_bytes` of the text, and appends the next piece. */
int source_advance(struct source *source, size_t used_bytes, struct error *err);

/* Appends all the rest. */
int source_read_all(struct source *source, struct error *err);
