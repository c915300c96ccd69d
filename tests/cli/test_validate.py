"""ctxbench validate. The rules are tested in tests/unit, and a tuned host in tests/guest."""

import json
import re
import signal

import planted
import pytest
from processes import CPU, CPUS, Held, as_ordinary_user, realtime_guard
from support import CTXBENCH, QUICK, document, refusal, run
from wording import assert_golden

pytestmark = pytest.mark.ring

TARGETS = CPUS[-2:]
VALIDATE = (CTXBENCH, "validate", *QUICK)
NO_CHECKS = f"[checks]\ncpus = {','.join(map(str, TARGETS))}\nrequire =\n"


@pytest.fixture
def policy(tmp_path):
    def write(text):
        (tmp_path / "site.ini").write_text(text)
        return "--policy", tmp_path / "site.ini"

    return write


def rules_of(doc):
    return {rule["rule"]: rule for rule in doc["validation"]["rules"]}


def statuses(doc):
    return {name: rule["status"] for name, rule in rules_of(doc).items()}


def test_without_a_policy_the_core_checks_and_stable_figures_are_required():
    doc = document(*VALIDATE, "--cpus", CPU, "--tail-time", "50ms", status=(1, 3))
    core = {check["id"] for check in doc["hosts"][0]["checks"] if check.get("core")}
    assert len(core) == 5 and set(rules_of(doc)) == core | {"stable"}
    assert statuses(doc)["stable"] == "inconclusive"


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


def test_a_planted_task_breaks_the_limit_and_is_a_suspect(policy, tmp_path):
    site = policy(NO_CHECKS + "[latency]\nsched = fifo:10\ntime = 1h\nmax = 400us\n")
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
    run(*VALIDATE, *site, "--tail-time", "50ms", "-o", saved, status=(1, 3))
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
        (NO_CHECKS, ("--tune",), "envcheck tune"),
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
    assert_golden("signoff", {"a spike on one CPU": text})
