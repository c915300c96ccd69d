#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli/terminal.h"
#include "common/units.h"
#include "results/formats/format.h"
#include "results/views/view.h"

#define NARROWEST_PROSE 12U
#define NARROW_COLUMNS 80U

static void put_styled(const struct screen *screen, enum tone tone, bool bold, const char *text,
		       size_t length)
{
	static const char *const codes[] = {
		[TONE_PLAIN] = "",   [TONE_FAINT] = ";2", [TONE_GOOD] = ";32",
		[TONE_WARN] = ";33", [TONE_BAD] = ";31",
	};
	const bool styled = screen->colour && length && (bold || tone != TONE_PLAIN);

	if (styled)
		fprintf(screen->out, "\033[%d%sm", bold, codes[tone]);
	fwrite(text, 1, length, screen->out);
	if (styled)
		fputs("\033[0m", screen->out);
}

static void put_spaces(const struct screen *screen, size_t columns)
{
	fprintf(screen->out, "%*s", (int)columns, "");
}

static size_t width_of(const char *text)
{
	return printable_width(text, strlen(text));
}

/* The bytes of as many words as fit in `room` columns, and of one at least. */
static size_t line_length(const char *text, size_t room)
{
	size_t length = strcspn(text, " ");
	size_t width = printable_width(text, length);

	while (text[length]) {
		const size_t word = 1 + strcspn(text + length + 1, " ");

		width += printable_width(text + length, word);
		if (width > room)
			break;
		length += word;
	}
	return length;
}

/* Wraps at spaces, and ends the line. The cursor is at column `indent` already. */
static void put_wrapped(const struct screen *screen, enum tone tone, bool bold, const char *text,
			size_t indent)
{
	const size_t room = MAX(screen->width, indent + NARROWEST_PROSE) - indent;

	for (;;) {
		const size_t length = line_length(text, room);

		put_styled(screen, tone, bold, text, length);
		fputc('\n', screen->out);
		text += length + strspn(text + length, " ");
		if (!*text)
			return;

		/* A long path moves to the left, rather than have the terminal break it. */
		const size_t word = printable_width(text, strcspn(text, " "));

		put_spaces(screen, MIN(indent, screen->width - MIN(screen->width, word)));
	}
}

char *text_bar(double fraction, size_t columns)
{
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	struct text bar = { 0 };

	for (size_t left = (size_t)ceil(fraction * 8 * (double)columns); left; left -= MIN(left, 8))
		text_add_bytes(&bar, eighths[MIN(left, 8)], strlen(eighths[MIN(left, 8)]));
	return text_take(&bar);
}

#define GAP 2U
#define WIDEST_PAGE 160U /* in a file */
#define CROWDED_COLUMNS 8U
#define SHORTEST_BAR 5U
#define LONGEST_BAR 16U
#define SHORTEST_PROSE 30U

struct layout {
	const struct table *table;
	size_t *widths; /* 0 for a column that is left out */
	size_t gap;
	bool brief;
};

static const char *title_of(const struct layout *layout, size_t column)
{
	const struct column_spec *spec = &layout->table->columns.items[column];

	return layout->brief && spec->brief ? spec->brief : spec->title;
}

static size_t least_width(const struct layout *layout, size_t column)
{
	const struct table *table = layout->table;
	const struct column_spec *spec = &table->columns.items[column];
	size_t width = MAX(width_of(title_of(layout, column)),
			   spec->kind == COLUMN_BAR ? SHORTEST_BAR : 0);

	for (size_t row = 0; row < table->rows; row++)
		width = MAX(width, width_of(table_at(table, row, column)->text));
	return spec->kind == COLUMN_PROSE ? MIN(width, SHORTEST_PROSE) : width;
}

static size_t total_width(const struct layout *layout)
{
	size_t total = 0;

	for (size_t i = 0; i < layout->table->columns.count; i++)
		if (layout->widths[i])
			total += layout->widths[i] + (total ? layout->gap : 0);
	return total;
}

