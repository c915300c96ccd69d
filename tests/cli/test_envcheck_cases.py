"""Small trees, each made after a public report or the kernel's source, and their right answers."""

import pytest
from support import ENVCHECK, run
from tuned_host import by_id, describe

# The tree, the options, the check, its status, and words of what it saw or advises.
VERDICTS = [
    ("own-irq", "", "irq-affinity", "fail", "--own-irqs enp2s0"),
    ("own-irq", "--own-irqs enp2s0", "irq-affinity", "pass", "enp2s0"),
    ("irq-pinned", "", "irq-affinity", "fail", "ttyS0"),
    ("busy-irq-no-window", "", "irq-affinity", "fail", "912000345"),
    ("irq-thread", "", "tasks", "warn", "irq/167-pps0"),
    ("throttled", "", "governor", "warn", "0.40 of 4.40 GHz"),
    ("idle-injection", "", "governor", "warn", "intel_powerclamp"),
    ("rps", "", "irq-affinity", "warn", "rps_cpus"),
    ("debug-kernel", "", "scheduler", "warn", "CONFIG_PROVE_LOCKING"),
    ("isolated-offline", "", "isolation", "fail", "offline: CPUs 2-3"),
    ("invalid-partition", "--cpus 1", "isolation", "fail", "rt.slice is 'isolated invalid (Cpu"),
    ("domain-flags", "--cpus 1", "isolation", "pass", "SD_LOAD_BALANCE"),
    ("sibling-irq", "--cpus 2", "smt", "warn", "eth0-rx-0"),
    ("sibling-isolated-busy", "--cpus 2", "smt", "warn", "CPU 6"),
    ("tracing-instance", "", "scheduler", "warn", "instance 'foo'"),
    ("tmigr-6.12", "--cpus 2-3", "timers", "warn", "nohz_full=2-3"),
    ("tmigr-6.1-isolcpus", "--cpus 2-3", "timers", "pass", ""),
    ("tmigr-rhel9-nohz", "--cpus 2-3", "timers", "pass", "With 1 it moves"),
    ("vmstat-7.0-nohz", "--cpus 2-3", "timers", "warn", "vmstat wakes"),
    ("vmstat-v1-cset", "--cpus 2-3", "timers", "warn", "vmstat wakes"),
    ("vmstat-6.6-partition", "--cpus 2-3", "timers", "warn", "vmstat wakes"),
    ("tsc-kvmclock", "--cpus 2-3", "watchdogs", "warn", "TSC"),
    ("tsc-watchdog", "--cpus 2-3", "watchdogs", "warn", "TSC"),
    ("mthp", "--cpus 2-3", "memory", "warn", "hugepages-2048kB"),
    ("journald-audit", "--cpus 2-3", "scheduler", "warn", "journald"),
    ("preempt-5.15", "--cpus 2-3", "preemption", "pass", "none ("),
    ("preempt-5.15", "--cpus 2-3", "boot-params", "pass", ""),
    ("preempt-rhel90", "--cpus 2-3", "preemption", "pass", "full ("),
    ("preempt-rhel90", "--cpus 2-3", "boot-params", "pass", ""),
    ("ext-server", "--cpus 2-3", "rt-throttling", "warn", "ext_server"),
]


@pytest.mark.parametrize("name, options, check, status, words", VERDICTS)
def test_verdict(trees, name, options, check, status, words):
    result = by_id(describe("--root", trees / name, "--only", check, *options.split()))[check]
    assert result["status"] == status, result
    assert words in f"{result['observed']}\n{result['remedy']}", result


def test_the_boot_line_has_only_what_the_failures_need(trees):
    assert describe("--root", trees / "boot-line")["boot_line"] == "isolcpus=domain,1"


def test_tune_leaves_the_works_own_irq(trees):
    run(ENVCHECK, "tune", "--root", trees / "own-irq", "--own-irqs", "enp2s0")
    assert (trees / "own-irq/proc/irq/130/smp_affinity_list").read_text() == "1\n"
