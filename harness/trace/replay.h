/* Who had each CPU when, and who set them off, from the tracer's events. In constant memory. */
#pragma once

#include "lat/trace/tracer.h"
#include "results/model/source.h"

enum actor {
	ACTOR_IDLE,
	ACTOR_MEMBER,
	ACTOR_TASK, /* this and the next two are interference */
	ACTOR_INTERRUPT,
	ACTOR_SOFTIRQ,
};

choice_names actor_name;

#define NO_MEMBER (-1)

struct sender {
	int pid; /* 0 if there is none, or the trace does not show it */
	char name[16];
};

/* A time in which one actor had a CPU to itself. An interrupt cuts a visit into several. */
struct slice {
	uint64_t from_ns;
	uint64_t to_ns;
	uint64_t visit; /* the same for all slices of one visit, and never 0 */
	int cpu;
	enum actor actor;
	int number; /* of a member; of a task, its id */

	/* What it did. A handler or a worker is named after the function that it called. */
	enum source_kind kind;
	struct sender sender;
	bool has_called;
	char name[EVENT_NAME_BYTES];
};

/* Gets the slices of each CPU in time order. */
typedef void slice_sink(void *context, const struct slice *slice);

struct replay;

ALLOCATES struct replay *replay_new(const struct cpuset *cpus, slice_sink *sink, void *context);
void replay_free(struct replay *replay);

/* Events come in time order. Only an EVENT_MEMBER may come early, and then again. */
void replay_event(struct replay *replay, const struct trace_event *event);

/* Gives the sink what is still running at this time. */
void replay_flush(struct replay *replay, uint64_t at_ns);

/* The number of the member that has this id, or NO_MEMBER. */
int replay_member(const struct replay *replay, int pid);