static bool drop_a_column(struct layout *layout)
{
	const struct column_spec *columns = layout->table->columns.items;
	size_t *sparest = NULL;
	unsigned spare = 1;

	for (size_t i = 0; i < layout->table->columns.count; i++) {
		if (layout->widths[i] && columns[i].spare >= spare) {
			spare = columns[i].spare;
			sparest = &layout->widths[i];
		}
	}
	if (sparest)
		*sparest = 0;
	return sparest != NULL;
}

static void measure(struct layout *layout)
{
	for (size_t i = 0; i < layout->table->columns.count; i++)
		layout->widths[i] = least_width(layout, i);
}

/* What is given up, in turn: the long titles, a space between columns, the spare columns. */
static void fit(struct layout *layout, size_t room)
{
	const struct table *table = layout->table;

	measure(layout);
	if (total_width(layout) > room) {
		layout->brief = true;
		measure(layout);
	}
	if (total_width(layout) > room && table->columns.count >= CROWDED_COLUMNS &&
	    !table->key_columns)
		layout->gap = 1;
	while (total_width(layout) > room && drop_a_column(layout))
		continue;
	/* A file has no width, but is often read in 80 columns: bars alone do not go past them. */
	if (room == SIZE_MAX && total_width(layout) <= NARROW_COLUMNS)
		room = NARROW_COLUMNS;
	for (size_t i = 0; i < table->columns.count; i++)
		while (table->columns.items[i].kind == COLUMN_BAR && layout->widths[i] &&
		       layout->widths[i] < LONGEST_BAR && total_width(layout) < room)
			layout->widths[i]++;
}

/* Padding is written only once text follows it, so that no line ends in spaces. */
static void put_row(const struct screen *screen, const struct layout *layout,
		    const struct cell *cells, bool is_header)
{
	size_t start = 0;
	size_t cursor = 0;

	for (size_t i = 0; i < layout->table->columns.count; i++) {
		const enum column_kind kind = layout->table->columns.items[i].kind;
		const size_t room = layout->widths[i];

		if (!room)
			continue;
		if (kind == COLUMN_PROSE && *cells[i].text &&
		    i + 1 == layout->table->columns.count) {
			put_spaces(screen, start - MIN(cursor, start));
			put_wrapped(screen, cells[i].tone, is_header, cells[i].text, start);
			return;
		}

		SCOPED_FREE char *bar = cells[i].bar > 0 ? text_bar(cells[i].bar, room) : NULL;
		const char *text = bar ? bar : cells[i].text;
		const size_t width = width_of(text);
		const size_t at = MAX(kind == COLUMN_NUMBER ? start + room - width : start, cursor);

		if (width) {
			put_spaces(screen, at - cursor);
			put_styled(screen, cells[i].tone, is_header, text, strlen(text));
			cursor = at + width;
		}
		start += room + layout->gap;
	}
	fputc('\n', screen->out);
}

static void put_rows(const struct screen *screen, const struct layout *layout)
{
	const struct table *table = layout->table;
	SCOPED_FREE struct cell *titles = alloc_zeroed(table->columns.count, sizeof(*titles));

	for (size_t i = 0; i < table->columns.count; i++)
		titles[i].text = (char *)title_of(layout, i);
	if (table_has_header(table))
		put_row(screen, layout, titles, true);
	for (size_t row = 0; row < table->rows; row++)
		put_row(screen, layout, table_at(table, row, 0), false);
}

/* As few pages as will do, with about as many columns on each. */
static size_t columns_a_page(const struct layout *layout, size_t room)
{
	const size_t keys = layout->table->key_columns;
	const size_t others = layout->table->columns.count - keys;
	size_t widest = 1;

	for (size_t i = 0; i < keys; i++)
		room -= MIN(room, layout->widths[i] + (i ? GAP : 0));
	for (size_t i = keys; i < keys + others; i++)
		widest = MAX(widest, layout->widths[i] + GAP);

	const size_t pages = howmany(others, MAX(room / widest, 1));

	return pages > 1 ? howmany(others, pages) : others;
}

