#include "results/formats/format.h"

#include <string.h>

/* The first is the default. */
static const struct format formats[] = {
	{ "text", text_write, { "txt", "text" }, .has_findings = true },
	{ "json", json_write, { "json" }, .has_findings = true },
	{ "csv", csv_write, { "csv" } },
	{ "markdown", markdown_write, { "md", "markdown" }, .has_findings = true },
	{ "html", html_write, { "html", "htm" }, .has_findings = true },
	{ "lmbench", lmbench_write, { "lmbench" }, .objection = lmbench_objection },
	{ "bencher", bencher_write, { "bmf", "bmf.json" }, .objection = bencher_gha_objection },
	{ "gha", gha_write, { "gha", "gha.json" }, .objection = bencher_gha_objection },
	{ "prometheus", prometheus_write, { "prom" }, .reports_state = true },
	{ "junit", junit_write, { "xml", "junit" }, .reports_state = true },
	{ "mail", mail_write, { "mail" }, .has_findings = true },
	{ "svg", svg_write, { "svg" }, .objection = svg_objection },
	{ "cyclictest", cyclictest_write, { "cyclictest" }, .objection = cyclictest_objection },
	{ "rt-tests", rt_tests_write, { "rt-tests" }, .objection = cyclictest_objection },
};

const char *format_name(size_t index)
{
	return index < COUNT_OF(formats) ? formats[index].name : NULL;
}

const struct format *format_at(size_t index)
{
	return &formats[index];
}

const struct format *format_of_path(const char *path)
{
	for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.'))
		for (size_t i = 0; i < COUNT_OF(formats); i++)
			for (const char *const *known = formats[i].extensions; *known; known++)
				if (strcasecmp(dot + 1, *known) == 0)
					return &formats[i];
	return NULL;
}

/* Text inside HTML, SVG and XML. */

void markup_put(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '&')
			fputs("&amp;", out);
		else if (*text == '<')
			fputs("&lt;", out);
		else if (*text == '>')
			fputs("&gt;", out);
		else if (*text == '"')
			fputs("&quot;", out);
		else
			fputc(*text, out);
	}
}

void markup_put_between(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	markup_put(out, text);
	fputs(after, out);
}
