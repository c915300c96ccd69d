/* Text from files, labels and hosts can hold any bytes. These keep it text. */
#pragma once

#include "common/alloc.h"

#define UTF8_INVALID UINT32_C(0xffffffff)

/* Decodes the character at `*cursor` and steps over it; a bad byte gives UTF8_INVALID. */
uint32_t utf8_next(const char **cursor);

/* False for controls, marks that reorder the text around them, non-characters and bad bytes. */
bool utf8_is_printable(uint32_t character);

enum utf8_keep {
	UTF8_KEEP_VALID,
	UTF8_KEEP_LINES, /* what is printable, and newlines */
	UTF8_KEEP_PRINTABLE,
};

/* Takes `text`, and gives it back with each byte of what is not kept as \xNN. */
ALLOCATES char *utf8_take(char *text, enum utf8_keep keep);

/* Writes `text` with each byte of what is not printable, newlines included, as \xNN. */
void utf8_put_printable(const char *text, FILE *out);

/* The same after `prefix`, as one line: text from a host must not end a comment or steer a
 * terminal. */
void utf8_put_line(FILE *out, const char *prefix, const char *format, ...) PRINTF_LIKE(3);

/* A copy, which the caller frees, that is valid UTF-8: each bad byte becomes \xNN. */
char *utf8_repair(const char *text);
