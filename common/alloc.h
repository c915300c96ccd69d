/*
 * Allocation of bookkeeping, which never returns NULL: without memory the program says so and
 * exits. Working sets and other memory of a size that the user chose are mapped, and checked.
 */
#pragma once

#include "common/base.h"

#define ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

extern int alloc_failure_status; /* 2, unless the program's contract says otherwise */

__attribute__((noreturn)) void alloc_fail(void);

ALLOCATES void *alloc_zeroed(size_t count, size_t item_bytes);
ALLOCATES void *alloc_resize(void *items, size_t count, size_t item_bytes);
ALLOCATES void *alloc_copy(const void *items, size_t count, size_t item_bytes);
ALLOCATES char *alloc_printf(const char *format, ...) PRINTF_LIKE(1);
ALLOCATES char *alloc_substring(const char *text, size_t most_bytes);

/* strdup, except that NULL (unknown) stays NULL. */
char *alloc_string(const char *text);

/* Makes room for a zeroed item at `count`. The array must only ever have grown by this call. */
ALLOCATES void *alloc_grow(void *items, size_t count, size_t item_bytes);

/* For a local pointer, which must have a value from the start: it is freed when its block ends. */
#define SCOPED_FREE SCOPED(alloc_release)

static inline void alloc_release(void *pointer_address)
{
	free(*(void **)pointer_address);
}