static void put_pages(const struct screen *screen, const struct layout *whole, size_t room)
{
	const size_t keys = whole->table->key_columns;
	const size_t count = whole->table->columns.count;
	const size_t step = columns_a_page(whole, room);
	SCOPED_FREE size_t *widths = alloc_copy(whole->widths, count, sizeof(size_t));
	const struct layout page = { whole->table, widths, whole->gap, whole->brief };

	for (size_t first = keys; first < count; first += step) {
		for (size_t i = keys; i < count; i++)
			page.widths[i] = i >= first && i < first + step ? whole->widths[i] : 0;
		fputs(first > keys ? "\n" : "", screen->out);
		put_rows(screen, &page);
	}
}

static void name_dropped_columns(const struct screen *screen, const struct layout *layout)
{
	SCOPED(text_free) struct text names = { 0 };

	list_for_each(column, layout->table->columns)
		if (!layout->widths[column - layout->table->columns.items] && column->spare &&
		    column->kind != COLUMN_BAR && *column->title)
			text_add(&names, "%s%s",
				 names.length ? ", " : "A wider terminal also shows: ",
				 column->title);
	if (names.length)
		put_wrapped(screen, TONE_FAINT, false, names.bytes, 0);
}

static void put_table(const struct screen *screen, const struct table *table)
{
	const size_t page_width = screen->width == SIZE_MAX ? WIDEST_PAGE : screen->width;
	SCOPED_FREE size_t *widths = alloc_zeroed(table->columns.count, sizeof(*widths));
	struct layout layout = { table, widths, GAP };

	fit(&layout, screen->width);
	if (table->key_columns && table->key_columns < table->columns.count &&
	    total_width(&layout) > page_width)
		put_pages(screen, &layout, page_width);
	else
		put_rows(screen, &layout);
	name_dropped_columns(screen, &layout);
}

#define ID_WIDTH 4
#define FIGURE_WIDTH 7U
#define WIDEST_FIGURES 160U /* columns, in a file */
#define LEVELS 8U

/* From the 256-colour palette, pale yellow to red; and digits, which need no colour. */
static const unsigned colours[LEVELS] = { 230, 229, 228, 222, 215, 209, 203, 196 };

static void put_cell(const struct screen *screen, unsigned level, const char *text)
{
	if (screen->colour)
		fprintf(screen->out, "\033[38;5;16;48;5;%um%s\033[0m", colours[level], text);
	else
		fputs(text, screen->out);
}

static void put_figures(const struct screen *screen, const struct heat_map *map)
{
	const int64_t *ids = map->ids.items;

	fprintf(screen->out, "%*s", ID_WIDTH + 1, "µs"); /* µ is two bytes */
	for (size_t column = 0; column < map->side; column++)
		fprintf(screen->out, "%*" PRId64, (int)FIGURE_WIDTH, ids[column]);
	for (size_t row = 0; row < map->side; row++) {
		fprintf(screen->out, "\n%*" PRId64 " ", ID_WIDTH, ids[row]);
		for (size_t column = 0; column < map->side; column++) {
			const struct heat_cell *cell = heat_map_at(map, row, column);
			const char *blank = screen->colour || column + 1 < map->side ? " " : "";
			struct quantity figure;

			if (!cell) {
				fprintf(screen->out, "     ·%s", blank);
				continue;
			}

			const double us = cell->ns / (double)NS_PER_US;

			snprintf(figure.text, sizeof(figure.text), "%6.*f%s",
				 us < 99.995 ? units_us_decimals(cell->ns) : 0, us,
				 *heat_cell_mark(cell) ? heat_cell_mark(cell) : blank);
			put_cell(screen, heat_map_level(map, cell->ns, LEVELS), figure.text);
		}
	}
	fputc('\n', screen->out);
}

