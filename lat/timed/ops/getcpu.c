/* Ways to ask which CPU, and which NUMA node, the caller is on. */
#include <numa.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lat/timed/ops/repeat.h"

typedef long getcpu_function(unsigned *cpu, unsigned *node, void *unused);

static getcpu_function *vdso_getcpu;

static int libc_loop(UNUSED struct op_state *state, uint64_t batches)
{
	OP_REPEAT_CHECKED(batches, sched_getcpu() < 0);
	return 0;
}

static int vdso_open(UNUSED struct op_state *state, struct error *err)
{
	vdso_getcpu = (getcpu_function *)vdso_find("__vdso_getcpu");
	return vdso_getcpu ? 0 : error_set(err, -EOPNOTSUPP, "there is no __vdso_getcpu here");
}

static int vdso_loop(UNUSED struct op_state *state, uint64_t batches)
{
	getcpu_function *const call = vdso_getcpu;
	unsigned cpu, node;

	OP_REPEAT(batches, const long rc = call(&cpu, &node, NULL); if (rc < 0) return (int)rc);
	return 0;
}

static int syscall_loop(UNUSED struct op_state *state, uint64_t batches)
{
	unsigned cpu, node;

	OP_REPEAT_CHECKED(batches, syscall(SYS_getcpu, &cpu, &node, NULL) < 0);
	return 0;
}

static int node_open(struct op_state *state, struct error *err)
{
	if (numa_available() < 0 || access("/sys/devices/system/node", R_OK) < 0)
		return error_set(err, -EOPNOTSUPP, "libnuma finds no NUMA support here");
	state->cpu = sched_getcpu();
	return 0;
}

static int node_loop(struct op_state *state, uint64_t batches)
{
	OP_REPEAT_CHECKED(batches, numa_node_of_cpu(state->cpu) < 0);
	return 0;
}

const struct op sched_getcpu_op = { .name = "sched-getcpu", .watched = true, .loop = libc_loop };
const struct op getcpu_vdso_op = {
	.name = "getcpu-vdso",
	.watched = true,
	.open = vdso_open,
	.loop = vdso_loop,
};
const struct op getcpu_syscall_op = { .name = "getcpu-syscall", .loop = syscall_loop };
const struct op numa_node_of_cpu_op = {
	.name = "numa-node-of-cpu",
	.open = node_open,
	.loop = node_loop,
};
