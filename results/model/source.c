#include "results/model/source.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "common/text.h"

CHOICE_NAMES(source_kind_name, "task", "irq", "ipi", "timer", "softirq", "workqueue", "nmi",
	     "outside");

#define STOP_THE_TICK                                                                              \
	"the tick stops only on a nohz_full CPU with one runnable task, and no perf event or CPU " \
	"timer"
#define STOP_THE_SENDER "stop the task that sets it off, while the work runs"
#define MOVE_THE_IRQ "write the housekeeping CPUs to its /proc/irq/N/smp_affinity_list"

/* The first row that matches counts, and the last of each kind matches any name. */
static const struct known_source known_sources[] = {
	{ SOURCE_TASK,
	  SOURCE_NAME_IDLE,
	  "throttling, which left it idle",
	  { "rt-throttling", "runtime" },
	  "sysctl kernel.sched_rt_runtime_us=-1   # or lift the cgroup's cpu.max" },
	{ SOURCE_TASK,
	  "irq/*",
	  "the IRQ thread ",
	  { "irq-affinity", "envcheck tune" },
	  MOVE_THE_IRQ },
	{ SOURCE_TASK,
	  "migration/*",
	  "the CPU stopper ",
	  { 0 },
	  "it runs for the soft-lockup watchdog, and when a task is moved or a module is loaded" },
	{ SOURCE_TASK, "kworker/* ksoftirqd/* ktimers/* rcuc/* irq_work/*", "the kernel thread " },
	{ SOURCE_TASK,
	  "*",
	  "the task ",
	  { "tasks", "taskset" },
	  "move it to the housekeeping CPUs, with taskset -apc" },

	{ SOURCE_IRQ, "*", "the IRQ ", { "irq-affinity", "envcheck tune" }, MOVE_THE_IRQ },

	{ SOURCE_IPI,
	  "do_sync_core",
	  "a kernel text patch",
	  { 0 },
	  "let nothing flip a static key while the work runs: tracing, perf, BPF, modules, "
	  "and the first or last socket with time stamps all do" },
	{ SOURCE_IPI,
	  "flush_tlb_func",
	  "a TLB shootdown",
	  { "memory", "transparent_hugepage" },
	  "let nothing unmap, protect or migrate the memory of a process on this CPU" },
	{ SOURCE_IPI,
	  "do_flush_tlb_all do_kernel_range_flush __cpa_flush_*",
	  "a TLB shootdown of kernel memory",
	  { 0 },
	  "let nothing free vmalloc memory while the work runs: BPF, seccomp, modules, and "
	  "tasks that end all do" },
	{ SOURCE_IPI,
	  "__rdmsr_* __wrmsr_*",
	  "an access to an MSR",
	  { 0 },
	  "keep turbostat, sensors and other readers of /dev/cpu/N/msr away from this CPU" },
	{ SOURCE_IPI,
	  "aperfmperf_*",
	  "a reading of its frequency",
	  { 0 },
	  "let nothing read /proc/cpuinfo or scaling_cur_freq while the work runs" },
	{ SOURCE_IPI,
	  "__perf_* remote_function",
	  "a perf event",
	  { 0 },
	  "keep perf and monitoring agents away from this CPU" },
	{ SOURCE_IPI,
	  "ipi_mb ipi_sync_core ipi_rseq",
	  "a call of membarrier()",
	  { 0 },
	  STOP_THE_SENDER },
	{ SOURCE_IPI, "rcu_*", "RCU", { 0 }, "boot with rcupdate.rcu_normal=1" },
	{ SOURCE_IPI,
	  "reschedule sched_ttwu_pending",
	  "the wake-up of another task",
	  { 0 },
	  "move the task that is woken, or stop the one that wakes it" },
	{ SOURCE_IPI, "irq_work", "deferred kernel work (irq_work), as when the tick restarts" },
	{ SOURCE_IPI, "call_function* IPI*", "an IPI of unknown purpose" },
	{ SOURCE_IPI, "*", "the IPI ", { 0 }, STOP_THE_SENDER },

	{ SOURCE_TIMER, SOURCE_NAME_TICK, "the tick", { "tick", "" }, STOP_THE_TICK },
	{ SOURCE_TIMER,
	  "local_timer arch_timer",
	  "its timer interrupt",
	  { "tick", "" },
	  STOP_THE_TICK },
	{ SOURCE_TIMER,
	  "hrtimer_wakeup process_timeout",
	  "the timer of a sleeping task",
	  { "tasks", "taskset" },
	  "move the task that sleeps on this CPU to the housekeeping CPUs" },
	{ SOURCE_TIMER,
	  "watchdog_timer_fn",
	  "the soft-lockup watchdog",
	  { "watchdogs", "soft" },
	  "write the housekeeping CPUs to /proc/sys/kernel/watchdog_cpumask" },
	{ SOURCE_TIMER,
	  "clocksource_watchdog tsc_sync_check_timer_fn",
	  "the TSC's watchdog",
	  { "watchdogs", "tsc=" },
	  "boot with tsc=reliable   # only if the TSC is known to be stable" },
	{ SOURCE_TIMER,
	  "mce_timer_fn",
	  "the poll for machine checks",
	  { "watchdogs", "check_interval" },
	  "echo 0 > /sys/devices/system/machinecheck/machinecheck0/check_interval" },
	{ SOURCE_TIMER,
	  "dl_task_timer dl_server_timer sched_rt_period_timer",
	  "the timer of RT throttling or of a deadline server",
	  { "rt-throttling", "runtime" } },
	{ SOURCE_TIMER, "*", "the timer ", { "timers", "timer_migration" } },

	{ SOURCE_SOFTIRQ,
	  "NET_RX NET_TX BLOCK",
	  "the softirq ",
	  { "irq-affinity", "rps" },
	  "move the device's IRQs, and its rps_cpus, to the housekeeping CPUs" },
	{ SOURCE_SOFTIRQ,
	  "RCU",
	  "the softirq ",
	  { "boot-params", "rcu_nocbs" },
	  "boot with this CPU in rcu_nocbs=" },
	{ SOURCE_SOFTIRQ, "SCHED", "the softirq ", { "isolation", "isolcpus" } },
	{ SOURCE_SOFTIRQ, "*", "the softirq " },

	{ SOURCE_WORKQUEUE,
	  "vmstat_update",
	  "a vmstat update",
	  { "timers", "stat_interval" },
	  "sysctl vm.stat_interval=120   # from Linux 6.5, it skips isolated CPUs" },
	{ SOURCE_WORKQUEUE,
	  "refresh_vm_stats",
	  "a vmstat refresh",
	  { 0 },
	  "let no program read or write /proc/sys/vm/stat_refresh, as 'sysctl -a' does" },
	{ SOURCE_WORKQUEUE,
	  "lru_add_drain_per_cpu",
	  "a drain of its page lists",
	  { 0 },
	  "let nothing drop caches, compact memory or migrate pages while the work runs" },
	{ SOURCE_WORKQUEUE, "*", "the work item ", { "workqueues", "cpumask" } },

	{ SOURCE_NMI,
	  "*",
	  "an NMI",
	  { "watchdogs", "nmi_watchdog" },
	  "sysctl kernel.nmi_watchdog=0   # and keep perf away from this CPU" },

	{ SOURCE_OUTSIDE,
	  "*",
	  "something that the kernel cannot see (firmware, hardware or a hypervisor)",
	  { "virtualization smi", "" } },
};

