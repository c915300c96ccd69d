"""The facts that every result records about its host."""

import gzip
import os
import sys
from pathlib import Path

import pytest
from support import CTXBENCH, ENVCHECK, MEASURED, QUICK, ROOT, document, run
from tuned_host import CMDLINE, CPU, TARGETS, Host, describe

CONFIG = "boot/config-6.1.0"
ASLR = "proc/sys/kernel/randomize_va_space"
SCHED_EXT = "sys/kernel/sched_ext"
TICKING = {f"{CPU}/nohz_full": "", "proc/cmdline": "quiet"}
OFFLOAD = TICKING | {"proc/cmdline": "rcu_nocbs=2-3"}


def uncore(domain, least_mhz):
    folder = f"{CPU}/intel_uncore_frequency/{domain}"
    return {f"{folder}/min_freq_khz": least_mhz * 1000, f"{folder}/max_freq_khz": 2400000}


# A fact, what differs from the tuned host, and the value: None where it is not known.
CASES = [
    ("isolated", {}, TARGETS),
    ("isolated", {f"{CPU}/isolated": b"\xff"}, None),
    ("nohz_full", {}, TARGETS),
    ("nohz_full", TICKING, "none"),
    ("nohz_full", {"proc/cmdline": f"{CMDLINE} nohz=off"}, "none"),
    ("rcu_nocbs", {}, TARGETS),
    ("rcu_nocbs", OFFLOAD, "2-3"),
    ("rcu_nocbs", OFFLOAD | {CONFIG: "# CONFIG_RCU_NOCB_CPU is not set"}, "none"),
    ("rcu_nocbs", TICKING | {CONFIG: "CONFIG_RCU_NOCB_CPU_DEFAULT_ALL=y"}, "0-7"),
    ("rcu_nocbs", {"proc/cmdline": None}, None),
    ("preempt", {}, "full"),
    ("preempt", {"sys/kernel/debug/sched/preempt": "full (lazy) "}, "lazy"),
    ("preempt_rt", {}, "1"),
    ("hz", {CONFIG: "CONFIG_HZ_300=y\nCONFIG_HZ=300"}, "300"),
    ("hz", {"proc/config.gz": gzip.compress(b"CONFIG_HZ=250\n")}, "250"),
    ("hz", {"proc/config.gz": gzip.compress(b"CONFIG_HZ=250\n")[:-4]}, None),
    ("hz", {}, None),
    ("governor", {f"{CPU}/cpu0/cpufreq/scaling_governor": "powersave"}, "performance"),
    ("governor", {f"{CPU}/cpu6/cpufreq/scaling_governor": "ondemand"}, "performance+ondemand"),
    ("governor", {f"{CPU}/cpu6/cpufreq": None}, None),
    (
        "energy_preference",
        {f"{CPU}/cpu{cpu}/cpufreq/energy_performance_preference": "power" for cpu in range(8)},
        "power",
    ),
    ("uncore_mhz", {}, None),
    ("uncore_mhz", uncore("package_00_die_00", 800) | uncore("package_01_die_00", 800), "800-2400"),
    ("uncore_mhz", uncore("uncore00", 800) | uncore("uncore01", 2400), "800-2400+2400-2400"),
    ("thp", {"sys/kernel/mm/transparent_hugepage/enabled": "always [madvise] never"}, "madvise"),
    ("thp", {"sys/kernel/mm/transparent_hugepage/enabled": "always [mad"}, None),
    ("swap", {"proc/swaps": "Filename Type Size Used Priority"}, "0"),
    ("swap", {"proc/swaps": "Filename Type Size Used Priority\n/swap file 100 50 -2"}, "1"),
    ("sched_ext", {f"{SCHED_EXT}/state": "disabled"}, "none"),
    ("sched_ext", {f"{SCHED_EXT}/state": "enabled", f"{SCHED_EXT}/root/ops": "lavd"}, "lavd"),
    ("sched_features", {"sys/kernel/debug/sched/features": "HRTICK NO_X \n"}, "HRTICK NO_X"),
    ("sched_features", {"sys/kernel/debug/sched_features": "NO_HRTICK \n"}, "NO_HRTICK"),
    ("sched_features", {}, None),
    ("sched_tunables", {"sys/kernel/debug/sched/base_slice_ns": "700"}, "base_slice_ns=700"),
    ("sched_tunables", {"proc/sys/kernel/sched_nr_migrate": "32"}, "nr_migrate=32"),
    ("sched_tunables", {}, None),
    ("aslr", {ASLR: "2", "proc/self/personality": "00000000"}, "2"),
    ("aslr", {ASLR: "2", "proc/self/personality": "00040000"}, "0"),
    ("autogroup", {}, None),
    ("autogroup", {"envcheck/absent/proc/sys/kernel/sched_autogroup_enabled": "absent"}, "0"),
    ("microcode", {"proc/cpuinfo": "processor\t: 0\nmicrocode\t: 0x2b\n"}, "0x2b"),
    ("seccomp", {"proc/self/status": "Seccomp_filters:\t1\nSeccomp:\t2"}, "2"),
    ("cgroup_depth", {"proc/self/cgroup": "0::/a/b/c"}, "3"),
    ("cgroup_depth", {"proc/self/cgroup": "0::/"}, "0"),
]


@pytest.mark.parametrize("name, files, value", CASES)
def test_fact(tmp_path, name, files, value):
    assert Host(tmp_path).change(files).describe()["facts"].get(name) == value


def test_the_boot_and_the_nice_value_are_recorded():
    (host,) = document("nice", "-n", 3, ENVCHECK, "--only", "governor", status=(0, 1, 3))["hosts"]
    assert host["boot_id"] == Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    assert host["facts"]["nice"] == str(min(os.nice(0) + 3, 19))


def test_a_measurement_has_the_facts_that_envcheck_gives():
    host = document(CTXBENCH, "run", "--procs", 2, *QUICK, status=MEASURED)["hosts"][0]
    assert host["facts"] == describe("--cpus", host["cpus_target"])["facts"]
    manual = (ROOT / "docs/reference/checks.md").read_text()
    assert "hz" in host["facts"] and all(f"`{name}`" in manual for name in host["facts"])


def test_the_facts_of_the_process_are_its_own():
    ask = "import ctypes, os, sys; ctypes.CDLL(None).prctl(53, 1, 4, 0, 0) and sys.exit(9); "
    launch = [sys.executable, "-c", ask + "os.execvp(sys.argv[1], sys.argv[1:])"]
    before = describe()["facts"].get("spec_indirect_branch")
    if before != "conditional enabled" or run(*launch, "true", status=None).returncode:
        pytest.skip("a process cannot turn indirect branch speculation off here")
    facts = describe(command=launch + [ENVCHECK])["facts"]
    assert facts["spec_indirect_branch"] == "conditional disabled"
