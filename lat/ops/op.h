/*
 * An operation: something whose cost `ctxbench ops` measures. It is defined in lat/timed/ops/ and
 * has a row in op.c. It only ever runs in a child process of its own, so it closes nothing.
 */
#pragma once

#include "lat/ring/ring.h"

/* A loop does its operation this many times in a row, with no branch back between them. */
#define OP_BATCH 32U

/* What open() leaves for the loop. Starts as { 0 }. */
struct op_state {
	int fd;
	int cpu;
	char *memory;
	size_t bytes;
};

struct op {
	const char *name;
	const char *lacking; /* why this build cannot do it; then there is no loop */
	bool watched;	     /* whether it makes a system call is a question, and worth a proof */

	/* Optional and untimed: once, and before each call of loop(). */
	int (*open)(struct op_state *state, struct error *err);
	int (*rewind)(struct op_state *state, uint64_t batches, struct error *err);

	/* Timed; 0 or -errno. */
	int (*loop)(struct op_state *state, uint64_t batches);
};

extern const struct op add_op, cached_cpu_op, indirect_call_op, cycle_counter_op, clock_vdso_op,
	gettimeofday_op, clock_syscall_op, sched_getcpu_op, getcpu_vdso_op, getcpu_syscall_op,
	rdtscp_op, rdpid_op, cpuid_op, numa_node_of_cpu_op, getpid_syscall_op, getpid_libc_op,
	getppid_op, getpid_seccomp_op, read_1_op, write_null_op, page_fault_op, read_each_op,
	readv_op, mmap_op, io_uring_op;

/* These have no loop: a ring of two measures them. The second is for budgets, and in no table. */
extern const struct op context_switch_op, thread_switch_op;

static inline bool op_is_switch(const struct op *op)
{
	return op == &context_switch_op || op == &thread_switch_op;
}

/* The table, in the order shown. Past its end, op_name() and op_at() give NULL. */
choice_names op_name;
const struct op *op_at(size_t index);
const char *op_group(const struct op *op);

int op_open(const struct op *op, struct op_state *state, struct error *err);

/* Rewinds and loops. With `elapsed_ns` NULL, it does not touch the clock. */
int op_repeat(const struct op *op, struct op_state *state, uint64_t batches, uint64_t *elapsed_ns,
	      struct error *err);

/* The next two try it in a throwaway child, which it may well kill. */

/*
 * 0 if it works; -EOPNOTSUPP, with the reason, if this build, CPU, kernel or sandbox lacks it;
 * -EINTR if program_interrupted(); another -errno if no child could be started.
 */
int try_op_run(const struct op *op, struct error *err);

/*
 * Runs it under a seccomp filter that traps every system call. Returns 1 if it made one, 0 if it
 * made none and a deliberate one was then trapped, and as try_op_run() does if there is no proof.
 */
int try_op_makes_system_call(const struct op *op, struct error *err);

/*
 * The next two time an operation that try_op_run() has passed. The one member of a ring does it, so
 * pinning, Ctrl-C, Ctrl-Z and starvation are the ring's concern. Each returns as ring_run() does.
 */

/* Adds one run to `log`. `spec` has one member. */
int timing_run(const struct ring_spec *spec, const struct op *op, struct run_log *log,
	       struct member_report *report, struct error *err);

/* The rate of the counter that `cycle-counter` reads, against the clock. NaN if it stands still. */
int timing_counter_hz(const struct ring_spec *spec, double *hz, struct error *err);

/* To be cast to the function's real type. */
typedef void vdso_function(void);

/* Without dlopen(), which a static program lacks. NULL if the vDSO has no such function. */
vdso_function *vdso_find(const char *name);
