/* Where the time of a hop goes: parts that add up to it. */
#pragma once

#include "results/model/figure.h"

enum hop_part_id {
	HOP_KERNEL_ENTRY,
	HOP_PIPE,
	HOP_SWITCH,
	HOP_WAKE_UP,
	HOP_ADDRESS_SPACE,
	HOP_PART_COUNT,
};

struct hop_part {
	char *name;
	struct figure ns; /* signed */
	char *reason;	  /* why it is unknown */
};

/* Each figure is the median over the rounds, with its 95% confidence interval. */
struct explanation {
	enum figure_status status;
	char *reason;
	bool contended;
	int64_t rounds;
	struct figure hop_ns;
	struct figure unknown_ns;   /* the unknown parts together */
	struct figure perf_pipe_ns; /* one operation of `perf bench sched pipe` */
	LIST_OF(struct hop_part) parts;
};

extern const struct schema hop_part_schema, explanation_schema;

choice_names hop_part_name;

/* NULL if it has no part of that name. */
const struct hop_part *explanation_part(const struct explanation *explanation, const char *name);
