"""Each check's verdict, on a well-tuned tree that is spoilt in one way at a time."""

import os

import pytest
from support import ENVCHECK, run
from tuned_host import CGROUP, CLOCKS, CMDLINE, CPU, NODE, TARGETS, Host, interrupts, stat
from tuned_host import KERNEL_THREAD, MACHINE_CHECK, PER_CPU_THREAD, task
from wording import assert_golden

FREQ = f"{CPU}/cpu2/cpufreq"
C6_ON = {f"{CPU}/cpu2/cpuidle/state2/disable": 0}
QOS = f"{CPU}/cpu2/power/pm_qos_resume_latency_us"
USAGE = {
    f"envcheck/{moment}/{CPU}/cpu2/cpuidle/state{state}/usage": 7
    for moment in ("before", "after")
    for state in range(3)
}
HIDDEN_QOS = {**C6_ON, **USAGE, "envcheck/cpu-dma-latency": "hidden"}
HALTPOLL = {f"{CPU}/cpu2/cpuidle/state1/name": "haltpoll idle"}
OFFLINE = {f"{CPU}/online": "0,2-3,6-7"}
SMT8 = {f"{CPU}/cpu{cpu}/topology/thread_siblings_list": "0-7" for cpu in range(8)}
NOT_ISOLATED = {f"{CPU}/isolated": "", "proc/cmdline": "quiet"}
V1_CPUSET = {
    **NOT_ISOLATED,
    "proc/mounts": f"cgroup /{CGROUP}/my\\040sets cgroup rw,cpuset 0 0",
    f"{CGROUP}/my sets/cpuset.sched_load_balance": 0,
    f"{CGROUP}/my sets/cpuset.cpus": "0-7",
    f"{CGROUP}/my sets/system/cpuset.sched_load_balance": 1,
}
V1_CPU = {
    "proc/mounts": f"cgroup /{CGROUP}/cpu cgroup rw,cpu,cpuacct 0 0",
    "proc/self/cgroup": "3:cpuset:/\n2:cpu,cpuacct:/job",
    "proc/sys/kernel/sched_rt_runtime_us": 950000,
}
IRQBALANCE = {"proc/900/comm": "irqbalance"}
ARM = {"proc/cpuinfo": "processor\t: 0\nFeatures\t: fp asimd\nCPU implementer\t: 0x41\n"}
VULNERABILITIES = f"{CPU}/vulnerabilities"
RT_LIMIT = {"proc/sys/kernel/sched_rt_runtime_us": 950000}
FAIR = "sys/kernel/debug/sched/fair_server"


def boot(words):
    return {"proc/cmdline": f"{CMDLINE} {words}"}


def only_boot(words):
    return {"proc/cmdline": words, f"{CPU}/isolated": None, f"{CPU}/nohz_full": None}


def kernel(release, words="PREEMPT_DYNAMIC"):
    return {"proc/version": f"Linux version {release} (a@b) (gcc) #1 SMP {words} Mon Jan 1"}


def irq_41(mask, effective):
    files = {"smp_affinity_list": mask, "effective_affinity_list": effective}
    return {f"proc/irq/41/{name}": value for name, value in files.items()}


def window(counts, cpus):
    files = {f"{place}proc/interrupts": interrupts(cpus=cpus) for place in ("", "envcheck/before/")}
    return files | {"envcheck/after/proc/interrupts": interrupts(counts, cpus)}


def refused(rtprio=0, granted=0, capable=0):
    facts = f"errno=1\nrlimit_rtprio={rtprio}\ngranted_at_limit={granted}\ncap_sys_nice={capable}"
    return {"envcheck/sched-fifo": facts}


def partition(kind):
    files = {"cpuset.cpus.partition": kind, "cpuset.cpus.effective": TARGETS}
    return NOT_ISOLATED | {f"{CGROUP}/rt/{name}": value for name, value in files.items()}


def domain_flags(*of_targets):
    return NOT_ISOLATED | {
        f"proc/sys/kernel/sched_domain/cpu{cpu}/domain{level}/flags": flags
        for cpu in range(8)
        for level, flags in enumerate(of_targets if cpu & 2 else [4655])
    }


def vulnerability(file, state):
    return {f"{VULNERABILITIES}/{file}": state}


def capacities(*values):
    return {f"{CPU}/cpu{cpu}/cpu_capacity": value for cpu, value in enumerate(values)}


def bans(file="etc/sysconfig/irqbalance", **values):
    return {file: "\n".join(f"IRQBALANCE_BANNED_{key}={value}" for key, value in values.items())}


OFF_INIT = NOT_ISOLATED | {"proc/1/status": "Cpus_allowed_list:\t0-1,4-5"}
PINNED = {"proc/irq/24/smp_affinity_list": 2, "proc/irq/24/effective_affinity_list": 2}
RPS = "sys/class/net/eth0/queues/rx-1/rps_cpus"
STATE_0 = f"{CPU}/cpu2/cpuidle/state0"
BOTH_LISTS = f"isolcpus=domain,managed_irq,{TARGETS} nohz_full={TARGETS}"
NO_PREFIX = NOT_ISOLATED | {
    "proc/mounts": "none /cpusets cgroup rw,cpuset,noprefix 0 0",
    "cpusets/sched_load_balance": 0,
    "cpusets/effective_cpus": "0-7",
    "cpusets/system/sched_load_balance": 1,
    "cpusets/system/effective_cpus": "0-1,4-5",
}
POLICY_OFF = {f"{CPU}/intel_pstate": None, f"{CPU}/cpufreq/boost": 1}
POLICY_OFF |= {f"{CPU}/cpu{cpu}/cpufreq/boost": 0 for cpu in range(8)}
LAZY_7 = kernel("7.1.0") | {
    "boot/config-7.1.0": "CONFIG_ARCH_HAS_PREEMPT_LAZY=y\nCONFIG_PREEMPT_LAZY=y"
}
MMIO = vulnerability("mmio_stale_data", "Mitigation: Clear CPU buffers; SMT vulnerable")
MMIO |= vulnerability("tsx_async_abort", "Not affected")

SYSCTL = "proc/sys/kernel"
TICKING = {f"{CPU}/nohz_full": "", "proc/cmdline": f"isolcpus={TARGETS}"}
BUSY_2 = {
    "envcheck/after/proc/stat": stat(120, {2: 20}),
    "envcheck/busy-tick": "3 0\n6 0\n7 0\nend",
}
MODERN_TSC = {"proc/cpuinfo": "processor\t: 0\nflags\t: lm constant_tsc nonstop_tsc tsc_adjust"}
WATCHED_TSC = {"proc/cmdline": "quiet"}
THP = "sys/kernel/mm/transparent_hugepage"
INSTANCE = "sys/kernel/tracing/instances/my trace"
THROTTLES = f"{CPU}/cpu2/thermal_throttle/package_throttle_count"
PSTATE_AT_REST = {f"{FREQ}/scaling_driver": "intel_pstate", f"{FREQ}/scaling_cur_freq": 800000}
CLAMP_MASK = "sys/module/intel_powerclamp/parameters/cpumask"
CLAMPED = {
    "sys/class/thermal/cooling_device1/type": "intel_powerclamp",
    "sys/class/thermal/cooling_device1/cur_state": 25,
}
NO_WINDOW = {"envcheck": None}
OFTEN = {"proc/sys/vm/stat_interval": 1}
MIGRATING = {f"{SYSCTL}/timer_migration": 1}
NO_TICKLESS = {f"{CPU}/nohz_full": ""}
SERVED = {f"{FAIR}/cpu{cpu}/runtime": 0 for cpu in range(8)} | kernel("7.0.0")
SERVED |= {"sys/kernel/debug/sched/ext_server/cpu3/runtime": 50000000}
JOURNALD = {"proc/70/comm": "systemd-journal"}


