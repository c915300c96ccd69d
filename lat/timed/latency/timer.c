/* The timer test: a sample is how late a thread woke for one period. */
#include <sys/prctl.h>

#include "common/clock.h"
#include "lat/latency/chunk.h"
#include "lat/latency/soak.h"

#define LEAST_SPIKE_NS (5 * NS_PER_US)
#define LONGEST_SAMPLE_SLEEP_NS (10 * NS_PER_MS)

/*
 * Each period that has gone by counts, with its own lateness: or a stall would be one sample among
 * many, however long it lasted. Returns the first deadline that is still to come.
 */
static uint64_t add_periods(struct soak_task *task, uint64_t due_ns, uint64_t woken_ns)
{
	struct soak *soak = task->soak;

	if (woken_ns - due_ns > soak->log.spike_threshold_ns)
		soak_add_spike(task, due_ns, woken_ns - due_ns);
	for (bool is_missed = false; due_ns <= woken_ns; is_missed = true) {
		const uint64_t late_ns = woken_ns - due_ns;

		histogram_add(&soak->log.samples, late_ns);
		if (late_ns < SOAK_FINE_NS)
			soak->by_microsecond[late_ns / NS_PER_US]++;
		soak->missed += is_missed;
		soak->late += late_ns > soak->log.spike_threshold_ns;
		due_ns += task->all->goal.period_ns;
	}
	return due_ns;
}

void soak_timer(struct soak_task *task)
{
	const uint64_t period_ns = task->all->goal.period_ns;
	uint64_t woken_ns;

	/* The kernel may otherwise wake an ordinary task 50 µs late on purpose. */
	prctl(PR_SET_TIMERSLACK, 1UL);
	if (!task->soak->began_ns) {
		const uint64_t usual_ns =
			chunk_usual_lateness_ns(MIN(period_ns, LONGEST_SAMPLE_SLEEP_NS));

		task->soak->log.spike_threshold_ns = MAX(2 * usual_ns, LEAST_SPIKE_NS);
	}
	soak_meet(task);

	uint64_t due_ns = soak_begin(task) + period_ns;

	do {
		woken_ns = clock_sleep_until(due_ns);
		due_ns = add_periods(task, due_ns, woken_ns);
	} while (!soak_advance(task, woken_ns));
	leader_mark_rested(task->leader);
}
