/* A point against its reference: the same configuration, but for one axis. Paired by round. */
#pragma once

#include "results/model/figure.h"
#include "results/model/rule_result.h"

/* Each figure is the median over the pairs, with its 95% confidence interval. */
struct versus {
	int64_t point; /* the reference: an index into the document's points */
	double precision_percent;
	int64_t pairs;
	enum direction verdict; /* by hop_percent */
	bool contended;		/* most pairs were taken while the core was not at full speed */
	struct figure switch_ns;
	struct figure switch_percent;
	struct figure hop_ns;
	struct figure hop_percent;
};

extern const struct schema versus_schema;