/* Each id is written downwards, a digit to a line. */
static void put_column_ids(const struct screen *screen, const struct heat_map *map, int width)
{
	int64_t highest = 0;
	int64_t place = 1;

	for (size_t column = 0; column < map->side; column++)
		highest = MAX(highest, map->ids.items[column]);
	while (place <= highest / 10)
		place *= 10;
	for (; place; place /= 10) {
		put_spaces(screen, ID_WIDTH + 1);
		for (size_t column = 0; column < map->side; column++) {
			const int64_t id = map->ids.items[column];

			fprintf(screen->out, "%*c", width,
				id < place && place > 1 ? ' ' : (char)('0' + id / place % 10));
		}
		fputc('\n', screen->out);
	}
}

static void put_shade(const struct screen *screen, unsigned level, char mark, int width)
{
	const char text[] = { ' ', (char)(mark ? mark : '1' + (int)level), '\0' };

	put_cell(screen, level, text + 2 - width);
}

static void put_shades(const struct screen *screen, const struct heat_map *map)
{
	const int width = ID_WIDTH + 1 + 2 * map->side <= screen->width ? 2 : 1;

	put_column_ids(screen, map, width);
	for (size_t row = 0; row < map->side; row++) {
		fprintf(screen->out, "%*" PRId64 " ", ID_WIDTH, map->ids.items[row]);
		for (size_t column = 0; column < map->side; column++) {
			const struct heat_cell *cell = heat_map_at(map, row, column);

			if (cell)
				put_shade(screen, heat_map_level(map, cell->ns, LEVELS),
					  *heat_cell_mark(cell), width);
			else
				fputs(width == 2 ? " ·" : "·", screen->out);
		}
		fputc('\n', screen->out);
	}
	for (unsigned level = 0; level < LEVELS; level++) {
		fputs(level % 4 ? "   " : "\n     ", screen->out);
		put_shade(screen, level, '\0', 1);
		fprintf(screen->out, " from %s",
			units_time(heat_map_level_ns(map, level, LEVELS)).text);
	}
	fputc('\n', screen->out);
}

void text_put_heat_map(const struct screen *screen, const struct heat_map *map)
{
	if (ID_WIDTH + 1 + FIGURE_WIDTH * map->side <= MIN(screen->width, WIDEST_FIGURES))
		put_figures(screen, map);
	else
		put_shades(screen, map);
}

#define TAG_GAP 2U
#define CODE_INDENT 4U
#define FEW_BLOCKS 5U /* so short a report need not repeat its verdict */

static bool is_in_list(const struct block *block)
{
	return block->kind == BLOCK_ITEM || block->kind == BLOCK_CODE;
}

/* The column at which the text of the list that starts at block `first` hangs. */
static size_t list_indent(const struct report *report, size_t first)
{
	size_t widest = 0;
	struct block *const *blocks = report->blocks.items;

	for (size_t i = first; i < report->blocks.count && is_in_list(blocks[i]); i++)
		if (blocks[i]->tag)
			widest = MAX(widest, width_of(blocks[i]->tag));
	return widest + TAG_GAP;
}

static bool stands_apart(const struct block *before, const struct block *block)
{
	if (block->kind == BLOCK_HEADING)
		return true;
	if (before->kind == BLOCK_HEADING || block->kind == BLOCK_CODE)
		return false;
	if (block->kind == BLOCK_ITEM)
		return !is_in_list(before);
	return before->kind != block->kind ||
	       (block->kind != BLOCK_NOTE && block->kind != BLOCK_VERDICT);
}

static size_t widest_line(const char *text)
{
	size_t widest = 0;

	for (size_t length; *text; text += length + (text[length] != '\0')) {
		length = strcspn(text, "\n");
		widest = MAX(widest, printable_width(text, length));
	}
	return widest;
}

/* Code is never wrapped, so that it can be copied. Where it is wide, it is indented less. */
static void put_code(const struct screen *screen, const char *code, size_t indent)
{
	const size_t room = screen->width - MIN(screen->width, widest_line(code));

	if (indent > room || screen->width <= NARROW_COLUMNS)
		indent = CODE_INDENT;
	while (*code) {
		const size_t length = strcspn(code, "\n");

		put_spaces(screen, length ? indent : 0);
		fwrite(code, 1, length, screen->out);
		fputc('\n', screen->out);
		code += length + (code[length] != '\0');
	}
}

