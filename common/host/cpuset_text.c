/* CPU sets to and from the kernel's lists and masks. */
#include "common/host/cpuset.h"

#include <ctype.h>
#include <strings.h>

#include "common/parse.h"
#include "common/text.h"

#define SEPARATORS ", \t\r\n"

struct region {
	uint64_t first, last, used, group;
};

static bool take_char(const char **cursor, char wanted)
{
	if (**cursor != wanted)
		return false;
	(*cursor)++;
	return true;
}

static bool take_number(const char **cursor, int last_cpu, uint64_t *value)
{
	*value = (uint64_t)last_cpu;
	return (last_cpu != CPU_NONE && take_char(cursor, 'N')) || parse_digits(cursor, value);
}

static bool take_region(const char **cursor, int last_cpu, struct region *region)
{
	*region = (struct region){ .last = (uint64_t)last_cpu, .used = 1, .group = 1 };
	if (last_cpu != CPU_NONE && strncasecmp(*cursor, "all", 3) == 0) {
		*cursor += 3;
	} else {
		if (!take_number(cursor, last_cpu, &region->first))
			return false;
		if (!take_char(cursor, '-')) {
			region->last = region->first;
			return true;
		}
		if (!take_number(cursor, last_cpu, &region->last))
			return false;
	}
	if (!take_char(cursor, ':'))
		return true;
	return take_number(cursor, last_cpu, &region->used) && take_char(cursor, '/') &&
	       take_number(cursor, last_cpu, &region->group);
}

int cpuset_parse_list(const char *text, int last_cpu, struct cpuset *set, struct error *err)
{
	struct cpuset parsed = { 0 };

	for (const char *cursor = text; *(cursor += strspn(cursor, SEPARATORS));) {
		struct region region;

		if (!take_region(&cursor, last_cpu, &region) || !strchr(SEPARATORS, *cursor) ||
		    region.first > region.last || !region.group || region.used > region.group)
			return error_set(err, -EINVAL,
					 "'%.80s' is not a CPU list, such as 2 or 0,4-7", text);
		if (region.last >= LIMIT_CPUS)
			return error_set(err, -EINVAL, "'%.80s' is over the limit of %u CPUs", text,
					 LIMIT_CPUS);
		if (last_cpu != CPU_NONE && region.last > (uint64_t)last_cpu)
			return error_set(err, -EINVAL,
					 "'%.80s' goes beyond the last CPU, which is %d", text,
					 last_cpu);
		for (uint64_t cpu = region.first; cpu <= region.last; cpu++)
			if ((cpu - region.first) % region.group < region.used)
				cpuset_add(&parsed, (int)cpu);
	}
	*set = parsed;
	return 0;
}

int cpuset_parse_mask(const char *text, struct cpuset *set, struct error *err)
{
	const char *start = text + strspn(text, " \t");
	const char *end = start + strspn(start, "0123456789abcdefABCDEF,");
	bool valid = !end[strspn(end, " \t\r\n")];
	struct cpuset parsed = { 0 };
	size_t word = 0;
	unsigned digit = 0;

	for (; valid && end > start; end--) {
		const int c = tolower((unsigned char)end[-1]);
		const unsigned nibble = (unsigned)(isdigit(c) ? c - '0' : c - 'a' + 10);

		valid = c == ',' ? digit > 0 : digit < 8;
		if (c == ',') {
			word++;
			digit = 0;
			continue;
		}
		if (nibble && word >= LIMIT_CPUS / 32)
			return error_set(err, -EINVAL, "a mask is over the limit of %u CPUs",
					 LIMIT_CPUS);
		for (unsigned bit = 0; bit < 4; bit++)
			if (nibble >> bit & 1)
				cpuset_add(&parsed, (int)(32 * word + 4 * digit + bit));
		digit++;
	}
	if (!valid || !digit)
		return error_set(err, -EINVAL, "'%.80s' is not a hexadecimal CPU mask", text);
	*set = parsed;
	return 0;
}

char *cpuset_format_list(const struct cpuset *set)
{
	struct text list = { 0 };

	cpuset_for_each(cpu, set) {
		if (!cpuset_has(set, cpu - 1))
			text_add_item(&list, ",", "%d", cpu);
		else if (!cpuset_has(set, cpu + 1))
			text_add(&list, "-%d", cpu);
	}
	return text_take(&list);
}

char *cpuset_format_mask(const struct cpuset *set)
{
	struct text mask = { 0 };

	for (int base = cpuset_last(set) / 32 * 32; base >= 0; base -= 32) {
		uint32_t word = 0;

		for (int bit = 0; bit < 32; bit++)
			word |= (uint32_t)cpuset_has(set, base + bit) << bit;
		text_add(&mask, mask.length ? ",%08x" : "%x", word);
	}
	return text_take(&mask);
}
