"""envcheck tune --policy and --export, on a tree. make test-systemd tries them on a real system."""

import configparser
import json
import re
import shutil

import pytest

from support import ENVCHECK, ROOT, document, refusal, run
from tuned_host import CPU, MACHINE_CHECK, TARGETS, Host, interrupts

THP = "sys/kernel/mm/transparent_hugepage/enabled"
RT_RUNTIME = "proc/sys/kernel/sched_rt_runtime_us"
FAIR_SERVER = "sys/kernel/debug/sched/fair_server/cpu2/runtime"
STOCK = {
    THP: "[always] madvise never",
    RT_RUNTIME: 950000,
    "proc/sys/kernel/nmi_watchdog": 1,
    "proc/sys/vm/stat_interval": 1,
    f"{MACHINE_CHECK}0/check_interval": 300,
    f"{CPU}/cpu0/cpufreq/scaling_governor": "powersave",
    f"{CPU}/cpu2/cpufreq/scaling_governor": "powersave",
    f"{CPU}/cpu2/cpuidle/state2/disable": 0,
    f"{CPU}/intel_pstate/no_turbo": 0,
    "proc/irq/40/smp_affinity_list": "0-7",
    "sys/devices/virtual/workqueue/cpumask": "ff",
}
NOT_ISOLATED = {"proc/cmdline": "quiet", f"{CPU}/isolated": "", f"{CPU}/nohz_full": ""}
TRADING = (ROOT / "packaging/policies/trading.ini").read_text().replace("4-7", TARGETS)


