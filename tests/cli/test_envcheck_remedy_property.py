"""On generated hosts and kernels, a remedy makes its check pass and no other check worse."""

import copy
import os
import random
import re
from pathlib import Path

import pytest
from support import ENVCHECK, run
from tuned_host import CGROUP, CLOCKS, CPU, IRQS, KERNEL_THREAD, MACHINE_CHECK, Host, stat, task

ALL = set(range(8))
SEEDS = range(int(os.environ.get("CTXBENCH_HOSTS", 25)))
RANK = {"pass": 0, "unknown": 1, "warn": 2, "fail": 3}
FAIR_SERVER = "sys/kernel/debug/sched/fair_server"
WORKQUEUES = "sys/devices/virtual/workqueue/cpumask"
THP = "sys/kernel/mm/transparent_hugepage/enabled"
NO_SWAP = "Filename Type Size Used Priority"
FIFO = "errno={}\nrlimit_rtprio={}\ngranted_at_limit=0\ncap_sys_nice=0"
IRQBALANCE = "etc/sysconfig/irqbalance"

# The release, whether isolcpus= has managed_irq, and whether each flag may have its own list.
KERNELS = [
    ("4.19.0", False, False),
    ("4.18.0-513.el8.x86_64", True, False),
    ("5.4.0", False, False),
    ("5.15.0", True, False),
    ("5.14.0-427.el9.x86_64", True, True),
    ("6.1.0", True, True),
    ("6.12.0", True, True),
]
COMMAND_LINES = [
    "quiet",
    "isolcpus={a}",
    "nohz_full={a}",
    "isolcpus={a} nohz_full={a}",
    "nohz_full={a} isolcpus=nohz,domain,{a}",
    "isolcpus=nohz,{a}",
    "isolcpus=managed_irq,{a} nohz_full={a}",
    "isolcpus={a} nohz_full={b}",
    "nohz_full={b} isolcpus=domain,{a} isolcpus=managed_irq,{b}",
]
LISTS = ["2-3", "2-3,6-7", "3,7", "1-3,5-7", "2", "1-7"]
TARGETS = ["2-3", "2-3,6-7", "3", "7", "1-2", "4", "0,3"]
# These only report, or ask for other firmware or another machine.
NOTHING_TO_FOLLOW = {"tickless", "preemption", "mitigations", "smi", "virtualization"}
BANS = ["", "IRQBALANCE_BANNED_CPUS=0", "IRQBALANCE_BANNED_CPULIST=-", "IRQBALANCE_BANNED_CPUS=8"]


def cpus_of(text):
    ranges = [[int(end) for end in item.split("-")] for item in text.split(",") if item.strip()]
    return {cpu for ends in ranges for cpu in range(ends[0], ends[-1] + 1)}


def as_list(cpus):
    return ",".join(map(str, sorted(cpus)))


def as_mask(cpus):
    return f"{sum(1 << cpu for cpu in cpus):x}"


