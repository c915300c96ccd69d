/* The axes, and a configuration of the ring: one value on each. axis_table.h has their rows. */
#pragma once

#include "results/model/schema.h"

enum axis {
#define AXIS(id, ...) AXIS_##id,
#include "results/model/axis_table.h"
#undef AXIS
	AXIS_CPUS, /* a matrix cell's member_cpus, in either order; no other point has a value here
		    */
	AXIS_COUNT,
};

typedef unsigned axis_set;

#define AXIS_BIT(axis) (1U << (axis))
#define AXES_ALL (AXIS_BIT(AXIS_COUNT) - 1)

/* The first axis of a set, or AXIS_COUNT; and the first after `axis`. */
static inline enum axis axes_first(axis_set set)
{
	return (enum axis)__builtin_ctz(set | AXIS_BIT(AXIS_COUNT));
}

static inline enum axis axes_next(axis_set set, enum axis axis)
{
	return axes_first(set & ~(AXIS_BIT(axis + 1) - 1));
}

/* `each` is declared by the loop. */
#define axes_for_each(each, set) \
	for (enum axis(each) = axes_first(set); (each) < AXIS_COUNT; (each) = axes_next(set, each))

enum axis_kind {
	AXIS_KIND_COUNT,
	AXIS_KIND_BYTES,
	AXIS_KIND_WORD,
	AXIS_KIND_PAIR,
};

struct axis_spec {
	const char *key; /* in JSON: "size_bytes" */
	size_t offset;	 /* in struct config */
	enum axis_kind kind;
	bool essential;	  /* every label names it, and a file that lacks it implies nothing */
	const char *name; /* for people: "size" */

	const char *option; /* NULL if no option sweeps it */
	const char *help;
	uint64_t least; /* of a count that the option takes */

	const char *usual;   /* the default */
	const char *older;   /* of an axis that came later: its value in files that lack it */
	const char *lat_ctx; /* NULL unless lat_ctx knows only one value */

	const char *before, *after, *after_one; /* around its value, in running text */
	axis_set detail;			/* a further axis, shown as a part of this one */
	const char *joint;			/* between the two values */
	const char *only_for[2]; /* of such a detail: the values of the other axis that have one */
};

const struct axis_spec *axis_spec(enum axis axis);

/* The axes that are another's detail. */
axis_set axes_details(void);

/* "size, placement", which the caller frees; NULL for no axis. */
char *axes_names(axis_set set);

/* For an option that names an axis by its option. It sets an axis_set, with the axis's detail. */
choice_names axis_option_name;
int axis_option_parse(void *set, const char *name, struct error *err);

#define AXIS_TYPE_COUNT int64_t
#define AXIS_TYPE_BYTES int64_t
#define AXIS_TYPE_WORD char *

/* An imported point leaves unknown what its file does not state. */
struct config {
#define AXIS(id, member, kind, ...) AXIS_TYPE_##kind member;
#include "results/model/axis_table.h"
#undef AXIS
};

extern const struct schema config_schema;

/* The member for an axis of words, and for one of counts or bytes. */
char **config_word(struct config *config, enum axis axis);
int64_t *config_number(struct config *config, enum axis axis);

/* Of all its working sets together. */
static inline double config_memory_bytes(const struct config *config)
{
	return (double)config->processes * (double)config->rings * (double)config->size_bytes;
}

/* Each fills in what is unknown: as a file of ours implies it, as a command does, as lat_ctx does.
 */
void config_fill_implied(struct config *config);
void config_fill_defaults(struct config *config);
void config_fill_lat_ctx(struct config *config);
