#include "envcheck/host/facts.h"

#include <sys/personality.h>
#include <sys/resource.h>
#include <time.h>

#define KERNEL "/proc/sys/kernel/"
#define DEBUGFS "/sys/kernel/debug/"
#define THP "/sys/kernel/mm/transparent_hugepage/"
#define UNCORE SYS_CPU "/intel_uncore_frequency"
#define TRACING "/sys/kernel/tracing/"

/* Defines a function for `struct fact.read`. */
#define READER(name)                                                                   \
	static int name(UNUSED const struct fact *fact, const struct subject *subject, \
			char **value, struct error *err)

static int not_shown(const struct fact *fact, struct error *err)
{
	return error_set(err, -ENOENT, "the host does not show %s", fact->about);
}

static char *format_cpus(const struct cpuset *cpus)
{
	return cpuset_is_empty(cpus) ? alloc_string(FACT_NONE) : cpuset_format_list(cpus);
}

READER(read_line)
{
	return sysroot_read_line(subject->root, value, err, "%s", fact->where);
}

READER(read_number)
{
	int64_t number;
	const int rc = sysroot_read_number(subject->root, &number, err, "%s", fact->where);

	if (rc == 0)
		*value = alloc_printf("%lld", (long long)number);
	return rc;
}

/* 2 has stopped it too, and split the merged pages. */
READER(read_ksm)
{
	const int rc = read_number(fact, subject, value, err);

	if (text_equal(*value, "2"))
		**value = '0';
	return rc;
}

READER(read_choice)
{
	return sysroot_read_choice(subject->root, value, err, "%s", fact->where);
}

/* Where the targets differ, each of their values: "performance+powersave". */
READER(read_on_targets)
{
	SCOPED(text_free) struct text all = { 0 };

	cpuset_for_each(cpu, &subject->targets) {
		SCOPED_FREE char *line = NULL;
		const int rc = sysroot_read_line(subject->root, &line, err, SYS_CPU "/cpu%d/%s",
						 cpu, fact->where);

		if (rc < 0)
			return rc;
		if (!text_has_word(all.bytes, line, "+"))
			text_add_item(&all, "+", "%s", line);
	}
	*value = text_take(&all);
	return 0;
}

/* "800-2400", with "+" between those that differ. Newer CPUs have a folder for each domain. */
READER(read_uncore)
{
	SCOPED(list_free_words) struct word_list domains;
	struct text all = { 0 };

	sysroot_list(subject->root, &domains, NULL, "%s", fact->where);
	list_for_each(domain, domains) {
		int64_t least_khz;
		int64_t most_khz;

		if (sysroot_read_number(subject->root, &least_khz, NULL, "%s/%s/min_freq_khz",
					fact->where, *domain) < 0 ||
		    sysroot_read_number(subject->root, &most_khz, NULL, "%s/%s/max_freq_khz",
					fact->where, *domain) < 0)
			continue;

		SCOPED_FREE char *range = alloc_printf("%lld-%lld", (long long)least_khz / 1000,
						       (long long)most_khz / 1000);

		if (!text_has_word(all.bytes, range, "+"))
			text_add_item(&all, "+", "%s", range);
	}
	*value = all.bytes;
	return *value ? 0 : not_shown(fact, err);
}

READER(read_isolated)
{
	if (subject->boot.isolation.is_partial)
		return error_set(err, -ENOENT, "%s", subject->boot.isolation.why_partial.message);
	*value = format_cpus(&subject->topology->isolated);
	return 0;
}

READER(read_nohz_full)
{
	if (subject->boot.tickless_rc < 0)
		return error_set(err, subject->boot.tickless_rc, "%s",
				 subject->boot.tickless_err.message);
	*value = format_cpus(&subject->boot.tickless.cpus);
	return 0;
}

READER(read_rcu_nocbs)
{
	if (!subject->boot.tickless.offload_is_known)
		return not_shown(fact, err);
	*value = format_cpus(&subject->boot.tickless.offloaded);
	return 0;
}

