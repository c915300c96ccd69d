"""A remedy has to work, do no harm, and agree with the others in its report."""

import re

import pytest
from processes import require
from support import BUILD, CTXBENCH, ENVCHECK, MEASURED, QUICK, document, refusal, run
from tuned_host import CMDLINE, CONSTANT_TSC, CPU, TARGETS, Host, by_id, describe, interrupts

UNTUNED = {
    "proc/cmdline": "quiet",
    f"{CPU}/isolated": "",
    f"{CPU}/nohz_full": "",
    f"{CPU}/intel_pstate/no_turbo": 0,
    "proc/irq/default_smp_affinity": "ff",
    "proc/irq/41/smp_affinity_list": "0-7",
    "sys/devices/virtual/workqueue/cpumask": "ff",
}
TABLES = ("", "envcheck/before/", "envcheck/after/")
OWN_QUEUE = {
    "proc/cmdline": f"{CMDLINE} irqaffinity=0-1,4-5",
    "proc/irq/41/smp_affinity_list": "2,6",
    "proc/irq/41/effective_affinity_list": 2,
}


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


def remedies(host, cpus):
    return {name: check.get("remedy") or "" for name, check in host.checks("--cpus", cpus).items()}


def test_every_check_asks_for_the_same_whole_cores(host):
    found = remedies(host.change(UNTUNED), 7)
    for name in ("isolation", "irq-affinity", "smt"):
        assert "add to the kernel command line" in found[name]
        assert re.findall(r"isolcpus=\S+", found[name]) == ["isolcpus=domain,managed_irq,3,7"]


def test_other_work_is_not_sent_to_a_sibling(host):
    found = remedies(host.change(UNTUNED), 7)
    assert "echo 0-2,4-6 > /proc/irq/41/" in found["irq-affinity"]
    assert "irqaffinity=0-2,4-6" in found["irq-affinity"]
    assert found["workqueues"].startswith("echo 77 > ")


def test_the_old_isolcpus_is_replaced_with_its_flags_and_the_cost_is_named(host):
    host.change(UNTUNED | {"proc/cmdline": "isolcpus=nohz,1-3,5-7", f"{CPU}/nohz_full": "1-3,5-7"})
    remedy = remedies(host, 7)["isolation"]
    assert remedy.startswith("replace")
    assert "isolcpus=nohz,domain,managed_irq,1-3,5-7" in remedy
    assert "load balancing on CPUs 1-2,5-6" in remedy


def test_no_target_and_no_boot_cpu_is_taken_offline(host):
    host.change(UNTUNED)
    assert remedies(host, 7)["smt"].endswith(f"echo 0 > /{CPU}/cpu3/online")
    for cpus in ("4", "3,7"):
        assert not re.search("online|nosmt", remedies(host, cpus)["smt"])


def test_a_target_is_not_called_its_own_sibling(host):
    observed = host.change(UNTUNED).checks("--cpus", "3,7")["smt"]["observed"]
    assert observed == "targets share a core with each other, and CPUs 3,7 are not isolated"


def test_the_boot_cpu_cannot_be_kept_out_of_irqaffinity(host):
    host.change(UNTUNED)
    assert "adds CPU 0" in remedies(host, 0)["irq-affinity"]
    assert "adds CPU 0" not in remedies(host, 1)["irq-affinity"]


@pytest.mark.parametrize(
    "online, cpus, words",
    [("0", "0", "a second CPU"), ("0-7", "all", "leave a core for housekeeping")],
)
def test_without_a_housekeeping_cpu_nothing_is_isolated(host, online, cpus, words):
    found = remedies(host.change(UNTUNED | {f"{CPU}/online": online}), cpus)
    assert all(words in found[name] for name in ("isolation", "irq-affinity", "workqueues"))
    assert not re.search("isolcpus|irqaffinity|partition", str(found))


def test_a_single_core_keeps_a_thread_for_housekeeping(host):
    found = remedies(host.change(UNTUNED | {f"{CPU}/online": "0,4"}), 4)
    assert "isolcpus=domain,managed_irq,4 irqaffinity=0" in found["irq-affinity"]
    assert "isolcpus" not in found["smt"]


