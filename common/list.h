/* Lists that grow, and comma-separated ones as the axes of a sweep take them. */
#pragma once

#include "common/alloc.h"
#include "common/error.h"

/* Start from { 0 }, and grow it with the next two, which may move its items. End with free(items).
 */
#define LIST_OF(type)         \
	struct {              \
		type *items;  \
		size_t count; \
	}

/* For a local list whose items own nothing, or a struct that begins with one. */
#define SCOPED_LIST SCOPED_FREE

/* Appends a zeroed item, and yields a pointer to it. */
#define LIST_PUSH(list)                                                                            \
	((list).items = alloc_grow((list).items, (list).count, sizeof(__typeof__(*(list).items))), \
	 &(list).items[(list).count++])

#define LIST_ADD(list, value)                                     \
	do {                                                      \
		const __typeof__(*(list).items) value_ = (value); \
                                                                  \
		*LIST_PUSH(list) = value_;                        \
	} while (0)

/* `item` points at each in turn. The list must not grow meanwhile. */
#define list_for_each(item, list)                                    \
	for (const __typeof__(*(list).items) *(item) = (list).items; \
	     (item) && (item) < (list).items + (list).count; (item)++)

/* qsort() and bsearch(), which do not take the NULL items of an empty list. */
#define LIST_SORT(list, compare)                                                                 \
	((list).count                                                                            \
		 ? qsort((list).items, (list).count, sizeof(__typeof__(*(list).items)), compare) \
		 : (void)0)
#define LIST_SEARCH(list, key, compare)                                                          \
	((list).count ? bsearch(key, (list).items, (list).count, sizeof(*(list).items), compare) \
		      : NULL)

/* Each defines a function for those, which orders by one member. */
#define ASCENDING(name, type, member)                                                 \
	static int name(const void *a, const void *b)                                 \
	{                                                                             \
		return COMPARE(((const type *)a)->member, ((const type *)b)->member); \
	}
#define DESCENDING(name, type, member)                                                \
	static int name(const void *a, const void *b)                                 \
	{                                                                             \
		return COMPARE(((const type *)b)->member, ((const type *)a)->member); \
	}

/* The two kinds that are passed between modules have names. A word_list owns its words. */
struct word_list {
	char **items;
	size_t count;
};

struct number_list {
	uint64_t *items;
	size_t count;
};

/* Each appends to `list`, in the order given and without repeats. An empty item is an error. */
int list_parse_words(const char *text, struct word_list *list, struct error *err);

/* Items are N, A..B (each), A..B:+STEP or A..B:xFACTOR, at most LIMIT_POINTS values in all. */
int list_parse_counts(const char *text, struct number_list *list, struct error *err);

/* The same for sizes, in bytes. A bare number is kilobytes, and A..B steps by one kilobyte. */
int list_parse_sizes(const char *text, struct number_list *list, struct error *err);

/* Of any list of strings, in which NULL counts as "". The caller frees it. */
#define LIST_JOIN(list, separator) list_join((list).items, (list).count, separator)
ALLOCATES char *list_join(char *const *words, size_t count, const char *separator);

bool list_has_word(const struct word_list *list, const char *word);
bool list_has_number(const struct number_list *list, uint64_t number);
void list_add_word(struct word_list *list, const char *word);
void list_free_words(struct word_list *list);
void list_free_numbers(struct number_list *list);