READER(read_preempt)
{
	struct preempt preempt;
	const int rc = preempt_read(&subject->boot, &preempt, err);

	if (rc < 0)
		return rc;
	*value = alloc_string(fact->kind == FACT_WORD ? preempt.mode : preempt.is_rt ? "1" : "0");
	return *value ? 0 : not_shown(fact, err);
}

/* The coarse clock advances once a tick, so this needs no copy of the kernel's configuration. */
static int observe_hz(UNUSED const void *context, struct text *out)
{
	struct timespec tick;

	if (clock_getres(CLOCK_MONOTONIC_COARSE, &tick) < 0 || tick.tv_nsec < (long)NS_PER_US)
		return -ENOENT;
	text_add(out, "%.0f\n", 1e9 / (double)tick.tv_nsec);
	return 0;
}

READER(read_hz)
{
	if (sysroot_observe(subject->root, "hz", observe_hz, NULL, value, err) < 0)
		kernel_read_option(&subject->boot.kernel, "CONFIG_HZ", value);
	return *value ? 0 : not_shown(fact, err);
}

READER(read_sched_ext)
{
	SCOPED_FREE char *state = NULL;
	int rc = sysroot_read_line(subject->root, &state, err, "%s", fact->where);

	if (text_equal(state, "disabled"))
		*value = alloc_string(FACT_NONE);
	else if (rc == 0 &&
		 sysroot_read_line(subject->root, value, err, "/sys/kernel/sched_ext/root/ops") < 0)
		*value = alloc_string(state);
	return rc;
}

/* Linux 5.13 moved the features and the tunables into one folder. */
READER(read_sched_features)
{
	if (sysroot_read_line(subject->root, value, NULL, DEBUGFS "sched_features") == 0)
		return 0;
	return read_line(fact, subject, value, err);
}

/* "base_slice_ns=3000000 nr_migrate=32": those that this kernel has. */
READER(read_sched_tunables)
{
	static const char *const names[] = {
		"base_slice_ns",     "latency_ns", "min_granularity_ns", "wakeup_granularity_ns",
		"migration_cost_ns", "nr_migrate", "tunable_scaling",
	};
	struct text all = { 0 };

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		int64_t number;

		if (sysroot_read_number(subject->root, &number, NULL, DEBUGFS "sched/%s",
					names[i]) == 0 ||
		    sysroot_read_number(subject->root, &number, NULL, KERNEL "sched_%s",
					names[i]) == 0)
			text_add_item(&all, " ", "%s=%lld", names[i], (long long)number);
	}
	*value = all.bytes;
	return *value ? 0 : not_shown(fact, err);
}

static int observe_nice(UNUSED const void *context, struct text *out)
{
	text_add(out, "%d\n", getpriority(PRIO_PROCESS, 0));
	return 0;
}

READER(read_nice)
{
	return sysroot_observe(subject->root, "nice", observe_nice, NULL, value, err);
}

/* setarch -R turns it off for one process and its children. */
READER(read_aslr)
{
	SCOPED_FREE char *flags = NULL;

	if (sysroot_read_line(subject->root, &flags, NULL, "/proc/self/personality") < 0 ||
	    !(strtoul(flags, NULL, 16) & ADDR_NO_RANDOMIZE))
		return read_number(fact, subject, value, err);
	*value = alloc_string("0");
	return 0;
}

/* A line of headings, and one for each swap area. */
READER(read_swap)
{
	SCOPED_FREE char *table = NULL;
	const int rc = sysroot_read(subject->root, &table, err, "%s", fact->where);

	if (rc == 0)
		*value = alloc_string(strchr(table, '\n') ? "1" : "0");
	return rc;
}

/* Before Linux 5.14 there is no switch, and it is on wherever it was built in. */
READER(read_delayacct)
{
	const struct boot *boot = &subject->boot;
	const int rc = read_number(fact, subject, value, err);

	if (rc != -ENOENT)
		return rc;
	if (kernel_is_at_least(&boot->kernel, 5, 14) && kernel_lacks(subject->root, fact->where))
		*value = alloc_string("0");
	if (kernel_is_before(&boot->kernel, 5, 14) && boot->cmdline_rc == 0) {
		const int is_on =
			cmdline_value(&boot->cmdline, "nodelayacct")
				? 0
				: kernel_has_option(&boot->kernel, "CONFIG_TASK_DELAY_ACCT");

		*value = is_on < 0 ? NULL : alloc_printf("%d", is_on);
	}
	return *value ? 0 : rc;
}

