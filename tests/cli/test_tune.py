"""envcheck tune and restore, always on a tree: tests/guest/ tries them on a kernel."""

import fcntl
import json
import os
import shutil
import signal
import subprocess

import pytest

from processes import require
from support import ENVCHECK, SANITIZED, reference_data, refusal, run

CPU = "sys/devices/system/cpu"
WORKQUEUES = "sys/devices/virtual/workqueue/cpumask"
NEW_IRQS = "proc/irq/default_smp_affinity"
JOURNAL = "run/envcheck/journal.json"
IRQS = {24: ("eth0", "0-7"), 25: ("ahci", "2"), 26: ("nvme0q3", "3"), 27: ("usb", "0")}


def governor(cpu):
    return f"{CPU}/cpu{cpu}/cpufreq/scaling_governor"


def disable(cpu, state):
    return f"{CPU}/cpu{cpu}/cpuidle/state{state}/disable"


def affinity(irq):
    return f"proc/irq/{irq}/smp_affinity_list"


TUNED = {
    governor(2): "performance\n",
    governor(3): "performance\n",
    disable(2, 2): "1\n",
    disable(3, 2): "1\n",
    affinity(24): "0-1,4-7\n",
    affinity(25): "0-1,4-7\n",
    NEW_IRQS: "f3\n",
    WORKQUEUES: "f3\n",
}


class Tree:
    def __init__(self, path):
        self.path = path
        self.tune = (ENVCHECK, "tune", "--root", path)
        self.restore = (ENVCHECK, "restore", "--root", path)

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(f"{text}\n")

    def files(self):
        return {
            str(path.relative_to(self.path)): path.read_text(errors="surrogateescape")
            for path in self.path.rglob("*")
            if path.is_file()
        }

    def changes_since(self, before):
        """The settings that differ; nothing under /run is one."""
        changed = self.files().items() - before.items()
        return {name: text for name, text in changed if not name.startswith("run/")}


@pytest.fixture
def tree(tmp_path):
    """Four cores of two threads, with CPUs 2-3 isolated. IRQ 26 is managed by the kernel."""
    tree = Tree(tmp_path / "it's a $host")
    tree.write(f"{CPU}/online", "0-7")
    tree.write(f"{CPU}/isolated", "2-3")
    tree.write("proc/cmdline", "isolcpus=2-3")
    tree.write("proc/version", "Linux version 6.1.0 (a@b) (gcc) #1 SMP Mon")
    for cpu in range(8):
        tree.write(f"{CPU}/cpu{cpu}/topology/thread_siblings_list", f"{cpu & 6}-{cpu | 1}")
        tree.write(governor(cpu), "powersave")
        for state, latency_us in enumerate((0, 2, 133)):
            tree.write(f"{CPU}/cpu{cpu}/cpuidle/state{state}/latency", latency_us)
            tree.write(disable(cpu, state), 0)
    rows = [" ".join(f"CPU{cpu}" for cpu in range(8))]
    for irq, (name, cpus) in IRQS.items():
        rows.append(f"{irq}: {'0 ' * 8} PCI-MSI 1-edge {name}")
        tree.write(affinity(irq), cpus)
    (tree.path / affinity(26)).chmod(0o444)
    tree.write("proc/interrupts", "\n".join(rows))
    tree.write(NEW_IRQS, "ff")
    tree.write(WORKQUEUES, "ff")
    return tree


def test_tune_changes_the_targets_alone_and_restore_leaves_no_trace(tree):
    before = tree.files()
    told = run(*tree.tune)
    assert tree.changes_since(before) == TUNED
    assert "CPU 2: powersave -> performance" in told.stdout and told.stderr == ""
    assert "IRQ 26 (nvme0q3): stays 3" in told.stdout
    assert (tree.path / JOURNAL).stat().st_mode & 0o777 == 0o600
    assert run(*tree.restore).stdout == f"Restored {len(TUNED)} settings.\n"
    assert tree.files() == before and not (tree.path / "run").exists()
    assert run(*tree.restore).stdout == "Nothing to restore.\n"


