#include "envcheck/host/activity.h"

#include <fcntl.h>
#include <sched.h>

#include "common/clock.h"
#include "common/parse.h"

#define MSR_SMI_COUNT 0x34

/* -1 if unknown. */
static int64_t sample_counter(struct sysroot *root, const char *moment, const char *path)
{
	uint64_t count = 0;
	SCOPED_FREE char *text = NULL;
	const bool known = sysroot_sample(root, moment, path, &text, NULL) == 0 &&
			   parse_count(text, 0, INT64_MAX, &count, NULL) == 0;

	return known ? (int64_t)count : -1;
}

static int64_t sample_entries(struct sysroot *root, const char *moment, int cpu, int state)
{
	SCOPED_FREE char *path = alloc_printf(SYS_CPU "/cpu%d/cpuidle/state%d/usage", cpu, state);

	return sample_counter(root, moment, path);
}

int64_t host_activity_throttles(struct sysroot *root, const char *moment, int cpu)
{
	static const char *const counters[] = { "core_throttle", "package_throttle",
						"core_power_limit", "package_power_limit" };
	int64_t total = -1;

	for (size_t i = 0; i < COUNT_OF(counters); i++) {
		SCOPED_FREE char *path =
			alloc_printf(SYS_CPU "/cpu%d/thermal_throttle/%s_count", cpu, counters[i]);
		const int64_t count = sample_counter(root, moment, path);

		if (count >= 0)
			total = MAX(total, 0) + MIN(count, UINT32_MAX);
	}
	return total;
}

/* An SMI stops every CPU. Reading the one that we are on interrupts no other. */
static int observe_smis(UNUSED const void *context, struct text *out)
{
	SCOPED_FREE char *path = alloc_printf("/dev/cpu/%d/msr", sched_getcpu());
	SCOPED_CLOSE const int fd = open(path, O_RDONLY | O_CLOEXEC);
	uint64_t value;

	if (fd < 0 || pread(fd, &value, sizeof(value), MSR_SMI_COUNT) != sizeof(value))
		return -ENOENT;
	text_add(out, "%u\n", (uint32_t)value);
	return 0;
}

/* -1 if unknown. */
static int64_t sample_smis(struct sysroot *root, const char *finding)
{
	uint64_t count = 0;
	const int rc =
		sysroot_observe_count(root, finding, observe_smis, NULL, UINT32_MAX, &count, NULL);

	return rc < 0 ? -1 : (int64_t)count;
}

static int observe_length(const void *length_ns, struct text *out)
{
	text_add(out, "%llu\n", (unsigned long long)*(const uint64_t *)length_ns);
	return 0;
}

/* A capture keeps it. An older one is taken to have slept for just as long as it meant to. */
static double length_in_seconds(struct sysroot *root, uint64_t measured_ns)
{
	uint64_t length_ns = 0;

	sysroot_observe_count(root, "window-ns", observe_length, &measured_ns, INT64_MAX,
			      &length_ns, NULL);
	return (double)(length_ns ? length_ns : HOST_ACTIVITY_NS) / NS_PER_S;
}

static void finish_idle(struct sysroot *root, struct host_activity *activity)
{
	size_t kept = 0;

	for (size_t i = 0; i < activity->entered.count; i++) {
		struct idle_usage usage = activity->entered.items[i];

		usage.entries =
			sample_entries(root, "after", usage.cpu, usage.state) - usage.entries;
		if (usage.entries > 0)
			activity->entered.items[kept++] = usage;
	}
	activity->entered.count = kept;
}

static void subtract_times(struct cpu_times *after, const struct cpu_times *before)
{
	for (size_t cpu = 0; cpu < after->count; cpu++) {
		const struct cpu_time now = after->items[cpu];
		const struct cpu_time then =
			cpu < before->count && before->items[cpu].total ? before->items[cpu] : now;

		after->items[cpu] = (struct cpu_time){ now.busy - MIN(then.busy, now.busy),
						       now.steal - MIN(then.steal, now.steal),
						       now.total - MIN(then.total, now.total) };
	}
}

