/* The report as one page that needs no script and no network. */
#include <stdlib.h>
#include <string.h>

#include "results/formats/format.h"
#include "results/formats/svg/drawing.h"
#include "results/views/names.h"
#include "results/views/view.h"

/* Light, dark, and on paper. */
static const char *const style_rules[] = {
	":root{color-scheme:light dark;" DRAWING_PALETTE
	"--panel:#f5f7f9;--good:#17753a;--warn:#946000;--bad:#c2262e}",
	"@media screen and (prefers-color-scheme:dark){:root{--paper:#12161c;--ink:#e3e8ee;"
	"--faint:#9aa5b1;--line:#2d353f;--panel:#1b212a;--good:#5ccb7c;--warn:#e6b04a;"
	"--bad:#ff8079;--s0:#62a8f5;--s1:#f5994a;--s2:#3fcdb0;--s3:#e08ad0;--s4:#d6c84e;"
	"--s5:#a5dcf7;--s6:#f7727c;--s7:#a3adba}}",

	"body{max-width:1080px;margin:0 auto;padding:28px 24px 48px;background:var(--paper);"
	"color:var(--ink);font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}",
	"h1{font-size:24px;margin:0 0 14px}",
	"h1 small{font-size:14px;font-weight:400;color:var(--faint);margin-left:10px}",
	"h2{font-size:18px;margin:34px 0 10px;padding-bottom:5px;"
	"border-bottom:1px solid var(--line);break-after:avoid}",
	"p{margin:8px 0}",
	".word{display:inline-block}",
	"p.faint{font-size:13px;margin:4px 0}",
	".faint{color:var(--faint)}.good{color:var(--good)}.warn{color:var(--warn)}"
	".bad{color:var(--bad)}",
	"p.verdict{font-size:inherit;margin:6px 0;padding:9px "
	"14px;background:var(--panel);border-left:4px solid;"
	"border-radius:0 6px 6px 0}",
	".verdict span{color:var(--ink);font-weight:600}",
	"header{margin-bottom:16px}",
	"pre{margin:8px 0;padding:9px 12px;background:var(--panel);border-radius:6px;"
	"font:13px/1.45 ui-monospace,monospace;white-space:pre-wrap}",
	"dl{display:grid;grid-template-columns:fit-content(30%) 1fr;gap:5px 16px;margin:12px 0;"
	"font-size:14px}",
	"dt{font-weight:600;overflow-wrap:normal}dd{margin:0;grid-column:2}dd pre{margin:0 0 4px}",

	".table{overflow-x:auto;margin:10px 0}",
	"table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}",
	"th,td{padding:3px 10px;text-align:left;vertical-align:top;white-space:nowrap;"
	"border-bottom:1px solid var(--line)}",
	"th{color:var(--faint);font-weight:600;font-size:13px}",
	"@media screen{.dense table,.dense th{font-size:12px}.dense th,.dense td{padding:3px 6px}}",
	"tbody tr:hover{background:var(--panel)}",
	".number{text-align:right}.prose{white-space:normal}",
	".bar{width:170px;min-width:50px;vertical-align:middle}",
	".bar div{height:10px;border-radius:2px;background:currentColor}",
	".bar:not(.faint,.good,.warn,.bad){color:var(--s0)}",

	".charts{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(400px,100%),1fr));"
	"gap:18px 28px;margin:14px 0}",
	".charts.small{grid-template-columns:repeat(auto-fill,minmax(220px,1fr));gap:10px 16px;"
	"align-items:end}",
	"figure{margin:0;break-inside:avoid}",
	"figcaption{font-weight:600;font-size:14px}",
	".small figcaption{font-weight:400;font-size:13px}",
	"svg{display:block;max-width:100%;height:auto}",
	".wide{grid-column:1/-1}main>figure{margin:8px 0 12px}",

	"@media print{body{max-width:none;padding:0;font-size:12px;print-color-adjust:exact}"
	"table,th,dl,pre{font-size:10px}th,td{padding:2px 5px}tr,.verdict{break-inside:avoid}"
	".table{overflow:visible}.charts{grid-template-columns:1fr 1fr}"
	".charts.small{grid-template-columns:repeat(4,1fr)}"
	"figcaption,.small figcaption,p.faint{font-size:10px}}",
};

/* A table with more is set tighter, so that its last columns, the status among them, still show. */
#define ROOMY_COLUMNS 12

#define MOST_LEADING_CHARTS 12U

/* Neighbouring blocks of some kinds share an element. */
enum wrapper {
	WRAPPER_NONE,
	WRAPPER_LIST,
	WRAPPER_CHARTS,
	WRAPPER_SMALL_CHARTS,
};

