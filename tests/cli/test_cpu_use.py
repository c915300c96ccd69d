"""Choosing an idle CPU, and sparing a reserved one that is in use."""

import re

import pytest
from processes import CPU, CPUS, PINNED, Background, require
from support import CTXBENCH, MEASURED, QUICK, document, refusal
from tuned_host import KERNEL_THREAD, Host, stat, task

# The made-up host has the cores 0+4, 1+5, 2+6 and 3+7. The last two are isolated.


def busy(*cpus, ticks=20):
    return {"envcheck/after/proc/stat": stat(120, dict.fromkeys(cpus, ticks))}


@pytest.fixture
def plan(tmp_path):
    def make(files, *options, command=("run", "--procs", 2)):
        root = Host(tmp_path).change(files).root
        doc = document(CTXBENCH, *command, "--dry-run", "--root", root, *options)
        said = [each["text"] for each in doc.get("findings", []) if each["id"] == "cpu-in-use"]
        return {cpu for point in doc["points"] for cpu in point.get("member_cpus", [])}, "".join(
            said
        )

    return make


@pytest.mark.parametrize(
    "files, chosen",
    [
        ({}, 7),
        (busy(7, ticks=3), 7),
        (busy(7, ticks=4), 6),
        (busy(3), 6),  # not its sibling either
        (busy(6, 7), 5),
        (busy(5, 6, 7), 4),
        (busy(4, 5, 6, 7), 1),
        (busy(0, 1, 4, 5, 6, 7), 5),  # a shared CPU, before the sibling of a reserved one
        (task(40, "feed", "7"), 6),
        (task(40, "feed", "6-7"), 5),
        (task(40, "sshd", "0-7"), 7),
        (task(40, "irq/40-eth0", "7", KERNEL_THREAD), 7),
    ],
)
def test_an_idle_core_is_chosen(plan, files, chosen):
    assert plan(files) == ({chosen}, "")


def test_so_it_is_among_given_cpus_and_for_pairs(plan):
    assert plan(busy(7), "--cpus", "6-7") == ({6}, "")
    assert plan(busy(7), "--placement", "smt") == ({2, 6}, "")
    assert plan(busy(6, 7, 5), "--placement", "smt") == ({0, 4}, "")


def test_a_matrix_leaves_out_only_reserved_cpus_in_use(plan):
    assert plan(busy(0, 7), command=("matrix",)) == (set(range(7)), "")
    assert plan(busy(0, 7), "--force", command=("matrix",)) == (set(range(8)), "")


def test_a_plan_says_who_has_the_cpu(plan):
    assert "feed (pid 40)" in plan(task(40, "feed", "7"), "--cpus", 7)[1]
    assert "CPU 7" in plan({}, "--cpus", "6-7", "--placement", "same-cpu,unpinned")[1]
    assert plan({}, "--cpus", 7, "--force") == ({7}, "")
    assert plan(busy(5), "--cpus", 5) == ({5}, "")
    assert "another task" in plan(busy(6), "--cpus", 6)[1]


def test_a_neighbour_takes_no_cpu_that_is_in_use(tmp_path):
    cache = {"level": 3, "type": "Unified", "size": "8192K", "shared_cpu_list": "2-3,6-7"}
    files = {
        f"sys/devices/system/cpu/cpu{cpu}/cache/index0/{name}": value
        for cpu in (2, 3, 6, 7)
        for name, value in cache.items()
    }
    options = ("--procs", 2, "--cpus", "6-7", "--with", "none,neighbour")
    for use, status in ({}, "planned"), (busy(6), "skipped"):
        root = Host(tmp_path / status).change(files | use).root
        doc = document(CTXBENCH, "run", "--dry-run", "--root", root, *options)
        assert doc["points"][1]["status"] == status


def test_a_tickless_cpu_is_reserved_too(plan):
    tickless = {"sys/devices/system/cpu/isolated": "", "proc/cmdline": "nohz_full=2-3,6-7"}
    assert "feed (pid 40)" in plan(tickless | task(40, "feed", "7"), "--cpus", 7)[1]
    assert "CPU 6" in plan(tickless | busy(6), "--cpus", 6)[1]
    assert plan(tickless | busy(0, 7), command=("matrix",)) == (set(range(7)), "")


@pytest.fixture
def isolated(tmp_path):
    """A prefix under which sysfs calls CPU isolated."""
    if len(CPUS) < 2:
        pytest.skip("needs two CPUs")
    (tmp_path / "isolated").write_text(f"{CPU}\n")
    bind = 'mount --bind "$0" /sys/devices/system/cpu/isolated && exec "$@"'
    return require("unshare", "-mr", "sh", "-c", bind, tmp_path / "isolated")


@pytest.fixture
def bound_task():
    with Background(*PINNED, "sh", "-c", "echo; exec sleep 600") as sleeper:
        sleeper.stdout.readline()
        yield


@pytest.mark.ring
@pytest.mark.parametrize("command", ["run", "ops", "validate", "budget --rate 1", "matrix"])
def test_every_command_refuses(isolated, bound_task, command):
    cpus = f"{CPUS[0]},{CPU}" if command == "matrix" else CPU
    message = refusal(*isolated, CTXBENCH, *command.split(), "--cpus", cpus)
    assert re.search(rf"CPU {CPU} is reserved, and .* \(pid \d+\) is using it.*--force", message)


@pytest.mark.ring
def test_a_ring_goes_elsewhere_unless_it_is_forced(isolated, bound_task):
    def ran_on(*options):
        command = (*isolated, CTXBENCH, "run", "--procs", 2, *QUICK, *options)
        return document(*command, status=MEASURED)["points"][0]["member_cpus"]

    assert CPU not in ran_on()
    assert ran_on("--cpus", CPU, "--force") == [CPU, CPU]
