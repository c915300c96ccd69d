#include "lat/ring/leader.h"

#include "common/clock.h"
#include "common/host/sched_policy.h"
#include "lat/ring/futex.h"
#include "lat/ring/member.h"

#define INTERVAL_LEAST_LAPS 2U
#define INTERVAL_HOPS 200U
#define INTERVAL_MOST_NS (3.0 * NS_PER_MS) /* ... unless those would take longer than this */
#define WARM_LAPS 30U			   /* the scheduler needs laps, not only time, to settle */
#define WARM_HOPS 960U			   /* ... but a large ring settles in fewer, of at least: */
#define WARM_LEAST_LAPS 8U
#define WARM_MOST_NS (10 * NS_PER_MS)
#define WARM_MOST_NS_PER_MEMBER (400 * NS_PER_US)
#define WARM_SLICE_NS (2 * NS_PER_MS)
#define REALTIME_SLICE_NS (100 * NS_PER_MS)
#define REALTIME_WORK_PER_REST 9U
#define SHORTEST_REST_NS NS_PER_MS

/* The time less rests, and the hops of this ring. */
struct counter_window {
	uint64_t elapsed_ns;
	uint64_t hops;
};

struct leader {
	struct member *member;
	const struct ring *ring;
	const struct transport_loops *loops;
	bool realtime;
	bool parted;	       /* see leader_part() */
	bool on_one_cpu;       /* this ring is pinned to it */
	bool in_stride;	       /* it has done nothing else since it last passed the token */
	bool links_are_warm;   /* ... since it last used its overhead links */
	uint64_t laps;	       /* of TOKEN_PASS */
	uint64_t control_laps; /* of the other tokens */
	unsigned agreements;
	unsigned next_probe;
	double lap_ns;
	uint64_t working_since_ns;
	uint64_t rested_ns;
	struct counter_window at_opening;
};

unsigned leader_ring(const struct leader *leader)
{
	return leader->member->task / leader->ring->spec->members;
}

const struct ring_spec *leader_spec(const struct leader *leader)
{
	return leader->ring->spec;
}

uint64_t leader_laps(const struct leader *leader)
{
	return leader->laps;
}

void leader_fail(struct leader *leader, int code, const struct error *err)
{
	member_fail(leader->ring, code, err);
}

void leader_pass(struct leader *leader, uint64_t laps)
{
	member_check_link(leader->member, leader->loops->lead(&leader->member->endpoints, laps));
	leader->laps += laps;
	leader->in_stride = true;
	leader->links_are_warm = false;
}

static void send_round(struct leader *leader, enum token token)
{
	struct member *member = leader->member;
	uint32_t returned;

	member_obey(member, token);
	member_check_link(member, leader->loops->post(&member->endpoints.out, token));
	member_check_link(member, leader->loops->await(&member->endpoints.in, &returned));
	leader->control_laps++;
	leader->in_stride = false;
}

/*
 * A real-time ring must not wait for another without end: that one may have lost a member, and the
 * supervisor needs the CPU to find out. And a ring of one never blocks, so no other would ever run.
 */
static bool may_keep_passing(const struct leader *leader, uint64_t since_ns)
{
	return !leader->realtime || (leader->ring->spec->members > 1 &&
				     clock_now_ns() - since_ns < 2 * REALTIME_SLICE_NS);
}

static bool has_company(const struct leader *leader)
{
	return leader->ring->spec->rings > 1 && !leader->parted;
}

static void pass_one_lap(struct leader *leader, UNUSED void *context)
{
	leader_pass(leader, 1);
}

/* Returns once every leader has come, and says whether it slept. Without `lap` it only sleeps. */
static bool meet(struct leader *leader, leader_lap *lap, void *context)
{
	struct meeting *meeting = &leader->ring->shared->meeting;
	const unsigned rings = leader->ring->spec->rings;
	bool sleeps = false;

	if (!has_company(leader))
		return false;

	const uint32_t round = meeting->round;

	if (++meeting->arrived == rings) {
		meeting->arrived = 0;
		meeting->round++;
		futex_wake(&meeting->round, INT_MAX);
	}
	for (const uint64_t since_ns = clock_now_ns(); meeting->round == round;) {
		sleeps = !lap || !may_keep_passing(leader, since_ns);
		if (sleeps)
			futex_wait(&meeting->round, round);
		else
			lap(leader, context);
	}
	return sleeps;
}

void leader_park(struct leader *leader)
{
	/* Members that poll go to sleep after any token but TOKEN_PASS. */
	if (leader->in_stride && leader->ring->spec->transport->waiting != WAITING_BLOCKS)
		send_round(leader, TOKEN_ROLL_CALL);
	leader->in_stride = false;
	meet(leader, NULL, NULL);
}

void leader_part(struct leader *leader)
{
	leader_park(leader);
	leader->parted = true;
}

