"""ctxbench validate. The rules are tested in tests/unit, and a tuned host in tests/guest."""

import json
import os
import re
import signal
import time
from pathlib import Path

import planted
import pytest
from processes import (
    CPU,
    CPUS,
    Background,
    Held,
    as_ordinary_user,
    realtime_guard,
    require,
    wait_for,
)
from support import CTXBENCH, QUICK, document, open_terminal, refusal, run, timestamp
from wording import assert_golden

pytestmark = pytest.mark.ring

TARGETS = CPUS[-2:]
VALIDATE = (CTXBENCH, "validate", "--force", *QUICK)
SECTIONS = {"ring": "latency", "timer": "timer", "spin": "spin"}
ONE_CPU = f"[checks]\ncpus = {CPU}\nrequire =\n"
NO_CHECKS = f"[checks]\ncpus = {','.join(map(str, TARGETS))}\nrequire =\n"


@pytest.fixture
def policy(tmp_path):
    def write(text):
        (tmp_path / "site.ini").write_text(text)
        return "--policy", tmp_path / "site.ini"

    return write


def rules_of(doc):
    """By name, with the section for the timer and the spin test: "timer max"."""
    return {
        f"{rule['section']} " * (rule["section"] in ("timer", "spin")) + rule["rule"]: rule
        for rule in doc["validation"]["rules"]
    }


def statuses(doc):
    return {name: rule["status"] for name, rule in rules_of(doc).items()}


def test_without_a_policy_every_test_runs_with_a_limit_on_its_maximum():
    options = ("--cpus", CPU, "--tail-time", "50ms", "--sched", "other")
    doc = document(*VALIDATE, *options, status=(1, 3))
    core = {check["id"] for check in doc["hosts"][0]["checks"] if check.get("core")}
    assert len(core) == 5
    assert set(rules_of(doc)) == core | {"stable", "max", "timer max", "spin max"}
    assert statuses(doc)["stable"] == "inconclusive"
    assert [(each["test"], each["limit_max_ns"]) for each in doc["latency"]] == [
        (test, 100e3) for test in SECTIONS
    ]


def test_the_timer_and_the_spin_test_account_for_all_their_time(policy, tmp_path):
    rules = "sched = other\ntime = 200ms\nmax = 1m\n"
    site = policy(f"{NO_CHECKS}[timer]\nperiod = 500us\n{rules}[spin]\n{rules}")
    began = time.time()
    doc = document(*VALIDATE, *site, "-o", tmp_path / "a.prom", "-o", tmp_path / "a.csv", status=0)
    assert [(each["test"], each["cpu"]) for each in doc["latency"]] == [
        (test, cpu) for test in ("timer", "spin") for cpu in TARGETS
    ]
    for each in doc["latency"]:
        assert began < timestamp(each["started"]) < time.time()
        assert each["elapsed_ns"] >= 200e6 and each["observed_percent"] > 99.7
        assert each["min_ns"] <= each["p50_ns"] <= each["max_ns"] < each["elapsed_ns"]
        assert sum(bucket["count"] for bucket in each["histogram"]) == each["samples"]
        assert sum(b["time_percent"] for b in each["histogram"]) == pytest.approx(100, abs=0.5)
        assert each["activity"]["cpus"] == str(each["cpu"])
    timer = doc["latency"][0]
    assert timer["period_ns"] == 500e3 and timer["samples"] == timer["elapsed_ns"] // 500e3
    series = [line.rsplit(" ", 1)[0] for line in (tmp_path / "a.prom").read_text().splitlines()]
    assert len(series) == len(set(series)) and any('test="spin"' in name for name in series)
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 1 + len(doc["latency"])


