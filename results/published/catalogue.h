/*
 * The published figures that are built into the program, from the .ini files of this folder.
 *
 * An entry becomes a host whose name is its id, with its stated conditions as labels; a figure
 * becomes an imported point, and a row of the document's reproduction, which holds its range.
 */
#pragma once

#include "common/list.h"
#include "results/model/document.h"

/*
 * Adds to `doc`, which has no hosts yet, the entries that mention all of `words` in either case;
 * with none, every entry. Fails only for a mistake in a data file, which it names with its line.
 */
int catalogue_search(const struct word_list *words, struct document *doc, struct error *err);

/* The same for the entry `id`. If there is none it fails with -ENOENT, and suggests the nearest. */
int catalogue_find(const char *id, struct document *doc, struct error *err);

/*
 * "id (system), ...": up to three entries of the host's architecture, those with the most similar
 * CPU first. "" if there is none. The caller frees it.
 */
ALLOCATES char *catalogue_nearest(const struct host *host);

/* The syntax of the data files. docs/contributing.md describes it. */

struct data_file {
	const char *name;
	const char *text;
};

/* Of an entry, and of the point that has what all its figures share. */
typedef bool entry_filter(const struct host *host, const struct point *model, void *context);

/* Adds to `doc` the entries that are `wanted`; with NULL, all. */
int entries_parse(const struct data_file *files, size_t count, entry_filter *wanted, void *context,
		  struct document *doc, struct error *err);
