/* neighbour: a process on another CPU of the members' last cache streams through memory. */
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "common/child.h"
#include "common/cli/program.h"
#include "common/clock.h"
#include "common/host/affinity.h"
#include "common/host/host_files.h"
#include "harness/plan/placement.h"
#include "harness/with/with.h"
#include "lat/ring/ring.h"

/* Twice the last cache, within these bounds: the buffer is filled anew for every run. */
#define LEAST_BYTES (32 * MIB)
#define MOST_BYTES (256 * MIB)
#define STEP_BYTES ((size_t)(256 * KIB))
#define START_POLL_NS (200 * NS_PER_US)
#define START_LIMIT_NS (10 * NS_PER_S)
#define LEAST_CPU_SHARE 0.8

/* In shared memory. */
struct neighbour {
	_Atomic uint64_t cpu_ns; /* its own CPU time, as it last read it; 0 until it streams */
	pid_t pid;
	int cpu;
	size_t bytes;
	uint64_t opened_ns;
	uint64_t opened_cpu_ns;
	double cpu_share; /* that it had while the ring was timed */
};

static struct cpuset related(const struct with_use *use, const struct cpuset *among,
			     enum placement relation)
{
	const struct topology *topology = &use->machine->topology;
	struct cpuset found = { 0 };

	cpuset_for_each(cpu, among) {
		bool wanted = false, shares_core = false;

		cpuset_for_each(member, &use->cpus) {
			wanted |= placement_relation(topology, cpu, member) == relation;
			shares_core |= placement_relation(topology, cpu, member) == PLACEMENT_SMT;
		}
		if (wanted && !cpuset_has(&use->cpus, cpu) &&
		    shares_core == (relation == PLACEMENT_SMT))
			cpuset_add(&found, cpu);
	}
	return found;
}

/* Another core rather than an SMT sibling; and beyond the candidates, no reserved CPU. */
static int choose_cpu(const struct with_use *use, int *cpu, struct error *err)
{
	static const enum placement relations[] = { PLACEMENT_SAME_LLC, PLACEMENT_SMT };
	const struct topology *topology = &use->machine->topology;
	const struct cpuset others = cpuset_minus(&topology->permitted, &topology->reserved);
	const struct cpuset spare = cpuset_minus(&use->machine->candidates, &use->machine->taken);
	const struct cpuset *const pools[] = { &spare, &others };

	if (cpuset_is_empty(&use->cpus))
		return error_set(
			err, -EOPNOTSUPP,
			"unpinned members have no cache of their own to share with a neighbour");
	for (size_t i = 0; i < COUNT_OF(relations) * COUNT_OF(pools); i++) {
		const struct cpuset found =
			related(use, pools[i % COUNT_OF(pools)], relations[i / COUNT_OF(pools)]);

		*cpu = topology_best_cpu(topology, &found);
		if (*cpu != CPU_NONE)
			return 0;
	}
	return error_set(err, -EOPNOTSUPP,
			 "no other CPU that can be used shares the members' last-level cache");
}

static size_t buffer_bytes(struct sysroot *root, int cpu)
{
	uint64_t caches[TOPOLOGY_CACHE_LEVELS];
	uint64_t bytes = LEAST_BYTES;

	topology_read_caches(root, cpu, caches);
	for (size_t level = 0; level < COUNT_OF(caches); level++)
		bytes = MAX(bytes, 2 * caches[level]);
	return (size_t)MIN(bytes, MOST_BYTES) / STEP_BYTES * STEP_BYTES;
}

static int check(const struct with_use *use, struct error *err)
{
	const int64_t available_bytes = meminfo_available_bytes(sysroot_files(use->machine->root));
	int cpu;

	if (choose_cpu(use, &cpu, err) < 0)
		return -EOPNOTSUPP;

	const size_t bytes = buffer_bytes(use->machine->root, cpu);

	if (available_bytes >= 0 && bytes > (uint64_t)available_bytes / 2)
		return error_set(
			err, -EOPNOTSUPP,
			"the neighbour needs %zu MiB, which is over half of the available memory",
			bytes / (size_t)MIB);
	return 0;
}