def test_the_timers_figures_agree_with_its_histogram(policy):
    site = policy(f"{ONE_CPU}[timer]\nsched = other\nperiod = 500us\ntime = 100ms\n")
    (timer,) = document(*VALIDATE, *site)["latency"]

    def beyond(edge, ns):
        return sum(bucket["count"] for bucket in timer["histogram"] if bucket[edge] >= ns)

    assert timer["histogram"][0]["from"] <= timer["min_ns"] <= timer["histogram"][0]["to"]
    assert timer["missed"] == beyond("from", 500e3)
    late, threshold_ns = timer["lost_percent"] / 100 * timer["samples"], timer["spike_threshold_ns"]
    assert beyond("from", threshold_ns + 1) <= round(late) <= beyond("to", threshold_ns)


def test_the_timer_has_no_slack(policy):
    with Held(*VALIDATE, *policy(f"{ONE_CPU}[timer]\nsched = other\ntime = 1h\n"), at=2000) as soak:
        (member,) = soak.hold(1)
        try:
            assert Path(f"/proc/{member}/timerslack_ns").read_text() == "1\n"
        except PermissionError:
            pytest.skip("reading another task's slack needs CAP_SYS_NICE")


@pytest.mark.parametrize("begun_by", ["real-time", "ordinary"])
@pytest.mark.parametrize(
    "test, sched", [("ring", "fifo:10"), ("timer", "fifo:10"), ("spin", "other")]
)
def test_no_stall_goes_unseen(policy, test, sched, begun_by):
    """An ordinary task can begin one only while a real-time ring rests."""
    site = policy(f"{ONE_CPU}[{SECTIONS[test]}]\nsched = {sched}\ntime = 500ms\nmax = 7ms\n")
    with planted.hog(40_000, 10_000, begun_by) as task:
        (record,) = document(*realtime_guard(), *VALIDATE, *site, status=1)["latency"]
        began_ns = timestamp(record["started"]) * 1e9
        stalls = planted.stalls_until(task, began_ns + record["elapsed_ns"])
        middles = [start + ns / 2 - began_ns for start, ns in stalls if start > began_ns]
    assert (
        middles and record["lost_percent"] >= 0.8 * 100 * len(middles) * 10e6 / record["elapsed_ns"]
    )
    for at_ns in middles:
        (spike,) = [s for s in record["spikes"] if 0 < at_ns - s["at_ns"] < s["ns"]]
        assert spike["ns"] >= 9e6
    assert test != "timer" or record["missed"] >= 45 * len(middles)


@pytest.mark.parametrize("section", SECTIONS.values())
def test_a_cpu_that_loses_1_ms_in_11_breaks_a_limit_on_p99(policy, section):
    site = policy(f"{ONE_CPU}[{section}]\nsched = other\ntime = 300ms\nmax-p99 = 500us\n")
    with planted.hog(11_000, 1000):
        (record,) = document(*VALIDATE, *site, status=1)["latency"]
    assert record["p99_ns"] > 500e3


@pytest.mark.parametrize(
    "option, value, rule",
    [
        ("--tail-time", "20ms", "timer time"),
        ("--sched", "other", "timer sched"),
        ("--period", "2ms", "timer period"),
        ("--test", "timer", "spin test"),
    ],
)
def test_an_option_that_weakens_the_policy_prevents_a_pass(policy, tmp_path, option, value, rule):
    timer = "[timer]\nsched = batch\nperiod = 1ms\ntime = 30ms\nmax = 1m\n"
    site = policy(f"{ONE_CPU}{timer}[spin]\ntime = 20ms\n")
    text = run(*VALIDATE, *site, option, value, "-o", tmp_path / "a.json", status=3).stdout
    assert statuses(json.loads((tmp_path / "a.json").read_text()))[rule] == "inconclusive"
    assert option in text.splitlines()[0] and "reboot" not in text


def test_what_a_section_leaves_to_the_defaults_can_be_weakened_too(policy):
    site = policy(f"{ONE_CPU}[timer]\nmax = 1m\n")
    options = ("--tail-time", "20ms", "--sched", "other", "--period", "1ms")
    found = statuses(document(*VALIDATE, *site, *options, status=3))
    assert {found[f"timer {key}"] for key in ("time", "sched", "period", "max")} == {"inconclusive"}