READER(read_microcode)
{
	*value = alloc_string(subject->cpuinfo.microcode);
	return *value ? 0 : not_shown(fact, err);
}

/* The rest of the file names the user and the program. */
static bool is_public(const char *line)
{
	return text_after(line, "Seccomp:") || text_after(line, "Speculation");
}

READER(read_own_status)
{
	SCOPED_FREE char *status = NULL;
	const int rc = sysroot_read(subject->root, &status, err, "/proc/self/status");

	if (rc < 0)
		return rc;
	*value = text_field(status, fact->where);
	sysroot_keep_lines(subject->root, "/proc/self/status", is_public);
	return *value ? 0 : not_shown(fact, err);
}

READER(read_cgroup_depth)
{
	SCOPED(cgroup_free) struct cgroup group;
	const int rc = cgroup_find(sysroot_files(subject->root), "cpu", &group, err);
	unsigned depth = 0;

	while (cgroup_climb(&group))
		depth++;
	if (rc == 0)
		*value = alloc_printf("%u", depth);
	return rc;
}

#define ONE_OF(...) .values = ((const char *const[]){ __VA_ARGS__, NULL })

static const struct fact facts[] = {
	{ "isolated", "the CPUs without load balancing", FACT_CPUS, read_isolated,
	  .set_by = "boot with the isolcpus= that the isolation check gives",
	  .unset_by = "boot without isolcpus=, and isolate no cpuset", .changed_by = "isolation" },
	{ "nohz_full", "the CPUs whose tick can stop", FACT_CPUS, read_nohz_full,
	  .set_by = "boot with nohz_full=" FACT_WANTED
		    "; before Linux 5.18, isolcpus= must have the same list",
	  .unset_by = "boot without nohz_full= and isolcpus=nohz" },
	{ "rcu_nocbs", "the CPUs whose RCU callbacks run elsewhere", FACT_CPUS, read_rcu_nocbs,
	  .set_by = "boot with rcu_nocbs=" FACT_WANTED,
	  .unset_by = "boot without rcu_nocbs= and nohz_full=" },
	{ "preempt", "the preemption mode", FACT_WORD, read_preempt,
	  ONE_OF("none", "voluntary", "full", "lazy"),
	  .set_by = "boot a PREEMPT_DYNAMIC kernel with preempt=" FACT_WANTED },
	{ "preempt_rt", "whether the kernel is PREEMPT_RT", FACT_SWITCH, read_preempt,
	  .set_by = "boot a kernel with CONFIG_PREEMPT_RT",
	  .unset_by = "boot a kernel without CONFIG_PREEMPT_RT" },
	{ "hz", "the ticks per second", FACT_WORD, read_hz,
	  .set_by = "boot a kernel with CONFIG_HZ=" FACT_WANTED },
	{ "governor", "the targets' cpufreq governor", FACT_WORD, read_on_targets,
	  "cpufreq/scaling_governor",
	  .set_by = "write " FACT_WANTED " to each target's cpufreq/scaling_governor",
	  .changed_by = "governor" },
	{ "cpufreq_driver", "the targets' cpufreq driver", FACT_WORD, read_on_targets,
	  "cpufreq/scaling_driver", .set_by = "boot with intel_pstate= or amd_pstate=" },
	{ "energy_preference", "the targets' energy preference", FACT_WORD, read_on_targets,
	  "cpufreq/energy_performance_preference",
	  .set_by = "write " FACT_WANTED " to each target's cpufreq/energy_performance_preference",
	  .changed_by = "governor" },
	{ "uncore_mhz", "the limits of the uncore frequency", FACT_WORD, read_uncore, UNCORE,
	  .set_by = "write min_freq_khz and max_freq_khz in each folder of " UNCORE },
	{ "idle_driver", "the cpuidle driver", FACT_WORD, read_line,
	  SYS_CPU "/cpuidle/current_driver",
	  .set_by = "see the boot parameters idle= and intel_idle.max_cstate=" },
	{ "smt_active", "whether SMT is active", FACT_SWITCH, read_number, SYS_CPU "/smt/active",
	  .set_by = "boot without nosmt, and turn SMT on in the firmware",
	  .unset_by = "boot with nosmt" },
	{ "microcode", "the microcode revision", FACT_WORD, read_microcode,
	  .set_by = "update the firmware or the microcode package" },
	{ "clocksource", "the clock source", FACT_WORD, read_line,
	  SYS_CLOCKS "current_clocksource" },
	{ "thp", "the mode of transparent huge pages", FACT_WORD, read_choice, THP "enabled",
	  "never", ONE_OF("always", "madvise", "never") },
	{ "ksm", "whether KSM merges pages", FACT_SWITCH, read_ksm, "/sys/kernel/mm/ksm/run", "0" },
	{ "swap", "whether there is swap space", FACT_SWITCH, read_swap, "/proc/swaps", "0",
	  .set_by = "swapon -a",
	  .unset_by = "swapoff -a   # what is swapped out must fit in memory" },
	{ "numa_balancing", "the mode of automatic NUMA balancing", FACT_SWITCH, read_number,
	  KERNEL "numa_balancing", "0", ONE_OF("0", "1", "2", "3") },
	{ "nmi_watchdog", "whether the NMI watchdog is on", FACT_SWITCH, read_number,
	  KERNEL "nmi_watchdog", "0" },
	{ "soft_watchdog", "whether the soft lockup watchdog is on", FACT_SWITCH, read_number,
	  KERNEL "soft_watchdog", "0" },
	{ "stat_interval", "the seconds between vmstat updates", FACT_WORD, read_number,
	  "/proc/sys/vm/stat_interval" },
	{ "timer_migration", "whether timers move away from idle CPUs", FACT_SWITCH, read_number,
	  KERNEL "timer_migration", "0" },
	{ "rt_runtime_us", "the limit on real-time tasks", FACT_WORD, read_number,
	  KERNEL "sched_rt_runtime_us" },
	{ "sched_ext", "the BPF scheduler", FACT_WORD, read_sched_ext,
	  "/sys/kernel/sched_ext/state", FACT_NONE,
	  .set_by = "start the program that loads the BPF scheduler " FACT_WANTED,
	  .unset_by = "stop the program that loaded the BPF scheduler" },
	{ "sched_features", "the scheduler's features", FACT_WORDS, read_sched_features,
	  DEBUGFS "sched/features" },
	{ "sched_tunables", "the scheduler's tunables", FACT_WORDS, read_sched_tunables,
	  .set_by = "write to the files in " DEBUGFS "sched" },
	{ "autogroup", "whether each session is a scheduling group", FACT_SWITCH, read_number,
	  KERNEL "sched_autogroup_enabled", "0" },
	{ "schedstats", "whether scheduler statistics are on", FACT_SWITCH, read_number,
	  KERNEL "sched_schedstats", "0" },
	{ "delayacct", "whether delay accounting is on", FACT_SWITCH, read_delayacct,
	  KERNEL "task_delayacct" },
	{ "tracer", "the ftrace tracer", FACT_WORD, read_line, TRACING "current_tracer" },
	{ "seccomp", "this process's seccomp mode", FACT_PROCESS, read_own_status, "Seccomp",
	  ONE_OF("0", "1", "2"), .set_by = "start the process in another sandbox" },
	{ "spec_store_bypass", "this process's store bypass control", FACT_PROCESS, read_own_status,
	  "Speculation_Store_Bypass",
	  .set_by = "see the boot parameter spec_store_bypass_disable=" },
	{ "spec_indirect_branch", "this process's indirect branch control", FACT_PROCESS,
	  read_own_status, "SpeculationIndirectBranch",
	  .set_by = "see the boot parameter spectre_v2_user=" },
	{ "nice", "this process's nice value", FACT_PROCESS, read_nice,
	  .set_by = "start the process with nice" },
	{ "aslr", "this process's address randomisation", FACT_PROCESS, read_aslr,
	  KERNEL "randomize_va_space" },
	{ "cgroup_depth", "how deep this process's CPU cgroup is", FACT_PROCESS, read_cgroup_depth,
	  .set_by = "start the process in another cgroup" },
};

