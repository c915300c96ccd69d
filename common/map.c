#include "common/map.h"

#include <search.h>

#include "common/alloc.h"

/* The key's bytes follow it in memory. */
struct map_entry {
	const char *key;
	size_t value;
};

static int compare_keys(const void *a, const void *b)
{
	return strcmp(((const struct map_entry *)a)->key, ((const struct map_entry *)b)->key);
}

size_t *map_find(const struct map *map, const char *key)
{
	struct map_entry *const *found =
		tfind(&(struct map_entry){ key }, &map->tree, compare_keys);

	return found ? &(*found)->value : NULL;
}

size_t *map_add(struct map *map, const char *key, size_t first_value)
{
	size_t *value = map_find(map, key);

	if (value)
		return value;

	const size_t key_bytes = strlen(key) + 1;
	struct map_entry *entry = alloc_zeroed(1, sizeof(*entry) + key_bytes);

	*entry = (struct map_entry){ memcpy(entry + 1, key, key_bytes), first_value };
	if (!tsearch(entry, &map->tree, compare_keys))
		alloc_fail();
	return &entry->value;
}

void map_free(struct map *map)
{
	tdestroy(map->tree, free);
	map->tree = NULL;
}