def test_a_longer_time_is_no_weaker_and_a_pass_without_a_limit_says_so(policy):
    site = policy(f"{ONE_CPU}[spin]\ntime = 10ms\n")
    first = run(*VALIDATE, *site, "--tail-time", "20ms").stdout.splitlines()[0]
    assert first.startswith("PASS") and "no latency was judged" in first


def test_stop_on_fail_ends_at_the_first_breach(policy):
    rules = "sched = other\ntime = 1h\nmax = 100ns\n"
    site = policy(f"{NO_CHECKS}[timer]\n{rules}[spin]\n{rules}")
    doc = document(*VALIDATE, *site, "--stop-on-fail", status=1)
    assert {each["test"] for each in doc["latency"]} == {"timer"}
    assert (statuses(doc)["timer max"], statuses(doc)["spin max"]) == ("fail", "inconclusive")


def test_stop_on_fail_ends_once_the_time_that_may_be_lost_is_used_up(policy):
    site = policy(f"{ONE_CPU}[timer]\nsched = other\ntime = 1h\nmax-lost = 0.0001%\n")
    with planted.hog(100_000, 20_000):
        doc = document(*VALIDATE, *site, "--stop-on-fail", status=1)
    assert statuses(doc)["timer max-lost"] == "fail"


def test_stop_on_fail_does_not_end_a_test_that_is_within_its_limits(policy):
    site = policy(f"{ONE_CPU}[spin]\ntime = 20ms\nmax = 1m\nmax-lost = 100%\n")
    assert document(*VALIDATE, *site, "--stop-on-fail")["latency"][0]["elapsed_ns"] >= 20e6


def test_the_progress_line_has_the_worst_delay_and_the_broken_rule_in_80_columns(policy):
    site = policy(f"{ONE_CPU}[timer]\nsched = other\ntime = 12h\nmax = 100ns\n")
    primary, secondary = open_terminal(80)
    with Background(*VALIDATE, *site, stderr=secondary, env={"TERM": "xterm"}):
        os.close(secondary)
        shown = b""
        while shown.count(b"broken") < 2:
            shown += os.read(primary, 4096)
    os.close(primary)
    line = next(line for line in shown.split(b"\r\x1b[K") if b"broken" in line).decode()
    assert re.fullmatch(r"\[#-+\] about 12.0 h left, timer: worst .*s; broken: .*max", line)


def test_a_killed_soak_leaves_its_figures_and_no_pass_in_any_file(policy, tmp_path):
    def has_samples():
        return any(each["samples"] for each in json.loads(saved.read_text()).get("latency", []))

    saved, page, cases = (tmp_path / name for name in ("a.json", "a.html", "a.xml"))
    command = (*VALIDATE, "-o", saved, "-o", page, "-o", cases)
    rules = f"{ONE_CPU}[timer]\nsched = other\nperiod = 5ms\nmax = 1m\n"
    run(*command, *policy(f"{rules}time = 10ms\n"))
    assert "PASS" in page.read_text()
    with Held(*command, *policy(f"{rules}time = 1h\n"), at=20) as soak:
        soak.hold(1)
        assert "PASS" not in page.read_text() and "<skipped" in cases.read_text()
        soak.release()
        wait_for(has_samples, "the first figures")
        soak.kill()
    doc = json.loads(saved.read_text())
    assert doc["partial"] and doc["validation"]["verdict"] == "inconclusive"
    assert "Timer test, unfinished:" in run(CTXBENCH, "show", saved, "--format", "svg").stdout


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_the_command_leaves_the_target_and_the_test_locks_its_memory(policy):
    site = policy(f"{ONE_CPU}[spin]\ntime = 10ms\n")
    with Held(*require("taskset", "-c", CPU), *VALIDATE, *site, "--format=json", at=20) as soak:
        (member,) = soak.hold(1)
        assert os.sched_getaffinity(member) == {CPU} and CPU not in os.sched_getaffinity(soak.pid)
        soak.release()
        doc = json.loads(soak.finish()[0])
    assert doc["latency"][0]["memory_locked"] or os.geteuid() != 0