const struct fact *fact_at(size_t index)
{
	return index < COUNT_OF(facts) ? &facts[index] : NULL;
}

const char *fact_name(size_t index)
{
	return index < COUNT_OF(facts) ? facts[index].name : NULL;
}

const struct fact *fact_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(facts); i++)
		if (text_equal(facts[i].name, name))
			return &facts[i];
	return NULL;
}

struct word_list fact_files(const struct fact *fact, const struct cpuset *targets)
{
	struct word_list files = { 0 };

	if (!fact->set_by)
		list_add_word(&files, fact->where);
	if (text_equal(fact->name, "energy_preference"))
		cpuset_for_each(cpu, targets)
			LIST_ADD(files, alloc_printf(SYS_CPU "/cpu%d/%s", cpu, fact->where));
	return files;
}

int fact_read(const struct fact *fact, const struct subject *subject, char **value,
	      struct error *err)
{
	*value = NULL;

	const int rc = fact->read(fact, subject, value, err);

	if (rc != -ENOENT || !fact->if_absent || !kernel_lacks(subject->root, fact->where))
		return rc;
	*value = alloc_string(fact->if_absent);
	return 0;
}

static void describe_layout(struct sysroot *root, const struct topology *topology,
			    const struct cpuset *targets, struct host *host)
{
	uint64_t cache_bytes[TOPOLOGY_CACHE_LEVELS];

	host->cpus_online = cpuset_format_list(&topology->online);
	host->cpus_target = cpuset_format_list(targets);
	list_for_each(node, topology->nodes) {
		LIST_ADD(host->nodes,
			 ((struct host_node){ node->id, cpuset_format_list(&node->cpus),
					      node->memory_bytes }));
	}
	topology_read_caches(root, cpuset_first(targets), cache_bytes);
	for (int i = 0; i < TOPOLOGY_CACHE_LEVELS; i++)
		if (cache_bytes[i])
			LIST_ADD(host->caches,
				 ((struct host_cache){ i + 1, (int64_t)cache_bytes[i] }));
}

