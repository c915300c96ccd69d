/*
 * Published figures, and this host's beside them. A list of published figures is a reproduction
 * that has measured nothing yet.
 */
#pragma once

#include "results/model/figure.h"

/* How much LMbench's own figures vary from run to run. */
#define REPRODUCTION_SPREAD_PERCENT 15.0

enum agreement {
	AGREEMENT_UNKNOWN,
	AGREEMENT_WITHIN,
	AGREEMENT_BELOW,
	AGREEMENT_ABOVE,
};

struct reproduced {
	int64_t host; /* the publication's */
	int64_t processes;
	int64_t size_bytes;
	int64_t published_index; /* into the document's points */
	int64_t measured_index;
	double published_ns;
	double range_low_ns; /* only as published */
	double range_high_ns;
	double measured_ns; /* hop time less overhead, as lat_ctx prints it, even between CPUs */
	double ratio;	    /* ours over theirs */
	enum agreement agreement; /* with the range; without one, with the spread */
	bool unstable;		  /* our figure is, or the one that a file gave us */
	bool contended;		  /* likewise */
};

enum standing {
	STANDING_UNSTATED, /* by the source */
	STANDING_SAME,
	STANDING_DIFFERS,
	STANDING_UNKNOWN, /* stated, but not known of this host */
};

struct reproduction_condition {
	int64_t host; /* the publication's */
	char *name;
	enum standing standing;
	char *published;
	char *measured;
};

struct reproduction {
	int64_t measured_host; /* unknown in a mere list */
	double spread_percent;
	LIST_OF(struct reproduced) figures;
	LIST_OF(struct reproduction_condition) conditions;
};

extern const struct schema reproduced_schema, reproduction_condition_schema, reproduction_schema;

choice_names agreement_name, standing_name;
