/* The report as it can be pasted into a mailing list: ASCII, 76 columns, and what it was run on. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unictype.h>
#include <uninorm.h>

#include "common/text.h"
#include "common/utf8.h"
#include "results/formats/format.h"
#include "results/views/view.h"

#define MAIL_COLUMNS 76U /* leaves room for two levels of quoting */

/* None is a quotation mark, which would end a word that was quoted for the shell. */
static const char *stand_in_for(ucs4_t character)
{
	static const struct {
		ucs4_t first, last;
		const char *text;
	} stand_ins[] = {
		{ L'µ', L'µ', "u" },  { L'μ', L'μ', "u" },   { L'·', L'·', "." },
		{ L'×', L'×', "x" },  { L'±', L'±', "+/-" }, { L'‐', L'―', "-" },
		{ L'−', L'−', "-" },  { L'→', L'→', "->" },  { L'…', L'…', "..." },
		{ L'≤', L'≤', "<=" }, { L'≥', L'≥', ">=" },  { L'▀', L'▟', "#" },
	};

	for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
		if (character >= stand_ins[i].first && character <= stand_ins[i].last)
			return stand_ins[i].text;
	return NULL;
}

/* A letter loses its accent. What has no likeness in ASCII becomes its code point, "<U+65E5>". */
static void make_ascii(char **string)
{
	struct text ascii = { 0 };

	for (const char *at = *string; at && *at;) {
		const ucs4_t character = utf8_next(&at);
		ucs4_t parts[UC_DECOMPOSITION_MAX_LENGTH];

		if (character < 0x80)
			text_add(&ascii, "%c", (char)character);
		else if (stand_in_for(character))
			text_add(&ascii, "%s", stand_in_for(character));
		else if (uc_canonical_decomposition(character, parts) > 0 && parts[0] < 0x80 &&
			 isalpha((int)parts[0]))
			text_add(&ascii, "%c", (char)parts[0]);
		else
			text_add(&ascii, "<U+%04X>", character);
	}
	if (*string) {
		free(*string);
		*string = text_take(&ascii);
	}
}

/* Before the layout, so that columns still line up. */
static void make_block_ascii(struct block *block)
{
	make_ascii(&block->tag);
	make_ascii(&block->text);
	for (size_t i = 0; block->kind == BLOCK_TABLE && i < block->table.columns.count; i++)
		make_ascii((char **)&block->table.columns.items[i].title);
	for (size_t i = 0; block->kind == BLOCK_TABLE && i < block->table.cells.count; i++)
		make_ascii(&block->table.cells.items[i].text);
}

/* The bytes of a shell's next word, with the blanks around it. A comment is one word. */
static size_t shell_word_length(const char *line)
{
	const char *at = line + strspn(line, " ");
	char quote = '\0';

	if (*at == '#')
		return strlen(line);
	for (; *at && (quote || *at != ' '); at++) {
		if (*at == '\\' && quote != '\'' && at[1])
			at++;
		else if (*at == quote)
			quote = '\0';
		else if (!quote && strchr("'\"", *at))
			quote = *at;
	}
	return (size_t)(at - line) + strspn(at, " ");
}

/* What is still too long, such as a command, is continued between words, as a shell reads it. */
static void put_folded(FILE *out, const char *line)
{
	while (strlen(line) > MAIL_COLUMNS) {
		size_t length = shell_word_length(line);

		while (length + shell_word_length(line + length) < MAIL_COLUMNS)
			length += shell_word_length(line + length);
		if (!line[length])
			break;
		fprintf(out, "%.*s\\\n", (int)length, line);
		line += length;
	}
	fprintf(out, "%s\n", line);
}

int mail_write(FILE *out, const struct document *doc, UNUSED struct error *err)
{
	SCOPED(report_free) struct report report = { .is_for_others = true };
	SCOPED_FREE char *text = NULL;
	size_t size;
	FILE *draft = open_memstream(&text, &size);

	if (!draft)
		alloc_fail();
	views_report(doc, &report);
	list_for_each(block, report.blocks)
		make_block_ascii(*block);
	text_put_report(&(struct screen){ draft, MAIL_COLUMNS }, &report);
	if (fclose(draft) != 0)
		alloc_fail();

	/* Bars and heat maps are drawn only now. */
	make_ascii(&text);
	for (char *rest = text; rest && *rest;)
		put_folded(out, strsep(&rest, "\n"));
	return 0;
}
