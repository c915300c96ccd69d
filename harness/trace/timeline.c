#include "harness/trace/timeline.h"

#include <stdlib.h>

#define DEEPEST 8U /* a task, a softirq, an interrupt, its handler, an NMI, and room to spare */

struct member {
	int pid;
	int number;
	uint64_t woken_ns; /* 0 unless it is on its way to a CPU */
};

struct cpu {
	struct slice stack[DEEPEST]; /* the running task, then what has interrupted it */
	unsigned depth;		     /* 0 until the first switch shows who is there */
	uint64_t since_ns;	     /* of the top one's slice */
	uint64_t switched_ns;
	uint64_t schedule_entry_ns; /* 0 unless a member is, or left the CPU while, in schedule() */
	unsigned switches_since_entry;
};

struct replay {
	struct timeline *timeline;
	LIST_OF(struct member) members; /* by pid */
	LIST_OF(struct cpu *) cpus;	/* by number; NULL for one without events */
	uint64_t visits;
};

const char *actor_name(size_t index)
{
	static const char *const names[] = {
		[ACTOR_IDLE] = "idle",		 [ACTOR_MEMBER] = "member",   [ACTOR_TASK] = "task",
		[ACTOR_INTERRUPT] = "interrupt", [ACTOR_SOFTIRQ] = "softirq",
	};

	return index < COUNT_OF(names) ? names[index] : NULL;
}

static int by_pid(const void *a, const void *b)
{
	const struct member *first = a, *second = b;

	return (first->pid > second->pid) - (first->pid < second->pid);
}

static struct member *find_member(const struct replay *replay, int pid)
{
	return replay->members.count ? bsearch(&(struct member){ pid }, replay->members.items,
					       replay->members.count, sizeof(struct member), by_pid)
				     : NULL;
}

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

static struct cpu *cpu_of(struct replay *replay, size_t number)
{
	while (!replay->cpus.items || replay->cpus.count <= number)
		LIST_ADD(replay->cpus, NULL);
	if (!replay->cpus.items[number])
		replay->cpus.items[number] = alloc_zeroed(1, sizeof(struct cpu));
	return replay->cpus.items[number];
}

static void end_slice(struct timeline *timeline, struct cpu *cpu, uint64_t at_ns)
{
	if (at_ns <= cpu->since_ns)
		return;
	if (cpu->depth) {
		struct slice slice = cpu->stack[cpu->depth - 1];

		slice.from_ns = cpu->since_ns;
		slice.to_ns = at_ns;
		LIST_ADD(timeline->slices, slice);
	}
	cpu->since_ns = at_ns;
}

static void begin_visit(struct replay *replay, struct cpu *cpu, const struct trace_event *event,
			enum actor actor, int number)
{
	cpu->stack[cpu->depth++] = (struct slice){
		.visit = replay->visits++,
		.cpu = event->cpu,
		.actor = actor,
		.number = number,
		.name = event->name,
	};
}

static void on_waking(struct replay *replay, const struct trace_event *event)
{
	struct timeline *timeline = replay->timeline;
	const struct stamped_hop *hop = hop_at(timeline, event->at_ns);
	struct member *woken = find_member(replay, event->other);

	if (!woken)
		return;
	woken->woken_ns = event->at_ns;
	if (hop && (int)hop->to_member == woken->number)
		timeline->woken_ns[hop - timeline->hops] = event->at_ns;
}

static void on_switch(struct replay *replay, struct cpu *cpu, const struct trace_event *event)
{
	struct timeline *timeline = replay->timeline;
	const struct stamped_hop *hop = hop_at(timeline, event->at_ns);
	struct member *leaving = find_member(replay, event->pid);
	struct member *coming = find_member(replay, event->other);

	if (leaving)
		sample(timeline, &timeline->on_cpu, cpu->switched_ns, event->at_ns);
	if (leaving && event->preempted) {
		leaving->woken_ns = 0; /* a wake-up that came before it could fall asleep */
		timeline->preempted_by_member += hop && coming;
		timeline->preempted_by_other += hop && !coming;
	}
	end_slice(timeline, cpu, event->at_ns);
	cpu->depth = 0;
	cpu->switched_ns = event->at_ns;
	cpu->switches_since_entry++;
	if (!coming) {
		begin_visit(replay, cpu, event,
			    event->other == EVENT_IDLE_PID ? ACTOR_IDLE : ACTOR_TASK, event->other);
		return;
	}
	begin_visit(replay, cpu, event, ACTOR_MEMBER, coming->number);
	sample(timeline, &timeline->wake_to_run, coming->woken_ns, event->at_ns);
	coming->woken_ns = 0;
	if (hop)
		timeline->switches[hop - timeline->hops]++;
}

