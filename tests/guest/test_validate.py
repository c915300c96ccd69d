"""A tuned boot meets its policy, and each single change breaks exactly its rule."""

import contextlib
import json

import pytest

from machine import Guest

TRACEFS = "/sys/kernel/tracing"
THP = "/sys/kernel/mm/transparent_hugepage/enabled"
TARGETS = [1, 2]
BOOT_LINE = (
    "isolcpus=domain,managed_irq,1-2 nohz_full=1-2 irqaffinity=0 transparent_hugepage=never audit=0"
)

# The limits are wide, since an emulated CPU's times mean nothing.
POLICY = """
[checks]
cpus = 1-2
require = isolation, irq-affinity, sched-fifo, workqueues, tick, memory, scheduler
[facts]
nohz_full = targets
preempt = full
[latency]
sched = fifo
time = 1s
max = 1m
"""
SPIN = "[checks]\ncpus = 1-2\nrequire = irq-affinity\n[spin]\n"
VALIDATE = "ctxbench validate --policy site.ini --min-time 0 --max-runs 1"


@contextlib.contextmanager
def booted(preempt):
    with Guest("-smp 3 -m 768M", f"{BOOT_LINE} preempt={preempt}") as guest:
        guest.write("site.ini", POLICY)
        guest.run("sysctl -w vm.compaction_proactiveness=0 vm.compact_unevictable_allowed=0")
        yield guest


@pytest.fixture(scope="module")
def host():
    with booted("full") as guest:
        yield guest


def unmet(doc):
    rules = doc["validation"]["rules"]
    assert len(rules) == 11
    return {rule["rule"]: rule for rule in rules if rule["status"] != "pass"}


def broken(guest):
    found = unmet(guest.document(VALIDATE, status=1))
    assert all(rule["status"] == "fail" and rule["remedy"] for rule in found.values()), found
    return set(found)


def test_a_tuned_boot_meets_its_policy_on_every_isolated_cpu(host):
    doc = host.document(VALIDATE, status=0)
    assert unmet(doc) == {}
    assert [point["member_cpus"] for point in doc["points"]] == [[cpu, cpu] for cpu in TARGETS]
    assert all(point["tail_ns"]["elapsed"] >= 1e9 for point in doc["points"])
    host.run("envcheck --policy site.ini", status=0)


def test_a_moved_irq_breaks_its_rule(host):
    with host.setting(f"/proc/irq/{host.irq('ttyS1')}/smp_affinity_list", 2):
        assert broken(host) == {"irq-affinity"}


def test_an_irq_that_fires_on_a_target_only_during_the_soak_breaks_its_rule(host):
    """The serial line fires for each command. A stall then ends the soak."""
    host.write("soak.ini", f"{SPIN}time = 1h\nmax = 600ms\n")
    stall = "timeout -s KILL 2 chrt -f 50 taskset -c 1 sh -c 'while :; do :; done'"
    with host.background("ctxbench validate --policy ../soak.ini --stop-on-fail -o a.json") as job:
        job.wait_until(f"grep -qs 'still running' {job.folder}/a.json")
        with host.setting(f"/proc/irq/{host.irq('ttyS1')}/smp_affinity_list", 2):
            host.run("true")
        host.run(stall, status=None)
        job.wait(status=1)
        rules = json.loads(host.read(f"{job.folder}/a.json"))["validation"]["rules"]
    assert {rule["rule"] for rule in rules if rule["status"] == "fail"} == {"irq-affinity", "max"}


def test_rt_throttling_of_a_spin_test_is_named(host):
    host.write("soak.ini", "[checks]\nrequire =\n[spin]\nsched = fifo\ntime = 3s\nmax = 30ms\n")
    (record,) = host.document("ctxbench validate --policy soak.ini --cpus 1", status=1)["latency"]
    assert record["throttled_ns"] > 30e6


def test_huge_pages_break_their_rule(host):
    try:
        host.write(THP, "always")
        assert broken(host) == {"memory"}
    finally:
        host.write(THP, "never")


def test_a_tracer_breaks_its_rule(host):
    host.write(f"{TRACEFS}/set_ftrace_filter", "kernel_restart")  # or the guest would crawl
    with host.setting(f"{TRACEFS}/current_tracer", "function"):
        assert broken(host) == {"scheduler"}
    host.write(f"{TRACEFS}/set_ftrace_filter", "")


def test_a_boot_parameter_breaks_its_rule():
    with booted("none") as guest:
        assert broken(guest) == {"preempt"}