static const struct {
	const char *open, *close;
} wrappers[] = {
	[WRAPPER_NONE] = { "", "" },
	[WRAPPER_LIST] = { "<dl>\n", "</dl>\n" },
	[WRAPPER_CHARTS] = { "<div class=\"charts\">\n", "</div>\n" },
	[WRAPPER_SMALL_CHARTS] = { "<div class=\"charts small\">\n", "</div>\n" },
};

/* Writes "<tag class=...>" with the classes of `kind` (may be "") and of the tone. */
static void put_open(FILE *out, const char *tag, const char *kind, enum tone tone)
{
	static const char *const tones[] = {
		[TONE_PLAIN] = "",    [TONE_FAINT] = "faint", [TONE_GOOD] = "good",
		[TONE_WARN] = "warn", [TONE_BAD] = "bad",
	};

	if (*kind || tone != TONE_PLAIN)
		fprintf(out, "<%s class=\"%s%s%s\">", tag, kind,
			*kind && tone != TONE_PLAIN ? " " : "", tones[tone]);
	else
		fprintf(out, "<%s>", tag);
}

/* A browser would break an option or a path at a hyphen. */
static void put_words(FILE *out, const char *text)
{
	while (*text) {
		const size_t length = MAX(strcspn(text, " \n"), 1);
		SCOPED_FREE char *word = alloc_substring(text, length);

		if (strstr(word, "--") || (strchr(word, '-') && strchr(word, '/')))
			markup_put_between(out, "<span class=\"word\">", word, "</span>");
		else
			markup_put(out, word);
		text += length;
	}
}

static void put_element(FILE *out, const char *tag, const char *kind, enum tone tone,
			const char *text)
{
	put_open(out, tag, kind, tone);
	put_words(out, text);
	fprintf(out, "</%s>", tag);
}

static void put_table(FILE *out, const struct table *table)
{
	static const char *const kinds[] = {
		[COLUMN_TEXT] = "",
		[COLUMN_NUMBER] = "number",
		[COLUMN_PROSE] = "prose",
		[COLUMN_BAR] = "",
	};
	const struct column_spec *columns = table->columns.items;

	fprintf(out, "<div class=\"table%s\"><table>",
		table->columns.count > ROOMY_COLUMNS ? " dense" : "");
	if (table_has_header(table)) {
		fputs("<thead><tr>", out);
		for (size_t i = 0; i < table->columns.count; i++)
			put_element(out, "th", kinds[columns[i].kind], TONE_PLAIN,
				    columns[i].title);
		fputs("</tr></thead>", out);
	}
	fputs("<tbody>\n", out);
	for (size_t row = 0; row < table->rows; row++) {
		fputs("<tr>", out);
		for (size_t i = 0; i < table->columns.count; i++) {
			const struct cell *cell = table_at(table, row, i);

			if (cell->bar > 0) {
				put_open(out, "td", "bar", cell->tone);
				fprintf(out, "<div style=\"width:%.1f%%\"></div></td>",
					100 * cell->bar);
			} else {
				put_element(out, "td", kinds[columns[i].kind], cell->tone,
					    cell->text);
			}
		}
		fputs("</tr>\n", out);
	}
	fputs("</tbody></table></div>", out);
}

static enum wrapper wrapper_of(const struct block *block, enum wrapper current)
{
	if (block->kind == BLOCK_CHART)
		return block->chart.small ? WRAPPER_SMALL_CHARTS : WRAPPER_CHARTS;
	if (block->kind == BLOCK_ITEM || (block->kind == BLOCK_CODE && current == WRAPPER_LIST))
		return WRAPPER_LIST;
	return WRAPPER_NONE;
}

/* Lines are drawn as wide as their column, and the other pictures at their own size. */
static void put_figure(FILE *out, const struct report *report, size_t index, struct panels *panels)
{
	const struct block *block = report->blocks.items[index];
	const struct drawing drawing = drawing_of_block(report, index, panels, true);
	const bool is_chart = block->kind == BLOCK_CHART;
	const bool is_wide = !is_chart || block->chart.rows.count;

	put_open(out, "figure", is_wide ? "wide" : "", TONE_PLAIN);
	if (is_chart)
		markup_put_between(out, "<figcaption>", block->text, "</figcaption>\n");
	fprintf(out, "<svg viewBox=\"0 0 %.0f %.0f\" role=\"img\"", drawing.width, drawing.height);
	if (is_wide)
		fprintf(out, " width=\"%.0f\"", drawing.width);
	markup_put_between(out, " aria-label=\"", is_chart ? block->text : "Heat map", "\">");
	fprintf(out, "%s</svg></figure>\n", drawing.elements);
	free(drawing.elements);
}

