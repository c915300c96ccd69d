#include "lat/latency/soak.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "common/clock.h"
#include "lat/latency/chunk.h"
#include "lat/ring/ring.h"

#define WARM_UP_NS (5 * NS_PER_MS)
#define CLOCK_BATCHES 16U
#define CLOCK_BATCH_READS 64U

/* In shared memory. */
struct ledger {
	pthread_mutex_t lock;
	struct soak soak;
};

struct soaking {
	const struct ring_spec *spec;
	const struct soak_goal *goal;
	size_t stamp_laps;
	size_t count; /* of each of: */
	struct ledger *ledgers;
	struct soak *pending;	/* the ledgers as they were at the last tick */
	struct soak *confirmed; /* ... and at the one before */
};

/* A clock that can be read twice without moving shows its true step, whatever it claims. */
static void rate_clock(struct soak *soak)
{
	struct timespec claimed = { 0 };
	uint64_t least_step_ns = UINT64_MAX;
	uint64_t best_batch_ns = UINT64_MAX;
	bool stood_still = false;

	for (unsigned batch = 0; batch < CLOCK_BATCHES; batch++) {
		uint64_t reads_ns[CLOCK_BATCH_READS + 1];

		for (size_t i = 0; i < COUNT_OF(reads_ns); i++)
			reads_ns[i] = clock_now_ns();
		for (size_t i = 1; i < COUNT_OF(reads_ns); i++) {
			const uint64_t step_ns = reads_ns[i] - reads_ns[i - 1];

			stood_still |= !step_ns;
			least_step_ns = step_ns ? MIN(least_step_ns, step_ns) : least_step_ns;
		}
		best_batch_ns = MIN(best_batch_ns, reads_ns[CLOCK_BATCH_READS] - reads_ns[0]);
	}
	clock_getres(CLOCK_MONOTONIC, &claimed);
	soak->clock_cost_ns = best_batch_ns ? (double)best_batch_ns / CLOCK_BATCH_READS : NAN;
	soak->clock_resolution_ns = stood_still && least_step_ns != UINT64_MAX
					    ? (double)least_step_ns
					    : (double)claimed.tv_nsec;
}

/* Returns whether the goal is reached. One leader keeps a ledger's time, from `*counted_to_ns`. */
static bool enter_chunk(struct ledger *ledger, const struct soak_goal *goal, struct chunk chunk,
			uint64_t *counted_to_ns)
{
	struct soak *soak = &ledger->soak;

	pthread_mutex_lock(&ledger->lock);
	while (chunk_next(&chunk))
		sample_log_add(&soak->log, chunk.hop.from_ns - soak->began_ns,
			       chunk.hop.to_ns - chunk.hop.from_ns);
	if (counted_to_ns) {
		soak->elapsed_ns += chunk.hop.to_ns - *counted_to_ns;
		*counted_to_ns = chunk.hop.to_ns;
	}

	const bool reached =
		soak->log.hops.count >= goal->hops && soak->elapsed_ns >= goal->elapsed_ns;

	pthread_mutex_unlock(&ledger->lock);
	return reached;
}

static void lead(struct leader *leader, void *context)
{
	const struct soaking *soaking = context;
	const bool keeps_time = leader_ring(leader) < soaking->count;
	struct ledger *ledger = &soaking->ledgers[keeps_time ? leader_ring(leader) : 0];
	const bool begins = keeps_time && !ledger->soak.began_ns;

	if (soaking->count > 1)
		leader_part(leader);
	if (begins)
		rate_clock(&ledger->soak);

	const uint64_t laps = chunk_laps(soaking->stamp_laps, leader_warm_up(leader, WARM_UP_NS));
	uint64_t counted_to_ns = clock_now_ns();

	if (begins)
		ledger->soak.began_ns = counted_to_ns;
	leader_park(leader);
	leader_open_window(leader);
	for (bool done = false; !done; leader_rest(leader))
		done = leader_agree(leader,
				    enter_chunk(ledger, soaking->goal, chunk_take(leader, laps),
						keeps_time ? &counted_to_ns : NULL));
	leader_close_window(leader);
}

/*
 * A leader that is continued may enter the hop that was hit before the supervisor can end it. But
 * no tick follows a stop, so a copy that has lived to see the next tick is clean.
 */
static int confirm(void *context, struct error *err)
{
	const struct soaking *soaking = context;
	const struct ring_spec *spec = soaking->spec;

	for (size_t i = 0; i < soaking->count; i++) {
		struct ledger *ledger = &soaking->ledgers[i];

		soaking->confirmed[i] = soaking->pending[i];
		/* Never wait: the holder may be stopped or dead. */
		if (pthread_mutex_trylock(&ledger->lock) == 0) {
			soaking->pending[i] = ledger->soak;
			pthread_mutex_unlock(&ledger->lock);
		}
	}
	return spec->tick ? spec->tick(spec->tick_context, err) : 0;
}

static struct ledger *open_ledgers(const struct soak *soaks, size_t count, struct error *err)
{
	struct ledger *ledgers = shared_map(count, sizeof(*ledgers), err);
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	for (size_t i = 0; ledgers && i < count; i++) {
		pthread_mutex_init(&ledgers[i].lock, &attributes);
		ledgers[i].soak = soaks[i];
	}
	pthread_mutexattr_destroy(&attributes);
	return ledgers;
}

int soak_run(struct soak *soaks, size_t count, const struct ring_spec *spec,
	     const struct soak_goal *goal, struct member_report *reports, struct error *err)
{
	struct soaking soaking = {
		.spec = spec,
		.goal = goal,
		.stamp_laps = chunk_stamp_laps(spec),
		.count = count,
		.ledgers = open_ledgers(soaks, count, err),
		.confirmed = soaks,
	};
	const struct ring_pass pass = { lead, &soaking, .stamp_laps = soaking.stamp_laps,
					.stop_is_fatal = true };
	struct ring_spec watched = *spec;

	if (!soaking.ledgers)
		return -ENOMEM;
	soaking.pending = alloc_copy(soaks, count, sizeof(*soaks));
	watched.tick = confirm;
	watched.tick_context = &soaking;

	const int rc = ring_run(&watched, &pass, reports, err);

	for (size_t i = 0; rc == 0 && i < count; i++)
		soaks[i] = soaking.ledgers[i].soak;
	free(soaking.pending);
	shared_unmap(soaking.ledgers);
	return rc;
}
