#include "common/host/host_files.h"

#include <ctype.h>
#include <sys/sysinfo.h>

#include "common/parse.h"
#include "common/text.h"

int64_t meminfo_field_bytes(const char *text, const char *key)
{
	for (const char *at = text; *at && (at = strstr(at, key)); at++) {
		const char *cursor = at + strlen(key);
		uint64_t value;

		cursor += strspn(cursor, " \t");
		if ((at > text && !isspace((unsigned char)at[-1])) ||
		    !parse_digits(&cursor, &value))
			continue;

		const uint64_t unit = text_after(cursor, " kB") ? KIB : 1;

		return value <= INT64_MAX / unit ? (int64_t)(value * unit) : -1;
	}
	return -1;
}

static int64_t read_field(const struct host_files *files, const char *directory, const char *file,
			  const char *key)
{
	SCOPED_FREE char *path = alloc_printf("%s/%s", directory, file);
	SCOPED_FREE char *text = NULL;

	return files->read(files->context, path, &text, NULL) < 0 ? -1
								  : meminfo_field_bytes(text, key);
}

/* -1 without a limit: v2 then says "max", and v1 gives a number above any memory. */
static int64_t left_in(const struct host_files *files, const struct cgroup *group)
{
	const char *directory = group->directory;
	const int64_t limit = read_field(files, directory,
					 group->is_v2 ? "memory.max" : "memory.limit_in_bytes", "");
	int64_t used = read_field(files, directory,
				  group->is_v2 ? "memory.current" : "memory.usage_in_bytes", "");

	if (limit < 0 || limit > INT64_MAX / 2)
		return -1;
	for (int active = 0; active < 2 && used > 0; active++) {
		SCOPED_FREE char *key = alloc_printf(
			"%s%sactive_file", group->is_v2 ? "" : "total_", active ? "" : "in");
		const int64_t cache = read_field(files, directory, "memory.stat", key);

		used -= MAX(cache, 0);
	}
	return MAX(limit - MAX(used, 0), 0);
}

int64_t meminfo_available_bytes(const struct host_files *files)
{
	int64_t available = read_field(files, "/proc", "meminfo", "MemAvailable:");
	struct sysinfo system;
	SCOPED(cgroup_free) struct cgroup group;

	if (available < 0 && files == &host_files_live && sysinfo(&system) == 0)
		available = (int64_t)system.totalram * system.mem_unit;
	cgroup_find(files, "memory", &group, NULL);
	do {
		const int64_t left = left_in(files, &group);

		if (left >= 0 && (available < 0 || left < available))
			available = left;
	} while (cgroup_climb(&group));
	return available;
}