static void describe_boot(const struct cmdline *cmdline, struct host *host)
{
	list_for_each(parameter, *cmdline)
		if (!parameter->for_init && !cmdline_misspelling_of(parameter))
			LIST_ADD(host->boot_parameters, cmdline_format(parameter));
}

static void describe_mitigations(struct sysroot *root, struct host *host)
{
	SCOPED(list_free_words) struct word_list names;

	sysroot_list(root, &names, NULL, SYS_CPU "/vulnerabilities");
	list_for_each(name, names) {
		char *state;

		if (sysroot_read_line(root, &state, NULL, SYS_CPU "/vulnerabilities/%s", *name) ==
		    0)
			LIST_ADD(host->mitigations, ((struct label){ alloc_string(*name), state }));
	}
}

static void describe_facts(const struct subject *subject, struct host *host)
{
	for (size_t i = 0; fact_at(i); i++) {
		char *value;

		if (fact_read(fact_at(i), subject, &value, NULL) == 0)
			LIST_ADD(host->facts,
				 ((struct label){ alloc_string(fact_name(i)), value }));
	}
}

void host_describe(struct sysroot *root, const struct topology *topology,
		   const struct cpuset *targets, struct host *host)
{
	struct subject *subject = subject_read(root, topology, targets);
	const struct boot *boot = &subject->boot;

	host->name = alloc_string(boot->kernel.host_name);
	host->kernel = alloc_string(boot->kernel.release);
	host->kernel_build = alloc_string(boot->kernel.version);
	sysroot_read_line(root, &host->boot_id, NULL, KERNEL "random/boot_id");
	host->arch = alloc_string(boot->kernel.arch);
	host->cpu_model = alloc_string(subject->cpuinfo.model);
	if (!boot->isolation.is_partial || !cpuset_is_empty(&topology->isolated))
		host->cpus_isolated = cpuset_format_list(&topology->isolated);
	describe_layout(root, topology, targets, host);
	describe_boot(&boot->cmdline, host);
	describe_mitigations(root, host);
	describe_facts(subject, host);
	subject_free(subject);
}