static void put_block(FILE *out, const struct block *block, enum wrapper wrapper)
{
	switch (block->kind) {
	case BLOCK_ITEM:
		put_element(out, "dt", "", block->tone, block->tag);
		put_element(out, "dd", "", TONE_PLAIN, block->text);
		break;
	case BLOCK_CODE:
		fputs(wrapper == WRAPPER_LIST ? "<dd>" : "", out);
		put_element(out, "pre", "", TONE_PLAIN, block->text);
		fputs(wrapper == WRAPPER_LIST ? "</dd>" : "", out);
		break;
	case BLOCK_TABLE:
		put_table(out, &block->table);
		break;
	default:
		put_element(out, block->kind == BLOCK_HEADING ? "h2" : "p", "", block->tone,
			    block->text);
	}
	fputc('\n', out);
}

static void put_body(FILE *out, const struct report *report)
{
	enum wrapper current = WRAPPER_NONE;
	struct panels panels = { 0 };

	for (size_t i = 0; i < report->blocks.count; i++) {
		const struct block *block = report->blocks.items[i];
		const enum wrapper wrapper = wrapper_of(block, current);

		if (block->kind == BLOCK_VERDICT || report_heading_is_empty(report, i))
			continue;
		if (wrapper != current)
			fprintf(out, "%s%s", wrappers[current].close, wrappers[wrapper].open);
		current = wrapper;
		if (block->kind == BLOCK_CHART || block->kind == BLOCK_HEAT_MAP)
			put_figure(out, report, i, &panels);
		else
			put_block(out, block, wrapper);
	}
	fputs(wrappers[current].close, out);
}

static char *title_of(const struct document *doc)
{
	static const char *const subjects[DOCUMENT_KIND_COUNT] = {
		[DOCUMENT_COMPARISON] = "comparison",
		[DOCUMENT_DRIFT] = "drift",
		[DOCUMENT_TREND] = "trend",
		[DOCUMENT_PUBLISHED] = "published figures",
		[DOCUMENT_REPRODUCTION] = "reproduction",
	};
	const char *subject = subjects[doc->kind];

	if (!subject && doc->hosts.count != 1)
		return alloc_printf("ctxbench: %zu hosts", doc->hosts.count);
	return printable_take(alloc_printf("ctxbench: %s", subject ? subject : host_name(doc, 0)));
}

/* One box holds every conclusion, in the tone of the worst. */
static void put_verdict(FILE *out, const struct report *report)
{
	enum tone tone = TONE_FAINT;
	size_t lines = 0;

	list_for_each(block, report->blocks)
		if ((*block)->kind == BLOCK_VERDICT)
			tone = MAX(tone, (*block)->tone);
	list_for_each(block, report->blocks) {
		if ((*block)->kind != BLOCK_VERDICT)
			continue;
		if (lines++)
			fputs("<br>", out);
		else
			put_open(out, "p", "verdict", tone);
		put_element(out, "span", "", TONE_PLAIN, (*block)->text);
	}
	fputs(lines ? "</p>\n" : "", out);
}

static void put_top(FILE *out, const struct document *doc, const struct report *report)
{
	SCOPED_FREE char *title = title_of(doc);
	SCOPED_FREE char *started = printable_copy(doc->started);

	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" "
	      "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
	      out);
	markup_put_between(out, "<title>", title, "</title>\n");
	fputs("<style>\n", out);
	for (size_t i = 0; i < COUNT_OF(style_rules); i++)
		fprintf(out, "%s\n", style_rules[i]);
	drawing_put_style(out, true);
	fputs("</style>\n", out);
	markup_put_between(out, "</head>\n<body>\n<header>\n<h1>", title, " ");
	markup_put_between(out, "<small>", started, "</small></h1>\n");
	put_verdict(out, report);
	fputs("</header>\n", out);
}

static bool introduces(const struct block *block)
{
	return block->kind == BLOCK_VERDICT || block->kind == BLOCK_NOTE ||
	       (block->kind == BLOCK_TABLE && !table_has_header(&block->table));
}

/* A heat map stays with the notes that explain it, and thumbnails are no answer. */
static void lead_with_main_chart(struct report *report)
{
	const struct span span = report_main_chart(report);
	struct block **blocks = report->blocks.items;
	size_t top = 0; /* what names the host stays above it */

	while (top < span.first && introduces(blocks[top]))
		top++;
	for (size_t i = 0; i < MIN(span.count, MOST_LEADING_CHARTS); i++) {
		struct block *block = blocks[span.first + i];

		if (block->kind != BLOCK_CHART || block->chart.small)
			return;
		memmove(blocks + top + i + 1, blocks + top + i,
			(span.first - top) * sizeof(struct block *));
		blocks[top + i] = block;
	}
}

int html_write(FILE *out, const struct document *doc, UNUSED struct error *err)
{
	SCOPED(report_free) struct report report = { .shows_detail = true };

	views_report(doc, &report);
	lead_with_main_chart(&report);
	put_top(out, doc, &report);
	fputs("<main>\n", out);
	put_body(out, &report);
	fputs("</main>\n</body>\n</html>\n", out);
	return 0;
}
