#include "harness/trace/timeline.h"

struct cpu {
	uint64_t switched_ns;
	uint64_t schedule_entry_ns; /* 0 unless a member is, or left the CPU while, in schedule() */
	unsigned switches_since_entry;
};

/* What the members did, beside the replay. */
struct ring_replay {
	struct timeline *timeline;
	struct replay *replay;
	uint64_t *woken_ns; /* of each member; 0 unless it is on its way to a CPU */
	struct cpu *cpus;   /* by number */
};

static int against_hop(const void *key, const void *item)
{
	const uint64_t at_ns = *(const uint64_t *)key;
	const struct stamped_hop *hop = item;

	return (at_ns > hop->to_ns) - (at_ns <= hop->from_ns);
}

/* NULL in a gap. */
static const struct stamped_hop *hop_at(const struct timeline *timeline, uint64_t at_ns)
{
	return bsearch(&at_ns, timeline->hops, timeline->hop_count, sizeof(*timeline->hops),
		       against_hop);
}

static void sample(const struct timeline *timeline, struct histogram *histogram, uint64_t from_ns,
		   uint64_t to_ns)
{
	for (size_t i = 0; from_ns && from_ns <= to_ns && i < timeline->spans.count; i++)
		if (from_ns >= timeline->spans.items[i].from_ns &&
		    to_ns <= timeline->spans.items[i].to_ns)
			histogram_add(histogram, to_ns - from_ns);
}

static void on_waking(struct ring_replay *ring, const struct trace_event *event)
{
	struct timeline *timeline = ring->timeline;
	const struct stamped_hop *hop = hop_at(timeline, event->at_ns);
	const int woken = replay_member(ring->replay, event->other);

	if (woken == NO_MEMBER)
		return;
	ring->woken_ns[woken] = event->at_ns;
	if (hop && (int)hop->to_member == woken)
		timeline->woken_ns[hop - timeline->hops] = event->at_ns;
}

static void on_switch(struct ring_replay *ring, struct cpu *cpu, const struct trace_event *event)
{
	struct timeline *timeline = ring->timeline;
	const struct stamped_hop *hop = hop_at(timeline, event->at_ns);
	const int leaving = replay_member(ring->replay, event->pid);
	const int coming = replay_member(ring->replay, event->other);

	if (leaving != NO_MEMBER)
		sample(timeline, &timeline->on_cpu, cpu->switched_ns, event->at_ns);
	if (leaving != NO_MEMBER && event->preempted) {
		ring->woken_ns[leaving] = 0; /* a wake-up that came before it could fall asleep */
		timeline->preempted_by_member += hop && coming != NO_MEMBER;
		timeline->preempted_by_other += hop && coming == NO_MEMBER;
	}
	cpu->switched_ns = event->at_ns;
	cpu->switches_since_entry++;
	if (coming == NO_MEMBER)
		return;
	sample(timeline, &timeline->wake_to_run, ring->woken_ns[coming], event->at_ns);
	ring->woken_ns[coming] = 0;
	if (hop)
		timeline->switches[hop - timeline->hops]++;
}

/*
 * One task calls schedule() and another returns from it, so the two ends are paired by CPU. With
 * no switch between them, or more than one, they are not the ends of one switch.
 */
static void on_schedule(struct ring_replay *ring, struct cpu *cpu, const struct trace_event *event)
{
	const bool entry = event->kind == EVENT_SCHEDULE_ENTRY;
	const bool by_member = replay_member(ring->replay, event->pid) != NO_MEMBER;

	if (!entry && by_member && cpu->switches_since_entry == 1)
		sample(ring->timeline, &ring->timeline->schedule, cpu->schedule_entry_ns,
		       event->at_ns);
	cpu->schedule_entry_ns = entry && by_member ? event->at_ns : 0;
	cpu->switches_since_entry = 0;
}

static void on_event(struct ring_replay *ring, const struct trace_event *event)
{
	replay_event(ring->replay, event);
	if (event->kind == EVENT_WAKING)
		on_waking(ring, event);
	else if (event->kind == EVENT_SWITCH)
		on_switch(ring, &ring->cpus[event->cpu], event);
	else if (event->kind == EVENT_SCHEDULE_ENTRY || event->kind == EVENT_SCHEDULE_RETURN)
		on_schedule(ring, &ring->cpus[event->cpu], event);
}

static void take_hops(struct timeline *timeline, const struct timed_hops *timed,
		      const struct trace_events *events)
{
	const struct stamped_hop *hop = timed->items, *end = hop + timed->count;
	struct hop_span *span = NULL;

	while (hop < end && hop->from_ns < events->whole_from_ns)
		hop++;
	for (timeline->hops = hop; hop < end && hop->to_ns <= events->whole_until_ns; hop++) {
		if (!span || span->to_ns != hop->from_ns) {
			span = LIST_PUSH(timeline->spans);
			span->from_ns = hop->from_ns;
		}
		span->to_ns = hop->to_ns;
		timeline->hop_count++;
	}
	timeline->switches = alloc_zeroed(timeline->hop_count, sizeof(*timeline->switches));
	timeline->woken_ns = alloc_zeroed(timeline->hop_count, sizeof(*timeline->woken_ns));
}

static void keep_slice(void *context, const struct slice *slice)
{
	struct timeline *timeline = context;

	LIST_ADD(timeline->slices, *slice);
}

static int by_cpu_and_time(const void *a, const void *b)
{
	const struct slice *first = a, *second = b;

	return first->cpu - second->cpu ?: COMPARE(first->from_ns, second->from_ns);
}

struct timeline *timeline_replay(const struct cpuset *cpus, const struct trace_events *events,
				 const struct timed_hops *timed)
{
	struct timeline *timeline = alloc_zeroed(1, sizeof(*timeline));
	struct ring_replay ring = { timeline, replay_new(cpus, keep_slice, timeline) };

	take_hops(timeline, timed, events);
	/* A watch has its marks at the end. */
	list_for_each(event, *events) {
		if (event->kind == EVENT_MEMBER) {
			replay_event(ring.replay, event);
			timeline->members = MAX(timeline->members, (unsigned)event->other + 1);
		}
	}
	ring.woken_ns = alloc_zeroed(timeline->members, sizeof(*ring.woken_ns));
	ring.cpus = alloc_zeroed((size_t)cpuset_last(cpus) + 1, sizeof(*ring.cpus));
	list_for_each(event, *events)
		on_event(&ring, event);
	if (timeline->hop_count)
		replay_flush(ring.replay, timeline->hops[timeline->hop_count - 1].to_ns);
	if (cpuset_count(cpus) > 1)
		LIST_SORT(timeline->slices, by_cpu_and_time);
	replay_free(ring.replay);
	free(ring.woken_ns);
	free(ring.cpus);
	return timeline;
}

void timeline_free(struct timeline *timeline)
{
	if (!timeline)
		return;
	free(timeline->switches);
	free(timeline->woken_ns);
	free(timeline->spans.items);
	free(timeline->slices.items);
	free(timeline);
}
