/* The measured cost of one operation of `ctxbench ops`. */
#pragma once

#include "results/model/series.h"

#define OP_CALL_NONE "none"
#define OP_CALL_MADE "made"

struct op_result {
	int64_t host; /* an index into the document's hosts */
	char *name;
	char *group;
	int64_t cpu;
	SERIES_GROUP;
	struct figure ns;
	struct figure cycles; /* of the core's clock */
	double ticks;	      /* the median, in ticks of the CPU's counter */
	double counter_hz;    /* as measured */
	double times_add;     /* the median over that of `add` */
	double times_syscall; /* ... and of `getpid-syscall` */
	char *system_call;    /* OP_CALL_NONE or OP_CALL_MADE, where a seccomp filter proved it */
	char *later_keys;     /* see struct schema */
};

extern const struct schema op_result_schema;

/* Derives the figure and both CVs from the kept runs, or from all runs if none was kept. */
void op_result_summarise(struct op_result *result);

/* It has a figure to show; and one that nothing speaks against. Both are false of NULL. */
bool op_result_is_measured(const struct op_result *result);
bool op_result_is_trusted(const struct op_result *result);
