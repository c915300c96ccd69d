/* Replacing a file so that a reader, a crash or a full disk sees the old one or the new one. */
#pragma once

#include "common/error.h"

/* Writes the content. Errors of the stream itself are noticed by the caller. */
typedef int atomic_file_content(FILE *out, const void *context, struct error *err);

/*
 * For every input: from now on, this process refuses to write the open file, under any name.
 * `format` is a literal that says what it was read as, or NULL.
 */
void atomic_file_protect(int fd, const char *format);

/* Lifts that, if the file was read as `format`. Returns whether it did. */
bool atomic_file_release(const char *path, const char *format);

/* Fails for a protected file. Every function below that writes or checks does this first. */
int atomic_file_refuse_input(const char *path, struct error *err);

/* Finds out, leaving nothing behind, whether atomic_file_write() could write `path`. */
int atomic_file_check(const char *path, struct error *err);

/* True for a device, a pipe or our own standard output: these are written to, not replaced. */
bool atomic_file_is_stream(const char *path);

/* Whether writing `path` would replace anything. */
bool atomic_file_has_content(const char *path);

/* Whether two paths lead to one regular file, which need not exist yet. */
bool atomic_file_is_same(const char *a, const char *b);

/* Follows a symbolic link, keeps the old file's mode, and returns once the data is on disk. */
int atomic_file_write(const char *path, atomic_file_content *content, const void *context,
		      struct error *err);

/* The same, but gives -EWOULDBLOCK for a FIFO that has no reader yet. */
int atomic_file_write_now(const char *path, atomic_file_content *content, const void *context,
			  struct error *err);