@pytest.mark.skipif(len(CPUS) < 2, reason="with one CPU, no task is bound")
def test_a_target_with_a_bound_task_at_work_is_refused_or_named_in_the_report(policy):
    site = policy(f"{ONE_CPU}[spin]\ntime = 10ms\n")
    with planted.hog():
        assert "--force" in refusal(CTXBENCH, "validate", *site)
        assert "Other work was using a target" in run(*VALIDATE, *site).stdout


@pytest.mark.skipif(len(CPUS) < 2, reason="with one CPU, no task is bound")
def test_a_bound_real_time_task_is_refused_even_if_it_seldom_wakes(policy):
    with planted.hog(30_000_000, 1):
        site = policy(f"{ONE_CPU}[spin]\ntime = 10ms\n")
        assert "planted-hog" in refusal(CTXBENCH, "validate", *site)


def test_a_real_time_spin_test_needs_a_cpu_to_watch_it(policy):
    site = policy("[checks]\ncpus = all\n[spin]\nsched = fifo:1\ntime = 1ms\n")
    every_cpu = ",".join(map(str, CPUS))
    if len(CPUS) != os.cpu_count():
        pytest.skip("the host has CPUs that this process may move to")
    assert "outside the targets" in refusal(*VALIDATE, *site, "--cpus", every_cpu)


def test_every_target_is_measured_at_once_and_only_the_policys_rules_decide(policy):
    site = policy(NO_CHECKS + "[latency]\nsched = batch\ntime = 200ms\nmax = 1m\n")
    with Held(*VALIDATE, *site, "--format", "json") as command:
        command.hold(2 * len(TARGETS))
        command.release()
        doc = json.loads(command.finish()[0])
    assert command.returncode == 0 and doc["validation"]["verdict"] == "pass"
    assert statuses(doc) == {"time": "pass", "max": "pass"}
    assert {point["status"] for point in doc["points"]} == {"unstable"}
    assert [point["member_cpus"] for point in doc["points"]] == [[cpu, cpu] for cpu in TARGETS]
    for cpu, point in zip(TARGETS, doc["points"]):
        tail = point["tail_ns"]
        assert point["sched"] == "batch" and tail["activity"]["cpus"] == str(cpu)
        assert 0.2e9 <= tail["elapsed"] <= tail["activity"]["elapsed"]
        assert 0 < tail["samples"] * tail["mean"] <= tail["elapsed"] * 1.001


def test_a_planted_task_breaks_the_limit_and_is_named(policy, tmp_path):
    site = policy(ONE_CPU + "[latency]\nsched = fifo:10\ntime = 1h\nmax = 400us\n")
    options = ("--cpus", CPU, "--tail-time", "500ms", "-o", tmp_path / "page.html")
    with planted.hog():
        doc = document(*realtime_guard(), *VALIDATE, *site, *options, status=1)
    broken = rules_of(doc)["max"]
    assert (broken["status"], broken["cpus"]) == ("fail", str(CPU))
    page = (tmp_path / "page.html").read_text()
    assert page.count('<p class="verdict') == 1
    assert "--stop-at 400us" in re.sub("<[^>]*>", "", page)
    suspects = doc["points"][0]["tail_ns"]["activity"]["suspects"]
    assert planted.NAME in [task["name"] for task in suspects]


