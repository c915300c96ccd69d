/* A measurement: a point or an operation, while it is measured run after run until it is steady. */
#pragma once

#include "lat/ring/ring.h"
#include "results/model/op.h"
#include "results/model/point.h"

/* A task that the experiment itself runs beside the ring. What it does is no disturbance. */
enum intended_load {
	LOAD_NONE,
	LOAD_ON_OTHER_CORE, /* which can lower the clock */
	LOAD_ON_SAME_CORE,
};

/* What is kept of a run beside its record, so that it can be classified again at any time. */
struct sample {
	struct run_log log;
	enum intended_load load;
	bool on_one_cpu;   /* which it therefore kept busy all the time */
	bool has_modes;	   /* it is a single unpinned ring */
	bool uses_vectors; /* which can lower the clock */
	bool migrated;
	bool others_ran; /* just before or after it, some other task of the host was runnable */
	bool had_interference; /* ... and one was found on a CPU of the ring */
	bool had_busy_sibling; /* ... or on an SMT sibling, which it never left idle */
	bool was_kept;	       /* when its series was last judged */
};

/* Set `take_run`, `context` and one of the next two, and zero the rest. */
struct measurement {
	/*
	 * Takes a run into sample->log, and then calls sample_describe(). -EOPNOTSUPP skips the
	 * measurement. -EINTR and -ETIME (from job_tick()) end the rounds, as do -ECHILD and
	 * -ETIMEDOUT, which also fail the measurement; any other error fails it alone.
	 */
	int (*take_run)(const struct measurement *measurement, struct sample *sample,
			struct run *run, struct error *err);
	void *context;
	struct point *point;
	struct op_result *op;

	/* With --versus, a group is a reference and the points that are compared with it. */
	struct measurement *reference; /* NULL for the reference itself */
	struct measurement *next_in_group;
	bool is_awaited; /* its group needs more runs */

	LIST_OF(struct sample) samples; /* one for each run of the series */
	double spent_ns;
	size_t searched_runs; /* for interference */
	char *source; /* the task last found waiting on one of its CPUs, if it could be named */
};

/* Fills in what the ring and its members' reports say of a run, except its times. */
void sample_describe(struct sample *sample, const struct ring_spec *spec,
		     const struct member_report *reports, struct run *run);

/* Whether a low clock in this run would be the host's doing. */
static inline bool sample_shows_clock(const struct sample *sample)
{
	return sample->on_one_cpu && sample->load == LOAD_NONE && !sample->uses_vectors;
}

struct series *measurement_series(const struct measurement *measurement);

/* Takes a run, and adds it to the series if it succeeds. It has no times until it is classified. */
int measurement_run(struct measurement *measurement, double at_ns, struct error *err);

/* Sums up the record. Returns the figure that is judged, which comes from this value of a run. */
const struct figure *measurement_summarise(const struct measurement *measurement);
run_value *measurement_headline(const struct measurement *measurement);

void measurement_free(struct measurement *measurement);
