/*
 * The values that tuning replaced. They are kept under /run, which lasts as long as the settings
 * do: until the next boot. Whoever has the journal open is the only one who tunes or restores.
 */
#pragma once

#include "envcheck/host/sysroot/sysroot.h"

#define JOURNAL_DIR_PARENT "/run"
#define JOURNAL_DIR_NAME "envcheck"
#define JOURNAL_DIR JOURNAL_DIR_PARENT "/" JOURNAL_DIR_NAME
#define JOURNAL_NAME "journal.json"
#define JOURNAL_PATH JOURNAL_DIR "/" JOURNAL_NAME

/* Temporary values lie on top of those of `envcheck tune`, and are undone without them. */
enum journal_layer {
	JOURNAL_TUNE,
	JOURNAL_TEMPORARY,
};

struct journal;

/* Locks and reads it. -EBUSY while another process has it; a forked child shares the lock. */
int journal_open(struct sysroot *root, struct journal **journal, struct error *err);

/* Reads it again, for a child whose parent has written it since the fork. */
int journal_reload(struct journal *journal, struct error *err);

/* Replaces the file, all or nothing, and returns once it is on disk. An empty one is removed. */
int journal_save(struct journal *journal, struct error *err);

/* Unlocks it, for forked children too, and does not save. Closing NULL does nothing. */
void journal_close(struct journal *journal);

/* The saved value, which the journal owns, or NULL. */
const char *journal_value(const struct journal *journal, enum journal_layer layer,
			  const char *path);

/* Oldest first. The caller frees the list. */
struct word_list journal_paths(const struct journal *journal, enum journal_layer layer);

/* Whether `path` is one of the settings that a journal may hold. */
bool journal_takes(const char *path);

/* `value` is ASCII. False if the layer has an older one for `path`, which stays. */
bool journal_remember(struct journal *journal, enum journal_layer layer, const char *path,
		      const char *value);
void journal_forget(struct journal *journal, enum journal_layer layer, const char *path);