def cooling(kind, state, parent="sys/devices/virtual/thermal"):
    return {f"{parent}/cooling_device7/type": kind, f"{parent}/cooling_device7/cur_state": state}


def throttles(before, after):
    return {f"envcheck/before/{THROTTLES}": before, f"envcheck/after/{THROTTLES}": after}


def fired(counts):
    return {"envcheck/after/proc/interrupts": interrupts(counts)}


# For each check: what differs from the tuned host, the status, and other keys of the result.
# The CPUs at fault are the targets, unless a case names others.
CASES = {
    "isolation": [
        ({f"{CPU}/isolated": "2-3"}, "fail", {"cpus": "6-7"}),
        (NOT_ISOLATED, "fail", {}),
        (only_boot("isolcpus=2-N:2/4"), "pass", {}),
        (only_boot("isolcpus=managed_irq,2-7"), "fail", {}),
        (only_boot("isolcpus=managed_irq,1-7"), "fail", {}),
        (only_boot("tuned.non_isolcpus=2-7 -- isolcpus=2-7"), "fail", {}),
        (only_boot("nohz_full=2-7"), "fail", {}),
        ({f"{CPU}/isolated": None, "proc/cmdline": None}, "unknown", {}),
        (NOT_ISOLATED | {f"{CGROUP}/cpuset.cpus.isolated": TARGETS}, "pass", {}),
        (partition("isolated"), "pass", {}),
        (partition("isolated invalid (Cpu list not exclusive)"), "fail", {}),
        (partition("root"), "fail", {}),
        (V1_CPUSET | {f"{CGROUP}/my sets/system/cpuset.cpus": "0-1"}, "pass", {}),
        (V1_CPUSET | {f"{CGROUP}/my sets/system/cpuset.cpus": "0-2"}, "fail", {"cpus": "2"}),
        (NO_PREFIX, "pass", {"value": "isolated"}),
        (domain_flags(4654) | kernel("4.18.0-372.el8"), "pass", {}),
        (domain_flags(4654) | kernel("5.8.0"), "fail", {}),
        (domain_flags(4654, 4655) | kernel("3.10.0-1160.el7"), "fail", {}),
        (OFF_INIT, "pass", {}),
        (OFF_INIT | task(70, "app", TARGETS), "pass", {}),
        (OFF_INIT | task(70, "cron", "0-7"), "fail", {}),
        (OFF_INIT | {f"{CPU}/nohz_full": ""}, "fail", {}),
        (NOT_ISOLATED | {"proc/cmdline": "tuned.non_isolcpus=33"}, "pass", {}),
        (
            only_boot("isolcpus=2") | kernel("5.4.0"),
            "fail",
            {"cpus": "3,6-7", "boot_line": f"isolcpus=domain,{TARGETS}"},
        ),
        (
            only_boot("isolcpus=2") | kernel("4.9.0"),
            "fail",
            {"cpus": "3,6-7", "boot_line": f"isolcpus={TARGETS}"},
        ),
        (only_boot(f"isolcpus=domain,managed_irq,{TARGETS}") | kernel("5.4.0"), "fail", {}),
        (only_boot("nohz_full=2-3") | kernel("5.15.0"), "fail", {"boot_line": BOTH_LISTS}),
        (only_boot("isolcpus=0-1,4-5"), "fail", {"boot_line": None}),
    ],
    "governor": [
        ({f"{FREQ}/scaling_governor": "powersave"}, "fail", {"cpus": "2"}),
        ({f"{FREQ}/scaling_governor": "walt", f"{FREQ}/scaling_min_freq": 3000000}, "pass", {}),
        ({f"{FREQ}/scaling_governor": "userspace", f"{FREQ}/scaling_setspeed": 9}, "pass", {}),
        ({f"{FREQ}/scaling_max_freq": 1000000}, "pass", {}),
        ({f"{CPU}/cpu7/cpufreq/scaling_max_freq": 1000000}, "pass", {}),
        ({f"{CPU}/cpu0/cpufreq/scaling_governor": "ondemand"}, "warn", {"cpus": "0"}),
        ({FREQ: None, f"{CPU}/cpu0/cpufreq/scaling_governor": "ondemand"}, "unknown", {}),
        (
            {f"{FREQ}/scaling_governor": "powersave", f"{FREQ}/scaling_max_freq": 800000},
            "pass",
            {"value": "powersave+performance"},
        ),
        (
            {f"{CPU}/cpu{cpu}/cpufreq/scaling_governor": "powersave" for cpu in range(8)},
            "fail",
            {"value": "powersave"},
        ),
        (
            {
                f"{FREQ}/scaling_governor": "ondemand",
                f"{FREQ}/scaling_available_governors": "ondemand",
            },
            "fail",
            {"cpus": "2"},
        ),
        ({f"{FREQ}/scaling_max_freq": 999999}, "warn", {"cpus": "2"}),
        ({f"{CPU}/intel_pstate/max_perf_pct": 33}, "warn", {}),
        ({f"{CPU}/intel_pstate/max_perf_pct": 34}, "pass", {}),
        ({f"{FREQ}/scaling_cur_freq": 1499999}, "warn", {"cpus": "2"}),
        ({f"{FREQ}/scaling_cur_freq": 1500000}, "pass", {}),
        ({f"{FREQ}/scaling_cur_freq": 1000000, f"{FREQ}/base_frequency": 2000000}, "pass", {}),
        (PSTATE_AT_REST, "pass", {}),
        (PSTATE_AT_REST | BUSY_2, "pass", {}),
        (PSTATE_AT_REST | BUSY_2 | TICKING, "warn", {"cpus": "2"}),
        (PSTATE_AT_REST | {THROTTLES: 99}, "pass", {}),
        (PSTATE_AT_REST | {THROTTLES: 100}, "warn", {"cpus": "2"}),
        (PSTATE_AT_REST | NO_WINDOW, "unknown", {}),
        (PSTATE_AT_REST | NO_WINDOW | {THROTTLES: 0}, "pass", {}),
        (NO_WINDOW | {THROTTLES: 9}, "unknown", {}),
        (throttles(9, 9) | {THROTTLES: 9}, "pass", {}),
        (throttles(9, 10), "warn", {"cpus": "2"}),
        (cooling("intel_powerclamp", 1), "warn", {}),
        (cooling("intel_powerclamp", 0), "pass", {}),
        (cooling("intel_powerclamp", -1), "pass", {}),
        (
            cooling("intel_powerclamp", 25)
            | {"sys/module/intel_powerclamp/parameters/cpumask": "33"},
            "pass",
            {},
        ),
        (cooling("idle-cpu2", 30, "sys/class/thermal"), "warn", {}),
        (cooling("cpufreq-cpu0", 2), "warn", {}),
        (cooling("Fan", 1), "pass", {}),
        ({"sys/bus/acpi/devices/ACPI000C:00/idlecpus": "10"}, "warn", {}),
        ({"sys/bus/acpi/devices/ACPI000C:00/idlecpus": "00"}, "pass", {}),
        (PSTATE_AT_REST | {f"{FREQ}/cpuinfo_min_freq": 1599998}, "pass", {}),
        (PSTATE_AT_REST | {f"{FREQ}/cpuinfo_min_freq": 1600000}, "warn", {"cpus": "2"}),
        (CLAMPED | {CLAMP_MASK: "33"}, "pass", {}),
        (CLAMPED | {CLAMP_MASK: "37"}, "warn", {}),
    ],
    "cstates": [
        (C6_ON, "fail", {"cpus": "2"}),
        ({f"{CPU}/cpu0/cpuidle/state2/disable": 0}, "pass", {}),
        (C6_ON | {QOS: "n/a"}, "pass", {}),
        (C6_ON | {QOS: 132}, "pass", {}),
        (C6_ON | {QOS: 133}, "fail", {"cpus": "2"}),
        (C6_ON | {"envcheck/cpu-dma-latency": 2}, "pass", {}),
        (C6_ON | {"envcheck/cpu-dma-latency": 2000000000}, "fail", {"cpus": "2"}),
        (HIDDEN_QOS, "warn", {"cpus": "2"}),
        (
            HIDDEN_QOS | {f"envcheck/after/{CPU}/cpu2/cpuidle/state1/usage": 9},
            "warn",
            {"cpus": "2"},
        ),
        (
            HIDDEN_QOS | {f"envcheck/after/{CPU}/cpu2/cpuidle/state2/usage": 9},
            "fail",
            {"cpus": "2"},
        ),
        (HALTPOLL, "unknown", {}),
        (HALTPOLL | {f"{CPU}/cpu2/cpuidle/state1/disable": 1}, "unknown", {}),
        (HALTPOLL | {QOS: "n/a"}, "pass", {}),
        (HALTPOLL | {"envcheck/cpu-dma-latency": 0}, "pass", {}),
        (C6_ON | boot("idle=poll"), "pass", {}),
        (C6_ON | boot("idle=poll") | ARM, "fail", {"cpus": "2"}),
        (C6_ON | boot("intel_idle.max_cstate=0"), "fail", {"cpus": "2"}),
        ({f"{CPU}/cpu2/cpuidle": None} | boot("cpuidle.off=1"), "unknown", {}),
        (C6_ON | boot("nohlt") | ARM, "pass", {}),
        (C6_ON | boot("nohlt"), "fail", {"cpus": "2"}),
        ({QOS: "n/a", f"{STATE_0}/latency": 9, f"{STATE_0}/disable": 1}, "fail", {"cpus": "2"}),
        (
            C6_ON | {QOS: None},
            "fail",
            {"first_step": f"envcheck tune --cpus {TARGETS} --max-exit-latency 5us", "cpus": "2"},
        ),
    ],
    "irq-affinity": [
        ({"envcheck/after/proc/interrupts": interrupts({(41, 6): 3})}, "fail", {}),
        (irq_41("0-7", 2), "fail", {}),
        (irq_41("0-7", 2) | {"envcheck/immovable-irqs": "24 41"}, "warn", {}),
        (irq_41("2,6", 2), "pass", {}),
        (irq_41("2,6", ""), "pass", {}),
        (irq_41("1-2", 2), "warn", {}),
        (irq_41("1-2", 1), "pass", {}),
        (
            irq_41("0-7", 0) | {"sys/block/nvme0n1/mq/0/cpu_list": "0, 1, 2, 3, 4, 5, 6, 7"},
            "pass",
            {},
        ),
        (irq_41("2,6", 2) | window({(41, 2): 1}, range(8)), "fail", {}),
        (irq_41("2,6", 2) | {"envcheck": None}, "pass", {}),
        (
            irq_41("2,6", 2) | {"envcheck": None, "proc/interrupts": interrupts({(41, 2): 1})},
            "warn",
            {},
        ),
        (PINNED, "fail", {}),
        (PINNED | {"envcheck/immovable-irqs": "240"}, "fail", {}),
        (PINNED | {"envcheck/immovable-irqs": "24"}, "pass", {}),
        ({RPS: "33"}, "pass", {}),
        ({RPS: "00000000,00000004"}, "warn", {}),
        (irq_41("", 0), "unknown", {}),
        (OFFLINE | window({(41, 6): 3}, (0, 2, 3, 6, 7)), "fail", {}),
        (OFFLINE | window({(41, 0): 3}, (0, 2, 3, 6, 7)), "pass", {}),
        (irq_41("0-7", 0), "warn", {}),
        (irq_41("0-7", None), "warn", {}),
        (irq_41("0-7", 0) | {"envcheck/immovable-irqs": "41"}, "pass", {}),
        (irq_41(None, 2) | {"proc/irq/41/smp_affinity": "ff"}, "fail", {}),
        ({"proc/irq/default_smp_affinity": "ff"}, "warn", {}),
        ({"proc/irq": None}, "unknown", {}),
        ({"envcheck": None, "proc/interrupts": interrupts({(41, 6): 9999})}, "pass", {}),
        (
            {
                f"{place}proc/interrupts": f"CPU0 CPU2\n 29: 9 {count}   GIC  29  twd"
                for place, count in [("", 9), ("envcheck/before/", 9), ("envcheck/after/", 50)]
            },
            "pass",
            {},
        ),
        (irq_41(2, 2) | {"envcheck/immovable-irqs": "24"}, "fail", {}),
        ({"proc/sys/net/core/rps_default_mask": "33"}, "pass", {}),
        ({"proc/sys/net/core/rps_default_mask": "04"}, "warn", {}),
    ],
    "sched-fifo": [
        (refused(), "fail", {}),
        (refused(rtprio=50, granted=1), "warn", {}),
        (refused(capable=1) | {"proc/self/uid_map": "0 1000 1"}, "fail", {}),
        (refused(capable=1) | V1_CPU | {f"{CGROUP}/cpu/job/cpu.rt_runtime_us": 0}, "fail", {}),
        (refused(rtprio=99), "fail", {}),
        ({"envcheck": None}, "unknown", {}),
    ],
    "smt": [
        ({f"{CPU}/isolated": "2-3,7"}, "warn", {}),
        (SMT8, "warn", {}),
        ({f"{CPU}/cpu2/topology": None, f"{CPU}/cpu6/topology": None}, "unknown", {}),
        (
            {"proc/cmdline": "nohz_full=2-3 isolcpus=nohz,domain,2-3", f"{CPU}/isolated": "2-3"},
            "warn",
            {"boot_line": BOTH_LISTS.replace("domain", "nohz,domain")},
        ),
    ],
    "turbo": [
        ({f"{CPU}/intel_pstate/no_turbo": 0}, "warn", {}),
        ({f"{CPU}/intel_pstate": None, f"{CPU}/cpufreq/boost": 1}, "warn", {}),
        ({f"{CPU}/intel_pstate": None, f"{CPU}/cpufreq/boost": 0}, "pass", {}),
        (
            {f"{CPU}/intel_pstate": None, f"{CPU}/cpufreq/boost": 0, f"{FREQ}/boost": 1},
            "warn",
            {"cpus": "2"},
        ),
        ({f"{CPU}/intel_pstate": None}, "unknown", {}),
        (POLICY_OFF | kernel("6.8.0"), "unknown", {}),
        (POLICY_OFF | kernel("6.12.0"), "pass", {}),
    ],
    "core-class": [
        (capacities(997, 1017, 1024, 997, 1024, 1024, 1024, 1024), "pass", {}),
        (capacities(1024, 1024, 718, 731, 1024, 1024, 718, 731), "warn", {}),
        (capacities(400, 400, 1024, 1024, 400, 400, 1024, 1024), "pass", {}),
        (
            {"sys/devices/cpu_core/cpus": "0-3", "sys/devices/cpu_atom/cpus": "4-7"},
            "warn",
            {"cpus": "6-7"},
        ),
    ],
    "tickless": [
        ({f"{CPU}/nohz_full": " " * 90 + "(null)"}, "pass", {"value": "ticking"}),
        ({f"{CPU}/nohz_full": b"\0\n"} | boot("rcu_nocbs=2-3"), "pass", {"value": "ticking"}),
        (boot("nohz=off"), "pass", {"value": "ticking"}),
    ],
    "workqueues": [({"sys/devices/virtual/workqueue/cpumask": "00,000000ff"}, "warn", {})],
    "irqbalance": [
        (IRQBALANCE, "pass", {}),
        (
            IRQBALANCE | {"etc/default/irqbalance": 'IRQBALANCE_BANNED_CPULIST="2-3"'},
            "warn",
            {"cpus": "6-7"},
        ),
        (IRQBALANCE | {"etc/sysconfig/irqbalance": "IRQBALANCE_BANNED_CPUS=cc"}, "pass", {}),
        (IRQBALANCE | {"etc/default/irqbalance": "#IRQBALANCE_BANNED_CPULIST=2"}, "pass", {}),
        (IRQBALANCE | partition("isolated") | {f"{CPU}/nohz_full": ""}, "warn", {}),
        ({"proc/2": None}, "unknown", {}),
        (IRQBALANCE | bans(CPUS=0, CPULIST=TARGETS), "warn", {}),
        (IRQBALANCE | bans(CPUS='""', CPULIST=TARGETS), "pass", {}),
        (IRQBALANCE | bans(CPULIST="-"), "warn", {}),
        (IRQBALANCE | bans(CPULIST=""), "unknown", {}),
        (IRQBALANCE | bans("etc/irqbalance.env", CPULIST=3), "warn", {"cpus": "2,6-7"}),
        (IRQBALANCE | bans("etc/irqbalance.env", CPULIST=3) | bans(CPULIST=TARGETS), "pass", {}),
        (
            IRQBALANCE
            | bans(CPULIST=TARGETS)
            | {"proc/900/environ": b"A=b\0IRQBALANCE_BANNED_CPUS=4\0"},
            "warn",
            {"cpus": "3,6-7"},
        ),
    ],
    "boot-params": [
        (boot("nosmp nopat intel_iommu=on hugepagesz=1G rcu_nocbs nohz-full=2-3,6-7"), "pass", {}),
        (boot("isolcpu=4"), "warn", {}),
        (boot("rcu_nocbs=2-9"), "fail", {}),
        (boot("irqaffinity=0, 1"), "fail", {}),
        (boot("irqaffinity=0-1"), "warn", {}),
        (boot("isolcpus=domain,4"), "fail", {}),
        (boot("-- idle=poll"), "warn", {}),
        (boot("intel_pstate=disabled"), "warn", {}),
        (boot("numa_balancing=0"), "warn", {}),
        (boot("transparent_hugepage"), "warn", {}),
        (boot("intel_pstate=no_hwp numa_balancing=disable transparent_hugepage=never"), "pass", {}),
        (boot("idle=pool"), "fail", {}),
        (boot("idle=poll") | ARM, "fail", {}),
        (boot("clocksource=hpet"), "warn", {}),
        (boot("nosmt") | {f"{CPU}/smt/active": 1}, "warn", {}),
        (boot("preempt=full") | kernel("5.10.0", ""), "warn", {}),
        (
            boot("intel_idle.max_cstate=0") | {f"{CPU}/cpuidle/current_driver": "acpi_idle"},
            "warn",
            {},
        ),
        ({"proc/cmdline": "isolcpus=managed-irq,2-3"}, "fail", {}),
        ({f"{CPU}/isolated": "2-3"}, "fail", {"cpus": "6-7"}),
        ({f"{CPU}/nohz_full": None}, "fail", {}),
        (boot("preempt=lazy") | kernel("6.12.0"), "warn", {}),
        (boot("preempt=none") | LAZY_7, "warn", {}),
        (boot("nohz=off"), "warn", {}),
    ],
    "rt-throttling": [
        (RT_LIMIT, "warn", {}),
        ({"proc/sys/kernel/sched_rt_runtime_us": 1000000}, "pass", {}),
        (
            V1_CPU
            | {
                f"{CGROUP}/cpu/job/cpu.rt_runtime_us": 1000,
                f"{CGROUP}/cpu/job/cpu.rt_period_us": 9000,
            },
            "warn",
            {},
        ),
        (kernel("6.12.0"), "unknown", {}),
        (kernel("6.12.0") | RT_LIMIT, "warn", {}),
        (kernel("6.12.0") | {f"{FAIR}/cpu2/runtime": 50000000}, "warn", {"cpus": "2"}),
        (
            kernel("6.12.0")
            | RT_LIMIT
            | {"boot/config-6.12.0": "# CONFIG_RT_GROUP_SCHED is not set"}
            | {f"{FAIR}/cpu{cpu}/runtime": 0 for cpu in range(8)},
            "pass",
            {},
        ),
        ({"proc/version": None}, "unknown", {}),
        (
            {
                "proc/sys/kernel/sched_rt_runtime_us": 1000000,
                "boot/config-6.1.0": "CONFIG_RT_GROUP_SCHED=y",
            },
            "warn",
            {},
        ),
        (
            kernel("7.1.0")
            | {"proc/sys/kernel/sched_rt_runtime_us": 1000000}
            | {"boot/config-7.1.0": "CONFIG_RT_GROUP_SCHED=y"},
            "warn",
            {},
        ),
        (SERVED, "pass", {}),
        (SERVED | {"sys/kernel/sched_ext/state": "enabled"}, "warn", {"cpus": "3"}),
    ],
    "preemption": [
        (kernel("4.19.0", "PREEMPT RT"), "pass", {"value": "full"}),
        (kernel("5.10.0", ""), "pass", {}),
        (kernel("6.1.0"), "unknown", {}),
        (kernel("6.1.0") | boot("preempt=none"), "pass", {"value": "none"}),
        (kernel("7.0.0") | boot("preempt=none"), "unknown", {}),
        (
            kernel("6.1.0") | {"boot/config-6.1.0": "CONFIG_PREEMPT_VOLUNTARY=y"},
            "pass",
            {"value": "voluntary"},
        ),
        (
            kernel("6.1.0")
            | boot("preempt=none")
            | {"sys/kernel/debug/sched/preempt": "none voluntary (full) "},
            "pass",
            {"value": "full"},
        ),
        (
            kernel("6.12.0")
            | boot("preempt=lazy")
            | {"boot/config-6.12.0": "CONFIG_PREEMPT_VOLUNTARY=y"},
            "pass",
            {"value": "voluntary"},
        ),
        (boot("preempt=none") | LAZY_7, "pass", {"value": "lazy"}),
        ({"sys/kernel/debug/sched/preempt": "full (lazy) "}, "pass", {"value": "lazy"}),
        (kernel("5.15.0", "PREEMPT") | boot("preempt=none"), "pass", {"value": "none"}),
        (
            kernel("5.15.0", "PREEMPT")
            | boot("preempt=none")
            | {"boot/config-5.15.0": "CONFIG_PREEMPT=y"},
            "pass",
            {"value": "full"},
        ),
        (kernel("5.10.0", "PREEMPT") | boot("preempt=none"), "pass", {"value": "full"}),
        (kernel("5.14.0-70.el9", "PREEMPT"), "unknown", {}),
    ],
    "load": [
        ({"envcheck/after/proc/stat": stat(120, {2: 6})}, "pass", {}),
        ({"envcheck/after/proc/stat": stat(120, {2: 7})}, "warn", {"cpus": "2"}),
        ({"envcheck/after/proc/stat": stat(120, {0: 20, 1: 20, 4: 20})}, "warn", {}),
        ({"proc/7/task/8/stat": "8 (a) R b) R" + " 0" * 35 + " 3 0"}, "warn", {"cpus": "3"}),
        ({"proc/7/task/8/stat": "8 (a) R b) S" + " 0" * 35 + " 3 0"}, "pass", {}),
        ({"envcheck/after/proc/stat": stat(120).split("\ncpu6")[0]}, "unknown", {}),
        ({"envcheck/runnable-tasks": "0 8 make\nend"}, "pass", {}),
        ({"envcheck/runnable-tasks": "0 8 make\npartial"}, "unknown", {}),
        ({"envcheck/runnable-tasks": "2 8 make\npartial"}, "warn", {"cpus": "2"}),
        ({"envcheck": None}, "unknown", {}),
    ],
    "virtualization": [
        ({"proc/cpuinfo": "processor\t: 0\nflags\t: lm hypervisor"}, "warn", {}),
        ({"envcheck/after/proc/stat": stat(120, steal=2)}, "warn", {}),
        (ARM, "unknown", {}),
        (ARM | {"sys/devices/virtual/dmi/id/sys_vendor": "QEMU"}, "warn", {}),
    ],
    "cpu-quota": [
        ({f"{CGROUP}/cpu.max": "50000 100000"}, "warn", {}),
        ({f"{CGROUP}/work/cpu.max": "800000 100000"}, "pass", {}),
        ({f"{CGROUP}/work/cpuset.cpus.effective": "0-3"}, "warn", {"cpus": "6-7"}),
        ({"envcheck/permitted-cpus": "0-6"}, "warn", {"cpus": "7"}),
        (
            V1_CPU
            | {f"{CGROUP}/cpu/cpu.cfs_quota_us": 2000, f"{CGROUP}/cpu/cpu.cfs_period_us": 1000},
            "warn",
            {},
        ),
        ({CGROUP: None}, "unknown", {}),
    ],
    "clocksource": [
        ({"envcheck/vdso-clock": 33}, "warn", {}),
        ({"envcheck": None, f"{CLOCKS}/current_clocksource": "hpet"}, "warn", {}),
        ({"envcheck": None, f"{CLOCKS}/current_clocksource": "kvm-clock"}, "unknown", {}),
        ({f"{CLOCKS}/current_clocksource": "kvm-clock"}, "pass", {}),
    ],
    "mitigations": [
        (vulnerability(file, state), "pass", {"value": paid})
        for file, state, paid in [
            ("meltdown", "Mitigation: PTI", "kpti"),
            ("meltdown", "Mitigation: RFI Flush", "rfi-flush"),
            ("meltdown", "Vulnerable", "none"),
            ("spectre_v2", "Mitigation: Retpolines; BHI: Not affected", "retpoline"),
            ("spectre_v2", "Vulnerable: Minimal retpoline", "none"),
            ("spectre_v2", "Vulnerable: eIBRS with unprivileged eBPF", "ibrs"),
            ("spectre_v2", "Vulnerable: LFENCE", "lfence"),
            ("spectre_v2", "Vulnerable, IBPB: conditional, STIBP: disabled", "ibpb"),
            ("spectre_v2", "Vulnerable; IBPB: disabled; PBRSB-eIBRS: Vulnerable", "none"),
            ("spectre_v2", "Vulnerable; BHI: Vulnerable, KVM: SW loop", "none"),
            ("spec_rstack_overflow", "Vulnerable: Safe RET, no microcode", "return-thunks"),
            ("spec_rstack_overflow", "Vulnerable: Microcode, no safe RET", "none"),
            ("mds", "Vulnerable: Clear CPU buffers attempted, no microcode", "clear-buffers"),
            ("retbleed", "Vulnerable: untrained return thunk / IBPB on non-AMD", "return-thunks"),
            ("spec_rstack_overflow", "Mitigation: IBPB", "ibpb"),
            ("spec_rstack_overflow", "Mitigation: IBPB on VMEXIT only", "none"),
            ("retbleed", "Mitigation: Stuffing", "call-depth"),
            (
                "indirect_target_selection",
                "Mitigation: Aligned branch/return thunks",
                "aligned-thunks",
            ),
            ("spec_store_bypass", "Mitigation: Speculative Store Bypass disabled", "ssbd"),
            (
                "spec_store_bypass",
                "Mitigation: Speculative Store Bypass disabled via prctl",
                "none",
            ),
            ("spectre_v2", "Vulnerable; IBPB: disabled; STIBP: forced", "stibp"),
            ("spectre_v2", "Mitigation: Branch predictor hardening", "predictor-flush"),
            ("spectre_v2", "Mitigation: Software count cache flush", "predictor-flush"),
            ("tsa", "Mitigation: Clear CPU buffers: VM", "none"),
            ("tsa", "Mitigation: Clear CPU buffers", "clear-buffers"),
        ]
    ]
    + [
        ({"proc/cpuinfo": "processor\t: 0\nflags\t: lm pcid pti"}, "pass", {"value": "kpti"}),
        (MMIO | vulnerability("mds", "Not affected"), "pass", {"value": "none"}),
        (MMIO | vulnerability("mds", "Vulnerable"), "pass", {"value": "clear-buffers"}),
    ],
    "numa": [
        ({"proc/sys/kernel/numa_balancing": 1}, "warn", {}),
        ({f"{NODE}/node1/meminfo": "Node 1 MemTotal: 0 kB"}, "warn", {}),
        ({f"{NODE}/node1/meminfo": None, f"{NODE}/has_memory": 0}, "warn", {}),
        ({"envcheck/memory-policy": 1}, "warn", {}),
        ({NODE: None, "envcheck/memory-policy": 38}, "pass", {}),
    ],
    "tasks": [
        (task(70, "cron", "0-7"), "warn", {}),
        (
            task(70, "a) b", "3"),
            "warn",
            {"cpus": "3", "tasks": [{"pid": 70, "tid": 70, "name": "a) b", "cpus": "3"}]},
        ),
        (task(70, "kswapd0", "0-2", KERNEL_THREAD), "warn", {"cpus": "2"}),
        (task(70, "ksoftirqd/2", "2", PER_CPU_THREAD), "pass", {}),
        (task(70, "irq/40-eth0-rx-", "2", PER_CPU_THREAD), "warn", {"cpus": "2"}),
        (task(70, "irq/41-nvme0q1", "2", PER_CPU_THREAD) | irq_41("2,6", 2), "pass", {}),
        (task(70, "dead", "2", state="Z"), "pass", {}),
        ({"proc/2/comm": None}, "unknown", {}),
        ({"proc/2/task": None}, "unknown", {}),
        ({"envcheck/movable-tasks": "partial"}, "unknown", {}),
    ],
    "tick": [
        ({"envcheck/busy-tick": "2 12\n3 250\n6 0\n7 0\nend"}, "warn", {"cpus": "3"}),
        ({"envcheck/busy-tick": "2 0\nend"}, "unknown", {}),
        (BUSY_2, "pass", {}),
        (
            BUSY_2 | {"envcheck/after/proc/interrupts": interrupts({("LOC", 2): 50})},
            "warn",
            {"cpus": "2"},
        ),
        (TICKING, "warn", {"boot_line": f"nohz_full={TARGETS}"}),
        (TICKING | kernel("5.15.0"), "warn", {"boot_line": BOTH_LISTS}),
        (TICKING | {"boot/config-6.1.0": "CONFIG_NO_HZ_IDLE=y"}, "warn", {"boot_line": None}),
        (boot("nohz=off"), "warn", {}),
        (fired({("TLB", 3): 9, ("TLB", 2): 9, ("TLB", 0): 900}), "pass", {}),
        (fired({("TLB", 3): 10}), "warn", {"cpus": "3"}),
        (fired({("CAL", 6): 49}), "pass", {}),
        (fired({("CAL", 6): 25, ("RES", 6): 25}), "warn", {"cpus": "6"}),
    ],
    "memory": [
        ({"sys/kernel/mm/transparent_hugepage/enabled": "[always] madvise never"}, "warn", {}),
        ({"sys/kernel/mm/transparent_hugepage/enabled": "always [madvise] never"}, "pass", {}),
        ({"sys/kernel/mm/ksm/run": 1}, "warn", {}),
        ({"sys/kernel/mm/ksm/run": 2}, "pass", {}),
        ({"proc/swaps": "Filename Type Size Used Priority\n/swap file 100 50 -2"}, "warn", {}),
        ({"sys/kernel/mm": None}, "unknown", {}),
        ({f"{THP}/hugepages-64kB/enabled": "[always] inherit madvise never"}, "warn", {}),
        ({f"{THP}/hugepages-2048kB/enabled": "always [inherit] madvise never"}, "pass", {}),
        ({f"{THP}/shmem_enabled": "[always] within_size advise never deny force"}, "warn", {}),
        ({"proc/sys/vm/compaction_proactiveness": 1}, "warn", {}),
        ({"proc/sys/vm/compaction_proactiveness": 0}, "pass", {}),
        ({"proc/sys/vm/compact_unevictable_allowed": 1}, "warn", {}),
        ({f"{THP}/shmem_enabled": "always [within_size] advise never"}, "warn", {}),
        ({f"{THP}/hugepages-64kB/shmem_enabled": "[always] inherit never"}, "warn", {}),
    ],
    "watchdogs": [
        ({f"{SYSCTL}/nmi_watchdog": 1}, "warn", {}),
        ({f"{SYSCTL}/soft_watchdog": 1, f"{SYSCTL}/watchdog_cpumask": "0-2"}, "warn", {}),
        ({f"{SYSCTL}/nmi_watchdog": 1, f"{SYSCTL}/watchdog_cpumask": "0-1,4-5"}, "pass", {}),
        (WATCHED_TSC, "warn", {"boot_line": "tsc=nowatchdog"}),
        (WATCHED_TSC | MODERN_TSC, "pass", {}),
        (WATCHED_TSC | MODERN_TSC | {f"{NODE}/online": "0-3"}, "warn", {}),
        (WATCHED_TSC | MODERN_TSC | {f"{NODE}/online": "0-3"} | kernel("6.6.0"), "pass", {}),
        (WATCHED_TSC | MODERN_TSC | {f"{NODE}/online": "0-7"} | kernel("6.12.0"), "pass", {}),
        (WATCHED_TSC | MODERN_TSC | kernel("4.19.0"), "warn", {"boot_line": "tsc=reliable"}),
        ({f"{MACHINE_CHECK}0/check_interval": 300}, "warn", {}),
        ({f"{MACHINE_CHECK}0/check_interval": 300, f"{MACHINE_CHECK}0/ignore_ce": 1}, "pass", {}),
        (WATCHED_TSC | MODERN_TSC | kernel("5.10.84"), "pass", {}),
        (WATCHED_TSC | MODERN_TSC | kernel("5.10.83"), "warn", {}),
        (
            WATCHED_TSC
            | MODERN_TSC
            | {f"{NODE}/online": "0-3", f"{CLOCKS}/current_clocksource": "hpet"},
            "warn",
            {},
        ),
        (
            WATCHED_TSC
            | {f"{CLOCKS}/{name}_clocksource": "hpet" for name in ("current", "available")},
            "pass",
            {},
        ),
        (MODERN_TSC | boot("tsc=watchdog") | kernel("6.3.0"), "warn", {}),
        (MODERN_TSC | boot("tsc=watchdog") | kernel("6.2.0"), "pass", {}),
        (MODERN_TSC | boot("tsc=nowatchdog tsc=watchdog") | kernel("6.3.0"), "pass", {}),
    ],
    "timers": [
        ({"proc/sys/vm/stat_interval": 1}, "warn", {}),
        ({"proc/sys/vm/stat_interval": 1} | kernel("6.4.0"), "warn", {}),
        ({"proc/sys/vm/stat_interval": 1} | kernel("6.5.0"), "pass", {}),
        ({f"{SYSCTL}/timer_migration": 1}, "pass", {}),
        (MIGRATING | NOT_ISOLATED | {f"{CPU}/nohz_full": "2-3"}, "warn", {"cpus": "6-7"}),
        (MIGRATING | TICKING | kernel("6.8.0"), "pass", {}),
        (MIGRATING | NO_TICKLESS | NO_PREFIX, "pass", {}),
        (MIGRATING | NO_TICKLESS | domain_flags(4654) | kernel("4.18.0"), "warn", {}),
        (TICKING | kernel("6.9.0"), "warn", {"boot_line": f"nohz_full={TARGETS}"}),
        (TICKING | kernel("6.18.0"), "warn", {}),
        (TICKING | kernel("6.19.0"), "pass", {}),
        (NO_TICKLESS | NO_PREFIX | kernel("6.19.0"), "warn", {}),
        (TICKING | {"proc/version": None}, "unknown", {}),
        (OFTEN | NOT_ISOLATED | kernel("6.19.0"), "pass", {}),
        (OFTEN | NOT_ISOLATED | kernel("7.0.0"), "warn", {}),
        (OFTEN | NO_TICKLESS | partition("isolated") | kernel("6.7.0"), "warn", {}),
        (OFTEN | NO_TICKLESS | partition("isolated") | kernel("6.8.0"), "pass", {}),
        (OFTEN | NO_TICKLESS | NO_PREFIX | kernel("6.8.0"), "warn", {}),
    ],
    "smi": [
        ({"envcheck/after/smi-count": 92}, "warn", {}),
        ({"envcheck/after/smi-count": None}, "unknown", {}),
        ({"proc/cpuinfo": "processor\t: 0\nflags\t: lm hypervisor"}, "unknown", {}),
    ],
    "scheduler": [
        (
            {"sys/kernel/sched_ext/state": "enabled", "sys/kernel/sched_ext/root/ops": "lavd"},
            "warn",
            {},
        ),
        ({"sys/kernel/tracing/current_tracer": "function"}, "warn", {}),
        ({"sys/kernel/tracing/events/enable": "X"}, "warn", {}),
        ({"sys/kernel/tracing": None}, "unknown", {}),
        ({"sys/kernel/tracing": None, f"{SYSCTL}/sched_schedstats": 1}, "warn", {}),
        ({f"{SYSCTL}/task_delayacct": 1}, "warn", {}),
        (
            {f"{SYSCTL}/task_delayacct": None, "boot/config-5.4.0": "CONFIG_TASK_DELAY_ACCT=y"}
            | kernel("5.4.0"),
            "warn",
            {},
        ),
        ({"proc/70/comm": "auditd"}, "warn", {"boot_line": "audit=0"}),
        ({"proc/70/comm": "auditd"} | boot("audit=0"), "pass", {}),
        (JOURNALD, "warn", {"boot_line": "audit=0"}),
        (JOURNALD | {"boot/config-6.1.0": "# CONFIG_AUDITSYSCALL is not set"}, "pass", {}),
        ({f"{INSTANCE}/current_tracer": "nop", f"{INSTANCE}/events/enable": 0}, "pass", {}),
        ({f"{INSTANCE}/current_tracer": "osnoise"}, "warn", {}),
        (
            {
                f"{INSTANCE}/events/enable": "X",
                f"{INSTANCE}/set_event": "ras:mc_event\nmce:mce_record",
            },
            "pass",
            {},
        ),
        (
            {
                f"{INSTANCE}/events/enable": "X",
                f"{INSTANCE}/set_event": "ras:mc_event\nsched:sched_switch",
            },
            "warn",
            {},
        ),
        (
            {"sys/kernel/tracing": None, "sys/kernel/debug/tracing/current_tracer": "function"},
            "warn",
            {},
        ),
        ({"boot/config-6.1.0": "CONFIG_KASAN=y\nCONFIG_PROVE_LOCKING=y"}, "warn", {}),
        ({"boot/config-6.1.0": "CONFIG_LOCKDEP_SUPPORT=y\n# CONFIG_KASAN is not set"}, "pass", {}),
        ({"proc/lockdep_stats": "lock-classes: 9"}, "warn", {}),
        (kernel("5.14.0-427.el9.x86_64+rt-debug"), "warn", {}),
        ({f"{SYSCTL}/stack_tracer_enabled": 0}, "pass", {}),
        ({f"{SYSCTL}/stack_tracer_enabled": 1}, "warn", {}),
        ({"sys/kernel/tracing/function_profile_enabled": 1}, "warn", {}),
    ],
}

