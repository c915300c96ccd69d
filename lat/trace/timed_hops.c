#include "lat/trace/timed_hops.h"

#include <string.h>

#include "common/clock.h"
#include "lat/ring/ring.h"

#define WARM_UP_NS (5 * NS_PER_MS)

/* In shared memory. */
struct notes {
	struct hop_totals all;
	struct stamped_hop hops[]; /* circular */
};

struct timing {
	const struct tracer *tracer;
	const struct timed_hops_goal *goal;
	size_t stamp_laps;
	struct notes *notes;
};

static void record(struct leader *leader, const struct tracer *tracer, bool on)
{
	struct error err;
	const int rc = tracer ? tracer_record(tracer, on, &err) : 0;

	if (rc < 0)
		leader_fail(leader, rc, &err);
}

/* Inside a PID namespace a member does not know the id under which it is traced. */
static int mark(void *context, unsigned task, UNUSED const struct working_set *set,
		struct error *err)
{
	const struct timing *timing = context;

	return timing->tracer ? tracer_mark_member(timing->tracer, task, err) : 0;
}

/* Returns whether the goal is reached. */
static bool note_chunk(const struct timing *timing, struct chunk chunk, uint64_t began_ns)
{
	const struct timed_hops_goal *goal = timing->goal;
	struct hop_totals *all = &timing->notes->all;

	while (chunk_next(&chunk)) {
		const uint64_t ns = chunk.hop.to_ns - chunk.hop.from_ns;

		timing->notes->hops[all->count++ % goal->hops] = chunk.hop;
		all->sum_ns += ns;
		all->max_ns = MAX(all->max_ns, ns);
		all->elapsed_ns = chunk.hop.to_ns - began_ns;
		all->stopped = goal->stop_at_ns && ns > goal->stop_at_ns;
		if (goal->stop_at_ns ? all->stopped : all->count == goal->hops)
			return true;
	}
	return all->elapsed_ns >= goal->elapsed_ns;
}

static void lead(struct leader *leader, void *context)
{
	const struct timing *timing = context;
	const struct timed_hops_goal *goal = timing->goal;
	const unsigned members = leader_spec(leader)->members;
	struct notes *notes = timing->notes;

	memset(notes, 0, sizeof(*notes) + goal->hops * sizeof(*notes->hops));

	const uint64_t laps = chunk_laps(timing->stamp_laps, leader_warm_up(leader, WARM_UP_NS));

	record(leader, timing->tracer, true);
	leader_open_window(leader);
	for (const uint64_t began_ns = clock_now_ns();; leader_rest(leader)) {
		const uint64_t laps_left =
			goal->stop_at_ns ? laps : howmany(goal->hops - notes->all.count, members);

		if (note_chunk(timing, chunk_take(leader, MIN(laps, laps_left)), began_ns))
			break;
	}
	leader_close_window(leader);
	record(leader, timing->tracer, false);
}

static void keep_hops(struct timed_hops *timed, const struct notes *notes, size_t room)
{
	timed->count = (size_t)MIN(notes->all.count, room);
	timed->hops = alloc_zeroed(timed->count, sizeof(*timed->hops));
	for (size_t i = 0; i < timed->count; i++)
		timed->hops[i] = notes->hops[(notes->all.count - timed->count + i) % room];
}

int timed_hops_run(const struct ring_spec *spec, const struct tracer *tracer,
		   const struct timed_hops_goal *goal, struct timed_hops *timed,
		   struct member_report *reports, struct error *err)
{
	struct timing timing = {
		tracer,
		goal,
		chunk_stamp_laps(spec),
		shared_map(1, sizeof(struct notes) + goal->hops * sizeof(struct stamped_hop), err),
	};
	/* The marks go to the end of the trace that the buffer keeps. */
	const struct member_hook hook = { .open = goal->stop_at_ns ? NULL : mark,
					  .close = goal->stop_at_ns ? mark : NULL,
					  .context = &timing,
					  .next = spec->hooks };
	const struct ring_pass pass = { lead, &timing, .stamp_laps = timing.stamp_laps };
	struct ring_spec marked = *spec;

	*timed = (struct timed_hops){ 0 };
	if (!timing.notes)
		return -ENOMEM;
	marked.hooks = &hook;

	const int rc = ring_run(&marked, &pass, reports, err);

	timed->all = timing.notes->all;
	if (rc == 0)
		keep_hops(timed, timing.notes, goal->hops);
	shared_unmap(timing.notes);
	return rc;
}
