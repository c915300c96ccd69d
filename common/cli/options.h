/*
 * Command lines, parsed from tables that also print --help. Long options are never abbreviated,
 * so that adding one cannot break a script.
 */
#pragma once

#include "common/cli/choice.h"
#include "common/list.h"

/* Stores `value` (NULL for a flag) in `field`, or returns -errno. */
typedef int option_setter(void *field, const char *value, struct error *err);

struct option_spec {
	const char *name;  /* without the dashes; NULL ends a table */
	const char *value; /* as --help calls it; NULL for a flag */
	const char *help;
	option_setter *set;
	size_t offset;	       /* of the field within the group's target */
	choice_names *choices; /* optional: listed by --help */
	char letter;	       /* optional short form */

	/* Optional: the default, where it depends on the command. The caller frees it. */
	char *(*describe_default)(const void *target, const void *field);
};

struct option_group {
	const char *title;
	const struct option_spec *options; /* NULL ends an array of groups */
	void *target;
};

struct usage {
	const char *name;     /* "ctxbench run" */
	const char *operands; /* "FILE..."; NULL if it takes none */
	const char *about;
	const char *most_used; /* names of options, between blanks, with which a long help opens */
	const char *refused;   /* names of shared options, likewise, that --help leaves out */
	const char *examples;  /* a command a line, each indented by two spaces */
};

#define OPTIONS_ANSWERED 1

/*
 * Parses argv[1...]. Operands are appended to `operands`, which is NULL if the usage has none.
 * Returns 0, OPTIONS_ANSWERED once --help or --version has been printed, or -errno.
 * The error is the first one. Later options are still set, since one may choose the exit status.
 */
int options_parse(const struct usage *usage, const struct option_group *groups, int argc,
		  char *const *argv, struct word_list *operands, struct error *err);

struct found_option {
	const struct option_spec *option; /* NULL if there is none */
	void *target;			  /* of its group */
};

/* By `name`, or if that is NULL by `letter`. */
struct found_option options_find(const struct option_group *groups, const char *name, char letter);

void options_print_help(const struct usage *usage, const struct option_group *groups);

/* Setters, with the type of their field. A list option that is repeated adds to its list. */
option_setter option_flag;     /* bool */
option_setter option_string;   /* const char *, pointing into argv */
option_setter option_count;    /* uint64_t, above 0 */
option_setter option_percent;  /* double, above 0 */
option_setter option_time;     /* double, in nanoseconds */
option_setter option_duration; /* the same, above 0 and fit for 64 bits */
option_setter option_words;    /* struct word_list */