# A file that a check needs, and a way in which it can visibly be cut short.
NEEDED = [
    ("isolation", f"{CPU}/isolated", b"2-"),
    ("governor", f"{FREQ}/scaling_governor", b"perf"),
    ("cstates", QOS, b"n/"),
    ("cstates", f"{CPU}/cpu2/cpuidle/state1/latency", None),
    ("irq-affinity", "proc/interrupts", interrupts().encode()[:150]),
    ("irq-affinity", "proc/irq/41/smp_affinity_list", b"0-1,"),
    ("sched-fifo", "envcheck/sched-fifo", b"errno=0\nrlim"),
    ("smt", f"{CPU}/cpu6/topology/thread_siblings_list", b"2"),
    ("turbo", f"{CPU}/intel_pstate/no_turbo", None),
    ("core-class", f"{FREQ}/cpuinfo_max_freq", None),
    ("tickless", f"{CPU}/nohz_full", b"(nu"),
    ("workqueues", "sys/devices/virtual/workqueue/cpumask", b"00,"),
    ("boot-params", "proc/cmdline", None),
    ("rt-throttling", "proc/sys/kernel/sched_rt_runtime_us", b"-"),
    ("preemption", "proc/version", b"Linux version 6.1"),
    ("load", "envcheck/after/proc/stat", stat(120).encode()[:60]),
    ("virtualization", "proc/cpuinfo", b"processor\t: 0\nflags\t: fpu"),
    ("cpu-quota", f"{CGROUP}/work/cpu.max", b"max 1"),
    ("clocksource", f"{CLOCKS}/current_clocksource", None),
    ("mitigations", f"{VULNERABILITIES}/meltdown", b"Not aff"),
    ("numa", f"{NODE}/node1/meminfo", b"Node 1 Mem"),
    ("tick", "envcheck/busy-tick", b"1 0\n2 0"),
    ("memory", "sys/kernel/mm/transparent_hugepage/enabled", b"always [mad"),
    ("watchdogs", f"{SYSCTL}/nmi_watchdog", None),
    ("timers", "proc/sys/vm/stat_interval", None),
    ("scheduler", "sys/kernel/tracing/current_tracer", None),
]


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


