/* What went on beside a latency test, as far as /proc and /sys show it to any user. */
#pragma once

#include "envcheck/host/activity.h"
#include "harness/measure/budget/tasks.h"
#include "results/model/latency.h"

/* Once it has ended, each part holds its rise. One that the host does not show is empty. */
struct activity_span {
	struct sysroot *root;
	struct host_activity host;
	struct interrupts softirqs;
	struct polling tasks;
};

void activity_begin(struct activity_span *span, struct sysroot *root, const struct cpuset *cpus);
void activity_end(struct activity_span *span);
void activity_free(struct activity_span *span);

/* Of a span that has ended, for a document. */
ALLOCATES struct cpu_activity *activity_on(const struct activity_span *span,
					   const struct cpuset *cpus);

/* The least time for which the CPU was idle during a test of `test_ns` within that span. */
double activity_idle_ns(const struct activity_span *span, int cpu, double test_ns);
