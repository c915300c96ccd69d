#include "lat/latency/soak.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "common/clock.h"
#include "lat/latency/chunk.h"

#define CLOCK_BATCHES 16U
#define CLOCK_BATCH_READS 64U

struct supervision {
	struct soaks *soaks;
	const struct ring_spec *spec;
	uint64_t ticked_ns;
};

/* In a leader: it was stopped, so the sample that is under way is no fault of the host's. */
static volatile sig_atomic_t continued;

static void note_continued(UNUSED int number)
{
	continued = true;
}

static void end_if_continued(struct soak_task *task)
{
	if (continued)
		leader_fail(task->leader, RING_STOPPED, &(struct error){ "stopped and continued" });
}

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

void soak_meet(struct soak_task *task)
{
	leader_open_window(task->leader);
	/* Real-time rings that share a CPU must rest at the same time, or the CPU never would. */
	if (task->all->goal.has_own_cpus || !leader_is_realtime(task->leader))
		leader_part(task->leader);
	task->all->watched_s = (uint32_t)(clock_now_ns() / NS_PER_S);
}

uint64_t soak_begin(struct soak_task *task)
{
	struct soak *soak = task->soak;

	soak->resumed_ns = clock_now_ns();
	atomic_thread_fence(memory_order_release);
	soak->seen_ns = soak->resumed_ns;
	if (!soak->began_ns)
		soak->began_ns = soak->seen_ns;
	return soak->seen_ns;
}

void soak_add_spike(struct soak_task *task, uint64_t from_ns, uint64_t ns)
{
	end_if_continued(task);
	sample_log_add_spike(&task->soak->log,
			     (struct spike){ from_ns - task->soak->began_ns, ns });
}

bool soak_advance(struct soak_task *task, uint64_t now_ns)
{
	const struct soak_goal *goal = &task->all->goal;
	struct soak *soak = task->soak;
	const struct histogram *samples = &soak->log.samples;

	end_if_continued(task);
	soak->elapsed_ns += now_ns - soak->seen_ns;
	soak->seen_ns = now_ns;
	if (goal->stop_at_ns &&
	    samples->max_ns > goal->stop_at_ns + (uint64_t)soak->clock_resolution_ns)
		task->all->is_breached = true;
	soak->is_done = samples->count >= goal->samples && soak->elapsed_ns >= goal->elapsed_ns;
	return soak->is_done || task->all->is_breached;
}

static bool take_hop(void *task, const struct stamped_hop *hop)
{
	soak_add(task, hop->from_ns, hop->to_ns - hop->from_ns);
	return false;
}

static bool advance_ring(void *context, uint64_t now_ns, uint64_t paused_ns)
{
	struct soak_task *task = context;

	task->soak->paused_ns += paused_ns;
	return soak_advance(task, now_ns);
}

void soak_ring(struct soak_task *task)
{
	const struct chunk_loop loop = chunk_prepare(task->leader);

	soak_meet(task);
	chunk_run(&loop, soak_begin(task), &(struct hop_sink){ take_hop, advance_ring, task });
}

/* So that no page fault of ours is taken for a stall. */
static void touch(struct soak *soak)
{
	volatile char *bytes = (volatile char *)soak;

	for (size_t i = 0; i < sizeof(*soak); i += KIB)
		bytes[i] = bytes[i];
}

static void lead(struct leader *leader, void *context)
{
	struct soaks *soaks = context;
	struct soak_task task = { leader, soaks, &soaks->items[leader_ring(leader)] };

	sigaction(SIGCONT,
		  &(struct sigaction){ .sa_handler = note_continued, .sa_flags = SA_RESTART },
		  NULL);
	touch(task.soak);
	if (!task.soak->began_ns)
		rate_clock(task.soak);
	soaks->goal.test(&task);
	leader_close_window(leader);
}

/* The limit on locked memory is often too low for an ordinary user, who can still measure. */
static int lock_memory(void *context, unsigned task, UNUSED const struct working_set *set,
		       UNUSED struct error *err)
{
	const struct supervision *supervision = context;
	struct soaks *soaks = supervision->soaks;

	soaks->items[task / supervision->spec->members].is_locked =
		soaks->goal.locks_memory && mlockall(MCL_CURRENT) == 0;
	return 0;
}

static int watch(void *context, struct error *err)
{
	struct supervision *supervision = context;
	const struct ring_spec *spec = supervision->spec;

	supervision->ticked_ns = clock_now_ns();
	supervision->soaks->watched_s = (uint32_t)(supervision->ticked_ns / NS_PER_S);
	return spec->tick ? spec->tick(spec->tick_context, err) : 0;
}

/* A stall that outlasted the supervisor's patience never ended, so no leader has entered it. */
static void add_open_stalls(struct soaks *soaks, uint64_t until_ns)
{
	for (struct soak *soak = soaks->items; soak < soaks->items + soaks->count; soak++) {
		const uint64_t from_ns = soak->seen_ns + soaks->goal.period_ns;

		if (!soak->began_ns || soak->is_done || from_ns >= until_ns)
			continue;
		histogram_add(&soak->log.samples, until_ns - from_ns);
		sample_log_add_spike(
			&soak->log, (struct spike){ from_ns - soak->began_ns, until_ns - from_ns });
		soak->elapsed_ns += until_ns - soak->seen_ns;
	}
}

struct soaks *soaks_map(size_t count, const struct soak_goal *goal, struct error *err)
{
	struct soaks *soaks =
		shared_map(count + 1, sizeof(struct soak), err); /* one for the head */

	if (soaks) {
		soaks->goal = *goal;
		soaks->count = count;
	}
	return soaks;
}

int soaks_run(struct soaks *soaks, const struct ring_spec *spec, struct member_report *reports,
	      struct error *err)
{
	struct supervision supervision = { soaks, spec };
	const struct member_hook hook = { .ready = lock_memory,
					  .context = &supervision,
					  .next = spec->hooks };
	const struct ring_pass pass = { lead, soaks, .stamp_laps = chunk_stamp_laps(spec) };
	struct ring_spec watched = *spec;

	watched.hooks = &hook;
	watched.tick = watch;
	watched.tick_context = &supervision;

	const int rc = ring_run(&watched, &pass, reports, err);

	if (rc == -ETIMEDOUT)
		add_open_stalls(soaks, supervision.ticked_ns);
	return rc;
}