def test_own_irqs_stay_and_packet_steering_leaves(tree):
    steering = "sys/class/net/{}/queues/rx-0/rps_cpus"
    for device in "eth0", "eth1":
        tree.write(steering.format(device), "0f")
    tree.write(default := "proc/sys/net/core/rps_default_mask", "0f")
    before = tree.files()
    run(*tree.tune, "--own-irqs", "eth0")
    moved = {name: value for name, value in TUNED.items() if name != affinity(24)}
    assert tree.changes_since(before) == moved | {steering.format("eth1"): "3\n", default: "3\n"}
    run(*tree.restore)
    assert tree.files() == before


def test_a_second_tune_keeps_the_first_ones_originals(tree):
    before = tree.files()
    run(*tree.tune)
    tree.write(governor(2), "schedutil")
    run(*tree.tune, "--cpus", "2-5")
    assert tree.changes_since(before)[affinity(24)] == "0-1,6-7\n"
    run(*tree.restore)
    assert tree.files() == before


def test_cpus_that_share_a_policy_get_its_first_governor_back(tree):
    shutil.rmtree(tree.path / CPU / "cpu3/cpufreq")
    (tree.path / CPU / "cpu3/cpufreq").symlink_to("../cpu2/cpufreq")
    before = tree.files()
    run(*tree.tune, "--cpus", "2")
    tree.write(governor(2), "schedutil")
    run(*tree.tune, "--cpus", "3")
    run(*tree.restore)
    assert tree.files() == before


def test_what_a_change_of_governor_loses_is_put_back(tree):
    preference = f"{CPU}/cpu2/cpufreq/energy_performance_preference"
    tree.write(preference, "balance_power")
    before = tree.files()
    run(*tree.tune)
    tree.write(preference, "performance")  # as the driver does
    run(*tree.restore)
    assert tree.files() == before


def test_max_exit_latency_sets_which_states_are_deep(tree):
    before = tree.files()
    run(*tree.tune, "--max-exit-latency", "1us")
    assert tree.changes_since(before) == {**TUNED, disable(2, 1): "1\n", disable(3, 1): "1\n"}


def test_interrupts_avoid_siblings_and_other_isolated_cpus(tree):
    tree.write(affinity(25), "3-4")
    before = tree.files()
    run(*tree.tune, "--cpus", "4")
    changes = tree.changes_since(before)
    assert changes[affinity(24)] == "0-1,6-7\n"
    assert changes[affinity(25)] == "0-1,6-7\n"  # CPU 3 is isolated, and so no refuge


def test_an_owners_choice_of_cpus_is_narrowed_not_replaced(tree):
    tree.write(affinity(25), "1-2")
    run(*tree.tune)
    assert tree.files()[affinity(25)] == "1\n"


@pytest.mark.parametrize("cpus", ["0", "0-1"])
def test_the_boot_cpu_is_promised_nothing_that_the_kernel_ignores(tree, cpus):
    told = run(*tree.tune, "--cpus", cpus).stdout
    assert "nohz_full" not in told
    assert "adds CPU 0 to irqaffinity=" in told


def test_with_every_cpu_a_target_no_mask_is_emptied(tree):
    before = tree.files()
    told = run(*tree.tune, "--cpus", "all")
    assert "every CPU is a target" in told.stderr and "isolcpus" not in told.stdout
    assert all(name.startswith(CPU) for name in tree.changes_since(before))


def test_masks_serve_where_there_is_no_list_and_no_table(tree):
    (tree.path / "proc/interrupts").unlink()
    (tree.path / affinity(24)).unlink()
    tree.write(f"{CPU}/online", "0-39")
    tree.write("proc/irq/24/smp_affinity", "ff,0000000f")
    run(*tree.tune)
    assert tree.files()["proc/irq/24/smp_affinity"] == "ff,00000003\n"


def test_dry_run_prints_a_script_that_does_the_same(tree, tmp_path):
    table = tree.files()["proc/interrupts"].rstrip()
    tree.write("proc/interrupts", table.replace("eth0", "$(touch x);`touch x`'"))
    before = tree.files()
    script = run(*tree.tune, "--dry-run").stdout
    assert tree.files() == before
    assert run("sh", input=script, cwd=tmp_path).stderr == ""
    assert tree.changes_since(before) == TUNED and not (tmp_path / "x").exists()


