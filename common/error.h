/*
 * Errors. A function that can fail returns -errno, and then fills its `struct error` with one line
 * that says what failed on which object. On success it returns 0, or a count, index or descriptor
 * where its header says so. The caller that ends the command prints the error.
 * Code that goes on after a problem, as tuning does after a refused write, prints a note itself.
 * A caller that does not want the line may pass NULL to the parsers and to the readers of a host.
 */
#pragma once

#include <errno.h>

#include "common/base.h"

struct error {
	char message[1024];
};

/* Set the message; append ": " and the text of `code`, a -errno; put "context: " in front. */
void error_format(struct error *err, const char *format, ...) PRINTF_LIKE(2);
void error_append_cause(struct error *err, int code);
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2);

/* The next four yield the code, for `return error_set(...)`. Macros, so analysers see that. */
#define error_set(err, code, ...) (error_format(err, __VA_ARGS__), (code))
#define error_wrap(err, code, ...) (error_prefix(err, __VA_ARGS__), (code))

/* "message: text of the code"; and the same for a libc call that has just failed. */
#define error_cause(err, code, ...)             \
	({                                      \
		const int code_ = (code);       \
		error_format(err, __VA_ARGS__); \
		error_append_cause(err, code_); \
		code_;                          \
	})
#define error_errno(err, ...) error_cause(err, error_code(), __VA_ARGS__)

/* -errno, and never 0. */
static inline int error_code(void)
{
	const int code = -errno;

	return code < 0 ? code : -EIO;
}

/* Writes "program: message" to standard error, with control characters made visible. */
void error_print(const struct error *err);
void error_note(const char *format, ...) PRINTF_LIKE(1);
