/* What every file may assume: the core of libc, and a few small macros. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h> /* MIN, MAX */
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define UNUSED __attribute__((unused))

/* For a local variable: `release` gets its address on every way out of its block. */
#define SCOPED(release) __attribute__((cleanup(release)))

/* For a local descriptor, which is negative if there is none. */
#define SCOPED_CLOSE SCOPED(close_if_open)

static inline void close_if_open(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS (1000 * NS_PER_US)
#define NS_PER_S (1000 * NS_PER_MS)