/* CPU time is sampled innermost, so that our own reading is not taken for load. */
void host_activity_begin(struct sysroot *root, const struct cpuset *watched,
			 struct host_activity *activity)
{
	*activity =
		(struct host_activity){ .smis_since_boot = sample_smis(root, "before/smi-count") };
	activity->watched = *watched;
	cpuset_for_each(cpu, watched) {
		int64_t entries;

		LIST_ADD(activity->throttles_before, host_activity_throttles(root, "before", cpu));
		for (int state = 0; (entries = sample_entries(root, "before", cpu, state)) >= 0;
		     state++)
			*LIST_PUSH(activity->entered) = (struct idle_usage){ cpu, state, entries };
	}
	activity->interrupts_rc =
		interrupts_read(root, "before", &activity->interrupts, &activity->interrupts_err);
	activity->began_ns = clock_now_ns();
	activity->times_rc = proc_stat_read(root, "before", &activity->times, &activity->times_err);
}

void host_activity_end(struct sysroot *root, struct host_activity *activity)
{
	SCOPED(interrupts_free) struct interrupts interrupts = activity->interrupts;
	const struct cpu_times times = activity->times;
	const int64_t smis = activity->smis_since_boot;
	const int64_t *throttles = activity->throttles_before.items;

	activity->interrupts = (struct interrupts){ 0 };
	activity->times = (struct cpu_times){ 0 };
	if (activity->times_rc == 0)
		activity->times_rc =
			proc_stat_read(root, "after", &activity->times, &activity->times_err);
	if (activity->interrupts_rc == 0)
		activity->interrupts_rc = interrupts_read(root, "after", &activity->interrupts,
							  &activity->interrupts_err);
	activity->seconds = length_in_seconds(root, clock_now_ns() - activity->began_ns);
	finish_idle(root, activity);
	cpuset_for_each(cpu, &activity->watched) {
		if (*throttles >= 0 && host_activity_throttles(root, "after", cpu) > *throttles)
			cpuset_add(&activity->throttled, cpu);
		throttles++;
	}
	activity->smis_since_boot = sample_smis(root, "after/smi-count");
	activity->smis = smis < 0 || activity->smis_since_boot < smis
				 ? -1
				 : activity->smis_since_boot - smis;
	subtract_times(&activity->times, &times);
	interrupts_subtract(&activity->interrupts, &interrupts);
	free(times.items);
}

void host_activity_sample(struct sysroot *root, const struct cpuset *watched,
			  struct host_activity *activity)
{
	host_activity_begin(root, watched, activity);
	if (sysroot_is_live(root))
		clock_sleep_ns(HOST_ACTIVITY_NS);
	host_activity_end(root, activity);
}

void host_activity_free(struct host_activity *activity)
{
	interrupts_free(&activity->interrupts);
	free(activity->times.items);
	free(activity->entered.items);
	free(activity->throttles_before.items);
	*activity = (struct host_activity){ 0 };
}

struct cpu_time host_activity_time_of(const struct host_activity *activity, int cpu)
{
	return (size_t)cpu < activity->times.count ? activity->times.items[cpu]
						   : (struct cpu_time){ 0 };
}

struct cpu_time host_activity_time_on(const struct host_activity *activity,
				      const struct cpuset *cpus)
{
	struct cpu_time sum = { 0 };

	cpuset_for_each(cpu, cpus) {
		const struct cpu_time time = host_activity_time_of(activity, cpu);

		sum.busy += time.busy;
		sum.steal += time.steal;
		sum.total += time.total;
	}
	return sum;
}

static int compare_usage(const void *first, const void *second)
{
	const struct idle_usage *a = first;
	const struct idle_usage *b = second;

	return a->cpu != b->cpu ? a->cpu - b->cpu : a->state - b->state;
}

bool host_activity_entered(const struct host_activity *activity, int cpu, int state)
{
	const struct idle_usage key = { .cpu = cpu, .state = state };

	return LIST_SEARCH(activity->entered, &key, compare_usage);
}