def test_a_well_tuned_host_raises_no_alarm(host):
    checks = host.checks()
    assert list(checks) == list(CASES)
    assert [check for check in checks.values() if check["status"] != "pass"] == []
    assert all(check["observed"] and check["why"] for check in checks.values())


@pytest.mark.parametrize(
    "name, files, status, keys",
    [
        pytest.param(name, *case, id=f"{name}-{number}")
        for name, cases in CASES.items()
        for number, case in enumerate(cases)
    ],
)
def test_verdict(host, name, files, status, keys):
    check = host.change(files).checks("--cpus", TARGETS, "--only", name)[name]
    expected = {"status": status, "cpus": TARGETS, **keys}
    assert {key: check.get(key) for key in expected} == expected, check
    assert check["observed"].startswith(check["summary"])
    assert check["remedy"] or status in ("pass", "unknown")


@pytest.mark.parametrize("name", CASES)
def test_golden_wording(tmp_path, name):
    scenes = {}
    for number, (files, _, _) in enumerate(CASES[name]):
        host = Host(tmp_path / str(number)).change(files)
        check = host.checks("--cpus", TARGETS, "--only", name)[name]
        lines = filter(None, (check["observed"], check["remedy"]))
        scenes[f"{number}: {check['status']}"] = "\n".join(lines)
    assert_golden(f"checks/{name}", scenes)


