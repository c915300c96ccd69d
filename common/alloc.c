#include "common/alloc.h"

#include <stdarg.h>

#include "common/cli/status.h"
#include "common/error.h"

int alloc_failure_status = STATUS_ERROR;

void alloc_fail(void)
{
	error_note("out of memory");
	exit(alloc_failure_status);
}

static void *checked(void *memory)
{
	if (!memory)
		alloc_fail();
	return memory;
}

void *alloc_zeroed(size_t count, size_t item_bytes)
{
	return checked(calloc(MAX(count, 1), item_bytes));
}

void *alloc_resize(void *items, size_t count, size_t item_bytes)
{
	return checked(reallocarray(items, MAX(count, 1), item_bytes));
}

void *alloc_copy(const void *items, size_t count, size_t item_bytes)
{
	void *copy = alloc_resize(NULL, count, item_bytes);

	return count ? memcpy(copy, items, count * item_bytes) : copy;
}

char *alloc_printf(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return checked(text);
}

char *alloc_substring(const char *text, size_t most_bytes)
{
	return checked(strndup(text, most_bytes));
}

char *alloc_string(const char *text)
{
	return text ? checked(strdup(text)) : NULL;
}

void *alloc_grow(void *items, size_t count, size_t item_bytes)
{
	/* The capacity is the next power of two, so it need not be stored. */
	if ((count & (count - 1)) == 0)
		items = alloc_resize(items, 2 * count, item_bytes);
	memset((char *)items + count * item_bytes, 0, item_bytes);
	return items;
}