/* `indent` is the list's, or 0 outside one. */
static void put_block(const struct screen *screen, const struct block *block, size_t indent)
{
	switch (block->kind) {
	case BLOCK_ITEM:
		put_styled(screen, block->tone, false, block->tag, strlen(block->tag));
		put_spaces(screen, indent - width_of(block->tag));
		put_wrapped(screen, TONE_PLAIN, false, block->text, indent);
		break;
	case BLOCK_CODE:
		put_code(screen, block->text, indent ? indent + TAG_GAP : CODE_INDENT);
		break;
	case BLOCK_TABLE:
		put_table(screen, &block->table);
		break;
	case BLOCK_HEAT_MAP:
		text_put_heat_map(screen, &block->heat_map);
		break;
	default:
		put_wrapped(screen, block->tone, block->kind != BLOCK_NOTE, block->text, 0);
	}
}

void text_put_report(const struct screen *screen, const struct report *report)
{
	const struct block *before = NULL;
	size_t indent = 0;

	for (size_t i = 0; i < report->blocks.count; i++) {
		const struct block *block = report->blocks.items[i];

		if (!is_in_list(block))
			indent = 0;
		else if (!indent && block->kind == BLOCK_ITEM)
			indent = list_indent(report, i);
		if (before && stands_apart(before, block))
			fputc('\n', screen->out);
		put_block(screen, block, indent);
		before = block;
	}
}

static bool is_short(const struct report *report)
{
	size_t shown = 0;

	list_for_each(block, report->blocks)
		shown += (*block)->kind == BLOCK_TABLE ? 1 + (*block)->table.rows : 1;
	return shown <= FEW_BLOCKS;
}

/*
 * A terminal shows the end, so the verdicts go there, and last those that keep `verdict` from being
 * a pass. One that opens the report stays there too, if it fits on a line or has a short form for
 * the end. The result borrows the report's blocks, to which that form is added.
 */
static struct report end_with_verdicts(struct report *report, enum rule_status verdict,
				       bool verdicts_only, size_t width)
{
	const size_t count = report->blocks.count;
	struct report arranged = { 0 };
	size_t opening = 0;

	while (opening < count && (report->blocks.items[opening]->kind == BLOCK_VERDICT ||
				   report_heading_is_empty(report, opening)))
		opening++;

	const bool repeats = opening < count && !is_short(report);

	for (size_t i = 0; !verdicts_only && i < count; i++) {
		struct block *block = report->blocks.items[i];
		const bool stays =
			i < opening && (!repeats || block->tag || width_of(block->text) <= width);

		if (!report_heading_is_empty(report, i) && (block->kind != BLOCK_VERDICT || stays))
			LIST_ADD(arranged.blocks, block);
	}
	for (int last = 0; last <= 1; last++) {
		for (size_t i = repeats || verdicts_only ? 0 : opening; i < count; i++) {
			struct block *block = report->blocks.items[i];
			const bool decides = rule_status_exit(verdict) != STATUS_FINE &&
					     block->tone == tone_of_rule(verdict);

			if (block->kind != BLOCK_VERDICT || decides != last)
				continue;
			if (block->tag && i < opening && !verdicts_only &&
			    width_of(block->text) > width) {
				report_verdict(report, block->tone, "%s", block->tag);
				block = report->blocks.items[report->blocks.count - 1];
			}
			LIST_ADD(arranged.blocks, block);
		}
	}
	return arranged;
}

int text_write(FILE *out, const struct document *doc, UNUSED struct error *err)
{
	const unsigned width = terminal_width(out);
	const struct screen screen = { out, width ? width : SIZE_MAX, terminal_has_colour(out) };
	SCOPED(report_free) struct report report = { 0 };

	views_report(doc, &report);

	const struct report arranged = end_with_verdicts(
		&report, views_verdict(doc), doc->verbosity == VERBOSITY_QUIET, screen.width);

	text_put_report(&screen, &arranged);
	free(arranged.blocks.items);
	return 0;
}
