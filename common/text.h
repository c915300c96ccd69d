/* A growing string, and small helpers on C strings. */
#pragma once

#include <stdarg.h>

#include "common/alloc.h"

/* Start from { 0 }; end with text_take() or text_free(). */
struct text {
	char *bytes;
	size_t length;
	size_t capacity;
};

void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_add_va(struct text *text, const char *format, va_list args)
	__attribute__((format(printf, 2, 0)));
void text_add_bytes(struct text *text, const char *bytes, size_t length);

/* Adds `separator` first, unless the text is empty. */
void text_add_item(struct text *text, const char *separator, const char *format, ...)
	PRINTF_LIKE(3);

/* Adds `word` so that a POSIX shell reads it back as one word, quoted only if it must be. */
void text_add_shell_word(struct text *text, const char *word);
/* Adds the shell command that writes `value` to a file. */
void text_add_echo(struct text *text, const char *value, const char *path);

/* The string so far; "" if nothing was added. */
const char *text_string(const struct text *text);

/* Hands the string to the caller, who frees it, and leaves `text` empty. */
ALLOCATES char *text_take(struct text *text);
void text_free(struct text *text);

/* In a function that takes `format, ...`: the string that they give. The caller frees it. */
#define TEXT_FORMATTED(format)                      \
	({                                          \
		struct text text_ = { 0 };          \
		va_list args_;                      \
		va_start(args_, format);            \
		text_add_va(&text_, format, args_); \
		va_end(args_);                      \
		text_take(&text_);                  \
	})

/* strcmp() == 0, where NULL equals only NULL. */
bool text_equal(const char *a, const char *b);

/* What follows `prefix` in `string`, or NULL if it does not start so. */
const char *text_after(const char *string, const char *prefix);

/* Whether `string`, which may be NULL, matches one of the shell patterns that follow it. */
#define TEXT_MATCHES(string, ...) text_matches(string, (const char *const[]){ __VA_ARGS__, NULL })
bool text_matches(const char *string, const char *const *patterns);
/* Whether `word` is one of those in `list`, which may be NULL, between any of `separators`. */
bool text_has_word(const char *list, const char *word, const char *separators);
/* A path as /proc has it in a table, where a blank or a backslash is \ooo. The caller frees it. */
ALLOCATES char *text_unescape_path(const char *path);
/* Cuts white space from both ends, in place. */
char *text_trim(char *string);

/* Turns ASCII letters to lower case, in place. */
char *text_lower(char *string);

/* The value of the first line that is "`key`: value", as in /proc, or NULL. The caller frees it. */
char *text_field(const char *text, const char *key);
