"""From an untuned Debian to trading.ini, with one reboot, by following only what is printed."""

import re
import shlex

import pytest

from debian import Debian
from support import ROOT

HARDWARE = "-smp 4,cores=2,threads=2 -m 768M"
POLICY = "/etc/trading.ini"
UNSHOWN = {"governor", "cstates"}  # an emulated CPU has no frequencies and no idle states


@pytest.fixture
def host(tmp_path):
    """As an installer leaves it: with swap, irqbalance, and a disk queue for each CPU."""
    policy = (ROOT / "packaging/policies/trading.ini").read_text().replace("4-7", "2-3")
    with Debian(HARDWARE, tmp_path) as guest:
        guest.write(POLICY, policy)
        guest.run(
            "fallocate -l 16M /swap && chmod 600 /swap && mkswap /swap && swapon /swap && "
            "echo '/swap none swap sw' >> /etc/fstab && systemctl is-active irqbalance && "
            "grep -q req.3 /proc/interrupts"
        )
        yield guest


def not_passed(host):
    rules = host.document(f"envcheck --policy {POLICY}", status=(1, 3))["validation"]["rules"]
    return {rule["rule"]: rule for rule in rules if rule["status"] != "pass"}


def follow(host, kind):
    """Saves the export where it says, and runs the commands that it gives for Debian."""
    text = host.run(f"envcheck tune --policy {POLICY} --export {kind}").stdout
    path = re.search(r"Save this as (/[^\s,]+)", text)[1]
    host.run(f"mkdir -p $(dirname {path}) && printf %s {shlex.quote(text)} > {path}")
    if "remove it from /etc/fstab" in text:
        host.run("sed -i /swap/d /etc/fstab")
    for command in re.findall(r"^#   ((?:systemctl|tuned-adm|echo|update-grub).*)", text, re.M):
        host.run(command)
    return text


def assert_tuned(host):
    left = not_passed(host)
    assert {name: rule["status"] for name, rule in left.items()} == dict.fromkeys(
        UNSHOWN, "inconclusive"
    ), "\n".join(map(str, left.values()))
    assert not re.search("WARNING:|BUG:", host.run("dmesg").stdout)


def test_the_manuals_partition_outlasts_a_reload(host):
    manual = (ROOT / "docs/reference/checks.md").read_text()
    (recipe,) = re.findall(r"```sh\n(systemctl set-property.*?)```", manual, re.DOTALL)
    check = "envcheck --only isolation,smt,cpu-quota --strict"
    host.run("set -e; " + recipe.replace("COMMAND", f"sh -c 'systemctl daemon-reload && {check}'"))
    assert host.read("/sys/fs/cgroup/rt.slice/cpuset.cpus.partition") == "isolated"


def test_the_unit_makes_the_tuning_last(host):
    untuned = not_passed(host).keys()
    assert untuned >= {"isolation", "irq-affinity", "memory", "tasks", "nohz_full", "swap"}
    state = "cat /proc/swaps /sys/kernel/mm/*/enabled; grep Cpus_allowed /proc/2/status"
    before = host.run(state).stdout
    host.run(f"envcheck tune --policy {POLICY}")
    assert not not_passed(host).keys() & {"memory", "swap", "thp", "rt-throttling", "workqueues"}
    host.run("envcheck restore")
    assert host.run(state).stdout == before

    follow(host, "systemd")
    host.reboot()
    host.run("systemctl is-active envcheck-tune && systemctl daemon-reload")
    assert_tuned(host)
    host.run("systemctl stop envcheck-tune")
    assert not_passed(host).keys() >= {"swap", "rt-throttling"}


def test_the_profile_makes_the_tuning_last(host):
    host.run(f"update-grub && envcheck tune --policy {POLICY}")
    first = follow(host, "tuned")
    host.reboot()
    host.run(
        "until grep -q 'static tuning from profile .envcheck. applied' /run/tuned.log; do sleep 1; "
        "tac /var/log/tuned/tuned.log | sed '/TuneD: /q' > /run/tuned.log; done",
    )
    assert_tuned(host)

    def boot_line(profile):
        return set(re.search("^cmdline=(.*)", profile, re.M)[1].split())

    again = host.run(f"envcheck tune --policy {POLICY} --export tuned").stdout
    assert boot_line(again) == boot_line(first)
    assert "sched_rt_runtime_us=-1" in again
