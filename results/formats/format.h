/* The output formats: each is one writer, and one row of the table in format.c. */
#pragma once

#include <stdio.h>

#include "common/error.h"
#include "results/model/document.h"
#include "results/report/report.h"

/*
 * Errors of the stream are the caller's to notice. A writer fails only where its format cannot
 * express the document, and then before it has written anything.
 */
typedef int format_writer(FILE *out, const struct document *doc, struct error *err);

/* Before measuring: why the format will hold nothing of what `plan` gives; NULL if it may. */
typedef const char *format_objection(const struct document *plan, bool measures);

struct format {
	const char *name;
	format_writer *write;
	const char *extensions[3]; /* without the dot; NULL ends them */
	bool has_findings;
	bool reports_state; /* a CI job or a monitor reads it, as the state of the last run */
	format_objection *objection; /* optional */
};

format_writer text_write, json_write, csv_write, markdown_write, html_write, lmbench_write,
	bencher_write, gha_write, prometheus_write, junit_write, mail_write, svg_write,
	cyclictest_write, rt_tests_write;
format_objection lmbench_objection, bencher_gha_objection, svg_objection, cyclictest_objection;

choice_names format_name;
const struct format *format_at(size_t index);

/* By the longest extension that fits, in either case; NULL if none does. */
const struct format *format_of_path(const char *path);

/* Escapes printable text for HTML, SVG and XML, between tags or inside double quotes. */
void markup_put(FILE *out, const char *text);

/* `before`, the escaped text, and `after`. */
void markup_put_between(FILE *out, const char *before, const char *text, const char *after);

/* The report as text, for a terminal or a log. Mail and Markdown draw with it too. */

struct screen {
	FILE *out;
	size_t width; /* SIZE_MAX for a file or a pipe, where nothing is wrapped or left out */
	bool colour;
};

void text_put_heat_map(const struct screen *screen, const struct heat_map *map);

void text_put_report(const struct screen *screen, const struct report *report);

/* A bar of block characters, at most `columns` long. The caller frees it. */
ALLOCATES char *text_bar(double fraction, size_t columns);
