/* The interrupts, softirqs, steal time and tasks that some CPUs saw between two moments. */
#pragma once

#include "envcheck/host/activity.h"
#include "envcheck/host/sysroot/sysroot.h"
#include "results/model/tail.h"

#define MOST_TASKS 16U

struct task_time {
	uint64_t tid;
	uint64_t started; /* tells it from an earlier task with the same id */
	uint64_t run_ns;
	int64_t turns; /* unknown on a kernel without CONFIG_SCHED_INFO */
	int cpu;       /* where it last ran */
	char *name;
};

/* In the order of their ids. */
struct task_times {
	struct task_time *items;
	size_t count;
};

/* A part that the host does not show is empty. */
struct activity {
	uint64_t at_ns;
	struct interrupts interrupts;
	struct interrupts softirqs;
	struct cpu_times times;
	struct task_times tasks;
};

/* The two moments. In `after`, the interrupts, softirqs and tasks hold their rise. */
struct activity_span {
	struct sysroot *root;
	struct activity before, after;
};

void activity_begin(struct activity_span *span, struct sysroot *root);
void activity_end(struct activity_span *span);
void activity_free(struct activity_span *span);

/* Of a span that has ended. The result belongs in a tail. */
ALLOCATES struct tail_activity *activity_on(const struct activity_span *span,
					    const struct cpuset *cpus);
