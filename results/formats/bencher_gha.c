/* Bencher Metric Format version 1, and github-action-benchmark's customSmallerIsBetter. */
#include "results/formats/format.h"
#include "results/formats/json/json.h"
#include "results/views/names.h"
#include "results/views/view.h"

struct json_layout {
	const char *name;
	char open, close;
	bool names_caveats; /* which keeps such a figure out of the history */
	void (*put)(FILE *out, const char *name, const struct metric *metric);
};

static bool has_interval(const struct metric *metric)
{
	return isfinite(metric->low) && isfinite(metric->high);
}

static void put_bencher(FILE *out, const char *name, const struct metric *metric)
{
	json_put_string(out, name);
	fputs(": [{\"measures\": {\"latency\": {\"value\": ", out);
	json_put_number(out, metric->value);
	if (has_interval(metric)) {
		fputs(", \"lower_value\": ", out);
		json_put_number(out, metric->low);
		fputs(", \"upper_value\": ", out);
		json_put_number(out, metric->high);
	}
	fputs("}}}]", out);
}

/* The action compares only with the commit before, so another name would hide two commits. */
static void put_gha(FILE *out, const char *name, const struct metric *metric)
{
	fputs("{\"name\": ", out);
	json_put_string(out, name);
	fputs(", \"unit\": \"ns\", \"value\": ", out);
	json_put_number(out, metric->value);
	if (has_interval(metric))
		fprintf(out, ", \"range\": \"± %.5g\"",
			fmax(metric->high - metric->value, metric->value - metric->low));
	if (metric->caveat)
		fprintf(out, ", \"extra\": \"%s\"", metric->caveat);
	fputc('}', out);
}

static int write_for(const struct json_layout *layout, FILE *out, const struct document *doc,
		     struct error *err)
{
	SCOPED(map_free) struct map seen = { 0 };
	SCOPED(metrics_free) struct metrics metrics = { 0 };
	size_t written = 0;

	views_metrics(doc, &metrics);
	list_for_each(metric, metrics.list) {
		if (!metric->benchmark || !isfinite(metric->value))
			continue;

		SCOPED_FREE char *plain =
			metric->caveat && layout->names_caveats
				? alloc_printf("%s (%s)", metric->benchmark, metric->caveat)
				: alloc_string(metric->benchmark);
		SCOPED_FREE char *name = names_unique(&seen, doc, metric->host, plain);

		fprintf(out, "%c\n  ", written++ ? ',' : layout->open);
		layout->put(out, name, metric);
	}
	if (!written)
		return error_set(err, -EINVAL,
				 "the %s format holds measured times, and there are none here",
				 layout->name);
	fprintf(out, "\n%c\n", layout->close);
	return 0;
}

int bencher_write(FILE *out, const struct document *doc, struct error *err)
{
	return write_for(&(struct json_layout){ "bencher", '{', '}', true, put_bencher }, out, doc,
			 err);
}

int gha_write(FILE *out, const struct document *doc, struct error *err)
{
	return write_for(&(struct json_layout){ "gha", '[', ']', false, put_gha }, out, doc, err);
}

const char *bencher_gha_objection(UNUSED const struct document *plan, bool measures)
{
	return measures ? NULL : "it holds measured times, and none will be measured";
}
