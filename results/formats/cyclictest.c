/* The timer test in the two layouts of cyclictest, its histogram and its JSON. Times are in µs. */
#include <inttypes.h>
#include <time.h>

#include "common/host/cpuset.h"
#include "results/formats/format.h"
#include "results/formats/json/json.h"
#include "results/views/names.h"
#include "results/views/view.h"

#define ROWS 1000U /* as with -h 1000: up to there, a timer's buckets are 1 µs wide */
#define NO_TIMER "it holds the timer test of 'ctxbench validate', "

struct thread {
	const struct latency *timer;
	uint64_t counts[ROWS];
	uint64_t total, overflows; /* within the rows, and beyond them */
};

struct threads {
	struct thread *items; /* laid out as a LIST_OF() */
	size_t count;
};

/* Rounded down, as cyclictest does. */
static double whole_us(double ns)
{
	return floor(fmax(ns, 0) / NS_PER_US);
}

static void count_samples(struct thread *thread)
{
	list_for_each(bucket, thread->timer->histogram) {
		const double row = whole_us(bucket->from);
		const uint64_t count = (uint64_t)bucket->count;

		if (row < ROWS)
			thread->counts[(size_t)row] += count;
		*(row < ROWS ? &thread->total : &thread->overflows) += count;
	}
}

/* A test that is yet to run gives no threads and no error, so that it replaces an old result. */
static int find_threads(const char *format, const struct document *doc, struct threads *threads,
			struct error *err)
{
	list_for_each(latency, doc->latency) {
		if (!text_equal(latency->test, latency_test_name(LATENCY_TIMER)) ||
		    latency->samples <= 0)
			continue;

		struct thread *thread = LIST_PUSH(*threads);

		thread->timer = latency;
		count_samples(thread);
	}

	const char *why = !threads->count && !doc->plans_timer_test ? NO_TIMER "and there is none"
			  : doc->hosts.count != 1		    ? "it holds one host"
								    : NULL;

	return why ? error_set(err, -EINVAL, "the %s format cannot hold this result: %s", format,
			       why)
		   : 0;
}

const char *cyclictest_objection(const struct document *plan, UNUSED bool measures)
{
	return plan->plans_timer_test ? NULL : NO_TIMER "which is not to run";
}

static void put_times(FILE *out, const char *title, const struct threads *threads, size_t offset)
{
	fprintf(out, "# %s Latencies:", title);
	list_for_each(thread, *threads)
		fprintf(out, " %05.0f",
			whole_us(*(const double *)((const char *)thread->timer + offset)));
	fputc('\n', out);
}

/* A record keeps only some spikes. The rest are counted, as cyclictest counts those it drops. */
static void put_overflow_cycles(FILE *out, const struct thread *thread)
{
	const struct latency *timer = thread->timer;
	uint64_t left = thread->overflows;

	list_for_each(spike, timer->spikes) {
		if (left && whole_us(spike->ns) >= ROWS &&
		    isfinite(spike->at_ns / timer->period_ns)) {
			fprintf(out, " %05.0f", floor(spike->at_ns / timer->period_ns));
			left--;
		}
	}
	if (left)
		fprintf(out, " # %05" PRIu64 " others", left);
}

int cyclictest_write(FILE *out, const struct document *doc, struct error *err)
{
	SCOPED_LIST struct threads threads = { 0 };

	if (find_threads("cyclictest", doc, &threads, err) < 0)
		return -EINVAL;
	if (!threads.count || threads.items[0].timer->reason)
		fputs("# The test has not run to its end.\n", out);
	if (!threads.count)
		return 0;
	fputs("# Histogram\n", out);
	for (unsigned row = 0; row < ROWS; row++) {
		fprintf(out, "%06u ", row);
		for (size_t i = 0; i < threads.count; i++)
			fprintf(out, "%06" PRIu64 "%c", threads.items[i].counts[row],
				i + 1 < threads.count ? '\t' : '\n');
	}
	fputs("# Total:", out);
	list_for_each(thread, threads)
		fprintf(out, " %09" PRIu64, thread->total);
	fputc('\n', out);
	put_times(out, "Min", &threads, offsetof(struct latency, min_ns));
	put_times(out, "Avg", &threads, offsetof(struct latency, mean_ns));
	put_times(out, "Max", &threads, offsetof(struct latency, max_ns));
	fputs("# Histogram Overflows:", out);
	list_for_each(thread, threads)
		fprintf(out, " %05" PRIu64, thread->overflows);
	fputs("\n# Histogram Overflow at cycle number:\n", out);
	for (size_t i = 0; i < threads.count; i++) {
		fprintf(out, "# Thread %zu:", i);
		put_overflow_cycles(out, &threads.items[i]);
		fputc('\n', out);
	}
	fputc('\n', out);
	return 0;
}