def test_what_is_in_force_or_would_be_refused_is_not_advised(host):
    host.change(OWN_QUEUE | {"envcheck/after/proc/interrupts": interrupts({(41, 2): 5})})
    assert remedies(host, TARGETS)["irq-affinity"].startswith("IRQs such as nvme0q1")


def test_the_remedy_for_an_irq_names_its_device(host):
    host.change(OWN_QUEUE)
    host.change({f"{at}proc/interrupts": interrupts(irqs={41: "enp2s0"}) for at in TABLES})
    lines = remedies(host, TARGETS)["irq-affinity"].splitlines()
    assert lines[0].endswith("/proc/irq/41/smp_affinity_list   # enp2s0")
    assert lines[-1].endswith("--own-irqs enp2s0")


def test_cpu_0_is_never_proposed_where_there_is_another(host):
    busy_others = {(40, cpu): 10**8 for cpu in (1, 2, 3, 5, 6, 7)}
    host.change(UNTUNED | {"proc/interrupts": interrupts(busy_others)})
    assert host.describe()["cpus_target"] == "7"
    for cpus, advised in ("0", []), ("0,3", []), ("4", ["4"]):
        assert re.findall(r"isolcpus=\D*(\S+)", remedies(host, cpus)["isolation"]) == advised


def test_the_boot_line_holds_only_what_the_failures_need(host):
    host.change(UNTUNED | CONSTANT_TSC)
    assert host.describe("--cpus", 7)["boot_line"] == "isolcpus=domain,managed_irq,3,7"
    strict = host.describe("--cpus", 7, "--strict")
    lists = "isolcpus=domain,managed_irq,3,7 nohz_full=3,7 irqaffinity=0-2,4-6"
    assert strict["boot_line"] == f"{lists} tsc=nowatchdog"
    assert [note.split("=")[0] for note in strict["boot_notes"]] == ["tsc", "nohz_full"]


def test_a_container_gets_a_containers_remedies(host):
    host.change({".dockerenv": b"", "sys/fs/cgroup/work/cpu.max": "50000 100000"})
    host.change({"envcheck/permitted-cpus": "0-1"})
    host.change(
        {"envcheck/sched-fifo": "errno=1\nrlimit_rtprio=0\ngranted_at_limit=0\ncap_sys_nice=0"}
    )
    found = remedies(host, TARGETS)
    assert "--cap-add SYS_NICE" in found["sched-fifo"] and "setcap" not in found["sched-fifo"]
    assert f"--cpuset-cpus {TARGETS}" in found["cpu-quota"] and "echo" not in found["cpu-quota"]


@pytest.mark.parametrize(
    "group, entry",
    [
        ("rt", "echo $$ > /sys/fs/cgroup/rt/cgroup.procs"),
        ("rt.slice", "systemd-run --scope --slice rt.slice COMMAND"),
        ("apps/rt", "echo $$ > /sys/fs/cgroup/apps/rt/cgroup.procs"),
    ],
)
def test_from_outside_a_partition_its_owner_and_the_way_in_are_named(host, group, entry):
    files = {"apps/cpuset.cpus.exclusive": TARGETS, "apps/cpuset.cpus.partition": "member"}
    files |= {f"{group}/cpuset.cpus": TARGETS, f"{group}/cpuset.cpus.partition": "isolated"}
    host.change({f"sys/fs/cgroup/{name}": value for name, value in files.items()})
    found = host.change({"envcheck/permitted-cpus": "0-1"}).checks()["cpu-quota"]
    assert found["observed"].endswith(f"/sys/fs/cgroup/{group}") and found["remedy"] == entry
    assert entry in refusal(CTXBENCH, "run", "--dry-run", "--root", host.root, "--cpus", 2)


def test_isolated_cpus_that_are_offline_are_the_ones_to_bring_back(host):
    found = host.change({f"{CPU}/online": "0-1,4-5"}).describe()
    assert "offline: CPUs 2-3,6-7" in by_id(found)["isolation"]["summary"]
    assert "isolcpus" not in str([check["remedy"] for check in found["checks"]])