class Machine(Host):
    """A tree that boots and takes commands as its kernel would."""

    def __init__(self, root, chance):
        super().__init__(root)
        self.release, self.has_managed_irq, self.has_many_lists = chance.choice(KERNELS)
        self.has_nohz_full = chance.random() < 0.8
        self.targets = chance.choice(TARGETS)
        spoilers = {
            f"{CPU}/intel_pstate/no_turbo": 0,
            f"{CPU}/cpu{chance.randrange(8)}/cpufreq/scaling_governor": "powersave",
            f"{CPU}/cpu{self.targets[-1]}/cpuidle/state2/disable": 0,
            "proc/sys/kernel/sched_rt_runtime_us": 950000,
            "proc/sys/kernel/numa_balancing": 1,
            "proc/sys/kernel/nmi_watchdog": 1,
            "proc/sys/kernel/timer_migration": 1,
            "sys/kernel/mm/ksm/run": 1,
            "sys/kernel/tracing/current_tracer": "function",
            "proc/900/comm": "irqbalance",
            "proc/901/comm": "auditd",
            "proc/sys/kernel/soft_watchdog": 1,
            "proc/sys/kernel/sched_schedstats": 1,
            "proc/sys/vm/stat_interval": 1,
            "proc/swaps": f"{NO_SWAP}\n/dev/sda2 partition 1024 0 -2",
            THP: "[always] madvise never",
            f"{MACHINE_CHECK}0/check_interval": 300,
            f"{CLOCKS}/current_clocksource": "hpet",
            f"{CGROUP}/work/cpu.max": "50000 100000",
            "envcheck/sched-fifo": FIFO.format(1, 0),
            "envcheck/after/proc/stat": stat(120, {int(self.targets[-1]): 20}),
        }
        self.change({name: value for name, value in spoilers.items() if chance.random() < 0.4})
        self.change({"proc/2/task/2/status": "Cpus_allowed_list: 5", "envcheck/vdso-clock": None})
        if chance.random() < 0.4:
            self.change(task(70, "kswapd0", "0-7", KERNEL_THREAD))
        if chance.random() < 0.2:
            little = cpus_of(self.targets[-1])
            self.change({f"{CPU}/cpu{n}/cpu_capacity": 400 if n in little else 1024 for n in ALL})
        self.change({IRQBALANCE: chance.choice(BANS) + "\n" + chance.choice(BANS)})
        self.change({"proc/version": f"Linux version {self.release} (a@b) (gcc) #1 SMP Mon"})
        if self.release == "6.12.0":
            self.change({f"{FAIR_SERVER}/cpu{cpu}/runtime": 50000000 for cpu in ALL})
        line = chance.choice(COMMAND_LINES) + chance.choice(["", "", "", " idle=never"])
        self.boot(line.format(a=chance.choice(LISTS), b=chance.choice(LISTS)).split())

    def isolate(self, kept, flags, cpus):
        if "nohz" in flags and not self.has_nohz_full:
            return
        if "managed_irq" in flags and not self.has_managed_irq:
            return
        bound = [flag for flag in kept if flag in flags or not self.has_many_lists]
        if all(kept[flag] == cpus for flag in bound):
            kept.update(dict.fromkeys(flags, cpus))

    def boot(self, words):
        self.words, kept, for_irqs = words, {}, ALL
        for name, _, value in (word.partition("=") for word in words):
            flags, cpus = re.findall("[a-z_]+", value), cpus_of(re.sub("[a-z_]+,?", "", value))
            if name in ("isolcpus", "nohz_full"):
                self.isolate(kept, ["nohz"] if name == "nohz_full" else flags or ["domain"], cpus)
            elif name == "irqaffinity":
                for_irqs = cpus | {0}
        self.isolated, self.tickless = kept.get("domain", set()), kept.get("nohz", set()) - {0}
        files = {
            "proc/cmdline": " ".join(words),
            f"{CPU}/isolated": as_list(self.isolated),
            f"{CPU}/nohz_full": as_list(self.tickless),
            WORKQUEUES: as_mask(ALL - self.isolated),
            "proc/irq/default_smp_affinity": as_mask(for_irqs),
        }
        self.change(
            files | {f"proc/irq/{irq}/smp_affinity_list": as_list(for_irqs) for irq in IRQS}
        )
        if not self.has_nohz_full:
            self.change({f"{CPU}/nohz_full": None, f"envcheck/absent/{CPU}/nohz_full": "absent"})
        self.route_interrupts()

    def route_interrupts(self):
        for irq in IRQS:
            allowed = cpus_of((self.root / f"proc/irq/{irq}/smp_affinity_list").read_text())
            self.change({f"proc/irq/{irq}/effective_affinity_list": max(allowed)})

    def boot_with(self, line):
        names = {word.split("=")[0] for word in line.split()}
        self.boot([word for word in self.words if word.split("=")[0] not in names] + line.split())

    def settle(self):
        """Shows what was written as the kernel shows it."""
        for name, shown in (THP, "[{}]"), (f"{CGROUP}/work/cpu.max", "{} 100000"):
            if (word := (self.root / name).read_text().strip()).isalpha():
                self.change({name: shown.format(word)})
        self.route_interrupts()

    def follow_words(self, check, remedy):
        """The steps that are no plain write. False if the remedy has none."""
        changes = {}
        if setting := re.search(r"set (IRQBALANCE\S+) in /(\S+),", check["remedy"]):
            changes[setting[2]] = (self.root / setting[2]).read_text() + setting[1]
        if moved := re.search(r"^taskset -apc (\S+) PID", remedy, re.M):
            for found in check["tasks"]:
                changes |= task(found["pid"], found["name"], moved[1], KERNEL_THREAD)
        if limit := re.search(r"^prlimit --rtprio=(\d+)", remedy, re.M):
            changes["envcheck/sched-fifo"] = FIFO.format(0, limit[1])
        if "swapoff -a" in remedy:
            changes["proc/swaps"] = NO_SWAP
        if "stop the other work" in remedy:
            changes["envcheck/after/proc/stat"] = stat(120)
        if "correct the kernel's command line" in remedy and "idle=never" in check["summary"]:
            self.boot([word for word in self.words if word != "idle=never"])
            return "; " not in check["observed"]
        if others := re.search(r"choose among --cpus (\S+)", remedy):
            self.targets = others[1]
        self.change(changes)
        return bool(changes or others)

    def follow(self, check):
        """Does what the remedy says, but for its alternatives. False if that is nothing."""
        remedy = re.split("^or[ :]", check["remedy"], flags=re.M)[0]
        commands = re.findall("^(?:echo|for|sysctl|envcheck tune).*", remedy, re.M)
        if new := check.get("boot_line"):
            self.boot_with(new)
        followed = self.follow_words(check, remedy)
        script = [
            'sysctl() { echo "${1#*=}" > "proc/sys/$(echo "${1%=*}" | tr . /)"; }',
            f"envcheck() {{ '{ENVCHECK}' \"$@\" --root .; }}",
            *(command.replace("> /", "> ./") for command in commands),
        ]
        run("sh", "-ec", "\n".join(script), cwd=self.root)
        self.settle()
        return bool(new or followed or commands)


