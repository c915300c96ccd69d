#include "harness/invocation/job.h"

#include <math.h>

#include "common/cli/terminal.h"
#include "common/clock.h"
#include "common/text.h"
#include "common/units.h"

#define MOST_CELLS 24
#define LEAST_CELLS 4
#define REDRAW_NS (100 * NS_PER_MS)
#define ERASE_LINE "\r\033[K"

static uint64_t drawn_at_ns; /* 0 while there is no bar */

void progress_show(const char *what, double elapsed_ns, double expected_ns)
{
	const uint64_t now_ns = clock_now_ns();
	const double done = expected_ns > 0 ? fmin(elapsed_ns / expected_ns, 1) : 1;
	const unsigned left_s = (unsigned)fmax(ceil((expected_ns - elapsed_ns) / 1e9), 1);
	SCOPED(text_free) struct text words = { 0 };
	SCOPED(text_free) struct text line = { 0 };

	if (now_ns - drawn_at_ns < REDRAW_NS || !terminal_is_interactive(stderr))
		return;
	if (left_s < 3600)
		text_add(&words, "] about %u:%02u left, %s", left_s / 60, left_s % 60, what);
	else
		text_add(&words, "] about %s left, %s", units_time(left_s * 1e9).text, what);

	/* The bar gives way to the words. */
	const unsigned width = terminal_width(stderr);
	const int room = width ? (int)width - 2 - (int)words.length : MOST_CELLS;
	const int cells = MIN(MAX(room, LEAST_CELLS), MOST_CELLS);

	text_add(&line, "[");
	for (int cell = 0; cell < cells; cell++)
		text_add(&line, cell < done * cells ? "#" : "-");
	text_add(&line, "%s", words.bytes);
	/* A line that wrapped could not be erased. */
	fprintf(stderr, ERASE_LINE "%.*s", (int)(width ? width - 1 : line.length), line.bytes);
	drawn_at_ns = now_ns;
}

void progress_clear(void)
{
	if (drawn_at_ns)
		fputs(ERASE_LINE, stderr);
	drawn_at_ns = 0;
}
