"""A tuned boot meets its policy, and each single change breaks exactly its rule."""

import contextlib
import itertools
import json
import re

import pytest

from machine import PREEMPT_RT, STOCK, Guest
from support import ROOT, timestamp

TRACEFS = "/sys/kernel/tracing"
THP = "/sys/kernel/mm/transparent_hugepage/enabled"
TARGETS = [1, 2]
BOOT_LINE = (
    "isolcpus=domain,managed_irq,1-2 nohz_full=1-2 irqaffinity=0 transparent_hugepage=never audit=0"
)
REMEDIES = {
    "/proc/sys/vm/stat_interval": 10,
    "/proc/sys/kernel/sched_rt_runtime_us": -1,
    "/sys/devices/system/machinecheck/machinecheck0/check_interval": 0,
}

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
IRQS = "[checks]\ncpus = 1-2\nrequire = irq-affinity\n"
VALIDATE = "ctxbench validate --policy site.ini --min-time 0 --max-runs 1"


@contextlib.contextmanager
def booted(preempt, kernel=STOCK):
    with Guest("-smp 3 -m 768M", f"{BOOT_LINE} preempt={preempt}", kernel) as guest:
        guest.write("site.ini", POLICY)
        guest.run("sysctl -w vm.compaction_proactiveness=0 vm.compact_unevictable_allowed=0")
        yield guest


@pytest.fixture(scope="module")
def host():
    with booted("full") as guest:
        yield guest


@pytest.fixture(scope="module")
def rt_host():
    with booted("full", PREEMPT_RT) as guest:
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
    """The serial line fires for each command. The soak is ended by hand, and still judged."""
    host.write("soak.ini", f"{IRQS}[timer]\nperiod = 100ms\ntime = 1h\nmax = 1m\n")
    with host.background("ctxbench validate --policy ../soak.ini -o a.json") as job:
        job.wait_until(f"grep -qs 'still running' {job.folder}/a.json")
        with host.setting(f"/proc/irq/{host.irq('ttyS1')}/smp_affinity_list", 2):
            host.run("true")
        host.run(f"kill -TERM {job.pid}")
        job.wait(status=143)
        rules = json.loads(host.read(f"{job.folder}/a.json"))["validation"]["rules"]
    assert {rule["rule"] for rule in rules if rule["status"] == "fail"} == {"irq-affinity"}


def example_policy(name):
    """Less what an emulator cannot show, and with its limits wide."""
    text = (ROOT / "packaging" / "policies" / name).read_text()
    text = re.sub(r"\b(governor|cstates|virtualization),|max-(p999|lost).*", "", text)
    wide = {"cpus": "1-2", "time": "2s", "period": "20ms", "max": "1m", "max-interruptions": 50}
    for key, value in wide.items():
        text = re.sub(rf"^{key} = .*", f"{key} = {value}", text, flags=re.MULTILINE)
    return text


@pytest.mark.parametrize(
    "kernel, name, test", [("host", "trading.ini", "spin"), ("rt_host", "preempt-rt.ini", "timer")]
)
def test_a_tuned_boot_with_its_disk_meets_the_example_policy(request, kernel, name, test):
    guest = request.getfixturevalue(kernel)
    guest.write(name, example_policy(name))
    guest.run("for pid in $(pidof kswapd0 kcompactd0); do taskset -pc 0 $pid; done")
    guest.run("[ -b /dev/vda ] && taskset -c 0 dd if=/dev/vda of=/dev/null count=100")
    with contextlib.ExitStack() as stack:
        for path, value in REMEDIES.items():
            stack.enter_context(guest.setting(path, value))
        doc = guest.document(f"ctxbench validate --policy {name}", status=None)
    assert [rule for rule in doc["validation"]["rules"] if rule["status"] != "pass"] == []
    assert [(each["test"], each["cpu"]) for each in doc["latency"]] == [(test, 1), (test, 2)]


@pytest.mark.parametrize("kernel, begun_by", [("host", "real-time"), ("rt_host", "ordinary")])
def test_each_planted_stall_is_seen_and_fails_each_test(request, kernel, begun_by):
    guest = request.getfixturevalue(kernel)
    rules = "time = 1500ms\nmax = 100ms\n"
    sections = f"[latency]\nsched = fifo:10\n{rules}[timer]\nperiod = 2ms\n{rules}[spin]\n{rules}"
    guest.write("soak.ini", f"[checks]\ncpus = 1\nrequire =\n{sections}")
    with guest.background(f"plant_stalls 1 300000 150000 {begun_by}") as hog:
        doc = guest.document(f"{VALIDATE} --policy soak.ini --force", status=1)
        lines = guest.read(f"{hog.folder}/stdout").splitlines()[1:]
    failed = [rule["section"] for rule in doc["validation"]["rules"] if rule["status"] == "fail"]
    assert failed == ["latency", "timer", "spin"]
    stalls = [tuple(map(int, line.split())) for line in lines]
    seen = []
    for record in doc["latency"]:
        began_ns = timestamp(record["started"]) * 1e9
        for start_ns, length_ns in stalls:
            if 0 < start_ns - began_ns < record["elapsed_ns"] - length_ns:
                at_ns = start_ns + length_ns / 2 - began_ns
                seen.append(any(0 < at_ns - s["at_ns"] < s["ns"] for s in record["spikes"]))
    assert seen and all(seen)


def test_a_spin_test_that_is_being_saved_never_enters_the_kernel(host):
    """Nor does its target get a device's interrupt, or a flush of its TLB from another CPU."""
    trace = f"{TRACEFS}/instances/own"
    events = "raw_syscalls:sys_enter exceptions:page_fault_user irq:irq_handler_entry tlb:tlb_flush"
    host.write("soak.ini", "[checks]\ncpus = 1\nrequire =\n[spin]\ntime = 4s\n")
    host.run(
        f"mkdir {trace}; cd {trace}; echo 2 > tracing_cpumask; echo mono > trace_clock; "
        f"echo 'reason == 1' > events/tlb/tlb_flush/filter; echo {events} > set_event"
    )
    try:
        host.run("ctxbench validate --policy soak.ini -o a.json -o a.html")
        times_s = [float(s) for s in re.findall(r" (\d+\.\d+): ", host.read(f"{trace}/trace"))]
    finally:
        host.run(f"rmdir {trace}")
    assert max(later - earlier for earlier, later in itertools.pairwise(times_s)) >= 4


def test_a_real_time_spin_test_gives_up_when_nothing_watches_it(host):
    host.write("soak.ini", "[checks]\ncpus = 1\nrequire =\n[spin]\nsched = fifo\ntime = 1h\n")
    with host.background("ctxbench validate --policy ../soak.ini -o a.json") as job:
        job.wait_until(f"grep -qs 'still running' {job.folder}/a.json")
        member = host.run("pidof ctx-member").stdout.strip()
        host.run(f"kill -STOP {job.pid}")
        host.wait_until(f"grep -q '^State:.Z' /proc/{member}/status")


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