def files_under(root):
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(root) for name in names)
    return {path: Path(path).read_bytes() for path in paths}


def put_back(root, files):
    """Far faster than a new copy of the tree."""
    now = files_under(root)
    for path in now.keys() - files.keys():
        os.unlink(path)
    for path, content in files.items() - now.items():
        Path(path).write_bytes(content)


def try_remedies(folder, seed, skipped=()):
    """Follows each remedy on one host as it was at first, and yields the checks that it tried."""
    original = Machine(folder, random.Random(seed))
    files = files_under(folder)
    before = original.checks("--cpus", original.targets)
    for name, check in before.items():
        if check["status"] == "pass" or not check["remedy"] or name in skipped:
            continue
        machine = copy.copy(original)
        put_back(folder, files)
        if not machine.follow(check):
            continue
        after = machine.checks("--cpus", machine.targets)
        story = f"seed {seed}, {machine.release}, CPUs {machine.targets}, {original.words}"
        story += f", {name}: {check['remedy']}"
        assert original.isolated <= machine.isolated, story
        assert original.tickless <= machine.tickless, story
        for other, now in after.items() if machine.targets == original.targets else ():
            assert RANK[now["status"]] <= RANK[before[other]["status"]], (story, now["observed"])
        if name == "irq-affinity" and 0 in cpus_of(machine.targets):
            continue  # new interrupts may always go to CPU 0, as the remedy says
        assert after[name]["status"] == "pass", (story, after[name]["observed"])
        yield name


@pytest.mark.parametrize("seed", SEEDS)
def test_a_remedy_fixes_its_check_and_harms_no_other(tmp_path, seed):
    assert list(try_remedies(tmp_path, seed))


def test_those_hosts_need_the_remedy_of_every_check(tmp_path):
    listed = {line.split()[0] for line in run(ENVCHECK, "--list").stdout.splitlines()}
    tried = set()
    for seed in SEEDS:
        if listed - tried <= NOTHING_TO_FOLLOW:
            break
        tried |= set(try_remedies(tmp_path / str(seed), seed, tried))
    assert listed - tried == NOTHING_TO_FOLLOW


@pytest.mark.parametrize("seed", range(10))
def test_tuning_for_a_policy_makes_every_write_of_the_remedies_and_is_undone(tmp_path, seed):
    machine = Machine(tmp_path / "host", random.Random(seed))
    before, files = machine.checks("--cpus", machine.targets), files_under(machine.root)
    required = sorted(before.keys() - NOTHING_TO_FOLLOW - {"cpu-quota"})
    policy = tmp_path / "policy.ini"
    policy.write_text("[checks]\nrequire = " + ",\n  ".join(required))
    run(ENVCHECK, "tune", "--root", machine.root, "--policy", policy, "--cpus", machine.targets)
    for name, now in machine.checks("--cpus", machine.targets).items():
        story = (seed, name, now["observed"], now["remedy"])
        first_choice = re.split("^or[ :]", now["remedy"] or "", flags=re.M)[0]
        assert RANK[now["status"]] <= RANK[before[name]["status"]], story
        assert name not in required or not re.search("echo|sysctl", first_choice), story
    run(ENVCHECK, "restore", "--root", machine.root)
    assert files_under(machine.root) == files
