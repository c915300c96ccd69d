"""On an isolated, tickless CPU, each planted interruption breaks its rule and is named."""

import contextlib

import pytest

from machine import LINUX_6_12, STOCK, Guest

BOOT_LINE = "isolcpus=domain,managed_irq,1-2 nohz_full=1 irqaffinity=0 transparent_hugepage=never"
POLICY = "[checks]\ncpus = {}\nrequire =\n[spin]\ntime = {}s\nmax-interruptions = {}\n"
VALIDATE = "ctxbench validate --force --policy /tmp/site.ini"
TICKING = 2  # isolated too, but not in nohz_full
INSTANCES = "/sys/kernel/tracing/instances"


@pytest.fixture(scope="module", params=[LINUX_6_12, STOCK])
def host(request):
    with Guest("-smp 3 -m 512M", BOOT_LINE, kernel=request.param) as guest:
        guest.names_ipis = request.param == LINUX_6_12
        yield guest
        assert guest.run(f"ls {INSTANCES}").stdout == ""


def spin(host, status=1, seconds=3600, limit=0.004, cpu=1, **options):
    """By default it ends after 15 interruptions, however slowly an emulated CPU sends them."""
    host.write("site.ini", POLICY.format(cpu, seconds, limit))
    doc = host.document(f"{VALIDATE} --stop-on-fail", status=status, timeout=300, **options)
    (record,) = doc["latency"]
    (rule,) = [each for each in doc["validation"]["rules"] if each["rule"] == "max-interruptions"]
    assert status != 1 or rule["status"] == "fail"
    return record


def by_the_kernel(record):
    return {each["name"]: each for each in record.get("sources", []) if each["kind"] != "outside"}


def named(record, kind, name):
    source = by_the_kernel(record)[name]
    assert source["kind"] == kind and source["remedy"]
    return source


def senders(source):
    return [(each["name"], each["pid"]) for each in source["senders"]]


@contextlib.contextmanager
def repeating(host, command):
    with host.background(f"sh -c 'while usleep 20000; do {command}; done'") as job:
        yield job


def test_a_clean_boot_has_no_interruption_that_we_caused(host):
    """ctxbench works once a second. The kernel has a few timers of its own on any CPU."""
    record = spin(host, 0, seconds=20, limit=0.9)
    assert record["traced"]
    for source in by_the_kernel(record).values():
        names = [source["name"], *(sender["name"] for sender in source.get("senders", []))]
        assert not any(name.startswith(("ctx", "trace-")) for name in names), source


def test_a_stray_task(host):
    with host.background("plant_stalls 1 50000 500") as task:
        assert named(spin(host), "task", "planted-hog")["pid"] == task.pid


def test_a_device_irq(host):
    with host.background(
        "sh -c 'exec 3> /dev/ttyS0; touch open; while usleep 20000; do echo >&3; done'"
    ) as job:
        job.wait_until(f"[ -e {job.folder}/open ]")
        with host.setting(f"/proc/irq/{host.irq('ttyS0')}/smp_affinity_list", 1):
            assert "smp_affinity_list" in named(spin(host), "irq", "ttyS0")["remedy"]


def test_a_vmstat_refresh(host):
    with repeating(host, "read x < /proc/sys/vm/stat_refresh") as job:
        assert senders(named(spin(host), "workqueue", "refresh_vm_stats")) == [("sh", job.pid)]


def assert_ipi(host, record, function, sender):
    if host.names_ipis:
        assert senders(named(record, "ipi", function)) == [sender]
    else:
        assert "sender of an IPI" in record["trace_note"]
        assert {"call_function", "call_function_single"} & set(by_the_kernel(record))


def test_a_static_key_flip(host):
    """Not the key of socket time stamps: with isolated CPUs, Linux 6.12 holds that one on."""
    key = "/proc/sys/kernel/sched_schedstats"
    with host.setting(key, 0), repeating(host, f"echo $((on = !on)) > {key}") as job:
        assert_ipi(host, spin(host), "do_sync_core", ("sh", job.pid))


def test_a_read_of_an_msr(host):
    host.run("modprobe msr")
    with host.background("plant_ipis msr 1 1000000 50000") as job:
        assert_ipi(host, spin(host), "__rdmsr_safe_on_cpu", ("planted-sender", job.pid))


def test_a_tick_that_does_not_stop(host):
    named(spin(host, cpu=TICKING), "timer", "tick")


def test_an_ordinary_user_gets_the_counts_of_proc(host):
    record = spin(host, (1, 3), seconds=1, cpu=TICKING, user="user")
    assert "needs root" in record["trace_note"] and named(record, "timer", "local_timer")
