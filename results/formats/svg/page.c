/* The result's main chart as a file that stands alone, with the conditions under it. */
#include <stdlib.h>

#include "common/text.h"
#include "results/formats/format.h"
#include "results/formats/svg/pen.h"
#include "results/views/points/points.h"
#include "results/views/view.h"

#define MOST_PANELS 24U
#define WIDEST_ROW 1100.0
#define LEAST_WIDTH 520.0
#define MARGIN 16.0

#define NO_CHART "it has no chart"

static const char *title_of(const struct block *block)
{
	return block->kind == BLOCK_CHART ? block->text : "Hop time between each two CPUs";
}

struct page {
	FILE *out;
	double x, top;	      /* of the next panel */
	double right, bottom; /* of all so far */
};

/* Takes the drawing's elements. */
static void put_drawing(FILE *out, double x, double y, struct drawing drawing)
{
	fprintf(out, "\n<g class=\"panel\" transform=\"translate(%.0f %.0f)\">%s</g>\n", x, y,
		drawing.elements);
	free(drawing.elements);
}

static void put_panel(struct page *page, const char *title, struct drawing drawing)
{
	const double width = fmax(drawing.width, LEAST_WIDTH);

	if (page->x > MARGIN && page->x + width > WIDEST_ROW) {
		page->x = MARGIN;
		page->top = page->bottom + MARGIN;
	}

	const double top = pen_paragraph(page->out, "title", page->x, page->top, width, title) + 4;

	put_drawing(page->out, page->x, top, drawing);
	page->right = fmax(page->right, page->x + width);
	page->bottom = fmax(page->bottom, top + drawing.height);
	page->x += width + MARGIN;
}

static void put_conditions(struct page *page, const struct document *doc, size_t left_out)
{
	SCOPED(report_free) struct report notes = { 0 };

	if (left_out)
		report_note(&notes, TONE_PLAIN, "%zu more panels are in the HTML report.",
			    left_out);
	conditions_report(doc, &notes);
	pen_line(page->out, "grid", MARGIN, page->bottom + 6, page->right, page->bottom + 6);
	page->bottom += 10;
	for (size_t i = 0; i < notes.blocks.count; i++)
		page->bottom = pen_paragraph(page->out, "conditions", MARGIN, page->bottom,
					     page->right - MARGIN, notes.blocks.items[i]->text);
}

static struct drawing draw_page(const struct document *doc, const struct report *report,
				struct span span)
{
	const size_t shown = MIN(span.count, MOST_PANELS);
	struct panels panels = { 0 };
	struct pen pen;

	pen_open(&pen);

	struct page page = { pen.out, MARGIN, MARGIN / 2 };

	for (size_t i = span.first; i < span.first + shown; i++)
		put_panel(&page, title_of(report->blocks.items[i]),
			  drawing_of_block(report, i, &panels, false));
	put_conditions(&page, doc, span.count - shown);
	return pen_close(&pen, page.right + MARGIN, page.bottom + MARGIN / 2);
}

static void put_file(FILE *out, const struct document *doc, const char *title, struct drawing page)
{
	SCOPED(report_free) struct report notes = { 0 };

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
		"viewBox=\"0 0 %.0f %.0f\" font-family=\"Helvetica, Arial, sans-serif\">\n",
		page.width, page.height, page.width, page.height);
	markup_put_between(out, "<title>", title, "</title>\n<desc>\n");
	conditions_report(doc, &notes);
	list_for_each(note, notes.blocks)
		markup_put_between(out, "", (*note)->text, "\n");
	fputs("</desc>\n<style>\n", out);
	drawing_put_style(out, false);
	fprintf(out,
		"</style>\n<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n%s\n</svg>\n",
		page.elements);
	free(page.elements);
}

const char *svg_objection(const struct document *plan, bool measures)
{
	return !measures || text_equal(plan->tool.subcommand, "budget") ? NO_CHART : NULL;
}

/* A paper has its own caption, so the title and the conditions are not drawn. */
static int put_one_panel(FILE *out, const struct document *doc, struct error *err)
{
	SCOPED(report_free) struct report report = { 0 };
	struct pen pen;

	if (sweep_panel(&report, doc, err) < 0)
		return -EINVAL;

	const struct drawing panel = drawing_of_block(&report, 0, &(struct panels){ 0 }, false);

	pen_open(&pen);
	fputs("<g class=\"print\">", pen.out);
	put_drawing(pen.out, 2, 0, panel);
	fputs("</g>", pen.out);
	put_file(out, doc, report.blocks.items[0]->text,
		 pen_close(&pen, panel.width + 2, panel.height));
	return 0;
}

int svg_write(FILE *out, const struct document *doc, struct error *err)
{
	SCOPED(report_free) struct report report = { .shows_detail = true };

	if (doc->chart.axis || doc->chart.metric)
		return put_one_panel(out, doc, err);
	views_report(doc, &report);

	const struct span span = report_main_chart(&report);

	if (span.count)
		put_file(out, doc, title_of(report.blocks.items[span.first]),
			 draw_page(doc, &report, span));
	return span.count ? 0
			  : error_set(err, -EINVAL,
				      "the svg format cannot hold this result: " NO_CHART);
}
