/* Measuring operations into job->result.doc.ops: begin, add each one, measure. */
#pragma once

#include "harness/invocation/job.h"
#include "lat/ops/op.h"

extern const struct rule_defaults ops_defaults;

/* Chooses the one CPU, and begins the job on it. */
int ops_begin(struct job *job, struct error *err);

/* Tries the operation, and appends its record: planned, or skipped with the reason. */
int ops_add(struct job *job, const struct op *op, struct error *err);

/*
 * Measures the planned ones until they are steady. With `multiples`, also `add` and
 * `getpid-syscall` where they were not added: those serve as references, and get no record.
 * Returns as job_converge() does.
 */
int ops_measure(struct job *job, bool multiples, struct error *err);

/* NULL if it was not added. The result lasts until the next ops_add(). */
const struct op_result *ops_find(const struct document *doc, const struct op *op);

/* Whether the CPU says that it runs under a hypervisor. */
enum guest {
	GUEST_UNKNOWN,
	GUEST_NO,
	GUEST_YES,
};

/* Reads nothing but its arguments. Adds each finding for which doc->ops hold the evidence. */
void findings_draw(struct document *doc, enum guest guest);