struct agreed leader_agree(struct leader *leader, uint64_t value, leader_lap *lap, void *context)
{
	if (!has_company(leader))
		return (struct agreed){ value };

	/* Two slots, since the first leader can be at the next call before the last has read. */
	uint64_t *slot = &leader->ring->shared->agreed[leader->agreements++ % 2];

	if (leader_ring(leader) == 0)
		*slot = value;

	const bool slept = meet(leader, lap, context);

	return (struct agreed){ *slot, slept };
}

static uint64_t agree(struct leader *leader, uint64_t value)
{
	return leader_agree(leader, value, pass_one_lap, NULL).value;
}

/* The first leader keeps the account for all; the others are parked while it sleeps. */
static void sleep_off(struct leader *leader, uint64_t shortest_ns)
{
	const uint64_t start_ns = clock_now_ns();
	const uint64_t owed_ns = (start_ns - leader->working_since_ns) / REALTIME_WORK_PER_REST;

	if (!leader->realtime || (leader_ring(leader) != 0 && !leader->parted) ||
	    owed_ns < shortest_ns)
		return;
	clock_sleep_ns(owed_ns);
	leader->working_since_ns = clock_now_ns();
	leader->rested_ns += leader->working_since_ns - start_ns;
}

void leader_rest(struct leader *leader)
{
	if (!leader->realtime)
		return;
	leader_park(leader);
	sleep_off(leader, SHORTEST_REST_NS);
	leader_park(leader);
}

void leader_mark_rested(struct leader *leader)
{
	leader->working_since_ns = clock_now_ns();
}

bool leader_is_realtime(const struct leader *leader)
{
	return leader->realtime;
}

static uint64_t time_slice(struct leader *leader, uint64_t laps)
{
	meet(leader, pass_one_lap, NULL);

	const uint64_t start_ns = clock_now_ns();

	leader_pass(leader, laps);

	const uint64_t elapsed_ns = clock_now_ns() - start_ns;

	meet(leader, pass_one_lap, NULL);
	return elapsed_ns;
}

uint64_t leader_warm_laps(uint64_t members)
{
	return MIN(WARM_LAPS, MAX(WARM_HOPS / members, WARM_LEAST_LAPS));
}

double leader_warm_up(struct leader *leader, uint64_t least_ns)
{
	const uint64_t least_laps = leader_warm_laps(leader->ring->spec->members);
	const uint64_t start_ns = clock_now_ns();
	const uint64_t most_ns =
		MAX(WARM_MOST_NS, WARM_MOST_NS_PER_MEMBER * ring_tasks(leader->ring->spec));
	uint64_t lap_ns = UINT64_MAX;
	uint64_t earlier_lap_ns = UINT64_MAX;
	uint64_t done = 0;

	/* Slices grow to a length that gives a fair lap time and still lets the ring rest. */
	for (uint64_t laps = 1; laps;) {
		const uint64_t elapsed_ns = time_slice(leader, laps);

		earlier_lap_ns = lap_ns;
		lap_ns = MAX(elapsed_ns / laps, 1);
		done += laps;
		leader_rest(leader);

		const uint64_t spent_ns = clock_now_ns() - start_ns;

		if (spent_ns >= least_ns &&
		    (done >= least_laps || (done >= INTERVAL_LEAST_LAPS && spent_ns >= most_ns)))
			laps = 0;
		else if (elapsed_ns < WARM_SLICE_NS)
			laps *= 2;
		laps = agree(leader, laps);
	}
	/* The faster of two, or one preemption would shorten every interval. */
	leader->lap_ns = (double)agree(leader, MIN(lap_ns, earlier_lap_ns));
	return leader->lap_ns;
}

uint64_t leader_interval_laps(const struct leader *leader, double least_ns)
{
	const uint64_t by_hops =
		MAX(INTERVAL_HOPS / leader->ring->spec->members, INTERVAL_LEAST_LAPS);
	const uint64_t laps = MIN(by_hops, (uint64_t)(INTERVAL_MOST_NS / leader->lap_ns));

	return MAX(MAX(laps, 1), (uint64_t)(least_ns / leader->lap_ns));
}

uint64_t leader_time_laps(struct leader *leader, uint64_t laps)
{
	const uint64_t slice_laps =
		leader->realtime ? 1 + (uint64_t)(REALTIME_SLICE_NS / leader->lap_ns) : laps;
	uint64_t elapsed_ns = 0;

	for (;;) {
		const uint64_t now_laps = MIN(laps, slice_laps);

		if (!leader->in_stride)
			leader_pass(leader, 1);
		elapsed_ns += time_slice(leader, now_laps);
		laps -= now_laps;
		if (!laps)
			return elapsed_ns;
		leader_rest(leader);
	}
}