def test_an_interrupt_that_is_on_its_way_out_needs_nothing(host):
    host.change(OWN_QUEUE | {"proc/irq/41/smp_affinity_list": "0-1"})
    found = host.checks()["irq-affinity"]
    assert "leaves a target when it next fires" in found["observed"]
    assert found["remedy"].startswith("nothing more")


def test_tune_gives_the_advice_of_the_checks(host):
    """All but one core is set aside, though not from load balancing."""
    host.change(UNTUNED | {"proc/cmdline": "isolcpus=managed_irq,1-3,5-7 nohz_full=1-3,5-7"})
    found = remedies(host, 7)
    script = run(ENVCHECK, "tune", "--dry-run", "--root", host.root, "--cpus", 7).stdout
    assert "echo 0,4 > /proc/irq/41/" in found["irq-affinity"]
    assert re.search("echo 0,4 > .*/proc/irq/41/", script)
    for advice in (
        "isolcpus=domain,managed_irq,1-3,5-7",
        "irqaffinity=0,4",
        "load balancing on CPUs 1-2,5-6",
    ):
        assert advice in script and advice in found["isolation"] + found["irq-affinity"]


def test_a_queue_that_fires_and_cannot_be_moved_gets_its_own_advice(host):
    host.change(UNTUNED | {"envcheck/immovable-irqs": 40})
    host.change({"envcheck/after/proc/interrupts": interrupts({(40, 7): 5})})
    remedy = remedies(host, 7)["irq-affinity"]
    assert "IRQs such as" in remedy and "/proc/irq/40/" not in remedy


def test_a_remedy_that_can_starve_the_host_says_so(host):
    host.change({"proc/sys/kernel/sched_rt_runtime_us": 950000})
    host.change(
        {"envcheck/sched-fifo": "errno=1\nrlimit_rtprio=99\ngranted_at_limit=0\ncap_sys_nice=1"}
    )
    found = remedies(host, TARGETS)
    assert "starve" in found["rt-throttling"] and "starve" in found["sched-fifo"]


@pytest.mark.parametrize(
    "files",
    [
        {"proc/cmdline": "isolcpus=managed_irq,2-3"},
        {f"{CPU}/nohz_full": "2-3"},
        {f"{CPU}/nohz_full": "2", f"{CPU}/isolated": "3"},
        {"proc/cmdline": "tuned.non_isolcpus=000000f3"},
        {"proc/cmdline": "systemd.cpu_affinity=0,1,4-7"},
        {"proc/1/status": "Name:\tsystemd\nCpus_allowed_list:\t0-1,4-7"},
        {"etc/systemd/system.conf": "[Manager]\n#CPUAffinity=1 2\nCPUAffinity=0 1 4-7"},
        {
            "etc/systemd/system.conf": "CPUAffinity=2",
            "etc/systemd/system.conf.d/rt.conf": "CPUAffinity=\nCPUAffinity=0-1\nCPUAffinity = 4-7",
        },
        {"sys/fs/cgroup/cpuset.cpus.isolated": "2-3"},
    ],
)
def test_the_default_targets_are_all_that_is_reserved_in_any_way(host, files):
    assert host.change(UNTUNED | files).describe("--only", "smt")["cpus_target"] == "2-3"


def test_the_first_process_of_a_container_reserves_nothing(host):
    host.change(UNTUNED | {"proc/2": None, "proc/1/status": "Cpus_allowed_list:\t0-1"})
    assert host.describe("--only", "smt")["cpus_target"] == "7"


def test_memory_can_be_bound_under_dockers_filter_with_cap_sys_nice():
    sandbox = require(BUILD / "tests" / "forbid_call", "refuse", "move_pages")
    if by_id(describe("--only", "numa"))["numa"]["status"] != "pass":
        pytest.skip("this host has no working memory policy")
    options = ("--procs", 2, "--size", "64k", "--mem", "local", *QUICK)
    (point,) = document(*sandbox, CTXBENCH, "run", *options, status=MEASURED)["points"]
    assert point["runs"]