def test_no_link_leads_a_write_out_of_the_tree(tree, tmp_path):
    outside = tmp_path / "outside"
    inside = str(outside).lstrip("/")
    outside.write_text("powersave\n")
    (tree.path / governor(2)).unlink()
    (tree.path / governor(2)).symlink_to(outside)
    tree.write(inside, "ondemand")
    run("sh", input=run(*tree.tune, "--dry-run").stdout)
    assert tree.files()[inside] == "performance\n"
    tree.write(inside, "ondemand")
    assert "CPU 2: ondemand -> performance" in run(*tree.tune).stdout
    assert outside.read_text() == "powersave\n"


@pytest.mark.parametrize(
    "cmdline, cpus, advice",
    [
        ("isolcpus=2-3", "2-3", ["isolcpus=domain,managed_irq,2-3 irqaffinity=0-1,4-7"]),
        ("isolcpus=2-3", "6", ["isolcpus=domain,managed_irq,2-3,6-7 irqaffinity=0-1,4-5"]),
        ("isolcpus=domain,managed_irq,2-3 irqaffinity=0", "2-3", []),
    ],
)
def test_the_boot_line_has_whole_cores_and_keeps_what_is_isolated(tree, cmdline, cpus, advice):
    tree.write("proc/cmdline", cmdline)
    lines = run(*tree.tune, "--cpus", cpus).stdout.splitlines()
    assert [line.strip() for line in lines if "isolcpus=" in line] == advice


def test_a_refused_write_is_reported_and_the_rest_goes_on(tree):
    (tree.path / governor(2)).chmod(0o444)
    before = tree.files()
    assert governor(2) in run(*tree.tune, status=2).stderr
    assert tree.changes_since(before).keys() == TUNED.keys() - {governor(2)}
    run(*tree.restore)
    assert tree.files() == before


@pytest.mark.parametrize("content", [b"", b"\x00\xff\x01", "é\n".encode()])
def test_a_value_that_cannot_be_saved_is_not_changed(tree, content):
    (tree.path / governor(2)).write_bytes(content)
    before = tree.files()
    assert governor(2) in run(*tree.tune, status=3).stderr
    assert tree.changes_since(before).keys() == TUNED.keys() - {governor(2)}


def test_what_cannot_be_put_back_stays_in_the_journal(tree):
    before = tree.files()
    run(*tree.tune)
    (tree.path / governor(2)).chmod(0o444)
    assert governor(2) in run(*tree.restore, status=2).stderr
    assert tree.changes_since(before) == {governor(2): "performance\n"}
    (tree.path / governor(2)).chmod(0o644)
    run(*tree.restore)
    assert tree.files() == before


def test_an_interrupt_that_is_gone_is_no_failure(tree):
    run(*tree.tune)
    shutil.rmtree(tree.path / "proc/irq/24")
    assert "is gone" in run(*tree.restore).stderr
    assert not (tree.path / JOURNAL).exists()


@pytest.mark.skipif(SANITIZED, reason="LeakSanitizer does not work under ptrace")
@pytest.mark.parametrize("call", ["write", "fsync"])
def test_restore_works_after_sigkill_at_any_step(tree, call):
    require("strace")
    before = tree.files()
    half_tuned = 0
    for step in range(1, 100):
        kill = ("strace", "-e", call, "-e", f"inject={call}:signal=KILL:when={step}")
        ended = run(*kill, *tree.tune, status=(0, -signal.SIGKILL))
        half_tuned += tree.changes_since(before) not in ({}, TUNED)
        run(*tree.restore)
        assert tree.files() == before
        if ended.returncode == 0:
            break
    assert step > 2 and (half_tuned >= len(TUNED) or call == "fsync")


