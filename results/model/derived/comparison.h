/* Two documents, matched and judged. Their hosts, points and operations stand beside it. */
#pragma once

#include "results/model/rule_result.h"

/* Two readings of one clock differ by less. */
#define LEAST_CLOCK_PERCENT 2.0

/* What a reboot is taken to change, where the results cannot show it. */
#define BOOT_ALLOWANCE_PERCENT 5.0
#define MOST_MORE_BOOTS 50U

/* Why a verdict is neither a pass nor a regression. */
enum change_cause {
	CAUSE_NONE,
	CAUSE_STRADDLES,
	CAUSE_UNSTABLE,
	CAUSE_HOST_SPEED,
	CAUSE_MISSING,
	CAUSE_INCOMPARABLE,
	CAUSE_ADDED,
	CAUSE_SKIPPED,
	CAUSE_CONTENDED,
	CAUSE_ONE_BOOT,
	CAUSE_COUNT,
};

/* What is judged: one of a point's metrics, or an operation's time. */
enum change_quantity {
	QUANTITY_SWITCH,
	QUANTITY_HOP,
	QUANTITY_P99,
	QUANTITY_P999,
	QUANTITY_MAX,
	QUANTITY_OP,
};

/* One quantity before and after. There is no percentage of a base that is not above 0. */
struct shift {
	double base_ns;
	double new_ns;
	double percent;
};

struct tail_shifts {
	struct shift p50, p99, p999, max;
};

#define SWITCHES_PER_HOP "switches"

/* The switches, or a counter's events. */
struct count_change {
	char *name;
	double base_per_hop;
	double new_per_hop;
};

/* One part of a hop. */
struct part_change {
	char *name;
	double base_ns;
	double new_ns;
	struct figure change_ns; /* with its range, or its CI between boots */
};

struct change {
	char *name;
	int64_t host; /* NEW's; BASE's where NEW has no such host */
	int64_t base_host;
	int64_t base_index; /* into the document's points, or for QUANTITY_OP its operations */
	int64_t new_index;
	enum rule_status verdict; /* skipped, if the baseline has no figure to compare it with */
	enum direction direction;
	enum change_cause cause;
	char *reason;
	enum change_quantity quantity;
	int64_t base_boots, new_boots; /* those whose figures count */
	int64_t more_boots;	       /* a side, that would decide; unknown past MOST_MORE_BOOTS */
	int64_t disturbed_results;     /* left out, since their side has better ones */
	bool across_boots;	       /* the judged range has BOOT_ALLOWANCE_PERCENT in it */
	double base_ns;
	double new_ns;
	double change_percent;
	double change_low_percent; /* unknown if neither side has an interval */
	double change_high_percent;
	double judged_low_percent;  /* the same, allowing for the host and for instability */
	double judged_high_percent; /* infinite if nothing bounds it */
	double clock_percent;	    /* the change of the measured clock */
	bool in_cycles; /* the judged range is of cycles alone; all else is of the time */
	LIST_OF(enum change_quantity) unjudged_changes; /* large ones, in what was not judged */
	bool base_contended, new_contended;
	bool parts_slowed; /* some of `parts` are contended or unstable, which widens their ranges
			    */
	bool by_medians;   /* a side has too few runs for an interval, and its median stood in */
	char *unstated;	   /* the axes that a side does not state, and which matched anything */
	struct shift hop;
	struct shift overhead;
	struct shift quiet;	  /* the probe's level; no percentage across CPU models or probes */
	struct tail_shifts *tail; /* where either side has a tail */
	LIST_OF(struct count_change) counts; /* only those that changed */

	/* Of results of `explain`. */
	LIST_OF(struct part_change) parts;
	double parts_change_ns; /* of all together, known or not */
	char *main_part;	/* which changed most, if that is clear */
};

/* A setting in which two compared hosts differ. A value is NULL where a host lacks it. */
struct host_difference {
	int64_t base_host;
	int64_t new_host;
	char *kind; /* "host", "fact", "mitigation", "check", "label", "tool", "rule" */
	char *name;
	char *base_value;
	char *new_value;
	bool drift; /* of two files of checks: it counts in the verdict */
};

/* Laid out as a LIST_OF(). */
struct host_differences {
	struct host_difference *items;
	size_t count;
};

struct comparison {
	char *base_file;
	char *new_file;
	double threshold_percent;
	LIST_OF(enum change_quantity) metrics; /* empty without --metric */
	enum rule_status overall;
	LIST_OF(struct change) changes;
	struct host_differences differences;
};

extern const struct schema change_schema, host_difference_schema, comparison_schema;

choice_names change_verdict_name, change_cause_name, change_quantity_name;
choice_names change_metric_name; /* the quantities of a point */

struct shift shift_of(double base_ns, double new_ns);

/* A change of `percent`, after the new time is multiplied by `factor`. */
double percent_scaled(double percent, double factor);
