/* A series: the runs of one point or operation, their summary, and the verdict on them. */
#pragma once

#include "results/model/figure.h"

/*
 * What each run notes besides its times. A row gives `struct run` and `struct series` a member of
 * that name, and the series the median of its kept runs, in JSON, CSV, Prometheus and the table.
 * After the name come the fields of `struct run_quantity`.
 */
#define RUN_QUANTITIES(ROW)                                                                    \
	ROW(switches_per_hop, "The kernel's count of switches for each hop.", "sw/hop", 1)     \
	ROW(involuntary_per_hop, "The part of the switches for each hop that was preemption.") \
	ROW(clock_hz, "The core's clock, as measured beside the kept runs.", "GHz", 1e9)

#define RUN_QUANTITY_MEMBER(name, ...) double name;

struct run_quantity {
	const char *key;
	size_t in_run, in_series; /* offsets */
	const char *help;
	const char *heading; /* of its column in the table; NULL for none */
	double unit;	     /* ... and what 1 stands for there */
};

/* Where the scheduler put the members of an unpinned ring. */
enum run_mode {
	MODE_NONE,
	MODE_ONE_CPU,
	MODE_APART,
};

enum disturbance {
	DISTURBANCE_NONE,
	DISTURBANCE_CPU_SHARED,
	DISTURBANCE_HOST_SPEED,
	DISTURBANCE_MIGRATION,	/* it changed from one mode to the other */
	DISTURBANCE_OTHER_MODE, /* it is a good run of the rarer mode */
};

/* One freshly forked ring. A time is the median of the intervals that count. */
struct run {
	double hop_ns;
	double overhead_ns;
	double switch_ns; /* only where an imported file states it; see run_switch_ns() */
	double ns;	  /* of one operation */
	double probe_ns;  /* the slowest beside those intervals */
	double cpu_share;
	double yields_per_hop; /* of the transport that yields */
	RUN_QUANTITIES(RUN_QUANTITY_MEMBER)
	double at_ns; /* since the command began to measure */
	enum run_mode mode;
	enum disturbance disturbance;
	bool disturbed; /* left out of the figures: it has a disturbance, and no --keep-all */
};

/* Why a series is unstable, skipped or failed. Files of the first release do not say. */
enum series_cause {
	SERIES_NO_CAUSE,
	SERIES_CPU_SHARED,
	SERIES_CPU_UNCHECKED,
	SERIES_HOST_SPEED,
	SERIES_TOO_FEW_RUNS,
	SERIES_MIGRATIONS,
	SERIES_DRIFT,
	SERIES_TWO_MODES,
	SERIES_INTERRUPTS,
	SERIES_FAILED_CHECK,
	SERIES_UNKNOWN_CAUSE,
	SERIES_BELOW_RESOLUTION,
	SERIES_INTERRUPTED,
	SERIES_UNFINISHED,
	SERIES_UNSUPPORTED,
	SERIES_ERROR,
};

/* The first condition of the stopping rule that an unstable series does not meet. */
enum series_lack {
	LACKS_NOTHING,
	LACKS_FREE_CPU,
	LACKS_RUNS,
	LACKS_LOW_CV,
	LACKS_NARROW_INTERVAL,
};

#define SERIES_LEAST_KEPT_RUNS 20U

#define SERIES_MEMBERS                                                                  \
	enum figure_status status;                                                      \
	enum series_cause cause;                                                        \
	enum series_lack lacks;                                                         \
	char *reason;                                                                   \
	bool contended;	   /* stable, but taken while the core was not at full speed */ \
	double cv_percent; /* of the headline, over kept runs */                        \
	double cv_all_runs_percent;                                                     \
	RUN_QUANTITIES(RUN_QUANTITY_MEMBER)                                             \
	double probe_quiet_ns; /* the median probe_ns of the kept runs */               \
	struct run_list runs;  /* in the order taken */

struct run_list {
	struct run *items;
	size_t count;
};

struct series {
	SERIES_MEMBERS
};

/* Like the kernel's struct_group(): a record has the members as its own, and as `series`. */
#define SERIES_GROUP                   \
	union {                        \
		struct {               \
			SERIES_MEMBERS \
		};                     \
		struct series series;  \
	}

extern const struct schema run_schema, series_schema;
extern const struct run_quantity run_quantities[]; /* a NULL key ends it */

choice_names run_mode_name, series_cause_name;

/* Something that a run gives, or NaN. */
typedef double run_value(const struct run *run);

run_value run_hop_ns, run_overhead_ns, run_switch_ns, run_switch_cycles, run_op_ns;

static inline bool run_is_kept(const struct run *run)
{
	return !run->disturbed;
}

/* It is kept, or was discarded only for the core's speed or its mode. */
static inline bool run_had_its_cpu(const struct run *run)
{
	return !run->disturbed || run->disturbance != DISTURBANCE_CPU_SHARED;
}

double series_quantity(const struct series *series, const struct run_quantity *quantity);
size_t series_kept_runs(const struct series *series);

/* By this program: it was neither imported, nor only planned, nor given up. */
static inline bool series_was_run(const struct series *series)
{
	return series->status == FIGURE_STABLE || series->status == FIGURE_UNSTABLE;
}

static inline bool series_has_figures(const struct series *series)
{
	return series_was_run(series) || series->status == FIGURE_IMPORTED;
}

/* Of the kept runs, or of all runs if none was kept. */
struct figure series_figure(const struct series *series, run_value *value);

/* Derives both CVs of `headline`, and the quantities, from the same runs. */
void series_summarise(struct series *series, run_value *headline);

/* Takes over `reason`. */
void series_set_status(struct series *series, enum figure_status status, enum series_cause cause,
		       char *reason);