static uint64_t overhead_loop(struct leader *leader, uint64_t hops)
{
	struct working_set *set = &leader->member->endpoints.set;
	const uint64_t spin_steps = set->extra.spin_steps;

	set->extra.spin_steps = 0; /* or it would be subtracted again */

	const uint64_t start_ns = clock_now_ns();

	member_check_link(leader->member, leader->loops->overhead_loop(
						  leader->ring->overhead_links,
						  leader->ring->pass->overhead_links, set, hops));
	set->extra.spin_steps = spin_steps;
	return clock_now_ns() - start_ns;
}

uint64_t leader_time_overhead(struct leader *leader, uint64_t hops)
{
	const uint64_t links = MIN(leader->ring->pass->overhead_links, hops);
	const bool is_warm = leader->links_are_warm && !leader->realtime;
	const uint64_t pass_ns = is_warm ? 0 : overhead_loop(leader, links);
	const uint64_t slice_hops =
		leader->realtime ? links * (1 + REALTIME_SLICE_NS / MAX(pass_ns, 100)) : hops;
	uint64_t elapsed_ns = 0;

	leader->links_are_warm = true;
	for (; hops > slice_hops; hops -= slice_hops) {
		elapsed_ns += overhead_loop(leader, slice_hops);
		sleep_off(leader, SHORTEST_REST_NS);
	}
	return elapsed_ns + overhead_loop(leader, hops);
}

void leader_probe(struct leader *leader)
{
	leader_park(leader);
	leader->ring->shared->next_probe = ++leader->next_probe;
	if (leader->on_one_cpu)
		member_obey(leader->member, TOKEN_PROBE);
	else
		send_round(leader, TOKEN_PROBE);
	leader_park(leader);
}

void leader_log(struct leader *leader, enum interval_kind kind, double ns)
{
	const struct ring *ring = leader->ring;

	ring->intervals[ring->shared->interval_count++] =
		(struct interval){ ns, kind, leader->next_probe };
}

static struct counter_window window_now(const struct leader *leader)
{
	return (struct counter_window){
		.elapsed_ns = clock_now_ns() - leader->rested_ns,
		.hops = (leader->laps + leader->control_laps) * leader->ring->spec->members,
	};
}

void leader_open_window(struct leader *leader)
{
	leader->at_opening = window_now(leader);
	send_round(leader, TOKEN_WINDOW_OPEN);
}

uint64_t leader_close_window(struct leader *leader)
{
	const struct counter_window now = window_now(leader);

	send_round(leader, TOKEN_WINDOW_CLOSE);
	leader->ring->shared->window_hops += now.hops - leader->at_opening.hops;
	if (leader_ring(leader) == 0)
		leader->ring->shared->window_ns = now.elapsed_ns - leader->at_opening.elapsed_ns;
	return now.hops - leader->at_opening.hops;
}

uint64_t leader_stamp_ns(const struct leader *leader, unsigned member, uint64_t lap)
{
	const size_t stamp_laps = leader->ring->pass->stamp_laps;

	return leader->ring
		->stamps[(leader->member->task + member) * stamp_laps + lap % stamp_laps];
}

static void open_overhead_links(struct leader *leader)
{
	const struct ring *ring = leader->ring;
	struct error err;

	for (unsigned i = 0; i < ring->pass->overhead_links; i++) {
		const int rc = link_open(&ring->overhead_links[i], ring->spec->transport,
					 &ring->words[ring_tasks(ring->spec) + i], &err);

		if (rc < 0)
			leader_fail(leader, rc, &err);
	}
}

void leader_main(struct member *member)
{
	const struct ring *ring = member->ring;
	const int *cpus = ring->spec->cpus ? ring->spec->cpus + member->task : NULL;
	struct leader leader = {
		.member = member,
		.ring = ring,
		.loops = ring->spec->transport->loops,
		.realtime = sched_is_realtime(0),
		.on_one_cpu = cpus && cpus[0] != CPU_NONE,
		.working_since_ns = ring->started_ns,
	};

	for (unsigned i = 1; i < ring->spec->members; i++)
		leader.on_one_cpu &= cpus && cpus[i] == cpus[0];
	if (member->task == 0)
		open_overhead_links(&leader);
	while (!ring->shared->go)
		futex_wait(&ring->shared->go, 0);
	/* A follower takes a token only once it is set up, so this lap is their confirmation. */
	send_round(&leader, TOKEN_ROLL_CALL);
	leader_park(&leader);
	ring->pass->lead(&leader, ring->pass->context);
	leader.parted = false;
	leader_park(&leader);
	if (ring->spec->hooks)
		send_round(&leader, TOKEN_FAREWELL);
	leader_park(&leader);
	if (member->task != 0)
		member_retire();
	sleep_off(&leader, 0);
	ring->shared->realtime = leader.realtime;
	ring->shared->finished = true;
	_exit(0);
}
