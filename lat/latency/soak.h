/* Running a latency test on any number of CPUs at once, for any length of time. */
#pragma once

#include "common/histogram.h"
#include "lat/ring/ring.h"

#define SAMPLE_LOG_SLOTS 256U
#define SAMPLE_LOG_OCTAVES 36U /* the last takes all that is longer than 34 s */
#define SAMPLE_LOG_RECENT 256U
#define SAMPLE_LOG_LATEST 32768U /* more than a second of them */

/* A sample above the log's threshold. */
struct spike {
	uint64_t at_ns; /* when it began, since the test did */
	uint64_t ns;
};

/* The latest spikes from 2^n to 2^(n+1) ns, so that frequent small ones cannot evict rare ones. */
struct spike_octave {
	uint64_t count;
	struct spike recent[SAMPLE_LOG_RECENT]; /* circular */
};

/*
 * What is kept of any number of samples, in constant memory. A plain value, so it can live in
 * shared memory. Start from zeros and a threshold. It has one writer, who never waits: a
 * reader in another process may find the latest samples half entered.
 */
struct sample_log {
	uint64_t spike_threshold_ns;
	struct histogram samples;
	uint64_t spike_count;
	uint64_t spikes_ns; /* their sum */
	unsigned slot_bits; /* a slot covers 2^slot_bits ns, which grows with the test */
	struct spike worst[SAMPLE_LOG_SLOTS];
	struct spike_octave octaves[SAMPLE_LOG_OCTAVES];

	/* Circular, for a reader that follows spike_count: each is in place before it is counted.
	 */
	struct spike latest[SAMPLE_LOG_LATEST];
};

/* Enters it among the spikes, and not among the samples. */
void sample_log_add_spike(struct sample_log *log, struct spike spike);

/* Adds all of `other`, which began at the same time. */
void sample_log_merge(struct sample_log *log, const struct sample_log *other);

/* A timer's lateness is also counted by the microsecond, below this. */
#define SOAK_FINE_NS (UINT64_C(1) << 20)

/* What one ring or thread has seen. The supervisor may read it while the test runs. */
struct soak {
	char apart[128]; /* so that it shares no cache line with another CPU's */
	struct sample_log log;
	uint64_t began_ns;   /* by clock_now_ns(), and the origin of the spikes; 0 until then */
	uint64_t resumed_ns; /* the same, or when it last went on after Ctrl-Z */
	uint64_t seen_ns;    /* by the same clock, up to when the rest is counted */
	uint64_t elapsed_ns; /* without the time for which it was stopped */
	uint64_t paused_ns;  /* of a ring: between chunks, and not stalled */
	uint64_t missed;     /* of a timer: periods */
	uint64_t late;	     /* ... and those whose lateness was a spike, missed or not */
	uint64_t by_microsecond[SOAK_FINE_NS / NS_PER_US + 1];
	double clock_cost_ns;
	double clock_resolution_ns;
	bool is_locked; /* all its memory */
	bool is_done;
};

struct soak_task;

/* Takes samples until soak_advance() is true. The timer and the spin test have rings of one. */
typedef void soak_test(struct soak_task *task);
soak_test soak_ring, soak_timer, soak_spin;

struct soak_goal {
	soak_test *test;
	uint64_t samples; /* each soak goes on until it has both these */
	uint64_t elapsed_ns;
	uint64_t period_ns;  /* of a timer */
	uint64_t settle_ns;  /* a spin test spins for this long before it begins */
	uint64_t stop_at_ns; /* unless 0, a longer sample ends the test on every CPU */
	bool has_own_cpus;   /* no two rings share one */
	bool locks_memory;
};

/* In shared memory, with a soak for each ring. */
struct soaks {
	struct soak_goal goal;
	size_t count;
	_Atomic uint32_t watched_s; /* by clock_now_ns(), when the supervisor last ran */
	_Atomic bool is_breached;   /* goal.stop_at_ns */
	struct soak items[];
};

/* NULL, with a message, on failure. A ring's soak then needs its threshold. End with
 * shared_unmap(). */
struct soaks *soaks_map(size_t count, const struct soak_goal *goal, struct error *err);

/*
 * Runs the test, with a counter window, and returns as ring_run() does. It goes on after Ctrl-Z,
 * without the sample that was hit. However it ends, the soaks hold what was seen until then.
 */
int soaks_run(struct soaks *soaks, const struct ring_spec *spec, struct member_report *reports,
	      struct error *err);

/* The rest is for the tests. */

struct soak_task {
	struct leader *leader;
	struct soaks *all;
	struct soak *soak;
};

/* Waits for the other CPUs. */
void soak_meet(struct soak_task *task);

/* After that, begins the test and gives the time. Makes no system call. */
uint64_t soak_begin(struct soak_task *task);

void soak_add_spike(struct soak_task *task, uint64_t from_ns, uint64_t ns);

static inline void soak_add(struct soak_task *task, uint64_t from_ns, uint64_t ns)
{
	if (ns > task->soak->log.spike_threshold_ns)
		soak_add_spike(task, from_ns, ns);
	histogram_add(&task->soak->log.samples, ns);
}

/* Counts the time up to `now_ns`, and returns whether the test is over. Makes no system call. */
bool soak_advance(struct soak_task *task, uint64_t now_ns);
