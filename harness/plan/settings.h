/* A configuration, parsed: the code that applies each axis starts here. */
#pragma once

#include "harness/plan/placement.h"
#include "harness/with/with.h"
#include "results/model/axes.h"

struct mem_setting {
	enum {
		MEM_LOCAL,
		MEM_REMOTE,
		MEM_INTERLEAVE,
		MEM_NODE
	} kind;
	int node;     /* of MEM_NODE */
	int distance; /* of MEM_REMOTE; 0 for the nearest */
};

/* It owns nothing. */
struct settings {
	struct ring_spec spec; /* without CPUs or hooks */
	enum placement placement;
	struct sched_setting sched;
	struct mem_setting mem;
	struct with_setting with;
	bool lmbench_method;
};

/* Stands for several values in an option's list. For --mem, the sweep works out which. */
#define SETTINGS_ALL "all"

/* The names that an axis of words takes; NULL for any other axis. */
choice_names *settings_choices(enum axis axis);

/* Parses one word, such as "stride:1k", into its part of `settings`. */
int settings_parse_word(enum axis axis, const char *word, struct settings *settings,
			struct error *err);

/* Checks the words of an option, and adds what each stands for, written as a point keeps it. */
int settings_add_words(enum axis axis, const char *list, struct word_list *words,
		       struct error *err);

/*
 * Parses the numbers of `config`, and its words on `set`. It is left as a point keeps it: with the
 * defaults filled in, and "fifo:90" as two values.
 */
int settings_parse(struct config *config, axis_set set, struct settings *settings,
		   struct error *err);
