/* The report in GitHub's Markdown, for a pull request or a job's summary. */
#include <ctype.h>
#include <string.h>

#include "common/text.h"
#include "results/formats/format.h"
#include "results/views/view.h"

#define BAR_COLUMNS 10U
#define HEAT_MAP_COLUMNS 120U

/* Markup, and what would make a link, a mention or an emoji of plain words. */
static bool is_special(const char *start, const char *at)
{
	const size_t digits = strspn(start, "0123456789");

	if (*at == ':')
		return at[1] && at[1] != ' ';
	if (*at == '.' && at - start >= 3 && strncasecmp(at - 3, "www", 3) == 0)
		return true;
	if (at == start + digits && strchr(digits ? ".)" : "+-=", *at))
		return !isdigit((unsigned char)at[1]);
	return strchr("\\`*_[]|~#$", *at) != NULL;
}

/* Spaces at either end go, since they would make code of a line or undo its emphasis. */
static void put_text(FILE *out, const char *text)
{
	const char *start = text + strspn(text, " ");

	for (const char *at = start; at[strspn(at, " ")]; at++) {
		if (*at == '<' || *at == '>' || *at == '&')
			fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", out);
		else if (*at == '@') /* even escaped, an address would be a link */
			fputs("@<!-- -->", out);
		else if (is_special(start, at))
			fprintf(out, "\\%c", *at);
		else
			fputc(*at, out);
	}
}

static void put_strong(FILE *out, const char *text, bool strong)
{
	const char *stars = strong && text[strspn(text, " ")] ? "**" : "";

	fputs(stars, out);
	put_text(out, text);
	fputs(stars, out);
}

/* The fence is longer than any run of backticks inside it. */
static void put_code(FILE *out, const char *code)
{
	SCOPED(text_free) struct text fence = { 0 };

	text_add(&fence, "```");
	while (strstr(code, text_string(&fence)))
		text_add(&fence, "`");
	fprintf(out, "%s\n%s\n%s\n", text_string(&fence), code, text_string(&fence));
}

static void put_table(FILE *out, const struct table *table)
{
	list_for_each(column, table->columns) {
		fputs("| ", out);
		put_text(out, column->title);
		fputc(' ', out);
	}
	fputs("|\n", out);
	list_for_each(column, table->columns)
		fputs(column->kind == COLUMN_NUMBER ? "|--:" : "|:--", out);
	fputs("|\n", out);
	for (size_t row = 0; row < table->rows; row++) {
		for (size_t i = 0; i < table->columns.count; i++) {
			const struct cell *cell = table_at(table, row, i);
			SCOPED_FREE char *bar = text_bar(cell->bar, BAR_COLUMNS);

			fprintf(out, "| %s", bar);
			if (text_equal(cell->text, "-"))
				fputc('-', out);
			else
				put_strong(out, cell->text, cell->tone == TONE_BAD);
			fputc(' ', out);
		}
		fputs("|\n", out);
	}
}

static void put_block(FILE *out, const struct block *block)
{
	switch (block->kind) {
	case BLOCK_CODE:
		put_code(out, block->text);
		return;
	case BLOCK_TABLE:
		put_table(out, &block->table);
		return;
	case BLOCK_HEAT_MAP:
		fputs("```\n", out);
		text_put_heat_map(&(struct screen){ out, HEAT_MAP_COLUMNS }, &block->heat_map);
		fputs("```\n", out);
		return;
	case BLOCK_ITEM:
		fputs("- ", out);
		put_strong(out, block->tag, true);
		fputs(*block->tag ? " " : "", out);
		break;
	default:
		fputs(block->kind == BLOCK_HEADING ? "### " : "", out);
	}
	put_strong(out, block->text, block->kind == BLOCK_VERDICT);
	fputc('\n', out);
}

int markdown_write(FILE *out, const struct document *doc, UNUSED struct error *err)
{
	const struct block *before = NULL;
	SCOPED(report_free) struct report report = { 0 };

	views_report(doc, &report);
	for (size_t i = 0; i < report.blocks.count; i++) {
		const struct block *block = report.blocks.items[i];

		if (before && (before->kind != BLOCK_ITEM || block->kind != BLOCK_ITEM))
			fputc('\n', out);
		put_block(out, block);
		before = block;
	}
	return 0;
}
