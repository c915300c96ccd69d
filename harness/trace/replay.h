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

/* Adding up slices by their source, in bounded memory. */

#define TALLY_MOST_SOURCES 256U /* of one kind; the least of more are added up */
#define TALLY_MOST_TASKS 64U	/* of one source, and as many senders */

/* Start from { 0 }. */
struct tally {
	LIST_OF(struct tally_entry) entries;
	bool is_by_actor; /* a source's kind is "task", "interrupt" or "softirq" */
};

/* Charges `ns` to the slice's source. The slices of one visit must come together. */
void tally_add(struct tally *tally, const struct slice *slice, double ns);

/* For a document, without remedies. */
struct interference_list tally_sources(const struct tally *tally);

void tally_free(struct tally *tally);

/* Charging the spikes of one CPU to the slices that lay within them, as both come in. */

/* The way into an interrupt and out of it is in no event. With a hypervisor it takes this long. */
#define ATTRIBUTION_EDGE_NS 10000

/* Start from zeros and the test. Its owner keeps the two times up to date. */
struct attribution {
	enum latency_test test;
	uint64_t began_ns; /* of the test, or of its part since it was stopped; 0 until then */
	uint64_t unknown_until_ns; /* events from before this were lost */
	struct tally tally;
	uint64_t interruptions; /* one spike counts once, however many visits it holds */

	LIST_OF(struct slice) waiting; /* for their spikes */
	size_t counted;		       /* of those, so many were looked at for the interruptions */
	uint64_t counted_visit;
	uint64_t outside_visits;
};

void attribution_add_slice(struct attribution *attribution, const struct slice *slice);

/*
 * Charges `lost_ns` of a spike, all of whose slices have been added. Only a ring's come out of
 * order. Returns the name of the source that took the most, until the next call; or NULL if events
 * of that time were lost.
 */
const char *attribution_charge(struct attribution *attribution, uint64_t from_ns, uint64_t to_ns,
			       double lost_ns);

/* No further spike begins before this time. */
void attribution_settle(struct attribution *attribution, uint64_t until_ns);

void attribution_free(struct attribution *attribution);
