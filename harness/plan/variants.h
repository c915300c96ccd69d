/*
 * The values of the axis `variant`, each with the user's command that sets it. They come from the
 * command line alone. A point records its command as text, which is compared and never run.
 */
#pragma once

#include "results/model/point.h"

struct variant {
	char *name;
	const char *command; /* in argv */
};

typedef LIST_OF(struct variant) variant_list;

/* `text` is NAME=COMMAND, and must outlive the list. */
int variants_add(variant_list *variants, const char *text, struct error *err);

/* NULL if none has that name. */
const struct variant *variants_find(const variant_list *variants, const char *name);

/* Fails if `name` is neither one of them nor the default, which needs no command. */
int variants_require(const variant_list *variants, const char *name, struct error *err);

/* Fails unless the point of an earlier result would now run after the same command, or after none.
 */
int variants_check_earlier(const variant_list *variants, const struct point *point,
			   struct error *err);

void variants_free(variant_list *variants);
