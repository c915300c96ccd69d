/* What goes into the record of a latency test. */
#pragma once

#include "envcheck/host/activity.h"
#include "harness/tasks/tasks.h"
#include "lat/latency/soak.h"
#include "results/model/host.h"
#include "results/model/latency.h"

/* From what a soak has seen to the records of the document. Pure functions. */

/* Each fills in the figures of a record that is as schema_init() left it, but for its period. */
void summary_of_test(struct latency *latency, const struct soak *soak);
void summary_of_tail(struct tail *tail, const struct soak *soak, size_t rings);

/*
 * What RT throttling took from a real-time thread that never sleeps: the gaps of about its length,
 * or the time for which the CPU was idle. A tickless CPU is throttled late, and then for longer.
 */
double summary_throttled_ns(const struct soak *soak, double throttled_gap_ns, double idle_ns);

/* Finding spikes that keep coming back, among others that come at random. Pure functions. */

/*
 * The period of some of `spikes`, which are in time order; false if there is none beyond chance.
 * Spikes may be missing, and their phase may drift. Leaves found->matches NULL.
 */
bool period_find(const struct spike *spikes, size_t count, struct spike_period *found);

/* Periods that have a known cause; NaN for one that does not apply. */
struct known_periods {
	double tick_ns;
	double throttling_ns;
	double lap_ns;
	double supervisor_ns;
};

/* Adds to `periods` each distinct period that the log shows among spikes of a size. */
void period_search(const struct sample_log *log, const struct known_periods *known,
		   struct spike_periods *periods);

/* What went on beside a latency test, as far as /proc and /sys show it to any user. */

/* Once it has ended, each part holds its rise. One that the host does not show is empty. */
struct activity_span {
	struct sysroot *root;
	struct host_activity host;
	struct interrupts softirqs;
	struct polling tasks;
};

void activity_begin(struct activity_span *span, struct sysroot *root, const struct cpuset *cpus);
void activity_end(struct activity_span *span);
void activity_free(struct activity_span *span);

/* Of a span that has ended, for a document. */
ALLOCATES struct cpu_activity *activity_on(const struct activity_span *span,
					   const struct cpuset *cpus);

/* The least time for which the CPU was idle during a test of `test_ns` within that span. */
double activity_idle_ns(const struct activity_span *span, int cpu, double test_ns);

/* The sources of a test's spikes: from a trace that is read while it runs, or else from /proc. */

struct source_watch;

/*
 * Starts tracing a test that has a soak on each of `cpus`, and adds a hook to its ring. Where that
 * is not possible, the records will say why. This and sources_stop() interrupt every CPU.
 */
ALLOCATES struct source_watch *sources_start(enum latency_test test, const struct cpuset *cpus,
					     const struct soaks *soaks, struct ring_spec *spec);

/* These two take NULL. The first is for each second while the test runs, and once after it. */
void sources_follow(struct source_watch *watch);
void sources_stop(struct source_watch *watch);

/* Adds to the record of soak `index`, which has its figures and, at the end, its activity. */
void sources_record(struct source_watch *watch, size_t index, const struct host *host,
		    struct latency *latency);

/* The sources of a spin test, as far as the counts in /proc show them. Pure. */

/*
 * Without a trace, fills in the sources and the interruptions from the record's activity. That also
 * covers setting the test up, and `settle_ns` of spinning before it began.
 */
void counted_sources_fill(struct latency *latency, double settle_ns);

/*
 * Some interrupts have no event, and another program can turn a trace off. So where the activity
 * has more than the `traced` interrupts, of a time that includes its own, the rest may count too.
 */
void counted_sources_check(struct latency *latency, uint64_t traced);