@pytest.mark.parametrize("name, file, cut", NEEDED, ids=[f"{row[0]}" for row in NEEDED])
def test_a_bad_file_makes_its_check_unknown_by_name(host, name, file, cut):
    path = host.root / file
    spoilers = [os.mkfifo, os.mkdir, lambda path: path.symlink_to(path.name)]
    for content in [b"", bytes(range(256)), b"\0" * 9, b"\xff\xfe\xfd\n"] + [cut] * bool(cut):
        spoilers.append(lambda path, content=content: path.write_bytes(content))
    for spoil in spoilers:
        path.rmdir() if os.path.isdir(path) else path.unlink()
        spoil(path)
        checks = host.checks("--cpus", TARGETS)
        assert checks[name]["status"] == "unknown", checks[name]
        assert "/" + file.removeprefix("envcheck/after/") in checks[name]["observed"]
        assert not [check for check in checks.values() if check["status"] in ("warn", "fail")]
        assert sum(check["status"] == "pass" for check in checks.values()) >= len(CASES) - 5


def test_the_limit_of_cstates_is_an_option(host):
    host.change(C6_ON)
    assert host.checks("--max-exit-latency", "133us")["cstates"]["status"] == "pass"
    assert "echo n/a > " in host.checks("--max-exit-latency", "0")["cstates"]["remedy"]