def test_the_policys_options_reach_the_checks_and_each_cpu_is_a_series(policy, tmp_path):
    saved = tmp_path / "signoff.json"
    site = policy(NO_CHECKS + "skip = turbo\n[facts]\nhz = 7\n")
    run(*VALIDATE, *site, "--test", "ring", "--tail-time", "50ms", "-o", saved, status=(1, 3))
    doc = json.loads(saved.read_text())
    assert "turbo" not in [check["id"] for check in doc["hosts"][0]["checks"]]
    assert statuses(doc)["hz"] != "pass"
    metrics = run(CTXBENCH, "show", saved, "--format", "prometheus", status=None).stdout
    for cpu in TARGETS:
        assert f'cpus="{cpu}"' in metrics
    again = document(CTXBENCH, "run", "--baseline", saved, *QUICK, status=3)
    assert [point["member_cpus"][0] for point in again["points"]] == list(TARGETS)


def test_a_refused_scheduling_policy_still_gives_a_verdict(policy):
    site = policy(f"[checks]\ncpus = {CPU}\nrequire = sched-fifo\n[latency]\nsched=fifo\nmax=1s\n")
    no_realtime = ("prlimit", "--rtprio=0", *as_ordinary_user())
    doc = document(*no_realtime, *VALIDATE, *site, status=1)
    assert statuses(doc)["sched-fifo"] == "fail" and statuses(doc)["max"] == "inconclusive"


@pytest.mark.skipif(len(CPUS) < 2, reason="--load needs two CPUs")
@pytest.mark.parametrize("before, after", [("never", "always"), ("always", "never")])
def test_a_fact_must_hold_both_before_and_after_the_tests(policy, tmp_path, before, after):
    setting = tmp_path / "thp"
    setting.write_text(f"[{before}]\n")
    cover = 'mount --bind "$0" /sys/kernel/mm/transparent_hugepage/enabled && exec "$@"'
    prefix = require("unshare", "--mount", "--map-root-user", "sh", "-c", cover, setting)
    site = policy(f"{ONE_CPU}[facts]\nthp = never\n[timer]\nsched = other\ntime = 1h\n")
    options = ("--format", "json", "--load", "echo begun; exec sleep 1000")
    with Background(*prefix, *VALIDATE, *site, *options) as soak:
        assert "begun\n" in soak.stderr
        setting.write_text(f"[{after}]\n")
        soak.send_signal(signal.SIGINT)
        rule = rules_of(json.loads(soak.finish()[0]))["thp"]
    assert (rule["status"], rule["observed"]) == ("fail", "always")


def test_an_interrupted_validation_passes_no_limit(policy):
    site = policy(NO_CHECKS + "[latency]\ntime = 1h\nmax = 1m\n")
    with Held(*VALIDATE, *site, "--format", "json", at=Held.IN_A_TAIL) as command:
        command.hold(2 * len(TARGETS))
        command.terminate()
        doc = json.loads(command.finish()[0])
    assert command.returncode == -signal.SIGTERM and doc["partial"]
    assert set(statuses(doc).values()) == {"inconclusive"}


@pytest.mark.parametrize(
    "text, options, said",
    [
        ("[latency]\nmax-p9 = 1us\n", (), "site.ini:2"),
        ("[checks]\ncpus = 4000\n", (), "site.ini"),
        (NO_CHECKS, ("--tail-time", "0"), "--tail-time"),
        (NO_CHECKS, ("--sched", "fifi"), "fifo"),
        (NO_CHECKS, ("--test", "spim"), "spin"),
        (NO_CHECKS, ("--period", "19us"), "20us"),
        (NO_CHECKS, ("--period", "1001ms"), "1s"),
        (NO_CHECKS, ("--test", "spin", "--period", "1ms"), "timer test"),
        ("[spin]\nperiod = 1ms\n", (), "site.ini:2"),
        ("[timer]\nmax-interruptions = 1\n", (), "belongs in [spin]"),
        ("[spin]\nmax-interruptions = -1\n", (), "for each second"),
        ("[spin]\nmax-lost = 101%\n", (), "all of the time"),
        (NO_CHECKS, ("--tune",), "envcheck tune"),
        (NO_CHECKS, ("--require-tuned",), "the policy decides"),
    ],
)
def test_bad_input_is_refused_at_once(policy, text, options, said):
    assert said in refusal(*VALIDATE, *policy(text), *options)


