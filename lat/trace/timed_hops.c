#include "lat/trace/timed_hops.h"

#include "common/clock.h"

/* In shared memory. */
struct notes {
	struct hop_totals all;
	struct stamped_hop hops[]; /* circular */
};

struct timing {
	const struct tracer *tracer;
	const struct timed_hops_goal *goal;
	uint64_t began_ns;
	struct notes *notes;
};

static void record(struct leader *leader, const struct tracer *tracer, bool on)
{
	struct error err;
	const int rc = tracer ? tracer_record(tracer, on, &err) : 0;

	if (rc < 0)
		leader_fail(leader, rc, &err);
}

/* A stall between two chunks is no hop to take apart, unless it is the one that was waited for. */
static bool take_hop(void *context, const struct stamped_hop *hop)
{
	const struct timing *timing = context;
	const struct timed_hops_goal *goal = timing->goal;
	struct hop_totals *all = &timing->notes->all;
	const uint64_t ns = hop->to_ns - hop->from_ns;

	all->stopped = goal->stop_at_ns && ns > goal->stop_at_ns;
	if (goal->stop_at_ns)
		all->max_ns = MAX(all->max_ns, ns);
	if (hop->in_pause && !all->stopped)
		return false;
	timing->notes->hops[all->count++ % goal->hops] = *hop;
	all->sum_ns += ns;
	all->elapsed_ns = hop->to_ns - timing->began_ns;
	return goal->stop_at_ns ? all->stopped : all->count == goal->hops;
}

static bool is_out_of_time(void *context, UNUSED uint64_t now_ns, UNUSED uint64_t paused_ns)
{
	const struct timing *timing = context;

	return timing->notes->all.elapsed_ns >= timing->goal->elapsed_ns;
}

static void lead(struct leader *leader, void *context)
{
	struct timing *timing = context;
	const struct timed_hops_goal *goal = timing->goal;

	memset(timing->notes, 0, sizeof(struct notes) + goal->hops * sizeof(struct stamped_hop));

	struct chunk_loop loop = chunk_prepare(leader);

	if (goal->stop_at_ns)
		loop.stall_ns = MIN(loop.stall_ns, goal->stop_at_ns);
	else
		loop.laps = MIN(loop.laps, howmany(goal->hops, leader_spec(leader)->members));
	record(leader, timing->tracer, true);
	leader_open_window(leader);
	timing->began_ns = clock_now_ns();
	chunk_run(&loop, timing->began_ns, &(struct hop_sink){ take_hop, is_out_of_time, timing });
	leader_close_window(leader);
	record(leader, timing->tracer, false);
}

static void keep_hops(struct timed_hops *timed, const struct notes *notes, size_t room)
{
	timed->count = (size_t)MIN(notes->all.count, room);
	timed->items = alloc_zeroed(timed->count, sizeof(*timed->items));
	for (size_t i = 0; i < timed->count; i++)
		timed->items[i] = notes->hops[(notes->all.count - timed->count + i) % room];
}

int timed_hops_run(const struct ring_spec *spec, const struct tracer *tracer,
		   const struct timed_hops_goal *goal, struct timed_hops *timed,
		   struct member_report *reports, struct error *err)
{
	struct timing timing = {
		tracer,
		goal,
		0,
		shared_map(1, sizeof(struct notes) + goal->hops * sizeof(struct stamped_hop), err),
	};
	/* The marks go to the end of the trace that the buffer keeps. */
	const struct member_hook hook = { .open = goal->stop_at_ns ? NULL : tracer_mark_member,
					  .close = goal->stop_at_ns ? tracer_mark_member : NULL,
					  .context = (void *)tracer,
					  .next = spec->hooks };
	const struct ring_pass pass = { lead, &timing, .stamp_laps = chunk_stamp_laps(spec) };
	struct ring_spec marked = *spec;

	*timed = (struct timed_hops){ 0 };
	if (!timing.notes)
		return -ENOMEM;
	marked.hooks = tracer ? &hook : spec->hooks;

	const int rc = ring_run(&marked, &pass, reports, err);

	timed->all = timing.notes->all;
	if (rc == 0)
		keep_hops(timed, timing.notes, goal->hops);
	shared_unmap(timing.notes);
	return rc;
}
