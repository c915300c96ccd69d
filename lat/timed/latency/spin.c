/* The spin test: a sample is the gap between two readings of the clock. */
#include "common/clock.h"
#include "lat/latency/soak.h"
#include "lat/ring/leader.h"

#define LEAST_SPIKE_NS 300U /* more than a cache miss, and less than any interrupt */
#define READINGS_PER_SPIKE 10
#define ADVANCE_NS NS_PER_MS
#define UNWATCHED_S 10U

/* A real-time thread that never sleeps can starve what the whole host waits for. */
static void give_up_unless_watched(const struct soak_task *task, uint64_t now_ns)
{
	struct error err;

	if (now_ns / NS_PER_S <= task->all->watched_s + UNWATCHED_S)
		return;
	error_format(&err,
		     "the spin test gave up, so as not to lock up the host: ctxbench itself was "
		     "blocked for %u s",
		     UNWATCHED_S);
	leader_fail(task->leader, -EDEADLK, &err);
}

void soak_spin(struct soak_task *task)
{
	struct soak *soak = task->soak;
	const bool is_realtime = leader_is_realtime(task->leader);

	soak->log.spike_threshold_ns =
		soak->clock_cost_ns * READINGS_PER_SPIKE > LEAST_SPIKE_NS
			? (uint64_t)(soak->clock_cost_ns * READINGS_PER_SPIKE)
			: LEAST_SPIKE_NS;
	soak_meet(task);
	for (uint64_t now_ns = clock_now_ns(), until_ns = now_ns + task->all->goal.settle_ns;
	     now_ns < until_ns; now_ns = clock_now_ns())
		if (is_realtime)
			give_up_unless_watched(task, now_ns);

	uint64_t last_ns = soak_begin(task);

	do {
		for (const uint64_t until_ns = last_ns + ADVANCE_NS; last_ns < until_ns;) {
			const uint64_t now_ns = clock_now_ns();

			soak_add(task, last_ns, now_ns - last_ns);
			last_ns = now_ns;
		}
		if (is_realtime)
			give_up_unless_watched(task, last_ns);
	} while (!soak_advance(task, last_ns));
	leader_mark_rested(task->leader);
}