static void on_handler(struct replay *replay, struct cpu *cpu, const struct trace_event *event)
{
	end_slice(replay->timeline, cpu, event->at_ns);
	if (event->kind == EVENT_HANDLER_EXIT)
		cpu->depth -= cpu->depth && cpu->stack[cpu->depth - 1].actor > ACTOR_TASK;
	else if (cpu->depth < DEEPEST)
		begin_visit(replay, cpu, event,
			    event->kind == EVENT_SOFTIRQ_ENTRY ? ACTOR_SOFTIRQ : ACTOR_INTERRUPT,
			    0);
}

/*
 * One task calls schedule() and another returns from it, so the two ends are paired by CPU. With
 * no switch between them, or more than one, they are not the ends of one switch.
 */
static void on_schedule(struct replay *replay, struct cpu *cpu, const struct trace_event *event)
{
	const bool entry = event->kind == EVENT_SCHEDULE_ENTRY;
	const bool by_member = find_member(replay, event->pid);

	if (!entry && by_member && cpu->switches_since_entry == 1)
		sample(replay->timeline, &replay->timeline->schedule, cpu->schedule_entry_ns,
		       event->at_ns);
	cpu->schedule_entry_ns = entry && by_member ? event->at_ns : 0;
	cpu->switches_since_entry = 0;
}

static void on_event(struct replay *replay, const struct trace_event *event)
{
	struct cpu *cpu = cpu_of(replay, (size_t)event->cpu);

	switch (event->kind) {
	case EVENT_MEMBER:
		break;
	case EVENT_WAKING:
		on_waking(replay, event);
		break;
	case EVENT_SWITCH:
		on_switch(replay, cpu, event);
		break;
	case EVENT_INTERRUPT_ENTRY:
	case EVENT_SOFTIRQ_ENTRY:
	case EVENT_HANDLER_EXIT:
		on_handler(replay, cpu, event);
		break;
	case EVENT_SCHEDULE_ENTRY:
	case EVENT_SCHEDULE_RETURN:
		on_schedule(replay, cpu, event);
		break;
	}
}

static void take_hops(struct timeline *timeline, const struct timed_hops *timed,
		      const struct trace_events *events)
{
	const struct stamped_hop *hop = timed->hops, *end = hop + timed->count;
	struct hop_span *span = NULL;

	while (hop < end && hop->from_ns < events->whole_from_ns)
		hop++;
	for (timeline->hops = hop; hop < end && hop->to_ns <= events->whole_until_ns; hop++) {
		if (!span || span->to_ns != hop->from_ns) {
			span = ARRAY_PUSH(timeline->spans.items, timeline->spans.count);
			span->from_ns = hop->from_ns;
		}
		span->to_ns = hop->to_ns;
		timeline->hop_count++;
	}
	timeline->switches = alloc_zeroed(timeline->hop_count, sizeof(*timeline->switches));
	timeline->woken_ns = alloc_zeroed(timeline->hop_count, sizeof(*timeline->woken_ns));
}

struct timeline *timeline_replay(const struct trace_events *events, const struct timed_hops *timed)
{
	struct timeline *timeline = alloc_zeroed(1, sizeof(*timeline));
	struct replay replay = { timeline };

	take_hops(timeline, timed, events);
	for (size_t i = 0; i < events->count; i++)
		if (events->items[i].kind == EVENT_MEMBER)
			LIST_ADD(replay.members,
				 ((struct member){ events->items[i].pid, events->items[i].other }));
	if (replay.members.count)
		qsort(replay.members.items, replay.members.count, sizeof(struct member), by_pid);
	timeline->members = (unsigned)replay.members.count;
	for (size_t i = 0; i < events->count; i++)
		on_event(&replay, &events->items[i]);
	for (size_t i = 0; i < replay.cpus.count; i++) {
		if (replay.cpus.items[i] && timeline->hop_count)
			end_slice(timeline, replay.cpus.items[i],
				  timeline->hops[timeline->hop_count - 1].to_ns);
		free(replay.cpus.items[i]);
	}
	free(replay.cpus.items);
	free(replay.members.items);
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
