#include "envcheck/tune/tune.h"

static enum tune_state make_change(const struct sysroot *root, const struct tune_change *change)
{
	struct error err;
	SCOPED_FREE char *line = alloc_printf("%s\n", change->wanted);
	const int rc = setting_write(root, change->path, line, &err);

	if (rc == 0)
		return TUNE_APPLIED;
	if (rc == -ESRCH) /* as khugepaged is, once THP is off */
		return TUNE_GONE;
	/* Older kernels do not mark an immovable interrupt: only this answer tells. */
	if (change->knob->may_be_fixed && (rc == -EIO || rc == -EPERM))
		return TUNE_FIXED;
	error_note("%s: %s", change->subject, err.message);
	return TUNE_REFUSED;
}

int tune_apply(struct tune_plan *plan, struct journal *journal, enum journal_layer layer,
	       struct error *err)
{
	for (size_t i = 0; i < plan->count; i++) {
		struct tune_change *change = &plan->items[i];

		if (change->state == TUNE_PLANNED || change->state == TUNE_SIDE_EFFECT)
			change->journalled =
				journal_remember(journal, layer, change->path, change->old);
	}

	const int rc = journal_save(journal, err);

	if (rc < 0)
		return error_wrap(err, rc, "nothing was changed");
	for (size_t i = 0; i < plan->count; i++) {
		struct tune_change *change = &plan->items[i];

		if (change->state != TUNE_PLANNED)
			continue;
		change->state = make_change(plan->subject->root, change);
		if ((change->state == TUNE_FIXED || change->state == TUNE_GONE) &&
		    change->journalled)
			journal_forget(journal, layer, change->path);
	}
	return journal_save(journal, err);
}

/* 1 if it was put back, 0 if there was no need, or -errno. */
static int put_back(const struct sysroot *root, const char *path, const char *old,
		    struct error *err)
{
	SCOPED_FREE char *now = NULL;

	if (setting_read(root, path, &now, err) == -ENOENT) {
		error_note("%s is gone, so there is nothing to put back", path);
		return 0;
	}
	if (text_equal(now, old))
		return 0;

	const int rc = setting_write(root, path, old, err);

	return rc < 0 ? rc : 1;
}

int tune_undo(const struct sysroot *root, struct journal *journal, enum journal_layer layer,
	      size_t *restored, struct error *err)
{
	SCOPED(list_free_words) struct word_list paths = journal_paths(journal, layer);
	size_t refused = 0;

	for (size_t i = paths.count; i-- > 0;) {
		const char *path = paths.items[i];
		const char *old = journal_value(journal, layer, path);
		const int rc = put_back(root, path, old, err);

		if (rc < 0) {
			error_print(err);
			journal_remember(journal, JOURNAL_TUNE, path, old);
			refused++;
		}
		if (rc >= 0 || layer != JOURNAL_TUNE)
			journal_forget(journal, layer, path);
		*restored += rc > 0;
	}

	const int rc = journal_save(journal, err);

	if (rc == 0 && refused > 0)
		return error_set(err, -EIO,
				 "%zu of the settings could not be put back; "
				 "envcheck restore tries again from " JOURNAL_PATH,
				 refused);
	return rc;
}

void tune_recover(const struct sysroot *root, struct journal *journal)
{
	struct error ignored; /* what is refused stays in the journal */
	size_t restored = 0;

	tune_undo(root, journal, JOURNAL_TEMPORARY, &restored, &ignored);
	if (restored > 0)
		error_note("first restored the settings left by a 'ctxbench run --tune' that was "
			   "killed");
}