def test_only_the_busiest_interrupts_are_named(host):
    irqs = {irq: f"queue{irq}" for irq in range(100, 600)}
    before = interrupts(irqs=irqs)
    after = interrupts({(irq, 2): irq for irq in irqs}, irqs=irqs)
    host.change(
        {"envcheck/before/proc/interrupts": before, "envcheck/after/proc/interrupts": after}
    )
    observed = host.checks()["irq-affinity"]["observed"]
    assert observed.startswith("500 IRQs fired on a target (599 queue599 599×, 598 ")
    assert observed.count("queue") == 3
    listed = host.checks()["irq-affinity"]["irqs"]
    assert [irq["irq"] for irq in listed] == sorted(irqs, reverse=True)
    assert listed[0] == dict(irq=599, name="queue599", state="fired", count=599, per_second=2995)


def test_the_rates_of_ipis_are_those_of_the_targets(host):
    counts = {("RES", 2): 3, ("CAL", 7): 5, ("TLB", 7): 4, ("CAL", 0): 900}
    listed = host.change({"envcheck/after/proc/interrupts": interrupts(counts)}).checks()["tick"]
    assert [irq["per_second"] for irq in listed["irqs"]] == [40, 20]
    slow = host.change({"envcheck/window-ns": 400_000_000}).checks()["tick"]
    assert [irq["per_second"] for irq in slow["irqs"]] == [20, 10]


