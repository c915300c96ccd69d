/* What a host needs in order to meet some checks and facts: their remedies, as data. */
#pragma once

#include "envcheck/check/fact_rule.h"
#include "envcheck/host/boot_line.h"

struct needed_setting {
	char *path;
	char *value;
	char *caution; /* what it costs; may be NULL */
};

/* Start from { 0 }. */
struct needs {
	struct word_list unmet;			 /* the names of checks and facts */
	LIST_OF(struct needed_setting) settings; /* in the order in which to write them */
	struct boot_line boot_line;		 /* before boot_line_add() */
};

/* "vm.stat_interval", which the caller frees; NULL for a file outside /proc/sys. */
char *sysctl_name(const char *path);

/* The first value for a file stands. */
void needs_add_setting(struct needs *needs, const char *path, const char *value,
		       const char *caution);

/* The lists of CPUs depend on one another, so only the wish for them is taken over. */
void needs_add_boot_line(struct needs *needs, const struct boot_line *line);

void needs_add_fact(struct needs *needs, const struct subject *subject,
		    const struct fact_rule *rule);
void needs_free(struct needs *needs);
