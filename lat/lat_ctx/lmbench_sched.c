#include "lat/lat_ctx/arguments.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/list.h"
#include "common/parse.h"

#define BLANKS " \t\r\n"

struct scheme {
	const char *name;
	enum {
		BY_NOTHING,
		BY_RING,
		BY_TASK
	} index;
	bool reversed;
	bool listed;
};

static const struct scheme schemes[] = {
	{ "SINGLE", BY_NOTHING },
	{ "BALANCED", BY_RING },
	{ "BALANCED_SPREAD", BY_RING, .reversed = true },
	{ "UNIQUE", BY_TASK },
	{ "UNIQUE_SPREAD", BY_TASK, .reversed = true },
	{ "CUSTOM", BY_RING, .listed = true },
	{ "CUSTOM_UNIQUE", BY_TASK, .listed = true },
	{ "CUSTOM_SPREAD", BY_TASK, .listed = true },
};

/* Steps `*setting` over the name. */
static const struct scheme *find_scheme(const char **setting)
{
	const char *name = *setting + strspn(*setting, BLANKS);
	const size_t length = strcspn(name, BLANKS);

	*setting = name + length;
	for (size_t i = 0; i < COUNT_OF(schemes); i++)
		if (strlen(schemes[i].name) == length &&
		    strncasecmp(name, schemes[i].name, length) == 0)
			return &schemes[i];
	return NULL;
}

/* False unless `text` is only numbers. */
static bool read_entries(const char *text, struct number_list *entries)
{
	uint64_t entry;

	while (*(text += strspn(text, BLANKS ","))) {
		if (!parse_digits(&text, &entry))
			return false;
		*ARRAY_PUSH(entries->items, entries->count) = entry;
	}
	return true;
}

/* Reverses as many low bits as `highest` has. */
static uint64_t reverse_bits(uint64_t value, unsigned highest)
{
	uint64_t reversed = 0;

	for (; highest; highest >>= 1, value >>= 1)
		reversed = reversed << 1 | (value & 1);
	return reversed;
}

int *lmbench_sched_choose(const char *setting, unsigned members, unsigned rings, unsigned online,
			  const struct cpuset *mask)
{
	const struct scheme *scheme = setting ? find_scheme(&setting) : NULL;
	const unsigned mask_count = cpuset_count(mask);
	struct number_list entries = { 0 };
	int *cpus = NULL;

	if (scheme && online && mask_count && read_entries(setting, &entries) &&
	    scheme->listed == (entries.count > 0))
		cpus = alloc_zeroed((size_t)members * rings, sizeof(*cpus));
	for (unsigned task = 0; cpus && task < members * rings; task++) {
		uint64_t index = scheme->index == BY_TASK   ? task
				 : scheme->index == BY_RING ? task / members
							    : 0;

		if (entries.count)
			index = entries.items[index % entries.count];
		if (scheme->reversed)
			index = reverse_bits(index, online - 1);
		cpus[task] = cpuset_nth(mask, (unsigned)(index % online % mask_count));
	}
	list_free_numbers(&entries);
	return cpus;
}
