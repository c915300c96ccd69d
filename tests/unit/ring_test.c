/* The ring from the inside: what members are told, and what they do. */
#include "tests/unit/unit.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/host/affinity.h"
#include "common/host/host_files.h"
#include "lat/latency/chunk.h"
#include "lat/ring/leader.h"
#include "lat/ring/ring.h"

#define MEMBERS 3U
#define RINGS 2U
#define LAPS 50U

/* What a ring has told its sink. */
struct account {
	uint64_t told_ns;
	uint64_t elapsed_ns;
	uint64_t began_ns;
	unsigned chunks;
};

struct tally {
	_Atomic unsigned walks;
	_Atomic unsigned ready;
	_Atomic unsigned yields;
	unsigned ready_at_start;
	pid_t follower;
	uint64_t window_hops[RINGS];
	bool stamps_rise[RINGS];
	struct account accounts[RINGS];
};

static struct tally *tally;
static struct error err;

static void count_walk(UNUSED struct working_set *set)
{
	tally->walks++;
}

static int count_ready(UNUSED void *context, UNUSED unsigned task,
		       UNUSED const struct working_set *set, UNUSED struct error *why)
{
	tally->ready++;
	return 0;
}

static int refuse_last(UNUSED void *context, unsigned task, UNUSED const struct working_set *set,
		       struct error *why)
{
	return task == MEMBERS * RINGS - 1 ? error_set(why, -EPERM, "not today") : 0;
}

static void lead(struct leader *leader, UNUSED void *context)
{
	const unsigned ring = leader_ring(leader);
	uint64_t last_ns = 0;

	tally->ready_at_start = tally->ready;
	leader_open_window(leader);
	leader_pass(leader, LAPS);
	tally->window_hops[ring] = leader_close_window(leader);
	tally->stamps_rise[ring] = true;
	for (unsigned hop = 0; hop < LAPS * MEMBERS; hop++) {
		const uint64_t stamp_ns =
			leader_stamp_ns(leader, (hop + 1) % MEMBERS, hop / MEMBERS);

		tally->stamps_rise[ring] &= stamp_ns > 0 && stamp_ns >= last_ns;
		last_ns = stamp_ns;
	}
}

static int run_ring(size_t transport, bool threads, member_hook_step *ready,
		    struct member_report *reports)
{
	static const struct access counting = { .walk = count_walk };
	const struct member_hook hook = { .ready = ready };
	int cpus[MEMBERS * RINGS];
	struct cpuset mask;

	assert_int_equal(affinity_get(&mask, &err), 0);
	for (size_t task = 0; task < COUNT_OF(cpus); task++)
		cpus[task] = cpuset_last(&mask);
	memset(tally, 0, sizeof(*tally));

	const struct ring_spec spec = {
		MEMBERS, RINGS,		 threads, transport_at(transport), { KIB, &counting },
		cpus,	 .hooks = &hook,
	};
	const int rc =
		ring_run(&spec, &(struct ring_pass){ lead, .stamp_laps = 64 }, reports, &err);

	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1); /* no child is left */
	for (size_t task = 0; rc == 0 && task < COUNT_OF(cpus); task++)
		assert_int_equal(reports[task].last_cpu, cpus[task]);
	return rc;
}

static bool blocks(size_t transport)
{
	return transport_name(transport) && transport_at(transport)->waiting == WAITING_BLOCKS;
}

TEST(every_member_walks_once_a_lap_and_in_turn)
{
	for (size_t i = 0; blocks(i / 2); i++) {
		struct member_report reports[MEMBERS * RINGS];
		uint64_t switches = 0;

		assert_int_equal(run_ring(i / 2, i % 2, count_ready, reports), 0);
		assert_int_equal(tally->ready_at_start, MEMBERS * RINGS);
		assert_int_equal(tally->walks, LAPS * MEMBERS * RINGS);
		for (size_t ring = 0; ring < RINGS; ring++) {
			assert_int_equal(tally->window_hops[ring], (LAPS + 1) * MEMBERS);
			assert_true(tally->stamps_rise[ring]);
		}
		for (size_t task = 0; task < COUNT_OF(reports); task++)
			switches += reports[task].voluntary_switches +
				    reports[task].involuntary_switches;
		assert_true(switches >= LAPS * MEMBERS * RINGS);
	}
}

TEST(a_member_that_cannot_confirm_ends_the_ring_before_it_starts)
{
	for (size_t i = 0; transport_name(i / 2); i++) {
		struct member_report reports[MEMBERS * RINGS];

		assert_int_equal(run_ring(i / 2, i % 2, refuse_last, reports), -EPERM);
		assert_string_equal(err.message, "not today");
		assert_int_equal(tally->walks, 0);
	}
}

/* Fails unless the follower is asleep within the time, while the leader only sleeps. */
static void await_sleep(struct leader *leader, pid_t follower)
{
	SCOPED_FREE char *path = alloc_printf("/proc/%d/stat", follower);

	for (unsigned ms = 0; ms < 30000; ms++, clock_sleep_ns(NS_PER_MS)) {
		SCOPED_FREE char *stat = NULL;

		if (host_files_live.read(NULL, path, &stat, NULL) == 0 && strstr(stat, ") S "))
			return;
	}
	leader_fail(leader, -ETIME, &(struct error){ "the follower still polls" });
}

