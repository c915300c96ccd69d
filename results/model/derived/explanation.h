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

extern const struct hop_part_spec {
	const char *name;
	const char *phrase; /* in a sentence */
	const char *meaning;
} hop_parts[HOP_PART_COUNT];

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

/* Of a part that this release does not know, the phrase is its name. */
struct hop_part_spec hop_part_spec(const char *name);

/* NULL if it has no part of that name. */
const struct hop_part *explanation_part(const struct explanation *explanation, const char *name);
