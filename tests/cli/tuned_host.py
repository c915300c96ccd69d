"""A made-up, well-tuned server as a tree for --root, which a test then spoils in one way.

It has four cores of two threads (n and n+4) on two nodes. Cores 2 and 3 are set aside.
"""

import os
import shutil

from support import ENVCHECK, document

CPU = "sys/devices/system/cpu"
NODE = "sys/devices/system/node"
CLOCKS = "sys/devices/system/clocksource/clocksource0"
CGROUP = "sys/fs/cgroup"
MACHINE_CHECK = "sys/devices/system/machinecheck/machinecheck"
KERNEL_THREAD, PER_CPU_THREAD = 0x00200000, 0x04200000
TARGETS = "2-3,6-7"
CMDLINE = f"root=/dev/sda1 isolcpus=domain,managed_irq,{TARGETS} nohz_full={TARGETS} tsc=reliable"
STATES = [("POLL", 0, 0), ("C1", 2, 0), ("C6", 133, 1)]
CONSTANT_TSC = {"proc/cpuinfo": "processor\t: 0\nflags\t: lm constant_tsc"}
IRQS = {24: "ttyS0", 40: "eth0-rx-0", 41: "nvme0q1"}


def interrupts(counts=None, cpus=range(8), irqs=IRQS):
    """/proc/interrupts; `counts` maps (irq, cpu) to a count."""
    lines = [" " * 6 + "".join(f"CPU{cpu:<8}" for cpu in cpus)]
    for irq, name in irqs.items():
        cells = "".join(f"{(counts or {}).get((irq, cpu), 0):>11}" for cpu in cpus)
        lines.append(f"{irq:>4}:{cells}  PCI-MSI {irq}-edge      {name}")
    for label in ("LOC", "RES", "CAL", "TLB"):
        cells = "".join(f"{99999 + (counts or {}).get((label, cpu), 0):>11}" for cpu in cpus)
        lines.append(f" {label}:{cells}   Some interrupts")
    return "\n".join(lines + [" ERR:          0"])


def stat(ticks, busy=None, steal=0):
    """/proc/stat after `ticks`; `busy` maps a CPU to its share of them."""
    lines = ["cpu  0 0 0 0 0 0 0 0 0 0"]
    for cpu in range(8):
        user = (busy or {}).get(cpu, 0)
        lines.append(f"cpu{cpu} {user} 0 0 {ticks - user - steal} 0 0 0 {steal} 0 0")
    return "\n".join(lines + ["ctxt 5"])


def task(pid, name, cpus, flags=0, state="S"):
    return {
        f"proc/{pid}/task/{pid}/stat": f"{pid} ({name}) {state} 1 1 1 0 -1 {flags}" + " 0" * 32,
        f"proc/{pid}/task/{pid}/status": f"Name:\t{name}\nCpus_allowed_list:\t{cpus}",
    }


def cpu_files(cpu):
    files = {
        "topology/thread_siblings_list": f"{cpu % 4},{cpu % 4 + 4}",
        "cpufreq/scaling_governor": "performance",
        "cpufreq/scaling_min_freq": 800000,
        "cpufreq/scaling_max_freq": 3000000,
        "cpufreq/cpuinfo_max_freq": 3000000,
        "power/pm_qos_resume_latency_us": 0,
    }
    for index, (name, latency, disable) in enumerate(STATES):
        state = f"cpuidle/state{index}"
        files |= {f"{state}/name": name, f"{state}/latency": latency, f"{state}/disable": disable}
    return {f"{CPU}/cpu{cpu}/{name}": value for name, value in files.items()}


