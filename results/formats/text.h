/* The report as text, for a terminal or a log. Mail and Markdown draw with it too. */
#pragma once

#include <stdio.h>

#include "results/report/report.h"

struct screen {
	FILE *out;
	size_t width; /* SIZE_MAX for a file or a pipe, where nothing is wrapped or left out */
	bool colour;
};

void text_put_heat_map(const struct screen *screen, const struct heat_map *map);

void text_put_report(const struct screen *screen, const struct report *report);

/* A bar of block characters, at most `columns` long. The caller frees it. */
ALLOCATES char *text_bar(double fraction, size_t columns);
