/*
 * An instance of the kernel's tracer that is ours alone. In a build without libtracefs,
 * tracer_prepare() fails and names the package.
 */
#pragma once

#include <sys/types.h>

#include "common/cli/choice.h"
#include "common/host/cpuset.h"
#include "lat/ring/ring.h"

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
	EVENT_TIMER_FUNCTION, /* the running handler calls `name` */
	EVENT_IPI_FUNCTION,   /* ... which is `key` */

	/* These come from every CPU. A sender is `pid`, called `name`; or 0, for an interrupt. */
	EVENT_IPI_SENT,	   /* to CPU `other`, with the function `key`; 0 to make it reschedule */
	EVENT_WORK_QUEUED, /* `key` */
	EVENT_WORK_START,  /* of `key`, whose function is `name` */
	EVENT_WORK_END,
	EVENT_LOST, /* some before this were overwritten */
};

#define EVENT_FIRST_OF_EVERY_CPU EVENT_IPI_SENT
#define EVENT_IDLE_PID 0
#define EVENT_NAME_BYTES 39

/* What the tracer saw, in a form that does not depend on the kernel. */
struct trace_event {
	uint64_t at_ns; /* by clock_now_ns() */
	enum trace_event_kind kind;
	int cpu;
	int pid; /* of the task that was running, as the first PID namespace knows it */
	int other;
	bool preempted; /* a switch that left `pid` runnable */
	char name[EVENT_NAME_BYTES];
	uint64_t key;
	uint32_t order; /* among those of one time */
};

/* In time order. The owner frees `items`. Only losses on the watched CPUs are noted. */
struct trace_events {
	struct trace_event *items;
	size_t count;
	uint64_t lost;		 /* since recording began, for want of room */
	uint64_t overwritten;	 /* the same, where the buffer overwrites */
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
	struct cpuset cpus;	/* that are watched */
	struct cpuset all_cpus; /* on which senders are seen */
	struct tep_handle *formats;
	struct trace_events early; /* read from one CPU, before the others' of that time were */
	int64_t clock_ahead_ns;	   /* ours, of the kernel's: in a time namespace */
	pid_t guardian;
	bool hides_members; /* by a name that only they have */
	bool names_ipis;    /* the kernel shows an IPI's function and sender */
	bool hides_symbols; /* some function could not be named: see kernel.kptr_restrict */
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
	bool sees_wake_ups;
	bool hides_members; /* their switches to each other are left out */
	enum schedule_method method;
};

/*
 * Leaves it ready, and not yet recording, with a guardian that removes it if the caller dies. This
 * and tracer_close() interrupt every CPU. Call that whether or not this fails.
 */
int tracer_open(struct tracer *tracer, const struct tracer_request *request, struct error *err);

/* For ring members: restarts recording, or stops. */
int tracer_record(const struct tracer *tracer, bool on, struct error *err);
/*
 * A member's hook, whose context is the tracer. It records an EVENT_MEMBER, since inside a PID
 * namespace a member does not know the id under which it is traced.
 */
int tracer_mark_member(void *context, unsigned task, const struct working_set *set,
		       struct error *err);

/* Takes all that was recorded since the last call, and interrupts no other CPU. */
int tracer_read(struct tracer *tracer, struct trace_events *events, struct error *err);

/* Also removes what earlier runs of ours have left. Fails if this tracer's own instance stays. */
int tracer_close(struct tracer *tracer, struct error *err);

/* Between the tracer's reader and its decoder. */

struct tep_record;

/* Adds the events that one record stands for, if any. A sender is left without its name. */
void decode_record(struct tracer *tracer, struct tep_record *raw, struct trace_events *events);