def tuned_files():
    files = {
        f"{CPU}/online": "0-7",
        f"{CPU}/possible": "0-7",
        f"{CPU}/isolated": TARGETS,
        f"{CPU}/nohz_full": TARGETS,
        f"{CPU}/intel_pstate/no_turbo": 1,
        f"{CPU}/vulnerabilities/meltdown": "Not affected",
        f"{NODE}/online": "0-1",
        f"{NODE}/node0/cpulist": "0-1,4-5",
        f"{NODE}/node1/cpulist": TARGETS,
        f"{NODE}/node0/meminfo": "Node 0 MemTotal: 1024 kB",
        f"{NODE}/node1/meminfo": "Node 1 MemTotal: 1024 kB",
        f"{CLOCKS}/current_clocksource": "tsc",
        f"{CLOCKS}/available_clocksource": "tsc hpet acpi_pm ",
        f"{CGROUP}/work/cpu.max": "max 100000",
        "sys/devices/virtual/workqueue/cpumask": "33",
        "proc/cmdline": CMDLINE,
        "proc/version": "Linux version 6.1.0 (root@build) (gcc 12) #1 SMP PREEMPT_RT Mon Jan 1",
        "proc/cpuinfo": "processor\t: 0\nmodel name\t: Made-up CPU\nflags\t\t: fpu lm invpcid\n",
        "proc/mounts": f"cgroup2 /{CGROUP} cgroup2 rw 0 0",
        "proc/self/cgroup": "0::/work",
        "proc/2/comm": "kthreadd",
        "proc/interrupts": interrupts(),
        "proc/irq/default_smp_affinity": "33",
        "proc/sys/kernel/sched_rt_runtime_us": -1,
        "proc/sys/kernel/sched_rt_period_us": 1000000,
        "proc/sys/kernel/numa_balancing": 0,
        "envcheck/sched-fifo": "errno=0\nrlimit_rtprio=0\ngranted_at_limit=0\ncap_sys_nice=1",
        "proc/sys/kernel/nmi_watchdog": 0,
        "proc/sys/kernel/soft_watchdog": 0,
        "proc/sys/kernel/timer_migration": 0,
        "proc/sys/kernel/sched_schedstats": 0,
        "proc/sys/kernel/task_delayacct": 0,
        "proc/sys/vm/stat_interval": 10,
        "proc/swaps": "Filename Type Size Used Priority",
        "sys/kernel/mm/transparent_hugepage/enabled": "always madvise [never]",
        "sys/kernel/mm/ksm/run": 0,
        "sys/kernel/sched_ext/state": "disabled",
        "sys/kernel/tracing/current_tracer": "nop",
        **task(2, "kthreadd", "0-1,4-5", KERNEL_THREAD),
        "envcheck/busy-tick": "".join(f"{cpu} 0\n" for cpu in range(1, 8)) + "end",
        "envcheck/before/smi-count": 90,
        "envcheck/after/smi-count": 90,
        "envcheck/vdso-clock": 0,
        "envcheck/memory-policy": 0,
        "envcheck/before/proc/stat": stat(100),
        "envcheck/after/proc/stat": stat(120),
        "envcheck/before/proc/interrupts": interrupts(),
        "envcheck/after/proc/interrupts": interrupts({(40, 0): 500}),
    }
    for irq in IRQS:
        files[f"proc/irq/{irq}/smp_affinity_list"] = "0-1,4-5"
        files[f"proc/irq/{irq}/effective_affinity_list"] = 0
    for cpu in range(8):
        files |= cpu_files(cpu) | {f"{MACHINE_CHECK}{cpu}/check_interval": 0}
    return files


class Host:
    def __init__(self, root):
        self.root = root
        self.change(tuned_files())

    def change(self, files):
        """None removes a file or a folder. Bytes are written as they are, the rest as a line."""
        made = set()  # this runs for hundreds of files in most tests, so it avoids pathlib
        for name, value in files.items():
            path = f"{self.root}/{name}"
            if value is None:
                shutil.rmtree(path) if os.path.isdir(path) else os.unlink(path)
                made.clear()
                continue
            if (folder := os.path.dirname(path)) not in made:
                os.makedirs(folder, exist_ok=True)
                made.add(folder)
            file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
            os.write(file, value if isinstance(value, bytes) else f"{value}\n".encode())
            os.close(file)
        return self

    def describe(self, *options):
        return describe("--root", self.root, *options)

    def checks(self, *options):
        return by_id(self.describe(*options))


def describe(*options, command=(ENVCHECK,)):
    return document(*command, *options, status=(0, 1, 3))["hosts"][0]


def by_id(host):
    return {check["id"]: check for check in host["checks"]}