static void put_string(FILE *out, int indent, const char *key, const char *value)
{
	fprintf(out, "%*s\"%s\": ", indent, "", key);
	json_put_string(out, value ?: "");
	fputs(",\n", out);
}

static void put_date(FILE *out, const char *key, double time_s)
{
	char date[40] = "";
	struct tm utc;

	if (time_s > 0 && time_s < UINT32_MAX)
		strftime(date, sizeof(date), "%a, %d %b %Y %T +0000",
			 gmtime_r(&(time_t){ (time_t)time_s }, &utc));
	put_string(out, 2, key, date);
}

static void put_sysinfo(FILE *out, const struct host *host)
{
	fputs("  \"sysinfo\": {\n", out);
	put_string(out, 4, "sysname", "Linux");
	put_string(out, 4, "nodename", host->name);
	put_string(out, 4, "release", host->kernel);
	put_string(out, 4, "version", NULL);
	put_string(out, 4, "machine", host->arch);
	fprintf(out, "    \"realtime\": %d\n  },\n",
		text_equal(host_fact(host, "preempt_rt"), "1"));
}

static int64_t node_of(const struct host *host, int64_t cpu)
{
	list_for_each(node, host->nodes) {
		const struct cpuset cpus = cpuset_of_list(node->cpus);

		if (cpuset_has(&cpus, (int)MIN(cpu, LIMIT_CPUS)))
			return node->id;
	}
	return UNKNOWN_COUNT;
}

static void put_thread(FILE *out, const struct thread *thread, const struct host *host)
{
	const struct latency *timer = thread->timer;
	size_t written = 0;

	fputs("      \"histogram\": {", out);
	for (unsigned row = 0; row < ROWS; row++)
		if (thread->counts[row])
			fprintf(out, "%s\n        \"%u\": %" PRIu64, written++ ? "," : "", row,
				thread->counts[row]);
	fprintf(out,
		"\n      },\n"
		"      \"cycles\": %" PRId64 ",\n"
		"      \"min\": %.0f,\n"
		"      \"max\": %.0f,\n"
		"      \"avg\": %.2f,\n"
		"      \"cpu\": %" PRId64 ",\n"
		"      \"node\": %" PRId64 "\n",
		timer->samples, whole_us(timer->min_ns), whole_us(timer->max_ns),
		fmax(timer->mean_ns, 0) / NS_PER_US, timer->cpu, node_of(host, timer->cpu));
}

/* LAVA reports a pass for a return code of 0, so that is our verdict. */
int rt_tests_write(FILE *out, const struct document *doc, struct error *err)
{
	SCOPED_LIST struct threads threads = { 0 };

	if (find_threads("rt-tests", doc, &threads, err) < 0)
		return -EINVAL;

	const struct latency *first = threads.count ? threads.items[0].timer : NULL;
	const double start_s = first ? latency_time_s(first, 0) : NAN;
	SCOPED_FREE char *command = names_command(doc);
	SCOPED_FREE char *version = alloc_printf("ctxbench %s", doc->tool.version ?: "");

	fputs("{\n  \"file_version\": 1,\n", out);
	put_string(out, 2, "cmdline:", command);
	put_string(out, 2, "rt_test_version:", version);
	put_date(out, "start_time", start_s);
	put_date(out, "end_time", first ? latency_time_s(first, first->elapsed_ns) : NAN);
	fprintf(out, "  \"return_code\": %d,\n", rule_status_exit(views_verdict(doc)));
	put_sysinfo(out, doc->hosts.items);
	fprintf(out, "  \"num_threads\": %zu,\n  \"resolution_in_ns\": 0,\n  \"thread\": {",
		threads.count);
	for (size_t i = 0; i < threads.count; i++) {
		fprintf(out, "%s\n    \"%zu\": {\n", i ? "," : "", i);
		put_thread(out, &threads.items[i], doc->hosts.items);
		fputs("    }", out);
	}
	fputs("\n  }\n}\n", out);
	return 0;
}