static int stream(const void *context)
{
	struct neighbour *neighbour = (struct neighbour *)context;
	const size_t bytes = neighbour->bytes;
	char *buffer =
		mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	prctl(PR_SET_NAME, "ctx-neighbour");
	if (buffer == MAP_FAILED || affinity_pin(neighbour->cpu, NULL) < 0)
		return EXIT_FAILURE;
	madvise(buffer, bytes, MADV_HUGEPAGE);
	extra_work_stream(buffer, bytes);
	for (size_t offset = 0;; offset = (offset + STEP_BYTES) % bytes) {
		extra_work_stream(buffer + offset, STEP_BYTES);
		neighbour->cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	}
}

static int await_streaming(struct neighbour *neighbour, struct error *err)
{
	const uint64_t end_ns = program_running_ns() + START_LIMIT_NS;

	while (!neighbour->cpu_ns) {
		if (program_interrupted())
			return error_set(err, -EINTR, "interrupted");
		if (waitpid(neighbour->pid, NULL, WNOHANG) > 0)
			neighbour->pid = 0;
		if (!neighbour->pid || program_running_ns() > end_ns)
			return error_set(err, -EBUSY, "the neighbour could not start on CPU %d",
					 neighbour->cpu);
		clock_sleep_ns(START_POLL_NS);
	}
	return 0;
}

static int start(struct with_use *use, struct error *err)
{
	struct neighbour *neighbour = use->state = shared_map(1, sizeof(*neighbour), err);

	if (!neighbour)
		return -ENOMEM;
	if (choose_cpu(use, &neighbour->cpu, err) < 0)
		return -EOPNOTSUPP;

	const struct cpuset chosen = cpuset_of(neighbour->cpu);
	const struct cpuset sibling = related(use, &chosen, PLACEMENT_SMT);

	neighbour->bytes = buffer_bytes(use->machine->root, neighbour->cpu);
	neighbour->pid = child_start(stream, neighbour);
	if (neighbour->pid < 0)
		return error_cause(err, neighbour->pid, "starting the neighbour");
	use->load = cpuset_is_empty(&sibling) ? LOAD_ON_OTHER_CORE : LOAD_ON_SAME_CORE;
	return await_streaming(neighbour, err);
}

static void stop(struct with_use *use)
{
	struct neighbour *neighbour = use->state;

	if (neighbour && neighbour->pid > 0) {
		kill(neighbour->pid, SIGKILL);
		child_reap(neighbour->pid);
	}
	shared_unmap(neighbour);
}

static int note_start(void *context, unsigned task, UNUSED const struct working_set *set,
		      UNUSED struct error *err)
{
	struct neighbour *neighbour = ((struct with_use *)context)->state;

	if (task == 0) {
		neighbour->opened_ns = clock_now_ns();
		neighbour->opened_cpu_ns = neighbour->cpu_ns;
	}
	return 0;
}

static int note_end(void *context, unsigned task, UNUSED const struct working_set *set,
		    UNUSED struct error *err)
{
	struct neighbour *neighbour = ((struct with_use *)context)->state;

	if (task == 0)
		neighbour->cpu_share = (double)(neighbour->cpu_ns - neighbour->opened_cpu_ns) /
				       (double)(clock_now_ns() - neighbour->opened_ns);
	return 0;
}

static double short_cpu_share(const struct with_use *use)
{
	const struct neighbour *neighbour = use->state;

	return neighbour->opened_ns && neighbour->cpu_share < LEAST_CPU_SHARE ? neighbour->cpu_share
									      : NAN;
}

const struct with_kind with_neighbour = {
	"neighbour",
	.check = check,
	.open = start,
	.close = stop,
	.hook = { .open = note_start, .close = note_end },
	.short_cpu_share = short_cpu_share,
};
