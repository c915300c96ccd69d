#include "common/units.h"

#include <inttypes.h>
#include <math.h>

struct quantity units_size(uint64_t bytes)
{
	static const char units[] = "BkMGT";
	struct quantity size = { "0" };
	size_t unit = 0;

	if (!bytes)
		return size;
	for (; bytes % KIB == 0 && units[unit + 1]; unit++)
		bytes /= KIB;
	snprintf(size.text, sizeof(size.text), "%" PRIu64 "%c", bytes, units[unit]);
	return size;
}

struct quantity units_memory(double bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	struct quantity memory;
	size_t unit = 0;

	for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
		bytes /= 1024;
	snprintf(memory.text, sizeof(memory.text), "%.*g %s", bytes < 999.5 ? 3 : 6,
		 bytes < 999.5 ? bytes : (double)(uint64_t)bytes, units[unit]);
	return memory;
}

struct quantity units_time(double ns)
{
	static const struct {
		const char *name;
		double below, per_next;
	} units[] = { { "ns", 999.5, 1000 }, { "µs", 999.5, 1000 }, { "ms", 999.5, 1000 },
		      { "s", 299.5, 60 },    { "min", 59.95, 60 },  { "h", INFINITY } };
	struct quantity time = { "unknown" };
	double size = ns < 0 ? -ns : ns;
	size_t unit = 0;

	if (isnan(ns))
		return time;
	for (; size >= units[unit].below && unit + 1 < COUNT_OF(units); unit++)
		size /= units[unit].per_next;

	const int decimals = size < 9.995 ? 2 : size < 99.95 ? 1 : 0;

	snprintf(time.text, sizeof(time.text), size < 1e15 ? "%.*f %s" : "%.*e %s", decimals,
		 ns < 0 ? -size : size, units[unit].name);
	return time;
}
