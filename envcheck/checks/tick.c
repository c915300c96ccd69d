#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "common/child.h"
#include "common/clock.h"
#include "common/host/affinity.h"
#include "common/host/sched_policy.h"
#include "common/parse.h"
#include "envcheck/check/check.h"
#include "envcheck/host/activity.h"

/* It has a line "CPU INTERRUPTS_A_SECOND" for each CPU that was tried, and then "end". */
#define FINDING "busy-tick"
#define MOST_NAPS 500U		   /* of 1 ms, in one wait for the children */
#define SETTLE_NS (20 * NS_PER_MS) /* the tick stops at its next firing */
#define COUNT_NS (80 * NS_PER_MS)

/* In memory that the children share. */
struct spinner {
	_Alignas(128) atomic_uint turns;
	atomic_bool has_left; /* or it gets no CPU time */
	unsigned turns_before;
	pid_t pid;
	int cpu;
};

/* Any other task that wakes preempts it at once. It makes no system call while it spins. */
static int spin(const void *context)
{
	struct spinner *spinner = (struct spinner *)context;

	if (sched_set(SCHED_IDLE, 0) == 0 && affinity_pin(spinner->cpu, NULL) == 0)
		for (;;)
			atomic_fetch_add_explicit(&spinner->turns, 1, memory_order_relaxed);
	spinner->has_left = true;
	return 0;
}

/* A hypervisor may leave a CPU standing for longer than the count takes. */
static void await_turns(struct spinner *spinners, size_t count)
{
	unsigned naps = 0;

	for (size_t i = 0; i < count; i++)
		spinners[i].turns_before = spinners[i].turns;
	for (struct spinner *spinner = spinners; spinner < spinners + count; spinner++)
		while (spinner->pid > 0 && !spinner->has_left &&
		       spinner->turns == spinner->turns_before) {
			if (naps++ < MOST_NAPS)
				clock_sleep_ns(NS_PER_MS);
			else
				spinner->has_left = true;
		}
}

/* It is brought to our CPUs to die, since a real-time task may have taken its own for good. */
static void stop(const struct spinner *spinner)
{
	struct cpuset ours;

	if (spinner->pid <= 0)
		return;
	kill(spinner->pid, SIGKILL);
	if (affinity_get(&ours, NULL) == 0)
		sched_setaffinity(spinner->pid, sizeof(ours.words), (const cpu_set_t *)ours.words);
	child_reap(spinner->pid);
}

static int count_ticks(struct spinner *spinners, size_t count, struct text *out)
{
	SCOPED(interrupts_free) struct interrupts before;
	SCOPED(interrupts_free) struct interrupts after = { 0 };

	clock_sleep_ns(SETTLE_NS);
	await_turns(spinners, count);

	int rc = interrupts_read(sysroot_live(), NULL, &before, NULL);
	const uint64_t start_ns = clock_now_ns();

	clock_sleep_ns(COUNT_NS);
	await_turns(spinners, count);
	if (rc == 0)
		rc = interrupts_read(sysroot_live(), NULL, &after, NULL);

	const double seconds = (double)(clock_now_ns() - start_ns) / NS_PER_S;

	interrupts_subtract(&after, &before);
	for (size_t i = 0; rc == 0 && i < count; i++) {
		const int64_t ticks = interrupts_of_kind(&after, INTERRUPT_TIMER, spinners[i].cpu);

		if (ticks >= 0 && spinners[i].pid > 0 && !spinners[i].has_left)
			text_add(out, "%d %.0f\n", spinners[i].cpu, (double)ticks / seconds);
	}
	return rc;
}

static int observe(const void *cpus, struct text *out)
{
	const size_t count = cpuset_count(cpus);
	const size_t bytes = count * sizeof(struct spinner);
	struct spinner *spinners =
		mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct cpuset own;

	if (spinners == MAP_FAILED)
		return error_code();

	const bool has_left = affinity_leave(cpus, &own);

	for (unsigned i = 0; i < count; i++) {
		spinners[i].cpu = cpuset_nth(cpus, i);
		spinners[i].pid = child_start(spin, &spinners[i]);
	}
	await_turns(spinners, count);

	const int rc = count_ticks(spinners, count, out);

	for (size_t i = 0; i < count; i++)
		stop(&spinners[i]);
	if (has_left)
		affinity_set(&own, NULL);
	munmap(spinners, bytes);
	text_add(out, "end\n");
	return rc;
}

/*
 * Sets `per_second[cpu]` for each of `cpus` that was tried. The running host spins a SCHED_IDLE
 * child on each that it may use. -ENOENT in a tree that is no capture.
 */
static int busy_tick_try(struct sysroot *root, const struct cpuset *cpus, double *per_second,
			 struct error *err)
{
	bool ended = false;
	SCOPED_FREE char *text = NULL;
	const int rc = sysroot_observe(root, FINDING, observe, cpus, &text, err);

	for (char *lines = text, *next; !ended && (next = strsep(&lines, "\r\n"));) {
		const char *line = next;
		uint64_t cpu;
		uint64_t rate;

		ended = text_equal(line, "end");
		if (parse_digits(&line, &cpu) && cpuset_has(cpus, (int)MIN(cpu, LIMIT_CPUS)) &&
		    *line++ == ' ' && parse_digits(&line, &rate))
			per_second[cpu] = (double)rate;
	}
	return rc < 0 || ended ? rc : sysroot_cut_short(FINDING, err);
}

#define TICKING_PER_SECOND 50.0 /* half of the slowest tick */

