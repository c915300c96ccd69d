#include "envcheck/host/activity.h"

#include "common/parse.h"

/* The columns of a "cpu" line. Guest time, which follows, is already counted as user time. */
enum stat_column {
	STAT_USER,
	STAT_NICE,
	STAT_SYSTEM,
	STAT_IDLE,
	STAT_IOWAIT,
	STAT_IRQ,
	STAT_SOFTIRQ,
	STAT_STEAL,
	STAT_COLUMNS,
};

static bool take_time(const char *cursor, struct cpu_time *time)
{
	*time = (struct cpu_time){ 0 };
	for (int column = 0; column < STAT_COLUMNS; column++) {
		uint64_t ticks;

		cursor += strspn(cursor, " ");
		if (!parse_digits(&cursor, &ticks))
			return false;
		time->total += ticks;
		if (column == STAT_STEAL)
			time->steal = ticks;
		else if (column != STAT_IDLE && column != STAT_IOWAIT)
			time->busy += ticks;
	}
	return strchr(cursor, '\n') != NULL;
}

int proc_stat_parse(const char *text, struct cpu_times *times, struct error *err)
{
	const char *switches = strstr(text, "\nctxt ");
	bool whole = true;

	*times = (struct cpu_times){ 0 };
	for (const char *line = text; whole && (line = strstr(line, "\ncpu"));) {
		uint64_t cpu;

		line += strlen("\ncpu");
		whole = parse_digits(&line, &cpu) && cpu < LIMIT_CPUS;
		while (whole && times->count <= cpu)
			(void)LIST_PUSH(*times);
		whole = whole && take_time(line, &times->items[cpu]);
	}
	if (switches)
		parse_digits(&(const char *){ switches + strlen("\nctxt ") }, &times->switches);
	if (whole && times->count)
		return 0;
	free(times->items);
	*times = (struct cpu_times){ 0 };
	return error_set(err, -EBADMSG, "/proc/stat is cut short");
}

int proc_stat_read(struct sysroot *root, const char *moment, struct cpu_times *times,
		   struct error *err)
{
	SCOPED_FREE char *text = NULL;
	int rc = sysroot_sample(root, moment, "/proc/stat", &text, err);

	*times = (struct cpu_times){ 0 };
	if (rc == 0)
		rc = proc_stat_parse(text, times, err);
	return rc;
}