def test_the_policy_is_named_only_if_its_cpus_are_at_fault(policy, tmp_path):
    site = policy("[checks]\ncpus = 4000\n")
    assert "site.ini" not in refusal(*VALIDATE, *site, "--cpus", "4001")
    assert "site.ini" not in refusal(*VALIDATE, *site, "--baseline", tmp_path / "missing.json")


def test_golden_signoff(tmp_path):
    def point(cpu, worst_ns, **more):
        task = {"name": "backup", "pid": 812, "run_ns": 4e6, "count": 9, "confined": True}
        tail = {"samples": 10**8, "p99": 2100, "p999": 3400, "max": worst_ns, "elapsed": 600e9}
        tail |= {"observed_percent": 89.5, "activity": {"interrupts": 12, "suspects": [task]}}
        ring = {"host": 0, "processes": 2, "sched": "fifo", "priority": 80, "per_cpu": True}
        figures = {"status": "stable", "switch_ns": {"median": 1100}, "tail_ns": tail}
        return {**ring, "member_cpus": [cpu, cpu], **figures, **more}

    keys = ("rule", "section", "status", "cpus", "wanted", "observed", "remedy")
    rules = [
        ("thp", "facts", "pass", "4-5", "never", "never", None),
        ("time", "latency", "inconclusive", "4", "600 s", "CPU 4: interrupted", None),
        ("max", "latency", "fail", "5", "at most 100 µs", "480 µs on CPU 5", "ctxbench trace"),
    ]
    doc = {
        "format": "ctxbench",
        "version": 1,
        "hosts": [{"name": "db1", "cpus_target": "4-5", "boot_parameters": ["nohz_full=4-5"]}],
        "points": [point(4, 9e3, contended=True), point(5, 480e3)],
        "validation": {
            "verdict": "fail",
            "policy": "site.ini",
            "rules": [dict(zip(keys, rule)) for rule in rules],
        },
    }
    (tmp_path / "signoff.json").write_text(json.dumps(doc))
    text = run(CTXBENCH, "show", tmp_path / "signoff.json", status=None).stdout

    def record(test, cpu, worst_ns, **more):
        ran = {"host": 0, "cpu": cpu, "test": test, "started": "2026-03-01T23:59:58.500000Z"}
        times = {"p50_ns": 1900, "p99_ns": 2100, "p999_ns": 3400, "max_ns": worst_ns}
        times |= {"elapsed_ns": 43200e9, "samples": 216 * 10**6, "lost_percent": 0.002}
        return ran | times | {"sched": "fifo:80", "spikes": [{"at_ns": 2e9, "ns": worst_ns}]} | more

    idle = {"interrupts": 216000321, "idle_states": [{"name": "C1", "count": 215999000}]}
    timer = {"period_ns": 200e3, "missed": 0, "activity": idle}
    doc["points"] = []
    doc["latency"] = [record("timer", cpu, 9e3, **timer) for cpu in (4, 5)]
    doc["latency"] += [record("spin", 4, 8e3), record("spin", 5, 50e6, throttled_ns=2160e9)]
    doc["validation"]["rules"] = [
        dict(zip(keys, ("max", "timer", "pass", "4-5", "at most 100 µs", "9.00 µs on CPU 4"))),
        dict(zip(keys, ("max", "spin", "fail", "5", "at most 10.0 µs", "50.0 ms on CPU 5"))),
    ]
    (tmp_path / "signoff.json").write_text(json.dumps(doc))
    tests = run(CTXBENCH, "show", tmp_path / "signoff.json", status=None).stdout
    assert_golden("signoff", {"a file of the first release": text, "timer and spin": tests})