/* A CPU that is busy already needs no task of ours, which would start its tick. */
static struct cpuset read_busy_cpus(const struct subject *subject, const struct cpuset *cpus,
				    double *per_second)
{
	const struct host_activity *activity = subject->activity;
	struct cpuset idle = { 0 };

	cpuset_for_each(cpu, cpus) {
		const struct cpu_time time = host_activity_time_of(activity, cpu);
		const int64_t ticks =
			interrupts_of_kind(&activity->interrupts, INTERRUPT_TIMER, cpu);

		if (2 * time.busy <= time.total)
			cpuset_add(&idle, cpu);
		else if (ticks >= 0)
			per_second[cpu] = (double)ticks / activity->seconds;
	}
	return idle;
}

static void judge_rates(const struct cpuset *cpus, const double *per_second,
			struct verdict *verdict)
{
	struct cpuset untried = { 0 };
	struct cpuset ticking = { 0 };
	double most = 0;

	cpuset_for_each(cpu, cpus) {
		if (isnan(per_second[cpu]))
			cpuset_add(&untried, cpu);
		else if (per_second[cpu] >= TICKING_PER_SECOND)
			cpuset_add(&ticking, cpu);
		most = fmax(most, per_second[cpu]);
	}
	if (!cpuset_is_empty(&untried))
		verdict_unshown(verdict, "no busy test task could be run on %s",
				verdict_cpus(verdict, &untried));
	if (!cpuset_is_empty(&ticking)) {
		verdict_add(verdict, CHECK_WARN,
			    "despite nohz_full, %s took up to %.0f timer interrupts a second while "
			    "busy",
			    verdict_blame(verdict, &ticking), most);
		verdict_remedy(verdict,
			       "find what keeps the tick: perf record -e timer:tick_stop -C %s",
			       verdict_list(verdict, &ticking));
	}
	verdict_else_pass(verdict, "stops when busy");
}

static void judge_tickless(const struct subject *subject, const struct cpuset *tickless,
			   struct verdict *verdict)
{
	const struct topology *topology = subject->topology;
	const struct cpuset cpus = cpuset_and(tickless, &subject->targets);
	const struct cpuset all = cpuset_and(tickless, &topology->online);
	SCOPED_FREE double *per_second = alloc_zeroed(topology->cpu_count, sizeof(*per_second));
	struct error err;

	for (size_t cpu = 0; cpu < topology->cpu_count; cpu++)
		per_second[cpu] = NAN;

	const struct cpuset idle = read_busy_cpus(
		subject, sysroot_is_capturing(subject->root) ? &all : &cpus, per_second);

	if (!cpuset_is_empty(&idle))
		verdict_optional(verdict, busy_tick_try(subject->root, &idle, per_second, &err),
				 &err);
	judge_rates(&cpus, per_second, verdict);
}

/* A single change to the kernel's code, as when a tracer stops, sends each CPU a few IPIs. */
#define MANY_IPIS_PER_SECOND 250.0

/* True if a target takes too many. */
static bool judge_ipis(const struct subject *subject, enum interrupt_kind kind, char *name,
		       struct verdict *verdict)
{
	const struct host_activity *activity = subject->activity;
	const double limit = kind == INTERRUPT_TLB ? TICKING_PER_SECOND : MANY_IPIS_PER_SECOND;
	struct cpuset hit = { 0 };
	int64_t count = 0;
	double most = 0;

	cpuset_for_each(cpu, &subject->targets) {
		const int64_t own = interrupts_of_kind(&activity->interrupts, kind, cpu);
		const double per_second = (double)own / activity->seconds;

		if (own < 0)
			return false;
		count += own;
		if (per_second >= limit)
			cpuset_add(&hit, cpu);
		most = fmax(most, per_second);
	}
	verdict_list_irq(verdict, &(struct check_irq){ UNKNOWN_COUNT, name, NULL, count,
						       (double)count / activity->seconds });
	if (cpuset_is_empty(&hit))
		verdict_add(verdict, CHECK_PASS, "%.0f %s/s", (double)count / activity->seconds,
			    name);
	else
		verdict_add(verdict, CHECK_WARN, "%s took up to %.0f %s a second",
			    verdict_blame(verdict, &hit), most, name);
	return !cpuset_is_empty(&hit);
}

static void judge(const struct subject *subject, struct verdict *verdict)
{
	const struct tickless *tickless = &subject->boot.tickless;

	if (!verdict_needs_tickless(verdict))
		return;

	const struct cpuset ticking = cpuset_minus(&subject->targets, &tickless->cpus);

	if (!cpuset_is_empty(&ticking)) {
		verdict_add(verdict, CHECK_WARN, "the tick cannot stop on %s: %s",
			    verdict_blame(verdict, &ticking),
			    tickless->is_off ? "nohz=off" : "no nohz_full");
		if (tickless->is_off)
			verdict_remedy(verdict, "boot without nohz=off");
		else
			remedy_tickless(verdict);
	}
	if (cpuset_intersects(&tickless->cpus, &subject->targets))
		judge_tickless(subject, &tickless->cpus, verdict);

	const bool has_ipis = judge_ipis(subject, INTERRUPT_IPI, "IPIs", verdict);

	if (judge_ipis(subject, INTERRUPT_TLB, "TLB shootdowns", verdict))
		verdict_remedy(verdict,
			       "keep the other threads of the process on that CPU from calling "
			       "munmap, mprotect and madvise; also see the memory and numa checks");
	else if (has_ipis)
		verdict_remedy(verdict, "find what sends them: perf record -ag -e 'ipi:*'");
}

const struct check tick_check = {
	.id = "tick",
	.summary = "the tick stops under one busy task, and IPIs are rare",
	.why = "the tick interrupts a busy task 100 to 1,000 times a second",
	.needs_activity = true,
	.judge = judge,
};
