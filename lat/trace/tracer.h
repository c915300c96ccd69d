/*
 * An instance of the kernel's tracer that is ours alone. In a build without libtracefs,
 * tracer_prepare() fails and names the package.
 */
#pragma once

#include "common/cli/choice.h"
#include "common/host/cpuset.h"

/* What tracer.c sets up, and decode.c knows the records by. */
#define TRACEFS "/sys/kernel/tracing"
#define MEMBER_MARK "member "
#define KPROBE_ENTRY "schedule_entry"
#define KPROBE_RETURN "schedule_return"

enum trace_event_kind {
	EVENT_MEMBER,	       /* `pid` is member number `other` */
	EVENT_WAKING,	       /* of the task `other` */
	EVENT_SWITCH,	       /* from `pid` to `other`, which is called `name` */
	EVENT_INTERRUPT_ENTRY, /* of the handler `name` */
	EVENT_SOFTIRQ_ENTRY,   /* of `name` */
	EVENT_HANDLER_EXIT,    /* of the latest of those two */
	EVENT_SCHEDULE_ENTRY,
	EVENT_SCHEDULE_RETURN,
};

#define EVENT_IDLE_PID 0

/* What the tracer saw, in a form that does not depend on the kernel. */
struct trace_event {
	uint64_t at_ns; /* by clock_now_ns() */
	enum trace_event_kind kind;
	int cpu;
	int pid; /* of the task that was running, as the first PID namespace knows it */
	int other;
	bool preempted; /* a switch that left `pid` runnable */
	char name[31];
};

/* In time order on each CPU, and about so between CPUs. The owner frees `items`. */
struct trace_events {
	struct trace_event *items;
	size_t count;
	uint64_t lost;
	uint64_t whole_from_ns;	 /* where some were overwritten, none from after this time */
	uint64_t whole_until_ns; /* where some were lost, none from before this time */
};

/* The ways to see schedule() begin and end, the best first. */
enum schedule_method {
	SCHEDULE_AUTO,
	SCHEDULE_KPROBE,
	SCHEDULE_GRAPH,
	SCHEDULE_FUNCTION, /* sees no return, so it ends at finish_task_switch() */
	SCHEDULE_OFF,
};

choice_names schedule_method_name;

struct tracer {
	char name[32]; /* of the instance, and of the group of its kprobes */

	/* From tracer_open(). Ring members inherit the descriptors. */
	struct tracefs_instance *instance;
	struct cpuset cpus;
	bool overwrites;
	int switch_fd;
	int marker_fd;
	enum schedule_method method; /* SCHEDULE_OFF if none works, with: */
	struct error method_failure;
};

/*
 * Finds tracefs, or else mounts it in a mount namespace of the caller's own, and chooses the name.
 * Fails, saying what is missing, if the caller could not make an instance.
 */
int tracer_prepare(struct tracer *tracer, struct error *err);

struct tracer_request {
	struct cpuset cpus;
	uint64_t buffer_bytes; /* for each of them */
	bool overwrites;       /* a full buffer drops the oldest events, and not the newest */
	enum schedule_method method;
};

/* Leaves it ready, and not yet recording. Call tracer_close() whether or not this fails. */
int tracer_open(struct tracer *tracer, const struct tracer_request *request, struct error *err);

/* For ring members: restarts recording, or stops; records an EVENT_MEMBER for the caller. */
int tracer_record(const struct tracer *tracer, bool on, struct error *err);
int tracer_mark_member(const struct tracer *tracer, unsigned task, struct error *err);

/* Takes all that was recorded. */
int tracer_read(const struct tracer *tracer, struct trace_events *events, struct error *err);

/* Ends with tracer_sweep(). */
int tracer_close(struct tracer *tracer, struct error *err);

/*
 * Removes every instance of any run of ours that no process holds open, and its kprobes. Fails if
 * this tracer's own remain. Needs only tracer_prepare().
 */
int tracer_sweep(const struct tracer *tracer, struct error *err);
