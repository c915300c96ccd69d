#include "lat/ops/op.h"

#include "common/clock.h"

const struct op context_switch_op = { .name = "context-switch" };
const struct op thread_switch_op = { .name = "thread-switch" };

static const struct {
	const struct op *op;
	const char *group;
} table[] = {
	{ &add_op, "user-space" },
	{ &cached_cpu_op, "user-space" },
	{ &indirect_call_op, "user-space" },
	{ &cycle_counter_op, "clocks" },
	{ &clock_vdso_op, "clocks" },
	{ &gettimeofday_op, "clocks" },
	{ &clock_syscall_op, "clocks" },
	{ &sched_getcpu_op, "cpu-identity" },
	{ &getcpu_vdso_op, "cpu-identity" },
	{ &getcpu_syscall_op, "cpu-identity" },
	{ &rdtscp_op, "cpu-identity" },
	{ &rdpid_op, "cpu-identity" },
	{ &cpuid_op, "cpu-identity" },
	{ &numa_node_of_cpu_op, "cpu-identity" },
	{ &getpid_syscall_op, "system-calls" },
	{ &getpid_libc_op, "system-calls" },
	{ &getppid_op, "system-calls" },
	{ &getpid_seccomp_op, "system-calls" },
	{ &read_1_op, "system-calls" },
	{ &write_null_op, "system-calls" },
	{ &page_fault_op, "memory" },
	{ &read_each_op, "batching" },
	{ &readv_op, "batching" },
	{ &mmap_op, "batching" },
	{ &io_uring_op, "batching" },
	{ &context_switch_op, "scheduler" },
};

const struct op *op_at(size_t index)
{
	return index < COUNT_OF(table) ? table[index].op : NULL;
}

const char *op_name(size_t index)
{
	return index < COUNT_OF(table) ? table[index].op->name : NULL;
}

const char *op_group(const struct op *op)
{
	for (size_t i = 0; i < COUNT_OF(table); i++)
		if (table[i].op == op)
			return table[i].group;
	return NULL;
}

int op_open(const struct op *op, struct op_state *state, struct error *err)
{
	*state = (struct op_state){ 0 };
	if (op->lacking)
		return error_set(err, -EOPNOTSUPP, "%s", op->lacking);
	return op->open ? op->open(state, err) : 0;
}

int op_repeat(const struct op *op, struct op_state *state, uint64_t batches, uint64_t *elapsed_ns,
	      struct error *err)
{
	int rc = op->rewind ? op->rewind(state, batches, err) : 0;

	if (rc < 0)
		return rc;

	const uint64_t start_ns = elapsed_ns ? clock_now_ns() : 0;

	rc = op->loop(state, batches);
	if (elapsed_ns)
		*elapsed_ns = clock_now_ns() - start_ns;
	if (rc < 0)
		return error_cause(err, rc, "the call fails here");
	return rc;
}