class Site(Host):
    def __init__(self, folder):
        super().__init__(folder / "host")
        self.change(STOCK)
        self.policy = folder / "site.ini"
        self.policy.write_text(TRADING)

    def command(self, *options):
        return ENVCHECK, "tune", "--root", self.root, "--policy", self.policy, *options

    def tune(self, *options):
        return run(*self.command(*options)).stdout

    def read(self, name):
        return (self.root / name).read_text().strip()

    def files(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def export(self, kind, *options):
        parser = configparser.ConfigParser(delimiters="=", interpolation=None)
        parser.optionxform = str
        parser.read_string(self.tune("--export", kind, *options))
        return {name: dict(section) for name, section in parser.items()}


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def test_a_host_that_needs_no_reboot_meets_the_policy_and_is_restored(site):
    before, check = site.files(), (ENVCHECK, "--root", site.root, "--policy", site.policy)
    run(*check, status=1)
    assert not re.search("Not met|reboot", site.tune())
    run(*check)
    assert site.read(f"{CPU}/intel_pstate/no_turbo") == "0"  # the policy does not ask for it
    run(ENVCHECK, "restore", "--root", site.root)
    assert site.files() == before


def test_what_is_left_is_named_with_its_boot_line(site):
    told = site.change(NOT_ISOLATED).tune()
    assert {"isolation", "nohz_full"} <= set(re.search(r"Not met yet: (.*)\.", told)[1].split(", "))
    assert f"isolcpus=domain,managed_irq,{TARGETS} nohz_full={TARGETS}" in told


def test_a_fact_overrules_a_remedy_and_a_knob(site):
    rules = "[checks]\nrequire = memory, governor\n[facts]\nthp = madvise\ngovernor = powersave\n"
    site.policy.write_text(rules)
    site.tune()
    assert site.read(THP) == "[madvise]" and site.read(RT_RUNTIME) == "950000"
    assert site.read(f"{CPU}/cpu2/cpufreq/scaling_governor") == "powersave"


def test_the_boot_line_covers_the_facts(site):
    site.change(NOT_ISOLATED).policy.write_text("[facts]\nrcu_nocbs = targets\n")
    options = ("--root", site.root, "--policy", site.policy, "--cpus", "3,7")
    line = document(ENVCHECK, *options, status=1)["hosts"][0]["boot_line"]
    assert "rcu_nocbs=3,7" in line and "nohz_full" not in line
    assert line in site.tune("--cpus", "3,7", "--dry-run")


def test_the_real_time_limit_is_lifted_before_the_fair_server_is_stopped(site):
    site.change({FAIR_SERVER: 50000000, RT_RUNTIME: 1000000})
    site.change({"proc/version": "Linux version 6.12.0 (a@b) (gcc) #1 SMP Mon"})
    site.change({"boot/config-6.12.0": "CONFIG_SMP=y\n# CONFIG_RT_GROUP_SCHED is not set"})
    remedy = site.checks()["rt-throttling"]["remedy"]
    for text in remedy, site.tune("--dry-run"), site.tune("--export", "tuned"):
        assert 0 <= text.find("sched_rt_runtime_us") < text.find("fair_server")


def test_the_journal_of_the_first_release_is_restored(site):
    journal = {"version": 1, "boot_id": "", "tune": {"/proc/irq/40/smp_affinity_list": "3\n"}}
    site.change({"run/envcheck/journal.json": json.dumps(journal | {"lease": {}})})
    (site.root / "run/envcheck").chmod(0o700)
    site.tune()
    run(ENVCHECK, "restore", "--root", site.root)
    assert site.read("proc/irq/40/smp_affinity_list") == "3"


def test_the_own_irqs_of_a_policy_stay(site):
    site.policy.write_text(TRADING.replace("[checks]", "[checks]\nown-irqs = eth0"))
    site.tune()
    assert site.read("proc/irq/40/smp_affinity_list") == "0-7"
    assert "isolated_cores" not in site.export("tuned")["scheduler"]


def test_an_irq_leaves_a_sibling_for_the_sake_of_smt(site):
    site.change({"envcheck/after/proc/interrupts": interrupts({(40, 6): 9})})
    site.policy.write_text("[checks]\ncpus = 2\nrequire = smt")
    site.tune()
    assert site.read("proc/irq/40/smp_affinity_list") == "0-1,4-5"


def test_a_profile_warns_of_swap_even_if_it_is_off_for_now(site):
    printed = run(
        ENVCHECK, "tune", "--root", site.root, "--policy", site.policy, "--export", "tuned"
    )
    assert "remove it from /etc/fstab" in printed.stdout
    printed = run(ENVCHECK, "tune", "--root", site.root, "--export", "tuned")
    assert "fstab" not in printed.stdout


def test_a_profile_has_the_boot_line_and_the_settings(site):
    profile = site.change(NOT_ISOLATED).export("tuned")
    lists = f"isolcpus=domain,managed_irq,{TARGETS} nohz_full={TARGETS} irqaffinity=0-1,4-5"
    assert profile["bootloader"]["cmdline"].startswith(lists)
    assert profile["sysctl"]["kernel.sched_rt_runtime_us"] == "-1"
    assert profile["sysfs"][f"/{THP}"] == "never"
    assert profile["scheduler"]["isolated_cores"] == TARGETS


@pytest.mark.parametrize("kind", ["tuned", "systemd"])
def test_an_export_changes_nothing_and_is_the_same_after_tuning(site, kind):
    before, first = site.files(), site.export(kind)
    assert site.files() == before and "/proc/irq" not in str(first)
    site.tune()
    assert site.export(kind) == first


def test_an_export_keeps_the_parameters_that_are_in_effect(site):
    assert f"nohz_full={TARGETS}" in site.export("tuned")["bootloader"]["cmdline"]
    assert re.search(f"GRUB_CMDLINE_LINUX .*nohz_full={TARGETS}", site.tune("--export", "systemd"))


def test_a_profile_keeps_what_the_profile_before_it_gave(site):
    line = f"nohz_full={TARGETS} tuned.non_isolcpus=33 idle=poll"
    assert "systemd" not in site.export("tuned")
    profile = site.change({"proc/cmdline": line, f"{CPU}/isolated": ""}).export("tuned")
    assert profile["systemd"]["cpu_affinity"] == "0-1,4-5"
    assert "idle=poll" in profile["bootloader"]["cmdline"]


@pytest.mark.parametrize("kind", ["tuned", "systemd"])
def test_an_export_isolates_what_a_partition_does_only_until_the_next_boot(site, kind):
    site.change(NOT_ISOLATED | {"sys/fs/cgroup/cpuset.cpus.isolated": TARGETS})
    site.policy.write_text("[checks]\nrequire = isolation")
    assert "isolcpus" not in site.tune()
    assert f"isolcpus=domain,managed_irq,{TARGETS}" in site.tune("--export", kind)


def test_a_profile_has_no_number_of_a_cooling_device(site):
    cooler = "sys/devices/virtual/thermal/cooling_device3"
    site.change({f"{cooler}/type": "intel_powerclamp", f"{cooler}/cur_state": 30})
    assert "cooling_device" not in site.tune("--export", "tuned")


@pytest.mark.parametrize("governor", ["powersave", "performance"])
def test_the_energy_preference_is_set_exported_and_restored(site, governor):
    preference = f"{CPU}/cpu2/cpufreq/energy_performance_preference"
    rules = f"[checks]\ncpus = 2\n[facts]\ngovernor = {governor}\nenergy_preference = performance"
    site.change({preference: "power"}).policy.write_text(rules)
    before = site.files()
    site.tune()
    assert site.read(preference) == site.export("tuned")["sysfs"][f"/{preference}"] == "performance"
    run(ENVCHECK, "restore", "--root", site.root)
    assert site.files() == before


def test_a_unit_runs_tune_with_the_same_options(site, tmp_path):
    site.policy = site.policy.rename(tmp_path / '50% of "$HOME".ini')
    options = ("--own-irqs", "eth0", "--max-exit-latency", "1us")
    command = site.export("systemd", *options)["Service"]["ExecStart"]
    assert command.endswith(
        rf'tune --policy "{tmp_path}/50%% of \x22$$HOME\x22.ini" --cpus {TARGETS}'
        " --max-exit-latency 1000ns --own-irqs eth0"
    )
    unit = tmp_path / "envcheck-tune.service"
    unit.write_text(site.tune("--export", "systemd", *options))
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd is not installed")
    assert unit.name not in run("systemd-analyze", "verify", unit).stderr


def test_what_cannot_be_exported_is_refused(site):
    assert "name its device" in refusal(*site.command("--export", "systemd", "--own-irqs", 40))
    assert "tuned" in refusal(*site.command("--export", "puppet"))
    site.change({"sys/class/net/${f:x}/queues/rx-0/rps_cpus": "ff"})
    assert "cannot hold" in refusal(*site.command("--export", "tuned"))
    site.change({"sys/class/net": None})
    site.policy.write_text("[facts]\nclocksource = ${f:exec:reboot}\n")
    assert "cannot hold" in refusal(*site.command("--export", "tuned"))


@pytest.mark.parametrize("options", [(), ("--dry-run",)])
def test_an_irqbalance_that_would_move_the_irqs_back_is_named(site, options):
    command = (ENVCHECK, "tune", "--root", site.root, "--cpus", TARGETS, *options)
    site.change({"proc/900/comm": "irqbalance"})
    assert "irqbalance" not in run(*command).stderr  # it avoids isolated CPUs
    site.change(NOT_ISOLATED)
    assert "systemctl disable --now irqbalance" in run(*command).stderr
    site.change({"proc/900": None})
    assert "irqbalance" not in run(*command).stderr
