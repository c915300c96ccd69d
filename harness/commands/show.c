/* ctxbench show: reads results of any form, and writes them in any other. */
#include "common/cli/program.h"
#include "harness/commands/command.h"
#include "results/formats/format.h"
#include "results/formats/input/input.h"
#include "results/formats/output.h"

static const struct usage usage = {
	.name = "ctxbench show",
	.operands = "FILE...",
	.about = "Shows saved results, or converts them. A file may be ctxbench's JSON or CSV, an\n"
		 "LMbench result file or summary, or any log or mail with lat_ctx's output in it;\n"
		 "- is standard input. The hosts of several files are shown side by side.",
	.examples = "  ctxbench show sweep.json -o sweep.html\n"
		    "  ctxbench show sweep.json --chart size --chart-metric hop -o figure.svg\n"
		    "  ctxbench show results/x86_64-linux-gnu/db1.* --format csv\n"
		    "  lat_ctx -s 16 2 4 8 2>&1 | ctxbench show -\n",
};

static const char *metric_name(size_t index)
{
	static const char *const names[] = { "switch", "hop", "cycles", NULL };

	return names[index];
}

static int option_metric(void *field, const char *value, struct error *err)
{
	const int index = choice_find(metric_name, "quantity", value, err);

	*(enum chart_metric *)field = (enum chart_metric)(CHART_METRIC_SWITCH + MAX(index, 0));
	return MIN(index, 0);
}

static const struct option_spec chart_options[] = {
	{ "chart", "AXIS", "draw only the cost along this axis, sized for a paper",
	  axis_option_parse, offsetof(struct chart_choice, axis), axis_option_name },
	{ "chart-metric", "NAME", "the quantity that this chart shows", option_metric,
	  offsetof(struct chart_choice, metric), metric_name },
	{ 0 },
};

static bool writes_svg(const struct output *output)
{
	bool found = output->format && output->format->write == svg_write;

	list_for_each(file, output->files)
		found |= file->format->write == svg_write;
	return found;
}

static int show(const struct word_list *paths, struct output *output, struct chart_choice chart,
		enum status *status, struct error *err)
{
	struct document doc;

	if (!paths->count)
		return error_set(err, -EINVAL, "name a file to show, or - for standard input");
	if ((chart.axis || chart.metric) && !writes_svg(output))
		return error_set(err, -EINVAL, "a chart needs -o FILE.svg, or --format svg");

	const int unread = input_read_all(paths, &doc, err);

	if (!doc.lacks_parts)
		output_allow_rewriting(output, false);
	doc.chart = chart;

	const int rc = unread < 0 ? unread : output_write(output, &doc, err);

	*status = unread ? STATUS_ERROR : STATUS_FINE;
	document_clear(&doc);
	return rc;
}

static enum status show_main(int argc, char *const *argv)
{
	struct output output = { 0 };
	struct chart_choice chart = { 0 };
	SCOPED(list_free_words) struct word_list paths = { 0 };
	const struct option_group groups[] = { INPUT_OPTION_GROUP,
					       { "Output", output_options, &output },
					       { "One chart, as SVG", chart_options, &chart },
					       { 0 } };
	enum status status = STATUS_FINE;
	struct error err;
	int rc = options_parse(&usage, groups, argc, argv, &paths, &err);

	if (rc == 0)
		rc = show(&paths, &output, chart, &status, &err);
	output_free(&output);
	return rc < 0 ? program_fail(&err) : status;
}

const struct command show_command = { "show",
				      "show or convert saved results of ctxbench or LMbench",
				      show_main };