static bool matches(const char *patterns, const char *name)
{
	SCOPED_FREE char *copy = alloc_string(patterns);

	for (char *rest = copy, *pattern; (pattern = strsep(&rest, " "));)
		if (fnmatch(pattern, name, 0) == 0)
			return true;
	return false;
}

static const struct known_source *source_identify(enum source_kind kind, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(known_sources); i++)
		if (known_sources[i].kind == kind && matches(known_sources[i].names, name))
			return &known_sources[i];
	return NULL;
}

const struct known_source *source_of(const struct interference *source)
{
	for (enum source_kind kind = 0; source_kind_name(kind); kind++)
		if (text_equal(source->kind, source_kind_name(kind)))
			return source_identify(kind, source->name);
	return NULL;
}

/* "eth0-1" is not named by "eth0-10". */
static bool holds(const char *step, const char *word, bool is_whole)
{
	for (const char *at = step; *at && (at = strstr(at, word)); at++)
		if (!is_whole || (at > step && at[-1] == ' ' && strchr(" ,\n", at[strlen(word)])))
			return true;
	return false;
}

/* The first step of a check's remedy that holds `word`. An indented line belongs to its step. */
static char *step_about(const struct check_result *check, const char *word, bool is_whole)
{
	for (const char *step = check->remedy; step && *step;) {
		const char *end = strchrnul(step, '\n');

		while (*end && end[1] == ' ')
			end = strchrnul(end + 1, '\n');

		char *text = alloc_substring(step, (size_t)(end - step));

		if (*text != '#' && holds(text, word, is_whole))
			return text;
		free(text);
		step = *end ? end + 1 : end;
	}
	return NULL;
}

char *source_remedy(const struct interference *source, const struct host *host)
{
	const struct known_source *known = source_of(source);
	SCOPED_FREE char *step = NULL;

	if (!known)
		return NULL;
	list_for_each(check, host->checks) {
		if (!known->check.ids || !matches(known->check.ids, check->id))
			continue;
		if (known->kind == SOURCE_IRQ)
			step = step ?: step_about(check, source->name, true);
		step = step ?: step_about(check, known->check.word, false);
	}

	const char *remedy = step ?: known->remedy;
	const char *pid = remedy && source->pid != UNKNOWN_COUNT ? strstr(remedy, " PID ") : NULL;

	return pid ? alloc_printf("%.*s %" PRId64, (int)(pid - remedy), remedy, source->pid)
		   : alloc_string(remedy);
}

/* Of the kernel's sources that are about as frequent as any, the one that took the most time. */
static const struct interference *most_frequent(const struct interference_list *sources)
{
	const char *outside = source_kind_name(SOURCE_OUTSIDE);
	int64_t most = 0;

	list_for_each(source, *sources)
		if (!text_equal(source->kind, outside))
			most = MAX(most, source->count);
	list_for_each(source, *sources)
		if (!text_equal(source->kind, outside) && 2 * source->count >= most)
			return source;
	return NULL;
}

const struct interference *source_at_fault(const struct latency *latency, enum latency_limit limit)
{
	const struct latency_spike *worst = latency_worst_spike(latency);

	if (limit == LIMIT_INTERRUPTIONS)
		return most_frequent(&latency->sources);
	if (!latency->traced || !latency->sources.count)
		return NULL;
	if (limit != LIMIT_MAX)
		return latency->sources.items;
	list_for_each(source, latency->sources)
		if (worst && text_equal(source->name, worst->source))
			return source;
	return NULL;
}
