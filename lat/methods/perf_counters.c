#include "lat/methods/perf_counters.h"

#include <glob.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/host/affinity.h"
#include "common/host/host_files.h"
#include "lat/ring/leader.h"
#include "lat/ring/ring.h"

#define PMU_DEVICES "/sys/bus/event_source/devices"
#define PMU_TYPE_SHIFT 32 /* in the config of a hardware event; older headers lack it */
#define WARM_UP_NS (5 * NS_PER_MS)
#define READ_MISSES(cache) \
	((cache) | PERF_COUNT_HW_CACHE_OP_READ << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

static const struct {
	const char *name;
	uint32_t type;
	uint64_t config;
} events[COUNTING_EVENTS] = {
	{ "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ "dtlb-misses", PERF_TYPE_HW_CACHE, READ_MISSES(PERF_COUNT_HW_CACHE_DTLB) },
	{ "itlb-misses", PERF_TYPE_HW_CACHE, READ_MISSES(PERF_COUNT_HW_CACHE_ITLB) },
	{ "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ "switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
};

/* In shared memory, one for each task. The last two fields are a leader's. */
struct meter {
	int fds[COUNTING_EVENTS]; /* or a refusal */
	struct event_count counts[COUNTING_EVENTS];
	uint64_t hops;
	double hop_ns;
};

struct metering {
	struct meter *meters;
	double least_ns;
};

const char *perf_counters_event_name(size_t index)
{
	return index < COUNTING_EVENTS ? events[index].name : NULL;
}

int perf_open(struct perf_event_attr *attr, int task_or_cgroup, int cpu, unsigned long flags)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
	attr->size = sizeof(*attr);

	const long fd = syscall(SYS_perf_event_open, attr, task_or_cgroup, cpu, -1,
				flags | PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0)
		return (int)fd;
	if (errno == ENOENT || errno == ENODEV || errno == ENOSYS || errno == EINVAL)
		return -EOPNOTSUPP;
	return errno == EPERM ? -EACCES : error_code();
}

/* Only the PMUs of cores have a file "cpus". */
int perf_core_pmu(const char *devices, const struct cpuset *cpus)
{
	SCOPED_FREE char *pattern = alloc_printf("%s/*/cpus", devices);
	SCOPED(globfree) glob_t found = { 0 };

	if (glob(pattern, 0, NULL, &found) != 0 || found.gl_pathc < 2)
		return 0;
	for (char **path = found.gl_pathv; *path; path++) {
		SCOPED_FREE char *type_path =
			alloc_printf("%.*s/type", (int)(strrchr(*path, '/') - *path), *path);
		SCOPED_FREE char *list = NULL;
		SCOPED_FREE char *type = NULL;
		struct cpuset its;

		if (host_files_live.read(NULL, *path, &list, NULL) == 0 &&
		    cpuset_parse_list(list, CPU_NONE, &its, NULL) == 0 &&
		    cpuset_is_subset(cpus, &its) &&
		    host_files_live.read(NULL, type_path, &type, NULL) == 0)
			return (int)strtol(type, NULL, 10);
	}
	return -EOPNOTSUPP;
}

/*
 * The kernel is never excluded to get past a refusal: a switch happens nowhere else. Without its
 * PMU, a hardware event would count on one class of core only, and seem to have been multiplexed.
 */
static int open_event(size_t index, int pmu)
{
	struct perf_event_attr attr = {
		.type = events[index].type,
		.config = events[index].config,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = true,
	};

	if (attr.type != PERF_TYPE_SOFTWARE) {
		if (pmu < 0)
			return pmu;
		attr.config |= (uint64_t)pmu << PMU_TYPE_SHIFT;
	}
	return perf_open(&attr, 0, -1, 0);
}

static int open_meter(void *context, unsigned task, UNUSED const struct working_set *set,
		      struct error *err)
{
	struct meter *meter = &((struct metering *)context)->meters[task];
	struct cpuset cpus;
	const int rc = affinity_get(&cpus, err);

	if (rc < 0)
		return rc;

	const int pmu = perf_core_pmu(PMU_DEVICES, &cpus);

	for (size_t i = 0; i < COUNTING_EVENTS; i++) {
		const int fd = meter->fds[i] = open_event(i, pmu);

		if (fd < 0 && fd != -EACCES && fd != -EOPNOTSUPP)
			return error_cause(err, fd, "opening the counter '%s'", events[i].name);
	}
	return 0;
}

/* One call for all of this thread's counters, so that they cover the same work. */
static int start_meter(UNUSED void *context, UNUSED unsigned task,
		       UNUSED const struct working_set *set, UNUSED struct error *err)
{
	prctl(PR_TASK_PERF_EVENTS_ENABLE, 0, 0, 0, 0);
	return 0;
}

static int read_meter(void *context, unsigned task, UNUSED const struct working_set *set,
		      struct error *err)
{
	struct meter *meter = &((struct metering *)context)->meters[task];

	prctl(PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0);
	for (size_t i = 0; i < COUNTING_EVENTS; i++)
		if (meter->fds[i] >= 0 &&
		    read(meter->fds[i], &meter->counts[i], sizeof(meter->counts[i])) < 0)
			return error_errno(err, "reading the counter '%s'", events[i].name);
	return 0;
}

static void lead(struct leader *leader, void *context)
{
	const struct metering *metering = context;
	const unsigned members = leader_spec(leader)->members;
	struct meter *meter = &metering->meters[leader_ring(leader) * members];

	leader_warm_up(leader, WARM_UP_NS);

	const uint64_t laps = leader_interval_laps(leader, metering->least_ns);

	leader_open_window(leader);
	meter->hop_ns = (double)leader_time_laps(leader, laps) / (double)(laps * members);
	meter->hops = leader_close_window(leader);
}

/* A sum that lacked some members would be too low, so one refusal stands for all. */
static void add_meter(struct counting *counting, const struct meter *meter, unsigned rings)
{
	counting->hops += meter->hops;
	counting->hop_ns += meter->hop_ns / rings;
	for (size_t i = 0; i < COUNTING_EVENTS; i++) {
		if (meter->fds[i] < 0)
			counting->refusals[i] = meter->fds[i];
		counting->events[i].count += meter->counts[i].count;
		counting->events[i].enabled_ns += meter->counts[i].enabled_ns;
		counting->events[i].running_ns += meter->counts[i].running_ns;
	}
}

int perf_counters_run(const struct ring_spec *spec, double least_ns, struct counting *counting,
		      struct member_report *reports, struct error *err)
{
	struct metering metering = { shared_map(ring_tasks(spec), sizeof(struct meter), err),
				     least_ns };
	const struct member_hook hook = {
		.ready = open_meter,
		.open = start_meter,
		.close = read_meter,
		.context = &metering,
		.next = spec->hooks,
	};
	struct ring_spec metered = *spec;

	if (!metering.meters)
		return -ENOMEM;
	metered.hooks = &hook;

	const int rc = ring_run(&metered, &(struct ring_pass){ lead, &metering }, reports, err);

	*counting = (struct counting){ 0 };
	for (unsigned task = 0; rc == 0 && task < ring_tasks(spec); task++)
		add_meter(counting, &metering.meters[task], spec->rings);
	shared_unmap(metering.meters);
	return rc;
}
