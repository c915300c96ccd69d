/*
 * A result file as LMbench's own scripts write it. That holds lat_ctx's switch costs over size and
 * count, for one host in one configuration; a point that is anything else is left out, and said so.
 */
#include <inttypes.h>

#include "results/formats/format.h"
#include "results/views/names.h"
#include "results/views/points/points.h"

#define ROW_AXES (AXIS_BIT(AXIS_PROCESSES) | AXIS_BIT(AXIS_SIZE))
#define WAKE_UP "a hop between CPUs is a wake-up, not a switch"
#define LEAST_ROW_NS 5 /* what rounds to 0.01 µs */

/* What asks the original for the point's placement; NULL if nothing does. */
static const char *lmbench_sched(const struct point *point)
{
	static const struct {
		const char *placement;
		const char *value;
	} values[] = {
		{ "same-cpu", "SINGLE" },
		{ "unpinned", "DEFAULT" },
		{ "balanced", "BALANCED" },
		{ "spread", "UNIQUE" },
	};

	for (size_t i = 0; i < COUNT_OF(values); i++)
		if (text_equal(point->config.placement, values[i].placement))
			return values[i].value;
	return NULL;
}

/* Why lat_ctx could not have run this configuration; NULL if it could. */
static const char *config_objection(const struct point *point)
{
	if (point->cross_cpu || point->matrix)
		return WAKE_UP;
	if (config_beyond_lat_ctx(point) & ~AXIS_BIT(AXIS_METHOD))
		return "lat_ctx has only plain processes that read local memory and use pipes";
	if (point->config.placement && !lmbench_sched(point))
		return "lat_ctx has no such placement";
	if (point->config.size_bytes < 0 || point->config.size_bytes % (int64_t)KIB)
		return "its size is not a known number of kilobytes";
	return NULL;
}

/* Why it could not have printed this point. */
static const char *objection(const struct point *point)
{
	if (!point_is_measured(point))
		return "it has no figure";
	if (point_is_wake_up(point))
		return WAKE_UP;
	if (point->below_resolution || !(point->switch_ns.median >= LEAST_ROW_NS))
		return "its switch cost is below resolution";
	return config_objection(point);
}

const char *lmbench_objection(const struct document *plan, bool measures)
{
	const char *why = "it holds the measured points of a ring, and there will be none";

	for (size_t i = 0; measures && why && i < plan->points.count; i++)
		why = config_objection(&plan->points.items[i]);
	return why;
}

/* A field of the header is one word, and has no bracket that would end the line. */
static void put_word(FILE *out, const char *word)
{
	SCOPED_FREE char *printable =
		printable_take(alloc_string(word && *word ? word : "unknown"));

	fputc(' ', out);
	for (const char *at = printable; *at; at++)
		fputc(*at == ' ' || *at == '[' || *at == ']' || *at == '"' ? '_' : *at, out);
}

static void put_header(FILE *out, const struct document *doc, const struct point *first)
{
	const struct host *known = document_host(doc, first->host);
	const struct host host = known ? *known : (struct host){ 0 };

	fputs("[lmbench3.0 results for Linux", out);
	put_word(out, host.name);
	put_word(out, host.kernel);
	put_word(out, host.arch);
	fputs("]\n", out);

	/* PerfKitBenchmarker needs these. Of LMbench's memory and hardware tests, none was run. */
	fputs("[MB: 0]\n[BENCHMARK_HARDWARE: NO]\n[BENCHMARK_OS: YES]\n", out);
	if (first->config.rings > 0)
		fprintf(out, "[SYNC_MAX: %" PRId64 "]\n", first->config.rings);
	if (lmbench_sched(first))
		fprintf(out, "[LMBENCH_SCHED: %s]\n", lmbench_sched(first));
	if (config_unusual(first) & AXIS_BIT(AXIS_SCHED)) {
		SCOPED_FREE char *policy = dimension_value(first, AXIS_SCHED);

		fputs("[CTXBENCH_POLICY:", out);
		put_word(out, policy);
		fputs("]\n", out);
	}
}

/* The rows have no room for a mark, so the header lists those with a caveat. */
static void put_caveats(FILE *out, const struct selection *rows)
{
	size_t count = 0;

	selection_for_each(point, rows) {
		if (point_is_trusted(point) && !point->contended)
			continue;
		fprintf(out, "[CTXBENCH_%s: %" PRId64 "p/%" PRId64 "K]\n",
			point->contended ? "CONTENDED" : "UNSTABLE", point->config.processes,
			point->config.size_bytes / (int64_t)KIB);
		count++;
	}
	if (count)
		error_note("lmbench: %zu of the %zu rows are unstable or contended, which only the "
			   "header says",
			   count, rows->points.count);
}

/* lat_ctx gives the overhead of its largest ring. */
static void put_block(FILE *out, const struct selection *block)
{
	const struct point *largest = block->points.items[0];

	selection_for_each(point, block)
		if (point->config.processes > largest->config.processes)
			largest = point;
	fprintf(out, "\n\"size=%" PRId64 "k", largest->config.size_bytes / (int64_t)KIB);
	if (!isnan(largest->overhead_ns.median))
		fprintf(out, " ovr=%.2f", largest->overhead_ns.median / (double)NS_PER_US);
	fputc('\n', out);
	selection_for_each(point, block)
		fprintf(out, "%" PRId64 " %.2f\n", point->config.processes,
			point->switch_ns.median / (double)NS_PER_US);
}

struct left_out {
	size_t count;
	const struct point *first;
	const char *why;
};

static struct selection choose_rows(const struct document *doc, struct left_out *left_out)
{
	struct selection rows = { 0 };

	list_for_each(point, doc->points) {
		const char *why = objection(point);

		if (!why && rows.points.count && point->host == rows.points.items[0]->host &&
		    config_differences(point, rows.points.items[0]) & ~ROW_AXES)
			why = "a file holds one placement, policy and number of rings";
		if (!why)
			LIST_ADD(rows.points, point);
		else if (!left_out->count++)
			*left_out = (struct left_out){ 1, point, why };
	}
	return rows;
}

static void put_file(FILE *out, const struct document *doc, const struct selection *rows,
		     const struct left_out *left_out)
{
	SCOPED(groups_free)
	struct groups blocks = selection_split(rows, AXIS_BIT(AXIS_SIZE), false);

	put_header(out, doc, rows->points.items[0]);
	put_caveats(out, rows);
	if (left_out->count) {
		SCOPED_FREE char *name = names_benchmark(left_out->first);

		fprintf(out, "[CTXBENCH_LEFT_OUT: %zu]\n", left_out->count);
		error_note("lmbench: left out %zu point%s, such as %s: %s", left_out->count,
			   names_plural(left_out->count), name, left_out->why);
	}
	list_for_each(block, blocks.list)
		put_block(out, block);
	fputc('\n', out);
}

int lmbench_write(FILE *out, const struct document *doc, struct error *err)
{
	struct left_out left_out = { .why = "there are no points" };
	SCOPED_LIST struct selection rows = choose_rows(doc, &left_out);
	SCOPED(groups_free) struct groups hosts = selection_split(&rows, 0, true);

	/* getsummary would mix several hosts' figures into one row, under the first's name. */
	if (hosts.list.count > 1)
		return error_set(err, -EINVAL, "an lmbench file holds one host, and here are %zu",
				 hosts.list.count);
	if (!rows.points.count)
		return error_set(err, -EINVAL, "the lmbench format can hold no point of these: %s",
				 left_out.why);
	put_file(out, doc, &rows, &left_out);
	return 0;
}
