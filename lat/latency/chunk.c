#include "lat/latency/chunk.h"

#include "common/clock.h"
#include "common/quantile.h"

#define WARM_UP_NS (5 * NS_PER_MS)
#define CHUNK_HOPS 8192U
#define LEAST_STAMP_LAPS 32U
#define LEAST_LAPS 2U
#define LONGEST_CHUNK_NS 100e6
#define HOPS_PER_READING 16U
#define WORK_PER_REST 9U
#define SAMPLE_SLEEPS 9U

/* A stall can hide in a nap, so naps are short. But most of one must be sleep, not switching. */
#define HOPS_PER_NAP 16U
#define SHORTEST_NAP_NS (50 * NS_PER_US)
#define LONGEST_NAP_NS NS_PER_MS

struct watch {
	const struct chunk_loop *loop;
	const struct hop_sink *sink;
	uint64_t seen_ns; /* the leader's last reading of the clock */
	uint64_t paused_ns;
	bool done;
};

size_t chunk_stamp_laps(const struct ring_spec *spec)
{
	size_t laps = LEAST_STAMP_LAPS;

	while (laps * spec->members < CHUNK_HOPS)
		laps *= 2;
	return laps;
}

uint64_t chunk_usual_lateness_ns(uint64_t sleep_ns)
{
	double late_ns[SAMPLE_SLEEPS];

	for (size_t i = 0; i < COUNT_OF(late_ns); i++) {
		const uint64_t due_ns = clock_now_ns() + sleep_ns;

		late_ns[i] = (double)(clock_sleep_until(due_ns) - due_ns);
	}
	return (uint64_t)quantile_median(late_ns, COUNT_OF(late_ns));
}

struct chunk_loop chunk_prepare(struct leader *leader)
{
	const struct ring_spec *spec = leader_spec(leader);
	const double lap_ns = leader_warm_up(leader, WARM_UP_NS);
	const uint64_t hop_ns = (uint64_t)lap_ns / spec->members;
	const uint64_t laps = MAX((uint64_t)(LONGEST_CHUNK_NS / lap_ns), LEAST_LAPS);
	const uint64_t nap_ns = MIN(MAX(HOPS_PER_NAP * hop_ns, SHORTEST_NAP_NS), LONGEST_NAP_NS);
	const uint64_t late_ns = leader_is_realtime(leader) ? chunk_usual_lateness_ns(nap_ns) : 0;

	return (struct chunk_loop){
		.leader = leader,
		.laps = MIN(laps, chunk_stamp_laps(spec) - 1),
		.nap_ns = nap_ns,
		.stall_ns = 2 * (hop_ns + late_ns),
	};
}

static void offer(struct watch *watch, const struct stamped_hop *hop)
{
	if (hop->in_pause && hop->to_ns - hop->from_ns <= watch->loop->stall_ns)
		watch->paused_ns += hop->to_ns - hop->from_ns;
	else if (!watch->done)
		watch->done = watch->sink->take(watch->sink->context, hop);
}

static void pause_until(struct watch *watch, uint64_t now_ns)
{
	offer(watch, &(struct stamped_hop){ watch->seen_ns, now_ns, .in_pause = true });
	watch->seen_ns = now_ns;
}

/* The first lap refills the caches that the pause has emptied, and so belongs to the pause. */
static void take_chunk(struct watch *watch, uint64_t laps)
{
	struct leader *leader = watch->loop->leader;
	const unsigned members = leader_spec(leader)->members;
	const uint64_t first_lap = leader_laps(leader), last_lap = first_lap + laps;
	struct stamped_hop hop = { .to_ns = watch->seen_ns };
	unsigned hops = 0;

	leader_pass(leader, laps + 1);
	watch->seen_ns = leader_stamp_ns(leader, 0, last_lap);
	for (uint64_t lap = first_lap; lap <= last_lap; lap += hop.to_member == 0) {
		hop.to_member = (hop.to_member + 1) % members;
		hop.in_pause = lap == first_lap;

		const uint64_t stamp_ns = leader_stamp_ns(leader, hop.to_member, lap);

		hop.from_ns = hop.to_ns;
		hop.to_ns = MAX(stamp_ns, hop.from_ns);
		offer(watch, &hop);
		if (++hops % HOPS_PER_READING == 0)
			pause_until(watch, clock_now_ns());
	}
	pause_until(watch, clock_now_ns());
}

static void watch_one_lap(UNUSED struct leader *leader, void *watch)
{
	take_chunk(watch, 0);
}

/* A leader that went to sleep has waited for a stall of another ring, which that one counts. */
static void wait_for_other_rings(struct watch *watch)
{
	const struct agreed end =
		leader_agree(watch->loop->leader, watch->done, watch_one_lap, watch);

	watch->done = end.value;
	if (end.slept)
		watch->seen_ns = clock_now_ns();
}

/* For a tenth of the time, so that a real-time ring can never lock up a host. */
static void rest(struct watch *watch, uint64_t worked_ns)
{
	const uint64_t nap_ns = watch->loop->nap_ns;

	for (uint64_t slept_ns = 0; slept_ns < worked_ns / WORK_PER_REST; slept_ns += nap_ns) {
		watch->seen_ns += nap_ns;
		watch->paused_ns += nap_ns;
		pause_until(watch, clock_sleep_until(watch->seen_ns));
	}
	leader_mark_rested(watch->loop->leader);
}

void chunk_run(const struct chunk_loop *loop, uint64_t from_ns, const struct hop_sink *sink)
{
	struct watch watch = { loop, sink, from_ns };

	while (!watch.done) {
		const uint64_t working_since_ns = watch.seen_ns;

		take_chunk(&watch, loop->laps);
		watch.done |= sink->advance(sink->context, watch.seen_ns, watch.paused_ns);
		watch.paused_ns = 0;
		wait_for_other_rings(&watch);
		if (leader_is_realtime(loop->leader) && !watch.done)
			rest(&watch, watch.seen_ns - working_since_ns);
	}
}
