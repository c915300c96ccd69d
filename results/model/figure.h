/* What points and operations have in common: a summarised time, and a verdict on it. */
#pragma once

#include "results/model/schema.h"

/* In nanoseconds. The interval is unknown where there are too few runs for one. */
struct figure {
	double median;
	double ci_low;
	double ci_high;
	double min;
};

#define NO_FIGURE ((struct figure){ NAN, NAN, NAN, NAN })

enum figure_status {
	FIGURE_UNSTABLE,
	FIGURE_STABLE,
	FIGURE_SKIPPED, /* this host cannot do it */
	FIGURE_FAILED,
	FIGURE_IMPORTED,
	FIGURE_PLANNED, /* by --dry-run */
};

extern const struct schema figure_schema;

choice_names figure_status_name;