def test_a_tree_that_passed_through_windows_reads_the_same(host):
    before = host.describe()
    for path in host.root.rglob("*"):
        if path.is_file():
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert host.describe() == before


def test_a_summary_is_the_worst_thing_seen_without_its_examples(host):
    host.change(irq_41("0-7", 2) | {"proc/irq/default_smp_affinity": "ff"})
    check = host.checks()["irq-affinity"]
    assert "nvme0q1" in check["observed"] and not {"(", ";"} & set(check["summary"])
    assert check["first_step"] == check["remedy"].splitlines()[0]


def test_checks_that_only_report_say_so(host):
    reports = [name for name, check in host.checks().items() if not check["judged"]]
    assert reports == ["tickless", "preemption", "mitigations"]


@pytest.mark.parametrize("flags, status", [(KERNEL_THREAD, "pass"), (0, "fail")])
def test_only_a_users_task_that_roams_breaks_a_reservation_by_affinity(host, flags, status):
    host.change(OFF_INIT | {"proc/cmdline": f"nohz_full={TARGETS}", f"{CPU}/nohz_full": TARGETS})
    host.change(task(70, "roams", "0-7", flags))
    assert host.checks("--only", "isolation")["isolation"]["status"] == status


def test_a_boot_cpu_that_the_kernel_kept_is_not_asked_for_again(host):
    host.change({"proc/cmdline": "isolcpus=0,3", f"{CPU}/isolated": 3})
    check = host.checks("--cpus", "0,3")["isolation"]
    assert (check["status"], check["cpus"], check.get("boot_line")) == ("fail", "0", None)
    assert "CPU 0" in check["first_step"]