def test_nothing_changes_if_the_journal_cannot_be_written(tree):
    before = tree.files()
    assert "nothing was changed" in refusal("sh", "-c", 'ulimit -f 0; exec "$@"', "sh", *tree.tune)
    assert tree.files() == before


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda text: text[:100], "journal.json"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "later release"),
        (lambda text: text.replace("/proc/irq/24", "/etc"), "not a list of settings"),
    ],
)
def test_a_damaged_journal_is_neither_used_nor_lost(tree, damage, cause):
    run(*tree.tune)
    tree.write(JOURNAL, damage(tree.files()[JOURNAL]))
    before = tree.files()
    assert cause in refusal(*tree.restore)
    assert cause in refusal(*tree.tune, "--cpus", "4")
    assert tree.files() == before


def test_a_journal_that_others_could_write_is_refused(tree):
    run(*tree.tune)
    (tree.path / JOURNAL).parent.chmod(0o777)
    assert "others can write" in refusal(*tree.restore)


def test_a_journal_from_before_a_reboot_is_ignored(tree):
    tree.write("proc/sys/kernel/random/boot_id", "first")
    run(*tree.tune)
    tree.write("proc/sys/kernel/random/boot_id", "second")
    before = tree.files()
    assert "rebooted" in run(*tree.restore).stderr
    assert tree.changes_since(before) == {}


def test_an_abandoned_lease_is_undone_before_originals_are_taken(tree):
    before = tree.files()
    run(*tree.tune, "--cpus", "6")
    journal = json.loads(tree.files()[JOURNAL])
    tree.write(JOURNAL, json.dumps({**journal, "tune": {}, "lease": journal["tune"]}))
    assert "was killed" in run(*tree.tune).stderr
    assert tree.changes_since(before) == TUNED
    run(*tree.restore)
    assert tree.files() == before


def test_the_requested_mask_of_workqueues_is_what_comes_back(tree):
    tree.write(WORKQUEUES, "f3")
    tree.write(f"{WORKQUEUES}_requested", "ff")
    run(*tree.tune, "--cpus", "6-7")
    assert tree.files()[WORKQUEUES] == "33\n"
    run(*tree.restore)
    assert tree.files()[WORKQUEUES] == "ff\n"


def test_a_command_that_waited_for_a_folder_that_is_gone_makes_another(tree):
    folder = (tree.path / JOURNAL).parent
    folder.mkdir(mode=0o700, parents=True)
    held = os.open(folder, os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    with subprocess.Popen(tree.tune, stdout=subprocess.DEVNULL) as tune:
        fds = f"/proc/{tune.pid}/fd"
        while (
            tune.poll() is None and "/run/envcheck" not in run("ls", "-l", fds, status=None).stdout
        ):
            pass
        folder.rmdir()  # as a restore does when it ends
        os.close(held)
    assert tune.returncode == 0 and (tree.path / JOURNAL).exists()


def test_one_command_at_a_time(tree):
    run(*tree.tune)
    folder = os.open((tree.path / JOURNAL).parent, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    assert "another command" in refusal(*tree.restore)
    os.close(folder)


@pytest.mark.parametrize("cpus", ["8", "3-1", "x", ""])
def test_bad_targets_change_nothing(tree, cpus):
    before = tree.files()
    refusal(*tree.tune, "--cpus", cpus)
    assert tree.files() == before


@pytest.mark.parametrize(
    "host, cpus, ending, changed",
    [
        ("vm-sno", "2-11", "smp_affinity_list", 48),
        ("alderlake-hybrid", "2-3", "disable", 6),
        ("arm64-3class", "6-7", "disable", 2),
    ],
)
def test_captured_hosts_are_tuned_and_restored(tmp_path, host, cpus, ending, changed):
    run("tar", "-xf", reference_data("hosts.tar.xz"), "-C", tmp_path, host)
    tree = Tree(tmp_path / host)
    before = tree.files()
    run(*tree.tune, "--cpus", cpus)
    assert sum(name.endswith(ending) for name in tree.changes_since(before)) == changed
    assert "echo" not in run(*tree.tune, "--cpus", cpus, "--dry-run").stdout
    run(*tree.restore)
    assert tree.files() == before
