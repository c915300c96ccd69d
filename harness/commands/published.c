/* ctxbench published: the figures that are built in. */
#include "common/cli/program.h"
#include "common/text.h"
#include "harness/commands/command.h"
#include "results/formats/output.h"
#include "results/published/catalogue.h"

static const struct usage usage = {
	.name = "ctxbench published",
	.operands = "[WORD]...",
	.about = "Lists the published lat_ctx figures that are built in. With words, lists only "
		 "the entries whose id, system, kernel, conditions or source contain every word. "
		 "If only a few match, they are shown in full. 'ctxbench reproduce ID' repeats an "
		 "entry's measurement on this host.",
	.examples = "  ctxbench published\n"
		    "  ctxbench published riscv\n"
		    "  ctxbench published tuning-guide\n",
};

static int search(const struct word_list *words, struct document *doc, struct error *err)
{
	const int rc = catalogue_search(words, doc, err);
	SCOPED(text_free) struct text wanted = { 0 };

	if (rc < 0 || doc->hosts.count)
		return rc;
	for (size_t i = 0; i < words->count; i++)
		text_add_item(&wanted, " and ", "'%s'", words->items[i]);
	error_format(err, "no published entry mentions %s; 'ctxbench published' lists them all",
		     text_string(&wanted));
	return -ENOENT;
}

static enum status published_main(int argc, char *const *argv)
{
	SCOPED(output_free) struct output output = { 0 };
	SCOPED(list_free_words) struct word_list words = { 0 };
	const struct option_group groups[] = { { "Output", output_options, &output }, { 0 } };
	SCOPED(document_clear) struct document doc;
	struct error err;
	int rc = options_parse(&usage, groups, argc, argv, &words, &err);

	document_start(&doc);
	doc.kind = DOCUMENT_PUBLISHED;
	if (rc == 0)
		rc = search(&words, &doc, &err);
	if (rc == 0)
		rc = output_write(&output, &doc, &err);
	return rc < 0 ? program_fail(&err) : STATUS_FINE;
}

const struct command published_command = { "published", "list or search published lat_ctx figures",
					   published_main };
