/* The report as text, for a terminal or a log. Mail and Markdown draw with it too. */
#pragma once

#include <stdio.h>

#include "results/report/report.h"

struct screen {
	FILE *out;
	size_t width; /* SIZE_MAX for a file or a pipe, where nothing is wrapped or left out */
	bool colour;
};

void screen_put(const struct screen *screen, enum tone tone, bool bold, const char *text);
void screen_pad(const struct screen *screen, size_t columns);

/* Wraps at spaces, and ends the line. The cursor is at column `indent` already. */
void screen_put_wrapped(const struct screen *screen, enum tone tone, bool bold, const char *text,
			size_t indent);

size_t screen_width_of(const char *text);

void text_put_table(const struct screen *screen, const struct table *table);
void text_put_heat_map(const struct screen *screen, const struct heat_map *map);

/* The whole report, less its detail. */
void text_put_report(const struct screen *screen, const struct report *report);

/* A bar of block characters, at most `columns` long. The caller frees it. */
ALLOCATES char *screen_bar(double fraction, size_t columns);