static int note_follower(UNUSED void *context, unsigned task, UNUSED const struct working_set *set,
			 UNUSED struct error *why)
{
	if (task == 1)
		tally->follower = getpid();
	return 0;
}

static void lead_and_stall(struct leader *leader, UNUSED void *context)
{
	leader_pass(leader, 3);
	await_sleep(leader, tally->follower);
	leader_pass(leader, 2);
	leader_park(leader);
	leader_pass(leader, 2);
}

/* Takes the place of libc's. */
int sched_yield(void)
{
	tally->yields++;
	return (int)syscall(SYS_sched_yield);
}

static void lead_and_park(struct leader *leader, UNUSED void *context)
{
	leader_pass(leader, 3);
	leader_park(leader);

	const unsigned yields = tally->yields;

	await_sleep(leader, tally->follower);
	if (tally->yields != yields)
		leader_fail(leader, -EBUSY, &(struct error){ "the follower went on polling" });
}

/* Or a real-time ring would hold its CPU while it should rest. */
TEST(a_parked_member_does_not_poll)
{
	const struct member_hook hook = { .ready = note_follower };
	const struct ring_spec spec = { 2, 1, false, &yield_transport, .hooks = &hook };

	assert_int_equal(ring_run(&spec, &(struct ring_pass){ lead_and_park }, NULL, &err), 0);
}

TEST(a_member_that_polls_sleeps_when_the_token_is_late_and_loses_none)
{
	static const struct access counting = { .walk = count_walk };
	const struct transport *const polled[] = { &yield_transport, &spin_transport };
	const struct member_hook hook = { .ready = note_follower };

	for (size_t i = 0; i < COUNT_OF(polled); i++) {
		const struct ring_spec spec = {
			2, 1, false, polled[i], { KIB, &counting }, .hooks = &hook
		};

		memset(tally, 0, sizeof(*tally));
		assert_int_equal(ring_run(&spec, &(struct ring_pass){ lead_and_stall }, NULL, &err),
				 0);
		assert_int_equal(tally->walks, 2 * 7);
	}
}

static bool enter_hop(void *context, const struct stamped_hop *hop)
{
	struct account *account = context;

	account->told_ns += hop->to_ns - hop->from_ns;
	return false;
}

static bool enter_chunk(void *context, uint64_t now_ns, uint64_t paused_ns)
{
	struct account *account = context;

	account->told_ns += paused_ns;
	account->elapsed_ns = now_ns - account->began_ns;
	return ++account->chunks == 3;
}

static void lead_chunks(struct leader *leader, UNUSED void *context)
{
	struct account *account = &tally->accounts[leader_ring(leader)];
	const struct chunk_loop loop = chunk_prepare(leader);

	account->began_ns = clock_now_ns();
	chunk_run(&loop, account->began_ns, &(struct hop_sink){ enter_hop, enter_chunk, account });
}

TEST(rings_that_wait_for_each_other_account_for_every_nanosecond)
{
	const struct ring_spec spec = { MEMBERS, RINGS, .transport = transport_at(0) };
	const struct ring_pass pass = { lead_chunks, .stamp_laps = chunk_stamp_laps(&spec) };

	memset(tally, 0, sizeof(*tally));
	assert_int_equal(ring_run(&spec, &pass, NULL, &err), 0);
	for (size_t ring = 0; ring < RINGS; ring++) {
		assert_int_equal(tally->accounts[ring].chunks, 3);
		assert_int_equal(tally->accounts[ring].told_ns, tally->accounts[ring].elapsed_ns);
	}
}

TEST(the_random_walk_visits_every_line_once)
{
	const struct working_set_spec spec = { 64 * KIB, access_at(3) };
	struct working_set set;
	size_t steps = 1, neighbours = 0;

	assert_string_equal(spec.access->name, "random");
	assert_int_equal(working_set_map(&set, &spec, &err), 0);
	working_set_fill(&set, &spec);
	for (size_t at = set.words[0]; at && steps <= KIB; at = set.words[at], steps++)
		neighbours += set.words[at] == at + 64 / sizeof(long);
	assert_int_equal(steps, KIB);
	assert_in_range(neighbours, 0, 10);
	munmap(set.words, set.bytes);
}

static int map_tally(UNUSED void **state)
{
	tally = shared_map(1, sizeof(*tally), &err);
	return tally ? 0 : -1;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_member_walks_once_a_lap_and_in_turn),
		cmocka_unit_test(a_member_that_cannot_confirm_ends_the_ring_before_it_starts),
		cmocka_unit_test(a_member_that_polls_sleeps_when_the_token_is_late_and_loses_none),
		cmocka_unit_test(a_parked_member_does_not_poll),
		cmocka_unit_test(rings_that_wait_for_each_other_account_for_every_nanosecond),
		cmocka_unit_test(the_random_walk_visits_every_line_once),
	};

	return cmocka_run_group_tests(tests, map_tally, NULL);
}
