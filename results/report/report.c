#include "results/report/report.h"

#include <inttypes.h>
#include <string.h>
#include <uniwidth.h>

#include "common/utf8.h"

char *printable_take(char *text)
{
	return utf8_take(text, UTF8_KEEP_PRINTABLE);
}

char *printable_copy(const char *text)
{
	return printable_take(alloc_string(text ?: ""));
}

/* wcwidth() needs a UTF-8 locale, which a static program or an initramfs does not have. */
size_t printable_width(const char *text, size_t length)
{
	return (size_t)u8_width((const uint8_t *)text, length, "UTF-8");
}

static struct block *add_block(struct report *report, enum block_kind kind, enum tone tone)
{
	struct block *block = alloc_zeroed(1, sizeof(*block));

	block->kind = kind;
	block->tone = tone;
	block->detail = report->detail || kind == BLOCK_CHART;
	LIST_ADD(report->blocks, block);
	return block;
}

int report_reason_length(const struct report *report, const char *reason)
{
	const char *last = strrchr(reason, ';');
	const bool drops_last = report->is_for_others && last && strstr(last, " --");

	return (int)(drops_last ? (size_t)(last - reason) : strlen(reason));
}

void report_verdict(struct report *report, enum tone tone, const char *format, ...)
{
	add_block(report, BLOCK_VERDICT, tone)->text = printable_take(TEXT_FORMATTED(format));
}

void report_verdict_in_short(struct report *report, const char *format, ...)
{
	report->blocks.items[report->blocks.count - 1]->tag =
		printable_take(TEXT_FORMATTED(format));
}

void report_heading(struct report *report, const char *format, ...)
{
	add_block(report, BLOCK_HEADING, TONE_PLAIN)->text = printable_take(TEXT_FORMATTED(format));
}

void report_note(struct report *report, enum tone tone, const char *format, ...)
{
	add_block(report, BLOCK_NOTE, tone)->text = printable_take(TEXT_FORMATTED(format));
}

void report_item(struct report *report, enum tone tone, const char *tag, const char *format, ...)
{
	struct block *block = add_block(report, BLOCK_ITEM, tone);

	block->tag = printable_copy(tag);
	block->text = printable_take(TEXT_FORMATTED(format));
}

void report_fact(struct report *report, enum tone tone, const char *name, const char *text)
{
	if (text && *text)
		report_item(report, tone, name, "%s", text);
}

void report_code(struct report *report, const char *code)
{
	add_block(report, BLOCK_CODE, TONE_PLAIN)->text =
		utf8_take(alloc_string(code), UTF8_KEEP_LINES);
}

struct table *report_table(struct report *report)
{
	return &add_block(report, BLOCK_TABLE, TONE_PLAIN)->table;
}

struct heat_map *report_heat_map(struct report *report)
{
	return &add_block(report, BLOCK_HEAT_MAP, TONE_PLAIN)->heat_map;
}

struct chart *report_chart(struct report *report, struct chart_axis x, struct chart_axis y,
			   const char *format, ...)
{
	struct block *block = add_block(report, BLOCK_CHART, TONE_PLAIN);

	block->text = printable_take(TEXT_FORMATTED(format));
	block->chart = (struct chart){ x, y };
	return &block->chart;
}

bool report_heading_is_empty(const struct report *report, size_t index)
{
	struct block *const *blocks = report->blocks.items;
	size_t next = index + 1;

	if (blocks[index]->kind != BLOCK_HEADING)
		return false;
	while (next < report->blocks.count && blocks[next]->kind == BLOCK_VERDICT)
		next++;
	return next == report->blocks.count || blocks[next]->kind == BLOCK_HEADING;
}

static int rank_of(const struct block *block)
{
	if (block->kind != BLOCK_CHART)
		return block->kind == BLOCK_HEAT_MAP ? 2 : 0;
	return block->chart.is_main ? 3 : block->chart.small ? 1 : 2;
}

struct span report_main_chart(const struct report *report)
{
	struct block *const *blocks = report->blocks.items;
	struct span span = { 0 };
	int best = 0;

	for (size_t i = 0; i < report->blocks.count; i++) {
		const int rank = rank_of(blocks[i]);

		if (rank > best)
			span = (struct span){ i, 1 };
		else if (best && rank == best && i == span.first + span.count)
			span.count++;
		best = MAX(best, rank);
	}
	return span;
}

static void free_block(struct block *block)
{
	if (block->kind == BLOCK_TABLE)
		table_clear(&block->table);
	else if (block->kind == BLOCK_HEAT_MAP)
		heat_map_clear(&block->heat_map);
	else if (block->kind == BLOCK_CHART)
		chart_clear(&block->chart);
	free(block->tag);
	free(block->text);
	free(block);
}

static bool is_empty(const struct block *block)
{
	if (block->kind == BLOCK_CHART)
		return !block->chart.series.count && !block->chart.rows.count;
	return block->kind == BLOCK_TABLE && !block->table.rows;
}

void report_finish(struct report *report)
{
	size_t kept = 0;

	list_for_each(at, report->blocks) {
		struct block *block = *at;

		if (block->kind == BLOCK_TABLE)
			table_finish(&block->table, report->is_verbose);
		if (block->kind == BLOCK_HEAT_MAP)
			heat_map_finish(&block->heat_map);
		if ((block->detail && !report->shows_detail) || is_empty(block))
			free_block(block);
		else
			report->blocks.items[kept++] = block;
	}
	report->blocks.count = kept;
}

void report_free(struct report *report)
{
	list_for_each(block, report->blocks)
		free_block(*block);
	free(report->blocks.items);
	*report = (struct report){ 0 };
}

enum tone tone_of_rule(enum rule_status status)
{
	static const enum tone tones[RULE_STATUS_COUNT] = {
		[RULE_INCONCLUSIVE] = TONE_WARN, [RULE_PASS] = TONE_GOOD, [RULE_FAIL] = TONE_BAD,
		[RULE_SKIPPED] = TONE_FAINT,	 [RULE_ERROR] = TONE_BAD,
	};

	return tones[status];
}