@pytest.mark.parametrize(
    "own, status",
    [("eth0", "pass"), ("40", "pass"), ("can0,eth0-rx-0", "pass"), ("ens1", "pass")]
    + [("eth", "fail"), ("4", "fail"), ("0", "fail"), ("eth00", "fail"), ("th0", "fail")],
)
def test_the_works_own_irq_may_fire_on_a_target(host, own, status):
    host.change({"proc/irq/40/smp_affinity_list": 2, "proc/irq/40/effective_affinity_list": 2})
    host.change(window({(40, 2): 400}, range(8)) | task(70, "irq/40-eth0-rx-", "2", PER_CPU_THREAD))
    found = host.change({"sys/class/net/ens1/device/msi_irqs/40": "msix"}).checks("--own-irqs", own)
    assert found["irq-affinity"]["status"] == status
    assert found["tasks"]["status"] == status.replace("fail", "warn")


ON_SIBLING = {"proc/interrupts": interrupts({(40, 6): 7})}


@pytest.mark.parametrize(
    "files, status",
    [
        ({"envcheck/after/proc/stat": stat(120, {6: 1, 2: 20, 7: 20})}, "pass"),
        ({"envcheck/after/proc/stat": stat(120, {6: 2})}, "warn"),
        ({"envcheck/after/proc/stat": stat(120).replace("6 0 0 0 120", "6 0 0 0 100")}, "unknown"),
        (fired({(40, 6): 1}), "warn"),
        (fired({(40, 7): 900, ("LOC", 6): 200}), "pass"),
        (NO_WINDOW | ON_SIBLING, "unknown"),
        (NO_WINDOW | ON_SIBLING | {"proc/irq/40/effective_affinity_list": 6}, "warn"),
    ],
)
def test_an_isolated_sibling_must_be_at_rest_unless_it_is_a_target(host, files, status):
    assert host.change(files).checks("--cpus", "2", "--only", "smt")["smt"]["status"] == status
    assert host.checks("--cpus", "2,6", "--only", "smt")["smt"]["status"] == "pass"


def test_tune_is_not_offered_for_an_own_irq_on_a_sibling(host):
    check = host.change(fired({(40, 6): 1})).checks("--cpus", 2, "--own-irqs", "eth0")["smt"]
    assert check["status"] == "warn" and "envcheck tune" not in check["remedy"]


def test_tune_moves_an_irq_off_an_isolated_sibling(host):
    host.change({"proc/irq/40/smp_affinity_list": 6})
    run(ENVCHECK, "tune", "--root", host.root, "--cpus", 2)
    assert (host.root / "proc/irq/40/smp_affinity_list").read_text().strip() == "0-1,4-5"


@pytest.mark.parametrize(
    "name", ["tasks", "tick", "memory", "watchdogs", "timers", "smi", "scheduler"]
)
def test_strict_counts_every_check_that_is_not_skipped(host, name):
    command = (ENVCHECK, "--root", host.root, "--cpus", TARGETS)
    host.change(next(files for files, status, _ in CASES[name] if status == "warn"))
    others = [other for other, check in host.checks().items() if check["status"] != "pass"]
    others = ",".join(["numa"] + [other for other in others if other != name])
    run(*command, "--strict", "--skip", others, status=1)
    run(*command, "--strict", "--skip", f"{others},{name}", status=0)


@pytest.mark.parametrize(
    "check, files",
    [
        ("memory", {}),
        ("irq-affinity", {}),
        ("governor", {}),
        ("scheduler", {}),
        ("watchdogs", {f"{CLOCKS}/current_clocksource": "kvm-clock"}),
        ("rt-throttling", {"sys/kernel/sched_ext/state": "enabled"}),
    ],
)
def test_what_an_older_capture_did_not_save_is_no_evidence(host, check, files):
    uname = "x86_64\n6.1.0\n#1 SMP PREEMPT_RT\ndb1"
    host.change(files | {"envcheck/uname": uname, f"{CLOCKS}/available_clocksource": None})
    old = host.checks()
    assert old[check]["status"] == "unknown" and "older release" in old[check]["observed"]
    assert old["isolation"]["status"] == old["turbo"]["status"] == "pass"
    assert host.change({"envcheck/edition": 2}).checks()[check]["status"] == "pass"
